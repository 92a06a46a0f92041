// What one run works with: its manifest, store, tools and compilers.
#pragma once

#include "assay/bench.h"
#include "bench/manifest.h"

typedef struct {
    const char *name;
    Words command;
    const char *program;          // for a build of Assay, the copy that runs; NULL for a peer
    const char *digest;           // of all that we can see of the tool
    const char *version, *absent; // `absent` says why it cannot run
} Tool;

typedef struct {
    const AssayBenchOptions *options;
    Manifest manifest;
    Store store;
    Arena arena;
    const char *home, *launcher;
    VEC(Tool) tools;    // Assay is the first
    json_t *toolchains; // by name: {"version", "steps"}, and "problem" if its programs cannot run
    json_t *(*read_syntax)(const char *text, const char *const *arguments, int count);
    const char *syntax_digest;
    Wine wine;
} Bench;

// Close it even if this fails.
bool bench_open(Bench *bench, const char *manifest, const AssayBenchOptions *options,
                GError **error);
void bench_close(Bench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bench, bench_close)

// Adds a build of Assay as a tool.
bool bench_add_build(Bench *bench, const char *name, const char *path, GError **error);
// The tools, compilers and machine, as fields of `run`.
void bench_describe(const Bench *bench, json_t *run);
// Whether the run must end: the user stopped it, or the evaluator itself failed.
bool bench_stopped(Bench *bench);
// The path of a file that the build copies from bench/.
const char *bench_support(const Bench *bench, Arena *arena, const char *name);
