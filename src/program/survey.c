// Gathers what solving prototypes needs from one lifted function: its calls' targets, the stack
// words that it reads and passes, and the nodes that stand for arguments and results.
#include "program/analysis.h"

typedef struct {
    const Analysis *analysis;
    Body *body;
    IrFunc *f;
    Arena *arena;
    Slots slots;
    Site *site;            // whose stack words are being counted
    bool *taken;           // by FRAME node: it is used other than to load, store or copy
    IrRefs pointers;       // those nodes, once for each such use
    int64_t pushed_canary; // its offset in the frame, or 0
} Survey;

static void find_target(const Survey *s, Site *site) {
    const Program *program = s->analysis->program;
    IrNode target = ir_node(s->f, s->f->nodes[site->node].a);
    if (target.op != IR_ADDR)
        return;
    site->target = program_resolve(program, target.imm);
    const Function *callee = program_function_at(program, site->target);
    const ImageSymbol *symbol = image_symbol_at(program->image, site->target);
    if (callee && !function_is_resolver(callee))
        site->callee = (int32_t)(callee - program->functions.at);
    else if (symbol && symbol->imported)
        site->library = library_find(program->types, symbol->name);
    if (site->library && site->library->type->kind != TYPE_FUNCTION)
        site->library = NULL;
    s->body->frame.frozen |= site->library && site->library->returns_twice;
}

// An argument of a call that has only integers before it, or 0.
static IrRef word_argument(const Survey *s, const Site *site, unsigned index) {
    const Convention *convention = s->analysis->convention;
    unsigned registers = convention->registers_optional ? 0 : convention->int_arguments.count;
    Location location = {.reg = index < registers ? convention->int_arguments.at[index]
                                                  : ARCH_NO_REGISTER,
                         .offset = (index - registers) * s->analysis->word};
    return site_argument(s->analysis, s->f, site, &location);
}

// Notes what a store gives to a word of the call in hand, if no later one has.
static void note_word(const Survey *s, IrRef store, uint64_t offset, const uint64_t *stored,
                      bool is_sure) {
    enum { MOST_WORDS = 64 };
    IrRefs *words = &s->site->words;
    uint64_t word = offset / s->f->pointer_size;
    if (offset % s->f->pointer_size && word < MOST_WORDS)
        s->site->split_mask |= (uint64_t)1 << word;
    if (ir_op(s->f, store) != IR_STORE || offset % s->f->pointer_size || word >= MOST_WORDS ||
        bitset_has(stored, word))
        return;
    // Nothing else will ask for what is pushed on one of several paths.
    if (!is_sure && s->analysis->convention->registers_optional && word < s->site->usage.pushes)
        s->f->nodes[store].aux = 0;
    while (is_sure && words->count <= word)
        VEC_PUSH(s->arena, *words, 0);
    if (is_sure)
        words->at[word] = s->f->nodes[store].b;
}

// The bytes that a pinned node writes at `*address`, if that is evident.
static uint64_t bytes_written(const Survey *s, IrRef ref, IrRef *address) {
    const IrFunc *f = s->f;
    IrNode node = ir_node(f, ref);
    *address = node.a;
    if (node.op == IR_STORE)
        return ir_size(f, node.b);
    if ((node.op == IR_COPY || node.op == IR_FILL) && ir_op(f, node.c) == IR_CONST)
        return f->nodes[node.c].imm * (node.op == IR_COPY ? node.aux : ir_size(f, node.b));
    const LibraryEntry *library = node.op == IR_CALL ? site_of(s->body, &node)->library : NULL;
    if (!library || !library->type->count || library->reaches[0].kind != REACH_BYTES ||
        library->reaches[0].factor_count != 1 || !library->reaches[0].returned)
        return 0;
    IrNode count =
        ir_node(f, word_argument(s, site_of(s->body, &node), library->reaches[0].factors[0]));
    *address = word_argument(s, site_of(s->body, &node), 0);
    return *address && count.op == IR_CONST ? count.imm * library->reaches[0].bytes : 0;
}

// Microsoft's compiler pushes an argument before the calls that compute the next.
static bool has_earlier_pushes(const Survey *s, const uint64_t *stored) {
    uint32_t pending = s->site->usage.pending;
    return pending && pending <= MOST_STACK_WORDS &&
           !s->analysis->convention->pops_result_address && !bitset_has(stored, pending - 1);
}

