// Most of a unit is the headers of libraries, which the next unit would parse again. So of the
// units that have the same flags, a few *probes* are parsed whole, and the libraries' headers that
// they include are precompiled for the others.
//
// That puts those headers ahead of the project's own text. It changes their meaning only if that
// text defines a macro that they test, as _GNU_SOURCE is, and such a unit is parsed whole instead.
// Projects do that in a header that every unit begins with, so this *lead* is precompiled first.
#include "base/sorted.h"
#include "quality/parse.h"

#include <sys/stat.h>

// Probes and precompiling cost as much as four units. A lead that few of many units share is not
// worth a batch of its own.
enum { SMALLEST_BATCH = 6, SMALLEST_WITH_LEAD = 20, UNITS_PER_PROBE = 40, MOST_PROBES = 6 };

static const char *lead_of(const SourceFile *source, Arena *arena) {
    Arena scratch = {0};
    CodeFile file = {.real = source->file};
    file_read(&file, &scratch);
    const Token *tokens = file.tokens.at;
    const char *lead = NULL;
    if (file.tokens.count > 2 && token_is(&tokens[0], "#") && token_is(&tokens[1], "include") &&
        tokens[2].kind == TOKEN_TEXT && tokens[2].length > 2) {
        lead = arena_printf(arena, "%.*s", (int)tokens[2].length - 2,
                            file.text + tokens[2].offset + 1);
        g_autofree char *folder = g_path_get_dirname(source->file);
        g_autofree char *beside = g_build_filename(folder, lead, NULL);
        if (g_file_test(beside, G_FILE_TEST_EXISTS))
            lead = arena_printf(arena, "%s", beside);
    }
    arena_free(&scratch);
    return lead;
}

static char *key_of(const SourceFile *source, const char *lead) {
    Arena scratch = {0};
    Words words = arguments_for(source, false, &scratch);
    GString *key = g_string_new(source->folder);
    VEC_EACH (word, words)
        g_string_append_printf(key, "\n%s", *word);
    g_string_append_printf(key, "\n\n%s", lead ? lead : "");
    arena_free(&scratch);
    return g_string_free(key, false);
}

// Large files tend to include the most. Starting with them also keeps all jobs busy to the end.
static void put_largest_first(Quality *quality, Batch *batch) {
    struct {
        uint64_t key;
        uint32_t unit;
    } *order = arena_alloc(&quality->arena, batch->units.count * sizeof *order);
    for (uint32_t i = 0; i < batch->units.count; i++) {
        struct stat status = {0};
        order[i].unit = batch->units.at[i];
        stat(quality->units.at[order[i].unit].source.file, &status);
        order[i].key = ~(uint64_t)status.st_size;
    }
    sorted_sort(order, batch->units.count, sizeof *order);
    for (uint32_t i = 0; i < batch->units.count; i++)
        batch->units.at[i] = order[i].unit;
}

// Adds the batches that these units make, and returns the units that are in none.
static Indices add_batches(Quality *quality, Indices units, bool needs_lead, Batches *batches) {
    Arena *arena = &quality->arena;
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Batches found = {0};
    Indices rest = {0};
    VEC_EACH (unit, units) {
        const SourceFile *source = &quality->units.at[*unit].source;
        const char *lead = needs_lead ? lead_of(source, arena) : NULL;
        char *key = key_of(source, lead);
        uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (!number)
            VEC_PUSH(arena, found, (Batch){.lead = lead});
        number = number ? number : found.count;
        g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
        VEC_PUSH(arena, found.at[number - 1].units, *unit);
    }
    VEC_EACH (batch, found) {
        uint32_t count = batch->units.count;
        bool has_lead = batch->lead && count >= MIN(SMALLEST_WITH_LEAD, units.count / 2);
        if (count >= SMALLEST_BATCH && (has_lead || !needs_lead)) {
            batch->probes = MIN(2 + count / UNITS_PER_PROBE, MOST_PROBES);
            put_largest_first(quality, batch);
            VEC_PUSH(arena, *batches, *batch);
            continue;
        }
        VEC_EACH (unit, batch->units)
            VEC_PUSH(arena, rest, *unit);
    }
    return rest;
}

// The last batch has no probes, and holds the units that share too little.
Batches batches_plan(Quality *quality) {
    Batches batches = {0};
    Indices units = {0};
    for (uint32_t i = 0; i < quality->units.count; i++)
        VEC_PUSH(&quality->arena, units, i);
    units = add_batches(quality, add_batches(quality, units, true, &batches), false, &batches);
    VEC_PUSH(&quality->arena, batches, (Batch){.units = units});
    VEC_EACH (batch, batches)
        g_mutex_init(&batch->lock);
    return batches;
}

