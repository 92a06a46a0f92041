#include "emulate/counterexample.h"

#include "emulate/explain.h"

enum {
    SHRINKS = 400,         // runs spent on one counterexample
    SHRINK_WORK = 1 << 21, // and blocks
    FRAME_SLACK = 64,      // saved registers and padding
    MAX_ENLARGED = 200,
    LONGEST_STEP = 1000, // blocks of C for one of the original, as for a run of CRC instructions
    HANDFUL = 5,
    MODEST = 1 << 10,
};

// With 4-byte pointers, a large number may look like one.
static bool is_pointer(const Machine *m, const Cell *cell) {
    ShapeKind kind = m->plan->shapes.at[cell->shape].kind;
    return in_objects(cell->value) &&
           (m->plan->exact || kind == SHAPE_UNKNOWN || kind == SHAPE_POINTER);
}

// An optimiser can replace a loop by a formula, and widen an index that would overflow. So an
// endless run or a wild index counts only on small numbers.
static bool is_below(const Machine *m, double limit) {
    const Input *input = &m->supply.input;
    for (const Cell *cell = input->cells; cell < input->cells + input->count; cell++) {
        ShapeKind kind = m->plan->shapes.at[cell->shape].kind;
        double size = kind == SHAPE_FLOAT ? value_to_double(cell->value, cell->size)
                                          : (double)bits_signed(cell->value, cell->size);
        // A real callee seldom gives a count below -1.
        if (cell->used && space_of(cell->address) == SPACE_CALLS && size < -1)
            return false;
        if (cell->used && !is_pointer(m, cell) && !(ABS(size) < limit))
            return false;
    }
    return true;
}

// No sound function is overrun by a handful of small values.
static bool is_tiny(const Machine *m) {
    const Input *input = &m->supply.input;
    unsigned count = 0;
    for (const Cell *cell = input->cells; cell < input->cells + input->count; cell++)
        count += cell->used && cell->value && !is_pointer(m, cell);
    return count <= HANDFUL && is_below(m, MODEST);
}

static uint64_t patience(const Machine *m) {
    return m->plan->steps;
}

static bool has_comparison(const Trace *trace, uint64_t a, uint64_t b) {
    for (uint32_t i = 0; i < MIN(trace->comparison_count, TRACE_COMPARISONS); i++)
        if (trace->comparisons[i].size == 4 && trace->comparisons[i].a == a &&
            trace->comparisons[i].b == b)
            return true;
    return false;
}

// Whether the sides parted over an offset that only a made-up va_list can have. x86-64's counts up
// through the saved registers, and compilers differ on the offsets between the last and the end.
static bool has_impossible_list(const Machine *m) {
    const Plan *plan = m->plan;
    unsigned end = 0;
    for (Bank bank = BANK_INT; plan->model.va_list_size > layout.word && bank <= BANK_FLOAT;
         bank++) {
        end += plan->arguments[bank].count * plan->strides[bank];
        unsigned last = end - plan->strides[bank];
        for (unsigned offset = last + 1; offset < end; offset++)
            if (has_comparison(&m->trace, offset, last) &&
                has_comparison(&m->trace, offset, end - 1))
                return true;
    }
    return false;
}

// Whether the last run's difference counts.
static bool is_real(Machine *m, uint64_t steps, bool again) {
    Difference difference;
    if (m->plan->exact && has_impossible_list(m))
        return false;
    bool endless = m->copy.stop == STOP_TOO_LONG;
    bool wild =
        m->copy.stop == STOP_FAULT &&
        (in_inputs(m->copy.fault_address) || (layout.word == 4 && in_heap(m->copy.fault_address)));
    if ((endless || wild) && !m->plan->exact && !is_below(m, MODEST))
        return false;
    if (endless && again &&
        trial_paired(m, steps, 10 * patience(m) + LONGEST_STEP * m->original.steps, &difference) !=
            OUTCOME_DIFFERENT)
        return false;
    return trial_is_defined(m, steps);
}

bool counterexample_is_doubtful(Machine *m, uint64_t steps) {
    if (m->plan->exact)
        return trial_overruns(m, steps) && (m->copy.unguarded || !is_below(m, HANDFUL));
    // An original with a much larger frame may well have room for what the candidate has not.
    return m->copy.undefined && m->original.deepest <= m->copy.deepest + FRAME_SLACK && !is_tiny(m);
}

