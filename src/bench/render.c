#include "bench/render.h"

#include "report/escape.h"

#include <math.h>

enum {
    SHORT_LIST = 10,
    LONG_LIST = 100,
    WIDEST_TEXT = 110,
    BAR_HEIGHT = 20,
    LABEL_WIDTH = 260,
    BAR_WIDTH = 420
};

typedef struct {
    const char *title;
    const char *path;    // of its array in the summary
    const char *columns; // those that no line has are left out
    Form from;           // the briefest form that shows it
    bool list;           // of rows, and so cut short
    const char *plot;    // the column to draw
} Section;

#define RESULTS                                                                                    \
    "rows eligible skipped passed pass_rate compiles score behaviour similarity token_ratio "      \
    "gotos blocks_reached"
#define BY(title, field, form)                                                                     \
    { "By " title, "by/" field, "tool group " RESULTS, form, .plot = "score" }
#define LOST(title, field, form)                                                                   \
    { "Score lost by " title, "by/" field, "tool group rows lost", form, .plot = "lost" }

#define DETECTION(title, field, form)                                                              \
    {                                                                                              \
        "Findings by " title, "inspect/" field, "group found missed false precision recall",       \
            .from = form                                                                           \
    }
#define STUDY "rows compiles re_executes accepted false_accepts false_rejects rounds model_tokens"
#define THRESHOLDS "group rows threshold precision recall f1"