void batch_learn(Batch *batch, const Answer *probe) {
    Arena *arena = &batch->arena;
    batch->is_broken |= probe->state != PARSE_COMPLETED;
    VEC_EACH (file, probe->facts.files) {
        if (file->include)
            VEC_PUSH(arena, batch->includes,
                     arena_printf(arena, "%s", facts_text(&probe->facts, file->include)));
        if (!file->is_system)
            VEC_PUSH(arena, batch->probed,
                     arena_printf(arena, "%s", facts_text(&probe->facts, file->path)));
    }
}

// Calls `visit` for the names in each directive that starts with one of these words, or for the
// first of them. Returns true as soon as it does.
static bool any_name(const char *path, const char *const *directives, bool wants_all,
                     gboolean (*visit)(GHashTable *, const void *), GHashTable *table) {
    Arena arena = {0};
    CodeFile file = {.real = path};
    file_read(&file, &arena);
    bool is_wanted = false, has_found = false;
    for (uint32_t i = 1; i < file.tokens.count && !has_found; i++) {
        const Token *token = &file.tokens.at[i];
        is_wanted &= token->in_directive && !token_is(token, "#");
        if (is_wanted && token->kind == TOKEN_NAME)
            has_found = visit(table, GUINT_TO_POINTER(token->hash));
        is_wanted &= wants_all;
        for (const char *const *word = directives; token_is(token - 1, "#") && *word; word++)
            is_wanted |= token_is(token, *word);
    }
    arena_free(&arena);
    return has_found;
}

static gboolean add_name(GHashTable *table, const void *name) {
    g_hash_table_add(table, (void *)name);
    return false;
}

static bool defines_tested(Batch *batch, const char *path) {
    g_mutex_lock(&batch->lock);
    void *verdict;
    if (!g_hash_table_lookup_extended(batch->verdicts, path, NULL, &verdict)) {
        verdict = GINT_TO_POINTER(any_name(path, (const char *[]){"define", "undef", NULL}, false,
                                           g_hash_table_contains, batch->tested));
        g_hash_table_insert(batch->verdicts, g_strdup(path), verdict);
    }
    g_mutex_unlock(&batch->lock);
    return verdict;
}

// Projects define this for safety's sake, where the command or the C++ compiler has already.
static void forget_defined(Batch *batch, Words arguments) {
    bool is_defined = arguments_mean_cpp(arguments);
    VEC_EACH (word, arguments)
        is_defined |= g_str_has_prefix(*word, "-D_GNU_SOURCE");
    if (is_defined)
        g_hash_table_remove(batch->tested,
                            GUINT_TO_POINTER(word_hash("_GNU_SOURCE", strlen("_GNU_SOURCE"))));
}

static bool write_header(const Batch *batch, const char *path) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (batch->lead)
        g_string_append_printf(text, "#include \"%s\"\n", batch->lead);
    VEC_EACH (name, batch->includes)
        g_string_append_printf(text, "#include %s\n", *name);
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

void batch_precompile(Batch *batch, const SourceFile *first, const char *path, Parser *parser) {
    Arena *arena = &batch->arena;
    Request request = {first->folder, arena_printf(arena, "%s.c", path),
                       arguments_for(first, false, arena), arena_printf(arena, "%s", path)};
    if (batch->is_broken || !batch->probed.count || !(batch->lead || batch->includes.count) ||
        !write_header(batch, request.file))
        return;
    Answer answer = parser_ask(parser, request, arena);
    batch->tested = g_hash_table_new(NULL, NULL);
    batch->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    VEC_EACH (file, answer.facts.files) {
        const char *name = facts_text(&answer.facts, file->path);
        if (file->is_system)
            any_name(name, (const char *[]){"if", "ifdef", "ifndef", "elif", NULL}, true, add_name,
                     batch->tested);
        else
            g_hash_table_insert(batch->verdicts, g_strdup(name), NULL);
    }
    forget_defined(batch, request.arguments);
    bool suits = answer.state == PARSE_COMPLETED;
    VEC_EACH (file, batch->probed)
        suits = suits && !defines_tested(batch, *file);
    batch->precompiled = suits ? request.output : NULL;
}

bool batch_suits(Batch *batch, const Answer *answer) {
    bool suits = answer->state == PARSE_COMPLETED;
    VEC_EACH (file, answer->facts.files)
        suits = suits &&
                (file->is_system || !defines_tested(batch, facts_text(&answer->facts, file->path)));
    return suits;
}

void batch_clear(Batch *batch) {
    g_clear_pointer(&batch->tested, g_hash_table_unref);
    g_clear_pointer(&batch->verdicts, g_hash_table_unref);
    g_mutex_clear(&batch->lock);
    arena_free(&batch->arena);
}
