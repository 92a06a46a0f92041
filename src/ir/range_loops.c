// Finds how often a loop turns, and gives it back the counter that the compiler replaced.
//
//     if (n > 0)                                             if (n > 0)
//         p = a; do *p = 0; while (++p != a + zext(n));          i = 0; do a[i] = 0; while (++i <
//         n);
#include "ir/facts.h"

enum {
    MOST_STEPPERS = 12,
    MOST_LATCHES = 8,
    MOST_TESTS = 8,     // of those that every turn passes
    LONGEST_CLIMB = 32, // in dominators, from a latch
    MOST_INDEXINGS = 5, // past this many uses, a pointer reads better than an index
    LARGEST_STEP = 4096,
    TALLY_STEPS = 16,
};

// A phi that is `start + step * turn`.
typedef struct {
    IrRef phi, start;
    int64_t step;
    int uses; // other than to step it and to end the loop
    bool tested;
} Stepper;

// A comparison, as it holds when the loop goes on.
typedef struct {
    IrOp op;
    IrRef a, b;
    IrRef condition;
    bool truth;
    uint32_t block;
} Test;

typedef struct {
    uint32_t from, to;
} Edge;

typedef struct {
    Facts *facts;
    uint32_t header;
    IrRef first; // whatever is computed from earlier nodes alone is the same in every turn
    unsigned stepper_count, latch_count, back_edges;
    Stepper steppers[MOST_STEPPERS];
    Edge latches[MOST_LATCHES]; // each turn but the last takes one of these
    Test tests[MOST_LATCHES];   // the one that ends the loop, for each latch
    Form last;                  // no turn is later than this, counting from 0
    bool is_exact;              // and the test fails in just that turn
} Loop;

typedef struct {
    Stepper *stepper; // NULL for a new one
    Form start;
    int step; // 1 or -1
    Reading reading;
    IrRef phi;
} Counter;

static bool add_latch(Loop *loop, uint32_t from, uint32_t to) {
    if (loop->latch_count == MOST_LATCHES)
        return false;
    loop->latches[loop->latch_count++] = (Edge){from, to};
    return true;
}

// Whether the block does nothing but gather a few branches, which may each be a copy of the test.
static bool gathers_tests(const IrFunc *f, uint32_t index) {
    const IrBlock *block = &f->blocks.at[index];
    if (ir_op(f, block->exit) != IR_GOTO || block->predecessors.count > MOST_LATCHES / 2)
        return false;
    VEC_EACH (from, block->predecessors)
        if (*from >= index || ir_op(f, f->blocks.at[*from].exit) != IR_BRANCH)
            return false;
    return true;
}

static bool find_latches(Loop *loop) {
    const IrFunc *f = loop->facts->f;
    bool fits = true;
    VEC_EACH (from, f->blocks.at[loop->header].predecessors) {
        if (*from < loop->header)
            continue;
        if (!fits || ir_common_dominator(f, *from, loop->header) != loop->header)
            return false;
        loop->back_edges++;
        if (gathers_tests(f, *from))
            VEC_EACH (before, f->blocks.at[*from].predecessors)
                fits &= add_latch(loop, *before, *from);
        else
            fits = add_latch(loop, *from, loop->header);
    }
    return fits && loop->latch_count;
}

static void find_stepper(Loop *loop, IrRef phi, const uint32_t *uses) {
    const IrFunc *f = loop->facts->f;
    const Indices *predecessors = &f->blocks.at[loop->header].predecessors;
    IrRef inputs[2] = {0}, base = 0;
    uint64_t step = 0;
    unsigned size = ir_size(f, phi);
    if ((size != 4 && size != 8) || loop->stepper_count == MOST_STEPPERS)
        return;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef *input = &inputs[predecessors->at[i] >= loop->header];
        if (*input && *input != ir_list(f, phi)[i])
            return;
        *input = ir_list(f, phi)[i];
    }
    if (!fold_match(f, inputs[1], IR_ADD, &base, &step) || base != phi ||
        ((step + LARGEST_STEP) & bits_mask(size)) > 2 * LARGEST_STEP)
        return;
    int others = (int)(uses[phi] + uses[inputs[1]] - 1 - loop->back_edges);
    loop->steppers[loop->stepper_count++] =
        (Stepper){phi, inputs[0], bits_signed(step, size), others, false};
    facts_note(loop->facts, phi)->steps = true;
}

