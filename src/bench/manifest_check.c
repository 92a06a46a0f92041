// The fields of a manifest, as tables. docs/schemas/bench-manifest.schema.json describes the same.
#include "bench/manifest.h"

#include "bench/scan/suite.h"

const char *const suite_names[SUITE_COUNT + 1] = {"decompile", "programs",    "verify", "speed",
                                                  "starts",    "inspect",     "scan",   "refine",
                                                  "project",   "reachability"};

typedef enum { TEXT, NAME, COUNT, POSITIVE, AMOUNT, FLAG, ANY, OBJECT, MAP } FieldType;
enum { REQUIRED = 1, MANY = 2 };

typedef struct Field {
    const char *name;
    FieldType type;
    unsigned flags;
    const struct Field *inner; // an OBJECT's fields, or the one field that all of a MAP's are like
    const char *const *choices;
} Field;

static const Field budget_fields[] = {
    {.name = "wall_seconds", POSITIVE},
    {.name = "cpu_seconds", POSITIVE},
    {.name = "memory_mb", POSITIVE},
    {.name = "oracle_seconds", POSITIVE},
    {.name = "output_mb", POSITIVE},
    {.name = "cutoffs", AMOUNT},
    {.name = "times_build", POSITIVE},
    {.name = "rescan_share", POSITIVE},
    {0},
};

static const Field matrix_fields[] = {
    {.name = "compiler", NAME, MANY}, {.name = "level", NAME, MANY}, {.name = "target", NAME, MANY},
    {.name = "stripped", FLAG, MANY}, {.name = "jobs", COUNT, MANY}, {0},
};

static const Field target_fields[] = {
    {.name = "triple", NAME},
    {.name = "flags", TEXT, MANY},
    {.name = "runner", TEXT, MANY},
    {0},
};

static const Field function_fields[] = {
    {.name = "cases", ANY, MANY},
    {.name = "globals", NAME, MANY},
    {.name = "range", ANY},
    {.name = "tags", NAME, MANY},
    {0},
};

static const char *const case_types[] = {"source",   "folder",  "dataset", "generator", "binary",
                                         "binaries", "project", "sample",  NULL};

static const char *const answers[] = {"echo", "mutant", "source", NULL};
static const char *const roles[] = {"calibration", "holdout", NULL};
static const char *const classes[] = {"benign", "suspicious", NULL};

static const Field corpus_fields[] = {
    {.name = "archive", TEXT},
    {.name = "sha256", NAME},
    {.name = "url", TEXT},
    {.name = "token_variable", NAME},
    {0},
};

static const Field floor_fields[] = {
    {.name = "completion", POSITIVE},
    {.name = "quiet", POSITIVE},
    {.name = "precision", POSITIVE},
    {.name = "recall", POSITIVE},
    {.name = "cluster_precision", POSITIVE},
    {.name = "cluster_recall", POSITIVE},
    {0},
};

static const Field accuracy_fields[] = {
    {.name = "precision", AMOUNT},
    {.name = "recall", AMOUNT},
    {0},
};

static const Field edit_fields[] = {
    {.name = "file", TEXT, REQUIRED},
    {.name = "find", TEXT, REQUIRED},
    {.name = "replace", TEXT, REQUIRED},
    {0},
};

static const Field case_fields[] = {
    {.name = "id", NAME, REQUIRED},
    {.name = "type", TEXT, REQUIRED, .choices = case_types},
    {.name = "origin", TEXT, REQUIRED},
    {.name = "tags", NAME, MANY},
    {.name = "path", TEXT},
    {.name = "files", TEXT, MANY},
    {.name = "except", TEXT, MANY},
    {.name = "flags", TEXT, MANY},
    {.name = "libraries", TEXT, MANY},
    {.name = "functions", MAP, 0, &(const Field){.type = OBJECT, .inner = function_fields}},
    {.name = "symbol", NAME},
    {.name = "command", TEXT, MANY},
    {.name = "first_seed", COUNT},
    {.name = "seeds", COUNT},
    {.name = "rotate", FLAG},
    {.name = "runs", TEXT, MANY},
    {.name = "signatures", NAME, MANY},
    {.name = "mutants", COUNT},
    {.name = "arguments", TEXT, MANY},
    {.name = "targets", NAME, MANY},
    {.name = "edit", TEXT},
    {.name = "sha256", NAME},
    {.name = "sample_type", NAME},
    {.name = "role", TEXT, .choices = roles},
    {.name = "class", TEXT, .choices = classes},
    {.name = "family", TEXT},
    {.name = "expect", TEXT},
    {.name = "database", TEXT},
    {.name = "slice", COUNT},
    {.name = "edits", OBJECT, MANY, edit_fields},
    {.name = "true", TEXT, MANY},
    {0},
};

