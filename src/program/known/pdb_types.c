// Describes CodeView's types as shapes. It keeps no typedefs, and lists the members of an anonymous
// union among those of its struct, so only the first of those is kept.
#include "program/known/pdb_types.h"

#include "image/build.h"

enum {
    MODIFIER = 0x1001,
    POINTER = 0x1002,
    FUNCTION = 0x1008,
    METHOD = 0x1009,
    ARGUMENTS = 0x1201,
    FIELDS = 0x1203,
    BIT_FIELD = 0x1205,
    ARRAY = 0x1503,
    CLASS = 0x1504,
    STRUCT = 0x1505,
    UNION = 0x1506,
    ENUM = 0x1507,
};

// The entries of a list of fields.
enum {
    BASE = 0x1400,
    VIRTUAL_BASE = 0x1401,
    INDIRECT_BASE = 0x1402,
    MORE_FIELDS = 0x1404,
    VTABLE = 0x1409,
    ENUMERATOR = 0x1502,
    MEMBER = 0x150d,
    STATIC_MEMBER = 0x150e,
    OVERLOADS = 0x150f,
    NESTED_TYPE = 0x1510,
    ONE_METHOD = 0x1511,
};

enum { VOID = 3, IS_MENTION = 0x80, HAS_UNIQUE_NAME = 0x200, DEEPEST = 32, MOST_PARTS = 1 << 16 };

// A struct, a union or an enum.
typedef struct {
    const char *name, *key;
    uint64_t size;
    uint32_t fields, base;
    bool is_mention;
} Tagged;

ShapeHandle pdb_handle(uint32_t number) {
    return (ShapeHandle){.id = number == VOID ? NULL : GUINT_TO_POINTER(number)};
}

static PdbRecord record_of(const PdbTypes *types, uint32_t number) {
    uint32_t index = number - types->first;
    return index < types->records.count ? types->records.at[index] : (PdbRecord){0};
}

// A small number stands for itself; a larger one says what follows.
static uint64_t read_number(Reader *r) {
    uint64_t first = reader_unsigned(r, 2);
    switch (first) {
    case 0x8000: return (uint64_t)reader_signed(r, 1);
    case 0x8001: return (uint64_t)reader_signed(r, 2);
    case 0x8002: return reader_unsigned(r, 2);
    case 0x8003: return (uint64_t)reader_signed(r, 4);
    case 0x8004: return reader_unsigned(r, 4);
    case 0x8009:
    case 0x800a: return reader_unsigned(r, 8);
    default: r->failed |= first >= 0x8000; return first;
    }
}

static bool read_tagged(PdbRecord record, Tagged *tagged) {
    if (record.kind < CLASS || record.kind > ENUM)
        return false;
    Reader *r = &record.bytes;
    unsigned properties = reader_unsigned(r, 4) >> 16;
    *tagged = (Tagged){.is_mention = properties & IS_MENTION};
    tagged->base = record.kind == ENUM ? reader_unsigned(r, 4) : 0;
    tagged->fields = reader_unsigned(r, 4);
    reader_bytes(r, record.kind < UNION ? 8 : 0);
    tagged->size = record.kind == ENUM ? 0 : read_number(r);
    tagged->name = reader_name(r);
    tagged->key = properties & HAS_UNIQUE_NAME ? reader_name(r) : tagged->name;
    return !r->failed;
}

static bool read_definition(const PdbTypes *types, PdbRecord record, Tagged *tagged) {
    if (!read_tagged(record, tagged))
        return false;
    void *number = tagged->is_mention ? g_hash_table_lookup(types->definitions, tagged->key) : NULL;
    return !number || read_tagged(record_of(types, GPOINTER_TO_UINT(number)), tagged);
}

void pdb_types_read(PdbTypes *types, const Program *program, Arena *arena) {
    Reader stream = pdb_stream(pdb_of(program->image), PDB_TYPES, arena);
    Reader header = reader_from(stream, 4), r = reader_from(stream, reader_unsigned(&header, 4));
    *types = (PdbTypes){.definitions = g_hash_table_new(g_str_hash, g_str_equal),
                        .first = reader_unsigned(&header, 4),
                        .pointer_size = program->image->pointer_size};
    Tagged tagged;
    for (PdbRecord record; pdb_next(&r, &record);) {
        if (read_tagged(record, &tagged) && !tagged.is_mention)
            g_hash_table_insert(types->definitions, (char *)tagged.key,
                                GUINT_TO_POINTER(types->first + types->records.count));
        VEC_PUSH(arena, types->records, record);
    }
}

