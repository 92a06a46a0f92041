// Finds the compiler's functions for arithmetic (see program/arithmetic.h), which each library and
// each processor's version of it writes differently. So a function is run on a few numbers.
//
// The user's own `a / b` gives the same answers, and may have special cases that no test meets. But
// it leaves the work to such a function or to the processor, and those of the compiler do not.
#include "program/arithmetic.h"
#include "program/discover/discovery.h"
#include "program/discover/values.h"

enum { MAX_BYTES = 1400, MAX_STEPS = 1200, MAX_DEPTH = 4, MAX_ENTERED = 16, LEAST_SPREAD = 16 };

// Each is two floats, or two doubles, or integers. Every operation has an answer for the first.
// clang-format off
static const uint32_t probes[][ARITHMETIC_WORDS] = {
    {0x42f6e979, 0x40934a45, 0x3f123456, 0x00091eb8}, {0xc2f6e979, 0xc0934a45, 0x9abcdef1, 0x40091eb8},
    {0xc0490fdb, 0xc2c80001, 0x54442d18, 0xc00921fb}, {0x4f123456, 0x41e23456, 0x4f123456, 0x41e23456},
    {0x3fc00000, 0x3fc00000, 0x00000001, 0x3fc00000}, {0x7fc00000, 0x7ff80000, 0x7fc00000, 0x7ff80000},
    {0x80000000, 0x80000000, 0x00000000, 0x80000000}, {0x00000000, 0x80000000, 0x00000000, 0x00000000},
    {0x000f4243, 0x00000007, 0x12345679, 0x00000000}, {0xfff0bdbd, 0x0000000d, 0xfedcba99, 0xffffffff},
    {0x7fffffff, 0xfffffff3, 0x00012345, 0x00000001}, {0xfffe7961, 0xffffffff, 0x00000064, 0x00000000},
    {0x5a123457, 0x43a12345, 0x7654321f, 0xbfd55555}, {0xda123457, 0xc3a12345, 0x00000000, 0xfff00000},
    {0x00000005, 0x00000000, 0x00000009, 0x00000000}, {0xff800000, 0x00000040, 0xffffffff, 0x0000001f},
    {0x00000025, 0x00000000, 0x00000000, 0x00000000},
};
// clang-format on

// What the runs of one function have shown.
typedef struct {
    const Program *program;
    Function *function;
    uint64_t possible; // a bit for each row of the table
    const Function *entered[MAX_ENTERED];
    unsigned entered_count, fewest, most; // the last two count steps
    bool uses_floats, leaves;             // for another function, in the last run
} Trial;

static void note_target(Trial *t, uint64_t target) {
    const Function *other = program_function_at(t->program, target);
    t->leaves |= other || program_resolve(t->program, target) != target;
    for (unsigned i = 0; i < t->entered_count; i++)
        other = other == t->entered[i] ? NULL : other;
    if (other && other != t->function && t->entered_count < MAX_ENTERED)
        t->entered[t->entered_count++] = other;
}

// Whether the last instruction did nothing but compute, and use the stack.
static bool was_pure(const Lifter *lifter, uint32_t effects) {
    const IrFunc *f = lifter->f;
    const IrRefs *pinned = &f->blocks.at[0].pinned;
    for (uint32_t i = effects; i < pinned->count; i++) {
        IrNode node = ir_node(f, pinned->at[i]);
        if ((node.op != IR_LOAD && node.op != IR_STORE) || ir_op(f, node.a) != IR_FRAME ||
            (int64_t)f->nodes[node.a].imm >= 0)
            return false;
    }
    return !lifter->unsupported;
}

// Runs the function to its return. False if it does anything else.
static bool run(Trial *t, Values *v) {
    const Arch *arch = v->arch;
    Lifter *lifter = &v->lifter;
    uint64_t at = t->function->address, returns[MAX_DEPTH];
    Instruction instruction;
    // Processors number their float registers between the general ones and the flags.
    unsigned general = MAX(arch->stack_pointer, arch->link_register) + 1;
    RegisterSet floats = REGISTER_RANGE(general, arch->flags - general);
    t->leaves = false;
    for (unsigned steps = 0, depth = 0; steps < MAX_STEPS; steps++) {
        uint32_t effects = lifter->f->blocks.at[0].pinned.count;
        if (!arch->decode(lifter->f->image, arch_within(at, lifter->context), &instruction))
            return false;
        values_run(v, at);
        IrNode operand = ir_node(lifter->f, lifter->operand);
        if (!was_pure(lifter, effects) ||
            (instruction.flow == FLOW_BRANCH && operand.op != IR_CONST) ||
            (instruction.indirect && operand.op != IR_ADDR) || instruction.flow == FLOW_TRAP ||
            (instruction.flow == FLOW_CALL && depth == MAX_DEPTH))
            return false;
        t->uses_floats |= (instruction.writes & floats) != 0;
        at += instruction.length;
        if (instruction.flow == FLOW_RETURN && !depth) {
            t->fewest = MIN(t->fewest, steps);
            t->most = MAX(t->most, steps);
            return true;
        }
        if (instruction.flow == FLOW_CALL)
            returns[depth++] = at;
        if (instruction.flow == FLOW_RETURN)
            at = returns[--depth];
        else if (instruction.flow != FLOW_NEXT && (instruction.flow != FLOW_BRANCH || operand.imm))
            note_target(t, at = instruction.indirect ? operand.imm : instruction.target);
    }
    return false;
}

