#include "emulate/code.h"
#include "emulate/model.h"

#include <ctype.h>
#include <sys/mman.h>

// What is known of a byte of code.
enum {
    MARK_ENTRY = 1,     // a call of it stops the side
    MARK_STUB = 2,      // it is in a stub
    MARK_INSIDE = 4,    // it is in a block of some function
    MARK_TARGET = 8,    // the function under test may jump to it
    MARK_SCREENED = 16, // the engine's block that starts at it can be trusted
    MARK_HELPER = 32,   // it is in a function that is run, though the plan is exact
};

// Unicorn can only free translations by touching a gigabyte, so a worn engine is replaced.
enum { MAX_WEAR = 20000 };
enum { STACK_SPARE = 1 << 16 }; // above the stack pointer at entry

enum { MAX_HELPERS = 64, TABLE_REACH = 1 << 16 };

static const Cpu *const cpus[] = {[MACHINE_X86_64] = &cpu_x86_64,
                                  [MACHINE_X86] = &cpu_x86,
                                  [MACHINE_ARM64] = &cpu_arm64,
                                  [MACHINE_ARM] = &cpu_arm};

static void check(uc_err error) {
    if (error)
        g_error("Unicorn: %s", uc_strerror(error));
}

uint64_t machine_get(const Machine *m, unsigned reg) {
    uint64_t value[2] = {0};
    uc_reg_read(m->uc, m->ids[reg], value);
    return value[0];
}

void machine_set(Machine *m, unsigned reg, uint64_t value) {
    uint64_t halves[2] = {value, repeated(m->side->environment.poison)};
    uc_reg_write(m->uc, m->ids[reg], halves);
}

uint64_t machine_link(Machine *m) {
    const Cpu *cpu = m->cpu;
    if (cpu->link_register != ARCH_NO_REGISTER)
        return machine_get(m, cpu->link_register);
    return machine_peek(m, m->side, machine_get(m, cpu->stack_pointer), layout.word);
}

const Block *machine_block_ending(const Machine *m, uint64_t end) {
    uint32_t owner = in_image(m->plan, end - 1) ? m->owners[end - 1 - m->plan->start] : 0;
    const Block *block = owner ? &m->plan->blocks.at[m->routine->blocks.first + owner - 1] : NULL;
    return block && block->address + block->size == end ? block : NULL;
}

// The bit of a code address that the instruction set in use calls for.
static unsigned mode_of(const Machine *m) {
    size_t mode = 0;
    if (m->cpu->mode_bit)
        uc_query(m->uc, UC_QUERY_MODE, &mode);
    return mode & UC_MODE_THUMB ? m->cpu->mode_bit : 0;
}

void machine_stop(Machine *m, Stop stop, const char *reason) {
    if (m->side->stop > STOP_RETURN)
        return;
    m->side->stop = stop;
    m->side->reason = reason;
    uc_emu_stop(m->uc);
}

void machine_charge(Machine *m, uint64_t steps) {
    m->side->steps += steps;
    if (m->side->steps > m->side->limit)
        machine_stop(m, STOP_TOO_LONG, NULL);
}

void machine_feature(Machine *m, uint64_t feature) {
    Trace *trace = &m->trace;
    uint16_t index = feature * 0x9e3779b97f4a7c15 >> 48;
    if (!trace->hits[index])
        trace->features[trace->feature_count++] = index;
    trace->hits[index] += trace->hits[index] < UINT8_MAX;
}

void machine_compare(Machine *m, uint64_t a, uint64_t b, unsigned size) {
    Trace *trace = &m->trace;
    trace->comparisons[trace->comparison_count++ % TRACE_COMPARISONS] =
        (Comparison){a, b, size, false, m->supply.read_count, 0};
}

const uint8_t *machine_code(const Machine *m, uint64_t address, size_t *available) {
    address &= ~(uint64_t)m->cpu->mode_bit;
    const Region *region = layout_region(m->plan, address);
    if (!region || region->kind > REGION_STUBS || !region->bytes)
        return NULL;
    *available = region->address + region->size - address;
    return m->plan->bytes.at + region->bytes + (address - region->address);
}

