// The intermediate form: SSA over basic blocks, as nodes in one array.
//
// A block lists its phis, its pinned nodes in order, and its exit. Every other node floats: it is
// a pure function of its operands, is interned (equal expressions have equal refs), and is dead
// once nothing reaches it. Operands precede their users in the array, except those of a phi.
// Nodes are simplified as they are made, so a maker may return any equivalent ref.
//
//     b0: %3 = load.4 %2             ; %2 = add.8 %1, 16 floats
//         branch (slt %3, 0), b1, b2
#pragma once

#include "base/arena.h"
#include "base/bits.h"
#include "image/image.h"
#include "ir/ops.h"

enum { IR_FRAME_ALIGNMENT = 16 };

typedef uint32_t IrRef; // 0 is no node
typedef VEC(IrRef) IrRefs;

typedef struct {
    uint8_t op, size;
    uint16_t aux;
    union {
        struct {
            IrRef a, b, c; // with IR_LIST, b and c are the list's start and length
        };
        IrRef in[3];
    };
    uint64_t imm;
} IrNode;

// `table[i - 300]` folds to an ADDR in some other object. Its `aux` keeps what was added to the
// table.
static inline uint64_t ir_base(const IrNode *address) {
    return address->imm - (uint64_t)(int16_t)address->aux;
}

typedef struct IrFunc IrFunc;

// An instruction with no C meaning, called as a small C function. Its parameters and result are
// unsigned integers of the operands' sizes, except where the masks say otherwise.
typedef struct {
    const char *name;
    const char *definition;   // C text that defines `name` and needs no header; or NULL
    uint16_t properties;      // of IR_READS, IR_WRITES and IR_FLOAT_OUT
    uint8_t pointers, floats; // bit i: parameter i is a `void *`, or a float
    // Its value in plain operations, or 0 if these operands don't allow that. May be NULL.
    IrRef (*fold)(IrFunc *f, const IrRef *operands);
} IrIntrinsic;

typedef struct {
    uint64_t value;
    uint32_t successor; // an index into the block's successors
} IrCase;

// No block is twice among another's predecessors or successors. Block 0 is the entry and has no
// predecessors.
typedef struct {
    uint64_t address;
    IrRefs phis, pinned;
    IrRef exit;
    Indices predecessors, successors;
    VEC(IrCase) cases;
    int32_t fallback;          // a SWITCH's default successor, or -1
    uint32_t dominator, depth; // in the dominator tree, once ir_dominators has run
} IrBlock;

struct IrFunc {
    Arena *arena;
    const Image *image; // for reading constants; may be NULL
    uint8_t pointer_size;
    uint8_t frame_bias; // FRAME with this imm is a multiple of IR_FRAME_ALIGNMENT
    // The most that the code rounds a FRAME down to, if that is more. Folding supposes that
    // `frame_bias` is aligned so too, which the frame's objects must honour.
    uint32_t frame_alignment;
    // Unoptimised code still has the source's blocks and flags, and reads best if they are kept.
    bool keeps_blocks, keeps_flags;
    uint64_t address;
    IrNode *nodes;
    int32_t *sites;  // by node: the instruction that made it, as an offset from `address`
    uint64_t *zeros; // by node: those of its low 64 bits that are known to be 0
    uint32_t count, capacity;
    IrRefs lists;
    VEC(IrBlock) blocks;
    uint32_t block; // where pinned nodes go now
    int32_t site;   // the instruction that is being lifted now
    IrRef *interned;
    uint32_t interned_mask;
};

// `expected` is a guess at the number of nodes. The function has no blocks yet.
IrFunc *ir_new(Arena *arena, const Image *image, uint64_t address, uint32_t expected);
uint32_t ir_add_block(IrFunc *f, uint64_t address);
void ir_add_edge(IrFunc *f, uint32_t from, uint32_t to);

// Simplifies `node`, and then interns it or pins it to the current block. Not for lists or exits.
IrRef ir_make(IrFunc *f, IrNode node);
// As ir_make, with no simplification of this node.
IrRef ir_make_raw(IrFunc *f, IrNode node);
// Adds a node that is in no block, with a copy of `list` (zeros if NULL) if its op has one.
IrRef ir_add(IrFunc *f, IrNode node, const IrRef *list, uint32_t count);
// A phi of `block`, with its operands still 0.
IrRef ir_phi(IrFunc *f, uint32_t block, unsigned size);
IrRef ir_intrinsic(IrFunc *f, const IrIntrinsic *intrinsic, unsigned size, const IrRef *arguments,
                   uint32_t count);

