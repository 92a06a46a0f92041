// Runs the IR's instructions on terms.
#include "scan/managed/managed.h"

Activation *activation_new(Explorer *x, const Routine *routine) {
    Activation *frame = ARENA_NEW(x->arena, Activation, 1);
    uint32_t count = routine->f->count;
    *frame = (Activation){routine,
                          .values = ARENA_NEW(x->arena, Value, count),
                          .scalars = ARENA_NEW(x->arena, Value, routine->scalars.count),
                          .stamps = ARENA_NEW(x->arena, uint32_t, count),
                          .regions = ARENA_NEW(x->arena, Object *, routine->regions.count),
                          .parameters = ARENA_NEW(x->arena, Value, routine->parameters.count)};
    x->steps += 1 + count / 16;
    explorer_reads(x, routine->id);
    return frame;
}

static bool is_known(const Object *object) {
    return object && object->kind != OBJECT_UNKNOWN;
}

// Pointers into one store compare as their offsets do. Returns 0 for any others.
static Term compare_pointers(Explorer *x, IrOp op, Term a, Term b) {
    Object *first = object_of(x, a), *second = object_of(x, b);
    bool is_equality = op == IR_EQ || op == IR_NE;
    if (first && second && first->store == second->store) {
        op = op == IR_ULT ? IR_SLT : op == IR_ULE ? IR_SLE : op;
        return term_binary(x, op, pointer_place(x, pointer_of(x, a)),
                           pointer_place(x, pointer_of(x, b)));
    }
    if (is_equality && first && ir_is_const(x->terms, b, 0) && range_of(x, first->base).least)
        return term_const(x, 1, op == IR_NE);
    const Object *known = is_known(first) ? first : second;
    Term other = known == first ? b : a;
    if (!is_equality || !is_known(known) || ir_is_const(x->terms, other, 0))
        return 0;
    if (ir_op(x->terms, other) == IR_CONST)
        return known->may_be_null && !range_of(x, known->base).least &&
                       known->base != (known == first ? a : b)
                   ? 0
                   : term_const(x, 1, op == IR_NE);
    if (!range_of(x, known->base).least)
        return 0;
    // Nothing that we know nothing of points to what was never given away.
    bool is_private = !known->store->is_shared && !known->entity;
    return is_private || (is_known(first) && is_known(second)) ? term_const(x, 1, op == IR_NE) : 0;
}

// Rounding a pointer keeps it in its object, if that is aligned as much.
static Term align_pointer(Explorer *x, IrNode node) {
    int64_t mask;
    IrNode shifted = term_node(x, node.a);
    if (node.op == IR_MUL && shifted.op == IR_LSHR && range_known(x, node.b, &mask)) {
        node.a = shifted.a;
        mask = -mask;
    } else if (node.op != IR_AND || !range_known(x, node.b, &mask)) {
        return 0;
    }
    Object *object = object_of(x, node.a);
    if (!is_known(object) || mask >= 0 || mask < -IR_FRAME_ALIGNMENT || object->region)
        return 0;
    return term_binary(x, IR_ADD, object->base,
                       term_binary(x, IR_AND, pointer_of(x, node.a).offset, term_word(x, mask)));
}

static Term with_pointers(Explorer *x, IrNode node) {
    if (node.op >= IR_EQ && node.op <= IR_SLE)
        return compare_pointers(x, node.op, node.a, node.b);
    if (node.op == IR_SUB) {
        const Object *first = object_of(x, node.a), *second = first ? object_of(x, node.b) : NULL;
        return second && first->store == second->store
                   ? term_binary(x, IR_SUB, pointer_place(x, pointer_of(x, node.a)),
                                 pointer_place(x, pointer_of(x, node.b)))
                   : 0;
    }
    Term aligned = align_pointer(x, node);
    const Object *object = object_of(x, node.a);
    // It may come back in a form that we don't see through.
    if (!aligned && node.op != IR_ADD && node.op < IR_FLAGS_SUB && object &&
        object->kind == OBJECT_HEAP)
        memory_share(x, node.a);
    return aligned;
}

