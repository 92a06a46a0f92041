// Calls, and the effects that print as calls.
#include "decompile/lower.h"

typedef VEC(const CExpr *) Arguments;

typedef struct {
    Lowering *l;
    const Prototype *prototype;
    const IrRef *values;
    uint32_t next;
    Arguments arguments;
} Call;

static void add_words(Call *call, const Type *type) {
    Lowering *l = call->l;
    const Type *array = type->fields[0].type;
    const CExpr **words = ARENA_NEW(l->tree->arena, const CExpr *, array->count);
    for (uint64_t i = 0; i < array->count; i++)
        words[i] = lower_as(l, call->values[call->next++], array->target);
    VEC_PUSH(l->tree->arena, call->arguments, c_compound(l->tree, type, words, array->count));
}

static void add_declared(Call *call, const Type *type) {
    if (type->kind == TYPE_STRUCT)
        add_words(call, type);
    else
        VEC_PUSH(call->l->tree->arena, call->arguments,
                 lower_as(call->l, call->values[call->next++], type));
}

static void add_undeclared(Call *call) {
    Lowering *l = call->l;
    const Prototype *prototype = call->prototype;
    if (call->next == prototype->parameters.count - prototype->packed) {
        add_words(call, words_type(l->types, prototype->packed, l->tree->arena));
        return;
    }
    const Location *location = &prototype->parameters.at[call->next];
    IrRef ref = call->values[call->next++];
    const CExpr *argument = lower_promoted(l, ref, location->is_float);
    if (location->type && location->type->kind == TYPE_POINTER && !is_pointer_type(argument->type))
        argument = c_cast(l->tree, location->type, argument);
    VEC_PUSH(l->tree->arena, call->arguments, argument);
}

// Whether a call through this type, which has no prototype, passes and returns what it should.
static bool suits(const Type *function, const Call *call, const Type *result) {
    if (!function || function->count || !function->is_variadic)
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
    const Type *result = results_type(l->types, &call->prototype->results, arena);
    if (suits(function, call, result))
        return callee.expr;
    const Type *wanted = type_function(l->types, result, NULL, 0, true);
    if (!suits(wanted, call, result)) {
        TypeField *fields = ARENA_NEW(arena, TypeField, call->arguments.count);
        for (uint32_t i = 0; i < call->arguments.count; i++)
            fields[i].type = type_promote(l->types, call->arguments.at[i]->type);
        wanted = type_function(l->types, result, fields, call->arguments.count, false);
    }
    wanted = type_pointer(l->types, wanted);
    return c_cast(l->tree, wanted,
                  is_pointer_type(callee.expr->type) ? callee.expr : value_as(l, callee, wanted));
}

const CExpr *lower_call(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    const Site *site = site_of(l->body, node);
    Call call = {l, &site->prototype, ir_list(l->f, ref), 0, {0}};
    Value callee = lower_value(l, node->a);
    const Type *function = callee.expr->type;
    function = function->kind == TYPE_POINTER ? function->target : function;
    function = function->kind == TYPE_FUNCTION ? function : NULL;
    bool declared = function && (site->callee >= 0 || (site->library && !site->raw));
    for (uint64_t i = 0; declared && i < function->count; i++)
        add_declared(&call, function->fields[i].type);
    while (call.next < node->c)
        add_undeclared(&call);
    const CExpr *expr = declared ? callee.expr : undeclared_callee(&call, callee, function);
    return c_call(l->tree, expr, call.arguments.at, call.arguments.count);
}

static const Type *any_pointer(const Lowering *l) {
    return type_pointer(l->types, type_void(l->types));
}

static const CExpr *byte_count(Lowering *l, IrRef count, unsigned element) {
    const IrNode *node = &l->f->nodes[count];
    if (node->op == IR_CONST)
        return value_constant(l, node->imm * element, node->size, false, C_ANY_BASE).expr;
    Value value = lower_bits(l, count);
    if (element > 1)
        value = value_modular(l, C_MULTIPLY, value,
                              value_constant(l, element, node->size, false, C_ANY_BASE));
    return value.expr;
}

