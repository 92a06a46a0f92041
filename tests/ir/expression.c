#include "expression.h"

#include "test.h"

#include <inttypes.h>

// A stack pointer at entry that has the alignment which folding supposes.
static const uint64_t FRAME = 0x7ffd12340000 - 8, LOAD_BIAS = 0x555555554000;

IrFunc *expression_function(Arena *arena, const Image *image) {
    IrFunc *f = ir_new(arena, image, 0, 64);
    ir_add_block(f, 0);
    return f;
}

IrRef expression_variable(IrFunc *f, unsigned index, unsigned size) {
    return ir_make_raw(f, (IrNode){.op = IR_PARAM, .size = size, .aux = index});
}

static uint64_t read_number(const char **text) {
    char *end = NULL;
    uint64_t value = g_ascii_strtoull(*text, &end, 0);
    *text = end;
    return value;
}

static unsigned read_suffix(const char **text, unsigned otherwise) {
    if (**text != '.')
        return otherwise;
    ++*text;
    return read_number(text);
}

static IrOp read_op(const char **text) {
    size_t length = strspn(*text, "abcdefghijklmnopqrstuvwxyz_");
    for (IrOp op = 0; op < IR_OP_COUNT; op++) {
        if (strlen(ir_ops[op].name) == length && strncmp(ir_ops[op].name, *text, length) == 0) {
            *text += length;
            return op;
        }
    }
    fail_msg("no operation at %s", *text);
    return IR_NONE;
}

static IrRef parse(IrFunc *f, const char **text, unsigned size);

static IrRef parse_operation(IrFunc *f, const char **text) {
    IrNode node = {.op = read_op(text)};
    unsigned size = read_suffix(text, 0), neighbour = size ? size : 8;
    node.aux = read_suffix(text, 0);
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++) {
        bool count = i == 1 && node.op >= IR_SHL && node.op <= IR_ROTL;
        node.in[i] = parse(f, text, count ? 1 : neighbour);
        if (node.op != IR_SELECT || i)
            neighbour = ir_size(f, node.in[i]);
    }
    assert_int_equal(*(*text)++, ')');
    bool one_byte = ir_ops[node.op].properties & IR_BOOLEAN || node.op >= IR_FLAGS_SUB;
    node.size = size ? size : one_byte ? 1 : ir_size(f, node.in[node.op == IR_SELECT]);
    return ir_make_raw(f, node);
}

static IrRef parse(IrFunc *f, const char **text, unsigned size) {
    *text += strspn(*text, " ");
    char first = **text;
    if (first == '-' || g_ascii_isdigit(first)) {
        uint64_t value = read_number(text);
        return ir_const(f, read_suffix(text, size), value);
    }
    if (first == '(' || first == '@' || first >= 'x')
        ++*text;
    if (first == '(')
        return parse_operation(f, text);
    if (first >= 'x')
        return expression_variable(f, first - 'x', read_number(text));
    IrOp op = first == '@' ? IR_ADDR : read_op(text);
    if (op == IR_UNDEF)
        return ir_undef(f, read_suffix(text, size));
    return ir_leaf(f, op, op == IR_ADDR || op == IR_FRAME ? read_number(text) : 0);
}

IrRef expression_parse(IrFunc *f, const char *text) {
    IrRef ref = parse(f, &text, 8);
    assert_string_equal(text, "");
    return ref;
}

const char *expression_text(const IrFunc *f, IrRef ref) {
    IrNode node = ir_node(f, ref);
    const char *name = ir_ops[node.op].name;
    switch (node.op) {
    case IR_CONST:
        return arena_printf(f->arena, "%" PRId64 ".%u", bits_signed(node.imm, node.size),
                            node.size);
    case IR_PARAM: return arena_printf(f->arena, "%c%u", 'x' + node.aux, node.size);
    case IR_ADDR: return arena_printf(f->arena, "@0x%" PRIx64, node.imm);
    case IR_FRAME: return arena_printf(f->arena, "frame%+" PRId64, (int64_t)node.imm);
    default: break;
    }
    const char *text = arena_printf(f->arena, "%s.%u", name, node.size);
    if (node.aux)
        text = arena_printf(f->arena, "%s.%u", text, node.aux);
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
        text = arena_printf(f->arena, "%s %s", text, expression_text(f, node.in[i]));
    return ir_ops[node.op].operands ? arena_printf(f->arena, "(%s)", text) : text;
}

IrRef expression_fold(const IrFunc *from, IrFunc *to, IrRef ref) {
    IrRef *copies = ARENA_NEW(to->arena, IrRef, ref + 1);
    for (IrRef each = 1; each <= ref; each++) {
        IrNode node = ir_node(from, each);
        for (unsigned i = 0; i < ir_ops[node.op].operands; i++)
            node.in[i] = copies[node.in[i]];
        bool may_trap = ir_properties(to, &node) & IR_PINNED;
        uint32_t pinned = to->blocks.at[0].pinned.count;
        copies[each] = ir_make(to, node);
        assert_int_equal(ir_size(to, copies[each]), node.size);
        assert_in_range(to->blocks.at[0].pinned.count - pinned, 0, may_trap);
    }
    return copies[ref];
}

static Uint128 leaf_value(const IrNode *node, const Inputs *inputs) {
    switch (node->op) {
    case IR_PARAM:
        return inputs->variables[node->aux] << (16 - node->size) * 8 >> (16 - node->size) * 8;
    case IR_FRAME: return FRAME + node->imm;
    case IR_ADDR: return LOAD_BIAS + node->imm;
    default: return node->imm;
    }
}