// A choice between pointers, or one that input makes, is a branch in all but form.
static Value select_value(Explorer *x, const IrNode *node) {
    Term condition = execute_value(x, node->a).term;
    Truth truth = path_truth(x, condition);
    if (truth != TRUTH_OPEN)
        return execute_value(x, truth == TRUTH_TRUE ? node->b : node->c);
    Value then = execute_value(x, node->b), otherwise = execute_value(x, node->c);
    unsigned origins = term_origin(x, then.term) | term_origin(x, otherwise.term);
    if (!(origins & (FROM_ADDRESS | FROM_FREE)))
        return value_of(term_make(x, (IrNode){.op = IR_SELECT,
                                              .size = node->size,
                                              .in = {condition, then.term, otherwise.term}}));
    Value chosen = path_settle(x, condition) ? then : otherwise;
    // The least number has no absolute value.
    if (ir_op(x->terms, chosen.term) == IR_NEG && node->size <= 8)
        path_assume(x, term_binary(x, IR_NE, term_node(x, chosen.term).a,
                                   term_const(x, node->size, bits_sign(node->size))));
    return chosen;
}

static Value operate(Explorer *x, IrRef ref, IrNode node) {
    const IrFunc *f = x->path.frame->routine->f;
    if ((node.op == IR_FTOS || node.op == IR_FTOU) && ir_op(f, node.a) == IR_FDIV) {
        IrRef user = x->node;
        x->node = ref;
        detect_float_divisor(x, execute_value(x, f->nodes[node.a].b));
        x->node = user;
    }
    uint32_t mark = 0;
    unsigned origin = 0;
    for (unsigned i = 0; i < ir_ops[node.op].operands; i++) {
        Value operand = execute_value(x, node.in[i]);
        node.in[i] = operand.term;
        mark = mark ? mark : operand.mark;
        origin |= term_origin(x, operand.term);
    }
    bool may_point =
        origin & ~FROM_FREE && term_size(x, node.a) == x->word && ir_ops[node.op].operands == 2;
    Term made = may_point ? with_pointers(x, node) : 0;
    made = made ? made : term_make(x, node);
    return (Value){made, ir_op(x->terms, made) == IR_CONST ? mark : 0};
}

Value execute_value(Explorer *x, IrRef ref) {
    Activation *frame = x->path.frame;
    const IrFunc *f = frame->routine->f;
    const IrNode *node = &f->nodes[ref];
    Value value;
    if (node->op == IR_PHI || node->op == IR_RESULT || ir_properties(f, node) & IR_PINNED)
        return frame->values[ref].term ? frame->values[ref]
                                       : value_of(term_symbol(x, node->size, FROM_STATE));
    if (frame->stamps[ref] == x->stamp || frame->stamps[ref] == UINT32_MAX)
        return frame->values[ref];
    switch (node->op) {
    case IR_CONST: value = value_of(term_const(x, node->size, node->imm)); break;
    case IR_ADDR:
        value = value_of(pointer_in_file(x, frame->routine->unit, ir_base(node), node->imm));
        break;
    case IR_FRAME: value = value_of(pointer_in_frame(x, frame, ref)); break;
    case IR_PARAM:
        value = node->imm ? frame->parameters[node->imm - 1]
                          : value_of(term_symbol(x, node->size, FROM_STATE));
        break;
    case IR_UNDEF: value = value_of(term_symbol(x, node->size, FROM_STATE)); break;
    case IR_THREAD:
    case IR_CANARY:
        value = value_of(
            term_keyed(x, hash_with(KEY_OPERATION, node->op), node->size, FROM_SYSTEM, NULL));
        break;
    case IR_SELECT: value = select_value(x, node); break;
    default: value = operate(x, ref, *node);
    }
    frame->stamps[ref] = ir_ops[node->op].operands ? x->stamp : UINT32_MAX;
    return frame->values[ref] = value;
}

static void define(Explorer *x, IrRef ref, Value value) {
    PATH_SET(x, x->path.frame->values[ref], value);
}

