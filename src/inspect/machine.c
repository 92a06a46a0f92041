#include "inspect/machine.h"

enum { MOST_PAGES = 1024, MOST_REPEATS = 1 << 14, THREAD_ADDRESS = 0x7e000000 };

typedef struct {
    uint8_t reg;
    IrRef value;
} Write;

// An instruction, lifted once. All share one function, whose parameters are the registers.
typedef struct {
    uint64_t address;
    MachineMove move;
    bool is_indirect;
    IrRefs order;
    VEC(Write) writes;
    IrRef operand;
} Step;

Machine machine_new(const Program *program) {
    return (Machine){program, .steps = g_hash_table_new(g_int64_hash, g_int64_equal),
                     .pages = g_hash_table_new(g_int64_hash, g_int64_equal)};
}

void machine_free(Machine *machine) {
    g_hash_table_unref(machine->steps);
    g_hash_table_unref(machine->pages);
    arena_free(&machine->code);
    arena_free(&machine->memory);
}

static void forget_code(Machine *machine) {
    const Arch *arch = machine->program->arch;
    g_hash_table_remove_all(machine->steps);
    arena_reset(&machine->code);
    memset(&machine->values, 0, sizeof machine->values);
    memset(&machine->marks, 0, sizeof machine->marks);
    IrFunc *f = ir_new(&machine->code, machine->program->image, 0, 4096);
    ir_add_block(f, 0);
    machine->start = (Lifter){.f = f};
    for (unsigned i = 0; i < arch->register_count; i++)
        machine->start.registers[i] =
            ir_make_raw(f, (IrNode){.op = IR_PARAM, .size = arch->register_sizes[i], .aux = i});
    arch->enter(&machine->start);
    machine->start.written = machine->start.read = 0;
}

void machine_reset(Machine *machine, uint64_t stack) {
    enum { MOST_STEPS = 20000 };
    if (!machine->start.f || g_hash_table_size(machine->steps) > MOST_STEPS)
        forget_code(machine);
    g_hash_table_remove_all(machine->pages);
    arena_reset(&machine->memory);
    memset(&machine->written, 0, sizeof machine->written);
    machine->last_page = NULL;
    machine->state = (MachineState){0};
    machine->state.registers[machine->program->arch->stack_pointer] = stack;
}

// NULL once there are too many.
static MachinePage *page_at(Machine *machine, uint64_t address) {
    address -= address % MACHINE_PAGE;
    MachinePage *page = machine->last_page;
    if (!page || page->address != address)
        page = g_hash_table_lookup(machine->pages, &address);
    if (page || g_hash_table_size(machine->pages) == MOST_PAGES)
        return machine->last_page = page;
    page = ARENA_NEW(&machine->memory, MachinePage, 1);
    page->address = address;
    VEC_EACH (section, machine->program->image->sections) {
        uint64_t start = MAX(address, section->address);
        uint64_t end = MIN(address + MACHINE_PAGE, section->address + section->size);
        if (section->bytes && start < end)
            memcpy(page->bytes + (start - address), section->bytes + (start - section->address),
                   end - start);
    }
    g_hash_table_add(machine->pages, page);
    return machine->last_page = page;
}

Uint128 machine_load(Machine *machine, uint64_t address, unsigned size) {
    Uint128 value = 0;
    while (size--) {
        const MachinePage *page = page_at(machine, address + size);
        value = value << 8 | (page ? page->bytes[(address + size) % MACHINE_PAGE] : 0);
    }
    return value;
}

void machine_store(Machine *machine, uint64_t address, unsigned size, Uint128 value) {
    // A real store there would fault, so the pointer was made from an input that we lack.
    const ImageSection *section = image_section(machine->program->image, address);
    if (section ? section->constant : address < MACHINE_PAGE * 16)
        return;
    for (; size--; address++, value >>= 8) {
        MachinePage *page = page_at(machine, address);
        uint32_t offset = address % MACHINE_PAGE;
        if (!page || page->bytes[offset] == (uint8_t)value)
            continue;
        if (!page->high)
            VEC_PUSH(&machine->memory, machine->written, page);
        page->bytes[offset] = (uint8_t)value;
        page->low = page->high ? MIN(page->low, offset) : offset;
        page->high = MAX(page->high, offset + 1);
    }
}

