// Calls of library functions: the checks that roles alone imply, what a declaration allows, and the
// behaviours that are too small for a file.
#include "scan/library/behaviour.h"

bool has_role(const Invocation *call, char role) {
    return strchr(call->behaviour->roles, role);
}

Value argument(const Invocation *call, char role) {
    const char *found = strchr(call->behaviour->roles, role);
    size_t index = found ? (size_t)(found - call->behaviour->roles) : SIZE_MAX;
    Explorer *x = call->x;
    Value value = index < call->call->arguments.count
                      ? call->arguments[index]
                      : value_of(term_symbol(x, x->word, FROM_STATE));
    // The one count that is narrower than a pointer is the int of fgets.
    if (role != 'h')
        value.term =
            term_resize(x, value.term, x->word, role == 'n' && call->behaviour->run == reads_line);
    return value;
}

Term counted_bytes(const Invocation *call) {
    if (!has_role(call, 'n'))
        return 0;
    Term count = term_times(call->x, argument(call, 'n').term, call->width);
    return has_role(call, 'z') ? term_binary(call->x, IR_MUL, count, argument(call, 'z').term)
                               : count;
}

Pointer destination(const Invocation *call, AccessKind kind, Term length) {
    Explorer *x = call->x;
    int64_t room;
    // A fortified function stops the program rather than overrun.
    if (has_role(call, 'l') && range_known(x, argument(call, 'l').term, &room) && room >= 0)
        path_assume(x, term_binary(x, IR_ULE, length, term_word(x, room * call->width)));
    return detect_access(x, &(Access){kind, true, argument(call, 'd'), length, call->name});
}

Text string_argument(const Invocation *call, char role, Term most, Pointer *at) {
    Pointer unused;
    return detect_text(call->x, argument(call, role), call->width, most, call->name,
                       at ? at : &unused);
}

Term outcome(const Invocation *call, uint64_t key, unsigned size, unsigned origin, int64_t low,
             int64_t high) {
    bool is_new;
    key = hash_with(hash_with(KEY_LIBRARY, (uintptr_t)call->behaviour->run), key);
    Term result = term_keyed(call->x, hash_with(hash_with(key, (uint64_t)low), (uint64_t)high),
                             size, origin, &is_new);
    if (is_new)
        term_info(call->x, result)->symbol->limits = range_wrapped(low, MAX(low, high), size);
    return result;
}

void examine(Explorer *x, const Text *text) {
    if (text->source)
        PATH_SET(x, text->source->is_examined, true);
}

static void check_role(const Invocation *call, char role, Value value) {
    Explorer *x = call->x;
    Pointer at;
    if (role != '-' && role != 'v')
        detect_defined(x, value.term, arena_printf(x->arena, "passed to %s", call->name));
    if (role == 'F')
        detect_access(x, &(Access){ACCESS_SCALAR, false, value, term_word(x, 1), call->name});
    // Some of these take a null pointer, and a key need not be a string.
    if (!strchr("rpcqkT", role) || (role != 'r' && !range_of(x, value.term).most) ||
        term_size(x, value.term) != x->word)
        return;
    Text text = role == 'k' ? text_measure(x, pointer_of(x, value.term), 1, 0)
                            : detect_text(x, value, call->width, 0, call->name, &at);
    if (role == 'k')
        detect_credential(x, &text, call->name);
    else if (role == 'T')
        examine(x, &text);
    else if (role != 'r')
        detect_injection(x,
                         role == 'p'   ? RULE_PATH
                         : role == 'c' ? RULE_COMMAND
                                       : RULE_SQL,
                         &text, call->name);
}

static void use_pointer(const Invocation *call, const LibraryEntry *declaration, uint32_t index) {
    Explorer *x = call->x;
    const Type *target = declaration->type->fields[index].type->target;
    LibraryReach reach = declaration->reaches[index];
    Value value = call->arguments[index];
    Object *object = object_of(x, value.term);
    if (object && object->freed)
        detect_alive(x, object, false, call->name);
    if (target->kind == TYPE_FUNCTION)
        memory_havoc(x);
    if (reach.kind == REACH_UNKNOWN || reach.returned)
        (target->is_const ? memory_share : memory_forget)(x, value.term);
    if (reach.kind != REACH_BYTES || target->is_const || !range_of(x, value.term).most)
        return;
    Term length = term_word(x, reach.bytes);
    for (unsigned i = 0; i < reach.factor_count && reach.factors[i] < call->call->arguments.count;
         i++)
        length =
            term_binary(x, IR_MUL, length,
                        term_resize(x, call->arguments[reach.factors[i]].term, x->word, false));
    // A struct's size is ours to guess, but a count is the program's word.
    Pointer at = reach.factor_count && object && range_of(x, value.term).least
                     ? detect_access(x, &(Access){ACCESS_BLOCK, true, value, length, call->name})
                     : pointer_of(x, value.term);
    memory_write(x, at, (Write){.kind = WRITE_UNKNOWN, .origin = FROM_SYSTEM, .length = length});
}