static Value load_scalar(Explorer *x, uint32_t index, unsigned size) {
    Activation *frame = x->path.frame;
    const Scalar *scalar = &frame->routine->scalars.at[index];
    if (frame->scalars[index].term)
        return frame->scalars[index];
    Term term = term_symbol(x, size, frame->routine->is_plain ? FROM_UNDEFINED : FROM_STATE);
    Symbol *symbol = term_info(x, term)->symbol;
    symbol->spot = spot_now(x);
    symbol->name = scalar->name ? arena_printf(x->arena, "'%s'", scalar->name) : "a local variable";
    symbol->identity = hash_with(hash_with(frame->routine->id, index), KEY_FAULT);
    symbol->since = frame->call.time;
    if (scalar->is_declared)
        detect_defined(x, term, "read");
    PATH_SET(x, frame->scalars[index], value_of(term));
    return value_of(term);
}

// The checks of an access's indexes wait for it, since only it says what they are indexes of.
static void check_indexes(Explorer *x, IrRef ref, Term address) {
    Activation *frame = x->path.frame;
    VEC_EACH (check, frame->routine->checks) {
        Value fails = frame->values[check->call];
        if (check->access != ref || !fails.term)
            continue;
        define(x, check->call, (Value){0});
        detect_index(x, check, execute_value(x, ir_list(frame->routine->f, check->call)[1]),
                     fails.term, pointer_of(x, address).object,
                     ir_op(frame->routine->f, ref) == IR_STORE);
    }
}

static bool has_index(const IrFunc *f, IrRef address) {
    const IrNode *node = &f->nodes[address];
    return node->op == IR_ADD && (ir_op(f, node->b) != IR_CONST || has_index(f, node->a));
}

static Pointer accessed(Explorer *x, IrRef ref, const IrNode *node, unsigned size) {
    const Routine *routine = x->path.frame->routine;
    const IrNode *place = &routine->f->nodes[node->a];
    Value address = execute_value(x, node->a);
    if (routine->notes[ref] & NOTE_CHECKED)
        check_indexes(x, ref, address.term);
    if (place->op == IR_FRAME && !place->aux)
        return pointer_of(x, address.term);
    // An optimiser sets aside the paths that it knows to use a null pointer.
    x->is_over |= place->op == IR_CONST && !routine->is_plain;
    return detect_access(x,
                         &(Access){has_index(routine->f, node->a) ? ACCESS_INDEXED : ACCESS_SCALAR,
                                   node->op != IR_LOAD, address, term_word(x, size), NULL});
}

static void store(Explorer *x, IrRef ref, const IrNode *node) {
    Activation *frame = x->path.frame;
    uint32_t note = routine_note(frame->routine, ref);
    Value value = path_marked(x, execute_value(x, node->b));
    detect_unchecked(x, node->b);
    if (note) {
        PATH_SET(x, frame->scalars[note - 1], value);
        return;
    }
    unsigned size = term_size(x, value.term);
    Pointer at = accessed(x, ref, node, size);
    memory_store(x, at, value);
    if (size == x->word && at.object && at.object->region && !x->path.loop &&
        (ir_is_const(x->terms, value.term, 0) || term_origin(x, value.term) & FROM_ADDRESS))
        path_event(x, IR_STORE);
}

static void copy_or_fill(Explorer *x, const IrNode *node) {
    Value to = execute_value(x, node->a), second = execute_value(x, node->b);
    Term count = term_resize(x, execute_value(x, node->c).term, x->word, false);
    Term length = term_times(x, count, node->op == IR_COPY ? node->aux : term_size(x, second.term));
    Pointer from = node->op == IR_COPY
                       ? detect_access(x, &(Access){ACCESS_BLOCK, false, second, length, NULL})
                       : (Pointer){0};
    Pointer at = detect_access(x, &(Access){ACCESS_BLOCK, true, to, length, NULL});
    if (node->op == IR_COPY)
        memory_copy(x, at, from, length, 0);
    else
        memory_write(
            x, at, (Write){.kind = WRITE_FILL, .length = length, .value = path_marked(x, second)});
}

