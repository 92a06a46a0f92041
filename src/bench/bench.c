#include "bench/inspect/suite.h"
#include "bench/job.h"

#include <dlfcn.h>
#include <sys/utsname.h>
#include <unistd.h>

const char *bench_support(const Bench *bench, Arena *arena, const char *name) {
    return arena_printf(arena, "%s/bench-support/%s", bench->home, name);
}

static const char *first_line(Arena *arena, const char *text) {
    return arena_printf(arena, "%.*s", (int)strcspn(text, "\n"), text);
}

// A build is copied with its helper programs, so that rebuilding it cannot change a run midway.
bool bench_add_build(Bench *bench, const char *name, const char *path, GError **error) {
    Arena *arena = &bench->arena;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || access(path, X_OK) != 0)
        return error_set(error, "%s: is not a program; give the path of an `assay` command", path);
    path = arena_take(arena, g_canonicalize_filename(path, NULL));
    g_autofree char *folder = g_path_get_dirname(path), *base = g_path_get_basename(path);
    const char *copies =
        arena_printf(arena, "%s/build-%u", bench->store.scratch, bench->tools.count);
    json_auto_t *digests = json_object();
    g_autoptr(GDir) files = g_dir_open(folder, 0, error);
    if (!files)
        return false;
    for (const char *file; (file = g_dir_read_name(files));) {
        const char *from = arena_printf(arena, "%s/%s", folder, file);
        g_autofree char *data = NULL;
        gsize size;
        if ((!g_str_has_prefix(file, "assay-") && strcmp(file, base) != 0) ||
            !g_file_test(from, G_FILE_TEST_IS_REGULAR) || access(from, X_OK) != 0)
            continue;
        if (!g_file_get_contents(from, &data, &size, error) ||
            !file_write(arena_printf(arena, "%s/%s", copies, file), data, size, 0755, error))
            return false;
        set_text(digests, file, digest_of(arena, data, size));
    }
    Tool tool = {.name = name,
                 .program = arena_printf(arena, "%s/%s", copies, base),
                 .digest = digest_of_json(arena, digests)};
    words_add(arena, &tool.command, LIST(path));
    VEC_PUSH(arena, bench->tools, tool);
    if (!bench->launcher) {
        bench->launcher = arena_printf(arena, "%s/assay-launch", copies);
        bench->tools.at[0].version = ASSAY_VERSION;
    }
    return access(bench->launcher, X_OK) == 0 ||
           error_set(error, "%s/assay-launch is missing; build it with ./dev build", folder);
}

// Our adapters tell their tool's version, or that it is not installed.
static void ask_adapter(Bench *bench, Tool *tool) {
    Arena *arena = &bench->arena;
    g_auto(Trial) trial = trial_new(&bench->store, bench->launcher, arena);
    Words command = {0};
    words_add(arena, &command, tool->command.at);
    words_add(arena, &command, LIST("--version"));
    const json_t *step =
        trial_run(&trial, &(Step){.name = "version", .command = command.at, .fresh = true});
    if (step_ok(step))
        tool->version = first_line(arena, trial_text(&trial, "version.out"));
    else
        tool->absent = step_reason(arena, step);
}

static bool add_peer(Bench *bench, const char *name, const char *const *words, GError **error) {
    Arena *arena = &bench->arena;
    VEC_EACH (tool, bench->tools)
        if (strcmp(tool->name, name) == 0)
            return error_set(error, "--peer %s: another tool has that name; choose another", name);
    Tool tool = {.name = arena_printf(arena, "%s", name)};
    json_auto_t *digests = json_array();
    bool adapter = false;
    for (const char *const *word = words; *word; word++) {
        // The command runs in a folder of its own, so the files that it names need whole paths.
        bool file = g_file_test(*word, G_FILE_TEST_EXISTS) && (word != words || strchr(*word, '/'));
        const char *whole =
            arena_take(arena, file ? g_canonicalize_filename(*word, NULL) : g_strdup(*word));
        words_add(arena, &tool.command, LIST(whole));
        if (file || word == words)
            json_array_append_new(digests, text_new(store_program(&bench->store, whole)));
        adapter |= file && g_str_has_suffix(whole, "_peer.py");
    }
    if (adapter)
        ask_adapter(bench, &tool);
    json_array_append_new(digests, text_new(tool.version));
    tool.digest = digest_of_json(arena, digests);
    VEC_PUSH(arena, bench->tools, tool);
    return true;
}

static bool add_peers(Bench *bench, GError **error) {
    Arena *arena = &bench->arena;
    for (const char *const *peer = bench->options->peers; peer && *peer; peer++) {
        g_auto(GStrv) parts = g_strsplit(*peer, "=", 2), words = NULL;
        if (g_strv_contains(LIST("angr", "flatline"), *peer)) {
            const char *script = arena_printf(arena, "%s_peer.py", *peer);
            if (!add_peer(bench, *peer, LIST("python3", bench_support(bench, arena, script)),
                          error))
                return false;
        } else if (!is_plain_name(parts[0]) || !parts[1] ||
                   !g_shell_parse_argv(parts[1], NULL, &words, NULL)) {
            return error_set(error, "--peer %s: write NAME=COMMAND, angr or flatline", *peer);
        } else if (!add_peer(bench, parts[0], (const char *const *)words, error)) {
            return false;
        }
    }
    const char *ghidra = bench->options->ghidra_home;
    if (ghidra &&
        !add_peer(bench, "ghidra",
                  LIST("python3", bench_support(bench, arena, "ghidra_peer.py"), ghidra), error))
        return false;
    SuiteKind suite = bench->manifest.suite;
    return (suite != SUITE_VERIFY && suite != SUITE_STARTS) || bench->tools.count == 1 ||
           error_set(error, "%s: a %s suite takes no peers", bench->manifest.path,
                     suite_names[suite]);
}

