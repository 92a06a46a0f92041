// Constants that are passed as passwords or keys, and calls of weak algorithms. The names of the
// callee and of its parameters say which calls those are; adapt.c has read them.
#include "scan/secrets.h"

#include "scan/managed/managed.h"
#include "scan/managed/weak.h"

enum { SHORTEST_KEY = 8 };

// It is reported where the constant is written, so that no other finding shows that line.
static void check_password(const Request *r, const Value *text) {
    Explorer *x = r->x;
    const Value *length = text + 1 < r->arguments + r->call->arguments.count ? text + 1 : NULL;
    Pieces pieces = pieces_of(x, text->term, length ? length->term : 0, ONE_TEXT);
    if (pieces.count != 1 || !pieces.at->text || !secret_is_value(pieces.at->text))
        return;
    Spot written = length && object_of(x, text->term)->entity ? mark_of(x, *length) : (Spot){0};
    bool is_earlier = written.frame && written.time != x->path.time;
    const char *callee = request_title(r);
    fault_report(
        x,
        &(Suspicion){RULE_CREDENTIAL, .at = written, .since = x->path.time, .subject = callee,
                     .note = is_earlier ? arena_printf(x->arena, "it is passed to %s here", callee)
                                        : NULL,
                     .identity = digest_text(KEY_FAULT, pieces.at->text)},
        "%s is given a constant as its password or key", callee);
}

static void check_key(const Request *r, Term key, const char *role) {
    Explorer *x = r->x;
    Pointer at = object_of(x, key) ? pointer_of(x, key) : (Pointer){0};
    int64_t extent = extent_of(x, at), first, last;
    if (extent < SHORTEST_KEY || !range_known(x, memory_load(x, at, SHORTEST_KEY).term, &first))
        return;
    at.offset = term_plus(x, at.offset, at.object->entity ? 0 : extent - SHORTEST_KEY);
    if (!range_known(x, memory_load(x, at, SHORTEST_KEY).term, &last))
        return;
    const char *callee = request_title(r);
    // A helper that hands the key on has the same fault.
    fault_report(
        x,
        &(Suspicion){RULE_CRYPTO, .since = x->path.time, .subject = callee,
                     .identity = hash_with(hash_with(digest_text(KEY_FAULT, role), (uint64_t)first),
                                           x->root->id)},
        "%s is given a constant as its %s", callee, role);
}

void detect_constant_secrets(const Request *r) {
    Explorer *x = r->x;
    const CalleeFacts *callee = &r->target->callee;
    const Routine *caller = x->path.frame->routine;
    for (uint32_t i = 0; i < r->call->arguments.count; i++) {
        unsigned reg = r->call->arguments.at[i].reg + 1U;
        if (reg == callee->password)
            check_password(r, &r->arguments[i]);
        if (reg == callee->key || callee->key == ANY_REGISTER)
            check_key(r, r->arguments[i].term, "key");
        if (reg == callee->nonce || callee->nonce == ANY_REGISTER)
            check_key(r, r->arguments[i].term, "nonce");
    }
    if (callee->weakness && !caller->is_weak_code)
        fault_report(x,
                     &(Suspicion){RULE_CRYPTO, .since = x->path.time,
                                  .subject = weak_title(callee->weakness),
                                  .identity = hash_with(caller->id, callee->weakness)},
                     "%s is broken, and %s uses it", weak_title(callee->weakness),
                     request_title(r));
}