static const Field manifest_fields[] = {
    {.name = "schema_version", COUNT, REQUIRED},
    {.name = "suite", TEXT, REQUIRED, .choices = suite_names},
    {.name = "description", TEXT},
    {.name = "variables", MAP, 0, &(const Field){.type = ANY}},
    {.name = "matrix", OBJECT, 0, matrix_fields},
    {.name = "targets", MAP, 0, &(const Field){.type = OBJECT, .inner = target_fields}},
    {.name = "budgets", OBJECT, 0, budget_fields},
    {.name = "rebuild", TEXT, MANY},
    {.name = "verify", FLAG},
    {.name = "variants", FLAG},
    {.name = "floor", POSITIVE},
    {.name = "repeats", COUNT},
    {.name = "reference", TEXT, MANY},
    {.name = "arguments", TEXT, MANY},
    {.name = "arms", NAME, MANY},
    {.name = "script", TEXT, MANY, .choices = answers},
    {.name = "pairs", COUNT},
    {.name = "calibration", TEXT},
    {.name = "unscored", TEXT, MANY},
    {.name = "floors", OBJECT, 0, floor_fields},
    {.name = "accuracy", MAP, 0, &(const Field){.type = OBJECT, .inner = accuracy_fields}},
    {.name = "experimental", NAME, MANY},
    {.name = "corpus", OBJECT, 0, corpus_fields},
    {.name = "cases", OBJECT, REQUIRED | MANY, case_fields},
    {0},
};

// The types of case that each suite takes.
static const char *const suite_types[SUITE_COUNT][6] = {
    [SUITE_DECOMPILE] = {"source", "folder", "dataset", "project"},
    [SUITE_PROGRAMS] = {"source", "folder", "generator", "binary"},
    [SUITE_VERIFY] = {"dataset", "binary", "binaries"},
    [SUITE_STARTS] = {"source", "folder", "project"},
    [SUITE_SCAN] = {"source", "folder", "binary"},
    [SUITE_REACH] = {"project"},
    [SUITE_PROJECT] = {"project"},
    [SUITE_REFINE] = {"dataset"},
    [SUITE_SPEED] = {"binary", "binaries"},
    [SUITE_INSPECT] = {"source", "folder", "binary", "binaries", "sample"},
};

bool is_plain_name(const char *text) {
    return text && *text && *text != '.' && strlen(text) < 100 &&
           !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._")];
}

static bool check_choice(const char *text, const char *const *choices, const char *where,
                         GError **error) {
    if (g_strv_contains(choices, text))
        return true;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return error_set(error, "%s must be one of: %s", where, list);
}

static bool check_field(json_t *value, const Field *field, const char *where, GError **error);

static bool check_object(json_t *object, const Field *field, const char *where, GError **error) {
    if (!json_is_object(object))
        return error_set(error, "%s must be an object", *where ? where : "the manifest");
    const char *dot = *where ? "." : "";
    for (const Field *inner = field->inner; field->type == OBJECT && inner->name; inner++)
        if (inner->flags & REQUIRED && !json_object_get(object, inner->name))
            return error_set(error, "%s%s%s is missing", where, dot, inner->name);
    JSON_FIELDS (key, value, object) {
        const Field *inner = field->inner;
        while (field->type == OBJECT && inner->name && strcmp(inner->name, key) != 0)
            inner++;
        g_autofree char *shown = g_strescape(key, NULL);
        g_autofree char *path = g_strconcat(where, dot, shown, NULL);
        if (field->type == OBJECT && !inner->name)
            return error_set(error, "%s is not a known field; see docs/bench.md", path);
        if (!check_field(value, inner, path, error))
            return false;
    }
    return true;
}

static bool check_value(json_t *value, const Field *field, const char *where, GError **error) {
    const char *text = json_string_value(value);
    switch (field->type) {
    case TEXT:
        if (!text)
            return error_set(error, "%s must be a string", where);
        return !field->choices || check_choice(text, field->choices, where, error);
    case NAME:
        return is_plain_name(text) ||
               error_set(error, "%s must be a short name of letters, digits and +-._", where);
    case COUNT:
        return (json_integer_value(value) > 0 && json_integer_value(value) <= G_MAXINT) ||
               error_set(error, "%s must be a whole number above 0", where);
    case POSITIVE:
        return json_number_value(value) > 0 ||
               error_set(error, "%s must be a number above 0", where);
    case AMOUNT:
        return (json_is_number(value) && json_number_value(value) >= 0) ||
               error_set(error, "%s must be a number, 0 or more", where);
    case FLAG: return json_is_boolean(value) || error_set(error, "%s must be true or false", where);
    case ANY: return true;
    default: return check_object(value, field, where, error);
    }
}

