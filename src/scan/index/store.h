// What the files of this folder share.
#pragma once

#include "scan/digest.h"
#include "scan/index/codec.h"
#include "scan/index/index.h"

struct Index {
    char *folder; // or NULL
    Shards *shards;
    uint64_t seed;                // of every key: the format, Assay's build and the working folder
    int64_t start;                // of the scan, in microseconds
    GMutex lock;                  // for the rest
    GHashTable *facts, *requests; // which headers.c learns once
    Arena arena;
    GError *problem;
    bool has_grown;
};

// store.c. Returns what holds the bytes, for g_free; or NULL if the entry is missing or damaged.
char *store_read(Index *index, uint64_t key, Reader *body);
// Append an entry's body to this, and give it to store_write.
GString *store_draft(void);
void store_write(Index *index, uint64_t key, GString *draft);
// 0 unless it is a regular file that can be read.
uint64_t digest_file(const char *path);

// headers.c: all that decides what a compiler makes of its command.
typedef struct {
    Words files;          // whose contents count
    Words folders, names; // it counts which of the names are in which of the folders
    Words paths;          // and which of these are there
    uint64_t digest;
} Dependencies;

// Returns false if they can't all be known, or have changed since the scan began.
bool dependencies_find(Index *index, const SourceFile *source, const Compiled *compiled,
                       Dependencies *found, Arena *arena);
// The digest of how they are now.
uint64_t dependencies_digest(Index *index, const SourceFile *source, const Dependencies *all);
// Adds the headers that a text may ask for, and sets `*computes` if a macro names one.
void headers_named(const char *text, Words *quoted, Words *angled, bool *computes, Arena *arena);

// units.c: sets each routine's digest to that of its own code.
void unit_digest_code(Unit *unit);

// world_digests.c: gives each entity its id and digest, and makes each routine's digest cover what
// its addresses stand for.
typedef struct {
    GHashTable *routines, *entities; // by id
} Directory;
Directory world_digest(const World *world, unsigned jobs);
