// Makes and runs a held-out suite: calls of one function, on the inputs of pairs.h.
//
//     screen MOST LIBRARY NAME RESULT PARAMETER...    (built with sanitizers)
//     pairs  FILL LIBRARY NAME RESULT PARAMETER...
//
// `screen` prints the numbers of up to MOST different inputs on which the source, built with
// sanitizers too, is well defined and short. `pairs` runs those that "chosen" lists, in a sandbox,
// with FILL in all unset memory, and prints a line for each: the input, a tab, and the output.
// "original.so" is loaded first, so a library uses its globals, which "globals" lists.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "pairs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNSUPPORTED = 77, NO_FUNCTION = 126, FIRST_PARAMETER = 5 };

static Shape result_shape, shapes[MOST_PARAMETERS];
static unsigned shape_count;
static void *function;

// The result is in the low bytes.
static int64_t call(const Input *input) {
    const int64_t *w = input->words;
    const double *r = input->reals;
#define CALL(type)                                                                                 \
    ((type(*)())function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], r[0], r[1], r[2], r[3],  \
                          r[4], r[5], r[6], r[7])
    if (result_shape.kind != 'f' || result_shape.depth)
        return CALL(int64_t);
    union {
        double real;
        int64_t bits;
    } result = {CALL(double)};
    return result.bits;
}

static bool load(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    function = library ? dlsym(library, name) : NULL;
    if (!function)
        fprintf(stderr, "%s\n", dlerror());
    return function;
}

#ifdef __SANITIZE_ADDRESS__

enum { MOST_STEPS = 20000, TRIES_FOR_EACH = 2, MOST_DROPPED = 400 };

static unsigned steps;

// Counting blocks, and not time, gives the same suite on every machine.
void __sanitizer_cov_trace_pc(void) {
    if (++steps > MOST_STEPS)
        _exit(1);
}

void __asan_on_error(void) {
    _exit(1);
}

const char *__asan_default_options(void) {
    return "detect_leaks=0:handle_segv=0:handle_sigfpe=0:max_allocation_size_mb=1:"
           "malloc_context_size=0:symbolize=0:quarantine_size_mb=1";
}

// Each input that ends a process costs another, which goes on from the next.
static int run(unsigned most, const char *path, const char *name) {
    struct {
        unsigned next, chosen;
        uint64_t seen[];
    } *shared = mmap(NULL, sizeof *shared + sizeof(uint64_t) * most * TRIES_FOR_EACH,
                     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int out = dup(STDOUT_FILENO), status = 1;
    if (shared == MAP_FAILED || !freopen("/dev/null", "w", stdout) || !load(path, name))
        return NO_FUNCTION;
    for (unsigned dropped = 0;
         shared->next < most * TRIES_FOR_EACH && shared->chosen < most && dropped < MOST_DROPPED;
         dropped++) {
        if (fork()) {
            wait(&status);
            continue;
        }
        while (shared->next < most * TRIES_FOR_EACH && shared->chosen < most) {
            unsigned number = shared->next++, same = 0;
            Input input = make_input(shapes, shape_count, number);
            shared->seen[number] = input.digest;
            while (shared->seen[same] != input.digest)
                same++;
            if (same < number)
                continue;
            steps = 0;
            call(&input);
            dprintf(out, "%u\n", number);
            shared->chosen++;
        }
        _exit(0);
    }
    return 0;
}

#else

enum { HEAP_SIZE = 1 << 30, MOST_BLOCKS = 1 << 22, SHOWN_BYTES = 160, MOST_GLOBALS = 64 };
enum { MOST_CHOSEN = 100000, STACK_SIZE = 1 << 14, MICROSECONDS = 200000 };

// The allocator only ever moves on, so that any pointer's block can be found. Each has its size
// before it.
static _Alignas(16) char heap[HEAP_SIZE];
static char *blocks[MOST_BLOCKS], *heap_next = heap;
static unsigned block_count;
static int fill;

void *malloc(size_t size) {
    if (size > HEAP_SIZE / 16 || heap_next + size + 64 > heap + HEAP_SIZE ||
        block_count == MOST_BLOCKS)
        return NULL;
    char *block = blocks[block_count++] = heap_next + 16;
    memcpy(block - sizeof size, &size, sizeof size);
    heap_next = block + (size + 31) / 16 * 16;
    return memset(block, fill, heap_next - block);
}

static size_t block_size(const char *block) {
    size_t size;
    memcpy(&size, block - sizeof size, sizeof size);
    return size;
}

void *calloc(size_t count, size_t size) {
    void *block = size && count > HEAP_SIZE / size ? NULL : malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    if (block && old)
        memcpy(block, old, size < block_size(old) ? size : block_size(old));
    return block;
}

void free(void *block) {
    (void)block;
}

// The bytes from `address` to the end of its block, or -1 if it is in none.
static ptrdiff_t room_at(const char *address) {
    unsigned low = 0, high = block_count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        blocks[middle] <= address ? (low = middle + 1) : (high = middle);
    }
    return low && address < heap_next ? blocks[low - 1] + block_size(blocks[low - 1]) - address
                                      : -1;
}

