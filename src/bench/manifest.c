#include "bench/manifest.h"

#include "bench/refine/study.h"
#include "scan/endings.h"

#include <stdlib.h>

enum { MOST_UNITS = 1000000 };

static bool apply_settings(json_t *root, const char *const *settings, GError **error) {
    json_t *variables = json_object_get(root, "variables");
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (!parts[0] || !parts[1])
            return error_set(error, "--set %s: write it as NAME=VALUE", *settings);
        if (!json_object_get(variables, parts[0]))
            return error_set(error, "--set %s: variables.%s is not declared", *settings, parts[0]);
        // A path on the command line is relative to where the user is, not to the manifest.
        g_autofree char *path = g_file_test(parts[1], G_FILE_TEST_EXISTS)
                                    ? g_canonicalize_filename(parts[1], NULL)
                                    : NULL;
        set_text(variables, parts[0], path ? path : parts[1]);
    }
    JSON_FIELDS (name, value, variables)
        if (!json_is_string(value) && !json_is_number(value))
            return error_set(error, "variables.%s has no value; give one with --set %s=VALUE", name,
                             name);
    return true;
}

// The value with each ${NAME} replaced. A string that is only a variable with a number in it
// becomes that number.
static json_t *substituted(json_t *value, json_t *variables) {
    if (!json_is_string(value)) {
        JSON_EACH (item, value)
            json_array_set_new(value, item_index, substituted(item, variables));
        JSON_FIELDS (key, item, value)
            json_object_set_new(value, key, substituted(item, variables));
        return json_incref(value);
    }
    g_autoptr(GString) text = g_string_new(json_string_value(value));
    JSON_FIELDS (name, variable, variables) {
        g_autofree char *use = g_strdup_printf("${%s}", name);
        json_auto_t *number = json_is_string(variable)
                                  ? json_loads(json_string_value(variable), JSON_DECODE_ANY, NULL)
                                  : json_incref(variable);
        if (json_is_number(number) && strcmp(text->str, use) == 0)
            return json_incref(number);
        g_autofree char *digits = g_strdup_printf("%.15g", json_number_value(variable));
        g_string_replace(text, use, json_is_string(variable) ? json_string_value(variable) : digits,
                         0);
    }
    return json_string(text->str);
}

static size_t axis_size(const json_t *matrix, const char *axis) {
    return MAX(json_array_size(json_object_get(matrix, axis)), 1);
}

// Takes one digit off `*cell`, a number whose digits count through the axes.
static const json_t *axis_next(const json_t *matrix, const char *axis, size_t *cell) {
    size_t size = axis_size(matrix, axis), index = *cell % size;
    *cell /= size;
    return json_array_get(json_object_get(matrix, axis), index);
}

static const char *text_or(const json_t *value, const char *otherwise) {
    return json_is_string(value) ? json_string_value(value) : otherwise;
}

static const BenchTarget *target_named(Manifest *manifest, const char *name) {
    VEC_EACH (target, manifest->targets)
        if (strcmp((*target)->name, name) == 0)
            return *target;
    const BenchTarget *target =
        bench_target(&manifest->arena, json_object_get(manifest->root, "targets"), name);
    VEC_PUSH(&manifest->arena, manifest->targets, target);
    return target;
}

static bool is_for_target(const json_t *spec, const char *name) {
    JSON_EACH (target, json_object_get(spec, "targets"))
        if (strcmp(json_string_value(target), name) == 0)
            return true;
    return !json_object_get(spec, "targets");
}

// Adds a unit for each cell of the matrix.
static void add_cells(Manifest *manifest, Unit unit) {
    Arena *arena = &manifest->arena;
    const json_t *matrix = json_object_get(manifest->root, "matrix");
    const char *id = unit.id;
    bool speed = manifest->suite == SUITE_SPEED,
         built = manifest->suite != SUITE_PROJECT && !field_is(unit.spec, "type", "binary") &&
                 !field_is(unit.spec, "type", "binaries") && !field_is(unit.spec, "type", "sample");
    unit.target = target_named(manifest, "native");
    for (size_t next = 0;; next++) {
        size_t cell = next;
        if (built) {
            unit.level = text_or(axis_next(matrix, "level", &cell), "-O2");
            unit.compiler = text_or(axis_next(matrix, "compiler", &cell), "gcc");
            unit.stripped = axis_next(matrix, "stripped", &cell) != json_false();
            const char *target = text_or(axis_next(matrix, "target", &cell), "native");
            bool native = strcmp(target, "native") == 0;
            unit.target = target_named(manifest, target);
            unit.id = arena_printf(arena, "%s/%s%s%s%s%s", id, unit.compiler, unit.level,
                                   native ? "" : "-", native ? "" : target,
                                   unit.stripped ? "" : "-symbols");
        } else if (speed) {
            const json_t *jobs = axis_next(matrix, "jobs", &cell);
            unit.jobs = jobs ? (int)json_integer_value(jobs) : 1;
            unit.id = arena_printf(arena, "%s/jobs%d", id, unit.jobs);
        }
        if (cell)
            return;
        if (is_for_target(unit.spec, unit.target->name))
            VEC_PUSH(arena, manifest->units, unit);
    }
}

