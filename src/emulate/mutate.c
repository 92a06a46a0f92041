#include "emulate/mutate.h"

enum { NEAR = 1 << 16, LARGE = 200, LONGEST_WORD = 64 };

Moment mutate_moment(const Machine *m, uint32_t reads) {
    const Supply *supply = &m->supply;
    Moment moment = {0};
    for (uint32_t back = 1; back <= MIN(reads, 8 * RECENT_CELLS) && moment.count < RECENT_CELLS;
         back++) {
        uint16_t cell = supply->reads[(reads - back) % INPUT_READS];
        unsigned i = 0;
        while (i < moment.count && moment.cells[i] != cell)
            i++;
        if (i == moment.count)
            moment.cells[moment.count++] = cell;
    }
    return moment;
}

static ShapeKind kind_of(const Machine *m, const Cell *cell) {
    return m->plan->shapes.at[cell->shape].kind;
}

// Each side has its own stack, heap and string literals, so no input may point into them. Nor
// may it point into the middle of code: Unicorn aborts on some of what it would find there.
static bool is_forbidden(const Plan *plan, uint64_t value) {
    const char *text = layout_string(plan, value);
    const Region *region = layout_region(plan, value);
    if (region && region->kind <= REGION_STUBS && !layout_routine(plan, value))
        return true;
    return in_stack(value) || in_heap(value) || layout_is_own(plan, value) ||
           (text && g_ascii_isprint(*text));
}

// Keeps within what the cell's type allows.
static void assign(const Machine *m, Cell *cell, uint64_t value) {
    ShapeKind kind = kind_of(m, cell);

    if ((kind != SHAPE_POINTER || m->plan->exact) &&
        (cell->size != layout.word || !is_forbidden(m->plan, value)))
        cell->value = kind == SHAPE_BOOL ? value & 1 : value & bits_mask(cell->size);
}

static void twiddle(Machine *m, Random *random, Cell *cell) {
    Input *input = &m->supply.input;
    const Cell *other = &input->cells[random_below(random, input->count)];
    ShapeKind kind = kind_of(m, cell);
    bool is_number = kind != SHAPE_FLOAT && kind != SHAPE_POINTER && !in_objects(cell->value);
    switch (random_below(random, is_number ? 9 : 5)) {
    case 0:
        assign(m, cell,
               cell->value || cell->size != layout.word ? !cell->value
                                                        : value_pointer(cell->address));
        break;
    case 1:
        if (other->size == cell->size && other->shape == cell->shape) {
            assign(m, cell, other->value);
            break;
        }
        // fall through
    default: cell->value = supply_value(&m->supply, random, cell); break;
    case 5: assign(m, cell, cell->value + 1 + random_below(random, 2)); break;
    case 6: assign(m, cell, cell->value - 1 - random_below(random, 2)); break;
    case 7:
        assign(m, cell, cell->value ^ UINT64_C(1) << random_below(random, 8 * cell->size));
        break;
    case 8: assign(m, cell, random_percent(random, 50) ? -cell->value : ~cell->value); break;
    }
}

// The cells of the moment, then all the others.
static Cell *cell_at(Input *input, const Moment *moment, unsigned rank) {
    return &input->cells[rank < moment->count ? moment->cells[rank] : rank - moment->count];
}

static Cell *recent_cell(Input *input, Random *random, const Moment *moment) {
    unsigned rank = 0;
    while (rank < moment->count && random_percent(random, 60))
        rank++;
    if (rank == moment->count || random_percent(random, 10))
        rank = moment->count + random_below(random, input->count);
    return cell_at(input, moment, rank);
}

// Whether some of the cell's bytes, from bit `*shift`, may be where a value came from.
static bool holds(const Cell *cell, uint64_t value, unsigned size, unsigned *shift) {
    *shift = 0;
    if (cell->size <= size)
        return cell->value == value ||
               ((uint64_t)bits_signed(cell->value, cell->size) & bits_mask(size)) == value;
    for (; *shift < (value && !in_objects(cell->value) ? 8U * cell->size : 1); *shift += 8 * size)
        if ((cell->value >> *shift & bits_mask(size)) == value)
            return true;
    return false;
}

