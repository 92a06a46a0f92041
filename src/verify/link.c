// Links the compiled C into the file's address space. Each function and object has a section of its
// own, so an object that the file has too is simply given the file's address.
#include "verify/builder.h"

enum { IMPORT_ROOM = 1 << 16, GHIDRA_BASE = 0x100000, MAX_OBJECTS = 1 << 30 };
// A symbol's slot is a veneer, and then its address.
enum { SLOT_SIZE = 16, SLOT_ADDRESS = 8 };

typedef struct {
    ObjectSection is;
    uint64_t address;
    uint32_t bytes;    // of the plan's copy
    const char *name;  // of the object or function that it holds
    uint64_t original; // the file's address of that, or 0
    bool is_external, has_pointers;
    const char *wrong_object;
    Addresses named; // the file's functions that it mentions
} Section;

typedef struct {
    ObjectSymbol is;
    Section *section; // NULL if it is undefined
    uint64_t address; // of an undefined one, once it is known
} Symbol;

typedef struct {
    Section *from, *to;
} Use;

typedef struct {
    Builder *b;
    const Image *image;
    VEC(Section) sections;
    VEC(Symbol) symbols;
    VEC(Use) uses;
    GHashTable *functions; // the file's, by name
    uint64_t slots;
    uint32_t slot_bytes;
} Linker;

static bool is_code(const Section *section) {
    return section->is.is_code;
}

// Whether its bytes are the file's own, rather than a copy.
static bool is_shared(const Section *section) {
    return section->original && !is_code(section);
}

static void take_object(Linker *l, const Object *object) {
    Arena *arena = &l->b->arena;
    VEC_EACH (section, object->sections)
        VEC_PUSH(arena, l->sections, (Section){.is = *section});
    VEC_EACH (symbol, object->symbols) {
        bool is_defined = symbol->section && symbol->section < l->sections.count;
        VEC_PUSH(arena, l->symbols,
                 (Symbol){*symbol, is_defined ? &l->sections.at[symbol->section] : NULL, 0});
    }
}

// Decompilers put addresses in names: fn_1139, FUN_00101139, DAT_00104010.
static uint64_t address_in_name(Linker *l, const char *name) {
    const char *digits = strrchr(name, '_');
    uint64_t address;
    if (!digits || strlen(++digits) < 4 ||
        !g_ascii_string_to_unsigned(digits, 16, 1, UINT64_MAX, &address, NULL))
        return 0;
    if (*digits == '0' && !l->image->fixed && l->image->kind != IMAGE_OBJECT &&
        address > GHIDRA_BASE)
        address -= GHIDRA_BASE;
    const ImageSection *section = image_section(l->image, address);
    if (section && section->kind == SECTION_DATA) {
        l->b->shares_all_data |= !section->constant;
        return address;
    }
    address |= program_function_at(l->b->program, address) ? 0 : l->image->mode_bit;
    return program_function_at(l->b->program, address) ? address : 0;
}

// Where the file has what the C calls `name`, or 0.
static uint64_t find_original(Linker *l, const char *name) {
    GHashTable *given = l->b->unit->addresses;
    const Function *function = g_hash_table_lookup(l->functions, name);
    const ImageSymbol *symbol = image_symbol_named(l->image, name);
    if (given && g_hash_table_contains(given, name))
        return GPOINTER_TO_SIZE(g_hash_table_lookup(given, name));
    // Exact C has its own name for a compiler's helper in the file, so this call is clang's.
    if (given && symbol && !symbol->imported && !symbol->exported && g_str_has_prefix(name, "__"))
        return 0;
    if (symbol || function)
        return symbol ? symbol->address : function->address;
    // An assembler's name has the system's prefix, which an ELF object does not add to others.
    if (*name == '_' && l->image->system != SYSTEM_LINUX &&
        (symbol = image_symbol_named(l->image, name + 1)))
        return symbol->address;
    return given ? 0 : address_in_name(l, name);
}

static void bind_definition(Linker *l, const Symbol *symbol) {
    Section *section = symbol->section;
    if (!section || symbol->is.value || section->original || !symbol->is.is_named)
        return;
    uint64_t original = find_original(l, symbol->is.name);
    const ImageSection *home = image_section(l->image, original);
    bool fits = original && home && home->kind != SECTION_CODE && home->kind != SECTION_IMPORTS;
    // Other people's constants are part of what is on trial.
    if (is_code(section))
        fits = program_function_at(l->b->program, original);
    else if (fits && !l->b->unit->exact)
        fits = !home->constant;
    if (fits || !section->name)
        section->name = symbol->is.name;
    section->original = fits ? original : 0;
    section->is_external = symbol->is.is_external;
}