// A long text keeps its start, and a hash of it all.
static char shown[SHOWN_BYTES];
static size_t shown_size;
static uint64_t shown_hash;

static void show_bytes(const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++, shown_size++) {
        shown_hash = mix(shown_hash + (unsigned char)bytes[i]);
        if (shown_size < SHOWN_BYTES)
            shown[shown_size] = isprint((unsigned char)bytes[i]) ? bytes[i] : '?';
    }
}

__attribute__((format(printf, 1, 2))) static void show(const char *format, ...) {
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show_bytes(text, strlen(text));
}

static void print_shown(char end) {
    char line[SHOWN_BYTES + 32];
    int size = snprintf(line, sizeof line, "%.*s #%08x%c",
                        (int)(shown_size < SHOWN_BYTES ? shown_size : SHOWN_BYTES), shown,
                        (unsigned)(shown_hash >> 32), end);
    if (write(STDOUT_FILENO, line, size) != size)
        _exit(1);
    shown_size = shown_hash = 0;
}

static ssize_t show_printed(void *unused, const char *bytes, size_t size) {
    (void)unused;
    show_bytes(bytes, size);
    return (ssize_t)size;
}

static bool is_unset(const char *bytes, size_t size) {
    return (!*bytes || *bytes == (char)fill) && !memcmp(bytes, bytes + 1, size - 1);
}

static void show_number(const void *from, Shape shape) {
    union {
        int64_t whole;
        float single;
        double real;
    } value = {0};
    memcpy(&value, from, shape.size);
    double real = shape.size == 4 ? value.single : value.real;
    unsigned unused = shape.kind == 'i' ? 64 - 8 * shape.size : 0;
    if (shape.kind == 'f')
        show(real == real ? "%.17g " : "nan ", real);
    else
        show("%lld ", (long long)((uint64_t)value.whole << unused) >> unused);
}

// An array is shown up to `count`, if that is in its block, and else to its last element that is
// set.
static void show_value(const void *from, Shape shape, int64_t count) {
    if (!shape.depth) {
        show_number(from, shape);
        return;
    }
    const char *target;
    memcpy(&target, from, sizeof target);
    ptrdiff_t size = (ptrdiff_t)size_of(target_of(shape)), room = room_at(target);
    Dl_info place;
    if (room < 0 && !(target && dladdr(target, &place))) {
        show(!count && !is_string(shape) ? "{} " : target ? "wild " : "null ");
    } else if (is_string(shape)) {
        show("\"");
        show_bytes(target, room < 0 ? strlen(target) : strnlen(target, room));
        show("\" ");
    } else {
        if (count < 0 || (room >= 0 && count > room / size))
            for (count = room < 0 ? 1 : room / size;
                 count && is_unset(target + (count - 1) * size, size);)
                count--;
        show("{");
        for (int64_t i = 0; i < count && i < HEAP_SIZE / 1024; i++)
            show_value(target + i * size, target_of(shape), -1);
        show("} ");
    }
}

static void show_arguments(const Input *input, bool only_pointers) {
    for (unsigned i = 0, words = 0, reals = 0; i < shape_count; i++) {
        bool is_real = shapes[i].kind == 'f' && !shapes[i].depth;
        const void *value = is_real ? (const void *)&input->reals[reals++] : &input->words[words++];
        if (shapes[i].depth || !only_pointers)
            show_value(value, shapes[i], -1);
    }
}

// A function that returns an array gives its length through a last `int *`, after other parameters.
static int64_t reported_length(const Input *input) {
    unsigned words = 0;
    for (unsigned i = 0; i < shape_count; i++)
        words += shapes[i].kind != 'f' || shapes[i].depth;
    const Shape *last = &shapes[shape_count ? shape_count - 1 : 0];
    const int *pointer;
    if (shape_count < 2 || last->kind != 'i' || last->size != 4 || last->depth != 1)
        return -1;
    memcpy(&pointer, &input->words[words - 1], sizeof pointer);
    return *pointer;
}

#define STEP(code, value, yes, no)                                                                 \
    { code, yes, no, value }