static const Section sections[] = {
    {"Results", "tools", "tool " RESULTS " same_flow parameter_kinds cpu_seconds peak_mb",
     .from = FORM_TEXT},
    {"The ladder", "study/ladder", "tool " STUDY, FORM_TEXT, .plot = "re_executes"},
    {"Answers", "study/ladder",
     "tool right_answers right_refused wrong_answers wrong_accepted check_ms check_cpu_ms",
     .from = FORM_TEXT},
    {"Readability", "study/ladder", "tool similarity token_ratio gotos casts same_flow",
     .from = FORM_TEXT},
    {"Convergence", "study/convergence", "tool group re_executes", FORM_MARKDOWN,
     .plot = "re_executes"},
    {"Arms by build", "study/builds", "tool group " STUDY, .from = FORM_MARKDOWN},
    {"The data set", "study/functions", "group builds working pairs reason", .from = FORM_MARKDOWN},
    {"Triage", "inspect/headline",
     "files completion quiet precision recall cluster_precision cluster_recall", .from = FORM_TEXT},
    DETECTION("role", "roles", FORM_TEXT),
    DETECTION("category", "categories", FORM_TEXT),
    DETECTION("platform", "platforms", FORM_MARKDOWN),
    DETECTION("rule", "rules", FORM_MARKDOWN),
    {"Classification of holdout files", "inspect/classification", THRESHOLDS, .from = FORM_TEXT},
    {"Clustering of holdout files", "inspect/clustering", THRESHOLDS, .from = FORM_TEXT},
    {"Agreement with peers", "inspect/agreement",
     "tool group rows both theirs ours of_theirs of_ours speedup", .from = FORM_TEXT},
    {"Latency", "timing/latency",
     "tool group rows median_ms p95_ms p99_ms median_cpu_ms p95_cpu_ms cpu_seconds peak_mb",
     .from = FORM_TEXT},
    {"Analyzers", "inspect/analyzers",
     "group completed not_detected not_applicable unsupported skipped_by_profile "
     "dependency_unavailable timed_out failed",
     .from = FORM_MARKDOWN},
    {"Files", "files",
     "tool case status cpu_seconds wall_seconds peak_mb reference_seconds times_reference speedup",
     .from = FORM_TEXT},
    {"Scans", "scans",
     "case status units indexed_units findings churn jaccard cutoffs cpu_seconds peak_mb "
     "times_build rescan_share",
     .from = FORM_TEXT},
    {"Rules", "rules", "group right false missed precision recall status", .from = FORM_TEXT},
    {"Functions", "starts", "tool group rows passed expected precision recall", .from = FORM_TEXT},
    BY("build", "build", FORM_TEXT),
    {"By case", "by/set",
     "tool group rows eligible passed score similarity token_ratio gotos same_flow parameter_kinds",
     FORM_TEXT, .plot = "score"},
    BY("kind of candidate", "kind", FORM_TEXT),
    {"Assay against each peer", "peers", "peer ahead behind both_good both_bad sign_test_p",
     .from = FORM_TEXT},
    {"Behaviour against `assay verify`", "by/check", "tool group rows", FORM_TEXT, .plot = "rows"},
    {"Funnel", "funnel", "tool group rows of_all of_eligible", FORM_MARKDOWN, .plot = "of_all"},
    {"Commonest causes of failure", "by/cause", "tool rows example group", .from = FORM_TEXT},
    {"Worst rows", "worst", "case score fails_at reason reproduce", FORM_TEXT, .list = true},
    {"Against the baseline", "comparison/deltas",
     "tool rows before after delta improved regressed sign_test_p", .from = FORM_TEXT},
    {"Changes of status", "comparison/status_changes", "tool group rows", .from = FORM_TEXT},
    {"Most regressed rows", "comparison/regressed", "tool case delta reason reproduce", FORM_TEXT,
     .list = true},
    {"Most improved rows", "comparison/improved", "tool case delta", FORM_HTML, .list = true},
    {"Slowest rows", "timing/slowest", "case cpu_seconds peak_mb reproduce", FORM_HTML,
     .list = true},
    {"Shape and types", "tools",
     "tool score_p10 score_p50 score_p90 macro_token_ratio casts parameter_types "
     "precision recall macro_precision macro_recall",
     .from = FORM_MARKDOWN},
    {"Scores", "distribution", "tool group rows", FORM_HTML, .plot = "rows"},
    {"Score by the weight of behaviour", "weights", "tool group score", FORM_HTML, .plot = "score"},
    LOST("first failing stage", "stage", FORM_HTML),
    LOST("behaviour", "behaviour_status", FORM_HTML),
    {"Score lost by family of features", "by/family", "tool group rows amount", FORM_HTML,
     .plot = "amount"},
    {"Behaviour against shape", "by/shape", "tool group rows similarity", FORM_HTML,
     .plot = "rows"},
    {"Commonest missing features", "by/missing", "tool group rows amount example",
     .from = FORM_HTML},
    {"Commonest extra features", "by/extra", "tool group rows amount example", .from = FORM_HTML},

    BY("verdict", "verdict", FORM_HTML),
    BY("processor", "processor", FORM_HTML),
    BY("compiler", "compiler", FORM_HTML),
    BY("level", "level", FORM_HTML),
    BY("symbols", "symbols", FORM_HTML),
    BY("signature", "signature", FORM_HTML),
    BY("size", "size", FORM_HTML),
    BY("tag", "tags", FORM_HTML),
    {"Builds, in seconds a round", "timing/builds",
     "cache measure a a_spread b b_spread b_over_a b_faster b_slower sign_test_p",
     .from = FORM_TEXT},
    {"Binaries whose results differ", "differences", "case a b", FORM_TEXT, .list = true},
    {"Suites", "suites", "name gate outcome passed eligible detail", .from = FORM_TEXT},
    {"By version and host", "versions",
     "name version host runs recall recall_spread p95_ms p95_ms_spread peak_mb", .from = FORM_TEXT},
    {"Runs", "history", "started name rows passed score precision recall p95_ms folder",
     .from = FORM_TEXT},
};

static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Assay "
    "benchmark</title>\n"
    "<style>\n"
    "body { font: 15px system-ui, sans-serif; margin: 2em; color: #1c2128; background: #fff }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .25em .7em; border-bottom: 1px solid #d5dae0; text-align: left }\n"
    ".number { text-align: right }\n"
    "svg { display: block; margin: 1em 0; font-size: 12px }\n"
    "</style>\n";

static const char *const colours[] = {"#2166ac", "#e08214", "#4d9221", "#9970ab", "#777"};

typedef struct {
    GString *out;
    Form form;
    Arena arena;
} Page;

static const json_t *follow(const json_t *summary, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; *key; key++)
        summary = json_object_get(summary, *key);
    return summary;
}

static const json_t *value_of(const json_t *line, const char *column) {
    const json_t *value = json_object_get(line, column);
    return value ? value : json_object_get(json_object_get(line, "timing"), column);
}

