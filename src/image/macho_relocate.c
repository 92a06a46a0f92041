// Applies a Mach-O object's relocations as a linker would. Its sections already have addresses, all
// moved by one bias, so a field that names a section holds the right distance as it is.
#include "image/macho_loader.h"

enum { UNSIGNED = 0 };
enum { X86_BRANCH = 2, X86_SLOT_LOAD, X86_SLOT, X86_SUBTRACTOR, X86_THREAD = 9 };
enum {
    ARM64_SUBTRACTOR = 1,
    ARM64_BRANCH,
    ARM64_PAGE,
    ARM64_IN_PAGE,
    ARM64_SLOT_PAGE,
    ARM64_TO_SLOT = 7,
    ARM64_THREAD_IN_PAGE = 9,
    ARM64_ADDEND,
    ARM64_SIGNED_POINTER,
};

typedef struct {
    uint64_t place;
    uint32_t index; // of a symbol, or else of a section
    uint8_t type, size;
    bool relative, names_symbol;
} Relocation;

// What one relocation leaves for the next, which is at the same place.
typedef struct {
    uint64_t addend;
    bool is_difference;
} Pending;

static Relocation read_relocation(const MachoLoader *l, const MachoSection *section, Reader *r) {
    uint64_t place = section->address + l->bias + reader_unsigned(r, 4);
    uint32_t info = reader_unsigned(r, 4);
    return (Relocation){place,          info & 0xffffff, info >> 28, 1 << (info >> 25 & 3),
                        info >> 24 & 1, info >> 27 & 1};
}

static uint64_t slot_for(MachoLoader *l, MachoTarget *target) {
    if (!target->slot) {
        target->slot = builder_add_slots(&l->b, "__got", 8);
        builder_put_pointer(&l->b, target->slot, 8, target->address);
    }
    return target->slot;
}

static bool apply(MachoLoader *l, Relocation r, Pending *pending) {
    Builder *b = &l->b;
    bool x86 = l->image->machine == MACHINE_X86_64;
    MachoTarget section = {.address = l->bias};
    MachoTarget *target = r.names_symbol ? &l->targets.at[r.index] : &section;
    Pending before = *pending;
    *pending = (Pending){0};
    uint64_t field = 0;
    image_read(l->image, r.place, r.size, &field);
    bool via_slot = x86 ? r.type == X86_SLOT_LOAD || r.type == X86_SLOT || r.type == X86_THREAD
                        : r.type >= ARM64_SLOT_PAGE && r.type <= ARM64_THREAD_IN_PAGE;
    uint64_t value = (via_slot ? slot_for(l, target) : target->address) + before.addend;
    if (r.type == (x86 ? X86_SUBTRACTOR : ARM64_SUBTRACTOR))
        *pending = (Pending){-value, true};
    else if (r.type == UNSIGNED && before.is_difference)
        builder_put(b, r.place, r.size, value + field);
    else if (r.type == UNSIGNED)
        builder_put_pointer(b, r.place, r.size, value + field);
    else if (r.type > (x86 ? X86_THREAD : ARM64_SIGNED_POINTER))
        return false;
    else if (x86)
        builder_put(b, r.place, r.size, r.names_symbol ? value + field - r.place - 4 : field);
    else if (r.type == ARM64_ADDEND)
        pending->addend = (uint64_t)bits_signed(r.index, 3);
    else if (r.type == ARM64_TO_SLOT)
        builder_put(b, r.place, r.size, value - (r.relative ? r.place : 0));
    else if (r.type == ARM64_SIGNED_POINTER)
        builder_put_pointer(b, r.place, 8, value + bits_signed(field, 4));
    else
        builder_put_arm64(b, r.place, value);
    return true;
}

static Reader relocations_of(const MachoLoader *l, const MachoSection *section) {
    bool loaded = !macho_is_debug(section) && l->image->machine != MACHINE_OTHER;
    return builder_file(&l->b, section->relocations,
                        loaded ? 8 * (uint64_t)section->relocation_count : 0);
}

// Imports have no types, but one that is branched to is a function.
static bool check_relocations(MachoLoader *l, const MachoSection *section) {
    Reader r = relocations_of(l, section);
    if (r.failed || !macho_spend(l, reader_left(&r)))
        return false;
    while (reader_left(&r)) {
        Relocation relocation = read_relocation(l, section, &r);
        if (!relocation.names_symbol)
            continue;
        if (relocation.index >= l->targets.count)
            return false;
        uint32_t symbol = l->targets.at[relocation.index].symbol;
        if (symbol && relocation.type == X86_BRANCH) // and ARM64_BRANCH
            l->image->symbols.at[symbol - 1].kind = SYMBOL_FUNCTION;
    }
    return true;
}

bool macho_relocate(MachoLoader *l, GError **error) {
    VEC_EACH (section, l->file->sections)
        if (!check_relocations(l, section))
            return error_set(error, "is a damaged Mach-O file (its relocations); get a sound copy");
    builder_place_imports(&l->b);
    VEC_EACH (target, l->targets)
        if (target->symbol)
            target->address = l->image->symbols.at[target->symbol - 1].address;
    VEC_EACH (section, l->file->sections) {
        Pending pending = {0};
        for (Reader r = relocations_of(l, section); reader_left(&r);) {
            Relocation relocation = read_relocation(l, section, &r);
            if (!apply(l, relocation, &pending))
                return error_set(error,
                                 "uses relocation type %u, which Assay cannot apply; link it and "
                                 "give the result",
                                 relocation.type);
        }
    }
    return true;
}