void expression_values(const IrFunc *f, const Inputs *inputs, Uint128 *values, bool *defined) {
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        Uint128 in[3] = {0};
        defined[ref] = true;
        values[ref] = leaf_value(node, inputs);
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++) {
            in[i] = values[node->in[i]];
            defined[ref] &= defined[node->in[i]];
        }
        if (ir_ops[node->op].operands && defined[ref])
            defined[ref] = ir_evaluate(f, node, in, &values[ref]);
        if (defined[ref] && (uint64_t)values[ref] & f->zeros[ref])
            fail_msg("wrong known bits for %s", expression_text(f, ref));
    }
}

GRand *expression_random(void) {
    const char *seed = g_getenv("ASSAY_TEST_SEED");
    return g_rand_new_with_seed(g_str_hash(seed ? seed : ""));
}

static uint64_t random_word(GRand *random) {
    uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

Uint128 expression_boundary(GRand *random, uint64_t hint) {
    uint32_t bits = g_rand_int(random);
    Int128 nudge = (int)(bits >> 4 & 3) - 2 + (int)(bits >> 6 & 1);
    uint64_t edge = bits_mask(1 << (bits >> 8 & 3)) >> (bits >> 10 & 1);
    Uint128 value = 0;
    switch (bits & 7) {
    case 0: value = 0; break;
    case 1: value = edge; break;
    case 2: value = (Uint128)1 << (bits >> 16 & 63); break;
    case 3: value = hint ? edge / hint * hint : 0; break;
    case 4: value = hint; break;
    case 5: value = random_word(random) >> (bits >> 16 & 63); break;
    default: value = (Uint128)random_word(random) << 64, value |= random_word(random);
    }
    return (bits >> 11 & 1 ? -value : value) + nudge;
}

// Any NaN stands for any other, since processors differ in them.
static bool is_nan(const IrFunc *f, IrRef ref, Uint128 value) {
    IrNode test = {.op = IR_FCMP, .size = 1, .aux = IR_UNORDERED, .a = ref, .b = ref};
    Uint128 unordered = 0;
    return ir_ops[ir_op(f, ref)].properties & IR_FLOAT_OUT &&
           ir_evaluate(f, &test, (Uint128[3]){value, value}, &unordered) && unordered;
}

static uint64_t some_constant(const IrFunc *f, GRand *random) {
    for (IrRef ref = g_rand_int(random) % f->count; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_CONST)
            return f->nodes[ref].imm;
    return 0;
}

// The machine's own double-width division traps where its quotient is too wide, as the narrow form
// does.
static bool overflows(const IrFunc *f, const Uint128 *values, const bool *defined) {
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if ((node->op == IR_SDIV || node->op == IR_SREM) && defined[ref] &&
            (node->size == 16 || ir_op(f, node->a) == IR_INSERT) &&
            (uint64_t)values[node->b] == bits_mask(node->size) &&
            ((uint64_t)values[node->a] & bits_mask(node->size / 2)) == bits_sign(node->size / 2))
            return true;
    }
    return false;
}

void expression_check(const IrFunc *raw_f, IrRef raw, const IrFunc *f, IrRef folded, GRand *random,
                      unsigned rounds) {
    Uint128 *expected = ARENA_NEW(f->arena, Uint128, raw_f->count);
    Uint128 *values = ARENA_NEW(f->arena, Uint128, f->count);
    bool *is_expected = ARENA_NEW(f->arena, bool, raw_f->count);
    bool *defined = ARENA_NEW(f->arena, bool, f->count);
    bool has_byte = false;
    for (IrRef ref = 1; ref < raw_f->count; ref++)
        has_byte |= ir_op(raw_f, ref) == IR_PARAM && ir_size(raw_f, ref) == 1;
    Inputs inputs = {0};
    for (unsigned round = 0; round < (has_byte ? MAX(rounds, 256) : rounds); round++) {
        // Drawing costs more than evaluating, and sweeps of bytes need few draws.
        for (unsigned i = 0; i < VARIABLES && (!has_byte || round % 5 == 0); i++)
            inputs.variables[i] = expression_boundary(random, some_constant(f, random));
        if (has_byte)
            inputs.variables[0] = inputs.variables[0] >> 8 << 8 | round % 256;
        if (rounds >> 16)
            inputs.variables[1] = inputs.variables[1] >> 8 << 8 | round / 256;
        else if (round % 8 == 0)
            inputs.variables[1] = inputs.variables[0];
        expression_values(raw_f, &inputs, expected, is_expected);
        expression_values(f, &inputs, values, defined);
        if (!is_expected[raw] || (defined[folded] && expected[raw] == values[folded]) ||
            (is_nan(f, folded, expected[raw]) && is_nan(f, folded, values[folded])) ||
            (is_nan(raw_f, raw, expected[raw]) && ir_size(raw_f, raw_f->nodes[raw].a) == 10 &&
             is_nan(raw_f, raw, values[folded])) ||
            overflows(raw_f, expected, is_expected) ||
            (ir_op(f, folded) == IR_FTOU && !defined[folded]))
            continue;
        fail_msg("%s\nbecame %s\nwhich differs at x=%#" PRIx64 " y=%#" PRIx64 " z=%#" PRIx64,
                 expression_text(raw_f, raw), expression_text(f, folded),
                 (uint64_t)inputs.variables[0], (uint64_t)inputs.variables[1],
                 (uint64_t)inputs.variables[2]);
    }
}
