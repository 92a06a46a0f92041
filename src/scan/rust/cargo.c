// Has Cargo compile a package, without running the project's code, fetching or writing in its tree.
//
// Cargo runs in `/`, so it reads none of the project's .cargo/config.toml, which can name programs
// to run. It is first asked only what it would build, and nothing is built if that includes a build
// script or a procedural macro that the user has not allowed.
#include "base/scratch.h"
#include "base/text.h"
#include "report/fields.h"
#include "scan/rust/rust.h"

enum { MOST_NAMED = 3 };

struct Crate {
    Words command, settings;
    const char *root; // of its workspace
    bool runs_code;
    GMutex lock;
    const char *output; // of the build, or NULL before that
    Compiled result;
    Words stems;
};

// Without -Zavoid-dev-deps, Cargo wants the tests' dependencies too, and writes Cargo.lock.
static const char *const options[] = {"--offline",    "--quiet",          "--color=never",
                                      "--keep-going", "-Zavoid-dev-deps", "-Zunstable-options"};

// The first group of the pattern in the file, or NULL.
static const char *found_in(const char *path, const char *pattern, Arena *arena) {
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? text_read(path, TEXT_LARGEST, NULL) : NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *group =
        text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return group ? arena_printf(arena, "%s", group) : NULL;
}

// Where the project keeps copies of its dependencies, or NULL. A package that is itself such a
// copy, as Debian's are, lies among them.
static const char *vendor_folder(const char *root, Arena *arena) {
    static const char *const names[] = {"config.toml", "config"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *folder = found_in(arena_printf(arena, "%s/.cargo/%s", root, names[i]),
                                      "^\\s*directory\\s*=\\s*[\"']([^\"'\\n]+)", arena);
        if (folder)
            return path_absolute(arena, folder, root);
    }
    return g_file_test(arena_printf(arena, "%s/.cargo-checksum.json", root), G_FILE_TEST_EXISTS)
               ? path_folder(arena, root)
               : NULL;
}

static void use_vendor_folder(Crate *crate, Arena *arena) {
    const char *folder = vendor_folder(crate->root, arena);
    json_auto_t *text = folder ? json_string(folder) : NULL;
    // JSON's strings are TOML's too.
    g_autofree char *quoted = text ? json_dumps(text, JSON_ENCODE_ANY) : NULL;
    if (quoted)
        WORDS_ADD(arena, crate->command, "--config",
                  "source.crates-io.replace-with=\"assay-copies\"", "--config",
                  arena_printf(arena, "source.assay-copies.directory=%s", quoted));
}

static Words with_scratch(const Crate *crate, const char *folder, Arena *arena) {
    Words settings = crate->settings;
    VEC_COPY(arena, settings);
    WORDS_ADD(arena, settings, arena_printf(arena, "CARGO_TARGET_DIR=%s", folder),
              arena_printf(arena, "CARGO_BUILD_BUILD_DIR=%s", folder));
    return settings;
}

// The next line of the output that is a JSON object, or NULL.
static json_t *next_message(const char **at) {
    for (json_t *message = NULL; **at;) {
        size_t length = strcspn(*at, "\n");
        message = **at == '{' ? json_loadb(*at, length, 0, NULL) : NULL;
        *at += length + ((*at)[length] != 0);
        if (message)
            return message;
    }
    return NULL;
}

static json_t *ask(Compilation *job, const Crate *crate, Words command, const char *option) {
    VEC_COPY(job->arena, command);
    VEC_PUSH(job->arena, command, option);
    const char *output =
        compiler_run(job, command, "/", with_scratch(crate, job->scratch, job->arena));
    json_t *answer = job->result.failure ? NULL : next_message(&output);
    if (!answer && !job->result.failure)
        job->result.failure = "cargo gave an answer that Assay does not understand";
    return answer;
}

