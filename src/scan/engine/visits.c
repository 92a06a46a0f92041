// Keeps the paths few. Where they meet, only a few go on that are alike in what faults depend on:
// which pointers are null, unset or lead to which objects, and what was allocated and freed. So an
// early `free` still reaches a late use, however many tests lie between them.
#include "scan/engine/explorer.h"

enum { MOST_ALIKE = 2, MOST_SIMILAR = 5 };

typedef struct {
    uint64_t major, minor;
} Signature;

static void add_value(Explorer *x, Signature *signature, uint32_t place, Term a) {
    const TermInfo *info = term_info(x, a);
    const IrNode *node = &x->terms->nodes[a];
    bool is_null = node->op == IR_CONST ? !node->imm : info->fact && !info->fact->most;
    const Object *object = info->origin & FROM_ADDRESS ? object_of(x, a) : NULL;
    uint64_t kind = !a || info->origin & FROM_UNDEFINED ? 1
                    : is_null && node->size == x->word  ? 2
                    : object && object->kind != OBJECT_GLOBAL
                        ? hash_with(object->born.node, (uint64_t)object->shift)
                        : 0;
    if (kind)
        signature->major = hash_with(signature->major, hash_with(kind, place));
    signature->minor = hash_with(
        signature->minor, node->op == IR_CONST ? node->imm : (info->origin & FROM_FREE) + 1000U);
}

static Signature signature_at(Explorer *x, uint32_t block, bool is_start) {
    const Activation *frame = x->path.frame;
    const Routine *routine = frame->routine;
    Signature signature = {hash_with(x->path.events, frame->signature), x->path.steering};
    uint64_t live = routine->blocks[block].live;
    VEC_EACH (to, routine->f->blocks.at[block].successors)
        live |= is_start ? 0 : routine->blocks[*to].live;
    for (; live; live &= live - 1) {
        uint32_t index = __builtin_ctzll(live);
        add_value(x, &signature, index, frame->scalars[index].term);
    }
    VEC_EACH (phi, routine->f->blocks.at[block].phis)
        add_value(x, &signature, *phi, frame->values[*phi].term);
    return signature;
}

uint64_t visits_signature(Explorer *x, uint32_t block) {
    return signature_at(x, block, false).major;
}

void visits_count(Explorer *x, uint32_t place, Term result) {
    // With no fork since the last count, this path is one that was let through.
    if (x->is_over || x->path.forks == x->path.counted_forks)
        return;
    x->path.counted_forks = x->path.forks;
    x->steps += 2;
    Signature signature = signature_at(x, x->path.block, !x->path.position);
    if (result)
        add_value(x, &signature, 0, result);
    uint64_t all =
        hash_with(hash_with(hash_with(KEY_VISITS, x->path.frame->context), loop_context(x)), place);
    uint64_t keys[] = {all, hash_with(all, signature.major),
                       hash_with(hash_with(all, signature.major), signature.minor)};
    unsigned divisor = x->is_deep ? 1 : 2;
    unsigned limits[] = {x->profile->visits / divisor / divisor, MOST_SIMILAR / divisor,
                         MOST_ALIKE / divisor};
    for (unsigned i = 0; i < 3; i++)
        x->is_over |= *map_at(x, keys[i]) >= limits[i];
    x->has_pruned |= x->is_over;
    for (unsigned i = 0; i < 3 && !x->is_over; i++)
        ++*map_at(x, keys[i]);
}
