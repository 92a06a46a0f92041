// Finds what exploring a function needs to know beforehand: its calls, loops, checks and liveness.
#include "scan/prepare.h"

static Passings passings_of(Locations locations, Arena *arena) {
    Passings passings = {ARENA_NEW(arena, Passing, locations.count), locations.count, 0};
    for (uint32_t i = 0; i < locations.count; i++) {
        const Location *at = &locations.at[i];
        const Type *target = at->type && at->type->kind == TYPE_POINTER ? at->type->target : NULL;
        passings.at[i] = (Passing){
            at->reg == ARCH_NO_REGISTER ? at->offset : 0,    at->reg, at->size, at->is_float,
            target && target->is_const && target->size == 1, 0};
    }
    return passings;
}

static void find_calls(const Preparation *p) {
    Routine *routine = p->routine;
    for (IrRef ref = 1; ref < p->f->count; ref++) {
        const IrNode *node = &p->f->nodes[ref];
        if (node->op == IR_RESULT && node->imm && p->uses[ref] && routine->notes[node->a])
            routine->calls.at[routine->notes[node->a] - 1].results.at[node->imm - 1].node = ref;
        if (node->op != IR_CALL || !p->uses[ref])
            continue;
        const Site *site = site_of(p->body, node);
        const IrNode *target = &p->f->nodes[node->a];
        Call call = {target->op == IR_ADDR ? unit_entity(routine->unit, target->imm) : NULL,
                     passings_of(site->prototype.parameters, p->arena),
                     passings_of(site->prototype.results, p->arena)};
        if (node->size && p->uses[ref] > 1)
            call.results.at[0].node = ref;
        VEC_PUSH(p->arena, routine->calls, call);
        routine->notes[ref] = routine->calls.count;
    }
}

// Inner loops have later headers, so they claim their blocks first.
static void find_loops(const Preparation *p) {
    BlockFacts *facts = p->routine->blocks;
    const IrFunc *f = p->f;
    uint32_t *seen = ARENA_NEW(f->arena, uint32_t, f->blocks.count);
    Indices pending = {0};
    for (uint32_t header = f->blocks.count; header-- > 0;) {
        VEC_EACH (from, f->blocks.at[header].predecessors)
            if (*from >= header)
                VEC_PUSH(f->arena, pending, *from);
        if (pending.count)
            facts[header].loop = header + 1;
        while (pending.count) {
            uint32_t block = pending.at[--pending.count];
            if (block <= header || seen[block] == header + 1)
                continue;
            seen[block] = header + 1;
            if (!facts[block].loop)
                facts[block].loop = header + 1;
            else if (facts[block].loop == block + 1 && !facts[block].outer)
                facts[block].outer = header + 1;
            VEC_EACH (from, f->blocks.at[block].predecessors)
                VEC_PUSH(f->arena, pending, *from);
        }
    }
}

static void find_live(const Preparation *p) {
    const IrFunc *f = p->f;
    BlockFacts *facts = p->routine->blocks;
    uint64_t *stored = ARENA_NEW(f->arena, uint64_t, f->blocks.count);
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        VEC_EACH (ref, f->blocks.at[i].pinned) {
            uint32_t note = routine_note(p->routine, *ref);
            if (note && ir_op(f, *ref) == IR_LOAD)
                facts[i].live |= scalar_bit(note - 1) & ~stored[i];
            else if (note && ir_op(f, *ref) == IR_STORE)
                stored[i] |= scalar_bit(note - 1) & ~scalar_bit(UINT32_MAX);
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = f->blocks.count; i-- > 0;) {
            uint64_t live = facts[i].live;
            VEC_EACH (to, f->blocks.at[i].successors)
                facts[i].live |= facts[*to].live & ~stored[i];
            changed |= live != facts[i].live;
        }
    }
}

static bool check_kind(const Entity *target, CheckKind *kind) {
    static const char prefix[] = "__ubsan_handle_";
    static const char *const names[] = {
        [CHECK_ADD] = "add_overflow",       [CHECK_SUBTRACT] = "sub_overflow",
        [CHECK_MULTIPLY] = "mul_overflow",  [CHECK_NEGATE] = "negate_overflow",
        [CHECK_DIVIDE] = "divrem_overflow", [CHECK_SHIFT] = "shift_out_of_bounds",
        [CHECK_INDEX] = "out_of_bounds"};
    const char *name = target ? target->meant->name : NULL;
    if (!name || !g_str_has_prefix(name, prefix))
        return false;
    *kind = CHECK_INDEX;
    while (*kind != CHECK_OTHER && !g_str_has_prefix(name + strlen(prefix), names[*kind]))
        --*kind;
    return true;
}

