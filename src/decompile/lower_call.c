// Calls, and the effects that print as calls.
#include "decompile/known.h"
#include "decompile/lower.h"
#include "program/solver.h"

typedef VEC(const CExpr *) Arguments;

typedef struct {
    Lowering *l;
    const Prototype *prototype;
    const IrRef *values;
    uint32_t next;
    Arguments arguments;
    bool takes_ints; // its format shows that the unnamed arguments that fit in ints are ints
} Call;

static void add_declared(Call *call, const Type *type) {
    Lowering *l = call->l;
    const IrRef *values = call->values + call->next;
    const CExpr *argument =
        type->kind == TYPE_STRUCT ? lower_struct(l, values, type) : lower_as(l, *values, type);
    VEC_PUSH(l->tree->arena, call->arguments, argument);
    call->next += type_scalar_count(type);
}

static bool fits_int(const Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    return node->size == 8 &&
           (node->op == IR_CONST ? node->imm && node->imm <= UINT32_MAX : node->op == IR_ZEXT);
}

// A program's own formats may have more conversions than printf, but the common ones mean the same.
static bool takes_ints(const Call *call) {
    const IrFunc *f = call->l->f;
    const Prototype *prototype = call->prototype;
    IrRef last = prototype->variadic && prototype->named ? call->values[prototype->named - 1] : 0;
    const char *text = ir_op(f, last) == IR_ADDR ? image_string(f->image, f->nodes[last].imm) : "";
    int spare = 0;
    while (text && (text = strchr(text, '%'))) {
        for (text++; *text && strchr("-+ #0123456789.*h", *text); text++)
            spare += *text == '*';
        if (!*text || strchr("lIL", *text) || (strchr("zjt", *text) && g_ascii_isalpha(text[1])))
            return false;
        spare += strchr("cdiouxX", *text++) != NULL;
    }
    for (uint32_t i = prototype->named; i < prototype->parameters.count; i++)
        spare -= !prototype->parameters.at[i].is_float && fits_int(call->l, call->values[i]);
    return last && spare >= 0;
}

static void add_undeclared(Call *call) {
    Lowering *l = call->l;
    const Prototype *prototype = call->prototype;
    const Location *location = &prototype->parameters.at[call->next];
    if (location->shape) {
        add_declared(call, location->whole);
        return;
    }
    IrRef ref = call->values[call->next++];
    if (call->next == prototype->hidden)
        return;
    bool is_int = call->takes_ints && !location->is_float && fits_int(l, ref);
    if (is_int && lower_op(l, ref) == IR_ZEXT && ir_size(l->f, l->f->nodes[ref].a) == 4)
        ref = l->f->nodes[ref].a;
    const CExpr *argument = is_int && ir_op(l->f, ref) == IR_CONST
                                ? value_constant(l, l->f->nodes[ref].imm, 4, true, C_ANY_BASE).expr
                            : is_int && lower_op(l, ref) == IR_ZEXT
                                ? lower_exact(l, l->f->nodes[ref].a, false).expr
                                : lower_promoted(l, ref, location->is_float);
    if (location->type && location->type->kind == TYPE_POINTER && !type_is_address(argument->type))
        argument = c_cast(l->tree, location->type, argument);
    VEC_PUSH(l->tree->arena, call->arguments, argument);
}

// Whether a call with no prototype would put the arguments elsewhere.
static bool needs_prototype(const Lowering *l, const Prototype *prototype) {
    return prototype->call.pops || prototype->call.registers ||
           (prototype->variadic && l->convention->unnamed != UNNAMED_AS_NAMED);
}

// Whether a call through this type, which has no prototype, passes and returns what it should.
static bool suits(const Type *function, const Call *call, const Type *result) {
    const Prototype *prototype = call->prototype;
    if (!function || function->count || !function->is_variadic ||
        needs_prototype(call->l, prototype))
        return false;
    VEC_EACH (argument, call->arguments)
        if ((*argument)->type->kind == TYPE_FLOAT && (*argument)->type->size == 4)
            return false;
    const Type *given = function->target;
    if (result->kind == TYPE_VOID || given == result)
        return true;
    return result->kind == TYPE_INT && given->size >= result->size &&
           (given->kind == TYPE_INT ||
            (given->kind == TYPE_POINTER && given->size == result->size));
}

static const CExpr *undeclared_callee(const Call *call, Value callee, const Type *function) {
    Lowering *l = call->l;
    Arena *arena = l->tree->arena;
    const Type *result = results_type(l->types, call->prototype, arena);
    if (suits(function, call, result))
        return callee.expr;
    const Type *wanted = type_function(l->types, result, NULL, 0, true);
    if (!suits(wanted, call, result)) {
        TypeField *fields = ARENA_NEW(arena, TypeField, call->arguments.count);
        for (uint32_t i = 0; i < call->arguments.count; i++)
            fields[i].type = type_promote(l->types, call->arguments.at[i]->type);
        const Prototype *prototype = call->prototype;
        bool variadic =
            prototype->variadic && prototype->named && l->convention->unnamed != UNNAMED_AS_NAMED;
        wanted = type_function(l->types, result, fields,
                               variadic ? MIN(prototype->named, call->arguments.count)
                                        : call->arguments.count,
                               variadic);
        wanted = type_called(l->types, wanted, prototype->call);
    }
    wanted = type_pointer(l->types, wanted);
    return c_cast(l->tree, wanted,
                  type_is_address(callee.expr->type) ? callee.expr : value_as(l, callee, wanted));
}

