// Lifts one instruction: here if it tests a condition or jumps, and otherwise by its family.
#include "arch/x86/lift.h"

void x86_enter(Lifter *lifter) {
    lifter_set(lifter, X86_CONTROL, ir_const(lifter->f, 2, X86_DEFAULT_CONTROL));
    lifter_set(lifter, X86_DIRECTION, ir_const(lifter->f, 1, 0));
}

// Jcc, SETcc and CMOVcc keep their condition in the opcode's low four bits.
static IrRef condition(X86 *x) {
    static const IrCondition conditions[] = {
        IR_IF_OVERFLOW, IR_IF_CARRY,  IR_IF_ZERO, IR_IF_BELOW_OR_EQUAL,
        IR_IF_SIGN,     IR_IF_PARITY, IR_IF_LESS, IR_IF_LESS_OR_EQUAL,
    };
    unsigned code = x->decoded.form.opcode & 15;
    IrRef holds = x86_status_test(x, x86_flag(x, conditions[code / 2]));
    return code % 2 ? ir_negate(x->f, holds) : holds;
}

static IrRef count_down(X86 *x) {
    IrRef count = x86_get_register(x, X86_RCX, x->decoded.form.address_size);
    count = ir_binary_const(x->f, IR_SUB, count, 1);
    x86_set_register(x, X86_RCX, count);
    return ir_binary_const(x->f, IR_NE, count, 0);
}

static IrRef branch_condition(X86 *x) {
    IrFunc *f = x->f;
    switch (x->decoded.form.mnemonic) {
    case M(JCXZ):
    case M(JECXZ):
    case M(JRCXZ):
        return ir_binary_const(f, IR_EQ, x86_get_register(x, X86_RCX, x->decoded.form.address_size),
                               0);
    case M(LOOP): return count_down(x);
    case M(LOOPE): return ir_binary(f, IR_AND, count_down(x), x86_flag(x, IR_IF_ZERO));
    case M(LOOPNE):
        return ir_binary(f, IR_AND, count_down(x), ir_negate(f, x86_flag(x, IR_IF_ZERO)));
    case M(XBEGIN): // a processor may abort every transaction at once, so programs allow for that
        x86_set_register(x, X86_RAX, ir_const(f, 4, 0));
        return ir_const(f, 1, 1);
    default: return condition(x);
    }
}

static bool lift_data(X86 *x) {
    switch (x->decoded.form.category) {
    case ZYDIS_CATEGORY_SETCC: x86_set(x, 0, condition(x)); return true;
    case ZYDIS_CATEGORY_CMOV: {
        IrRef moved = x86_get(x, 1);
        IrRef kept = x86_get(x, 0);
        x86_set(x, 0, ir_select(x->f, condition(x), moved, kept));
        return true;
    }
    // By category, as MOVSD and CMPSD also name SSE instructions.
    case ZYDIS_CATEGORY_STRINGOP: return x86_lift_string(x);
    default:
        return x86_lift_integer(x) || x86_lift_bits(x) || x86_lift_shuffle(x) ||
               x86_lift_float(x) || x86_lift_packed(x) || x86_lift_x87(x) || x86_lift_special(x) ||
               x86_lift_system(x);
    }
}

static bool lift(X86 *x) {
    const X86Form *form = &x->decoded.form;
    // A target of 2 bytes would cut the instruction pointer short.
    bool goes = form->flow != FLOW_NEXT && form->flow != FLOW_TRAP;
    if (form->far || (goes && form->operand_size == 2))
        return false;
    x->lifter->flow = form->flow;
    switch (form->flow) {
    case FLOW_NEXT: return form->is_avx ? x86_lift_avx(x) : lift_data(x);
    case FLOW_BRANCH: x->lifter->operand = branch_condition(x); return true;
    case FLOW_JUMP:
    case FLOW_CALL:
        if (!x86_is_immediate(x, 0))
            x->lifter->operand = x86_get(x, 0);
        else if (form->flow == FLOW_CALL)
            x->lifter->operand = ir_leaf(x->f, IR_ADDR, x->decoded.immediate);
        return true;
    case FLOW_RETURN: return form->mnemonic == M(RET);
    default: return true;
    }
}

unsigned x86_lift(Lifter *lifter, uint64_t address) {
    // Set member by member, to save clearing what decoding fills.
    X86 x;
    x.lifter = lifter;
    x.f = lifter->f;
    x.address = x.loaded[0] = x.half = 0;
    x.result = NULL;
    x.failed = false;
    lifter->read = lifter->written = 0;
    lifter->operand = 0;
    if (!x86_read(lifter->f->image, address, &x.decoded)) {
        lifter->unsupported = "(bad)";
        return 0;
    }
    ZydisMnemonic mnemonic = x.decoded.form.mnemonic;
    if (lift(&x) && !x.failed)
        return x.decoded.form.length;
    lifter->unsupported = ZydisMnemonicGetString(mnemonic);
    return 0;
}
