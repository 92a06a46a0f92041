#include "scan/prelude.h"

#include <unistd.h>

// To precompile a header costs about as much as to read it three times.
enum { FEWEST_UNITS = 6 };

static bool forces_header(Words words) {
    VEC_EACH (word, words)
        if (g_str_equal(*word, "-include"))
            return true;
    return false;
}

// NULL if the unit can have no prelude. Clang would leave out the unused functions of one.
static char *key_of(const SourceFile *source, const char *ending) {
    if (source->language || !forces_header(source->command))
        return NULL;
    Arena scratch = {0};
    const char *level;
    Words words = compile_safe_flags(source, &level, &scratch);
    GString *key = g_string_new(source->folder);
    g_string_append_printf(key, "\n%s", ending);
    VEC_EACH (word, words)
        g_string_append_printf(key, "\n%s", *word);
    bool suits = words.count && !compiler_is_clang(words.at[0]);
    arena_free(&scratch);
    return g_string_free(key, !suits);
}

void preludes_plan(Inputs *inputs, const char *scratch) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_EACH (source, inputs->sources) {
        const char *ending = g_str_has_suffix(source->file, ".c") ? "h" : "hpp";
        char *key = key_of(source, ending);
        if (!key)
            continue;
        Prelude *prelude = g_hash_table_lookup(known, key);
        if (!prelude) {
            prelude = ARENA_NEW(inputs->arena, Prelude, 1);
            prelude->header = arena_printf(inputs->arena, "%s/prelude%u.%s", scratch,
                                           g_hash_table_size(known), ending);
        }
        g_hash_table_insert(known, key, prelude);
        prelude->waiting++;
        source->prelude = prelude;
    }
    VEC_EACH (source, inputs->sources)
        if (source->prelude && source->prelude->waiting < FEWEST_UNITS)
            source->prelude = NULL;
}

void prelude_leave(Prelude *prelude) {
    if (!prelude || !g_atomic_int_dec_and_test(&prelude->waiting))
        return;
    g_autofree char *path = g_strconcat(prelude->header, ".gch", NULL);
    unlink(path);
}