// Only the registers of floats are known, not their places among the other arguments. A compiler
// that traced the pointer to its function would match them up by place, and so it would the words
// of a struct.
static const CExpr *untraced(const Call *call, const CExpr *callee) {
    bool may_differ = call->l->hides_callees;
    VEC_EACH (location, call->prototype->parameters)
        may_differ |= location->is_float && !convention_stacks_alike(call->l->convention);
    if (!may_differ)
        return callee;
    return call_builtin(call->l, "untraced",
                        "#define untraced(f) ({ __typeof__(&*(f)) volatile f_ = (f); f_; })\n",
                        type_promote(call->l->types, callee->type), &callee, 1);
}

const CExpr *lower_call(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    const Site *site = site_of(l->body, node);
    Call call = {l, &site->prototype, ir_list(l->f, ref), 0, {0}, false};
    Value callee = lower_value(l, node->a);
    const Type *function = callee.expr->type;
    function = function->kind == TYPE_POINTER ? function->target : function;
    function = function->kind == TYPE_FUNCTION ? function : NULL;
    bool declared = function && (site->callee >= 0 || (site->library && !site->raw));
    const CExpr *typed = declared || site->library || site->prototype.hidden
                             ? NULL
                             : known_call(l, ref, callee.expr, function);
    if (typed)
        return typed;
    for (uint64_t i = 0; declared && i < function->count; i++)
        add_declared(&call, function->fields[i].type);
    call.takes_ints = site->callee >= 0 && takes_ints(&call);
    while (call.next < node->c)
        add_undeclared(&call);
    const CExpr *expr = declared ? callee.expr : undeclared_callee(&call, callee, function);
    expr = site->target ? expr : untraced(&call, expr);
    expr = c_call(l->tree, expr, call.arguments.at, call.arguments.count);
    if (site->prototype.hidden)
        return c_binary(l->tree, C_ASSIGN,
                        lower_whole(l, call.values[site->prototype.hidden - 1], expr->type), expr);
    return call_plainly(l, ref, expr);
}

static const CExpr *atomic(Lowering *l, const IrNode *node) {
    const Type *type = lower_int(l, node->size, true), *pointer = type_pointer(l->types, type);
    const CExpr *arguments[3] = {c_cast(l->tree, pointer, lower_as(l, node->a, pointer))};
    arguments[1] = lower_bits(l, node->b).expr;
    if (node->op == IR_CAS) {
        arguments[2] = lower_bits(l, node->c).expr;
        return call_builtin(l, "__sync_val_compare_and_swap", NULL, type, arguments, 3);
    }
    arguments[2] = call_builtin(l, "__ATOMIC_SEQ_CST", NULL, lower_int(l, 4, true), NULL, 0)->a;
    const char *name = node->aux == IR_NONE ? "__atomic_exchange_n"
                                            : arena_printf(l->tree->arena, "__atomic_fetch_%s",
                                                           ir_ops[node->aux].name);
    return call_builtin(l, name, NULL, type, arguments, 3);
}

static const CExpr *intrinsic(Lowering *l, IrRef ref, const IrNode *node) {
    const IrIntrinsic *intrinsic = ir_intrinsic_of(node);
    const CExpr **arguments = ARENA_NEW(l->tree->arena, const CExpr *, node->c);
    for (uint32_t i = 0; i < node->c; i++) {
        IrRef operand = ir_list(l->f, ref)[i];
        arguments[i] = intrinsic->pointers >> i & 1 ? lower_as(l, operand, lower_any_pointer(l))
                       : intrinsic->floats >> i & 1 ? lower_float(l, operand)
                                                    : lower_bits(l, operand).expr;
    }
    const Type *result = !node->size                            ? type_void(l->types)
                         : intrinsic->properties & IR_FLOAT_OUT ? type_float(l->types, node->size)
                                                                : lower_int(l, node->size, false);
    if (!intrinsic->definition)
        return call_library(l, intrinsic->name, result, arguments, node->c);
    l->out.intrinsics++;
    return call_builtin(l, intrinsic->name, intrinsic->definition, result, arguments, node->c);
}

const CExpr *lower_effect(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    switch (node->op) {
    case IR_COPY: return call_copy(l, node);
    case IR_FILL: return call_fill(l, node);
    case IR_ATOMIC:
    case IR_CAS: return atomic(l, node);
    case IR_VA_START: return call_va_start(l, node);
    case IR_INTRINSIC:
        return ir_intrinsic_of(node)->definition || ir_intrinsic_of(node)->floats
                   ? intrinsic(l, ref, node)
                   : call_idiom(l, ref);
    case IR_FENCE: return call_builtin(l, "__sync_synchronize", NULL, type_void(l->types), NULL, 0);
    case IR_THREAD:
        return call_builtin(l, "__builtin_thread_pointer", NULL, lower_any_pointer(l), NULL, 0);
    default: return lower_allocation(l, ref);
    }
}
