#include "bench/trial.h"

#include <errno.h>
#include <sys/statvfs.h>

enum { LOG_EXCERPT = 2000 };

static const Limits generous = {.wall = 1200, .cpu = 300, .memory = 8192};
static const char not_installed[] = "not installed";

Trial trial_new(Store *store, const char *launcher, Arena *arena) {
    return (Trial){store, launcher, arena, json_object(), json_array()};
}

Trial trial_fork(const Trial *from) {
    Trial trial = trial_new(from->store, from->launcher, from->arena);
    json_object_update(trial.files, from->files);
    return trial;
}

void trial_clear(Trial *trial) {
    json_decref(trial->files);
    json_decref(trial->steps);
}

void trial_put(Trial *trial, const char *name, const char *text) {
    set_text(trial->files, name, store_put(trial->store, trial->arena, text, strlen(text)));
}

static const char *store_file(Trial *trial, const char *path) {
    g_autofree char *data = NULL;
    gsize size;
    if (!g_file_get_contents(path, &data, &size, NULL))
        return NULL;
    return store_put(trial->store, trial->arena, data, size);
}

bool trial_import(Trial *trial, const char *name, const char *path) {
    const char *digest = store_file(trial, path);
    if (digest)
        set_text(trial->files, name, digest);
    return digest;
}

const char *trial_text(const Trial *trial, const char *name) {
    return store_get(trial->store, trial->arena, get_text(trial->files, name), NULL);
}

const char *trial_path(const Trial *trial, const char *name) {
    const char *digest = get_text(trial->files, name);
    return digest ? store_path(trial->store, trial->arena, digest) : "";
}

void trial_link(Trial *trial, const char *name, const char *existing) {
    json_object_set(trial->files, name, json_object_get(trial->files, existing));
}

static void copy_files(const Trial *trial, json_t *files, const char *folder) {
    JSON_FIELDS (name, digest, files)
        store_copy(trial->store, json_string_value(digest),
                   arena_printf(trial->arena, "%s/%s", folder, name));
}

// Fills in the record's end and timing.
static void launch(Trial *trial, const Step *step, Limits limits, const char *folder,
                   const char *log, json_t *record) {
    Arena *arena = trial->arena;
    Words argv = {0};
    words_add(arena, &argv,
              LIST(trial->launcher, arena_printf(arena, "%g", limits.wall),
                   arena_printf(arena, "%g", limits.cpu), arena_printf(arena, "%g", limits.memory),
                   folder, step->discards ? "/dev/null" : get_text(record, "out"), log,
                   step->program ? step->program : step->command[0]));
    words_add(arena, &argv, step->command + 1);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *report = NULL;
    GError *fault = NULL;
    // Leaving descriptors to the launcher lets GLib use posix_spawn, which copies no memory.
    if (!g_spawn_sync(NULL, (char **)argv.at, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL,
                      &report, NULL, NULL, &fault) ||
        !*report) {
        if (!fault)
            error_set(&fault, "interrupted");
        store_fail(trial->store, fault);
        set_text(record, "end", "interrupted");
        return;
    }
    json_t *timing = get_or_make(record, "timing", json_object);
    set_text(timing, "started", arena_take(arena, g_date_time_format_iso8601(now)));
    char *rest = report;
    set_number(timing, "wall_seconds", g_ascii_strtod(rest, &rest));
    set_number(timing, "cpu_seconds", g_ascii_strtod(rest, &rest));
    set_number(timing, "peak_mb", g_ascii_strtod(rest, &rest) / 1024);
    set_text(record, "end", rest + 1);
    store_spend(trial->store, step_seconds(record));
}

// A step that failed for want of room says nothing of the tool, and must not be remembered.
static void check_room(Trial *trial, const char *folder, const json_t *record) {
    struct statvfs disk;
    const char *log = get_text(record, "log");
    if (step_ok(record) || !((log && strstr(log, strerror(ENOSPC))) ||
                             (statvfs(folder, &disk) == 0 && disk.f_blocks && !disk.f_bavail)))
        return;
    GError *fault = NULL;
    error_set(&fault, "%s: the disk is full; make room, or set TMPDIR to another place", folder);
    store_fail(trial->store, fault);
}

static void execute(Trial *trial, const Step *step, Limits limits, json_t *record) {
    Arena *arena = trial->arena;
    char *folder = step->folder ? arena_printf(arena, "%s", step->folder)
                                : arena_printf(arena, "%s/XXXXXX", trial->store->scratch);
    if (!step->folder && !g_mkdtemp(folder)) {
        GError *fault = NULL;
        error_set(&fault, "%s: cannot make a folder: %s", folder, g_strerror(errno));
        store_fail(trial->store, fault);
        set_text(record, "end", "interrupted");
        return;
    }
    copy_files(trial, json_object_get(record, "inputs"), folder);
    const char *log = arena_printf(arena, "%s.log", step->name);
    launch(trial, step, limits, folder, log, record);

    Words names = {0};
    words_add(arena, &names, LIST(get_text(record, "out"), log));
    words_add(arena, &names, step->outputs);
    json_t *outputs = get_or_make(record, "outputs", json_object);
    VEC_EACH (name, names) {
        g_autofree char *data = NULL;
        gsize size;
        if (!g_file_get_contents(arena_printf(arena, "%s/%s", folder, *name), &data, &size, NULL) ||
            !size)
            continue;
        // A program that had to be stopped may have printed without end.
        if (g_str_has_prefix(get_text(record, "end"), "over"))
            size = MIN(size, LOG_EXCERPT);
        set_text(outputs, *name, store_put(trial->store, arena, data, size));
        if (*name == log)
            set_text(record, "log", arena_printf(arena, "%.*s", LOG_EXCERPT, data));
    }
    check_room(trial, folder, record);
    if (!step->folder)
        folder_remove(folder);
}

