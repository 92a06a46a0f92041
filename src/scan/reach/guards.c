// Divides a function into zones by its guards. A guard is a test that the build decides and not the
// input: one made only of constants, global variables and functions that return such things. The
// way that their first values take is open. The others open once something changes a variable.
#include "scan/reach/graph.h"

enum { MOST_STEPS = 64, MOST_VARIABLES = 8, LARGEST_GETTER = 96 };

typedef struct {
    Graph *g;
    uint64_t supposed; // for whatever no unit defines
    unsigned steps, count;
    uint32_t changes[MOST_VARIABLES]; // the nodes that would alter the value
    const Entity *subject;            // the first variable or function that it reads
    const Entity *missing, *weak;
} Reading;

static bool evaluate(Reading *r, Member *member, IrRef ref, Uint128 *value);

// The one definition that the entity must mean, or NULL. C++ has a copy of an inline function in
// each unit, and all are the same.
static const Entity *definition_of(Reading *r, const Entity *entity) {
    const Name *name = graph_name(r->g, entity);
    if (!name)
        return entity;
    bool is_inline = g_str_has_prefix(entity->name, "_Z");
    VEC_EACH (each, name->definitions)
        is_inline &= (*each)->is_weak;
    if (!name->definitions.count || (name->definitions.count > 1 && !is_inline))
        return NULL;
    // A test's double says nothing of the real thing.
    if (!is_inline && graph_part(r->g, name->definitions.at[0]->unit)->is_test &&
        !graph_part(r->g, entity->unit)->is_test)
        return NULL;
    entity = name->definitions.at[0];
    r->weak = entity->is_weak && !is_inline ? entity : r->weak;
    return entity;
}

static bool suppose(Reading *r, const Entity *entity, Uint128 *value) {
    r->missing = entity;
    *value = r->supposed;
    return true;
}

static const Entity *entity_at(Reading *r, const Member *member, IrRef address) {
    const IrNode *node = &member->routine->f->nodes[address];
    const Entity *entity =
        node->op == IR_ADDR ? unit_entity(member->routine->unit, ir_base(node)) : NULL;
    r->subject = r->subject ? r->subject : entity;
    return entity;
}

static bool read_variable(Reading *r, const Member *member, const IrNode *load, Uint128 *value) {
    const Entity *named = entity_at(r, member, load->a);
    const Entity *variable = named ? definition_of(r, named) : NULL;
    if (!variable)
        return named && graph_is_missing(r->g, named) && suppose(r, named, value);
    const Image *image = variable->unit->image;
    uint64_t offset = member->routine->f->nodes[load->a].imm - named->address, bits = 0;
    if (!entity_stands_alone(variable) || offset >= variable->size || r->count == MOST_VARIABLES ||
        image_pointer(image, variable->address + offset, load->size) ||
        !image_read(image, variable->address + offset, load->size, &bits))
        return false;
    if (!variable->is_constant)
        r->changes[r->count++] = graph_own_node(r->g, variable, true);
    *value = bits;
    return true;
}

static IrRef only_store(Graph *g, Member *member, uint32_t scalar) {
    const Routine *routine = member->routine;
    if (!member->stores) {
        member->stores = ARENA_NEW(&g->arena, IrRef, routine->scalars.count);
        VEC_EACH (block, routine->f->blocks) {
            VEC_EACH (ref, block->pinned) {
                uint32_t note = routine_note(routine, *ref);
                if (note && ir_op(routine->f, *ref) == IR_STORE)
                    member->stores[note - 1] =
                        member->stores[note - 1] ? UINT32_MAX : routine->f->nodes[*ref].b;
            }
        }
    }
    return member->stores[scalar] == UINT32_MAX ? 0 : member->stores[scalar];
}

