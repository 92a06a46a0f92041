// A report for a terminal: a screen or two for one file, and a few lines each for many.
#include "inspect/output/output.h"
#include "report/escape.h"

enum { MOST_LINES = 12, WIDEST = 88 };

void output_print(const Output *output, Colour colour, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) shown = g_string_new(NULL);
    escape_terminal(shown, text);
    colour_append(output->out, output->colour ? colour : COLOUR_NONE, shown->str, shown->len);
}

void output_newline(const Output *output) {
    GString *out = output->out;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

char *output_shortfall(const json_t *report) {
    if (inspect_unreadable(report))
        return g_strconcat("Not inspected: ", inspect_unreadable(report), NULL);
    GString *text = g_string_new(NULL);
    JSON_EACH (analyzer, json_object_get(report, "analyzers"))
        if (inspect_fell_short(analyzer))
            g_string_append_printf(text, "%s%s (%s)", text->len ? ", " : "Not inspected in full: ",
                                   get_text(analyzer, "name"), get_text(analyzer, "status"));
    return g_string_free(text, !text->len);
}

static void heading(const Output *output, const char *title) {
    output_newline(output);
    output_print(output, COLOUR_NAME, "%s", title);
    output_newline(output);
}

static void print_cut(const Output *output, const char *text, int room) {
    bool cuts = !output->explains && g_utf8_strlen(text, -1) > room;
    int length = cuts ? (int)(g_utf8_offset_to_pointer(text, room - 3) - text) : (int)strlen(text);
    output_print(output, COLOUR_NONE, "%.*s%s", length, text, cuts ? "..." : "");
}

static void fact(const Output *output, const char *name, const char *text) {
    if (!text || !*text)
        return;
    output_print(output, COLOUR_REMARK, "  %-11s ", name);
    print_cut(output, text, WIDEST);
    output_newline(output);
}

static void join(GString *list, const char *text) {
    if (text && *text)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", text);
}

static void join_count(GString *line, size_t count, const char *noun) {
    g_autofree char *text = g_strdup_printf("%zu %s%s", count, noun, count == 1 ? "" : "s");
    join(line, text);
}

// Whether to show line `index` of `count`; in place of the first that is not, it says so.
static bool fits(const Output *output, size_t index, size_t count) {
    if (output->explains || index < MOST_LINES || count == MOST_LINES + 1)
        return true;
    if (index == MOST_LINES) {
        output_print(output, COLOUR_REMARK, "  and %zu more", count - index);
        output_newline(output);
    }
    return false;
}

static Severity severity_in(const json_t *object) {
    Severity severity;
    severity_parse(get_text(object, "severity"), &severity);
    return severity;
}

static Colour colour_of(Severity severity) {
    return severity >= SEVERITY_HIGH ? COLOUR_KEYWORD : severity ? COLOUR_TYPE : COLOUR_REMARK;
}

static void print_title(const Output *output, const json_t *report) {
    static const char *const formats[][2] = {{"pe", "PE"}, {"elf", "ELF"}, {"macho", "Mach-O"}};
    const json_t *file = json_object_get(report, "file"), *risk = json_object_get(report, "risk");
    const char *format =
        get_flag(file, "is_archive") ? "an archive that was not opened" : "not an executable";
    const char *kind = report_text(report, "headers", "kind");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        format = field_is(file, "format", formats[i][0]) ? formats[i][1] : format;
    output_print(output, COLOUR_NAME, "%s", get_text(file, "path"));
    if (inspect_unreadable(report)) {
        output_print(output, COLOUR_KEYWORD, ": %s", inspect_unreadable(report));
    } else {
        output_print(output, COLOUR_NONE, ": %s", format);
        if (kind)
            output_print(output, COLOUR_NONE, " %s %s", report_text(report, "headers", "machine"),
                         kind);
        output_print(output, COLOUR_NONE, ", %.0f bytes, ", get_number(file, "size"));
        output_print(output, colour_of(severity_in(risk)), "risk %.0f", get_number(risk, "score"));
    }
    output_newline(output);
}

static void print_build(const Output *output, const json_t *report) {
    g_autoptr(GString) line = g_string_new(NULL);
    join(line, report_text(report, "toolchain", "language"));
    join(line, json_string_value(json_array_get(report_get(report, "toolchain", "compilers"), 0)));
    join(line, report_text(report, "toolchain", "linker"));
    join(line, report_text(report, "headers", "timestamp"));
    fact(output, "built with", line->str);
    g_string_truncate(line, 0);
    join(line, report_text(report, "version_info", "FileDescription"));
    join(line, report_text(report, "version_info", "FileVersion"));
    join(line, report_text(report, "version_info", "CompanyName"));
    fact(output, "claims", line->str);
    fact(output, "pdb", report_text(report, "headers", "pdb_path"));
    const json_t *signature = json_object_get(report, "signature");
    g_string_assign(line, get_flag(signature, "valid") ? "intact" : "BROKEN");
    join(line, get_text(signature, "signer") ? get_text(signature, "signer") : "ad hoc");
    fact(output, "signature", signature ? line->str : NULL);
}

static void print_facts(const Output *output, const json_t *report) {
    fact(output, "sha256", report_text(report, "hashes", "sha256"));
    JSON_FIELDS (name, hash, json_object_get(report, "hashes"))
        if (!g_str_equal(name, "sha256") && (output->explains || strstr("md5 imphash", name)))
            fact(output, name, json_string_value(hash));
    print_build(output, report);
    g_autoptr(GString) line = g_string_new(NULL);
    JSON_FIELDS (name, value, json_object_get(report, "hardening"))
        if (!g_str_equal(json_string_value(value), "not_applicable"))
            g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", name,
                                   json_string_value(value));
    fact(output, "hardening", g_strdelimit(line->str, "_", ' '));
    g_string_truncate(line, 0);
    JSON_EACH (library, json_object_get(report, "libraries"))
        join(line, json_string_value(library));
    fact(output, "libraries", line->str);
    g_string_truncate(line, 0);
    join_count(line, json_array_size(json_object_get(report, "imports")), "import");
    join_count(line, json_array_size(json_object_get(report, "exports")), "export");
    if (json_object_get(report, "functions"))
        join_count(line, json_integer_value(report_get(report, "functions", "count")), "function");
    if (json_object_get(report, "resources"))
        join_count(line, json_array_size(json_object_get(report, "resources")), "resource");
    fact(output, "has", json_object_get(report, "imports") ? line->str : NULL);
    if (json_integer_value(report_get(report, "rules", "user"))) {
        g_string_printf(line, "%.0f of yours, of which %.0f are unsupported",
                        json_number_value(report_get(report, "rules", "user")),
                        json_number_value(report_get(report, "rules", "unsupported")));
        fact(output, "rules", line->str);
    }
}

