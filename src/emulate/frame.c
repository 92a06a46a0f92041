#include "emulate/frame.h"

// What lies past the declared arguments, for variadic functions and prototypes that are too short.
enum { VARIADIC_BYTES = 512, SPARE_BYTES = 64 };
enum { UNSIZED_OBJECT = 1024 };

static void read_registers(const Machine *m, Registers registers, uint64_t *values) {
    for (unsigned i = 0; i < registers.count; i++)
        values[i] = machine_get(m, registers.at[i].id);
}

static void write_registers(Machine *m, Registers registers, const uint64_t *values) {
    for (unsigned i = 0; i < registers.count; i++)
        machine_set(m, registers.at[i].id, values[i]);
}

void frame_read_arguments(Machine *m) {
    const Cpu *cpu = m->cpu;
    Side *side = m->side;
    read_registers(m, cpu->int_arguments, side->frame.ints);
    read_registers(m, cpu->float_arguments, side->frame.floats);
    side->link = cpu->link(m);
    side->frame_pointer = machine_get(m, cpu->frame_pointer);
    side->stack_pointer = machine_get(m, cpu->stack_pointer) + cpu->return_address;
    side->frame.stack = side->stack_pointer;
}

void frame_read_results(Machine *m) {
    Side *side = m->side;
    read_registers(m, m->cpu->int_results, side->frame.ints);
    read_registers(m, m->cpu->float_results, side->frame.floats);
    m->cpu->get_extended(m->uc, side->frame.extended);
}

static uint8_t *bank_bytes(Frame *frame, Bank bank) {
    return bank == BANK_INT     ? (uint8_t *)frame->ints
           : bank == BANK_FLOAT ? (uint8_t *)frame->floats
                                : frame->extended;
}

uint64_t frame_get(Machine *m, Side *side, const Place *place, unsigned skip, unsigned size) {
    if (place->bank == BANK_STACK)
        return machine_peek(m, side, side->frame.stack + place->offset + skip, size);
    uint64_t value = 0;
    memcpy(&value, bank_bytes(&side->frame, place->bank) + place->offset + skip, size);
    return value;
}

Frame frame_empty(const Machine *m) {
    Frame frame;
    memset(&frame, m->side->environment.poison, sizeof frame);
    return frame;
}

void frame_call(Machine *m, uint64_t address, const Frame *arguments, uint64_t top) {
    const Cpu *cpu = m->cpu;
    write_registers(m, cpu->int_arguments, arguments->ints);
    write_registers(m, cpu->float_arguments, arguments->floats);
    machine_set(m, cpu->stack_pointer, top);
    cpu->call(m, m->plan->finish);
    m->side->pc = address;
}

// Whether the register is one of these; `*value` then gets its part of `values`.
static bool find_result(Registers registers, int id, const uint64_t *values, uint64_t *value) {
    for (unsigned i = 0; i < registers.count; i++)
        if (registers.at[i].id == id) {
            *value = values[i];
            return true;
        }
    return false;
}

void frame_return(Machine *m, const Routine *callee, const Frame *results, bool extended) {
    const Cpu *cpu = m->cpu;
    Side *side = m->side;
    if (side->stop != STOP_CALL)
        return;
    // A compiler may keep values in the registers that it knows a function of its own to leave.
    bool known = callee && callee->kind == ROUTINE_ORIGINAL && !side->is_candidate;
    for (unsigned i = 0; i < cpu->scratch.count; i++) {
        int id = cpu->scratch.at[i].id;
        uint64_t value = repeated(side->environment.poison);
        if (known && !(callee->clobbers >> m->numbers[i] & 1))
            continue;
        if (!find_result(cpu->int_results, id, results->ints, &value))
            find_result(cpu->float_results, id, results->floats, &value);
        machine_set(m, id, value);
    }
    if (extended)
        cpu->set_extended(m->uc, results->extended);
    machine_set(m, cpu->stack_pointer, side->stack_pointer);
    memory_forget(&side->memory, side->stack_pointer - cpu->return_address, cpu->return_address);
    side->pc = side->block_end = side->link;
    side->stop = STOP_NONE;
}

// What is in a register that the prototype leaves out. Code that does use it should get far enough
// to show that, so it is often a pointer.
static uint64_t leftover(const Machine *m, uint64_t key) {
    uint64_t hash = random_mix(m->supply.input.seed ^ random_mix(key + m->side->environment.salt));
    return hash % 4 == 0   ? 0
           : hash % 4 == 1 ? hash >> 60
                           : value_pointer(hash >> 8) + hash % 64 * 8;
}

