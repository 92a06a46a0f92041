// Addresses as C spells them: elements, members, and casts where the types say otherwise.
#include "decompile/lower.h"

#include "decompile/sum.h"
#include "program/known/known.h"

typedef struct {
    const CExpr *base; // a pointer or an array
    Sum rest;          // in bytes
} Address;

static bool is_opaque(const void *context, IrRef ref) {
    return lower_is_variable(context, ref);
}

static const Type *target_of(const CExpr *pointer) {
    return pointer->type->kind == TYPE_FUNCTION ? pointer->type : pointer->type->target;
}

static const CExpr *pointer_to(Lowering *l, const CExpr *object) {
    return object->type->kind == TYPE_ARRAY ? object : c_unary(l->tree, C_ADDRESS, object);
}

static const CExpr *retarget(Lowering *l, const CExpr *pointer, const Type *target) {
    if (pointer->kind == C_CAST && type_is_address(pointer->a->type))
        pointer = pointer->a;
    return c_cast(l->tree, type_pointer(l->types, target), pointer);
}

static void start_in_frame(Lowering *l, Address *address, int64_t offset) {
    const Frame *frame = &l->body->frame;
    const Extent *object = frame_object(frame, offset);
    address->base = pointer_to(l, c_variable(l->tree, l->objects[object - frame->objects.at]));
    address->rest.offset += offset - object->start;
}

static void start_in_image(Lowering *l, Address *address, uint64_t at, UseKind kind) {
    const CExpr *base =
        globals_address(l->globals, l->tree, at, address->rest.count ? USE_INDEXED : kind);
    if (!type_is_address(base->type))
        base = c_cast(l->tree, type_pointer(l->types, type_char(l->types)), base);
    // An index and a constant go in one subscript.
    if (address->rest.count && (base->kind == C_ADD || base->kind == C_SUBTRACT) &&
        base->b->kind == C_INTEGER && type_is_address(base->a->type)) {
        int64_t bytes = (int64_t)c_integer_value(base->b) * (int64_t)target_of(base->a)->size;
        address->rest.offset += base->kind == C_ADD ? bytes : -bytes;
        base = base->a;
    }
    // The index may leave the row that the base lies in.
    for (; address->rest.count && base->kind == C_INDEX && base->type->kind == TYPE_ARRAY;
         base = base->a)
        address->rest.offset += (int64_t)c_integer_value(base->b) * (int64_t)base->type->size;
    address->base = base;
}

static int rank(const Lowering *l, Term term) {
    IrOp op = ir_op(l->f, term.ref);
    if (term.scale != 1 || op == IR_CONST || op == IR_UNDEF)
        return 0;
    return op == IR_FRAME || op == IR_ADDR ? 2 : lower_type(l, term.ref)->kind == TYPE_POINTER;
}

// Returns false if no term is a pointer.
static bool split(Lowering *l, IrRef ref, UseKind kind, Address *address) {
    Sum *sum = &address->rest;
    *sum = sum_split(l->f, ref, is_opaque, l);
    unsigned best = 0, pointers = 0;
    for (unsigned i = 0; i < sum->count; i++) {
        best = rank(l, sum->terms[i]) > rank(l, sum->terms[best]) ? i : best;
        pointers += rank(l, (Term){sum->terms[i].ref, 1}) > 0;
    }
    // With several, the result may lie in any of their objects, which only integers allow.
    if (pointers != 1 || !rank(l, sum->terms[best]))
        return false;
    IrRef base = sum_remove(sum, best);
    const IrNode *node = &l->f->nodes[base];
    if (node->op == IR_FRAME) {
        start_in_frame(l, address, (int64_t)node->imm);
    } else if (node->op == IR_ADDR) {
        sum->offset += (int64_t)(node->imm - ir_base(node));
        start_in_image(l, address, ir_base(node), node->aux ? USE_INDEXED : kind);
    } else {
        Value value = lower_value(l, base);
        const Type *type = lower_type(l, base);
        bool usable = type_is_address(value.expr->type) &&
                      (target_of(value.expr)->size || !type->target->size);
        address->base = usable ? value.expr : c_cast(l->tree, type, value_as(l, value, type));
    }
    return true;
}

static bool scales_fit(const Sum *sum, uint64_t unit) {
    return unit && sum_stride(sum) % unit == 0;
}