// A cell that holds `value`: most likely a recent one of the same size.
static Cell *find_value(Input *input, Random *random, const Moment *moment, uint64_t value,
                        unsigned size, unsigned *shift) {
    Cell *found = NULL;
    unsigned others = 0, its_shift;
    for (unsigned rank = 0; rank < moment->count + input->count; rank++) {
        Cell *cell = cell_at(input, moment, rank);
        if (!holds(cell, value, size, &its_shift))
            continue;
        if (rank >= moment->count && random_below(random, ++others))
            continue;
        found = cell;
        *shift = its_shift;
        if (rank < moment->count && random_percent(random, cell->size == size ? 60 : 25))
            break;
    }
    return found;
}

static void replace(const Machine *m, Cell *cell, unsigned shift, unsigned size, uint64_t value) {
    uint64_t mask = bits_mask(size) << shift;
    assign(m, cell, (cell->value & ~mask) | (value << shift & mask));
}

static void solve_test(Machine *m, Random *random, const Moment *moment) {
    Input *input = &m->supply.input;
    uint64_t value = moment->comparison.a, mask = moment->comparison.b, wanted;
    unsigned size = moment->comparison.size, shift = 0;
    Cell *cell = find_value(input, random, moment, value, size, &shift);
    if (cell && in_objects(value) && cell->value == value && mask == bits_mask(layout.word)) {
        cell->value = 0;
        return;
    }
    if (!cell || random_percent(random, 15)) {
        cell = recent_cell(input, random, moment);
        shift = 0;
    }
    if (mask != bits_mask(size))
        wanted = value & mask ? cell->value >> shift & ~mask : cell->value >> shift | mask;
    else if (random_percent(random, 20))
        wanted = bits_signed(value, size) < 0 ? 1 : -1;
    else if (value)
        wanted = 0;
    else
        wanted = cell->size == layout.word && size == layout.word && random_percent(random, 75)
                     ? value_pointer(cell->address)
                     : 1 + random_below(random, 3);
    replace(m, cell, shift, size, wanted);
}

// Whether the cell is an element of an array, which may be changed as a whole.
static bool is_element(const Machine *m, const Cell *cell) {
    uint32_t shape = supply_object_shape(&m->supply, cell->address);
    return in_objects(cell->address) && kind_of(m, cell) != SHAPE_BOOL &&
           (m->plan->exact || !m->plan->shapes.at[shape].members.count);
}

// Gives a string of `from` characters the length `to`. False if there is none.
static bool resize_string(Machine *m, Random *random, uint64_t from, uint64_t to) {
    Input *input = &m->supply.input;
    Cell end = {0};
    unsigned count = 0;
    for (const Cell *cell = input->cells; cell < input->cells + input->count; cell++)
        if (cell->size == 1 && !cell->value && is_element(m, cell) &&
            cell->address - object_base(cell->address) == from && !random_below(random, ++count))
            end = *cell;
    if (!count || to > LONGEST_WORD)
        return false;
    uint64_t base = object_base(end.address);
    for (uint64_t i = MIN(from, to); i <= to; i++) {
        end.address = base + i;
        end.value = i == to ? 0 : value_character(random, &m->supply.style);
        end.value = i < to && !end.value ? 'a' : end.value;
        input_put(input, end);
    }
    return true;
}

// Writes `to` over digits that read as `from`, keeping their length if it can. Text with no digits
// reads as 0. False if there is no such text.
static bool rewrite_number(Machine *m, Random *random, uint64_t from, uint64_t to) {
    Input *input = &m->supply.input;
    Cell first = {0};
    unsigned count = 0, length = 0;
    for (const Cell *cell = input->cells; cell < input->cells + MIN(input->count, 4 * LONGEST_WORD);
         cell++) {
        uint64_t value = 0;
        unsigned digits = 0;
        if (cell->size != 1 || !cell->value || !is_element(m, cell))
            continue;
        for (const Cell *next = cell;
             next && digits < 9 && next->size == 1 && g_ascii_isdigit(next->value);
             next = input_find(input, cell->address + ++digits))
            value = value * 10 + next->value - '0';
        if (value == from && !random_below(random, ++count))
            first = *cell, length = digits;
    }
    char text[24];
    g_snprintf(text, sizeof text, "%0*d", (int)length, (int)to);
    for (const char *c = text; count && *c; c++, first.address++) {
        first.value = (uint8_t)*c;
        input_put(input, first);
    }
    return count;
}