#define LOAD(member) STEP(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member), 0, 0)
#define GIVE(action) STEP(BPF_RET | BPF_K, action, 0, 0)
#define UNLESS_SKIP(value, count) STEP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define REFUSE GIVE(SECCOMP_RET_ERRNO | 1)
#define ALLOW(name) UNLESS_SKIP(SYS_##name, 1), GIVE(SECCOMP_RET_ALLOW)
#define ALLOW_WITH(name, argument, value)                                                          \
    UNLESS_SKIP(SYS_##name, 4), LOAD(args[argument]), UNLESS_SKIP(value, 1),                       \
        GIVE(SECCOMP_RET_ALLOW), REFUSE
#ifdef __aarch64__
#define PROCESSOR AUDIT_ARCH_AARCH64
#else
#define PROCESSOR AUDIT_ARCH_X86_64
#endif

// Loading a library may run its code too, so the first filter lets only the loader's work through:
// files can be read, and nothing written but the standard streams. The second shuts the files.
static void confine(bool is_loaded) {
    struct sock_filter loading[] = {LOAD(arch),
                                    UNLESS_SKIP(PROCESSOR, 1),
                                    STEP(BPF_JMP | BPF_JA, 1, 0, 0),
                                    GIVE(SECCOMP_RET_KILL_PROCESS),
                                    LOAD(nr),
                                    ALLOW(read),
                                    ALLOW(pread64),
                                    ALLOW(write),
                                    ALLOW(close),
                                    ALLOW(fstat),
                                    ALLOW(newfstatat),
                                    ALLOW(getcwd),
                                    ALLOW(mmap),
                                    ALLOW(mprotect),
                                    ALLOW(munmap),
                                    ALLOW(setitimer),
                                    ALLOW(exit_group),
                                    ALLOW_WITH(prctl, 0, PR_SET_SECCOMP),
                                    ALLOW_WITH(openat, 2, O_RDONLY | O_CLOEXEC),
                                    REFUSE};
    struct sock_filter running[] = {LOAD(nr), ALLOW(setitimer), ALLOW(exit_group),
                                    ALLOW_WITH(write, 0, STDOUT_FILENO), REFUSE};
    struct sock_fprog filter = {(is_loaded ? sizeof running : sizeof loading) / sizeof *loading,
                                is_loaded ? running : loading};
    if ((!is_loaded && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
        fputs("this system has no seccomp filters, so a model's code can't be run safely\n",
              stderr);
        _exit(is_loaded ? 1 : UNSUPPORTED);
    }
}

__attribute__((noinline)) static void fill_stack(void) {
    char bytes[STACK_SIZE];
    memset(bytes, fill, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

static int run(unsigned unset, const char *path, const char *name) {
    static unsigned chosen[MOST_CHOSEN];
    struct {
        const char *bytes;
        size_t size;
    } globals[MOST_GLOBALS];
    unsigned chosen_count = 0, global_count = 0;
    char word[256];
    void *original = dlopen("./original.so", RTLD_LAZY | RTLD_GLOBAL);
    FILE *list = fopen("chosen", "r"), *names = fopen("globals", "r");
    while (list && chosen_count < MOST_CHOSEN && fscanf(list, "%255s", word) == 1)
        chosen[chosen_count++] = strtoul(word, NULL, 10);
    while (original && names && global_count < MOST_GLOBALS && fscanf(names, "%255s", word) == 1) {
        const Elf64_Sym *symbol = NULL;
        globals[global_count].bytes = dlsym(original, word);
        if (dladdr1(globals[global_count].bytes, &(Dl_info){0}, (void **)&symbol, RTLD_DL_SYMENT) &&
            symbol)
            globals[global_count++].size = symbol->st_size;
    }
    closefrom(STDERR_FILENO + 1);
    stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = show_printed});
    setvbuf(stdout, NULL, _IONBF, 0);
    confine(false);
    if (!load(path, name))
        _exit(NO_FUNCTION);
    confine(true);
    fill = (int)unset;
    for (unsigned i = 0; i < chosen_count; i++) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MICROSECONDS}, NULL);
        Input input = make_input(shapes, shape_count, chosen[i]);
        show_arguments(&input, false);
        print_shown('\t');
        fill_stack();
        int64_t result = call(&input);
        if (result_shape.kind != 'v')
            show_value(&result, result_shape, reported_length(&input));
        show("; ");
        show_arguments(&input, true);
        for (unsigned k = 0; k < global_count; k++)
            show_bytes(globals[k].bytes, globals[k].size);
        print_shown('\n');
    }
    _exit(0);
}

#endif

int main(int argc, char **argv) {
    FILE *hints = fopen("hints", "r");
    if (argc < FIRST_PARAMETER || argc > FIRST_PARAMETER + MOST_PARAMETERS || !hints) {
        fputs("a suite takes functions of up to 8 parameters\n", stderr);
        return 2;
    }
    read_hints(hints);
    fclose(hints);
    result_shape = read_shape(argv[4]);
    for (int i = FIRST_PARAMETER; i < argc; i++)
        shapes[shape_count++] = read_shape(argv[i]);
    return run(strtoul(argv[1], NULL, 10), argv[2], argv[3]);
}