// Adds a node after its operands, unless the step has it.
static void schedule(Machine *machine, Step *step, IrRef ref) {
    const IrFunc *f = machine->start.f;
    if (!ref || machine->marks.at[ref] == f->block)
        return;
    machine->marks.at[ref] = f->block;
    for (uint32_t i = 0; i < ir_operand_count(&f->nodes[ref]); i++)
        schedule(machine, step, ir_operand(f, &f->nodes[ref], i));
    VEC_PUSH(&machine->code, step->order, ref);
}

static void lift(Machine *machine, Step *step, uint64_t address, uint8_t context) {
    const Arch *arch = machine->program->arch;
    Lifter lifter = machine->start;
    IrFunc *f = lifter.f;
    lifter.context = context;
    f->block = ir_add_block(f, address);
    if (!arch->lift(&lifter, address))
        return;
    while (machine->values.count < f->count) {
        VEC_PUSH(&machine->code, machine->values, 0);
        VEC_PUSH(&machine->code, machine->marks, 0);
    }
    VEC_EACH (ref, f->blocks.at[f->block].pinned)
        schedule(machine, step, *ref);
    for (unsigned reg = 0; reg < arch->register_count; reg++) {
        if (lifter.registers[reg] == machine->start.registers[reg])
            continue;
        schedule(machine, step, lifter.registers[reg]);
        VEC_PUSH(&machine->code, step->writes, (Write){reg, lifter.registers[reg]});
    }
    schedule(machine, step, step->operand = lifter.operand);
}

static const Step *step_at(Machine *machine, uint64_t within) {
    Step *step = g_hash_table_lookup(machine->steps, &within);
    if (step)
        return step;
    step = ARENA_NEW(&machine->code, Step, 1);
    *step = (Step){within, .move.flow = FLOW_TRAP};
    g_hash_table_add(machine->steps, step);
    const Program *program = machine->program;
    uint64_t address = within & ~arch_within(0, UINT8_MAX);
    const ImageSection *section = image_section(program->image, address);
    Instruction instruction = {0};
    if (!section || section->kind > SECTION_STUBS ||
        !program->arch->decode(program->image, within, &instruction))
        return step;
    step->is_indirect = instruction.indirect;
    step->move = (MachineMove){
        instruction.flow, arch_within(address + instruction.length, instruction.context),
        arch_within(instruction.target, instruction.context), .pops = instruction.pops};
    lift(machine, step, address, within / arch_within(0, 1));
    return step;
}

static Uint128 execute(Machine *machine, const IrFunc *f, const IrNode *node) {
    Uint128 in[3] = {0}, value = 0;
    for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
        in[i] = machine->values.at[node->in[i]];
    switch (node->op) {
    case IR_CONST:
    case IR_ADDR: return node->imm;
    case IR_PARAM: return machine->state.registers[node->aux];
    case IR_THREAD: return THREAD_ADDRESS;
    case IR_LOAD:
    case IR_ATOMIC:
    case IR_CAS: return machine_load(machine, in[0], node->size);
    case IR_STORE: machine_store(machine, in[0], ir_size(f, node->b), in[1]); return 0;
    case IR_COPY:
    case IR_FILL:
        for (uint64_t i = 0, size = node->op == IR_COPY ? node->aux : ir_size(f, node->b);
             i < MIN(in[2], MOST_REPEATS / size); i++)
            machine_store(machine, in[0] + i * size, size,
                          node->op == IR_COPY ? machine_load(machine, in[1] + i * size, size)
                                              : in[1]);
        return 0;
    default:
        return node->op >= IR_ADD && node->op <= IR_TEST && ir_evaluate(f, node, in, &value) ? value
                                                                                             : 0;
    }
}

MachineMove machine_step(Machine *machine) {
    const Step *step = step_at(machine, machine->state.at);
    const IrFunc *f = machine->start.f;
    VEC_EACH (ref, step->order)
        machine->values.at[*ref] = execute(machine, f, &f->nodes[*ref]);
    VEC_EACH (write, step->writes)
        machine->state.registers[write->reg] = machine->values.at[write->value];
    MachineMove move = step->move;
    uint64_t operand = step->operand ? machine->values.at[step->operand] : 0;
    move.taken = operand;
    if (step->is_indirect)
        move.target = operand;
    return move;
}
