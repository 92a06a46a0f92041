// Finds rustc, and compiles a crate with it.
#include "scan/managed/text.h"
#include "scan/rust/rust.h"

// Every function stays a call, with its generic arguments in its name and its code in this object.
// Checks for debugging are left out, since they guard nothing in a release.
static const char *const flags[] = {"--emit=obj,dep-info",
                                    "-Cdebuginfo=2",
                                    "-Copt-level=0",
                                    "-Ccodegen-units=1",
                                    "-Clink-dead-code",
                                    "-Cno-prepopulate-passes",
                                    "-Csymbol-mangling-version=v0",
                                    "-Zshare-generics=no",
                                    "-Ztrap-unreachable=yes",
                                    "-Cpanic=abort",
                                    "-Cdebug-assertions=off",
                                    "-Coverflow-checks=off",
                                    "-Cforce-frame-pointers=yes",
                                    "-Zunstable-options",
                                    "-Csplit-debuginfo=off",
                                    "-Awarnings",
                                    "--cap-lints=allow"};

static const char *line_after(const char *text, const char *label, Arena *arena) {
    const char *at = g_strrstr(text, label);
    at = at ? at + strlen(label) : "";
    return arena_printf(arena, "%.*s", (int)strcspn(at, "\n"), at);
}

// rustup would let a project's rust-toolchain file choose the program to run, or have it download
// one. So it is asked once, from outside the project, and is never called again.
static void find_programs(RustTools *tools, Inputs *inputs) {
    Arena *arena = inputs->arena;
    const char *found = compiler_find("RUSTC", "rustc", arena);
    if (!found) {
        tools->problem =
            "needs rustc, which is not on the PATH; install Rust, or name it in $RUSTC";
        return;
    }
    Compilation job = {.scratch = g_get_tmp_dir(), .seconds = inputs->seconds, .arena = arena};
    Words command = {0};
    WORDS_ADD(arena, command, found, "--print=sysroot");
    const char *root =
        arena_printf(arena, "\n%s", compiler_run(&job, command, "/", tools->settings));
    const char *own = arena_printf(arena, "/%s/bin/rustc", line_after(root, "\n/", arena));
    tools->rustc = g_file_test(own, G_FILE_TEST_IS_EXECUTABLE) ? own : found;
    command.count = 0;
    WORDS_ADD(arena, command, tools->rustc, "-vV");
    tools->version = job.result.failure ? "" : compiler_run(&job, command, "/", tools->settings);
    tools->host = line_after(tools->version, "\nhost: ", arena);
    if (job.result.failure)
        tools->problem =
            arena_printf(arena, "needs rustc, and %s does not work: %s", found, job.result.failure);
    tools->cargo = compiler_find(
        "CARGO", arena_printf(arena, "%s/cargo", path_folder(arena, tools->rustc)), arena);
    tools->cargo = tools->cargo ? tools->cargo : compiler_find("CARGO", "cargo", arena);
}

const RustTools *rust_tools(Inputs *inputs) {
    Arena *arena = inputs->arena;
    if (inputs->rust)
        return inputs->rust;
    RustTools *tools = inputs->rust = ARENA_NEW(arena, RustTools, 1);
    // The first lets a stable compiler take the -Z flags.
    WORDS_ADD(arena, tools->settings, "RUSTC_BOOTSTRAP=1", "RUSTUP_AUTO_INSTALL=0", "RUSTC_ICE=0");
    find_programs(tools, inputs);
    words_append(arena, &tools->flags, flags, G_N_ELEMENTS(flags));
    // That also opens unstable Rust, which is shut again here. But a build script may try the
    // compiler without our flags, and have its crate count on what it found.
    if (!inputs->runs_build_scripts)
        VEC_PUSH(arena, tools->flags, "-Zallow-features=");
    tools->defined = compiler_defines(inputs);
    VEC_EACH (define, tools->defined) {
        const char *value = strchr(*define, '=');
        VEC_PUSH(arena, tools->flags,
                 value ? arena_printf(arena, "--cfg=%.*s=\"%s\"", (int)(value - *define), *define,
                                      value + 1)
                       : arena_printf(arena, "--cfg=%s", *define));
    }
    return tools;
}

