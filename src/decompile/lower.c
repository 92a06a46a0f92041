// Variables, statements and blocks.
#include "decompile/lower.h"

#include "decompile/known.h"
#include "decompile/tidy.h"

static const Type *function_type(const Lowering *l) {
    return l->out.function.symbol->type;
}

bool lower_is_member(const Lowering *l, IrRef ref) {
    return ir_op(l->f, ref) == IR_PARAM &&
           l->body->prototype.parameters.at[l->f->nodes[ref].imm - 1].shape;
}

const Type *lower_type(const Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    if (node->op == IR_PARAM)
        return type_scalar(l->parameters[node->imm - 1]->type,
                           lower_is_member(l, ref)
                               ? l->body->prototype.parameters.at[node->imm - 1].member
                               : 0)
            .type;
    if (node->op == IR_CALL && !node->size)
        return results_type(l->types, &site_of(l->body, node)->prototype, l->tree->arena);
    const Evidence *evidence = l->evidence;
    if (evidence->nodes[ref])
        return infer_qualified(l->types, class_value_type(l->types, evidence->nodes[ref]),
                               evidence->const_parameters &&
                                   evidence->sources[ref] & evidence->const_parameters);
    if (node->size == 1 && ir_maybe_ones(l->f, ref) <= 1 && node->op != IR_CONST)
        return type_bool(l->types);
    return node->size == 10 ? type_float(l->types, 10) : lower_int(l, node->size, true);
}

bool lower_is_variable(const Lowering *l, IrRef ref) {
    return ref != l->defining && schedule_is_variable(&l->schedule, ref, l->point);
}

IrOp lower_op(const Lowering *l, IrRef ref) {
    return lower_is_variable(l, ref) ? IR_NONE : ir_op(l->f, ref);
}

CVariable *lower_new_variable(Lowering *l, const Type *type, const char *stem) {
    Arena *arena = l->tree->arena;
    CVariable *variable = ARENA_NEW(arena, CVariable, 1);
    *variable = (CVariable){.type = type, .index = l->out.function.variables.count};
    VEC_PUSH(arena, l->out.function.variables, variable);
    VEC_PUSH(arena, l->out.stems, stem);
    return variable;
}

static const char *stem_of(Class *class, const Type *type) {
    const Class *root = class ? class_root(class) : NULL;
    if (root && root->name && !(root->flags & CLASS_STEPPED))
        return root->name;
    return type->kind == TYPE_POINTER ? "p" : "v";
}

// Whether a loop steps the phi by one.
static bool is_counter(const IrFunc *f, IrRef phi) {
    for (uint32_t i = 0; i < f->nodes[phi].c; i++) {
        IrPlace place = ir_place(f, ir_list(f, phi)[i]);
        if (place.base == phi && (place.offset == 1 || place.offset == -1))
            return true;
    }
    return false;
}

const CExpr *lower_variable(Lowering *l, IrRef ref) {
    CTree *tree = l->tree;
    if (lower_is_member(l, ref)) {
        uint32_t index = l->f->nodes[ref].imm - 1;
        return lower_member(l, c_variable(tree, l->parameters[index]),
                            l->body->prototype.parameters.at[index].member);
    }
    IrRef web = l->schedule.webs[ref];
    if (!l->variables[web] && ir_op(l->f, web) == IR_PARAM)
        l->variables[web] = l->parameters[l->f->nodes[web].imm - 1];
    if (!l->variables[web]) {
        const Type *type = lower_type(l, web);
        l->variables[web] = lower_new_variable(l, type, stem_of(l->evidence->nodes[web], type));
    }
    return c_variable(tree, l->variables[web]);
}

static void name_counters(Lowering *l) {
    VEC_EACH (block, l->f->blocks) {
        VEC_EACH (phi, block->phis) {
            const CVariable *variable = l->variables[l->schedule.webs[*phi]];
            if (!variable->is_parameter && variable->type->kind == TYPE_INT &&
                is_counter(l->f, *phi))
                l->out.stems.at[variable->index] = "i";
        }
    }
}

