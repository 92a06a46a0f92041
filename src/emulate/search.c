// Inputs that do something new are kept, and changed to make more. Each branch that has a way not
// yet taken also keeps a lead: an input that reaches it, and what was read and compared just
// before. Each comparison is likewise tried on and around its boundary.
#include "emulate/search.h"

#include "emulate/counterexample.h"
#include "emulate/mutate.h"

enum {
    FIRST_STEPS = 600, // runs are cut short at first, since most long ones are endless
    RUN_STEPS = 20,    // what starting a run costs, in blocks
    REPAIRS = 10,      // of one input
    TRIES_A_BLOCK = 10,
    MAX_PRIZE = 100,
    EARLIER = 6,  // branches before a lead's own that it keeps
    SAMPLES = 12, // of an input's moments
    COMMON = 4,   // one input in so many
    MAX_CORPUS = 4096,
    MAX_DOUBTS = 40,        // differences that are looked into and come to nothing
    AFTER_DIFFERENCE = 100, // inputs that are tried to learn how common a difference is
};

typedef struct {
    uint64_t seed;
    bool meddling;
    uint32_t count;
    const Cell *cells;
    uint32_t moment_count;
    Moment *moments;
} Entry;

typedef struct {
    bool covered;     // by a run that finished and was compared
    bool has_lead;    // the rest is about the branch that ends the block
    bool finished;    // the lead's run did
    uint32_t counted; // by which of the search's counts it was last seen
    uint32_t entry, tries, worth;
    Moment moment;
    uint32_t earlier_count;
    Moment earlier[EARLIER];
} Progress;

// A comparison in either side's code.
typedef struct {
    uint8_t met; // a bit for each of the distances -1, 0 and 1 that it has seen
    uint32_t entry, tries;
    Moment moment;
} Boundary;

enum { ALL_MET = 7 };

typedef struct {
    uint64_t runs, work;
    uint64_t explorations; // inputs that follow no lead
    uint32_t tries;        // of a lead that yields nothing
    uint32_t boundary_tries;
    uint64_t spare; // work for further inputs, once all that is done
} Budget;

typedef struct {
    Machine *m;
    Budget budget;
    Report *report;
    Random random;
    const Block *blocks;
    Progress *progress; // for each of them
    Indices leads;
    GHashTable *boundaries; // by site
    VEC(Boundary *) open_boundaries;
    VEC(Entry) corpus;
    Indices finished; // entries whose runs did
    uint64_t steps;   // the present limit of a run
    uint64_t runs, work, long_work;
    uint32_t doubts, counts;
    const char *obstacle; // why the last run was dropped
    const char *unsupported;
    bool unguarded; // the original lets some input take it out of bounds
    Counterexample counterexamples[MAX_COUNTEREXAMPLES], overrun;
    uint32_t overruns, telling_overruns; // differences that count only if they are common
    uint16_t seen[2][TRACE_FEATURES];    // by whether the run finished
} Search;

static bool has_news(Search *s, bool finished) {
    const Trace *trace = &s->m->trace;
    bool news = false;
    for (uint32_t i = 0; i < trace->feature_count; i++) {
        unsigned feature = trace->features[i], hits = trace->hits[feature];
        // How often something happens is news too, but only roughly.
        unsigned level = hits <= 12 ? hits - 1 : MIN(g_bit_storage(hits) + 8, 15);
        unsigned bucket = 1U << MIN(level, !finished ? 0 : s->m->plan->exact ? 2 : 15);
        news |= !(s->seen[finished][feature] & bucket);
        s->seen[finished][feature] |= bucket;
    }
    return news;
}

static uint32_t open_ways(const Search *s, uint32_t block) {
    uint32_t count = 0;
    SPAN_EACH (successor, s->m->plan->successors, s->blocks[block].successors)
        count += !s->progress[*successor].covered;
    return count;
}

// The moment at the end of one of the original's visits, which is not its last.
static Moment moment_after(Search *s, const Visit *visit) {
    const Trace *trace = &s->m->trace;
    Moment moment = mutate_moment(s->m, visit[1].reads);
    uint32_t index = visit[1].comparisons;
    // A branch may use the flags of the one before it, and a table's bound is checked earlier too.
    moment.compared = index > visit[visit == trace->visits ? 0 : -1].comparisons;
    if (!moment.compared)
        return moment;
    // The result of comparing strings is tested straight after.
    if (index > 1 && index - 1 == visit->comparisons &&
        !trace->comparisons[(index - 2) % TRACE_COMPARISONS].size)
        index--;
    moment.comparison = trace->comparisons[(index - 1) % TRACE_COMPARISONS];
    return moment;
}

