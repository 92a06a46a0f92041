// Finds values for the symbols that take the path. Most paths yield to a guess from the ranges,
// which the IR's evaluator then checks; the solver gets the rest.
#include "scan/engine/explorer.h"

enum { MOST_BYTES = 4096, MOST_GUESSED = 200, MOST_CUTOFFS = 2, SOLVER_STEPS = 2000 };
enum { LONG_TEXT = 10000 };

typedef enum { GUESS_SMALL, GUESS_LONG, GUESS_HIGH, GUESS_LOW, GUESS_MOST, GUESS_COUNT } Guess;

typedef struct {
    Explorer *x;
    Indices conditions; // the goal is first
    uint32_t count;     // of the terms
    bool *used, *in_goal;
    Uint128 *values;
    uint32_t cost; // in steps
} Search;

static void mark_operands(const Explorer *x, bool *marks, uint32_t count) {
    for (Term a = count; a-- > 1;)
        for (unsigned i = 0; marks[a] && i < ir_ops[ir_op(x->terms, a)].operands; i++)
            marks[x->terms->nodes[a].in[i]] = true;
}

static uint64_t picked(Range range, unsigned size, Guess guess) {
    // A text that overruns most buffers, and that a shell can still pass as an argument.
    if (guess == GUESS_LONG && range.high > LONG_TEXT && range.high <= LONGEST_TEXT)
        return (uint64_t)MAX(range.low, LONG_TEXT);
    if (guess != GUESS_SMALL)
        return (guess <= GUESS_HIGH  ? (uint64_t)range.high
                : guess == GUESS_LOW ? (uint64_t)range.low
                                     : range.most) &
               bits_mask(size);
    return range.high >= 0 ? range.least : range.most;
}

// Unless `all`, it only computes what the conditions need.
static void evaluate(const Search *s, bool all) {
    Explorer *x = s->x;
    for (Term a = 1; a < s->count; a++) {
        const IrNode *node = &x->terms->nodes[a];
        if (!s->used[a] && !all)
            continue;
        Uint128 in[3] = {s->values[node->a], s->values[node->b], s->values[node->c]};
        if (node->op == IR_PARAM)
            s->values[a] =
                s->used[a] ? s->values[a] : picked(range_of(x, a), node->size, GUESS_SMALL);
        else if (!ir_ops[node->op].operands || !ir_evaluate(x->terms, node, in, &s->values[a]))
            s->values[a] = node->imm;
    }
}

// A conflict is left for the evaluator to find.
static void pin(const Search *s, Term symbol, Guess guess) {
    Explorer *x = s->x;
    unsigned size = term_size(x, symbol);
    uint64_t value = picked(range_of(x, symbol), size, guess);
    s->values[symbol] = value;
    range_narrow(x, symbol, range_wrapped(value, value, size));
    for (uint32_t i = 0; i < MIN(s->conditions.count, MOST_GUESSED); i++)
        if (term_info(x, s->conditions.at[i])->symbols & term_info(x, symbol)->symbols)
            path_narrow(x, s->conditions.at[i], true);
}

// Marks the terms that the conditions are made of.
static void mark_used(Search *s) {
    memset(s->used, 0, s->count);
    VEC_EACH (condition, s->conditions)
        s->used[*condition] = true;
    mark_operands(s->x, s->used, s->count);
}

static Term leader_of(Term *leaders, Term a) {
    while (leaders[a] != a)
        a = leaders[a] = leaders[leaders[a]];
    return a;
}

// By term, the leader of those that are joined to it by their symbols.
static void find_groups(const Search *s, Term *leaders) {
    for (Term a = 0; a < s->count; a++) {
        const IrNode *node = &s->x->terms->nodes[a];
        leaders[a] = a;
        for (unsigned i = 0; s->used[a] && i < ir_ops[node->op].operands; i++)
            if (term_info(s->x, node->in[i])->symbols)
                leaders[leader_of(leaders, node->in[i])] = a;
    }
}

// Groups of conditions that share no symbol are guessed apart, so the solver gets only the hard
// ones.
static Indices guess_groups(Search *s) {
    Explorer *x = s->x;
    Indices all = s->conditions, hard = {0};
    g_autofree Term *leaders = g_new(Term, s->count);
    g_autofree bool *is_done = g_new0(bool, s->count);
    g_autofree bool *holds = g_new0(bool, s->count);
    find_groups(s, leaders);
    for (Guess guess = 0; guess < GUESS_COUNT; guess++) {
        uint32_t trail = x->trail.count;
        for (unsigned pass = 0; pass < 2; pass++)
            VEC_EACH (symbol, x->symbols)
                if (s->used[*symbol] && s->in_goal[*symbol] != pass &&
                    !is_done[leader_of(leaders, *symbol)])
                    pin(s, *symbol,
                        pass && leader_of(leaders, *symbol) == leader_of(leaders, all.at[0])
                            ? GUESS_SMALL
                            : guess);
        path_undo(x, trail);
        evaluate(s, false);
        memset(holds, true, s->count);
        VEC_EACH (condition, all)
            holds[leader_of(leaders, *condition)] &= s->values[*condition] != 0;
        hard.count = 0;
        VEC_EACH (condition, all)
            if (!(is_done[leader_of(leaders, *condition)] = holds[leader_of(leaders, *condition)]))
                VEC_PUSH(x->arena, hard, *condition);
        if (!hard.count)
            break;
    }
    return hard;
}