// Adds the comparison that takes block `from` to `to`, if there is one.
static unsigned add_test(const IrFunc *f, uint32_t from, uint32_t to, Test *test) {
    const IrBlock *block = &f->blocks.at[from];
    if (ir_op(f, block->exit) != IR_BRANCH)
        return 0;
    IrRef condition = f->nodes[block->exit].a;
    IrNode node = ir_node(f, condition);
    bool truth = block->successors.at[0] == to;
    if (node.op < IR_EQ || node.op > IR_SLE || (node.op <= IR_NE && (node.op == IR_NE) != truth) ||
        (ir_size(f, node.a) != 4 && ir_size(f, node.a) != 8))
        return 0;
    static const IrOp opposites[] = {IR_NE, IR_EQ, IR_ULE, IR_ULT, IR_SLE, IR_SLT};
    IrOp op = truth ? node.op : opposites[node.op - IR_EQ];
    bool swap = op == IR_NE ? node.a > node.b : !truth;
    *test = (Test){op, node.in[swap], node.in[!swap], condition, truth, from};
    return 1;
}

// The comparisons that hold whenever the edge is taken, the last first.
static unsigned tests_before(const Loop *loop, Edge edge, Test *tests) {
    const IrFunc *f = loop->facts->f;
    uint32_t latch = edge.from;
    unsigned count = add_test(f, latch, edge.to, tests);
    for (unsigned i = 0; i < LONGEST_CLIMB && latch != loop->header && count < MOST_TESTS; i++) {
        const IrBlock *block = &f->blocks.at[latch];
        unsigned entries = 0;
        VEC_EACH (from, block->predecessors)
            entries += *from < latch || ir_common_dominator(f, *from, latch) != latch;
        if (entries == 1)
            count += add_test(f, block->dominator, latch, &tests[count]);
        latch = block->dominator;
    }
    return count;
}

static bool guards_every_latch(Loop *loop, Test test) {
    loop->tests[0] = test;
    for (unsigned i = 1; i < loop->latch_count; i++) {
        Test tests[MOST_TESTS];
        unsigned count = tests_before(loop, loop->latches[i], tests), at = 0;
        while (at < count &&
               (tests[at].op != test.op || tests[at].a != test.a || tests[at].b != test.b))
            at++;
        if (at == count)
            return false;
        loop->tests[i] = tests[at];
    }
    return true;
}

// Reads `ref` as the result, plus `*step` times the turn, in its own size.
static Form at_first_turn(Loop *loop, IrRef ref, int64_t *step) {
    Facts *facts = loop->facts;
    unsigned size = ir_size(facts->f, ref);
    Form form = form_congruent(facts, ref, size), first = {.constant = form.constant};
    *step = 0;
    for (unsigned i = 0; i < form.count; i++) {
        Atom atom = form.atoms[i];
        Form part = form_atom(atom.ref, atom.is_unsigned);
        part.failed = facts_note(facts, atom.ref)->latest >= loop->first;
        for (Stepper *s = loop->steppers; s < loop->steppers + loop->stepper_count; s++) {
            if (s->phi != atom.ref || ir_size(facts->f, s->phi) < size)
                continue;
            part = form_congruent(facts, s->start, size);
            *step += s->step * atom.factor;
            s->tested = true;
        }
        first = form_plus(facts, first, &part, atom.factor);
    }
    first.constant = bits_signed((uint64_t)first.constant, size);
    return first;
}

// A pointer that is wanted after its loop would have to be computed anew there.
static bool is_walker(Facts *facts, IrRef phi) {
    const Note *note = facts_note(facts, phi);
    return ir_size(facts->f, phi) == 8 || (note->is_address && !note->is_left);
}

// In 32 bits, `n * 4` may wrap for all that is known of n, so the turns are not n but what is left
// of that product. That is long to print, and so only worth it where it saves several pointers.
static bool count_wrapped(Loop *loop, const Form *gap, uint64_t step) {
    IrFunc *f = loop->facts->f;
    unsigned pointers = 0;
    for (Stepper *s = loop->steppers; s < loop->steppers + loop->stepper_count; s++)
        if (ir_size(f, s->phi) == 4 && is_walker(loop->facts, s->phi) && s->uses <= MOST_INDEXINGS)
            pointers++;
        else if (s->tested)
            return false;
    Form steps = form_divided(*gap, (int64_t)step);
    if (pointers < 2 || step < 2 || !bits_is_power_of_two(step) || steps.failed)
        return false;
    IrRef turns = ir_binary_const(f, IR_AND, form_build(f, &steps, 4), UINT32_MAX / step);
    loop->last = form_exact(loop->facts, turns, false);
    return loop->is_exact = true;
}

