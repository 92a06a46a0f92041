#include "scan/managed/debug.h"

#include "program/known/debug_types.h"
#include "scan/language.h"
#include "scan/managed/compiler.h"

enum { DEEPEST_SCOPE = 64 };

typedef struct {
    const Unit *unit;
    const char *folder; // that the compiler ran in
    Description *descriptions;
    Arena *arena;
} Reading;

Language language_of(const Image *image) {
    ImageDebug *debug = image->kind == IMAGE_OBJECT && image->machine == MACHINE_X86_64 &&
                                image->system == SYSTEM_LINUX
                            ? image_debug_open(image)
                            : NULL;
    Dwarf_CU *first = NULL;
    Dwarf_Die root = {0};
    if (!debug)
        return LANGUAGE_C;
    dwarf_get_units(image_debug_dwarf(debug), NULL, &first, NULL, NULL, &root, NULL);
    int code = root.addr ? dwarf_srclang(&root) : 0;
    image_debug_close(debug);
    return code == DW_LANG_Rust    ? LANGUAGE_RUST
           : code == DW_LANG_Swift ? LANGUAGE_SWIFT
                                   : LANGUAGE_C;
}

static const char *name_of(const Reading *r, Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    return arena_printf(r->arena, "%s", name ? name : "");
}

// Cargo compiles a workspace from its root, and all else by absolute paths.
static bool is_own(const Reading *r, Dwarf_Die *die) {
    const char *file = dwarf_decl_file(die);
    if (!file || path_language(file) != r->unit->language)
        return false;
    if (r->unit->language == LANGUAGE_SWIFT)
        return !dwarf_hasattr_integrate(die, DW_AT_artificial) &&
               !dwarf_hasattr(die, DW_AT_trampoline);
    file = *file == '/' ? file : arena_printf(r->arena, "%s/%s", r->folder, file);
    return path_is_within(file, r->folder) && !path_is_system(file) &&
           !path_is_within(file, path_absolute(r->arena, "vendor", r->folder));
}

// The parameter that the first block keeps at this place of the frame, perhaps by way of others.
static Passing *kept_at(const Routine *routine, int64_t offset, uint32_t before) {
    const IrFunc *f = routine->f;
    for (uint32_t i = before; i-- > 0;) {
        const IrNode *store = &f->nodes[f->blocks.at->pinned.at[i]], *value = &f->nodes[store->b];
        if (store->op != IR_STORE || ir_op(f, store->a) != IR_FRAME ||
            (int64_t)f->nodes[store->a].imm != offset)
            continue;
        if (value->op == IR_LOAD && ir_op(f, value->a) == IR_FRAME)
            return kept_at(routine, (int64_t)f->nodes[value->a].imm, i);
        if (value->op == IR_PARAM && value->imm)
            return &routine->parameters.at[value->imm - 1];
    }
    return NULL;
}

// Places count from the frame pointer, which is one word below the stack pointer at entry.
static Parameter read_parameter(const Reading *r, const Routine *routine, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Op *ops;
    size_t count;
    bool is_placed =
        routine->f &&
        dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &ops, &count) == 0 &&
        count == 1 && ops->atom == DW_OP_fbreg;
    return (Parameter){name_of(r, die), die_follow(die, DW_AT_type, &type) ? name_of(r, &type) : "",
                       is_placed
                           ? kept_at(routine, (int64_t)(ops->number - routine->f->pointer_size),
                                     routine->f->blocks.at->pinned.count)
                           : NULL};
}

static void read_function(const Reading *r, Dwarf_Die *die) {
    Dwarf_Addr address;
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    const Entity *entity = dwarf_lowpc(die, &address) == 0 ? unit_entity(r->unit, address) : NULL;
    if (!entity || !entity->routine)
        return;
    Description *each = &r->descriptions[entity->routine - r->unit->routines.at];
    *each = (Description){
        name_of(r, die), is_own(r, die), dwarf_hasattr_integrate(die, DW_AT_external), 0, {0}};
    if (dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type) &&
        dwarf_aggregate_size(&type, &each->result_size) != 0)
        each->result_size = 0;
    DIE_EACH (child, die)
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            VEC_PUSH(r->arena, each->parameters, read_parameter(r, entity->routine, &child));
}

static void read_scope(const Reading *r, Dwarf_Die *scope, unsigned depth) {
    DIE_EACH (child, scope) {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            read_function(r, &child);
        if (depth < DEEPEST_SCOPE && dwarf_haschildren(&child) > 0)
            read_scope(r, &child, depth + 1);
    }
}

Description *descriptions_read(const Unit *unit, Arena *arena) {
    Reading r = {unit, "/", ARENA_NEW(arena, Description, unit->routines.count), arena};
    ImageDebug *debug = image_debug_open(unit->image);
    Dwarf_CU *next = NULL;
    Dwarf_Die root;
    Dwarf_Attribute attribute;
    while (debug &&
           dwarf_get_units(image_debug_dwarf(debug), next, &next, NULL, NULL, &root, NULL) == 0) {
        const char *folder =
            root.addr ? dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute)) : NULL;
        r.folder = path_absolute(arena, folder ? folder : "/", NULL);
        if (root.addr)
            read_scope(&r, &root, 0);
    }
    if (debug)
        image_debug_close(debug);
    return r.descriptions;
}
