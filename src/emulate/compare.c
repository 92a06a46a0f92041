#include "emulate/compare.h"

#include <math.h>

enum { MAX_PAIRS = 4096, MAX_COMPARED = 1 << 20 };

// Two objects that stand for each other, and whose contents are yet to be compared.
typedef struct {
    uint64_t original, candidate, size;
    uint32_t shape;
    enum { PAIR_WRITTEN, PAIR_ORIGINAL_WRITTEN, PAIR_BOTH_WRITTEN, PAIR_ALL } bytes;
} Pair;

typedef struct {
    Machine *m;
    Side *a, *b;
    Difference *difference;
    VEC(Pair) pairs;
    uint32_t done; // of the pairs
} Comparer;

static void add_pair(Comparer *c, Pair pair) {
    VEC_EACH (old, c->pairs)
        if (old->original == pair.original && old->candidate == pair.candidate)
            return;
    if (c->pairs.count < MAX_PAIRS)
        VEC_PUSH(&c->m->arena, c->pairs, pair);
}

static void add_escape(Comparer *c, const Escape *escape) {
    bool whole = c->m->plan->exact && escape->sized;
    add_pair(c, (Pair){side_escape_start(c->a, escape), side_escape_start(c->b, escape),
                       escape->sized ? escape->size - MIN(escape->padding, escape->size - 1)
                                     : MIN(escape->size, layout.word),
                       0,
                       !whole              ? PAIR_BOTH_WRITTEN
                       : escape->filled_at ? PAIR_WRITTEN
                                           : PAIR_ORIGINAL_WRITTEN});
}

static void learn_object(Machine *m, Escape escape) {
    VEC_EACH (object, m->objects)
        if (object->offset == escape.offset)
            return;
    escape.start = 0;
    VEC_PUSH(&m->function_arena, m->objects, escape);
}

// An object counts from the pointer on. The candidate's may be padded, or longer than it need be,
// where the original has other things.
static void trim(Machine *m, Escape *escape, uint64_t address) {
    const Side *original = &m->original;
    uint64_t before = address - side_escape_start(original, escape);
    uint64_t end = original->guard_slot >= address ? original->guard_slot : original->top;
    if (original->link_slot > address)
        end = MIN(end, original->link_slot);
    escape->offset += (int64_t)before;
    escape->start += before;
    escape->size -= before;
    if (address < end && end - address < escape->size) {
        escape->padding -= MIN(escape->padding, escape->size - (end - address));
        escape->size = end - address;
    }
    VEC_EACH (other, m->escapes) {
        int64_t gap = other->offset - escape->offset;
        if (other->start - escape->start == (uint64_t)gap || !m->plan->exact)
            continue;
        if (gap > 0)
            escape->size = MIN(escape->size, (uint64_t)gap);
        else if (gap < 0)
            other->size = MIN(other->size, (uint64_t)-gap);
    }
}

Escape *compare_escape(Machine *m, uint64_t address) {
    Escape *escape = machine_escape(m, &m->original, address);
    if (escape || m->copy.is_candidate)
        return escape;
    VEC_EACH (object, m->objects) {
        if (address - side_escape_start(&m->original, object) < object->size) {
            VEC_PUSH(&m->arena, m->escapes, *object);
            return &m->escapes.at[m->escapes.count - 1];
        }
    }
    return NULL;
}