static void describe(Crate *crate, const Inputs *inputs, const RustTools *tools,
                     const char *manifest) {
    Arena *arena = inputs->arena;
    g_autoptr(GString) flags = g_string_new("CARGO_ENCODED_RUSTFLAGS=");
    VEC_EACH (flag, tools->flags)
        g_string_append_printf(flags, "%s%s", flag == tools->flags.at ? "" : "\x1f", *flag);
    words_append(arena, &crate->settings, tools->settings.at, tools->settings.count);
    // `cargo check` would do, but that most releases of rustc make a program's object only if they
    // could link it. `true` spares the linking.
    WORDS_ADD(arena, crate->settings, arena_printf(arena, "%s\x1f-Clinker=true", flags->str),
              "CARGO_PROFILE_DEV_LTO=off", arena_printf(arena, "RUSTC=%s", tools->rustc),
              "RUSTC_WRAPPER=", "RUSTC_WORKSPACE_WRAPPER=", "CARGO_INCREMENTAL=0");
    // With a target named, build scripts and macros are compiled without our flags.
    WORDS_ADD(arena, crate->command, tools->cargo, "build", "--manifest-path", manifest, "--target",
              tools->host);
    words_append(arena, &crate->command, options, G_N_ELEMENTS(options));
    // Some unstable keys of a manifest load code into the compiler. Cargo hands this on to rustc.
    if (!inputs->runs_build_scripts)
        VEC_PUSH(arena, crate->command, "-Zallow-features=avoid-dev-deps,unstable-options");
    if (found_in(manifest, "^\\s*\\[(workspace)[].]", arena))
        VEC_PUSH(arena, crate->command, "--workspace");
    if (inputs->features)
        VEC_PUSH(arena, crate->command, arena_printf(arena, "--features=%s", inputs->features));
}

// What Cargo would build, or NULL.
static json_t *plan(Compilation *job, Crate *crate, const char *cargo, const char *manifest) {
    Words locate = {0};
    WORDS_ADD(job->arena, locate, cargo, "locate-project", "--offline", "--manifest-path",
              manifest);
    json_auto_t *place = ask(job, crate, locate, "--workspace");
    if (!get_text(place, "root"))
        return NULL;
    crate->root = path_folder(job->arena, get_text(place, "root"));
    use_vendor_folder(crate, job->arena);
    return ask(job, crate, crate->command, "--unit-graph");
}

static const char *kind_of(const json_t *unit) {
    const char *kind = json_string_value(
        json_array_get(json_object_get(json_object_get(unit, "target"), "kind"), 0));
    return kind ? kind : "";
}

// Whatever is not for the named target is built in order to be run.
static const char *code_to_run(const json_t *graph, Arena *arena) {
    Words parts = {0};
    bool runs = false;
    JSON_EACH (unit, json_object_get(graph, "units")) {
        const char *file = get_text(json_object_get(unit, "target"), "src_path");
        bool is_macro = g_str_equal(kind_of(unit), "proc-macro");
        runs |= !get_text(unit, "platform") || !field_is(unit, "mode", "build");
        if (file && field_is(unit, "mode", "build") &&
            (is_macro || g_str_equal(kind_of(unit), "custom-build")))
            VEC_PUSH(arena, parts,
                     arena_printf(arena, "the %s %s",
                                  is_macro ? "procedural macro" : "build script",
                                  path_for_people(arena, file, NULL)));
    }
    const char *list = parts.count ? *parts.at : "code of the project";
    for (uint32_t i = 1; i < MIN(parts.count, MOST_NAMED); i++)
        list = arena_printf(arena, "%s, %s", list, parts.at[i]);
    return !runs ? NULL
           : parts.count > MOST_NAMED
               ? arena_printf(arena, "%s and %u more", list, parts.count - MOST_NAMED)
               : list;
}

static const char *refusal_for(const char *failure, Arena *arena) {
    bool is_missing = strstr(failure, "no matching package") || strstr(failure, "offline") ||
                      strstr(failure, "failed to select a version");
    return is_missing
               ? arena_printf(arena, "%s; Assay downloads nothing, so run `cargo fetch` first",
                              failure)
               : failure;
}

