// Data, pointers, thread-local data, a constructor and imports, with no header and no C library.
#ifdef _WIN32
#define IMPORT __declspec(dllimport)
#else
#define IMPORT
#endif

IMPORT int other_function(int);
IMPORT extern int other_number;

struct account {
    const char *owner;
    int balance;
    unsigned frozen : 1;
};

int numbers[4] = {10, 20, 30, 40};
int *third = &numbers[2];
const char *const greeting = "hello";
_Thread_local int thread_number = 77;
_Thread_local int *thread_pointer = &numbers[1];
struct account savings = {"ann", 5, 0};

__attribute__((noinline)) int withdraw(struct account *from, int amount) {
    int left = from->balance - amount;
    from->balance = left < 0 ? other_function(left) : left;
    return from->balance;
}

int (*handlers[])(struct account *, int) = {0, withdraw};

__attribute__((constructor)) void prepare(void) {
    numbers[3] = other_number;
}

int main(void) {
    thread_number += *thread_pointer;
    return handlers[1](&savings, thread_number) + *third + *greeting;
}
