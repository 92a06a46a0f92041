#include "emulate/model.h"

// What lies past the declared arguments, for variadic functions and prototypes that are too short.
enum { VARIADIC_BYTES = 512, SPARE_BYTES = 64 };
enum { UNSIZED_OBJECT = 1024, LARGEST_ROOM = 1 << 14 };

// Loops with `place` at each register of two banks, and `reg` its number.
#define EACH_REGISTER(place, reg, m, lists)                                                        \
    for (Place place = {0}; place.bank <= BANK_FLOAT; place.bank++)                                \
        for (unsigned i_ = 0, reg; i_ < (lists)[place.bank].count &&                               \
                                   (reg = (lists)[place.bank].at[i_],                              \
                                   place.offset = i_ * (m)->plan->strides[place.bank], true);      \
             i_++)

uint8_t *frame_bytes(Frame *frame, const Place *place) {
    uint8_t *bank = place->bank == BANK_INT     ? (uint8_t *)frame->ints
                    : place->bank == BANK_FLOAT ? (uint8_t *)frame->floats
                                                : frame->extended;
    return bank + place->offset;
}

// The low word of a register.
static uint64_t get_word(const Frame *frame, const Place *place) {
    uint64_t value = 0;
    memcpy(&value, frame_bytes((Frame *)frame, place), layout.word);
    return value;
}

static void set_word(Frame *frame, const Place *place, uint64_t value) {
    memcpy(frame_bytes(frame, place), &value, layout.word);
}

static void read_registers(Machine *m, const RegisterList *lists) {
    EACH_REGISTER (place, reg, m, lists)
        uc_reg_read(m->uc, m->ids[reg], frame_bytes(&m->side->frame, &place));
}

void frame_read_arguments(Machine *m) {
    const Convention *convention = &m->plan->convention;
    Side *side = m->side;
    read_registers(m, m->plan->arguments);
    side->link = machine_link(m);
    side->frame_pointer = machine_get(m, m->cpu->frame_pointer);
    side->stack_pointer = machine_get(m, m->cpu->stack_pointer) + convention->return_address;
    side->frame.stack = side->stack_pointer + convention->home_bytes;
}

void frame_read_results(Machine *m) {
    read_registers(m, m->plan->results);
    if (m->cpu->get_extended)
        m->cpu->get_extended(m->uc, m->side->frame.extended);
}

static Place place_for(const Side *side, const Place *place) {
    Place own = *place;
    if (place->moved && !side->is_candidate) {
        own.bank = place->original.bank;
        own.offset = place->original.offset;
    }
    return own;
}

uint64_t frame_get(Machine *m, Side *side, const Place *given, unsigned skip, unsigned size) {
    const Place own = place_for(side, given), *place = &own;
    if (place->original.outside && !side->is_candidate)
        return place->original.outside - 1 == m->cpu->frame_pointer ? side->frame_pointer
                                                                    : poison_word(side);
    if (place->bank == BANK_STACK)
        return machine_peek(m, side, side->frame.stack + place->offset + skip, size);
    if (place->bank == BANK_EXTENDED && m->plan->shapes.at[place->shape].size <= 8)
        return value_from_double(m->cpu->narrow(side->frame.extended), size);
    uint64_t value = 0;
    memcpy(&value, frame_bytes(&side->frame, place) + skip, size);
    return value;
}

Frame frame_empty(const Machine *m) {
    Frame frame;
    memset(&frame, m->side->environment.poison, sizeof frame);
    return frame;
}

void frame_call(Machine *m, uint64_t address, const Frame *arguments, uint64_t top) {
    const Cpu *cpu = m->cpu;
    EACH_REGISTER (place, reg, m, m->plan->arguments)
        uc_reg_write(m->uc, m->ids[reg], frame_bytes((Frame *)arguments, &place));
    machine_set(m, cpu->stack_pointer, top);
    if (cpu->link_register == ARCH_NO_REGISTER)
        machine_store(m, top, layout.word, m->plan->finish);
    else
        machine_set(m, cpu->link_register, m->plan->finish);
    m->side->pc = address;
}

bool frame_is_direct(Machine *m, const Routine *callee) {
    if (m->copy.is_candidate)
        return callee && !frame_passed(m, &m->copy)->is_computed;
    return callee &&
           (callee->kind == ROUTINE_IMPORT || !frame_passed(m, &m->original)->is_computed);
}