static void solve_comparison(Machine *m, Random *random, const Moment *moment) {
    Input *input = &m->supply.input;
    uint64_t from = moment->comparison.a, to = moment->comparison.b;
    unsigned size = moment->comparison.size, shift = 0;
    if (moment->is_switch) {
        to = random_below(random, MIN(to, 1024) + 1);
    } else if (!moment->is_aim && random_percent(random, 30)) {
        from = moment->comparison.b;
        to = moment->comparison.a;
    }
    if (!moment->is_switch && !moment->is_aim && (from == to || random_percent(random, 40)))
        to += random_percent(random, 50) ? 1 : -1;
    Cell *cell =
        random_percent(random, 80) ? find_value(input, random, moment, from, size, &shift) : NULL;
    if (cell && in_objects(from) && !to) {
        cell->value = 0;
        return;
    }
    if (cell) {
        replace(m, cell, shift, size, to);
        return;
    }
    if (random_percent(random, 60) && resize_string(m, random, from, to))
        return;
    if (size >= 4 && random_percent(random, m->plan->exact ? 20 : 80) &&
        rewrite_number(m, random, from, to))
        return;
    // The value may be a cell plus something, minus one, or some of a cell's bits.
    cell = recent_cell(input, random, moment);
    uint64_t step = bits_signed(to - from, size);
    switch (random_below(random, 5)) {
    case 0: assign(m, cell, cell->value - step); break;
    case 1: assign(m, cell, cell->value ^ from ^ to); break;
    default: assign(m, cell, cell->value + step); break;
    }
}

// Makes a string of the input the same as another one.
static void solve_strings(Machine *m, Random *random, const Comparison *comparison) {
    Input *input = &m->supply.input;
    bool forwards =
        in_objects(comparison->a) && (!in_objects(comparison->b) || random_percent(random, 50));
    uint64_t to = forwards ? comparison->a : comparison->b;
    uint64_t from = forwards ? comparison->b : comparison->a;
    const char *text = layout_string(m->plan, from);
    uint32_t shape = supply_object_shape(&m->supply, to);
    if (!in_objects(to))
        return;
    for (unsigned i = 0; i < LONGEST_WORD; i++) {
        const Cell *source = text ? NULL : input_find(input, from + i);
        uint8_t c = text ? (uint8_t)text[i] : source ? source->value : 0;
        if (!source && !text && in_objects(from))
            input_put(input, (Cell){.address = from + i, .size = 1, .used = true});
        if (c || !text || random_percent(random, 75))
            input_put(input, (Cell){.address = to + i,
                                    .value = c,
                                    .size = 1,
                                    .used = true,
                                    .shape = m->plan->shapes.at[shape].size == 1 ? shape : 0});
        if (!c)
            break;
    }
}

void mutate_towards(Machine *m, Random *random, const Moment *moment) {
    Input *input = &m->supply.input;
    if (!input->count)
        return;
    if (!moment->compared || (!moment->is_aim && random_percent(random, 15)))
        twiddle(m, random, recent_cell(input, random, moment));
    else if (!moment->comparison.size)
        solve_strings(m, random, &moment->comparison);
    else if (moment->comparison.is_mask)
        solve_test(m, random, moment);
    else
        solve_comparison(m, random, moment);
}

// Makes room for a copy of an element of an array, or closes up over it.
static void shift_elements(Input *input, Cell at, bool insert) {
    if (input->count == INPUT_CELLS)
        return;
    for (Cell *cell = input->cells; cell < input->cells + input->count; cell++) {
        if (object_base(cell->address) != object_base(at.address) || cell->address < at.address)
            continue;
        cell->used &= insert || cell->address > at.address;
        cell->address += insert ? at.size : -at.size;
    }
    if (insert)
        input->cells[input->count++] = at;
}

void mutate_at_random(Machine *m, Random *random) {
    Input *input = &m->supply.input;
    if (random_percent(random, 30))
        input->seed = random_next(random);
    input->meddling ^= random_percent(random, 20);
    style_choose(&m->supply.style, input->seed, &m->supply.alphabet);
    for (unsigned left = 1 << random_below(random, 3); left && input->count; left--) {
        Cell *cell = &input->cells[random_below(random, input->count)];
        if (random_percent(random, 15) && !m->plan->exact && is_element(m, cell))
            shift_elements(input, *cell, random_percent(random, 60));
        else
            twiddle(m, random, cell);
    }
}