// In a stripped file, one selected function and one external definition must mean each other.
static void bind_only_function(Linker *l) {
    const Program *program = l->b->program;
    const Function *wanted = NULL;
    Section *only = NULL;
    unsigned selected = 0, defined = 0;
    for (uint32_t i = 0; l->b->unit->selected && i < program->functions.count; i++)
        if (l->b->unit->selected[i])
            wanted = &program->functions.at[i], selected++;
    VEC_EACH (section, l->sections)
        if (is_code(section) && section->is_external)
            only = section, defined++;
    if (selected == 1 && defined == 1 && !only->original && !wanted->symbol)
        only->original = wanted->address;
}

static void place_data(Builder *b, Section *section) {
    Region region = {.size = section->is.size,
                     .bytes = section->bytes,
                     .own = true,
                     .character = section->is.character};
    region.kind = section->is.is_writable ? REGION_PRIVATE : REGION_CONSTANT;
    section->address = plan_add_region(b, region);
    if (!section->is.element)
        return;
    // A pool of constants holds many objects.
    region = b->plan.regions.at[--b->plan.regions.count];
    for (uint64_t at = 0; at < section->is.size; at += section->is.element)
        VEC_PUSH(&b->arena, b->plan.regions,
                 (Region){region.address + at, section->is.element, region.bytes + at, region.kind,
                          true, 0});
}

static bool place_sections(Linker *l, GError **error) {
    Builder *b = l->b;
    uint64_t total = 0, size = SLOT_SIZE * (uint64_t)l->symbols.count;
    l->slot_bytes = plan_add_bytes(b, NULL, size);
    l->slots =
        plan_add_region(b, (Region){.size = size, .bytes = l->slot_bytes, .kind = REGION_STUBS});
    // Code comes first, so that its jumps reach the slots.
    for (int code = 1; code >= 0; code--) {
        VEC_EACH (section, l->sections) {
            size = section->is.size;
            if (!size || is_code(section) != code)
                continue;
            if (!is_shared(section) && (total += MIN(size, MAX_OBJECTS)) >= MAX_OBJECTS)
                return error_set(error, "%s: its objects take more than 1 GiB, which is the limit",
                                 b->unit->path);
            if (section->is.contents)
                section->bytes = plan_add_bytes(b, section->is.contents, size);
            if (is_shared(section))
                section->address = section->original + b->plan.bias;
            else if (code)
                section->address = plan_add_region(b, (Region){.size = size,
                                                               .bytes = section->bytes,
                                                               .kind = REGION_CODE,
                                                               .own = true});
            else
                place_data(b, section);
        }
    }
    return true;
}

// The address of a symbol, as `from` sees it.
static uint64_t symbol_address(Linker *l, Symbol *symbol, const Section *from) {
    Builder *b = l->b;
    const Section *section = symbol->section;
    bool is_label = section == from && !symbol->is.is_named;
    if (section && !is_label && section->original && b->unit->exact)
        return section->original + b->plan.bias + symbol->is.value;
    if (section)
        return section->address + symbol->is.value;
    if (symbol->address)
        return symbol->address;
    uint64_t original = find_original(l, symbol->is.name);
    if (original)
        return symbol->address = original + b->plan.bias;
    symbol->address = plan_add_region(b, (Region){.size = IMPORT_ROOM, .kind = REGION_DATA});
    plan_add_import(b, &(ImageSymbol){.name = symbol->is.name}, symbol->address);
    return symbol->address;
}

// What the file has for a pointer in an object that it shares, if that is as good; else `target`.
static uint64_t shared_pointer(Linker *l, uint64_t place, uint64_t target, const Section *to) {
    const Builder *b = l->b;
    uint64_t value = 0;
    image_read(l->image, place - b->plan.bias, l->image->pointer_size, &value);
    const char *text = image_string(l->image, value);
    bool same = program_resolve(b->program, value) == target - b->plan.bias;
    if (to && target - to->address < to->is.size && !is_shared(to))
        same = to->is.character && to->is.contents
                   ? text && g_str_equal(text, to->is.contents + (target - to->address))
                   : !is_code(to) || !to->original || to->original == value;
    return same ? value : target;
}

// The address of the symbol's slot.
static uint64_t fill_slot(Linker *l, uint32_t index, uint64_t address) {
    uint64_t words[] = {l->b->target->veneer, address};
    memcpy(l->b->plan.bytes.at + l->slot_bytes + SLOT_SIZE * (size_t)index, words, sizeof words);
    return l->slots + SLOT_SIZE * (uint64_t)index;
}

static void note_use(Linker *l, Section *from, const Symbol *symbol, uint64_t address) {
    Builder *b = l->b;
    from->has_pointers = true;
    if (symbol->section && (!is_code(symbol->section) || !b->unit->exact))
        VEC_PUSH(&b->arena, l->uses, (Use){from, symbol->section});
    if (program_function_at(b->program, address - b->plan.bias))
        VEC_PUSH(&b->arena, from->named, address);
}

