// Reads a PE file's smaller directories: debug data, thread-local data, the load configuration and
// base relocations.
#include "image/pe_loader.h"

enum {
    DEBUG_ENTRY_SIZE = 28,
    MAX_DEBUG_ENTRIES = 64,
    DEBUG_CODEVIEW = 2,
    DEBUG_PARTS = 13,
    MAX_PARTS = 4096,
    RSDS = 0x53445352,
    MAX_CALLBACKS = 256,
    RELOCATION_32 = 3,
    RELOCATION_64 = 10,
};

static void read_codeview(PeFile *pe, Reader r) {
    const uint8_t *guid = reader_unsigned(&r, 4) == RSDS ? reader_bytes(&r, 16) : NULL;
    if (!guid)
        return;
    memcpy(pe->pdb_guid, guid, sizeof pe->pdb_guid);
    pe->pdb_age = reader_unsigned(&r, 4);
    pe->pdb_path = reader_name(&r);
}

static bool is_constant_part(const char *name) {
    static const char *const starts[] = {".rdata", ".CRT$",  ".rtc$",  ".xdata", ".edata",
                                         ".gfids", ".giats", ".00cfg", ".idata$"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(name, starts[i]))
            return true;
    return false;
}

// A file may be linked with its constants before and after its code, in one section. A wrong list
// must not take the entry point with it.
static void part_from_code(PeLoader *l, PeDirectory run) {
    uint64_t address = l->pe->base + run.rva;
    const ImageSection *section = image_section(l->image, address);
    if (section && section->kind == SECTION_CODE &&
        address - section->address + run.size <= section->size &&
        l->image->entry - address >= run.size)
        image_carve(l->image, address, run.size, ".rdata", SECTION_DATA, section->constant);
}

// Microsoft's linker lists the parts that it merged into each section, by their first names.
static void read_parts(PeLoader *l, Reader r) {
    static const char *const tables[] = {
        ".xdata", ".rdata$zzzdbg", ".rdata$voltmd", ".gfids", ".00cfg", ".rdata$sxdata", NULL};
    static const char *const constructors[] = {".CRT$XCC", ".CRT$XCL", ".CRT$XCU", NULL};
    PeDirectory run = {0};
    unsigned parts = 0;
    for (reader_bytes(&r, 4); reader_left(&r) && parts++ < MAX_PARTS;) {
        uint32_t rva = reader_unsigned(&r, 4), size = reader_unsigned(&r, 4);
        const char *name = reader_name(&r);
        if (!name)
            break;
        reader_bytes(&r, -(strlen(name) + 1) % 4);
        if (is_constant_part(name) && image_is_code(l->image, l->pe->base + rva)) {
            run.rva = run.rva ? run.rva : rva;
            run.size = rva + size - run.rva;
        } else {
            part_from_code(l, run);
            run = (PeDirectory){0};
        }
        if (g_strv_contains(tables, name))
            pe_note_table(l, name, rva, size);
        else if (g_strv_contains(constructors, name) && l->image->constructors.count < l->b.size)
            builder_add_list(&l->b, &l->image->constructors, l->pe->base + rva, size);
    }
    part_from_code(l, run);
}

void pe_read_debug_directory(PeLoader *l) {
    const PeDirectory *directory = &l->pe->directories[PE_DEBUG];
    if (!directory->rva)
        return;
    Reader rest = pe_reader(l->pe, directory->rva), r = reader_part(&rest, directory->size);
    if (r.failed || directory->size > MAX_DEBUG_ENTRIES * DEBUG_ENTRY_SIZE) {
        image_add_problem(l->image, "its debug directory is damaged");
        return;
    }
    pe_note_table(l, "debug directory", directory->rva, directory->size);
    while (reader_left(&r) >= DEBUG_ENTRY_SIZE) {
        reader_bytes(&r, 12);
        uint32_t type = reader_unsigned(&r, 4), size = reader_unsigned(&r, 4);
        uint32_t rva = reader_unsigned(&r, 4);
        Reader data = builder_file(&l->b, reader_unsigned(&r, 4), size);
        pe_note_table(l, "debug directory", rva, size);
        if (type == DEBUG_CODEVIEW)
            read_codeview(l->pe, data);
        else if (type == DEBUG_PARTS)
            read_parts(l, data);
    }
}