static Term as_declared(const Invocation *call, const LibraryEntry *declaration) {
    Explorer *x = call->x;
    const Type *type = declaration->type;
    uint64_t key = (uintptr_t)declaration;
    unsigned origin = 0;
    Term from = 0;
    for (uint32_t i = 0; i < call->call->arguments.count; i++) {
        Term term = call->arguments[i].term;
        bool is_named = type->kind == TYPE_FUNCTION && i < type->count;
        if (is_named && type->fields[i].type->kind != TYPE_STRUCT)
            detect_defined(x, term, arena_printf(x->arena, "passed to %s", call->name));
        if (is_named && type->fields[i].type->kind == TYPE_POINTER && term_size(x, term) == x->word)
            use_pointer(call, declaration, i);
        else if (!is_named)
            memory_forget(x, term);
        from = term_origin(x, term) & FROM_INPUT ? term : from;
        origin |= term_origin(x, term);
        key = hash_with(key, term);
    }
    x->is_over |= declaration->no_return;
    if (!call->size)
        return 0;
    if (!declaration->is_pure && !declaration->is_const)
        return term_symbol(x, call->size, FROM_SYSTEM);
    origin = origin ? origin_blurred(origin) : FROM_SYSTEM;
    Term result = term_origin(x, from) || declaration->is_const
                      ? term_keyed(x, key, call->size, origin, NULL)
                      : term_symbol(x, call->size, origin);
    term_info(x, result)->symbol->from = from;
    return result;
}

Value behaviour_run(Explorer *x, const Entity *import, const Call *call, const Value *arguments,
                    unsigned size) {
    static const Behaviour plain = {"", NULL, "", 0, 0};
    const Behaviour *behaviour = import->behaviour ? import->behaviour : &plain;
    const char *name =
        import->name +
        (g_str_has_prefix(import->name, "__isoc") && import->behaviour ? strlen("__isoc99_") : 0);
    if (g_str_has_prefix(name, "_Z") && import->behaviour)
        name = name[2] == 'n'   ? name[3] == 'w' ? "new" : "new[]"
               : name[3] == 'l' ? "delete"
                                : "delete[]";
    Invocation invocation = {
        x,    behaviour, name,
        call, arguments, behaviour->flags & IS_WIDE ? x->path.frame->routine->unit->wide : 1,
        size};
    for (uint32_t i = 0; i < call->arguments.count && behaviour->roles[i]; i++)
        check_role(&invocation, behaviour->roles[i], arguments[i]);
    if (behaviour->run)
        return value_of(behaviour->run(&invocation));
    return value_of(import->declaration
                        ? as_declared(&invocation, import->declaration)
                        : call_opaque(x, name, arguments, call->arguments.count, size));
}

Term gives_anything(const Invocation *call) {
    Explorer *x = call->x;
    if (has_role(call, 's'))
        detect_access(x, &(Access){ACCESS_BLOCK, false, argument(call, 's'), counted_bytes(call),
                                   call->name});
    return call->size ? term_symbol(x, call->size, FROM_SYSTEM) : 0;
}

// What follows a second return is not explored, since the state would be that of the first.
Term gives_zero(const Invocation *call) {
    call->x->has_pruned = true;
    return term_word(call->x, 0);
}

Term passes_on(const Invocation *call) {
    return argument(call, 's').term;
}

Term computes(const Invocation *call) {
    Explorer *x = call->x;
    Term value = argument(call, 'h').term;
    unsigned size = term_size(x, value);
    if (call->behaviour->detail == IR_NEG) {
        if (!path_settle(x, term_binary(x, IR_SLT, value, term_const(x, size, 0))))
            return value;
        path_assume(x, term_binary(x, IR_NE, value, term_const(x, size, bits_sign(size))));
    }
    return term_make(x, (IrNode){.op = call->behaviour->detail, .size = size, .a = value});
}

Term classifies(const Invocation *call) {
    Explorer *x = call->x;
    uint64_t key = hash_with(KEY_LIBRARY, g_str_hash(call->name));
    if (!*map_at(x, key)) {
        Object *table =
            object_new(x, OBJECT_UNKNOWN, store_new(x, (Write){.kind = WRITE_CLASSES}), 0);
        Value first = value_of(table->base);
        Object *holder =
            object_new(x, OBJECT_UNKNOWN, store_new(x, (Write){.kind = WRITE_UNKNOWN}), 0);
        holder->store->log = write_new(x, holder->store->log,
                                       (Write){.kind = WRITE_VALUE,
                                               .offset = term_word(x, 0),
                                               .length = term_word(x, x->word),
                                               .value = first});
        table->store->is_stable = holder->store->is_stable = true;
        *map_at(x, key) = holder->base;
    }
    return (Term)*map_at(x, key);
}

// The compiler found that the check always fails.
Term reports_check(const Invocation *call) {
    Explorer *x = call->x;
    VEC_EACH (check, x->path.frame->routine->checks)
        if (check->call == x->node)
            execute_check(x, check, term_const(x, 1, 1));
    return 0;
}

// The arguments are a list in the call, or an array. Only a shell takes one for a command.
Term runs_program(const Invocation *call) {
    enum { MOST_WORDS = 6 };
    Explorer *x = call->x;
    Text program = string_argument(call, 's', 0, NULL);
    detect_injection(x, RULE_COMMAND, &program, call->name);
    bool is_shell = program.is_constant && g_str_has_suffix(program.known, "sh"),
         is_command = false;
    uint32_t count = call->call->arguments.count;
    for (uint32_t i = 1; is_shell && i < MOST_WORDS && count > 1; i++) {
        Term word =
            call->name[4] == 'v'
                ? memory_load(
                      x, pointer_of(x, term_plus(x, call->arguments[1].term, (i - 1) * x->word)),
                      x->word)
                      .term
            : i < count ? call->arguments[i].term
                        : 0;
        if (!word || !object_of(x, word))
            break;
        Text text = text_measure(x, pointer_of(x, word), 1, 0);
        if (is_command)
            detect_injection(x, RULE_COMMAND, &text, call->name);
        is_command = text.is_constant && g_str_equal(text.known, "-c");
    }
    return term_word(x, -1);
}
