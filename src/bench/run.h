// A run and its folder:
//
//     run.json        the plan: manifest, tools, compilers and machine
//     records.jsonl   a line for each unit, appended as it ends and put in order at the last
//     kept/, triage/  the files of failed rows
//     rows.jsonl, summary.md, summary.html and, last of all, summary.json
#pragma once

#include "base/shard.h"
#include "bench/bench.h"

// These return the summary, whose "status" is an AssayStatus; or NULL and an error. That of
// a shard is empty.
json_t *run_manifest(const char *manifest, const AssayBenchOptions *options, GError **error);
json_t *run_rescore(const char *folder, const AssayBenchOptions *options, GError **error);
json_t *run_gate(const char *const *manifests, const AssayBenchOptions *options, GError **error);
json_t *run_ab(const char *manifest, const char *first, const char *second,
               const AssayBenchOptions *options, GError **error);

// shard.c. The plan goes in the shard's notes. Returns what shard_choose does, for the units.
bool *run_begin_shard(Bench *bench, json_t *plan);
// The files that a unit's record has kept under `folder`, as one line for g_free.
char *kept_pack(const char *folder, const json_t *record, GError **error);
bool kept_unpack(const char *folder, const char *packed, GError **error);

// Saves what Assay knows of the summary's worst and regressed rows.
void run_triage(Bench *bench, const json_t *summary, const char *folder);

// A line for each finished run, oldest first.
json_t *history_read(const AssayBenchOptions *options);
// The folder of the last run with this identity that still has its rows, for g_free; or NULL.
char *history_find(const AssayBenchOptions *options, const char *identity);
bool history_add(const AssayBenchOptions *options, const json_t *run, const json_t *summary,
                 const char *identity, GError **error);
