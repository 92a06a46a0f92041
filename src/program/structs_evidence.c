// Finds which registers hold the members of a struct. Either reading behaves the same, so this only
// weighs which one the source had: a word that is always taken apart is several members, and words
// that were stored or returned together are one struct.
#include "program/structs.h"

enum { WORD = 8, HALF = 4, DEEPEST_CHOICE = 3 };

// One for each parameter and result. Those that pass a value between them are joined.
typedef struct {
    uint32_t parent;
    uint8_t reads[WORD]; // by byte: the most that are read from there
    bool is_whole;       // it is computed, or computed with, as one number
    bool is_built;       // some value is put together from pieces
    bool is_float;
    bool has_company; // another of some function's is a struct
    uint8_t reckoned; // a bit for each half that is used as a quantity
    bool continues;   // this one is not joined
} Port;

// A call gives two ports in a row to two others.
typedef struct {
    uint32_t from, to; // the second of each
} Handing;

typedef struct {
    const Analysis *analysis;
    uint32_t *firsts; // by function: its first port
    Port *ports;      // the one at 0 stands for none
    VEC(Handing) handings;
    Arena *arena;
    const Body *body;
    uint32_t function;
} Survey;

static Port *root(const Survey *s, uint32_t index) {
    while (s->ports[index].parent != index)
        index = s->ports[index].parent = s->ports[s->ports[index].parent].parent;
    return &s->ports[index];
}

static void join(const Survey *s, uint32_t a, uint32_t b) {
    Port *to = root(s, a), *from = root(s, b);
    for (unsigned i = 0; i < WORD; i++)
        to->reads[i] = MAX(to->reads[i], from->reads[i]);
    to->is_whole |= from->is_whole;
    to->is_built |= from->is_built;
    to->is_float |= from->is_float;
    to->reckoned |= from->reckoned;
    from->parent = to->parent;
}

static uint32_t result_port(const Survey *s, uint32_t function, uint32_t index) {
    return s->firsts[function] + s->analysis->bodies[function].prototype.parameters.count + index;
}

// The port that a node comes straight from, or 0.
static uint32_t port_of(const Survey *s, IrRef ref) {
    const IrNode *node = &s->body->f->nodes[ref];
    if (node->op == IR_PARAM)
        return s->firsts[s->function] + node->imm - 1;
    if (node->op != IR_RESULT && (node->op != IR_CALL || !node->size))
        return 0;
    bool is_part = node->op == IR_RESULT;
    int32_t callee = site_of(s->body, is_part ? &s->body->f->nodes[node->a] : node)->callee;
    return callee < 0 ? 0 : result_port(s, callee, is_part ? node->imm - 1 : 0);
}

static bool is_put_together(const IrFunc *f, const IrNode *node) {
    if (node->op != IR_OR && node->op != IR_ADD)
        return node->op == IR_INSERT;
    uint64_t a = ir_maybe_ones(f, node->a), b = ir_maybe_ones(f, node->b);
    return !(MIN(a, b) >> 32) && !(uint32_t)MAX(a, b);
}

static void note_source(const Survey *s, uint32_t port, IrRef ref, unsigned depth) {
    const IrFunc *f = s->body->f;
    const IrNode *node = &f->nodes[ref];
    if (port_of(s, ref))
        join(s, port, port_of(s, ref));
    else if (node->op == IR_PHI || node->op == IR_SELECT)
        for (uint32_t i = node->op == IR_SELECT; depth && i < ir_operand_count(node); i++)
            note_source(s, port, ir_operand(f, node, i), depth - 1);
    else if (is_put_together(f, node))
        root(s, port)->is_built = true;
    else if (node->op != IR_CONST && node->op != IR_UNDEF && node->op != IR_LOAD &&
             node->op != IR_ZEXT &&
             !(ir_op(f, node->b) == IR_CONST && !(uint32_t)ir_maybe_ones(f, ref)))
        root(s, port)->is_whole = true;
}

