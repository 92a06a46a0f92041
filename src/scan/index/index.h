// The project index, which spares a rescan the work that nothing has changed. docs/index.md tells
// what it watches. A rescan has the same World as a cold scan, and gets the same faults.
//
//     store.c                  the folder, and entries that are whole or ignored
//     units.c, headers.c       each unit as it was lifted, and what its compiler read
//     memo.c, world_digests.c  what exploring each routine gave, and what of the world it read
//
// Each function does nothing if its Index or Memo is NULL, and any thread may call those that take
// a unit or a routine.
#pragma once

#include "base/shard.h"
#include "scan/fault.h"
#include "scan/inputs.h"

typedef struct Index Index;

// With no `folder` it is the user's cache, where a failure is only a remark from index_close.
bool index_open(const char *folder, Index **index, GError **error);
// Entries also go to the shard, or come from those being merged. A NULL index is made first, with
// no folder. Without shards this does nothing.
void index_use_shards(Index **index, Shards *shards);
// What every key depends on: the format, Assay's build and the working folder.
uint64_t index_seed(void);
// Trims the folder. Returns why something could not be stored, or NULL.
const char *index_close(Index *index, Arena *arena);

// Gives the unit and its warnings if compiling it again would give the same; else NULL.
Unit *index_recall_unit(Index *index, const SourceFile *source, Warnings *warnings, Arena *arena);
// The unit must not have been linked yet.
void index_keep_unit(Index *index, const SourceFile *source, const Compiled *compiled, Unit *unit);
// Stores nothing, and only readies a binary for the Memo.
void index_admit_binary(Index *index, Unit *unit);

// The world is linked, and all its units went through one of the three above.
Memo *memo_open(Index *index, const World *world, const ScanProfile *profile, unsigned jobs);
// Stores what is new.
void memo_close(Memo *memo);
// Fills in the exploration and the routine's summary, if nothing that they depend on has changed.
bool memo_recall(Memo *memo, Routine *routine, Exploration *exploration, Arena *arena);
// `reads` has the id of each routine that exploring entered, and of each entity that it met.
void memo_keep(Memo *memo, Routine *routine, Exploration *exploration, Addresses reads);
