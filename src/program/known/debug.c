// Fills the table from DWARF: functions, their variables and the places of those, and data.
#include "program/known/debug_types.h"

enum { DEEPEST_SCOPE = 200, MOST_RANGES = 64 };

typedef struct {
    ShapeReader shapes;
    Known *known;
    const Program *program;
    KnownFunction *function; // that is being read, or NULL
    Dwarf_Op frame_base;     // its atom is 0 if it is not one that we can follow
    Dwarf_Die origin;        // the DIE that lists the function's parameters as the source does
    bool is_plain_gcc;
} Reader;

typedef struct {
    Dwarf_Die *die; // the innermost that has addresses
    unsigned depth;
    uint8_t inlined;
    bool is_inner;
} Scope;

// `place` has its range already. Returns false for what is computed, rather than kept somewhere.
static bool read_place(const Reader *r, const Dwarf_Op *op, bool is_listed, KnownPlace *place) {
    const Dwarf_Op *base = op->atom == DW_OP_fbreg ? &r->frame_base : op;
    place->offset = (int64_t)op->number;
    if (base->atom == DW_OP_call_frame_cfa && base != op) {
        place->kind = PLACE_FRAME;
        place->offset = (int64_t)(op->number + r->program->arch->convention->return_address);
        return true;
    }
    if (base->atom >= DW_OP_reg0 && base->atom <= DW_OP_reg31) {
        place->kind = base == op ? PLACE_REGISTER : PLACE_BASED;
        place->reg = arch_dwarf_register(r->program->arch, base->atom - DW_OP_reg0);
    } else if (op->atom == DW_OP_regx) {
        place->kind = PLACE_REGISTER;
        place->reg = arch_dwarf_register(r->program->arch, op->number);
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        place->kind = is_listed ? PLACE_RELATIVE : PLACE_BASED;
        place->reg = arch_dwarf_register(r->program->arch, op->atom - DW_OP_breg0);
    } else {
        return false;
    }
    return place->reg != ARCH_NO_REGISTER;
}

// A place that holds for the whole scope gets each of its ranges.
static void add_place(Reader *r, KnownVariable *variable, KnownPlace place, const Scope *scope) {
    Dwarf_Addr base;
    ptrdiff_t next = 0;
    for (unsigned i = 0; place.end == UINT64_MAX && scope->is_inner && i < MOST_RANGES; i++) {
        KnownPlace part = place;
        if ((next = dwarf_ranges(scope->die, next, &base, &part.start, &part.end)) <= 0)
            return;
        VEC_PUSH(&r->known->arena, variable->places, part);
    }
    VEC_PUSH(&r->known->arena, variable->places, place);
}

static void read_pieces(Reader *r, KnownVariable *variable, KnownPlace place, const Scope *scope,
                        const Dwarf_Op *ops, size_t count) {
    bool is_listed = place.end != UINT64_MAX;
    for (size_t first = 0, i = 0; first < count; i++) {
        if (i < count && ops[i].atom != DW_OP_piece)
            continue;
        // Only a whole variable shows how far an object in memory reaches.
        bool is_kept = i == first + 1 && read_place(r, &ops[first], is_listed, &place);
        if (is_kept && (place.kind == PLACE_REGISTER || count == 1))
            add_place(r, variable, place, scope);
        r->function->is_optimised |= is_listed || (is_kept && place.kind == PLACE_REGISTER);
        place.part += i < count ? ops[i].number : 0;
        first = i + 1;
    }
}

// The address of a variable that has one for good, or 0.
static uint64_t static_address(const Reader *r, Dwarf_Attribute *location, Dwarf_Op *ops,
                               size_t count) {
    Dwarf_Attribute indexed;
    Dwarf_Addr address = 0;
    if (count == 2 &&
        (ops[1].atom == DW_OP_form_tls_address || ops[1].atom == DW_OP_GNU_push_tls_address))
        return image_debug_thread_address(r->program->image, ops->number);
    if (count == 1 && ops->atom == DW_OP_addr)
        return ops->number;
    if (count == 1 && ops->atom == DW_OP_addrx &&
        dwarf_getlocation_attr(location, ops, &indexed) == 0)
        dwarf_formaddr(&indexed, &address);
    return address;
}

static void add_object(Reader *r, Dwarf_Die *die, uint64_t address) {
    const ImageSection *section = image_section(r->program->image, address);
    const char *name = dwarf_diename(die);
    if (!name || !section || (section->kind != SECTION_DATA && section->kind != SECTION_THREAD))
        return;
    KnownObject *object = known_object(r->known, address);
    if (object->name)
        return;
    object->name = known_copy(r->known, name);
    object->type = shape_type(&r->shapes, die_type(die));
}

static int16_t parameter_number(Reader *r, Dwarf_Die *die) {
    Dwarf_Die own = *die;
    if (!die_follow(die, DW_AT_abstract_origin, &own))
        own = *die;
    int16_t number = 0;
    DIE_EACH (child, &r->origin) {
        if (child.addr == own.addr || number == INT16_MAX)
            return number;
        number += dwarf_tag(&child) == DW_TAG_formal_parameter;
    }
    return -1;
}

static uint64_t size_of(ShapeHandle handle) {
    Dwarf_Die die;
    Dwarf_Word size;
    memcpy(&die, &handle, sizeof die);
    return handle.id && dwarf_aggregate_size(&die, &size) == 0 ? size : 0;
}

