// The emulated machine, and the monitors that watch its memory.
#include "base/sorted.h"
#include "scan/replay/replay.h"

enum {
    PAGE = 0x1000,
    STACK_START = HEAP_START + HEAP_SIZE,
    STACK_TOP = STACK_START + STACK_SIZE - 16 * PAGE,
    FINISH = HEAP_START - PAGE,
    MOST_INSTRUCTIONS = 5000000,
    OBJECT_ROOM = 1 << 16,
    UNSET = 0xaa,
};

// clang-format off
static const Processor processors[] = {
    {MACHINE_X86_64, false, UC_ARCH_X86, UC_MODE_64, UC_X86_REG_RIP, UC_X86_REG_RSP, 0, UC_X86_REG_RAX, UC_X86_REG_FS_BASE,
     8, 6, {UC_X86_REG_RDI, UC_X86_REG_RSI, UC_X86_REG_RDX, UC_X86_REG_RCX, UC_X86_REG_R8, UC_X86_REG_R9}},
    {MACHINE_X86_64, true, UC_ARCH_X86, UC_MODE_64, UC_X86_REG_RIP, UC_X86_REG_RSP, 0, UC_X86_REG_RAX, UC_X86_REG_GS_BASE,
     40, 4, {UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_R8, UC_X86_REG_R9}},
    {MACHINE_X86, false, UC_ARCH_X86, UC_MODE_32, UC_X86_REG_EIP, UC_X86_REG_ESP, 0, UC_X86_REG_EAX, 0, 4, 0, {0}},
    {MACHINE_ARM64, false, UC_ARCH_ARM64, UC_MODE_ARM, UC_ARM64_REG_PC, UC_ARM64_REG_SP, UC_ARM64_REG_X30,
     UC_ARM64_REG_X0, UC_ARM64_REG_TPIDR_EL0, 0, 8, {UC_ARM64_REG_X0, UC_ARM64_REG_X1, UC_ARM64_REG_X2,
     UC_ARM64_REG_X3, UC_ARM64_REG_X4, UC_ARM64_REG_X5, UC_ARM64_REG_X6, UC_ARM64_REG_X7}},
    {MACHINE_ARM, false, UC_ARCH_ARM, UC_MODE_ARM, UC_ARM_REG_PC, UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_R0,
     UC_ARM_REG_C13_C0_3, 0, 4, {UC_ARM_REG_R0, UC_ARM_REG_R1, UC_ARM_REG_R2, UC_ARM_REG_R3}},
};
// clang-format on

static bool is_among(const Addresses *addresses, uint64_t address) {
    VEC_EACH (each, *addresses)
        if (*each == address)
            return true;
    return false;
}

void replay_stop(Replay *r, const char *why) {
    r->note = r->is_over || r->triggered ? r->note : why;
    r->is_over = true;
    uc_emu_stop(r->uc);
}

void replay_fault(Replay *r, Rule rule, bool is_detected, const char *what) {
    const char *group = scan_rules[r->rule].finding.category;
    if (r->is_over || !g_str_equal(scan_rules[rule].finding.category, group))
        return;
    r->detected |= is_detected;
    // A leak has no one place, and a wrong size or index shows after it is made.
    bool is_late = r->reached && (r->rule == RULE_SIZE_WRAP || r->has_bad_index);
    if (!r->triggered &&
        (is_among(&r->faults, r->site) || is_late || g_str_equal(group, "leaks"))) {
        r->reached = r->triggered = true;
        r->note = what;
    }
    if (is_detected)
        replay_stop(r, arena_printf(&r->arena, "%s, but somewhere else", what));
}

uint64_t replay_register(const Replay *r, int id) {
    uint64_t value = 0;
    uc_reg_read(r->uc, id, &value);
    return value;
}

Block *replay_block(Replay *r, uint64_t address) {
    uint32_t rank = SORTED_RANK(r->blocks, address + RED_ZONE / 2);
    return rank && address - HEAP_START < HEAP_SIZE ? &r->blocks.at[rank - 1] : NULL;
}

