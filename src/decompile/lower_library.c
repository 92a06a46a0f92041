// The effects that print as the library's functions and macros.
#include "decompile/lower.h"

#include "program/idioms.h"

const CExpr *call_library(Lowering *l, const char *name, const Type *result,
                          const CExpr *const *arguments, unsigned count) {
    const CExpr *function = idiom_library(l->tree, l->globals, name);
    if (function)
        return c_call(l->tree, function, arguments, count);
    return call_builtin(l, arena_printf(l->tree->arena, "__builtin_%s", name), NULL, result,
                        arguments, count);
}

static const CExpr *size_of(Lowering *l, uint64_t bytes) {
    return value_constant(l, bytes, l->f->pointer_size, false, C_ANY_BASE).expr;
}

static const CExpr *byte_count(Lowering *l, IrRef count, unsigned element) {
    const IrNode *node = &l->f->nodes[count];
    if (node->op == IR_CONST)
        return size_of(l, node->imm * element);
    Value value = lower_bits(l, count);
    if (element > 1)
        value = value_modular(l, C_MULTIPLY, value,
                              value_constant(l, element, node->size, false, C_ANY_BASE));
    return value.expr;
}

static const CExpr *from_stdarg(Lowering *l, const char *name, const Type *result, const CExpr *a,
                                const CExpr *b) {
    CSymbol *symbol = ARENA_NEW(l->tree->arena, CSymbol, 1);
    *symbol = (CSymbol){.kind = C_BUILTIN,
                        .name = name,
                        .type = type_function(l->types, result, NULL, 0, true),
                        .definition = "stdarg.h"};
    return c_call(l->tree, c_symbol(l->tree, symbol), (const CExpr *[]){a, b}, 2);
}

static bool is_list(const CExpr *expr) {
    return expr->type->kind == TYPE_ARRAY && expr->type->twin == TWIN_VA_LIST;
}

const Type *call_list_type(const Lowering *l, uint32_t object, const Type *type) {

    Extent extent = l->body->frame.objects.at[object];
    if (extent.end - extent.start != l->convention->va_list.size ||
        (l->evidence->objects[object]->members.count &&
         type_va_list(l->types)->kind != TYPE_POINTER))
        return type;
    for (IrRef ref = 1; ref < l->f->count; ref++)
        if (ir_op(l->f, ref) == IR_FRAME && (int64_t)l->f->nodes[ref].imm == extent.start &&
            idioms_is_list(l->body, l->f, ref))
            return type_va_list(l->types);
    return type;
}

static const CExpr *list_at(Lowering *l, const CExpr *pointer) {
    pointer = pointer->kind == C_CAST && type_is_address(pointer->a->type) ? pointer->a : pointer;
    const Type *type = type_pointer(l->types, type_va_list(l->types));
    if (pointer->kind == C_ADDRESS && pointer->a->type == type->target)
        return pointer->a;
    return is_list(pointer) ? pointer
                            : c_unary(l->tree, C_DEREFERENCE, c_cast(l->tree, type, pointer));
}

const CExpr *call_va_start(Lowering *l, const IrNode *node) {
    const CFunction *function = &l->out.function;
    return from_stdarg(
        l, "va_start", type_void(l->types), list_at(l, lower_as(l, node->a, lower_any_pointer(l))),
        c_variable(l->tree, function->variables.at[function->symbol->type->count - 1]));
}

static const CExpr *next_argument(Lowering *l, IrRef ref, const IrNode *node) {
    const Type *type = lower_type(l, ref);
    if (idioms_is(node, &idiom_next_double))
        type = type_float(l->types, node->size);
    else if (type->kind == TYPE_FLOAT)
        type = lower_int(l, node->size, true);
    CSymbol *name = ARENA_NEW(l->tree->arena, CSymbol, 1);
    *name = (CSymbol){.kind = C_TYPE_NAME, .name = "", .type = type};
    const CExpr *list = list_at(l, lower_as(l, ir_list(l->f, ref)[0], lower_any_pointer(l)));
    return from_stdarg(l, "va_arg", type, list, c_symbol(l->tree, name));
}

static const CExpr *text(Lowering *l, IrRef ref, const IrNode *node) {
    const IrRef *operands = ir_list(l->f, ref);
    char *bytes = ARENA_NEW(l->tree->arena, char, node->aux + 1);
    for (unsigned i = 0; i < node->aux; i++)
        bytes[i] = (char)(l->f->nodes[operands[1 + i / 8]].imm >> i % 8 * 8);
    size_t length = strlen(bytes), zeros = node->aux - length;
    const Type *type = type_pointer(l->types, type_char(l->types));
    const CExpr *arguments[] = {lower_as(l, operands[0], type), c_string(l->tree, bytes, length),
                                size_of(l, node->aux)};
    return call_library(l,
                        zeros == 1 ? "strcpy"
                        : zeros    ? "strncpy"
                                   : "memcpy",
                        type, arguments, zeros == 1 ? 2 : 3);
}