static void read_variable(Reader *r, Dwarf_Die *die, const Scope *scope) {
    Dwarf_Attribute location;
    if (!dwarf_attr(die, DW_AT_location, &location))
        return;
    KnownVariable variable = {
        .parameter = -1, .inlined = scope->inlined, .is_scoped = scope->is_inner};
    KnownPlace place = {0};
    Dwarf_Addr base;
    Dwarf_Op *ops;
    size_t count;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&location, next, &base, &place.start,
                                                        &place.end, &ops, &count)) > 0;) {
        uint64_t address = place.end == UINT64_MAX ? static_address(r, &location, ops, count) : 0;
        if (address)
            add_object(r, die, address);
        else if (r->function)
            read_pieces(r, &variable, place, scope, ops, count);
    }
    const char *name = variable.places.count ? dwarf_diename(die) : NULL;
    // The C library's headers have inline wrappers, whose names are not the source's.
    if (!name || (scope->inlined && g_str_has_prefix(name, "__") &&
                  variable.places.at->kind == PLACE_REGISTER))
        return;
    variable.name = known_copy(r->known, name);
    variable.type = shape_type(&r->shapes, die_type(die));
    variable.size = variable.type ? variable.type->size : size_of(die_type(die));
    if (dwarf_tag(die) == DW_TAG_formal_parameter && !scope->is_inner)
        variable.parameter = parameter_number(r, die);
    VEC_PUSH(&r->known->arena, r->function->variables, variable);
}

// Of a function in several parts, any may be listed first.
static Function *function_of(const Reader *r, Dwarf_Die *die) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        const Function *function = start ? program_function_at(r->program, start) : NULL;
        if (function && !(function->symbol && strstr(function->symbol->name, ".cold")))
            return (Function *)function;
    }
    return NULL;
}

// Before DWARF 3, gcc spelt the call frame's address as a list of registers and offsets.
static Dwarf_Op frame_base_of(Dwarf_Die *die) {
    Dwarf_Attribute base;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(die, DW_AT_frame_base, &base))
        return (Dwarf_Op){0};
    if (dwarf_getlocation(&base, &ops, &count) != 0)
        return (Dwarf_Op){.atom = DW_OP_call_frame_cfa};
    return count == 1 ? *ops : (Dwarf_Op){0};
}

static void read_scope(Reader *r, Dwarf_Die *die, Scope scope);

static void read_function(const Reader *outer, Reader *r, Dwarf_Die *die, unsigned depth) {
    Function *code = function_of(r, die);
    r->function = code ? &r->known->functions[code - r->program->functions.at] : NULL;
    // The linker may have folded several functions into one.
    if (r->function && (r->function->type || r->function->variables.count))
        r->function = NULL;
    if (r->function) {
        r->frame_base = frame_base_of(die);
        if (!die_follow(die, DW_AT_abstract_origin, &r->origin))
            r->origin = *die;
        Shape shape = die_function_shape(&r->shapes, &r->origin);
        r->function->is_from_plain_gcc = r->is_plain_gcc;
        r->function->is_external = dwarf_hasattr_integrate(die, DW_AT_external);
        // With -g1, every function looks like `void f()`.
        if (shape.parts.count || shape.target.id || dwarf_hasattr_integrate(die, DW_AT_prototyped))
            r->function->type = shape_function(&r->shapes, &shape);
        const char *name = dwarf_diename(die);
        if (name && !code->symbol && !code->is_main)
            known_rename(r->known, code, name);
    }
    read_scope(r, die, (Scope){die, depth, 0, false});
    r->function = outer->function;
    r->frame_base = outer->frame_base;
    r->origin = outer->origin;
}

static void read_scope(Reader *r, Dwarf_Die *die, Scope scope) {
    if (++scope.depth > DEEPEST_SCOPE)
        return;
    DIE_EACH (child, die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            read_variable(r, &child, &scope);
        } else if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration)) {
            Reader outer = *r;
            read_function(&outer, r, &child, scope.depth);
        } else if (tag == DW_TAG_namespace) {
            read_scope(r, &child, scope);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
            bool has_code =
                dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
            read_scope(r, &child,
                       (Scope){has_code ? &child : scope.die, scope.depth,
                               scope.inlined + (tag == DW_TAG_inlined_subroutine), true});
        }
    }
}

// gcc lists its options, of which the last -O holds.
static bool is_plain_gcc(Dwarf_Die *unit) {
    Dwarf_Attribute found;
    const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &found));
    if (!producer || !g_str_has_prefix(producer, "GNU C") || !strstr(producer, " -g"))
        return false;
    const char *level = g_strrstr(producer, " -O");
    return !level || level[3] == '0';
}

void known_read_debug(Known *known) {
    ImageDebug *debug = image_debug_open(known->program->image);
    if (!debug)
        return;
    Reader r = {.shapes = {.known = known, .describe = die_describe},
                .known = known,
                .program = known->program};
    shape_reader_start(&r.shapes);
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    while (dwarf_get_units(image_debug_dwarf(debug), unit, &unit, NULL, NULL, &root, NULL) == 0) {
        if (!root.addr)
            continue;
        r.is_plain_gcc = is_plain_gcc(&root);
        read_scope(&r, &root, (Scope){&root, 0, 0, false});
    }
    shape_reader_end(&r.shapes);
    image_debug_close(debug);
}
