// Describes the file to the emulator: its memory, its functions and its imports.
#include "verify/builder.h"

#include "base/sorted.h"

#include <unistd.h>

enum { PAGE = 4096, GAP = 64, THREAD_ROOM = 256 };

// Where a file that can be moved is put. No small number is then a valid address, and an address
// that is cut to 32 bits shows.
static uint64_t bias_of(const Image *image) {
    if (image->fixed || image->kind == IMAGE_OBJECT || image->format == IMAGE_PE)
        return 0;
    return image->pointer_size == 8 ? 0x555500000000 : 0x15550000;
}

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

static bool is_standard_output(const char *name) {
    return g_str_equal(name, "stdout") || g_str_equal(name, "__stdoutp");
}

void plan_add_import(Builder *b, const ImageSymbol *symbol, uint64_t address) {
    const char *name = symbol->name;
    const LibraryEntry *entry = library_find(b->program->types, name);
    if (is_standard_output(name))
        b->plan.standard_output = address;
    if (entry && entry->type->kind != TYPE_FUNCTION) {
        add_label(b, name, address, MAX(entry->type->size, 1));
        return;
    }
    Routine routine = {.address = address,
                       .kind = ROUTINE_IMPORT,
                       .name = plan_add_name(b, name),
                       .pops = symbol->pops};
    if (entry) {
        routine.signature = signature_of(b, (VerifyPrototype){.type = entry->type});
        routine.no_return = entry->no_return;
        routine.is_pure = entry->is_pure || entry->is_const;
        routine.is_const = entry->is_const;
    }
    VEC_PUSH(&b->arena, b->plan.routines, routine);
}

static void describe_target(Plan *plan, const Arch *arch) {
    const Convention *convention = arch->convention;
    plan->machine = arch->machine;
    plan->model = arch->model;
    plan->convention = *convention;
    plan->convention.name = NULL;
    RegisterList *ints = &plan->arguments[BANK_INT];
    *ints = convention->int_arguments;
    if (convention->result_address != ARCH_NO_REGISTER)
        ints->at[ints->count++] = convention->result_address;
    for (unsigned i = 0; i < convention->private_arguments.count; i++)
        ints->at[ints->count++] = convention->private_arguments.at[i];
    plan->arguments[BANK_FLOAT] =
        convention->private_floats.count ? convention->private_floats : convention->float_arguments;
    plan->results[BANK_INT] = convention->int_results;
    plan->results[BANK_FLOAT] = convention->float_results;
    if (convention->private_floats.count)
        plan->results[BANK_FLOAT] = (RegisterList){1, {convention->private_floats.at[0]}};
    plan->strides[BANK_INT] = arch->model.pointer_size;
    // A register of 8 bytes is the low half of a vector.
    plan->strides[BANK_FLOAT] = convention->float_size == 8 ? 16 : convention->float_size;
}

// The thread's own block has whatever no section has of the room at the thread pointer.
static void add_thread_block(Builder *b) {
    const Image *image = b->program->image;
    Plan *plan = &b->plan;
    uint64_t size = plan->model.is_windows ? PAGE : THREAD_ROOM;
    uint64_t at = image->thread_pointer ? image->thread_pointer + plan->bias
                                        : round_up(b->next, PAGE),
             end = at + size;
    plan->thread_start = plan->thread_pointer = at;
    b->next = MAX(b->next, end);
    VEC_EACH (section, image->sections) {
        uint64_t start = section->address + plan->bias;
        if (section->kind == SECTION_THREAD)
            plan->thread_start = start;
        if (at < MIN(start, end))
            VEC_PUSH(&b->arena, plan->regions,
                     (Region){at, MIN(start, end) - at, .kind = REGION_PRIVATE});
        at = MAX(at, start + section->size);
    }
    if (at < end)
        VEC_PUSH(&b->arena, plan->regions, (Region){at, end - at, .kind = REGION_PRIVATE});
}

static uint64_t find_guard(const Builder *b) {
    const Image *image = b->program->image;
    const ImageSymbol *symbol = image_symbol_named(
        image, b->plan.model.is_windows ? "__security_cookie" : "__stack_chk_guard");
    if (symbol)
        return symbol->address + b->plan.bias;
    bool in_thread = image->system == SYSTEM_LINUX && b->plan.convention.return_address;
    return in_thread ? b->plan.thread_pointer + 5 * (uint64_t)image->pointer_size : 0;
}

void plan_begin(Builder *b) {
    const Image *image = b->program->image;
    const ImageSection *last = &image->sections.at[image->sections.count - 1];
    Plan *plan = &b->plan;
    plan_add_name(b, "");
    describe_target(plan, b->program->arch);
    signature_begin(b);
    plan->exact = b->unit->exact;
    plan->bias = bias_of(image);
    plan->start = (image->sections.at[0].address + plan->bias) / PAGE * PAGE;
    b->next = last->address + last->size + plan->bias;
    add_thread_block(b);
    plan->guard = find_guard(b);
    plan->spare = plan_add_region(b, (Region){.size = 8, .kind = REGION_PRIVATE});
    plan->finish = plan_add_region(b, (Region){.size = 4, .kind = REGION_STUBS});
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
        if (symbol->imported && (symbol->kind != SYMBOL_OBJECT || is_standard_output(symbol->name)))
            plan_add_import(b, symbol, address);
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
                       // Whatever it is called, a check of the cookie may be given any value.
                       .name = plan_add_name(b, function->helper == HELPER_CHECK
                                                    ? "__security_check_cookie"
                                                    : function->name),
                       .kind = ROUTINE_ORIGINAL,
                       .pops = function->pops,
                       .uses = {plan->uses.count, function->callees.count},
                       .no_return = function->no_return,
                       .dispatches = function->helper == HELPER_DISPATCH,
                       .blocks = {plan->blocks.count, function->blocks.count}};
    if (b->unit->prototypes)
        routine.signature =
            signature_of(b, b->unit->prototypes[function - b->program->functions.at]);
    VEC_EACH (callee, function->callees)
        VEC_PUSH(&b->arena, plan->uses, b->program->functions.at[*callee].address + plan->bias);
    VEC_EACH (block, function->blocks) {
        const JumpTable *table = block->table && block->table->address ? block->table : NULL;
        VEC_PUSH(&b->arena, plan->blocks,
                 (Block){block->address + plan->bias,
                         block->size,
                         block->exit == EXIT_NO_RETURN,
                         block->exit == EXIT_TRAP,
                         {plan->successors.count, block->successors.count},
                         table ? table->entry_size : 0,
                         table ? table->address + plan->bias : 0,
                         table ? (uint64_t)table->entries.count * table->entry_size : 0});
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
