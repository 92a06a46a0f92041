// Compiles a module of Swift, after the interfaces of those that it imports.
#include "scan/managed/text.h"
#include "scan/swift/swift.h"

// Without a trap, the code after a call that never returns would seem to follow it.
static const char *const flags[] = {
    "-c", "-Onone", "-g", "-Xllvm", "-trap-unreachable", "-Xfrontend", "-disable-stack-protector"};

// Whether a statement stands outside all declarations, which makes the file a program.
static bool is_script(const char *file) {
    static const char *const declarations[] = {
        "import",    "func",    "let",      "var",         "class",
        "struct",    "enum",    "protocol", "extension",   "actor",
        "typealias", "public",  "private",  "fileprivate", "internal",
        "package",   "open",    "final",    "indirect",    "nonisolated",
        "prefix",    "postfix", "infix",    "operator",    "precedencegroup",
        "macro",     "where",   "throws",   "async",       NULL};
    Arena scratch = {0};
    bool has_statement = false;
    for (const Token *at = tokens_of_file(file, &scratch); at->kind; at = token_after(at))
        has_statement |=
            at->kind == TOKEN_WORD && at->column == 1 && !g_strv_contains(declarations, at->text);
    arena_free(&scratch);
    return has_statement;
}

void swift_survey(Module *module, const Inputs *inputs) {
    Arena *arena = inputs->arena, scratch = {0};
    VEC_EACH (file, module->files) {
        for (const Token *at = tokens_of_file(*file, &scratch); at->kind; at = token_after(at)) {
            module->has_entry |= tokens_are(at, "@ main");
            // The second word is the module's in `import struct A.B`.
            for (unsigned i = 1; tokens_are(at, "import ?") && i <= 2 && !at[i].starts_line; i++)
                VEC_PUSH(arena, module->imports, arena_printf(arena, "%s", at[i].text));
        }
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    Words defined = compiler_defines(inputs);
    VEC_EACH (define, defined)
        VEC_PUSH(arena, module->defined,
                 arena_printf(arena, "%.*s", (int)strcspn(*define, "="), *define));
    VEC_EACH (name, module->defined)
        VEC_PUSH(arena, module->flags, arena_printf(arena, "-D%s", *name));
    WORDS_ADD(arena, module->flags, "-wmo", "-no-color-diagnostics", "-module-name", module->name);
    if (module->has_entry)
        VEC_PUSH(arena, module->flags, "-parse-as-library");
}

// The files of the module, and of all that it imports.
static void add_inputs(const Module *module, Words *seen, Words *files, Arena *arena) {
    if (words_hold(*seen, module->name))
        return;
    VEC_PUSH(arena, *seen, module->name);
    words_append(arena, files, module->files.at, module->files.count);
    VEC_EACH (other, module->needs)
        add_inputs(*other, seen, files, arena);
}

void swift_add_module(Inputs *inputs, Module *module) {
    Arena *arena = inputs->arena;
    const char *compiler = compiler_find("SWIFTC", "swiftc", arena);
    SourceFile source = {
        .file = module->path,
        .folder = path_folder(arena, module->path),
        .language = LANGUAGE_SWIFT,
        .module = module,
        .refusal =
            compiler
                ? NULL
                : "needs swiftc, which is not on the PATH; install Swift, or name it in $SWIFTC"};
    VEC_PUSH(arena, source.command, compiler ? compiler : "swiftc");
    words_append(arena, &source.command, module->flags.at, module->flags.count);
    add_inputs(module, &(Words){0}, &source.command, arena);
    inputs_add_unit(inputs, source);
}

// A script is a program by itself, and the other files of a folder are one module.
void swift_add_files(Inputs *inputs, Words files) {
    Arena *arena = inputs->arena;
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    VEC(Module *) modules = {0};
    VEC_EACH (file, files) {
        bool is_alone = !g_str_has_suffix(*file, "/main.swift") && is_script(*file);
        const char *folder = is_alone ? *file : path_folder(arena, *file);
        Module *module = g_hash_table_lookup(folders, folder);
        if (!module) {
            VEC_PUSH(arena, modules, module = ARENA_NEW(arena, Module, 1));
            g_hash_table_insert(folders, (char *)folder, module);
        }
        module->path = module->files.count ? folder : *file;
        VEC_PUSH(arena, module->files, *file);
    }
    VEC_EACH (module, modules) {
        words_sort(&(*module)->files);
        (*module)->name = arena_printf(arena, "file_%s", path_stem(arena, (*module)->path));
        swift_survey(*module, inputs);
        swift_add_module(inputs, *module);
    }
}

static const char *run(Compilation *job, const Module *module, Words more) {
    Words command = {0};
    VEC_PUSH(job->arena, command, *job->source->command.at);
    words_append(job->arena, &command, module->flags.at, module->flags.count);
    words_append(job->arena, &command, more.at, more.count);
    if (module->interfaces)
        VEC_PUSH(job->arena, command,
                 arena_printf(job->arena, "-I%s/%s", job->scratch, module->interfaces));
    words_append(job->arena, &command, module->files.at, module->files.count);
    // Paths may lead through the working folder's name in $PWD, which can be /proc/self/cwd.
    return compiler_run(job, command, ".", (Words){0});
}

static bool make_interfaces(Compilation *job, const Module *module) {
    Arena *arena = job->arena;
    VEC_EACH (each, module->needs) {
        Module *other = *each;
        const char *folder = arena_printf(arena, "%s/%s", job->scratch, other->interfaces);
        Words more = {0};
        WORDS_ADD(arena, more, "-emit-module", "-enable-testing", "-emit-module-path",
                  arena_printf(arena, "%s/%s.swiftmodule", folder, other->name));
        if (!other->is_begun) {
            other->is_begun = true;
            g_mkdir_with_parents(folder, 0700);
            if (make_interfaces(job, other))
                run(job, other, more);
            other->interface = job->result;
        }
        job->result = other->interface;
        if (job->result.failure)
            return false;
    }
    return true;
}

static void read_warnings(Compilation *job, const char *output) {
    g_autoptr(GRegex) regex = g_regex_new(
        "^(/.*):(\\d+):(\\d+): warning: (.*(?:dangling (?:buffer )?pointer|outlives the call).*)$",
        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        VEC_PUSH(job->arena, job->result.warnings,
                 (Warning){RULE_USE_AFTER_RETURN, path_for_people(job->arena, parts[1], NULL),
                           arena_printf(job->arena, "%s", parts[4]),
                           (uint32_t)g_ascii_strtoull(parts[2], NULL, 10),
                           (uint32_t)g_ascii_strtoull(parts[3], NULL, 10), false, NULL});
    }
}

const char *swift_compile(Compilation *job) {
    static GMutex lock; // over every module's interface
    const Module *module = job->source->module;
    const char *object = arena_printf(job->arena, "%s.o", job->stem);
    g_mutex_lock(&lock);
    bool is_ready = make_interfaces(job, module);
    g_mutex_unlock(&lock);
    Words more = {0};
    words_append(job->arena, &more, flags, G_N_ELEMENTS(flags));
    WORDS_ADD(job->arena, more, "-o", object);
    const char *output = is_ready ? run(job, module, more) : NULL;
    if (job->result.failure && strstr(job->result.failure, "no such module"))
        job->result.failure =
            arena_printf(job->arena, "%s; if a package has it, run `swift package resolve` first",
                         job->result.failure);
    if (job->result.failure)
        return NULL;
    read_warnings(job, output);
    VEC_EACH (file, module->files)
        text_find_faults(*file, module->defined, &job->result.warnings, job->arena);
    add_inputs(module, &(Words){0}, &job->result.inputs, job->arena);
    return object;
}
