// Runs one instruction on this processor, with every register loaded before it and saved after.
#include "machine.h"

#ifdef __x86_64__
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

// The layout of FXSAVE, and then the rest.
typedef struct {
    uint16_t control, status;
    uint8_t tags, unused[19];
    uint32_t mxcsr, mxcsr_mask;
    Uint128 st[8], xmm[16], reserved[6];
    uint64_t general[16], flags, taken, code, host_stack;
    Uint128 host[32], upper[16];
    bool has_avx;
} Context;

Context context;
void context_enter(void), context_fall(void), context_take(void);

// clang-format off
#define EACH_GENERAL(line) \
    ".set at, 512\n" \
    ".irp r, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n" \
    line "\n.set at, at + 8\n.endr\n"
#define EACH_UPPER(line) \
    "cmpb $0, context+1440(%rip)\n je 1f\n" \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" line "\n.endr\n"

__asm__(".pushsection .text\n"
        ".globl context_enter, context_fall, context_take\n"
        "context_enter:\n"
        ".irp r, rbx,rbp,r12,r13,r14,r15\n push %\\r\n .endr\n"
        "mov %rsp, context+664(%rip)\n"
        "fxsave context+672(%rip)\n"
        "fxrstor context(%rip)\n"
        EACH_UPPER("vinsertf128 $1, context+1184+16*\\n(%rip), %ymm\\n, %ymm\\n") "1:\n"
        "push context+640(%rip)\n popfq\n"
        EACH_GENERAL("mov context+at(%rip), %\\r")
        "jmp *context+656(%rip)\n"
        "context_take:\n"
        "movb $1, context+648(%rip)\n"
        "context_fall:\n"
        EACH_GENERAL("mov %\\r, context+at(%rip)")
        "mov context+664(%rip), %rsp\n"
        "pushfq\n pop context+640(%rip)\n cld\n"
        "fxsave context(%rip)\n"
        EACH_UPPER("vextractf128 $1, %ymm\\n, context+1184+16*\\n(%rip)") "vzeroupper\n 1:\n"
        "fxrstor context+672(%rip)\n"
        ".irp r, r15,r14,r13,r12,rbp,rbx\n pop %\\r\n .endr\n"
        "ret\n"
        ".popsection\n");
// clang-format on
_Static_assert(offsetof(Context, general) == 512 && offsetof(Context, host) == 672 &&
                   offsetof(Context, has_avx) == 1440,
               "as above");

enum { PAGE = 4096, DIRECTION_BIT = 10, TOP_BIT = 11, CONDITION_BITS = 0x4700 };
static const uint8_t flag_bits[] = {[IR_IF_ZERO] = 6,
                                    [IR_IF_CARRY] = 0,
                                    [IR_IF_SIGN] = 7,
                                    [IR_IF_OVERFLOW] = 11,
                                    [IR_IF_PARITY] = 2};

static sigjmp_buf escape;
static volatile bool running;

static void on_signal(int number) {
    if (running)
        siglongjmp(escape, number);
    signal(number, SIG_DFL);
}

// Linux gives every process these segments, and a far jump changes the kind of code.
enum { CODE_32 = 0x23, DATA = 0x2b, CODE_64 = 0x33 };
enum { WAY_IN = 256, WAY_OUT = 512 }; // where the code's page has 64-bit code for 32-bit trials

static void write_far_address(uint8_t *at, const uint8_t *target, uint16_t segment) {
    memcpy(at, &target, 4);
    memcpy(at + 4, &segment, sizeof segment);
}

bool processor_open(Processor *processor, unsigned word) {
    static char stack[1 << 18];
    static ImageSection section;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    static const int signals[] = {SIGILL, SIGFPE, SIGSEGV, SIGBUS};
    for (unsigned i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, NULL);
    uint8_t *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    g_assert(pages != MAP_FAILED);
    section = (ImageSection){.address = (uintptr_t)pages, .size = PAGE, .bytes = pages};
    Image image = {.machine = word == 8 ? MACHINE_X86_64 : MACHINE_X86,
                   .pointer_size = word,
                   .thread_pointer = word == 8 ? (uintptr_t)__builtin_thread_pointer() : 0,
                   .sections = {&section, 1, 1}};
    *processor = (Processor){pages, pages + PAGE, image, arch_for(&image)};
    __asm__ volatile("mov %0, %%ds; mov %0, %%es" : : "r"(DATA));
    memcpy(pages + WAY_IN, (uint8_t[]){0xff, 0x2d, 0, 0, 0, 0}, 6);
    write_far_address(pages + WAY_IN + 6, pages, CODE_32);
    context.has_avx = __builtin_cpu_supports("avx");
    static State state = {.registers[X86_CONTROL] = X86_DEFAULT_CONTROL};
    processor_load(processor, (uint8_t[]){0x90}, 1);
    return processor_run(processor, &state, false) == 0;
}

