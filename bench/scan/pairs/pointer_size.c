// The size of the pointer is taken for that of the struct.
//
// expect: heap-overflow
#include "pair.h"

struct account {
    long id, balance, limit;
};

int main(void) {
    struct account *account = malloc(EITHER(sizeof account, sizeof *account));
    if (!account)
        return 1;
    account->id = 1;
    account->balance = 0;
    account->limit = 500;
    printf("%ld\n", account->limit);
    free(account);
    return 0;
}