// The two sides first meet in the turn that closes their gap, if that needs no wrapping.
static bool count_until_equal(Loop *loop, Test test) {
    Facts *facts = loop->facts;
    unsigned size = ir_size(facts->f, test.a);
    int64_t step = 0, other = 0;
    Form a = at_first_turn(loop, test.a, &step);
    Form gap = form_plus(facts, at_first_turn(loop, test.b, &other), &a, -1);
    step -= other;
    if (!step)
        return false;
    gap = form_plus(facts, (Form){0}, &gap, step > 0 ? 1 : -1);
    if (!facts_fit(facts, &gap, (Reading){size, true})) {
        bool is_plain = gap.count == 1 && ir_size(facts->f, gap.atoms[0].ref) == size;
        gap.atoms[0].is_unsigned |= is_plain;
        if (!is_plain || !facts_fit(facts, &gap, (Reading){size, true}))
            return size == 4 && count_wrapped(loop, &gap, llabs(step));
    }
    loop->last = form_divided(gap, llabs(step));
    loop->is_exact = true;
    return !loop->last.failed;
}

// A side that moves by one toward the other can't pass it, or so wrap.
static bool count_while_less(Loop *loop, Test test, bool rises) {
    Facts *facts = loop->facts;
    Reading reading = {ir_size(facts->f, test.a), test.op <= IR_ULE};
    IrRef moving = rises ? test.a : test.b, fixed = rises ? test.b : test.a;
    int64_t step = 0, direction = rises ? 1 : -1;
    Form start = at_first_turn(loop, moving, &step);
    if (step != direction || !facts_fit(facts, &start, reading))
        return false;
    Form end = form_exact(facts, fixed, reading.is_unsigned);
    if (test.op == IR_ULE || test.op == IR_SLE) {
        end.constant += direction;
        if (!facts_fit(facts, &end, reading))
            return false;
    }
    Form gap = form_plus(facts, end, &start, -1);
    loop->last = form_plus(facts, (Form){0}, &gap, direction);
    loop->is_exact =
        facts_note(facts, fixed)->latest < loop->first && facts_prove(facts, &loop->last);
    if (!loop->is_exact) {
        Int128 room = rises ? reading_most(reading) : -reading_least(reading);
        loop->last = form_plus(facts, (Form){.constant = room}, &start, -direction);
    }
    return true;
}

static bool count_turns(Loop *loop) {
    Test tests[MOST_TESTS];
    unsigned count = tests_before(loop, loop->latches[0], tests);
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < loop->stepper_count; j++)
            loop->steppers[j].tested = false;
        Test test = tests[i];
        bool counted = test.op == IR_NE ? count_until_equal(loop, test)
                                        : count_while_less(loop, test, true) ||
                                              count_while_less(loop, test, false);
        if (counted && guards_every_latch(loop, test))
            return true;
    }
    return false;
}

// The counter's value in the last turn, and `more` steps on.
static Form end_of(const Loop *loop, const Counter *counter, int more) {
    return form_offset(form_plus(loop->facts, counter->start, &loop->last, counter->step),
                       more * counter->step);
}

static bool stays_within(const Loop *loop, const Counter *counter, int more) {
    Form end = end_of(loop, counter, more);
    return facts_fit(loop->facts, &counter->start, counter->reading) &&
           facts_fit(loop->facts, &end, counter->reading);
}

// Gives the counter the plainest type that holds it; if one does, also its value after the loop.
static bool choose_reading(const Loop *loop, Counter *counter) {
    static const Reading readings[] = {{4, false}, {8, false}, {8, true}};
    unsigned size = counter->stepper ? ir_size(loop->facts->f, counter->stepper->phi) : 8;
    for (int more = loop->is_exact; more >= 0; more--) {
        for (unsigned i = 0; i < G_N_ELEMENTS(readings) && readings[i].size <= size; i++) {
            counter->reading = readings[i];
            if (stays_within(loop, counter, more))
                return true;
        }
    }
    return false;
}