void pdb_types_free(PdbTypes *types) {
    g_hash_table_destroy(types->definitions);
}

// The low byte is a scalar, and any higher bit makes it a pointer to that.
static Shape built_in(const PdbTypes *types, uint32_t number) {
    static const struct {
        const char *numbers;
        ShapeKind kind;
        uint8_t size;
        bool is_signed;
    } scalars[] = {{"\x10\x68\x70", SHAPE_INT, 1, true}, {"\x20\x69\x7c", SHAPE_INT, 1, false},
                   {"\x11\x72", SHAPE_INT, 2, true},     {"\x21\x71\x73\x7a", SHAPE_INT, 2, false},
                   {"\x08\x12\x74", SHAPE_INT, 4, true}, {"\x22\x75\x7b", SHAPE_INT, 4, false},
                   {"\x13\x76", SHAPE_INT, 8, true},     {"\x23\x77", SHAPE_INT, 8, false},
                   {"\x30", SHAPE_BOOL, 1, false},       {"\x40", SHAPE_FLOAT, 4, true},
                   {"\x41", SHAPE_FLOAT, 8, true}};
    enum { WIDE_CHARACTER = 0x71, UNSIGNED_SHORT = 0x21 };
    if (number > 0xff)
        return (Shape){.kind = SHAPE_POINTER,
                       .size = types->pointer_size,
                       .target = pdb_handle(number & 0xff)};
    if (number == WIDE_CHARACTER)
        return (Shape){.kind = SHAPE_TYPEDEF,
                       .name = "wchar_t",
                       .size = 2,
                       .target = pdb_handle(UNSIGNED_SHORT)};
    for (size_t i = 0; number && i < G_N_ELEMENTS(scalars); i++)
        if (strchr(scalars[i].numbers, (int)number))
            return (Shape){.kind = scalars[i].kind,
                           .size = scalars[i].size,
                           .is_signed = scalars[i].is_signed};
    return (Shape){0};
}

uint64_t pdb_size(const PdbTypes *types, uint32_t number) {
    for (unsigned depth = 0; depth < DEEPEST && number >= types->first; depth++) {
        PdbRecord record = record_of(types, number);
        Tagged tagged = {0};
        read_definition(types, record, &tagged);
        number = reader_unsigned(&record.bytes, 4);
        uint32_t attributes = reader_unsigned(&record.bytes, 4);
        if (record.kind == POINTER)
            return attributes >> 13 & 0x3f;
        if (record.kind == ARRAY)
            return read_number(&record.bytes);
        if (record.kind == ENUM)
            number = tagged.base;
        else if (record.kind != MODIFIER)
            return tagged.size;
    }
    return number < types->first ? built_in(types, number).size : 0;
}

static void add_member(ShapeReader *reader, Shape *shape, const char *name, uint32_t type,
                       uint64_t offset) {
    PdbRecord record = record_of(reader->context, type);
    ShapePart part = {name, pdb_handle(type), offset * 8, 0};
    if (record.kind == BIT_FIELD) {
        part.type = pdb_handle(reader_unsigned(&record.bytes, 4));
        part.bits = reader_unsigned(&record.bytes, 1);
        part.position += reader_unsigned(&record.bytes, 1);
    }
    if (offset < UINT32_MAX)
        VEC_PUSH(&reader->arena, shape->parts, part);
}

static void describe_fields(ShapeReader *reader, uint32_t list, Shape *shape) {
    PdbRecord record = record_of(reader->context, list);
    Reader *r = &record.bytes;
    for (unsigned i = 0; record.kind == FIELDS && reader_left(r) && !r->failed && i < MOST_PARTS;
         i++) {
        unsigned kind = reader_unsigned(r, 2), attributes = reader_unsigned(r, 2);
        uint32_t type = kind == ENUMERATOR ? 0 : reader_unsigned(r, 4);
        bool has_number = kind <= INDIRECT_BASE || kind == ENUMERATOR || kind == MEMBER;
        bool starts_virtual = (attributes >> 2 & 5) == 4;
        reader_bytes(r, kind == VIRTUAL_BASE || kind == INDIRECT_BASE ||
                                (kind == ONE_METHOD && starts_virtual)
                            ? 4
                            : 0);
        uint64_t number = has_number ? read_number(r) : 0;
        const char *name = kind >= ENUMERATOR ? reader_name(r) : NULL;
        switch (kind) {
        case BASE:
        case MEMBER: add_member(reader, shape, name, type, number); break;
        case VTABLE: add_member(reader, shape, "vtable", type, 0); break;
        case ENUMERATOR:
            VEC_PUSH(&reader->arena, shape->parts, (ShapePart){.name = name, .position = number});
            break;
        case VIRTUAL_BASE:
        case INDIRECT_BASE: read_number(r); break;
        case MORE_FIELDS: record = record_of(reader->context, type); break;
        case STATIC_MEMBER:
        case OVERLOADS:
        case NESTED_TYPE:
        case ONE_METHOD: break;
        default: return;
        }
        while (reader_left(r) && *r->at >= 0xf0)
            reader_bytes(r, 1);
    }
}

