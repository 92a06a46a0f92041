// The sources of untrusted values.
#include "scan/library/behaviour.h"

static Source *source_of(const Invocation *call) {
    return path_source(call->x, call->behaviour->detail, call->name);
}

static Term chosen(Explorer *x, Source *source, unsigned size, int64_t low, int64_t high) {
    Term term = term_between(x, size, FROM_INPUT, low, high);
    term_info(x, term)->symbol->source = source;
    return term;
}

// All of the buffer is taken to be filled, whatever the result says.
Term reads_bytes(const Invocation *call) {
    Explorer *x = call->x;
    Term length = counted_bytes(call), count = argument(call, 'n').term;
    Source *source = source_of(call);
    memory_write(x, destination(call, ACCESS_BLOCK, length),
                 (Write){.kind = WRITE_INPUT, .length = length, .source = source});
    // recvfrom also gives the sender.
    for (uint32_t i = 4; source->kind == SOURCE_SOCKET && i < call->call->arguments.count; i++)
        memory_forget(x, call->arguments[i].term);
    int64_t most = (int64_t)MIN(range_of(x, count).most, INT32_MAX);
    source->result = chosen(x, source, x->word, has_flag(call, IS_UNSIGNED) ? 0 : -1, most);
    if (ir_op(x->terms, count) != IR_CONST)
        path_assume(x, term_binary(x, IR_SLE, source->result, count));
    return source->result;
}

// A program that ignores the result is not blamed for the end of its input.
Term reads_line(const Invocation *call) {
    Explorer *x = call->x;
    Term room = counted_bytes(call);
    Pointer to = room ? destination(call, ACCESS_BLOCK, room) : (Pointer){0};
    Source *source = source_of(call);
    if (call->size && path_choose(x, 2, 0)) {
        source->result = term_word(x, 0);
        return source->result;
    }
    int64_t most =
        (int64_t)MIN(room ? range_of(x, room).most : LONGEST_TEXT, LONGEST_TEXT) / call->width - 1;
    source->length = chosen(x, source, x->word, MIN(room != 0, most), most);
    Term length = term_times(x, source->length, call->width);
    if (!room)
        to = destination(call, ACCESS_TEXT, term_plus(x, length, 1));
    else if (ir_op(x->terms, room) != IR_CONST)
        path_assume(x, term_binary(x, IR_ULT, length, room));
    text_copy(x, to, text_scratch(x, (Write){.kind = WRITE_INPUT, .source = source}), length,
              call->width);
    return argument(call, 'd').term;
}

Term reads_new_line(const Invocation *call) {
    Explorer *x = call->x;
    Pointer holder = pointer_of(x, argument(call, 'e').term);
    Source *source = source_of(call);
    // The block is the caller's to free, even at the end of the file. It stands for the old one.
    Object *line =
        object_allocate(x, FAMILY_MALLOC, 0, (Write){.kind = WRITE_UNKNOWN}, call->name, false);
    line->store = object_text(x, source, 0)->store;
    memory_share(x, memory_load(x, holder, x->word).term);
    memory_store(x, holder, value_of(line->base));
    memory_store(x, pointer_of(x, argument(call, 'd').term),
                 value_of(term_symbol(x, x->word, FROM_SYSTEM)));
    if (call->size && path_choose(x, 2, 0))
        return source->result = term_word(x, -1);
    path_assume(x, term_not(x, term_is_zero(x, source->length)));
    return source->length;
}

Term reads_character(const Invocation *call) {
    Explorer *x = call->x;
    Source *source = source_of(call);
    source->result = chosen(x, source, 4, -1, UINT8_MAX);
    term_info(x, source->result)->symbol->is_character = true;
    return source->result;
}

// A second look at one variable finds what the first did.
Term reads_environment(const Invocation *call) {
    Explorer *x = call->x;
    Text name = string_argument(call, 's', 0, NULL);
    for (const Source *each = x->path.sources;
         each && name.is_constant && !has_flag(call, NEVER_FAILS); each = each->next)
        if (g_strcmp0(each->variable, name.known) == 0)
            return each->result;
    Source *source = source_of(call);
    Object *value = object_text(x, source, 0);
    source->variable = name.is_constant ? arena_printf(x->arena, "%s", name.known) : NULL;
    value->maker = call->name;
    value->may_be_null = !has_flag(call, NEVER_FAILS);
    Range *limits = &term_info(x, value->base)->symbol->limits;
    if (value->may_be_null)
        limits->least = limits->low = 0;
    return source->result = value->base;
}

// It sets the library's variables, and perhaps the program's flags.
Term reads_options(const Invocation *call) {
    for (uint32_t i = 3; i < call->call->arguments.count; i++)
        memory_forget(call->x, call->arguments[i].term);
    memory_havoc(call->x);
    // It gives only the options that it is told of, which a switch need not say again.
    return term_symbol(call->x, 4, FROM_SYSTEM);
}

Term draws(const Invocation *call) {
    Explorer *x = call->x;
    Source *source = source_of(call);
    source->result =
        term_between(x, call->size ? call->size : 4, FROM_CHANCE | FROM_NUMBER, 0, INT32_MAX);
    term_info(x, source->result)->symbol->source = source;
    return source->result;
}

Term number_from(const Invocation *call, Source *source, const Text *text, unsigned size,
                 unsigned flags) {
    enum { MOST_DIGITS = 9 };
    Explorer *x = call->x;
    if (text && (text->origin != FROM_INPUT || !text->source))
        return term_symbol(x, size, origin_blurred(text->origin));
    Term number = term_symbol(x, size, FROM_INPUT | FROM_NUMBER);
    Symbol *symbol = term_info(x, number)->symbol;
    symbol->source = text ? text->source : source;
    symbol->is_signed = flags & IS_SIGNED;
    symbol->is_unsigned = flags & IS_UNSIGNED;
    uint64_t digits = text ? range_of(x, text->length).most / call->width : UINT64_MAX;
    int64_t limit = 1;
    for (uint64_t i = 0; i < MIN(digits, MOST_DIGITS); i++)
        limit *= 10;
    if (flags && digits <= MOST_DIGITS)
        symbol->limits = range_wrapped(1 - MAX(limit / 10, 1), limit - 1, size);
    return number;
}

Term converts(const Invocation *call) {
    Explorer *x = call->x;
    Term start = argument(call, 's').term;
    Text text = string_argument(call, 's', 0, NULL);
    unsigned flags = call->behaviour->flags & (IS_SIGNED | IS_UNSIGNED),
             size = call->size ? call->size : 4;
    if (has_role(call, 'e') && range_of(x, argument(call, 'e').term).most) {
        Term used = term_between(x, x->word, origin_blurred(text.origin), 0, LONGEST_TEXT);
        path_assume(x, term_binary(x, IR_ULE, used, text.length));
        memory_store(x, pointer_of(x, argument(call, 'e').term),
                     value_of(term_binary(x, IR_ADD, start, used)));
    }
    if (text.is_constant && flags && !has_role(call, 'e'))
        return term_const(x, size, (uint64_t)g_ascii_strtoll(text.known, NULL, 10));
    uint64_t key =
        hash_with(hash_with(hash_with(hash_with(KEY_LIBRARY, start), text.length), size), flags);
    // A test of the first reading holds for the second.
    if (!*map_at(x, key) || text.origin != FROM_INPUT) {
        Term number = number_from(call, NULL, &text, size, flags);
        *map_at(x, key) = number;
    }
    return (Term)*map_at(x, key);
}