static bool read_memory(Reading *r, Member *member, IrRef ref, Uint128 *value) {
    const IrFunc *f = member->routine->f;
    const IrNode *load = &f->nodes[ref], *address = &f->nodes[load->a];
    uint32_t note = routine_note(member->routine, ref);
    if (address->op != IR_FRAME)
        return read_variable(r, member, load, value);
    // From the stack pointer up lie the parameters, which have a value before any store.
    IrRef stored = note && (int64_t)address->imm < 0 ? only_store(r->g, member, note - 1) : 0;
    return stored && evaluate(r, member, stored, value);
}

static IrRef only_result(const Routine *routine) {
    const IrFunc *f = routine->f;
    IrRef result = 0;
    VEC_EACH (block, f->blocks) {
        if (ir_op(f, block->exit) != IR_RETURN)
            continue;
        if (result || !f->nodes[block->exit].c)
            return 0;
        result = ir_list(f, block->exit)[0];
    }
    return result;
}

static bool read_result(Reading *r, const Member *member, IrRef ref, Uint128 *value) {
    const Routine *routine = member->routine;
    uint32_t note = routine_note(routine, ref);
    const Call *call = note ? &routine->calls.at[note - 1] : NULL;
    const Entity *named = entity_at(r, member, routine->f->nodes[ref].a);
    const Entity *meant = named ? definition_of(r, named) : NULL;
    if (!call || !named || !call->results.count)
        return false;
    // What another library's function returns is as good as input.
    if (!meant)
        return !call->arguments.count && graph_is_missing(r->g, named) &&
               graph_name(r->g, named)->is_promised && suppose(r, named, value);
    const Routine *callee = meant->routine;
    const ImageSymbol *symbol = image_symbol_at(meant->unit->image, meant->address);
    if (!callee || !callee->f || callee->f->count > LARGEST_GETTER || !callee->results.count ||
        callee->results.at[0].reg != call->results.at[0].reg || (symbol && symbol->resolver))
        return false;
    Member *inner = graph_member(r->g, callee);
    return !inner->is_opaque && only_result(callee) &&
           evaluate(r, inner, only_result(callee), value);
}

static bool evaluate(Reading *r, Member *member, IrRef ref, Uint128 *value) {
    const IrFunc *f = member->routine->f;
    const IrNode *node = &f->nodes[ref];
    Uint128 in[3] = {0};
    if (++r->steps > MOST_STEPS)
        return false;
    if (node->op == IR_LOAD)
        return read_memory(r, member, ref, value);
    if (node->op == IR_CALL)
        return read_result(r, member, ref, value);
    if (node->op < IR_ADD || node->op > IR_SLE)
        return ir_constant_value(f, ref, value);
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        if (!evaluate(r, member, node->in[i], &in[i]))
            return false;
    return ir_evaluate(f, node, in, value);
}

// The successor that the block's guard takes, or -1 if it ends in no guard.
static int32_t way_taken(Reading *r, Member *member, uint32_t index) {
    const IrFunc *f = member->routine->f;
    const IrBlock *block = &f->blocks.at[index];
    const IrNode *exit = &f->nodes[block->exit];
    Uint128 value = 0;
    // A test of nothing but locals is a step of the function's own work.
    if ((exit->op != IR_BRANCH && exit->op != IR_SWITCH) || !evaluate(r, member, exit->a, &value) ||
        !r->subject)
        return -1;
    VEC_EACH (each, block->successors)
        if (member->routine->blocks[*each].check)
            return -1;
    if (exit->op == IR_BRANCH)
        return !value;
    VEC_EACH (each, block->cases)
        if (each->value == value)
            return (int32_t)each->successor;
    return block->fallback;
}

typedef struct {
    int32_t ways[2];       // that it takes if what is missing is 0, and 1; -1 for any
    const Entity *missing; // if there is none, the guard is known, and the ways are the same
    uint32_t opener;       // the node that opens the other ways, or 0
    const char *subject;
    uint8_t sides; // a bit for each of those values that leads to the block
} Fork;