// v = m; m = v + 1;  gives  v = m++;
static const CExpr *with_increment(Lowering *l, const CExpr *first, const CExpr *second) {
    const CVariable *variable = tidy_defined(first);
    if (!variable || second->kind != C_ASSIGN || !(second->a->effects & C_READS) ||
        second->a->effects & C_CHANGES)
        return NULL;
    const CExpr *object = second->a, *sum = second->b;
    bool steps = (sum->kind == C_ADD || sum->kind == C_SUBTRACT) && c_is_integer(sum->b, 1) &&
                 c_equal(sum->a, first->a);
    if (!steps || !c_equal(object, first->b) || tidy_mentions(object, variable) ||
        (object->type->kind == TYPE_POINTER && !type_assignable(variable->type, object->type)) ||
        (object->type->plain != variable->type->plain &&
         (object->type->kind != TYPE_INT || variable->type->kind != TYPE_INT ||
          variable->type->size < object->type->size)))
        return NULL;
    return c_binary(l->tree, C_ASSIGN, first->a, c_update(l->tree, sum->kind, object, NULL));
}

// Moves such a last step into `expr`, if that has the variable's only other mention.
static const CExpr *take_increment(Lowering *l, CBlock *block, const CExpr *expr) {
    while (expr && l->increments) {
        const CExpr *step = block->steps.at[block->steps.count - 1].expr;
        const CExpr *taken =
            tidy_embed(l->tree, expr, step->a->variable, c_cast(l->tree, step->a->type, step->b));
        if (!taken)
            break;
        expr = taken;
        block->steps.count--;
        l->increments--;
    }
    return expr;
}

static void add_step(Lowering *l, CBlock *block, const CExpr *expr, IrRef ref) {
    CStep *last = block->steps.count ? &block->steps.at[block->steps.count - 1] : NULL;
    const CExpr *both = last ? with_increment(l, last->expr, expr) : NULL;
    IrRef previous = l->last_step;
    l->last_step = ref;
    if (both) {
        last->expr = both;
        l->increments =
            l->schedule.marks[previous] & NODE_READ_TWICE ? l->earlier_increments + 1 : 0;
        return;
    }
    expr = take_increment(l, block, expr);
    l->earlier_increments = l->increments;
    l->increments = 0;
    VEC_PUSH(l->tree->arena, block->steps, (CStep){expr, l->f->address + l->f->sites[ref]});
}

static const CExpr *store(Lowering *l, const IrNode *node) {
    Uint128 bits;
    bool constant = ir_constant_value(l->f, node->b, &bits);
    const CExpr *target = lower_object(l, node->a, lower_type(l, node->b), constant);
    // The source may have cast the const of a declared pointer away.
    if (target->type->is_const) {
        const Type *pointer = type_pointer(l->types, type_unqualified(l->types, target->type));
        target = c_unary(l->tree, C_DEREFERENCE,
                         c_cast(l->tree, pointer, c_unary(l->tree, C_ADDRESS, target)));
    }
    const CExpr *value = lower_as(l, node->b, target->type);
    if (ir_op(l->f, node->b) == IR_CONST && target->type->plain == type_char(l->types))
        value = value_constant(l, bits, 1, true, lower_style(l, node->b, node->b)).expr;
    return c_binary(l->tree, C_ASSIGN, target, value);
}

static const CExpr *statement(Lowering *l, IrRef ref) {
    const IrNode *node = &l->f->nodes[ref];
    if (node->op == IR_STORE)
        return store(l, node);
    l->defining = ref;
    const CExpr *expr;
    if (l->schedule.marks[ref] & NODE_NAMED) {
        const CExpr *variable = lower_variable(l, ref);
        expr = node->size ? lower_as(l, ref, variable->type) : lower_call(l, ref);
        expr = c_binary(l->tree, C_ASSIGN, variable, expr);
    } else {
        expr = lower_value(l, ref).expr;
    }
    l->defining = 0;
    return expr;
}

