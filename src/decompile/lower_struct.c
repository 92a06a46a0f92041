// Structs that are passed and returned by value. The IR has only their scalars.
#include "decompile/lower.h"

#include "decompile/tidy.h"
#include "program/structs.h"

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

// Whether the addresses are those of the type's scalars in one object.
static bool lie_as_members(const Lowering *l, const IrRef *addresses, const Type *type) {
    const Frame *frame = &l->body->frame;
    IrPlace first = ir_place(l->f, addresses[0]);
    for (uint64_t i = 0; i < type_scalar_count(type); i++) {
        IrPlace place = ir_place(l->f, addresses[i]);
        if (place.space != first.space || place.base != first.base ||
            (uint64_t)place.offset - first.offset != type_scalar(type, i).offset)
            return false;
        // In the frame or the image, each may be an object of its own.
        if (place.space == IR_FRAME
                ? frame_object(frame, place.offset) != frame_object(frame, first.offset)
                : place.space != IR_NONE)
            return false;
    }
    return true;
}

// Where the scalars lie, if this statement loads them all from one place; or 0.
static IrRef loaded_from(const Lowering *l, const IrRef *values, const Type *type) {
    uint64_t count = type_scalar_count(type);
    IrRef *addresses = ARENA_NEW(l->tree->arena, IrRef, count);
    for (uint64_t i = 0; i < count; i++) {
        if (lower_op(l, values[i]) != IR_LOAD)
            return 0;
        addresses[i] = l->f->nodes[values[i]].a;
    }
    TypeField last = type_scalar(type, count - 1);
    return last.offset + last.type->size == type->size && lie_as_members(l, addresses, type)
               ? addresses[0]
               : 0;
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

// The struct that the value is a member of, with the member's index; or NULL.
static const Type *owner_of(const Lowering *l, IrRef ref, uint32_t *member) {
    const IrNode *node = &l->f->nodes[ref];
    if (lower_is_member(l, ref)) {
        *member = l->body->prototype.parameters.at[node->imm - 1].member;
        return l->parameters[node->imm - 1]->type;
    }
    *member = node->imm - 1;
    return node->op == IR_RESULT ? lower_type(l, node->a) : NULL;
}

const CExpr *lower_struct_store(Lowering *l, const IrRef *steps, uint32_t *count) {
    const IrFunc *f = l->f;
    uint32_t index = 0;
    const Type *type =
        ir_op(f, *steps) == IR_STORE ? owner_of(l, f->nodes[*steps].b, &index) : NULL;
    uint64_t total = type ? type_scalar_count(type) : 0, bytes = 0;
    if (total < 2 || total > MIN(*count, MOST_MEMBERS))
        return NULL;
    IrRef values[MOST_MEMBERS] = {0}, addresses[MOST_MEMBERS] = {0};
    for (uint32_t i = 0; i < total; i++) {
        const IrNode *store = &f->nodes[steps[i]];
        if (store->op != IR_STORE || owner_of(l, store->b, &index) != type || values[index])
            return NULL;
        values[index] = store->b;
        addresses[index] = store->a;
        bytes += ir_size(f, store->b);
    }
    // Assigning the struct would write its padding too.
    const CExpr *whole = bytes == type->size && lie_as_members(l, addresses, type)
                             ? source_of(l, values, type)
                             : NULL;
    const CExpr *target = whole ? lower_whole(l, addresses[0], type) : NULL;
    bool is_cast = target && target->kind == C_DEREFERENCE && target->a->kind == C_CAST;
    if (!target || (is_cast && total == 2))
        return NULL;
    *count = total;
    return c_binary(l->tree, C_ASSIGN, target, whole);
}

static void count_mentions(const CExpr *expr, uint32_t *mentions) {
    if (expr->kind == C_VARIABLE)
        mentions[expr->variable->index]++;
    for (uint32_t i = c_operand_count(expr); i--;)
        count_mentions(c_operand(expr, i), mentions);
}

static const uint32_t *find_mentions(const Lowering *l) {
    uint32_t *mentions = ARENA_NEW(l->tree->arena, uint32_t, l->out.function.variables.count);
    VEC_EACH (block, l->out.function.blocks) {
        VEC_EACH (step, block->steps)
            count_mentions(step->expr, mentions);
        if (block->value)
            count_mentions(block->value, mentions);
    }
    return mentions;
}

void lower_embed_structs(Lowering *l) {
    enum { LONGEST = 48 }; // in tokens
    const uint32_t *mentions = NULL;
    VEC_EACH (block, l->out.function.blocks) {
        uint32_t kept = 0;
        VEC_EACH (step, block->steps) {
            const CExpr *expr = step->expr;
            const CExpr **next = step + 1 < step_end ? &step[1].expr : &block->value;
            const CExpr *joined = NULL;
            if (expr->op == C_ASSIGN && expr->type->kind == TYPE_STRUCT &&
                expr->a->kind == C_VARIABLE && !expr->a->variable->in_memory &&
                expr->b->kind == C_CALL && *next && (*next)->tokens + expr->tokens <= LONGEST) {
                mentions = mentions ? mentions : find_mentions(l);
                if (mentions[expr->a->variable->index] == 2)
                    joined = tidy_embed(l->tree, *next, expr->a->variable, expr->b);
            }
            if (joined)
                *next = joined;
            else
                block->steps.at[kept++] = *step;
        }
        block->steps.count = kept;
    }
}
