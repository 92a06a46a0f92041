#include "quality/quality.h"

#include "report/escape.h"

static double seconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool gather(Quality *quality, const char *const *paths, GError **error) {
    Inputs *inputs = &quality->inputs;
    *inputs = (Inputs){.mode = MODE_SOURCE,
                       .exclude = quality->options.exclude,
                       .flags = quality->options.flags,
                       .arena = &quality->arena};
    quality->has_only_files = true;
    for (const char *const *path = paths; *path; path++) {
        quality->has_only_files &= path_is_source(*path);
        if (g_file_test(*path, G_FILE_TEST_IS_REGULAR) && !path_is_source(*path) &&
            !path_is_header(*path) && !path_is_database(*path))
            return error_set(error, "%s: is not C or C++ source, a folder or a compile database",
                             *path);
    }
    if (!inputs_list(inputs, paths, error))
        return false;
    VEC_EACH (source, inputs->sources)
        VEC_PUSH(&quality->arena, quality->units, (ParsedUnit){.source = *source});
    return quality->units.count ||
           error_set(error, "%s: %s", *paths ? *paths : "the input",
                     inputs->left_out.count ? "--exclude-glob leaves nothing to check"
                                            : "has no C or C++ source");
}

static void check(Quality *quality) {
    project_finish(quality);
    if (quality_checks(quality, ASPECT_USE_AFTER_MOVE))
        moves_report(quality);
    if (quality_checks(quality, ASPECT_UNUSED))
        unused_find(quality);
    if (quality_checks(quality, ASPECT_EXACT_CLONE) ||
        quality_checks(quality, ASPECT_RENAMED_CLONE))
        clones_find(quality);
    debt_find(quality);
    verdicts_finish(quality);
}

Quality *quality_run(const char *const *paths, const QualityOptions *options, GError **error) {
    Quality *quality = g_new0(Quality, 1);
    quality->options = *options;
    quality->arenas.at = ARENA_NEW(&quality->arena, Arena, options->jobs);
    quality->arenas.count = options->jobs;
    int64_t start = g_get_monotonic_time();
    bool is_gathered = gather(quality, paths, error);
    project_start(quality);
    if (!is_gathered || !parse_units(quality, error)) {
        quality_free(quality);
        return NULL;
    }
    quality->parse_seconds = seconds_since(start);
    check(quality);
    quality->check_seconds = seconds_since(start) - quality->parse_seconds;
    return quality;
}

void quality_free(Quality *quality) {
    if (!quality)
        return;
    project_clear(quality);
    VEC_EACH (arena, quality->arenas)
        arena_free(arena);
    arena_free(&quality->arena);
    g_free(quality);
}

json_t *quality_summary(const Quality *quality, bool has_timing) {
    static const char *const states[PARSE_STATES] = {"completed", "partial", "failed", "timed_out"};
    int totals[PARSE_STATES] = {0}, files = 0, functions = 0;
    json_t *units = json_array();
    VEC_EACH (unit, quality->units) {
        totals[unit->state]++;
        json_array_append_new(units, json_pack("{so ss so}", "path", escape_json(unit->source.path),
                                               "status", states[unit->state], "cause",
                                               escape_json(unit->cause)));
    }
    VEC_EACH (file, quality->files)
        files += (*file)->is_judged;
    VEC_EACH (function, quality->functions)
        functions += (*function)->file->is_judged && (*function)->facts.end;
    json_t *summary =
        json_pack("{si so s{s{si si si si si si} si si}}", "schema_version", 1, "units", units,
                  "stats", "units", "selected", (int)quality->units.count, "excluded",
                  (int)quality->inputs.excluded, "completed", totals[PARSE_COMPLETED], "partial",
                  totals[PARSE_PARTIAL], "timed_out", totals[PARSE_TIMED_OUT], "failed",
                  totals[PARSE_FAILED], "files", files, "functions", functions);
    if (has_timing)
        json_object_set_new(
            summary, "timing",
            json_pack("{sf sf}", "parse", quality->parse_seconds, "check", quality->check_seconds));
    return summary;
}
