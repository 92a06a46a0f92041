#include "refine/refine.h"

#include "base/disk.h"
#include "base/pool.h"

// A server that fails on so many functions in a row is given up.
enum { MOST_FAILURES = 3 };

typedef enum { JOB_NONE, JOB_WAITING, JOB_RUNNING, JOB_DONE } JobState;

typedef struct {
    const RefineOptions *options;
    const Program *program;
    json_t **records;
    Indices order;    // the functions to do, each after its callees wherever recursion allows
    uint32_t *places; // by function, in that order
    JobState *states; // by function
    uint32_t done, workers;
    json_t *earlier; // the journal's records, by key
    Texts *notices;
    Arena *arena;
    GError *error;
    GMutex lock; // over all of the above that changes
    GCond changed;
} Run;

static void add_in_order(Run *run, uint32_t first) {
    const Function *functions = run->program->functions.at;
    Indices stack = {0};
    VEC_PUSH(run->arena, stack, first);
    run->places[first] = 1;
    while (stack.count) {
        uint32_t function = stack.at[stack.count - 1], visited = run->places[function]++ - 1;
        const Indices *callees = &functions[function].callees;
        if (visited < callees->count && !run->places[callees->at[visited]]) {
            run->places[callees->at[visited]] = 1;
            VEC_PUSH(run->arena, stack, callees->at[visited]);
        }
        if (visited == callees->count && run->states[function] == JOB_WAITING)
            VEC_PUSH(run->arena, run->order, function);
        stack.count -= visited == callees->count;
    }
}

static void plan(Run *run) {
    const RefineOptions *options = run->options;
    uint32_t count = run->program->functions.count;
    run->places = ARENA_NEW(run->arena, uint32_t, count);
    run->states = ARENA_NEW(run->arena, JobState, count);
    for (uint32_t i = 0; i < count; i++) {
        const DecompiledFunction *function = &options->decompilation->functions[i];
        if (function->selected && (!function->failure || options->from) &&
            !function_is_resolver(&run->program->functions.at[i]))
            run->states[i] = JOB_WAITING;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!run->places[i] && run->states[i])
            add_in_order(run, i);
    for (uint32_t i = 0; i < run->order.count; i++)
        run->places[run->order.at[i]] = i;
}

// Only these are waited for and told of, so that no prompt depends on which server was faster.
static bool goes_before(const Run *run, uint32_t callee, uint32_t function) {
    return run->options->settings->callees && run->states[callee] &&
           run->places[callee] < run->places[function];
}

static bool is_ready(const Run *run, uint32_t function) {
    VEC_EACH (callee, run->program->functions.at[function].callees)
        if (goes_before(run, *callee, function) && run->states[*callee] != JOB_DONE)
            return false;
    return run->states[function] == JOB_WAITING;
}

// With the lock held. UINT32_MAX when nothing is left.
static uint32_t take_job(Run *run) {
    while (run->done < run->order.count && !run->error) {
        VEC_EACH (function, run->order) {
            if (run->states[*function] == JOB_WAITING && is_ready(run, *function)) {
                run->states[*function] = JOB_RUNNING;
                return *function;
            }
        }
        g_cond_wait(&run->changed, &run->lock);
    }
    return UINT32_MAX;
}

// The line of an answer that has the function's new parameter names.
static const char *head_of(const char *code, const char *name, Arena *arena) {
    const char *start = strstr(code, arena_printf(arena, "%s(", name));
    return start ? arena_printf(arena, "%.*s)", (int)strcspn(start, ")"), start) : NULL;
}

static const char *describe_callees(const Run *run, uint32_t function, Arena *arena) {
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_EACH (callee, run->program->functions.at[function].callees) {
        const json_t *record = goes_before(run, *callee, function) ? run->records[*callee] : NULL;
        const char *name = get_text(record, "name"), *better = get_text(record, "new_name");
        const char *comment = get_text(record, "comment");
        const char *head = field_is(record, "result", "refined")
                               ? head_of(get_text(refine_chosen(record), "code"), name, arena)
                               : NULL;
        if (head)
            g_string_append_printf(text, "%s\n", head);
        else if (better || comment)
            g_string_append_printf(text, "%s is %s. %s\n", name, better ? better : name,
                                   comment ? comment : "");
    }
    return arena_printf(arena, "%s", text->str);
}

