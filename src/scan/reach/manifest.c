// Reads the manifest of a project's builds. A slip in it could hide a bug, so nothing is passed
// over. docs/schemas/builds.schema.json describes the same fields.
#include "report/fields.h"
#include "scan/reach/reach.h"

enum { MOST_VARIANTS = 64 };

typedef struct {
    BuildManifest *manifest;
    const char *where; // the path of the object in hand, as in "variants[1]."
    Arena *arena;
    GError **error;
} ManifestReader;

static bool refuse(ManifestReader *r, const char *key, const char *problem) {
    g_autofree char *shown = g_strescape(key, NULL);
    return error_set(r->error, "%s: %s%s %s", r->manifest->path, r->where, shown, problem);
}

static bool has_only(ManifestReader *r, json_t *object, const char *const *keys) {
    g_autofree char *all = g_strjoinv(", ", (char **)keys);
    JSON_FIELDS (key, value, object)
        if (!g_strv_contains(keys, key))
            return refuse(r, key, arena_printf(r->arena, "is not a field; there are %s", all));
    return true;
}

static bool read_flag(ManifestReader *r, const json_t *object, const char *key, bool *flag) {
    const json_t *value = json_object_get(object, key);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) || refuse(r, key, "must be true or false, unquoted");
}

// `*list` stays as it is if the field is missing.
static bool read_list(ManifestReader *r, const json_t *object, const char *key,
                      const char ***list) {
    const json_t *array = json_object_get(object, key);
    if (!array)
        return true;
    if (!json_is_array(array))
        return refuse(r, key, "must be a list of strings, in square brackets");
    *list = ARENA_NEW(r->arena, const char *, json_array_size(array) + 1);
    JSON_EACH (item, array) {
        char *text =
            arena_printf(r->arena, "%s", json_is_string(item) ? json_string_value(item) : "");
        if (!*g_strstrip(text))
            return refuse(r, key, "must hold only strings that are not empty");
        (*list)[item_index] = text;
    }
    return true;
}

static const char *resolved(ManifestReader *r, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, r->manifest->folder);
    return arena_printf(r->arena, "%s", whole);
}

static bool read_paths(ManifestReader *r, const json_t *object, const char *key, bool are_globs,
                       const char *const **paths) {
    const char **list = NULL;
    if (!read_list(r, object, key, &list))
        return false;
    if (list && !*list && !are_globs)
        return refuse(r, key, "must name a file, a folder or a compile_commands.json");
    for (const char **each = list; each && *each; each++) {
        if (strchr(*each, '\\'))
            return refuse(r, key, "has a backslash; write paths with /");
        if (!are_globs || g_str_has_prefix(*each, "../"))
            *each = resolved(r, *each);
    }
    *paths = list ? list : *paths;
    return true;
}

// A compiler runs in its unit's own folder, so paths are made whole.
static bool read_flags(ManifestReader *r, const json_t *object, Words *flags) {
    static const char *const of_paths[] = {"-I",         "-include", "-imacros", "-isystem",
                                           "-idirafter", "-iquote",  NULL};
    const char **list = NULL;
    if (!read_list(r, object, "flags", &list))
        return false;
    for (const char **each = list; each && *each; each++) {
        const char *flag = *each, *before = each == list ? "" : each[-1];
        bool is_value = *before == '-' && !g_str_has_prefix(before, "-D") && !strchr(before, '=');
        if (*flag == '-' && (strstr(flag, " -") || strstr(flag, ",-D")) && !strchr(flag, '"'))
            return refuse(r, "flags", "has several flags in one string; give each its own");
        if (*flag != '-' && !is_value && !g_str_equal(before, "-D"))
            return refuse(r, "flags", "has a word that is no flag; a macro is written -DNAME");
        if (g_strv_contains(of_paths, before))
            flag = resolved(r, flag);
        else if (g_str_has_prefix(flag, "-I") && flag[2])
            flag = arena_printf(r->arena, "-I%s", resolved(r, flag + 2 + strspn(flag + 2, " ")));
        VEC_PUSH(r->arena, *flags, flag);
    }
    return true;
}

