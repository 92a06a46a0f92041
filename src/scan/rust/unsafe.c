// Rust's heap, and the unsafe functions that trust what they are given. Raw pointers need no model,
// since C's rules see what is done through them.
#include "scan/rust/library.h"

static Object *allocated(Explorer *x, Term size, Write contents) {
    return object_allocate(x, FAMILY_MALLOC, size, contents, "the allocator", false);
}

bool allocates_block(Request *r) {
    Explorer *x = r->x;
    Write contents = r->model->detail
                         ? (Write){.kind = WRITE_FILL, .value = value_of(term_const(x, 1, 0))}
                         : (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE};
    return give_words(r, allocated(x, request_word(r, 0), contents)->base, 0);
}

// A carrier's block may be one that a library has since moved, so only those that we saw made
// count.
static void release(Explorer *x, Term address, const char *by) {
    const Object *object = object_of(x, address);
    if (object && object->kind != OBJECT_UNKNOWN)
        detect_release(x, value_of(address), FAMILY_MALLOC, by);
}

bool moves_block(Request *r) {
    Explorer *x = r->x;
    Object *block =
        allocated(x, request_word(r, 3), (Write){.kind = WRITE_UNKNOWN, .origin = FROM_STATE});
    memory_copy(x, pointer_of(x, block->base), pointer_of(x, request_word(r, 0)),
                request_word(r, 1), 0);
    release(x, request_word(r, 0), "realloc");
    return give_words(r, block->base, 0);
}

bool frees_block(Request *r) {
    release(r->x, request_word(r, 0), "drop");
    return true;
}

// Dropping matters only where it frees a block that we know of, or gives back what a guard
// borrowed. A CString's block is made out of sight, but never moves.
bool drops(Request *r) {
    Explorer *x = r->x;
    const char *type = rust_callee(r)->arguments;
    if (g_str_has_suffix(type, "::CString>") && !strchr(type, '<')) {
        detect_release(x, memory_load(x, pointer_of(x, request_word(r, 0)), x->word), FAMILY_MALLOC,
                       "drop");
        return true;
    }
    return !block_behind(x, request_word(r, 0)) && !strstr(type, "::Ref") &&
           !strstr(type, "Guard<") && !strstr(type, "Drain<") && !strstr(type, "::SetLenOnDrop");
}

// A vector's capacity and pointer are two words, in either order. Its block is taken to move.
bool grows(Request *r) {
    Explorer *x = r->x;
    Pointer at = pointer_of(x, request_word(r, 0));
    for (unsigned i = 0; i < 2 && at.object; i++, at.offset = term_plus(x, at.offset, x->word)) {
        Term word = memory_load(x, at, x->word).term;
        const Object *old = object_of(x, word);
        if (text_source(x, word))
            continue;
        if (old && old->kind == OBJECT_HEAP && !old->freed) {
            Object *block = allocated(x, 0, (Write){.kind = WRITE_UNKNOWN});
            block->store->log = memory_log(x, old->store);
            release(x, word, "a growing vector");
            memory_store(x, at, value_of(block->base));
        } else {
            memory_store(x, at, value_of(term_symbol(x, x->word, FROM_STATE)));
        }
    }
    return true;
}

bool skips_check(Request *r) {
    const char *index = rust_callee(r)->arguments;
    bool is_range = strstr(index, "Range");
    if (request_is_own(r) && !strstr(index, "Inclusive") && !strstr(index, "RangeFull"))
        detect_order(r->x, RULE_UNSAFE_API, is_range ? IR_ULT : IR_ULE, request_word(r, 1),
                     request_word(r, strstr(index, "::Range<") ? 3 : 2), request_title(r));
    return false;
}

// An element whose size the name does not give is at least a byte.
static void check_count(const Request *r, Pointer at, Term count, const char *type) {
    Explorer *x = r->x;
    if (!request_is_own(r))
        return;
    bool is_sized = at.object && at.object->size && at.object->is_exact;
    const TermInfo *info = term_info(x, count);
    Term room = is_sized ? term_binary(x, IR_SUB, at.object->size, at.offset)
                         : term_symbol(x, x->word, FROM_STATE);
    unsigned size = MAX(rust_integer_size(type), 1);
    // Input that says how long it is may always say too much.
    bool is_tested = info->fact;
    for (const Relation *each = x->path.relations; each; each = each->next)
        is_tested |= each->symbols & info->symbols;
    if (!is_sized && !is_tested && at.object && text_source(x, at.object->base) &&
        term_is_free(x, count))
        room = term_word(x, 0);
    detect_order(x, RULE_UNSAFE_API, IR_ULT,
                 is_sized ? term_binary(x, IR_LSHR, room, term_word(x, __builtin_ctz(size))) : room,
                 count, request_title(r));
}

bool makes_slice(Request *r) {
    check_count(r, pointer_of(r->x, request_word(r, 0)), request_word(r, 1),
                rust_callee(r)->arguments);
    return false;
}

bool sets_length(Request *r) {
    Explorer *x = r->x;
    Object *block = block_behind(x, request_word(r, 0));
    const char *type = strstr(rust_callee(r)->whole, "Vec<");
    check_count(r, (Pointer){block, term_word(x, 0)}, request_word(r, 1),
                type ? type + strlen("Vec<") : "");
    return false;
}

bool trusts_text(Request *r) {
    Explorer *x = r->x;
    Piece piece = piece_from_input(pieces_of(x, request_word(r, 0), 0, ONE_TEXT));
    const Source *bytes = piece.source;
    while (bytes && bytes->parent && !(bytes->traits & TEXT_RAW))
        bytes = bytes->parent;
    // A string was checked as it was read.
    bool is_raw = bytes && (bytes->traits & TEXT_RAW ||
                            (!piece.source->traits && bytes->kind != SOURCE_CALLER));
    if (is_raw && !piece.is_examined && request_is_own(r))
        fault_report(x,
                     &(Suspicion){RULE_UNSAFE_API, .source = bytes,
                                  .subject = "from_utf8_unchecked", .is_steered = true},
                     "from_utf8_unchecked is given bytes of input, which may not be UTF-8");
    return false;
}
