extern int store_fails;
int store_share(int total, int parts);
void store_reset(void);

// function: test-only it is test code
int check_share(void) {
    store_fails = 1;
    store_reset();
    return store_share(4, 0);
}