// All that could change a result, which the endpoint can't.
static GChecksum *sum_of_settings(const RefineOptions *options) {
    const Settings *s = options->settings;
    g_autofree char *text = g_strdup_printf(
        "%s %d %s %u %g %u %u %u %u %u %u %u %u %u ", ASSAY_VERSION, options->names_only, s->model,
        s->prompt, s->temperature, s->rounds, s->context, s->output_length, s->inputs, s->steps,
        s->seed, s->features, s->fallback, s->callees);
    GChecksum *sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)text, -1);
    return sum;
}

static char *key_of(const Run *run, const Loop *loop) {
    const Subject *subject = loop->subject;
    g_autoptr(GChecksum) sum = sum_of_settings(run->options);
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT "\n%s\n%s\n%s",
                                            run->program->functions.at[subject->function].address,
                                            subject->own, subject->start, loop->callees);
    g_checksum_update(sum, (const guchar *)text, -1);
    return g_strdup(g_checksum_get_string(sum));
}

static bool is_whole(const json_t *record) {
    const json_t *chosen = refine_chosen(record);
    return get_text(record, "name") && get_text(record, "address") &&
           json_is_array(json_object_get(record, "rounds")) &&
           (chosen ? get_text(chosen, "code") && get_text(chosen, "outcome")
                   : !field_is(record, "result", "refined"));
}

static bool open_journal(Run *run, GError **error) {
    const char *path = run->options->journal;
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return disk_append(path, "", error);
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    if (size && strncmp(text, "{\"key\":", MIN(size, strlen("{\"key\":"))) != 0)
        return error_set(error, "%s: is not a journal of `assay refine`; name a new file", path);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        json_auto_t *entry = json_loads(line, 0, NULL);
        if (get_text(entry, "key") && is_whole(json_object_get(entry, "function")))
            json_object_set(run->earlier, get_text(entry, "key"),
                            json_object_get(entry, "function"));
    }
    return true;
}

// A function whose server failed, or had too little room, is asked about again.
static void add_to_journal(Run *run, const char *key, json_t *record) {
    const json_t *last = refine_last(record);
    if (!run->options->journal || !last || field_is(last, "outcome", "broken") ||
        field_is(last, "outcome", "too_long"))
        return;
    json_auto_t *entry = json_pack("{s:s,s:O}", "key", key, "function", record);
    g_autofree char *text = json_dumps(entry, JSON_COMPACT), *line = g_strconcat(text, "\n", NULL);
    disk_append(run->options->journal, line, run->error ? NULL : &run->error);
}

static void on_round(void *context, const char *function, const json_t *round) {
    Run *run = context;
    g_mutex_lock(&run->lock);
    if (run->options->on_round)
        run->options->on_round(run->options->context, function, round);
    g_mutex_unlock(&run->lock);
}

// With the lock held, which it gives up while it works.
static json_t *do_job(Run *run, uint32_t function, const char *endpoint, Arena *arena,
                      GError **error) {
    const RefineOptions *options = run->options;
    Subject subject = subject_new(options->decompilation, function, options->from, arena);
    Loop loop = {
        options->settings, &subject, endpoint, describe_callees(run, function, arena), arena,
        on_round,          run};
    g_autofree char *key = key_of(run, &loop);
    json_t *record = json_incref(json_object_get(run->earlier, key));
    if (!record) {
        g_mutex_unlock(&run->lock);
        record = (options->names_only ? loop_for_names : loop_for_code)(&loop, error);
        g_mutex_lock(&run->lock);
        if (record)
            add_to_journal(run, key, record);
    }
    subject_free(&subject);
    return record;
}

static void work(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)worker;
    Run *run = context;
    const RefineOptions *options = run->options;
    g_autoptr(GError) error = NULL;
    unsigned failures = 0;
    g_mutex_lock(&run->lock);
    for (uint32_t function; !error && (function = take_job(run)) != UINT32_MAX;
         arena_reset(scratch)) {
        run->records[function] =
            do_job(run, function, options->settings->endpoints.at[index], scratch, &error);
        run->states[function] = error ? JOB_WAITING : JOB_DONE;
        run->done += !error;
        const json_t *last = refine_last(run->records[function]);
        failures = field_is(last, "outcome", "broken") ? failures + 1 : 0;
        if (failures == MOST_FAILURES && run->done < run->order.count)
            error_set(&error, "%s, for %d functions in a row", get_text(last, "feedback"),
                      MOST_FAILURES);
        if (options->progress)
            options->progress(options->context, run->done, run->order.count);
        g_cond_broadcast(&run->changed);
    }
    if (error && --run->workers)
        VEC_PUSH(run->arena, *run->notices, arena_printf(run->arena, "%s", error->message));
    else if (error && !run->error)
        run->error = g_steal_pointer(&error);
    g_mutex_unlock(&run->lock);
}

