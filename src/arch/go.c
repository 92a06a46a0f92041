#include "arch/go.h"

#include "arch/arm64/arm64.h"
#include "arch/x86/x86.h"

enum {
    X86_GOROUTINE = X86_R8 + 6,
    X86_ZERO = X86_XMM(15),
    ARM64_GOROUTINE = 28,
    ARM64_CLOSURE = 26
};
enum { LONGEST_CHECK = 48, MOST_SPILLS = 40 };

// Of its float registers, only as many are listed as the analysis has room for.
#define GO                                                                                         \
    .name = "Go", .static_chain = ARCH_NO_REGISTER, .float_size = 8,                               \
    .float_count = ARCH_NO_REGISTER, .result_address = ARCH_NO_REGISTER
#define X86_INTEGERS X86_RAX, X86_RBX, X86_RCX, X86_RDI, X86_RSI, X86_R8, X86_R8 + 1, X86_R8 + 2
#define FOUR(of, first) of(first), of(first + 1), of(first + 2), of(first + 3)

static const Convention x86_64_go = {
    GO,
    .int_arguments = {9, {X86_INTEGERS, X86_R8 + 3}},
    .float_arguments = {8, {FOUR(X86_XMM, 0), FOUR(X86_XMM, 4)}},
    .int_results = {8, {X86_INTEGERS}},
    .float_results = {2, {X86_XMM(0), X86_XMM(1)}},
    .clobbered = REGISTER_RANGE(0, X86_REGISTER_COUNT) &
                 ~(REGISTER_RANGE(X86_RSP, 2) | REGISTER_RANGE(X86_GOROUTINE, 1) |
                   REGISTER_RANGE(X86_ZERO, 2)),
    .return_address = 8,
    .stack_alignment = 8,
};

static const Convention arm64_go = {
    GO,
    .int_arguments = {16, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}},
    .float_arguments = {4, {FOUR(ARM64_V, 0)}},
    .int_results = {7, {0, 1, 2, 3, 4, 5, 6}},
    .float_results = {2, {ARM64_V(0), ARM64_V(1)}},
    .clobbered = REGISTER_RANGE(0, ARM64_REGISTER_COUNT) &
                 ~(REGISTER_RANGE(ARM64_GOROUTINE, 2) | REGISTER_RANGE(ARM64_SP, 1)),
    .home_bytes = 8,
    .stack_alignment = 16,
    .red_zone = 8,
};

// C has no such registers, so the values are kept in variables.
#define HELD(name) "static __thread unsigned long long current_" name ";\n"
#define GETTER(name)                                                                               \
    HELD(name) "static unsigned long long " name "(void) {\n    return current_" name ";\n}\n"

static const IrIntrinsic goroutine = {.name = "goroutine", .definition = GETTER("goroutine")};
static const IrIntrinsic closure = {"closure", GETTER("closure"), .properties = IR_READS};
static const IrIntrinsic pass_closure = {
    "pass_closure",
    HELD("closure") "static void pass_closure(unsigned long long context) {\n"
                    "    current_closure = context;\n}\n",
    .properties = IR_WRITES};

typedef bool Decode(const Image *image, uint64_t address, Instruction *instruction);

// If the code at `address` saves the arguments and asks for a larger stack, the address after that
// call; else 0.
static uint64_t after_growing(Decode *decode, const Image *image, uint64_t address) {
    Instruction next;
    for (unsigned i = 0; i < MOST_SPILLS && decode(image, address, &next); i++) {
        address += next.length;
        if (next.flow == FLOW_NEXT)
            continue;
        const ImageSymbol *callee =
            next.flow == FLOW_CALL ? image_symbol_at(image, next.target) : NULL;
        return callee && g_str_has_prefix(callee->name, "runtime.morestack") ? address : 0;
    }
    return 0;
}

// C's stack does not grow, so that branch is never taken.
static bool decode_go(Decode *decode, const Image *image, uint64_t address,
                      Instruction *instruction) {
    if (!decode(image, address, instruction))
        return false;
    const ImageSymbol *function =
        instruction->flow == FLOW_BRANCH ? image_symbol_over(image, address) : NULL;
    if (function && address - function->address < LONGEST_CHECK &&
        after_growing(decode, image, instruction->target)) {
        instruction->flow = FLOW_NEXT;
        instruction->target = 0;
    }
    return true;
}

