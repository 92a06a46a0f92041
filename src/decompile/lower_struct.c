// Structs that are passed and returned by value. The IR has only their scalars.
#include "decompile/lower.h"

const CExpr *lower_member(Lowering *l, const CExpr *whole, uint64_t index) {
    const Type *type = whole->type;
    if (type->kind == TYPE_ARRAY) {
        uint64_t each = type_scalar_count(type->target);
        const CExpr *element = c_integer(l->tree, lower_int(l, 4, true), index / each, C_ANY_BASE);
        return lower_member(l, c_binary(l->tree, C_INDEX, whole, element), index % each);
    }
    if (type->kind != TYPE_STRUCT)
        return whole;
    const TypeField *field = type->fields;
    for (; index >= type_scalar_count(field->type); field++)
        index -= type_scalar_count(field->type);
    return lower_member(l, c_member(l->tree, whole, field), index);
}

const CExpr *lower_whole(Lowering *l, IrRef address, const Type *type) {
    const Type *pointer = type_pointer(l->types, type);
    return c_unary(l->tree, C_DEREFERENCE, c_cast(l->tree, pointer, lower_as(l, address, pointer)));
}

// Where the scalars lie, if this statement loads them all from one place; or 0.
static IrRef loaded_from(const Lowering *l, const IrRef *values, const Type *type) {
    const IrFunc *f = l->f;
    TypeField member = {0};
    for (uint64_t i = 0; i < type_scalar_count(type); i++) {
        if (lower_op(l, values[i]) != IR_LOAD)
            return 0;
        IrPlace first = ir_place(f, f->nodes[values[0]].a),
                place = ir_place(f, f->nodes[values[i]].a);
        member = type_scalar(type, i);
        if (place.space != first.space || place.base != first.base ||
            (uint64_t)place.offset - first.offset != member.offset)
            return 0;
        // In the frame or the image, each may be an object of its own.
        if (place.space == IR_FRAME ? frame_object(&l->body->frame, place.offset) !=
                                          frame_object(&l->body->frame, first.offset)
                                    : place.space != IR_NONE)
            return 0;
    }
    return member.offset + member.type->size == type->size ? f->nodes[values[0]].a : 0;
}

// The parameter or the call's result that has just these scalars, or NULL.
static const CExpr *source_of(Lowering *l, const IrRef *values, const Type *type) {
    const IrNode *first = &l->f->nodes[values[0]];
    bool is_parameter = first->op == IR_PARAM;
    if (is_parameter ? !lower_is_member(l, values[0]) ||
                           l->body->prototype.parameters.at[first->imm - 1].member
                     : first->op != IR_RESULT || first->imm != 1)
        return NULL;
    for (uint64_t i = 0; i < type_scalar_count(type); i++) {
        const IrNode *node = &l->f->nodes[values[i]];
        if (node->op != first->op || node->a != first->a || node->imm != first->imm + i ||
            (!is_parameter && lower_is_variable(l, values[i])))
            return NULL;
    }
    const CExpr *whole = is_parameter ? c_variable(l->tree, l->parameters[first->imm - 1])
                                      : lower_variable(l, first->a);
    return whole->type->plain == type->plain ? whole : NULL;
}

const CExpr *lower_struct(Lowering *l, const IrRef *values, const Type *type) {
    IrRef address = loaded_from(l, values, type);
    const CExpr *whole = address ? lower_whole(l, address, type) : source_of(l, values, type);
    if (whole)
        return whole;
    uint64_t count = type_scalar_count(type);
    const CExpr **members = ARENA_NEW(l->tree->arena, const CExpr *, count);
    for (uint64_t i = 0; i < count; i++)
        members[i] = lower_as(l, values[i], type_scalar(type, i).type);
    return c_compound(l->tree, type, members, count);
}
