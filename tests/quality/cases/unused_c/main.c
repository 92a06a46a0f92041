#include "shared.h"

#define HANDLER(name) on_##name
#define LOG() logger()
#define GETTER(name) static int get_##name(void) { return 0; }

static int in_table(void) { return 1; }
static int (*const table[])(void) = {in_table};
static int on_open(void) { return 2; }
static int on_close(void) { return 3; }
static int logger(void) { return 4; }
static void release(int *p) { *p = 0; }
__attribute__((constructor)) static void early(void) {}
__attribute__((used)) static void for_the_debugger(void) {}
static int aliased(void) { return 5; }
int alias_name(void) __attribute__((alias("aliased")));
static int twin(void) { return 6; }
GETTER(size)

static int ping(int n);
static int pong(int n) { return n ? ping(n - 1) : 0; } // finds: unused-function
static int ping(int n) { return n ? pong(n - 1) : 0; } // finds: unused-function
static int count(int n) { return n ? count(n - 1) : sizeof "count"; } // finds: unused-function

int main(void) {
    __attribute__((cleanup(release))) int count = 0; // only a variable; ping() is in a comment
#ifdef OTHER_SYSTEM
    from_other_system() + HANDLER(close)();
#endif
    return called() + inline_used() + table[count]() + HANDLER(open)() + twin();
}
