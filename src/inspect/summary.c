#include "inspect/summary.h"

#include "arch/operands.h"
#include "base/sorted.h"
#include "inspect/inspect.h"
#include "inspect/sketch.h"
#include "opt/opt.h"

enum { LEAST_TEXT = 4, LONGEST_TEXT = 4096, LEAST_STACK_TEXT = 6 };

static bool is_text(uint8_t byte) {
    return text_is_printable(byte) || byte == '\n' || byte == '\r';
}

const char *summary_text_at(const Image *image, uint64_t address, Arena *arena) {
    size_t size = 0, length = 0;
    const uint8_t *bytes = image_bytes(image, address, &size);
    size = MIN(size, LONGEST_TEXT);
    while (length < size && is_text(bytes[length]))
        length++;
    if (length != 1)
        return length >= LEAST_TEXT && length < size && !bytes[length] ? (const char *)bytes : NULL;
    for (length = 0; length + 1 < size && is_text(bytes[length]) && !bytes[length + 1];)
        length += 2;
    if (length / 2 < LEAST_TEXT || length + 1 >= size || bytes[length])
        return NULL;
    char *text = arena_zeroed(arena, length / 2 + 1);
    for (size_t i = 0; i < length / 2; i++)
        text[i] = (char)bytes[i * 2];
    return text;
}

const char *summary_callee(const Program *program, uint64_t address) {
    const Function *function = program_function_at(program, address);
    if (function)
        return function->library ? function->library->name : NULL;
    const ImageSymbol *symbol = image_symbol_at(program->image, address);
    return symbol && symbol->imported ? symbol->name : NULL;
}

typedef struct {
    const Program *program;
    const IrFunc *f;
    const uint32_t *uses;
    bool keeps_all;
    Summary summary;
} Reading;

static void add_fact(Reading *r, IrRef ref, FactKind kind, uint64_t value) {
    VEC_PUSH(r->f->arena, r->summary.facts, (Fact){r->f->sites[ref], kind, value});
}

// Compilers load an import's address before a loop, and phis then carry it round.
static const IrNode *origin_of(const IrFunc *f, IrRef ref) {
    enum { MOST_PHIS = 32 };
    for (unsigned i = 0; i < MOST_PHIS && ir_op(f, ref) == IR_PHI && f->nodes[ref].c; i++)
        ref = ir_list(f, ref)[0];
    return &f->nodes[ref];
}

// A constant is one node for all its uses, so it is placed at each of those.
static void find_facts(Reading *r, IrRef ref) {
    const IrFunc *f = r->f;
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_ADDR)
        add_fact(r, ref, FACT_ADDRESS, node->imm);
    if (node->op == IR_CALL && origin_of(f, node->a)->op == IR_ADDR)
        add_fact(r, ref, FACT_CALL, program_resolve(r->program, origin_of(f, node->a)->imm));
    for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++) {
        IrRef used = ir_operand(f, node, i);
        const IrNode *operand = &f->nodes[used];
        if (operand->op == IR_CONST && (r->keeps_all || operand->imm >= LEAST_NOTABLE))
            add_fact(r, node->op == IR_PHI ? used : ref, FACT_NUMBER, operand->imm);
    }
    if (r->keeps_all && node->op == IR_XOR)
        add_fact(r, ref, FACT_XOR, 0);
    if (r->keeps_all && (node->op == IR_LOAD || node->op == IR_STORE)) {
        IrPlace place = ir_place(f, node->a);
        if (place.space == IR_NONE)
            add_fact(r, ref, FACT_OFFSET, (uint64_t)place.offset);
    }
}

// An address counts by what lies there, if that is an import or constant text.
static uint64_t hash_address(const Reading *r, uint64_t address) {
    const Image *image = r->program->image;
    const ImageSymbol *symbol = image_symbol_at(image, program_resolve(r->program, address));
    if (symbol && symbol->imported)
        return hash_text(symbol->name);
    const ImageSection *section = image_section(image, address);
    const char *text = section && section->kind == SECTION_DATA
                           ? summary_text_at(image, address, r->f->arena)
                           : NULL;
    return text ? hash_text(text) : 0;
}

static uint64_t hash_alone(const Reading *r, const IrNode *node) {
    uint64_t hash = node->op << 8 | node->size;
    switch (node->op) {
    case IR_ADDR: return hash_pair(hash, hash_address(r, node->imm));
    case IR_CONST:
    case IR_FRAME: return hash_pair(hash, node->imm);
    case IR_INTRINSIC: return hash_pair(hash, hash_text(ir_intrinsic_of(node)->name));
    default: return hash_pair(hash, node->aux);
    }
}