bool counterexample_is_unguarded(Machine *m, uint64_t steps) {
    Input *input = &m->supply.input;
    g_autofree Input *kept = g_memdup2(input, sizeof *input);
    bool smashed = false;
    for (uint32_t i = 0; i < MIN(kept->count, MAX_ENLARGED) && !smashed; i++) {
        if (!kept->cells[i].used || in_objects(kept->cells[i].value))
            continue;
        input->cells[i].value = (kept->cells[i].value + (kept->cells[i].size > 1 ? 2000 : 100)) &
                                bits_mask(kept->cells[i].size);
        trial_alone(m, 16 * steps);
        smashed = m->original.smashed;
        input_copy(input, kept);
    }
    return smashed;
}

bool counterexample_offer(Counterexample *counterexample, Machine *m, uint64_t steps) {
    if (!is_real(m, steps, !counterexample->found))
        return false;
    if (!counterexample->found) {
        counterexample->found = true;
        counterexample->steps = steps;
        input_copy(&counterexample->input, &m->supply.input);
    }
    return true;
}

typedef struct {
    Counterexample *best;
    Machine *m;
    bool endless; // the candidate is, so a smaller input on which it is merely slow would not do
    bool doubtful;
    unsigned runs;
    uint64_t work;
} Shrinker;

// Keeps the supply's input if it too shows a difference, and is no longer.
static bool accept(Shrinker *s) {
    Machine *m = s->m;
    Difference difference;
    Outcome outcome =
        trial_paired(m, s->best->steps, s->endless ? patience(m) : s->best->steps, &difference);
    s->runs++;
    s->work += m->original.steps + m->copy.steps;
    if (outcome != OUTCOME_DIFFERENT ||
        (!s->doubtful && counterexample_is_doubtful(m, s->best->steps)) ||
        (m->copy.stop == STOP_TOO_LONG && !s->endless))
        return false;
    Input *input = &m->supply.input;
    input_drop_unused(input);
    Input *shown = g_memdup2(input, sizeof *input);
    bool better = input->count <= s->best->input.count && is_real(m, s->best->steps, false);
    if (better)
        input_copy(&s->best->input, shown);
    g_free(shown);
    return better;
}

static bool try_value(Shrinker *s, uint32_t index, uint64_t value) {
    Input *input = &s->m->supply.input;
    input_copy(input, &s->best->input);
    if (s->runs > SHRINKS || s->work > SHRINK_WORK || input->cells[index].value == value)
        return false;
    input->cells[index].value = value;
    return accept(s);
}

static void shrink_cell(Shrinker *s, uint32_t index) {
    const Plan *plan = s->m->plan;
    Cell cell = s->best->input.cells[index];
    const Shape *shape = &plan->shapes.at[cell.shape];
    if (!cell.value || (shape->kind == SHAPE_POINTER && !plan->exact) || try_value(s, index, 0))
        return;
    if (shape->kind == SHAPE_FLOAT) {
        try_value(s, index, value_from_double(1, cell.size));
    } else if (cell.size == 1 && shape->is_signed) {
        try_value(s, index, 'a');
    } else if (!is_pointer(s->m, &cell) && cell.value != 1 && !try_value(s, index, 1)) {
        for (int64_t value = bits_signed(cell.value, cell.size) / 2;
             value && index < s->best->input.count &&
             s->best->input.cells[index].address == cell.address &&
             try_value(s, index, value & bits_mask(cell.size));)
            value /= 2;
    }
}

void counterexample_explain(Counterexample *counterexample, Machine *m, Report *report) {
    Input *input = &m->supply.input;
    Difference difference;
    input_copy(input, &counterexample->input);
    trial_paired(m, counterexample->steps, patience(m), &difference);
    Shrinker s = {counterexample, m, .endless = m->copy.stop == STOP_TOO_LONG,
                  .doubtful = counterexample->doubtful};
    accept(&s);
    if (counterexample->input.meddling) {
        input_copy(input, &counterexample->input);
        input->meddling = false;
        accept(&s);
    }
    for (uint32_t i = 0; i < counterexample->input.count; i++)
        shrink_cell(&s, i);
    input_copy(input, &counterexample->input);
    bool needs_leftovers = trial_needs_leftovers(m, counterexample->steps);
    input_copy(input, &counterexample->input);
    trial_paired(m, counterexample->steps, patience(m), &difference);
    m->copy.undefined |= counterexample->doubtful;
    explain_difference(m, &difference, needs_leftovers, report);
}
