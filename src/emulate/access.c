// What each address means to a side: whether it may be used, and what it holds until it is written.
#include "emulate/code.h"

Allocation *side_allocation(const Side *side, uint64_t address) {
    uint32_t number = object_number(address);
    return in_heap(address) && number < side->heap.count ? &side->heap.at[number] : NULL;
}

uint64_t side_escape_start(const Side *side, const Escape *escape) {
    return side->is_candidate ? escape->start : side->top + escape->offset;
}

int64_t machine_stack_offset(const Machine *m, const Side *side, uint64_t address) {
    const Signature *signature = &m->candidate->signature;
    int64_t offset = (int64_t)(address - side->top);
    bool is_unnamed =
        offset >= convention_first_argument(&m->plan->convention) + signature->stack_size &&
        (!side->room || address < side->room);
    return side->is_candidate && is_unnamed ? offset - signature->shift : offset;
}

Escape *machine_escape(const Machine *m, const Side *side, uint64_t address) {
    Escape *best = NULL;
    VEC_EACH (escape, m->escapes)
        if (address - side_escape_start(side, escape) < escape->size &&
            (!best || escape->filled_at > best->filled_at || !best->sized))
            best = escape;
    return best;
}

// How far from an input's pointer other people's C may go. Its types are trusted, so an index that
// goes further is a wild one.
enum { OBJECT_BEFORE = 1 << 10, OBJECT_REACH = 1 << 24 };

#define NEAR_STACK (UINT64_C(1) << (layout.word == 8 ? 36 : 24))
// A security cookie's top two bytes must be zero.
#define COOKIE UINT64_C(0x6d3a97c1b5e4)
// In words: where a Windows thread's block points to itself. What follows is the system's state.
enum { THREAD_SELF = 6, THREAD_WORDS = 512 };

static const Region *region_at(Machine *m, uint64_t address) {
    if (m->region && address - m->region->address < m->region->size)
        return m->region;
    return m->region = layout_region(m->plan, address);
}

static bool is_below_stack(const Machine *m, const Side *side, uint64_t address) {
    return m->strict && side == m->side && !side->in_helper &&
           address + m->plan->convention.red_zone + m->cpu->push_reach <
               machine_get(m, m->cpu->stack_pointer);
}

// What is wrong with an access, or NULL.
static const char *objection(Machine *m, const Side *side, uint64_t address, unsigned size,
                             bool writing) {
    const char *invalid = writing ? "writes to an invalid address" : "reads an invalid address";
    if (in_stack(address))
        return address + size > side->top + side->arguments || is_below_stack(m, side, address)
                   ? invalid
                   : NULL;
    if (in_inputs(address))
        return m->plan->exact || (in_objects(address) &&
                                  address - object_base(address) + OBJECT_BEFORE < OBJECT_REACH)
                   ? NULL
                   : invalid;
    const Allocation *allocation = side_allocation(side, address);
    if (allocation) {
        uint64_t offset = address - object_base(address);
        if (allocation->freed)
            return "uses memory that it has freed";
        if (offset < allocation->size && offset + size <= allocation->size)
            return NULL;
        return writing ? "writes outside an allocation" : "reads outside an allocation";
    }
    const Region *region = region_at(m, address);
    if (!region)
        return invalid;
    return writing && region->kind < REGION_DATA ? "writes to constant memory" : NULL;
}

static uint64_t read_input(Machine *m, Side *side, uint64_t address, unsigned size) {
    return supply_read(&m->supply, address, size, 0, side->block * 64 + side->block_reads++);
}

// A callee that was given an address on the stack may have left a value there, or anywhere above.
static uint64_t unwritten_stack(Machine *m, Side *side, uint64_t address, unsigned size) {
    const Escape *escape = machine_escape(m, side, address);
    int64_t offset = machine_stack_offset(m, side, address);
    if (escape)
        offset = escape->offset + (int64_t)(address - side_escape_start(side, escape));
    if (offset < (escape || !side->is_candidate ? m->lowest_escape : 0))
        return repeated(side->environment.poison);
    uint64_t fill = escape ? escape->fill : 0;
    return read_input(m, side, space_address(SPACE_STACK, (fill << 32) + STACK_KEY + offset), size);
}

static uint64_t unwritten(Machine *m, Side *side, uint64_t address, unsigned size) {
    const Plan *plan = m->plan;
    if (in_stack(address))
        return unwritten_stack(m, side, address, size);
    if (in_heap(address))
        return side_allocation(side, address)->zeroed ? 0 : repeated(side->environment.poison);
    if (!in_image(plan, address))
        return read_input(m, side, address, size);
    uint64_t word = (address - plan->thread_pointer) / layout.word;
    if (address == plan->thread_pointer + (plan->model.is_windows ? THREAD_SELF * layout.word : 0))
        return plan->thread_pointer;
    if (address == plan->guard) {
        side->guard_slot = MAX(side->guard_slot, 1);
        side->checks_guard = side->in_helper;
        return COOKIE;
    }
    const Region *region = region_at(m, address);
    if (!region)
        return 0;
    if (region->kind == REGION_DATA)
        return read_input(m, side, address, size);
    uint64_t value = 0, offset = address - region->address;
    if (region->kind != REGION_PRIVATE)
        memcpy(&value, m->window + (address - plan->start), sizeof value);
    else if (region->bytes)
        memcpy(&value, plan->bytes.at + region->bytes + offset, MIN(size, region->size - offset));
    bool is_system = plan->model.is_windows && word > THREAD_SELF && word < THREAD_WORDS &&
                     region->kind == REGION_PRIVATE;
    return is_system && !value ? read_input(m, side, address, size) : value;
}

