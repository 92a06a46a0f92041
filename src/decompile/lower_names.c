// Names for variables: a stem that says what each is for, and a number where that is not enough.
#include "decompile/lower.h"

#include "base/identifier.h"

typedef struct {
    const char *stem;
    int length;
    unsigned count;
} Stem;

static const char *candidate(Arena *arena, Stem *stem, const CVariable *variable) {
    static const char *const counters[] = {"i", "j", "k"};
    unsigned number = ++stem->count;
    bool letter = stem->length == 1;
    if (letter && stem->stem[0] == 'i' && number <= G_N_ELEMENTS(counters))
        return counters[number - 1];
    if (letter && stem->stem[0] == 'a' && variable->is_parameter)
        number = stem->count = MAX(number, variable->index + 1);
    if (number == 1 && !(letter && strchr("apv", stem->stem[0])))
        return arena_printf(arena, "%.*s", stem->length, stem->stem);
    return arena_printf(arena, "%.*s%u", stem->length, stem->stem, number);
}

void lower_names(CTree *tree, const Globals *globals, const Lowered *lowered) {
    VEC(Stem) stems = {0};
    VEC_EACH (each, lowered->function.variables) {
        CVariable *variable = *each;
        const char *text =
            variable->index < lowered->stems.count ? lowered->stems.at[variable->index] : variable->name;
        // A stem ends in no digit and is no other counter's name, so all names differ.
        int length = (int)strlen(text);
        while (length > 1 && g_ascii_isdigit(text[length - 1]))
            length--;
        if (length == 1 && (text[0] == 'j' || text[0] == 'k'))
            text = "i";
        uint32_t i = 0;
        while (i < stems.count &&
               (stems.at[i].length != length || memcmp(stems.at[i].stem, text, length) != 0))
            i++;
        if (i == stems.count)
            VEC_PUSH(tree->arena, stems, (Stem){text, length, 0});
        do
            variable->name = candidate(tree->arena, &stems.at[i], variable);
        while (globals_has_name(globals, variable->name) ||
               (length > 1 && !identifier_is_valid(variable->name)));
    }
}
