// Pairs of functions whose names say which verdict they must get.
#pragma once

#include "shell.h"

#include "api/verification.h"

// Checks `source` against the file that `build` makes of it. Returns how many functions it has.
static inline unsigned check_pairs(const char *source, const char *build, bool exact) {
    static const char *const names[] = {"", "agrees", "differs", "unchecked"};
    assert_shell(0, "%s -w '%s' -o pairs.bin", build, source);
    g_autofree char *read = NULL;
    assert_true(g_file_get_contents(source, &read, NULL, NULL));
    g_autofree char *text = g_strconcat("#define CANDIDATE\n", read, NULL);
    AssayFile *file;
    assert_int_equal(assay_open("pairs.bin", 2, &file, NULL), ASSAY_OK);
    const Program *program = api_program(file);
    Verification found = {0};
    g_autoptr(GError) error = NULL;
    if (!verify(program, &(VerifyUnit){.path = source, .text = text, .exact = exact},
                &(VerifyOptions){.jobs = 1, .inputs = exact ? 0 : 1000, .steps = 20000}, &found,
                &error))
        fail_msg("%s: %s", build, error->message);
    unsigned count = 0, wrong = 0;
    VEC_EACH (function, program->functions) {
        const Verdict *verdict = &found.verdicts[function - program->functions.at];
        count += verdict->kind != VERDICT_NONE;
        if (g_str_has_prefix(function->name, names[verdict->kind]) ||
            g_str_equal(function->name, "compare_ints"))
            continue;
        print_error("%s: %s %s: %s %s\n", build, function->name, names[verdict->kind],
                    verdict->call, verdict->reason ? verdict->reason : verdict->where);
        wrong++;
    }
    arena_free(&found.arena);
    assay_close(file);
    assert_int_equal(wrong, 0);
    return count;
}