// A handler's data is a file name, a line, a column and then pointers to types. A type is its kind
// (0 for an integer), twice the logarithm of its bits plus 1 if it is signed, and its name.
static void describe_check(const Preparation *p, Check *check, uint64_t data) {
    const Image *image = p->f->image;
    unsigned word = image->pointer_size;
    uint64_t type = 0, kind = 1, bits = 0;
    size_t room = 0;
    const char *name = image_read(image, data + word + 8, word, &type)
                           ? (const char *)image_bytes(image, type + 4, &room)
                           : NULL;
    if (!name || !memchr(name, 0, room) || !image_read(image, type, 2, &kind) ||
        !image_read(image, type + 2, 2, &bits)) {
        check->kind = CHECK_OTHER;
        return;
    }
    check->type = name;
    check->size = kind == 0 && bits >= 6 && bits < 14 ? 1U << (bits / 2 - 3) : 0;
    check->is_signed = bits & 1;
    const char *count = strchr(name, '[');
    check->count = count ? g_ascii_strtoull(count + 1, NULL, 10) : 0;
    if (check->kind == CHECK_INDEX ? !check->count : !check->size || check->size > word)
        check->kind = CHECK_OTHER;
}

static bool depends_on(const IrFunc *f, IrRef ref, IrRef index, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    for (unsigned i = 0; depth && node->op != IR_LOAD && i < ir_ops[node->op].operands; i++)
        if (depends_on(f, node->in[i], index, depth - 1))
            return true;
    return ref == index;
}

// The access comes soon after its check, with at most some other checks between them.
static IrRef access_for(const Preparation *p, uint32_t block, IrRef index) {
    enum { MOST_BLOCKS = 12, DEEPEST = 8 };
    const IrFunc *f = p->f;
    while (ir_ops[ir_op(f, index)].operands && ir_op(f, index) != IR_LOAD &&
           ir_op(f, index) != IR_CALL && !ir_is_division(ir_op(f, index)))
        index = f->nodes[index].a;
    for (uint32_t i = block + 1; i < MIN(f->blocks.count, block + MOST_BLOCKS); i++)
        VEC_EACH (ref, f->blocks.at[i].pinned)
            if ((ir_op(f, *ref) == IR_LOAD || ir_op(f, *ref) == IR_STORE) &&
                depends_on(f, f->nodes[*ref].a, index, DEEPEST))
                return *ref;
    return 0;
}

static bool only_reports(const IrFunc *f, const IrBlock *block, IrRef call) {
    VEC_EACH (ref, block->pinned)
        if (*ref != call && ir_op(f, f->nodes[*ref].a) != IR_FRAME && ir_op(f, *ref) != IR_LOAD)
            return false;
    return block->successors.count < 2 && ir_op(f, block->exit) != IR_RETURN &&
           block->predecessors.count && block->pinned.at[block->pinned.count - 1] == call;
}

// One that is passed on the stack is loaded from where the block has just stored it.
static IrRef argument_of(const IrFunc *f, const IrBlock *block, IrRef call, uint32_t position) {
    IrRef given = ir_list(f, call)[position], stored = given;
    VEC_EACH (ref, block->pinned)
        if (*ref < given && ir_op(f, given) == IR_LOAD && ir_op(f, *ref) == IR_STORE &&
            f->nodes[*ref].a == f->nodes[given].a)
            stored = f->nodes[*ref].b;
    return stored;
}

static void find_checks(const Preparation *p) {
    Routine *routine = p->routine;
    const IrFunc *f = p->f;
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        VEC_EACH (ref, f->blocks.at[i].pinned) {
            const IrNode *node = &f->nodes[*ref];
            Check check = {.call = *ref};
            if (node->op != IR_CALL ||
                !check_kind(routine->calls.at[routine_note(routine, *ref) - 1].target, &check.kind))
                continue;
            bool is_unary = check.kind == CHECK_INDEX || check.kind == CHECK_NEGATE;
            IrRef data =
                node->c >= (is_unary ? 2 : 3) ? argument_of(f, &f->blocks.at[i], *ref, 0) : 0;
            if (ir_op(f, data) == IR_ADDR)
                describe_check(p, &check, f->nodes[data].imm);
            else
                check.kind = CHECK_OTHER;
            if (only_reports(f, &f->blocks.at[i], *ref))
                routine->blocks[i].check = routine->checks.count + 1;
            if (check.kind == CHECK_INDEX && routine->blocks[i].check)
                check.access = access_for(p, i, argument_of(f, &f->blocks.at[i], *ref, 1));
            if (check.access)
                routine->notes[check.access] |= NOTE_CHECKED;
            VEC_PUSH(p->arena, routine->checks, check);
        }
    }
}

void routine_prepare(Routine *routine, const Body *body, Arena *arena, Arena *scratch) {
    IrFunc *f = ir_clone(scratch, body->f);
    Preparation p = {routine, body, f, ir_count_uses(f), arena};
    IrFunc *kept = ir_clone(arena, f);
    kept->zeros = NULL; // the index does not keep them
    routine->f = kept;
    routine->notes = ARENA_NEW(arena, uint32_t, f->count);
    routine->blocks = ARENA_NEW(arena, BlockFacts, f->blocks.count);
    routine->parameters = passings_of(body->prototype.parameters, arena);
    routine->results = passings_of(body->prototype.results, arena);
    routine->is_variadic = body->prototype.variadic;
    find_calls(&p);
    routine_lay_out(&p);
    find_checks(&p);
    find_loops(&p);
    find_live(&p);
    for (uint32_t i = 0; i < f->blocks.count; i++)
        routine->summary.size += routine->blocks[i].check ? 0 : f->blocks.at[i].pinned.count + 1;
}
