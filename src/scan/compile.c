// Compiles one unit with its own compiler, to an object that is never linked or run.
#include "base/disk.h"
#include "scan/inputs.h"
#include "scan/language.h"
#include "scan/prelude.h"
#include "scan/spawn.h"

#include <sys/wait.h>
#include <unistd.h>

// Compilers round the size of an alloca up, and then it can't be checked. And the code of
// std::string is in the library, unless its header is told to put it in the unit.
static const char forced_header[] = "#ifdef __cplusplus\n"
                                    "#if __has_include(<bits/c++config.h>)\n"
                                    "#include <bits/c++config.h>\n"
                                    "#undef _GLIBCXX_EXTERN_TEMPLATE\n"
                                    "#define _GLIBCXX_EXTERN_TEMPLATE -1\n"
                                    "#endif\n"
                                    "extern \"C\"\n"
                                    "#endif\n"
                                    "void *__assay_alloca(__SIZE_TYPE__);\n"
                                    "#define __builtin_alloca __assay_alloca\n";

// Trap mode would lose the kinds and types of the checks.
static const char *const shared_flags[] = {
    "-g",
    "-fno-builtin",
    "-U_FORTIFY_SOURCE",
    "-fno-stack-protector",
    "-fno-lto",
    "-fdata-sections",
    "-fno-omit-frame-pointer",
    "-fsanitize-recover=all",
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift",
    "-fdiagnostics-color=never",
    "-Wp,-v",
    "-MD",
    "-MTunit",
    "-pipe",
    "-c",
    NULL};
static const char *const gcc_flags[] = {"-fsanitize=bounds", "-fstack-reuse=none",
                                        "-fno-diagnostics-show-caret",
                                        "-fno-canonical-system-headers", NULL};
// Without a trap, the code after a call that never returns would seem to follow it.
static const char *const clang_flags[] = {
    "-fsanitize=array-bounds", "-femit-all-decls",       "-mllvm",
    "-trap-unreachable",       "-fno-crash-diagnostics", NULL};

bool compile_prepare(const char *scratch, GError **error) {
    g_autofree char *path = g_build_filename(scratch, "forced.h", NULL);
    return disk_write(path, forced_header, strlen(forced_header), 0600, error);
}

bool compiler_is_clang(const char *compiler) {
    g_autofree char *found = g_find_program_in_path(compiler);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *names = g_strconcat(strrchr(compiler, '/') ? strrchr(compiler, '/') : compiler,
                                         real ? strrchr(real, '/') : "", NULL);
    return strstr(names, "clang");
}

static Compiled run(const SourceFile *source, Words words, const char *scratch, unsigned seconds,
                    Arena *arena) {
    Spawned ended = spawn_wait(words.at, source->folder,
                               LIST(arena_printf(arena, "TMPDIR=%s", scratch)), seconds);
    g_autoptr(GString) output = ended.output;
    if (ended.cause)
        return (Compiled){.failure = arena_printf(arena, "cannot run %s in %s: %s", words.at[0],
                                                  source->folder, g_strerror(ended.cause))};
    Compiled result = {.timed_out = ended.timed_out,
                       .searched = compile_take_searched(output, source->folder, arena)};
    int status = ended.status;
    const char *said = compile_read_output(output->str, source->folder, &result.warnings, arena);
    if (result.timed_out)
        result.failure =
            arena_printf(arena, "its compiler ran for more than %u s; raise --timeout", seconds);
    else if (WIFSIGNALED(status))
        result.failure = arena_printf(arena, "its compiler died of signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status) && said &&
             (strstr(said, "No such file") || strstr(said, "file not found")))
        result.failure = arena_printf(
            arena, "%s; if that file is generated, build the project first, and else give -I",
            said);
    else if (WEXITSTATUS(status))
        result.failure =
            said ? said
                 : arena_printf(arena, "its compiler ended with status %d", WEXITSTATUS(status));
    return result;
}

// A compiler that does not say where it searched might find other files next time.
static void read_inputs(Compiled *result, const char *path, const SourceFile *source,
                        const char *scratch, Arena *arena) {
    g_autofree char *rule = NULL;
    if (!result->searched.count || !g_file_get_contents(path, &rule, NULL, NULL))
        return;
    Words files = compile_read_rule(rule, source->folder, arena);
    VEC_EACH (file, files)
        if (!g_str_has_prefix(*file, scratch))
            VEC_PUSH(arena, result->inputs, *file);
    unlink(path);
}