// Whether it is made of constants, counters and narrow integers, as no pointer is.
static bool is_number(Facts *facts, const Form *form) {
    for (unsigned i = 0; i < form->count; i++)
        if (ir_size(facts->f, form->atoms[i].ref) > 4 &&
            !facts_note(facts, form->atoms[i].ref)->steps)
            return false;
    return true;
}

static int merit(const Counter *counter) {
    return (counter->step > 0) * 4 + (counter->start.count == 0) * 2 + !counter->start.constant;
}

// The best of the loop's own counters, among those with `least_uses`.
static bool choose_old_counter(Loop *loop, int least_uses, Counter *best) {
    for (Stepper *s = loop->steppers; s < loop->steppers + loop->stepper_count; s++) {
        if (llabs(s->step) != 1 || s->uses - s->tested < least_uses ||
            (facts_note(loop->facts, s->phi)->is_address && loop->tests[0].op == IR_NE))
            continue;
        Counter counter = {s, form_exact(loop->facts, s->start, false), (int)s->step, {0}, 0};
        if (is_number(loop->facts, &counter.start) && choose_reading(loop, &counter) &&
            (!best->stepper || merit(&counter) > merit(best)))
            *best = counter;
    }
    return best->stepper;
}

static Int128 distance(Int128 value) {
    return value < 0 ? -value : value;
}

// Whether this term of a pointer's start is surely not the base.
static bool is_index(Facts *facts, Atom atom) {
    const Note *note = facts_note(facts, atom.ref);
    return ir_size(facts->f, atom.ref) < facts->f->pointer_size ||
           (facts->f->pointer_size == 4 &&
            (atom.factor != 1 || (note->steps && !note->is_address)));
}

// A pointer that starts at `base + k * size` walks the indices from k.
static bool choose_new_counter(Loop *loop, const Stepper *walker, Counter *counter) {
    Facts *facts = loop->facts;
    Form start = form_congruent(facts, walker->start, ir_size(facts->f, walker->phi)), index = {0};
    for (unsigned i = 0; i < start.count; i++)
        if (is_walker(facts, walker->phi) ? is_index(facts, start.atoms[i])
                                          : ir_size(facts->f, start.atoms[i].ref) <= 4)
            index.atoms[index.count++] = start.atoms[i];
    *counter = (Counter){.start = form_divided(index, llabs(walker->step)),
                         .step = walker->step > 0 ? 1 : -1};
    Int128 offset = start.constant / llabs(walker->step);
    Int128 rest = end_of(loop, counter, counter->step > 0).constant;
    if (distance(rest + offset) <= distance(rest))
        counter->start.constant = offset;
    if (!(counter->step > 0 || counter->start.count || offset) || !choose_reading(loop, counter)) {
        *counter = (Counter){.step = 1};
        if (!choose_reading(loop, counter))
            return false;
    }
    // A wider counter than the loop's own is no plainer.
    return counter->reading.size <= ir_size(facts->f, walker->phi);
}

static IrRef new_phi(const Loop *loop, const Counter *counter) {
    IrFunc *f = loop->facts->f;
    IrRef start = form_build(f, &counter->start, counter->reading.size);
    IrRef phi = ir_phi(f, loop->header, counter->reading.size);
    *facts_note(loop->facts, phi) = (Note){.latest = loop->first, .steps = true};
    IrRef next = ir_binary_const(f, IR_ADD, phi, counter->step);
    const Indices *predecessors = &f->blocks.at[loop->header].predecessors;
    for (uint32_t i = 0; i < predecessors->count; i++)
        ir_list(f, phi)[i] = predecessors->at[i] < loop->header ? start : next;
    return phi;
}

static void learn_range(const Loop *loop, const Counter *counter) {
    Facts *facts = loop->facts;
    Form value = form_atom(counter->phi, counter->reading.is_unsigned);
    Form moved = form_plus(facts, value, &counter->start, -1);
    Form turn = form_plus(facts, (Form){0}, &moved, counter->step);
    Form left = form_plus(facts, loop->last, &turn, -1);
    facts_add(facts, &turn);
    facts_add(facts, &left);
}