static Fork fork_of(Graph *g, Member *member, uint32_t block) {
    Reading r = {.g = g};
    Fork own = {.ways = {way_taken(&r, member, block), -1}};
    if (own.ways[0] < 0)
        return own;
    if (r.missing) {
        own.ways[1] = way_taken(&(Reading){g, .supposed = 1}, member, block);
        own.missing = r.missing;
        return own;
    }
    own.subject = entity_title(r.subject, &g->arena);
    own.opener = graph_add_node(g, NULL);
    for (unsigned i = 0; i < r.count; i++)
        graph_add_edge(g, (Edge){r.changes[i], .to = own.opener});
    graph_add_edge(g, (Edge){0, own.opener, .least = r.weak ? GRADE_DOUBTFUL : GRADE_SHUT,
                             .note = r.weak ? "a linker may replace its weak definition" : NULL});
    return own;
}

// A block is in doubt unless both values of what is missing lead to it.
static void find_doubts(Graph *g, Member *member, Fork *forks) {
    const IrFunc *f = member->routine->f;
    forks[0].sides = 3;
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        const Fork *own = &forks[i];
        const Indices *successors = &f->blocks.at[i].successors;
        const char **doubt = &member->zones[i].doubt;
        *doubt = own->sides == 3 ? NULL : *doubt;
        const char *passed =
            *doubt || !own->missing
                ? *doubt
                : arena_printf(&g->arena,
                               "it lies behind a test of %s, which no scanned unit defines",
                               entity_title(own->missing, &g->arena));
        for (int32_t way = 0; way < (int32_t)successors->count; way++) {
            uint32_t to = successors->at[way];
            for (unsigned side = 0; to > i && side < 2; side++)
                if (!own->missing || own->ways[side] < 0 || own->ways[side] == way)
                    forks[to].sides |= own->sides & 1U << side;
            if (to > i && !member->zones[to].doubt)
                member->zones[to].doubt = passed;
        }
    }
}

static bool is_shut(const Fork *own, const IrBlock *from, uint32_t to) {
    return own->opener && from->successors.at[own->ways[0]] != to;
}

// Blocks are in reverse postorder. One stays in the zone of those before it, if they all share one
// and no guard stands between.
static void find_zones(Graph *g, Member *member, const Fork *forks) {
    const IrFunc *f = member->routine->f;
    Zone *zones = member->zones;
    zones[0].node = member->node;
    for (uint32_t i = 1; i < f->blocks.count; i++) {
        uint32_t shared = 0;
        bool is_new = false;
        VEC_EACH (from, f->blocks.at[i].predecessors) {
            if (*from >= i)
                continue;
            is_new |= is_shut(&forks[*from], &f->blocks.at[*from], i) ||
                      (shared && shared != zones[*from].node);
            shared = zones[*from].node;
        }
        zones[i].node =
            is_new || !shared ? graph_add_node(g, g->nodes.at[member->node].entity) : shared;
    }
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        const IrBlock *block = &f->blocks.at[i];
        VEC_EACH (to, block->successors) {
            Edge edge = {zones[i].node, .to = zones[*to].node};
            if (is_shut(&forks[i], block, *to))
                edge = (Edge){edge.from,
                              edge.to,
                              .needs = forks[i].opener,
                              .kind = EDGE_GUARD,
                              .site = site_of_node(f, block->exit),
                              .note = forks[i].subject};
            if (edge.from != edge.to)
                graph_add_edge(g, edge);
        }
    }
}

void graph_divide(Graph *g, Member *member) {
    uint32_t count = member->routine->f->blocks.count;
    g_autofree Fork *forks = g_new(Fork, count);
    bool has_guards = false;
    for (uint32_t i = 0; i < count; i++) {
        forks[i] = fork_of(g, member, i);
        has_guards |= forks[i].ways[0] >= 0;
    }
    if (!has_guards)
        return;
    member->zones = ARENA_NEW(&g->arena, Zone, count);
    find_doubts(g, member, forks);
    find_zones(g, member, forks);
}