static bool same_stack(Comparer *c, uint64_t a, uint64_t b) {
    Machine *m = c->m;
    int64_t offset = (int64_t)(a - c->a->top);
    const Escape *own = c->b->is_candidate ? NULL : compare_escape(m, a);
    if (own)
        add_escape(c, own);
    bool is_level = machine_stack_offset(m, c->b, b) == offset;
    if (!c->b->is_candidate ||
        (offset >= 0 && b >= c->b->top && (is_level || !frame_variable(m, c->b, b).sized)))
        return is_level;
    if (c->b->stop != STOP_CALL)
        return true; // both dangle
    bool ends_object = false;
    VEC_EACH (escape, m->escapes) {
        if (b - escape->start <= escape->size &&
            b - escape->start == (uint64_t)(offset - escape->offset)) {
            add_escape(c, escape);
            if (b - escape->start < escape->size)
                return true;
            ends_object = true;
        }
    }
    Escape escape = frame_variable(m, c->b, b);
    // The end of one object may also be the start of another, but not of these.
    if (ends_object && (a == c->a->guard_slot || !escape.sized || escape.is_parameter))
        return true;
    escape.offset = offset - (int64_t)(b - escape.start);
    // Only an optimiser gives a variable several places, one for each copy of its code.
    VEC_EACH (other, m->escapes)
        if (m->plan->exact && other->sized && escape.sized &&
            other->start - escape.start < escape.size &&
            other->start - other->offset != escape.start - escape.offset)
            return ends_object;
    trim(m, &escape, a);
    VEC_PUSH(&m->arena, m->escapes, escape);
    if (escape.sized)
        learn_object(m, escape);
    add_escape(c, &escape);
    return true;
}

static bool same_allocation(Comparer *c, uint64_t a, uint64_t b, uint32_t shape) {
    Allocation *x = side_allocation(c->a, a), *y = side_allocation(c->b, b);
    if (!x || !y || x->freed)
        return !x == !y;
    if (y->freed || a - object_base(a) != b - object_base(b))
        return false;
    if (!x->twin && !y->twin) {
        x->twin = object_number(b) + 1;
        y->twin = object_number(a) + 1;
    }
    add_pair(c, (Pair){object_base(a), object_base(b), x->size, shape, PAIR_WRITTEN});
    return x->twin == object_number(b) + 1;
}

// The bytes of the string at `address`, with its terminator.
static uint64_t string_size(Comparer *c, Side *side, uint64_t address, unsigned width) {
    const Region *region = layout_region(c->m->plan, address);
    uint64_t size = width;
    while (address + size < region->address + region->size &&
           machine_peek(c->m, side, address + size - width, width))
        size += width;
    return size;
}

// A literal or a static variable of the candidate's stands for whatever has the same contents.
static bool same_static(Comparer *c, uint64_t a, uint64_t b, uint32_t shape) {
    const Plan *plan = c->m->plan;
    const Region *x = layout_region(plan, a), *y = layout_region(plan, b);
    if (!x || !y || !y->own || x->kind <= REGION_STUBS || y->kind == REGION_CODE)
        return layout_resolve(plan, a) == layout_resolve(plan, b);
    uint64_t size = y->address + y->size - b;
    if (y->character || plan->shapes.at[shape].size == 1)
        add_pair(c, (Pair){a, b, string_size(c, c->b, b, MAX(y->character, 1)), shape, PAIR_ALL});
    else
        add_pair(c, (Pair){a, b, size, shape, PAIR_ALL});
    return true;
}

// Whether two words are pointers that may be equal though their bits are not, or the reverse.
static bool are_relative(const Comparer *c, uint64_t a, uint64_t b) {
    if (c->m->plan->blindness & BLIND_TO_MOVES)
        return false;
    return (in_stack(a) && in_stack(b)) || (side_allocation(c->a, a) && in_heap(b)) ||
           (a != b && in_image(c->m->plan, a) && in_image(c->m->plan, b));
}

// `shape` is that of what they point to.
static bool same_pointer(Comparer *c, uint64_t a, uint64_t b, uint32_t shape) {
    return in_stack(a)  ? same_stack(c, a, b)
           : in_heap(a) ? same_allocation(c, a, b, shape)
                        : same_static(c, a, b, shape);
}

// C does not say which NaN an operation gives. Without a type, only those that arithmetic makes up
// count, since small negative integers look like the others.
static bool are_nans(uint64_t a, uint64_t b, unsigned size, bool typed) {
    uint64_t quiet = value_from_double(NAN, size) | bits_sign(size);
    if (typed)
        return isnan(value_to_double(a, size)) && isnan(value_to_double(b, size));
    return (a | bits_sign(size)) == quiet && (b | bits_sign(size)) == quiet;
}