static bool relocate(Linker *l, Section *section, const ObjectRelocation *relocation) {
    Builder *b = l->b;
    const Relocation *how = target_relocation(b->target, relocation->type);
    unsigned word = l->image->pointer_size;
    if (!how || relocation->symbol >= l->symbols.count || relocation->offset >= section->is.size ||
        (how->field == LINK_WORD ? word : 4) > section->is.size - relocation->offset)
        return false;
    Symbol *symbol = &l->symbols.at[relocation->symbol];
    uint64_t place = section->address + relocation->offset,
             address = symbol_address(l, symbol, section);
    note_use(l, section, symbol, address);
    if (how->route != LINK_DIRECT)
        address = fill_slot(l, relocation->symbol, address) +
                  (how->route == LINK_SLOT ? SLOT_ADDRESS : 0);
    uint8_t *field = b->plan.bytes.at + section->bytes + relocation->offset;
    address += relocation->addend + (relocation->adds_field ? target_addend(how, field) : 0);
    if (how->field == LINK_WORD && is_shared(section))
        address = shared_pointer(l, place, address, symbol->section);
    return target_patch(how, field, place, address, word);
}

static bool relocate_all(Linker *l, const Object *object, GError **error) {
    VEC_EACH (relocation, object->relocations) {
        Section *section =
            &l->sections.at[relocation->section < l->sections.count ? relocation->section : 0];
        if (section->bytes && !relocate(l, section, relocation))
            return error_set(error, "%s: cannot apply a relocation of type %u in %s",
                             l->b->unit->path, relocation->type,
                             section->name ? section->name : "its data");
    }
    return true;
}

// Runs use the file's copy of a shared object, so they cannot show a wrong initialiser.
static void check_initialisers(Linker *l) {
    VEC_EACH (section, l->sections) {
        if (!is_shared(section))
            continue;
        const ImageSection *home = image_section(l->image, section->original);
        const ImageSymbol *symbol = image_symbol_at(l->image, section->original);
        uint64_t offset = section->original - home->address;
        uint64_t size = MIN(section->is.size, home->size - offset);
        if (symbol && symbol->size && !l->b->unit->exact)
            size = MIN(size, symbol->size);
        GHashTable *extents = l->b->unit->extents;
        const ByteRange *own =
            extents && section->name ? g_hash_table_lookup(extents, section->name) : NULL;
        uint64_t first = own ? own->address - section->original : 0;
        size = own ? MIN(size, first + own->size) : size;
        for (uint64_t i = first; (section->bytes || home->bytes) && i < size; i++)
            if ((section->bytes ? l->b->plan.bytes.at[section->bytes + i] : 0) !=
                (home->bytes ? home->bytes[offset + i] : 0))
                section->wrong_object = section->name;
    }
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (use, l->uses) {
            if (use->from->wrong_object || !use->to->wrong_object)
                continue;
            use->from->wrong_object = use->to->wrong_object;
            changed = true;
        }
    }
}

static void add_definitions(Linker *l) {
    Builder *b = l->b;
    VEC_EACH (section, l->sections) {
        if (section->name && section->is.is_writable && !section->original &&
            !section->has_pointers)
            VEC_PUSH(&b->arena, b->variables, section->name);
        if (!is_code(section) || !section->name || !section->address)
            continue;
        const Function *original =
            section->original ? program_function_at(b->program, section->original) : NULL;
        VEC_PUSH(&b->arena, b->definitions,
                 (Definition){.name = section->name,
                              .routine = b->plan.routines.count,
                              .address = section->address,
                              .original = original,
                              .wrong_object = section->wrong_object,
                              .is_external = section->is_external});
        VEC_PUSH(&b->arena, b->plan.routines,
                 (Routine){.address = section->address,
                           .kind = ROUTINE_CANDIDATE,
                           .twin = original ? original->address + b->plan.bias : 0,
                           .uses = {b->plan.uses.count, section->named.count},
                           .name = plan_add_name(b, section->name)});
        VEC_EACH (address, section->named)
            VEC_PUSH(&b->arena, b->plan.uses, *address);
    }
}

bool link_object(Builder *b, const Object *object, GError **error) {
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (function, b->program->functions)
        g_hash_table_insert(functions, (void *)function->name, function);
    Linker l = {.b = b, .image = b->program->image, .functions = functions};
    take_object(&l, object);
    VEC_EACH (symbol, l.symbols)
        bind_definition(&l, symbol);
    bind_only_function(&l);
    bool linked = place_sections(&l, error) && relocate_all(&l, object, error);
    if (linked) {
        check_initialisers(&l);
        add_definitions(&l);
    }
    return linked;
}