// Whether two nodes are parameters in a row, or results of one call.
static bool are_neighbours(const Survey *s, IrRef a, IrRef b) {
    const IrNode *first = &s->body->f->nodes[a], *second = &s->body->f->nodes[b];
    return first->op == second->op && first->a == second->a && port_of(s, a) &&
           port_of(s, b) == port_of(s, a) + 1;
}

static void note_call(Survey *s, IrRef ref) {
    const IrNode *node = &s->body->f->nodes[ref];
    const Site *site = site_of(s->body, node);
    const IrRef *values = ir_list(s->body->f, ref);
    for (uint32_t i = 0; i < node->c; i++) {
        if (site->prototype.parameters.at[i].type && site->library)
            root(s, port_of(s, values[i]))->is_whole = true;
        if (site->callee < 0 || i >= site->prototype.named)
            continue;
        uint32_t port = s->firsts[site->callee] + i;
        if (ir_size(s->body->f, values[i]) == WORD)
            note_source(s, port, values[i], DEEPEST_CHOICE);
        if (i && !s->analysis->bodies[site->callee].frame.unoptimised &&
            are_neighbours(s, values[i - 1], values[i]))
            VEC_PUSH(s->arena, s->handings, (Handing){port_of(s, values[i]), port});
    }
}

static bool is_reckoning(const IrNode *node) {
    return node->op == IR_ADD || node->op == IR_SUB || node->op == IR_MUL || node->op == IR_SLT ||
           node->op == IR_SLE || node->op == IR_SEXT || node->op == IR_STOF;
}

static void note_use(const Survey *s, const IrNode *user, uint32_t operand) {
    const IrFunc *f = s->body->f;
    IrRef ref = user->in[operand];
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_EXTRACT && node->size == HALF && is_reckoning(user))
        root(s, port_of(s, node->a))->reckoned |= 1 << node->aux / HALF;
    if (node->size != WORD || !port_of(s, ref))
        return;
    Port *port = root(s, port_of(s, ref));
    if (user->op == IR_EXTRACT && user->aux % user->size == 0)
        port->reads[user->aux] = MAX(port->reads[user->aux], user->size);
    else if ((user->op == IR_ASHR || user->op == IR_LSHR) && ir_is_const(f, user->b, HALF * 8))
        port->reads[HALF] = HALF;
    else if (user->op != IR_INSERT && user->op != IR_SELECT && !(user->op == IR_STORE && operand) &&
             !(user->op == IR_AND && ir_is_const(f, user->b, -((uint64_t)1 << 32))))
        port->is_whole = true;
}

static void note_function(Survey *s) {
    const IrFunc *f = s->body->f;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (uint32_t i = 0; i < ir_ops[node->op].operands; i++)
            note_use(s, node, i);
        if (node->op == IR_CALL)
            note_call(s, ref);
        for (uint32_t i = 0; node->op == IR_RETURN && i < node->c; i++)
            if (ir_size(f, ir_list(f, ref)[i]) == WORD)
                note_source(s, result_port(s, s->function, i), ir_list(f, ref)[i], DEEPEST_CHOICE);
    }
}

// How far above the parameter before it unoptimised code stores this one; 0 if it does not.
static int64_t spill_step(const Analysis *analysis, const Body *body, uint32_t index) {
    const Location *location = &body->prototype.parameters.at[index];
    unsigned a = argument_index(analysis, location[-1].reg),
             b = argument_index(analysis, location->reg);
    return body->frame.unoptimised && MAX(a, b) < analysis->argument_count && body->spilled_to[a] &&
                   body->spilled_to[b]
               ? body->spilled_to[b] - body->spilled_to[a]
               : 0;
}

// Most compilers store each parameter below the last, but the words of a struct upward.
static void note_spills(const Survey *s) {
    const Analysis *analysis = s->analysis;
    Indices rising = {0};
    uint32_t falling = 0;
    VEC_EACH (function, analysis->order) {
        const Body *body = &analysis->bodies[*function];
        for (uint32_t i = 1; body->f && i < body->prototype.parameters.count; i++) {
            int64_t step = spill_step(analysis, body, i);
            falling += step < 0;
            if (step == analysis->word)
                VEC_PUSH(s->arena, rising, s->firsts[*function] + i);
        }
    }
    VEC_EACH (port, rising)
        s->ports[*port].continues = rising.count < 4 * (falling + 1);
}

