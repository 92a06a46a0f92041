// Reads a notes file, whose format docs/notes.md gives. Users keep these files, so every later
// release must read what this one does. A line that can't be used is reported, and the rest are.
#include "program/known/known.h"

#include "base/sorted.h"
#include "types/parse.h"

#include <inttypes.h>

enum { LONGEST_DECLARATION = 4096, LARGEST_OFFSET = 1 << 28 };

typedef struct {
    Known *known;
    KnownSource source;
    uint64_t address;
    char *rest; // of the line
    const char *unknown_word;
    Arena scratch;
} Note;

// The parser's callbacks have no context.
static _Thread_local Note *parsing;

#define REFUSE(note, ...) known_refuse((note)->known, (note)->source, "not applied: " __VA_ARGS__)

static char *next_word(Note *note) {
    char *word = note->rest, *end = word + strcspn(word, " \t");
    note->rest = end + strspn(end, " \t");
    *end = '\0';
    if (end > word && end[-1] == ':')
        end[-1] = '\0';
    return word;
}

static bool read_hexadecimal(const char *word, uint64_t *value) {
    word += g_ascii_strncasecmp(word, "0x", 2) == 0 ? 2 : 0;
    return g_ascii_isxdigit(*word) &&
           g_ascii_string_to_unsigned(word, 16, 0, UINT64_MAX, value, NULL);
}

