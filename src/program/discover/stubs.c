// Finds stubs: straight code that only leads on, through a slot or to a far address. They are told
// by running them, so one rule covers PLT entries, import thunks and a linker's veneers.
#include "program/discover/discovery.h"
#include "program/discover/values.h"

enum { MAX_STUB_INSTRUCTIONS = 8, MAX_STUB_BYTES = 16 };

typedef struct {
    uint64_t path[MAX_STUB_INSTRUCTIONS], end;
    unsigned count;
} Course;

// A stub may write only what no caller passes or expects back.
static RegisterSet scratch_registers(const Arch *arch) {
    const Convention *convention = arch->convention;
    RegisterSet scratch = convention->clobbered & ~register_bit(arch->link_register) &
                          ~register_bit(convention->result_address);
    for (unsigned i = 0; i < convention->int_arguments.count; i++)
        scratch &= ~register_bit(convention->int_arguments.at[i]);
    for (unsigned i = 0; i < convention->float_arguments.count; i++)
        scratch &= ~register_bit(convention->float_arguments.at[i]);
    return scratch;
}

static bool find_course(const Discovery *d, uint64_t address, Course *course) {
    Instruction instruction;
    *course = (Course){0};
    uint64_t literal_end = 0;
    for (uint64_t at = address; course->count < MAX_STUB_INSTRUCTIONS;) {
        if (!d->arch->decode(d->image, at, &instruction) ||
            instruction.writes & ~d->scratch_registers ||
            (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_JUMP))
            return false;
        course->path[course->count++] = at;
        course->end = at += instruction.length;
        if (instruction.reference_count && instruction.references[0].kind == REFERENCE_READ &&
            instruction.references[0].address - map_byte(d, at) < MAX_STUB_BYTES)
            literal_end = instruction.references[0].address + d->image->pointer_size;
        if (instruction.flow == FLOW_JUMP) {
            course->end = MAX(course->end, literal_end);
            return true;
        }
    }
    return false;
}

// Unlike other code, a stub may read a slot that the loader writes late.
static uint64_t run_course(Discovery *d, const Course *course, bool *reads_slot) {
    Values v;
    arena_reset(&d->workers[0].values);
    values_start(&v, d->arch, d->image, &d->workers[0].values);
    v.shows_constants = true;
    for (unsigned i = 0; i < course->count; i++)
        values_run(&v, course->path[i]);
    const IrFunc *f = v.lifter.f;
    VEC_EACH (effect, f->blocks.at[0].pinned)
        if (ir_op(f, *effect) != IR_LOAD)
            return 0;
    IrNode node = ir_node(f, v.lifter.operand);
    uint64_t target = node.op == IR_ADDR || node.op == IR_CONST ? node.imm : 0;
    *reads_slot = node.op == IR_LOAD && ir_op(f, node.a) == IR_ADDR;
    if (*reads_slot)
        image_read(d->image, f->nodes[node.a].imm, d->image->pointer_size, &target);
    return target;
}

// Where the code at `address` leads, or 0 if it is no stub. Thumb code reaches an Arm stub through
// an instruction that only changes the mode.
static uint64_t follow(Discovery *d, uint64_t address, uint64_t *end, bool *reads_slot) {
    Course course;
    Instruction last;
    *reads_slot = false;
    if (!find_course(d, address, &course))
        return 0;
    d->arch->decode(d->image, course.path[course.count - 1], &last);
    bool changes_mode = !last.indirect && (last.target ^ address) & d->image->mode_bit;
    // An incremental link's thunks are plain jumps, in a section of their own.
    if (!last.indirect && !changes_mode)
        return d->image->format == IMAGE_PE && !map_is_code(d, address) ? last.target : 0;
    *end = map_byte(d, course.end);
    uint64_t target = changes_mode ? last.target : run_course(d, &course, reads_slot);
    if (target != map_byte(d, address) + 4 || course.count > 1 || !(address & d->image->mode_bit))
        return target;
    if (!find_course(d, target, &course))
        return 0;
    d->arch->decode(d->image, course.path[course.count - 1], &last);
    *end = course.end;
    return last.indirect ? run_course(d, &course, reads_slot) : last.target;
}

static void add_if_stub(Discovery *d, uint64_t address) {
    uint64_t end;
    bool reads_slot;
    uint64_t target = follow(d, address, &end, &reads_slot);
    if (target && image_section(d->image, target))
        VEC_PUSH(&d->program->arena, d->program->stubs, (Stub){address, target});
}

// Entries differ in size, so each place where one could start is tried.
static void sweep(Discovery *d, const ImageSection *section) {
    bool may_start = true;
    Instruction instruction;
    for (uint64_t at = section->address; at - section->address < section->size;) {
        bool decoded = d->arch->decode(d->image, at, &instruction);
        // Apple's linker turns the first instruction of a stub that is near its slot into a no-op.
        if (may_start && decoded && (!instruction.padding || d->image->system == SYSTEM_APPLE))
            add_if_stub(d, at);
        if (d->image->mode_bit)
            add_if_stub(d, at | d->image->mode_bit);
        may_start =
            d->image->mode_bit || !decoded || instruction.flow != FLOW_NEXT || instruction.padding;
        at += decoded ? instruction.length : MAX(d->arch->code_alignment, 4U * d->image->mode_bit);
    }
}

void stubs_find(Discovery *d) {
    d->scratch_registers = scratch_registers(d->arch);
    VEC_EACH (section, d->image->sections)
        if (section->kind == SECTION_STUBS) {
            d->has_stub_section = d->image->format != IMAGE_PE;
            sweep(d, section);
        }
}

// A function that only calls another may look the same, so the file must not say that it is one.
bool stubs_claim(Discovery *d, uint64_t address) {
    const Image *image = d->image;
    const ImageSymbol *symbol = image_symbol_at(image, address);
    if (image->kind == IMAGE_OBJECT || (symbol && symbol->exported) || address == image->entry ||
        address == d->main || SORTED_FIND(image->unwind, address))
        return false;
    uint64_t end;
    bool reads_slot;
    uint64_t target = follow(d, address, &end, &reads_slot);
    const ImageSection *section = target ? image_section(image, target) : NULL;
    if (!section || target == address)
        return false;
    bool is_veneer = (section->kind <= SECTION_STUBS || section->kind == SECTION_IMPORTS) &&
                     !reads_slot && d->arch->code_alignment > 1;
    if (!is_veneer && (section->kind != SECTION_IMPORTS || d->has_stub_section))
        return false;
    VEC_PUSH(&d->arena, d->new_stubs, (Stub){address, program_resolve(d->program, target)});
    VEC_PUSH(&d->arena, d->stub_code,
             (ByteRange){map_byte(d, address), end - map_byte(d, address)});
    return true;
}

bool stubs_commit(Discovery *d) {
    Program *program = d->program;
    if (!d->new_stubs.count)
        return false;
    VEC_EACH (stub, d->new_stubs)
        VEC_PUSH(&program->arena, program->stubs, *stub);
    SORTED_UNIQUE(program->stubs);
    SORTED_SORT(d->new_stubs);
    VEC_EACH (stub, program->stubs)
        stub->target = program_resolve(program, stub->target);
    VEC_EACH (start, d->starts) {
        Routine *routine = start->routine;
        VEC_EACH (transfer, routine->transfers)
            routine->stale |= SORTED_FIND(d->new_stubs, transfer->target) != NULL;
        // A jump to one was traced as the function's own code.
        VEC_EACH (block, routine->function.blocks)
            routine->stale |= SORTED_FIND(d->new_stubs, block->address) != NULL;
    }
    d->new_stubs.count = 0;
    return true;
}