const json_t *trial_run(Trial *trial, const Step *step) {
    Arena *arena = trial->arena;
    Limits limits = step->limits.cpu > 0 ? step->limits : generous;
    const char *out = step->out ? step->out : arena_printf(arena, "%s.out", step->name);
    json_t *record = json_pack("{s:s,s:o,s:s,s:{}}", "name", step->name, "command",
                               words_to_json(step->command), "out", out, "inputs");
    json_array_append_new(trial->steps, record);
    for (const char *const *name = step->inputs; name && *name; name++)
        copy_field(json_object_get(record, "inputs"), trial->files, *name);

    bool local = step->program || g_str_has_prefix(step->command[0], "./");
    const char *program = local ? "" : store_program(trial->store, step->command[0]);
    if (!program) {
        set_text(record, "end", not_installed);
        return record;
    }
    json_auto_t *causes = json_pack("[O,s,s?,f,f,f]", record, program, step->salt, limits.wall,
                                    limits.cpu, limits.memory);
    const char *key = digest_of_json(arena, causes);
    json_t *recalled = step->fresh ? NULL : store_recall(trial->store, arena, key);
    if (recalled) {
        json_object_update_new(record, recalled);
        json_object_set(json_object_get(record, "timing"), "cached", json_true());
    } else {
        execute(trial, step, limits, record);
        // The wall clock depends on the machine's load, and what is missing may be installed.
        if (!step->fresh && !field_is(record, "end", "over the wall limit") &&
            !step_missing(record))
            store_remember(trial->store, arena, key, record);
    }
    json_object_del(trial->files, out);
    for (const char *const *name = step->outputs; name && *name; name++)
        json_object_del(trial->files, *name);
    json_object_update(trial->files, json_object_get(record, "outputs"));
    return record;
}

double step_seconds(const json_t *record) {
    return get_number(json_object_get(record, "timing"), "cpu_seconds");
}

bool step_ok(const json_t *record) {
    return field_is(record, "end", "exit 0");
}

bool step_missing(const json_t *record) {
    return field_is(record, "end", not_installed) || field_is(record, "end", "exit 77");
}

const char *step_reason(Arena *arena, const json_t *record) {
    if (field_is(record, "end", not_installed))
        return arena_printf(
            arena, "%s is not installed",
            json_string_value(json_array_get(json_object_get(record, "command"), 0)));
    const char *log = get_text(record, "log") ? get_text(record, "log") : "";
    // A linker names the symbol before its "error:" line; a compiler gives context before it.
    const char *line = strstr(log, "undefined reference");
    line = line ? line : strstr(log, "error: ");
    line = line ? line : log;
    return arena_printf(arena, "%s: %s%s%.*s", get_text(record, "name"), get_text(record, "end"),
                        *line ? ": " : "", (int)MIN(strcspn(line, "\n"), 200), line);
}

static void script_steps(GString *script, const json_t *steps, bool own) {
    JSON_EACH (step, steps) {
        JSON_EACH (word, json_object_get(step, "command"))
            shell_append(script, json_string_value(word));
        g_string_append(script, " >");
        shell_append(script, get_text(step, "out"));
        g_string_append_printf(script, " # %s\n", get_text(step, "end"));
        if (field_is(step, "name", "decompile") && own)
            g_string_append(script, "cp output.c candidate.c\n");
    }
}

void trial_keep(const Trial *trial, const json_t *before, const char *folder) {
    json_auto_t *files = json_object();
    JSON_FIELDS (name, digest, trial->files)
        if (strcmp(name, "input") == 0 || g_regex_match_simple("\\.(c|h|out|log)$", name, 0, 0))
            json_object_set(files, name, digest);
    copy_files(trial, files, folder);
    g_autoptr(GString) script = g_string_new(
        "#!/bin/sh\n"
        "# Runs these commands again in a copy of this folder. Each has how it ended then.\n"
        "copy=$(mktemp -d) && cp -R \"$(dirname \"$0\")/.\" \"$copy\" && cd \"$copy\" || exit\n"
        "echo \"Working in $copy\" >&2\n"
        "set -x\n");
    // Output that needed no header is compiled as the tool prints it now.
    bool own = field_is(trial->files, "candidate.c", get_text(trial->files, "output.c"));
    script_steps(script, before, own);
    script_steps(script, trial->steps, own);
    GError *fault = NULL;
    if (!file_write(arena_printf(trial->arena, "%s/reproduce.sh", folder), script->str, script->len,
                    0777, &fault))
        store_fail(trial->store, fault);
}
