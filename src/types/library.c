// The declarations of data/, parsed on demand. The first request skims the text for where each name
// is declared, which takes a small part of a millisecond.
#include "base/demangle.h"
#include "types/parse.h"
#include "types/table.h"

#include <assert.h>
#include <stdatomic.h>

static const char c_text[] = {
#include "library_c.inc"
    0};
static const char unix_text[] = {
#include "library_unix.inc"
    0};
static const char linux_text[] = {
#include "library_linux.inc"
    0};
static const char apple_text[] = {
#include "library_apple.inc"
    0};
static const char windows_text[] = {
#include "library_windows.inc"
    0};

typedef enum { GLIBC, LIBSYSTEM, MICROSOFT, LIBRARY_COUNT } Library;

// Where two declare one name, the later one counts.
static const char *const texts[LIBRARY_COUNT][4] = {
    {c_text, unix_text, linux_text}, {c_text, unix_text, apple_text}, {c_text, windows_text}};

// The conditions that `#if` may test.
static const char *const processors[] = {"NARROW_X86", "NARROW_ARM", "WIDE_X86", "WIDE_ARM"};

typedef enum { SPACE_OBJECTS, SPACE_TYPEDEFS, SPACE_TAGS, SPACE_COUNT } NameSpace;

typedef struct {
    const char *text;
    char suffix; // A or W, if the text declares both forms; else 0
} Start;

typedef struct {
    GHashTable *names[SPACE_COUNT]; // each gives an index into `starts`, plus 1
    VEC(Start) starts;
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
        bool nested = at[0] == '(' && (at[1] == '*' || strncmp(at + 1, "WINAPI ", 7) == 0);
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

static const char *declaration_end(const char *text, bool is_struct) {
    return strchr(is_struct ? strchr(text, '}') : text, ';') + 1;
}

static void add_name(Index *index, NameSpace space, const char *word, size_t length, Start start) {
    char *name = arena_copy(&index->arena, word, length + 1);
    name[length] = '\0';
    if (start.suffix) {
        name[length - 2] = start.suffix;
        name[length - 1] = '\0';
    }
    VEC_PUSH(&index->arena, index->starts, start);
    if (g_hash_table_insert(index->names[space], name, GUINT_TO_POINTER(index->starts.count)) &&
        space == SPACE_OBJECTS)
        VEC_PUSH(&index->arena, index->objects, name);
}

// A condition is the start of a processor's name, perhaps after `!`.
static const char *next_declaration(const char *at, const char *processor) {
    for (;; at = strchr(at, '\n')) {
        at += strspn(at, " \n");
        if (*at != '#' && *at != '/')
            return at;
        if (!g_str_has_prefix(at, "#if "))
            continue;
        bool negated = at[4] == '!';
        const char *condition = at + 4 + negated;
        if ((strncmp(condition, processor, strcspn(condition, "\n")) == 0) == negated)
            at = strstr(at, "#endif");
    }
}

static void skim(Index *index, const char *at, const char *processor) {
    while (*(at = next_declaration(at, processor))) {
        size_t length;
        const char *word = skim_name(at, &length);
        NameSpace space = word[length] == ' '                ? SPACE_TAGS
                          : g_str_has_prefix(at, "typedef ") ? SPACE_TYPEDEFS
                                                             : SPACE_OBJECTS;
        bool has_both = word[length - 1] == 'T' && word[length - 2] == '_';
        add_name(index, space, word, length, (Start){at, has_both ? 'A' : '\0'});
        if (has_both)
            add_name(index, space, word, length, (Start){at, 'W'});
        at = declaration_end(word, space == SPACE_TAGS);
    }
}

static const Index *get_index(const TypeTable *table) {
    static Index *indices[LIBRARY_COUNT][G_N_ELEMENTS(processors)];
    const TypeModel *model = &table->model;
    Library library = model->is_windows ? MICROSOFT : model->is_apple ? LIBSYSTEM : GLIBC;
    // Only glibc differs between processors of one width, and there Arm has the unsigned char.
    unsigned processor = 2 * (model->pointer_size == 8) + !model->char_is_signed;
    Index **place = &indices[library][processor];
    if (g_once_init_enter(place)) {
        Index *index = g_new0(Index, 1);
        for (unsigned i = 0; i < SPACE_COUNT; i++)
            index->names[i] = g_hash_table_new(g_str_hash, g_str_equal);
        for (const char *const *text = texts[library]; *text; text++)
            skim(index, *text, processors[processor]);
        g_once_init_leave(place, index);
    }
    return *place;
}

// The declaration's form for narrow or for wide text.
static const char *spell_out(Arena *arena, Start start, NameSpace space) {
    if (!start.suffix)
        return start.text;
    const char *end = declaration_end(start.text, space == SPACE_TAGS);
    g_autoptr(GString) text = g_string_new_len(start.text, end - start.text);
    g_string_replace(text, "TCHAR", start.suffix == 'A' ? "char" : "wchar_t", 0);
    for (char *at = text->str; (at = strstr(at, "_T")); at++)
        if (!g_ascii_isalnum(at[2]) && at[2] != '_')
            g_string_erase(text, at + 1 - text->str, 1)->str[at - text->str] = start.suffix;
    return arena_copy(arena, text->str, text->len + 1);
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

static uint32_t position_of(const TypeTable *table, NameSpace space, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(get_index(table)->names[space], name));
}

// The caller holds the table's lock. A struct that mentions itself finds NULL here.
static const LibraryEntry *parse_named(TypeTable *table, NameSpace space, const char *name) {
    uint32_t position = position_of(table, space, name);
    if (!position)
        return NULL;
    if (!table->library) {
        LibraryCache *cache = ARENA_NEW(&table->arena, LibraryCache, 1);
        cache->slots = ARENA_NEW(&table->arena, Slot, get_index(table)->starts.count);
        table->library = cache;
    }
    Slot *slot = &table->library->slots[position - 1];
    if (!slot->parsed && !(slot->started && space == SPACE_TAGS)) {
        static const ParseScope scope = {find_typedef, need_struct};
        const char *text =
            spell_out(&table->arena, get_index(table)->starts.at[position - 1], space);
        Declaration *declaration = ARENA_NEW(&table->arena, Declaration, 1);
        slot->started = true;
        if (parse_declaration(table, &table->arena, &scope, &text, declaration))
            slot->parsed = &declaration->entry;
        assert(slot->parsed);
    }
    return slot->parsed;
}

// Apple names the variants of a function as in stat$INODE64. Microsoft's C++ names are no
// identifiers, so the few that have no overloads are declared by their words.
static const LibraryEntry *find_variant(TypeTable *table, const char *name) {
    Arena arena = {0};
    const char *plain = table->model.is_apple
                            ? arena_printf(&arena, "%.*s", (int)strcspn(name, "$"), name)
                            : demangle_words(&arena, name);
    bool is_meant =
        table->model.is_apple || g_str_has_prefix(plain, "std_") || g_str_equal(plain, "terminate");
    const LibraryEntry *entry = is_meant ? library_find(table, plain) : NULL;
    arena_free(&arena);
    return entry;
}

const LibraryEntry *library_find(TypeTable *table, const char *name) {
    uint32_t position = position_of(table, SPACE_OBJECTS, name);
    if (!position && (table->model.is_apple ? strchr(name, '$') != NULL : name[0] == '?'))
        return find_variant(table, name);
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

uint32_t library_count(const TypeTable *table) {
    return get_index(table)->objects.count;
}

const char *library_name(const TypeTable *table, uint32_t index) {
    return get_index(table)->objects.at[index];
}
