// Recursive descent over C declarations. A declarator is read inside out: in `int (*f)(char)`, what
// follows the parentheses is applied to `int` first, and then what they hold.
#include "types/parse.h"
#include "types/table.h"

enum { MAX_DEPTH = 64, MAX_PARAMETERS = 127 };
static const uint64_t MAX_SIZE = UINT32_MAX;

// What is written after a parameter.
typedef struct {
    const char *factors[2];
    uint64_t count;
    bool has_span, is_unknown, is_message;
    FormatKind format;
} Marks;

typedef struct {
    TypeTable *table;
    Arena *arena;
    const ParseScope *scope;
    const char *at; // always at a token
    unsigned depth;
    Declaration *declaration;
    Marks *marks; // of the parameter list that was applied last
} Parser;

const char *parse_skip_space(const char *text) {
    for (;;) {
        while (g_ascii_isspace(*text))
            text++;
        const char *end = NULL;
        if (text[0] == '#' || (text[0] == '/' && text[1] == '/'))
            text = strchrnul(text, '\n');
        else if (text[0] == '/' && text[1] == '*' && (end = strstr(text + 2, "*/")))
            text = end + 2;
        else
            return text;
    }
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

static bool accept(Parser *p, const char *token) {
    if (*p->at != *token)
        return false;
    size_t length = strlen(token);
    if (strncmp(p->at, token, length) != 0 || (word_length(token) && word_length(p->at + length)))
        return false;
    p->at = parse_skip_space(p->at + length);
    return true;
}

static const char *read_name(Parser *p) {
    size_t length = word_length(p->at);
    if (!length || g_ascii_isdigit(*p->at))
        return NULL;
    char *name = arena_copy(p->arena, p->at, length + 1);
    name[length] = '\0';
    p->at = parse_skip_space(p->at + length);
    return name;
}

static bool read_number(Parser *p, uint64_t *value) {
    if (!g_ascii_isdigit(*p->at))
        return false;
    *value = MIN(g_ascii_strtoull(p->at, NULL, 0), MAX_SIZE + 1);
    p->at = parse_skip_space(p->at + word_length(p->at));
    return true;
}

// Moves past the bracket that matches one just read.
static bool skip_brackets(Parser *p, char open, char close) {
    for (size_t depth = 1; *p->at;) {
        depth += *p->at == open;
        depth -= *p->at == close;
        p->at = parse_skip_space(p->at + 1);
        if (!depth)
            return true;
    }
    return false;
}

static bool read_attribute(Parser *p) {
    if (!accept(p, "__attribute__") || !accept(p, "("))
        return false;
    const char *start = p->at;
    bool closed = skip_brackets(p, '(', ')');
    LibraryEntry *entry = &p->declaration->entry;
    if (!p->depth) {
        entry->no_return |= g_strstr_len(start, p->at - start, "noreturn") != NULL;
        entry->returns_twice |= g_strstr_len(start, p->at - start, "returns_twice") != NULL;
        entry->is_const |= g_strstr_len(start, p->at - start, "(const)") != NULL;
        entry->is_pure |= entry->is_const || g_strstr_len(start, p->at - start, "(pure)");
    }
    return closed;
}

static bool read_qualifier(Parser *p, bool *is_const) {
    if (accept(p, "const"))
        return *is_const = true;
    return accept(p, "volatile") || accept(p, "restrict") || accept(p, "__restrict") ||
           read_attribute(p);
}

static const Type *read_specifiers(Parser *p);
static const Type *read_declarator(Parser *p, const Type *type, const char **name);

static uint64_t round_up(uint64_t value, uint32_t align) {
    return (value + align - 1) / align * align;
}

static bool read_fields(Parser *p, const Type *type) {
    VEC(TypeField) fields = {0};
    uint64_t end = 0;
    uint32_t align = 1;
    while (!accept(p, "}")) {
        const Type *base = read_specifiers(p);
        do {
            TypeField field = {0};
            field.type = read_declarator(p, base, &field.name);
            if (!field.type || !field.name || (!field.type->size && field.type->kind != TYPE_ARRAY))
                return false;
            field.offset = round_up(end, field.type->align);
            end = field.offset + field.type->size;
            align = MAX(align, field.type->align);
            VEC_PUSH(p->arena, fields, field);
        } while (accept(p, ","));
        if (!accept(p, ";") || end > MAX_SIZE)
            return false;
    }
    type_define(p->table, type, fields.at, fields.count, round_up(end, align));
    return true;
}

static const Type *read_struct(Parser *p) {
    const char *tag = read_name(p);
    if (!tag)
        return NULL;
    const Type *type = type_struct(p->table, tag);
    if (!accept(p, "{")) {
        p->scope->need_struct(p->table, tag);
        return type;
    }
    bool read = ++p->depth < MAX_DEPTH && read_fields(p, type);
    p->depth--;
    return read ? type : NULL;
}

// A type that is not spelled with `signed`, `unsigned`, `short`, `long` or `int`.
static const Type *read_named_type(Parser *p) {
    if (accept(p, "void"))
        return type_void(p->table);
    if (accept(p, "_Bool") || accept(p, "bool"))
        return type_bool(p->table);
    if (accept(p, "float"))
        return type_float(p->table, 4);
    if (accept(p, "struct"))
        return read_struct(p);
    if (accept(p, "enum")) {
        read_name(p);
        return !accept(p, "{") || skip_brackets(p, '{', '}') ? type_int(p->table, 4, false) : NULL;
    }
    const char *name = read_name(p);
    return name ? p->scope->find_typedef(p->table, name) : NULL;
}

enum { SIGNED, UNSIGNED, CHAR, SHORT, INT, LONG, INT128, DOUBLE, WORD_COUNT };

static bool read_arithmetic_word(Parser *p, unsigned *counts) {
    static const char *const words[WORD_COUNT] = {"signed", "unsigned", "char",     "short",
                                                  "int",    "long",     "__int128", "double"};
    for (unsigned i = 0; i < WORD_COUNT; i++)
        if (accept(p, words[i]))
            return ++counts[i];
    return false;
}

static const Type *arithmetic_type(TypeTable *table, const unsigned *counts) {
    bool is_signed = !counts[UNSIGNED];
    if (counts[DOUBLE])
        return type_float(table, counts[LONG] ? 16 : 8);
    if (counts[CHAR])
        return counts[SIGNED] || counts[UNSIGNED] ? table->chars[is_signed] : type_char(table);
    if (counts[LONG] > 1)
        return table->long_longs[is_signed];
    if (counts[LONG])
        return type_int(table, table->model.long_size, is_signed);
    return type_int(table, counts[INT128] ? 16 : counts[SHORT] ? 2 : 4, is_signed);
}

static const Type *read_specifiers(Parser *p) {
    unsigned counts[WORD_COUNT] = {0};
    bool is_const = false, is_arithmetic = false;
    const Type *type = NULL;
    for (;;) {
        if (read_qualifier(p, &is_const) || accept(p, "extern"))
            continue;
        if (!p->depth && accept(p, "typedef"))
            p->declaration->is_typedef = true;
        else if (!p->depth && accept(p, "_Noreturn"))
            p->declaration->entry.no_return = true;
        else if (!type && read_arithmetic_word(p, counts))
            is_arithmetic = true;
        else if (type || is_arithmetic)
            break;
        else if (!(type = read_named_type(p)))
            return NULL;
    }
    type = type ? type : arithmetic_type(p->table, counts);
    return is_const ? type_const(p->table, type) : type;
}

static bool read_span(Parser *p, Marks *marks) {
    unsigned names = 0;
    marks->has_span = true;
    do {
        if (!read_number(p, &marks->count) &&
            (names == 2 || !(marks->factors[names++] = read_name(p))))
            return false;
    } while (accept(p, ","));
    return accept(p, ")");
}

static bool read_marks(Parser *p, Marks *marks) {
    *marks = (Marks){.count = 1};
    if (accept(p, "SPAN"))
        return accept(p, "(") && read_span(p, marks);
    if (accept(p, "PRINTF"))
        marks->format = FORMAT_PRINTF;
    else if (accept(p, "SCANF"))
        marks->format = FORMAT_SCANF;
    else if (accept(p, "MESSAGE"))
        marks->is_message = true;
    else
        marks->is_unknown = accept(p, "ANY");
    return true;
}

typedef struct {
    VEC(TypeField) fields;
    VEC(Marks) marks;
    bool is_variadic;
} Parameters;

static bool read_parameters(Parser *p, Parameters *list) {
    if (accept(p, ")"))
        return list->is_variadic = true;
    do {
        if (list->fields.count && accept(p, "...")) {
            list->is_variadic = true;
            break;
        }
        TypeField field = {0};
        Marks marks;
        field.type = read_declarator(p, read_specifiers(p), &field.name);
        if (!field.type || !read_marks(p, &marks) || list->fields.count == MAX_PARAMETERS)
            return false;
        if (field.type->kind == TYPE_VOID)
            return !list->fields.count && accept(p, ")");
        if (field.type->kind == TYPE_ARRAY) {
            marks.count = field.type->count;
            marks.has_span = marks.count != 0;
            marks.is_unknown = !marks.count;
        }
        if (field.type->kind == TYPE_ARRAY || field.type->kind == TYPE_FUNCTION)
            field.type = type_promote(p->table, field.type);
        VEC_PUSH(p->arena, list->fields, field);
        VEC_PUSH(p->arena, list->marks, marks);
    } while (accept(p, ","));
    return accept(p, ")");
}

static const Type *read_suffixes(Parser *p, const Type *type);

static const Type *read_function(Parser *p, const Type *result) {
    Parameters list = {0};
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION || !read_parameters(p, &list))
        return NULL;
    p->marks = list.marks.at;
    return type_function(p->table, result, list.fields.at, list.fields.count, list.is_variadic);
}