typedef struct {
    const CExpr *to, *from;
    IrRef site;
} Move;

static bool is_read_by_others(const Move *moves, uint32_t count, uint32_t index) {
    for (uint32_t i = 0; i < count; i++)
        if (i != index && tidy_mentions(moves[i].from, moves[index].to->variable))
            return true;
    return false;
}

// The phis of the next block all change at once.
static void assign_phis(Lowering *l, CBlock *block, uint32_t index) {
    const IrFunc *f = l->f;
    const IrBlock *next = &f->blocks.at[f->blocks.at[index].successors.at[0]];
    uint32_t edge = next->phis.count ? indices_find(&next->predecessors, index) : 0;
    VEC(Move) moves = {0}, last = {0};
    VEC_EACH (phi, next->phis) {
        IrRef input = ir_list(f, *phi)[edge];
        const CExpr *variable = lower_variable(l, *phi);
        if (!lower_is_variable(l, input) || l->schedule.webs[input] != l->schedule.webs[*phi])
            VEC_PUSH(f->arena, moves,
                     (Move){variable, lower_as(l, input, variable->type),
                            ir_ops[ir_op(f, input)].operands ? input : f->blocks.at[index].exit});
    }
    while (moves.count) {
        uint32_t free = 0;
        while (free < moves.count && is_read_by_others(moves.at, moves.count, free))
            free++;
        Move move = moves.at[free %= moves.count];
        if (is_read_by_others(moves.at, moves.count, free)) {
            const CExpr *held = c_variable(l->tree, lower_new_variable(l, move.to->type, "next"));
            VEC_PUSH(f->arena, last, (Move){move.to, held, move.site});
            move.to = held;
        }
        add_step(l, block, c_binary(l->tree, C_ASSIGN, move.to, move.from), move.site);
        memmove(moves.at + free, moves.at + free + 1, (--moves.count - free) * sizeof move);
    }
    VEC_EACH (move, last)
        add_step(l, block, c_binary(l->tree, C_ASSIGN, move->to, move->from), move->site);
}

static void lower_switch(Lowering *l, CBlock *block, const IrBlock *from, IrRef subject) {
    Value value = lower_bits(l, subject);
    bool is_signed = value.exact != AS_UNSIGNED;
    block->value = value_exact(l, value, is_signed).expr;
    block->fallback = from->fallback;
    bool characters = value.size == 1;
    VEC_EACH (label, from->cases) {
        CStyle style = characters && g_ascii_isprint(label->value) ? C_CHARACTER : C_ANY_BASE;
        const CExpr *number = value_constant(l, label->value, value.size, is_signed, style).expr;
        // A case that the narrower type can't hold never occurs, and must not be cut to fit.
        if (number->type->size > block->value->type->size ||
            number->type->is_signed != block->value->type->is_signed)
            if (c_integer_value(number) < 0 || c_integer_value(number) > INT32_MAX)
                block->value =
                    c_cast(l->tree, lower_int(l, MAX(value.size, 4), is_signed), block->value);
        VEC_PUSH(l->tree->arena, block->cases, (CCase){number, label->successor});
    }
}

static const CExpr *returned(Lowering *l, IrRef exit) {
    const Type *type = function_type(l)->target;
    const IrRef *values = ir_list(l->f, exit);
    if (type->kind != TYPE_STRUCT)
        return type->kind == TYPE_VOID ? NULL : lower_as(l, values[0], type);
    if (l->body->prototype.hidden)
        return lower_whole(l, values[0], type);
    return lower_struct(l, values, type);
}

static bool ends_in_call(const Lowering *l, uint32_t index) {
    const IrRefs *steps = &l->schedule.steps[index];
    return steps->count && ir_op(l->f, steps->at[steps->count - 1]) == IR_CALL;
}

