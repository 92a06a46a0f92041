// Moves, the stack, and arithmetic on general registers, locked or not.
#include "arch/x86/lift.h"
#include "ir/pairs.h"

static bool is_system_register(const X86 *x, unsigned operand) {
    const X86Operand *it = &x->decoded.form.operands[operand];
    return it->kind == OPERAND_REGISTER && it->reg == ARCH_NO_REGISTER;
}

static bool move(X86 *x) {
    if (is_system_register(x, 0) || is_system_register(x, 1))
        return false;
    // Windows starts a function with `mov edi, edi`, as room for a patch.
    if (!x86_same_register(x) || x86_size(x, 0) != x86_word(x))
        x86_set(x, 0, x86_get(x, 1));
    return true;
}

static IrRef move_stack(X86 *x, IrRef from, int64_t bytes) {
    IrRef top = ir_binary_const(x->f, IR_ADD, from, bytes);
    lifter_set(x->lifter, X86_RSP, top);
    return top;
}

static void push(X86 *x, IrRef value) {
    int64_t size = ir_size(x->f, value);
    ir_store(x->f, move_stack(x, lifter_get(x->lifter, X86_RSP), -size), value);
}

// Pops from the stack whose top is in `reg`.
static IrRef pop(X86 *x, unsigned reg) {
    unsigned size = x->decoded.form.operand_size;
    IrRef top = lifter_get(x->lifter, reg);
    move_stack(x, top, size);
    return ir_load(x->f, size, top);
}

static void push_all(X86 *x) {
    IrRef top = lifter_get(x->lifter, X86_RSP);
    for (unsigned reg = X86_RAX; reg <= X86_RDI; reg++)
        push(x, reg == X86_RSP ? top : lifter_get(x->lifter, reg));
}

static void pop_all(X86 *x) {
    for (unsigned reg = X86_RDI + 1; reg-- > X86_RAX;) {
        IrRef value = pop(x, X86_RSP);
        if (reg != X86_RSP)
            lifter_set(x->lifter, reg, value);
    }
}

static void enter(X86 *x) {
    uint64_t size = x->decoded.immediate & 0xffff, nesting = x->decoded.immediate >> 16;
    x->failed |= nesting != 0 || x->decoded.form.operand_size == 2;
    push(x, lifter_get(x->lifter, X86_RBP));
    IrRef frame = lifter_get(x->lifter, X86_RSP);
    lifter_set(x->lifter, X86_RBP, frame);
    move_stack(x, frame, -(int64_t)size);
}

// Where the single flags lie in the flags register, by IrCondition.
static const uint8_t flag_bits[] = {6, 0, 7, 11, 2};
enum { ALWAYS_SET = 0x202, DIRECTION_BIT = 10 };

static IrRef pack_flags(X86 *x, unsigned size) {
    IrRef bits = ir_const(x->f, size, ALWAYS_SET);
    for (unsigned flag = 0; flag < G_N_ELEMENTS(flag_bits); flag++)
        if (flag_bits[flag] < size * 8)
            bits = ir_binary(x->f, IR_OR, bits,
                             x86_as_bit(x->f, x86_flag(x, flag), size, flag_bits[flag]));
    return bits;
}

static void unpack_flags(X86 *x, IrRef bits) {
    IrRef flags = x86_old_flags(x);
    for (unsigned flag = 0; flag < G_N_ELEMENTS(flag_bits); flag++)
        if (flag_bits[flag] < ir_size(x->f, bits) * 8)
            flags = x86_with(x->f, flags, flag, ir_has_bits(x->f, bits, 1U << flag_bits[flag]));
    x86_set_flags(x, flags);
}

static void push_flags(X86 *x) {
    IrRef direction = lifter_get(x->lifter, X86_DIRECTION);
    direction = x86_as_bit(x->f, direction, x86_word(x), DIRECTION_BIT);
    push(x, ir_binary(x->f, IR_OR, pack_flags(x, x86_word(x)), direction));
}

