// Each line that ends in `finds: RULE` must be reported, and no other.
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

using Text = std::string;
void sink(Text), lend(Text &&), look(const Text &), fill(Text &), fill(Text *), take(int);
void both(size_t, Text), both_lent(size_t, Text &&), own(std::unique_ptr<Text>);
Text change(Text);
bool maybe(), try_push(Text &&);
[[noreturn]] void fail();

void straight(Text a, Text b, Text c, Text d) {
    sink(std::move(a));
    look(a); // finds: use-after-move
    look(a);
    Text e = std::move(b);
    b.size(); // finds: use-after-move
    e = std::move(c);
    sink(std::move(c)); // finds: use-after-move
    lend(static_cast<Text &&>(d));
    d += "x"; // finds: use-after-move
}

void not_moved(Text a, const Text b, int n) {
    look(std::move(a));
    Text &&alias = std::move(a);
    look(a);
    sink(std::move(b));
    look(b);
    take(std::move(n));
    take(n);
    if (!try_push(std::move(a)))
        look(a);
    std::map<int, Text> map;
    if (!map.try_emplace(1, std::move(a)).second)
        look(a);
}

void renewed(Text a, Text b, std::istream &in, std::optional<Text> some) {
    sink(std::move(a));
    a = "new";
    sink(std::move(a));
    a.clear();
    sink(std::move(a));
    a.assign(b);
    sink(std::move(a));
    fill(a);
    sink(std::move(a));
    fill(&a);
    sink(std::move(a));
    std::swap(a, b);
    sink(std::move(a));
    in >> a;
    sink(std::move(a));
    std::tie(a, b) = std::make_pair("a", "b");
    a = change(std::move(a));
    sink(std::move(a));
    take(sizeof(a));
    decltype(a) other;
    (void)a;
    auto kept = std::move(some);
    some.emplace("x");
    look(*some);
}

void passed_on(Text a, std::vector<Text> &list) {
    list.emplace_back(std::move(a));
    list.emplace_back(a); // finds: use-after-move
}

void branches(Text a, Text b, Text c, Text d, int n) {
    if (maybe())
        sink(std::move(a));
    else
        look(a);
    look(a); // finds: use-after-move
    if (maybe()) {
        sink(std::move(b));
        return;
    }
    if (maybe()) {
        sink(std::move(b));
        fail();
    }
    if (maybe()) {
        sink(std::move(b));
        std::abort();
    }
    if (maybe()) {
        sink(std::move(b));
        throw 1;
    }
    maybe() ? sink(std::move(b)) : look(b);
    sink(std::move(c));
    if (maybe())
        c = "new";
    look(c); // finds: use-after-move
    switch (n) {
    case 0: sink(std::move(d)); break;
    case 1: look(d); sink(std::move(d));
    default: look(d); // finds: use-after-move
    }
}

void flags(Text a, Text b, Text c, bool keep) {
    if (!keep)
        sink(std::move(a));
    if (keep && maybe())
        look(a);
    bool is_gone = false;
    if (maybe()) {
        sink(std::move(b));
        is_gone = true;
    }
    if (!is_gone)
        look(b);
    if (keep)
        sink(std::move(c));
    keep = maybe();
    if (!keep)
        look(c); // finds: use-after-move
}

void loops(Text a, Text b, Text c, Text d, std::vector<Text> list, std::map<int, Text> map) {
    for (int i = 0; i < 3; i++)
        sink(std::move(a)); // finds: use-after-move
    while (maybe()) {
        sink(std::move(b));
        b = "new";
    }
    for (;;)
        if (maybe()) {
            sink(std::move(b));
            break;
        }
    do
        sink(std::move(c));
    while (0);
    for (Text &each : list)
        sink(std::move(each));
    for (auto &[key, value] : map)
        sink(std::move(value));
    for (; maybe(); d.clear()) {
        Text fresh;
        sink(std::move(fresh));
        sink(std::move(d));
    }
again:
    look(d); // finds: use-after-move
    sink(std::move(d));
    if (maybe())
        goto again;
}

struct Fatal {
    [[noreturn]] ~Fatal();
};

void hidden_ends(Text a) {
    while (change(std::move(a)).empty())
        Fatal();
    while (maybe())
        switch (Text b = change("b"); b.size()) {
        default: sink(std::move(b));
        }
}

void arguments(Text a, Text b, Text c, Text d, std::map<Text, Text> map) {
    map[d] = std::move(d);
    d.clear();
    map[d] = change(std::move(d)); // finds: use-after-move
    both(a.size(), std::move(a)); // finds: use-after-move
    both_lent(b.size(), std::move(b));
    struct Pair {
        size_t size;
        Text text;
    } pair{c.size(), std::move(c)};
}

void pointers(std::unique_ptr<Text> p, std::unique_ptr<Text> q, std::unique_ptr<Text> r) {
    own(std::move(p));
    fill(p.get());
    p->size(); // finds: use-after-move
    if (maybe())
        own(std::move(q));
    if (q)
        look(*q);
    own(std::move(r));
    r.reset(new Text);
    look(*r);
}

void lambdas(Text a, Text b, Text c) {
    auto first = [a = std::move(a)] { look(a); };
    look(a); // finds: use-after-move
    sink(std::move(b));
    auto second = [b] {}; // finds: use-after-move
    auto later = [&c] { sink(std::move(c)); };
    look(c);
    sink(std::move(c));
    auto reader = [&] { look(c); }; // finds: use-after-move
    auto inside = [](Text d) {
        sink(std::move(d));
        look(d); // finds: use-after-move
    };
}

void caught(Text a) {
    try {
        sink(std::move(a));
    } catch (...) {
        look(a); // finds: use-after-move
    }
}

struct Base {
    Text name;
};

struct Record : Base {
    size_t before;
    Text text;
    size_t after;
    Record(Text t) : text(std::move(t)), before(t.size()) {}
    Record(Text t, int) : text(std::move(t)), after(t.size()) {} // finds: use-after-move
    Record(Record &&other) : Base(std::move(other)), text(std::move(other.text)) {}
    void refill();
    void members(Record other) {
        sink(std::move(text));
        refill();
        sink(std::move(text));
        look(name);
        look(this->text); // finds: use-after-move
        sink(std::move(other.name));
        look(other.text);
        look(other.name); // finds: use-after-move
    }
};

template <class T, class... More> void generic(T a, T b, T &&c, More &&...more) {
    sink(std::move(a));
    a.size(); // finds: use-after-move
    sink(std::move(b));
    b.clear();
    sink(std::move(b));
    b = T();
    c[b.size()] = std::move(b);
    b = T();
    look(b);
    both(std::get<0>(std::forward<T>(c)), std::get<1>(std::forward<T>(c)));
    c.measure(std::forward<More>(more)...);
    sink(std::forward<More>(more)...);
    sink(std::forward<More>(more)...); // finds: use-after-move
}