static const Type *read_array(Parser *p, const Type *element) {
    uint64_t count = 0;
    read_number(p, &count);
    element = accept(p, "]") ? read_suffixes(p, element) : NULL;
    if (!element || !element->size || count > MAX_SIZE / element->size)
        return NULL;
    return type_array(p->table, element, count);
}

static const Type *read_suffixes(Parser *p, const Type *type) {
    if (++p->depth >= MAX_DEPTH)
        type = NULL;
    else if (accept(p, "("))
        type = read_function(p, type);
    else if (accept(p, "["))
        type = read_array(p, type);
    p->depth--;
    return type;
}

// Only 32-bit Windows has a convention of its own for the system's functions.
static const Type *called_as(Parser *p, const Type *type, bool is_system) {
    const TypeModel *model = &p->table->model;
    if (!type || !is_system || type->kind != TYPE_FUNCTION || type->is_variadic ||
        !model->is_windows || model->pointer_size != 4)
        return type;
    return type_called(p->table, type, (TypeCall){.pops = true});
}

static const Type *read_nested(Parser *p, const Type *type, const char **name) {
    bool is_system = accept(p, "WINAPI");
    const char *inside = p->at;
    if (!skip_brackets(p, '(', ')') || !(type = called_as(p, read_suffixes(p, type), is_system)))
        return NULL;
    const char *after = p->at;
    p->at = inside;
    type = ++p->depth < MAX_DEPTH ? read_declarator(p, type, name) : NULL;
    p->depth--;
    if (!type || !accept(p, ")"))
        return NULL;
    p->at = after;
    return type;
}