static uint32_t keep_input(Search *s) {
    Machine *m = s->m;
    const Input *input = &m->supply.input;
    Entry entry = {input->seed,
                   input->meddling,
                   input->count,
                   arena_copy(&m->function_arena, input->cells, input->count * sizeof(Cell)),
                   0,
                   NULL};
    VEC_PUSH(&m->function_arena, s->corpus, entry);
    return s->corpus.count - 1;
}

// Those of either side's comparisons. The last ones of the original often say why it gave up.
static void keep_moments(Search *s, Entry *entry) {
    Machine *m = s->m;
    const Trace *trace = &m->trace;
    uint32_t count = MIN(trace->comparison_count, TRACE_COMPARISONS);
    entry->moment_count = MIN(trace->visit_count - 1 + count, SAMPLES);
    entry->moments = ARENA_NEW(&m->function_arena, Moment, entry->moment_count);
    for (uint32_t i = 0; i < entry->moment_count; i++) {
        Moment *moment = &entry->moments[i];
        if (i + 2 <= trace->visit_count && (i < SAMPLES / 3 || !count)) {
            *moment = moment_after(s, &trace->visits[trace->visit_count - 2 - i]);
            continue;
        }
        const Comparison *comparison = &trace->comparisons[random_below(&s->random, count)];
        *moment = mutate_moment(m, comparison->reads);
        moment->comparison = *comparison;
        moment->compared = true;
    }
}

static void learn_characters(Search *s) {
    const Trace *trace = &s->m->trace;
    for (uint32_t i = 0; i < MIN(trace->comparison_count, 256); i++) {
        const Comparison *comparison = &trace->comparisons[i];
        const char *text = comparison->size ? NULL : layout_string(s->m->plan, comparison->b);
        for (unsigned j = 0; text && text[j] && j < 16; j++)
            alphabet_add(&s->m->supply.alphabet, (uint8_t)text[j]);
        if (!comparison->is_mask && comparison->size && comparison->size <= 4 &&
            comparison->b >= '\t')
            alphabet_add(&s->m->supply.alphabet, comparison->b);
    }
}

static void take_leads(Search *s, bool finished, uint32_t entry) {
    Machine *m = s->m;
    const Trace *trace = &m->trace;
    for (const Visit *visit = trace->visits; visit + 1 < trace->visits + trace->visit_count;
         visit++) {
        uint64_t end = visit->address + visit->size;
        uint32_t block = m->owners[end - 1 - m->plan->start];
        if (!block-- || s->blocks[block].address + s->blocks[block].size != end ||
            s->blocks[block].successors.count < 2 || !open_ways(s, block))
            continue;
        Progress *progress = &s->progress[block];
        // Other inputs may reach the branch in a way that leaves it freer.
        if (progress->has_lead && finished <= progress->finished &&
            !random_percent(&s->random, finished ? 25 : 5))
            continue;
        if (!progress->has_lead)
            VEC_PUSH(&m->function_arena, s->leads, block);
        progress->has_lead = true;
        progress->finished = finished;
        progress->entry = entry;
        progress->moment = moment_after(s, visit);
        progress->earlier_count = MIN(visit - trace->visits, EARLIER);
        for (uint32_t i = 0; i < progress->earlier_count; i++)
            progress->earlier[i] = moment_after(
                s, visit - 1 - random_below(&s->random, MIN(visit - trace->visits, 2 << i)));
        progress->moment.is_switch = s->blocks[block].successors.count > 2;
    }
}

static bool is_address(const Plan *plan, uint64_t value) {
    return in_inputs(value) || in_heap(value) || in_stack(value) ||
           (plan->bias && in_image(plan, value));
}

