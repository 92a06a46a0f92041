#include "emulate/model.h"

#include <ctype.h>
#include <sys/mman.h>

// What is known of a byte of code.
enum {
    MARK_ENTRY = 1,    // a call of it stops the side
    MARK_STUB = 2,     // it is in a stub
    MARK_INSIDE = 4,   // it is in a block of some function
    MARK_TARGET = 8,   // the function under test may jump to it
    MARK_SCREENED = 16 // the engine's block that starts at it can be trusted
};

// Unicorn can only free translations by touching a gigabyte, so a worn engine is replaced.
enum { MAX_WEAR = 20000 };
enum { STACK_SPARE = 1 << 16 }; // above the stack pointer at entry

static const Cpu *const cpus[] = {&cpu_x86_64};

static void check(uc_err error) {
    if (error)
        g_error("Unicorn: %s", uc_strerror(error));
}

uint64_t machine_get(const Machine *m, int id) {
    uint64_t value[2] = {0};
    uc_reg_read(m->uc, id, value);
    return value[0];
}

void machine_set(Machine *m, int id, uint64_t value) {
    uint64_t halves[2] = {value, repeated(m->side->environment.poison)};
    uc_reg_write(m->uc, id, halves);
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
    Trace *trace = &((Machine *)context)->trace;
    machine_compare(context, a & bits_mask(size), b & bits_mask(size), size);
    trace->comparisons[(trace->comparison_count - 1) % TRACE_COMPARISONS].site = address;
    // An input that lands on a boundary is worth keeping, whichever way the branch goes.
    int64_t distance = bits_signed(a - b, size);
    if (distance >= -1 && distance <= 1)
        machine_feature(context, ~address * 4 + distance);
}

// Records what the branch that was just taken tested, if the search wants to know.
static void note_test(Machine *m) {
    uint64_t end = m->original.block_end;
    uint32_t owner = end ? m->owners[end - 1 - m->plan->start] : 0;
    const Tested *tested = owner ? &m->tested[owner - 1] : NULL;
    if (!tested || !tested->size)
        return;
    const Block *block = &m->plan->blocks.at[m->routine->blocks.first + owner - 1];
    if (block->address + block->size != end)
        return;
    uint64_t value = tested->id ? machine_get(m, tested->id) : m->last_read;
    m->trace.comparisons[m->trace.comparison_count++ % TRACE_COMPARISONS] = (Comparison){
        value & bits_mask(tested->size), tested->mask, tested->size, true, m->supply.read_count, 0};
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
    return !(marks & MARK_TARGET) || from != side->block || m->cpu->link(m) == side->block_end;
}

// A jump table that is indexed out of bounds may lead into the middle of any code.
static bool is_astray(const Machine *m, uint64_t address, unsigned marks) {
    const Side *side = m->side;
    return m->plan->exact && marks & MARK_INSIDE && !(marks & MARK_TARGET) &&
           (address < side->block || address > side->block_end);
}

