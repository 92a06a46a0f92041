// Runs of stores that a compiler made of memset, memcpy, strcpy or an assignment of a struct.
//
// A window is a stretch of a block that only loads and stores. Its writes of one kind to adjoining
// places are a run, which becomes one effect where its last or first write was. That needs whatever
// the others pass on their way to lie evidently apart.
#include "program/idioms.h"

enum { WORD = 8, LONGEST_WINDOW = 256, FARTHEST = 1 << 30 };
// In bytes. Shorter runs read as well as they are.
enum {
    LEAST_IN_FRAME = 24,
    LEAST_RUN = 32,
    LEAST_STRING = 4,
    LEAST_TEXT = 6,
    LONGEST_RUN = 1 << 15
};

const IrIntrinsic idiom_text = {.name = "text", .properties = IR_WRITES, .pointers = 1};

typedef enum { RUN_NONE, RUN_FILL, RUN_COPY, RUN_TEXT } RunKind;

typedef struct {
    IrPlace place;
    int64_t size;
} Range;

typedef struct {
    IrRef ref;
    uint32_t position, loaded_at; // in the window
    Range to;
    RunKind kind;
    IrPlace from; // of a copy, with the offset less that of `to`; of a fill, the offset is the byte
    bool is_block; // a FILL or COPY
} Write;

typedef struct {
    const Body *body;
    IrFunc *f;
    IrRef *at; // the window's nodes
    uint32_t count;
    Write *writes;
    uint32_t write_count;
    const uint32_t *uses; // NULL until they are needed
    bool changed;
} Window;

static bool is_fresh(const Body *body, const IrFunc *f, IrPlace place) {
    const char *name = idioms_callee(body, &f->nodes[place.base]);
    return place.space == IR_FRAME || ir_op(f, place.base) == IR_ALLOCA ||
           strcmp(name, "malloc") == 0 || strcmp(name, "calloc") == 0;
}

static bool apart(const Body *body, const IrFunc *f, Range a, Range b) {
    if (ir_same_base(a.place, b.place)) {
        uint64_t distance = (uint64_t)b.place.offset - (uint64_t)a.place.offset;
        return distance >= (uint64_t)a.size && -distance >= (uint64_t)b.size;
    }
    // What the function allocates is not where its arguments and its data were before.
    bool fresh_a = is_fresh(body, f, a.place), fresh_b = is_fresh(body, f, b.place);
    IrPlace other = fresh_a ? b.place : a.place;
    return (fresh_a && fresh_b) ||
           ((fresh_a || fresh_b) && (other.space == IR_ADDR || ir_op(f, other.base) == IR_PARAM));
}

bool idioms_apart(const Body *body, const IrFunc *f, IrRef a, IrRef b, uint64_t size) {
    return apart(body, f, (Range){ir_place(f, a), (int64_t)size},
                 (Range){ir_place(f, b), (int64_t)size});
}

static bool is_block(const IrFunc *f, const IrNode *node) {
    return (node->op == IR_FILL || node->op == IR_COPY) && ir_op(f, node->c) == IR_CONST &&
           f->nodes[node->c].imm < LONGEST_RUN;
}

static unsigned element_of(const IrFunc *f, const IrNode *node) {
    return node->op == IR_COPY ? node->aux : node->op == IR_LOAD ? node->size : ir_size(f, node->b);
}

// What a load reads, or another of the window's nodes writes.
static Range range_of(const IrFunc *f, IrRef ref) {
    const IrNode *node = &f->nodes[ref];
    int64_t count = is_block(f, node) ? (int64_t)f->nodes[node->c].imm : 1;
    return (Range){ir_place(f, node->a), count * element_of(f, node)};
}

static IrRef address_of(IrFunc *f, IrPlace place) {
    return place.space ? ir_leaf(f, place.space, place.offset)
                       : ir_binary_const(f, IR_ADD, place.base, place.offset);
}

static bool is_text_byte(uint8_t byte) {
    return g_ascii_isprint(byte) || g_ascii_isspace(byte);
}

// Whether the bytes are text, up to any zeros that end them.
static bool is_text(uint64_t bytes) {
    while (is_text_byte(bytes))
        bytes >>= 8;
    return !bytes;
}

