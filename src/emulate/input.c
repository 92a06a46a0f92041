#include "emulate/input.h"

#include <glib.h>

void input_copy(Input *to, const Input *from) {
    memcpy(to, from, offsetof(Input, cells) + from->count * sizeof(Cell));
}

Cell *input_find(Input *input, uint64_t address) {
    for (uint32_t i = 0; i < input->count; i++)
        if (input->cells[i].address == address)
            return &input->cells[i];
    return NULL;
}

void input_put(Input *input, Cell cell) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < input->count; i++) {
        Cell old = input->cells[i];
        if (old.address + old.size <= cell.address || cell.address + cell.size <= old.address)
            input->cells[kept++] = old;
    }
    input->count = MIN(kept, INPUT_CELLS - 1);
    input->cells[input->count++] = cell;
}

void input_drop_unused(Input *input) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < input->count; i++)
        if (input->cells[i].used)
            input->cells[kept++] = input->cells[i];
    input->count = kept;
}

uint32_t supply_object_shape(const Supply *supply, uint64_t address) {
    uint32_t number = object_number(address);
    bool typed = in_objects(address) && supply->objects[number].generation == supply->generation;
    return typed ? supply->objects[number].shape : 0;
}

// Bytes that are there already stay.
static void install(Supply *supply, const Cell *cell, uint32_t index) {
    Line *line = NULL;
    for (unsigned i = 0; i < cell->size; i++) {
        unsigned offset = (cell->address + i) % LINE_SIZE;
        if (!line || !offset)
            line = memory_claim(&supply->memory, cell->address + i);
        if (!line || line->present >> offset & 1)
            continue;
        line->present |= line_mask(offset, 1);
        line->bytes[offset] = cell->value >> 8 * i;
        supply->owners[line - supply->memory.lines][offset] = index;
    }
    const Shape *shape = &supply->plan->shapes.at[cell->shape];
    if (shape->kind == SHAPE_POINTER && in_objects(cell->value)) {
        supply->objects[object_number(cell->value)].generation = supply->generation;
        supply->objects[object_number(cell->value)].shape = shape->target;
    }
}

void supply_begin(Supply *supply) {
    Input *input = &supply->input;
    memory_clear(&supply->memory);
    supply->generation++;
    supply->read_count = 0;
    style_choose(&supply->style, input->seed, &supply->alphabet);
    for (uint32_t i = 0; i < input->count; i++) {
        input->cells[i].used = false;
        install(supply, &input->cells[i], i);
    }
}

// A word that may be a pointer, whatever its type says.
static uint64_t word(const Supply *supply, Random *random, const Cell *cell, unsigned pointers) {
    unsigned avoid = supply->avoid[cell->site];
    bool needed = avoid & (AVOID_NULL | AVOID_NUMBER);
    if (avoid & AVOID_LARGE && !needed)
        pointers = 15;
    if (random_percent(random, avoid & AVOID_NULL ? 97 : needed ? 80 : pointers))
        return value_pointer(cell->address);
    if (needed || random_percent(random, pointers / 2))
        return 0;
    return random_percent(random, 10) ? value_float(random, &supply->style, layout.word)
                                      : value_integer(random, &supply->style, layout.word);
}

