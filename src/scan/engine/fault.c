// Decides whether a suspicion is reported, and writes its trace.
//
// A path may be possible for the code that we saw and still never happen, because of invariants in
// the data or the callees that we did not see. Each test of such a value, between where a fault
// begins and where it shows, is a doubt; each rule puts up with only a few.
#include "base/sorted.h"
#include "scan/managed/managed.h"

enum { STEERED_DOUBTS = 6, MOST_TRIES = 3, MOST_TESTS = 6, MOST_DOUBTED = 32 };

// The spot itself, or the call of the system's code that it lies in.
static Spot in_own_code(Spot spot) {
    while (spot.frame->routine->is_foreign && spot.frame->caller)
        spot = spot.frame->call;
    return spot;
}

static Step step_at(Spot spot, const char *note) {
    const Routine *routine = spot.frame->routine;
    return (Step){routine, routine->address + (uint64_t)(int64_t)routine->f->sites[spot.node],
                  note};
}

static unsigned count_doubts(const Explorer *x, const Suspicion *suspicion) {
    Spot start = suspicion->origin;
    uint32_t since = start.frame ? start.time : suspicion->since;
    // What a callee did before it returned was decided by all of its tests.
    for (; start.frame && start.frame->has_returned; start = start.frame->call)
        since = start.frame->call.time;
    // An optimiser tests a thing once, and may do so long before.
    since = suspicion->rule == RULE_NULL && !x->path.frame->routine->is_plain ? 0 : since;
    uint64_t seen[MOST_DOUBTED];
    unsigned doubts = 0, count = 0;
    for (const Decision *each = x->path.decisions; each && count < MOST_DOUBTED;
         each = each->next) {
        bool is_own = start.frame && each->spot.time == suspicion->origin.time;
        if (!each->is_branch || (is_own && each->doubt < 2 && start.frame->routine->is_plain))
            continue;
        // The last test before the origin is what led there.
        bool is_last = each->spot.time < since;
        if (is_last && (!start.frame || each->spot.frame != start.frame))
            break;
        uint64_t place = spot_hash(each->spot);
        unsigned i = 0;
        while (i < count && seen[i] != place)
            i++;
        if (i == count && each->doubt) {
            seen[count++] = place;
            doubts += each->doubt + each->spot.frame->has_returned;
        }
        if (is_last)
            break;
    }
    return doubts;
}

typedef struct {
    uint64_t time;
    Step step;
} Moment;

typedef struct {
    Explorer *x;
    VEC(Moment) moments;
} Tracer;

static void add_moment(Tracer *t, Spot spot, const char *note) {
    VEC_EACH (moment, t->moments)
        if (moment->time == spot.time)
            return;
    VEC_PUSH(t->x->arena, t->moments,
             (Moment){spot.time, step_at(spot, arena_printf(t->x->output, "%s", note))});
}

static void add_calls(Tracer *t, const Activation *frame) {
    for (; frame->caller; frame = frame->caller)
        if (!frame->routine->is_foreign && !frame->caller->routine->is_foreign)
            add_moment(t, frame->call, arena_printf(t->x->arena, "calls %s", frame->routine->name));
}

static void add_event(Tracer *t, Spot spot, const char *note) {
    if (!spot.frame || !note)
        return;
    spot = in_own_code(spot);
    add_moment(t, spot, note);
    add_calls(t, spot.frame);
}

static const char *source_note(Explorer *x, const Source *source) {
    if (source->kind == SOURCE_ARGUMENT)
        return "an argument of the program is taken";
    if (source->kind == SOURCE_CALLER)
        return arena_printf(x->arena, "parameter %u points to bytes from outside",
                            source->number + 1);
    return arena_printf(x->arena,
                        source->kind == SOURCE_CHANCE ? "%s gives any number" : "%s reads input",
                        source->function);
}