static void allocate(Explorer *x, IrRef ref, const IrNode *node) {
    Term size = execute_value(x, node->a).term;
    Store *room = store_new(x, (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE});
    // Code may put the block a little above the stack pointer, and its calls' arguments below that.
    Object *object = object_new(x, OBJECT_STACK, room, term_plus(x, size, 2 * IR_FRAME_ALIGNMENT));
    object->owner = x->path.frame;
    object->slack = 1 << 30;
    object->is_exact = false;
    define(x, ref, value_of(object->base));
}

// No other thread is supposed, so a count of references stays exact.
static void run_atomic(Explorer *x, IrRef ref, const IrNode *node) {
    Pointer at = accessed(x, ref, node, node->size);
    Value old = memory_load(x, at, node->size), given = execute_value(x, node->b);
    if (node->op == IR_ATOMIC)
        memory_store(x, at,
                     node->aux ? value_of(term_binary(x, node->aux, old.term, given.term)) : given);
    else if (path_settle(x, term_binary(x, IR_EQ, old.term, given.term)))
        memory_store(x, at, execute_value(x, node->c));
    define(x, ref, old);
}

static void run_other(Explorer *x, IrRef ref, const IrNode *node) {
    const IrFunc *f = x->path.frame->routine->f;
    if (node->op == IR_VA_START)
        memory_write(x, pointer_of(x, execute_value(x, node->a).term),
                     (Write){.kind = WRITE_UNKNOWN,
                             .origin = FROM_STATE,
                             .length = term_word(x, node->aux)});
    else if (ir_properties(f, node) & IR_WRITES)
        for (uint32_t i = 0; i < ir_operand_count(node); i++)
            memory_forget(x, execute_value(x, ir_operand(f, node, i)).term);
    if (node->size)
        define(x, ref, value_of(term_symbol(x, node->size, FROM_STATE)));
}

static void run_pinned(Explorer *x, IrRef ref) {
    const Routine *routine = x->path.frame->routine;
    const IrNode *node = &routine->f->nodes[ref];
    uint32_t note = routine_note(routine, ref);
    x->node = ref;
    switch (node->op) {
    case IR_LOAD:
        define(x, ref,
               note ? load_scalar(x, note - 1, node->size)
                    : memory_load(x, accessed(x, ref, node, node->size), node->size));
        break;
    case IR_STORE: store(x, ref, node); break;
    case IR_CALL: call_execute(x, ref); break;
    case IR_COPY:
    case IR_FILL: copy_or_fill(x, node); break;
    case IR_ATOMIC:
    case IR_CAS: run_atomic(x, ref, node); break;
    case IR_ALLOCA: allocate(x, ref, node); break;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
        detect_divisor(x, execute_value(x, node->b));
        define(x, ref, x->is_over ? (Value){0} : operate(x, ref, *node));
        break;
    default: run_other(x, ref, node);
    }
}

static void enter(Explorer *x, uint32_t to) {
    const Routine *routine = x->path.frame->routine;
    const IrBlock *block = &routine->f->blocks.at[to];
    uint32_t from = x->path.block, edge = 0;
    while (block->predecessors.at[edge] != from)
        edge++;
    Value *inputs =
        block->phis.count ? arena_alloc(x->arena, block->phis.count * sizeof *inputs) : NULL;
    for (uint32_t i = 0; i < block->phis.count; i++)
        inputs[i] = path_marked(x, execute_value(x, ir_list(routine->f, block->phis.at[i])[edge]));
    loop_leave(x, to);
    for (uint32_t i = 0; i < block->phis.count; i++)
        define(x, block->phis.at[i], inputs[i]);
    x->stamp += to <= from;
    x->path.block = to;
    x->path.position = 0;
    if (routine->blocks[to].loop == to + 1)
        loop_arrive(x, to);
    uint32_t arrivals = 0;
    for (uint32_t i = 0; i < block->predecessors.count && arrivals < 2; i++)
        arrivals += !routine->blocks[block->predecessors.at[i]].check;
    if (arrivals > 1)
        visits_count(x, block->exit, 0);
}

