// An input's objects are named after the parameter that points to them, or else p1, p2 and so on.
// Where the types say what they hold, they are written out in the call: f("ab", {1, 2}, 2).
#include "emulate/explain.h"

#include <inttypes.h>

enum { MAX_DEPTH = 3, MAX_ELEMENTS = 100, CONTEXT = 3 };

typedef struct {
    Machine *m;
    const Plan *plan;
    GString *out;
    Addresses objects; // those that have been given a number
    bool shown[INPUT_CELLS];
} Explainer;

#define SAY(e, ...) g_string_append_printf((e)->out, __VA_ARGS__)

// Moves what has been said into a field of the report.
static void finish(Explainer *e, char *field, size_t size) {
    if (e->out->len >= size)
        g_string_append(g_string_truncate(e->out, size - 4), "...");
    for (size_t i = 0; i <= e->out->len; i++) {
        char c = e->out->str[i];
        field[i] = !c || c == '\n' || g_ascii_isprint(c) ? c : '?';
    }
    g_string_truncate(e->out, 0);
}

#define FINISH(e, field) finish(e, field, sizeof(field))

static void say_character(Explainer *e, uint8_t c) {
    if (c == '"' || c == '\\' || c == '\n')
        SAY(e, "\\%c", c == '\n' ? 'n' : c);
    else
        SAY(e, g_ascii_isprint(c) ? "%c" : c ? "\\%03o" : "\\0", c);
}

static void say_text(Explainer *e, const char *text, size_t length) {
    SAY(e, "\"");
    for (size_t i = 0; i < MIN(length, MAX_ELEMENTS); i++)
        say_character(e, text[i]);
    SAY(e, length > MAX_ELEMENTS ? "\"..." : "\"");
}

static void say_offset(Explainer *e, int64_t offset) {
    if (offset)
        SAY(e, ABS(offset) < 10 ? " %c %" PRIu64 : " %c 0x%" PRIx64, offset < 0 ? '-' : '+',
            ABS(offset));
}

static void say_parameter(Explainer *e, const Place *place) {
    if (place->name)
        SAY(e, "%s", plan_text(e->plan, place->name));
    else
        SAY(e, place->parameter ? "arg%u" : "result", place->parameter);
}

static void say_object(Explainer *e, uint64_t base) {
    SPAN_EACH (place, e->plan->places, e->m->candidate->signature.parameters) {
        const Cell *cell = input_find(&e->m->supply.input, frame_argument_key(place));
        if (cell && cell->value == base) {
            say_parameter(e, place);
            return;
        }
    }
    uint32_t number = 0;
    while (number < e->objects.count && e->objects.at[number] != base)
        number++;
    if (number == e->objects.count)
        VEC_PUSH(&e->m->arena, e->objects, base);
    SAY(e, "p%u", number + 1);
}

// False if it is no address.
static bool say_address(Explainer *e, const Side *side, uint64_t address) {
    const Plan *plan = e->plan;
    const Routine *routine = layout_routine(plan, address);
    const Label *label = layout_label(plan, address);
    const char *text = layout_string(plan, address);
    if (in_objects(address) && ABS((int64_t)(address - object_base(address))) < 1 << 24) {
        say_object(e, object_base(address));
        say_offset(e, (int64_t)(address - object_base(address)));
    } else if (side_allocation(side, address)) {
        SAY(e, "%sallocation %u", side_allocation(side, address)->freed ? "freed " : "",
            object_number(address) + 1);
        say_offset(e, (int64_t)(address - object_base(address)));
    } else if (in_stack(address)) {
        SAY(e, "stack");
        say_offset(e, (int64_t)(address - side->top));
    } else if (routine && routine->name) {
        SAY(e, "%s", plan_text(plan, routine->name));
    } else if (label) {
        SAY(e, "&%s", plan_text(plan, label->name));
        say_offset(e, (int64_t)(address - label->address));
    } else if (text && (!*text || g_ascii_isprint(*text))) {
        say_text(e, text, strlen(text));
    } else if (layout_region(plan, address)) {
        SAY(e, "address 0x%" PRIx64, address - plan->bias);
    } else {
        return false;
    }
    return true;
}

