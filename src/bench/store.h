// Files by the SHA-256 of their content, and results by the SHA-256 of all that went into them.
// Any number of threads and runs may share one store.
#pragma once

#include "base/scratch.h"
#include "bench/json.h"

typedef struct {
    char *folder;
    Scratch temporary;
    const char *scratch; // its path: this run's own, removed when the store closes
    bool remembers;      // false with the cache off
    GMutex lock;
    GHashTable *programs; // a command's name to the digest of its file
    GError *fault;        // the first failure of the evaluator itself, which ends the run
    gint hits, misses;
    double spent; // the CPU seconds of the commands that ran
} Store;

// With no `folder`, nothing outlives the store.
bool store_open(Store *store, const char *folder, GError **error);
void store_close(Store *store);
// Takes `fault`, which may be NULL.
void store_fail(Store *store, GError *fault);
void store_spend(Store *store, double seconds);
bool store_failed(Store *store);

const char *digest_of(Arena *arena, const void *data, size_t size);
const char *digest_of_json(Arena *arena, const json_t *value);
// The digest of a file, or of a program on the PATH, read once a run. NULL if there is none.
const char *store_program(Store *store, const char *name);

// Returns the digest.
const char *store_put(Store *store, Arena *arena, const void *data, size_t size);
const char *store_path(const Store *store, Arena *arena, const char *digest);
// The content, with a NUL after it. `size` may be NULL.
const char *store_get(Store *store, Arena *arena, const char *digest, size_t *size);
// Writes a copy, so that whoever changes it leaves the store as it was.
void store_copy(Store *store, const char *digest, const char *path);

// A result whose `outputs` are all still stored, or NULL.
json_t *store_recall(Store *store, Arena *arena, const char *key);
void store_remember(Store *store, Arena *arena, const char *key, const json_t *result);

// Writes a file whole, making its folders.
bool file_write(const char *path, const void *data, size_t size, int mode, GError **error);
