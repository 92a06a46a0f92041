// Virtual functions, templates, overloads, operators and exceptions.
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace geometry {

struct Shape {
    virtual ~Shape() {}
    virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    explicit Square(int side) : side(side) {}
    __attribute__((noinline)) int area() const override {
        return side * side;
    }
};

struct Point {
    int x, y;
};

__attribute__((noinline)) Point operator+(Point a, Point b) {
    return {a.x + b.x, a.y + b.y};
}

__attribute__((noinline)) int checked(int value) {
    if (value > 100)
        throw std::out_of_range("too large");
    return value;
}

} // namespace geometry

__attribute__((noinline)) int guarded(int value) {
    try {
        return geometry::checked(value);
    } catch (const std::out_of_range &) {
        return -1;
    } catch (...) {
        return -2;
    }
}

int main(int argc, char **) {
    std::vector<geometry::Shape *> shapes;
    for (int i = 0; i < argc + 4; i++)
        shapes.push_back(new geometry::Square(i));
    geometry::Point sum = {0, 0};
    for (geometry::Shape *shape : shapes) {
        sum = sum + geometry::Point{guarded(shape->area()), 1};
        delete shape;
    }
    std::printf("%d %d\n", sum.x, sum.y);
}
