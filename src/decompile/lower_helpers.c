// The operations that C has no operator for: the compiler's built-in functions, and small ones of
// ours, which are printed once in each file that uses them.
#include "decompile/lower.h"

static CSymbol *new_symbol(Lowering *l, const char *name, const char *definition,
                           const Type *result) {
    CSymbol *symbol = ARENA_NEW(l->tree->arena, CSymbol, 1);
    *symbol = (CSymbol){.kind = definition ? C_HELPER : C_BUILTIN,
                        .name = name,
                        .type = type_function(l->types, result, NULL, 0, true),
                        .definition = definition};
    return symbol;
}

const CExpr *call_builtin(Lowering *l, const char *name, const char *definition, const Type *result,
                          const CExpr *const *arguments, unsigned count) {
    return c_call(l->tree, c_symbol(l->tree, new_symbol(l, name, definition, result)), arguments,
                  count);
}

const CExpr *call_pure(Lowering *l, const char *name, const char *definition, const Type *result,
                       const CExpr *const *arguments, unsigned count) {
    CSymbol *symbol = new_symbol(l, name, definition, result);
    symbol->lacks = C_READS | C_WRITES | C_TRAPS;
    return c_call(l->tree, c_symbol(l->tree, symbol), arguments, count);
}

static const char *unsigned_name(const Lowering *l, unsigned size) {
    return size == 1   ? "unsigned char"
           : size == 2 ? "unsigned short"
           : size == 4 ? "unsigned"
           : size == 8
               ? (type_model(l->types).long_size == 8 ? "unsigned long" : "unsigned long long")
               : "unsigned __int128";
}

const CExpr *call_bit_cast(Lowering *l, const CExpr *a, unsigned size, bool to_float) {
    Arena *arena = l->tree->arena;
    const Type *type = type_in_register(l->types, size);
    const char *real = size == 4 ? "float" : size == 8 ? "double" : "long double";
    const char *from = to_float ? unsigned_name(l, size) : real,
               *to = to_float ? real : unsigned_name(l, size);
    const char *name = arena_printf(arena, to_float ? "%s_from_bits" : "%s_bits",
                                    strchr(real, ' ') ? "long_double" : real);
    const char *definition = arena_printf(arena,
                                          "static %s %s(%s x) {\n"
                                          "    return (union { %s from; %s to; }){x}.to;\n"
                                          "}\n",
                                          to, name, from, from, to);
    return call_pure(l, name, definition, to_float ? type : lower_int(l, size, false), &a, 1);
}

// A 32-bit target has no integer that holds an x87 float, so its pieces go through memory.
const CExpr *call_extended_piece(Lowering *l, const IrNode *node) {
    const CExpr *arguments[] = {node->op == IR_ZEXT ? c_float(l->tree, type_float(l->types, 10), 0)
                                                    : lower_float(l, node->a),
                                value_constant(l, node->aux, 4, true, C_ANY_BASE).expr, NULL, NULL};
    if (node->op == IR_EXTRACT)
        return call_pure(
            l, "long_double_bytes",
            "static unsigned long long long_double_bytes(long double x, int from) {\n"
            "    unsigned long long bytes = 0;\n"
            "    __builtin_memcpy(&bytes, (char *)&x + from, from > 2 ? 10 - from : 8);\n"
            "    return bytes;\n"
            "}\n",
            lower_int(l, 8, false), arguments, 2);
    IrRef piece = node->op == IR_ZEXT ? node->a : node->b;
    arguments[2] = value_constant(l, ir_size(l->f, piece), 4, true, C_ANY_BASE).expr;
    arguments[3] = lower_bits(l, piece).expr;
    return call_pure(l, "long_double_with",
                     "static long double long_double_with(long double x, int from, int count,\n"
                     "                                    unsigned long long bytes) {\n"
                     "    __builtin_memcpy((char *)&x + from, &bytes, count);\n"
                     "    return x;\n"
                     "}\n",
                     type_float(l->types, 10), arguments, 4);
}

// A rotation only looks at the low bits of its count.
static IrRef plain_count(const Lowering *l, IrRef ref, unsigned bits) {
    for (;; ref = l->f->nodes[ref].a) {
        const IrNode *node = &l->f->nodes[ref], *mask = &l->f->nodes[node->b];
        IrOp op = lower_op(l, ref);
        if (op != IR_ZEXT &&
            !(op == IR_AND && mask->op == IR_CONST && mask->imm % bits == bits - 1))
            return ref;
    }
}

