// Prints the declarations and values of pieces.
#include "decompile/globals_parts.h"

enum { LINE_WIDTH = 100, STRING_WIDTH = 72, INDENT = 4, SKIPPED_RUN = 64 };

typedef struct {
    GString *out;
    const Globals *g;
    const Piece *piece;
    CTree tree;
    unsigned depth;
    bool in_array;
} Printer;

void globals_visit_exported(const Globals *globals, SymbolVisitor *visit, void *context) {
    VEC_EACH (region, globals->regions)
        if (region->kind == REGION_EXPORTED)
            visit(context, &region->piece->global.symbol);
}

void globals_visit_pointers(const Globals *globals, const Global *object, SymbolVisitor *visit,
                            void *context) {
    const Piece *piece = (const Piece *)object;
    const Image *image = globals->image;
    Arena arena = {0};
    CTree tree = {&arena, globals->types, NULL};
    for (uint32_t i = FIRST_FROM(image->pointers, piece->start);
         i < image->pointers.count && image->pointers.at[i].address < piece->end; i++) {
        const CExpr *a = globals_address(globals, &tree, image->pointers.at[i].target, USE_ESCAPES);
        while (a->a)
            a = a->a;
        if (a->kind == C_SYMBOL)
            visit(context, a->symbol);
    }
    arena_free(&arena);
}

void globals_print_declaration(GString *out, const Global *object) {
    const Piece *piece = (const Piece *)object;
    if (object->is_thread_local)
        g_string_append(out, "__thread ");
    if (piece->align)
        g_string_append_printf(out, "_Alignas(%u) ", piece->align);
    type_print(out, object->symbol.type, object->symbol.name);
}

// One past the last byte in [start, end) that is not zero, or `start`. Pointers are never zero.
static uint64_t value_end(const Printer *p, uint64_t start, uint64_t end) {
    const Piece *piece = p->piece;
    uint64_t first = MAX(start, piece->start), at = MIN(end, piece->start + piece->byte_count);
    while (at > first && !piece->bytes[at - 1 - piece->start])
        at--;
    at = at > first ? at : start;
    uint32_t after = FIRST_FROM(p->g->image->pointers, MIN(end, piece->end));
    uint64_t pointer = after ? p->g->image->pointers.at[after - 1].address : 0;
    return after && pointer >= first ? MAX(at, pointer + 1) : at;
}

static void new_line(Printer *p) {
    g_string_append_c(p->out, '\n');
    for (unsigned i = 0; i < p->depth * INDENT; i++)
        g_string_append_c(p->out, ' ');
}

static void print_pointer(Printer *p, const Type *type, uint64_t address) {
    const ImagePointer *pointer = image_pointer(p->g->image, address, 1);
    uint64_t value = globals_read(p->piece, address, type->size);
    type = type_unqualified(p->tree.types, type);
    if (!pointer && !value) {
        g_string_append_c(p->out, '0');
        return;
    }
    const CExpr *a = pointer ? globals_address(p->g, &p->tree, pointer->target, USE_ESCAPES)
                             : c_integer(&p->tree, type, value, C_HEX);
    c_print_expr(p->out, type_assignable(type, a->type) ? a : c_cast(&p->tree, type, a));
}

// Tables hold many thousands of these, so this avoids printf.
static void print_integer(GString *out, const Type *type, uint64_t value) {
    int64_t as_signed = bits_signed(value, type->size);
    bool is_negative =
        type->is_signed && as_signed < 0 && (type->size < 8 || as_signed > INT32_MIN);
    value = is_negative ? -(uint64_t)as_signed : value;
    unsigned base = value > 0xffff && !is_negative ? 16 : 10;
    char digits[24], *at = digits + sizeof digits;
    do
        *--at = "0123456789abcdef"[value % base];
    while (value /= base);
    g_string_append(out, is_negative ? "-" : base == 16 ? "0x" : "");
    g_string_append_len(out, at, digits + sizeof digits - at);
}

static void print_scalar(Printer *p, const Type *type, uint64_t address) {
    Uint128 bits = globals_read(p->piece, address, MIN(type->size, 8));
    if (type->kind == TYPE_POINTER) {
        print_pointer(p, type, address);
    } else if (type->kind == TYPE_FLOAT) {
        if (type->size > 8)
            bits |= (Uint128)globals_read(p->piece, address + 8, 2) << 64;
        c_print_expr(p->out, c_float(&p->tree, type->plain, bits));
    } else {
        print_integer(p->out, type, (uint64_t)bits);
    }
}

static bool reads_as_text(const uint8_t *bytes, uint64_t count) {
    uint64_t readable = 0, zeros = 0;
    for (uint64_t i = 0; i < count; i++) {
        readable += g_ascii_isprint(bytes[i]) || bytes[i] == '\n' || bytes[i] == '\t';
        zeros += !bytes[i];
    }
    return readable * 3 >= (count - zeros) * 2 && readable >= zeros;
}