// Reasons quote what tools and compilers print, which is hostile text.
static const char *escaped(Page *page, const char *text) {
    g_autoptr(GString) plain = g_string_new(NULL), marked = g_string_new(NULL);
    escape_terminal(plain, text);
    if (page->form == FORM_HTML)
        return arena_take(&page->arena, g_markup_escape_text(plain->str, -1));
    for (const char *c = plain->str; *c; c++) {
        if (page->form == FORM_MARKDOWN && strchr("\\`*_[]<>|&~$", *c))
            g_string_append_c(marked, '\\');
        g_string_append_c(marked, *c);
    }
    return arena_printf(&page->arena, "%s", marked->str);
}

static const char *cell_text(Page *page, const json_t *value, bool whole) {
    double number = json_number_value(value);
    // Only all of the rows may read as 1.
    if (number > 0.999 && number < 1)
        number = 0.999;
    if (json_is_number(value))
        return arena_printf(&page->arena,
                            whole || fabs(number) >= 1000    ? "%.0f"
                            : number && fabs(number) < 0.001 ? "%.1e"
                            : fabs(number) >= 100            ? "%.1f"
                                                             : "%.3f",
                            number);
    const char *text = json_is_string(value) ? json_string_value(value) : "-";
    if (page->form == FORM_TEXT && g_utf8_strlen(text, -1) > WIDEST_TEXT && *text != '/')
        text = arena_printf(&page->arena, "%.*s...",
                            (int)(g_utf8_offset_to_pointer(text, WIDEST_TEXT) - text), text);
    return escaped(page, text);
}

typedef struct {
    Words cells; // the heading first
    bool numeric;
    long width;
} Column;

typedef VEC(Column) Columns;

static void add_column(Page *page, Columns *columns, const char *name, const json_t *lines,
                       size_t count) {
    Column column = {0};
    bool present = false, whole = true;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = value_of(json_array_get(lines, i), name);
        present |= value != NULL;
        column.numeric |= json_is_number(value);
        whole &= !json_is_real(value);
    }
    if (!present || (page->form == FORM_TEXT && strcmp(name, "reproduce") == 0))
        return;
    VEC_PUSH(&page->arena, column.cells,
             strcmp(name, "group") == 0
                 ? ""
                 : g_strdelimit(arena_printf(&page->arena, "%s", name), "_", ' '));
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&page->arena, column.cells,
                 cell_text(page, value_of(json_array_get(lines, i), name), whole));
    VEC_EACH (cell, column.cells)
        column.width = MAX(column.width, g_utf8_strlen(*cell, -1));
    VEC_PUSH(&page->arena, *columns, column);
}