static bool has_one_use(Window *w, IrRef ref) {
    w->uses = w->uses ? w->uses : ir_count_uses(w->f);
    return w->uses[ref] == 1;
}

static Write write_at(Window *w, uint32_t position) {
    const IrFunc *f = w->f;
    IrRef ref = w->at[position];
    const IrNode *node = &f->nodes[ref], *value = &f->nodes[node->b];
    Write write = {ref, position, position, range_of(f, ref), .is_block = node->op != IR_STORE};
    if (ABS(write.to.place.offset / 2) > FARTHEST && write.to.place.space != IR_ADDR)
        return write;
    if (node->op == IR_COPY) {
        write.kind = RUN_COPY;
        write.from = ir_place(f, node->b);
    } else if (value->op == IR_CONST) {
        uint8_t byte = value->imm;
        bool fills = value->imm == (byte * (UINT64_MAX / UINT8_MAX) & bits_mask(value->size));
        write.kind = fills ? RUN_FILL : RUN_NONE;
        write.from.offset = fills ? byte : 0;
    } else if (value->op == IR_LOAD && node->op == IR_STORE && w->count > 2 &&
               has_one_use(w, node->b)) {
        while (write.loaded_at && w->at[write.loaded_at] != node->b)
            write.loaded_at--;
        write.kind = w->at[write.loaded_at] == node->b ? RUN_COPY : RUN_NONE;
        write.from = ir_place(f, value->a);
    }
    if (write.kind == RUN_COPY)
        write.from.offset = (int64_t)((uint64_t)write.from.offset - write.to.place.offset);
    return write;
}

#define ORDER(a, b) ((a) != (b) ? ((a) > (b)) - ((a) < (b)) : 0)