static void read_callbacks(PeLoader *l, uint64_t address) {
    Image *image = l->image;
    Reader r = image_reader(image, address);
    for (unsigned i = 0; i < MAX_CALLBACKS; i++) {
        uint64_t callback = reader_unsigned(&r, image->pointer_size);
        if (!callback)
            return;
        VEC_PUSH(&image->arena, l->pe->tls_callbacks, callback);
        if (!image_is_code(image, callback))
            continue;
        builder_add_start(&l->b, callback);
        builder_name(&l->b, callback, arena_printf(&image->arena, "tls_callback_%u", i),
                     SYMBOL_FUNCTION, 0);
    }
}

void pe_read_tls(PeLoader *l) {
    uint32_t rva = l->pe->directories[PE_TLS].rva;
    if (!rva)
        return;
    unsigned word = l->image->pointer_size;
    Reader r = pe_reader(l->pe, rva);
    uint64_t start = reader_unsigned(&r, word), end = reader_unsigned(&r, word);
    uint64_t index = reader_unsigned(&r, word), callbacks = reader_unsigned(&r, word);
    uint32_t zeros = reader_unsigned(&r, 4), align = reader_unsigned(&r, 4) >> 20 & 15;
    if (callbacks)
        read_callbacks(l, callbacks);
    if (r.failed || end < start || (end > start && !image_section(l->image, start)) ||
        !image_section(l->image, index)) {
        image_add_problem(l->image, "its table of thread-local data is damaged");
        return;
    }
    l->thread_template = (ImageRange){.address = start, .size = end - start};
    l->thread_zeros = zeros;
    l->thread_align = align ? 1u << (align - 1) : 16;
    l->thread_index = index;
    builder_put(&l->b, index, 4, 0);
    builder_name(&l->b, index, "_tls_index", SYMBOL_OBJECT, 4);
    pe_note_table(l, "thread index", index - l->pe->base, 4);
    pe_note_table(l, "thread directory", rva, 4 * word + 8);
    pe_note_table(l, ".tls", start - l->pe->base, end - start);
}

// A list of functions by RVA, each followed by `extra` bytes.
static void read_function_table(PeLoader *l, const char *name, uint64_t address, uint64_t count,
                                unsigned extra) {
    if (!address || !count)
        return;
    uint64_t size = MIN(count, UINT32_MAX) * (4 + extra);
    Reader rest = image_reader(l->image, address), r = reader_part(&rest, size);
    if (r.failed) {
        image_add_problem(l->image, "its table of %s is damaged", name);
        return;
    }
    pe_note_table(l, name, address - l->pe->base, size);
    for (; reader_left(&r); reader_bytes(&r, extra))
        builder_add_start(&l->b, l->pe->base + reader_unsigned(&r, 4));
}

// Until Windows fills such a slot, it points to a function that checks nothing.
static void name_guard(PeLoader *l, uint64_t slot, const char *name, const char *stand_in) {
    unsigned word = l->image->pointer_size;
    uint64_t target;
    if (!slot || !image_read(l->image, slot, word, &target))
        return;
    builder_name(&l->b, slot, name, SYMBOL_OBJECT, word);
    pe_note_table(l, ".00cfg", slot - l->pe->base, word);
    builder_keep_pointer(&l->b, slot, word);
    if (image_is_code(l->image, target))
        builder_name(&l->b, target, stand_in, SYMBOL_FUNCTION, 0);
}

// Older 64-bit files have no table to say where the cookie is, but it starts with a known value.
static void find_cookie(PeLoader *l) {
    const uint64_t initial = 0x2b992ddfa232;
    VEC_EACH (section, l->image->sections) {
        const uint8_t *found = section->bytes && section->kind == SECTION_DATA && !section->constant
                                   ? memmem(section->bytes, section->size, &initial, sizeof initial)
                                   : NULL;
        if (found)
            builder_name(&l->b, section->address + (found - section->bytes), "__security_cookie",
                         SYMBOL_OBJECT, sizeof initial);
    }
}

