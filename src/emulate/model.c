#include "emulate/model.h"

const Model *model_find(const Plan *plan, const Routine *routine) {
    static const Model *const tables[] = {string_models, format_models, number_models,
                                          runtime_models};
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
        if (!model)
            return;
        Call call = {m, model, {.frame = side->frame}, frame_empty(m), false};
        machine_charge(m, 2);
        model->run(&call);
        frame_return(m, callee, &call.results, call.gives_extended);
    }
}

static uint64_t next_on_stack(Call *call) {
    call->arguments.frame.stack += 8;
    return machine_load(call->m, call->arguments.frame.stack - 8, 8);
}

uint64_t call_int(Call *call) {
    Arguments *arguments = &call->arguments;
    if (arguments->ints >= call->m->cpu->int_arguments.count)
        return next_on_stack(call);
    return arguments->frame.ints[arguments->ints++];
}

uint64_t call_float(Call *call) {
    Arguments *arguments = &call->arguments;
    if (arguments->floats >= call->m->cpu->float_arguments.count)
        return next_on_stack(call);
    return arguments->frame.floats[arguments->floats++];
}

void call_extended(Call *call, uint64_t *words) {
    Frame *frame = &call->arguments.frame;
    frame->stack = (frame->stack + 15) / 16 * 16;
    words[0] = next_on_stack(call);
    words[1] = next_on_stack(call);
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
    const uint64_t *ints = call->m->side->frame.ints;
    if (call->model->room && address + size - ints[0] > ints[call->model->room])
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
        side->stream = ~machine_load(m, m->plan->standard_output, 8);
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
    if (size > OBJECT_SIZE / 2 || side->heap.count == OBJECT_COUNT) {
        machine_stop(m, STOP_FAULT, "asks for too much memory");
        return 0;
    }
    VEC_PUSH(&m->arena, side->heap, (Allocation){.size = size, .zeroed = zeroed});
    return object_base(HEAP_START + (side->heap.count - 1) * OBJECT_SIZE);
}