static void on_compare(uc_engine *uc, uint64_t address, uint64_t a, uint64_t b, uint32_t bits,
                       void *context) {
    (void)uc;
    unsigned size = bits / 8;
    Machine *m = context;
    Trace *trace = &m->trace;
    // On Arm, Unicorn reports every subtraction, and not where it is.
    if (m->cpu->arch != UC_ARCH_X86) {
        if (in_stack(a & bits_mask(size)) && !in_stack(b & bits_mask(size)))
            return;
        address = ++m->last_site;
    }
    machine_compare(context, a & bits_mask(size), b & bits_mask(size), size);
    trace->comparisons[(trace->comparison_count - 1) % TRACE_COMPARISONS].site = address;
    // An input that lands on a boundary is worth keeping, whichever way the branch goes.
    int64_t distance = bits_signed(a - b, size);
    if (distance >= -1 && distance <= 1)
        machine_feature(context, ~address * 4 + distance);
}

// Records what the branch that was just taken tested, if the search wants to know.
static void note_test(Machine *m) {
    const Block *block = machine_block_ending(m, m->original.block_end);
    const Tested *tested =
        block ? &m->tested[block - m->plan->blocks.at - m->routine->blocks.first] : NULL;
    if (!tested || !tested->size)
        return;
    uint64_t value = tested->reg == ARCH_NO_REGISTER ? m->last_read : machine_get(m, tested->reg);
    m->trace.comparisons[m->trace.comparison_count++ % TRACE_COMPARISONS] =
        (Comparison){value & bits_mask(tested->size),
                     tested->mask,
                     tested->size,
                     !tested->is_equality,
                     m->supply.read_count,
                     0};
}

static void note_visit(Machine *m, uint64_t address, uint32_t size) {
    Trace *trace = &m->trace;
    note_test(m);
    if (trace->visit_count < TRACE_VISITS)
        trace->visits[trace->visit_count++] =
            (Visit){address, size, m->supply.read_count, trace->comparison_count};
    // One block of the engine's runs on through those of ours that have no jump between them.
    const Block *blocks = m->plan->blocks.at + m->routine->blocks.first;
    for (uint64_t at = address; at < address + size;) {
        uint32_t owner = m->owners[at - m->plan->start];
        if (!owner--)
            break;
        if (m->visited[owner] != m->run)
            VEC_PUSH(&m->arena, trace->blocks, owner);
        m->visited[owner] = m->run;
        at = blocks[owner].address + blocks[owner].size;
    }
}

// Whether arriving at the start of a function is a call of it, rather than a jump within this one.
static bool is_call(Machine *m, unsigned marks, uint64_t from) {
    const Side *side = m->side;
    return !(marks & MARK_TARGET) || from != side->block || machine_link(m) == side->block_end;
}

// Nothing may keep an index within a jump table but the source's contract.
static void note_table_read(Machine *m, uint64_t address, unsigned size) {
    const Block *block = m->switching;
    uint64_t offset = address - block->table;
    m->hits_table |= offset < block->table_size;
    if (m->hits_table || size != block->entry_size ||
        offset + TABLE_REACH >= 2 * (uint64_t)TABLE_REACH)
        return;
    m->misses_table = true;
    // Unicorn aborts on some of what the jump would find. On Arm this may be a literal, though.
    if (m->cpu->arch == UC_ARCH_X86)
        machine_stop(m, STOP_FAULT, "indexes past a jump table");
}

// A wild jump may lead into the middle of any code.
static bool is_astray(const Machine *m, uint64_t address, unsigned marks) {
    const Side *side = m->side;
    if (side->in_helper && m->owners[address - m->plan->start])
        return false;
    return m->plan->exact && marks & MARK_INSIDE && !(marks & (MARK_TARGET | MARK_HELPER)) &&
           (address < side->block || address > side->block_end);
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *context) {
    (void)uc;
    Machine *m = context;
    Side *side = m->side;
    if (side->stop)
        return;
    address |= mode_of(m);
    uint8_t *marks = &m->marks[address - m->plan->start];
    uint64_t from = side->pc;
    side->pc = address;
    if (!side->entering && m->misses_table && !m->hits_table) {
        machine_stop(m, STOP_FAULT, "indexes past a jump table");
    } else if (!side->entering && *marks & MARK_ENTRY && is_call(m, *marks, from)) {
        machine_stop(m, address == m->plan->finish ? STOP_RETURN : STOP_CALL, NULL);
    } else if (!side->entering && is_astray(m, address, *marks)) {
        machine_stop(m, STOP_FAULT, "jumps to an invalid address");
    } else if (!(*marks & MARK_SCREENED) && !m->cpu->mode_bit) { // Thumb can't stop just anywhere
        m->reading.size = size;
        machine_stop(m, STOP_SCREEN, NULL);
    } else if (*marks & MARK_STUB) {
        machine_charge(m, 1);
    } else {
        m->wear += !(*marks & MARK_SCREENED);
        *marks |= MARK_SCREENED;
        machine_feature(m, side->block * 31 + address);
        if (side == &m->original)
            note_visit(m, address, size);
        side->block = address;
        side->block_end = address + size;
        side->block_reads = 0;
        side->entering = false;
        side->in_helper = *marks & MARK_HELPER && !m->owners[address - m->plan->start];
        side->checks_guard &= !m->owners[address - m->plan->start];
        m->last_site = address << 8;
        m->switching = machine_block_ending(m, side->block_end);
        m->hits_table = m->misses_table = false;
        machine_charge(m, 1);
    }
}