// What the count is the negative of, or 0.
static IrRef negated_count(const Lowering *l, IrRef ref, unsigned bits) {
    ref = plain_count(l, ref, bits);
    const IrNode *node = &l->f->nodes[ref];
    if (lower_op(l, ref) == IR_SUB && ir_is_const(l->f, node->a, bits))
        return node->b;
    return lower_op(l, ref) == IR_NEG ? node->a : 0;
}

static const CExpr *rotation(Lowering *l, const IrNode *node) {
    Arena *arena = l->tree->arena;
    unsigned bits = node->size * 8;
    const IrNode *count = &l->f->nodes[node->b];
    bool constant = count->op == IR_CONST;
    IrRef opposite = negated_count(l, node->b, bits);
    bool right = constant ? count->imm % bits > bits / 2 : opposite;
    const char *name = arena_printf(arena, "rotate_%s%u", right ? "right" : "left", bits),
               *type = unsigned_name(l, node->size);
    const char *definition = arena_printf(arena,
                                          "static %s %s(%s x, unsigned count) {\n"
                                          "    return x %s (count & %u) | x %s (-count & %u);\n"
                                          "}\n",
                                          type, name, type, right ? ">>" : "<<", bits - 1,
                                          right ? "<<" : ">>", bits - 1);
    const CExpr *arguments[2] = {lower_bits(l, node->a).expr};
    arguments[1] = right && constant
                       ? value_constant(l, -count->imm % bits, 4, true, C_ANY_BASE).expr
                       : lower_bits(l, plain_count(l, right ? opposite : node->b, bits)).expr;
    return call_pure(l, name, definition, lower_int(l, node->size, false), arguments, 2);
}

const CExpr *call_bit_function(Lowering *l, const IrNode *node) {
    Arena *arena = l->tree->arena;
    unsigned bits = node->size * 8;
    const Type *count = lower_int(l, 4, true);
    if (node->op == IR_ROTL)
        return rotation(l, node);
    bool converts = node->op != IR_POPCNT || node->size >= 4;
    const CExpr *a = converts ? lower_bits(l, node->a).expr : lower_exact(l, node->a, false).expr;
    if (node->op == IR_BSWAP)
        return call_pure(l, arena_printf(arena, "__builtin_bswap%u", bits), NULL,
                         lower_int(l, node->size, false), &a, 1);
    if (node->op == IR_POPCNT)
        return call_pure(l, bits > 32 ? "__builtin_popcountll" : "__builtin_popcount", NULL, count,
                         &a, 1);
    bool leading = node->op == IR_CLZ;
    const char *name = arena_printf(arena, "%s_zeros%u", leading ? "leading" : "trailing", bits);
    const char *excess = leading && bits < 64 ? arena_printf(arena, " - %u", 64 - bits) : "";
    const char *definition =
        arena_printf(arena,
                     "static int %s(%s x) {\n"
                     "    return x ? __builtin_%sll(x)%s : %u;\n"
                     "}\n",
                     name, unsigned_name(l, node->size), leading ? "clz" : "ctz", excess, bits);
    return call_pure(l, name, definition, count, &a, 1);
}

const CExpr *call_float_function(Lowering *l, const IrNode *node) {
    static const char *const roundings[] = {
        [IR_NEAREST] = "rint", [IR_DOWN] = "floor", [IR_UP] = "ceil", [IR_TOWARD_ZERO] = "trunc"};
    const char *name = node->op == IR_FMA     ? "fma"
                       : node->op == IR_FABS  ? "fabs"
                       : node->op == IR_FSQRT ? "sqrt"
                                              : roundings[node->aux];
    const CExpr *arguments[3];
    unsigned count = ir_ops[node->op].operands;
    for (unsigned i = 0; i < count; i++)
        arguments[i] = lower_float(l, node->in[i]);
    name = arena_printf(l->tree->arena, "%s%s", name,
                        node->size == 4   ? "f"
                        : node->size == 8 ? ""
                                          : "l");
    return call_library(l, name, type_float(l->types, node->size), arguments, count);
}