static void take_boundaries(Search *s, uint32_t entry) {
    Machine *m = s->m;
    const Trace *trace = &m->trace;
    for (uint32_t i = 0; i < MIN(trace->comparison_count, TRACE_COMPARISONS); i++) {
        const Comparison *comparison = &trace->comparisons[i];
        if (!comparison->site ||
            (comparison->size == layout.word && is_address(m->plan, comparison->b)))
            continue;
        Boundary *boundary = g_hash_table_lookup(s->boundaries, GSIZE_TO_POINTER(comparison->site));
        bool is_new = !boundary;
        if (is_new) {
            boundary = ARENA_NEW(&m->function_arena, Boundary, 1);
            g_hash_table_insert(s->boundaries, GSIZE_TO_POINTER(comparison->site), boundary);
            VEC_PUSH(&m->function_arena, s->open_boundaries, boundary);
        }
        uint64_t distance = bits_signed(comparison->a - comparison->b, comparison->size);
        boundary->met |= distance + 1 < 3 ? 1 << (distance + 1) : 0;
        if (boundary->met == ALL_MET || (!is_new && !random_percent(&s->random, 20)))
            continue;
        boundary->entry = entry;
        boundary->moment = mutate_moment(m, comparison->reads);
        boundary->moment.comparison = *comparison;
        boundary->moment.compared = boundary->moment.is_aim = true;
    }
}

static void keep(Search *s, bool finished) {
    if (s->corpus.count == MAX_CORPUS || !s->m->trace.visit_count)
        return;
    uint32_t entry = keep_input(s);
    if (finished) {
        keep_moments(s, &s->corpus.at[entry]);
        VEC_PUSH(&s->m->function_arena, s->finished, entry);
        take_boundaries(s, entry);
    }
    take_leads(s, finished, entry);
    learn_characters(s);
}

static bool reaches_more(const Search *s) {
    VEC_EACH (block, s->m->trace.blocks)
        if (!s->progress[*block].covered)
            return true;
    return false;
}

static void cover(Search *s) {
    s->report->inputs++;
    VEC_EACH (block, s->m->trace.blocks) {
        s->report->blocks_reached += !s->progress[*block].covered;
        s->progress[*block].covered = true;
    }
}

static void note_run(Search *s) {
    const Machine *m = s->m;
    s->runs++;
    s->unguarded |= m->original.smashed;
    s->work += RUN_STEPS + m->original.steps + m->copy.steps;
    if (m->original.stop == STOP_UNSUPPORTED || m->copy.stop == STOP_UNSUPPORTED)
        s->unsupported = m->original.stop == STOP_UNSUPPORTED ? m->original.reason : m->copy.reason;
    else if (m->original.stop > STOP_RETURN)
        s->obstacle = m->original.stop == STOP_FAULT ? m->original.reason : "runs too long";
}

static void judge_difference(Search *s) {
    Machine *m = s->m;
    bool doubtful = counterexample_is_doubtful(m, s->steps);
    // A made-up callee often answers with an index that the real one would not.
    bool is_telling = !m->plan->exact || m->copy.unguarded;
    s->unguarded |= m->copy.unguarded;
    uint32_t last = CLAMP(m->plan->counterexamples, 1, MAX_COUNTEREXAMPLES) - 1;
    Counterexample *next = &s->counterexamples[MIN(s->report->differing, last)];
    if (!counterexample_offer(doubtful ? &s->overrun : next, m, s->steps)) {
        s->doubts++;
        s->obstacle = "depends on values that it has not set";
        return;
    }
    s->overruns += doubtful;
    s->telling_overruns += doubtful && is_telling;
    if (doubtful && m->plan->exact && !s->unguarded && s->overruns <= 3)
        s->unguarded = counterexample_is_unguarded(m, s->steps);
    if (doubtful)
        return;
    s->report->differing++;
    trial_alone(m, s->steps);
    cover(s);
}

// Runs the supply's input, and learns from it. False if the original did not finish.
static bool try_input(Search *s, bool paired) {
    Machine *m = s->m;
    bool news = false;
    bool finished = !paired && trial_alone(m, s->steps) == OUTCOME_SAME;
    if (!paired)
        note_run(s);
    if (!paired && !m->pops_guessed) {
        news = has_news(s, finished) || (finished && reaches_more(s));
        if (news && !finished)
            keep(s, false);
        if (!news || !finished)
            return finished;
    }
    Difference difference;
    uint64_t patience = m->plan->exact ? m->plan->steps : s->steps;
    Outcome outcome = trial_paired(m, s->steps, patience, &difference);
    note_run(s);
    if (outcome == OUTCOME_DIFFERENT) {
        judge_difference(s);
        return true;
    }
    if (outcome == OUTCOME_SAME)
        cover(s);
    if (has_news(s, outcome == OUTCOME_SAME) || news)
        keep(s, outcome == OUTCOME_SAME);
    return outcome == OUTCOME_SAME;
}

