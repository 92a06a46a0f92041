// Lists a function's variables as notes, so that a user or a program can tell how to address each.
#include "decompile/known.h"

#include "base/sorted.h"

#include <inttypes.h>

typedef struct {
    uint64_t address;
    IrRef ref;
} Made;

// Lower is likelier to outlast a change to the analysis.
static unsigned preference(const IrFunc *f, IrRef ref, uint32_t number) {
    return 2 * (number > 0) + (ir_op(f, ref) == IR_PHI);
}

void known_find_addresses(Lowering *l) {
    Arena *arena = l->tree->arena;
    IrFunc view = *l->body->f;
    const IrFunc *f = &view;
    view.arena = arena;
    uint32_t count = l->out.function.variables.count, *uses = ir_count_uses(f);
    const char **addresses = l->out.addresses = ARENA_NEW(arena, const char *, count);
    unsigned *costs = ARENA_NEW(arena, unsigned, count);
    VEC(Made) made = {0};
    for (IrRef ref = 1; ref < f->count; ref++)
        if (known_is_value(f, uses, ref))
            VEC_PUSH(arena, made, (Made){f->address + f->sites[ref], ref});
    SORTED_SORT(made);
    for (uint32_t i = 0; i < made.count; i++) {
        Made value = made.at[i];
        const CVariable *variable = l->variables[l->schedule.webs[value.ref]];
        uint32_t number = SORTED_RANK(made, value.address) - 1 - i;
        unsigned cost = preference(f, value.ref, number);
        if (!variable || (addresses[variable->index] && cost >= costs[variable->index]))
            continue;
        costs[variable->index] = cost;
        addresses[variable->index] =
            number ? arena_printf(arena, "0x%" PRIx64 " variable %u", value.address, number + 1)
                   : arena_printf(arena, "0x%" PRIx64 " variable", value.address);
    }
    for (uint32_t i = 0; i < l->body->frame.objects.count; i++) {
        int64_t start = l->body->frame.objects.at[i].start;
        addresses[l->objects[i]->index] =
            arena_printf(arena, "0x%" PRIx64 " stack %s0x%" PRIx64, f->address,
                         start < 0 ? "-" : "", (uint64_t)ABS(start));
    }
    for (uint32_t i = 0; i < l->out.function.symbol->type->count; i++)
        addresses[i] = i < l->body->prototype.parameters.count - l->body->prototype.packed
                           ? arena_printf(arena, "0x%" PRIx64 " parameter %u", f->address, i + 1)
                           : NULL;
    l->out.address_count = count;
}

const char *known_list_notes(Arena *arena, const Lowered *lowered) {
    const CSymbol *symbol = lowered->function.symbol;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "0x%" PRIx64 " name %s\n", symbol->address, symbol->name);
    VEC_EACH (each, lowered->function.variables) {
        const CVariable *variable = *each;
        if (variable->index >= lowered->address_count || !lowered->addresses[variable->index])
            continue;
        g_string_append_printf(text, "%s %s  # ", lowered->addresses[variable->index],
                               variable->name);
        type_print(text, variable->type, NULL);
        g_string_append_c(text, '\n');
    }
    return arena_copy(arena, text->str, text->len + 1);
}