static bool is_word(const char *text) {
    return *text && !g_ascii_isdigit(*text) &&
           !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

static const Type *find_typedef(TypeTable *table, const char *name) {
    const Type *type = g_hash_table_lookup(parsing->known->typedefs, name);
    type = type ? type : library_type(table, name);
    for (unsigned size = 1; !type && size <= 8; size *= 2)
        if (g_str_equal(name, arena_printf(&parsing->scratch, "int%u_t", size * 8)))
            type = type_alias(table, name, type_int(table, size, true));
    if (!type && g_str_equal(name, "uintptr_t"))
        type = type_alias(table, name, type_int(table, type_model(table).pointer_size, false));
    if (!type)
        parsing->unknown_word = name;
    return type;
}

static void need_struct(TypeTable *table, const char *tag) {
    if (!library_struct(table, tag) && !g_hash_table_contains(parsing->known->tag_names.taken, tag))
        parsing->unknown_word = arena_printf(&parsing->scratch, "struct %s", tag);
}

// In the words that our parser and our types have.
static const char *plain_c(Note *note) {
    const char *const changes[][2] = {{"union", "struct"},
                                      {"enum", "enum_"},
                                      {"static", ""},
                                      {"inline", ""},
                                      {"bool", note->known->boolean->alias},
                                      {"_Bool", note->known->boolean->alias}};
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = note->rest; *at;) {
        size_t length = MAX(strspn(at, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"), 1), i = 0;
        while (i < G_N_ELEMENTS(changes) &&
               (strlen(changes[i][0]) != length || strncmp(at, changes[i][0], length) != 0))
            i++;
        if (i < G_N_ELEMENTS(changes))
            g_string_append(text, changes[i][1]);
        else
            g_string_append_len(text, at, (gssize)length);
        at += length;
        if (g_str_has_suffix(text->str, "enum_"))
            at += strspn(at, " \t");
    }
    return arena_printf(&note->scratch, "%s;", text->str);
}

// Reads the rest of the line as a C declaration, or as a name alone, which gives no type.
static bool read_declaration(Note *note, const char **name, const Type **type) {
    static const ParseScope scope = {find_typedef, need_struct};
    *name = note->rest;
    *type = NULL;
    if (!is_word(note->rest)) {
        if (strchr(note->rest, '{') || strlen(note->rest) > LONGEST_DECLARATION) {
            REFUSE(note,
                   "a note declares one name; define types in a header, and give it to --types");
            return false;
        }
        const char *text = plain_c(note);
        Declaration declaration;
        parsing = note;
        bool parsed = parse_declaration(note->known->program->types, &note->scratch, &scope, &text,
                                        &declaration);
        parsing = NULL;
        if (note->unknown_word) {
            REFUSE(note,
                   "'%s' is not a known type; declare it in a header, and give that to --types",
                   note->unknown_word);
            return false;
        }
        if (!parsed || *text || declaration.is_typedef || !declaration.entry.name ||
            declaration.entry.type->kind == TYPE_VOID) {
            REFUSE(note, "'%s' is neither a name nor a C declaration of one", note->rest);
            return false;
        }
        *name = declaration.entry.name;
        *type = declaration.entry.type;
    }
    if (!identifier_is_valid(*name)) {
        REFUSE(note, "C has its own meaning for '%s'; choose another name", *name);
        return false;
    }
    *name = known_copy(note->known, *name);
    return true;
}

// The nearest function nearly always holds the address, but a cold part lies anywhere.
static Function *function_over(const Note *note) {
    const Program *program = note->known->program;
    const ImageSection *section = image_section(program->image, note->address);
    uint32_t rank = SORTED_RANK(program->functions, note->address);
    if (rank && function_holds(&program->functions.at[rank - 1], note->address))
        return &program->functions.at[rank - 1];
    if (section && section->kind == SECTION_CODE)
        VEC_EACH (function, program->functions)
            if (function_holds(function, note->address))
                return function;
    return NULL;
}

static KnownFunction *facts_of(const Note *note, const Function *function) {
    KnownFunction *facts = &note->known->functions[function - note->known->program->functions.at];
    // The old lists stay as they are, for an analysis that used them and in case of an undo.
    if (note->known->trial) {
        VEC_COPY(&note->known->arena, facts->variables);
        VEC_COPY(&note->known->arena, facts->comments);
    }
    return facts;
}

// Whether the address may be in code that discovery passed over.
static bool is_skipped(const Note *note) {
    const Program *program = note->known->program;
    const ImageSection *section = image_section(program->image, note->address);
    VEC_EACH (function, program->functions)
        if (function->is_skipped)
            return section && section->kind == SECTION_CODE;
    return false;
}

static Function *need_function(const Note *note, bool at_start) {
    Function *function = function_over(note);
    if (!function && is_skipped(note))
        return NULL;
    if (!function)
        REFUSE(note, "no function holds 0x%" PRIx64 "; `assay functions` lists them",
               note->address);
    else if (at_start && function->address != note->address)
        REFUSE(note, "0x%" PRIx64 " is inside %s, which starts at 0x%" PRIx64, note->address,
               function->name, function->address);
    else
        return function;
    return NULL;
}

static bool is_data(const Note *note) {
    const Image *image = note->known->program->image;
    const ImageSection *section = image_section(image, note->address);
    const ImageSymbol *symbol = image_symbol_over(image, note->address);
    return section && (section->kind == SECTION_DATA || section->kind == SECTION_THREAD) &&
           !(symbol && symbol->imported);
}

// Compilers know what the C library's functions do, and put in calls of them.
static bool is_free(const Note *note, const char *name) {
    const Program *program = note->known->program;
    const ImageSymbol *own = image_symbol_named(program->image, name);
    if (own && own->address == note->address)
        return true;
    if (g_hash_table_contains(note->known->names.taken, name) || g_str_equal(name, "main") ||
        library_type(program->types, name))
        REFUSE(note, "something else is named '%s'; choose another name", name);
    else if (!program->image->is_static && library_find(program->types, name))
        REFUSE(note, "the compiler would take '%s' for the C library's; choose another name", name);
    else
        return true;
    return false;
}

static void name_function(const Note *note, Function *function, const char *name) {
    if (g_str_equal(function->name, name))
        return;
    if (function->is_main)
        REFUSE(note, "a program starts at 'main', so that keeps its name");
    else if (is_free(note, name))
        known_rename(note->known, function, name);
}

static void read_function(Note *note) {
    const char *name;
    const Type *type;
    Function *function = need_function(note, true);
    if (!function || !read_declaration(note, &name, &type))
        return;
    if (type && type->kind != TYPE_FUNCTION) {
        REFUSE(note, "'%s' is not a prototype, such as 'int f(char *text)'", note->rest);
        return;
    }
    name_function(note, function, name);
    KnownFunction *facts = facts_of(note, function);
    if (type) {
        facts->type = type;
        facts->source = note->source;
        facts->is_noted = true;
    }
}

static void read_data(Note *note) {
    const char *name;
    const Type *type;
    if (!is_data(note)) {
        REFUSE(note, "the file has no data of its own at 0x%" PRIx64, note->address);
        return;
    }
    const ImageSymbol *symbol = image_symbol_over(note->known->program->image, note->address);
    if (symbol && symbol->address != note->address) {
        REFUSE(note, "0x%" PRIx64 " is inside the symbol at 0x%" PRIx64, note->address,
               symbol->address);
        return;
    }
    if (!read_declaration(note, &name, &type))
        return;
    if (type && type->kind == TYPE_FUNCTION) {
        REFUSE(note, "0x%" PRIx64 " is data, and no function", note->address);
        return;
    }
    KnownObject *object = known_object(note->known, note->address);
    if (is_free(note, name)) {
        object->name = name;
        object->name_source = note->source;
    }
    if (type) {
        object->type = type;
        object->source = note->source;
        object->is_noted = true;
    }
}

static void read_name(Note *note) {
    if (!is_word(note->rest))
        REFUSE(note, "'%s' is not a name; use letters, digits and _", note->rest);
    else if (is_data(note))
        read_data(note);
    else
        read_function(note);
}

static KnownVariable *noted_at(const KnownFunction *facts, KnownPlace place) {
    VEC_EACH (each, facts->variables)
        if (each->source.path && each->places.at->kind == place.kind &&
            each->places.at->start == place.start && each->places.at->offset == place.offset)
            return each;
    return NULL;
}

static void add_variable(Note *note, KnownPlace place) {
    KnownVariable variable = {.source = note->source, .parameter = -1};
    Function *function = need_function(note, false);
    if (!function || !read_declaration(note, &variable.name, &variable.type))
        return;
    // As for functions and data, a new name alone keeps the type that an earlier note gave.
    KnownFunction *facts = facts_of(note, function);
    KnownVariable *earlier = noted_at(facts, place);
    const Type *type = variable.type = earlier && !variable.type ? earlier->type : variable.type;
    if (type && place.kind == PLACE_PARAMETER &&
        (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION))
        type = variable.type = type_promote(note->known->program->types, type);
    if (type && (!type->size || type->size >= LARGEST_OFFSET)) {
        REFUSE(note, "'%s' has no size that a variable can have", note->rest);
        return;
    }
    variable.size = type ? type->size : 0;
    VEC_PUSH(&note->known->arena, variable.places, place);
    if (earlier)
        *earlier = variable;
    else
        VEC_PUSH(&note->known->arena, facts->variables, variable);
}

static bool read_ordinal(Note *note, int64_t *index) {
    guint64 number;
    const char *word = next_word(note);
    if (!g_ascii_string_to_unsigned(word, 10, 1, UINT16_MAX, &number, NULL)) {
        REFUSE(note, "'%s' is not a number from 1 up", word);
        return false;
    }
    *index = (int64_t)number - 1;
    return true;
}

static void read_parameter(Note *note) {
    KnownPlace place = {.kind = PLACE_PARAMETER};
    if (read_ordinal(note, &place.offset))
        add_variable(note, place);
}

static void read_variable(Note *note) {
    KnownPlace place = {.kind = PLACE_RESULT, .start = note->address};
    if (!g_ascii_isdigit(*note->rest) || read_ordinal(note, &place.offset))
        add_variable(note, place);
}

static void read_stack(Note *note) {
    const char *word = next_word(note), *digits = word + (*word == '-' || *word == '+');
    uint64_t distance;
    // Unlike an address, an offset such as -40 might be meant as decimal.
    if (g_ascii_strncasecmp(digits, "0x", 2) != 0 || !read_hexadecimal(digits, &distance) ||
        distance >= LARGEST_OFFSET) {
        REFUSE(note, "'%s' is not an offset such as -0x28", word);
        return;
    }
    int64_t offset = *word == '-' ? -(int64_t)distance : (int64_t)distance;
    add_variable(note, (KnownPlace){.kind = PLACE_FRAME, .end = UINT64_MAX, .offset = offset});
}

// Nothing in it may end the line, join the next line to it, or change how a terminal shows it.
static const char *comment_text(const Note *note) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = note->rest; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(text, g_unichar_isgraph(c) ? c : ' ');
    }
    g_strchomp(text->str);
    bool joins = g_str_has_suffix(text->str, "\\") || g_str_has_suffix(text->str, "?\?/");
    return arena_printf(&note->known->arena, "%s%s", text->str, joins ? "." : "");
}

