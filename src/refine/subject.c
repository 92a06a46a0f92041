#include "refine/subject.h"

#include "decompile/unit.h"

enum { LONGEST_DATA = 1500 }; // in bytes, of the definitions that a prompt shows

Decompilation subject_draft(const Decompilation *decompilation, uint32_t function, Arena *arena) {
    uint32_t count = decompilation->program->functions.count;
    Decompilation draft = *decompilation;
    draft.functions = arena_copy(arena, draft.functions, count * sizeof *draft.functions);
    for (uint32_t i = 0; function != UINT32_MAX && i < count; i++)
        draft.functions[i].selected = i == function;
    draft.whole &= function == UINT32_MAX;
    return draft;
}

static bool has_others(const Decompilation *decompilation, uint32_t function) {
    for (uint32_t i = 0; i < decompilation->program->functions.count; i++)
        if (i != function && decompilation->functions[i].selected)
            return true;
    return decompilation->whole;
}

static const char *print_context(const Subject *subject, bool abridged, Arena *arena) {
    Decompilation draft = subject_draft(subject->decompilation, subject->function, arena);
    g_autoptr(GString) text = g_string_new(NULL);
    Unit unit;
    unit_collect(&unit, &draft);
    unit.is_used[subject->function] = subject->shares_file;
    unit_print_preamble(text, &unit);
    unit_print_declarations(text, &unit, UNIT_SHARED);
    size_t declared = text->len;
    unit_print_objects(text, &unit, UNIT_SHARED);
    if (abridged && text->len - declared > LONGEST_DATA)
        g_string_truncate(text, declared);
    unit_free(&unit);
    return arena_printf(arena, "%s\n", text->str);
}

Subject subject_new(const Decompilation *decompilation, uint32_t function, const char *from,
                    Arena *arena) {
    Decompilation draft = subject_draft(decompilation, function, arena);
    const char *text = draft.functions[function].failure ? "" : draft.functions[function].c.text;
    text += g_str_has_prefix(text, "static ") ? strlen("static ") : 0;
    Subject subject = {.decompilation = decompilation,
                       .function = function,
                       .name = decompilation->symbols[function].name,
                       .start = from ? from : text,
                       .addresses = unit_addresses(&draft),
                       .extents = unit_extents(&draft)};
    // Data that points to the function needs its prototype too.
    Unit unit;
    unit_collect(&unit, &draft);
    subject.shares_file =
        !from && (has_others(decompilation, function) || unit.is_used_early[function]);
    unit_free(&unit);
    const char *context = print_context(&subject, false, arena);
    subject.context = from ? NULL : context;
    subject.own = arena_printf(arena, "%s%s", context, text);
    return subject;
}

void subject_free(Subject *subject) {
    g_hash_table_unref(subject->addresses);
    g_hash_table_unref(subject->extents);
}

const char *subject_declarations(const Subject *subject, Arena *arena) {
    g_autoptr(GRegex) pragmas =
        g_regex_new("^#pragma.*\n+", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *text =
        g_regex_replace_literal(pragmas, print_context(subject, true, arena), -1, 0, "", 0, NULL);
    return arena_printf(arena, "%s", g_strstrip(text));
}

// A definition that follows a static declaration is static too, and one that follows another is
// external even if it says `inline`.
void subject_replace(Decompilation *draft, uint32_t function, const char *answer, Arena *arena) {
    CText *c = &draft->functions[function].c;
    bool is_static = g_str_has_prefix(c->text, "static ");
    c->text =
        is_static || strstr(answer, "inline")
            ? arena_printf(arena, "%s%s;\n%s", is_static ? "static " : "", c->prototype, answer)
            : arena_printf(arena, "%s%s", g_str_has_prefix(answer, "static ") ? "\n" : "", answer);
}
