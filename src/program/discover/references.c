// Finds the addresses that a function builds in several instructions: from a page, from the GOT's
// address, from the program counter and a literal, or from a base that several objects share.
//
// Only addresses and constants are followed, in registers and in stack slots, and a block starts
// with those on which all ways into it agree.
#include "program/discover/discovery.h"

enum { MAX_FACTS = 48, IN_FRAME = ARCH_NO_REGISTER, SMALL = 256, WIDE_LITERAL = 8 };

typedef struct {
    IrRef value;
    int32_t offset;
    uint8_t reg;  // or IN_FRAME, at `offset`
    bool is_kept; // across blocks. Small constants are not, or every loop would be run twice.
} Fact;

typedef struct {
    Fact *facts; // at its start; NULL until it is reached
    uint32_t count;
    bool pending;
    VEC(BuiltReference) found;
} BlockFacts;

typedef struct {
    const Discovery *d;
    const Function *function;
    Arena *arena;
    Lifter lifter;
    IrRef unknown[ARCH_MAX_REGISTERS];
    Fact facts[MAX_FACTS];
    uint32_t count;
    RegisterSet known;
    BlockFacts *blocks, *block;
    Addresses named; // by instructions alone, times 4 plus the kind
} Flowing;

static bool is_fixed(const IrFunc *f, IrRef ref) {
    return ir_op(f, ref) == IR_ADDR || ir_op(f, ref) == IR_CONST || ir_op(f, ref) == IR_FRAME;
}

static Fact *find_fact(Flowing *s, unsigned reg, int32_t offset) {
    for (uint32_t i = 0; i < s->count; i++)
        if (s->facts[i].reg == reg && s->facts[i].offset == offset)
            return &s->facts[i];
    return NULL;
}

// A value of 0 forgets the place.
static void set_fact(Flowing *s, Fact fact) {
    Fact *old = fact.reg == IN_FRAME || s->known & register_bit(fact.reg)
                    ? find_fact(s, fact.reg, fact.offset)
                    : NULL;
    if (old)
        *old = s->facts[--s->count];
    fact.value = s->count < MAX_FACTS ? fact.value : 0;
    if (fact.value)
        s->facts[s->count++] = fact;
    if (fact.reg == IN_FRAME)
        return;
    s->lifter.registers[fact.reg] = fact.value ? fact.value : s->unknown[fact.reg];
    s->known = fact.value ? s->known | register_bit(fact.reg) : s->known & ~register_bit(fact.reg);
}

static void forget_registers(Flowing *s, RegisterSet registers) {
    for (uint32_t i = s->count; i--;)
        if (registers & register_bit(s->facts[i].reg))
            set_fact(s, (Fact){.reg = s->facts[i].reg});
}

// Whether the instruction found `value` in a register, so that it builds nothing.
static bool was_read(const Flowing *s, IrRef value) {
    for (uint32_t i = 0; i < s->count; i++)
        if (s->facts[i].value == value && s->lifter.read & register_bit(s->facts[i].reg))
            return true;
    return false;
}

static Reference memory_reference(const Flowing *s, IrNode access) {
    const IrFunc *f = s->lifter.f;
    IrNode place = ir_node(f, access.a);
    ReferenceKind kind = access.op == IR_LOAD ? REFERENCE_READ : REFERENCE_WRITE;
    if (place.op == IR_ADDR)
        return (Reference){place.imm, kind};
    if (place.op == IR_ADD && ir_op(f, place.a) == IR_ADDR && !was_read(s, place.a))
        return (Reference){f->nodes[place.a].imm, kind};
    if (access.op == IR_STORE && ir_op(f, access.b) == IR_ADDR && !was_read(s, access.b))
        return (Reference){f->nodes[access.b].imm, REFERENCE_ADDRESS};
    return (Reference){0};
}

// What the instruction that was just lifted names. Its nodes start at `first`.
static Reference built_reference(const Flowing *s, IrRef first) {
    const IrFunc *f = s->lifter.f;
    VEC_EACH (effect, f->blocks.at[0].pinned) {
        IrNode node = ir_node(f, *effect);
        Reference reference = {0};
        if (node.op == IR_LOAD || node.op == IR_STORE)
            reference = memory_reference(s, node);
        if (reference.address)
            return reference;
    }
    RegisterSet written = s->lifter.written;
    for (unsigned reg = 0; written; reg++, written >>= 1) {
        IrRef value = written & 1 ? s->lifter.registers[reg] : 0;
        value = ir_op(f, value) == IR_ADD ? f->nodes[value].a : value;
        if (ir_op(f, value) == IR_ADDR && !was_read(s, value))
            return (Reference){f->nodes[value].imm, REFERENCE_ADDRESS};
    }
    // A load of a constant has been folded away, and only its address is left.
    for (IrRef ref = first; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_ADDR)
            return (Reference){f->nodes[ref].imm, REFERENCE_READ};
    return (Reference){0};
}