static bool check_field(json_t *value, const Field *field, const char *where, GError **error) {
    if (!(field->flags & MANY))
        return check_value(value, field, where, error);
    if (!json_array_size(value))
        return error_set(error, "%s must be an array that is not empty", where);
    JSON_EACH (item, value) {
        g_autofree char *path = g_strdup_printf("%s[%zu]", where, item_index);
        if (!check_value(item, field, path, error))
            return false;
    }
    return true;
}

static bool check_function(const json_t *function, const char *where, GError **error) {
    json_t *range = json_object_get(function, "range");
    json_int_t low, high;
    if (range && (json_unpack(range, "[II!]", &low, &high) != 0 || low > high))
        return error_set(error, "%s.range must be two whole numbers, the lower first", where);
    JSON_EACH (item, json_object_get(function, "cases"))
        if (!json_is_array(item) && !json_is_string(item))
            return error_set(error, "%s.cases[%zu] must be an array of arguments or a string of C",
                             where, item_index);
    return true;
}

// What depends on the case's type.
static bool check_case(const json_t *spec, SuiteKind suite, size_t index, GError **error) {
    g_autofree char *type = g_strdup_printf("cases[%zu].type, in this suite,", index);
    if (!check_choice(get_text(spec, "type"), suite_types[suite], type, error))
        return false;
    if (field_is(spec, "type", "sample"))
        return get_text(spec, "sha256") || error_set(error, "cases[%zu].sha256 is missing", index);
    const char *const *needed =
        LIST("path", field_is(spec, "type", "dataset") && suite != SUITE_REFINE    ? "symbol"
                     : field_is(spec, "type", "project") && suite != SUITE_PROJECT ? "files"
                                                                                   : NULL);
    const char *const *of_generator = LIST("command", "seeds");
    for (needed = field_is(spec, "type", "generator") ? of_generator : needed; *needed; needed++)
        if (!json_object_get(spec, *needed))
            return error_set(error, "cases[%zu].%s is missing", index, *needed);
    JSON_EACH (pattern, json_object_get(spec, "true")) {
        g_autofree char *rule = scan_pattern_rule(json_string_value(pattern));
        if (!scan_rule_group(rule))
            return error_set(
                error,
                "cases[%zu].true[%zu] must start with rule= and a rule of `assay scan --list`",
                index, pattern_index);
    }
    JSON_FIELDS (name, function, json_object_get(spec, "functions")) {
        g_autofree char *where = g_strdup_printf("cases[%zu].functions.%s", index, name);
        if (!check_function(function, where, error))
            return false;
    }
    return true;
}

// A misspelt rule would be held to nothing.
static bool check_rules(json_t *root, GError **error) {
    JSON_FIELDS (rule, least, json_object_get(root, "accuracy"))
        if (!g_str_equal(rule, "*") && !scan_rule_group(rule))
            return error_set(error, "accuracy takes * and the rules of `assay scan --list`");
    JSON_EACH (rule, json_object_get(root, "experimental"))
        if (!scan_rule_group(json_string_value(rule)))
            return error_set(error, "experimental[%zu] is no rule of `assay scan --list`",
                             rule_index);
    return true;
}

bool manifest_check(json_t *root, GError **error) {
    if (get_number(root, "schema_version") > 1)
        return error_set(error, "schema_version must be 1; a later one needs a later Assay");
    if (!check_value(root, &(Field){.type = OBJECT, .inner = manifest_fields}, "", error))
        return false;
    if (get_number(root, "floor") > 1)
        return error_set(error, "floor must be a share of the rows, at most 1");
    if (get_text(root, "calibration")) {
        g_autoptr(GRegex) regex = g_regex_new(get_text(root, "calibration"), 0, 0, error);
        if (!regex)
            return false;
    }
    if (!check_rules(root, error))
        return false;
    SuiteKind suite = 0;
    while (!field_is(root, "suite", suite_names[suite]))
        suite++;
    JSON_EACH (spec, json_object_get(root, "cases"))
        if (!check_case(spec, suite, spec_index, error))
            return false;
    return true;
}