static void pop_flags(X86 *x) {
    IrRef bits = pop(x, X86_RSP);
    unpack_flags(x, bits);
    lifter_set(x->lifter, X86_DIRECTION, ir_has_bits(x->f, bits, 1U << DIRECTION_BIT));
}

static void set_ah(X86 *x, IrRef value) {
    lifter_set(x->lifter, X86_RAX, ir_insert(x->f, x->lifter->registers[X86_RAX], value, 1));
}

static void set_carry(X86 *x, IrRef carry) {
    x86_set_flags(x, x86_with(x->f, x86_old_flags(x), IR_IF_CARRY, carry));
}

static void set_constant(X86 *x, uint64_t constant) {
    IrRef value = ir_const(x->f, x86_size(x, 0), constant);
    x86_set(x, 0, value);
    x86_set_flags(x, x86_flags_of(x->f, value));
}

static IrRef arithmetic_flags(IrFunc *f, IrOp op, IrRef a, IrRef b) {
    return ir_binary(f, op == IR_ADD ? IR_FLAGS_ADD : IR_FLAGS_SUB, a, b);
}

// Gives the first operand's old value.
static IrRef arithmetic(X86 *x, IrOp op, IrRef b) {
    IrRef result = 0;
    IrRef a = x86_update(x, op, b, &result);
    x86_set_flags(x, op == IR_ADD || op == IR_SUB ? arithmetic_flags(x->f, op, a, b)
                                                  : x86_flags_of(x->f, result));
    return a;
}

// Compilers order memory with a locked instruction that changes nothing on the stack.
static bool is_fence(const X86 *x, IrRef b) {
    return x86_has_prefix(x, X86_LOCK) && ir_is_const(x->f, b, 0) &&
           x->decoded.form.base == X86_RSP;
}

static void binary(X86 *x, IrOp op) {
    if ((op == IR_XOR || op == IR_SUB) && x86_same_register(x)) {
        set_constant(x, 0);
        return;
    }
    IrRef b = x86_get(x, 1);
    uint64_t absorbing = op == IR_OR ? bits_mask(x86_size(x, 0)) : 0;
    if ((op == IR_OR || op == IR_AND) && ir_is_const(x->f, b, absorbing) &&
        !x86_has_prefix(x, X86_LOCK)) {
        set_constant(x, absorbing);
    } else if (op != IR_AND && is_fence(x, b)) {
        ir_make_raw(x->f, (IrNode){.op = IR_FENCE});
        x86_set_flags(x, x86_flags_of(x->f, x86_get(x, 0)));
    } else {
        arithmetic(x, op, b);
    }
}

static void compare(X86 *x) {
    IrRef a = x86_get(x, 0);
    x86_set_flags(x, ir_binary(x->f, IR_FLAGS_SUB, a, x86_get(x, 1)));
}

static void test(X86 *x) {
    IrRef a = x86_get(x, 0);
    IrRef common = x86_same_register(x) ? a : ir_binary(x->f, IR_AND, a, x86_get(x, 1));
    x86_set_flags(x, x86_flags_of(x->f, common));
}

static void step(X86 *x, IrOp op) {
    IrRef carry = ir_test(x->f, IR_IF_CARRY, x86_old_flags(x));
    arithmetic(x, op, ir_const(x->f, x86_size(x, 0), 1));
    set_carry(x, carry);
}

// clang-format off
#define LOCKED_NEG(suffix, type) { \
    DEFINE(type, "x86_lock_neg" suffix, "void *p", \
           "    " type " old = 0;\n" \
           "    while (!__atomic_compare_exchange_n((" type " *)p, &old, -old, 0,\n" \
           "                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))\n" \
           "        continue;\n" \
           "    return old;\n"), \
    .properties = IR_READS | IR_WRITES, .pointers = 1}
// clang-format on