// Adds an object's settings to those of the whole manifest.
static bool read_build(ManifestReader *r, const json_t *object, Variant *variant) {
    Words flags = {0}, exclude = {0};
    const char *const *own = NULL;
    for (const char *const *each = variant->flags; each && *each; each++)
        VEC_PUSH(r->arena, flags, *each);
    if (!read_paths(r, object, "inputs", false, &variant->inputs) ||
        !read_paths(r, object, "exclude", true, &own) || !read_flags(r, object, &flags))
        return false;
    for (unsigned i = 0; i < 2; i++)
        for (const char *const *each = i ? own : variant->exclude; each && *each; each++)
            VEC_PUSH(r->arena, exclude, *each);
    VEC_PUSH(r->arena, flags, NULL);
    VEC_PUSH(r->arena, exclude, NULL);
    variant->flags = flags.at;
    variant->exclude = exclude.at;
    return true;
}

static bool read_variant(ManifestReader *r, json_t *object, Variant variant) {
    static const char *const keys[] = {"name",    "description", "inputs", "flags",
                                       "exclude", "test",        NULL};
    BuildManifest *manifest = r->manifest;
    const char *name = get_text(object, "name");
    r->where = arena_printf(r->arena, "variants[%u].", manifest->variants.count);
    if (!has_only(r, object, keys))
        return false;
    if (!name || !*name || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._")])
        return refuse(r, "name", "must be a string of ASCII letters, digits and +-._");
    VEC_EACH (other, manifest->variants)
        if (g_str_equal(other->name, name))
            return refuse(r, "name", "is that of an earlier variant");
    variant.name = arena_printf(r->arena, "%s", name);
    if (!read_build(r, object, &variant) || !read_flag(r, object, "test", &variant.is_test))
        return false;
    if (variant.is_test && !manifest->variants.count)
        return refuse(r, "test", "is set on the default build; put the one that ships first");
    VEC_PUSH(r->arena, manifest->variants, variant);
    return true;
}

static bool read_variants(ManifestReader *r, const json_t *root) {
    const json_t *list = json_object_get(root, "variants");
    Variant shared = {.name = "default"};
    if (!read_build(r, root, &shared))
        return false;
    if (!list)
        VEC_PUSH(r->arena, r->manifest->variants, shared);
    else if (!json_array_size(list) || json_array_size(list) > MOST_VARIANTS)
        return refuse(r, "variants", "must be a list of 1 to 64 objects, each with a name");
    JSON_EACH (object, list)
        if (!read_variant(r, object, shared))
            return false;
    r->where = "";
    return true;
}

// What a command happens to be given may be a part of the project.
static bool check_completeness(ManifestReader *r) {
    const BuildManifest *manifest = r->manifest;
    if (!manifest->entries)
        return refuse(r, "complete", "needs entry_points: [\"main\"], or a library's functions");
    VEC_EACH (variant, manifest->variants)
        if (!variant->inputs)
            return refuse(r, "complete", "needs inputs, at the top or in each variant");
    return true;
}

bool build_manifest_parse(BuildManifest *manifest, const char *path, const char *text, Arena *arena,
                          GError **error) {
    static const char *const keys[] = {"schema_version", "description", "inputs", "flags",
                                       "exclude",        "variants",    "tests",  "entry_points",
                                       "complete",       "$schema",     NULL};
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    *manifest = (BuildManifest){path, .folder = arena_printf(arena, "%s", folder)};
    ManifestReader r = {manifest, "", arena, error};
    json_error_t problem;
    json_auto_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return error_set(error, "%s:%d:%d: is not JSON: %s", path, problem.line, problem.column,
                         problem.text);
    if (!json_is_object(root))
        return error_set(
            error, "%s: is a list, and a manifest is an object; see docs/reachability.md", path);
    const char **entries = NULL;
    if (get_number(root, "schema_version") != 1)
        return refuse(&r, "schema_version", "must be the number 1");
    if (!has_only(&r, root, keys) || !read_list(&r, root, "entry_points", &entries) ||
        !read_paths(&r, root, "tests", true, &manifest->tests) ||
        !read_flag(&r, root, "complete", &manifest->is_complete) || !read_variants(&r, root))
        return false;
    if (entries && !*entries)
        return refuse(&r, "entry_points", "must name a function, such as main");
    manifest->entries = entries;
    return !manifest->is_complete || check_completeness(&r);
}