// C lets compilers fuse a product and a sum, and keep floats wider than their type. They do so by
// default on every processor but x86-64, and only exact C can be held to the same roundings.
static bool are_close(const Plan *plan, uint64_t a, uint64_t b, const Shape *shape) {
    if (plan->exact || plan->machine == MACHINE_X86_64 || shape->kind != SHAPE_FLOAT ||
        shape->size > 8)
        return false;
    double x = value_to_double(a, shape->size), y = value_to_double(b, shape->size);
    return isfinite(x) && fabs(x - y) <= fabs(x) * (shape->size == 4 ? 0x1p-17 : 0x1p-44);
}

static bool same_bits(const Comparer *c, uint64_t a, uint64_t b) {
    for (; a != b; a >>= 8, b >>= 8)
        if ((uint8_t)a != (uint8_t)b && (uint8_t)a != c->a->environment.poison)
            return false;
    return true;
}

static bool same_value(Comparer *c, uint64_t a, uint64_t b, unsigned size, const Shape *shape) {
    if (size == layout.word && are_relative(c, a, b))
        return same_pointer(c, a, b, shape->kind == SHAPE_POINTER ? shape->target : 0);
    if (size > layout.word && shape->kind != SHAPE_FLOAT) // it may be two pointers
        return same_value(c, (uint32_t)a, (uint32_t)b, 4, shape) &&
               same_value(c, a >> 32, b >> 32, 4, shape);
    return same_bits(c, a, b) || are_close(c->m->plan, a, b, shape) ||
           (size >= 4 && are_nans(a, b, size, shape->kind == SHAPE_FLOAT));
}

static bool has_word(Side *side, uint64_t address) {
    return !(~memory_present(&side->memory, address) & line_mask(0, layout.word));
}

// How many bytes from `at` in a pair are the same because they are part of equal pointers or NaNs.
// Compilers align pointers but for packed structs, so others are looked for only at a mismatch.
static unsigned same_word(Comparer *c, const Pair *pair, uint64_t at, bool mismatch) {
    const Plan *plan = c->m->plan;
    for (unsigned back = 0; back < (mismatch ? 8 : 1); back++) {
        uint64_t x = pair->original + at - back, y = pair->candidate + at - back;
        if (!mismatch && pair->bytes != PAIR_ALL && !has_word(c->a, x))
            continue;
        if (mismatch && pair->bytes != PAIR_ALL && !has_word(c->a, x) && !has_word(c->b, y))
            continue;
        unsigned word = layout.word;
        uint64_t a = machine_peek(c->m, c->a, x, word), b = machine_peek(c->m, c->b, y, word);
        int64_t offset = (int64_t)(at - back);
        const Shape *shape = &plan->shapes.at[layout_scalar(plan, pair->shape, &offset)];
        if (back < word && are_relative(c, a, b))
            return same_value(c, a, b, word, shape) ? word - back : mismatch ? 0 : UINT_MAX;
        if (mismatch && are_nans(machine_peek(c->m, c->a, x, 8), machine_peek(c->m, c->b, y, 8), 8,
                                 shape->kind == SHAPE_FLOAT && shape->size == 8))
            return 8 - back;
    }
    return 0;
}

static bool is_excused(Comparer *c, const Pair *pair, uint64_t at) {
    const Plan *plan = c->m->plan;
    int64_t offset = (int64_t)at;
    uint32_t scalar = layout_scalar(plan, pair->shape, &offset);
    if (!plan->exact && !scalar && plan->shapes.at[pair->shape].members.count)
        return true; // padding
    const Shape *shape = &plan->shapes.at[scalar];
    if (shape->kind == SHAPE_FLOAT && shape->size <= 8 &&
        are_close(plan, machine_peek(c->m, c->a, pair->original + at - offset, shape->size),
                  machine_peek(c->m, c->b, pair->candidate + at - offset, shape->size), shape))
        return true;
    uint64_t start = at - (pair->original + at) % 4;
    // Small code makes room for a variable by pushing any register.
    if (plan->exact && plan->convention.registers_optional && in_stack(pair->original) &&
        frame_is_left_by_caller(c->m, machine_peek(c->m, c->a, pair->original + start, 4)))
        return true;
    return are_nans(machine_peek(c->m, c->a, pair->original + start, 4),
                    machine_peek(c->m, c->b, pair->candidate + start, 4), 4,
                    shape->kind == SHAPE_FLOAT && shape->size == 4);
}

