// Gives each piece a C type that holds all of its bytes. A piece is cut at its anchors, and each
// stretch becomes a scalar, an array, or an array of rows that hold pointers.
#include "decompile/globals_parts.h"
#include "program/known/known.h"

#include <inttypes.h>

enum { SHORTEST_TEXT = 4 };
enum { LONGEST_ROW = 32, LARGEST_ALIGNMENT = 1 << 16 }; // a row is measured in pointers

typedef VEC(TypeField) Fields; // until a struct is made of them, offsets are addresses

typedef struct {
    Globals *g;
    Piece *piece;
    unsigned word; // the size of a pointer
    Arena scratch;
} Layout;

// What the anchors at one address say.
typedef struct {
    const Type *type;
    bool is_array;   // more than one value is reached from here
    uint64_t extent; // of an array whose end is known, or 0
} Evidence;

uint64_t globals_read(const Piece *piece, uint64_t address, unsigned size) {
    uint64_t value = 0, offset = address - piece->start;
    for (unsigned i = 0; i < size && offset < piece->byte_count && i < piece->byte_count - offset;
         i++)
        value |= (uint64_t)piece->bytes[offset + i] << 8 * i;
    return value;
}

static void load_bytes(Globals *g, Piece *piece) {
    const ImageSection *first = piece->section, *last = first;
    const ImageSection *limit = g->image->sections.at + g->image->sections.count;
    for (const ImageSection *s = first + 1; s < limit && s->address < piece->end; s++)
        last = s->bytes ? s : last;
    if (!last->bytes)
        return;
    piece->byte_count = MIN(piece->end, last->address + last->size) - piece->start;
    if (first == last) {
        piece->bytes = first->bytes + (piece->start - first->address);
        return;
    }
    uint8_t *bytes = ARENA_NEW(&g->arena, uint8_t, piece->byte_count);
    for (const ImageSection *s = first; s <= last; s++) {
        uint64_t start = MAX(s->address, piece->start), end = MIN(s->address + s->size, piece->end);
        if (s->bytes && start < end)
            memcpy(bytes + (start - piece->start), s->bytes + (start - s->address), end - start);
    }
    piece->bytes = bytes;
}

static uint64_t initialised_end(const Layout *l, uint64_t end) {
    return MIN(end, l->piece->start + l->piece->byte_count);
}

static bool is_zero(const Layout *l, uint64_t start, uint64_t end) {
    for (uint64_t at = start; at < initialised_end(l, end); at++)
        if (l->piece->bytes[at - l->piece->start])
            return false;
    return true;
}

// The first pointer that lies wholly in [start, end), or NULL.
static const ImagePointer *pointer_in(const Layout *l, uint64_t start, uint64_t end) {
    const Image *image = l->g->image;
    for (uint32_t i = FIRST_FROM(image->pointers, start);
         i < image->pointers.count && image->pointers.at[i].address + l->word <= end; i++)
        if (image->pointers.at[i].size == l->word)
            return &image->pointers.at[i];
    return NULL;
}

