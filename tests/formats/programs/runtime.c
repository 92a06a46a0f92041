// What Microsoft's C library would give the linker: the directories of thread-local data and of the
// load configuration, and the helper for delayed imports.
typedef __SIZE_TYPE__ Word;

#pragma section(".tls", read, write)
#pragma section(".tls$ZZZ", read, write)
__declspec(allocate(".tls")) char _tls_start = 0;
__declspec(allocate(".tls$ZZZ")) char _tls_end = 0;
unsigned _tls_index;

static void __stdcall on_thread(void *module, unsigned reason, void *unused) {}
static void(__stdcall *const callbacks[])(void *, unsigned, void *) = {on_thread, 0};

const struct {
    const void *start, *end, *index, *callbacks;
    unsigned zeros, flags;
} _tls_used = {&_tls_start, &_tls_end, &_tls_index, callbacks, 0, 0};

static void check_nothing(void) {}
static void (*const check)(void) = check_nothing;
static Word cookie = 0x2b992ddf;
extern char __guard_fids_table[], __guard_fids_count[];

const struct {
    unsigned size;
    char older[sizeof(Word) == 8 ? 84 : 56];
    const void *cookie, *handlers, *handler_count, *check, *dispatch, *functions, *function_count;
    unsigned flags;
} _load_config_used = {sizeof _load_config_used, {0},  &cookie, 0, 0, &check, 0, __guard_fids_table,
                       __guard_fids_count,       0x500};

#ifdef __i386__
__asm__(".globl __tls_array\n__tls_array = 0x2c");
#endif

void *__stdcall __delayLoadHelper2(const void *descriptor, void **slot) {
    return 0;
}

__declspec(dllimport) int __stdcall unnamed_function(int a, int b);
__declspec(dllimport) int __stdcall WSAGetLastError(void);
__declspec(dllimport) int late_function(void);

int use_imports(void) {
    return unnamed_function(1, 2) + WSAGetLastError() + late_function();
}