// Compares the bytes of a pair that `mask` has, counting from `first`.
static bool same_bytes(Comparer *c, const Pair *pair, uint64_t first, uint64_t mask) {
    while (mask) {
        unsigned index = __builtin_ctzll(mask), same = 0;
        uint64_t at = first + index, x = pair->original + at, y = pair->candidate + at;
        if (x % layout.word == 0 && pair->size - at >= layout.word)
            same = same_word(c, pair, at, false);
        if (!same) {
            unsigned size =
                x % layout.word || ~(mask >> index) & line_mask(0, layout.word) ? 1 : layout.word;
            uint64_t a = machine_peek(c->m, c->a, x, size), b = machine_peek(c->m, c->b, y, size);
            same = a == b                             ? size
                   : same_bits(c, a & 0xff, b & 0xff) ? 1
                                                      : same_word(c, pair, at, true);
        }
        if (!same && is_excused(c, pair, at))
            same = 1;
        if (!same || same == UINT_MAX) {
            Difference *difference = c->difference;
            difference->kind = DIFFERENCE_MEMORY;
            difference->original = x;
            difference->candidate = y;
            difference->shape = pair->shape;
            difference->depth = at;
            return false;
        }
        mask &= ~line_mask(index, MIN(same, LINE_SIZE - index));
    }
    return true;
}

static bool same_contents(Comparer *c, Pair pair) {
    for (uint64_t at = 0; at < MIN(pair.size, MAX_COMPARED); at += LINE_SIZE) {
        uint64_t a = memory_present(&c->a->memory, pair.original + at);
        uint64_t b = memory_present(&c->b->memory, pair.candidate + at);
        uint64_t mask = pair.bytes == PAIR_ALL            ? UINT64_MAX
                        : pair.bytes == PAIR_WRITTEN      ? a | b
                        : pair.bytes == PAIR_BOTH_WRITTEN ? a & b
                                                          : a;
        if (!same_bytes(c, &pair, at, mask & line_mask(0, MIN(pair.size - at, LINE_SIZE))))
            return false;
    }
    return true;
}

static bool same_pairs(Comparer *c) {
    while (c->done < c->pairs.count)
        if (!same_contents(c, c->pairs.at[c->done++]))
            return false;
    return true;
}

static bool same_place(Comparer *c, const Place *place, unsigned size, DifferenceKind kind) {
    const Shape *shape = &c->m->plan->shapes.at[place->shape];
    Difference *difference = c->difference;
    difference->place = *place;
    difference->via = &difference->place;
    uint64_t a[2] = {0}, b[2] = {0};
    if (size > 8)
        size = c->m->cpu->extended_size;
    for (unsigned at = 0; at < size; at += 8) {
        a[at / 8] = frame_get(c->m, c->a, place, at, MIN(size - at, 8));
        b[at / 8] = frame_get(c->m, c->b, place, at, MIN(size - at, 8));
    }
    bool same = size <= 8 ? same_value(c, *a, *b, size, shape)
                          : same_bits(c, *a, *b) && same_bits(c, a[1], b[1]);
    if (!same && size > 8) {
        *a = value_from_double(c->m->cpu->narrow((uint8_t *)a), size = 8);
        *b = value_from_double(c->m->cpu->narrow((uint8_t *)b), size);
        same = are_nans(*a, *b, size, true);
    }
    if (!same) {
        difference->kind = kind;
        difference->shape = place->shape;
        difference->size = size;
        difference->original = *a;
        difference->candidate = *b;
    }
    return same && same_pairs(c);
}

