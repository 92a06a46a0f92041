#include "emulate/trial.h"

#include "emulate/model.h"

enum {
    CALL_STEPS = 8,    // what a call costs, in blocks
    SLOWDOWN = 40,     // how many blocks unoptimised code may need for one of the original's
    LONGEST_TRAP = 4,  // in bytes
    MEDDLED_READS = 6, // how many of the latest reads a callee may change
};

static const Environment usual = {.poison = 0xa5};

typedef struct {
    Machine *m;
    Side *other; // NULL if the original runs alone
    uint64_t patience;
    uint32_t first_read, last_read; // those that the original made since its last call
} Trial;

static void start(Machine *m, Side *side, Environment environment, uint64_t limit) {
    machine_start(m, side, environment);
    side->limit = limit;
    frame_enter(m, side->is_candidate ? m->candidate->address : m->routine->address);
}

static bool pops_rightly(const Machine *m, const Side *side) {
    const Signature *signature = &m->candidate->signature;
    // Only the callee of a tail call knows what it would have popped.
    if (!side->is_candidate)
        return side->left_by_jump || side->popped == m->routine->pops ||
               side->popped == signature->pops;
    return side->popped == (signature->is_private || m->original.left_by_jump ? signature->pops
                                                                              : m->original.popped);
}

static bool is_parameter(const Machine *m, unsigned reg) {
    const Plan *plan = m->plan;
    SPAN_EACH (place, plan->places, m->candidate->signature.parameters)
        if (place->moved && place->original.bank == BANK_INT &&
            plan->arguments[BANK_INT].at[place->original.offset / layout.word] == reg)
            return true;
    return false;
}

// A function that has written over its saved registers has left its contract.
static void check_return(Machine *m) {
    Side *side = m->side;
    side->popped =
        machine_get(m, m->cpu->stack_pointer) - side->top - m->plan->convention.return_address;
    bool intact = pops_rightly(m, side);
    for (unsigned i = 0; i < m->preserved.count; i++)
        intact &= machine_get(m, m->preserved.at[i]) == side->preserved[i] ||
                  is_parameter(m, m->preserved.at[i]);
    side->smashed = !intact;
    if (!intact)
        machine_stop(m, STOP_FAULT, "does not restore its caller's registers");
}

static void advance(Machine *m) {
    model_advance(m);
    frame_forget_leftovers(m);
    if (m->side->stop == STOP_RETURN)
        check_return(m);
}

static bool comes_back(const Machine *m, const Routine *callee) {
    const Block *block = machine_block_ending(m, m->original.link);
    return !(callee && callee->no_return) && !(block && block->no_return);
}

// That is an end like any other, which exact C must come to as well.
static bool is_meant_to_trap(const Machine *m) {
    const Side *side = &m->original;
    if (!side->trapped || !m->plan->exact)
        return false;
    SPAN_EACH (block, m->plan->blocks, m->routine->blocks)
        if (block->traps && block->size && side->fault_address - block->address <= block->size &&
            block->address + block->size - side->fault_address <= LONGEST_TRAP)
            return true;
    return false;
}

// An answer belongs to the place of the call, so that it survives changes to the rest of the input.
static uint64_t next_key(Machine *m) {
    const Side *side = &m->original;
    VEC_EACH (site, m->sites)
        if (site->block == side->block)
            return call_key(site->block, site->count++);
    VEC_PUSH(&m->arena, m->sites, (CallSite){side->block, side->pc, 1});
    return call_key(side->block, 0);
}

// An object in the room above the return address may have saved registers as its neighbours.
static void forget_object(Machine *m, Side *side, const Escape *escape) {
    uint64_t start = side_escape_start(side, escape), end = start + escape->size;
    uint64_t below = side->is_candidate ? end : CLAMP(side->top, start, end);
    memory_forget(&side->memory, start, below - start);
    for (uint64_t at = below; at < end; at += layout.word)
        if (at == start || !memory_has(&side->memory, at) ||
            machine_peek(m, side, at, layout.word) != poison_word(side))
            memory_forget(&side->memory, at, MIN(layout.word, end - at));
}

// The callee writes all over each object on the stack that it is given: what is read there next
// comes from the input.
static void fill_objects(Trial *trial, const Routine *callee, uint64_t key) {
    Machine *m = trial->m;
    const Plan *plan = m->plan;
    Argument arguments[MAX_ARGUMENTS];
    unsigned count = compare_arguments(m, callee, arguments);
    for (const Argument *argument = arguments; argument < arguments + count; argument++) {
        uint64_t address = argument->size == layout.word
                               ? frame_get(m, &m->original, &argument->place, 0, layout.word)
                               : 0;
        if (!in_stack(address))
            continue;
        Escape *escape = compare_escape(m, address);
        m->lowest_escape = MIN(m->lowest_escape, (int64_t)(address - m->original.top));
        if (!escape || !escape->sized || !plan->exact ||
            plan->shapes.at[argument->place.shape].is_const)
            continue;
        m->lowest_escape = MIN(m->lowest_escape, escape->offset);
        escape->fill = random_mix(key) >> 40;
        escape->filled_at = m->original.steps;
        forget_object(m, &m->original, escape);
        if (trial->other)
            forget_object(m, trial->other, escape);
    }
    VEC_EACH (escape, m->escapes)
        m->lowest_escape = MIN(m->lowest_escape, escape->offset);
}