// Every path to a call sets all of its arguments, so one path back is enough, unless the compiler
// has merged the ends of different calls.
static uint32_t words_stored(const Survey *s, uint32_t block, uint32_t position, IrPlace stack,
                             const uint64_t *later, unsigned depth, bool is_sure) {
    enum { MOST_BLOCKS = 8, MOST_MERGED = 16 };
    const IrFunc *f = s->f;
    const IrBlock *here = &f->blocks.at[block];
    uint64_t stored[MOST_STACK_WORDS / 64] = {0};
    if (later)
        memcpy(stored, later, sizeof stored);
    for (; position; position--) {
        IrRef ref = here->pinned.at[position - 1], address;
        uint64_t size = bytes_written(s, ref, &address);
        IrPlace place = size ? ir_place(f, address) : (IrPlace){0};
        bool above = size && place.space == stack.space && place.base == stack.base &&
                     place.offset >= stack.offset;
        if (!above && ir_op(f, ref) == IR_CALL && !has_earlier_pushes(s, stored))
            break;
        uint64_t start = place.offset - stack.offset;
        if (above)
            note_word(s, ref, start, stored, is_sure);
        for (uint64_t word = start / f->pointer_size;
             above && word < MOST_STACK_WORDS && word * f->pointer_size < start + size; word++)
            bitset_add(stored, word);
    }
    uint32_t words = 0, ways = 0;
    // Aligning a pair leaves a gap.
    bool has_gaps = s->analysis->convention->splits;
    while (words < MOST_STACK_WORDS &&
           (bitset_has(stored, words) || (has_gaps && words % 2 && words + 1 < MOST_STACK_WORDS &&
                                          bitset_has(stored, words + 1))))
        words++;
    s->site->stored_mask |= stored[0];
    bool merged = words || s->analysis->convention->unnamed == UNNAMED_ON_STACK ||
                  (ir_op(f, stack.base) == IR_PHI && f->nodes[stack.base].imm == block);
    VEC_EACH (from, here->predecessors) {
        if (position || *from >= block || depth >= MOST_BLOCKS ||
            ways++ >= (merged ? MOST_MERGED : 1))
            continue;
        uint32_t found = words_stored(s, *from, f->blocks.at[*from].pinned.count,
                                      ir_place_before(f, stack, block, *from), stored,
                                      depth + 1 + (merged && here->predecessors.count > 1) * 2,
                                      is_sure && here->predecessors.count == 1);
        words = MAX(words, found);
    }
    return words;
}

// Words that the function also reads, points to or keeps its own arguments in are its locals.
static uint32_t words_passed(const Survey *s, const Site *site, IrPlace stack) {
    const IrFunc *f = s->f;
    int64_t end = stack.offset + (int64_t)site->stored_words * f->pointer_size;
    if (!site->stored_words || stack.space != IR_FRAME || site->is_tail)
        return site->stored_words;
    if (s->pushed_canary && s->pushed_canary >= stack.offset)
        end = MIN(end, s->pushed_canary);
    VEC_EACH (slot, s->slots.slots)
        if (slot->loaded && slot->end > stack.offset)
            end = MIN(end, slot->start);
    VEC_EACH (ref, s->pointers)
        if ((int64_t)f->nodes[*ref].imm >= stack.offset)
            end = MIN(end, (int64_t)f->nodes[*ref].imm);
    return MAX(end - stack.offset, 0) / f->pointer_size;
}

static void find_stored_words(Survey *s) {
    const IrFunc *f = s->f;
    for (uint32_t block = 0; block < f->blocks.count; block++) {
        const IrRefs *pinned = &f->blocks.at[block].pinned;
        for (uint32_t i = 0; i < pinned->count; i++) {
            IrNode node = ir_node(f, pinned->at[i]);
            if (node.op != IR_CALL)
                continue;
            Site *site = s->site = &s->body->sites.at[node.imm];
            IrPlace stack = ir_place(f, ir_list(f, pinned->at[i])[node.c - 1]);
            site->stored_words = words_stored(s, block, i, stack, NULL, 0, true);
        }
    }
}

