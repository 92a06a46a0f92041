// glibc's errno and <ctype.h> are macros over functions that return fixed addresses:
//
//     *__errno_location()        (*__ctype_b_loc())[c] & 0x800        (*__ctype_tolower_loc())[c]
//
// Compilers call each once and keep the pointer, so the pointers are followed through phis.
#include "program/idioms.h"

typedef enum {
    UNSET, // no value has been seen to reach it
    OTHER,
    ERROR_NUMBER,
    CLASSES_PLACE,
    LOWER_PLACE,
    UPPER_PLACE,
    CLASSES, // each table is loaded from its place
    LOWER,
    UPPER,
} Pointer;

static const char *const finders[] = {
    [CLASSES_PLACE] = "__ctype_b_loc",
    [LOWER_PLACE] = "__ctype_tolower_loc",
    [UPPER_PLACE] = "__ctype_toupper_loc",
};

// They read the locale.
#define FUNCTION(function)                                                                         \
    { .name = #function, .properties = IR_READS }
// By bit of a table's entry, on a little-endian processor.
static const IrIntrinsic classes[16] = {
    FUNCTION(isblank),       FUNCTION(iscntrl), FUNCTION(ispunct), FUNCTION(isalnum),
    [8] = FUNCTION(isupper), FUNCTION(islower), FUNCTION(isalpha), FUNCTION(isdigit),
    FUNCTION(isxdigit),      FUNCTION(isspace), FUNCTION(isprint), FUNCTION(isgraph),
};
static const IrIntrinsic conversions[] = {FUNCTION(tolower), FUNCTION(toupper)};

typedef struct {
    const Body *body;
    IrFunc *f;
    uint32_t count;    // of the nodes that the arrays cover
    uint8_t *pointers; // by node
    const uint32_t *uses;
    IrRef *users;     // by node: the last
    uint32_t *blocks; // by pinned node or exit
    IrRef error_call;
} Library;

bool idioms_finds_errno(const char *name) {
    return name[0] == '_' && (strcmp(name, "__errno_location") == 0 ||
                              strcmp(name, "__error") == 0 || strcmp(name, "_errno") == 0);
}

static Pointer found_by(const Body *body, const IrNode *call) {
    const char *name = idioms_callee(body, call);
    if (idioms_finds_errno(name))
        return ERROR_NUMBER;
    for (Pointer kind = CLASSES_PLACE; name[0] == '_' && kind <= UPPER_PLACE; kind++)
        if (strcmp(name, finders[kind]) == 0)
            return kind;
    return OTHER;
}

// Returns whether any of the calls finds errno or a table.
static bool mark_calls(const Body *body, IrFunc *f) {
    bool finds = false;
    VEC_EACH (block, f->blocks) {
        VEC_EACH (ref, block->pinned) {
            IrNode *node = &f->nodes[*ref];
            const LibraryEntry *library = node->op == IR_CALL ? site_of(body, node)->library : NULL;
            if (!library || !library->is_pure || !node->size)
                continue;
            node->aux = IR_WRITES | (library->is_const ? IR_READS : 0);
            finds |= found_by(body, node) != OTHER;
        }
    }
    return finds;
}

static Pointer pointer_of(const Library *s, IrRef ref) {
    const IrNode *node = &s->f->nodes[ref];
    Pointer kind = UNSET;
    switch (node->op) {
    case IR_UNDEF: return UNSET;
    case IR_CALL: return found_by(s->body, node);
    case IR_LOAD:
        kind = s->pointers[node->a];
        if (kind >= CLASSES_PLACE && kind <= UPPER_PLACE && node->size == s->f->pointer_size)
            return kind + CLASSES - CLASSES_PLACE;
        return kind == UNSET ? UNSET : OTHER;
    case IR_PHI:
        for (uint32_t i = 0; i < node->c; i++) {
            Pointer input = s->pointers[ir_list(s->f, ref)[i]];
            kind = kind == UNSET ? input : input == UNSET || input == kind ? kind : OTHER;
        }
        return kind;
    default: return OTHER;
    }
}

static void survey(Library *s) {
    const IrFunc *f = s->f;
    for (bool changed = true; changed;) {
        changed = false;
        for (IrRef ref = 1; ref < f->count; ref++) {
            Pointer kind = s->uses[ref] && s->pointers[ref] != OTHER ? pointer_of(s, ref) : OTHER;
            changed |= kind != s->pointers[ref];
            s->pointers[ref] = kind;
        }
    }
    for (IrRef ref = 1; ref < f->count; ref++) {
        for (uint32_t i = 0; s->uses[ref] && i < ir_operand_count(&f->nodes[ref]); i++)
            s->users[ir_operand(f, &f->nodes[ref], i)] = ref;
        if (s->pointers[ref] == ERROR_NUMBER && ir_op(f, ref) == IR_CALL)
            s->error_call = ref;
    }
    for (uint32_t index = 0; index < f->blocks.count; index++) {
        VEC_EACH (ref, f->blocks.at[index].pinned)
            s->blocks[*ref] = index;
        s->blocks[f->blocks.at[index].exit] = index;
    }
}

// Each access gets a call of its own, so that no variable holds the address.
static void repeat_error_calls(const Library *s) {
    IrFunc *f = s->f;
    VEC_EACH (block, f->blocks) {
        IrRefs old = block->pinned;
        block->pinned = (IrRefs){0};
        VEC_EACH (ref, old) {
            IrNode node = ir_node(f, *ref);
            if ((node.op == IR_LOAD || node.op == IR_STORE) && node.a < s->count &&
                s->pointers[node.a] == ERROR_NUMBER) {
                f->site = f->sites[*ref];
                IrRef call = ir_add(f, ir_node(f, s->error_call), NULL, 0);
                f->nodes[*ref].a = call;
                VEC_PUSH(f->arena, block->pinned, call);
            }
            VEC_PUSH(f->arena, block->pinned, *ref);
        }
    }
}

// What a load reads of a table.
typedef struct {
    Pointer table; // OTHER if none
    IrRef scaled;  // the variable part of the offset
    int64_t offset;
    unsigned shift; // an entry has 2 to this many bytes
} Lookup;

static Lookup lookup_of(const Library *s, IrRef load) {
    const IrFunc *f = s->f;
    IrPlace place = ir_place(f, f->nodes[load].a);
    const IrNode *sum = &f->nodes[place.base];
    for (unsigned i = 0; sum->op == IR_ADD && place.base < s->count && i < 2; i++) {
        Pointer table = s->pointers[sum->in[i]];
        unsigned size = table == CLASSES ? 2 : 4;
        if (table >= CLASSES && !(ir_maybe_ones(f, sum->in[!i]) & (size - 1)) &&
            (place.offset & (size - 1)) + ir_size(f, load) <= size)
            return (Lookup){table, sum->in[!i], place.offset, size / 2};
    }
    return (Lookup){.table = OTHER};
}

static bool writes_in(const IrFunc *f, const IrBlock *block, uint32_t from) {
    for (uint32_t i = from; i < block->pinned.count; i++)
        if (ir_op(f, block->pinned.at[i]) == IR_CALL && !f->nodes[block->pinned.at[i]].aux)
            return true;
    return false;
}

static uint32_t position_after(const IrBlock *block, IrRef ref) {
    uint32_t position = 0;
    while (block->pinned.at[position++] != ref) {
    }
    return position;
}

// The block of the value's one use, if no call on the way from the load may change the locale.
static uint32_t block_for(const Library *s, IrRef value, IrRef load) {
    enum { FARTHEST = 8 };
    const IrFunc *f = s->f;
    uint32_t home = s->blocks[load];
    while (!(ir_ops[ir_op(f, value)].properties & (IR_PINNED | IR_EXIT))) {
        if (s->uses[value] != 1 || ir_op(f, value) == IR_PHI)
            return home;
        value = s->users[value];
    }
    uint32_t at = s->blocks[value];
    for (unsigned step = 0; step < FARTHEST && at != home; step++) {
        if (f->blocks.at[at].predecessors.count != 1)
            return home;
        at = f->blocks.at[at].predecessors.at[0];
        const IrBlock *block = &f->blocks.at[at];
        if (writes_in(f, block, at == home ? position_after(block, load) : 0))
            return home;
    }
    return at == home ? s->blocks[value] : home;
}

// A call of `function` on the load's index, for the sake of `value`; or 0 if its name is taken.
static IrRef call_instead(const Library *s, const IrIntrinsic *function, IrRef load, IrRef value) {
    IrFunc *f = s->f;
    const ImageSymbol *symbol =
        function->name ? image_symbol_named(f->image, function->name) : NULL;
    if (!function->name || (symbol && !symbol->imported))
        return 0;
    Lookup lookup = lookup_of(s, load);
    IrNode scaled = ir_node(f, lookup.scaled);
    f->site = f->sites[load];
    IrRef index = scaled.op == IR_MUL && ir_is_const(f, scaled.b, 1U << lookup.shift)
                      ? scaled.a
                      : ir_binary_const(f, IR_ASHR, lookup.scaled, lookup.shift);
    index = ir_binary_const(f, IR_ADD, ir_resize(f, index, 4), lookup.offset >> lookup.shift);
    f->block = block_for(s, value, load);
    const IrBlock *block = &f->blocks.at[f->block];
    uint32_t position = f->block == s->blocks[load] ? position_after(block, load) : 0;
    return idioms_insert(f, position, function, 4, index);
}

// The load that a bit of `ref` comes from, or 0. Updates the bit's number, and whether it is
// flipped.
static IrRef source_of(const IrFunc *f, IrRef ref, unsigned *bit, bool *flipped) {
    for (;; ref = f->nodes[ref].a) {
        const IrNode *node = &f->nodes[ref];
        if (*bit >= MIN(node->size, 8) * 8U)
            return 0;
        if (node->op == IR_LOAD)
            return ref;
        bool with_constant = ir_ops[node->op].operands == 2 && ir_op(f, node->b) == IR_CONST;
        uint64_t constant = with_constant ? f->nodes[node->b].imm : 0;
        if (node->op == IR_EXTRACT)
            *bit += node->aux * 8;
        else if (with_constant && (node->op == IR_LSHR || node->op == IR_ASHR))
            *bit += constant;
        else if (node->op == IR_NOT || (with_constant && node->op == IR_XOR))
            *flipped ^= node->op == IR_NOT || constant >> *bit & 1;
        else if (node->op != IR_ZEXT && node->op != IR_SEXT &&
                 !(node->op == IR_AND && constant >> *bit & 1))
            return 0;
    }
}

// A value that is one bit of an entry, or the test of its sign.
static void replace_class(const Library *s, IrRef ref) {
    IrFunc *f = s->f;
    IrNode node = ir_node(f, ref);
    IrRef from = ref;
    uint64_t ones = ir_maybe_ones(f, ref);
    if (!bits_is_power_of_two(ones))
        return;
    unsigned bit = __builtin_ctzll(ones);
    bool flipped = false;
    if (node.op == IR_SLT || node.op == IR_SLE) {
        flipped = ir_op(f, node.a) == IR_CONST;
        uint64_t edge = flipped == (node.op == IR_SLT) ? bits_mask(ir_size(f, node.a)) : 0;
        if (!ir_is_const(f, node.in[!flipped], edge))
            return;
        from = node.in[flipped];
        bit = ir_size(f, from) * 8 - 1;
    }
    IrRef load = source_of(f, from, &bit, &flipped);
    Lookup lookup = load ? lookup_of(s, load) : (Lookup){0};
    IrRef call = lookup.table == CLASSES
                     ? call_instead(s, &classes[bit + (lookup.offset & 1) * 8], load, ref)
                     : 0;
    if (!call)
        return;
    IrRef holds = ir_binary_const(f, flipped ? IR_EQ : IR_NE, call, 0);
    ir_replace(f, ref, ir_binary_const(f, IR_MUL, ir_resize(f, holds, node.size), ones));
}

static void replace_conversion(const Library *s, IrRef load) {
    Lookup lookup = lookup_of(s, load);
    IrRef call =
        lookup.table >= LOWER ? call_instead(s, &conversions[lookup.table - LOWER], load, load) : 0;
    if (call)
        ir_replace(s->f, load, ir_extract(s->f, call, lookup.offset & 3, ir_size(s->f, load)));
}

// Whether `condition` is that `c` lies in the tables, from -128 to 255; or else the opposite.
static bool is_table_test(const IrFunc *f, IrRef condition, IrRef c, bool inside) {
    const IrNode *test = &f->nodes[condition];
    if (test->op != IR_ULT && test->op != IR_ULE)
        return false;
    IrPlace place = ir_place(f, test->in[!inside]);
    return place.base == c && place.offset == 128 &&
           ir_is_const(f, test->in[inside], inside == (test->op == IR_ULT) ? 384 : 383);
}

// The inline tolower gives back what lies outside its table, as the function does too.
static bool drop_guard(IrFunc *f, uint32_t index) {
    const IrBlock *arm = &f->blocks.at[index];
    if (arm->pinned.count != 1 || arm->predecessors.count != 1 || arm->successors.count != 1)
        return false;
    IrRef call = arm->pinned.at[0];
    const IrNode *node = &f->nodes[call];
    if (!idioms_is(node, &conversions[0]) && !idioms_is(node, &conversions[1]))
        return false;
    uint32_t head = arm->predecessors.at[0], join = arm->successors.at[0];
    const IrBlock *from = &f->blocks.at[head];
    bool inside = from->successors.at[0] == index;
    IrRef c = ir_list(f, call)[0];
    if (ir_op(f, from->exit) != IR_BRANCH || from->successors.at[inside] != join ||
        !is_table_test(f, f->nodes[from->exit].a, c, inside))
        return false;
    VEC_EACH (phi, f->blocks.at[join].phis) {
        IrRef converted = ir_phi_input(f, *phi, index), kept = ir_phi_input(f, *phi, head);
        unsigned size = ir_size(f, kept);
        if (converted != kept &&
            (converted != ir_resize(f, call, size) || kept != ir_resize(f, c, size)))
            return false;
    }
    IrRef always = ir_const(f, 1, inside);
    f->nodes[from->exit].a = always;
    return true;
}

IrFunc *idioms_library(const Body *body, IrFunc *f) {
    if (!mark_calls(body, f))
        return f;
    Library s = {.body = body,
                 .f = f,
                 .count = f->count,
                 .pointers = ARENA_NEW(f->arena, uint8_t, f->count),
                 .uses = ir_count_uses(f),
                 .users = ARENA_NEW(f->arena, IrRef, f->count),
                 .blocks = ARENA_NEW(f->arena, uint32_t, f->count)};
    survey(&s);
    for (IrRef ref = s.count - 1; ref; ref--) {
        if (s.uses[ref] && ir_op(f, ref) == IR_LOAD)
            replace_conversion(&s, ref);
        else if (s.uses[ref] && ir_size(f, ref) <= 8)
            replace_class(&s, ref);
    }
    if (s.error_call)
        repeat_error_calls(&s);
    f = opt_simplify(f, OPT_USE_UNDEFINED);
    bool dropped = false;
    for (uint32_t index = 0; index < f->blocks.count; index++)
        dropped |= drop_guard(f, index);
    return dropped ? opt_simplify(f, OPT_USE_UNDEFINED) : f;
}