static void say_value(Explainer *e, const Side *side, uint64_t value, unsigned size,
                      uint32_t type) {
    const Shape *shape = &e->plan->shapes.at[type];
    int64_t number = bits_signed(value, size);
    if (size >= 4 && value == (repeated(side->environment.poison) & bits_mask(size)))
        SAY(e, "an undefined value");
    else if (shape->kind == SHAPE_FLOAT)
        SAY(e, "%.*g", size == 4 ? 9 : 17, value_to_double(value, size));
    else if (size == layout.word && (shape->kind != SHAPE_INT || e->plan->exact) &&
             say_address(e, side, value))
        return;
    else if (shape->kind == SHAPE_POINTER && !value)
        SAY(e, "NULL");
    else if (shape->is_signed || (!type && size > 1 && number > -0x10000 && number < 0))
        SAY(e, "%" PRId64, number);
    else
        SAY(e, value < 256 ? "%" PRIu64 : "0x%" PRIx64, value);
}

static void say_cell(Explainer *e, const Cell *cell, unsigned depth);

static const Cell *element(Explainer *e, uint64_t address, unsigned size) {
    const Cell *cell = input_find(&e->m->supply.input, address);
    return cell && cell->used && cell->size == size ? cell : NULL;
}

// Writes out the array of scalars at `base`, up to the last element that was read.
static void say_array(Explainer *e, uint64_t base, const Shape *scalar, unsigned depth) {
    unsigned size = scalar->size, count = 0;
    bool is_text = size == 1 && scalar->is_signed;
    for (unsigned i = 0; i < MAX_ELEMENTS; i++) {
        const Cell *cell = element(e, base + i * size, size);
        count = cell ? i + 1 : count;
        if (is_text && (!cell || !cell->value))
            break;
    }
    if (!count) {
        say_object(e, base);
        return;
    }
    SAY(e, is_text ? "\"" : "{");
    for (unsigned i = 0; i < count; i++) {
        const Cell *cell = element(e, base + i * size, size);
        SAY(e, "%s", i && !is_text ? ", " : "");
        if (!cell)
            SAY(e, "0");
        else if (!is_text)
            say_cell(e, cell, depth + 1);
        else if (e->shown[cell - e->m->supply.input.cells] = true, cell->value)
            say_character(e, cell->value);
    }
    SAY(e, is_text ? "\"" : "}");
}

static void say_cell(Explainer *e, const Cell *cell, unsigned depth) {
    const Plan *plan = e->plan;
    const Shape *shape = &plan->shapes.at[cell->shape], *target = &plan->shapes.at[shape->target];
    e->shown[cell - e->m->supply.input.cells] = true;
    while (target->kind == SHAPE_ARRAY)
        target = &plan->shapes.at[target->target];
    if (shape->kind == SHAPE_POINTER && in_objects(cell->value) && depth < MAX_DEPTH &&
        target->size && target->size <= 8 && target->kind != SHAPE_STRUCT)
        say_array(e, cell->value, target, depth);
    else
        say_value(e, &e->m->original, cell->value, cell->size, cell->shape);
}

static void say_call(Explainer *e) {
    Span span = e->m->candidate->signature.parameters;
    const Place *first = e->plan->places.at + span.first;
    SAY(e, "%s(", plan_text(e->plan, e->m->candidate->name));
    SPAN_EACH (place, e->plan->places, span) {
        const Cell *cell = input_find(&e->m->supply.input, frame_argument_key(place));
        if (!place->parameter)
            continue;
        bool opens = place == first || place[-1].parameter != place->parameter;
        bool closes = place + 1 == place_end || place[1].parameter != place->parameter;
        SAY(e, "%s%s", opens && place->parameter == 1 ? "" : ", ", opens && !closes ? "{" : "");
        if (cell)
            say_cell(e, cell, 0);
        else
            SAY(e, "unused");
        SAY(e, "%s", closes && !opens ? "}" : "");
    }
    SAY(e, ")");
}

