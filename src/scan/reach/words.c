// Labels and their evidence as text and as JSON.
#include "report/escape.h"
#include "report/table.h"
#include "scan/reach/reach.h"

enum { LONGEST_SHOWN = 12 };

const char *const reach_labels[LABEL_COUNT + 1] = {"production", "test-only", "inactive",
                                                   "infeasible", "unknown"};

const char reach_unresolved[] = "makes a call that the scan can't follow";

bool reach_read_labels(const char *list, unsigned *labels, GError **error) {
    g_auto(GStrv) words = g_strsplit(list ? list : "", ",", -1);
    *labels = list ? 0 : (1U << LABEL_COUNT) - 1;
    for (char **word = words; *word; word++) {
        unsigned label = 0;
        while (label < LABEL_COUNT && !g_str_equal(g_strstrip(*word), reach_labels[label]))
            label++;
        *labels |= 1U << label;
    }
    return (*labels && *labels < 1U << LABEL_COUNT) ||
           error_set(error, "--reachability takes production, test-only, inactive, "
                            "infeasible and unknown, between commas");
}

// The two ends of a long chain say the most.
static char *chain_text(const Reach *reach) {
    GString *text = g_string_new(NULL);
    uint32_t count = reach->chain.count;
    for (uint32_t i = 0; i < count; i++) {
        bool is_shown = i < LONGEST_SHOWN / 2 || i + LONGEST_SHOWN / 2 >= count;
        if (is_shown || i == LONGEST_SHOWN / 2)
            g_string_append_printf(text, "%s%s", i ? " -> " : "",
                                   is_shown ? reach->chain.at[i].function : "...");
        if (is_shown && reach->chain.at[i].note == reach_unresolved)
            g_string_append(text, " -> ?");
    }
    return g_string_free(text, false);
}

void reach_describe(const Reach *reach, Finding *finding, Arena *arena) {
    static const char *const phrases[LABEL_COUNT] = {
        "reachable in production", "test only", "inactive in the default configuration",
        "infeasible in all configurations", "reachability unknown"};
    g_autofree char *chain = chain_text(reach);
    VEC_PUSH(arena, finding->evidence,
             arena_printf(arena, "%s: %s", phrases[reach->label], reach->reason));
    if (reach->chain.count > 1)
        VEC_PUSH(arena, finding->evidence, arena_printf(arena, "chain: %s", chain));
    if (reach->guard.file)
        VEC_PUSH(arena, finding->evidence,
                 arena_printf(arena, "guard: %s:%u, in %s", reach->guard.file, reach->guard.line,
                              reach->guard.function));
    if (reach->binary)
        VEC_PUSH(arena, finding->evidence,
                 arena_printf(arena, "its function's symbol is in %s", reach->binary));
}

json_t *reach_json(const Reach *reach) {
    json_t *chain = json_array();
    VEC_EACH (place, reach->chain)
        json_array_append_new(chain, place_json(place));
    return json_pack("{ss so so so* so* so*}", "label", reach_labels[reach->label], "reason",
                     escape_json(reach->reason), "chain", chain, "guard",
                     reach->guard.file ? place_json(&reach->guard) : NULL, "variant",
                     reach->variant ? escape_json(reach->variant) : NULL, "binary",
                     reach->binary ? escape_json(reach->binary) : NULL);
}

void reach_summarise(const Scan *scan, json_t *summary) {
    json_auto_t *variants = json_array();
    VEC_EACH (name, scan->variants)
        json_array_append_new(variants, escape_json(*name));
    if (scan->variants.count)
        json_object_set_new(
            summary, "builds",
            json_pack("{sO sb}", "variants", variants, "complete", scan->is_complete));
}

static void write_table(const Scan *scan, GString *out, bool colour) {
    static const Column columns[] = {{"label", CELL_TEXT, 10, COLOUR_KEYWORD},
                                     {"function", CELL_TEXT, 24, COLOUR_NAME},
                                     {"place", CELL_TEXT, 24, COLOUR_NONE},
                                     {"evidence", CELL_TEXT, 0, COLOUR_REMARK},
                                     {0}};
    Table table = {out, TABLE_TEXT, colour, .columns = columns};
    table_start(&table);
    VEC_EACH (function, scan->functions) {
        const Place *place = &function->place;
        const Reach *reach = &function->reach;
        g_autoptr(GString) where = g_string_new(place->file);
        if (place->line)
            g_string_append_printf(where, ":%u", place->line);
        else if (place->has_address)
            g_string_append_printf(where, ":0x%" G_GINT64_MODIFIER "x", place->address);
        g_autofree char *chain = chain_text(reach);
        g_autoptr(GString) evidence = g_string_new(reach->reason);
        if (reach->chain.count > 1)
            g_string_append_printf(evidence, "; %s", chain);
        if (reach->binary)
            g_string_append_printf(evidence, "; its symbol is in %s", reach->binary);
        table_row(&table, (Cell[]){{.text = reach_labels[reach->label]},
                                   {.text = place->function},
                                   {.text = where->str},
                                   {.text = evidence->str}});
    }
    table_end(&table);
    g_string_append_c(out, '\n');
}

void reach_list_functions(const Scan *scan, json_t *summary, GString *text, bool colour) {
    if (!scan->lists_functions)
        return;
    if (text) {
        write_table(scan, text, colour);
        return;
    }
    json_t *functions = json_array();
    VEC_EACH (function, scan->functions)
        json_array_append_new(functions,
                              json_pack("{so so}", "location", place_json(&function->place),
                                        "reachability", reach_json(&function->reach)));
    json_object_set_new(summary, "functions", functions);
}