static void negate(X86 *x) {
    static const IrIntrinsic locked[] = {LOCKED_NEG("b", "unsigned char"),
                                         LOCKED_NEG("w", "unsigned short"),
                                         LOCKED_NEG("l", "unsigned"), LOCKED_NEG("q", U64)};
    unsigned size = x86_size(x, 0);
    IrRef a = 0;
    if (x86_has_prefix(x, X86_LOCK)) {
        a = CALL_INTRINSIC(x->f, &locked[__builtin_ctz(size)], size, x86_address(x));
    } else {
        a = x86_get(x, 0);
        x86_set(x, 0, ir_unary(x->f, IR_NEG, a));
    }
    x86_set_flags(x, ir_binary(x->f, IR_FLAGS_SUB, ir_const(x->f, size, 0), a));
}

static void complement(X86 *x) {
    IrRef result = 0;
    if (x86_has_prefix(x, X86_LOCK))
        x86_update(x, IR_XOR, ir_const(x->f, x86_size(x, 0), UINT64_MAX), &result);
    else
        x86_set(x, 0, ir_unary(x->f, IR_NOT, x86_get(x, 0)));
}

// The carry out of (a op b) op carry.
static IrRef carry_out(IrFunc *f, IrOp op, IrRef a, IrRef b, IrRef carry) {
    IrRef first = ir_test(f, IR_IF_CARRY, arithmetic_flags(f, op, a, b));
    IrRef second = ir_test(f, IR_IF_CARRY, arithmetic_flags(f, op, ir_binary(f, op, a, b), carry));
    return ir_binary(f, IR_OR, first, second);
}

static void with_carry(X86 *x, IrOp op) {
    IrFunc *f = x->f;
    IrRef carry = ir_resize(f, x86_flag(x, IR_IF_CARRY), x86_size(x, 0));
    if (op == IR_SUB && x86_same_register(x)) {
        x86_set(x, 0, ir_unary(f, IR_NEG, carry));
        x86_set_flags(x, arithmetic_flags(f, op, ir_const(f, x86_size(x, 0), 0), carry));
        return;
    }
    IrRef b = x86_get(x, 1), result = 0;
    bool locked = x86_has_prefix(x, X86_LOCK);
    IrRef step = ir_binary(f, IR_ADD, b, carry);
    IrRef a = locked ? x86_update(x, op, step, &result) : x86_get(x, 0);
    IrCarry wide = ir_carry_on(f, op, x86_old_flags(x), a, b);
    result = wide.value ? wide.value : ir_binary(f, op, a, step);
    if (!locked)
        x86_set(x, 0, result);
    if (wide.flags) {
        IrRef upper = x86_flags_of(f, result);
        IrRef flags = x86_with(f, wide.flags, IR_IF_ZERO, ir_test(f, IR_IF_ZERO, upper));
        x86_set_flags(x, x86_with(f, flags, IR_IF_PARITY, ir_test(f, IR_IF_PARITY, upper)));
    } else if (ir_is_const(f, b, 0)) {
        x86_set_flags(x, arithmetic_flags(f, op, a, carry));
    } else {
        IrRef changed = ir_binary(f, IR_XOR, a, result);
        IrRef possible = ir_binary(f, IR_XOR, b, op == IR_ADD ? result : a);
        IrRef overflow = x86_is_negative(f, ir_binary(f, IR_AND, changed, possible));
        IrRef flags = x86_with(f, x86_flags_of(f, result), IR_IF_OVERFLOW, overflow);
        x86_set_flags(x, x86_with(f, flags, IR_IF_CARRY, carry_out(f, op, a, b, carry)));
    }
}

// ADCX and ADOX, which use and change one flag alone.
static void add_through(X86 *x, IrCondition flag) {
    IrFunc *f = x->f;
    IrRef carry = ir_resize(f, x86_flag(x, flag), x86_size(x, 0));
    IrRef a = x86_get(x, 0);
    IrRef b = x86_get(x, 1);
    x86_set(x, 0, ir_binary(f, IR_ADD, ir_binary(f, IR_ADD, a, b), carry));
    x86_set_flags(x, x86_with(f, x86_old_flags(x), flag, carry_out(f, IR_ADD, a, b, carry)));
}