// Turns a branch of the loop in which the last run was stuck, in one of its first rounds; or one of
// the branches that led to its fault.
static bool turn_aside(Search *s) {
    const Trace *trace = &s->m->trace;
    if (trace->visit_count < 2)
        return false;
    bool stuck = s->m->original.stop == STOP_TOO_LONG;
    const Visit *late =
        &trace->visits[trace->visit_count - 2 -
                       random_below(&s->random, MIN(trace->visit_count - 1, stuck ? 12 : 3))];
    const Visit *visit = stuck ? trace->visits : late;
    while (visit < late && (visit->address != late->address || random_percent(&s->random, 30)))
        visit++;
    Moment moment = moment_after(s, visit);
    mutate_towards(s->m, &s->random, &moment);
    return true;
}

// A loop may be long whatever the input, so a share of the work goes on longer runs.
static bool try_longer(Search *s, bool paired) {
    Machine *m = s->m;
    uint64_t steps = s->steps, work = s->work;
    if (steps == m->plan->steps || s->long_work * 4 > s->work + s->budget.work / 8)
        return false;
    bool is_first = !s->finished.count, finished;
    do {
        s->steps = MIN(s->steps * 16, m->plan->steps);
        finished = try_input(s, paired);
    } while (!finished && m->original.stop == STOP_TOO_LONG && s->steps < m->plan->steps &&
             random_percent(&s->random, 50));
    s->long_work += s->work - work;
    s->steps = finished && is_first ? CLAMP(m->original.steps * 3, steps, m->plan->steps) : steps;
    return finished;
}

static void try_with_repairs(Search *s, bool paired) {
    Machine *m = s->m;
    input_drop_unused(&m->supply.input);
    for (unsigned i = 0; !try_input(s, paired) && i < REPAIRS; i++) {
        bool stuck = m->original.stop == STOP_TOO_LONG;
        if (!reaches_more(s) && (i || !random_percent(&s->random, 30)))
            return;
        if (stuck && i == REPAIRS / 2 && try_longer(s, paired))
            return;
        if (!(random_percent(&s->random, stuck ? 35 : 8) && turn_aside(s)) &&
            !mutate_repair(m, &s->random))
            return;
    }
}

static void load(Search *s, const Entry *entry) {
    Input *input = &s->m->supply.input;
    input->seed = entry->seed;
    input->meddling = entry->meddling;
    input->count = entry->count;
    memcpy(input->cells, entry->cells, entry->count * sizeof(Cell));
}

// Counts, up to `limit`, the blocks that are not covered and lie straight behind this one.
static uint32_t count_behind(Search *s, uint32_t block, uint32_t limit) {
    uint32_t count = 0;
    SPAN_EACH (successor, s->m->plan->successors, s->blocks[block].successors) {
        Progress *next = &s->progress[*successor];
        if (count == limit || next->covered || next->counted == s->counts)
            continue;
        next->counted = s->counts;
        count += 1 + count_behind(s, *successor, limit - count - 1);
    }
    return count;
}

// A lead is worth as many tries as it has to gain.
static bool is_spent(Search *s, uint32_t block) {
    Progress *progress = &s->progress[block];
    if (!open_ways(s, block))
        return true;
    if (progress->tries < progress->worth)
        return false;
    s->counts++;
    progress->worth = s->budget.tries + TRIES_A_BLOCK * count_behind(s, block, MAX_PRIZE);
    return progress->tries >= progress->worth;
}