static void find_passed_words(const Survey *s) {
    const IrFunc *f = s->f;
    VEC_EACH (site, s->body->sites) {
        if (!site->node || !site->is_call)
            continue;
        IrPlace stack = ir_place(f, ir_list(f, site->node)[f->nodes[site->node].c - 1]);
        // Pushes may leave gaps, and follow a store to room that the last call's still take.
        uint32_t end = site->usage.pushes;
        while (site->stored_words && end < 64 && site->stored_mask >> end & 1)
            end++;
        if (end > site->usage.pushes)
            site->stored_words = MAX(site->stored_words, end);
        site->passed_words = words_passed(s, site, stack);
        // Pushed words may seem to be read, by the pops that free them.
        if (stack.space == IR_FRAME && site->stored_words && !site->is_tail)
            site->passed_words = MAX(site->passed_words, site->usage.pushes);
    }
}

// With a frame pointer for its locals, code copies the stack pointer only to store arguments.
static bool only_filled_arguments(const Survey *s, IrRef call, unsigned index) {
    const IrFunc *f = s->f;
    const IrNode *node = &f->nodes[call];
    if (node->op != IR_CALL || !index || !s->body->has_frame_pointer ||
        f->frame_alignment > IR_FRAME_ALIGNMENT ||
        ir_operand(f, node, index) != ir_list(f, call)[node->c - 1])
        return false;
    for (unsigned i = index - 1; i < s->analysis->convention->int_arguments.count; i++)
        if (site_of(s->body, node)->usage.fresh & register_bit(s->analysis->arguments[i]))
            return false;
    return true;
}

static void note_operands(Survey *s, IrRef ref) {
    const IrFunc *f = s->f;
    const IrNode *node = &f->nodes[ref];
    IrRef filled = 0;
    uint32_t count = ir_operand_count(node);
    // An insertion only overwrites the low bytes of a register that was used to fill arguments.
    if (node->op == IR_RETURN || node->op == IR_LOAD || (node->op == IR_INSERT && !node->aux))
        return;
    if (node->op == IR_CALL)
        count -= 2; // the float count and the stack pointer
    bool fills = bytes_written(s, ref, &filled);
    for (uint32_t i = 0; i < count; i++) {
        IrRef operand = ir_operand(f, node, i);
        bool reads_arguments =
            node->op != IR_STORE && (int64_t)f->nodes[operand].imm >= s->body->frame.homes;
        if (ir_op(f, operand) == IR_FRAME &&
            (reads_arguments || !fills || i != (node->op == IR_CALL)) &&
            !only_filled_arguments(s, ref, i)) {
            s->taken[operand] = true;
            // Arm stores several arguments at once through a pointer, which may be kept anywhere.
            bool is_left = site_leaves(s->analysis, s->body, node, i) &&
                           !s->analysis->convention->return_address;
            if (!is_left && (!s->analysis->convention->splits || node->op == IR_CALL))
                VEC_PUSH(f->arena, s->pointers, operand);
        }
    }
}

// Whether the last argument register is stored just below the stack arguments.
static bool is_filled(const Survey *s) {
    const IrFunc *f = s->f;
    const RegisterList *ints = &s->analysis->convention->int_arguments;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_STORE && s->slots.of_node[ref] && ir_op(f, node->b) == IR_PARAM &&
            f->nodes[node->b].aux == ints->at[ints->count - 1] &&
            (int64_t)f->nodes[node->a].imm == -f->pointer_size)
            return true;
    }
    return false;
}

static void find_stack_parameters(const Survey *s) {
    Arena *arena = s->arena;
    const IrFunc *f = s->f;
    Body *body = s->body;
    int64_t first = convention_first_argument(s->analysis->convention), word = f->pointer_size;
    int64_t end = first + body->named_words * word, limit = first + MOST_STACK_WORDS * word;
    VEC_EACH (slot, s->slots.slots)
        if (slot->start >= first && slot->end <= limit)
            end = MAX(end, slot->end);
    for (IrRef ref = 1; ref < f->count; ref++) {
        int64_t offset = (int64_t)f->nodes[ref].imm;
        // A struct may start in registers, which the function then stores just below the rest.
        body->stack_open |=
            s->taken[ref] && offset < limit &&
            offset >= (s->analysis->convention->splits && is_filled(s) ? body->frame.homes : first);
    }
    for (int64_t offset = first; offset < end; offset += word)
        VEC_PUSH(arena, body->stack_sizes, word);
    VEC_EACH (slot, s->slots.slots) {
        int64_t length = slot->end - slot->start, offset = slot->start - first;
        if (offset < 0 || slot->end > limit || offset % word)
            continue;
        bool stacks_all = s->analysis->convention->registers_optional;
        if (slot->sizes & 16 && length <= 16 && (stacks_all || offset % 16 == 0) &&
            s->analysis->convention->long_double_results.count)
            body->stack_sizes.at[offset / word] = 10;
        else if (slot->sizes & 8 && length == 8 && (stacks_all || offset % 8 == 0))
            body->stack_sizes.at[offset / word] = 8;
        else if (!body->stack_open && length == slot->sizes && length < word &&
                 (slot + 1 == slot_end || slot[1].start >= slot->start + word))
            body->stack_sizes.at[offset / word] = length;
    }
}