static IrRef sign_fill(IrFunc *f, IrRef a) {
    return ir_binary_const(f, IR_ASHR, a, ir_size(f, a) * 8 - 1);
}

static void set_product_flags(X86 *x, IrOp high_op, IrRef high, IrRef low) {
    IrFunc *f = x->f;
    IrRef fitting = high_op == IR_SMULH ? sign_fill(f, low) : ir_const(f, ir_size(f, low), 0);
    IrRef overflow = ir_binary(f, IR_NE, high, fitting);
    IrRef flags = x86_with(f, x86_flags_of(f, low), IR_IF_CARRY, overflow);
    x86_set_flags(x, x86_with(f, flags, IR_IF_OVERFLOW, overflow));
}

// Sets rdx and rax, or for bytes ah and al.
static void set_pair(X86 *x, IrRef high, IrRef low) {
    x86_set_register(x, X86_RAX, low);
    if (ir_size(x->f, low) == 1)
        set_ah(x, high);
    else
        x86_set_register(x, X86_RDX, high);
}

static void multiply(X86 *x, IrOp high_op) {
    unsigned count = x->decoded.form.operand_count;
    IrRef a = count == 1 ? x86_get_register(x, X86_RAX, x86_size(x, 0)) : x86_get(x, count - 2);
    IrRef b = x86_get(x, count - 1);
    IrRef low = ir_binary(x->f, IR_MUL, a, b);
    IrRef high = ir_binary(x->f, high_op, a, b);
    if (count == 1)
        set_pair(x, high, low);
    else
        x86_set(x, 0, low);
    set_product_flags(x, high_op, high, low);
}

static void multiply_flagless(X86 *x) {
    IrRef a = x86_get_register(x, X86_RDX, x86_size(x, 0));
    IrRef b = x86_get(x, 2);
    x86_set(x, 1, ir_binary(x->f, IR_MUL, a, b));
    x86_set(x, 0, ir_binary(x->f, IR_UMULH, a, b));
}

static void divide(X86 *x, bool is_signed) {
    IrFunc *f = x->f;
    unsigned size = x86_size(x, 0);
    IrRef b = x86_get(x, 0);
    IrRef a = x86_get_register(x, X86_RAX, MAX(size, 2));
    if (size > 1) {
        IrRef high = x86_get_register(x, X86_RDX, size);
        if (high != (is_signed ? sign_fill(f, a) : ir_const(f, size, 0)))
            a = ir_concat(f, high, a);
    }
    b = ir_convert(f, is_signed ? IR_SEXT : IR_ZEXT, ir_size(f, a), b);
    IrRef quotient = ir_extract(f, ir_binary(f, is_signed ? IR_SDIV : IR_UDIV, a, b), 0, size);
    IrRef remainder = ir_extract(f, ir_binary(f, is_signed ? IR_SREM : IR_UREM, a, b), 0, size);
    set_pair(x, remainder, quotient);
    x86_set_flags(x, ir_undef(f, 1));
}

static void extend(X86 *x, IrOp op) {
    IrRef value = x86_get(x, 1);
    unsigned size = x86_size(x, 0);
    if (size <= ir_size(x->f, value))
        x86_set(x, 0, ir_extract(x->f, value, 0, size));
    else // one extension with zeros does for two
        x86_set(x, 0, ir_convert(x->f, op, op == IR_ZEXT && size == 4 ? x86_word(x) : size, value));
}

static void extend_accumulator(X86 *x, unsigned size) {
    IrRef half = x86_get_register(x, X86_RAX, size / 2);
    x86_set_register(x, X86_RAX, ir_convert(x->f, IR_SEXT, size, half));
}

static void spread_sign(X86 *x, unsigned size) {
    x86_set_register(x, X86_RDX, sign_fill(x->f, x86_get_register(x, X86_RAX, size)));
}

// With memory, an exchange is atomic even without a lock prefix.
static void exchange(X86 *x) {
    unsigned first = x86_is_memory(x, 1);
    IrRef b = x86_get(x, 1 - first);
    if (x86_is_memory(x, first)) {
        IrNode swap = {.op = IR_ATOMIC, .size = x86_size(x, 0), .a = x86_address(x), .b = b};
        x86_set(x, 1 - first, ir_make_raw(x->f, swap));
    } else {
        x86_set(x, 1, x86_get(x, 0));
        x86_set(x, 0, b);
    }
}