static void watch(Replay *r, uint64_t address, uint64_t size, bool writes) {
    const Block *block = replay_block(r, address);
    bool is_here = is_among(&r->faults, r->site);
    if (block && block->is_freed)
        replay_fault(r, RULE_USE_AFTER_FREE, true, "freed memory was used");
    else if (block && (address < block->address || address + size > block->address + block->size))
        replay_fault(r, RULE_HEAP_OVERFLOW, true, "the edge of a heap block was crossed");
    if (block && (address < block->address || address + size > block->address + block->size))
        replay_fault(r, RULE_SIZE_WRAP, true, "a heap block was too small");
    bool is_meant = writes == (r->rule < RULE_OVERREAD) && is_here && r->end &&
                    address + RED_ZONE * PAGE - r->start < r->end - r->start + 2 * RED_ZONE * PAGE;
    if (is_meant &&
        (r->rule == RULE_UNDERWRITE || r->rule == RULE_UNDERREAD ? address < r->start
                                                                 : address + size > r->end))
        replay_fault(r, RULE_STACK_OVERFLOW, false, "the edge of the buffer was crossed");
    if (address - STACK_START < STACK_SIZE && address < r->stack_pointer && is_here)
        replay_fault(r, RULE_USE_AFTER_RETURN, r->rule == RULE_USE_AFTER_RETURN,
                     "a frame was used after its function returned");
    for (uint64_t at = address - HEAP_START;
         at < address - HEAP_START + size && at < HEAP_SIZE + STACK_SIZE; at++) {
        if (!writes && !r->written[at] && is_here)
            replay_fault(r, RULE_UNINITIALISED, true, "bytes were read that nothing had written");
        r->written[at] |= writes;
    }
}

static void crash(Replay *r, uint64_t address) {
    replay_fault(r, address < PAGE ? RULE_NULL : RULE_STACK_OVERFLOW, true,
                 address < PAGE ? "a null pointer was used" : "memory was used that is not mapped");
    replay_stop(r, "the program crashed on the way");
}

uint64_t replay_load(Replay *r, uint64_t address, unsigned size) {
    uint64_t value = 0;
    watch(r, address, size, false);
    if (address < PAGE || uc_mem_read(r->uc, address, &value, size))
        crash(r, address);
    return r->is_over ? 0 : value;
}

void replay_store(Replay *r, uint64_t address, uint64_t value, unsigned size) {
    watch(r, address, size, true);
    if (address < PAGE || uc_mem_write(r->uc, address, &value, size))
        crash(r, address);
}

uint64_t replay_argument(Replay *r, unsigned index) {
    const Processor *p = r->processor;
    uint64_t value = 0;
    if (index < p->count)
        return replay_register(r, p->arguments[index]);
    uc_mem_read(r->uc, replay_register(r, p->stack) + p->home + (index - p->count) * r->word,
                &value, r->word);
    return value;
}

uint64_t replay_allocate(Replay *r, uint64_t size, Family family, bool is_owned) {
    if (size > HEAP_SIZE - 2 * RED_ZONE - r->used)
        return 0;
    uint64_t address = HEAP_START + r->used + RED_ZONE;
    r->used += RED_ZONE + ((size + 15) & ~15ULL);
    r->used = MIN(r->used, HEAP_SIZE - 2 * RED_ZONE);
    VEC_PUSH(&r->arena, r->blocks, (Block){address, size, family, false, is_owned});
    return address;
}

void replay_release(Replay *r, uint64_t address, Family family) {
    Block *block = replay_block(r, address);
    if (address &&
        (!block || block->address != address || (block->is_owned && block->family != family)))
        replay_fault(r, RULE_BAD_FREE, true, "something was freed that was not so allocated");
    else if (block && block->is_freed)
        replay_fault(r, RULE_DOUBLE_FREE, true, "a block was freed twice");
    else if (block)
        block->is_freed = true;
}

uint64_t replay_text(Replay *r, const GString *text) {
    uint64_t address = replay_allocate(r, text->len + 1, FAMILY_MALLOC, false);
    if (address) {
        uc_mem_write(r->uc, address, text->str, text->len + 1);
        memset(r->written + address - HEAP_START, true, text->len + 1);
    }
    return address;
}

static void on_code(uc_engine *uc, uint64_t address, uint32_t size, void *context) {
    Replay *r = context;
    uint64_t stack = replay_register(r, r->processor->stack), before = r->site;
    (void)uc, (void)size;
    r->site = address | (r->faults.count ? r->faults.at[0] & r->image->mode_bit : 0);
    r->reached |= is_among(&r->faults, r->site);
    if (r->has_bad_index && (is_among(&r->faults, r->site) || is_among(&r->faults, before)))
        replay_fault(r, RULE_STACK_OVERFLOW, true, "the sanitizer's check of the index failed");
    // A frame that is left is unwritten again.
    if (stack > r->stack_pointer && stack - STACK_START < STACK_SIZE &&
        r->stack_pointer - STACK_START < STACK_SIZE)
        memset(r->written + r->stack_pointer - HEAP_START, false, stack - r->stack_pointer);
    r->stack_pointer = stack;
    if (is_among(&r->owners, r->site)) {
        r->start = stack + (uint64_t)json_integer_value(json_object_get(r->request, "start"));
        r->end = stack + (uint64_t)json_integer_value(json_object_get(r->request, "end"));
    }
}