// It lies below the locals, which end at the record of exception handlers. That starts with the
// link to the last record, which is lifted as 0.
static void note_pushed_canary(Survey *s, IrRef store) {
    const IrFunc *f = s->f;
    s->pushed_canary = (int64_t)f->nodes[f->nodes[store].a].imm;
    for (IrRef ref = store; ref && !s->body->canary; ref--) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_STORE && node->aux == STORE_OPTIONAL && ir_op(f, node->a) == IR_FRAME &&
            ir_is_const(f, node->b, 0))
            s->body->canary = (int64_t)f->nodes[node->a].imm;
    }
}

static void note_node(Survey *s, IrRef ref) {
    const Analysis *analysis = s->analysis;
    IrFunc *f = s->f;
    Body *body = s->body;
    IrNode node = ir_node(f, ref);
    if (node.op == IR_CALL || node.op == IR_RETURN)
        body->sites.at[node.imm].node = ref;
    if (node.op == IR_CALL)
        find_target(s, &body->sites.at[node.imm]);
    if (node.op == IR_RESULT)
        body->sites.at[f->nodes[node.a].imm].results[result_index(analysis, node.aux)] = ref;
    if (node.op == IR_PARAM && node.aux != analysis->convention->float_count)
        body->parameters[argument_index(analysis, node.aux)] = ref;
    if (node.op != IR_STORE || ir_op(f, node.a) != IR_FRAME)
        return;
    IrNode value = ir_node(f, ir_op(f, node.b) == IR_EXTRACT ? f->nodes[node.b].a : node.b);
    if (value.op == IR_CANARY && node.aux == STORE_OPTIONAL)
        note_pushed_canary(s, ref);
    else if (value.op == IR_CANARY)
        body->canary = (int64_t)f->nodes[node.a].imm;
    unsigned index = argument_index(analysis, value.aux);
    if (value.op == IR_PARAM && index < analysis->argument_count && !body->spilled_at[index]) {
        body->spilled_at[index] = f->sites[ref];
        body->spilled_to[index] = (int32_t)f->nodes[node.a].imm;
    }
}

static bool is_unoptimised(const Survey *s) {
    const IrFunc *f = s->f;
    bool spills = false;
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        for (unsigned i = 0;
             s->slots.uses[ref] && node->op != IR_EXTRACT && i < ir_ops[node->op].operands; i++) {
            IrRef operand =
                ir_op(f, node->in[i]) == IR_EXTRACT ? f->nodes[node->in[i]].a : node->in[i];
            if (ir_op(f, operand) != IR_PARAM || node->op == IR_ZEXT || node->op == IR_INSERT)
                continue;
            if (node->op != IR_STORE || !s->slots.of_node[ref])
                return false;
            spills |= s->slots.slots.at[s->slots.of_node[ref] - 1].loaded;
        }
    }
    const Convention *convention = s->analysis->convention;
    if (convention->registers_optional)
        return s->body->has_frame_pointer && f->keeps_blocks;
    return spills &&
           (s->body->has_frame_pointer || !convention->return_address || convention->home_bytes);
}

// Whether what a push stored is loaded again for more than to free the stack.
static bool is_computed_with(const Survey *s, IrRef push) {
    const IrFunc *f = s->f;
    uint32_t slot = s->slots.of_node[push];
    for (IrRef ref = push + 1; f->nodes[push].aux && ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_STORE && s->slots.of_node[ref] == slot)
            return false;
        for (unsigned i = 0; i < ir_ops[node->op].operands; i++)
            if (s->slots.of_node[node->in[i]] == slot && f->nodes[node->in[i]].aux == LOAD_FREES)
                return true;
    }
    return false;
}