// The registers that the function loads again once its stack has grown, which are exactly its
// arguments. All of them, if it is too small to check its stack.
static RegisterSet arguments_of(Decode *decode, const Image *image, uint64_t function) {
    Instruction next = {0};
    uint64_t at = function;
    while (next.flow == FLOW_NEXT && at - function < LONGEST_CHECK && decode(image, at, &next))
        at += next.length;
    at = next.flow == FLOW_BRANCH ? after_growing(decode, image, next.target) : 0;
    RegisterSet loaded = at ? 0 : ~(RegisterSet)0;
    for (unsigned i = 0;
         at && i < MOST_SPILLS && decode(image, at, &next) && next.flow == FLOW_NEXT;
         i++, at += next.length)
        loaded |= next.writes;
    return loaded;
}

static void enter(Lifter *lifter, Decode *decode, const Convention *convention, unsigned holder,
                  unsigned context) {
    IrFunc *f = lifter->f;
    RegisterSet arguments = arguments_of(decode, f->image, f->address);
    const RegisterList *lists[] = {&convention->int_arguments, &convention->float_arguments};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const uint8_t *reg = lists[i]->at; reg < lists[i]->at + lists[i]->count; reg++)
            if (!(arguments & register_bit(*reg)))
                lifter->registers[*reg] = ir_undef(f, 8);
    lifter->registers[holder] = ir_intrinsic(f, &goroutine, 8, NULL, 0);
    lifter->registers[context] = ir_intrinsic(f, &closure, 8, NULL, 0);
}

static void enter_x86(Lifter *lifter) {
    x86_enter(lifter);
    enter(lifter, x86_decode, &x86_64_go, X86_GOROUTINE, X86_RDX);
    lifter->registers[X86_ZERO] = lifter->registers[X86_ZERO + 1] = ir_const(lifter->f, 8, 0);
}

static void enter_arm64(Lifter *lifter) {
    arm64_enter(lifter);
    enter(lifter, arm64_decode, &arm64_go, ARM64_GOROUTINE, ARM64_CLOSURE);
}

static bool decode_x86(const Image *image, uint64_t address, Instruction *instruction) {
    return decode_go(x86_decode, image, address, instruction);
}

static bool decode_arm64(const Image *image, uint64_t address, Instruction *instruction) {
    return decode_go(arm64_decode, image, address, instruction);
}

// A function value is called through the first word of its context. One that does not escape is
// called directly, and is named after the function that holds it.
static unsigned passing_closure(Lifter *lifter, unsigned length, unsigned reg) {
    IrFunc *f = lifter->f;
    IrRef context = lifter->registers[reg];
    if (!length || lifter->flow != FLOW_CALL || ir_op(f, context) == IR_UNDEF)
        return length;
    IrNode target = ir_node(f, lifter->operand);
    const ImageSymbol *callee = target.op == IR_ADDR ? image_symbol_at(f->image, target.imm) : NULL;
    if (callee ? strstr(callee->name, ".func") != NULL
               : target.op != IR_LOAD || target.a == context)
        ir_intrinsic(f, &pass_closure, 0, &context, 1);
    return length;
}

static unsigned lift_x86(Lifter *lifter, uint64_t address) {
    return passing_closure(lifter, x86_lift(lifter, address), X86_RDX);
}

static unsigned lift_arm64(Lifter *lifter, uint64_t address) {
    return passing_closure(lifter, arm64_lift(lifter, address), ARM64_CLOSURE);
}

const Arch *go_arch(const Arch *plain) {
    static Arch rows[2][SYSTEM_APPLE + 1];
    static const Arch *made[2][SYSTEM_APPLE + 1];
    bool is_x86 = plain->machine == MACHINE_X86_64;
    if (!is_x86 && plain->machine != MACHINE_ARM64)
        return plain;
    if (g_once_init_enter(&made[is_x86][plain->system])) {
        Arch *row = &rows[is_x86][plain->system];
        *row = *plain;
        row->convention = is_x86 ? &x86_64_go : &arm64_go;
        row->enter = is_x86 ? enter_x86 : enter_arm64;
        row->decode = is_x86 ? decode_x86 : decode_arm64;
        row->lift = is_x86 ? lift_x86 : lift_arm64;
        g_once_init_leave(&made[is_x86][plain->system], row);
    }
    return made[is_x86][plain->system];
}