// Follows one of the least tried leads. False if none is left.
static bool follow_lead(Search *s) {
    uint32_t kept = 0;
    Progress *best = NULL;
    VEC_EACH (block, s->leads) {
        Progress *progress = &s->progress[*block];
        if (is_spent(s, *block))
            continue;
        s->leads.at[kept++] = *block;
        if (!best || progress->tries <= best->tries)
            best = progress;
    }
    s->leads.count = kept;
    if (!best)
        return false;
    uint32_t reached = s->report->blocks_reached;
    load(s, &s->corpus.at[best->entry]);
    if (best->tries++ > 3 && random_percent(&s->random, 30))
        s->m->supply.input.seed = random_next(&s->random);
    // What the branch tests may have been decided by an earlier one.
    if (best->tries > 12 && best->earlier_count && random_percent(&s->random, 50))
        mutate_towards(s->m, &s->random,
                       &best->earlier[random_below(&s->random, best->earlier_count)]);
    else if (best->tries > 12 && random_percent(&s->random, 30))
        mutate_at_random(s->m, &s->random);
    else
        mutate_towards(s->m, &s->random, &best->moment);
    try_with_repairs(s, !s->m->plan->exact);
    if (s->report->blocks_reached > reached)
        best->tries = 0;
    return true;
}

// Aims at one of the values around a boundary. False if none is left to try.
static bool probe_boundary(Search *s) {
    while (s->open_boundaries.count) {
        Boundary **open =
            &s->open_boundaries.at[random_below(&s->random, s->open_boundaries.count)];
        Boundary *boundary = *open;
        if (boundary->met == ALL_MET || boundary->tries++ == s->budget.boundary_tries) {
            *open = s->open_boundaries.at[--s->open_boundaries.count];
            continue;
        }
        unsigned distance = boundary->tries % 3;
        while (boundary->met >> distance & 1)
            distance = (distance + 1) % 3;
        Moment moment = boundary->moment;
        moment.comparison.b =
            (moment.comparison.b + distance - 1) & bits_mask(moment.comparison.size);
        load(s, &s->corpus.at[boundary->entry]);
        mutate_towards(s->m, &s->random, &moment);
        try_with_repairs(s, !s->m->plan->exact);
        return true;
    }
    return false;
}

static void explore(Search *s) {
    Machine *m = s->m;
    Random *random = &s->random;
    if (!s->finished.count || random_percent(random, 35)) {
        m->supply.input.seed = random_next(random);
        m->supply.input.meddling = random_percent(random, 40);
        m->supply.input.count = 0;
    } else {
        // The latest inputs are those that got furthest.
        uint32_t choices =
            random_percent(random, 40) ? MIN(s->finished.count, 8) : s->finished.count;
        const Entry *entry =
            &s->corpus.at[s->finished.at[s->finished.count - 1 - random_below(random, choices)]];
        load(s, entry);
        if (entry->moment_count && random_percent(random, 50))
            mutate_towards(m, random, &entry->moments[random_below(random, entry->moment_count)]);
        else
            mutate_at_random(m, random);
    }
    try_with_repairs(s, true);
}

static void prepare_blocks(Search *s) {
    Machine *m = s->m;
    s->blocks = m->plan->blocks.at + m->routine->blocks.first;
    s->progress = ARENA_NEW(&m->function_arena, Progress, m->routine->blocks.count);
    for (uint32_t i = 0; i < m->routine->blocks.count; i++) {
        if (s->blocks[i].successors.count == 2)
            m->tested[i] =
                code_tested(m, s->blocks[i].address, s->blocks[i].address + s->blocks[i].size);
        s->progress[i].covered = !s->blocks[i].size;
    }
}

// Different inputs often shrink to the same one.
static void explain_all(Search *s) {
    Report *next = s->report;
    for (unsigned i = 0; i < MAX_COUNTEREXAMPLES && s->counterexamples[i].found; i++) {
        const Input *input = &s->counterexamples[i].input;
        counterexample_explain(&s->counterexamples[i], s->m, next);
        size_t size = offsetof(Input, cells) + input->count * sizeof(Cell);
        next->input_size = size <= sizeof next->input ? size : 0;
        memcpy(next->input, input, next->input_size);
        bool repeats = false;
        for (const Report *earlier = s->report; earlier < next; earlier++)
            repeats |=
                g_str_equal(earlier->call, next->call) && g_str_equal(earlier->given, next->given);
        if (i && !repeats)
            next[-1].has_next = true;
        next += !repeats;
    }
}

