struct Shape {
    virtual int area() const = 0;
};

const Shape &make_square();
void note_failure();
void note_cleanup();
void may_throw();
