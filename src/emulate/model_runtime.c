// Allocation, sorting, thread-local data, and the ways in which a program finds itself at fault.
#include "emulate/model.h"

#include <inttypes.h>

static void allocate(Call *call) {
    uint64_t size = call_int(call);
    bool zeroed = call->model->variant;
    if (zeroed && __builtin_mul_overflow(size, call_int(call), &size))
        size = UINT64_MAX;
    call->results.ints[0] = call_allocate(call, size, zeroed);
}

static void release_at(Call *call, uint64_t address) {
    Side *side = call->m->side;
    Allocation *allocation = side_allocation(side, address);
    if (in_objects(address))
        g_string_append_printf(side->output, "<frees input %x>", object_number(address));
    else if (allocation && !allocation->freed && address == object_base(address))
        allocation->freed = true;
    else if (address)
        machine_stop(call->m, STOP_FAULT, "frees what it may not");
}

static void release(Call *call) {
    release_at(call, call_int(call));
}

static void reallocate(Call *call) {
    uint64_t old = call_int(call), size = call_int(call);
    uint64_t fresh = call->results.ints[0] = old && !size ? 0 : call_allocate(call, size, false);
    const Allocation *allocation = side_allocation(call->m->side, old);
    if (old && fresh)
        call_copy(call, fresh, old, allocation ? MIN(size, allocation->size) : size);
    release_at(call, old);
}

// Runs the side's own comparison function, below the model's caller on the stack.
static int call_back(Call *call, uint64_t function, uint64_t a, uint64_t b) {
    Machine *m = call->m;
    Side *side = m->side;
    uint64_t stack_pointer = side->stack_pointer, link = side->link;
    if (!call_running(call))
        return 0;
    // The gap bounds how deep a comparison that itself sorts can take this process's own stack.
    const Convention *convention = &m->plan->convention;
    uint64_t top = stack_pointer - 4096 - convention->return_address, pointers[] = {a, b};
    Frame frame = call->arguments.frame;
    frame.stack = top + convention_first_argument(convention);
    side->stop = STOP_NONE;
    machine_set(m, m->cpu->stack_pointer, top);
    for (unsigned i = 0; i < G_N_ELEMENTS(pointers); i++)
        frame_put(m, &frame,
                  &(Place){.bank = convention->registers_optional ? BANK_STACK : BANK_INT,
                           .offset = i * layout.word},
                  &pointers[i], layout.word);
    frame_call(m, function, &frame, top);
    model_advance(m);
    if (side->stop == STOP_CALL)
        machine_stop(m, STOP_UNSUPPORTED, "a comparison function that is not in the file");
    if (side->stop == STOP_RETURN)
        side->stop = STOP_CALL;
    side->stack_pointer = stack_pointer;
    side->link = link;
    return (int)side->frame.ints[0];
}

static void swap(Call *call, uint64_t a, uint64_t b, uint64_t size) {
    for (uint64_t done = 0, part; done < size && call_running(call); done += part) {
        part = size - done >= 8 ? 8 : 1;
        uint64_t kept = machine_load(call->m, a + done, part);
        call_store(call, a + done, part, machine_load(call->m, b + done, part));
        call_store(call, b + done, part, kept);
    }
}

static void sort(Call *call) {
    uint64_t base = call_int(call), count = call_int(call), size = call_int(call);
    uint64_t function = call_int(call);
    for (uint64_t i = 1; size && i < count && call_running(call); i++)
        for (uint64_t at = base + i * size;
             at > base && call_back(call, function, at - size, at) > 0; at -= size)
            swap(call, at - size, at, size);
}

static void search(Call *call) {
    uint64_t key = call_int(call), base = call_int(call), low = 0, high = call_int(call);
    uint64_t size = call_int(call), function = call_int(call);
    call->results.ints[0] = 0;
    while (low < high && !call->results.ints[0]) {
        uint64_t middle = low + (high - low) / 2;
        int order = call_back(call, function, key, base + middle * size);
        if (!order)
            call->results.ints[0] = base + middle * size;
        if (order > 0)
            low = middle + 1;
        else
            high = middle;
    }
}

static void error_number(Call *call) {
    call->results.ints[0] = call->m->plan->error_number;
}

// 32-bit x86's own version takes its argument in a register.
static void thread_address(Call *call) {
    uint64_t descriptor =
        call->model->variant ? (uint32_t)call->arguments.frame.ints[0] : call_int(call);
    call->results.ints[0] =
        call->m->plan->thread_start + machine_load(call->m, descriptor + layout.word, layout.word);
}

// Apple's function finds the offset in the third word of a descriptor, and keeps all registers.
static void thread_variable(Call *call) {
    Machine *m = call->m;
    uint64_t offset = machine_load(m, call_int(call) + 2 * (uint64_t)layout.word, layout.word);
    machine_set(m, m->plan->results[BANK_INT].at[0], m->plan->thread_start + offset);
    call->keeps_registers = true;
}

static void do_nothing(Call *call) {
    call->keeps_registers = true;
}

static void fail(Call *call) {
    call->m->side->smashed = !call->model->variant;
    machine_stop(call->m, STOP_FAULT,
                 call->model->variant ? "fails an assertion" : "overflows a buffer");
}

static void note_overrun(Call *call) {
    call->m->side->undefined = true;
}

const Model runtime_models[] = {
    MODEL("__ubsan_handle_out_of_bounds_minimal", note_overrun, .variant = 0),
    MODEL("malloc", allocate, .loose = true),
    MODEL("calloc", allocate, .variant = 1, .loose = true),
    MODEL("realloc", reallocate, .loose = true),
    MODEL("free", release, .loose = true),
    MODEL("qsort", sort, .loose = true),
    MODEL("bsearch", search, .loose = true),
    MODEL("__errno_location", error_number, .variant = 0),
    MODEL("__error", error_number, .variant = 0),
    MODEL("_errno", error_number, .loose = true),
    MODEL("__tls_get_addr", thread_address, .variant = 0),
    MODEL("___tls_get_addr", thread_address, .variant = 1),
    MODEL("_tlv_bootstrap", thread_variable, .variant = 0),
    MODEL("__security_check_cookie", do_nothing, .variant = 0),
    MODEL("__main", do_nothing, .variant = 0),
    MODEL("__chkstk_darwin", do_nothing, .variant = 0),
    MODEL("___chkstk_darwin", do_nothing, .variant = 0),
    MODEL("__stack_chk_fail", fail, .variant = 0),
    MODEL("__chk_fail", fail, .variant = 0),
    MODEL("__assert_fail", fail, .variant = 1, .loose = true),
    MODEL("__assert_rtn", fail, .variant = 1, .loose = true),
    MODEL("_assert", fail, .variant = 1, .loose = true),
    MODEL("_wassert", fail, .variant = 1, .loose = true),
    {0},
};
