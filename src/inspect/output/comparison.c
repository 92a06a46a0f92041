// The results of `cluster` and `diff`, for a terminal.
#include "inspect/output/output.h"

static void print_likeness(const Output *output, const json_t *line) {
    JSON_EACH (reason, json_object_get(line, "reasons"))
        output_print(output, COLOUR_REMARK, "%s%s", reason_index ? ", " : "",
                     json_string_value(reason));
    output_newline(output);
}

static void print_members(const Output *output, const json_t *members) {
    JSON_EACH (member, members) {
        output_print(output, COLOUR_NUMBER, "  %.2f  ", get_number(member, "score"));
        output_print(output, COLOUR_NONE, "%s", get_text(member, "path"));
        output_newline(output);
        output_print(output, COLOUR_NONE, "%8s", "");
        if (get_text(member, "nearest"))
            output_print(output, COLOUR_REMARK, "like %s: ", get_text(member, "nearest"));
        print_likeness(output, member);
    }
}

static void print_paths(const Output *output, const char *title, const json_t *list) {
    if (json_array_size(list)) {
        output_print(output, COLOUR_NAME, "%s", title);
        output_newline(output);
    }
    JSON_EACH (line, list) {
        output_print(output, COLOUR_NONE, "  %s", get_text(line, "path"));
        if (get_text(line, "detail"))
            output_print(output, COLOUR_KEYWORD, ": %s", get_text(line, "detail"));
        output_newline(output);
    }
}

void output_cluster(Output *output, json_t *result) {
    JSON_EACH (group, json_object_get(result, "groups")) {
        const json_t *members = json_object_get(group, "members");
        output_print(output, COLOUR_NAME, "Group %zu, of %zu files", group_index + 1,
                     json_array_size(members));
        output_newline(output);
        print_members(output, members);
    }
    print_paths(output, "Like no other", json_object_get(result, "ungrouped"));
    JSON_EACH (query, json_object_get(result, "queries")) {
        const json_t *matches = json_object_get(query, "matches");
        output_print(output, COLOUR_NAME, "%s is like%s", get_text(query, "path"),
                     json_array_size(matches) ? "" : " no other");
        output_newline(output);
        print_members(output, matches);
    }
    print_paths(output, "Not compared in full", json_object_get(result, "incomplete"));
    if (json_object_get(result, "groups") && !json_array_size(json_object_get(result, "groups")) &&
        !json_array_size(json_object_get(result, "ungrouped"))) {
        output_print(output, COLOUR_NONE, "No files to compare");
        output_newline(output);
    }
}

static void print_entry(const Output *output, const json_t *entry) {
    if (get_text(entry, "rule_id")) {
        output_print(output, COLOUR_NONE, "%s: %s", get_text(entry, "severity"),
                     get_text(entry, "message"));
        return;
    }
    if (get_text(entry, "name"))
        output_print(output, COLOUR_NONE, "%s", get_text(entry, "name"));
    else
        output_print(output, COLOUR_NONE, "#%.0f", get_number(entry, "ordinal"));
    if (get_text(entry, "library"))
        output_print(output, COLOUR_REMARK, " from %s", get_text(entry, "library"));
    if (json_object_get(entry, "size"))
        output_print(output, COLOUR_REMARK, " (%s, %.0f bytes)", get_text(entry, "address"),
                     get_number(entry, "size"));
}

static void print_changes(const Output *output, const char *title, const json_t *changes) {
    static const struct {
        const char *key, *mark;
        Colour colour;
    } kinds[] = {{"added", "+", COLOUR_STRING},
                 {"removed", "-", COLOUR_KEYWORD},
                 {"changed", "~", COLOUR_TYPE}};
    if (!changes)
        return;
    output_print(output, COLOUR_NAME, "%s:", title);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        output_print(output, COLOUR_NONE, "%s %zu %s", i ? "," : "",
                     json_array_size(json_object_get(changes, kinds[i].key)), kinds[i].key);
    if (json_object_get(changes, "same"))
        output_print(output, COLOUR_NONE, ", %.0f the same", get_number(changes, "same"));
    output_newline(output);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        JSON_EACH (entry, json_object_get(changes, kinds[i].key)) {
            const json_t *after = json_object_get(entry, "after");
            output_print(output, kinds[i].colour, "  %s ", kinds[i].mark);
            print_entry(output, after ? json_object_get(entry, "before") : entry);
            if (after) {
                output_print(output, COLOUR_NONE, " -> ");
                print_entry(output, after);
            }
            output_newline(output);
        }
    }
}

void output_diff(Output *output, json_t *result) {
    output_print(output, COLOUR_NAME, "Similarity %.2f  ",
                 json_number_value(report_get(result, "similarity", "score")));
    print_likeness(output, json_object_get(result, "similarity"));
    print_changes(output, "Findings", json_object_get(result, "findings"));
    print_changes(output, "Imports", json_object_get(result, "imports"));
    print_changes(output, "Exports", json_object_get(result, "exports"));
    print_changes(output, "Functions", json_object_get(result, "functions"));
    for (int i = 0; i < 2; i++) {
        const json_t *side = json_object_get(result, i ? "after" : "before");
        const json_t *first = json_array_get(json_object_get(side, "incomplete"), 0);
        if (!first)
            continue;
        output_print(output, COLOUR_KEYWORD,
                     "%s: its %s could not be read; `assay inspect` says why",
                     get_text(side, "path"), json_string_value(first));
        output_newline(output);
    }
}
