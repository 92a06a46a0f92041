// Scores Assay and other tools against independent oracles. docs/bench.md describes manifests, run
// folders and scores. Unlike the rest of the library, this compiles and runs code natively.
//
// Each function sets `*report` to text for free(), unless it returns ASSAY_ERROR.
#pragma once

#include "assay/shard.h"

#include <signal.h>

#ifdef __cplusplus
extern "C" {
#endif

// Zeroed options are the defaults. Lists end in NULL.
typedef struct {
    const char *const *settings; // NAME=VALUE, for the manifest's variables
    const char *const *peers;    // NAME=COMMAND, or the name of a ready adapter
    const char *ghidra_home;     // adds Ghidra as a peer
    const char *filter;          // a regular expression for the ids of the binaries to keep
    unsigned sample, seed;       // keep only so many binaries, chosen by the seed
    const char *out;             // the run's folder
    const char *baseline;        // a run's folder or its rows.jsonl; for a gate, a folder of them
    const char *cache, *history;
    bool no_cache, resume, keep_all, triage;
    AssayShards *shards;    // for assay_bench_run; see shard.h
    unsigned rounds;        // of assay_bench_ab
    bool allow_differences; // in assay_bench_ab
    bool accept;            // a gate writes its baselines, in place of comparing with them
    const char *home;       // the build folder; by default, that of the running program
    unsigned jobs;
    AssayFormat format; // ASSAY_TEXT or ASSAY_JSON
    AssayProgress *progress;
    void *context;
    const volatile sig_atomic_t *stop; // once this is set, the run ends and can be resumed
} AssayBenchOptions;

// ASSAY_FINDINGS below the manifest's floor or behind a given baseline; else ASSAY_SKIPPED if a
// tool was missing.
AssayStatus assay_bench_run(const char *manifest, const AssayBenchOptions *options, char **report,
                            AssayError *error);
// Scores a finished run's records again, and writes the results only if `out` is given.
AssayStatus assay_bench_score(const char *run, const AssayBenchOptions *options, char **report,
                              AssayError *error);
// ASSAY_FINDINGS if a row regressed, or if the two do not have the same rows.
AssayStatus assay_bench_compare(const char *before, const char *after,
                                const AssayBenchOptions *options, char **report, AssayError *error);
// Times two `assay` commands on a manifest's binaries. ASSAY_FINDINGS if their results differ.
AssayStatus assay_bench_ab(const char *manifest, const char *first, const char *second,
                           const AssayBenchOptions *options, char **report, AssayError *error);
// Runs each manifest against its baseline. ASSAY_FINDINGS if one fails or has no baseline. A folder
// stands for the manifests in it that have one, which must cover all its suites.
AssayStatus assay_bench_gate(const char *const *manifests, const AssayBenchOptions *options,
                             char **report, AssayError *error);
AssayStatus assay_bench_history(const AssayBenchOptions *options, char **report, AssayError *error);

#ifdef __cplusplus
}
#endif
