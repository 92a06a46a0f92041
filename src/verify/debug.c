// Reads the C's prototypes, and the places of its local variables, from clang's debug data.
#include "verify/builder.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MAX_DEPTH = 64 };

typedef struct {
    Builder *b;
    GHashTable *definitions; // by name
    GHashTable *structs;     // by the offset of their description
    unsigned depth;
} DebugReader;

#define EACH_CHILD(child, parent)                                                                  \
    for (int more_ = dwarf_child(parent, &(child)); more_ == 0;                                    \
         more_ = dwarf_siblingof(&(child), &(child)))

static uint64_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

// False for void.
static bool find_type(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

// The type that `die` has, or NULL if it is of a kind that cannot be passed.
static const Type *type_of(DebugReader *r, Dwarf_Die *die);

static const Type *read_base(DebugReader *r, Dwarf_Die *die) {
    TypeTable *types = r->b->types;
    unsigned size = number_of(die, DW_AT_byte_size);
    switch (number_of(die, DW_AT_encoding)) {
    case DW_ATE_boolean: return type_bool(types);
    case DW_ATE_float: return size >= 4 ? type_float(types, size) : NULL;
    case DW_ATE_complex_float:
        return size <= 16 ? type_array(types, type_float(types, size / 2), 2) : NULL;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return size <= 16 ? type_int(types, size, true) : NULL;
    default: return size && size <= 16 ? type_int(types, size, false) : NULL;
    }
}

static const Type *read_array(DebugReader *r, Dwarf_Die *die) {
    const Type *element = type_of(r, die);
    Dwarf_Word size = 0;
    if (!element || !element->size)
        return NULL;
    dwarf_aggregate_size(die, &size);
    // A vector is checked as the float that is passed in its place, if there is one.
    const Arch *arch = r->b->program->arch;
    if (dwarf_hasattr(die, DW_AT_GNU_vector))
        return arch->convention->passes_vectors &&
                       (size == 8 || (size == 16 && arch->model.has_quad))
                   ? type_float(r->b->types, size)
                   : NULL;
    return type_array(r->b->types, element, size / element->size);
}

// Of members that overlap, as in a union, the first stands for all; bit-fields count as bytes.
static const Type *read_struct(DebugReader *r, Dwarf_Die *die) {
    Builder *b = r->b;
    void *key = GSIZE_TO_POINTER(dwarf_dieoffset(die));
    const Type *type = g_hash_table_lookup(r->structs, key);
    if (type)
        return type;
    type = type_struct(b->types, arena_printf(&b->arena, "s%zu", GPOINTER_TO_SIZE(key)));
    g_hash_table_insert(r->structs, key, (void *)type);
    VEC(TypeField) fields = {0};
    uint64_t end = 0;
    Dwarf_Die member;
    EACH_CHILD (member, die) {
        const Type *part = dwarf_tag(&member) == DW_TAG_member ? type_of(r, &member) : NULL;
        uint64_t offset = number_of(&member, DW_AT_data_member_location);
        uint64_t bits = number_of(&member, DW_AT_bit_size), size = part ? part->size : 0;
        if (part && dwarf_hasattr(&member, DW_AT_bit_offset))
            bits = 8 * size - number_of(&member, DW_AT_bit_offset);
        if (part && bits) {
            bits += number_of(&member, DW_AT_data_bit_offset);
            size = (bits + 7) / 8;
        }
        if (size && !bits && offset >= end)
            VEC_PUSH(&b->arena, fields, (TypeField){"m", part, offset});
        else if (size && offset + size > end)
            VEC_PUSH(&b->arena, fields,
                     (TypeField){"m",
                                 type_array(b->types, type_int(b->types, 1, false),
                                            offset + size - MAX(offset, end)),
                                 MAX(offset, end)});
        end = MAX(end, offset + size);
    }
    if (fields.count)
        type_define(b->types, type, fields.at, fields.count, number_of(die, DW_AT_byte_size));
    return type;
}

static const Type *read_type(DebugReader *r, Dwarf_Die *die) {
    TypeTable *types = r->b->types;
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type: return read_base(r, die);
    case DW_TAG_array_type: return read_array(r, die);
    case DW_TAG_structure_type:
    case DW_TAG_union_type: return read_struct(r, die);
    case DW_TAG_pointer_type: {
        const Type *target = type_of(r, die);
        return type_pointer(types, target ? target : type_void(types));
    }
    case DW_TAG_subroutine_type: return type_void(types);
    default: return type_of(r, die); // a typedef, a qualifier or an enumeration
    }
}

static const Type *type_of(DebugReader *r, Dwarf_Die *die) {
    Dwarf_Die type;
    if (!find_type(die, &type))
        return type_void(r->b->types);
    const Type *result = ++r->depth < MAX_DEPTH ? read_type(r, &type) : NULL;
    r->depth--;
    return result;
}

// clang does not record `regparm`.
static TypeCall read_call(Dwarf_Die *function) {
    enum { STDCALL = 0xb1, FASTCALL = 0xb3, THISCALL = 0xb5 };
    switch (number_of(function, DW_AT_calling_convention)) {
    case STDCALL: return (TypeCall){.pops = true};
    case FASTCALL: return (TypeCall){2, true, true};
    case THISCALL: return (TypeCall){1, true, true};
    default: return (TypeCall){0};
    }
}

static const Type *read_prototype(DebugReader *r, Dwarf_Die *function) {
    const Type *result = type_of(r, function);
    VEC(TypeField) parameters = {0};
    bool is_variadic = false;
    Dwarf_Die child;
    EACH_CHILD (child, function) {
        is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        const Type *type = type_of(r, &child);
        if (!type)
            return NULL;
        VEC_PUSH(&r->b->arena, parameters, (TypeField){dwarf_diename(&child), type, 0});
    }
    return result ? type_called(r->b->types,
                                type_function(r->b->types, result, parameters.at, parameters.count,
                                              is_variadic),
                                read_call(function))
                  : NULL;
}