static const CExpr *copy(Lowering *l, const IrNode *node) {
    const CExpr *arguments[3] = {lower_as(l, node->a, any_pointer(l))};
    arguments[1] =
        lower_as(l, node->b, type_pointer(l->types, type_const(l->types, type_void(l->types))));
    arguments[2] = byte_count(l, node->c, node->aux);
    // Only code that means to repeat a pattern copies bytes onto their own tail.
    if (ir_op(l->f, node->c) == IR_CONST || node->aux > 1)
        return call_builtin(l, "__builtin_memmove", NULL, any_pointer(l), arguments, 3);
    return call_builtin(
        l, "copy_upward",
        "static void copy_upward(void *to, const void *from, unsigned long count) {\n"
        "    for (unsigned long i = 0; i < count; i++)\n"
        "        ((char *)to)[i] = ((const char *)from)[i];\n"
        "}\n",
        type_void(l->types), arguments, 3);
}

static const char *spelled(Lowering *l, const Type *type) {
    g_autoptr(GString) text = g_string_new(NULL);
    type_print(text, type, NULL);
    return arena_printf(l->tree->arena, "%s", text->str);
}

static const CExpr *fill(Lowering *l, const IrNode *node) {
    Arena *arena = l->tree->arena;
    unsigned size = ir_size(l->f, node->b);
    bool bytes = size == 1 || ir_is_const(l->f, node->b, 0);
    const CExpr *arguments[3] = {lower_as(l, node->a, any_pointer(l))};
    arguments[1] = lower_bits(l, node->b).expr;
    arguments[2] = byte_count(l, node->c, bytes ? size : 1);
    if (bytes)
        return call_builtin(l, "__builtin_memset", NULL, any_pointer(l), arguments, 3);
    const char *name = arena_printf(arena, "fill%u", size * 8),
               *type = spelled(l, lower_int(l, size, true));
    return call_builtin(l, name,
                        arena_printf(arena,
                                     "static void %s(void *to, %s value, unsigned long count) {\n"
                                     "    while (count--)\n"
                                     "        ((%s *)to)[count] = value;\n"
                                     "}\n",
                                     name, type, type),
                        type_void(l->types), arguments, 3);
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

static const CExpr *start_arguments(Lowering *l, const IrNode *node) {
    const CFunction *function = &l->out.function;
    const CExpr *arguments[] = {
        lower_as(l, node->a, any_pointer(l)),
        c_variable(l->tree, function->variables.at[function->symbol->type->count - 1])};
    return call_builtin(l, "va_start_at",
                        "#define va_start_at(list, last) "
                        "__builtin_va_start(*(__builtin_va_list *)(list), last)\n",
                        type_void(l->types), arguments, 2);
}

static const CExpr *intrinsic(Lowering *l, IrRef ref, const IrNode *node) {
    const IrIntrinsic *intrinsic = ir_intrinsic_of(node);
    const CExpr **arguments = ARENA_NEW(l->tree->arena, const CExpr *, node->c);
    for (uint32_t i = 0; i < node->c; i++) {
        IrRef operand = ir_list(l->f, ref)[i];
        arguments[i] = intrinsic->pointers >> i & 1 ? lower_as(l, operand, any_pointer(l))
                       : intrinsic->floats >> i & 1 ? lower_float(l, operand)
                                                    : lower_bits(l, operand).expr;
    }
    const Type *result = !node->size                            ? type_void(l->types)
                         : intrinsic->properties & IR_FLOAT_OUT ? type_float(l->types, node->size)
                                                                : lower_int(l, node->size, false);
    l->out.intrinsics++;
    return call_builtin(l, intrinsic->name, intrinsic->definition, result, arguments, node->c);
}

const CExpr *lower_effect(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    switch (node->op) {
    case IR_COPY: return copy(l, node);
    case IR_FILL: return fill(l, node);
    case IR_ATOMIC:
    case IR_CAS: return atomic(l, node);
    case IR_VA_START: return start_arguments(l, node);
    case IR_INTRINSIC: return intrinsic(l, ref, node);
    case IR_FENCE: return call_builtin(l, "__sync_synchronize", NULL, type_void(l->types), NULL, 0);
    case IR_THREAD:
        return call_builtin(l, "__builtin_thread_pointer", NULL, any_pointer(l), NULL, 0);
    default: return lower_allocation(l, ref);
    }
}
