// function: test-only it is test code
int store_clock(void) {
    return 7;
}