// Writes that may form a run compare equal.
static int compare_groups(const Write *a, const Write *b) {
    const int64_t keys[][2] = {{a->kind, b->kind},
                               {a->to.place.space, b->to.place.space},
                               {a->to.place.base, b->to.place.base},
                               {a->from.space, b->from.space},
                               {a->from.base, b->from.base},
                               {a->from.offset, b->from.offset}};
    for (unsigned i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return ORDER(keys[i][0], keys[i][1]);
    return 0;
}

static int compare_writes(const void *left, const void *right) {
    const Write *a = left, *b = right;
    int order = compare_groups(a, b);
    order = order ? order : ORDER(a->to.place.offset, b->to.place.offset);
    return order ? order : ORDER(a->position, b->position);
}

typedef struct {
    const Write *first, *end;
    Range to;
    bool is_disjoint; // of a copy: its code would make no sense otherwise
} Run;

static Range source_of(const Write *write, Range to) {
    IrPlace from = write->from;
    from.offset = (int64_t)((uint64_t)from.offset + to.place.offset);
    return (Range){from, to.size};
}

static bool is_member(const Window *w, const Run *run, uint32_t position) {
    for (const Write *write = run->first; write != run->end; write++)
        if (write->position == position || write->loaded_at == position)
            return true;
    return ir_op(w->f, w->at[position]) == IR_NONE;
}

// Whether the accesses of the run can wait for its last write.
static bool can_join(const Window *w, const Run *run, uint32_t last) {
    const IrFunc *f = w->f;
    bool copies = run->first->kind == RUN_COPY, members[LONGEST_WINDOW];
    uint32_t first_load = last, first_store = last, last_load = 0;
    for (const Write *write = run->first; write != run->end; write++) {
        first_load = MIN(first_load, write->loaded_at);
        last_load = MAX(last_load, write->loaded_at);
        first_store = MIN(first_store, write->position);
    }
    // Within one object, a chain of assignments can look like a struct's.
    IrPlace from = run->first->from;
    bool overlaps = from.space == run->to.place.space && from.base == run->to.place.base &&
                    (uint64_t)from.offset + run->to.size - 1 < 2 * (uint64_t)run->to.size - 1;
    if (copies && last_load >= first_store && (!run->is_disjoint || overlaps) &&
        !apart(w->body, f, run->to, source_of(run->first, run->to)))
        return false;
    for (uint32_t i = first_load; i < last; i++)
        members[i] = is_member(w, run, i);
    for (const Write *write = run->first; write != run->end; write++) {
        for (uint32_t i = write->loaded_at; i < last; i++) {
            IrOp op = ir_op(f, w->at[i]);
            if (members[i])
                continue;
            if (op != IR_LOAD && op != IR_STORE && op != IR_FILL)
                return false;
            Range other = range_of(f, w->at[i]);
            if ((i > write->position && !apart(w->body, f, write->to, other)) ||
                (copies && op != IR_LOAD && !apart(w->body, f, source_of(write, write->to), other)))
                return false;
        }
    }
    return true;
}

// Whether the writes of a fill or a text can all be done with its first.
static bool can_hoist(const Window *w, const Run *run, uint32_t first) {
    for (const Write *write = run->first; write != run->end; write++) {
        for (uint32_t i = first + 1; i < write->position; i++) {
            IrOp op = ir_op(w->f, w->at[i]);
            bool passes = (op == IR_LOAD || op == IR_STORE) &&
                          apart(w->body, w->f, write->to, range_of(w->f, w->at[i]));
            if (!passes && !is_member(w, run, i))
                return false;
        }
    }
    return run->first->kind != RUN_COPY;
}

// Unoptimised code takes each value through the frame, unless it is copying a struct. Then each
// instruction is one of the accesses.
static bool is_assignment(const Window *w, const Run *run) {
    enum { LONGEST_INSTRUCTION = 8 };
    if (!w->body->frame.unoptimised || run->first->kind != RUN_COPY || run->end - run->first < 2)
        return false;
    int32_t first = INT32_MAX, last = 0;
    for (const Write *write = run->first; write != run->end; write++) {
        first = MIN(first, w->f->sites[w->at[write->loaded_at]]);
        last = MAX(last, w->f->sites[write->ref]);
    }
    return last - first <= (2 * (run->end - run->first) - 1) * LONGEST_INSTRUCTION &&
           run->first[1].loaded_at < run->first->position;
}

// Only one instruction that stores two words tells a block from fields that are set one by one.
static bool is_long(const Window *w, const Run *run) {
    bool wide = false, in_frame = run->to.place.space == IR_FRAME;
    for (const Write *write = run->first; write != run->end; write++)
        wide |= write->is_block ||
                (write != run->first && w->f->sites[write->ref] == w->f->sites[write[-1].ref]) ||
                (write->to.size == WORD && (in_frame || write->kind == RUN_COPY));
    return wide && run->end - run->first > 1 &&
           run->to.size >= (in_frame ? LEAST_IN_FRAME : LEAST_RUN);
}

static bool follows_length(const Window *w, IrPlace place) {
    const IrNode *sum = &w->f->nodes[place.base];
    for (unsigned i = 0; sum->op == IR_ADD && i < 2; i++)
        if (strcmp(idioms_callee(w->body, &w->f->nodes[sum->in[i]]), "strlen") == 0)
            return true;
    return false;
}

// The node that writes the run's bytes, if they look like a literal; or 0.
static IrRef text_node(const Window *w, const Run *run) {
    IrFunc *f = w->f;
    uint32_t size = run->to.size, words = (size + WORD - 1) / WORD, length = 0, changes = 0;
    uint8_t *bytes = ARENA_NEW(f->arena, uint8_t, words * WORD);
    bool wide = false;
    int64_t known = 0;
    for (const Write *write = run->first; write != run->end; write++) {
        uint64_t value = f->nodes[f->nodes[write->ref].b].imm;
        int64_t at = write->to.place.offset - run->to.place.offset;
        for (int64_t end = at + write->to.size; at < end; at++, value >>= 8) {
            if (at < known && bytes[at] != (uint8_t)value)
                return 0;
            bytes[at] = value;
        }
        known = MAX(known, at);
        wide |= write->to.size > 1 && f->nodes[f->nodes[write->ref].b].imm;
    }
    for (; length < size && bytes[length]; length++)
        changes += length && bytes[length] != bytes[length - 1];
    // Small numbers and the mantissas of short decimals look like text too.
    bool convinces =
        length < size ? length + 1 >= LEAST_STRING && changes : length >= LEAST_TEXT && changes > 2;
    if (!wide || !(convinces || (size == length + 1 && follows_length(w, run->to.place))))
        return 0;
    IrRef *operands = ARENA_NEW(f->arena, IrRef, words + 1);
    operands[0] = address_of(f, run->to.place);
    for (uint32_t i = 0; i < words; i++) {
        uint64_t word = 0;
        for (unsigned j = WORD; j-- > 0;)
            word = word << 8 | bytes[i * WORD + j];
        operands[i + 1] = ir_const(f, WORD, word);
    }
    IrNode node = {.op = IR_INTRINSIC, .aux = size, .imm = (uintptr_t)&idiom_text};
    return ir_add(f, node, operands, words + 1);
}

// A copy is of one element, which is read before any of it is written.
static IrRef block_node(IrFunc *f, const Run *run) {
    bool copies = run->first->kind == RUN_COPY;
    IrNode node = {.op = copies ? IR_COPY : IR_FILL, .aux = copies ? run->to.size : 0};
    node.a = address_of(f, run->to.place);
    node.b = copies ? address_of(f, source_of(run->first, run->to).place)
                    : ir_const(f, 1, run->first->from.offset);
    node.c = ir_const(f, f->pointer_size, copies ? 1 : run->to.size);
    return ir_add(f, node, NULL, 0);
}

// The file's own function may differ from the library's, or be the one that is being printed.
static bool defines_block_function(const Image *image) {
    static const char *const names[] = {"memset", "memcpy", "memmove", "strcpy", "strncpy"};
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        const ImageSymbol *symbol = image_symbol_named(image, names[i]);
        if (symbol && !symbol->imported)
            return true;
    }
    return false;
}