// What is the same for each try at one unit.
typedef struct {
    const SourceFile *source;
    const char *scratch, *object;
    Words flags; // the project's, after its compiler
    unsigned seconds;
    Arena *arena;
} Attempt;

// With a prelude, that stands for all the forced headers.
static Compiled attempt(const Attempt *a, const Prelude *prelude, const char *file,
                        const char *output, const char *level) {
    Arena *arena = a->arena;
    Words words = {0};
    for (uint32_t i = 0; i < a->flags.count; i++)
        if (prelude && g_str_equal(a->flags.at[i], "-include"))
            i++;
        else
            VEC_PUSH(arena, words, a->flags.at[i]);
    words_add(arena, &words, shared_flags);
    words_add(arena, &words, compiler_is_clang(a->flags.at[0]) ? clang_flags : gcc_flags);
    const char *header = prelude ? prelude->header : arena_printf(arena, "%s/forced.h", a->scratch);
    const char *rule = arena_printf(arena, "%s.d", output);
    words_add(arena, &words, LIST("-include", header, "-MF", rule, file, "-o", output, level));
    Compiled result = run(a->source, words, a->scratch, a->seconds, arena);
    read_inputs(&result, rule, a->source, a->scratch, arena);
    return result;
}

// gcc reads a header's text if it can't use its precompiled form, and that must not go unnoticed.
static bool has_prelude(const Attempt *a, Prelude *prelude) {
    static const char refusal[] = "#include </dev/null/not precompiled>\n";
    g_mutex_lock(&prelude->lock);
    if (!prelude->is_tried && disk_write(prelude->header, "", 0, 0600, NULL))
        prelude->made = attempt(a, NULL, prelude->header,
                                arena_printf(a->arena, "%s.gch", prelude->header), "-O0");
    if (!prelude->is_tried && !disk_write(prelude->header, refusal, strlen(refusal), 0600, NULL))
        prelude->made = (Compiled){0};
    prelude->is_tried = true;
    g_mutex_unlock(&prelude->lock);
    return !prelude->made.failure && prelude->made.inputs.count;
}

static Compiled compile(const Attempt *a, const char *own_level) {
    const SourceFile *source = a->source;
    Prelude *prelude = source->prelude && has_prelude(a, source->prelude) ? source->prelude : NULL;
    Compiled result = attempt(a, prelude, source->file, a->object, "-O0");
    if (prelude && !result.failure) {
        VEC_EACH (warning, prelude->made.warnings)
            VEC_PUSH(a->arena, result.warnings, *warning);
        for (uint32_t i = 0; result.inputs.count && i < prelude->made.inputs.count; i++)
            VEC_PUSH(a->arena, result.inputs, prelude->made.inputs.at[i]);
    } else if (prelude && !result.timed_out) {
        result = attempt(a, NULL, source->file, a->object, "-O0");
    }
    // Some code needs the optimiser, as inline assembly with constant operands does.
    if (result.failure && !result.timed_out && own_level && !g_str_equal(own_level, "-O0"))
        result = attempt(a, NULL, source->file, a->object, own_level);
    return result;
}

Compiled compile_source(const SourceFile *source, const char *scratch, uint32_t number,
                        unsigned seconds, Arena *arena) {
    if (source->language)
        return language_compile(source, scratch, number, seconds, arena);
    const char *own_level, *object = source->command.count
                                         ? arena_printf(arena, "%s/%u.o", scratch, number)
                                         : source->file;
    Words flags = compile_safe_flags(source, &own_level, arena);
    Compiled result = {0};
    if (source->command.count && !flags.count)
        return (Compiled){.failure = "its command names no compiler"};
    if (flags.count)
        result = compile(&(Attempt){source, scratch, object, flags, seconds, arena}, own_level);
    g_autoptr(GError) error = NULL;
    result.image = result.failure ? NULL : image_open(object, &error);
    if (error)
        result.failure = arena_printf(arena, "%s", error->message);
    if (flags.count)
        unlink(object);
    return result;
}