// Whether `ref` is `tally`, one more than that, or 0.
static bool keeps_tally(const Loop *loop, IrRef ref, IrRef tally, int *steps) {
    const IrFunc *f = loop->facts->f;
    const IrNode *node = &f->nodes[ref];
    if (ref == tally || ir_is_const(f, ref, 0) ||
        (node->op == IR_ADD && node->a == tally && ir_is_const(f, node->b, 1)))
        return true;
    if (node->op != IR_SELECT && (node->op != IR_PHI || node->imm <= loop->header))
        return false;
    for (uint32_t i = node->op == IR_SELECT; i < ir_operand_count(node); i++)
        if (--*steps < 0 || !keeps_tally(loop, ir_operand(f, node, i), tally, steps))
            return false;
    return true;
}

// What counts some of the turns, from 0, is no more than their number.
static void learn_tally(const Loop *loop, IrRef phi) {
    Facts *facts = loop->facts;
    const IrFunc *f = facts->f;
    const Indices *predecessors = &f->blocks.at[loop->header].predecessors;
    int steps = TALLY_STEPS;
    if (ir_size(f, phi) != 4 || facts_note(facts, phi)->steps)
        return;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        IrRef input = ir_list(f, phi)[i];
        if (predecessors->at[i] < loop->header ? !ir_is_const(f, input, 0)
                                               : !keeps_tally(loop, input, phi, &steps))
            return;
    }
    Form value = form_atom(phi, false), left = form_plus(facts, loop->last, &value, -1);
    if (facts_fit(facts, &loop->last, AS_INT)) {
        facts_add(facts, &value);
        facts_add(facts, &left);
    }
}

// Whether an order is tested at the end of a turn, but of the value that the turn began with.
static bool is_late(const Loop *loop) {
    const Test *test = &loop->tests[0];
    const IrFunc *f = loop->facts->f;
    const IrBlock *latch = &f->blocks.at[loop->latches[0].from];
    bool is_last =
        test->block == loop->latches[0].from ||
        (latch->dominator == test->block && !latch->pinned.count && latch->successors.count == 2);
    return loop->is_exact && !f->keeps_blocks && loop->latch_count == 1 && is_last &&
           loop->latches[0].to == loop->header &&
           (ir_op(f, test->a) == IR_CONST || ir_op(f, test->b) == IR_CONST);
}

static void rewrite_test(const Loop *loop, const Counter *counter, Test test) {
    IrFunc *f = loop->facts->f;
    Form after = end_of(loop, counter, 1);
    bool is_last =
        test.block != loop->header || loop->latches[0].from == loop->latches[0].to || is_late(loop);
    int more = (is_last || (after.count && !after.constant)) && stays_within(loop, counter, 1);
    Form end = end_of(loop, counter, more);
    // i < n + 1 is i <= n
    bool inclusive = end.count && end.constant == counter->step;
    Form nearer = form_offset(end, -counter->step);
    inclusive = inclusive && facts_fit(loop->facts, &nearer, counter->reading);
    IrRef sides[] = {ir_binary_const(f, IR_ADD, counter->phi, more * counter->step),
                     form_build(f, inclusive ? &nearer : &end, counter->reading.size)};
    IrOp op = (counter->reading.is_unsigned ? IR_ULT : IR_SLT) + inclusive;
    IrRef goes_on = ir_binary(f, op, sides[counter->step < 0], sides[counter->step > 0]);
    ir_set_exit(f, test.block, IR_BRANCH, test.truth ? goes_on : ir_negate(f, goes_on));
}

// The stepper's value from the counter's, or 0. No constant may move into a place, which could then
// seem to lie in another object.
static IrRef from_counter(const Loop *loop, const Counter *counter, const Stepper *s) {
    IrFunc *f = loop->facts->f;
    Form value = form_atom(counter->phi, counter->reading.is_unsigned);
    Form moved = form_plus(loop->facts, value, &counter->start, -1);
    Form start = form_congruent(loop->facts, s->start, ir_size(f, s->phi));
    unsigned size = ir_size(f, s->phi);
    if (moved.failed || start.count > 3)
        return 0;
    // With no extension between them, an outer loop's counter may cancel.
    Form whole = form_plus(loop->facts, start, &moved, s->step * counter->step);
    if (size == 4 && !whole.failed && whole.count < start.count + moved.count && !whole.constant)
        return form_build(f, &whole, size);
    IrRef index = 0;
    if (counter->reading.size == 4 && facts_fit(loop->facts, &moved, AS_INT))
        index = ir_convert(f, IR_SEXT, size, form_build(f, &moved, 4));
    else if (!moved.constant)
        index = form_build(f, &moved, size);
    else
        return 0;
    IrRef offset = ir_binary_const(f, IR_MUL, index, s->step * counter->step);
    return ir_binary(f, IR_ADD, s->start, offset);
}