// The whole is a sum over nodes of each with its operands, so their order does not count.
static void read_nodes(Reading *r) {
    const IrFunc *f = r->f;
    Summary *summary = &r->summary;
    uint64_t *alone = ARENA_NEW(f->arena, uint64_t, f->count);
    for (IrRef ref = 1; ref < f->count; ref++)
        alone[ref] = r->uses[ref] ? hash_alone(r, &f->nodes[ref]) : 0;
    memset(summary->shape, 0xff, sizeof summary->shape);
    for (IrRef ref = 1; ref < f->count; ref++) {
        const IrNode *node = &f->nodes[ref];
        if (!r->uses[ref] || node->op == IR_UNDEF || node->op == IR_PARAM)
            continue;
        uint64_t hash = alone[ref];
        for (uint32_t i = 0, count = ir_operand_count(node); i < count; i++)
            hash = hash_pair(hash, alone[ir_operand(f, node, i)]);
        summary->hash += hash;
        summary->nodes++;
        uint16_t *slot = &summary->shape[hash % SHAPE_SIZE];
        *slot = MIN(*slot, hash >> 48);
        find_facts(r, ref);
    }
    summary->hash |= 1;
}

static bool is_computed(const IrFunc *f, IrRef ref, unsigned depth) {
    const IrNode *node = &f->nodes[ref];
    if (node->op == IR_EXTRACT || node->op == IR_ZEXT || node->op == IR_SEXT || node->op == IR_AND)
        return depth && is_computed(f, node->a, depth - 1);
    return node->op == IR_XOR || node->op == IR_ADD || node->op == IR_SUB || node->op == IR_OR ||
           node->op == IR_ROTL || node->op == IR_NOT;
}

static bool rewrites_bytes(const IrFunc *f) {
    bool loops = false, stores = false;
    for (uint32_t i = 0; i < f->blocks.count; i++) {
        VEC_EACH (next, f->blocks.at[i].successors)
            loops |= *next <= i;
        VEC_EACH (ref, f->blocks.at[i].pinned) {
            const IrNode *node = &f->nodes[*ref];
            stores |=
                node->op == IR_STORE && (ir_size(f, node->b) <= 2 ? is_computed(f, node->b, 3)
                                                                  : ir_op(f, node->b) == IR_XOR);
        }
    }
    return loops && stores;
}

typedef struct {
    uint64_t address; // in the frame, with the sign flipped so that it sorts
    int32_t site;
    uint8_t value;
} FrameByte;

typedef struct {
    Reading *reading;
    Arena *arena;
    VEC(FrameByte) bytes;
    uint32_t start; // of the run that is being read
} Stores;

static void take_stack_text(void *context, size_t offset, const char *text,
                            bool wide G_GNUC_UNUSED) {
    Stores *s = context;
    uint64_t address = s->reading->f->address + (uint64_t)s->bytes.at[s->start + offset].site;
    if (text_is_wordy(text))
        VEC_PUSH(s->arena, s->reading->summary.stack_texts,
                 (StackText){address, arena_printf(s->arena, "%s", text)});
}

static void flush(Stores *s) {
    if (s->bytes.count >= LEAST_STACK_TEXT) {
        SORTED_UNIQUE(s->bytes);
        uint8_t *run = arena_alloc(s->reading->f->arena, s->bytes.count);
        s->start = 0;
        for (uint32_t i = 0; i < s->bytes.count; i++) {
            run[i] = s->bytes.at[i].value;
            if (i + 1 < s->bytes.count && s->bytes.at[i + 1].address == s->bytes.at[i].address + 1)
                continue;
            text_runs(reader_over(run + s->start, i + 1 - s->start), LEAST_STACK_TEXT,
                      take_stack_text, s);
            s->start = i + 1;
        }
    }
    s->bytes.count = 0;
}

// A call may use the text, and its room may then be used again. Zeros only clear the room.
static void find_stack_texts(Reading *r, Arena *arena) {
    const IrFunc *f = r->f;
    Stores s = {r, arena, .start = 0};
    VEC_EACH (block, f->blocks) {
        VEC_EACH (ref, block->pinned) {
            const IrNode *node = &f->nodes[*ref];
            Uint128 value;
            if (node->op == IR_CALL)
                flush(&s);
            if (node->op != IR_STORE || ir_op(f, node->a) != IR_FRAME ||
                !ir_constant_value(f, node->b, &value) || !value)
                continue;
            for (unsigned i = 0; i < ir_size(f, node->b); i++)
                VEC_PUSH(f->arena, s.bytes,
                         (FrameByte){(f->nodes[node->a].imm + i) ^ bits_sign(8), f->sites[*ref],
                                     (uint8_t)(value >> i * 8)});
        }
        flush(&s);
    }
}

static int by_site(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    int32_t first = ((const Fact *)a)->site, second = ((const Fact *)b)->site;
    return (first > second) - (first < second);
}

Summary summary_of(const Analysis *analysis, uint32_t function, Arena *arena, Arena *scratch) {
    const Program *program = analysis->program;
    IrFunc *f = program->functions.at[function].failure
                    ? NULL
                    : analysis_lift(analysis, function, scratch, scratch);
    if (!f)
        return (Summary){0};
    f->keeps_blocks = true;
    f = opt_copy(f);
    Reading r = {program, f, ir_count_uses(f), .keeps_all = !arch_operand_reader(program->arch)};
    read_nodes(&r);
    find_stack_texts(&r, arena);
    r.summary.rewrites_bytes = rewrites_bytes(f);
    g_qsort_with_data(r.summary.facts.at, (int)r.summary.facts.count, sizeof(Fact), by_site, NULL);
    VEC_COPY(arena, r.summary.facts);
    return r.summary;
}