static void print_evidence(const Output *output, const json_t *finding) {
    JSON_EACH (line, json_object_get(finding, "evidence")) {
        const json_t *place = json_array_get(json_object_get(finding, "locations"), line_index);
        output_print(output, COLOUR_NONE, "%13s%s", "", json_string_value(line));
        if (get_text(place, "address") &&
            (get_number(place, "offset") || !json_object_get(place, "offset")))
            output_print(output, COLOUR_REMARK, "  at %s", get_text(place, "address"));
        else if (get_number(place, "offset"))
            output_print(output, COLOUR_REMARK, "  at offset %.0f", get_number(place, "offset"));
        if (get_text(place, "function"))
            output_print(output, COLOUR_REMARK, " in %s", get_text(place, "function"));
        output_newline(output);
    }
}

static void print_finding(const Output *output, const json_t *finding) {
    Severity severity = severity_in(finding);
    output_print(output, colour_of(severity), "  %-8s ", severity_name(severity));
    bool is_brief = output->explains || severity == SEVERITY_INFO;
    print_cut(output, get_text(finding, is_brief ? "title" : "message"), WIDEST - 8);
    JSON_EACH (id, json_object_get(finding, "attack"))
        output_print(output, COLOUR_NUMBER, "%s%s", id_index ? " " : "  ", json_string_value(id));
    if (output->explains)
        output_print(output, COLOUR_REMARK, "  %s", get_text(finding, "rule_id"));
    output_newline(output);
    if (output->explains)
        print_evidence(output, finding);
}

