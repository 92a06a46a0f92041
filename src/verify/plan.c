// Describes the file to the emulator: its memory, its functions and its imports.
#include "verify/builder.h"

#include "base/sorted.h"

#include <unistd.h>

enum { PAGE = 4096, GAP = 64 };

// Where a file that can be moved is put. No small number is then a valid address, and an address
// that is cut to 32 bits shows.
#define BIAS UINT64_C(0x555500000000)

static uint64_t round_up(uint64_t value, uint64_t align) {
    return (value + align - 1) / align * align;
}

uint32_t plan_add_bytes(Builder *b, const void *bytes, size_t size) {
    Plan *plan = &b->plan;
    uint32_t start = plan->bytes.count;
    while (plan->bytes.capacity - start < size)
        plan->bytes.at =
            vec_grow(&b->arena, plan->bytes.at, plan->bytes.capacity, &plan->bytes.capacity, 1);
    if (bytes)
        memcpy(plan->bytes.at + start, bytes, size);
    else
        memset(plan->bytes.at + start, 0, size);
    plan->bytes.count += size;
    return start;
}

uint32_t plan_add_name(Builder *b, const char *name) {
    return plan_add_bytes(b, name, strlen(name) + 1);
}

uint64_t plan_add_region(Builder *b, Region region) {
    region.address = round_up(b->next + GAP, GAP);
    b->next = region.address + region.size;
    VEC_PUSH(&b->arena, b->plan.regions, region);
    return region.address;
}

static void add_label(Builder *b, const char *name, uint64_t address, uint64_t size) {
    VEC_PUSH(&b->arena, b->plan.labels, (Label){address, size, plan_add_name(b, name)});
}

void plan_add_import(Builder *b, const char *name, uint64_t address) {
    const LibraryEntry *entry = library_find(b->program->types, name);
    if (entry && entry->type->kind != TYPE_FUNCTION) {
        add_label(b, name, address, MAX(entry->type->size, 1));
        if (g_str_equal(name, "stdout"))
            b->plan.standard_output = address;
        return;
    }
    Routine routine = {.address = address, .kind = ROUTINE_IMPORT, .name = plan_add_name(b, name)};
    if (entry) {
        routine.signature = signature_of(b, (VerifyPrototype){entry->type, 0});
        routine.no_return = entry->no_return;
    }
    VEC_PUSH(&b->arena, b->plan.routines, routine);
}

void plan_begin(Builder *b) {
    const Image *image = b->program->image;
    const Arch *arch = b->program->arch;
    Plan *plan = &b->plan;
    plan_add_name(b, "");
    signature_begin(b);
    plan->exact = b->unit->exact;
    plan->processor = plan_add_name(b, b->target->processor);
    for (unsigned i = 0; i < arch->register_count; i++)
        VEC_PUSH(&b->arena, plan->registers, plan_add_name(b, arch->register_names[i]));
    plan->bias = image->fixed || image->kind == IMAGE_OBJECT ? 0 : BIAS;
    plan->start = (image->sections.at[0].address + plan->bias) / PAGE * PAGE;
    plan->thread_start = plan->thread_pointer = image->thread_pointer + plan->bias;
    b->next = plan->thread_pointer + PLAN_THREAD_SIZE;
    VEC_EACH (section, image->sections) {
        b->next = MAX(b->next, section->address + section->size + plan->bias);
        if (section->kind == SECTION_THREAD)
            plan->thread_start = section->address + plan->bias;
    }
    VEC_PUSH(&b->arena, plan->regions,
             (Region){.address = plan->thread_pointer,
                      .size = PLAN_THREAD_SIZE,
                      .kind = REGION_PRIVATE});
    plan->finish = plan_add_region(b, (Region){.size = 1, .kind = REGION_STUBS});
    plan->tables = plan_add_region(b, (Region){.size = PLAN_TABLES_SIZE, .kind = REGION_CONSTANT});
    plan->error_number = plan_add_region(b, (Region){.size = 4, .kind = REGION_DATA});
    plan->standard_output = plan_add_region(b, (Region){.size = 8, .kind = REGION_DATA});
    add_label(b, "errno", plan->error_number, 4);
}

static uint32_t copy_section(Builder *b, const ImageSection *section) {
    const Image *image = b->program->image;
    if (!section->bytes)
        return 0;
    uint32_t bytes = plan_add_bytes(b, section->bytes, section->size);
    const ImagePointer *pointer = image_pointer(image, section->address, section->size);
    for (; b->plan.bias && pointer && pointer < image->pointers.at + image->pointers.count &&
           pointer->address + pointer->size <= section->address + section->size;
         pointer++) {
        uint64_t target = pointer->target + b->plan.bias;
        for (unsigned i = 0; pointer->address >= section->address && i < pointer->size; i++)
            b->plan.bytes.at[bytes + pointer->address - section->address + i] = target >> 8 * i;
    }
    return bytes;
}

