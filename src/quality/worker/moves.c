// Searches a function's graph for a path from a move to a use, with no write between them.
//
// Such a path may be impossible: `if (keep) sink(std::move(a)); if (!keep) use(a);`. So the search
// is made again for each flag that the function tests, minding that flag, and all must find the
// use.
#include "quality/worker/flow.h"

enum { FLAG_FALSE, FLAG_TRUE, FLAG_UNKNOWN, FLAG_VALUES, MOST_FLAGS = 64 };

typedef struct {
    uint32_t step;
    uint8_t flag;
    bool is_moved;
} State;

typedef struct {
    const Flow *flow;
    uint32_t move, object;
    bool is_pointer; // a smart one, which is null after a move
    uint8_t *seen;   // for each step, a bit for each state
    uint32_t *votes; // for each step, how many searches found a use there
    VEC(State) stack;
} Search;

static bool is_within(const Flow *flow, uint32_t inner, uint32_t outer) {
    while (inner && inner != outer)
        inner = flow->objects.at[inner].owner;
    return inner;
}

// Returns false if the path ends here.
static bool follow_flag(const Flow *flow, const Step *step, uint32_t flag, State *state) {
    if (!is_within(flow, flag, step->object))
        return true;
    if (step->object == flag && step->kind == STEP_TEST && state->flag == !step->truth)
        return false;
    if (step->object == flag && (step->kind == STEP_TEST || step->kind == STEP_SET))
        state->flag = step->truth;
    else if (step->object != flag || step->kind == STEP_WRITE)
        state->flag = FLAG_UNKNOWN;
    return true;
}

// Returns whether the step uses what was moved. A smart pointer is used only by following it, and
// whoever tests it is taken to know that it may be null.
static bool follow_object(const Search *search, const Step *step, State *state) {
    const Flow *flow = search->flow;
    bool is_part = is_within(flow, step->object, search->object);
    bool is_use = step->kind <= STEP_MOVE && !(search->is_pointer && step->kind == STEP_USE);
    bool is_idle =
        step->kind == STEP_NONE || (is_part && step->kind == STEP_USE && !step->is_in_test);
    if (state->is_moved && is_part && is_use)
        return true;
    if (!is_idle && (is_part || is_within(flow, search->object, step->object)))
        state->is_moved = false;
    state->is_moved |= state->step == search->move;
    return false;
}

// Counts a vote for each use that all `round` earlier searches found. Returns whether there is any.
static bool search_once(Search *search, uint32_t flag, uint32_t round) {
    const Flow *flow = search->flow;
    bool has_found = false;
    memset(search->seen, 0, flow->steps.count);
    VEC_PUSH(flow->reading->arena, search->stack, (State){0, FLAG_UNKNOWN, false});
    while (search->stack.count) {
        State state = search->stack.at[--search->stack.count];
        const Step *step = &flow->steps.at[state.step];
        uint8_t bit = (uint8_t)(1 << (state.is_moved * FLAG_VALUES + state.flag));
        if (search->seen[state.step] & bit)
            continue;
        search->seen[state.step] |= bit;
        if (follow_object(search, step, &state)) {
            has_found |= search->votes[state.step] == round;
            search->votes[state.step] += search->votes[state.step] == round;
        } else if (follow_flag(flow, step, flag, &state)) {
            VEC_EACH (next, step->next)
                VEC_PUSH(flow->reading->arena, search->stack,
                         (State){*next, state.flag, state.is_moved});
        }
    }
    return has_found;
}

static const char *object_name(const Flow *flow, uint32_t number) {
    const Object *object = &flow->objects.at[number];
    const char *name = name_of(flow->reading, object->declaration);
    if (object->owner <= THIS_OBJECT)
        return name;
    CXType owner = clang_getCursorType(flow->objects.at[object->owner].declaration);
    return arena_printf(flow->reading->arena, "%s%s%s", object_name(flow, object->owner),
                        clang_getCanonicalType(owner).kind == CXType_Pointer ? "->" : ".", name);
}

static bool is_smart_pointer(Reading *reading, CXCursor value) {
    const char *type = take_string(
        reading, clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(value))));
    const char *open = strchr(type, '<');
    return open && open - type > 3 && g_ascii_strncasecmp(open - 3, "ptr", 3) == 0;
}

static void add_fact(const Search *search, uint32_t use, uint32_t title) {
    const Flow *flow = search->flow;
    Reading *reading = flow->reading;
    const Step *step = &flow->steps.at[use];
    MoveFact fact = {
        start_of(reading, flow->steps.at[search->move].cursor), start_of(reading, step->cursor),
        facts_add_text(&reading->facts, object_name(flow, search->object), reading->arena), title,
        (step->kind == STEP_MOVE ? MOVE_AGAIN : 0) | (use <= search->move ? MOVE_IN_LOOP : 0) |
            (step->is_unordered ? MOVE_UNORDERED : 0)};
    if (fact.move.file != NO_FILE && fact.use.file != NO_FILE)
        VEC_PUSH(reading->arena, reading->facts.moves, fact);
}

static void search_from(Search *search, Indices flags, uint32_t title) {
    uint32_t count = search->flow->steps.count;
    memset(search->votes, 0, count * sizeof *search->votes);
    for (uint32_t round = 0; round < flags.count; round++)
        if (!search_once(search, flags.at[round], round))
            return;
    uint32_t use = search->move;
    do
        use = (use + 1) % count;
    while (search->votes[use] != flags.count);
    add_fact(search, use, title);
}

void moves_find(Reading *reading, CXCursor function, uint32_t title) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    Flow flow = {reading, function, .object_numbers = numbers, .labels = labels};
    flow_build(&flow);
    Indices flags = {0};
    bool *is_flag = ARENA_NEW(reading->arena, bool, flow.objects.count);
    VEC_PUSH(reading->arena, flags, NO_OBJECT);
    VEC_EACH (step, flow.steps) {
        if (step->kind == STEP_TEST && !is_flag[step->object] && flags.count <= MOST_FLAGS)
            VEC_PUSH(reading->arena, flags, step->object);
        is_flag[step->object] |= step->kind == STEP_TEST;
    }
    Search search = {&flow, .seen = ARENA_NEW(reading->arena, uint8_t, flow.steps.count),
                     .votes = ARENA_NEW(reading->arena, uint32_t, flow.steps.count)};
    for (; search.move < flow.steps.count; search.move++) {
        const Step *step = &flow.steps.at[search.move];
        if (step->kind != STEP_MOVE)
            continue;
        search.object = step->object;
        search.is_pointer = is_smart_pointer(reading, step->cursor);
        search_from(&search, flags, title);
    }
}