static void print_sections(const Output *output, const json_t *sections) {
    json_auto_t *shown = json_array();
    JSON_EACH (section, sections)
        if (json_array_size(sections) <= MOST_LINES ||
            (get_number(section, "size") >= 1024 && !strstr(get_text(section, "name"), "debug")))
            json_array_append(shown, section);
    if (json_array_size(shown))
        heading(output, "Sections                           size  entropy");
    JSON_EACH (section, shown) {
        if (!fits(output, section_index, json_array_size(shown)))
            break;
        output_print(output, COLOUR_NONE, "  %-22s %s %10.0f  %7.2f", get_text(section, "name"),
                     get_text(section, "access"),
                     MAX(get_number(section, "size"), get_number(section, "file_size")),
                     get_number(section, "entropy"));
        output_newline(output);
    }
}

// Each kind gets a turn, so that many paths do not hide one URL.
static void print_texts(const Output *output, const json_t *list, const char *title,
                        const char *kind, const char *text) {
    json_auto_t *kinds = json_object();
    JSON_EACH (item, list)
        json_array_append(get_or_make(kinds, get_text(item, kind), json_array), item);
    size_t share = output->explains ? SIZE_MAX : MOST_LINES / MAX(json_object_size(kinds), 1);
    if (json_array_size(list))
        heading(output, title);
    JSON_FIELDS (name, items, kinds) {
        for (size_t i = 0; i < MIN(share, json_array_size(items)); i++)
            fact(output, name, get_text(json_array_get(items, i), text));
        if (json_array_size(items) > share) {
            output_print(output, COLOUR_REMARK, "  %-11s and %zu more", name,
                         json_array_size(items) - share);
            output_newline(output);
        }
    }
}

// One that only lacked another's result adds nothing.
static void print_shortfalls(const Output *output, const json_t *report) {
    // In a list, the title already says that a file is no executable.
    bool lacks_support =
        output->is_many && field_is(json_object_get(report, "file"), "format", "unknown");
    JSON_EACH (analyzer, json_object_get(report, "analyzers")) {
        bool is_unsupported = field_is(analyzer, "status", "unsupported");
        bool is_cause = is_unsupported
                            ? !lacks_support
                            : inspect_fell_short(analyzer) &&
                                  !field_is(analyzer, "status", "dependency_unavailable");
        lacks_support |= is_unsupported;
        if (!is_cause && !(output->explains && inspect_fell_short(analyzer)))
            continue;
        g_autofree char *status = g_strdelimit(g_strdup(get_text(analyzer, "status")), "_", ' ');
        output_print(output, COLOUR_KEYWORD, "  %s %s: ", get_text(analyzer, "name"), status);
        output_print(output, COLOUR_NONE, "%s", get_text(analyzer, "detail"));
        output_newline(output);
    }
}

static void print_totals(const Output *output) {
    output_newline(output);
    output_print(output, COLOUR_NAME, "%u file%s", output->count, output->count == 1 ? "" : "s");
    for (Severity severity = SEVERITY_CRITICAL; severity >= SEVERITY_MEDIUM; severity--)
        output_print(output, COLOUR_NONE, ", %u %s", output->by_severity[severity],
                     severity_name(severity));
    if (output->incomplete)
        output_print(output, COLOUR_KEYWORD, "; %u not inspected in full", output->incomplete);
    output_newline(output);
}

void output_text(Output *output, json_t *report) {
    if (!report) {
        if (output->is_many)
            print_totals(output);
        return;
    }
    bool is_whole = !output->is_many || output->explains;
    const json_t *findings = json_object_get(report, "findings");
    output->by_severity[severity_in(json_object_get(report, "risk"))]++;
    g_autofree char *shortfall = output_shortfall(report);
    output->incomplete += shortfall != NULL;
    if (is_whole && output->count)
        output_newline(output);
    print_title(output, report);
    if (inspect_unreadable(report))
        return;
    if (is_whole)
        print_facts(output, report);
    print_shortfalls(output, report);
    if (is_whole && json_array_size(findings))
        heading(output, "Findings");
    JSON_EACH (finding, findings)
        if (is_whole || severity_in(finding) >= SEVERITY_MEDIUM)
            print_finding(output, finding);
    if (!is_whole)
        return;
    print_texts(output, json_object_get(report, "recovered_strings"), "Recovered strings", "method",
                "text");
    print_texts(output, json_object_get(report, "indicators"), "Indicators", "kind", "value");
    print_sections(output, json_object_get(report, "sections"));
}