static void join(Window *w, const Run *run) {
    IrFunc *f = w->f;
    bool is_text = run->first->kind == RUN_TEXT;
    if ((!is_text && !is_long(w, run) && !is_assignment(w, run)) ||
        defines_block_function(f->image))
        return;
    uint32_t first = UINT32_MAX, last = 0;
    for (const Write *write = run->first; write != run->end; write++) {
        first = MIN(first, write->position);
        last = MAX(last, write->position);
    }
    bool waits = can_join(w, run, last);
    if (!waits && !can_hoist(w, run, first))
        return;
    uint32_t position = waits ? last : first;
    f->site = f->sites[w->at[position]];
    IrRef joined = is_text ? text_node(w, run) : block_node(f, run);
    if (!joined)
        return;
    for (const Write *write = run->first; write != run->end; write++) {
        ir_delete(f, w->at[write->loaded_at]);
        ir_delete(f, write->ref);
    }
    w->at[position] = joined;
    w->changed = true;
}

static bool ends_text(const IrFunc *f, const Write *write) {
    return !(f->nodes[f->nodes[write->ref].b].imm >> (write->to.size - 1) * 8);
}

static bool extends(const Window *w, const Run *run) {
    const Write *next = run->end;
    int64_t start = run->to.place.offset, offset = next->to.place.offset;
    if (compare_groups(run->first, next) != 0 || offset > start + run->to.size ||
        offset + next->to.size - start > LONGEST_RUN ||
        (next->kind == RUN_TEXT && ends_text(w->f, next - 1)))
        return false;
    const Frame *frame = &w->body->frame;
    return next->to.place.space != IR_FRAME ||
           frame_object(frame, start) == frame_object(frame, offset);
}

static void join_runs(Window *w) {
    const Write *end = w->writes + w->write_count;
    qsort(w->writes, w->write_count, sizeof *w->writes, compare_writes);
    for (Run run = {.end = w->writes}; run.end != end;) {
        run = (Run){run.end, run.end + 1, run.end->to, run.end->is_block};
        for (; run.end != end && extends(w, &run); run.end++) {
            Range more = run.end->to;
            run.to.size = MAX(run.to.size, more.place.offset + more.size - run.to.place.offset);
            run.is_disjoint |= run.end->is_block;
        }
        run.is_disjoint |= is_assignment(w, &run);
        // A copy stays within one object at its source too.
        IrPlace from = source_of(run.first, run.to).place;
        const Frame *frame = &w->body->frame;
        if (run.first->kind != RUN_COPY || from.space != IR_FRAME ||
            frame_object(frame, from.offset) == frame_object(frame, from.offset + run.to.size - 1))
            join(w, &run);
    }
}