// Checks that each compiler makes programs that this host can run.
static void probe(Bench *bench, const Unit *unit) {
    g_auto(Job) job = job_new(bench, unit, &bench->arena);
    const char *name = job_toolchain(&job);
    if (json_object_get(bench->toolchains, name))
        return;
    json_t *facts = get_or_make(bench->toolchains, name, json_object);
    Trial *trial = &job.trial;
    bool runs = bench->manifest.suite != SUITE_STARTS;
    const char *program = job_linked(&job, "probe"),
               *runner = unit->target->runner.count ? *unit->target->runner.at : NULL;
    if (runs && runner && !store_program(&bench->store, runner)) {
        note_skip(facts, arena_printf(job.arena, "%s is not installed", runner));
        return;
    }
    if (runs && unit->target->is_windows)
        wine_start(&bench->wine, &bench->arena, bench->store.folder);
    trial_put(trial, "probe.c",
              "#include <stdio.h>\nint main(void) { return puts(\"runs\") < 0; }\n");
    Step version = {.name = "version", .command = job_compiler(&job, LIST("--version")).at};
    Step build = {.name = "probe",
                  .command = job_compiler(&job, LIST("probe.c", "-o", program)).at,
                  .inputs = LIST("probe.c"),
                  .outputs = LIST(program)};
    Step run = {.name = "run-probe",
                .command = job_runner(&job, LIST(arena_printf(job.arena, "./%s", program))).at,
                .inputs = LIST(program),
                .fresh = true};
    if (attempt(trial, &version, facts) && attempt(trial, &build, facts) && runs)
        attempt(trial, &run, facts);
    set_text(facts, "version", first_line(job.arena, trial_text(trial, "version.out")));
    json_object_set(facts, "steps", trial->steps);
}

// Without the module, the suites that need it are skipped.
static void load_syntax(Bench *bench) {
    const char *path = arena_printf(&bench->arena, "%s/libassay-syntax.so", bench->home);
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!module)
        return;
    *(void **)&bench->read_syntax = dlsym(module, "assay_syntax_read");
    bench->syntax_digest = store_program(&bench->store, path);
}

bool bench_open(Bench *bench, const char *manifest, const AssayBenchOptions *options,
                GError **error) {
    *bench = (Bench){.options = options, .toolchains = json_object()};
    Arena *arena = &bench->arena;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    bench->home = arena_take(arena, options->home ? g_canonicalize_filename(options->home, NULL)
                                                  : g_path_get_dirname(self ? self : "."));
    const char *cache = options->cache
                            ? options->cache
                            : arena_printf(arena, "%s/assay/bench", g_get_user_cache_dir());
    if (!manifest_load(&bench->manifest, manifest, options->settings, error) ||
        !manifest_select(&bench->manifest, options->filter, options->sample, options->seed,
                         error) ||
        !store_open(&bench->store,
                    options->no_cache || corpus_is_private(bench->manifest.root) ? NULL : cache,
                    error) ||
        !corpus_open(bench, error) ||
        !bench_add_build(bench, "assay", arena_printf(arena, "%s/assay", bench->home), error) ||
        !add_peers(bench, error))
        return false;
    if (bench->manifest.suite == SUITE_DECOMPILE || bench->manifest.suite == SUITE_VERIFY ||
        bench->manifest.suite == SUITE_REFINE)
        load_syntax(bench);
    // What is only inspected need not run here.
    VEC_EACH (unit, bench->manifest.units)
        if (bench->manifest.suite != SUITE_INSPECT)
            probe(bench, unit);
    return true;
}

void bench_close(Bench *bench) {
    wine_stop(&bench->wine, &bench->arena);
    store_close(&bench->store);
    manifest_free(&bench->manifest);
    json_decref(bench->toolchains);
    arena_free(&bench->arena);
}

bool bench_stopped(Bench *bench) {
    if (bench->options->stop && *bench->options->stop) {
        GError *fault = NULL;
        error_set(&fault, "interrupted");
        store_fail(&bench->store, fault);
    }
    return store_failed(&bench->store);
}

static json_t *describe_machine(void) {
    struct utsname system;
    uname(&system);
    g_autofree char *processors = NULL, *release = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_file_get_contents("/proc/cpuinfo", &processors, NULL, NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("model name\\s*: (.*)", processors ? processors : "", 0, 0);
    return json_pack("{s:o,s:s,s:i,s:I,s:o,s:o}", "processor", text_new(parts[0] ? parts[1] : NULL),
                     "architecture", system.machine, "cores", g_get_num_processors(), "memory_mb",
                     (json_int_t)sysconf(_SC_PHYS_PAGES) * getpagesize() >> 20, "system",
                     text_new(release), "kernel", text_new(system.release));
}

void bench_describe(const Bench *bench, json_t *run) {
    json_t *tools = get_or_make(run, "tools", json_array);
    VEC_EACH (tool, bench->tools)
        json_array_append_new(tools, json_pack("{s:s,s:o,s:s,s:o}", "name", tool->name, "command",
                                               words_to_json(tool->command.at), "sha256",
                                               tool->digest, "version", text_new(tool->version)));
    json_object_set(run, "toolchains", bench->toolchains);
    json_object_set_new(run, "machine", describe_machine());
}