static void replace_steppers(Loop *loop, const Counter *counter) {
    IrFunc *f = loop->facts->f;
    for (Stepper *s = loop->steppers; s < loop->steppers + loop->stepper_count; s++) {
        bool is_wide = is_walker(loop->facts, s->phi);
        IrRef value = 0;
        if (s == counter->stepper)
            value = ir_convert(f, IR_SEXT, ir_size(f, s->phi), counter->phi);
        else if (s->uses - s->tested <= (is_wide ? MOST_INDEXINGS : llabs(s->step) == 1))
            value = from_counter(loop, counter, s);
        if (value)
            ir_replace(f, s->phi, value);
    }
}

// Whether the test is as a person writes it: at the top, by order, on a counter of its own size.
static bool is_as_written(const Loop *loop, const Counter *counter) {
    const Test *test = &loop->tests[0];
    return test->op != IR_NE && counter->stepper && !is_late(loop) &&
           (test->a == counter->stepper->phi || test->b == counter->stepper->phi);
}

// Whether the loop's one counter is the compiler's: it is little used, and either falls from
// a constant or a sum, or ends at a value that it could not step past.
static bool is_made_up(const Loop *loop, const Stepper *s) {
    Facts *facts = loop->facts;
    if (!loop->is_exact || facts->f->keeps_blocks || loop->stepper_count > 1 ||
        llabs(s->step) != 1 || facts_note(facts, s->phi)->is_address)
        return false;
    Counter own = {
        .start = form_exact(facts, s->start, false), .step = (int)s->step, .reading = AS_INT};
    if (s->step < 0)
        return s->uses <= 1 && own.start.constant;
    return s->uses <= 2 && !own.start.count && ir_size(facts->f, s->phi) == 4 &&
           !stays_within(loop, &own, 1);
}

static bool choose_counter(Loop *loop, Counter *counter) {
    const Stepper *walker = loop->steppers;
    while (!walker->tested)
        walker++;
    bool by_equality = loop->tests[0].op == IR_NE;
    if (is_made_up(loop, walker)) {
        *counter = (Counter){.step = 1};
        if (choose_reading(loop, counter) &&
            counter->reading.size <= ir_size(loop->facts->f, walker->phi))
            return true;
        *counter = (Counter){0};
    }
    if (choose_old_counter(loop, by_equality, counter))
        return true;
    const Note *note = facts_note(loop->facts, walker->phi);
    if (!by_equality || walker->uses > MOST_INDEXINGS + 1 || (note->is_address && note->is_left))
        return false;
    if (walker->uses <= 1 && loop->stepper_count == 1 && choose_old_counter(loop, 0, counter))
        return true;
    for (unsigned i = 0; i < loop->stepper_count && walker->uses <= 1; i++)
        walker = &loop->steppers[i];
    return choose_new_counter(loop, walker, counter);
}

bool range_loop(Facts *facts, uint32_t header, const uint32_t *uses) {
    IrFunc *f = facts->f;
    IrRefs phis = f->blocks.at[header].phis;
    Loop loop = {.facts = facts, .header = header, .first = phis.at[0]};
    if (!find_latches(&loop))
        return false;
    VEC_EACH (phi, phis)
        find_stepper(&loop, *phi, uses);
    Counter counter = {0};
    if (!loop.stepper_count || !count_turns(&loop))
        return false;
    VEC_EACH (phi, phis)
        learn_tally(&loop, *phi);
    if (!choose_counter(&loop, &counter))
        return false;
    f->site = f->sites[loop.first];
    bool as_written = is_as_written(&loop, &counter);
    if (as_written)
        counter.reading.size = ir_size(f, counter.stepper->phi);
    bool keeps = counter.stepper && ir_size(f, counter.stepper->phi) == counter.reading.size;
    counter.phi = keeps ? counter.stepper->phi : new_phi(&loop, &counter);
    learn_range(&loop, &counter);
    if (as_written)
        return false;
    bool retests = loop.tests[0].op == IR_NE || !counter.stepper || is_late(&loop);
    for (unsigned i = 0; i < loop.latch_count && retests; i++)
        rewrite_test(&loop, &counter, loop.tests[i]);
    replace_steppers(&loop, &counter);
    return true;
}
