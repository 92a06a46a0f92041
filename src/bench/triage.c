// For a bad row, all that Assay can say about it, in files beside the run.
#include "bench/job.h"
#include "bench/run.h"

enum { MOST_ROWS = 10 };

static const struct {
    const char *file;
    const char *arguments[4];
} views[] = {
    {"function.c", {"decompile"}},
    {"lifted.txt", {"decompile", "--dump", "lift"}},
    {"simplified.txt", {"decompile", "--dump", "simplify"}},
    {"facts.json", {"decompile", "--format", "json"}},
    {"disassembly.txt", {"disasm"}},
    {"references.txt", {"xrefs"}},
};

static void save_row(Bench *bench, const Unit *unit, const json_t *row, const char *run) {
    Arena *arena = &bench->arena;
    const char *folder = arena_printf(arena, "%s/triage/%s", run, get_text(row, "case"));
    g_auto(Job) job = job_new(bench, unit, arena);
    if (!job_prepare(&job))
        return;
    store_copy(&bench->store, get_text(job.trial.files, "input"),
               arena_printf(arena, "%s/input", folder));
    document_write(arena_printf(arena, "%s/row.json", folder), row, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        Words arguments = {0};
        words_add(arena, &arguments, views[i].arguments);
        if (get_text(row, "address"))
            words_add(arena, &arguments, LIST("--function", get_text(row, "address")));
        Step step = job_tool_step(&job, &bench->tools.at[0], arguments.at);
        step.name = "view";
        const json_t *record = trial_run(&job.trial, &step);
        // A view that fails is evidence too.
        const char *text = arena_printf(arena, "%s%s", trial_text(&job.trial, "view.out"),
                                        step_ok(record) ? "" : step_reason(arena, record));
        file_write(arena_printf(arena, "%s/%s", folder, views[i].file), text, strlen(text), 0666,
                   NULL);
    }
}

static void save_rows(Bench *bench, const json_t *rows, const char *folder) {
    int saved = 0;
    JSON_EACH (row, rows)
        VEC_EACH (unit, bench->manifest.units)
            if (field_is(row, "tool", "assay") && field_is(row, "unit", unit->id) &&
                saved++ < MOST_ROWS)
                save_row(bench, unit, row, folder);
}

void run_triage(Bench *bench, const json_t *summary, const char *folder) {
    save_rows(bench, json_object_get(summary, "worst"), folder);
    save_rows(bench, json_object_get(json_object_get(summary, "comparison"), "regressed"), folder);
}