static bool is_near(uint64_t a, uint64_t b) {
    return a - b + NEAR < 2 * NEAR;
}

// Finds the number that was taken for a pointer.
static bool repair_pointer(Machine *m, Random *random, const Moment *moment) {
    Input *input = &m->supply.input;
    Cell *found = NULL;
    for (unsigned rank = 0; rank < moment->count + input->count; rank++) {
        Cell *cell = cell_at(input, moment, rank);
        if (cell->size != layout.word || !cell->used || in_objects(cell->value) ||
            !is_near(cell->value, m->original.fault_address) ||
            (!m->plan->exact && cell->shape && kind_of(m, cell) != SHAPE_POINTER))
            continue;
        found = cell;
        if (random_percent(random, 75))
            break;
    }
    if (found) {
        m->supply.avoid[found->site] |= found->value ? AVOID_NUMBER : AVOID_NULL;
        found->value = value_pointer(found->address);
    }
    return found;
}

// Whether a cell is a pointer through which something has been read or written.
static bool is_followed(Machine *m, const Cell *pointer) {
    const Input *input = &m->supply.input;
    if (!in_objects(pointer->value))
        return false;
    for (const Cell *cell = input->cells; cell < input->cells + input->count; cell++)
        if (cell->used && is_near(cell->address, pointer->value))
            return true;
    return memory_find(&m->original.memory, pointer->value);
}

// Finds the large number that was taken for a count or an index. `clue` may be close to it.
static bool repair_number(Machine *m, Random *random, uint32_t reads, const Comparison *clue) {
    Input *input = &m->supply.input;
    Cell *found = NULL;
    unsigned total = 0;
    for (uint32_t rank = 0; rank < MIN(reads, 256); rank++) {
        // The latest reads, and the first, which are the arguments.
        uint32_t read = rank < 240 ? reads - 1 - rank : rank - 240;
        Cell *cell = &input->cells[m->supply.reads[read % INPUT_READS]];
        ShapeKind kind = kind_of(m, cell);
        if (!cell->used || cell->value < LARGE || kind == SHAPE_FLOAT ||
            (kind == SHAPE_POINTER && !m->plan->exact) || is_followed(m, cell))
            continue;
        bool matches = is_near(cell->value, clue->a) || is_near(cell->value, clue->b);
        unsigned weight = matches && cell->value > 2 * NEAR                        ? 100
                          : rank < 6 || space_of(cell->address) == SPACE_ARGUMENTS ? 6
                                                                                   : 1;
        if (random_below(random, total += weight) < weight)
            found = cell;
    }
    if (found) {
        m->supply.avoid[found->site] |= AVOID_LARGE;
        found->value = random_below(random, 6);
    }
    return found;
}

// How many reads had been made when the last block of the run was first left.
static uint32_t reads_before_loop(const Trace *trace) {
    for (uint32_t i = 0; i + 1 < trace->visit_count; i++)
        if (trace->visits[i].address == trace->visits[trace->visit_count - 1].address)
            return trace->visits[i + 1].reads;
    return trace->visit_count ? trace->visits[trace->visit_count - 1].reads : 0;
}

bool mutate_repair(Machine *m, Random *random) {
    Input *input = &m->supply.input;
    const Trace *trace = &m->trace;
    Moment moment = mutate_moment(m, m->supply.read_count);
    if (!input->count || (m->original.stop != STOP_FAULT && m->original.stop != STOP_TOO_LONG))
        return false;
    bool fault = m->original.stop == STOP_FAULT;
    if (fault && repair_pointer(m, random, &moment))
        return true;
    Comparison clue = {0};
    if (!fault && trace->comparison_count)
        clue = trace->comparisons[(trace->comparison_count - 1) % TRACE_COMPARISONS];
    if (random_percent(random, 80) &&
        repair_number(m, random, fault ? m->supply.read_count : reads_before_loop(trace), &clue))
        return true;
    input->meddling |= !fault;
    twiddle(m, random, recent_cell(input, random, &moment));
    return true;
}