static void exchange_and_add(X86 *x) {
    IrRef old = arithmetic(x, IR_ADD, x86_get(x, 1));
    if (!x86_same_register(x))
        x86_set(x, 1, old);
}

// Sets `reg` to `value`, which its low bytes hold already if `same`. Then its top half stays too.
static void set_unless(X86 *x, unsigned reg, IrRef same, IrRef value) {
    IrRef old = x->lifter->registers[reg];
    x86_set_register(x, reg, value);
    if (ir_size(x->f, value) == 4 && ir_maybe_ones(x->f, old) >> 32)
        lifter_set(x->lifter, reg, ir_select(x->f, same, old, x->lifter->registers[reg]));
}

static IrRef compare_and_swap(X86 *x, IrRef expected, IrRef desired) {
    static const IrIntrinsic wide = {
        DEFINE(U128, "x86_cmpxchg16b", "void *p, " U128 " expected, " U128 " desired",
               "    " U64
               " low = expected, high = expected >> 64, b = desired, c = desired >> 64;\n"
               "    __asm__ volatile(\"lock cmpxchg16b (%2)\" : \"+a\"(low), \"+d\"(high) : "
               "\"r\"(p), \"b\"(b), \"c\"(c) : \"memory\");\n"
               "    return (" U128 ")high << 64 | low;\n"),
        .properties = IR_READS | IR_WRITES, .pointers = 1};
    IrRef address = x86_address(x);
    unsigned size = x86_size(x, 0);
    if (size == 16)
        return CALL_INTRINSIC(x->f, &wide, size, address, expected, desired);
    return ir_make_raw(x->f,
                       (IrNode){.op = IR_CAS, .size = size, .in = {address, expected, desired}});
}

static void compare_and_exchange(X86 *x) {
    IrFunc *f = x->f;
    IrRef expected = x86_get_register(x, X86_RAX, x86_size(x, 0));
    IrRef desired = x86_get(x, 1);
    IrRef old = x86_is_memory(x, 0) ? compare_and_swap(x, expected, desired) : x86_get(x, 0);
    IrRef equal = ir_binary(f, IR_EQ, expected, old);
    set_unless(x, X86_RAX, equal, old);
    if (!x86_is_memory(x, 0)) {
        unsigned reg = x86_operand_register(x, 0);
        IrRef kept = x->lifter->registers[reg];
        x86_set(x, 0, desired);
        lifter_set(x->lifter, reg, ir_select(f, equal, x->lifter->registers[reg], kept));
    }
    x86_set_flags(x, ir_binary(f, IR_FLAGS_SUB, expected, old));
}

static IrRef get_pair(X86 *x, unsigned high, unsigned low, unsigned size) {
    IrRef top = x86_get_register(x, high, size);
    return ir_concat(x->f, top, x86_get_register(x, low, size));
}

static void compare_and_exchange_pair(X86 *x) {
    IrFunc *f = x->f;
    unsigned half = x86_size(x, 0) / 2;
    IrRef expected = get_pair(x, X86_RDX, X86_RAX, half);
    IrRef old = compare_and_swap(x, expected, get_pair(x, X86_RCX, X86_RBX, half));
    IrRef equal = ir_binary(f, IR_EQ, expected, old);
    set_unless(x, X86_RAX, equal, ir_extract(f, old, 0, half));
    set_unless(x, X86_RDX, equal, ir_extract(f, old, half, half));
    x86_set_flags(x, x86_with(f, x86_old_flags(x), IR_IF_ZERO, equal));
}

static void look_up(X86 *x) {
    IrFunc *f = x->f;
    x->failed |= x86_has_prefix(x, X86_ODD_ADDRESS);
    IrRef index = ir_resize(f, x86_get_register(x, X86_RAX, 1), f->pointer_size);
    IrRef address = ir_binary(f, IR_ADD, lifter_get(x->lifter, X86_RBX), index);
    x86_set_register(x, X86_RAX, ir_load(f, 1, address));
}

