// Has clang compile the C for the file's own processor. Unoptimised code compiles fastest, does
// what the source says even where C gives that no meaning, and keeps each variable in one place.
#include "verify/builder.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHOWN_ERRORS = 3, SECONDS = 600 };

// clang-format off
static const char *const flags[] = {
    "-x", "c", "-c", "-o", "-", "-O0", "-g", "-gdwarf-4", "-fwrapv", "-fno-strict-aliasing",
    "-ffp-contract=off",
    // Each function and object can then be put where the file has it.
    "-ffunction-sections", "-fdata-sections", "-fno-common", "-femit-all-decls", "-fno-jump-tables",
    "-fno-stack-protector", "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables",
    "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics", "-ferror-limit=0",
    // One thread runs, and each of its variables is bound to an address like any other.
    "-D__thread=", "-D_Thread_local=", "-mno-omit-leaf-frame-pointer",
    NULL,
};
// Newer versions refuse what older C, and most decompilers' C, is full of.
static const char lenient[] =
    "-w -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion "
    "-Wno-incompatible-pointer-types -Wno-return-type";
static const char strict[] =
    "-Wno-everything -Werror=implicit-function-declaration -Werror=int-conversion "
    "-Werror=incompatible-pointer-types -fno-gnu-inline-asm -U_Pragma "
    "-Wno-incompatible-pointer-types-discards-qualifiers";
// clang-format on

// The C may be hostile, and a few lines of macros can take any time and memory.
static void limit_compiler(void *unused) {
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS, SECONDS});
    setrlimit(RLIMIT_DATA, &(struct rlimit){UINT64_C(8) << 30, UINT64_C(8) << 30});
}

static void add_words(GStrvBuilder *builder, const char *text) {
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);
    g_strv_builder_addv(builder, (const char **)words);
}

// Another system's C must not see this one's headers. Exact C needs only the compiler's own.
static void add_headers(Builder *b, GStrvBuilder *builder, Scratch *made) {
    const Arch *arch = b->program->arch;
    const char *triple = b->target->triple ? b->target->triple : arch->triple;
    const char *installed = b->target->headers ? b->target->headers
                                               : arena_printf(&b->arena, "/usr/%s/include", triple);
    if (arch->system == SYSTEM_LINUX &&
        g_file_test(arena_printf(&b->arena, "/usr/include/%s", triple), G_FILE_TEST_IS_DIR))
        return;
    g_strv_builder_add_many(builder, "-nostdlibinc", "-D__USE_MINGW_ANSI_STDIO=0", NULL);
    if (b->unit->exact)
        return;
    if (arch->system == SYSTEM_APPLE ||
        !g_file_test(arena_printf(&b->arena, "%s/stdio.h", installed), G_FILE_TEST_EXISTS)) {
        headers_make(b, made);
        installed = made->path;
    }
    if (installed)
        g_strv_builder_add_many(builder, "-idirafter", installed, NULL);
}

static bool run_clang(Builder *b, const char *input, const int *files, Scratch *headers,
                      int *status, GError **error) {
    const Arch *arch = b->program->arch;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "clang", "-target",
                            b->target->triple ? b->target->triple : arch->triple, NULL);
    g_strv_builder_addv(builder, (const char **)flags);
    add_words(builder, b->unit->untrusted ? strict : lenient);
    add_words(builder, arch->c_flags);
    add_words(builder, b->target->flags);
    add_headers(b, builder, headers);
    if (!b->unit->exact)
        g_strv_builder_add_many(builder, "-fsanitize=array-bounds", "-fsanitize-minimal-runtime",
                                NULL);
    // The quick ways to select instructions leave an unused struct out of the debug data.
    if (!b->unit->prototypes && arch->convention->by_reference)
        add_words(builder, "-mllvm -fast-isel=false -mllvm -global-isel=false");
    g_strv_builder_add(builder, input);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    // These would make the user's own headers pass for the system's.
    g_auto(GStrv) environment = g_get_environ();
    if (b->unit->untrusted)
        environment =
            g_environ_unsetenv(g_environ_unsetenv(environment, "CPATH"), "C_INCLUDE_PATH");
    GPid process;
    if (!g_spawn_async_with_fds(NULL, arguments, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, limit_compiler,
                                NULL, &process, files[0], files[1], files[2], NULL))
        return error_set(error, "clang is needed to compile the C; install it, as with "
                                "`apt-get install clang`");
    TEMP_FAILURE_RETRY(waitpid(process, status, 0));
    return true;
}

static void read_errors(const VerifyUnit *unit, const char *input, int log, Verification *result,
                        GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(log, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    g_autofree char *text = g_strndup(size ? g_mapped_file_get_contents(file) : "", size);
    g_autofree char *prefix = g_strconcat(unit->text ? "<stdin>" : input, ":", NULL);
    g_autoptr(GString) shown = g_string_new(NULL);
    unsigned count = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *message = strstr(line, "error: ");
        if (!message)
            continue;
        bool is_own = g_str_has_prefix(line, prefix);
        const char *place = is_own ? line + strlen(prefix) : line;
        if (is_own)
            VEC_PUSH(
                &result->arena, result->errors,
                (CompilerError){g_ascii_strtoull(place, NULL, 10),
                                arena_printf(&result->arena, "%s", message + strlen("error: "))});
        if (count++ < SHOWN_ERRORS)
            g_string_append_printf(shown, "%s%s%.250s", count > 1 ? "; " : "",
                                   is_own ? "line " : "", place);
    }
    if (count > SHOWN_ERRORS)
        g_string_append_printf(shown, "; and %u more", count - SHOWN_ERRORS);
    error_set(error, "%s does not compile: %s", unit->path,
              count ? shown->str : "clang was stopped");
}

GMappedFile *compile_unit(Builder *b, Verification *result, GError **error) {
    const VerifyUnit *unit = b->unit;
    // A name must not pass for an option, or for a file of options.
    g_autofree char *input =
        unit->text ? g_strdup("-")
                   : g_strconcat(strchr("-@", *unit->path) ? "./" : "", unit->path, NULL);
    int files[] = {-1, -1, -1}, status = 0;
    bool ready = true;
    for (int i = 0; i < 3 && ready; i++) {
        files[i] = process_file(unit->text, !i && unit->text ? strlen(unit->text) : 0, error);
        ready = files[i] >= 0 && lseek(files[i], 0, SEEK_SET) == 0;
    }
    Scratch headers = {0};
    ready = ready && run_clang(b, input, files, &headers, &status, error);
    scratch_close(&headers);
    result->was_compiled = ready;
    if (ready && status)
        read_errors(unit, input, files[2], result, error);
    GMappedFile *object =
        ready && !status ? g_mapped_file_new_from_fd(files[1], true, error) : NULL;
    for (int i = 0; i < 3; i++)
        if (files[i] >= 0)
            close(files[i]);
    return object;
}