// The bytes that count of an argument that either side may be seen to pass.
static unsigned passed_size(unsigned original, unsigned candidate) {
    return original && candidate ? MIN(original, candidate) : MAX(original, candidate);
}

// Whether the call may have further arguments on the stack.
static bool reaches_stack(const Plan *plan, const Signature *signature, const Passed *passed) {
    unsigned last = plan->convention.int_arguments.count - 1;
    return !frame_has_unnamed_registers(plan) || signature->int_count > last ||
           passed->registers[BANK_INT][last] ||
           (plan->convention.shares_positions && passed->registers[BANK_FLOAT][last]);
}

static unsigned find_arguments(Machine *m, const Signature *signature, Argument *arguments) {
    const Plan *plan = m->plan;
    const Signature *own = &m->candidate->signature;
    const Passed *a = frame_passed(m, &m->original);
    const Passed *b = m->copy.is_candidate ? frame_passed(m, &m->copy) : &(const Passed){0};
    unsigned count = 0, used[] = {signature->int_count, signature->float_count}, number = 0;
    bool in_registers = !signature->known || frame_has_unnamed_registers(plan);
    for (Bank bank = BANK_INT; in_registers && bank <= BANK_FLOAT; bank++) {
        for (unsigned i = used[bank]; i < plan->arguments[bank].count; i++) {
            unsigned size = passed_size(a->registers[bank][i], b->registers[bank][i]);
            if (bank == BANK_INT && i >= plan->convention.int_arguments.count &&
                (plan->arguments[bank].at[i] != plan->convention.result_address ||
                 !a->registers[bank][i] || !b->registers[bank][i]))
                continue;
            // Where arguments seldom go in registers, one that only the C sets is a dead value.
            if (plan->convention.registers_optional && !a->registers[bank][i])
                continue;
            // A variadic function's further arguments stay in their registers, but C cannot hand
            // them on.
            if (size && (bank == BANK_FLOAT || a->registers[bank][i] || !own->variadic ||
                         i < own->int_count))
                arguments[count++] =
                    (Argument){{bank, plan->strides[bank] * i, .parameter = i + 1}, size};
            number = size && bank == BANK_INT ? i + 1 : number;
        }
    }
    number = MAX(number, signature->int_count);
    for (unsigned i = signature->stack_size / layout.word;
         reaches_stack(plan, signature, b) && i < PASSED_WORDS && b->stack[i]; i++)
        arguments[count++] = (Argument){
            {BANK_STACK, layout.word * i, .parameter = number + i + 1, .moved = true,
             .original = {.bank = BANK_STACK, .offset = layout.word * i - signature->shift}},
            b->stack[i]};
    return count;
}

unsigned compare_arguments(Machine *m, const Routine *callee, Argument *arguments) {
    const Plan *plan = m->plan;
    const Signature *signature =
        frame_is_direct(m, callee) ? &callee->signature : &(const Signature){0};
    unsigned count = 0;
    SPAN_EACH (place, plan->places, signature->parameters)
        if (count < MAX_ARGUMENTS / 2 && !place->unused && place != frame_room(plan, signature))
            arguments[count++] = (Argument){*place, plan->shapes.at[place->shape].size};
    if (!signature->known || signature->variadic)
        count += find_arguments(m, signature, arguments + count);
    // Where the original sets half a word of the stack, the other half is no argument.
    for (Argument *argument = arguments; argument < arguments + count; argument++)
        if (argument->place.bank == BANK_STACK && argument->size == 8 && layout.word == 8 &&
            (uint8_t)memory_present(&m->original.memory,
                                    m->original.frame.stack + argument->place.offset) == 0xf)
            argument->size = 4;
    return count;
}

static bool same_call(Comparer *c) {
    Argument arguments[MAX_ARGUMENTS];
    unsigned count = compare_arguments(c->m, layout_routine(c->m->plan, c->a->pc), arguments);
    for (unsigned i = 0; i < count; i++)
        if (arguments[i].size &&
            !same_place(c, &arguments[i].place, arguments[i].size, DIFFERENCE_ARGUMENT))
            return false;
    return true;
}