// A `type` of NULL is an earlier fault, which is passed on.
static const Type *read_declarator(Parser *p, const Type *type, const char **name) {
    for (unsigned stars = 0; type && accept(p, "*"); stars++) {
        bool is_const = false;
        while (read_qualifier(p, &is_const))
            continue;
        type = stars < MAX_DEPTH ? type_pointer(p->table, type) : NULL;
        type = type && is_const ? type_const(p->table, type) : type;
    }
    if (!type)
        return NULL;
    const char *next = *p->at == '(' ? parse_skip_space(p->at + 1) : "";
    if ((*next == '*' || g_str_has_prefix(next, "WINAPI")) && accept(p, "("))
        return read_nested(p, type, name);
    bool is_system = accept(p, "WINAPI");
    *name = read_name(p);
    return called_as(p, read_suffixes(p, type), is_system);
}

static bool holds_text(const TypeTable *table, const Type *type) {
    return type->plain == table->ints[table->model.char_is_signed][0] ||
           g_strcmp0(type->alias, "wchar_t") == 0;
}

// Whether a pointer of type `out` could have been made from one to `target`.
static bool may_point_into(const Type *out, const Type *target) {
    return out->kind == TYPE_POINTER &&
           (out->target->plain == target->plain || out->target->kind == TYPE_VOID ||
            target->kind == TYPE_VOID);
}