static Answer search(Search *s, bool needs_values) {
    Explorer *x = s->x;
    uint32_t trail = x->trail.count;
    bool is_possible = path_narrow(x, s->conditions.at[0], true);
    Indices all = s->conditions, hard = is_possible ? guess_groups(s) : all;
    path_undo(x, trail);
    if (!is_possible || !hard.count)
        return is_possible ? ANSWER_YES : ANSWER_NO;
    if (needs_values && hard.at[0] == all.at[0])
        return ANSWER_NO;
    s->conditions = hard;
    mark_used(s);
    x->counts->solver_queries++;
    Answer answer = x->solver_cutoffs < MOST_CUTOFFS ? prover_ask(x, &hard, s->used, s->values)
                                                     : ANSWER_UNKNOWN;
    x->counts->solver_cutoffs += answer == ANSWER_UNKNOWN;
    x->solver_cutoffs += answer == ANSWER_UNKNOWN;
    s->cost = SOLVER_STEPS;
    s->conditions = all;
    mark_used(s);
    return answer;
}

static int64_t signed_value(const Search *s, Term a) {
    return bits_signed((uint64_t)s->values[a], MIN(term_size(s->x, a), 8));
}

static WitnessInput describe_source(const Search *s, const Source *source) {
    Explorer *x = s->x;
    WitnessInput input = {source->kind,
                          source->function ? arena_printf(x->output, "%s", source->function) : NULL,
                          source->variable ? arena_printf(x->output, "%s", source->variable) : NULL,
                          source->number,
                          source->result &&
                              (s->used[source->result] || !term_info(x, source->result)->symbols),
                          source->result ? signed_value(s, source->result) : 0,
                          .length = source->length ? (uint64_t)s->values[source->length] : 0};
    VEC_EACH (term, x->symbols) {
        const Symbol *symbol = term_info(x, *term)->symbol;
        if (symbol->source != source || !s->used[*term])
            continue;
        if (term_origin(x, *term) & FROM_NUMBER)
            VEC_PUSH(x->output, input.numbers, signed_value(s, *term));
        uint64_t offset = symbol->offset ? (uint64_t)s->values[symbol->offset] : MOST_BYTES;
        for (unsigned i = 0; offset < MOST_BYTES && i < term_size(x, *term); i++) {
            while (input.bytes.count <= offset + i)
                VEC_PUSH(x->output, input.bytes, WITNESS_FILLER);
            input.bytes.at[offset + i] = (uint8_t)(s->values[*term] >> 8 * i);
        }
        // A length that was measured later, as of what `read` gave, is where a NUL lies.
        if (!source->length && !symbol->offset && term_origin(x, *term) == FROM_INPUT &&
            *term != source->result)
            input.length = (uint64_t)s->values[*term];
    }
    input.length = MAX(input.length, input.bytes.count);
    return input;
}

static Witness describe(const Search *s) {
    Explorer *x = s->x;
    Witness witness = {.entry = x->root};
    evaluate(s, true);
    for (uint32_t i = 0; i < x->root->parameters.count; i++) {
        Term given = term_symbol_from(x, x->first->parameters[i].term, FROM_CALLER | FROM_SYSTEM);
        bool is_number =
            given && s->used[given] && (!term_info(x, given)->object || !s->values[given]);
        VEC_PUSH(x->output, witness.arguments, is_number ? (uint64_t)s->values[given] : 0);
        witness.given |= (uint64_t)(is_number && i < 64) << i % 64;
    }
    VEC(const Source *) sources = {0};
    for (const Source *source = x->path.sources; source; source = source->next)
        VEC_PUSH(x->arena, sources, source);
    VEC_EACH (term, x->symbols) {
        const Symbol *symbol = term_info(x, *term)->symbol;
        if (symbol->leads_to_text && term_info(x, *term)->object)
            VEC_PUSH(x->output, witness.inputs, describe_source(s, symbol->source));
    }
    while (sources.count)
        VEC_PUSH(x->output, witness.inputs, describe_source(s, sources.at[--sources.count]));
    uint32_t count = 0;
    for (const Allocation *each = x->path.allocations; each; each = each->next)
        count += !each->object || each->object->may_be_null;
    for (const Allocation *each = x->path.allocations; each; each = each->next) {
        const Object *object = each->object;
        count -= !object || object->may_be_null;
        if (!object || (object->may_be_null && s->used[object->base] && !s->values[object->base]))
            VEC_PUSH(x->output, witness.failures, count);
    }
    return witness;
}

Answer witness_find(Explorer *x, Term goal, bool needs_values, Witness *witness) {
    Search s = {.x = x};
    uint32_t steps = x->steps;
    VEC_PUSH(x->arena, s.conditions, goal ? goal : term_const(x, 1, 1));
    for (const Decision *each = x->path.decisions; each; each = each->next)
        VEC_PUSH(x->arena, s.conditions, each->condition);
    s.count = x->terms->count;
    g_autofree bool *used = s.used = g_new0(bool, s.count);
    g_autofree bool *in_goal = s.in_goal = g_new0(bool, s.count);
    g_autofree Uint128 *values = s.values = g_new0(Uint128, s.count);
    mark_used(&s);
    in_goal[s.conditions.at[0]] = true;

    mark_operands(x, in_goal, s.count);
    Answer answer = search(&s, needs_values);
    x->counts->queries++;
    x->counts->refuted += answer == ANSWER_NO;
    if (answer == ANSWER_YES)
        *witness = describe(&s);
    x->steps = steps + s.conditions.count + s.cost;
    (void)used, (void)values;
    return answer;
}