static uint64_t fetch(Machine *m, Side *side, uint64_t address, unsigned size) {
    const Line *line = memory_find(&side->memory, address);
    unsigned offset = address % LINE_SIZE;
    uint64_t value = 0;
    if (offset + size <= LINE_SIZE) {
        uint64_t mask = line_mask(offset, size), present = line ? line->present & mask : 0;
        if (!present)
            return unwritten(m, side, address, size) & bits_mask(size);
        if (present == mask) {
            memcpy(&value, line->bytes + MIN(offset, LINE_SIZE - 8), sizeof value);
            return value >> 8 * (offset - MIN(offset, LINE_SIZE - 8)) & bits_mask(size);
        }
    }
    for (unsigned i = 0, run; i < size; i += run) {
        run = 0;
        while (i + run < size && !memory_has(&side->memory, address + i + run))
            run++;
        uint64_t part = run ? unwritten(m, side, address + i, run) & bits_mask(run)
                            : fetch(m, side, address + i, 1);
        value |= part << 8 * i;
        run = MAX(run, 1);
    }
    return value;
}

uint64_t machine_peek(Machine *m, Side *side, uint64_t address, unsigned size) {
    if (objection(m, side, address, size, false))
        return repeated(side->environment.poison) & bits_mask(size);
    return fetch(m, side, address, size);
}

// Unoptimised code reaches a scalar of its own by its fixed place in the frame. Reaching it, or the
// room between variables, through a pointer is the overrun of some array. So is reading past
// the part of an array that has been set.
static bool is_stray(Machine *m, Side *side, uint64_t address, bool writing) {
    uint64_t frame = machine_get(m, m->cpu->frame_pointer),
             stack = machine_get(m, m->cpu->stack_pointer);
    if (!in_stack(frame) || address - frame < 2 * (uint64_t)layout.word ||
        address - (stack - 8) < 16 || layout_routine_before(m->plan, side->block) != m->candidate ||
        machine_escape(m, side, address))
        return false;
    SPAN_EACH (slot, m->plan->slots, m->candidate->slots)
        if (slot->is_aggregate &&
            address - ((slot->from_stack_pointer ? stack : frame) + slot->offset) < slot->size)
            return side->unguarded = !writing && !memory_has(&side->memory, address);
    if (address > frame && m->candidate->signature.variadic)
        return false;
    uint64_t key = random_mix(random_mix(side->block) + address - frame);
    uint64_t *named = &m->named[key % G_N_ELEMENTS(m->named)];
    if (*named == key || code_names_local(m, side->block, side->block_end, address))
        *named = key;
    return *named != key;
}

static bool allowed(Machine *m, uint64_t address, unsigned size, bool writing) {
    if (m->side->stop > STOP_RETURN)
        return false;
    const char *reason = objection(m, m->side, address, size, writing);
    if (m->strict && m->side->is_candidate && in_stack(address) && !m->side->undefined)
        m->side->undefined = is_stray(m, m->side, address, writing);
    m->side->smashed |= reason && address - layout.stack + NEAR_STACK < 2 * NEAR_STACK;
    if (reason) {
        m->side->fault_address = address;
        machine_stop(m, STOP_FAULT, reason);
    }
    return !reason;
}

uint64_t machine_load(Machine *m, uint64_t address, unsigned size) {
    // Microsoft's library also keeps its secret on the stack to encode pointers with.
    m->side->rereads_guard |=
        address == m->side->guard_slot && in_stack(address) && !m->plan->model.is_windows;
    return allowed(m, address, size, false) ? fetch(m, m->side, address, size) : 0;
}

static void put(Machine *m, uint64_t address, unsigned size, uint64_t value) {
    Side *side = m->side;
    Line *line = memory_claim(&side->memory, address);
    if (!line) {
        machine_stop(m, STOP_TOO_LONG, NULL);
        return;
    }
    unsigned offset = address % LINE_SIZE;
    uint64_t mask = line_mask(offset, size);
    if (size == 8)
        memcpy(line->bytes + offset, &value, 8);
    else
        for (unsigned i = 0; i < size; i++)
            line->bytes[offset + i] = value >> 8 * i;
    line->present |= mask;
    if (in_stack(address) || in_heap(address) ||
        (in_image(m->plan, address) && m->region->kind != REGION_DATA))
        return;
    if (!line->changed)
        VEC_PUSH(&m->arena, side->changed, line - side->memory.lines);
    line->changed |= mask;
}

// Windows mixes the stack pointer in.
static bool is_guard(uint64_t value) {
    uint64_t cookie = COOKIE & bits_mask(layout.word);
    return value == cookie || in_stack(value ^ cookie) || in_stack(value + cookie);
}

void machine_store(Machine *m, uint64_t address, unsigned size, uint64_t value) {
    if (!allowed(m, address, size, true))
        return;
    if (m->side->guard_slot == 1 && in_stack(address) && is_guard(value))
        m->side->guard_slot = address;
    if (value == m->plan->finish && !m->side->link_slot && in_stack(address))
        m->side->link_slot = address;
    if (address == m->plan->thread_pointer && in_stack(value))
        m->side->link_slot = value;
    if (in_stack(address) && address < m->side->top)
        m->side->deepest = MAX(m->side->deepest, m->side->top - address);
    unsigned first = MIN(size, LINE_SIZE - address % LINE_SIZE);
    put(m, address, first, value);
    if (first < size)
        put(m, address + first, size - first, value >> 8 * first);
}
