// The history of runs, as trends and as spreads.
#include "bench/inspect/suite.h"

#include "bench/render.h"
#include "bench/score.h"
#include "bench/statistics.h"

enum { WIDTH = 365, HEIGHT = 80 };

static const char *const figures[] = {"score",  "precision", "recall", "completion",
                                      "p95_ms", "peak_mb",   NULL};

static Sample values_of(const json_t *runs, const char *figure, Arena *arena) {
    Sample sample = {0};
    JSON_EACH (run, runs)
        if (json_is_number(json_object_get(run, figure)))
            VEC_PUSH(arena, sample, get_number(run, figure));
    return sample;
}

json_t *history_versions(const json_t *runs) {
    json_auto_t *groups = json_object();
    JSON_EACH (run, runs) {
        g_autofree char *key = g_strjoin(" ", "", get_text(run, "name"), get_text(run, "version"),
                                         get_text(run, "host"), NULL);
        if (get_text(run, "version"))
            json_array_append(get_or_make(groups, key, json_array), run);
    }
    json_t *table = json_array();
    Arena arena = {0};
    JSON_FIELDS (key, group, groups) {
        json_t *line = json_pack("{si}", "runs", (int)json_array_size(group));
        for (const char *const *name = LIST("name", "version", "host"); *name; name++)
            copy_field(line, json_array_get(group, 0), *name);
        for (const char *const *figure = figures; *figure; figure++) {
            Sample sample = values_of(group, *figure, &arena);
            set_figure(line, *figure, percentile(sample, 0.5));
            set_figure(line, arena_printf(&arena, "%s_spread", *figure),
                       percentile(sample, 0.75) - percentile(sample, 0.25));
        }
        json_array_append_new(table, line);
    }
    arena_free(&arena);
    return table;
}

static void append_trend(GString *out, const char *figure, Sample sample) {
    double most = 1;
    VEC_EACH (value, sample)
        most = MAX(most, *value);
    g_string_append_printf(
        out,
        "<svg role=\"img\" aria-label=\"%s\" width=\"%d\" height=\"%d\" style=\"display: inline\">"
        "<text y=\"12\">%s: now %.3g, on a scale to %.3g</text>"
        "<polyline fill=\"none\" stroke=\"#2166ac\" stroke-width=\"2\" points=\"",
        figure, WIDTH + 20, HEIGHT + 22, figure, sample.at[sample.count - 1], most);
    // A single run is drawn as a level line.
    for (uint32_t i = 0, count = MAX(sample.count, 2); i < count; i++)
        g_string_append_printf(out, "%u,%.1f ", i * WIDTH / (count - 1),
                               20 + HEIGHT * (1 - sample.at[MIN(i, sample.count - 1)] / most));
    g_string_append(out, "\"/></svg>\n");
}

char *history_dashboard(const json_t *summary) {
    json_auto_t *by_name = json_object();
    JSON_EACH (run, json_object_get(summary, "history"))
        if (get_text(run, "name"))
            json_array_append(get_or_make(by_name, get_text(run, "name"), json_array), run);
    g_autoptr(GString) trends = g_string_new(NULL);
    Arena arena = {0};
    JSON_FIELDS (name, runs, by_name) {
        g_autofree char *title = g_markup_escape_text(name, -1);
        g_string_append_printf(trends, "<h2>%s</h2>\n", title);
        for (const char *const *figure = figures; *figure; figure++) {
            Sample sample = values_of(runs, *figure, &arena);
            if (sample.count)
                append_trend(trends, *figure, sample);
        }
    }
    arena_free(&arena);
    g_autofree char *tables = summary_render(summary, FORM_HTML);
    const char *after_title = strstr(tables, "</h1>\n") + strlen("</h1>\n");
    return g_strdup_printf("%.*s%s%s", (int)(after_title - tables), tables, trends->str,
                           after_title);
}