static Frame leftovers(const Machine *m, uint64_t key) {
    Frame frame = {0};
    for (unsigned i = 0; i < FRAME_REGISTERS; i++) {
        frame.ints[i] = leftover(m, key + i);
        // These bits are a modest number whether they are read as a float or as a double.
        frame.floats[i] = 0x4000000040000000 | (random_mix(frame.ints[i]) & 0x00ffffff00ffffff);
    }
    return frame;
}

bool frame_is_left_by_caller(const Machine *m, uint64_t value) {
    Frame frame = leftovers(m, 0);
    for (unsigned i = 0; i < FRAME_REGISTERS; i++)
        if (value && (frame.ints[i] == value || frame.floats[i] == value))
            return true;
    return false;
}

static void put(Machine *m, Frame *frame, const Place *place, const void *bytes, unsigned size) {
    if (place->bank != BANK_STACK) {
        memcpy(bank_bytes(frame, place->bank) + place->offset, bytes, size);
        return;
    }
    for (unsigned i = 0; i < size; i++)
        machine_store(m, frame->stack + place->offset + i, 1, ((const uint8_t *)bytes)[i]);
}

// Fills a place with the input at `key`. `alone` says that nothing else shares its register.
static void supply_place(Machine *m, Frame *frame, const Place *place, uint64_t key, bool alone) {
    const Shape *shape = &m->plan->shapes.at[place->shape];
    unsigned size = shape->size;
    uint64_t value =
        supply_read(&m->supply, key, MIN(size, 8), place->shape, key >> 24 ^ key % 256);
    if (size > 8) {
        uint8_t bytes[sizeof frame->extended];
        m->cpu->widen(value_to_double(value, 8), bytes);
        put(m, frame, place, bytes, m->cpu->extended_size);
        return;
    }
    // Compilers extend small arguments to an int, and some rely on it.
    if (size < 4 && alone) {
        value = shape->is_signed ? (uint64_t)bits_signed(value, size) : value;
        size = 4;
    }
    put(m, frame, place, &value, size);
}

uint64_t frame_argument_key(const Place *place) {
    enum { BANK_BYTES = 8 * FRAME_REGISTERS };
    return space_address(SPACE_ARGUMENTS, place->bank * BANK_BYTES + place->offset);
}

static bool is_alone(const Plan *plan, Span span, const Place *place) {
    const Place *first = plan->places.at + span.first;
    return (place == first || place[-1].parameter != place->parameter) &&
           (place == first + span.count - 1 || place[1].parameter != place->parameter);
}

void frame_enter(Machine *m, uint64_t address) {
    const Cpu *cpu = m->cpu;
    const Plan *plan = m->plan;
    const Signature *signature = &m->candidate->signature;
    Side *side = m->side;
    side->arguments = cpu->return_address + signature->stack_size;
    side->arguments += signature->variadic ? VARIADIC_BYTES : plan->exact ? SPARE_BYTES : 0;
    for (unsigned i = 0; i < cpu->scratch.count; i++)
        machine_set(m, cpu->scratch.at[i].id, repeated(side->environment.poison));
    for (unsigned i = 0; i < cpu->preserved.count; i++)
        machine_set(m, cpu->preserved.at[i].id, repeated(side->environment.poison));
    Frame frame = leftovers(m, 0);
    frame.stack = side->top + cpu->return_address;
    SPAN_EACH (place, plan->places, signature->parameters) {
        if (!place->unused)
            supply_place(m, &frame, place, frame_argument_key(place),
                         is_alone(plan, signature->parameters, place));
        else if (side->is_candidate)
            put(m, &frame, place, &(uint64_t){repeated(side->environment.poison)}, 8);
    }
    for (unsigned i = signature->int_count; signature->variadic && i < cpu->int_arguments.count;
         i++) {
        Place extra = {.bank = BANK_INT, .offset = 8 * i, .shape = WORD_SHAPE};
        supply_place(m, &frame, &extra, frame_argument_key(&extra), true);
    }
    frame_call(m, address, &frame, side->top);
    if (signature->variadic)
        cpu->pass_floats(m);
    side->entering = true;
}