// Called before each load. Unicorn splits an unaligned load from a device in two, and calls again.
static void on_read(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t unused,
                    void *context) {
    (void)uc, (void)type, (void)unused;
    Machine *m = context;
    if (m->reading.left)
        return;
    uint64_t value = m->last_read = machine_load(m, address, size);
    if (m->switching && m->switching->table)
        note_table_read(m, address, size);
    if (in_stack(address)) {
        memcpy(m->stack + (address - layout.stack), &value, size);
    } else if (in_inputs(address) || in_heap(address)) {
        m->reading.address = address;
        m->reading.value = value;
        m->reading.size = size;
        m->reading.left = address % size ? 2 * size : size;
    } else if (m->region && m->region->kind >= REGION_DATA && !m->side->stop) {
        memcpy(m->window + (address - m->plan->start), &value, size);
    }
}

static uint64_t on_device_read(uc_engine *uc, uint64_t offset, unsigned size, void *context) {
    (void)uc;
    Machine *m = context;
    m->reading.left -= MIN(size, m->reading.left);
    int64_t skip = bits_signed(offset - m->reading.address, 2);
    if (skip <= -8 || skip >= 8)
        return 0;
    uint64_t value = skip < 0 ? m->reading.value << -8 * skip : m->reading.value >> 8 * skip;
    return value & bits_mask(size);
}

static void on_device_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value,
                            void *context) {
    (void)uc, (void)offset, (void)size, (void)value, (void)context;
}

static void on_write(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                     void *context) {
    (void)uc, (void)type;
    machine_store(context, address, size, value);
}

// To Unicorn all memory is read-only, so that it discards a store once on_write has seen it.
static bool on_invalid(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                       void *context) {
    (void)uc, (void)value;
    if (type == UC_MEM_READ_UNMAPPED)
        machine_load(context, address, size);
    return type == UC_MEM_WRITE_PROT;
}

static void map(Machine *m, uint64_t address, uint64_t size, void *bytes, unsigned permissions) {
    check(uc_mem_map_ptr(m->uc, address, size, UC_PROT_ALL, bytes));
    check(uc_mem_protect(m->uc, address, size, permissions));
}

static void open_engine(Machine *m) {
    const Plan *plan = m->plan;
    check(uc_open(m->cpu->arch, m->cpu->mode, &m->uc));
    if (m->cpu->model)
        check(uc_ctl_set_cpu_model(m->uc, m->cpu->model));
    m->cpu->prepare(m->uc, plan);
    map(m, plan->start, plan->end - plan->start, m->window, UC_PROT_READ | UC_PROT_EXEC);
    map(m, layout.stack, STACK_SIZE, m->stack, UC_PROT_READ);
    check(uc_mmio_map(m->uc, layout.inputs, layout.objects + layout.extent - layout.inputs,
                      on_device_read, m, on_device_write, m));
    check(uc_mmio_map(m->uc, layout.heap, layout.extent, on_device_read, m, on_device_write, m));
    uc_hook hook;
    check(uc_hook_add(m->uc, &hook, UC_HOOK_BLOCK, on_block, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_MEM_READ, on_read, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_MEM_WRITE, on_write, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_MEM_INVALID, on_invalid, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_TCG_OPCODE, on_compare, m, 1, 0, UC_TCG_OP_SUB,
                      m->cpu->arch == UC_ARCH_X86 ? UC_TCG_OP_FLAG_CMP : 0));
    check(uc_context_alloc(m->uc, &m->fresh));
    check(uc_context_alloc(m->uc, &m->original.context));
    check(uc_context_alloc(m->uc, &m->copy.context));
    check(uc_context_save(m->uc, m->fresh));
    m->wear = 0;
}