// Whether a store, which may be a push, is evidently of something that is read again.
static bool is_meant(const Survey *s, IrRef store) {
    const IrFunc *f = s->f;
    const IrNode *node = &f->nodes[store];
    int64_t offset = (int64_t)f->nodes[node->a].imm;
    if (ir_op(f, node->b) != IR_PARAM)
        return s->taken[node->a];
    const Slot *slot =
        s->slots.of_node[store] ? &s->slots.slots.at[s->slots.of_node[store] - 1] : NULL;
    if (slot && (offset >= s->body->frame.homes || is_computed_with(s, store)))
        return true;
    // AArch64 makes room with the first store, whatever that is, and never pushes to no purpose.
    if (!s->analysis->convention->return_address && f->pointer_size == 8)
        return argument_index(s->analysis, f->nodes[node->b].aux) < s->analysis->argument_count;
    // Small code makes room for its locals by pushing whichever registers are at hand.
    if (s->analysis->convention->registers_optional || !s->analysis->convention->return_address)
        return false;
    return s->taken[node->a] ||
           (slot && slot->loaded && offset != s->body->frame.top - f->pointer_size);
}

// Code that records every register, for a crash report or for setjmp, takes none as an argument.
// It stores all those that calls keep, or the segment registers too.
static bool dumps_registers(const Survey *s, const IrBlock *block) {
    const IrFunc *f = s->f;
    const Convention *convention = s->analysis->convention;
    unsigned kept = 0, segments = 0;
    VEC_EACH (ref, block->pinned) {
        IrNode store = ir_node(f, *ref),
               value = ir_node(f, store.op == IR_STORE && !store.aux ? store.b : 0);
        kept += value.op == IR_PARAM && !(register_bit(value.aux) & convention->clobbered);
        segments +=
            value.size == 2 && (value.op == IR_INTRINSIC ||
                                (value.op == IR_EXTRACT && ir_op(f, value.a) == IR_INTRINSIC));
    }
    return segments > 1 || kept >= convention->private_arguments.count;
}

static void ignore_dumps(const Survey *s) {
    IrFunc *f = s->f;
    VEC_EACH (block, f->blocks) {
        if (!s->analysis->convention->private_arguments.count || !dumps_registers(s, block))
            continue;
        VEC_EACH (ref, block->pinned) {
            IrNode value = ir_node(f, ir_op(f, *ref) == IR_STORE ? f->nodes[*ref].b : 0);
            if (value.op == IR_PARAM ||
                (value.op == IR_RESULT && value.aux != s->analysis->results[0]))
                f->nodes[*ref].aux = STORE_OPTIONAL;
        }
    }
}

static void find_outgoing(const Survey *s) {
    const Frame *frame = &s->body->frame;
    int64_t lowest = frame->variables.count ? frame->variables.at->start : frame->top;
    VEC_EACH (slot, s->slots.slots)
        lowest = slot->loaded ? MIN(lowest, slot->start) : lowest;
    // The bottom itself is kept to free the allocation by.
    VEC_EACH (ref, s->pointers)
        if ((int64_t)s->f->nodes[*ref].imm > frame->bottom)
            lowest = MIN(lowest, (int64_t)s->f->nodes[*ref].imm);
    // System V's x86 compilers push their arguments.
    const Convention *convention = s->analysis->convention;
    bool pushes = convention->pops_result_address || convention->structs == STRUCTS_BY_WORD;
    s->body->outgoing = pushes ? 0 : MAX(lowest - frame->bottom, 0);
}

void analysis_survey(const Analysis *analysis, Body *body, IrFunc *f, Arena *arena) {
    Survey s = {analysis, body, f, arena, slots_find(f), NULL, ARENA_NEW(f->arena, bool, f->count),
                {0},      0};
    for (IrRef ref = 1; ref < f->count; ref++)
        if (s.slots.uses[ref])
            note_node(&s, ref);
    find_stored_words(&s);
    for (IrRef ref = 1; ref < f->count; ref++)
        if (s.slots.uses[ref])
            note_operands(&s, ref);
    for (IrRef ref = 1; ref < f->count; ref++)
        if (ir_op(f, ref) == IR_STORE && is_meant(&s, ref))
            f->nodes[ref].aux = 0;
    ignore_dumps(&s);
    body->frame.unoptimised = is_unoptimised(&s);
    find_passed_words(&s);
    find_outgoing(&s);
    find_stack_parameters(&s);
    analysis_find_spills(analysis, body, f, &s.pointers, arena);
}
