// Each destructor also runs in a small function of its own, should an exception pass.
extern "C" {
__declspec(dllimport) void work(void *object, int step);
__declspec(dllimport) void finish(void *object);
__declspec(dllimport) double measure(void *object);
__declspec(dllimport) int report(double value);
}

struct Held {
    int values[4];
    ~Held() noexcept(false) { finish(this); }
};

extern "C" __declspec(dllexport) int guarded(int step) {
    Held first = {{step, 1}}, second = {{2, step}};
    work(&first, step);
    work(&second, first.values[3]);
    return second.values[1];
}

// What the first call leaves in an integer register is no argument of the second.
extern "C" __declspec(dllexport) int relays(void *object) {
    double value = measure(object);
    return value < 0 ? 0 : report(value) + 1;
}

extern "C" int _fltused = 0;
