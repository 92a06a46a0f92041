#include <exception>
#include <mutex>

namespace {
struct Shape {
    Shape() {}
    Shape(int) {}
    virtual ~Shape() {}
    virtual int area() const = 0;
    virtual int corners() const { return 0; } // finds: unused-function
    bool operator<(const Shape &) const { return false; }
    operator int() const { return 1; }
    void copy_to(Shape &) = delete;

  private:
    int forgotten() { return 1; } // finds: unused-function
};

struct Square : Shape {
    int area() const override { return 1; }
    int corners() const override { return 4; } // finds: unused-function
};

struct Failure : std::exception {
    const char *what() const noexcept override { return "failure"; }
};

struct Latch {
    void lock() {}
    void unlock() {}
    int weigh() { return 1; }
    int *begin() { return nullptr; }
    int *end() { return nullptr; }
};

template <class T> struct Box {
    int opened() { return 1; }
    int shut() { return 2; } // finds: unused-function
    template <class U> int convert(U) { return 3; }
    virtual int visit() { return 4; }
};

template <class T> struct Crate : Box<T> {
    int visit() { return 5; }
};

template <class T> int weight_of(T &thing) { return thing.weigh(); }
template <class T> int never_made(T thing) { return thing; } // finds: unused-function
int pick(int) { return 1; }
int pick(double) { return 2; } // finds: unused-function
int by_default() { return 3; }
int with_default(int n = by_default()) { return n; }
int in_lambda() { return 4; }
int as_argument() { return 5; }
template <int (*F)()> int call() { return F(); }
[[maybe_unused]] int spare() { return 6; }
} // namespace

int main() {
    Square square;
    const Shape &shape = square;
    Latch latch;
    std::lock_guard<Latch> guard(latch);
    for (int n : latch)
        return n;
    Crate<int> crate;
    Box<int> &box = crate;
    return shape.area() + weight_of(latch) + box.opened() + box.convert(1.0) + box.visit() +
           pick(1) + with_default() + [] { return in_lambda(); }() + call<as_argument>();
}