static void on_import(uc_engine *uc, uint64_t address, uint32_t size, void *context) {
    Replay *r = context;
    const Processor *p = r->processor;
    const ImageSymbol *symbol = image_symbol_at(r->image, address);
    (void)size;
    uint64_t result = symbol ? replay_call(r, symbol->name) : 0,
             stack = replay_register(r, p->stack), back = 0;
    if (r->is_over)
        return;
    if (p->link)
        back = replay_register(r, p->link);
    else
        uc_mem_read(uc, stack, &back, r->word);
    uc_reg_write(uc, p->result, &result);
    uc_reg_write(uc, p->stack, &(uint64_t){stack + (p->link ? 0 : r->word)});
    uc_reg_write(uc, p->pc, &back);
}

static void on_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                      void *context) {
    (void)uc, (void)value;
    watch(context, address, (uint64_t)size, type == UC_MEM_WRITE);
}

static bool on_invalid(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                       void *context) {
    (void)uc, (void)type, (void)size, (void)value;
    crash(context, address);
    return false;
}

static void on_interrupt(uc_engine *uc, uint32_t number, void *context) {
    Replay *r = context;
    (void)uc;
    if (!number && r->processor->arch == UC_ARCH_X86)
        replay_fault(r, RULE_DIVISION, true, "the processor trapped on a division");
    replay_stop(r, "the program trapped on the way");
}

static void map(Replay *r, uint64_t address, uint64_t size) {
    uint64_t start = MAX(address & -(uint64_t)PAGE, PAGE),
             end = (address + size + PAGE - 1) & -(uint64_t)PAGE;
    // Sections share pages.
    while (start < end && uc_mem_read(r->uc, start, &(char){0}, 1) == UC_ERR_OK)
        start += PAGE;
    if (start < end)
        uc_mem_map(r->uc, start, end - start, UC_PROT_ALL);
}

static void load(Replay *r) {
    uc_hook hook;
    VEC_EACH (section, r->image->sections) {
        map(r, section->address, section->size);
        if (section->bytes)
            uc_mem_write(r->uc, section->address, section->bytes, section->size);
        if (section->kind == SECTION_CODE || section->kind == SECTION_IMPORTS)
            uc_hook_add(r->uc, &hook, UC_HOOK_CODE,
                        section->kind == SECTION_CODE ? on_code : on_import, r, section->address,
                        section->address + section->size - 1);
    }
    map(r, r->image->thread_pointer, PAGE);
    map(r, FINISH, PAGE + HEAP_SIZE + STACK_SIZE);
    g_autofree char *unset = g_strnfill(STACK_SIZE / 16, (char)UNSET);
    uc_mem_write(r->uc, STACK_TOP - STACK_SIZE / 16, unset, STACK_SIZE / 16);
    uc_hook_add(r->uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access, r, 1, 0);
    uc_hook_add(r->uc, &hook, UC_HOOK_MEM_INVALID, on_invalid, r, 1, 0);
    uc_hook_add(r->uc, &hook, UC_HOOK_INTR, on_interrupt, r, 1, 0);
    if (r->processor->thread)
        uc_reg_write(
            r->uc, r->processor->thread,
            &(uint64_t){r->image->thread_pointer ? r->image->thread_pointer : FINISH + PAGE / 2});
    if (r->processor->arch == UC_ARCH_ARM)
        uc_reg_write(r->uc, UC_ARM_REG_FPEXC, &(uint32_t){1 << 30});
    if (r->processor->arch == UC_ARCH_ARM64)
        uc_reg_write(r->uc, UC_ARM64_REG_CPACR_EL1, &(uint64_t){3 << 20});
    // The standard streams are not null.
    VEC_EACH (symbol, r->image->symbols)
        if (symbol->imported && g_str_has_prefix(symbol->name, "std") &&
            strlen(symbol->name) <= strlen("stdout"))
            uc_mem_write(r->uc, symbol->address, &(uint64_t){FINISH + PAGE / 4}, r->word);
}