static bool is_scalar(const Type *type) {
    return type_is_integer(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_POINTER;
}

// Not every NaN or x87 bit pattern can be written as a constant.
bool globals_is_writable_float(const Piece *piece, uint64_t address, unsigned size) {
    uint64_t low = globals_read(piece, address, MIN(size, 8));
    if (size <= 8)
        return (low & ~bits_sign(size)) <= (size == 4 ? 0x7f800000 : 0x7ff0000000000000);
    uint64_t high = globals_read(piece, address + 8, size - 8), exponent = high & 0x7fff;
    return high <= 0xffff && exponent != 0x7fff && low >> 63 == (exponent != 0);
}

// `type`, or another that can spell the values in [start, end) and is aligned there.
static const Type *usable_type(const Layout *l, const Type *type, uint64_t start, uint64_t end) {
    TypeTable *types = l->g->types;
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    bool fits = type->size && type->size <= end - start && start % type->align == 0;
    if (!is_scalar(type))
        return fits && is_zero(l, start, end) && !pointer_in(l, start, end) ? type : NULL;
    bool usable = type->kind != TYPE_BOOL && (type->kind != TYPE_INT || type->size <= 8);
    for (uint64_t at = start; type->kind == TYPE_FLOAT && at < initialised_end(l, end) && usable;
         at += type->size)
        usable = globals_is_writable_float(l->piece, at, type->size);
    if (usable && fits)
        return type;
    unsigned size = MIN(MIN(type->size, 8), lowest_bit(start));
    while (size > end - start)
        size /= 2;
    return type_int(types, size, type->kind == TYPE_INT && type->is_signed);
}

// For bytes that no use describes.
static const Type *guessed_type(const Layout *l, uint64_t start, uint64_t end) {
    uint64_t readable = 0, high = 0, zeros = 0, last = initialised_end(l, end);
    for (uint64_t at = start; at < last; at++) {
        uint8_t c = l->piece->bytes[at - l->piece->start];
        readable += g_ascii_isprint(c) || c == '\n' || c == '\t';
        zeros += !c;
        high += at % 4 == 3 && c && c != 0xff;
    }
    uint64_t count = last > start ? last - start : 0;
    if (zeros == count || (readable + zeros == count && high))
        return type_char(l->g->types);
    bool is_int = (start | end) % 4 == 0 && !high;
    return is_int ? type_int(l->g->types, 4, true) : type_int(l->g->types, 1, false);
}

static void add_field(Layout *l, Fields *fields, uint64_t address, const Type *type,
                      uint64_t count) {
    if (count > 1)
        type = type_array(l->g->types, type, count);
    VEC_PUSH(&l->scratch, *fields, (TypeField){NULL, type, address});
}

// Members of a group are named for their addresses, and others for their offsets.
static const Type *make_struct(Layout *l, const char *stem, Fields *fields, uint64_t base,
                               uint64_t size, bool is_group) {
    VEC_EACH (field, *fields) {
        uint64_t address = field->offset;
        field->offset -= base;
        if (!field->name)
            field->name = is_group ? arena_printf(&l->scratch, "at_%" PRIx64, address)
                                   : arena_printf(&l->scratch, "field_%" PRIx64, field->offset);
    }
    // The padding before two small groups may start at one address.
    const char *tag = arena_printf(&l->scratch, "%s_%" PRIx64, stem, base);
    while (g_hash_table_contains(l->g->tags, tag))
        tag = arena_printf(&l->scratch, "%s_", tag);
    const Type *type = type_guessed_struct(l->g->types, tag);
    type_define(l->g->types, type, fields->at, fields->count, size);
    g_hash_table_add(l->g->tags, (void *)type->tag);
    return type;
}

// The type for the words at start, start + stride, ... if they are all pointers or null; else NULL.
// `*mixed` is set when only some of them are.
static const Type *pointer_column(const Layout *l, uint64_t start, uint64_t end, uint64_t stride,
                                  bool *mixed) {
    TypeTable *types = l->g->types;
    bool has_pointer = false, has_number = false, all_text = true;
    for (uint64_t at = start; at < initialised_end(l, end) && !(has_pointer && has_number);
         at += stride) {
        const ImagePointer *pointer = pointer_in(l, at, at + l->word);
        const Anchor *anchor = pointer ? globals_anchor(l->g, pointer->target, USE_ESCAPES) : NULL;
        has_pointer |= pointer != NULL;
        has_number |= !pointer && globals_read(l->piece, at, l->word);
        all_text &= !pointer || (anchor && anchor->is_literal);
    }
    *mixed |= has_pointer && has_number;
    if (!has_pointer || has_number)
        return NULL;
    return type_pointer(types, all_text ? type_char(types) : type_void(types));
}

static void add_number_column(Layout *l, Fields *row, uint64_t start, uint64_t end,
                              uint64_t stride) {
    bool is_pair = false;
    for (uint64_t at = start; l->word == 8 && at < initialised_end(l, end); at += stride) {
        int64_t value = (int64_t)globals_read(l->piece, at, 8);
        is_pair |= value != (int32_t)value;
    }
    add_field(l, row, start, type_int(l->g->types, is_pair ? 4 : l->word, true), 1);
    if (is_pair)
        add_field(l, row, start + 4, type_int(l->g->types, 4, true), 1);
}

// The shortest row whose columns each hold pointers or hold numbers, or 0.
static uint64_t find_stride(const Layout *l, uint64_t start, uint64_t end) {
    for (uint64_t stride = l->word; stride <= (uint64_t)LONGEST_ROW * l->word; stride += l->word) {
        uint64_t rows_end = end - (end - start) % stride;
        bool mixed = false;
        if (stride * 2 > end - start)
            break;
        for (uint64_t at = start; at < start + stride && !mixed; at += l->word)
            pointer_column(l, at, rows_end, stride, &mixed);
        if (!mixed && pointer_in(l, start + stride, rows_end) && is_zero(l, rows_end, end))
            return stride;
    }
    return 0;
}

static uint64_t add_rows(Layout *l, Fields *fields, uint64_t start, uint64_t end, uint64_t stride,
                         const Type *hint) {
    uint64_t count = (end - start) / stride;
    end = start + count * stride;
    Fields row = {0};
    bool mixed = false;
    for (uint64_t at = start; at < start + stride; at += l->word) {
        const Type *pointer = pointer_column(l, at, end, stride, &mixed);
        if (pointer && at == start && hint && hint->kind == TYPE_POINTER)
            pointer = hint;
        if (pointer)
            add_field(l, &row, at, pointer, 1);
        else
            add_number_column(l, &row, at, end, stride);
    }
    const Type *type =
        row.count == 1 ? row.at[0].type : make_struct(l, "row", &row, start, stride, false);
    add_field(l, fields, start, type, count);
    return end;
}

static bool pointers_are_aligned(const Layout *l, uint64_t start, uint64_t end) {
    for (const ImagePointer *p = pointer_in(l, start, end); p;
         p = pointer_in(l, p->address + 1, end))
        if (p->address % l->word)
            return false;
    return start % l->word == 0;
}

// Covers [start, end), which holds no pointer.
static void add_numbers(Layout *l, Fields *fields, uint64_t start, uint64_t end,
                        Evidence evidence) {
    const Type *type = NULL;
    if (evidence.type) {
        uint64_t wanted = evidence.is_array ? end : MIN(end, start + evidence.type->size);
        type = usable_type(l, evidence.type, start, wanted);
        if (type) {
            add_field(l, fields, start, type, (wanted - start) / type->size);
            start = wanted - (wanted - start) % type->size;
        }
    }
    if (start < end) {
        type = guessed_type(l, start, end);
        add_field(l, fields, start, type, (end - start) / type->size);
    }
}

// Whether an initialiser of this type can give the bytes at `start`.
static bool can_spell(const Layout *l, const Type *type, uint64_t start) {
    uint64_t at = start, end = start + type->size;
    const ImagePointer *pointer = image_pointer(l->g->image, start, type->size);
    if (type->kind == TYPE_POINTER)
        return pointer ? pointer->address == start && pointer->size == type->size
                       : is_zero(l, start, end);
    if (type->kind == TYPE_ARRAY)
        return !pointer && type->target->kind == TYPE_INT && type->target->size <= 8;
    if (type->kind != TYPE_STRUCT)
        return !pointer && usable_type(l, type, start, end) == type;
    for (uint64_t i = 0; i <= type->count; i++) {
        uint64_t next = i < type->count ? start + type->fields[i].offset : end;
        if (at < next && (!is_zero(l, at, next) || image_pointer(l->g->image, at, next - at)))
            return false;
        if (i < type->count && !can_spell(l, type->fields[i].type, next))
            return false;
        at = i < type->count ? next + type->fields[i].type->size : end;
    }
    return true;
}

// Adds as many of a struct that the code uses as fit the bytes, and returns their end.
static uint64_t add_structs(Layout *l, Fields *fields, uint64_t start, uint64_t end,
                            const Type *type) {
    uint64_t at = start;
    while (start % type->align == 0 && type->size <= end - at && can_spell(l, type, at))
        at += type->size;
    // One alone may be a guess at the first few members of a larger row, unless only padding
    // follows.
    if (at == start ||
        (at - start < 2 * type->size && (!is_zero(l, at, end) || pointer_in(l, at, end))))
        return start;
    add_field(l, fields, start, type, (at - start) / type->size);
    return at;
}

// Covers [start, end), in which only `start` is anchored.
static void add_stretch(Layout *l, Fields *fields, uint64_t start, uint64_t end,
                        Evidence evidence) {
    if (evidence.type && evidence.type->kind == TYPE_STRUCT &&
        (pointer_in(l, start, end) || !is_zero(l, start, end))) {
        start = add_structs(l, fields, start, end, evidence.type);
        evidence.type = NULL;
    }
    bool may_be_table = evidence.is_array || !evidence.type;
    if (may_be_table && pointer_in(l, start, end) && pointers_are_aligned(l, start, end)) {
        uint64_t stride = find_stride(l, start, end);
        if (stride) {
            start = add_rows(l, fields, start, end, stride, evidence.type);
            evidence = (Evidence){0};
        }
    }
    while (start < end) {
        const ImagePointer *pointer = pointer_in(l, start, end);
        uint64_t stop = pointer ? pointer->address : end;
        if (stop > start) {
            add_numbers(l, fields, start, stop, evidence);
        } else {
            stop += l->word;
            while ((!evidence.type || evidence.is_array) && stop + l->word <= end &&
                   pointer_in(l, stop, stop + l->word))
                stop += l->word;
            add_rows(l, fields, start, stop, l->word, evidence.type);
        }
        start = stop;
        evidence = (Evidence){0};
    }
}

// The linker lets a string share the end of a longer one, which must keep its NUL.
static bool is_within_text(const Piece *piece, uint64_t address) {
    uint64_t offset = address - piece->start;
    if (!piece->is_constant || !offset || offset >= piece->byte_count || !piece->bytes[offset - 1])
        return false;
    uint64_t first = offset;
    while (first && offset - first < SHORTEST_TEXT && g_ascii_isprint(piece->bytes[first - 1]))
        first--;
    bool starts_text =
        first < offset && (!first || !piece->bytes[first - 1] || offset - first == SHORTEST_TEXT);
    return starts_text && globals_text_length(piece->bytes + first, piece->byte_count - first) >= 2;
}

static bool is_cut(const Layout *l, const Anchor *anchor) {
    if (anchor->piece != l->piece || anchor->kind == USE_COMPARED ||
        (anchor->source.nearest && anchor->is_open))
        return false;
    if (is_within_text(l->piece, anchor->address))
        return false;
    const ImagePointer *pointer = image_pointer(l->g->image, anchor->address, 1);
    return !pointer || pointer->address == anchor->address;
}

// The first anchor in [start, end) at which a member may start, or `end`.
static uint64_t next_cut(const Layout *l, uint64_t start, uint64_t end, bool skip_indexed) {
    const Globals *g = l->g;
    for (uint32_t i = FIRST_FROM(g->anchors, start);
         i < g->anchors.count && g->anchors.at[i].address < end; i++) {
        const Anchor *anchor = &g->anchors.at[i];
        bool in_row = anchor->address - start < (uint64_t)LONGEST_ROW * l->word;
        if (is_cut(l, anchor) && !(skip_indexed && in_row && anchor->kind == USE_INDEXED))
            return anchor->address;
    }
    return end;
}

// Whether a struct that code points to has a member for each place in it that code uses directly.
static bool explains(const Layout *l, const Anchor *pointer) {
    const Globals *g = l->g;
    const Type *type = pointer->type;
    if (type->kind != TYPE_STRUCT || pointer->address + type->size > l->piece->end ||
        !can_spell(l, type, pointer->address))
        return false;
    for (uint32_t i = FIRST_FROM(g->anchors, pointer->address);
         i < g->anchors.count && g->anchors.at[i].address - pointer->address < type->size; i++) {
        const Anchor *anchor = &g->anchors.at[i];
        if (anchor->kind <= USE_STORE &&
            !known_scalar_at(type, anchor->address - pointer->address, anchor->extent))
            return false;
    }
    return true;
}

// Loads and stores know the type best, and are sorted first.
static Evidence evidence_at(const Layout *l, uint64_t address) {
    const Globals *g = l->g;
    Evidence evidence = {0};
    bool is_open = false;
    for (uint32_t i = FIRST_FROM(g->anchors, address);
         i < g->anchors.count && g->anchors.at[i].address == address; i++) {
        const Anchor *anchor = &g->anchors.at[i];
        if (!is_cut(l, anchor))
            continue;
        bool is_direct = anchor->kind <= USE_STORE;
        if (anchor->type && (!evidence.type || anchor->kind == USE_INDEXED || explains(l, anchor) ||
                             (evidence.type->kind == TYPE_INT && evidence.type->size == 16)))
            evidence.type = anchor->type;
        evidence.is_array |= !is_direct;
        is_open |= !is_direct && anchor->is_open;
        if (anchor->kind == USE_INDEXED)
            evidence.extent = anchor->extent;
    }
    if (is_open)
        evidence.extent = 0;
    return evidence;
}

// Where the member that starts at `start` ends.
static uint64_t member_end(const Layout *l, uint64_t start, uint64_t end, Evidence evidence) {
    const Type *type = evidence.type;
    uint64_t stop = next_cut(l, start + 1, end, false);
    if (evidence.is_array && pointer_in(l, start, end)) {
        // `table[i].field` has a base of its own, within the first row.
        uint64_t far = next_cut(l, start + 1, end, true);
        uint64_t stride =
            far > stop && pointers_are_aligned(l, start, far) ? find_stride(l, start, far) : 0;
        if (stride > stop - start && next_cut(l, start + stride, far, false) == far)
            return far;
    }
    if (type && (type->kind != TYPE_INT || type->size <= 8) && type->size <= end - start)
        stop = next_cut(l, start + type->size, end, false);
    return stop;
}

// The type that every anchor in [start, end) agrees on, if they fall on its elements; or NULL.
static const Type *uniform_type(const Layout *l, uint64_t start, uint64_t end) {
    const Type *type = NULL;
    for (uint64_t at = next_cut(l, start, end, false); at < end;
         at = next_cut(l, at + 1, end, false)) {
        const Type *here = evidence_at(l, at).type;
        if (!here || (here->kind == TYPE_INT && here->size == 16))
            continue;
        type = type ? type : here;
        if (here->kind != type->kind || here->size != type->size || (at - start) % type->size)
            return NULL;
    }
    return type && (end - start) % type->size == 0 ? type : NULL;
}

// Whether [start, end) looks like one array: it is used as one from its start, and nowhere else.
static bool has_one_base(const Layout *l, uint64_t start, uint64_t end) {
    unsigned others = 0;
    Evidence first = evidence_at(l, start);
    for (uint64_t at = next_cut(l, start + 1, end, false); at < end;
         at = next_cut(l, at + 1, end, false)) {
        if (at - start >= MAX(first.extent, LONGEST_ROW) &&
            (evidence_at(l, at).is_array || ++others > 2))
            return false;
    }
    return first.is_array;
}

static void add_members(Layout *l, Fields *fields, uint64_t start, uint64_t end,
                        bool is_one_object) {
    if (is_one_object || has_one_base(l, start, end)) {
        const Type *type = uniform_type(l, start, end);
        bool has_pointers = pointer_in(l, start, end) != NULL;
        if (type && has_pointers == (type->kind == TYPE_POINTER && has_pointers)) {
            add_stretch(l, fields, start, end, (Evidence){type, true, 0});
            return;
        }
    }
    while (start < end) {
        Evidence evidence = evidence_at(l, start);
        uint64_t stop = member_end(l, start, end, evidence);
        add_stretch(l, fields, start, stop, evidence);
        start = stop;
    }
}

static const Type *symbol_type(Layout *l, uint64_t start, uint64_t end) {
    const Type *known = globals_known_type(l->g, l->piece, start, end, true);
    if (known)
        return known;
    Fields fields = {0};
    add_members(l, &fields, start, end, true);
    if (fields.count == 1)
        return fields.at[0].type;
    return make_struct(l, "object", &fields, start, end - start, false);
}

static const char *member_name(Identifiers *names, const char *name) {
    bool may_clash = g_str_has_prefix(name, "at_") || g_str_has_prefix(name, "pad_");
    return may_clash ? NULL : identifiers_add(names, name);
}

// Covers [start, end), which has no symbols. A member starts wherever a note names one.
static void add_unnamed(Layout *l, Fields *fields, Identifiers *names, uint64_t start,
                        uint64_t end) {
    while (start < end) {
        const char *name = globals_known_name(l->g, start, NULL);
        const Type *type = globals_known_type(l->g, l->piece, start, end, false);
        uint64_t stop = type ? start + type->size : globals_next_known(l->g, start + 1, end);
        uint32_t first = fields->count;
        if (type)
            add_field(l, fields, start, type, 1);
        else
            add_members(l, fields, start, stop, false);
        if (name)
            fields->at[first].name = member_name(names, name);
        start = stop;
    }
}

static void add_regions(Layout *l, Fields *fields) {
    const Globals *g = l->g;
    Identifiers names = identifiers_new(&l->scratch);
    uint64_t at = l->piece->start, end = l->piece->end;
    for (uint32_t i = FIRST_FROM(g->regions, at); i < g->regions.count; i++) {
        const Region *region = &g->regions.at[i];
        if (region->end > end)
            break;
        if (region->kind != REGION_SYMBOL && region->kind != REGION_FILLER)
            continue;
        add_unnamed(l, fields, &names, at, region->start);
        at = region->start;
        if (region->kind == REGION_FILLER)
            continue;
        const char *name = globals_known_name(g, at, region->symbol->name);
        add_field(l, fields, at, symbol_type(l, at, region->end), 1);
        fields->at[fields->count - 1].name = member_name(&names, name);
        at = region->end;
    }
    add_unnamed(l, fields, &names, at, end);
    identifiers_free(&names);
}

static const Type *group_type(Layout *l) {
    Piece *piece = l->piece;
    Fields fields = {0};
    add_regions(l, &fields);
    if (fields.count == 1)
        return fields.at[0].type;
    uint64_t align = MAX(piece->align, 1);
    VEC_EACH (field, fields)
        align = MAX(align, field->type->align);
    // Padding before the first member keeps every member as aligned as it was.
    uint64_t base = piece->start - piece->start % align, natural = 1;
    VEC_EACH (field, fields)
        natural = MAX(natural, field->type->align);
    if (base < piece->start) {
        add_field(l, &fields, base, type_char(l->g->types), piece->start - base);
        TypeField padding = fields.at[fields.count - 1];
        memmove(fields.at + 1, fields.at, (fields.count - 1) * sizeof padding);
        fields.at[0] = (TypeField){"padding", padding.type, base};
    }
    piece->is_group = true;
    piece->global.symbol.address = base;
    uint64_t size = (piece->end - base + natural - 1) / natural * natural;
    return make_struct(l, "data", &fields, base, size, true);
}

// The most alignment that code may rely on. A piece that is only loaded and stored needs none.
static uint32_t needed_alignment(const Layout *l) {
    const Globals *g = l->g;
    const Piece *piece = l->piece;
    uint64_t align = piece->global.origin && piece->global.origin->exported
                         ? MIN(lowest_bit(piece->start), 16)
                         : 1;
    align = MIN(align, lowest_bit(piece->end - piece->start));
    for (uint32_t i = FIRST_FROM(g->anchors, piece->start);
         i < g->anchors.count && g->anchors.at[i].address < piece->end; i++) {
        const Anchor *anchor = &g->anchors.at[i];
        uint64_t relied = anchor->kind == USE_ESCAPES && anchor->is_open ? LARGEST_ALIGNMENT
                          : anchor->type                                 ? anchor->type->align
                                                                         : 1;
        if (anchor->piece == piece)
            align = MAX(align, MIN(relied, lowest_bit(anchor->address)));
    }
    return (uint32_t)MIN(align, lowest_bit(MAX(piece->section->align, 1)));
}

// Compilers align large arrays to 32 bytes of their own accord, and the ABI promises 16.
static bool needs_alignas(const Piece *piece, const Type *type) {
    uint32_t align = MIN(piece->align, lowest_bit(piece->global.symbol.address));
    if (type->kind == TYPE_ARRAY && type->size >= 16)
        return align > 32;
    bool is_text = type->kind == TYPE_ARRAY && type->target->size == 1 && piece->is_constant;
    return align > type->align && !is_text && (!is_scalar(type) || align > 32);
}

void globals_lay_out(Globals *g, Piece *piece) {
    Layout l = {g, piece, g->image->pointer_size, {0}};
    load_bytes(g, piece);
    piece->global.symbol.address = piece->start;
    piece->align = needed_alignment(&l);
    const Type *type =
        piece->global.origin ? symbol_type(&l, piece->start, piece->end) : group_type(&l);
    piece->align = needs_alignas(piece, type)
                       ? (uint32_t)MIN(piece->align, lowest_bit(piece->global.symbol.address))
                       : 0;
    piece->global.symbol.type = piece->is_constant ? type_const(g->types, type) : type;
    arena_free(&l.scratch);
}

void globals_lay_out_bytes(Globals *g, Piece *piece) {
    load_bytes(g, piece);
    piece->global.symbol.address = piece->start;
    piece->global.symbol.type =
        type_array(g->types, type_int(g->types, 1, false), piece->end - piece->start);
}