// An ARM64X file also holds x64 code, which to an Arm processor is data.
static void read_code_map(PeLoader *l, uint64_t metadata) {
    enum { KIND_BITS = 3, KIND_X64 = 2 };
    Reader r = reader_from(pe_reader(l->pe, metadata - l->pe->base), 4);
    uint32_t rva = reader_unsigned(&r, 4), count = reader_unsigned(&r, 4);
    for (r = pe_reader(l->pe, rva); count-- && reader_left(&r) >= 8;) {
        uint32_t start = reader_unsigned(&r, 4), size = reader_unsigned(&r, 4);
        if ((start & KIND_BITS) == KIND_X64)
            VEC_PUSH(&l->image->arena, l->image->literals,
                     (ImageRange){.address = l->pe->base + (start & ~KIND_BITS), .size = size});
    }
}

void pe_read_load_config(PeLoader *l) {
    PeFile *pe = l->pe;
    uint32_t rva = pe->directories[PE_LOAD_CONFIG].rva;
    if (!rva) {
        find_cookie(l);
        return;
    }
    // It has grown over the years, and starts with its size. Fields past that read as zero.
    unsigned word = l->image->pointer_size;
    Reader rest = pe_reader(pe, rva), r = rest;
    uint32_t size = reader_unsigned(&r, 4);
    if (r.failed || size > reader_left(&rest)) {
        image_add_problem(l->image, "its load configuration is damaged");
        return;
    }
    pe->load_config_size = size;
    r = reader_from(reader_part(&rest, size), pe->is_64 ? 88 : 60);
    pe->security_cookie = reader_unsigned(&r, word);
    pe->safe_handlers = reader_unsigned(&r, word);
    pe->safe_handler_count = reader_unsigned(&r, word);
    uint64_t check = reader_unsigned(&r, word), dispatch = reader_unsigned(&r, word);
    uint64_t functions = reader_unsigned(&r, word);
    pe->guard_function_count = reader_unsigned(&r, word);
    pe->guard_flags = reader_unsigned(&r, 4);

    enum { HYBRID_METADATA = 200 };
    r = pe_reader(pe, rva);
    r = reader_from(reader_part(&r, size), HYBRID_METADATA);
    uint64_t metadata = reader_unsigned(&r, word);
    if (metadata && l->image->machine == MACHINE_ARM64)
        read_code_map(l, metadata);

    pe_note_table(l, "load configuration", rva, size);
    if (pe->security_cookie)
        builder_name(&l->b, pe->security_cookie, "__security_cookie", SYMBOL_OBJECT, word);
    name_guard(l, check, "__guard_check_icall_fptr", "_guard_check_icall_nop");
    name_guard(l, dispatch, "__guard_dispatch_icall_fptr", "_guard_dispatch_icall_nop");
    read_function_table(l, "safe handlers", pe->safe_handlers, pe->safe_handler_count, 0);
    read_function_table(l, "guarded functions", functions, pe->guard_function_count,
                        pe->guard_flags >> 28);
}

// The image stays at its own base, so relocations only say where the pointers are.
void pe_read_relocations(PeLoader *l) {
    const PeDirectory *directory = &l->pe->directories[PE_RELOCATIONS];
    if (!directory->rva)
        return;
    Reader rest = pe_reader(l->pe, directory->rva), r = reader_part(&rest, directory->size);
    while (reader_left(&r) >= 8) {
        uint64_t page = l->pe->base + reader_unsigned(&r, 4), size = reader_unsigned(&r, 4);
        if (!size)
            break;
        Reader block = reader_part(&r, size - 8);
        while (!block.failed && reader_left(&block) >= 2) {
            unsigned entry = reader_unsigned(&block, 2), type = entry >> 12;
            if (type == RELOCATION_32 || type == RELOCATION_64)
                builder_keep_pointer(&l->b, page + (entry & 0xfff), type == RELOCATION_32 ? 4 : 8);
        }
    }
    if (!r.failed)
        return;
    image_add_problem(l->image, "its base relocations are damaged, so pointers are guessed");
    l->image->fixed = true;
}
