// Microsoft's two kinds of exception handling, and a class with run-time type information.
struct Fault {
    virtual int code();
};

int Fault::code() {
    return 1;
}

Fault fault;
void risky();
int decide();

int catching() {
    try {
        risky();
    } catch (Fault &caught) {
        return caught.code();
    } catch (int number) {
        return number;
    }
    return 0;
}

int filtering() {
    __try {
        risky();
    } __except (decide()) {
        return 1;
    }
    return 0;
}