// A sanitizer's branch is no choice of the program's, so the path goes on as if it passed.
static void run_check(Explorer *x, const IrNode *exit, uint32_t handler, bool fails_if) {
    const Routine *routine = x->path.frame->routine;
    const Check *check = &routine->checks.at[routine->blocks[handler].check - 1];
    const IrBlock *block = &routine->f->blocks.at[handler];
    // An index that only makes an address is left to the checks of what uses that.
    if (check->kind == CHECK_OTHER || block->phis.count ||
        (check->kind == CHECK_INDEX && !check->access))
        return;
    bool needs_condition = check->kind == CHECK_INDEX || check->kind == CHECK_SHIFT;
    Term fails = needs_condition ? execute_value(x, exit->a).term : term_const(x, 1, fails_if);
    fails = fails_if ? fails : term_not(x, fails);
    if (!range_of(x, fails).most)
        return;
    VEC_EACH (ref, block->pinned)
        if (*ref != check->call)
            run_pinned(x, *ref);
    x->node = check->call;
    if (check->access)
        define(x, check->call, value_of(fails));
    else
        execute_check(x, check, fails);
}

// Whether the next use of memory, other than of a scalar, writes it.
static bool writes_next(const Explorer *x) {
    const Routine *routine = x->path.frame->routine;
    const IrRefs *pinned = &routine->f->blocks.at[x->path.block].pinned;
    return x->path.position < pinned->count &&
           ir_op(routine->f, pinned->at[x->path.position]) != IR_LOAD;
}

void execute_check(Explorer *x, const Check *check, Term fails) {
    const IrRef *operands = ir_list(x->path.frame->routine->f, check->call);
    if (check->kind == CHECK_OTHER)
        return;
    Value a = execute_value(x, operands[1]);
    if (check->kind == CHECK_INDEX)
        detect_index(x, check, a, fails, NULL, writes_next(x));
    else
        detect_checked(x, check, a, check->kind == CHECK_NEGATE ? a : execute_value(x, operands[2]),
                       fails);
}

static uintptr_t *times_taken(Explorer *x, uint32_t block) {
    return map_at(x, hash_with(hash_with(KEY_TAKEN, x->path.frame->routine->id), block));
}

// A loop's last round says the most, so that is reached first. Elsewhere new code comes first.
static unsigned first_way(Explorer *x, const uint32_t *ways) {
    const Routine *routine = x->path.frame->routine;
    uint32_t loop = routine->blocks[x->path.block].loop;
    bool stays = loop && routine_loop_holds(routine, loop - 1, ways[0]);
    if (loop && stays != routine_loop_holds(routine, loop - 1, ways[1]))
        return !stays;
    uintptr_t first = *times_taken(x, ways[0]);
    return *times_taken(x, ways[1]) < first;
}

// Invariants decide how often a loop runs more than they do other things.
static unsigned doubt_of(const Explorer *x, const uint32_t *ways) {
    const Routine *routine = x->path.frame->routine;
    uint32_t loop = routine->blocks[x->path.block].loop;
    bool guards = routine->blocks[ways[0]].loop == ways[0] + 1 ||
                  routine->blocks[ways[1]].loop == ways[1] + 1;
    return guards || (loop && !(routine_loop_holds(routine, loop - 1, ways[0]) &&
                                routine_loop_holds(routine, loop - 1, ways[1])));
}

static bool has_vast_limit(Explorer *x, Term condition) {
    IrNode test = term_node(x, condition);
    return test.op >= IR_ULT && test.op <= IR_SLE && term_is_vast(x, test.b) &&
           ir_op(x->terms, test.a) == IR_CONST;
}

// Whether only an earlier call of this routine has supposed the pointer to be null.
static bool repeats_caution(const Explorer *x, Term condition) {
    IrNode test = term_node(x, condition);
    const Symbol *symbol = test.op == IR_EQ ? term_info(x, test.a)->symbol : NULL;
    const Decision *first = symbol ? symbol->null_since : NULL;
    return first && first->condition == condition && first->doubt &&
           first->spot.frame->has_returned && first->spot.frame->routine == x->path.frame->routine;
}