IrRef ir_const(IrFunc *f, unsigned size, uint64_t value);
// A constant of any size. Past 8 bytes it is INSERT(ZEXT(low), high, 8), or ZEXT(low).
IrRef ir_wide_const(IrFunc *f, unsigned size, Uint128 value);
IrRef ir_undef(IrFunc *f, unsigned size);
// ADDR, FRAME, THREAD or CANARY.
IrRef ir_leaf(IrFunc *f, IrOp op, uint64_t imm);
// These two take the result's size from the operation and from a.
IrRef ir_unary(IrFunc *f, IrOp op, IrRef a);
IrRef ir_binary(IrFunc *f, IrOp op, IrRef a, IrRef b);
// As ir_binary, with a constant of a's size for b.
IrRef ir_binary_const(IrFunc *f, IrOp op, IrRef a, uint64_t b);
// ZEXT, SEXT or a float conversion. Extending to a's own size gives a.
IrRef ir_convert(IrFunc *f, IrOp op, unsigned size, IrRef a);
IrRef ir_extract(IrFunc *f, IrRef a, unsigned offset, unsigned size);
IrRef ir_insert(IrFunc *f, IrRef a, IrRef piece, unsigned offset);
// The low bytes of a, or a extended with zeros.
IrRef ir_resize(IrFunc *f, IrRef a, unsigned size);
IrRef ir_concat(IrFunc *f, IrRef high, IrRef low);
IrRef ir_select(IrFunc *f, IrRef condition, IrRef then, IrRef otherwise);
// Whether `a` has any of these bits set.
IrRef ir_has_bits(IrFunc *f, IrRef a, uint64_t bits);
// All ones if the condition holds, and else zero.
IrRef ir_mask_if(IrFunc *f, IrRef condition, unsigned size);
// The opposite of a boolean. Where no comparison says it, that is EQ(a, 0).
IrRef ir_negate(IrFunc *f, IrRef a);
IrRef ir_fcmp(IrFunc *f, unsigned relations, IrRef a, IrRef b);
IrRef ir_test(IrFunc *f, IrCondition condition, IrRef flags);
IrRef ir_load(IrFunc *f, unsigned size, IrRef address);
IrRef ir_store(IrFunc *f, IrRef address, IrRef value);

// A copy, since making nodes moves the array.
static inline IrNode ir_node(const IrFunc *f, IrRef ref) {
    return f->nodes[ref];
}

static inline IrOp ir_op(const IrFunc *f, IrRef ref) {
    return f->nodes[ref].op;
}

static inline unsigned ir_size(const IrFunc *f, IrRef ref) {
    return f->nodes[ref].size;
}

static inline bool ir_is_const(const IrFunc *f, IrRef ref, uint64_t value) {
    return f->nodes[ref].op == IR_CONST && f->nodes[ref].imm == value;
}

// What the value has been cut or zero-extended from.
static inline IrRef ir_unresized(const IrFunc *f, IrRef ref) {
    while (ir_op(f, ref) == IR_EXTRACT || ir_op(f, ref) == IR_ZEXT)
        ref = f->nodes[ref].a;
    return ref;
}

// Those of the low 64 bits that may be 1.
static inline uint64_t ir_maybe_ones(const IrFunc *f, IrRef ref) {
    return ~f->zeros[ref] & bits_mask(f->nodes[ref].size);
}

// The list of a node with IR_LIST; its length is the node's c. Adding a list moves it.
static inline IrRef *ir_list(const IrFunc *f, IrRef ref) {
    return f->lists.at ? f->lists.at + f->nodes[ref].b : NULL;
}

static inline const IrIntrinsic *ir_intrinsic_of(const IrNode *node) {
    return (const IrIntrinsic *)(uintptr_t)node->imm;
}

static inline bool ir_is_division(IrOp op) {
    return op >= IR_UDIV && op <= IR_SREM;
}

// The operation's properties, with this intrinsic's, less those in a call's aux, or
// IR_PINNED if it may trap.
static inline unsigned ir_properties(const IrFunc *f, const IrNode *node) {
    unsigned properties = ir_ops[node->op].properties;
    if (node->op == IR_INTRINSIC)
        return properties | ir_intrinsic_of(node)->properties;
    if (node->op == IR_CALL)
        return properties & ~node->aux;
    if (ir_is_division(node->op)) {
        const IrNode *b = &f->nodes[node->b];
        if (b->op != IR_CONST || b->imm == 0 || b->imm == bits_mask(b->size))
            return properties | IR_PINNED;
    }
    return properties;
}

// The fixed operands and then the list, as one sequence.
static inline uint32_t ir_operand_count(const IrNode *node) {
    return ir_ops[node->op].operands + (ir_ops[node->op].properties & IR_LIST ? node->c : 0);
}

static inline IrRef ir_operand(const IrFunc *f, const IrNode *node, uint32_t index) {
    unsigned fixed = ir_ops[node->op].operands;
    return index < fixed ? node->in[index] : f->lists.at[node->b + index - fixed];
}

// Reads a constant of any size.
bool ir_constant_value(const IrFunc *f, IrRef ref, Uint128 *value);
// Splits an address into a base and a constant. FRAME and ADDR nodes give base 0 and their imm.
typedef struct {
    IrOp space; // IR_FRAME, IR_ADDR, or IR_NONE for any other base
    IrRef base;
    int64_t offset;
} IrPlace;
IrPlace ir_place(const IrFunc *f, IrRef address);
static inline bool ir_same_base(IrPlace a, IrPlace b) {
    return a.space == b.space && a.base == b.base;
}

// The one definition of every floating operation that has operands, flags included. `in` holds
// their values. Returns false where there is no result, as for a division by zero.
bool ir_evaluate(const IrFunc *f, const IrNode *node, const Uint128 in[3], Uint128 *result);

// NULL if the function is well formed, or else the first fault, in f's arena.
const char *ir_verify(const IrFunc *f);
// Appends the text form. `registers` names the aux of PARAM and RESULT, and may be NULL.
void ir_print(GString *out, const IrFunc *f, const char *const *registers);