bool x86_lift_integer(X86 *x) {
    IrFunc *f = x->f;
    switch (x->decoded.form.mnemonic) {
    case M(NOP):
    case M(ENDBR32):
    case M(ENDBR64): break;
    case M(MOV):
    case M(MOVNTI): return move(x);
    case M(CALL): x86_set(x, 0, ir_leaf(f, IR_ADDR, x->decoded.immediate)); break; // see decode.c
    case M(MOVZX): extend(x, IR_ZEXT); break;
    case M(MOVSX):
    case M(MOVSXD): extend(x, IR_SEXT); break;
    case M(LEA): x86_set(x, 0, x86_offset(x, x86_size(x, 0))); break;
    case M(XLAT): look_up(x); break;
    case M(CBW): extend_accumulator(x, 2); break;
    case M(CWDE): extend_accumulator(x, 4); break;
    case M(CDQE): extend_accumulator(x, 8); break;
    case M(CWD): spread_sign(x, 2); break;
    case M(CDQ): spread_sign(x, 4); break;
    case M(CQO): spread_sign(x, 8); break;

    case M(PUSH): push(x, x86_get(x, 0)); break;
    case M(POP): x86_set(x, 0, pop(x, X86_RSP)); break;
    case M(PUSHAD): push_all(x); break;
    case M(POPAD): pop_all(x); break;
    case M(ENTER): enter(x); break;
    case M(LEAVE): x86_set_register(x, X86_RBP, pop(x, X86_RBP)); break;

    case M(ADD): binary(x, IR_ADD); break;
    case M(SUB): binary(x, IR_SUB); break;
    case M(AND): binary(x, IR_AND); break;
    case M(OR): binary(x, IR_OR); break;
    case M(XOR): binary(x, IR_XOR); break;
    case M(CMP): compare(x); break;
    case M(TEST): test(x); break;
    case M(INC): step(x, IR_ADD); break;
    case M(DEC): step(x, IR_SUB); break;
    case M(NEG): negate(x); break;
    case M(NOT): complement(x); break;
    case M(ADC): with_carry(x, IR_ADD); break;
    case M(SBB): with_carry(x, IR_SUB); break;
    case M(ADCX): add_through(x, IR_IF_CARRY); break;
    case M(ADOX): add_through(x, IR_IF_OVERFLOW); break;
    case M(MUL): multiply(x, IR_UMULH); break;
    case M(IMUL): multiply(x, IR_SMULH); break;
    case M(MULX): multiply_flagless(x); break;
    case M(DIV): divide(x, false); break;
    case M(IDIV): divide(x, true); break;

    case M(XCHG): exchange(x); break;
    case M(XADD): exchange_and_add(x); break;
    case M(CMPXCHG): compare_and_exchange(x); break;
    case M(CMPXCHG8B):
    case M(CMPXCHG16B): compare_and_exchange_pair(x); break;

    case M(CLC): set_carry(x, ir_const(f, 1, 0)); break;
    case M(STC): set_carry(x, ir_const(f, 1, 1)); break;
    case M(CMC): set_carry(x, ir_negate(f, x86_flag(x, IR_IF_CARRY))); break;
    case M(CLD): lifter_set(x->lifter, X86_DIRECTION, ir_const(f, 1, 0)); break;
    case M(STD): lifter_set(x->lifter, X86_DIRECTION, ir_const(f, 1, 1)); break;
    case M(LAHF): set_ah(x, pack_flags(x, 1)); break;
    case M(SAHF): unpack_flags(x, ir_extract(f, lifter_get(x->lifter, X86_RAX), 1, 1)); break;
    case M(PUSHFD):
    case M(PUSHFQ): push_flags(x); break;
    case M(POPFD):
    case M(POPFQ): pop_flags(x); break;
    default: return false;
    }
    return true;
}