static void branch(Explorer *x, const IrBlock *block, const IrNode *exit) {
    const Routine *routine = x->path.frame->routine;
    const uint32_t *ways = block->successors.at;
    for (unsigned i = 0; i < 2; i++) {
        if (routine->blocks[ways[i]].check) {
            run_check(x, exit, ways[i], i == 0);
            enter(x, ways[1 - i]);
            return;
        }
    }
    Term condition = execute_value(x, exit->a).term;
    int passing = routine->unit->language ? managed_branch(x, ways, condition) : -1;
    if (passing >= 0) {
        enter(x, ways[passing]);
        return;
    }
    detect_defined(x, condition, "tested");
    Truth truth = path_truth(x, condition);
    unsigned way = truth != TRUTH_OPEN        ? truth == TRUTH_FALSE
                   : loop_forbids(x, ways[0]) ? 1
                   : loop_forbids(x, ways[1]) ? 0
                                              : path_choose(x, 2, first_way(x, ways));
    Term taken = way ? term_not(x, condition) : condition;
    if (truth == TRUTH_OPEN) {
        ++*times_taken(x, ways[way]);
        path_decide(x, taken, doubt_of(x, ways));
    } else if (repeats_caution(x, taken) || (has_vast_limit(x, taken) && doubt_of(x, ways))) {
        // What settles these tests is as doubtful as they would be.
        path_decide(x, taken, doubt_of(x, ways));
    } else if (!range_of(x, taken).least) {
        path_assume(x, taken);
    }
    enter(x, ways[way]);
}

static void run_switch(Explorer *x, const IrBlock *block, const IrNode *exit) {
    enum { MOST_EXCLUDED = 32 };
    Term value = execute_value(x, exit->a).term;
    unsigned size = term_size(x, value);
    detect_defined(x, value, "tested");
    Range range = range_of(x, value);
    // One case stands for all that lead to the same place.
    const IrCase **ways = ARENA_NEW(x->arena, const IrCase *, block->successors.count + 1);
    bool *seen = ARENA_NEW(x->arena, bool, block->successors.count);
    unsigned count = 0;
    VEC_EACH (label, block->cases) {
        if (seen[label->successor] ||
            range_is_empty(
                range_meet(range, range_wrapped(label->value, label->value, size), size)))
            continue;
        seen[label->successor] = true;
        ways[count++] = label;
    }
    bool has_default = block->fallback >= 0 && (!count || range.low != range.high);
    x->is_over |= !count && !has_default;
    const IrCase *taken = ways[path_choose(x, MIN(count + has_default, UINT16_MAX), 0)];
    if (taken && range.low != range.high)
        path_decide(x, term_binary(x, IR_EQ, value, term_const(x, size, taken->value)), 0);
    for (uint32_t i = 0; !taken && i < MIN(block->cases.count, MOST_EXCLUDED); i++)
        path_decide(x, term_binary(x, IR_NE, value, term_const(x, size, block->cases.at[i].value)),
                    1);
    if (!x->is_over)
        enter(x, block->successors.at[taken ? (int32_t)taken->successor : block->fallback]);
}

static void step(Explorer *x) {
    const IrFunc *f = x->path.frame->routine->f;
    const IrBlock *block = &f->blocks.at[x->path.block];
    x->trail.count = x->forks.count ? x->trail.count : 0;
    x->trail_before = x->trail.count;
    x->before = x->path;
    x->choices = 0;
    x->steps++;
    x->path.time++;
    const IrNode *exit = &f->nodes[x->node = block->exit];
    if (x->path.position < block->pinned.count)
        run_pinned(x, block->pinned.at[x->path.position++]);
    else if (exit->op == IR_GOTO)
        enter(x, block->successors.at[0]);
    else if (exit->op == IR_BRANCH)
        branch(x, block, exit);
    else if (exit->op == IR_SWITCH)
        run_switch(x, block, exit);
    else if (exit->op == IR_RETURN)
        call_return(x, block->exit);
    else
        x->is_over = true;
    x->script.count = 0;
}

bool execute_paths(Explorer *x) {
    do {
        while (!x->is_over && x->steps < x->profile->steps)
            step(x);
        x->counts->paths++;
    } while (x->is_over && path_backtrack(x));
    return x->is_over;
}