static void add_tests(Tracer *t, uint32_t since) {
    unsigned count = 0;
    for (const Decision *each = t->x->path.decisions;
         each && count < MOST_TESTS && each->spot.time > since; each = each->next) {
        const Activation *frame = each->spot.frame;
        IrOp op = ir_op(frame->routine->f, each->spot.node);
        bool is_shown = !each->is_branch || frame->has_returned ||
                        (op != IR_BRANCH && op != IR_SWITCH) || frame->routine->is_foreign;
        VEC_EACH (moment, t->moments)
            is_shown |= moment->step.address == step_at(each->spot, NULL).address;
        if (!is_shown) {
            add_moment(t, each->spot, "the path depends on this test");
            count++;
        }
    }
}

static void write_trace(Explorer *x, const Suspicion *suspicion, Spot at, Fault *fault) {
    Tracer t = {.x = x};
    const Object *object = suspicion->object;
    fault->is_late = suspicion->note;
    if (suspicion->note)
        add_event(&t, spot_now(x), suspicion->note);
    if (suspicion->note && !object)
        add_event(&t, at, "it is read here");
    add_event(&t, suspicion->origin, suspicion->origin_note);
    if (suspicion->source)
        add_event(&t, suspicion->source->spot, source_note(x, suspicion->source));
    if (object && object->maker)
        add_event(&t, object->born, arena_printf(x->arena, "it comes from %s", object->maker));
    else if (object && object->owner && object->owner != at.frame)
        add_calls(&t, object->owner);
    add_calls(&t, at.frame);
    uint32_t first = at.time;
    VEC_EACH (moment, t.moments) {
        first = MIN(first, (uint32_t)moment->time);
        const Routine *routine = moment->step.routine;
        fault->level = MAX(fault->level, routine->unit != fault->at.routine->unit ? LEVEL_UNITS
                                         : routine != fault->at.routine           ? LEVEL_SUMMARY
                                                                                  : LEVEL_LOCAL);
    }
    add_tests(&t, t.moments.count ? first : suspicion->since);
    SORTED_SORT(t.moments);
    VEC_EACH (moment, t.moments)
        VEC_PUSH(x->output, fault->trace, moment->step);
}

// Where the object or the value came from, if that is what tells two faults at one place apart.
static Spot distinction(const Suspicion *suspicion, Spot at) {
    const Object *object = suspicion->object;
    Spot origin = suspicion->origin.frame && suspicion->rule >= RULE_USE_AFTER_FREE &&
                          suspicion->rule <= RULE_NULL
                      ? suspicion->origin
                  : object ? object->born
                           : (Spot){0};
    if (!origin.frame || suspicion->identity)
        return (Spot){0};
    // Of the calls that lead to the fault, the one whose routine also leads to the origin.
    for (const Activation *own = origin.frame; own; own = own->caller) {
        if (own == at.frame)
            return (Spot){0};
        for (const Activation *frame = at.frame; frame->caller; frame = frame->caller)
            if (frame->caller == own)
                return in_own_code(frame->call);
    }
    return (Spot){0};
}

static bool has_key(const Summary *summary, uint64_t key) {
    VEC_EACH (each, summary->faults)
        if (*each == key)
            return true;
    return false;
}

