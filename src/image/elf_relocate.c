// Applies relocations as a linker and the dynamic loader would, by the rules of elf_machine.c, and
// records the pointers.
#include "image/elf_loader.h"

#include "base/bits.h"

enum { MODULE = 1 }; // what image_thread_address expects in a descriptor

bool elf_relocation(Elf_Data *table, int index, ElfRelocation *relocation) {
    GElf_Rela rela = {0};
    GElf_Rel rel;
    bool has_addend = table && table->d_type == ELF_T_RELA;
    if (!has_addend && gelf_getrel(table, index, &rel))
        rela = (GElf_Rela){rel.r_offset, rel.r_info, 0};
    else if (!has_addend || !gelf_getrela(table, index, &rela))
        return false;
    *relocation = (ElfRelocation){rela.r_offset, (uint64_t)rela.r_addend, GELF_R_TYPE(rela.r_info),
                                  GELF_R_SYM(rela.r_info), has_addend};
    return true;
}

Elf_Data *elf_relocations(const ElfSection *section) {
    uint32_t type = section->header.sh_type;
    return type == SHT_REL || type == SHT_RELA ? elf_getdata(section->scn, NULL) : NULL;
}

static void put_address(ElfLoader *loader, uint64_t place, const ElfTarget *target,
                        uint64_t addend) {
    unsigned word = loader->image->pointer_size;
    if (target->absolute)
        builder_put(&loader->b, place, word, target->address + addend);
    else
        builder_put_pointer(&loader->b, place, word, target->address + addend);
}

// With no symbol, the addend is an offset in the file's own thread-local data.
static uint64_t thread_address(const ElfLoader *loader, const ElfTarget *target) {
    return target->absolute ? loader->image->index->thread_start : target->address;
}

static void put_descriptor(ElfLoader *loader, uint64_t place, uint64_t address) {
    unsigned word = loader->image->pointer_size;
    builder_put(&loader->b, place, word, MODULE);
    builder_put(&loader->b, place + word, word, address - loader->image->index->thread_start);
}

// The program owns the memory, but a library gives the value, so it is no constant of ours.
static void import_copy(ElfLoader *loader, const ElfTarget *target) {
    Image *image = loader->image;
    const ImageSection *section = image_section(image, target->address);
    if (!section || !target->symbol)
        return;
    g_hash_table_add(loader->copies, (void *)&target->address);
    if (section->constant)
        image_carve(image, target->address, image->symbols.at[target->symbol - 1].size,
                    section->name, SECTION_DATA, false);
}

// Gives `*slot` room in an object's made-up GOT. False if it had some.
static bool add_slot(ElfLoader *loader, uint64_t *slot, unsigned words) {
    if (*slot)
        return false;
    *slot = loader->got.address + loader->got.size;
    loader->got.size += (uint64_t)words * loader->image->pointer_size;
    return true;
}

// What the addend is added to.
static uint64_t find_target(ElfLoader *loader, RelocationTarget kind, ElfTarget *target) {
    const Image *image = loader->image;
    switch (kind) {
    case TO_SYMBOL: return target->address;
    case TO_THREAD: return thread_address(loader, target);
    case TO_GOT: return image->anchor;
    case TO_SLOT:
        if (add_slot(loader, &target->slot, 1))
            put_address(loader, target->slot, target, 0);
        return target->slot;
    case TO_THREAD_SLOT:
        if (add_slot(loader, &target->thread_slot, 1))
            builder_put(&loader->b, target->thread_slot, image->pointer_size,
                        target->address - image->thread_pointer);
        return target->thread_slot;
    case TO_MODULE:
    case TO_DESCRIPTOR:
        // The null symbol stands for the start of the thread-local data.
        target = kind == TO_MODULE && loader->targets.count ? loader->targets.at : target;
        if (add_slot(loader, &target->descriptor, 2))
            put_descriptor(loader, target->descriptor, thread_address(loader, target));
        return target->descriptor;
    default: return 0;
    }
}

static uint64_t distance(const Image *image, RelocationOrigin origin, uint64_t place,
                         uint64_t address) {
    const uint64_t page = ~(uint64_t)0xfff;
    switch (origin) {
    case FROM_PLACE: return address - place;
    case FROM_PAGE: return (address & page) - (place & page);
    case FROM_GOT:
    case FROM_GOT_IF_BASED: return address - image->anchor;
    case FROM_GOT_PAGE: return address - (image->anchor & page);
    case FROM_THREAD_POINTER: return address - image->thread_pointer;
    case BACK_FROM_THREAD_POINTER: return image->thread_pointer - address;
    case FROM_THREAD_START: return address - image->index->thread_start;
    default: return address;
    }
}

static RelocationOrigin origin_of(const Image *image, const RelocationRule *rule, uint64_t place) {
    uint64_t mod_rm;
    bool has_no_base = rule->origin == FROM_GOT_IF_BASED &&
                       image_read(image, place - 1, 1, &mod_rm) && (mod_rm & 0xc7) == 5;
    return has_no_base ? FROM_ZERO : rule->origin;
}

