// Divides a run of inspect, scan, refine or bench among machines. docs/shards.md tells how.
//
// Each machine puts a new shard in the `shards` of the same options. The call then does that share
// of the work, writes the shard in place of a result, and gives ASSAY_OK or ASSAY_ERROR. The same
// call with what assay_shards_read gives has the result and the status of an undivided run.
#pragma once

#include "assay/base.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayShards AssayShards;

// `fraction` is K/N. `command` is one or more words, and then NULL, that tell what the run is: only
// shards with the same words are merged.
AssayStatus assay_shard_new(const char *fraction, const char *const *command, FILE *out,
                            AssayShards **shard, AssayError *error);
// `paths` are files, and folders of NAME.shard, and then NULL. It is an error, which names the
// shards, if one is missing, damaged or of another run.
AssayStatus assay_shards_read(const char *const *paths, AssayShards **shards, AssayError *error);
const char *const *assay_shards_command(const AssayShards *shards);
// NULL is ignored.
void assay_shards_free(AssayShards *shards);

#ifdef __cplusplus
}
#endif