// Whether this routine, or a callee on the way by itself, has it already.
static bool is_known(const Explorer *x, const Suspicion *suspicion, uint64_t key) {
    VEC_EACH (fault, *x->faults)
        if (fault->key == key)
            return true;
    const Activation *frames[] = {x->path.frame, suspicion->origin.frame, suspicion->at.frame,
                                  suspicion->object ? suspicion->object->born.frame : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
        for (const Activation *frame = frames[i]; frame; frame = frame->caller)
            if (frame->routine->wave < x->root->wave && has_key(&frame->routine->summary, key))
                return true;
    return false;
}

static uint64_t step_hash(uint64_t hash, Step step) {
    return step.routine
               ? hash_with(hash_with(hash, step.routine->id), step.address - step.routine->address)
               : hash_with(hash, 0);
}

// The spot, or the call that leads to it, in the innermost routine that also holds `other`.
static Step beside(Spot spot, Spot other) {
    while (!frame_is_within(other.frame, spot.frame))
        spot = spot.frame->call;
    return step_at(spot, NULL);
}

// One free that comes too soon, one call that gives null, or one input or loop that overruns one
// buffer, is one fault wherever it shows.
static uint64_t key_of(const Explorer *x, const Suspicion *suspicion, const Fault *fault, Spot at) {
    Rule rule = suspicion->rule;
    const Object *object = suspicion->object;
    if (suspicion->identity)
        return hash_with(rule, suspicion->identity);
    if (rule == RULE_USE_AFTER_FREE || rule == RULE_DOUBLE_FREE ||
        (rule == RULE_NULL && suspicion->origin.frame && suspicion->origin.frame->has_returned))
        return step_hash(rule, beside(suspicion->origin, at));
    bool is_looped = suspicion->goal && term_origin(x, suspicion->goal) & FROM_COUNT;
    if (rule > RULE_UNDERREAD || !(suspicion->source || is_looped) || !object || object->entity)
        return step_hash(step_hash(rule, fault->at), fault->origin);
    uint64_t buffer = step_hash((uint64_t)object->shift, step_at(object->born, NULL));
    return step_hash(step_hash(hash_with(hash_with(rule, buffer), at.frame->routine->id),
                               is_looped ? (Step){0} : step_at(suspicion->source->spot, NULL)),
                     fault->origin);
}

bool fault_report(Explorer *x, const Suspicion *suspicion, const char *format, ...) {
    Rule rule = suspicion->rule;
    if (x->is_over || !fault_is_wanted(x, rule))
        return false;
    Spot at = in_own_code(suspicion->at.frame ? suspicion->at : spot_now(x)),
         origin = distinction(suspicion, at);
    if (at.frame->routine->unit->language && !managed_allows(x, suspicion, at))
        return false;
    Fault fault = {rule, .at = step_at(at, NULL),
                   .origin = origin.frame ? step_at(origin, NULL) : (Step){0},
                   .instruction = step_at(spot_now(x), NULL), .doubts = count_doubts(x, suspicion)};
    fault.test = suspicion->is_inferred ? step_at(suspicion->origin, NULL) : (Step){0};
    fault.key = key_of(x, suspicion, &fault, at);
    // Once memory is corrupt, what else goes wrong with it is no fault of its own.
    bool corrupts = rule <= RULE_BAD_FREE;
    if (x->path.is_corrupt && (rule == RULE_MEMORY_LEAK || rule == RULE_UNINITIALISED ||
                               (rule == RULE_OVERREAD && !suspicion->goal)))
        return false;
    if (is_known(x, suspicion, fault.key)) {
        x->path.is_corrupt |= corrupts;
        return true;
    }
    // An optimiser copies code onto paths that the source never had.
    unsigned doubts = scan_rules[rule].doubts / (at.frame->routine->is_plain ? 1U : 2U);
    if (fault.doubts > doubts + x->profile->more_doubts +
                           (suspicion->is_steered ? (unsigned)STEERED_DOUBTS : 0) ||
        ++*map_at(x, hash_with(KEY_FAULT, fault.key)) > MOST_TRIES)
        return false;
    Answer answer = witness_find(x, suspicion->goal, suspicion->needs_values, &fault.witness);
    // With no goal, it is the path itself that can't be taken.
    x->is_over |= answer == ANSWER_NO && !suspicion->goal;
    if (answer != ANSWER_YES)
        return false;
    x->path.is_corrupt |= corrupts;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fault.message = arena_printf(x->output, "%s", message);
    fault.subject = arena_printf(x->output, "%s", suspicion->subject ? suspicion->subject : "");
    const Object *object = suspicion->object;
    if (object && object->size && (object->region || object->entity)) {
        fault.owner = object->region ? object->owner->routine : NULL;
        fault.variable = object->region ? NULL : object->name;
        fault.buffer = (Stretch){object->shift, object->shift + range_of(x, object->size).high};
    }
    write_trace(x, suspicion, at, &fault);
    VEC_PUSH(x->output, *x->faults, fault);
    return true;
}