static void close_engine(Machine *m) {
    uc_context_free(m->fresh);
    uc_context_free(m->original.context);
    uc_context_free(m->copy.context);
    uc_close(m->uc);
}

// Zeroed address space, which costs nothing until it is touched. It lasts as long as the process.
static void *reserve(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        g_error("out of memory");
    return pages;
}

static void mark(Machine *m, uint64_t address, uint64_t size, unsigned marks) {
    for (uint64_t i = 0; i < size; i++)
        m->marks[address - m->plan->start + i] |= marks;
}

static void put_halt(Machine *m, uint64_t address) {
    memcpy(m->window + (address - m->plan->start), &m->cpu->halt, m->cpu->halt_size);
}

// Three pointers, to the middles of the tables of classes, lower case and upper case.
static void fill_character_tables(Machine *m) {
    enum { LOWEST = -128, COUNT = 384 };
    struct {
        uint64_t pointers[3];
        uint16_t classes[COUNT];
        int32_t lower[COUNT], upper[COUNT];
    } *tables = (void *)(m->window + (m->plan->tables - m->plan->start));
    _Static_assert(sizeof *tables <= PLAN_TABLES_SIZE, "the tables must fit");
    for (int i = 0; i < COUNT; i++) {
        tables->classes[i] = (*__ctype_b_loc())[LOWEST + i];
        tables->lower[i] = tolower(LOWEST + i);
        tables->upper[i] = toupper(LOWEST + i);
    }
    void *middles[] = {tables->classes - LOWEST, tables->lower - LOWEST, tables->upper - LOWEST};
    for (int i = 0; i < 3; i++)
        tables->pointers[i] = m->plan->start + ((uint8_t *)middles[i] - m->window);
}

static void load(Machine *m) {
    const Plan *plan = m->plan;
    VEC_EACH (region, plan->regions) {
        if (region->bytes && region->kind < REGION_DATA)
            memcpy(m->window + (region->address - plan->start), plan->bytes.at + region->bytes,
                   region->size);
        if (region->kind == REGION_STUBS)
            mark(m, region->address, region->size, MARK_STUB);
    }
    VEC_EACH (routine, plan->routines) {
        if (routine->kind == ROUTINE_IMPORT)
            put_halt(m, routine->address);
        const Model *model = routine->kind == ROUTINE_IMPORT || routine->kind == ROUTINE_ORIGINAL
                                 ? model_find(plan, routine)
                                 : NULL;
        m->models[routine - plan->routines.at] = model;
        // A stub may need registers that only the original's calls set.
        const Routine *target =
            routine->kind == ROUTINE_STUB ? layout_routine(plan, routine->twin) : routine;
        if (routine->dispatches)
            mark(m, routine->address, 1, MARK_STUB | MARK_HELPER);
        else if (model || (target && target->kind == ROUTINE_IMPORT) ||
                 (plan->exact && (routine->kind == ROUTINE_ORIGINAL ||
                                  (routine->kind == ROUTINE_CANDIDATE && routine->twin))))
            mark(m, routine->address, 1, MARK_ENTRY);
    }
    VEC_EACH (block, plan->blocks)
        mark(m, block->address, block->size, MARK_INSIDE);
    put_halt(m, plan->finish);
    mark(m, plan->finish, 1, MARK_ENTRY);
    fill_character_tables(m);
}

static void sort_registers(Machine *m) {
    const Cpu *cpu = m->cpu;
    for (unsigned reg = 0; reg < ARCH_MAX_REGISTERS; reg++) {
        m->ids[reg] = cpu->identify(reg);
        if (!m->ids[reg] || reg == cpu->stack_pointer ||
            (reg == cpu->thread_register && m->plan->model.is_windows))
            continue;
        Registers *kind =
            m->plan->convention.clobbered & register_bit(reg) ? &m->scratch : &m->preserved;
        kind->at[kind->count++] = reg;
    }
}

