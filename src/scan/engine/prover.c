// Asks Z3 whether conditions can hold together. The library is loaded when first needed, and each
// routine has its own context, so that an answer does not depend on what other threads asked.
// Every term is a bit vector. Floats and the rarer operations are left open.
#include "scan/engine/explorer.h"

#include <dlfcn.h>
#include <z3.h>

// clang-format off
#define Z3_FUNCTIONS(X) \
    X(mk_config) X(del_config) X(mk_context) X(del_context) X(set_error_handler) X(mk_bv_sort) \
    X(mk_unsigned_int64) X(mk_const) X(mk_int_symbol) X(mk_string_symbol) X(mk_bvadd) X(mk_bvsub) \
    X(mk_bvmul) X(mk_bvudiv) X(mk_bvsdiv) X(mk_bvurem) X(mk_bvsrem) X(mk_bvand) X(mk_bvor) \
    X(mk_bvxor) X(mk_bvshl) X(mk_bvlshr) X(mk_bvashr) X(mk_bvneg) X(mk_bvnot) X(mk_bvult) \
    X(mk_bvule) X(mk_bvslt) X(mk_bvsle) X(mk_eq) X(mk_ite) X(mk_extract) X(mk_concat) \
    X(mk_zero_ext) X(mk_sign_ext) X(mk_simple_solver) X(solver_inc_ref) X(solver_dec_ref) \
    X(solver_assert) X(solver_check) X(solver_get_model) X(solver_set_params) X(mk_params) \
    X(params_inc_ref) X(params_dec_ref) X(params_set_uint) X(params_set_bool) X(model_inc_ref) \
    X(model_dec_ref) X(model_eval) X(get_numeral_uint64) X(get_full_version)
// clang-format on

typedef struct {
#define X(name) __typeof__(Z3_##name) *name;
    Z3_FUNCTIONS(X)
#undef X
} Z3;

struct Prover {
    const Z3 *z3;
    Z3_context c;
};

static gpointer load(gpointer unused) {
    static Z3 z3;
    void *library = dlopen("libz3.so.4", RTLD_LAZY);
    library = library ? library : dlopen("libz3.so", RTLD_LAZY);
    bool is_whole = library;
#define X(name) is_whole = is_whole && (*(void **)&z3.name = dlsym(library, "Z3_" #name));
    Z3_FUNCTIONS(X)
#undef X
    return is_whole ? &z3 : unused;
}

static const Z3 *z3_library(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, load, NULL);
}

const char *prover_version(void) {
    return z3_library() ? z3_library()->get_full_version() : NULL;
}

static Z3_ast number(const Prover *p, uint64_t value, unsigned size) {
    return p->z3->mk_unsigned_int64(p->c, value, p->z3->mk_bv_sort(p->c, size * 8));
}

static Z3_ast bytes_of(const Prover *p, Z3_ast a, unsigned offset, unsigned size) {
    return p->z3->mk_extract(p->c, (offset + size) * 8 - 1, offset * 8, a);
}

static Z3_ast resized(const Prover *p, Z3_ast a, unsigned from, unsigned size) {
    return size <= from ? bytes_of(p, a, 0, size) : p->z3->mk_zero_ext(p->c, (size - from) * 8, a);
}

static Z3_ast rearranged(const Prover *p, IrNode node, unsigned second, Z3_ast a, Z3_ast b) {
    const Z3 *z3 = p->z3;
    Z3_ast result = node.op == IR_INSERT ? b : bytes_of(p, a, 0, 1);
    for (unsigned i = 1; node.op == IR_BSWAP && i < node.size; i++)
        result = z3->mk_concat(p->c, result, bytes_of(p, a, i, 1));
    if (node.op == IR_INSERT && node.aux)
        result = z3->mk_concat(p->c, result, bytes_of(p, a, 0, node.aux));
    if (node.op == IR_INSERT && node.aux + second < node.size)
        result = z3->mk_concat(
            p->c, bytes_of(p, a, node.aux + second, node.size - node.aux - second), result);
    return result;
}

