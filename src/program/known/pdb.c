// Fills the table from a PDB: functions, their variables and the places of those, and data. Records
// come in one flat list, where a scope runs from its own record to an end.
#include "program/known/pdb_types.h"

#include "image/build.h"

enum {
    FRAME = 0x1012,
    IN_REGISTER = 0x1106,
    FROM_FRAME_POINTER = 0x110b,
    FROM_REGISTER = 0x1111,
    MOVED_CODE = 0x1132,
    VARIABLE = 0x113e, // the next five say where the last of these lies
    RANGE_IN_REGISTER = 0x1141,
    RANGE_IN_FRAME = 0x1142,
    RANGE_PART_IN_REGISTER = 0x1143,
    ALWAYS_IN_FRAME = 0x1144,
    RANGE_FROM_REGISTER = 0x1145,
    INLINED = 0x114d,
    INLINED_END = 0x114e,
    COUNTED_INLINED = 0x115d,
};

enum { IS_PARAMETER = 1, FRAME_POINTER_CODE = 2 };

typedef struct {
    ShapeReader shapes;
    PdbTypes types;
    Known *known;
    const Image *image;

    KnownFunction *function; // that is being read, or NULL
    Shape shape;             // of its type
    unsigned depth, inlined, parameters;
    uint32_t frame_flags;
    bool has_ranges;        // then its records of the older kinds repeat those, or are out of date
    KnownVariable variable; // whose places are being read; its name is NULL if there is none
    uint32_t variable_type;
} PdbReader;

static uint8_t read_register(const PdbReader *r, Reader *bytes) {
    return arch_dwarf_register(r->known->program->arch,
                               pdb_register(r->image, reader_unsigned(bytes, 2)));
}

static uint8_t frame_register(const PdbReader *r) {
    return arch_dwarf_register(
        r->known->program->arch,
        pdb_frame_register(r->image, r->frame_flags >> (r->variable.parameter >= 0 ? 16 : 14)));
}

static void finish_variable(PdbReader *r) {
    KnownVariable *variable = &r->variable;
    if (variable->name && variable->places.count) {
        variable->name = known_copy(r->known, variable->name);
        variable->type = shape_type(&r->shapes, pdb_handle(r->variable_type));
        variable->size = pdb_size(&r->types, r->variable_type);
        VEC_PUSH(&r->known->arena, r->function->variables, *variable);
    }
    variable->name = NULL;
}

static void start_variable(PdbReader *r, const char *name, uint32_t type, bool is_parameter) {
    finish_variable(r);
    r->variable = (KnownVariable){.name = name && *name && !strchr("$<", *name) ? name : NULL,
                                  .parameter = -1,
                                  .inlined = MIN(r->inlined, UINT8_MAX),
                                  .is_scoped = r->depth > 1};
    r->variable_type = type;
    if (!is_parameter || r->depth > 1 || r->parameters >= r->shape.parts.count)
        return;
    r->shape.parts.at[r->parameters].name = r->variable.name;
    r->variable.parameter = (int16_t)r->parameters++;
}

static void add_place(PdbReader *r, KnownPlace place) {
    if (place.reg == ARCH_NO_REGISTER || !r->variable.name || place.start >= place.end)
        return;
    r->function->is_optimised |= place.kind == PLACE_REGISTER;
    VEC_PUSH(&r->known->arena, r->variable.places, place);
}

// A range of code, then the gaps in it.
static void add_range(PdbReader *r, KnownPlace place, Reader *bytes) {
    uint64_t start = place.start = pdb_address(r->image, bytes);
    uint64_t end = start + reader_unsigned(bytes, 2);
    while (reader_left(bytes) >= 4) {
        place.end = start + reader_unsigned(bytes, 2);
        add_place(r, place);
        place.start = place.end + reader_unsigned(bytes, 2);
    }
    place.end = end;
    if (start)
        add_place(r, place);
}

static void read_range(PdbReader *r, PdbRecord record) {
    Reader *bytes = &record.bytes;
    KnownPlace place = {.end = UINT64_MAX, .kind = PLACE_BASED};
    if (record.kind == RANGE_IN_FRAME || record.kind == ALWAYS_IN_FRAME) {
        place.reg = frame_register(r);
        place.offset = reader_signed(bytes, 4);
    } else {
        place.reg = read_register(r, bytes);
        unsigned flags = reader_unsigned(bytes, 2);
        if (record.kind != RANGE_FROM_REGISTER)
            place.kind = PLACE_REGISTER;
        else if (flags & 1)
            return; // only a whole variable shows how far an object in memory reaches
        else
            place.offset = reader_signed(bytes, 4);
        if (record.kind == RANGE_PART_IN_REGISTER)
            place.part = reader_unsigned(bytes, 4) & 0xfff;
    }
    if (record.kind == ALWAYS_IN_FRAME)
        add_place(r, place);
    else
        add_range(r, place, bytes);
}