static void say_callee(Explainer *e, uint64_t address) {
    if (!layout_routine(e->plan, address))
        SAY(e, "the function at ");
    if (!say_address(e, &e->m->original, address))
        SAY(e, "0x%" PRIx64, address);
}

static void say_source(Explainer *e, const Cell *cell) {
    uint64_t offset = cell->address & bits_mask(7);
    if (space_of(cell->address) == SPACE_CALLS && !(offset >> 24)) {
        SAY(e, "output fails after %" PRIu64 " bytes: ", offset >> 8);
    } else if (space_of(cell->address) == SPACE_CALLS) {
        VEC_EACH (site, e->m->sites) {
            if (call_key(site->block, 0) >> 24 != offset >> 24)
                continue;
            say_callee(e, site->callee);
            SAY(e, ", called after 0x%" PRIx64, site->block - e->plan->bias);
        }
        if (offset >> 8 & 0xffff)
            SAY(e, " (call %" PRIu64 ")", (offset >> 8 & 0xffff) + 1);
        SAY(e, offset % RESULT_BYTES ? ", returns at byte %u " : ", returns ",
            (unsigned)offset % RESULT_BYTES);
    } else if (space_of(cell->address) == SPACE_STACK) {
        SAY(e, "[stack");
        say_offset(e, (int32_t)(offset - STACK_KEY));
        SAY(e, "]:%u gets ", cell->size);
    } else if (space_of(cell->address) == SPACE_PROCESSOR) {
        SAY(e, "the processor answers ");
    } else if (space_of(cell->address) == SPACE_ARGUMENTS) {
        SAY(e, "further argument %" PRIu64 " = ", offset / layout.word + 1);
    } else {
        SAY(e, "[");
        if (!say_address(e, &e->m->original, cell->address))
            SAY(e, "0x%" PRIx64, cell->address);
        SAY(e, "]:%u = ", cell->size);
    }
}

static void say_given(Explainer *e, bool needs_leftovers) {
    const Input *input = &e->m->supply.input;
    bool zeros = false;
    if (needs_leftovers)
        SAY(e, "the original uses a register that a prototype leaves out\n");
    if (e->m->copy.undefined)
        SAY(e, "the candidate overruns an array, or does something else that C leaves undefined\n");
    if (input->meddling && e->plan->exact && e->m->sites.count)
        SAY(e, "callees change some of the memory that was read just before the call\n");
    for (uint32_t i = 0; i < input->count; i++) {
        if (!input->cells[i].used || e->shown[i] ||
            input->cells[i].address == e->plan->standard_output)
            continue;
        zeros |= !input->cells[i].value;
        if (!input->cells[i].value)
            continue;
        say_source(e, &input->cells[i]);
        say_cell(e, &input->cells[i], 0);
        SAY(e, "\n");
    }
    if (zeros)
        SAY(e, "all else that it reads, or is returned, is 0\n");
}

static void say_stop(Explainer *e, const Side *side) {
    if (side->stop == STOP_CALL) {
        SAY(e, "calls ");
        say_callee(e, side->pc);
    } else {
        SAY(e, "%s",
            side->stop == STOP_RETURN  ? "returns"
            : side->stop == STOP_FAULT ? side->reason
                                       : "runs on without end");
    }
}

static void say_via(Explainer *e, const Place *place) {
    if (e->m->original.stop == STOP_RETURN)
        SAY(e, "the result");
    else
        SAY(e, place->bank == BANK_FLOAT && !place->shape ? "float argument %u" : "argument %u",
            place->parameter);
}