static void on_block(uc_engine *uc, uint64_t address, uint32_t size, void *context) {
    (void)uc;
    Machine *m = context;
    Side *side = m->side;
    if (side->stop)
        return;
    unsigned marks = m->marks[address - m->plan->start];
    uint64_t from = side->pc;
    side->pc = address;
    if (!side->entering && marks & MARK_ENTRY && is_call(m, marks, from)) {
        machine_stop(m, address == m->plan->finish ? STOP_RETURN : STOP_CALL, NULL);
    } else if (!side->entering && is_astray(m, address, marks)) {
        machine_stop(m, STOP_FAULT, "jumps to an invalid address");
    } else if (!(marks & MARK_SCREENED)) {
        m->reading.size = size;
        machine_stop(m, STOP_SCREEN, NULL);
    } else if (marks & MARK_STUB) {
        machine_charge(m, 1);
    } else {
        machine_feature(m, side->block * 31 + address);
        if (side == &m->original)
            note_visit(m, address, size);
        side->block = address;
        side->block_end = address + size;
        side->block_reads = 0;
        side->entering = false;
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
    if (in_stack(address)) {
        memcpy(m->stack + (address - STACK_START), &value, size);
    } else if (address - INPUT_START < INPUT_END - INPUT_START) {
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
    int64_t skip = (int64_t)(INPUT_START + offset - m->reading.address);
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
    map(m, plan->start, plan->end - plan->start, m->window, UC_PROT_READ | UC_PROT_EXEC);
    map(m, STACK_START, STACK_SIZE, m->stack, UC_PROT_READ);
    check(uc_mmio_map(m->uc, INPUT_START, INPUT_END - INPUT_START, on_device_read, m,
                      on_device_write, m));
    uc_hook hook;
    check(uc_hook_add(m->uc, &hook, UC_HOOK_BLOCK, on_block, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_MEM_READ, on_read, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_MEM_WRITE, on_write, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_MEM_INVALID, on_invalid, m, 1, 0));
    check(uc_hook_add(m->uc, &hook, UC_HOOK_TCG_OPCODE, on_compare, m, 1, 0, UC_TCG_OP_SUB,
                      UC_TCG_OP_FLAG_CMP));
    m->cpu->prepare(m->uc, plan->thread_pointer);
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
            m->window[routine->address - plan->start] = m->cpu->halt;
        const Model *model = routine->kind == ROUTINE_IMPORT || routine->kind == ROUTINE_ORIGINAL
                                 ? model_find(plan, routine)
                                 : NULL;
        m->models[routine - plan->routines.at] = model;
        if (model || routine->kind == ROUTINE_IMPORT ||
            (plan->exact && (routine->kind == ROUTINE_ORIGINAL ||
                             (routine->kind == ROUTINE_CANDIDATE && routine->twin))))
            mark(m, routine->address, 1, MARK_ENTRY);
    }
    VEC_EACH (block, plan->blocks)
        mark(m, block->address, block->size, MARK_INSIDE);
    m->window[plan->finish - plan->start] = m->cpu->halt;
    mark(m, plan->finish, 1, MARK_ENTRY);
    fill_character_tables(m);
}

Machine *machine_new(const Plan *plan) {
    Machine *m = reserve(sizeof *m);
    m->plan = m->supply.plan = plan;
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++)
        if (strcmp(cpus[i]->name, plan_text(plan, plan->processor)) == 0)
            m->cpu = cpus[i];
    if (!m->cpu)
        g_error("no emulator for this processor");
    for (unsigned i = 0; i < m->cpu->scratch.count; i++)
        for (uint32_t number = 0; number < plan->registers.count; number++)
            if (strcmp(m->cpu->scratch.at[i].name, plan_text(plan, plan->registers.at[number])) ==
                0)
                m->numbers[i] = number;
    size_t size = plan->end - plan->start + LINE_SIZE;
    m->window = reserve(size);
    m->marks = reserve(size);
    m->owners = reserve(size * sizeof *m->owners);
    m->stack = reserve(STACK_SIZE + LINE_SIZE);
    m->visited = reserve((plan->blocks.count + 1) * sizeof *m->visited);
    m->tested = reserve((plan->blocks.count + 1) * sizeof *m->tested);
    m->models = reserve((plan->routines.count + 1) * sizeof *m->models);
    m->passed = g_hash_table_new(NULL, NULL);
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
            uint8_t *marks = &m->marks[blocks[*successor].address - plan->start];
            *marks = current ? *marks | MARK_TARGET : *marks & ~MARK_TARGET;
        }
    }
}

void machine_assign(Machine *m, const Routine *routine, const Routine *candidate) {
    if (m->wear > MAX_WEAR) {
        close_engine(m);
        open_engine(m);
    }
    if (m->routine)
        mark_routine(m, false);
    m->routine = routine;
    m->candidate = candidate;
    mark_routine(m, true);
    g_hash_table_remove_all(m->passed);
    memset(m->tested, 0, routine->blocks.count * sizeof *m->tested);
    memset(&m->objects, 0, sizeof m->objects);
    arena_reset(&m->function_arena);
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
    m->strict = false;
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
    side->top = STACK_START + STACK_SIZE - STACK_SPARE - environment.shift - m->cpu->return_address;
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
    size = CLAMP(size, 1, available);
    size_t offset = m->cpu->screen(code, size, available);
    if (offset < size) {
        m->window[address + offset - m->plan->start] = m->cpu->halt;
        check(uc_ctl_remove_cache(m->uc, address, address + size));
    }
    mark(m, address, 1, MARK_SCREENED);
    m->wear++;
}

// The engine stopped, and no hook asked it to.
static void resume(Machine *m, uc_err error) {
    Side *side = m->side;
    uint64_t pc = machine_get(m, m->cpu->pc);
    size_t available;
    const uint8_t *code = error ? NULL : machine_code(m, pc - 1, &available);
    if (code) {
        side->pc = pc - 1;
        m->cpu->step(m, code, available);
        side->block_end = side->pc;
    } else if (error == UC_ERR_FETCH_PROT || error == UC_ERR_FETCH_UNMAPPED) {
        side->pc = side->fault_address = pc;
        m->wear++;
        machine_stop(m, in_objects(pc) ? STOP_CALL : STOP_FAULT, "calls an invalid address");
    } else {
        machine_stop(m, STOP_FAULT,
                     error == UC_ERR_EXCEPTION ? "traps, as on a division by zero" : "traps");
    }
}

void machine_run(Machine *m) {
    Side *side = m->side;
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
}