// How much a callee takes off the stack. For an unknown one the original follows the candidate; if
// that is wrong, the original loses its stack and the input is dropped.
static unsigned popped(Machine *m, const Routine *callee) {
    const Side *side = m->side;
    const Model *model = callee ? m->models[callee - m->plan->routines.at] : NULL;
    if (!m->plan->convention.registers_optional || model)
        return model ? model->pops : 0;
    if (side->is_candidate)
        return frame_is_direct(m, callee) && callee->signature.known ? callee->signature.pops
                                                                     : code_popped(m, side->link);
    if (callee && (callee->signature.known || callee->pops))
        return callee->pops ? callee->pops : callee->signature.pops;
    void *site = GSIZE_TO_POINTER(side->link), *pops = NULL;
    if (m->copy.is_candidate && m->copy.stop == STOP_CALL)
        g_hash_table_insert(m->pops, site, GUINT_TO_POINTER(code_popped(m, m->copy.link)));
    m->pops_guessed |= !g_hash_table_lookup_extended(m->pops, site, NULL, &pops);
    return GPOINTER_TO_UINT(pops);
}

void frame_return(Machine *m, const Routine *callee, const Frame *results, bool extended) {
    Side *side = m->side;
    unsigned pushed = m->plan->convention.return_address;
    if (side->stop != STOP_CALL)
        return;
    // A compiler may keep values in the registers that it knows a function of its own to leave.
    bool known = callee && callee->kind == ROUTINE_ORIGINAL && !side->is_candidate;
    RegisterSet changed = !results ? 0 : known ? callee->clobbers : ~(RegisterSet)0;
    EACH_REGISTER (place, reg, m, m->plan->results) {
        if (changed & register_bit(reg))
            uc_reg_write(m->uc, m->ids[reg], frame_bytes((Frame *)results, &place));
        changed &= ~register_bit(reg);
    }
    for (unsigned i = 0; i < m->scratch.count; i++)
        if (changed & register_bit(m->scratch.at[i]))
            machine_set(m, m->scratch.at[i], repeated(side->environment.poison));
    if (extended)
        m->cpu->set_extended(m->uc, results->extended);
    machine_set(m, m->cpu->stack_pointer, side->stack_pointer + popped(m, callee));
    memory_forget(&side->memory, side->stack_pointer - pushed, pushed);
    side->left_by_jump = side->link == m->plan->finish;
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

// These bits are a modest number whether they are read as a float or as a double.
static uint64_t leftover_float(uint64_t word) {
    return 0x4000000040000000 | (random_mix(word) & 0x00ffffff00ffffff);
}

static Frame leftovers(const Machine *m, const RegisterList *lists, uint64_t key) {
    Frame frame = frame_empty(m);
    EACH_REGISTER (place, reg, m, lists) {
        uint64_t word = leftover(m, key + reg);
        set_word(&frame, &place, place.bank == BANK_INT ? word : leftover_float(word));
    }
    return frame;
}

bool frame_is_left_by_caller(const Machine *m, uint64_t value) {
    Frame frame = leftovers(m, m->plan->arguments, 0);
    EACH_REGISTER (place, reg, m, m->plan->arguments)
        if (value && reg != ARCH_NO_REGISTER && get_word(&frame, &place) == value)
            return true;
    return false;
}

void frame_put(Machine *m, Frame *frame, const Place *place, const void *bytes, unsigned size) {
    if (place->bank != BANK_STACK) {
        memcpy(frame_bytes(frame, place), bytes, size);
        return;
    }
    for (unsigned i = 0; i < size; i++)
        machine_store(m, frame->stack + place->offset + i, 1, ((const uint8_t *)bytes)[i]);
}

void frame_put_real(Machine *m, Frame *frame, const Place *place, double value, unsigned size) {
    uint8_t bytes[sizeof frame->extended];
    if (size <= 8 && place->bank != BANK_EXTENDED) {
        frame_put(m, frame, place, &(uint64_t){value_from_double(value, size)}, size);
        return;
    }
    m->cpu->widen(size == 4 ? (float)value : value, bytes);
    frame_put(m, frame, place, bytes, m->cpu->extended_size);
}

// Fills a place with the input at `key`. `extends` says that a small value fills an int.
static void supply_place(Machine *m, Frame *frame, const Place *place, uint64_t key, bool extends) {
    const Shape *shape = &m->plan->shapes.at[place->shape];
    unsigned size = shape->size;
    uint64_t value =
        supply_read(&m->supply, key, MIN(size, 8), place->shape, key >> 24 ^ key % 512);
    if (size > 8 || place->bank == BANK_EXTENDED) {
        frame_put_real(m, frame, place, value_to_double(value, MIN(size, 8)), size);
        return;
    }
    if (size < 4 && extends) {
        value = shape->is_signed ? (uint64_t)bits_signed(value, size) : value;
        size = 4;
    }
    frame_put(m, frame, place, &value, size);
}

uint64_t frame_argument_key(const Place *place) {
    return space_address(SPACE_ARGUMENTS, place->bank * BANK_BYTES + place->offset);
}

static bool is_alone(const Plan *plan, Span span, const Place *place) {
    const Place *first = plan->places.at + span.first;
    return (place == first || place[-1].parameter != place->parameter) &&
           (place == first + span.count - 1 || place[1].parameter != place->parameter);
}

static uint32_t room_size(const Plan *plan, const Place *room) {
    return plan->shapes.at[plan->shapes.at[room->shape].target].size;
}

const Place *frame_room(const Plan *plan, const Signature *signature) {
    const Place *first = &plan->places.at[signature->parameters.first];
    return signature->parameters.count && !first->parameter &&
                   room_size(plan, first) <= LARGEST_ROOM
               ? first
               : NULL;
}

static void supply_arguments(Machine *m, Frame *frame) {
    const Plan *plan = m->plan;
    const Convention *convention = &plan->convention;
    const Signature *signature = &m->candidate->signature;
    SPAN_EACH (place, plan->places, signature->parameters) {
        Place own = place_for(m->side, place);
        bool has_room = is_alone(plan, signature->parameters, place) &&
                        !(convention->packs_stack && place->bank == BANK_STACK);
        if (place == frame_room(plan, signature))
            frame_put(m, frame, place, &m->side->room, layout.word);
        else if (place->original.outside && !m->side->is_candidate)
            machine_set(m, place->original.outside - 1,
                        supply_read(&m->supply, frame_argument_key(place),
                                    plan->shapes.at[place->shape].size, place->shape,
                                    place->parameter));
        else if (!place->unused)
            supply_place(m, frame, &own, frame_argument_key(place),
                         has_room && convention->extends_small);
        else if (m->side->is_candidate)
            frame_put(m, frame, place, &(uint64_t){repeated(m->side->environment.poison)},
                      MIN(plan->shapes.at[place->shape].size, 8));
    }
    for (unsigned i = signature->int_count;
         signature->variadic && frame_has_unnamed_registers(plan) &&
         i < convention->int_arguments.count;
         i++) {
        Place extra = {.bank = BANK_INT, .offset = layout.word * i, .shape = WORD_SHAPE};
        supply_place(m, frame, &extra, frame_argument_key(&extra), false);
    }
}

void frame_enter(Machine *m, uint64_t address) {
    const Plan *plan = m->plan;
    const Convention *convention = &plan->convention;
    const Signature *signature = &m->candidate->signature;
    Side *side = m->side;
    side->arguments = convention_first_argument(convention) + signature->stack_size;
    side->arguments += signature->variadic ? VARIADIC_BYTES : plan->exact ? SPARE_BYTES : 0;
    const Place *room = frame_room(plan, signature);
    if (room) {
        side->room = (side->top + side->arguments + 15) & -16;
        side->arguments = side->room + room_size(plan, room) - side->top;
    }
    for (unsigned i = 0; i < m->scratch.count; i++)
        machine_set(m, m->scratch.at[i], repeated(side->environment.poison));
    for (unsigned i = 0; i < m->preserved.count; i++)
        machine_set(m, m->preserved.at[i], repeated(side->environment.poison));
    Frame frame = leftovers(m, plan->arguments, 0);
    frame.stack = side->top + convention_first_argument(convention);
    supply_arguments(m, &frame);
    frame_call(m, address, &frame, side->top);
    if (signature->variadic && convention->float_count != ARCH_NO_REGISTER)
        machine_set(m, convention->float_count,
                    (poison_word(side) & ~0xff) | convention->float_arguments.count);
    for (unsigned i = 0; i < m->preserved.count; i++)
        side->preserved[i] = machine_get(m, m->preserved.at[i]);
    side->entering = true;
}

static void note_leftovers(Machine *m, const Routine *callee, const Frame *frame) {
    const Plan *plan = m->plan;
    Side *side = m->side;
    Frame mask;
    memset(&mask, 0xff, sizeof mask);
    if (!callee || !callee->signature.known || frame_room(plan, &callee->signature))
        set_word(&mask, &(Place){.bank = BANK_INT}, 0);
    else
        SPAN_EACH (place, plan->places, callee->signature.results) {
            Place own = place_for(side, place);
            memset(frame_bytes(&mask, &own), 0, plan->shapes.at[place->shape].size);
        }
    if (layout.word == 8 && mask.ints[0] >> 32 && !(uint8_t)mask.ints[0] && frame->ints[0] >> 32)
        side->upper_halves[side->upper_count++ % UPPER_HALVES] = frame->ints[0] >> 32;
    // A register that this callee leaves alone keeps what an earlier one left.
    EACH_REGISTER (place, reg, m, plan->results) {
        if (machine_get(m, reg) == get_word(frame, &place)) {
            set_word(&side->leftovers, &place, get_word(frame, &place));
            set_word(&side->leftover_mask, &place, get_word(&mask, &place));
        }
    }
}

void frame_forget_leftovers(Machine *m) {
    const Plan *plan = m->plan;
    Side *side = m->side;
    // An int that is kept for later is often moved with the rest of its register.
    for (unsigned i = 0; side->stop == STOP_RETURN && i < MIN(side->upper_count, UPPER_HALVES); i++)
        if (side->frame.ints[0] >> 32 == side->upper_halves[i] &&
            (side->frame.ints[0] ^ object_base(side->frame.ints[0])) >= layout.object_size / 4)
            side->frame.ints[0] = (uint32_t)side->frame.ints[0] | poison_word(side) << 32;
    EACH_REGISTER (result, reg, m, plan->results) {
        Place place = side->stop == STOP_RETURN
                          ? result
                          : plan_place(plan, &(PassedPiece){.reg = reg}, false);
        uint64_t mask = get_word(&side->leftover_mask, &result);
        uint64_t value = place.bank == BANK_STACK ? 0 : get_word(&side->frame, &place);
        if (place.bank != BANK_STACK && !((value ^ get_word(&side->leftovers, &result)) & mask))
            set_word(&side->frame, &place, (value & ~mask) | (poison_word(side) & mask));
    }
}

// The callee writes its result into the side's room, and gives that back.
static void fill_room(Machine *m, const Place *room, uint64_t key, Frame *results) {
    uint64_t address = frame_get(m, m->side, room, 0, layout.word), size = room_size(m->plan, room);
    uint64_t first = space_address(SPACE_STACK, (random_mix(~key) >> 40 << 32) + STACK_KEY);
    for (uint64_t at = 0; at < size; at += layout.word) {
        unsigned part = MIN(size - at, layout.word);
        machine_store(m, address + at, part,
                      supply_read(&m->supply, first + at, part, ANY_SHAPE, (key >> 24) + at));
    }
    if (m->plan->convention.result_address == ARCH_NO_REGISTER)
        set_word(results, &(Place){.bank = BANK_INT}, address);
}

void frame_answer(Machine *m, const Routine *callee, uint64_t key) {
    const Plan *plan = m->plan;
    const Convention *convention = &plan->convention;
    bool known = callee && callee->signature.known, extended = false;
    // A library's prototype is right; that of one of the file's functions is on trial.
    Frame frame =
        known && callee->kind == ROUTINE_IMPORT ? frame_empty(m) : leftovers(m, plan->results, key);
    if (known) {
        // On x86 it is the caller that extends a result.
        bool extends = convention->extends_small && !convention->return_address &&
                       callee->signature.results.count == 1;
        SPAN_EACH (place, plan->places, callee->signature.results) {
            uint64_t offset = place->bank * RESULT_BYTES + place->offset;
            Place own = place_for(m->side, place);
            supply_place(m, &frame, &own, space_address(SPACE_CALLS, key + offset), extends);
            extended |= own.bank == BANK_EXTENDED;
        }
        if (frame_room(plan, &callee->signature) && frame_is_direct(m, callee))
            fill_room(m, frame_room(plan, &callee->signature), key, &frame);
    } else {
        Place word = {.bank = BANK_INT, .shape = WORD_SHAPE};
        supply_place(m, &frame, &word, space_address(SPACE_CALLS, key), false);
        extended = !convention->float_results.count && convention->long_double_results.count;
        if (extended)
            frame_put_real(m, &frame, &(Place){.bank = BANK_EXTENDED},
                           value_to_double(leftover_float(leftover(m, key)), 4), 4);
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
    *passed = code_passed(m, side->block, side->block_end);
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
                return (Escape){.start = start,
                                .size = slot->size,
                                .padding = slot->padding,
                                .is_parameter = slot->is_parameter,
                                .sized = true};
            if (start > address)
                found.size = MIN(found.size, start - address);
        }
        pc = machine_peek(m, side, frame + layout.word, layout.word);
        stack = frame + 2 * (uint64_t)layout.word;
        frame = machine_peek(m, side, frame, layout.word);
    }
    return found;
}