static bool may_be_returned(const Type *function, const Type *target) {
    for (uint64_t i = 0; i < function->count; i++) {
        const Type *type = function->fields[i].type;
        if (type->kind == TYPE_POINTER && !type->target->is_const &&
            may_point_into(type->target, target))
            return true;
    }
    return may_point_into(function->target, target);
}

static bool add_factor(const Type *function, const char *name, LibraryReach *reach) {
    for (uint64_t i = 0; i < function->count; i++) {
        if (g_strcmp0(function->fields[i].name, name) == 0) {
            reach->factors[reach->factor_count++] = (uint8_t)i;
            return type_is_integer(function->fields[i].type);
        }
    }
    return false;
}

static bool find_reach(const Parser *p, const Type *function, unsigned index, LibraryReach *reach) {
    const Type *type = function->fields[index].type, *target = type->target;
    const Marks *marks = &p->marks[index];
    if (type->kind != TYPE_POINTER || marks->is_unknown)
        return !marks->has_span;
    reach->returned = may_be_returned(function, target);
    if (!marks->has_span && holds_text(p->table, target)) {
        reach->kind = target->is_const ? REACH_STRING : REACH_UNKNOWN;
    } else if (marks->has_span || target->size > 1) {
        uint64_t unit = type->twin == TWIN_VA_LIST ? p->table->va_list_type->size : target->size;
        uint64_t bytes = MAX(unit, 1) * marks->count;
        if (bytes > MAX_SIZE)
            return false;
        reach->kind = REACH_BYTES;
        reach->bytes = (uint32_t)bytes;
    }
    for (unsigned i = 0; i < 2; i++)
        if (marks->factors[i] && !add_factor(function, marks->factors[i], reach))
            return false;
    return true;
}

static bool apply_marks(Parser *p, LibraryEntry *entry) {
    LibraryReach *reaches = ARENA_NEW(p->arena, LibraryReach, entry->type->count);
    entry->reaches = reaches;
    // A function declared through a typedef has no marks.
    for (unsigned i = 0; !entry->type->alias && i < entry->type->count; i++) {
        if (p->marks[i].format || p->marks[i].is_message) {
            entry->translates = p->marks[i].is_message;
            entry->format = p->marks[i].format;
            entry->format_index = (uint8_t)i;
        }
        if (!find_reach(p, entry->type, i, &reaches[i]))
            return false;
    }
    return true;
}

bool parse_declaration(TypeTable *table, Arena *arena, const ParseScope *scope, const char **text,
                       Declaration *declaration) {
    *declaration = (Declaration){0};
    Parser p = {table, arena, scope, parse_skip_space(*text), 0, declaration, NULL};
    LibraryEntry *entry = &declaration->entry;
    entry->type = read_declarator(&p, read_specifiers(&p), &entry->name);
    while (read_attribute(&p))
        continue;
    bool parsed = entry->type && (entry->name || !declaration->is_typedef) && accept(&p, ";");
    if (parsed && declaration->is_typedef)
        entry->type = type_alias(table, entry->name, entry->type);
    else if (parsed && entry->type->kind == TYPE_FUNCTION)
        parsed = apply_marks(&p, entry);
    *text = p.at;
    return parsed;
}
