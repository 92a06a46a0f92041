// The declarations of data/, parsed on demand. The first request skims the text for where each name
// is declared, which takes a small part of a millisecond.
#include "types/parse.h"
#include "types/table.h"

#include <assert.h>
#include <stdatomic.h>

static const char library_text[] = {
#include "library_text.inc"
    0};

typedef enum { SPACE_OBJECTS, SPACE_TYPEDEFS, SPACE_TAGS, SPACE_COUNT } NameSpace;

typedef struct {
    GHashTable *names[SPACE_COUNT]; // each gives an index into `starts`, plus 1
    VEC(const char *) starts;
    VEC(const char *) objects;
    Arena arena;
} Index;

typedef struct {
    const LibraryEntry *parsed;
    bool started;
    // Set by the outermost request, when every struct that the entry mentions is complete.
    _Atomic(const LibraryEntry *) published;
} Slot;

struct LibraryCache {
    Slot *slots;
};

// The name is the first word that is followed by one of `;[){` or by a parameter list.
static const char *skim_name(const char *text, size_t *length) {
    const char *word = text;
    for (const char *at = text;; at++) {
        bool nested = at[0] == '(' && at[1] == '*';
        if (*at == ' ' && at[1] != '{')
            word = at + 1;
        else if (*at == '*' || *at == '\n' || nested)
            word = at + 1;
        else if (!g_ascii_isalnum(*at) && *at != '_') {
            *length = (size_t)(at - word);
            return word;
        }
    }
}

static Index *build_index(void) {
    Index *index = g_new0(Index, 1);
    for (unsigned i = 0; i < SPACE_COUNT; i++)
        index->names[i] = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *at = parse_skip_space(library_text); *at;) {
        size_t length;
        const char *word = skim_name(at, &length);
        char *name = arena_copy(&index->arena, word, length + 1);
        name[length] = '\0';
        NameSpace space = word[length] == ' '                ? SPACE_TAGS
                          : g_str_has_prefix(at, "typedef ") ? SPACE_TYPEDEFS
                                                             : SPACE_OBJECTS;
        VEC_PUSH(&index->arena, index->starts, at);
        if (space == SPACE_OBJECTS)
            VEC_PUSH(&index->arena, index->objects, name);
        g_hash_table_insert(index->names[space], name, GUINT_TO_POINTER(index->starts.count));
        at = parse_skip_space(strchr(space == SPACE_TAGS ? strchr(word, '}') : word, ';') + 1);
    }
    return index;
}

static const Index *get_index(void) {
    static Index *index;
    if (g_once_init_enter(&index))
        g_once_init_leave(&index, build_index());
    return index;
}

static const LibraryEntry *parse_named(TypeTable *table, NameSpace space, const char *name);

static const Type *find_typedef(TypeTable *table, const char *name) {
    const Type *built_in[] = {table->size_type, table->difference_type, table->wide_char,
                              table->va_list_type};
    for (unsigned i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (strcmp(name, built_in[i]->alias) == 0)
            return built_in[i];
    const LibraryEntry *entry = parse_named(table, SPACE_TYPEDEFS, name);
    return entry ? entry->type : NULL;
}

static void need_struct(TypeTable *table, const char *tag) {
    parse_named(table, SPACE_TAGS, tag);
}

static uint32_t position_of(NameSpace space, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(get_index()->names[space], name));
}

// The caller holds the table's lock. A struct that mentions itself finds NULL here.
static const LibraryEntry *parse_named(TypeTable *table, NameSpace space, const char *name) {
    uint32_t position = position_of(space, name);
    if (!position)
        return NULL;
    if (!table->library) {
        LibraryCache *cache = ARENA_NEW(&table->arena, LibraryCache, 1);
        cache->slots = ARENA_NEW(&table->arena, Slot, get_index()->starts.count);
        table->library = cache;
    }
    Slot *slot = &table->library->slots[position - 1];
    if (!slot->parsed && !(slot->started && space == SPACE_TAGS)) {
        static const ParseScope scope = {find_typedef, need_struct};
        const char *text = get_index()->starts.at[position - 1];
        Declaration *declaration = ARENA_NEW(&table->arena, Declaration, 1);
        slot->started = true;
        if (parse_declaration(table, &table->arena, &scope, &text, declaration))
            slot->parsed = &declaration->entry;
        assert(slot->parsed);
    }
    return slot->parsed;
}

const LibraryEntry *library_find(TypeTable *table, const char *name) {
    uint32_t position = position_of(SPACE_OBJECTS, name);
    if (!position)
        return NULL;
    const LibraryCache *cache = table->library;
    const LibraryEntry *entry = cache ? cache->slots[position - 1].published : NULL;
    if (entry)
        return entry;
    g_rec_mutex_lock(&table->lock);
    entry = parse_named(table, SPACE_OBJECTS, name);
    table->library->slots[position - 1].published = entry;
    g_rec_mutex_unlock(&table->lock);
    return entry;
}

const Type *library_type(TypeTable *table, const char *name) {
    g_rec_mutex_lock(&table->lock);
    const Type *type = find_typedef(table, name);
    g_rec_mutex_unlock(&table->lock);
    return type;
}

const Type *library_struct(TypeTable *table, const char *tag) {
    g_rec_mutex_lock(&table->lock);
    const LibraryEntry *entry = parse_named(table, SPACE_TAGS, tag);
    g_rec_mutex_unlock(&table->lock);
    return entry ? entry->type : NULL;
}

uint32_t library_count(void) {
    return get_index()->objects.count;
}

const char *library_name(uint32_t index) {
    return get_index()->objects.at[index];
}
