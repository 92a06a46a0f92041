#include "shapes.h"

struct Square : Shape {
    int area() const override;
};

struct Circle : Shape {
    int area() const override;
};

// function: production vtable for Square -> Square::area
int Square::area() const {
    return 4;
}

// function: infeasible no entry point
int Circle::area() const {
    return 3;
}

// function: production main -> make_square
const Shape &make_square() {
    static Square square;
    return square;
}

// function: production main -> note_failure
void note_failure() {}

// function: production main -> note_cleanup
void note_cleanup() {}

// function: production main -> may_throw
void may_throw() {
    throw 1;
}