static void spread_handings(const Survey *s) {
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (handing, s->handings)
            if (s->ports[handing->from].continues && !s->ports[handing->to].continues)
                changed = s->ports[handing->to].continues = true;
    }
}

// Each member is as wide as its widest read, and what nothing reads is as wide as can be.
static uint8_t cuts_of(const Port *port) {
    if (port->is_float)
        return 1 | 1 << HALF;
    unsigned starts = 0, cuts = 0;
    for (unsigned at = 0; at < WORD; at++)
        starts |= (port->reads[at] != 0) << at;
    for (unsigned at = 0, size; at < WORD; at += size) {
        cuts |= 1U << at;
        size = HALF;
        while (at % size || starts >> at & ((1U << size) - 1))
            if (!(size /= 2))
                break;
        size = port->reads[at] ? port->reads[at] : size;
    }
    return cuts;
}

static bool is_taken_apart(const Port *port) {
    unsigned later = 0;
    for (unsigned at = 1; at < WORD; at++)
        later |= port->reads[at];
    if (port->has_company && !port->is_whole)
        return later || port->is_built;
    return !port->is_whole && later && (port->is_built || port->is_float || port->reckoned == 3);
}

// A function that takes or gives one such struct is likely to have others.
static void note_company(const Survey *s, uint32_t function) {
    uint32_t end = result_port(s, function, s->analysis->bodies[function].prototype.results.count);
    bool any = false;
    for (uint32_t i = s->firsts[function]; i < end; i++)
        any |= is_taken_apart(root(s, i));
    for (uint32_t i = s->firsts[function]; any && i < end; i++)
        root(s, i)->has_company = true;
}

static Word *words_of(const Survey *s, uint32_t function) {
    const Prototype *prototype = &s->analysis->bodies[function].prototype;
    uint32_t first_result = prototype->parameters.count;
    Word *words = ARENA_NEW(s->arena, Word, first_result + prototype->results.count);

    for (uint32_t i = 0; i < first_result + prototype->results.count; i++) {
        const Port *port = root(s, s->firsts[function] + i);
        words[i] = (Word){port->parent, is_taken_apart(port) ? cuts_of(port) : 0,
                          s->ports[s->firsts[function] + i].continues};
    }
    return words;
}

static void add_ports(Survey *s, const Locations *locations, uint32_t *count, bool are_results) {
    VEC_EACH (location, *locations) {
        s->ports[*count] = (Port){.parent = *count,
                                  .is_whole = location->type && !location->declared,
                                  .is_float = location->is_float,
                                  .continues = are_results && location != locations->at};
        ++*count;
    }
}

Word **structs_survey(const Analysis *analysis, Arena *arena) {
    uint32_t functions = analysis->program->functions.count, count = 1;
    Survey s = {
        .analysis = analysis, .firsts = ARENA_NEW(arena, uint32_t, functions), .arena = arena};
    VEC_EACH (function, analysis->order) {
        const Prototype *prototype = &analysis->bodies[*function].prototype;
        count += prototype->parameters.count + prototype->results.count;
    }
    s.ports = ARENA_NEW(arena, Port, count);
    count = 1;
    VEC_EACH (function, analysis->order) {
        s.firsts[*function] = count;
        add_ports(&s, &analysis->bodies[*function].prototype.parameters, &count, false);
        add_ports(&s, &analysis->bodies[*function].prototype.results, &count, true);
    }
    VEC_EACH (function, analysis->order) {
        s.function = *function;
        s.body = &analysis->bodies[*function];
        if (s.body->f)
            note_function(&s);
    }
    note_spills(&s);
    spread_handings(&s);
    VEC_EACH (function, analysis->order)
        note_company(&s, *function);
    Word **words = ARENA_NEW(arena, Word *, functions);
    VEC_EACH (function, analysis->order)
        words[*function] = words_of(&s, *function);
    return words;
}