static void say_where(Explainer *e, const Difference *difference) {
    const Side *original = &e->m->original;
    if (difference->kind == DIFFERENCE_COURSE) {
        SAY(e, "what happens after the block at 0x%" PRIx64, original->block - e->plan->bias);
        return;
    }
    if (difference->kind == DIFFERENCE_OUTPUT) {
        SAY(e, "the output");
    } else if (difference->kind != DIFFERENCE_MEMORY) {
        say_via(e, difference->via);
    } else if (difference->via) {
        SAY(e, "byte %" PRIu64 " of memory that ", difference->depth);
        say_via(e, difference->via);
        SAY(e, " leads to");
    } else {
        SAY(e, "memory at ");
        if (!say_address(e, original, difference->original))
            SAY(e, "0x%" PRIx64, difference->original);
    }
    if (original->stop == STOP_CALL) {
        SAY(e, ", in the call of ");
        say_callee(e, original->pc);
        SAY(e, " after 0x%" PRIx64, original->block - e->plan->bias);
    }
}

// The element that differs in brackets, with a few on each side.
static void say_memory(Explainer *e, Side *side, uint64_t address, const Difference *difference) {
    int64_t offset = (int64_t)difference->depth;
    uint32_t scalar = layout_scalar(e->plan, difference->shape, &offset);
    unsigned size = e->plan->shapes.at[scalar].size;
    bool is_array = scalar && scalar == difference->shape && size <= 8;
    if (!scalar || size > 8) {
        size = layout.word;
        offset = (int64_t)(difference->original % size);
    }
    int64_t before = is_array ? CLAMP((int64_t)difference->depth / size, 0, CONTEXT) : 0;
    bool is_text = is_array && size == 1 && e->plan->shapes.at[scalar].is_signed;
    for (int64_t i = -before; i <= (is_array ? CONTEXT : 0); i++) {
        uint64_t at = address - offset + i * size;
        // Memory that neither side has touched is beside the point.
        uint64_t twin = difference->original + (at - address);
        if (i > 0 && !memory_has(&e->m->original.memory, twin) && !layout_region(e->plan, twin))
            break;
        uint64_t value = machine_peek(e->m, side, at, size);
        SAY(e, "%s%s", i > -before ? ", " : "", !i && is_array ? "[" : "");
        if (is_text && g_ascii_isprint(value))
            SAY(e, "'%c'", (char)value);
        else
            say_value(e, side, value, size, scalar);
        SAY(e, "%s", !i && is_array ? "]" : "");
        if (is_text && !value && i >= 0)
            break;
    }
}

static void say_output(Explainer *e, const Side *side) {
    const GString *a = e->m->original.output, *b = e->m->copy.output;
    size_t same = 0;
    while (same < a->len && same < b->len && a->str[same] == b->str[same])
        same++;
    size_t start = same - MIN(same, MAX_ELEMENTS / 2);
    SAY(e, "%s", start ? "..." : "");
    say_text(e, side->output->str + start, side->output->len - start);
}

static void say_side(Explainer *e, Side *side, uint64_t value, const Difference *difference) {
    switch (difference->kind) {
    case DIFFERENCE_COURSE: say_stop(e, side); break;
    case DIFFERENCE_OUTPUT: say_output(e, side); break;
    case DIFFERENCE_MEMORY: say_memory(e, side, value, difference); break;
    default: say_value(e, side, value, difference->size, difference->shape); break;
    }
}

void explain_difference(Machine *m, const Difference *difference, bool needs_leftovers,
                        Report *report) {
    g_autoptr(GString) out = g_string_new(NULL);
    Explainer e = {.m = m, .plan = m->plan, .out = out};
    say_call(&e);
    FINISH(&e, report->call);
    say_given(&e, needs_leftovers);
    FINISH(&e, report->given);
    say_where(&e, difference);
    FINISH(&e, report->where);
    say_side(&e, &m->original, difference->original, difference);
    FINISH(&e, report->original);
    say_side(&e, &m->copy, difference->candidate, difference);
    FINISH(&e, report->candidate);
}