// Returns why it can't be scanned, or NULL.
static const char *add_targets(Inputs *inputs, const RustTools *tools, const char *manifest) {
    Arena *arena = inputs->arena;
    Crate *crate = ARENA_NEW(arena, Crate, 1);
    g_auto(Scratch) scratch = {0};
    g_autoptr(GError) error = NULL;
    if (!scratch_open(&scratch, NULL, &error))
        return arena_printf(arena, "%s", error->message);
    Compilation job = {.scratch = scratch.path, .seconds = inputs->seconds, .arena = arena};
    describe(crate, inputs, tools, manifest);
    json_auto_t *graph = plan(&job, crate, tools->cargo, manifest);
    if (!json_array_size(json_object_get(graph, "roots")))
        return job.result.failure ? refusal_for(job.result.failure, arena)
                                  : "has nothing that Cargo would build";
    const char *code = code_to_run(graph, arena);
    if (code && !inputs->runs_build_scripts)
        return arena_printf(
            arena, "building it would run %s; if you trust that code, give --run-build-scripts",
            code);
    crate->runs_code = code;
    JSON_EACH (root, json_object_get(graph, "roots")) {
        const json_t *unit =
            json_array_get(json_object_get(graph, "units"), (size_t)json_integer_value(root));
        const char *file = get_text(json_object_get(unit, "target"), "src_path");
        // A macro's own code is compiled for the compiler, and gives no object.
        if (!file || g_str_equal(kind_of(unit), "proc-macro")) {
            inputs->excluded++;
            continue;
        }
        SourceFile source = {.file = path_absolute(arena, file, NULL),
                             .folder = crate->root,
                             .language = LANGUAGE_RUST,
                             .rust = tools,
                             .crate = crate};
        WORDS_ADD(arena, source.command, tools->rustc, tools->version);
        words_append(arena, &source.command, crate->command.at, crate->command.count);
        words_append(arena, &source.command, crate->settings.at, crate->settings.count);
        // The plan shows what the lock file and the manifests have come to.
        g_autofree char *text = json_dumps(graph, JSON_COMPACT);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
        VEC_PUSH(arena, source.command, arena_printf(arena, "%s", digest));
        inputs_add_unit(inputs, source);
    }
    return NULL;
}

void rust_add_package(Inputs *inputs, const char *manifest) {
    const RustTools *tools = rust_tools(inputs);
    const char *refusal =
        tools->problem ? tools->problem
        : tools->cargo ? add_targets(inputs, tools, manifest)
                       : "needs cargo, which is not on the PATH; install it, or name it in $CARGO";
    if (refusal)
        inputs_add_unit(inputs, (SourceFile){.file = manifest,
                                             .folder = path_folder(inputs->arena, manifest),
                                             .language = LANGUAGE_RUST,
                                             .refusal = refusal});
}

// The objects' paths, up to their endings. Cargo's messages do not name them.
static void find_stems(const char *folder, Words *stems, Arena *arena) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        char *path = arena_printf(arena, "%s/%s", folder, name);
        if (g_str_has_suffix(name, ".o")) {
            *strrchr(path, '.') = 0;
            VEC_PUSH(arena, *stems, path);
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            find_stems(path, stems, arena);
        }
    }
}

const char *cargo_build(Compilation *job) {
    Crate *crate = job->source->crate;
    Arena *arena = job->arena;
    g_mutex_lock(&crate->lock);
    if (!crate->output) {
        Words command = crate->command;
        VEC_COPY(arena, command);
        VEC_PUSH(arena, command, "--message-format=json-diagnostic-short,json-render-diagnostics");
        crate->output = compiler_run(job, command, "/", with_scratch(crate, job->stem, arena));
        crate->result = job->result;
        find_stems(job->stem, &crate->stems, arena);
        words_sort(&crate->stems);
    }
    g_mutex_unlock(&crate->lock);
    const char *own = NULL, *at = crate->output;
    Words inputs = {0};
    for (json_t *message; (message = next_message(&at)); json_decref(message))
        if (get_text(message, "manifest_path"))
            VEC_PUSH(arena, inputs, arena_printf(arena, "%s", get_text(message, "manifest_path")));
    VEC_EACH (stem, crate->stems) {
        // A crate's root comes first among its sources.
        Words files = rust_read_list(arena_printf(arena, "%s.d", *stem), crate->root, arena);
        if (files.count && g_str_equal(path_absolute(arena, *files.at, NULL), job->source->file))
            own = *stem;
        words_append(arena, &inputs, files.at, files.count);
    }
    // A build script may read anything.
    job->result =
        !own ? crate->result : (Compiled){.inputs = crate->runs_code ? (Words){0} : inputs};
    if (!own && !job->result.failure)
        job->result.failure = "cargo made no object of it";
    return own;
}
