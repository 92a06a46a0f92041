// Divides a run among machines, and joins the parts. docs/shards.md describes it for users.
//
// A shard does its share of the work, and keeps each piece's result as a record. A merge goes
// through the same command with those records in place of the work, so all that follows the work
// is the code of an unsharded run. A shard's file has these lines:
//
//     {"assay_shard": VERSION, "number": K, "count": N, "command": [...], "inputs": DIGEST, ...}
//     KEY RECORD
//     end CRC32
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

enum { MOST_SHARDS = 10000 };

// One shard being made, or all of a run's being merged. NULL is a run that is not divided.
typedef struct AssayShards Shards;

// `number` counts from 1. `command` ends with NULL, and must be the same in every shard.
Shards *shard_new(unsigned number, unsigned count, const char *const *command, FILE *out);
// `paths` are files, and folders of NAME.shard. NULL unless they are the whole of one run.
Shards *shards_read(const char *const *paths, GError **error);
void shards_free(Shards *shards);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shards, shards_free)

bool shard_is_made(const Shards *shards);
bool shards_are_merged(const Shards *shards);
unsigned shard_number(const Shards *shard);
unsigned shards_count(const Shards *shards);
const char *const *shards_command(const Shards *shards);

// `inputs` has been given all that the records depend on, and nothing particular to a machine.
// Takes `notes`, an object for the merge, or NULL.
void shard_begin(Shards *shard, GChecksum *inputs, json_t *notes);
// For each piece of work, whether it is this shard's; for g_free. The shares weigh about the same.
bool *shard_choose(const Shards *shard, const uint64_t *weights, uint32_t count);
// `record` is one line, and the key one word. Any thread may call this. False once
// the shard cannot be written, which shard_end explains.
bool shard_put(Shards *shard, const char *record, const char *key, ...) G_GNUC_PRINTF(3, 4);
// A shard that is not ended can't be merged.
bool shard_end(Shards *shard, GError **error);

// For a merge that reads the inputs again.
bool shards_match(const Shards *shards, GChecksum *inputs, GError **error);
// Those of the first shard.
json_t *shards_notes(const Shards *shards);
// For g_free. NULL if no shard has it.
char *shards_get(const Shards *shards, GError **error, const char *key, ...) G_GNUC_PRINTF(3, 4);