static void note_reference(Flowing *s, uint64_t address, IrRef first) {
    const Image *image = s->d->image;
    if (!(s->lifter.read & s->known & ~register_bit(s->d->arch->stack_pointer)))
        return;
    Reference reference = built_reference(s, first);
    if (reference.address != image->anchor && image_section(image, reference.address) &&
        reference.address)
        VEC_PUSH(s->arena, s->block->found, (BuiltReference){address, reference, false});
}

static bool in_frame(const IrFunc *f, IrRef access, int32_t *offset) {
    IrNode node = ir_node(f, access);
    if ((node.op != IR_LOAD && node.op != IR_STORE) || ir_op(f, node.a) != IR_FRAME)
        return false;
    *offset = (int32_t)f->nodes[node.a].imm;
    return true;
}

static void apply_writes(Flowing *s, bool names_literal) {
    const IrFunc *f = s->lifter.f;
    int32_t offset;
    VEC_EACH (effect, f->blocks.at[0].pinned) {
        IrRef value = f->nodes[*effect].b;
        if (ir_op(f, *effect) == IR_STORE && in_frame(f, *effect, &offset))
            set_fact(s, (Fact){ir_op(f, value) == IR_ADDR ? value : 0, offset, IN_FRAME, true});
    }
    RegisterSet written = s->lifter.written;
    for (unsigned reg = 0; written; reg++, written >>= 1) {
        if (!(written & 1))
            continue;
        IrRef value = s->lifter.registers[reg];
        if (ir_op(f, value) == IR_LOAD && in_frame(f, value, &offset)) {
            const Fact *slot = find_fact(s, IN_FRAME, offset);
            value = slot ? slot->value : 0;
        }
        IrNode node = ir_node(f, value);
        bool is_small = node.op == IR_CONST &&
                        (uint64_t)bits_signed(node.imm, node.size) + SMALL - 1 < 2 * SMALL - 1;
        set_fact(s, (Fact){is_fixed(f, value) && node.size == f->pointer_size ? value : 0, 0, reg,
                           !is_small || names_literal});
    }
}

static void apply_call(Flowing *s, const Instruction *call) {
    const Arch *arch = s->d->arch;
    const Routine *callee = map_routine_at(s->d, program_target(s->d->program, call));
    // Compilers keep values in registers that they know a local callee to leave alone.
    bool is_leaf = callee && !callee->transfers.count;
    forget_registers(s, arch->convention->clobbered &
                            (is_leaf ? callee->function.writes : ~(RegisterSet)0));
    const Fact *stack = find_fact(s, arch->stack_pointer, 0);
    if (stack && callee && callee->function.pops)
        set_fact(s,
                 (Fact){ir_binary_const(s->lifter.f, IR_ADD, stack->value, callee->function.pops),
                        0, arch->stack_pointer, true});
}

static void run_instruction(Flowing *s, uint64_t address, const Instruction *instruction) {
    Lifter *lifter = &s->lifter;
    // Only a conditional instruction both jumps and does something else.
    bool is_direct = instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP;
    if (is_direct && !instruction->indirect && !instruction->writes && !s->d->image->mode_bit)
        return;
    IrRef first = lifter->f->count;
    lifter->read = lifter->written = 0;
    lifter->f->blocks.at[0].pinned.count = 0;
    if (s->d->arch->lift(lifter, address)) {
        note_reference(s, address, first);
        apply_writes(s, instruction->reference_count);
    } else {
        RegisterSet lost = instruction->writes | lifter->written;
        for (unsigned reg = 0; lost; reg++, lost >>= 1)
            if (lost & 1)
                set_fact(s, (Fact){.reg = reg});
    }
    if (instruction->flow == FLOW_CALL)
        apply_call(s, instruction);
}

// Returns whether the block's facts changed.
static bool meet(Flowing *s, BlockFacts *block) {
    uint32_t kept = 0;
    if (!block->facts) {
        block->facts = arena_alloc(s->arena, (s->count + 1) * sizeof(Fact));
        for (uint32_t i = 0; i < s->count; i++)
            if (s->facts[i].is_kept)
                block->facts[block->count++] = s->facts[i];
        return true;
    }
    for (uint32_t i = 0; i < block->count; i++) {
        const Fact *own = find_fact(s, block->facts[i].reg, block->facts[i].offset);
        if (own && own->value == block->facts[i].value)
            block->facts[kept++] = block->facts[i];
    }
    bool changed = kept != block->count;
    block->count = kept;
    return changed;
}

static void run_block(Flowing *s, uint32_t index) {
    const CodeBlock *code = &s->function->blocks.at[index];
    s->block = &s->blocks[index];
    s->block->pending = false;
    s->block->found.count = 0;
    forget_registers(s, s->known);
    s->count = 0;
    for (uint32_t i = 0; i < s->block->count; i++)
        set_fact(s, s->block->facts[i]);
    Instruction instruction = {.context = code->context};
    for (uint64_t at = code->address; at < code->address + code->size; at += instruction.length) {
        s->lifter.context = instruction.context;
        if (!s->d->arch->decode(s->d->image, arch_within(at, instruction.context), &instruction))
            break;
        for (unsigned i = 0; i < instruction.reference_count; i++)
            VEC_PUSH(s->arena, s->named,
                     instruction.references[i].address * 4 + instruction.references[i].kind);
        run_instruction(s, at, &instruction);
    }
    VEC_EACH (successor, code->successors)
        s->blocks[*successor].pending |= meet(s, &s->blocks[*successor]);
}