// Several units may each have a static function of the name.
static Addresses places_of(Replay *r, const json_t *place) {
    Addresses found = {0};
    uint64_t offset = (uint64_t)json_integer_value(json_object_get(place, "offset"));
    VEC_EACH (symbol, r->image->symbols)
        if (!symbol->imported && field_is(place, "symbol", symbol->name))
            VEC_PUSH(&r->arena, found, symbol->address + offset);
    if (place && !get_text(place, "symbol"))
        VEC_PUSH(&r->arena, found, offset);
    return found;
}

static uint64_t given_text(Replay *r, const char *source, unsigned number) {
    JSON_EACH (input, json_object_get(json_object_get(r->request, "witness"), "inputs")) {
        if (field_is(input, "source", source) && get_number(input, "number") == number) {
            g_autoptr(GString) text = input_text(input);
            return replay_text(r, text);
        }
    }
    return 0;
}

static uint64_t zeroed(Replay *r) {
    uint64_t address = replay_allocate(r, OBJECT_ROOM, FAMILY_MALLOC, false);
    memset(r->written + address - HEAP_START, true, OBJECT_ROOM);
    return address;
}

// What the witness leaves open points to zeros.
static void pass_arguments(Replay *r) {
    enum { MOST_WORDS = 16 };
    const Processor *p = r->processor;
    const json_t *given = json_object_get(json_object_get(r->request, "witness"), "arguments");
    bool is_main = get_flag(r->request, "is_main");
    g_autoptr(GString) filler = g_string_new("a");
    uint64_t stack = STACK_TOP - (p->link ? 0 : r->word), count = 1;
    for (unsigned i = 0; i < MOST_WORDS; i++) {
        const char *digits = json_string_value(json_array_get(given, i));
        uint64_t value = digits ? g_ascii_strtoull(digits, NULL, 16) : given_text(r, "caller", i);
        value = digits || value ? value : is_main && !i ? 2 : zeroed(r);
        count = i ? count : MIN(value, OBJECT_ROOM / 16);
        for (unsigned j = 0; is_main && i == 1 && j < count; j++) {
            uint64_t text = given_text(r, "argument", j);
            uc_mem_write(r->uc, value + j * r->word,
                         &(uint64_t){text ? text : replay_text(r, filler)}, r->word);
        }
        if (i < p->count)
            uc_reg_write(r->uc, p->arguments[i], &value);
        else
            uc_mem_write(r->uc, stack + p->home + (i - p->count) * r->word, &value, r->word);
    }
    memset(r->written + STACK_TOP - HEAP_START - r->word, true, PAGE);
    uc_reg_write(r->uc, p->stack, &stack);
    if (p->link)
        uc_reg_write(r->uc, p->link, &(uint64_t){FINISH});
    else
        uc_mem_write(r->uc, stack, &(uint64_t){FINISH}, r->word);
}

static void finish(Replay *r) {
    VEC_EACH (block, r->blocks)
        if (block->is_owned && !block->is_freed &&
            block->address != replay_register(r, r->processor->result))
            replay_fault(r, RULE_MEMORY_LEAK, true,
                         "the function returned with a block still allocated");
    replay_stop(r, r->reached ? "nothing went wrong there" : "the input took another way");
}

void replay_run(Replay *r) {
    const Image *image = r->image;
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++)
        if (processors[i].machine == image->machine &&
            (!r->processor || image->system == SYSTEM_WINDOWS))
            r->processor = &processors[i];
    Addresses entries = places_of(r, json_object_get(r->request, "entry"));
    if (!r->processor || !entries.count || uc_open(r->processor->arch, r->processor->mode, &r->uc))
        return;
    g_autofree uint8_t *written = r->written = g_malloc0(HEAP_SIZE + STACK_SIZE);
    r->word = image->pointer_size;
    r->rule = (Rule)get_number(r->request, "rule");
    r->faults = places_of(r, json_object_get(r->request, "fault"));
    r->owners = places_of(r, json_object_get(r->request, "owner"));
    const ImageSymbol *variable = get_text(r->request, "variable")
                                      ? image_symbol_named(image, get_text(r->request, "variable"))
                                      : NULL;
    r->start = variable ? variable->address : 0;
    r->end = variable ? variable->address + variable->size : 0;
    load(r);
    pass_arguments(r);
    uc_err error = uc_emu_start(r->uc, entries.at[0], FINISH, 0, MOST_INSTRUCTIONS);
    if (replay_register(r, r->processor->pc) == FINISH)
        finish(r);
    replay_stop(r, error ? "an instruction could not be emulated" : "the program ran too long");
    uc_close(r->uc);
    (void)written;
}