// Whether the registers hold the operation's answer, if C gives it one. `registers` is NULL if the
// function did not return.
static bool agrees(const Trial *t, IrFunc *f, const Arithmetic *row, const uint32_t *probe,
                   const IrRef *registers) {
    const RegisterList *ints = &t->program->arch->convention->int_arguments;
    IrRef words[ARITHMETIC_WORDS];
    for (unsigned i = 0; i < ARITHMETIC_WORDS; i++)
        words[i] = ir_const(f, 4, probe[i]);
    unsigned count = arithmetic_compute(f, row, words);
    bool by_zero = row->from == 4 ? !probe[1] : !probe[2] && !probe[3];
    if (ir_is_division(row->op) && by_zero)
        return t->leaves;
    if (row->op == IR_FTOS && ir_is_const(f, words[count - 1], bits_sign(4)))
        return true;
    for (unsigned i = 0; i < count && ir_op(f, words[0]) == IR_CONST; i++)
        if (!registers || registers[ints->at[i]] != words[i])
            return false;
    return true;
}

static void try_function(Trial *t, Arena *scratch) {
    const Arch *arch = t->program->arch;
    for (unsigned i = 0; i < G_N_ELEMENTS(probes) && t->possible; i++) {
        Values v;
        arena_reset(scratch);
        values_start(&v, arch, t->program->image, scratch);
        v.shows_constants = true;
        IrRef *registers = v.lifter.registers;
        for (unsigned j = 0; j < ARITHMETIC_WORDS; j++)
            registers[arch->convention->int_arguments.at[j]] =
                ir_const(v.lifter.f, 4, probes[i][j]);
        bool returned = run(t, &v);
        t->possible = returned || i ? t->possible : 0;
        for (uint64_t left = t->possible; left; left &= left - 1)
            if (!agrees(t, v.lifter.f, &arithmetic_table[__builtin_ctzll(left)], probes[i],
                        returned ? registers : NULL))
                t->possible ^= left & -left;
    }
}

static bool does_the_work(const Trial *t) {
    const Arithmetic *own = t->function->arithmetic;
    for (unsigned i = 0; i < t->entered_count; i++) {
        const Arithmetic *other = t->entered[i]->arithmetic;
        if (other && (other == own || !own->builds_on_others))
            return false;
    }
    if (ir_is_division(own->op))
        return t->most - t->fewest >= LEAST_SPREAD;
    return !t->uses_floats || (own->builds_on_others && !t->program->image->soft_float);
}

void arithmetic_find(Discovery *d) {
    VEC(Trial) found = {0};
    uint64_t all = 0;
    for (const Arithmetic *row = arithmetic_table; row->name && arithmetic_applies(d->arch); row++)
        all = all << 1 | 1;
    VEC_EACH (function, d->program->functions) {
        const char *name = function->symbol ? function->symbol->name : "_";
        Trial t = {
            .program = d->program, .function = function, .possible = all, .fewest = MAX_STEPS};
        if (!all || name[0] != '_' || function->size > MAX_BYTES ||
            (function->arithmetic = arithmetic_named(name)))
            continue;
        try_function(&t, &d->workers[0].values);
        if (!t.possible)
            continue;
        function->arithmetic = &arithmetic_table[__builtin_ctzll(t.possible)];
        VEC_PUSH(&d->arena, found, t);
    }
    VEC_EACH (t, found)
        t->possible = does_the_work(t);
    VEC_EACH (t, found)
        t->function->arithmetic = t->possible ? t->function->arithmetic : NULL;
    VEC_EACH (function, d->program->functions)
        function->helper = function->arithmetic ? HELPER_ARITHMETIC : function->helper;
}