// A callee may change any memory. Changing what was just read shows a load that has been moved
// across the call, and ends the loops that wait for the callee to do something.
static void meddle(Trial *trial, uint64_t key) {
    Machine *m = trial->m;
    const Supply *supply = &m->supply;
    uint32_t count = MIN(trial->last_read - trial->first_read, MEDDLED_READS);
    for (uint32_t i = trial->last_read - count; i < trial->last_read; i++) {
        const Cell *cell = &supply->input.cells[supply->reads[i % INPUT_READS]];
        uint64_t hash = random_mix(supply->input.seed ^ key ^ random_mix(cell->address));
        if (space_of(cell->address) != SPACE_MEMORY || hash % 2 ||
            cell->address == m->plan->standard_output || layout_region(m->plan, cell->value))
            continue;
        uint64_t value = hash / 2 % 4 == 0         ? 0
                         : in_objects(cell->value) ? value_pointer(hash >> 8)
                                                   : cell->value ^ (1 + hash / 8 % 3);
        machine_store(m, cell->address, cell->size, value);
    }
}

static void answer(Trial *trial, Side *side, const Routine *callee, uint64_t key) {
    Machine *m = trial->m;
    machine_select(m, side);
    if (m->supply.input.meddling && m->plan->exact && !(callee && callee->is_pure))
        meddle(trial, key);
    frame_answer(m, callee, key);
}

static Outcome run(Trial *trial, Environment environment, uint64_t steps, Difference *difference) {
    Machine *m = trial->m;
    Side *original = &m->original, *other = trial->other;
    const Routine *callee = NULL;
    uint64_t key = 0;
    start(m, original, usual, steps);
    for (bool first = true;; first = false) {
        uint32_t first_read = m->supply.read_count;
        advance(m);
        uint32_t last_read = m->supply.read_count;
        if (original->stop > STOP_RETURN && !is_meant_to_trap(m))
            return OUTCOME_DROPPED;
        if (other) {
            if (first)
                start(m, other, environment, 0);
            else
                answer(trial, other, callee, key);
            other->limit = original->steps * SLOWDOWN + trial->patience;
            advance(m);
            if (other->stop == STOP_UNSUPPORTED)
                return OUTCOME_DROPPED;
            if (!compare_sides(m, difference))
                return OUTCOME_DIFFERENT;
        }
        callee = layout_routine(m->plan, original->pc);
        // Any callee might end the program, so a loop of calls may be left at one.
        original->steps += CALL_STEPS;
        if (original->stop != STOP_CALL || !comes_back(m, callee) || original->steps > steps / 2)
            return OUTCOME_SAME;
        key = next_key(m);
        fill_objects(trial, callee, key);
        trial->first_read = first_read;
        trial->last_read = last_read;
        answer(trial, original, callee, key);
    }
}

Outcome trial_alone(Machine *m, uint64_t steps) {
    machine_begin(m);
    return run(&(Trial){.m = m}, usual, steps, NULL);
}

Outcome trial_paired(Machine *m, uint64_t steps, uint64_t patience, Difference *difference) {
    machine_begin(m);
    m->copy.is_candidate = true;
    return run(&(Trial){.m = m, .other = &m->copy, .patience = patience}, usual, steps, difference);
}

bool trial_overruns(Machine *m, uint64_t steps) {
    Difference difference;
    machine_begin(m);
    m->strict = m->copy.is_candidate = true;
    run(&(Trial){.m = m, .other = &m->copy, .patience = steps}, usual, steps, &difference);
    return m->copy.undefined || m->copy.smashed;
}

static bool matches_itself(Machine *m, uint64_t steps, Environment environment) {
    Difference difference;
    machine_begin(m);
    m->strict = true;
    return run(&(Trial){.m = m, .other = &m->copy}, environment, steps, &difference) ==
           OUTCOME_SAME;
}

bool trial_is_defined(Machine *m, uint64_t steps) {
    return matches_itself(m, steps, (Environment){.poison = 0, .shift = 0x1230}) &&
           matches_itself(m, steps, (Environment){.poison = 0x5a, .shift = 0x450});
}

bool trial_needs_leftovers(Machine *m, uint64_t steps) {
    for (uint64_t salt = 1; salt <= 3; salt++)
        if (!matches_itself(m, steps, (Environment){.poison = usual.poison, .salt = salt << 62}))
            return true;
    return false;
}