static CBlock lower_block(Lowering *l, uint32_t index) {
    const IrFunc *f = l->f;
    const IrBlock *from = &f->blocks.at[index];
    const IrNode *exit = &f->nodes[from->exit];
    CBlock block = {.address = from->address,
                    .exit_address = f->address + f->sites[from->exit],
                    .successors = from->successors,
                    .fallback = -1};
    l->point = (Point){index, false};
    l->increments = 0;
    VEC_EACH (step, l->schedule.steps[index]) {
        uint32_t count = step_end - step;
        const CExpr *whole = lower_struct_store(l, step, &count);
        if (!whole) {
            whole = count > 1 ? lower_vector_store(l, step[0], step[1]) : NULL;
            count = whole ? 2 : 1;
        }
        add_step(l, &block, whole ? whole : statement(l, *step), *step);
        step += count - 1;
    }
    l->point.at_end = true;
    switch (exit->op) {
    case IR_GOTO:
        block.exit = C_EXIT_GOTO;
        assign_phis(l, &block, index);
        break;
    case IR_BRANCH:
        block.exit = C_EXIT_BRANCH;
        block.value = take_increment(l, &block, lower_exact(l, exit->a, false).expr);
        break;
    case IR_SWITCH:
        block.exit = C_EXIT_SWITCH;
        lower_switch(l, &block, from, exit->a);
        break;
    case IR_RETURN:
        block.exit = C_EXIT_RETURN;
        block.value = take_increment(l, &block, returned(l, from->exit));
        break;
    default:
        block.exit = C_EXIT_NONE;
        if (exit->op == IR_TRAP || !ends_in_call(l, index))
            add_step(l, &block,
                     call_builtin(l, "__builtin_trap", NULL, type_void(l->types), NULL, 0),
                     from->exit);
    }
    return block;
}

static bool shareable(const void *context, IrRef a, IrRef b) {
    const Lowering *l = context;
    return lower_type(l, a) == lower_type(l, b) && !lower_is_member(l, b) &&
           !known_are_apart(l, a, b);
}

static void add_parameters(Lowering *l) {
    const Locations *locations = &l->body->prototype.parameters;
    const Type *type = function_type(l);
    l->parameters = ARENA_NEW(l->tree->arena, CVariable *, locations->count);
    for (uint32_t i = 0, next = 0; i < type->count; i++) {
        const char *name =
            locations->at[next].shape ? NULL : class_root(l->evidence->parameters[next])->name;
        CVariable *variable = lower_new_variable(l, type->fields[i].type, name ? name : "a");
        variable->is_parameter = true;
        for (uint32_t end = next + locations_span(locations, next); next < end; next++)
            l->parameters[next] = variable;
    }
}

Lowered lower_function(CTree *tree, const LowerInput *input) {
    const Body *body = &input->analysis->bodies[input->function];
    IrFunc *f = ir_clone(tree->arena, body->f);
    Evidence evidence = *input->evidence;
    Lowering *l = &(Lowering){.tree = tree,
                              .types = tree->types,
                              .convention = input->analysis->convention,
                              .hides_callees = input->analysis->takes_struct_function,
                              .body = body,
                              .evidence = &evidence,
                              .globals = input->globals,
                              .known = input->analysis->program->known,
                              .f = f,
                              .out.function.symbol = &input->symbols[input->function]};
    add_parameters(l);
    opt_mark_polls(f);
    l->schedule = schedule_new(f, known_kin(l), shareable, l);
    l->variables = ARENA_NEW(tree->arena, CVariable *, f->count);
    lower_frame(l);
    known_frame(l);
    for (uint32_t index = 0; index < f->blocks.count; index++)
        VEC_PUSH(tree->arena, l->out.function.blocks, lower_block(l, index));
    lower_embed_structs(l);
    name_counters(l);
    CBlock *entry = l->out.function.blocks.at;
    if (l->first.steps.count) {
        VEC_EACH (step, entry->steps)
            VEC_PUSH(tree->arena, l->first.steps, *step);
        entry->steps = l->first.steps;
    }
    known_variables(l);
    if (input->lists_notes)
        known_find_addresses(l);
    return l->out;
}