static void print_text(Printer *p, const uint8_t *bytes, uint64_t count) {
    p->depth++;
    for (uint64_t at = 0; at < count;) {
        uint64_t length = MIN(count - at, STRING_WIDTH);
        const uint8_t *line_end = memchr(bytes + at, '\n', length);
        if (count > STRING_WIDTH) {
            length = line_end ? (uint64_t)(line_end + 1 - bytes) - at : length;
            g_string_truncate(p->out, p->out->len - (p->out->str[p->out->len - 1] == ' '));
            new_line(p);
        }
        c_print_expr(p->out, c_string(&p->tree, (const char *)bytes + at, (uint32_t)length));
        at += length;
    }
    p->depth--;
}

static void print_value(Printer *p, const Type *type, uint64_t address);

// The first element from `index` that no long run of zeros holds.
static uint64_t skip_zeros(const Printer *p, uint64_t address, uint64_t size, uint64_t index,
                           uint64_t count) {
    for (; index + SKIPPED_RUN < count; index += SKIPPED_RUN) {
        uint64_t start = address + index * size;
        if (globals_read(p->piece, start, 1) ||
            value_end(p, start, start + SKIPPED_RUN * size) > start)
            break;
    }
    return index;
}

static void print_elements(Printer *p, const Type *element, uint64_t address, uint64_t count) {
    bool is_row = element->kind == TYPE_STRUCT;
    bool is_long = is_row || count > (element->kind == TYPE_POINTER ? 3 : 8);
    GString *out = p->out;
    g_autoptr(GString) item = g_string_new(NULL);
    size_t line_start = 0;
    bool was_in_array = p->in_array;
    p->in_array = true;
    g_string_append_c(out, '{');
    p->depth++;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t next = skip_zeros(p, address, element->size, i, count);
        g_string_truncate(item, 0);
        if (next > i)
            g_string_printf(item, "[%" G_GUINT64_FORMAT "] = ", next);
        p->out = item;
        print_value(p, element, address + next * element->size);
        p->out = out;
        if (is_long && (!i || is_row || out->len - line_start + item->len + 1 > LINE_WIDTH)) {
            line_start = out->len;
            new_line(p);
        } else if (i) {
            g_string_append_c(out, ' ');
        }
        i = next;
        g_string_append_len(out, item->str, (gssize)item->len);
        if (is_long || i + 1 < count)
            g_string_append_c(out, ',');
    }
    p->depth--;
    p->in_array = was_in_array;
    if (is_long)
        new_line(p);
    g_string_append_c(out, '}');
}

static void print_array(Printer *p, const Type *type, uint64_t address) {
    uint64_t used = value_end(p, address, address + type->size) - address,
             size = type->target->size;
    const uint8_t *bytes = used ? p->piece->bytes + (address - p->piece->start) : NULL;
    if (used && size == 1 && type->target->kind == TYPE_INT && reads_as_text(bytes, used))
        print_text(p, bytes, used);
    else
        print_elements(p, type->target, address, MAX((used + size - 1) / size, 1));
}

// A row of a table goes on one line. Unless we made its type, members that are not zero are named.
static void print_struct(Printer *p, const Type *type, uint64_t address) {
    bool is_row = p->in_array, is_plain = g_str_has_prefix(type->tag, "row_");
    uint64_t end = value_end(p, address, address + type->size);
    const char *separator = "";
    g_string_append(p->out, end == address ? "{0" : "{");
    p->depth++;
    for (const TypeField *field = type->fields;
         field != type->fields + type->count && address + field->offset < end; field++) {
        uint64_t start = address + field->offset;
        if (!is_plain && value_end(p, start, start + field->type->size) == start)
            continue;
        if (type->is_union && field != globals_union_member(p->g, p->piece, type, address))
            continue;
        g_string_append(p->out, separator);
        if (!is_row && !is_plain)
            new_line(p);
        if (!is_plain)
            g_string_append_printf(p->out, ".%s = ", field->name);
        print_value(p, field->type, start);
        separator = is_row || is_plain ? ", " : ",";
    }
    p->depth--;
    if (!is_row && !is_plain && end > address) {
        g_string_append_c(p->out, ',');
        new_line(p);
    }
    g_string_append_c(p->out, '}');
}

static void print_value(Printer *p, const Type *type, uint64_t address) {
    if (type->kind == TYPE_ARRAY)
        print_array(p, type, address);
    else if (type->kind == TYPE_STRUCT)
        print_struct(p, type, address);
    else
        print_scalar(p, type, address);
}

void globals_print_initialiser(GString *out, const Globals *globals, const Global *object) {
    Arena arena = {0};
    Printer p = {out, globals, (const Piece *)object, {&arena, globals->types, NULL}, 0, false};
    if (value_end(&p, p.piece->start, p.piece->end) == p.piece->start)
        return;
    g_string_append(out, " = ");
    print_value(&p, object->symbol.type, object->symbol.address);
    arena_free(&arena);
}
