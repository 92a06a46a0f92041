// Merges the facts of the units. Each merge is a union, a least or a greatest, so the result is the
// same in whichever order the workers finish, and a header is there once however many include it.
#include "base/pool.h"
#include "quality/quality.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 256 << 20 };

static guint hash_function(const void *key) {
    const Declared *function = key;
    return function->facts.name.offset * 31 + function->facts.word + g_direct_hash(function->file);
}

static int by_place(const Declared *a, const Declared *b) {
    const uint32_t left[] = {a->facts.name.offset, a->facts.body, a->facts.end, a->facts.word};
    const uint32_t right[] = {b->facts.name.offset, b->facts.body, b->facts.end, b->facts.word};
    if (a->file != b->file)
        return strcmp(a->file->path, b->file->path);
    for (size_t i = 0; i < G_N_ELEMENTS(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static gboolean same_function(const void *a, const void *b) {
    return ((const Declared *)a)->file == ((const Declared *)b)->file && !by_place(a, b);
}

static guint hash_use(const void *key) {
    const UseFact *use = key;
    return (guint)((use->user * 31 + use->used) >> 1);
}

static gboolean same_use(const void *a, const void *b) {
    return memcmp(a, b, sizeof(UseFact)) == 0;
}

static CodeFile *project_file(Quality *quality, const char *real) {
    CodeFile *file = g_hash_table_lookup(quality->files_by_path, real);
    if (file)
        return file;
    file = ARENA_NEW(&quality->arena, CodeFile, 1);
    file->real = arena_printf(&quality->arena, "%s", real);
    file->text = "";
    file->resolved = g_byte_array_new();
    g_hash_table_insert(quality->files_by_path, (char *)file->real, file);
    VEC_PUSH(&quality->arena, quality->files, file);
    return file;
}

// NULL if there is no such file.
static CodeFile *file_named(Quality *quality, const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return real ? project_file(quality, real) : NULL;
}

void project_start(Quality *quality) {
    quality->files_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    quality->functions_by_place = g_hash_table_new(hash_function, same_function);
    quality->uses = g_hash_table_new(hash_use, same_use);
    VEC_EACH (unit, quality->units) {
        CodeFile *file = file_named(quality, unit->source.file);
        if (file && !file->is_unit) {
            file->path = unit->source.path;
            file->is_unit = file->is_own = true;
        }
    }
}

static void add_use(Quality *quality, UseFact use) {
    if (!g_hash_table_contains(quality->uses, &use))
        g_hash_table_add(quality->uses, arena_copy(&quality->arena, &use, sizeof use));
}

// One text is several functions where macros or types differ between the units.
static void merge_function(Quality *quality, Declared *known, const Declared *other) {
    FunctionFact *facts = &known->facts;
    const FunctionFact *more = &other->facts;
    if (facts->symbol != more->symbol) {
        add_use(quality, (UseFact){facts->symbol, more->symbol});
        add_use(quality, (UseFact){more->symbol, facts->symbol});
    }
    if (strcmp(other->title, known->title) < 0)
        known->title = arena_printf(&quality->arena, "%s", other->title);
    if (more->nesting > facts->nesting ||
        (more->nesting == facts->nesting && more->deepest < facts->deepest))
        facts->deepest = more->deepest;
    facts->traits |= more->traits;
    facts->is_definition |= more->is_definition;
    facts->nesting = MAX(facts->nesting, more->nesting);
    facts->complexity = MAX(facts->complexity, more->complexity);
    facts->parameters = MAX(facts->parameters, more->parameters);
}

static void add_function(Quality *quality, Declared function) {
    Declared *known = g_hash_table_lookup(quality->functions_by_place, &function);
    if (known) {
        merge_function(quality, known, &function);
        return;
    }
    known = arena_copy(&quality->arena, &function, sizeof function);
    known->title = arena_printf(&quality->arena, "%s", function.title);
    g_hash_table_add(quality->functions_by_place, known);
    VEC_PUSH(&quality->arena, quality->functions, known);
}

static void add_resolved(GByteArray *bits, uint32_t offset) {
    guint size = bits->len;
    if (offset / 8 >= size)
        memset(g_byte_array_set_size(bits, offset / 8 + 1)->data + size, 0, offset / 8 + 1 - size);
    bits->data[offset / 8] |= 1 << offset % 8;
}

// What the compiler made of a unit with errors is a guess, so only its functions' shapes are taken.
void project_add(Quality *quality, const ParsedUnit *unit, const Facts *facts, bool is_cpp) {
    g_autofree CodeFile **files = g_new(CodeFile *, facts->files.count);
    const CodeFile *own = file_named(quality, unit->source.file);
    bool is_sound = unit->state == PARSE_COMPLETED;
    for (uint32_t i = 0; i < facts->files.count; i++) {
        const FileFact *fact = &facts->files.at[i];
        CodeFile *file = files[i] = project_file(quality, facts_text(facts, fact->path));
        bool is_own = file == own || !(fact->is_system || path_is_system(file->real));
        file->is_own |= is_own;
        file->is_library |= !is_own && is_cpp;
        file->is_included |= file != own;
        file->is_sound |= is_sound;
    }
    VEC_EACH (fact, facts->functions) {
        Declared function = {*fact, files[fact->name.file],
                             fact->owner.file == NO_FILE ? NULL : files[fact->owner.file],
                             facts_text(facts, fact->title)};
        function.facts.traits &= is_cpp ? ~0U : ~(uint32_t)TRAIT_OPEN;
        function.facts.traits |= is_sound && fact->symbol ? 0 : TRAIT_KEPT;
        add_function(quality, function);
    }
    VEC_EACH (use, facts->uses)
        add_use(quality, *use);
    if (!is_sound)
        return;
    VEC_EACH (spot, facts->resolved)
        add_resolved(files[spot->file]->resolved, spot->offset);
    VEC_EACH (move, facts->moves)
        VEC_PUSH(&quality->arena, quality->moves,
                 (Moved){files[move->move.file], files[move->use.file], *move,
                         arena_printf(&quality->arena, "%s", facts_text(facts, move->variable)),
                         arena_printf(&quality->arena, "%s", facts_text(facts, move->function))});
}

void file_read(CodeFile *file, Arena *arena) {
    struct stat status;
    g_autofree char *text = NULL;
    size_t size;
    if (stat(file->real, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE ||
        !g_file_get_contents(file->real, &text, &size, NULL))
        return;
    file->text = arena_copy(arena, text, size + 1);
    file->size = (uint32_t)size;
    // The line ends of old Macs, changed in place since offsets must stay the compiler's.
    for (char *at = file->text; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    Arena scratch = {0};
    file->tokens = tokens_read(file->text, file->size, &scratch);
    VEC_COPY(arena, file->tokens);
    arena_free(&scratch);
}

static void read_task(void *context, uint32_t index, Arena *scratch G_GNUC_UNUSED,
                      unsigned worker) {
    Quality *quality = context;
    CodeFile *file = quality->files.at[index];
    if (file->is_own)
        file_read(file, &quality->arenas.at[worker]);
}

static int files_by_path(const void *left, const void *right) {
    return strcmp((*(CodeFile *const *)left)->path, (*(CodeFile *const *)right)->path);
}

static int functions_by_place(const void *left, const void *right) {
    return by_place(*(Declared *const *)left, *(Declared *const *)right);
}

void project_finish(Quality *quality) {
    // The working folder may have been entered through a link.
    g_autofree char *current = realpath(".", NULL);
    g_autofree char *here = g_build_filename(current ? current : "", "/", NULL);
    VEC_EACH (each, quality->files) {
        CodeFile *file = *each;
        if (!file->path)
            file->path = file->real + (g_str_has_prefix(file->real, here) ? strlen(here) : 0);
        file->is_judged = file->is_own && !path_matches(quality->options.exclude, file->path);
    }
    VEC_SORT(quality->files, files_by_path);
    VEC_SORT(quality->functions, functions_by_place);
    pool_for(quality->options.jobs, quality->files.count, read_task, quality);
}

const char *project_root(const Quality *quality, bool of_units, Arena *arena) {
    const char *first = NULL;
    size_t length = SIZE_MAX;
    VEC_EACH (file, quality->files) {
        if (of_units ? !(*file)->is_unit : !(*file)->is_own)
            continue;
        const char *real = (*file)->real;
        size_t shared = 0;
        first = first ? first : real;
        for (size_t i = 0; real[i] && real[i] == first[i]; i++)
            shared = real[i] == '/' ? i : shared;
        length = MIN(length, shared);
    }
    return first ? arena_printf(arena, "%.*s", (int)length, first) : "";
}

void project_clear(Quality *quality) {
    VEC_EACH (file, quality->files)
        g_byte_array_unref((*file)->resolved);
    g_clear_pointer(&quality->files_by_path, g_hash_table_unref);
    g_clear_pointer(&quality->functions_by_place, g_hash_table_unref);
    g_clear_pointer(&quality->uses, g_hash_table_unref);
}
