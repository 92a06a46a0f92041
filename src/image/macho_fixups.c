// Does what Apple's loader does to a linked file's pointers. There have been three ways to ask:
// relocations, then small programs of opcodes, and now chains that run through the words
// themselves.
#include "image/macho_loader.h"

enum {
    REBASE_DONE,
    REBASE_TYPE,
    REBASE_SEGMENT,
    REBASE_ADD,
    REBASE_ADD_WORDS,
    REBASE_FEW,
    REBASE_MANY,
    REBASE_ONE_ADD,
    REBASE_MANY_SKIPPING,
};

enum {
    BIND_DONE,
    BIND_SMALL_ORDINAL,
    BIND_ORDINAL,
    BIND_SPECIAL_ORDINAL,
    BIND_SYMBOL,
    BIND_TYPE,
    BIND_ADDEND,
    BIND_SEGMENT,
    BIND_ADD,
    BIND_ONE,
    BIND_ONE_ADD,
    BIND_ONE_ADD_WORDS,
    BIND_MANY_SKIPPING,
};

enum {
    CHAIN_ARM64E = 1,
    CHAIN_64 = 2,
    CHAIN_64_OFFSET = 6,
    CHAIN_ARM64E_KERNEL = 7,
    CHAIN_ARM64E_USER = 9,
    CHAIN_ARM64E_USER_24 = 12,
    NO_CHAIN = 0xffff,
    FIXUP_COST = 16,
};

static uint64_t segment_address(const MachoLoader *l, unsigned index, Reader *r) {
    r->failed |= index >= l->file->segments.count;
    return r->failed ? 0 : l->file->segments.at[index].address;
}

static void rebase(MachoLoader *l, uint64_t *place, uint64_t count, uint64_t skip) {
    unsigned word = l->image->pointer_size;
    for (; count && macho_spend(l, FIXUP_COST); count--, *place += word + skip)
        VEC_PUSH(&l->b.scratch, l->rebased, *place);
}

static bool run_rebases(MachoLoader *l, Reader r) {
    uint64_t place = 0;
    while (reader_left(&r) && !r.failed && l->budget) {
        unsigned byte = reader_unsigned(&r, 1), opcode = byte >> 4, small = byte & 15;
        bool has_operand =
            opcode >= REBASE_SEGMENT && opcode != REBASE_ADD_WORDS && opcode != REBASE_FEW;
        uint64_t operand = has_operand ? reader_leb128(&r, false) : 0;
        switch (opcode) {
        case REBASE_DONE: return true;
        case REBASE_TYPE: break;
        case REBASE_SEGMENT: place = segment_address(l, small, &r) + operand; break;
        case REBASE_ADD: place += operand; break;
        case REBASE_ADD_WORDS: place += small * l->image->pointer_size; break;
        case REBASE_FEW: rebase(l, &place, small, 0); break;
        case REBASE_MANY: rebase(l, &place, operand, 0); break;
        case REBASE_ONE_ADD: rebase(l, &place, 1, operand); break;
        case REBASE_MANY_SKIPPING: rebase(l, &place, operand, reader_leb128(&r, false)); break;
        default: return false;
        }
    }
    return !r.failed && l->budget;
}

typedef struct {
    const char *name;
    int64_t ordinal;
    uint64_t place, addend;
    bool weak, lazy;
} Binder;

static void bind(MachoLoader *l, Binder *b, uint64_t count, uint64_t skip) {
    if (!b->name)
        return;
    uint32_t symbol = macho_symbol(l, b->name, b->ordinal, b->weak);
    if (b->lazy && l->image->symbols.at[symbol].imported)
        l->image->symbols.at[symbol].kind = SYMBOL_FUNCTION;
    for (; count && macho_spend(l, FIXUP_COST); count--, b->place += l->image->pointer_size + skip)
        VEC_PUSH(&l->b.scratch, l->b.bindings, (Binding){b->place, b->addend, symbol});
}