// `mod a;` stands for a.rs or a/mod.rs, beside its file or in a folder named after that.
static void add_modules(const char *file, GHashTable *modules, Arena *arena) {
    Arena scratch = {0};
    const char *folder = path_folder(&scratch, file);
    const char *homes[] = {
        folder, arena_printf(&scratch, "%.*s", (int)(strlen(file) - strlen(".rs")), file)};
    for (const Token *at = tokens_of_file(file, &scratch); at->kind; at++) {
        for (size_t i = 0; i < G_N_ELEMENTS(homes) && tokens_are(at, "mod ? ;"); i++) {
            g_hash_table_add(modules, arena_printf(arena, "%s/%s.rs", homes[i], at[1].text));
            g_hash_table_add(modules, arena_printf(arena, "%s/%s/mod.rs", homes[i], at[1].text));
        }
        if (tokens_are(at, "[ path = \"") || tokens_are(at, "include ! ( \""))
            g_hash_table_add(modules, (char *)path_absolute(arena, at[3].text, folder));
    }
    arena_free(&scratch);
}

void rust_add_files(Inputs *inputs, Words files) {
    Arena *arena = inputs->arena;
    g_autoptr(GHashTable) modules = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (file, files)
        add_modules(*file, modules, arena);
    VEC_EACH (file, files) {
        if (g_hash_table_contains(modules, *file))
            continue;
        const RustTools *tools = rust_tools(inputs);
        SourceFile source = {.file = *file,
                             .folder = path_folder(arena, *file),
                             .language = LANGUAGE_RUST,
                             .refusal = tools->problem,
                             .rust = tools};
        WORDS_ADD(arena, source.command, tools->problem ? "rustc" : tools->rustc, "--edition=2021",
                  "--crate-type=lib",
                  arena_printf(arena, "--crate-name=file_%s", path_stem(arena, *file)),
                  "--error-format=short",
                  // A link may lead to the folder, and debug data must name it as it does the file.
                  arena_printf(arena, "-Zremap-cwd-prefix=%s", source.folder));
        words_append(arena, &source.command, tools->flags.at, tools->flags.count);
        inputs_add_unit(inputs, source);
    }
}

Words rust_read_list(const char *list, const char *folder, Arena *arena) {
    g_autofree char *rule = NULL;
    return g_file_get_contents(list, &rule, NULL, NULL) ? compile_read_rule(rule, folder, arena)
                                                        : (Words){0};
}

static const char *compile_file(Compilation *job) {
    const SourceFile *source = job->source;
    Words command = source->command;
    VEC_COPY(job->arena, command);
    // With several outputs, this names each of them, up to its ending.
    WORDS_ADD(job->arena, command, source->file, "-o", arena_printf(job->arena, "%s.o", job->stem));
    compiler_run(job, command, source->folder, source->rust->settings);
    if (!job->result.failure)
        job->result.inputs =
            rust_read_list(arena_printf(job->arena, "%s.d", job->stem), source->folder, job->arena);
    return job->result.failure ? NULL : job->stem;
}

const char *rust_compile(Compilation *job) {
    const char *stem = job->source->crate ? cargo_build(job) : compile_file(job);
    if (!stem)
        return NULL;
    Words files =
        rust_read_list(arena_printf(job->arena, "%s.d", stem), job->source->folder, job->arena);
    VEC_EACH (file, files)
        if (g_str_has_suffix(*file, ".rs") && !path_is_within(*file, job->scratch))
            text_find_faults(path_absolute(job->arena, *file, NULL), job->source->rust->defined,
                             &job->result.warnings, job->arena);
    return arena_printf(job->arena, "%s.o", stem);
}
