// The speed suite: a real file is decompiled whole, in turn with a reference command that shows
// how fast this machine is today.
#include "bench/job.h"

enum { DEFAULT_REPEATS = 3 };

static bool prepare(Job *job) {
    return job_input(job, NULL);
}

static void try_tool(Job *job, const Tool *tool, Trial *trial, json_t *result) {
    const json_t *root = job->bench->manifest.root;
    Words reference = {0};
    words_add_array(job->arena, &reference, json_object_get(root, "reference"));
    if (reference.count)
        words_add(job->arena, &reference, LIST("input"));
    int repeats =
        json_object_get(root, "repeats") ? (int)get_number(root, "repeats") : DEFAULT_REPEATS;
    for (int i = 0; i < repeats; i++) {
        Step step = {"reference", reference.at, LIST("input"), .fresh = true, .discards = true};
        if ((reference.count && !attempt(trial, &step, result)) ||
            !job_decompile(job, tool, trial, result, true))
            return;
    }
    job_compile(job, tool, trial, result);
}

const Runner speed_runner = {prepare, try_tool};