static Z3_ast translated(const Prover *p, const Explorer *x, Term term, const Z3_ast *made) {
    typedef Z3_ast Binary(Z3_context, Z3_ast, Z3_ast);
    const Z3 *z3 = p->z3;
    Binary *const plain[IR_OP_COUNT] = {
        [IR_ADD] = z3->mk_bvadd,   [IR_SUB] = z3->mk_bvsub,   [IR_MUL] = z3->mk_bvmul,
        [IR_UDIV] = z3->mk_bvudiv, [IR_SDIV] = z3->mk_bvsdiv, [IR_UREM] = z3->mk_bvurem,
        [IR_SREM] = z3->mk_bvsrem, [IR_AND] = z3->mk_bvand,   [IR_OR] = z3->mk_bvor,
        [IR_XOR] = z3->mk_bvxor,   [IR_SHL] = z3->mk_bvshl,   [IR_LSHR] = z3->mk_bvlshr,
        [IR_ASHR] = z3->mk_bvashr, [IR_EQ] = z3->mk_eq,       [IR_NE] = z3->mk_eq,
        [IR_ULT] = z3->mk_bvult,   [IR_ULE] = z3->mk_bvule,   [IR_SLT] = z3->mk_bvslt,
        [IR_SLE] = z3->mk_bvsle};
    IrNode node = term_node(x, term);
    Z3_ast a = made[node.a], b = made[node.b];
    unsigned first = term_size(x, node.a), second = term_size(x, node.b);
    if (plain[node.op]) {
        Z3_ast result = plain[node.op](p->c, a, second == first ? b : resized(p, b, second, first));
        return ir_ops[node.op].properties & IR_BOOLEAN
                   ? z3->mk_ite(p->c, result, number(p, node.op != IR_NE, 1),
                                number(p, node.op == IR_NE, 1))
                   : result;
    }
    __typeof__(Z3_mk_sign_ext) *extend =
        node.op == IR_SEXT || node.op == IR_SMULH ? z3->mk_sign_ext : z3->mk_zero_ext;
    switch (node.op) {
    case IR_CONST: return number(p, node.imm, node.size);
    case IR_NEG: return z3->mk_bvneg(p->c, a);
    case IR_NOT: return z3->mk_bvnot(p->c, a);
    case IR_ZEXT:
    case IR_SEXT: return extend(p->c, (node.size - first) * 8, a);
    case IR_EXTRACT: return bytes_of(p, a, node.aux, node.size);
    case IR_INSERT:
    case IR_BSWAP: return rearranged(p, node, second, a, b);
    case IR_UMULH:
    case IR_SMULH:
        return bytes_of(p,
                        z3->mk_bvmul(p->c, extend(p->c, first * 8, a), extend(p->c, first * 8, b)),
                        first, first);
    case IR_SELECT: return z3->mk_ite(p->c, z3->mk_eq(p->c, a, number(p, 0, 1)), made[node.c], b);
    default: {
        Z3_ast open = z3->mk_const(p->c, z3->mk_int_symbol(p->c, (int)term),
                                   z3->mk_bv_sort(p->c, node.size * 8));
        return ir_ops[node.op].properties & IR_BOOLEAN ? z3->mk_bvand(p->c, open, number(p, 1, 1))
                                                       : open;
    }
    }
}

static void assert_limits(const Prover *p, Z3_solver solver, Z3_ast a, Range limits,
                          unsigned size) {
    const Z3 *z3 = p->z3;
    Range full = range_full(size);
    if (limits.low > full.low)
        z3->solver_assert(p->c, solver,
                          z3->mk_bvsle(p->c, number(p, (uint64_t)limits.low & full.most, size), a));
    if (limits.high < full.high)
        z3->solver_assert(
            p->c, solver,
            z3->mk_bvsle(p->c, a, number(p, (uint64_t)limits.high & full.most, size)));
}

static Prover *prover_new(const Z3 *z3) {
    Z3_config config = z3->mk_config();
    Prover *p = g_new(Prover, 1);
    *p = (Prover){z3, z3->mk_context(config)};
    z3->del_config(config);
    z3->set_error_handler(p->c, NULL);
    return p;
}

static Z3_solver solver_new(const Prover *p, uint32_t limit) {
    const Z3 *z3 = p->z3;
    Z3_solver solver = z3->mk_simple_solver(p->c);
    z3->solver_inc_ref(p->c, solver);
    Z3_params settings = z3->mk_params(p->c);
    z3->params_inc_ref(p->c, settings);
    z3->params_set_uint(p->c, settings, z3->mk_string_symbol(p->c, "rlimit"), limit);
    z3->params_set_bool(p->c, settings, z3->mk_string_symbol(p->c, "ctrl_c"), false);
    z3->solver_set_params(p->c, solver, settings);
    z3->params_dec_ref(p->c, settings);
    return solver;
}

Answer prover_ask(Explorer *x, const Indices *conditions, const bool *used, Uint128 *values) {
    const Z3 *z3 = z3_library();
    if (!z3)
        return ANSWER_UNKNOWN;
    const Prover *p = x->prover = x->prover ? x->prover : prover_new(z3);
    Z3_solver solver = solver_new(p, x->profile->solver_limit);
    g_autofree Z3_ast *made = g_new0(Z3_ast, x->terms->count);
    for (Term a = 1; a < x->terms->count; a++) {
        made[a] = used[a] ? translated(p, x, a, made) : NULL;
        if (used[a] && term_info(x, a)->symbol && term_size(x, a) <= 8)
            assert_limits(p, solver, made[a], term_info(x, a)->symbol->limits, term_size(x, a));
    }
    VEC_EACH (condition, *conditions)
        z3->solver_assert(p->c, solver, z3->mk_bvult(p->c, number(p, 0, 1), made[*condition]));
    Z3_lbool answer = z3->solver_check(p->c, solver);
    if (answer == Z3_L_TRUE) {
        Z3_model model = z3->solver_get_model(p->c, solver);
        z3->model_inc_ref(p->c, model);
        VEC_EACH (symbol, x->symbols) {
            Z3_ast found;
            uint64_t value = 0;
            if (used[*symbol] && z3->model_eval(p->c, model, made[*symbol], true, &found))
                z3->get_numeral_uint64(p->c, found, &value);
            values[*symbol] = value;
        }
        z3->model_dec_ref(p->c, model);
    }
    z3->solver_dec_ref(p->c, solver);
    return answer == Z3_L_TRUE ? ANSWER_YES : answer == Z3_L_FALSE ? ANSWER_NO : ANSWER_UNKNOWN;
}

void prover_free(Prover *prover) {
    if (prover)
        prover->z3->del_context(prover->c);
    g_free(prover);
}