static void write_line(Page *page, const Columns *columns, size_t line) {
    GString *out = page->out;
    g_string_append(out, page->form == FORM_HTML ? "<tr>" : page->form == FORM_MARKDOWN ? "|" : "");
    VEC_EACH (column, *columns) {
        const char *cell = column->cells.at[line], *tag = line ? "td" : "th";
        int padding = (int)(column->width - g_utf8_strlen(cell, -1));
        if (page->form == FORM_HTML)
            g_string_append_printf(out, "<%s%s>%s</%s>", tag,
                                   column->numeric ? " class=\"number\"" : "", cell, tag);
        else if (page->form == FORM_MARKDOWN)
            g_string_append_printf(out, " %s |", cell);
        else
            g_string_append_printf(out, "  %*s%s%*s", column->numeric ? padding : 0, "", cell,
                                   column->numeric ? 0 : padding, "");
    }
    while (out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append(out, page->form == FORM_HTML ? "</tr>\n" : "\n");
    if (page->form == FORM_MARKDOWN && !line) {
        VEC_EACH (column, *columns)
            g_string_append(out, column->numeric ? "|--:" : "|---");
        g_string_append(out, "|\n");
    }
}

// A bar for each line, in its tool's colour.
static void write_plot(Page *page, const json_t *lines, const char *column) {
    double most = 1;
    JSON_EACH (line, lines)
        most = MAX(most, get_number(line, column));
    g_string_append_printf(
        page->out, "<svg role=\"img\" aria-label=\"%s\" width=\"%d\" height=\"%zu\">\n", column,
        LABEL_WIDTH + BAR_WIDTH + 60, json_array_size(lines) * BAR_HEIGHT);
    size_t tool = 0;
    JSON_EACH (line, lines) {
        tool += line_index &&
                !field_is(json_array_get(lines, line_index - 1), "tool", get_text(line, "tool"));
        const json_t *value = json_object_get(line, column);
        double width = json_number_value(value) / most * BAR_WIDTH;
        g_string_append_printf(
            page->out,
            "<g transform=\"translate(%d %zu)\"><text x=\"-6\" y=\"13\" text-anchor=\"end\">%s: "
            "%s</text>"
            "<rect width=\"%.0f\" height=\"16\" fill=\"%s\"/><text x=\"%.0f\" "
            "y=\"13\">%s</text></g>\n",
            LABEL_WIDTH, line_index * BAR_HEIGHT, escaped(page, get_text(line, "tool")),
            escaped(page, get_text(line, "group")), width, colours[tool % G_N_ELEMENTS(colours)],
            width + 6, cell_text(page, value, json_is_integer(value)));
    }
    g_string_append(page->out, "</svg>\n");
}

static void write_section(Page *page, const json_t *summary, const Section *section) {
    const json_t *lines = follow(summary, section->path);
    size_t count = json_array_size(lines);
    // A breakdown with one group for each tool repeats the results.
    bool repeats = g_str_has_prefix(section->title, "By ") &&
                   count <= json_array_size(json_object_get(summary, "tools"));
    if (!count || repeats || page->form < section->from)
        return;
    if (section->list)
        count = MIN(count, page->form == FORM_HTML ? LONG_LIST : SHORT_LIST);
    Columns columns = {0};
    g_auto(GStrv) names = g_strsplit(section->columns, " ", -1);
    for (char **name = names; *name; name++)
        add_column(page, &columns, *name, lines, count);
    g_string_append_printf(page->out,
                           page->form == FORM_HTML       ? "<h2>%s</h2>\n"
                           : page->form == FORM_MARKDOWN ? "## %s\n\n"
                                                         : "%s\n",
                           section->title);
    if (page->form == FORM_HTML && section->plot)
        write_plot(page, lines, section->plot);
    g_string_append(page->out, page->form == FORM_HTML ? "<table>\n" : "");
    for (size_t line = 0; line <= count; line++)
        write_line(page, &columns, line);
    g_string_append(page->out, page->form == FORM_HTML ? "</table>\n" : "\n");
}

G_GNUC_PRINTF(2, 3) static void write_note(Page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(page->out,
                           page->form == FORM_HTML       ? "<p>%s</p>\n"
                           : page->form == FORM_MARKDOWN ? "%s\n\n"
                                                         : "%s\n",
                           escaped(page, text));
}

static void write_notes(Page *page, const json_t *summary) {
    const json_t *comparison = json_object_get(summary, "comparison"),
                 *timing = json_object_get(summary, "timing");
    if (comparison)
        write_note(page, "Outcome: %s, against %s.", get_text(comparison, "outcome"),
                   get_text(comparison, "baseline"));
    if (get_number(comparison, "added") || get_number(comparison, "removed"))
        write_note(page, "The rows differ: %.0f are new and %.0f are gone.",
                   get_number(comparison, "added"), get_number(comparison, "removed"));
    JSON_EACH (note, json_object_get(summary, "notes"))
        write_note(page, "%s", json_string_value(note));
    if (json_object_get(timing, "wall_seconds"))
        write_note(page,
                   "Took %.2f s. CPU: %.2f s in compilers and tools, %.2f s in the evaluator. "
                   "Cache: %.0f hits, %.0f misses.",
                   get_number(timing, "wall_seconds"), get_number(timing, "commands_cpu_seconds"),
                   get_number(timing, "own_cpu_seconds"), get_number(timing, "cache_hits"),
                   get_number(timing, "cache_misses"));
    if (get_text(summary, "folder") && page->form == FORM_TEXT)
        write_note(page,
                   "The run is in %s: summary.html has more, and kept/ the files of failed rows.",
                   get_text(summary, "folder"));
}

char *summary_render(const json_t *summary, Form form) {
    Page page = {g_string_new(form == FORM_HTML ? page_start : ""), form, {0}};
    if (form != FORM_TEXT)
        g_string_append_printf(page.out, form == FORM_HTML ? "<h1>%s</h1>\n" : "# %s\n\n",
                               escaped(&page, get_text(summary, "name")));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        write_section(&page, summary, &sections[i]);
    write_notes(&page, summary);
    g_string_append(page.out, form == FORM_HTML ? "</html>\n" : "");
    arena_free(&page.arena);
    return g_string_free(page.out, false);
}