// They were found with another candidate, whose types these are not.
static void try_first_inputs(Search *s) {
    Input *input = &s->m->supply.input;
    VEC_EACH (first, s->m->plan->first_inputs) {
        memcpy(input, s->m->plan->bytes.at + first->first, first->count);
        for (uint32_t i = 0; i < input->count; i++)
            input->cells[i].shape = 0;
        try_input(s, true);
    }
}

static void conclude(Search *s) {
    Report *report = s->report;
    // An original that checks its indices stayed within bounds, so the overrun is the candidate's.
    bool guarded = s->m->plan->exact && !s->unguarded;
    if (!report->differing && s->overruns &&
        (guarded || s->m->plan->untrusted || s->telling_overruns * COMMON > report->inputs)) {
        s->counterexamples[0] = s->overrun;
        s->counterexamples[0].doubtful = true;
        report->differing = s->overruns;
        report->inputs += s->overruns;
    }
    if (report->differing) {
        report->kind = REPORT_DIFFERS;
        explain_all(s);
    } else if (report->inputs) {
        report->kind = REPORT_AGREES;
    } else if (s->unsupported) {
        g_snprintf(report->reason, sizeof report->reason, "the emulator cannot run %s",
                   s->unsupported);
    } else {
        g_snprintf(report->reason, sizeof report->reason, "no run finished: the original %s",
                   s->obstacle);
    }
}

// An exact candidate shares the original's structure, so reaching each branch shows most of its
// faults, and a large file gets little more. Any other candidate may go wrong anywhere.
static Budget budget_for(const Plan *plan, uint64_t blocks) {
    if (plan->inputs)
        return (Budget){.runs = plan->inputs,
                        .work = UINT64_MAX,
                        .explorations = plan->inputs,
                        .tries = MAX(plan->inputs / blocks, 20),
                        .boundary_tries = MAX(plan->inputs / blocks, 6)};
    if (plan->exact)
        return (Budget){.runs = 20000 + 60 * blocks,
                        .work = plan->steps + 10000 * blocks,
                        .explorations = 32 + blocks,
                        .tries = 28,
                        .boundary_tries = 4,
                        .spare = MIN(400000, 16000000 / (plan->blocks.count / 16 + 1))};
    return (Budget){.runs = 40000,
                    .work = plan->steps + 800000 + 20000 * blocks,
                    .explorations = 40000,
                    .tries = 150,
                    .boundary_tries = 60};
}

static bool goes_on(const Search *s) {
    return s->runs < s->budget.runs && s->work < s->budget.work + s->budget.spare &&
           s->doubts < MAX_DOUBTS + s->report->inputs;
}

static void search(Search *s) {
    unsigned directed = s->m->plan->exact ? 80 : 25; // percent
    for (uint64_t explored = 0, spent = 0; goes_on(s);) {
        if (s->report->differing)
            s->budget.runs = MIN(s->budget.runs, s->runs + AFTER_DIFFERENCE);
        bool is_due = explored < s->budget.explorations || !s->report->inputs;
        bool explores = is_due || spent < s->budget.spare;
        if ((!explores || random_percent(&s->random, directed)) && follow_lead(s))
            continue;
        if ((!explores || random_percent(&s->random, directed)) && probe_boundary(s))
            continue;
        if (!explores)
            return;
        uint64_t work = s->work;
        explore(s);
        explored++;
        spent += is_due ? 0 : s->work - work;
    }
}

void search_function(Machine *m, Task task, Report *reports) {
    const Plan *plan = m->plan;
    machine_assign(m, layout_routine(plan, task.original), layout_routine(plan, task.candidate));
    for (unsigned i = 0; i < MAX_COUNTEREXAMPLES; i++)
        reports[i] = (Report){.kind = REPORT_UNCHECKED};
    Search *s = ARENA_NEW(&m->function_arena, Search, 1);
    uint32_t blocks = m->routine->blocks.count;
    s->m = m;
    s->report = reports;
    s->random.state = random_mix(plan->seed) ^ task.original;
    s->steps = MIN(plan->steps, (plan->exact ? 1 : 8) * FIRST_STEPS + 4 * blocks);
    s->budget = budget_for(plan, blocks);
    s->boundaries = g_hash_table_new(NULL, NULL);
    prepare_blocks(s);
    try_first_inputs(s);
    search(s);
    conclude(s);
    g_hash_table_unref(s->boundaries);
}