// The older kinds give one place for good, and the first of them are the parameters.
static void read_fixed(PdbReader *r, PdbRecord record) {
    Reader *bytes = &record.bytes;
    KnownPlace place = {.end = UINT64_MAX, .kind = PLACE_BASED};
    place.offset = record.kind == IN_REGISTER ? 0 : reader_signed(bytes, 4);
    uint32_t type = reader_unsigned(bytes, 4);
    place.reg = record.kind == FROM_FRAME_POINTER
                    ? arch_dwarf_register(r->known->program->arch,
                                          pdb_frame_register(r->image, FRAME_POINTER_CODE))
                    : read_register(r, bytes);
    start_variable(r, reader_name(bytes), type, true);
    if (record.kind != IN_REGISTER)
        add_place(r, place);
}

static void start_function(PdbReader *r, const PdbSymbol *symbol) {
    const Program *program = r->known->program;
    const Function *code = program_function_at(program, symbol->address);
    KnownFunction *function = code ? &r->known->functions[code - program->functions.at] : NULL;
    r->depth = 1;
    r->inlined = r->parameters = r->frame_flags = 0;
    r->has_ranges = false;
    // The linker may have folded several functions into one.
    r->function = function && !function->type && !function->variables.count ? function : NULL;
    if (!r->function)
        return;
    r->shape = pdb_describe(&r->shapes, pdb_handle(symbol->type));
    // With whole-program optimisation, even a global function may have a convention of its own.
    function->is_external = code->exported || code->address_taken;
}

static void finish_function(PdbReader *r) {
    if (!r->function)
        return;
    finish_variable(r);
    if (r->shape.kind == SHAPE_FUNCTION)
        r->function->type = shape_function(&r->shapes, &r->shape);
    r->function = NULL;
}

static void add_object(PdbReader *r, const PdbSymbol *symbol) {
    const ImageSection *section = image_section(r->image, symbol->address);
    if (!symbol->type || !section || section->kind != SECTION_DATA)
        return;
    KnownObject *object = known_object(r->known, symbol->address);
    if (object->name)
        return;
    object->name = known_copy(r->known, symbol->name);
    object->type = shape_type(&r->shapes, pdb_handle(symbol->type));
}

static void read_inner(PdbReader *r, PdbRecord record) {
    enum { OPTIMISED = 1 << 20 };
    Reader *bytes = &record.bytes;
    switch (record.kind) {
    case FRAME:
        reader_bytes(bytes, 22);
        r->frame_flags = reader_unsigned(bytes, 4);
        r->function->is_optimised |= (r->frame_flags & OPTIMISED) != 0;
        break;
    case VARIABLE: {
        uint32_t type = reader_unsigned(bytes, 4), flags = reader_unsigned(bytes, 2);
        start_variable(r, reader_name(bytes), type, flags & IS_PARAMETER);
        r->has_ranges = true;
        break;
    }
    case IN_REGISTER:
    case FROM_FRAME_POINTER:
    case FROM_REGISTER:
        if (!r->has_ranges)
            read_fixed(r, record);
        break;
    case INLINED:
    case COUNTED_INLINED: r->inlined++; // fallthrough
    case PDB_BLOCK:
    case PDB_THUNK:
    case MOVED_CODE: r->depth++; break;
    case INLINED_END: r->inlined -= r->inlined > 0; // fallthrough
    case PDB_END:
        if (!--r->depth)
            finish_function(r);
        break;
    default:
        if (record.kind >= RANGE_IN_REGISTER && record.kind <= RANGE_FROM_REGISTER)
            read_range(r, record);
    }
}

static void read_records(void *context, Reader records) {
    PdbReader *r = context;
    PdbSymbol symbol;
    for (PdbRecord record; pdb_next(&records, &record);) {
        if (record.kind == PDB_PUBLIC || !pdb_symbol(r->image, record, &symbol)) {
            if (r->function)
                read_inner(r, record);
        } else if (symbol.is_function) {
            finish_function(r);
            start_function(r, &symbol);
        } else {
            add_object(r, &symbol);
        }
    }
    finish_function(r);
}

void known_read_pdb(Known *known) {
    const Image *image = known->program->image;
    PdbReader r = {.shapes = {.known = known, .describe = pdb_describe, .context = &r.types},
                   .known = known,
                   .image = image};
    if (!pdb_of(image))
        return;
    shape_reader_start(&r.shapes);
    pdb_types_read(&r.types, known->program, &r.shapes.arena);
    pdb_visit(pdb_of(image), read_records, &r);
    pdb_types_free(&r.types);
    shape_reader_end(&r.shapes);
}