static Shape describe_tagged(ShapeReader *reader, PdbRecord record) {
    const PdbTypes *types = reader->context;
    Tagged tagged;
    if (!read_definition(types, record, &tagged))
        return (Shape){0};
    Shape shape = {.size = tagged.size, .is_opaque = tagged.is_mention};
    if (record.kind == ENUM && tagged.base < types->first)
        shape = built_in(types, tagged.base);
    shape.kind = record.kind == ENUM    ? SHAPE_ENUM
                 : record.kind == UNION ? SHAPE_UNION
                                        : SHAPE_STRUCT;
    bool is_unnamed = strstr(tagged.name, "<unnamed-") || strstr(tagged.name, "<anonymous-");
    shape.name = is_unnamed ? NULL : tagged.name;
    describe_fields(reader, tagged.fields, &shape);
    return shape;
}

static Shape describe_function(ShapeReader *reader, PdbRecord record) {
    enum { FASTCALL = 4, STDCALL = 7, THISCALL = 11, RETURNS_IN_MEMORY = 1 };
    const PdbTypes *types = reader->context;
    Reader *r = &record.bytes;
    uint32_t result = reader_unsigned(r, 4);
    uint32_t self = record.kind == METHOD ? reader_unsigned(r, 8) >> 32 : 0;
    unsigned call = reader_unsigned(r, 1), attributes = reader_unsigned(r, 3);
    PdbRecord list = record_of(types, reader_unsigned(r, 4));
    // C++ returns a method's struct by a rule that C has no way to ask for.
    unsigned returned = record_of(types, result).kind;
    if (list.kind != ARGUMENTS || attributes & RETURNS_IN_MEMORY ||
        (self && returned >= CLASS && returned <= UNION))
        return (Shape){0};
    Shape shape = {.kind = SHAPE_FUNCTION, .target = pdb_handle(result)};
    if (types->pointer_size == 4 && (call == FASTCALL || call == STDCALL || call == THISCALL))
        shape.call = (TypeCall){call == FASTCALL ? 2 : call == THISCALL, call != STDCALL, true};
    if (self)
        VEC_PUSH(&reader->arena, shape.parts, (ShapePart){.type = pdb_handle(self)});
    for (reader_bytes(&list.bytes, 4); reader_left(&list.bytes) >= 4;) {
        uint32_t type = reader_unsigned(&list.bytes, 4);
        shape.is_variadic = !type;
        if (type)
            VEC_PUSH(&reader->arena, shape.parts, (ShapePart){.type = pdb_handle(type)});
    }
    return shape;
}

Shape pdb_describe(ShapeReader *reader, ShapeHandle handle) {
    const PdbTypes *types = reader->context;
    uint32_t number = GPOINTER_TO_UINT(handle.id);
    if (number < types->first)
        return built_in(types, number);
    PdbRecord record = record_of(types, number);
    Reader r = record.bytes;
    uint32_t target = reader_unsigned(&r, 4);
    uint32_t attributes = reader_unsigned(&r, record.kind == MODIFIER ? 2 : 4);
    Shape shape = {.target = pdb_handle(target)};
    if (record.kind == MODIFIER) {
        shape.kind = attributes & 1 ? SHAPE_CONST : SHAPE_SAME;
    } else if (record.kind == POINTER) {
        bool to_member = (attributes >> 5 & 6) == 2;
        if (!to_member && pdb_size(types, number) == types->pointer_size)
            shape.kind = SHAPE_POINTER;
    } else if (record.kind == ARRAY && pdb_size(types, target)) {
        shape.kind = SHAPE_ARRAY;
        VEC_PUSH(&reader->arena, shape.parts,
                 (ShapePart){.position = read_number(&r) / pdb_size(types, target)});
    } else if (record.kind == FUNCTION || record.kind == METHOD) {
        return describe_function(reader, record);
    } else {
        return describe_tagged(reader, record);
    }
    return shape;
}