// The one operation of a location, or NULL.
static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool found =
        dwarf_attr(die, name, &attribute) && !dwarf_getlocation(&attribute, &operations, &count);
    return found && count == 1 ? operations : NULL;
}

static bool is_aggregate(Dwarf_Die type) {
    int tag = dwarf_peel_type(&type, &type) ? 0 : dwarf_tag(&type);
    return tag == DW_TAG_array_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// Up to the end of a struct's last member.
static Dwarf_Word data_size(Dwarf_Die type, Dwarf_Word size) {
    Dwarf_Die member, part;
    Dwarf_Word end = 0, length;
    if (dwarf_peel_type(&type, &type) || dwarf_tag(&type) != DW_TAG_structure_type)
        return size;
    EACH_CHILD (member, &type) {
        if (dwarf_hasattr(&member, DW_AT_bit_size) || !find_type(&member, &part) ||
            dwarf_aggregate_size(&part, &length))
            return size;
        end = MAX(end, number_of(&member, DW_AT_data_member_location) + length);
    }
    return MIN(end, size);
}

static void read_slots(DebugReader *r, Dwarf_Die *scope, unsigned frame_register) {
    Builder *b = r->b;
    Dwarf_Die child, type;
    EACH_CHILD (child, scope) {
        if (dwarf_tag(&child) == DW_TAG_lexical_block)
            read_slots(r, &child, frame_register);
        const Dwarf_Op *place = only_operation(&child, DW_AT_location);
        Dwarf_Word size;
        if (!place || !find_type(&child, &type) || dwarf_aggregate_size(&type, &size))
            continue;
        unsigned base =
            place->atom == DW_OP_fbreg ? frame_register : place->atom - (unsigned)DW_OP_breg0;
        if (base == b->target->frame_pointer || base == b->target->stack_pointer)
            VEC_PUSH(&b->arena, b->plan.slots,
                     (Slot){(int32_t)place->number, size, size - data_size(type, size),
                            is_aggregate(type), dwarf_tag(&child) == DW_TAG_formal_parameter,
                            base == b->target->stack_pointer});
    }
}

static void read_function(DebugReader *r, Dwarf_Die *function) {
    Builder *b = r->b;
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(function, DW_AT_linkage_name, &attribute));
    Definition *definition = name ? g_hash_table_lookup(r->definitions, name) : NULL;
    if (!definition && name && *name == '_')
        definition = g_hash_table_lookup(r->definitions, name + 1);
    if (!definition && (name = dwarf_diename(function)))
        definition = g_hash_table_lookup(r->definitions, name);
    const Dwarf_Op *frame = only_operation(function, DW_AT_frame_base);
    if (!definition || !frame)
        return;
    Routine *routine = &b->plan.routines.at[definition->routine];
    routine->slots.first = b->plan.slots.count;
    read_slots(r, function, frame->atom - DW_OP_reg0);
    routine->slots.count = b->plan.slots.count - routine->slots.first;
    if (!definition->original)
        return;
    const VerifyPrototype *given = b->unit->prototypes;
    VerifyPrototype prototype = given ? given[definition->original - b->program->functions.at]
                                      : (VerifyPrototype){.type = read_prototype(r, function)};
    if (prototype.type)
        routine->signature = signature_of(b, prototype);
    // Within a file, C may pass the room for a result as any other pointer, which is not popped.
    routine->signature.is_private |= given && b->plan.convention.pops_result_address &&
                                     !definition->original->exported &&
                                     definition->original->pops == b->plan.model.pointer_size;
    definition->has_signature = routine->signature.known;
    definition->type = prototype.type;
}

// libdw reads only ELF, so the sections get an ELF file of their own.
static GByteArray *wrap_sections(const Object *object) {
    enum { COUNT = DEBUG_COUNT + 2 };
    struct {
        Elf64_Ehdr header;
        Elf64_Shdr sections[COUNT];
        char names[16 * COUNT];
    } head = {.header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_version = EV_CURRENT,
                         .e_shoff = sizeof head.header,
                         .e_ehsize = sizeof head.header,
                         .e_shentsize = sizeof *head.sections,
                         .e_shnum = COUNT,
                         .e_shstrndx = COUNT - 1}};
    head.sections[COUNT - 1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                            .sh_offset = head.names - (char *)&head,
                                            .sh_size = sizeof head.names};
    GByteArray *file = g_byte_array_set_size(g_byte_array_new(), sizeof head);
    for (size_t i = 0; i < DEBUG_COUNT; i++) {
        size_t size = reader_left(&object->debug[i]), name = 16 * (i + 1);
        g_snprintf(head.names + name, 16, ".%s", object_debug_names[i]);
        head.sections[i + 1] =
            (Elf64_Shdr){name, SHT_PROGBITS, .sh_offset = file->len, .sh_size = size};
        g_byte_array_append(file, object->debug[i].at, size);
    }
    memcpy(file->data, &head, sizeof head);
    return file;
}

void debug_read(Builder *b, const Object *object) {
    g_autoptr(GHashTable) definitions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) structs = g_hash_table_new(NULL, NULL);
    DebugReader r = {b, definitions, structs, 0};
    VEC_EACH (definition, b->definitions)
        g_hash_table_insert(definitions, (void *)definition->name, definition);
    g_autoptr(GByteArray) file = wrap_sections(object);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file->data, file->len);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_Die top, child;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;)
        EACH_CHILD (child, &top)
            if (dwarf_tag(&child) == DW_TAG_subprogram)
                read_function(&r, &child);
    dwarf_end(dwarf);
    elf_end(elf);
}