static void find_runs(Window *w) {
    const IrFunc *f = w->f;
    bool has_text = false;
    w->write_count = 0;
    for (uint32_t i = 0; i < w->count; i++) {
        const IrNode *node = &f->nodes[w->at[i]], *value = &f->nodes[node->b];
        if (node->op == IR_LOAD)
            continue;
        has_text |= value->op == IR_CONST && value->size > 1 && value->imm && is_text(value->imm);
        w->writes[w->write_count] = write_at(w, i);
        w->write_count += w->writes[w->write_count].kind != RUN_NONE;
    }
    if (w->write_count > 1)
        join_runs(w);
    w->write_count = 0;
    for (uint32_t i = 0; has_text && i < w->count; i++) {
        const IrNode *node = &f->nodes[w->at[i]];
        if (node->op == IR_STORE && ir_op(f, node->b) == IR_CONST && is_text(f->nodes[node->b].imm))
            w->writes[w->write_count++] =
                (Write){w->at[i], i, i, range_of(f, w->at[i]), .kind = RUN_TEXT};
    }
    if (w->write_count)
        join_runs(w);
}

// The size of the elements of the frame's array that holds this offset, or 0.
static unsigned element_at(const Body *body, int64_t offset) {
    const AddressUse *nearest = NULL;
    VEC_EACH (pointer, body->pointers) {
        int64_t start = (int64_t)pointer->address;
        if (pointer->span.flags & SPAN_UNBOUNDED && start <= offset &&
            (!nearest || start > (int64_t)nearest->address))
            nearest = pointer;
    }
    bool holds = nearest && frame_object(&body->frame, (int64_t)nearest->address) ==
                                frame_object(&body->frame, offset);
    return holds ? nearest->span.sizes : 0;
}

// An array of ints is given its constants two at a time.
static bool split_constants(const Body *body, IrFunc *f) {
    enum { INT = 4, MOST_POINTERS = 512 };
    IrRefs *pinned = &f->blocks.at[f->block].pinned, old = *pinned;
    bool splits = false;
    for (uint32_t i = 0; i < old.count && body->pointers.count < MOST_POINTERS; i++) {
        IrNode node = ir_node(f, old.at[i]);
        bool is_pair = node.op == IR_STORE && ir_op(f, node.a) == IR_FRAME &&
                       ir_op(f, node.b) == IR_CONST && ir_size(f, node.b) == WORD &&
                       f->nodes[node.b].imm > UINT32_MAX &&
                       element_at(body, (int64_t)f->nodes[node.a].imm) == INT;
        if (is_pair && !splits)
            *pinned = (IrRefs){arena_copy(f->arena, old.at, i * sizeof *old.at), i, i};
        splits |= is_pair;
        f->site = f->sites[old.at[i]];
        for (unsigned at = 0; is_pair && at < WORD; at += INT)
            ir_store(f, ir_binary_const(f, IR_ADD, node.a, at), ir_extract(f, node.b, at, INT));
        if (splits && !is_pair)
            VEC_PUSH(f->arena, *pinned, old.at[i]);
    }
    return splits;
}

bool idioms_runs(const Body *body, IrFunc *f) {
    Write writes[LONGEST_WINDOW];
    bool aligned = idioms_unalign(f);
    Window w = {.body = body, .f = f, .writes = writes};
    VEC_EACH (block, f->blocks) {
        w.at = block->pinned.at;
        w.count = 0;
        VEC_EACH (ref, block->pinned) {
            IrOp op = ir_op(f, *ref);
            bool belongs = op == IR_LOAD || op == IR_STORE || is_block(f, &f->nodes[*ref]);
            w.count += belongs;
            if (!belongs || w.count == LONGEST_WINDOW || ref + 1 == ref_end) {
                find_runs(&w);
                w.at = ref + 1;
                w.count = 0;
            }
        }
    }
    for (f->block = 0; body->pointers.count && f->block < f->blocks.count; f->block++)
        w.changed |= split_constants(body, f);
    return w.changed || aligned;
}
