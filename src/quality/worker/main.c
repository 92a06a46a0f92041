// Takes requests, and parses. An alarm ends the process if a unit takes too long.
#include "base/pool.h"
#include "quality/worker/worker.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// An error with no place is about a flag that only gcc knows, and loses nothing.
static const char *first_error(Reading *reading) {
    const char *text = NULL;
    for (unsigned i = 0; !text && i < clang_getNumDiagnostics(reading->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(reading->unit, i);
        bool has_place =
            !clang_equalLocations(clang_getDiagnosticLocation(diagnostic), clang_getNullLocation());
        if (clang_getDiagnosticSeverity(diagnostic) >=
            (has_place ? CXDiagnostic_Error : CXDiagnostic_Fatal))
            text = take_string(
                reading, clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation |
                                                                CXDiagnostic_DisplayColumn));
        clang_disposeDiagnostic(diagnostic);
    }
    return text;
}

// Only the indexer can skip the bodies in libraries' headers and keep the project's. Those bodies,
// and the templates that they instantiate, would be half of the time that C++ takes.
static CXTranslationUnit parse(CXIndex index, const char *const *words, uint32_t count) {
    const char *const *arguments = words + REQUEST_ARGUMENTS;
    int argument_count = (int)(count - REQUEST_ARGUMENTS);
    if (*words[REQUEST_OUTPUT])
        return clang_parseTranslationUnit(
            index, words[REQUEST_FILE], arguments, argument_count, NULL, 0,
            CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization |
                CXTranslationUnit_SkipFunctionBodies);
    CXTranslationUnit unit = NULL;
    CXIndexAction action = clang_IndexAction_create(index);
    IndexerCallbacks callbacks = {0};
    int failure =
        clang_indexSourceFile(action, NULL, &callbacks, sizeof callbacks,
                              CXIndexOpt_SkipParsedBodiesInSession | CXIndexOpt_SuppressWarnings,
                              words[REQUEST_FILE], arguments, argument_count, NULL, 0, &unit, 0);
    clang_IndexAction_dispose(action);
    if (failure)
        g_clear_pointer(&unit, clang_disposeTranslationUnit);
    return unit;
}

static const char *read_unit(Reading *reading, const char *const *words, uint32_t count) {
    if (chdir(words[REQUEST_FOLDER]))
        return arena_printf(reading->arena, "%s: %s", words[REQUEST_FOLDER], g_strerror(errno));
    if (access(words[REQUEST_FILE], R_OK))
        return g_strerror(errno);
    // What is precompiled is not visited again.
    CXIndex index = clang_createIndex(true, false);
    const char *error = "libclang refuses its flags", *output = words[REQUEST_OUTPUT];
    reading->unit = parse(index, words, count);
    if (reading->unit) {
        error = first_error(reading);
        reading_list_files(reading);
        if (!*output)
            symbols_read(reading);
        else if (clang_saveTranslationUnit(reading->unit, output, 0) != CXSaveError_None)
            error = "cannot be precompiled";
    }
    clang_disposeTranslationUnit(reading->unit);
    clang_disposeIndex(index);
    return error;
}

static void answer(GByteArray *message, Arena *arena) {
    VEC(const char *) words = {0};
    const char *text = (const char *)message->data;
    for (guint at = 0; at < message->len; at += (guint)strlen(text + at) + 1)
        VEC_PUSH(arena, words, text + at);
    g_assert(words.count >= REQUEST_ARGUMENTS);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
    Reading reading = {.arena = arena, .file_numbers = files, .symbols = symbols};
    alarm((unsigned)strtoul(words.at[REQUEST_SECONDS], NULL, 10));
    const char *error = read_unit(&reading, words.at, words.count);
    alarm(0);
    if (error)
        reading.facts.error = facts_add_text(&reading.facts, error, arena);
    facts_write(&reading.facts, g_byte_array_set_size(message, 0));
}

static void serve(void *context G_GNUC_UNUSED, uint32_t index G_GNUC_UNUSED, Arena *arena,
                  unsigned worker G_GNUC_UNUSED) {
    g_autoptr(GByteArray) message = g_byte_array_new();
    while (message_receive(STDIN_FILENO, message)) {
        answer(message, arena);
        arena_reset(arena);
        if (!message_send(STDIN_FILENO, message))
            break;
    }
}

int main(void) {
    // The next unit needs the memory that the last one freed.
    enum { KEPT_BYTES = 256 << 20, LARGEST_BLOCK = 32 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK);
    signal(SIGALRM, SIG_DFL);
    // A crash must leave no file in the project's folder.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // libclang then parses on the pool's large stack, and a crash ends the process.
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
    pool_for(1, 1, serve, NULL);
    return 0;
}
