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

static const char *stack_address(const Lowering *l, int64_t offset) {
    return arena_printf(l->tree->arena, "0x%" PRIx64 " stack %s0x%" PRIx64, l->f->address,
                        offset < 0 ? "-" : "", (uint64_t)ABS(offset));
}

static void print_note(GString *out, const char *address, const char *name, const Type *type) {
    g_string_append_printf(out, "%s %s  # ", address, name);
    type_print(out, type, NULL);
    g_string_append_c(out, '\n');
}

// Of a struct that only keeps known variables side by side, notes name the members.
static void add_object(Lowering *l, const CVariable *object, int64_t start) {
    const Type *type = object->type;
    if (object->given != known_group_name) {
        l->out.addresses[object->index] = stack_address(l, start);
        return;
    }
    g_autoptr(GString) text = g_string_new(l->out.member_notes);
    for (const TypeField *field = type->fields; field < type->fields + type->count; field++)
        print_note(text, stack_address(l, start + (int64_t)field->offset), field->name,
                   field->type);
    l->out.member_notes = arena_copy(l->tree->arena, text->str, text->len + 1);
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
    for (uint32_t i = 0; i < l->body->frame.objects.count; i++)
        add_object(l, l->objects[i], l->body->frame.objects.at[i].start);
    const Prototype *prototype = &l->body->prototype;
    for (uint32_t i = 0; i < prototype->parameters.count;
         i += locations_span(&prototype->parameters, i))
        if (l->parameters[i] && prototype->parameters.at[i].shape != SHAPE_OF_WORDS)
            addresses[l->parameters[i]->index] =
                arena_printf(arena, "0x%" PRIx64 " parameter %u", f->address,
                             i + 1 + prototype->parameters.at[i].renumbered);
    l->out.address_count = count;
}

const char *known_list_notes(Arena *arena, const Lowered *lowered) {
    const CSymbol *symbol = lowered->function.symbol;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "0x%" PRIx64 " name %s\n", symbol->address, symbol->name);
    VEC_EACH (each, lowered->function.variables) {
        const CVariable *variable = *each;
        if (variable->index < lowered->address_count && lowered->addresses[variable->index])
            print_note(text, lowered->addresses[variable->index], variable->name, variable->type);
    }
    g_string_append(text, lowered->member_notes ? lowered->member_notes : "");
    return arena_copy(arena, text->str, text->len + 1);
}