static void fill(ElfLoader *loader, RelocationTarget kind, const ElfRelocation *relocation,
                 const ElfTarget *target) {
    const Image *image = loader->image;
    uint64_t place = relocation->offset, addend = relocation->addend;
    if (kind == FILL_COPY) {
        import_copy(loader, target);
        return;
    }
    if (kind == FILL_DESCRIPTOR && !relocation->has_addend)
        image_read(image, place + image->pointer_size, image->pointer_size, &addend);
    if (kind == FILL_DESCRIPTOR)
        put_descriptor(loader, place, thread_address(loader, target) + addend);
    else if (kind == FILL_MODULE)
        builder_put(&loader->b, place, image->pointer_size, MODULE);
    else
        put_address(loader, place, target, addend);
    VEC_PUSH(&loader->b.scratch, loader->slots, place);
}

static void store(ElfLoader *loader, const RelocationRule *rule, const ElfRelocation *relocation,
                  ElfTarget *target) {
    Image *image = loader->image;
    const RelocationField *field = rule->field;
    uint64_t place = relocation->offset, from = place, word;
    if (!image_read(image, place, field->size, &word)) {
        image_add_problem(image, "a relocation lies outside its section");
        return;
    }
    if (field->branch && elf_replace_thunk(loader, place, target))
        return;
    uint64_t addend = relocation->has_addend ? relocation->addend : field_read(field, word);
    RelocationOrigin origin = origin_of(image, rule, place);
    uint64_t address = field->branch > BRANCH_PLAIN
                           ? elf_arm_branch(loader, field->branch, target, &from, &word)
                           : find_target(loader, rule->target, target);
    address += origin == BACK_FROM_THREAD_POINTER ? -addend : addend;
    address &= bits_mask(image->pointer_size);
    uint64_t value = distance(image, origin, from, address);
    word = field_write(field, word, value);
    if (field->branch && (field_read(field, word) ^ value) & bits_mask(image->pointer_size) & ~3ULL)
        image_add_problem(image, "a branch does not reach its target");
    bool is_number = rule->target == TO_SYMBOL && target->absolute && !target->is_got;
    if (builder_put(&loader->b, place, field->size, word) && origin == FROM_ZERO && !is_number &&
        !field->is_partial)
        VEC_PUSH(&image->arena, image->pointers, (ImagePointer){place, address, field->size});
    if (rule->target == TO_RESOLVER)
        VEC_PUSH(&loader->b.scratch, loader->resolvers, address);
    if (rule->target == TO_THREAD && image->kind != IMAGE_OBJECT)
        VEC_PUSH(&loader->b.scratch, loader->slots, place);
}

void elf_apply(ElfLoader *loader, const ElfRelocation *relocation) {
    ElfTarget none = {.absolute = true};
    bool known = relocation->symbol < loader->targets.count;
    ElfTarget *target = known ? &loader->targets.at[relocation->symbol] : &none;
    const RelocationRule *rule = elf_rule(loader->machine, relocation->type);
    if (!rule)
        image_add_problem(loader->image, "its relocations of type %u were not applied",
                          relocation->type);
    else if (!known && relocation->symbol)
        image_add_problem(loader->image, "a relocation names a symbol that it does not have");
    else if (rule->target >= FILL_SLOT)
        fill(loader, rule->target, relocation, target);
    else if (rule->target != TO_NOTHING)
        store(loader, rule, relocation, target);
}

static void relocate_section(ElfLoader *loader, const ElfSection *relocations) {
    uint32_t target = relocations->header.sh_info;
    if (target < loader->sections.count && !loader->sections.at[target].address)
        return;
    Elf_Data *table = target < loader->sections.count ? elf_relocations(relocations) : NULL;
    if (!table)
        image_add_problem(loader->image, "its relocations in %s are damaged", relocations->name);
    ElfRelocation relocation;
    for (int i = 0; elf_relocation(table, i, &relocation); i++) {
        relocation.offset += loader->sections.at[target].address;
        elf_apply(loader, &relocation);
    }
}

// Cuts a made-up section to the part that was used.
static void trim(Image *image, ImageRange used) {
    ImageSection *section =
        used.address ? (ImageSection *)image_section(image, used.address) : NULL;
    if (!section)
        return;
    section->size = MIN(section->size, used.size);
    if (!used.size) {
        size_t after = --image->sections.count - (size_t)(section - image->sections.at);
        memmove(section, section + 1, after * sizeof *section);
    }
}

void elf_relocate(ElfLoader *loader) {
    Image *image = loader->image;
    loader->copies = g_hash_table_new(g_int64_hash, g_int64_equal);
    if (image->kind != IMAGE_OBJECT) {
        elf_relocate_linked(loader);
    } else {
        // Code takes the address of a GOT that may have no slots.
        loader->got.size = image->index->member ? 0 : image->pointer_size;
        VEC_EACH (section, loader->sections)
            if (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL)
                relocate_section(loader, section);
        trim(image, loader->got);
        trim(image, loader->veneers);
    }
    g_hash_table_unref(loader->copies);
}
