// Two builds, timed on the same binaries. They take turns to go first, so that drift in the
// machine's speed falls on both, and each round is one pair for the sign test.
#include "bench/job.h"
#include "bench/run.h"
#include "bench/score.h"
#include "bench/statistics.h"

#include <fcntl.h>
#include <unistd.h>

enum { DEFAULT_ROUNDS = 10, SIDES = 2, STATES = 2, MEASURES = 2 };

static const char *const states[STATES] = {"cold", "warm"};
static const char *const measures[MEASURES] = {"wall_seconds", "cpu_seconds"};

// The seconds of each round, over all binaries.
typedef double Round[STATES][MEASURES][SIDES];

// Asks the kernel to forget its copy of a file, as far as a user may.
static void evict(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    fdatasync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
}

// Runs one build cold and then warm, and adds what it gave to `results`.
static void time_side(Job *job, int side, Round round, json_t *results) {
    const Tool *tool = &job->bench->tools.at[1 + side];
    Step step = job_tool_step(job, tool, LIST("decompile"));
    step.fresh = true;
    evict(tool->program);
    for (int state = 0; state < STATES; state++) {
        g_auto(Trial) trial = trial_fork(&job->trial);
        const json_t *record = trial_run(&trial, &step);
        for (int i = 0; i < MEASURES; i++)
            round[state][i][side] += get_number(json_object_get(record, "timing"), measures[i]);
        const char *digest = get_text(trial.files, "decompile.out");
        json_object_set(results,
                        arena_printf(job->arena, "%s, output %.12s", get_text(record, "end"),
                                     digest ? digest : "empty"),
                        json_true());
    }
}

static void time_unit(Job *job, Round *rounds, unsigned count, json_t *summary) {
    json_auto_t *a = json_object(), *b = json_object();
    for (unsigned round = 0; round < count && !bench_stopped(job->bench); round++)
        for (int turn = 0; turn < SIDES; turn++) {
            int side = (turn + (int)round) % SIDES;
            time_side(job, side, rounds[round], side ? b : a);
        }
    if (json_object_size(a) == 1 && json_equal(a, b))
        return;
    json_t *line = json_pack("{s:s}", "case", job->unit->id);
    set_text(line, "a",
             json_object_size(a) == 1 ? json_object_iter_key(json_object_iter(a)) : "varies");
    set_text(line, "b",
             json_object_size(b) == 1 ? json_object_iter_key(json_object_iter(b)) : "varies");
    json_array_append_new(json_object_get(summary, "differences"), line);
}

static json_t *describe_times(Arena *arena, Round *rounds, unsigned count, int state, int measure) {
    json_t *line = json_pack("{s:s,s:s}", "cache", states[state], "measure", measures[measure]);
    unsigned faster = 0, slower = 0;
    Sample samples[SIDES] = {0};
    for (unsigned i = 0; i < count; i++) {
        const double *pair = rounds[i][state][measure];
        VEC_PUSH(arena, samples[0], pair[0]);
        VEC_PUSH(arena, samples[1], pair[1]);
        faster += pair[1] < pair[0];
        slower += pair[1] > pair[0];
    }
    for (int side = 0; side < SIDES; side++) {
        set_figure(line, side ? "b" : "a", percentile(samples[side], 0.5));
        set_figure(line, side ? "b_spread" : "a_spread",
                   percentile(samples[side], 0.75) - percentile(samples[side], 0.25));
    }
    set_figure(line, "b_over_a", ratio_of(get_number(line, "b"), get_number(line, "a")));
    set_number(line, "b_faster", faster);
    set_number(line, "b_slower", slower);
    set_number(line, "sign_test_p", sign_test(faster, slower));
    return line;
}

json_t *run_ab(const char *manifest, const char *first, const char *second,
               const AssayBenchOptions *options, GError **error) {
    g_auto(Bench) bench = {0};
    AssayBenchOptions alone = *options;
    alone.peers = NULL;
    alone.ghidra_home = NULL;
    if (!bench_open(&bench, manifest, &alone, error) ||
        !bench_add_build(&bench, "a", first, error) || !bench_add_build(&bench, "b", second, error))
        return NULL;
    unsigned count = options->rounds ? options->rounds : DEFAULT_ROUNDS, timed = 0;
    Round *rounds = ARENA_NEW(&bench.arena, Round, count);
    json_auto_t *summary =
        json_pack("{s:i,s:o,s:[],s:[],s:{s:[]}}", "schema_version", 1, "name",
                  text_new(bench.manifest.name), "differences", "notes", "timing", "builds");
    json_t *notes = json_object_get(summary, "notes");
    AssayStatus status = ASSAY_OK;
    VEC_EACH (unit, bench.manifest.units) {
        g_auto(Job) job = job_new(&bench, unit, &bench.arena);
        if (job_prepare(&job)) {
            time_unit(&job, rounds, count, summary);
            timed++;
        } else {
            json_array_append_new(notes, json_sprintf("%s was not timed: %s", unit->id,
                                                      get_text(job.record, "problem")));
            status = get_flag(job.record, "skipped") ? ASSAY_SKIPPED : status;
        }
        if (bench_stopped(&bench)) {
            error_set(error, "%s", bench.store.fault->message);
            return NULL;
        }
        if (options->progress)
            options->progress(options->context, (uint32_t)(unit - bench.manifest.units.at) + 1,
                              bench.manifest.units.count);
    }
    for (int i = 0; timed && i < STATES * MEASURES; i++)
        json_array_append_new(
            json_object_get(json_object_get(summary, "timing"), "builds"),
            describe_times(&bench.arena, rounds, count, i / MEASURES, i % MEASURES));
    bool differs =
        json_array_size(json_object_get(summary, "differences")) && !options->allow_differences;
    if (differs)
        json_array_append_new(
            notes, json_string("Failed: the results differ; --allow-differences accepts that."));
    set_number(summary, "status", differs || (!timed && !status) ? ASSAY_FINDINGS : status);
    return json_incref(summary);
}