static Value scaled(Lowering *l, Term term, uint64_t unit) {
    Value value = lower_bits(l, term.ref);
    uint64_t factor = magnitude(term.scale) / unit;
    return factor == 1 ? value
                       : value_modular(l, C_MULTIPLY, value,
                                       value_constant(l, factor, value.size, false, C_ANY_BASE));
}

// Adds the terms, and as much of the constant as whole elements make.
static void advance(Lowering *l, Address *address) {
    Sum *sum = &address->rest;
    int64_t unit = (int64_t)target_of(address->base)->size;
    int64_t remainder = (sum->offset % unit + unit) % unit;
    int64_t count = sum->offset / unit - (sum->offset % unit < 0);
    bool down = sum->count ? true : count < 0 && count != INT64_MIN;
    for (unsigned i = 0; i < sum->count; i++)
        down &= sum->terms[i].scale < 0;
    count = down ? (int64_t) - (uint64_t)count : count;
    Value index = {0};
    for (unsigned subtracts = 0; subtracts < 2; subtracts++) {
        for (unsigned i = 0; i < sum->count; i++) {
            if (((sum->terms[i].scale < 0) != down) != subtracts)
                continue;
            Value term = scaled(l, sum->terms[i], unit);
            index =
                index.expr ? value_modular(l, subtracts ? C_SUBTRACT : C_ADD, index, term) : term;
        }
    }
    unsigned word = l->f->pointer_size;
    if (index.expr || count) {
        index = index.expr ? value_add_constant(l, index, count)
                           : value_constant(l, count, word, true, C_ANY_BASE);
        if (index.expr->type->size > word)
            index = value_exact(l, index, true);
        address->base = c_binary(l->tree, down ? C_SUBTRACT : C_ADD, address->base, index.expr);
    }
    *sum = (Sum){.offset = remainder};
}

static const CExpr *dereference(Lowering *l, const CExpr *pointer) {
    CTree *tree = l->tree;
    if (pointer->kind == C_SUBTRACT && pointer->b->kind == C_INTEGER)
        return c_binary(
            tree, C_INDEX, pointer->a,
            c_integer(tree, pointer->b->type, -c_integer_value(pointer->b), C_ANY_BASE));
    return c_unary(tree, C_DEREFERENCE, pointer);
}

// Steps into the member or the array that the base points to, if the offset lies in one.
static bool descend(Lowering *l, Address *address, const Type *wanted) {
    const Type *target = target_of(address->base);
    int64_t offset = address->rest.offset;
    if (target->kind == TYPE_ARRAY) {
        address->base = dereference(l, address->base);
        return true;
    }
    const TypeField *field = target->fields;
    if (offset < 0 || !target->count || field->offset > (uint64_t)offset)
        return false;
    for (uint64_t count = target->count; count > 1; count -= count / 2)
        field += field[count / 2].offset <= (uint64_t)offset ? count / 2 : 0;
    field = target->is_union ? known_union_member(target, offset, wanted) : field;
    if (field->type->size && offset - field->offset >= field->type->size)
        return false;
    address->base = pointer_to(l, c_member(l->tree, dereference(l, address->base), field));
    address->rest.offset -= (int64_t)field->offset;
    return true;
}

// A struct's size is often a guess, so only a near multiple of it is taken for another element.
static bool is_neighbour(const Lowering *l, int64_t offset, const Type *type, bool in_array) {
    enum { NEAREST = 3 };
    if (type->kind == TYPE_ARRAY ||
        (l->known && known_is_declared(l->known, type) && (offset < 0 || in_array)))
        return offset < 0 || (uint64_t)offset >= type->size;
    return offset % (int64_t)type->size == 0 && magnitude(offset) <= NEAREST * type->size;
}

// Of `rows[i][j]` or `table[i].cells[j]`, takes the first subscript. Returns whether there is one.
static bool advance_outer(Lowering *l, Address *address) {
    const Type *target = target_of(address->base);
    Sum outer = {0}, inner = address->rest;
    if (!target->size ||
        (target->kind != TYPE_ARRAY && !(l->known && known_is_declared(l->known, target))))
        return false;
    for (unsigned i = inner.count; i-- > 0;) {
        if (magnitude(inner.terms[i].scale) % target->size == 0) {
            outer.terms[outer.count++] = inner.terms[i];
            sum_remove(&inner, i);
        }
    }
    if (!outer.count)
        return false;
    address->rest = outer;
    advance(l, address);
    address->rest = inner;
    return true;
}