static void write_jump(uint8_t *at, void (*target)(void)) {
    static const uint8_t through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(at, through_next_word, sizeof through_next_word);
    memcpy(at + sizeof through_next_word, &target, sizeof target);
}

void processor_load(Processor *processor, const uint8_t *bytes, unsigned length) {
    memcpy(processor->code, bytes, length);
    for (size_t taken = 0; taken < 2; taken++) {
        uint8_t *at = processor->code + length + taken * TAKEN_DISTANCE;
        if (processor->image.pointer_size == 4) {
            uint8_t *out = processor->code + WAY_OUT + taken * TAKEN_DISTANCE;
            at[0] = 0xea;
            write_far_address(at + 1, out, CODE_64);
            at = out;
        }
        write_jump(at, taken ? context_take : context_fall);
    }
}

static void load_context(const State *state, bool mmx) {
    const Uint128 *r = state->registers;
    context.control = r[X86_CONTROL];
    context.status = r[X86_STATUS];
    context.tags = mmx ? 0xff : (uint8_t) ~(state->unknown >> X86_ST0);
    context.mxcsr = 0x1f80;
    for (unsigned i = 0; i < 8; i++)
        context.st[i] = r[(mmx ? X86_MM0 : X86_ST0) + i];
    for (unsigned i = 0; i < 16; i++) {
        context.general[i] = r[i];
        context.xmm[i] = r[X86_XMM(i) + 1] << 64 | r[X86_XMM(i)];
        context.upper[i] = r[X86_YMM0 + 2 * i + 1] << 64 | r[X86_YMM0 + 2 * i];
    }
    context.flags = r[X86_DIRECTION] << DIRECTION_BIT;
    for (unsigned i = 0; i < G_N_ELEMENTS(flag_bits); i++)
        context.flags |= (r[X86_FLAGS] >> i & 1) << flag_bits[i];
    context.taken = false;
}

static void save_context(State *state, bool mmx) {
    Uint128 *r = state->registers;
    r[X86_CONTROL] = context.control;
    r[X86_STATUS] = context.status & CONDITION_BITS;
    state->unknown = 0;
    for (unsigned i = 0; i < 8; i++) {
        r[(mmx ? X86_MM0 : X86_ST0) + i] = mmx ? (uint64_t)context.st[i] : context.st[i];
        if (mmx || !(context.tags >> ((context.status >> TOP_BIT) + i) % 8 & 1))
            state->unknown |= register_bit(X86_ST0 + i);
    }
    for (unsigned i = 0; i < 16; i++) {
        r[i] = context.general[i];
        r[X86_XMM(i)] = (uint64_t)context.xmm[i];
        r[X86_XMM(i) + 1] = context.xmm[i] >> 64;
        r[X86_YMM0 + 2 * i] = (uint64_t)context.upper[i];
        r[X86_YMM0 + 2 * i + 1] = context.upper[i] >> 64;
    }
    r[X86_DIRECTION] = context.flags >> DIRECTION_BIT & 1;
    r[X86_FLAGS] = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(flag_bits); i++)
        r[X86_FLAGS] |= (context.flags >> flag_bits[i] & 1) << i;
    state->taken = context.taken;
}

static int enter(void) {
    int number = sigsetjmp(escape, false);
    running = !number;
    if (running)
        context_enter();
    running = false;
    return number;
}

int processor_run(Processor *processor, State *state, bool mmx) {
    load_context(state, mmx);
    context.code = (uintptr_t)processor->code + (processor->image.pointer_size == 4 ? WAY_IN : 0);
    memcpy(processor->memory, state->memory, MEMORY_SIZE);
    int number = enter();
    memcpy(state->memory, processor->memory, MEMORY_SIZE);
    save_context(state, mmx);
    for (unsigned i = 0; i < X86_XMM0; i++)
        state->registers[i] &= bits_mask(processor->image.pointer_size);
    return number;
}
#else
bool processor_open(G_GNUC_UNUSED Processor *processor, G_GNUC_UNUSED unsigned word) {
    return false;
}

void processor_load(G_GNUC_UNUSED Processor *processor, G_GNUC_UNUSED const uint8_t *bytes,
                    G_GNUC_UNUSED unsigned length) {
    g_assert_not_reached();
}

int processor_run(G_GNUC_UNUSED Processor *processor, G_GNUC_UNUSED State *state,
                  G_GNUC_UNUSED bool mmx) {
    g_assert_not_reached();
}
#endif
