#include "emulate/layout.h"

#include "base/sorted.h"

Layout layout;

// Ranges that few numbers fall in, floats and the poisons included. The file may have some of them.
static uint64_t free_range(const Plan *plan, const uint32_t *starts, uint64_t size) {
    while (starts[1] && *starts < plan->end && plan->start < *starts + size)
        starts++;
    return *starts;
}

void layout_choose(const Plan *plan) {
    layout = (Layout){.word = 8,
                      .inputs = UINT64_C(1) << 40,
                      .objects = UINT64_C(1) << 44,
                      .heap = UINT64_C(2) << 44,
                      .stack = UINT64_C(0x7ffe00000000),
                      .object_size = 1 << 28,
                      .extent = UINT64_C(1) << 44};
    if (plan->model.pointer_size == 8)
        return;
    layout = (Layout){.word = 4, .object_size = 1 << 19, .extent = 1 << 29};
    layout.inputs = layout.objects =
        free_range(plan, (uint32_t[]){0xd0000000, 0x60000000, 0}, layout.extent);
    layout.heap = free_range(plan, (uint32_t[]){0x80000000, 0x20000000, 0}, layout.extent);
    layout.stack = free_range(plan, (uint32_t[]){0xb7000000, 0x5f000000, 0}, STACK_SIZE);
}

const Region *layout_region(const Plan *plan, uint64_t address) {
    uint32_t rank = SORTED_RANK(plan->regions, address);
    const Region *region = rank ? &plan->regions.at[rank - 1] : NULL;
    return region && address - region->address < region->size ? region : NULL;
}

const Label *layout_label(const Plan *plan, uint64_t address) {
    uint32_t rank = SORTED_RANK(plan->labels, address);
    const Label *label = rank ? &plan->labels.at[rank - 1] : NULL;
    return label && address - label->address < label->size ? label : NULL;
}

const Routine *layout_routine_before(const Plan *plan, uint64_t address) {
    uint32_t rank = SORTED_RANK(plan->routines, address);
    return rank ? &plan->routines.at[rank - 1] : NULL;
}

const Routine *layout_routine(const Plan *plan, uint64_t address) {
    const Routine *routine = layout_routine_before(plan, address);
    return routine && routine->address == address ? routine : NULL;
}

bool layout_is_own(const Plan *plan, uint64_t address) {
    const Region *region = layout_region(plan, address);
    return region && region->own;
}

uint64_t layout_resolve(const Plan *plan, uint64_t address) {
    const Routine *routine = layout_routine(plan, address);
    return routine && routine->twin ? routine->twin : address;
}

const char *layout_string(const Plan *plan, uint64_t address) {
    const Region *region = layout_region(plan, address);
    if (!region || region->kind != REGION_CONSTANT || !region->bytes)
        return NULL;
    uint64_t offset = address - region->address;
    const char *text = plan_text(plan, region->bytes) + offset;
    return memchr(text, 0, region->size - offset) ? text : NULL;
}

static uint32_t member_at(const Plan *plan, const Shape *shape, int64_t *offset) {
    SPAN_EACH (member, plan->members, shape->members) {
        if ((uint64_t)*offset - member->offset < plan->shapes.at[member->shape].size) {
            *offset -= member->offset;
            return member->shape;
        }
    }
    return 0;
}

uint32_t layout_scalar(const Plan *plan, uint32_t shape, int64_t *offset) {
    for (;;) {
        const Shape *outer = &plan->shapes.at[shape];
        int64_t size = outer->size;
        if (!size)
            return 0;
        *offset = (*offset % size + size) % size;
        if (outer->kind == SHAPE_ARRAY)
            shape = outer->target;
        else if (outer->kind == SHAPE_STRUCT)
            shape = member_at(plan, outer, offset);
        else
            return shape;
    }
}