// A pointer to the address, to `wanted` or to a scalar if the types lead there.
static const CExpr *locate(Lowering *l, Address address, const Type *wanted) {
    Sum *rest = &address.rest;
    bool has_row = false; // else an index runs through all rows
    for (;;) {
        const Type *target = target_of(address.base);
        bool arrived = !rest->count && !rest->offset;
        bool suits = !wanted || !wanted->size || wanted->plain == target->plain;
        if (arrived && (suits || !type_is_aggregate(target) || !target->size))
            return address.base;
        if (!arrived && !known_is_in_tail(target, rest->offset) && scales_fit(rest, target->size) &&
            (type_is_aggregate(target)
                 ? rest->count ||
                       is_neighbour(l, rest->offset, target, address.base->type->kind == TYPE_ARRAY)
                 : rest->offset % (int64_t)target->size == 0)) {
            advance(l, &address);
        } else if (!known_is_in_tail(target, rest->offset) && advance_outer(l, &address)) {
            has_row = true;
        } else if (!type_is_aggregate(target) || !target->size ||
                   (target->kind == TYPE_ARRAY && rest->count && !has_row) ||
                   (arrived && type_is_aggregate(wanted) &&
                    wanted->size >= target->size + target->is_union) ||
                   !descend(l, &address, wanted)) {
            break;
        }
    }
    if (!rest->count && !rest->offset)
        return address.base;
    bool whole =
        wanted && scales_fit(rest, wanted->size) && rest->offset % (int64_t)wanted->size == 0;
    address.base = retarget(l, address.base, whole ? wanted : type_char(l->types));
    advance(l, &address);
    return address.base;
}

const CExpr *lower_pointer(Lowering *l, IrRef ref, const Type *target) {
    Address address;
    return split(l, ref, USE_ESCAPES, &address) ? locate(l, address, target) : NULL;
}

const CExpr *lower_compared(Lowering *l, IrRef ref) {
    Address address;
    return split(l, ref, USE_COMPARED, &address) ? locate(l, address, NULL) : NULL;
}

static bool serves(const Type *found, const Type *type, bool any_kind) {
    if (type_is_vector(found) || type_is_vector(type))
        return found->plain == type->plain;
    return found->size == type->size && !type_is_aggregate(found) && found->kind != TYPE_BOOL &&
           (any_kind || (found->kind == TYPE_FLOAT) == (type->kind == TYPE_FLOAT));
}

const CExpr *lower_object(Lowering *l, IrRef ref, const Type *type, bool any_kind) {
    const IrNode *node = &l->f->nodes[ref];
    type = type->kind == TYPE_BOOL ? type_char(l->types) : type;
    const CExpr *object =
        node->op == IR_ADDR ? globals_object(l->globals, l->tree, node->imm, type->size) : NULL;
    Address address;
    if (!object && split(l, ref, USE_LOAD, &address)) {
        const CExpr *pointer = locate(l, address, type);
        if (!serves(target_of(pointer), type, any_kind))
            pointer = retarget(l, pointer, type);
        object = dereference(l, pointer);
    } else if (!object) {
        const Type *pointer = type_pointer(l->types, type);
        object = dereference(l, c_cast(l->tree, pointer, value_as(l, lower_bits(l, ref), pointer)));
    }
    if (!serves(object->type, type, any_kind))
        object = dereference(l, retarget(l, c_unary(l->tree, C_ADDRESS, object), type));
    return object;
}

const CExpr *lower_load(Lowering *l, IrRef ref, const Type *type) {
    const CExpr *object = lower_object(l, l->f->nodes[ref].a, type, false);
    if (l->f->nodes[ref].aux != LOAD_POLLS)
        return object;
    const CExpr *address = c_unary(l->tree, C_ADDRESS, object);
    return call_builtin(
        l, "read_anew",
        "#define read_anew(p) ({ __asm__ volatile(\"\" : : : \"memory\"); *(p); })\n", object->type,
        &address, 1);
}
