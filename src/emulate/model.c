#include "emulate/model.h"

#include <signal.h>

const Model *model_find(const Plan *plan, const Routine *routine) {
    static const Model *const tables[] = {string_models, format_models, number_models,
                                          helper_models, runtime_models};
    const char *name = plan_text(plan, routine->name);
    // Of the file's own functions, an exact candidate calls only the compiler's helpers unbidden.
    if (plan->exact && routine->kind == ROUTINE_ORIGINAL && !g_str_has_prefix(name, "__") &&
        !g_str_has_prefix(name, "mem"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Model *model = tables[i]; model->name; model++)
            if (g_str_equal(model->name, name))
                return model->loose && plan->exact ? NULL : model;
    return NULL;
}

static void run_model(Machine *m, const Routine *callee, const Model *model) {
    Call call = {m,
                 model,
                 {m->side->frame, {.convention = &m->plan->convention, .word = layout.word}, false},
                 frame_empty(m),
                 .room = UINT64_MAX};
    if (model->room) {
        Passer first = call.arguments.passer;
        call.buffer = call_int(&call);
        call_skip(&call, model->room - 1);
        call.room = call_int(&call);
        call.arguments.passer = first;
    }
    machine_charge(m, 2);
    model->run(&call);
    frame_return(m, callee, call.keeps_registers ? NULL : &call.results, call.gives_extended);
}

// C may move or drop such a call, so its answer depends only on its arguments.
static void answer_constant(Machine *m, const Routine *callee) {
    uint64_t hash = callee->address;
    SPAN_EACH (place, m->plan->places, callee->signature.parameters)
        hash = random_mix(hash) +
               frame_get(m, m->side, place, 0, MIN(m->plan->shapes.at[place->shape].size, 8));
    machine_charge(m, 2);
    frame_answer(m, callee, call_key(random_mix(hash), 0));
}

void model_advance(Machine *m) {
    Side *side = m->side;
    for (;;) {
        machine_run(m);
        if (side->stop == STOP_RETURN)
            frame_read_results(m);
        if (side->stop != STOP_CALL)
            return;
        frame_read_arguments(m);
        side->pc = layout_resolve(m->plan, side->pc);
        const Routine *callee = layout_routine(m->plan, side->pc);
        const Model *model = callee ? m->models[callee - m->plan->routines.at] : NULL;
        // Arm's library reports a division by zero with a signal.
        if (callee && m->plan->machine == MACHINE_ARM && (uint32_t)side->frame.ints[0] == SIGFPE &&
            g_str_equal(plan_text(m->plan, callee->name), "raise"))
            machine_stop(m, STOP_FAULT, "divides by zero");
        // Only the last thing that a function does is to look at the stack protector's copy.
        if (!model && side->rereads_guard && side->link != m->plan->finish) {
            side->smashed = true;
            machine_stop(m, STOP_FAULT, "reads past a buffer");
        }
        if (model)
            run_model(m, callee, model);
        else if (callee && callee->is_const && side->stop == STOP_CALL)
            answer_constant(m, callee);
        else
            return;
    }
}

void call_bytes(Call *call, TypeKind kind, unsigned size, void *bytes) {
    Machine *m = call->m;
    Arguments *arguments = &call->arguments;
    Type type = {.kind = kind, .size = size, .align = size & -size};
    PassedValue value = passer_argument(&arguments->passer, &type, arguments->unnamed);
    Place place = plan_place(m->plan, &value.at[0], false);
    uint64_t address = arguments->frame.stack + place.offset;
    if (value.by_reference && place.bank == BANK_STACK)
        address = machine_load(m, address, layout.word);
    else if (value.by_reference)
        memcpy(&address, frame_bytes(&arguments->frame, &place), sizeof address);
    if (place.bank != BANK_STACK && !value.by_reference) {
        memcpy(bytes, frame_bytes(&arguments->frame, &place), size);
        return;
    }
    for (unsigned at = 0; at < size; at += 8) {
        uint64_t part = machine_load(m, address + at, MIN(size - at, 8));
        memcpy((uint8_t *)bytes + at, &part, MIN(size - at, 8));
    }
}

uint64_t call_integer(Call *call, unsigned size) {
    uint64_t value = 0;
    call_bytes(call, TYPE_INT, size, &value);
    return value;
}

uint64_t call_int(Call *call) {
    return call_integer(call, layout.word);
}

double call_real(Call *call, unsigned size) {
    uint64_t words[2] = {0};
    call_bytes(call, TYPE_FLOAT, size, words);
    return size > 8 ? call->m->cpu->narrow((uint8_t *)words) : value_to_double(words[0], size);
}

void call_skip(Call *call, unsigned words) {
    while (words--)
        call_int(call);
}

void call_open_list(Call *call) {
    Arguments *list = &call->arguments;
    uint64_t address = call_int(call);
    list->passer.ints = list->passer.convention->int_arguments.count;
    list->passer.floats = UINT32_MAX;
    list->frame.stack = address;
    if (call->m->plan->model.va_list_size > layout.word)
        call->m->cpu->open_list(call->m, address, list);
    // The passer aligns offsets, not addresses.
    list->passer.stack_bytes = list->frame.stack % 16 & -layout.word;
    list->frame.stack -= list->passer.stack_bytes;
}

Place call_real_result(Call *call, unsigned size) {
    Passer passer = {.convention = &call->m->plan->convention, .word = layout.word};
    PassedValue value =
        passer_result(&passer, &(Type){.kind = TYPE_FLOAT, .size = size, .align = size & -size});
    Place place = plan_place(call->m->plan, &value.at[0], true);
    if (value.by_reference)
        machine_stop(call->m, STOP_UNSUPPORTED, "long double functions on this target");
    call->gives_extended = place.bank == BANK_EXTENDED;
    return place;
}

void call_give_real(Call *call, unsigned size, double value) {
    Place place = call_real_result(call, size);
    frame_put_real(call->m, &call->results, &place, value, size);
}

bool call_running(const Call *call) {
    return call->m->side->stop == STOP_CALL;
}

// A step for every few accesses, which is about what a block of code costs.
static void charge(Call *call, uint64_t address, unsigned size) {
    if (address % (8 * size) < size)
        machine_charge(call->m, 1);
}

uint8_t call_byte(Call *call, uint64_t address) {
    charge(call, address, 1);
    return machine_load(call->m, address, 1);
}

void call_store(Call *call, uint64_t address, unsigned size, uint64_t value) {
    if (address + size - call->buffer > call->room)
        machine_stop(call->m, STOP_FAULT, "overflows a buffer");
    charge(call, address, size);
    machine_store(call->m, address, size, value);
}

static void check_bounds(Call *call, uint64_t address, uint64_t size) {
    Side *side = call->m->side;
    if (!side->is_candidate || !in_stack(address) || call->m->plan->exact)
        return;
    Escape variable = frame_variable(call->m, side, address);
    side->undefined |= variable.sized && address + size > variable.start + variable.size;
}

void call_write(Call *call, uint64_t address, const char *bytes, size_t size) {
    check_bounds(call, address, size);
    for (size_t i = 0; i < size && call_running(call); i++)
        call_store(call, address + i, 1, (uint8_t)bytes[i]);
}

void call_copy(Call *call, uint64_t to, uint64_t from, uint64_t size) {
    const Side *side = call->m->side;
    machine_compare(call->m, size, 0, 8);
    if (size / 64 > side->limit - side->steps)
        machine_stop(call->m, STOP_TOO_LONG, NULL);
    check_bounds(call, to, size);
    bool backwards = to - from < size;
    for (uint64_t done = 0, part; done < size && call_running(call); done += part) {
        part = size - done >= 8 ? 8 : 1;
        uint64_t offset = backwards ? size - done - part : done;
        call_store(call, to + offset, part, machine_load(call->m, from + offset, part));
    }
}

const char *call_string(Call *call, uint64_t address, uint64_t limit) {
    VEC(char) text = {0};
    for (char c; text.count < limit && (c = (char)call_byte(call, address + text.count)) &&
                 call_running(call);)
        VEC_PUSH(&call->m->arena, text, c);
    check_bounds(call, address, MIN(text.count + 1, limit));
    VEC_PUSH(&call->m->arena, text, '\0');
    return text.at;
}

void call_output(Call *call, uint64_t stream, const char *bytes, size_t size) {
    Machine *m = call->m;
    Side *side = m->side;
    if (!size)
        return;
    if (!side->stream)
        side->stream = ~machine_load(m, m->plan->standard_output, layout.word);
    if (side->stream != ~stream)
        g_string_append_printf(side->output, "<stream %" G_GINT64_MODIFIER "x>",
                               in_stack(stream) || in_heap(stream) ? 0 : stream);
    side->stream = ~stream;
    g_string_append_len(side->output, bytes, (gssize)size);
}

uint64_t call_allocate(Call *call, uint64_t size, bool zeroed) {
    Machine *m = call->m;
    Side *side = m->side;
    // Whether a real allocator would give so much depends on the machine.
    if (size > layout.object_size / 2 || side->heap.count == layout.extent / layout.object_size) {
        machine_stop(m, STOP_FAULT, "asks for too much memory");
        return 0;
    }
    VEC_PUSH(&m->arena, side->heap, (Allocation){.size = size, .zeroed = zeroed});
    return allocation_base(side->heap.count - 1);
}