static void read_comment(Note *note) {
    Arena *arena = &note->known->arena;
    if (is_data(note)) {
        KnownObject *object = known_object(note->known, note->address);
        object->comment = arena_printf(arena, "%s// %s\n", object->comment ? object->comment : "",
                                       comment_text(note));
        return;
    }
    const Function *function = need_function(note, false);
    KnownFunction *facts = function ? facts_of(note, function) : NULL;
    if (facts)
        VEC_PUSH(arena, facts->comments, (KnownComment){note->address, comment_text(note)});
}

static const struct {
    const char *word;
    void (*read)(Note *note);
} kinds[] = {
    {"name", read_name},           {"function", read_function}, {"data", read_data},
    {"parameter", read_parameter}, {"variable", read_variable}, {"stack", read_stack},
    {"comment", read_comment},
};

static void drop_remark(char *text) {
    char *slashes = strstr(text, "//");
    if (slashes)
        *slashes = '\0';
    text[strcspn(text, "#")] = '\0';
    size_t length = strlen(g_strchomp(text));
    if (length && text[length - 1] == ';')
        text[length - 1] = '\0';
    g_strchomp(text);
}

static void read_line(Note *note) {
    if (!*note->rest || *note->rest == '#' || g_str_has_prefix(note->rest, "//"))
        return;
    const char *address = next_word(note), *kind = next_word(note);
    if (!read_hexadecimal(address, &note->address)) {
        REFUSE(note, "'%s' is not a hexadecimal address; start a remark with #", address);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_ascii_strcasecmp(kind, kinds[i].word) != 0)
            continue;
        if (kinds[i].read != read_comment)
            drop_remark(note->rest);
        kinds[i].read(note);
        return;
    }
    REFUSE(
        note,
        "'%s' is no kind of note; use name, function, data, parameter, variable, stack or comment",
        kind);
}

bool known_parse_notes(Known *known, const char *path, const char *bytes, size_t size,
                       GError **error G_GNUC_UNUSED) {
    g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    KnownSource source = {known_copy(known, path), 1};
    Note note = {0};
    for (char *at = text; *at; source.line++) {
        size_t length = strcspn(at, "\n");
        g_autoptr(GString) line = g_string_new_len(at, (gssize)length);
        at += length + (at[length] != 0);
        // Files that were joined have byte order marks inside, and pasted text has hard spaces.
        g_string_replace(line, "\xef\xbb\xbf", "", 0);
        g_string_replace(line, "\xc2\xa0", " ", 0);
        arena_reset(&note.scratch);
        note = (Note){known, source, 0, g_strstrip(line->str), NULL, note.scratch};
        read_line(&note);
    }
    arena_free(&note.scratch);
    return true;
}
