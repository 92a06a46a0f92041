// Lets a language model rewrite the C, and keeps only what still agrees with the machine code. It
// needs what verify.h does, libcurl, and a server. docs/refine.md describes the settings.
//
//     AssayRefineSettings *settings = assay_refine_settings_new();
//     assay_refine_set(settings, "model", "qwen2.5-coder", &error);
//     if (assay_refine(file, &(AssayRefineOptions){.settings = settings}, &result, &error) !=
//     ASSAY_ERROR)
//         puts(assay_refinement_text(result, ASSAY_TEXT));
#pragma once

#include "assay/file.h"
#include "assay/shard.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayRefineSettings AssayRefineSettings;
typedef struct AssayRefinement AssayRefinement;

typedef struct {
    const char *name, *value, *help; // `value` is a placeholder, such as N
} AssayRefineSetting;

AssayRefineSettings *assay_refine_settings_new(void);
// NULL is ignored.
void assay_refine_settings_free(AssayRefineSettings *settings);
// Lists the settings. Its name is NULL past the last.
AssayRefineSetting assay_refine_setting(unsigned index);
// A later value replaces an earlier one. A list has commas between its items.
AssayStatus assay_refine_set(AssayRefineSettings *settings, const char *name, const char *value,
                             AssayError *error);
// Sets all that a YAML file has.
AssayStatus assay_refine_settings_read(AssayRefineSettings *settings, const char *path,
                                       AssayError *error);

typedef struct {
    AssaySelection selection;
    AssayRefineSettings *settings;
    const char *from; // the path of another decompiler's C for the one selected function, or NULL
    bool names_only;  // ask only for names and comments; the result's text is then notes
    const char *journal; // the path of a file that keeps finished functions between runs, or NULL
    AssayShards *shards; // for assay_refine; see shard.h
    // Gets each round as lines that are safe to show on a terminal. It may be NULL.
    void (*on_round)(void *context, const char *text);
    AssayProgress *progress;
    void *context;
} AssayRefineOptions;

// ASSAY_PARTIAL if some function got no accepted answer. A server that can't be used is
// ASSAY_ERROR only if no function was finished first.
AssayStatus assay_refine(AssayFile *file, const AssayRefineOptions *options,
                         AssayRefinement **result, AssayError *error);
// NULL is ignored.
void assay_refinement_free(AssayRefinement *result);

// What the user should be told, a line at a time and safe to show on a terminal; NULL past the
// last.
const char *assay_refinement_notice(const AssayRefinement *result, size_t index);
// The C file or the notes (ASSAY_TEXT), or that with every round (ASSAY_JSON); NULL for another
// format, or for a shard. Release it with free().
char *assay_refinement_text(const AssayRefinement *result, AssayFormat format);

#ifdef __cplusplus
}
#endif