// The lazy program is many small ones, each with its own end.
static bool run_binds(MachoLoader *l, Reader r, bool lazy) {
    Binder b = {.lazy = lazy};
    while (reader_left(&r) && !r.failed && l->budget) {
        unsigned byte = reader_unsigned(&r, 1), opcode = byte >> 4, small = byte & 15;
        bool has_operand = opcode == BIND_ORDINAL || (opcode >= BIND_ADDEND && opcode != BIND_ONE &&
                                                      opcode != BIND_ONE_ADD_WORDS);
        uint64_t operand = has_operand ? reader_leb128(&r, opcode == BIND_ADDEND) : 0;
        switch (opcode) {
        case BIND_DONE:
            if (!lazy)
                return true;
            break;
        case BIND_SMALL_ORDINAL: b.ordinal = small; break;
        case BIND_ORDINAL: b.ordinal = (int64_t)operand; break;
        case BIND_SPECIAL_ORDINAL: b.ordinal = 0; break;
        case BIND_SYMBOL:
            b.name = reader_name(&r);
            b.weak = small & 1;
            break;
        case BIND_TYPE: break;
        case BIND_ADDEND: b.addend = operand; break;
        case BIND_SEGMENT: b.place = segment_address(l, small, &r) + operand; break;
        case BIND_ADD: b.place += operand; break;
        case BIND_ONE: bind(l, &b, 1, 0); break;
        case BIND_ONE_ADD: bind(l, &b, 1, operand); break;
        case BIND_ONE_ADD_WORDS: bind(l, &b, 1, small * l->image->pointer_size); break;
        case BIND_MANY_SKIPPING: bind(l, &b, operand, reader_leb128(&r, false)); break;
        default: return false;
        }
    }
    return !r.failed && l->budget;
}

typedef VEC(Binding) Bindings;

static uint64_t field(uint64_t word, unsigned first, unsigned count) {
    return word >> first & (((uint64_t)1 << count) - 1);
}

// The symbols that chains name by index.
static bool read_chain_imports(MachoLoader *l, Reader header, Bindings *imports) {
    Reader r = reader_from(l->chains, reader_unsigned(&header, 4));
    Reader names = reader_from(l->chains, reader_unsigned(&header, 4));
    uint32_t count = reader_unsigned(&header, 4), format = reader_unsigned(&header, 4);
    bool wide = format == 3;
    if (format < 1 || format > 3 || reader_unsigned(&header, 4))
        return false;
    while (count-- && l->budget) {
        uint64_t word = reader_unsigned(&r, wide ? 8 : 4);
        uint64_t addend = format == 1 ? 0 : reader_signed(&r, wide ? 8 : 4);
        unsigned bits = wide ? 16 : 8;
        Reader text = reader_from(names, word >> (wide ? 32 : 9));
        const char *name = reader_name(&text);
        if (!name || r.failed)
            return false;
        // The highest ordinals are the special ones.
        int64_t ordinal = field(word, 0, bits) + 16 > 1u << bits ? 0 : field(word, 0, bits);
        uint32_t symbol = macho_symbol(l, name, ordinal, field(word, bits, 1));
        VEC_PUSH(&l->b.scratch, *imports, (Binding){.addend = addend, .symbol = symbol});
    }
    return true;
}

// Each word says what it is to hold, and how far on the next one is.
static bool follow_chain(MachoLoader *l, const Bindings *imports, unsigned format, uint64_t place) {
    bool plain = format == CHAIN_64 || format == CHAIN_64_OFFSET;
    if (!plain && format != CHAIN_ARM64E && format != CHAIN_ARM64E_KERNEL &&
        format != CHAIN_ARM64E_USER && format != CHAIN_ARM64E_USER_24)
        return false;
    for (uint64_t word; macho_spend(l, FIXUP_COST) && image_read(l->image, place, 8, &word);) {
        bool is_signed = !plain && word >> 63;
        if (field(word, plain ? 63 : 62, 1)) {
            uint64_t index = field(word, 0, plain || format == CHAIN_ARM64E_USER_24 ? 24 : 16);
            if (index >= imports->count)
                return false;
            Binding binding = imports->at[index];
            binding.place = place;
            binding.addend += plain       ? field(word, 24, 8)
                              : is_signed ? 0
                                          : (field(word, 32, 19) ^ 1 << 18) - (1 << 18);
            VEC_PUSH(&l->b.scratch, l->b.bindings, binding);
        } else {
            unsigned bits = is_signed ? 32 : plain ? 36 : 43;
            bool is_offset = is_signed || (format != CHAIN_64 && format != CHAIN_ARM64E);
            // The top byte of a pointer may be a tag.
            uint64_t tag = is_signed ? 0 : field(word, bits, 8) << 56;
            builder_put_pointer(&l->b, place, 8,
                                (field(word, 0, bits) + (is_offset ? l->base : 0)) | tag);
        }
        uint64_t next = field(word, 51, plain ? 12 : 11);
        if (!next)
            return true;
        place += next * (plain || format == CHAIN_ARM64E_KERNEL ? 4 : 8);
    }
    return false;
}