Machine *machine_new(const Plan *plan) {
    Machine *m = reserve(sizeof *m);
    m->plan = m->supply.plan = plan;
    m->cpu = cpus[plan->machine];
    layout_choose(plan);
    sort_registers(m);
    size_t size = plan->end - plan->start + LINE_SIZE;
    m->window = reserve(size);
    m->marks = reserve(size);
    m->owners = reserve(size * sizeof *m->owners);
    m->stack = reserve(STACK_SIZE + LINE_SIZE);
    m->visited = reserve((plan->blocks.count + 1) * sizeof *m->visited);
    m->tested = reserve((plan->blocks.count + 1) * sizeof *m->tested);
    m->models = reserve((plan->routines.count + 1) * sizeof *m->models);
    m->passed = g_hash_table_new(NULL, NULL);
    m->pops = g_hash_table_new(NULL, NULL);
    m->original.output = g_string_new(NULL);
    m->copy.output = g_string_new(NULL);
    load(m);
    open_engine(m);
    return m;
}

void machine_free(Machine *m) {
    close_engine(m);
    g_string_free(m->original.output, true);
    g_string_free(m->copy.output, true);
    g_hash_table_unref(m->passed);
    g_hash_table_unref(m->pops);
    arena_free(&m->function_arena);
    arena_free(&m->arena);
}

static void mark_routine(Machine *m, bool current) {
    const Plan *plan = m->plan;
    const Block *blocks = plan->blocks.at + m->routine->blocks.first;
    SPAN_EACH (block, plan->blocks, m->routine->blocks) {
        for (uint32_t i = 0; i < block->size; i++)
            m->owners[block->address - plan->start + i] = current ? block - blocks + 1 : 0;
        SPAN_EACH (successor, plan->successors, block->successors) {
            // An empty block has the address of what lies outside the function.
            if (!blocks[*successor].size)
                continue;
            uint8_t *marks = &m->marks[blocks[*successor].address - plan->start];
            *marks = current ? *marks | MARK_TARGET : *marks & ~MARK_TARGET;
        }
    }
}

// Compilers call functions that C does not show: probes, checks, arithmetic and shared pieces of
// code. To run a callee is always sound, so that is done for each one that the candidate lacks.
static void offer_helper(Machine *m, uint64_t address) {
    const Plan *plan = m->plan;
    const Routine *callee = layout_routine(plan, address);
    if (!callee || callee->kind != ROUTINE_ORIGINAL || callee == m->routine ||
        m->models[callee - plan->routines.at] || !(m->marks[address - plan->start] & MARK_ENTRY) ||
        m->helpers.count == MAX_HELPERS)
        return;
    SPAN_EACH (named, plan->uses, m->candidate->uses)
        if (*named == address)
            return;
    m->marks[address - plan->start] &= ~MARK_ENTRY;
    VEC_PUSH(&m->function_arena, m->helpers, callee);
}

static void find_helpers(Machine *m, const Routine *caller) {
    SPAN_EACH (address, m->plan->uses, caller->uses)
        offer_helper(m, *address);
    // The call by which 32-bit x86 learns its own address is not in the call graph.
    Effects effects;
    SPAN_EACH (block, m->plan->blocks, caller->blocks)
        if (m->plan->machine == MACHINE_X86 && m->plan->exact)
            EACH_INSTRUCTION (effects, m, block->address, block->address + block->size)
                offer_helper(m, effects.callee);
}

static void mark_helpers(Machine *m, bool current) {
    VEC_EACH (helper, m->helpers) {
        SPAN_EACH (block, m->plan->blocks, (*helper)->blocks) {
            uint8_t *marks = &m->marks[block->address - m->plan->start];
            for (uint32_t i = 0; i < block->size; i++)
                marks[i] = current ? marks[i] | MARK_HELPER : marks[i] & ~MARK_HELPER;
        }
        mark(m, (*helper)->address, !current, MARK_ENTRY);
    }
}

void machine_assign(Machine *m, const Routine *routine, const Routine *candidate) {
    if (m->wear > MAX_WEAR) {
        close_engine(m);
        open_engine(m);
    }
    if (m->routine)
        mark_routine(m, false);
    mark_helpers(m, false);
    memset(&m->helpers, 0, sizeof m->helpers);
    m->routine = routine;
    m->candidate = candidate;
    mark_routine(m, true);
    g_hash_table_remove_all(m->passed);
    memset(m->tested, 0, routine->blocks.count * sizeof *m->tested);
    memset(&m->objects, 0, sizeof m->objects);
    g_hash_table_remove_all(m->pops);
    arena_reset(&m->function_arena);
    find_helpers(m, routine);
    for (uint32_t i = 0; i < m->helpers.count; i++)
        find_helpers(m, m->helpers.at[i]);
    mark_helpers(m, true);
    m->supply.alphabet.count = 0;
    memset(m->supply.avoid, 0, sizeof m->supply.avoid);
}