static GChecksum *sum_of_inputs(const Run *run) {
    const RefineOptions *options = run->options;
    GChecksum *sum = sum_of_settings(options);
    size_t size;
    const guchar *bytes = g_bytes_get_data(image_file(run->program->image), &size);
    g_checksum_update(sum, bytes, (gssize)size);
    g_checksum_update(sum, (const guchar *)(options->from ? options->from : ""), -1);
    // The C stands for the hints.
    VEC_EACH (function, run->order) {
        const char *text = options->decompilation->functions[*function].c.text;
        g_checksum_update(sum, (const guchar *)function, sizeof *function);
        g_checksum_update(sum, (const guchar *)(text ? text : ""), -1);
    }
    return sum;
}

static uint32_t group_of(uint32_t *leaders, uint32_t place) {
    while (leaders[place] != place)
        place = leaders[place] = leaders[leaders[place]];
    return place;
}

// A prompt holds the answers for the function's callees, so functions that calls join stay
// together.
static void keep_share(Run *run) {
    Shards *shard = run->options->shards;
    uint32_t count = run->order.count, kept = 0;
    uint32_t *leaders = ARENA_NEW(run->arena, uint32_t, count);
    uint64_t *sizes = ARENA_NEW(run->arena, uint64_t, count), largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        leaders[i] = i;
        VEC_EACH (callee, run->program->functions.at[run->order.at[i]].callees)
            if (goes_before(run, *callee, run->order.at[i]))
                leaders[group_of(leaders, run->places[*callee])] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t size = ++sizes[group_of(leaders, i)];
        largest = MAX(largest, size);
    }
    g_autofree bool *chosen = shard_choose(shard, sizes, count);
    for (uint32_t i = 0; i < count; i++)
        if (chosen[group_of(leaders, i)])
            run->order.at[kept++] = run->order.at[i];
    run->order.count = kept;
    if (largest > count / shards_count(shard) * 3 / 2 + 1)
        VEC_PUSH(run->arena, *run->notices,
                 arena_printf(run->arena,
                              "%u of the %u functions are joined by calls, and so are in one "
                              "shard; `--callees false` divides them evenly",
                              (unsigned)largest, count));
}

static bool write_shard(Run *run) {
    VEC_EACH (function, run->order) {
        g_autofree char *line = json_dumps(run->records[*function], JSON_COMPACT);
        shard_put(run->options->shards, line, "%u", *function);
    }
    return shard_end(run->options->shards, &run->error);
}

static bool read_shards(Run *run) {
    VEC_EACH (function, run->order) {
        g_autofree char *line = shards_get(run->options->shards, &run->error, "%u", *function);
        if (!line)
            return false;
        if (!is_whole(run->records[*function] = json_loads(line, 0, NULL)))
            return error_set(&run->error, "a shard's answer is damaged; run the shards again");
    }
    return true;
}

static void fill_records(Run *run) {
    Shards *shards = run->options->shards;
    g_autoptr(GChecksum) inputs = shards ? sum_of_inputs(run) : NULL;
    if (shards_are_merged(shards)) {
        if (shards_match(shards, inputs, &run->error))
            read_shards(run);
        return;
    }
    if (shards) {
        shard_begin(shards, inputs, NULL);
        keep_share(run);
    }
    if (!run->options->journal || open_journal(run, &run->error))
        pool_for(run->workers, run->workers, work, run);
    if (shards && !run->error)
        write_shard(run);
}

bool refine(const RefineOptions *options, json_t **records, Texts *notices, Arena *arena,
            GError **error) {
    json_auto_t *earlier = json_object();
    Run run = {.options = options,
               .program = options->decompilation->program,
               .records = records,
               .workers = options->settings->endpoints.count,
               .earlier = earlier,
               .notices = notices,
               .arena = arena};
    g_mutex_init(&run.lock);
    g_cond_init(&run.changed);
    plan(&run);
    fill_records(&run);
    g_cond_clear(&run.changed);
    g_mutex_clear(&run.lock);
    if (run.error)
        g_propagate_error(error, run.error);
    return !run.error;
}