// A chain starts in each page of each segment.
static bool read_chains(MachoLoader *l) {
    Reader header = reader_from(l->chains, 4);
    Reader all = reader_from(l->chains, reader_unsigned(&header, 4)), list = all;
    Bindings imports = {0};
    bool sound = read_chain_imports(l, header, &imports);
    for (uint32_t count = reader_unsigned(&list, 4); count && !list.failed; count--) {
        uint32_t offset = reader_unsigned(&list, 4);
        if (!offset)
            continue;
        Reader r = reader_from(all, (uint64_t)offset + 4);
        unsigned page_size = reader_unsigned(&r, 2), format = reader_unsigned(&r, 2);
        uint64_t page = l->base + reader_unsigned(&r, 8);
        reader_bytes(&r, 4);
        for (unsigned pages = reader_unsigned(&r, 2); pages && macho_spend(l, 1); pages--) {
            unsigned first = reader_unsigned(&r, 2);
            sound &=
                !r.failed && (first == NO_CHAIN || follow_chain(l, &imports, format, page + first));
            page += page_size;
        }
    }
    return sound && !list.failed && l->budget;
}

static void bind_target(MachoLoader *l, uint64_t place, uint32_t index, uint64_t addend) {
    const MachoTarget *target = index < l->targets.count ? &l->targets.at[index] : NULL;
    if (target && target->symbol)
        VEC_PUSH(&l->b.scratch, l->b.bindings, (Binding){place, addend, target->symbol - 1});
    else if (target)
        builder_put_pointer(&l->b, place, l->image->pointer_size, target->address + addend);
}

// Each stub and slot has an entry in the table of indirect symbols.
static void read_indirect(MachoLoader *l, const MachoSection *section) {
    unsigned type = macho_section_type(section), word = l->image->pointer_size;
    bool stubs = type == MACHO_STUBS;
    uint64_t step = stubs ? section->stub_size : word;
    if (!step || (!stubs && (l->has_fixups || (type != MACHO_SLOTS && type != MACHO_LAZY_SLOTS))))
        return;
    Reader r = reader_from(l->indirect, 4 * (uint64_t)section->first_indirect);
    for (uint64_t at = 0; at < section->size && reader_left(&r) && macho_spend(l, 4); at += step) {
        uint32_t index = reader_unsigned(&r, 4);
        uint32_t symbol = index < l->targets.count ? l->targets.at[index].symbol : 0;
        if (stubs && symbol && l->image->symbols.at[symbol - 1].imported)
            l->image->symbols.at[symbol - 1].kind = SYMBOL_FUNCTION;
        else if (!stubs && index >> 31)
            VEC_PUSH(&l->b.scratch, l->rebased, section->address + at);
        else if (!stubs)
            bind_target(l, section->address + at, index, 0);
    }
}

// Those that fill a whole pointer. On x86-64 their places count from the first writable segment.
static void read_relocations(MachoLoader *l, Reader r) {
    enum { FILE_DRIVER = 11 };
    uint64_t base = l->base, addend;
    unsigned word = l->image->pointer_size;
    for (uint32_t i = l->file->segments.count; i--;)
        if (l->file->segments.at[i].access & 2 && l->image->machine == MACHINE_X86_64 &&
            l->file->file_type != FILE_DRIVER)
            base = l->file->segments.at[i].address;
    while (reader_left(&r) >= 8) {
        uint64_t place = base + reader_signed(&r, 4), info = reader_unsigned(&r, 4);
        if (info >> 28 || field(info, 24, 1) || 1u << field(info, 25, 2) != word)
            continue;
        if (!field(info, 27, 1))
            VEC_PUSH(&l->b.scratch, l->rebased, place);
        else if (image_read(l->image, place, word, &addend))
            bind_target(l, place, field(info, 0, 24), addend);
    }
}

void macho_read_fixups(MachoLoader *l) {
    VEC_EACH (section, l->file->sections)
        read_indirect(l, section);
    read_relocations(l, l->external_relocations);
    read_relocations(l, l->local_relocations);
    bool sound = run_rebases(l, l->rebases);
    sound &= run_binds(l, l->binds, false);
    sound &= run_binds(l, l->lazy_binds, true);
    sound &= run_binds(l, l->weak_binds, false);
    sound &= !reader_left(&l->chains) || read_chains(l);
    if (!sound)
        image_add_problem(l->image,
                          "its fixups are damaged, or of a kind that Assay does not read");
    builder_place_imports(&l->b);
    // A lazy slot is rebased and then bound, so these are read after that.
    VEC_EACH (place, l->rebased)
        builder_keep_pointer(&l->b, *place, l->image->pointer_size);
}