const CExpr *call_idiom(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    if (idioms_is(node, &idiom_wide))
        return value_wide(l, lower_bits(l, ir_list(l->f, ref)[0])).expr;
    if (idioms_is(node, &idiom_text))
        return text(l, ref, node);
    if (idioms_is(node, &idiom_next_word) || idioms_is(node, &idiom_next_double))
        return next_argument(l, ref, node);
    const Type *type = lower_int(l, 4, true);
    const CExpr *character = lower_as(l, ir_list(l->f, ref)[0], type);
    return call_library(l, ir_intrinsic_of(node)->name, type, &character, 1);
}

static bool points_to_struct(const CExpr *pointer, uint64_t size) {
    const Type *target = pointer->type->target;
    return pointer->type->kind == TYPE_POINTER && target->kind == TYPE_STRUCT &&
           target->size == size;
}

const CExpr *call_copy(Lowering *l, const IrNode *node) {
    CTree *tree = l->tree;
    const CExpr *to = lower_as(l, node->a, lower_any_pointer(l));
    const CExpr *from =
        lower_as(l, node->b, type_pointer(l->types, type_const(l->types, type_void(l->types))));
    const CExpr *arguments[] = {to, from, byte_count(l, node->c, node->aux)};
    uint64_t size = arguments[2]->kind == C_INTEGER ? arguments[2]->value : 0;
    bool apart = size && idioms_apart(l->body, l->f, node->a, node->b, size);
    if (is_list(to) && size == to->type->size)
        return from_stdarg(l, "va_copy", type_void(l->types), to, list_at(l, from));
    if (apart && points_to_struct(to, size) && points_to_struct(from, size) &&
        type_compatible(to->type->target, from->type->target) &&
        !idiom_needs_padding(to->type->target, NULL))
        return c_binary(tree, C_ASSIGN, c_unary(tree, C_DEREFERENCE, to),
                        c_unary(tree, C_DEREFERENCE, from));
    // Only code that means to repeat a pattern copies bytes onto their own tail.
    if (size || node->aux > 1)
        return call_library(l, apart ? "memcpy" : "memmove", lower_any_pointer(l), arguments, 3);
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

const CExpr *call_fill(Lowering *l, const IrNode *node) {
    Arena *arena = l->tree->arena;
    unsigned size = ir_size(l->f, node->b);
    bool bytes = size == 1 || ir_is_const(l->f, node->b, 0);
    const CExpr *arguments[3] = {lower_as(l, node->a, lower_any_pointer(l))};
    arguments[1] = lower_bits(l, node->b).expr;
    arguments[2] = byte_count(l, node->c, bytes ? size : 1);
    if (bytes)
        return call_library(l, "memset", lower_any_pointer(l), arguments, 3);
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

// glibc's fortified functions take more arguments: a flag that has a format checked for `%n`, and
// the room at the destination. Positions count from 1, and 0 means that there is none.
typedef struct {
    const char *name, *plain;
    uint8_t flag, room, size, format;
} Fortified;

static const Fortified fortified[] = {
    {"__printf_chk", "printf", .flag = 1, .format = 2},
    {"__vprintf_chk", "vprintf", .flag = 1, .format = 2},
    {"__fprintf_chk", "fprintf", .flag = 2, .format = 3},
    {"__vfprintf_chk", "vfprintf", .flag = 2, .format = 3},
    {"__sprintf_chk", "sprintf", .flag = 2, .room = 3, .format = 4},
    {"__vsprintf_chk", "vsprintf", .flag = 2, .room = 3, .format = 4},
    {"__snprintf_chk", "snprintf", .size = 2, .flag = 3, .room = 4, .format = 5},
    {"__vsnprintf_chk", "vsnprintf", .size = 2, .flag = 3, .room = 4, .format = 5},
    {"__memcpy_chk", "memcpy", .size = 3, .room = 4},
    {"__memmove_chk", "memmove", .size = 3, .room = 4},
    {"__mempcpy_chk", "mempcpy", .size = 3, .room = 4},
    {"__memset_chk", "memset", .size = 3, .room = 4},
    {"__strncpy_chk", "strncpy", .size = 3, .room = 4},
    {"__strcpy_chk", "strcpy", .room = 3},
    {"__stpcpy_chk", "stpcpy", .room = 3},
    {"__strcat_chk", "strcat", .room = 3},
};

// A literal or its translation, which the checks accept.
static bool is_fixed_format(const Lowering *l, IrRef ref, unsigned depth) {
    const IrFunc *f = l->f;
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_ADDR) {
        const char *format = image_string(f->image, node->imm);
        return format && !strchr(format, '$');
    }
    const char *callee = idioms_callee(l->body, node);
    if (strcmp(callee, "dcgettext") == 0 || strcmp(callee, "dcngettext") == 0 ||
        strcmp(callee, "gettext") == 0) {
        const IrRef *messages = ir_list(f, ref) + (callee[0] == 'd');
        return is_fixed_format(l, messages[0], 0) &&
               (callee[2] != 'n' || is_fixed_format(l, messages[1], 0));
    }
    bool fixed = depth && (node->op == IR_PHI || node->op == IR_SELECT);
    for (uint32_t i = node->op == IR_SELECT; fixed && i < ir_operand_count(node); i++)
        fixed = is_fixed_format(l, ir_operand(f, node, i), depth - 1);
    return fixed;
}

static bool cannot_fail(const Lowering *l, const Fortified *check, const IrRef *values) {
    const IrFunc *f = l->f;
    if (check->format && !is_fixed_format(l, values[check->format - 1], 2))
        return false;
    if (!check->room)
        return true;
    IrRef room = values[check->room - 1], size = check->size ? values[check->size - 1] : 0;
    if (ir_op(f, room) != IR_CONST)
        return false;
    uint64_t most = !size ? UINT64_MAX : ir_maybe_ones(f, size);
    return most <= f->nodes[room].imm;
}

// A call of the library's own function would not be the same to a check, which sees calls.
static const CExpr *inline_stream_function(Lowering *l, const CExpr *call) {
    bool writes = call->count == 2;
    const char *name = writes ? "putc_unlocked" : "getc_unlocked";
    while (globals_has_name(l->globals, name))
        name = arena_printf(l->tree->arena, "%s_", name);
    const char *definition = arena_printf(
        l->tree->arena,
        writes ? "static int %s(unsigned char c, FILE *stream) {\n"
                 "    unsigned char **next = (unsigned char **)stream + 5, *end = next[1];\n"
                 "    return *next < end ? *(*next)++ = c : __overflow(stream, c);\n"
                 "}\n"
               : "static int %s(FILE *stream) {\n"
                 "    unsigned char **next = (unsigned char **)stream + 1, *end = next[1];\n"
                 "    return *next < end ? *(*next)++ : __uflow(stream);\n"
                 "}\n",
        name);
    const CExpr *callee =
        idiom_macro(l->tree, l->globals, name, type_function(l->types, call->type, NULL, 0, true),
                    definition, idiom_callee(call));
    const CExpr *arguments[] = {call->items[writes], call->items[0]};
    if (!callee)
        l->out.failure = "it has its own function with a name of the library's";
    return callee ? c_call(l->tree, callee, arguments, call->count) : call;
}

const CExpr *call_plainly(Lowering *l, IrRef ref, const CExpr *call) {
    const IrNode *node = &l->f->nodes[ref];
    const char *name = idiom_callee(call);
    const CExpr *error =
        idioms_finds_errno(name)
            ? idiom_macro(l->tree, l->globals, "errno", lower_int(l, 4, true),
                          arena_printf(l->tree->arena, "#define errno (*%s())\n", name), name)
            : NULL;
    if (error)
        return c_unary(l->tree, C_ADDRESS, error);
    if (site_of(l->body, node)->tries_buffer)
        return inline_stream_function(l, call);
    const CExpr *callee = node->aux ? idiom_library(l->tree, l->globals, name) : NULL;
    if (callee)
        return c_call(l->tree, callee, call->items, call->count);
    for (unsigned i = 0; name[0] == '_' && i < G_N_ELEMENTS(fortified); i++) {
        const Fortified *check = &fortified[i];
        if (strcmp(name, check->name) != 0 || !cannot_fail(l, check, ir_list(l->f, ref)) ||
            !(callee = idiom_library(l->tree, l->globals, check->plain)))
            continue;
        const CExpr **arguments = ARENA_NEW(l->tree->arena, const CExpr *, call->count);
        unsigned count = 0;
        for (uint32_t j = 0; j < call->count; j++)
            if (j + 1 != check->flag && j + 1 != check->room)
                arguments[count++] = call->items[j];
            else if (call->items[j]->kind != C_INTEGER)
                return call;
        return c_call(l->tree, callee, arguments, count);
    }
    return call;
}
