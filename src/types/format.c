// The arguments that printf and scanf formats take.
#include "types/library.h"
#include "types/table.h"

typedef struct {
    TypeTable *table;
    const char *at;
    const Type **types;
    unsigned capacity, count;
    bool numbered, unnumbered; // the format uses `%2$d`, or `%d`; it may not use both
} Format;

// Reads the `2$` of `%2$d`, and returns 2; or returns 0.
static unsigned read_position(Format *f) {
    size_t digits = strspn(f->at, "0123456789");
    if (!digits || digits > 4 || f->at[digits] != '$')
        return 0;
    unsigned position = (unsigned)g_ascii_strtoull(f->at, NULL, 10);
    f->at += position ? digits + 1 : 0;
    return position;
}

static bool add_argument(Format *f, unsigned position, const Type *type) {
    *(position ? &f->numbered : &f->unnumbered) = true;
    position = position ? position : f->count + 1;
    if (position > f->capacity || (f->numbered && f->unnumbered))
        return false;
    while (f->count < position)
        f->types[f->count++] = NULL;
    f->types[position - 1] = type;
    return true;
}

static bool accept(Format *f, char c) {
    bool found = *f->at == c;
    f->at += found;
    return found;
}

// A width or a precision.
static bool read_amount(Format *f) {
    if (accept(f, '*'))
        return add_argument(f, read_position(f), type_int(f->table, 4, true));
    f->at += strspn(f->at, "0123456789");
    return true;
}

// Returns the length modifier, with `H` for hh and `L` for ll and q, or 0.
static char read_length(Format *f) {
    // Microsoft's own: I64, I32, I for a pointer's width, and w for wide text.
    if (f->table->model.is_windows && accept(f, 'I')) {
        bool sized = g_str_has_prefix(f->at, "64") || g_str_has_prefix(f->at, "32");
        f->at += sized ? 2 : 0;
        return !sized ? 'z' : f->at[-1] == '4' ? 'L' : '\0';
    }
    if (f->table->model.is_windows && accept(f, 'w'))
        return 'l';
    if (accept(f, 'h'))
        return accept(f, 'h') ? 'H' : 'h';
    if (accept(f, 'l'))
        return accept(f, 'l') ? 'L' : 'l';
    if (accept(f, 'q'))
        return 'L';
    if (*f->at && strchr("LjzZt", *f->at))
        return *f->at++;
    return 0;
}

static const Type *integer_type(TypeTable *table, char length, bool is_signed) {
    switch (length) {
    case 'H': return type_int(table, 1, is_signed);
    case 'h': return type_int(table, 2, is_signed);
    case 'l': return type_int(table, table->model.long_size, is_signed);
    case 'L': return table->long_longs[is_signed];
    case 'j': return type_int(table, 8, is_signed);
    case 'z':
    case 'Z':
    case 't':
        return is_signed ? type_int(table, table->model.pointer_size, true) : table->size_type;
    default: return type_int(table, 4, is_signed);
    }
}

// The type of the value that is converted, or NULL if the conversion is unknown.
static const Type *converted_type(TypeTable *table, FormatKind kind, char length, char conversion) {
    if (!conversion)
        return NULL;
    if (strchr("dinouxXbB", conversion))
        return integer_type(table, length, strchr("din", conversion));
    if (strchr("aAeEfFgG", conversion))
        return type_float(table, length == 'L'                           ? 16
                                 : length == 'l' || kind != FORMAT_SCANF ? 8
                                                                         : 4);
    if (strchr("csCS", conversion) || (conversion == '[' && kind == FORMAT_SCANF))
        return length == 'l' || (g_ascii_isupper(conversion) && length != 'h') ? table->wide_char
                                                                               : type_char(table);
    return conversion == 'p' ? type_pointer(table, type_void(table)) : NULL;
}

static bool read_printed(Format *f) {
    unsigned position = read_position(f);
    f->at += strspn(f->at, f->table->model.is_windows ? "-+ #0'" : "-+ #0'I");
    if (!read_amount(f) || (accept(f, '.') && !read_amount(f)))
        return false;
    char length = read_length(f);
    if (accept(f, '%') || accept(f, 'm'))
        return true;
    const Type *type = converted_type(f->table, FORMAT_PRINTF, length, *f->at);
    if (!type)
        return false;
    if (accept(f, 's') || accept(f, 'S'))
        type = type_pointer(f->table, type_const(f->table, type));
    else if (*f->at++ == 'n')
        type = type_pointer(f->table, type);
    return add_argument(f, position, type_promote(f->table, type));
}

static bool read_scanned(Format *f) {
    if (accept(f, '%'))
        return true;
    unsigned position = read_position(f);
    bool skipped = accept(f, '*');
    f->at += strspn(f->at, f->table->model.is_windows ? "0123456789'" : "0123456789'I");
    bool allocates = accept(f, 'm');
    char length = read_length(f);
    const Type *type = converted_type(f->table, FORMAT_SCANF, length, *f->at);
    if (!type)
        return false;
    if (*f->at++ == '[') {
        accept(f, '^');
        accept(f, ']');
        f->at += strcspn(f->at, "]");
        if (!accept(f, ']'))
            return false;
    }
    if (allocates)
        type = type_pointer(f->table, type);
    return skipped || add_argument(f, position, type_pointer(f->table, type));
}

int format_arguments(TypeTable *table, FormatKind kind, const char *format, const Type **types,
                     unsigned capacity) {
    Format f = {.table = table, .at = format, .types = types, .capacity = capacity};
    while ((f.at = strchr(f.at, '%'))) {
        f.at++;
        if (!(kind == FORMAT_SCANF ? read_scanned(&f) : read_printed(&f)))
            return -1;
    }
    for (unsigned i = 0; i < f.count; i++)
        if (!types[i])
            return -1;
    return (int)f.count;
}