// Moves the start of `rest`, up to `end`, into a region of its own.
static void split_region(Builder *b, Region *rest, uint64_t end, RegionKind kind) {
    uint64_t size = MIN(end - rest->address, rest->size);
    if (size)
        VEC_PUSH(
            &b->arena, b->plan.regions,
            (Region){.address = rest->address, .size = size, .bytes = rest->bytes, .kind = kind});
    rest->address += size;
    rest->size -= size;
    rest->bytes += rest->bytes ? size : 0;
}

// Other people's C can share only the data that has a name. A function's static variables have
// none that C could use.
static void add_named_data(Builder *b, Region rest) {
    VEC_EACH (symbol, b->program->image->symbols) {
        uint64_t address = symbol->address + b->plan.bias;
        if (address - rest.address >= rest.size || symbol->kind != SYMBOL_OBJECT ||
            strchr(symbol->name, '.'))
            continue;
        split_region(b, &rest, address, REGION_PRIVATE);
        split_region(b, &rest, address + symbol->size, REGION_DATA);
    }
    split_region(b, &rest, UINT64_MAX, REGION_PRIVATE);
}

static void add_sections(Builder *b) {
    VEC_EACH (section, b->program->image->sections) {
        Region region = {.address = section->address + b->plan.bias,
                         .size = section->size,
                         .bytes = copy_section(b, section)};
        region.kind = section->kind == SECTION_CODE    ? REGION_CODE
                      : section->kind == SECTION_STUBS ? REGION_STUBS
                      : section->constant              ? REGION_CONSTANT
                                                       : REGION_DATA;
        if (region.kind == REGION_DATA && section->kind != SECTION_IMPORTS && !b->unit->exact &&
            !b->shares_all_data)
            add_named_data(b, region);
        else
            VEC_PUSH(&b->arena, b->plan.regions, region);
    }
}

static void add_symbols(Builder *b) {
    VEC_EACH (symbol, b->program->image->symbols) {
        uint64_t address = symbol->address + b->plan.bias;
        if (symbol->kind == SYMBOL_OBJECT)
            add_label(b, symbol->name, address, MAX(symbol->size, 1));
        if (symbol->imported &&
            (symbol->kind != SYMBOL_OBJECT || g_str_equal(symbol->name, "stdout")))
            plan_add_import(b, symbol->name, address);
    }
    VEC_EACH (stub, b->program->stubs)
        VEC_PUSH(&b->arena, b->plan.routines,
                 (Routine){.address = stub->address + b->plan.bias,
                           .twin = stub->target + b->plan.bias,
                           .kind = ROUTINE_STUB});
}

static void add_function(Builder *b, const Function *function) {
    Plan *plan = &b->plan;

    Routine routine = {.address = function->address + plan->bias,
                       .clobbers = function->clobbers,
                       .name = plan_add_name(b, function->name),
                       .kind = ROUTINE_ORIGINAL,
                       .no_return = function->no_return,
                       .blocks = {plan->blocks.count, function->blocks.count}};
    if (b->unit->prototypes)
        routine.signature =
            signature_of(b, b->unit->prototypes[function - b->program->functions.at]);
    VEC_EACH (block, function->blocks) {
        VEC_PUSH(&b->arena, plan->blocks,
                 (Block){block->address + plan->bias,
                         block->size,
                         block->exit == EXIT_NO_RETURN,
                         {plan->successors.count, block->successors.count}});
        VEC_EACH (successor, block->successors)
            VEC_PUSH(&b->arena, plan->successors, *successor);
    }
    VEC_PUSH(&b->arena, plan->routines, routine);
}

static bool write_part(int file, const void *bytes, size_t size, GError **error) {
    static const char padding[PLAN_ALIGN];
    return process_write(file, bytes, size, error) &&
           process_write(file, padding, plan_padded(size) - size, error);
}

int plan_finish(Builder *b, GError **error) {
    Plan *plan = &b->plan;
    add_sections(b);
    add_symbols(b);
    VEC_EACH (function, b->program->functions)
        add_function(b, function);
    plan->end = round_up(b->next, PAGE) + PAGE;
    SORTED_SORT(plan->regions);
    SORTED_UNIQUE(plan->labels);
    SORTED_UNIQUE(plan->routines);
    int file = process_file(NULL, 0, error);
    bool written = file >= 0 && write_part(file, plan, sizeof *plan, error);
#define X(type, name)                                                                              \
    written = written && write_part(file, plan->name.at, plan->name.count * sizeof(type), error);
    PLAN_TABLES(X)
#undef X
    if (file >= 0 && !written)
        close(file);
    return written ? file : -1;
}