// Whether a value is what a switch leaves in a register: a table's address, or a case's.
static bool is_table(const Machine *m, uint64_t value) {
    if (!in_image(m->plan, value) || value == m->routine->address)
        return false;
    SPAN_EACH (block, m->plan->blocks, m->routine->blocks)
        if (value == block->table || value == block->address)
            return true;
    return false;
}

static bool same_results(Comparer *c) {
    const Plan *plan = c->m->plan;
    Span results = c->m->candidate->signature.results;
    const Place *room = frame_room(plan, &c->m->candidate->signature);
    if (room) {
        uint32_t shape = plan->shapes.at[room->shape].target;
        c->difference->via = room;
        add_pair(c, (Pair){c->a->room, c->b->room, plan->shapes.at[shape].size, shape,
                           PAIR_ORIGINAL_WRITTEN});
        return same_pairs(c);
    }
    SPAN_EACH (place, plan->places, results) {
        // A second result register may be a guess, which some paths leave as they found it.
        // So may the first, if it is seldom an argument.
        if (plan->exact &&
            (place != plan->places.at + results.first || plan->convention.registers_optional) &&
            place->offset % layout.word == 0 &&
            frame_is_left_by_caller(c->m, frame_get(c->m, c->a, place, 0, layout.word)))
            continue;
        if (plan->exact && place->bank == BANK_INT &&
            is_table(c->m, frame_get(c->m, c->a, place, 0, layout.word)))
            continue;
        if (!same_place(c, place, plan->shapes.at[place->shape].size, DIFFERENCE_RESULT))
            return false;
    }
    return true;
}

static bool is_copied_argument(Machine *m, uint64_t base) {
    SPAN_EACH (place, m->plan->places, m->candidate->signature.parameters)
        if (place->is_copy && value_pointer(frame_argument_key(place)) == base)
            return true;
    return false;
}

static bool same_changes(Comparer *c, Side *side, Side *other) {
    VEC_EACH (index, side->changed) {
        Line *line = &side->memory.lines[*index],
             *twin = memory_find(&other->memory, line->address);
        uint64_t mask = line->changed | (twin ? twin->changed : 0);
        line->changed = 0;
        if (twin)
            twin->changed = 0;
        uint64_t base = in_objects(line->address) ? object_base(line->address) : line->address;
        Pair pair = {base, base, UINT64_MAX / 2, supply_object_shape(&c->m->supply, base), 0};
        if (!is_copied_argument(c->m, base) && !same_bytes(c, &pair, line->address - base, mask))
            return false;
    }
    side->changed.count = 0;
    return true;
}

// What was handed out earlier can still be seen.
static void add_earlier_objects(Comparer *c) {
    VEC_EACH (allocation, c->a->heap) {
        uint64_t a = allocation_base(allocation - c->a->heap.at);
        uint64_t b = allocation_base(allocation->twin - UINT64_C(1));
        if (allocation->twin && !allocation->freed)
            add_pair(c, (Pair){a, b, allocation->size, 0, PAIR_WRITTEN});
    }
}

bool compare_sides(Machine *m, Difference *difference) {
    Comparer c = {.m = m, .a = &m->original, .b = &m->copy, .difference = difference};
    *difference = (Difference){.kind = DIFFERENCE_COURSE};
    if (c.a->trapped)
        return c.b->trapped;
    if (c.a->stop != c.b->stop || c.a->pc != c.b->pc)
        return false;
    if (!(c.a->stop == STOP_CALL ? same_call(&c) : same_results(&c)))
        return false;
    difference->via = NULL;
    if (m->plan->blindness & BLIND_TO_MEMORY)
        return true;
    if (!same_changes(&c, c.a, c.b) || !same_changes(&c, c.b, c.a))
        return false;
    add_earlier_objects(&c);
    if (!same_pairs(&c))
        return false;
    difference->kind =
        g_string_equal(c.a->output, c.b->output) ? DIFFERENCE_NONE : DIFFERENCE_OUTPUT;
    return difference->kind == DIFFERENCE_NONE;
}
