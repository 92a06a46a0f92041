// A self-contained page with no scripts. It shows all of a report, as nested tables.
#include "inspect/output/output.h"
#include "report/escape.h"

enum { PLOT_WIDTH = 768, PLOT_HEIGHT = 128, MARGIN = 20, MOST_OPEN_ROWS = 40 };

static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n<title>Assay inspect</title>\n<style>\n"
    "body { font: 15px system-ui, sans-serif; margin: 2em; color: #1c2128; background: #fff }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: .2em .7em; border-bottom: 1px solid #d5dae0; text-align: left;\n"
    "         vertical-align: top; overflow-wrap: anywhere }\n"
    "th { white-space: nowrap }\n"
    "summary { font-weight: 600; margin: 1em 0 .3em; cursor: pointer }\n"
    ".high, .critical { color: #b3261e; font-weight: 600 } .medium { color: #9a6700 }\n"
    "svg { font-size: 11px; max-width: 100% }\n"
    "</style>\n";

static void append_text(GString *out, const char *text) {
    g_autoptr(GString) shown = g_string_new(NULL);
    escape_terminal(shown, text);
    g_autofree char *marked = g_markup_escape_text(shown->str, -1);
    g_string_append(out, marked);
}

static void append_value(GString *out, json_t *value);

static void append_cell(GString *out, const char *key, json_t *value) {
    g_string_append(out, value ? "<td>" : "<th>");
    if (value)
        append_value(out, value);
    else
        append_text(out, key);
    g_string_append(out, value ? "</td>" : "</th>");
}

// Its columns are all the keys that any row has.
static void append_table(GString *out, json_t *rows) {
    json_auto_t *keys = json_object();
    JSON_EACH (row, rows)
        json_object_update(keys, row);
    g_string_append(out, "<table>\n<tr>");
    JSON_FIELDS (key, example, keys)
        append_cell(out, key, NULL);
    JSON_EACH (row, rows) {
        g_string_append(out, "</tr>\n<tr>");
        JSON_FIELDS (key, example, keys)
            append_cell(out, key,
                        json_object_get(row, key) ? json_object_get(row, key) : json_null());
    }
    g_string_append(out, "</tr>\n</table>\n");
}

static void append_value(GString *out, json_t *value) {
    if (json_is_object(value)) {
        g_string_append(out, "<table>\n");
        JSON_FIELDS (key, member, value) {
            g_string_append(out, "<tr>");
            append_cell(out, key, NULL);
            append_cell(out, key, member);
            g_string_append(out, "</tr>\n");
        }
        g_string_append(out, "</table>\n");
    } else if (json_is_object(json_array_get(value, 0))) {
        append_table(out, value);
    } else if (json_is_array(value)) {
        JSON_EACH (item, value) {
            g_string_append(out, item_index ? "<br>" : "");
            append_value(out, item);
        }
    } else if (json_is_string(value)) {
        append_text(out, json_string_value(value));
    } else if (!json_is_null(value)) {
        escape_json_append(out, json_incref(value));
    }
}

static void append_findings(GString *out, const json_t *findings) {
    g_string_append(out, "<table>\n");
    JSON_EACH (finding, findings) {
        const char *severity = get_text(finding, "severity");
        g_string_append_printf(out, "<tr><td class=\"%s\">%s</td>", severity, severity);
        append_cell(out, NULL, json_object_get(finding, "title"));
        append_cell(out, NULL, json_object_get(finding, "attack"));
        g_string_append(out, "<td>");
        JSON_EACH (line, json_object_get(finding, "evidence")) {
            const json_t *place = json_array_get(json_object_get(finding, "locations"), line_index);
            append_value(out, line);
            if (get_text(place, "function"))
                g_string_append_printf(out, " (at %s)", get_text(place, "address"));
            g_string_append(out, "<br>");
        }
        g_string_append(out, "</td></tr>\n");
    }
    g_string_append(out, "</table>\n");
}

static void append_plot(GString *out, const json_t *report) {
    const json_t *blocks = report_get(report, "entropy", "blocks");
    size_t count = json_array_size(blocks);
    double size = json_number_value(report_get(report, "file", "size"));
    if (!count)
        return;
    g_string_append_printf(
        out,
        "<h2>Entropy, in bits a byte</h2>\n<svg role=\"img\" aria-label=\"entropy along the file\" "
        "viewBox=\"-%d -10 %d %d\" width=\"%d\">\n<text x=\"-12\" y=\"4\">8</text><text x=\"-12\" "
        "y=\"%d\">0</text>\n",
        MARGIN, PLOT_WIDTH + MARGIN * 3, PLOT_HEIGHT + MARGIN * 2, PLOT_WIDTH + MARGIN * 3,
        PLOT_HEIGHT);
    JSON_EACH (block, blocks) {
        int height = (int)(json_number_value(block) * PLOT_HEIGHT / 8);
        g_string_append_printf(
            out, "<rect x=\"%zu\" y=\"%d\" width=\"%zu\" height=\"%d\" fill=\"%s\"/>\n",
            block_index * PLOT_WIDTH / count, PLOT_HEIGHT - height,
            (PLOT_WIDTH + count - 1) / count, height,
            json_number_value(block) > 7.3 ? "#b3261e" : "#2166ac");
    }
    JSON_EACH (section, json_object_get(report, "sections")) {
        if (get_number(section, "file_size") < size / 16 || get_number(section, "offset") > size)
            continue;
        int x = (int)(get_number(section, "offset") / size * PLOT_WIDTH);
        g_string_append_printf(out,
                               "<path d=\"M%d 0V%d\" stroke=\"#1c2128\"/><text x=\"%d\" y=\"%d\">",
                               x, PLOT_HEIGHT + 14, x + 3, PLOT_HEIGHT + 14);
        append_text(out, get_text(section, "name"));
        g_string_append(out, "</text>\n");
    }
    g_string_append(out, "</svg>\n");
}

void output_html(Output *output, json_t *report) {
    static const char *const left_out[] = {"findings", "entropy", "similarity",
                                           "timing",   "risk",    NULL};
    GString *out = output->out;
    g_string_append(out, output->count ? "" : page_start);
    if (!report) {
        g_string_append(out, "</html>\n");
        return;
    }
    g_string_append(out, "<h1>");
    append_text(out, report_text(report, "file", "path"));
    g_string_append_printf(out, "</h1>\n<h2>Risk %.0f</h2>\n",
                           json_number_value(report_get(report, "risk", "score")));
    g_autofree char *shortfall = output_shortfall(report);
    if (shortfall) {
        g_string_append(out, "<p class=\"high\">");
        append_text(out, shortfall);
        g_string_append(out, "</p>\n");
    }
    append_findings(out, json_object_get(report, "findings"));
    append_plot(out, report);
    JSON_FIELDS (key, value, report) {
        if (g_strv_contains(left_out, key) || !(json_object_size(value) + json_array_size(value)))
            continue;
        bool is_open = !output->is_many && json_array_size(value) <= MOST_OPEN_ROWS &&
                       !g_str_equal(key, "strings");
        g_string_append_printf(out, "<details%s><summary>%s</summary>\n", is_open ? " open" : "",
                               key);
        append_value(out, value);
        g_string_append(out, "</details>\n");
    }
}