static void empty(Side *side) {
    memory_clear(&side->memory);
    GString *output = g_string_truncate(side->output, 0);
    uc_context *context = side->context;
    memset(side, 0, offsetof(Side, memory));
    side->output = output;
    side->context = context;
}

void machine_begin(Machine *m) {
    Trace *trace = &m->trace;
    while (trace->feature_count)
        trace->hits[trace->features[--trace->feature_count]] = 0;
    trace->visit_count = trace->comparison_count = 0;
    memset(&trace->blocks, 0, sizeof trace->blocks);
    arena_reset(&m->arena);
    m->run++;
    memset(&m->escapes, 0, sizeof m->escapes);
    memset(&m->sites, 0, sizeof m->sites);
    m->lowest_escape = 0;
    m->strict = m->pops_guessed = false;
    m->side = NULL;
    empty(&m->original);
    empty(&m->copy);
    supply_begin(&m->supply);
}

void machine_start(Machine *m, Side *side, Environment environment) {
    if (m->side)
        uc_context_save(m->uc, m->side->context);
    uc_context_restore(m->uc, m->fresh);
    m->side = side;
    side->environment = environment;
    side->top = layout.stack + STACK_SIZE - STACK_SPARE - environment.shift -
                m->plan->convention.return_address;
}

void machine_select(Machine *m, Side *side) {
    if (m->side == side)
        return;
    uc_context_save(m->uc, m->side->context);
    uc_context_restore(m->uc, side->context);
    m->side = side;
}

// Puts a halt on the first instruction of a new block that Unicorn may get wrong.
static void screen(Machine *m, uint64_t address, size_t size) {
    size_t available;
    const uint8_t *code = machine_code(m, address, &available);
    if (!code) {
        machine_stop(m, STOP_FAULT, "jumps to an invalid address");
        return;
    }
    Effects effects;
    uint64_t at = address, end = address + CLAMP(size, 1, available);
    while (at < end && code_decode(m, at, &effects) && !effects.untrusted)
        at += effects.length;
    if (at < end) {
        put_halt(m, at);
        check(uc_ctl_remove_cache(m->uc, address, end));
    }
    mark(m, address, 1, MARK_SCREENED);
    m->wear++;
}

// The engine stopped, and no hook asked it to.
static void resume(Machine *m, uc_err error) {
    Side *side = m->side;
    uint64_t pc = 0;
    uc_reg_read(m->uc, m->cpu->pc, &pc);
    // A halt that is no exception leaves the processor past it.
    uint64_t halted = error ? pc : pc - m->cpu->halt_size;
    bool is_fetch = error == UC_ERR_FETCH_PROT || error == UC_ERR_FETCH_UNMAPPED;
    Effects effects;
    if (!is_fetch && code_decode(m, halted | mode_of(m), &effects) && effects.untrusted) {
        size_t available;
        const uint8_t *code = machine_code(m, halted, &available);
        side->pc = side->block_end = halted + effects.length;
        if (!m->cpu->step || !m->cpu->step(m, code, available))
            machine_stop(m, STOP_UNSUPPORTED, effects.untrusted);
    } else if (is_fetch) {
        side->pc = side->fault_address = pc;
        m->wear++;
        machine_stop(m, in_objects(pc) ? STOP_CALL : STOP_FAULT, "calls an invalid address");
    } else {
        side->trapped = true;
        side->fault_address = pc | mode_of(m);
        machine_stop(m, STOP_FAULT,
                     error == UC_ERR_EXCEPTION ? "traps, as on a division by zero" : "traps");
    }
}

void machine_run(Machine *m) {
    Side *side = m->side;
    m->misses_table = false;
    while (!side->stop) {
        m->reading.left = 0;
        uc_err error = uc_emu_start(m->uc, side->pc, 0, 0, 0);
        if (side->stop == STOP_SCREEN) {
            side->stop = STOP_NONE;
            screen(m, side->pc, m->reading.size);
            // A stub may yet lead to a call; any other block has been found to be none.
            side->entering |= !(m->marks[side->pc - m->plan->start] & MARK_STUB);
        } else if (!side->stop) {
            resume(m, error);
        }
    }
    if (side->stop == STOP_CALL && side->checks_guard) {
        side->smashed = true;
        machine_stop(m, STOP_FAULT, "overflows a buffer");
    }
}
