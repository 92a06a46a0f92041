// Finds what a function's machine code names and its IR does not. The IR leaves out the handlers of
// exceptions, and whatever folding made needless, so alone it can't show that nothing is called.
#include "base/sorted.h"
#include "ir/graph.h"
#include "scan/reach/reach.h"

typedef struct {
    Unit *unit;
    Arena *scratch;
    uint32_t *named; // by entity and then section: 1 + the last routine that has an edge to it
    uint32_t routine;
    Addresses sites; // sorted: the instructions that the IR keeps something of
    bool has_gap, catches, unwinds;
} Sweep;

// Returns whether the routine had not named it yet.
static bool claim(Sweep *s, const Entity *entity) {
    const Unit *unit = s->unit;
    uint32_t *mark = &s->named[entity->kind == ENTITY_SECTION
                                   ? unit->entities.count + (entity - unit->sections.at)
                                   : entity - unit->entities.at];
    bool is_new = *mark != s->routine + 1;
    *mark = s->routine + 1;
    return is_new;
}

static void read_ir(Sweep *s, const Routine *routine) {
    IrFunc f = *routine->f;
    f.arena = s->scratch;
    const uint32_t *uses = ir_count_uses(&f);
    for (IrRef ref = 1; ref < f.count; ref++) {
        const IrNode *node = &f.nodes[ref];
        const Entity *entity =
            uses[ref] && node->op == IR_ADDR ? unit_entity(s->unit, ir_base(node)) : NULL;
        if (entity)
            claim(s, entity);
        if (uses[ref] && ir_properties(&f, node) & (IR_PINNED | IR_EXIT))
            VEC_PUSH(s->scratch, s->sites, f.address + (uint64_t)(int64_t)f.sites[ref]);
    }
    SORTED_SORT(s->sites);
}

static void add(Sweep *s, MentionKind kind, uint64_t site, uint64_t target) {
    VEC_PUSH(&s->unit->arena, s->unit->mentions, (Mention){target, site, s->routine, kind});
}

static void note_target(Sweep *s, MentionKind kind, uint64_t site, uint64_t target) {
    const Image *image = s->unit->image;
    const ImageSection *section = image_section(image, target);
    const ImagePointer *slot =
        section && section->kind == SECTION_LOADER ? image_pointer(image, target, 1) : NULL;
    const Entity *entity = unit_entity(s->unit, slot ? slot->target : target);
    bool is_jump =
        entity && entity->kind == ENTITY_SECTION && section && section->kind == SECTION_CODE;
    if (!entity || is_jump)
        return;
    if (kind == MENTION_HANDLER && entity->name) {
        s->catches |= g_str_equal(entity->name, "__cxa_begin_catch");
        s->unwinds |= g_strv_contains((const char *[]){"_Unwind_Resume", "__cxa_end_cleanup", NULL},
                                      entity->name);
    }
    // A handler runs whatever guards the IR has on its own uses of the same thing.
    if (kind != MENTION_FOLDED || claim(s, entity))
        add(s, kind, site, slot ? slot->target : target);
}

static void note_instruction(Sweep *s, MentionKind kind, uint64_t site,
                             const Instruction *instruction) {
    if (instruction->target)
        note_target(s, kind, site, instruction->target);
    for (unsigned i = 0; i < instruction->reference_count; i++)
        note_target(s, kind, site, instruction->references[i].address);
}

// A call always stays in the IR, so a block that has lost one was proved never to run.
static void sweep_block(Sweep *s, const Function *function, const CodeBlock *block) {
    uint64_t end = block->address + block->size;
    bool is_lost = SORTED_RANK(s->sites, end - 1) == SORTED_RANK(s->sites, block->address - 1);
    bool is_cut = false;
    Instruction instruction;
    for (unsigned pass = !is_lost; pass < 2; pass++) {
        for (uint64_t at = block->address;
             at < end && program_decode(s->unit->program, function, at, &instruction);
             at += instruction.length) {
            if (pass)
                note_instruction(s, is_cut ? MENTION_CUT : MENTION_FOLDED, at, &instruction);
            else
                is_cut |= instruction.flow == FLOW_CALL;
        }
    }
}

static void sweep_gap(Sweep *s, uint64_t at, uint64_t end) {
    const Image *image = s->unit->image;
    const Arch *arch = s->unit->program->arch;
    while (at < end) {
        Instruction instruction;
        const ImageRange *data = SORTED_FIND(image->literals, at & ~(uint64_t)image->mode_bit);
        if (data && data->size) {
            at += data->size;
        } else if (arch->decode(image, at, &instruction)) {
            s->has_gap |= !instruction.padding && instruction.flow != FLOW_TRAP;
            note_instruction(s, MENTION_HANDLER, at, &instruction);
            at += instruction.length;
        } else {
            s->has_gap = s->catches = true;
            at += arch->code_alignment;
        }
    }
}

// Up to the next function, so that every byte of code is somebody's.
static uint64_t end_of(const Program *program, const Function *function) {
    const ImageSection *section = image_section(program->image, function->address);
    uint64_t end = section ? section->address + section->size : function->address;
    bool is_last = function == &program->functions.at[program->functions.count - 1];
    return is_last ? end : MIN(end, function[1].address);
}

static void sweep_function(Sweep *s, const Function *function, const Routine *routine) {
    VEC(ByteRange) covered = {0};
    if (routine->f) {
        read_ir(s, routine);
        VEC_EACH (block, function->blocks) {
            sweep_block(s, function, block);
            VEC_PUSH(s->scratch, covered, (ByteRange){block->address, block->size});
        }
    }
    uint64_t at = function->address, end = end_of(s->unit->program, function);
    VEC_PUSH(s->scratch, covered, (ByteRange){end, 0});
    SORTED_SORT(covered);
    VEC_EACH (range, covered) {
        sweep_gap(s, at, MIN(range->address, end));
        at = MAX(at, range->address + range->size);
    }
    if (s->has_gap)
        add(s, s->unwinds && !s->catches ? MENTION_CLEANS_UP : MENTION_RESUMES, at, 0);
}

void unit_find_mentions(Unit *unit) {
    Arena scratch = {0};
    g_autofree uint32_t *named = g_new0(uint32_t, unit->entities.count + unit->sections.count + 1);
    for (uint32_t i = 0; i < unit->routines.count; i++) {
        sweep_function(&(Sweep){unit, &scratch, named, .routine = i},
                       &unit->program->functions.at[i], &unit->routines.at[i]);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}