// By the first bytes of ELF, PE and Mach-O files.
static bool is_binary(const char *path) {
    static const char *const starts[] = {"\177ELF", "MZ", "\317\372\355\376", "\312\376\272\276"};
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    for (size_t i = 0; file && g_mapped_file_get_length(file) >= 4 && i < G_N_ELEMENTS(starts); i++)
        if (memcmp(g_mapped_file_get_contents(file), starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static bool add_folder(Manifest *manifest, Unit unit, GError **error) {
    Arena *arena = &manifest->arena;
    g_autoptr(GDir) folder = g_dir_open(unit.path, 0, error);
    if (!folder)
        return false;
    Words names = {0};
    bool built = field_is(unit.spec, "type", "folder");
    for (const char *name; (name = g_dir_read_name(folder));)
        if (*name != '.' && (built ? g_str_has_suffix(name, ".c") ||
                                         (manifest->suite == SUITE_SCAN && path_language(name))
                                   : is_binary(arena_printf(arena, "%s/%s", unit.path, name))))
            VEC_PUSH(arena, names, arena_printf(arena, "%s", name));
    if (!names.count)
        return error_set(error, "%s holds no %s", unit.path,
                         built ? ".c files" : "programs or libraries");
    words_sort(&names);
    VEC_EACH (name, names) {
        Unit file = unit;
        char *part = g_strcanon(
            g_strndup(*name, built ? (size_t)(strrchr(*name, '.') - *name) : strlen(*name)),
            G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.", '_');
        file.id = arena_printf(arena, "%s/%s", unit.id, arena_take(arena, part));
        file.path = arena_printf(arena, "%s/%s", unit.path, *name);
        // Copies of one file would flatter the clustering.
        if (manifest->suite != SUITE_INSPECT || !g_file_test(file.path, G_FILE_TEST_IS_SYMLINK))
            add_cells(manifest, file);
    }
    return true;
}

static bool add_dataset(Manifest *manifest, Unit unit, GError **error) {
    Arena *arena = &manifest->arena;
    json_auto_t *records = lines_read(unit.path, false, error);
    if (!records)
        return false;
    if (!json_array_size(records))
        return error_set(error, "%s holds no records", unit.path);
    json_array_extend(manifest->records, records);
    JSON_EACH (record, records) {
        if (manifest->suite == SUITE_REFINE)
            exebench_convert(record, record_index + 1);
        const json_t *id = json_object_get(record, "id");
        const char *name = json_is_integer(id) ? arena_printf(arena, "%lld", json_integer_value(id))
                                               : json_string_value(id);
        if (!is_plain_name(name) || !get_text(record, "function") || !get_text(record, "test"))
            return error_set(error, "%s: record %zu needs a plain id, a function and a test",
                             unit.path, record_index + 1);
        add_cells(manifest, (Unit){.id = arena_printf(arena, "%s/%s", unit.id, name),
                                   .spec = unit.spec,
                                   .record = record});
    }
    return true;
}

static bool add_seeds(Manifest *manifest, Unit unit, GError **error) {
    json_int_t first = (json_int_t)MAX(get_number(unit.spec, "first_seed"), 1);
    json_int_t count = (json_int_t)get_number(unit.spec, "seeds");
    const char *id = unit.id;
    for (unit.seed = first; unit.seed < first + count; unit.seed++) {
        if (count > MOST_UNITS || manifest->units.count > MOST_UNITS)
            return error_set(error, "more than %d binaries; use fewer seeds", MOST_UNITS);
        unit.id = arena_printf(&manifest->arena, "%s/%lld", id, unit.seed);
        uint32_t start = manifest->units.count;
        add_cells(manifest, unit);
        if (get_flag(unit.spec, "rotate")) {
            Unit *cells = manifest->units.at + start;
            *cells = cells[unit.seed % (manifest->units.count - start)];
            manifest->units.count = start + 1;
        }
    }
    return true;
}

static bool add_case(Manifest *manifest, const json_t *spec, GError **error) {
    Unit unit = {.id = get_text(spec, "id"), .spec = spec};
    if (field_is(spec, "type", "generator"))
        return add_seeds(manifest, unit, error);
    if (field_is(spec, "type", "sample")) {
        add_cells(manifest, unit);
        return true;
    }
    g_autofree char *folder = g_path_get_dirname(manifest->path);
    unit.path =
        arena_take(&manifest->arena, g_canonicalize_filename(get_text(spec, "path"), folder));
    if (field_is(spec, "type", "folder") || field_is(spec, "type", "binaries"))
        return add_folder(manifest, unit, error);
    if (field_is(spec, "type", "dataset"))
        return add_dataset(manifest, unit, error);
    // A system's binary may be absent from this system: that is a skip, and no fault of the
    // manifest.
    if (field_is(spec, "type", "source") && !g_file_test(unit.path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, "%s is not a file", unit.path);
    if (field_is(spec, "type", "project") && !g_file_test(unit.path, G_FILE_TEST_IS_DIR))
        return error_set(error, "%s is not a folder", unit.path);
    add_cells(manifest, unit);
    return true;
}

static bool add_cases(Manifest *manifest, GError **error) {
    json_t *cases = json_object_get(manifest->root, "cases");
    JSON_EACH (spec, cases) {
        if (find_by(cases, "id", get_text(spec, "id")) != spec)
            return error_set(error, "cases[%zu].id is used twice", spec_index);
        if (!add_case(manifest, spec, error)) {
            g_prefix_error(error, "cases[%zu].%s: ", spec_index,
                           json_object_get(spec, "path") ? "path" : "seeds");
            return false;
        }
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (unit, manifest->units)
        if (!g_hash_table_add(seen, (char *)unit->id))
            return error_set(error, "%s comes twice; check the matrix and the records' ids",
                             unit->id);
    return true;
}

static double budget_or(const json_t *root, const char *name, double otherwise) {
    double value = get_number(json_object_get(root, "budgets"), name);
    return value > 0 ? value : otherwise;
}

static bool interpret(Manifest *manifest, const char *const *settings, GError **error) {
    json_t *root = manifest->root;
    if (!apply_settings(root, settings, error))
        return false;
    json_auto_t *variables = json_copy(json_object_get(root, "variables"));
    json_decref(substituted(root, variables));
    if (!manifest_check(root, error))
        return false;
    while (!field_is(root, "suite", suite_names[manifest->suite]))
        manifest->suite++;
    manifest->budget =
        (Limits){budget_or(root, "wall_seconds", 300), budget_or(root, "cpu_seconds", 120),
                 budget_or(root, "memory_mb", 4096)};
    manifest->oracle_seconds = budget_or(root, "oracle_seconds", 10);
    return add_cases(manifest, error);
}

char *manifest_name(const char *path) {
    json_auto_t *root = document_read(path, NULL);
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".json"))
        *strrchr(name, '.') = '\0';
    const char *suite = get_text(root, "suite");
    return is_plain_name(suite) ? g_strjoin("-", suite, name, NULL) : g_strdup(name);
}

bool manifest_load(Manifest *manifest, const char *path, const char *const *settings,
                   GError **error) {
    *manifest = (Manifest){.records = json_array(), .root = document_read(path, error)};
    if (!manifest->root)
        return false;
    manifest->path = arena_take(&manifest->arena, g_canonicalize_filename(path, NULL));
    manifest->name = arena_take(&manifest->arena, manifest_name(path));
    if (interpret(manifest, settings, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

// Keeps the units with the lowest hashes, so that a larger sample holds a smaller one.
static void take_sample(Manifest *manifest, uint32_t sample, uint32_t seed) {
    Arena arena = {0};
    uint32_t count = manifest->units.count;
    const char **ranks = ARENA_NEW(&arena, const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *text = arena_printf(&arena, "%u %s", seed, manifest->units.at[i].id);
        ranks[i] = digest_of(&arena, text, strlen(text));
    }
    const char **sorted = arena_copy(&arena, ranks, count * sizeof *ranks);
    qsort(sorted, count, sizeof *sorted, words_compare);
    manifest->units.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(ranks[i], sorted[sample]) < 0)
            manifest->units.at[manifest->units.count++] = manifest->units.at[i];
    arena_free(&arena);
}

bool manifest_select(Manifest *manifest, const char *filter, uint32_t sample, uint32_t seed,
                     GError **error) {
    if (filter) {
        g_autoptr(GRegex) pattern = g_regex_new(filter, 0, 0, error);
        if (!pattern) {
            g_prefix_error(error, "--filter: ");
            return false;
        }
        const char *example = manifest->units.at[0].id;
        uint32_t kept = 0;
        VEC_EACH (unit, manifest->units)
            if (g_regex_match(pattern, unit->id, 0, NULL))
                manifest->units.at[kept++] = *unit;
        manifest->units.count = kept;
        if (!kept)
            return error_set(error, "--filter %s matches nothing; it is tried on ids such as %s",
                             filter, example);
    }
    if (sample && sample < manifest->units.count)
        take_sample(manifest, sample, seed);
    return true;
}

void manifest_free(Manifest *manifest) {
    json_decref(manifest->root);
    json_decref(manifest->records);
    arena_free(&manifest->arena);
}
