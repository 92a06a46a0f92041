// Measuring, copying and filling.
#include "scan/library/behaviour.h"

static Term shorter(Explorer *x, Term length, Term most) {
    return !most || path_settle(x, term_binary(x, IR_ULE, length, most)) ? length : most;
}

static Term characters(const Invocation *call, Term bytes) {
    Explorer *x = call->x;
    Linear sum = {0};
    linear_add(x, &sum, bytes, 1, true);
    bool divides = !sum.is_lost && sum.constant % call->width == 0;
    for (unsigned i = 0; i < sum.count; i++)
        divides &= sum.parts[i].factor % (int64_t)call->width == 0;
    if (call->width == 1 || !divides)
        return term_binary(x, IR_UDIV, bytes, term_word(x, call->width));
    Term count = term_word(x, (int64_t)(sum.constant / call->width));
    for (unsigned i = 0; i < sum.count; i++) {
        Term part = term_resize(x, sum.parts[i].term, x->word, sum.parts[i].is_signed);
        count = term_binary(x, IR_ADD, count,
                            term_times(x, part, sum.parts[i].factor / (int64_t)call->width));
    }
    return count;
}

Term measures(const Invocation *call) {
    Term most = counted_bytes(call);
    return characters(call, shorter(call->x, string_argument(call, 's', most, NULL).length, most));
}

static Term result_after(const Invocation *call, Term length) {
    Term start = argument(call, 'd').term;
    return has_flag(call, GIVES_END) ? term_binary(call->x, IR_ADD, start, length) : start;
}

Term copies_bytes(const Invocation *call) {
    Explorer *x = call->x;
    Term length = counted_bytes(call);
    // The write comes first, since it is the worse of two overruns.
    Pointer to = destination(call, ACCESS_BLOCK, length);
    Pointer from = to.object || !object_of(x, argument(call, 'd').term)
                       ? detect_access(x, &(Access){ACCESS_BLOCK, false, argument(call, 's'),
                                                    length, call->name})
                       : (Pointer){0};
    memory_copy(x, to, from, length, 0);
    return result_after(call, length);
}

Term fills(const Invocation *call) {
    Explorer *x = call->x;
    Term length = counted_bytes(call);
    Term filler = has_role(call, 'h') ? term_resize(x, argument(call, 'h').term, call->width, false)
                                      : term_const(x, 1, 0);
    memory_write(
        x, destination(call, ACCESS_BLOCK, length),
        (Write){.kind = WRITE_FILL, .length = length, .value = path_marked(x, value_of(filler))});
    return result_after(call, length);
}

Term copies_text(const Invocation *call) {
    Pointer from;
    Term length = string_argument(call, 's', 0, &from).length;
    text_copy(call->x, destination(call, ACCESS_TEXT, term_plus(call->x, length, call->width)),
              from, length, call->width);
    return result_after(call, length);
}

Term copies_padded(const Invocation *call) {
    Explorer *x = call->x;
    Pointer from;
    Term room = counted_bytes(call), length = string_argument(call, 's', room, &from).length;
    Pointer to = destination(call, ACCESS_BLOCK, room);
    if (path_settle(x, term_binary(x, IR_ULE, room, length))) {
        memory_copy(x, to, from, room, call->width);
    } else {
        memory_write(
            x, to,
            (Write){.kind = WRITE_FILL, .length = room, .value = value_of(term_const(x, 1, 0))});
        text_copy(x, to, from, length, call->width);
    }
    return result_after(call, length);
}

Term copies_bounded(const Invocation *call) {
    Explorer *x = call->x;
    Pointer from;
    Term room = counted_bytes(call), whole = string_argument(call, 's', 0, &from).length;
    if (!path_settle(x, term_is_zero(x, room))) {
        Term length = shorter(x, whole, term_plus(x, room, -1));
        text_copy(x, destination(call, ACCESS_TEXT, term_plus(x, length, 1)), from, length, 1);
    }
    return whole;
}

Term appends(const Invocation *call) {
    Explorer *x = call->x;
    Pointer from;
    Term most = counted_bytes(call), used = string_argument(call, 'd', 0, NULL).length;
    Term length = shorter(x, string_argument(call, 's', most, &from).length, most);
    Pointer to = destination(call, ACCESS_TEXT,
                             term_plus(x, term_binary(x, IR_ADD, used, length), call->width));
    to.offset = term_binary(x, IR_ADD, to.offset, used);
    text_copy(x, to, from, length, call->width);
    return result_after(call, length);
}