// Each block comes after those that lead to it, loops aside.
static Indices flow_order(const Function *function, Arena *arena) {
    uint32_t count = function->blocks.count;
    uint32_t *next = ARENA_NEW(arena, uint32_t, count); // 1 + the successors that were tried
    Indices stack = {0}, order = {ARENA_NEW(arena, uint32_t, count) + count, 0, 0};
    VEC_PUSH(arena, stack, 0);
    next[0] = 1;
    while (stack.count) {
        uint32_t top = stack.at[stack.count - 1];
        const Indices *successors = &function->blocks.at[top].successors;
        if (next[top] > successors->count) {
            *--order.at = top;
            order.count++;
            stack.count--;
            continue;
        }
        uint32_t successor = successors->at[next[top]++ - 1];
        if (!next[successor]) {
            next[successor] = 1;
            VEC_PUSH(arena, stack, successor);
        }
    }
    return order;
}

static void flow(Flowing *s) {
    enum { MAX_ROUNDS = 8 };
    const Arch *arch = s->d->arch;
    IrFunc *f = s->lifter.f = ir_new(s->arena, s->d->image, 0, s->function->size / 2 + 256);
    f->frame_bias = arch->convention->return_address;
    ir_add_block(f, 0);
    for (unsigned reg = 0; reg < arch->register_count; reg++)
        s->lifter.registers[reg] = s->unknown[reg] = ir_make_raw(
            f, (IrNode){
                   .op = IR_PARAM, .size = arch->register_sizes[reg], .aux = IR_STACK, .imm = reg});
    set_fact(s, (Fact){ir_leaf(f, IR_FRAME, 0), 0, arch->stack_pointer, true});
    arch->enter(&s->lifter);
    s->blocks = ARENA_NEW(s->arena, BlockFacts, s->function->blocks.count);
    s->blocks[0].pending = meet(s, s->blocks);
    Indices order = flow_order(s->function, s->arena);
    for (unsigned round = 0, any = true; any && round < MAX_ROUNDS; round++) {
        any = false;
        VEC_EACH (index, order)
            if (s->blocks[*index].pending) {
                run_block(s, *index);
                any = true;
            }
    }
}

// Instructions of a fixed size can't hold an address. Others can, but 32-bit position-independent
// code goes through the GOT, and Microsoft's compiler indexes arrays from the image's base.
static bool may_build(const Discovery *d, const Routine *routine) {
    if (d->arch->code_alignment > 1)
        return routine->names_addresses;
    return d->image->format == IMAGE_ELF ? d->image->pointer_size == 4 && d->image->anchor
                                         : routine->names_anchor;
}

static void note_labels(const Discovery *d, Routine *routine, Arena *notes) {
    uint32_t known = routine->built.count;
    VEC_EACH (built, routine->function.built) {
        const ImagePointer *pointer = image_pointer(d->image, built->reference.address, 1);
        uint64_t address = pointer ? pointer->target : built->reference.address;
        if (!built->is_target && !routine_is_away(routine, address))
            VEC_PUSH(notes, routine->built, built->reference.address);
    }
    SORTED_UNIQUE(routine->built);
    routine->stale = routine->built.count > known;
}

void references_build(const Discovery *d, Routine *routine, Arena *blocks, Arena *notes,
                      Arena *scratch) {
    Function *function = &routine->function;
    function->built = (__typeof__(function->built)){0};
    Flowing s = {.d = d, .function = function, .arena = scratch};
    if (may_build(d, routine))
        flow(&s);
    SORTED_UNIQUE(s.named);
    for (uint32_t i = 0; s.blocks && i < function->blocks.count; i++)
        VEC_EACH (found, s.blocks[i].found) {
            Reference reference = found->reference;
            if (SORTED_FIND(s.named, reference.address * 4 + reference.kind))
                continue;
            VEC_PUSH(blocks, function->built, *found);
            if (reference.kind == REFERENCE_READ && d->arch->code_alignment > 1 &&
                map_is_code(d, reference.address) && reference.address % WIDE_LITERAL == 0)
                VEC_PUSH(notes, routine->data, (ByteRange){reference.address, WIDE_LITERAL});
            if (reference.kind == REFERENCE_ADDRESS && map_is_code(d, reference.address) &&
                !map_is_data(d, reference.address))
                VEC_PUSH(notes, routine->taken, reference.address);
        }
    VEC_EACH (transfer, routine->transfers)
        if (transfer->built_at)
            VEC_PUSH(blocks, function->built,
                     (BuiltReference){transfer->built_at, {.address = transfer->target}, true});
    SORTED_SORT(function->built);
    if (routine->seeks_labels)
        note_labels(d, routine, notes);
}