uint64_t supply_value(const Supply *supply, Random *random, const Cell *cell) {
    const Style *style = &supply->style;
    const Shape *shape = &supply->plan->shapes.at[cell->shape];
    bool trusted = !supply->plan->exact && shape->kind != SHAPE_UNKNOWN;
    if (shape->kind == SHAPE_BOOL)
        return random_below(random, 2);
    if (shape->kind == SHAPE_FLOAT)
        return value_float(random, style, cell->size);
    // Lists must end. Other pointers are null only where the original is seen to test them.
    if (shape->kind == SHAPE_POINTER && trusted)
        return space_of(cell->address) == SPACE_ARGUMENTS || shape->target == ANY_SHAPE ||
                       !supply->plan->shapes.at[shape->target].members.count ||
                       random_percent(random, 85)
                   ? value_pointer(cell->address)
                   : 0;
    // Where an int is as wide as a pointer, far fewer words are pointers.
    unsigned numbers = layout.word == 8 || shape->kind == SHAPE_POINTER ? 0 : 30;
    if (cell->size == layout.word && !trusted)
        return word(supply, random, cell, (shape->kind == SHAPE_INT ? 50 : 80) - numbers);
    if (cell->size > layout.word && shape->kind == SHAPE_UNKNOWN && random_percent(random, 50))
        return value_float(random, style, cell->size);
    if (cell->size == 1 && (shape->is_signed || random_percent(random, 40)))
        return value_character(random, style);
    if (supply->avoid[cell->site] & AVOID_LARGE && random_percent(random, 85))
        return random_below(random, MIN(style->range, 12));
    return value_integer(random, style, cell->size);
}

static unsigned absent_bytes(Supply *supply, uint64_t address, unsigned limit) {
    unsigned count = 0;
    while (count < limit && !memory_has(&supply->memory, address + count))
        count++;
    return count;
}

// Fits a cell of memory to the scalar that the types put there.
static void apply_type(Supply *supply, Cell *cell) {
    const Plan *plan = supply->plan;
    int64_t offset = (int64_t)(cell->address - object_base(cell->address));
    uint32_t scalar = layout_scalar(plan, supply_object_shape(supply, cell->address), &offset);
    unsigned size = plan->shapes.at[scalar].size;
    if (!scalar || size > 8 || (plan->exact && (offset || size != cell->size)))
        return;
    if (absent_bytes(supply, cell->address - offset, size) == size) {
        cell->address -= offset;
        cell->size = size;
        cell->shape = scalar;
    }
}

// A global starts with the file's own value in some inputs, and with any other in the rest.
static bool keep_initial(const Supply *supply, Random *random, Cell *cell) {
    const Region *region = layout_region(supply->plan, cell->address);
    if (!region || supply->avoid[cell->site] ||
        !random_percent(random, supply->input.seed % 3 * 45))
        return false;
    uint64_t offset = cell->address - region->address;
    if (region->bytes)
        memcpy(&cell->value, supply->plan->bytes.at + region->bytes + offset,
               MIN(cell->size, region->size - offset));
    return true;
}

static void invent(Supply *supply, Cell cell) {
    Input *input = &supply->input;
    cell.size = 1U << (g_bit_storage(absent_bytes(supply, cell.address, cell.size)) - 1);
    if (in_objects(cell.address))
        apply_type(supply, &cell);
    Random random = {input->seed ^ random_mix(cell.address)};
    if (cell.address >= supply->plan->end || !keep_initial(supply, &random, &cell))
        cell.value = supply_value(supply, &random, &cell);
    install(supply, &cell, input->count);
    if (input->count < INPUT_CELLS)
        input->cells[input->count++] = cell;
}

uint64_t supply_read(Supply *supply, uint64_t address, unsigned size, uint32_t shape,
                     uint64_t site) {
    uint64_t value = 0;
    unsigned last = INPUT_CELLS;
    Line *line = NULL;
    for (unsigned i = 0; i < size; i++) {
        unsigned offset = (address + i) % LINE_SIZE;
        if (!line || !offset)
            line = memory_claim(&supply->memory, address + i);
        if (!line)
            break;
        if (!(line->present >> offset & 1))
            invent(supply, (Cell){.address = address + i,
                                  .size = size - i,
                                  .shape = i ? 0 : shape,
                                  .site = random_mix(site) % INPUT_SITES});
        value |= (uint64_t)line->bytes[offset] << 8 * i;
        unsigned owner = supply->owners[line - supply->memory.lines][offset];
        if (owner == last || owner == INPUT_CELLS)
            continue;
        last = owner;
        supply->input.cells[owner].used = true;
        supply->reads[supply->read_count++ % INPUT_READS] = owner;
    }
    return value;
}
