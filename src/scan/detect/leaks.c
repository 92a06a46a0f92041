// Blocks that nothing points to once the routine under scan returns. Its result and all shared
// memory have been shared by then, so what is left unshared is lost.
#include "scan/detect/detect.h"

void detect_leaks(Explorer *x) {
    // A program's last blocks are often left to the system, and only its source can say otherwise.
    if (x->root->is_main && !x->root->unit->is_source)
        return;
    // An optimised routine whose result no caller uses seems to have none.
    if (!x->root->is_plain && !x->root->results.count)
        return;
    const Object *lost = NULL;
    // The oldest is likeliest to hold the others.
    for (const Allocation *each = x->path.allocations; each; each = each->next) {
        const Object *object = each->object;
        if (object && !object->freed && !object->store->is_shared && !object->is_reported &&
            range_of(x, object->base).most)
            lost = object;
    }
    if (!lost)
        return;
    Spot made = lost->born;
    while (made.frame->caller)
        made = made.frame->call;
    bool is_stream = lost->family >= FAMILY_STREAM;
    Suspicion suspicion = {
        is_stream ? RULE_STREAM_LEAK : RULE_MEMORY_LEAK,
        term_not(x, term_is_zero(x, lost->base)),
        .at = made,
        .since = lost->born.time,
        .object = lost,
        .subject = lost->maker,
        .note = arena_printf(x->arena, "%s returns, and nothing points to it", x->root->name),
        .identity = hash_with(lost->born.frame->routine->id, lost->born.node)};
    fault_report(x, &suspicion,
                 is_stream ? "the stream from %s is never closed"
                           : "the block from %s is never freed",
                 lost->maker);
}