static void note_leftovers(Machine *m, const Routine *callee, const Frame *frame) {
    const Plan *plan = m->plan;
    Side *side = m->side;
    Frame mask;
    memset(&mask, 0xff, sizeof mask);
    if (!callee || !callee->signature.known)
        mask.ints[0] = 0;
    else
        SPAN_EACH (place, plan->places, callee->signature.results)
            memset(bank_bytes(&mask, place->bank) + place->offset, 0,
                   plan->shapes.at[place->shape].size);
    // A register that this callee leaves alone keeps what an earlier one left.
    for (unsigned i = 0; i < m->cpu->int_results.count; i++) {
        if (machine_get(m, m->cpu->int_results.at[i].id) == frame->ints[i]) {
            side->leftovers.ints[i] = frame->ints[i];
            side->leftover_mask.ints[i] = mask.ints[i];
        }
    }
    for (unsigned i = 0; i < m->cpu->float_results.count; i++) {
        if (machine_get(m, m->cpu->float_results.at[i].id) == frame->floats[i]) {
            side->leftovers.floats[i] = frame->floats[i];
            side->leftover_mask.floats[i] = mask.floats[i];
        }
    }
}

static void forget_leftovers(Registers read, uint64_t *values, Registers results,
                             const uint64_t *leftovers, const uint64_t *masks, uint8_t poison) {
    for (unsigned i = 0; i < read.count; i++)
        for (unsigned j = 0; j < results.count; j++)
            if (read.at[i].id == results.at[j].id && !((values[i] ^ leftovers[j]) & masks[j]))
                values[i] = (values[i] & ~masks[j]) | (repeated(poison) & masks[j]);
}

void frame_forget_leftovers(Machine *m) {
    const Cpu *cpu = m->cpu;
    Side *side = m->side;
    bool returns = side->stop == STOP_RETURN;
    forget_leftovers(returns ? cpu->int_results : cpu->int_arguments, side->frame.ints,
                     cpu->int_results, side->leftovers.ints, side->leftover_mask.ints,
                     side->environment.poison);
    forget_leftovers(returns ? cpu->float_results : cpu->float_arguments, side->frame.floats,
                     cpu->float_results, side->leftovers.floats, side->leftover_mask.floats,
                     side->environment.poison);
}

void frame_answer(Machine *m, const Routine *callee, uint64_t key) {
    const Plan *plan = m->plan;
    bool known = callee && callee->signature.known, extended = false;
    // A library's prototype is right; that of one of the file's functions is on trial.
    Frame frame = known && callee->kind == ROUTINE_IMPORT ? frame_empty(m) : leftovers(m, key);
    if (known) {
        SPAN_EACH (place, plan->places, callee->signature.results) {
            uint64_t offset = place->bank * 16 + place->offset;
            supply_place(m, &frame, place, space_address(SPACE_CALLS, key + offset), false);
            extended |= place->bank == BANK_EXTENDED;
        }
    } else {
        Place word = {.bank = BANK_INT, .shape = WORD_SHAPE};
        supply_place(m, &frame, &word, space_address(SPACE_CALLS, key), false);
    }
    frame_return(m, callee, &frame, extended);
    if (!m->side->is_candidate)
        note_leftovers(m, callee, &frame);
}

const Passed *frame_passed(Machine *m, const Side *side) {
    Passed *passed = g_hash_table_lookup(m->passed, GSIZE_TO_POINTER(side->block));
    if (passed)
        return passed;
    passed = ARENA_NEW(&m->function_arena, Passed, 1);
    size_t available;
    const uint8_t *code = machine_code(m, side->block, &available);
    if (code)
        *passed = m->cpu->passed(code, MIN(available, side->block_end - side->block));
    g_hash_table_insert(m->passed, GSIZE_TO_POINTER(side->block), passed);
    return passed;
}

Escape frame_variable(Machine *m, Side *side, uint64_t address) {
    const Plan *plan = m->plan;
    Escape found = {.start = address, .size = UNSIZED_OBJECT};
    uint64_t pc = side->link, stack = side->stack_pointer, frame = side->frame_pointer;
    while (in_stack(frame) && frame >= stack) {
        const Routine *routine = layout_routine_before(plan, pc - 1);
        if (!routine || routine->kind != ROUTINE_CANDIDATE)
            break;
        SPAN_EACH (slot, plan->slots, routine->slots) {
            uint64_t start = (slot->from_stack_pointer ? stack : frame) + slot->offset;
            if (address - start < slot->size)
                return (Escape){.start = start, .size = slot->size, .sized = true};
            if (start > address)
                found.size = MIN(found.size, start - address);
        }
        pc = machine_peek(m, side, frame + 8, 8);
        stack = frame + 16;
        frame = machine_peek(m, side, frame, 8);
    }
    return found;
}
