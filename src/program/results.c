// Makes one C result from the sizes that are wanted of the result registers.
#include "program/solver.h"

static void add(const Solver *solver, Prototype *prototype, unsigned index, unsigned size,
                bool is_pair) {
    Analysis *analysis = solver->analysis;
    VEC_PUSH(&analysis->arena, prototype->results,
             (Location){.reg = analysis->results[index],
                        .is_pair = is_pair,
                        .upper = analysis->results[index + is_pair],
                        .size = size,
                        .is_float = index >= analysis->first_float});
}

// A struct of up to two words, each of which must start its own to get its own register.
static void add_words(const Solver *solver, Prototype *prototype, const uint8_t *sizes) {
    const Analysis *analysis = solver->analysis;
    for (unsigned i = 0; i < analysis->first_extended; i++) {
        bool has_second = i + 1 < analysis->first_extended &&
                          solver_follows_result(solver, i + 1) && sizes[i + 1];
        if ((!sizes[i] && !has_second) || prototype->results.count == 2 ||
            (i == 1 && sizes[analysis->first_float]))
            continue;
        if (prototype->results.count)
            prototype->results.at[0].size = analysis->word;
        add(solver, prototype, i, has_second ? analysis->word : sizes[i], false);
    }
}

// The members of a struct of floats all have one type.
static void add_floats(const Solver *solver, Prototype *prototype, const uint8_t *sizes,
                       unsigned count) {
    enum { MOST_MEMBERS = 4 };
    const Analysis *analysis = solver->analysis;
    bool in_pairs = analysis->convention->float_size == 4 && (count == 2 || count > MOST_MEMBERS);
    unsigned size = in_pairs ? 8 : 4;
    for (unsigned i = 0; i < count; i++)
        size = MAX(size, sizes[analysis->first_float + i]);
    for (unsigned i = 0; i < count; i += 1 + in_pairs)
        add(solver, prototype, analysis->first_float + i, size, in_pairs);
}

// Go returns any number of values, and is never called from C, so they need not lie as C's would.
static bool returns_many(const Analysis *analysis) {
    return analysis->convention->int_results.count > 2;
}

void solver_add_results(const Solver *solver, Prototype *prototype, const uint8_t *sizes) {
    const Analysis *analysis = solver->analysis;
    unsigned extended = count_used(sizes, analysis->first_extended, analysis->upper_half);
    unsigned floats = count_used(sizes, analysis->first_float, analysis->first_extended);
    for (unsigned i = 0; returns_many(analysis) && i < analysis->first_extended; i++)
        if (sizes[i])
            add(solver, prototype, i, sizes[i], false);
    if (returns_many(analysis))
        return;
    // In a struct, the upper half of the first float's register holds nothing.
    if (count_used(sizes, analysis->upper_half, analysis->result_count) && floats < 2 &&
        !extended && (analysis->convention->structs != STRUCTS_BY_WORD || !sizes[0])) {
        add(solver, prototype, analysis->first_float, 16, true);
        prototype->results.at->upper = analysis->results[analysis->upper_half];
        return;
    }
    for (unsigned i = analysis->first_extended; i < analysis->first_extended + extended; i++)
        add(solver, prototype, i, extended > 1 ? LONG_DOUBLE : sizes[i], false);
    if (extended)
        return;
    // As with arguments, where both are wanted the float is a lane that holds nothing.
    if (analysis->convention->shares_positions && sizes[0])
        add(solver, prototype, 0, sizes[0], false);
    else if (floats && analysis->convention->structs != STRUCTS_BY_WORD)
        add_floats(solver, prototype, sizes, floats);
    else if (analysis->word == 4 && sizes[1])
        add(solver, prototype, 0, 8, true);
    else
        add_words(solver, prototype, sizes);
}

// Whether C can return all of these at once.
static bool can_return(const Analysis *analysis, const uint8_t *sizes) {
    unsigned ints = 0, floats = 0;
    for (unsigned i = 0; i < analysis->upper_half; i++)
        *(i < analysis->first_float ? &ints : &floats) += sizes[i] != 0;
    if (returns_many(analysis))
        return true;
    return analysis->convention->structs == STRUCTS_BY_WORD ? ints + floats <= 2 : !ints || !floats;
}

void solver_make_results(const Solver *solver, uint32_t function) {
    const Analysis *analysis = solver->analysis;
    Facts *facts = &solver->facts[function];
    uint8_t *sizes = facts->results;
    const Function *code = &analysis->program->functions.at[function];
    if (analysis->convention->private_floats.count && (code->exported || code->address_taken))
        sizes[analysis->first_float] = facts->used_results[analysis->first_float] = 0;
    // What is used comes before what is guessed.
    if (count_used(facts->used_results, analysis->upper_half, analysis->result_count))
        memcpy(sizes, facts->used_results, sizeof facts->results);
    bool uses_floats =
        count_used(facts->used_results, analysis->first_float, analysis->result_count);
    bool keeps_floats = uses_floats && analysis->convention->structs != STRUCTS_BY_WORD &&
                        !analysis->convention->shares_positions;
    for (unsigned i = analysis->result_count;
         i-- > 0 && !keeps_floats && !can_return(analysis, sizes);)
        sizes[i] = facts->used_results[i] ? sizes[i] : 0;
    // Where the x87 stack holds any float, the code shows which.
    unsigned first = analysis->first_extended;
    if (!analysis->convention->float_results.count && first < analysis->result_count &&
        sizes[first])
        sizes[first] = facts->yields[first] ? facts->yields[first] : LONG_DOUBLE;
    solver_add_results(solver, &body_of(solver, function)->prototype, sizes);
}
