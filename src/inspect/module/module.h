// The jobs that need OpenSSL, YARA, ssdeep or SQLite. Loading those would slow every command's
// start, so they are in a shared module, which uses nothing of the library.
#pragma once

#include "base/reader.h"

#include <glib.h>
#include <jansson.h>

typedef struct {
    uint8_t bytes[64];
    unsigned size; // 0 if the algorithm is not known
} Digest;

typedef struct YaraRules YaraRules;
typedef struct IndexFile IndexFile;

typedef struct {
    // Of the pieces in a row. The algorithm is named as OpenSSL does: "SHA256".
    Digest (*digest)(const char *algorithm, const Reader *pieces, size_t count);
    // Checks PKCS #7 data that signs `detached`, or with NULL that holds Authenticode's content.
    // Gives {verified, signer, issuer, serial, not_before, not_after, self_signed}, and for
    // Authenticode {algorithm, digest}; or NULL if it can't be read.
    json_t *(*check_signed)(Reader data, const Reader *detached);

    // For g_free; NULL if it fails.
    char *(*ssdeep)(Reader bytes);
    // From 0 to 100; -1 if either is NULL or no hash.
    int (*ssdeep_compare)(const char *first, const char *second);

    // These set `*problem`, for g_free, when they fail. `files` is as for rules_load.
    YaraRules *(*yara_compile)(const char *const *files, GChecksum *sum, char **problem);
    // A list of {rule, namespace, tags, meta, strings: [{name, offset, size}]}.
    json_t *(*yara_scan)(YaraRules *rules, Reader bytes, char **problem);
    void (*yara_free)(YaraRules *rules);

    // Entries are text, and each is filed under some keys. With no path the index is in memory.
    IndexFile *(*index_open)(const char *path, bool writes, char **problem);
    // Gives the entry's number. It replaces an entry of the same name.
    int64_t (*index_add)(IndexFile *index, const char *name, const char *entry, const int64_t *keys,
                         unsigned count);
    // Appends to `numbers` up to `most` of the entries under a key.
    void (*index_find)(IndexFile *index, int64_t key, unsigned most, GArray *numbers);
    char *(*index_entry)(IndexFile *index, int64_t number);
    // Keeps all that was added, or if any step failed none of it.
    bool (*index_close)(IndexFile *index, char **problem);
} Module;

Digest module_digest(const char *algorithm, const Reader *pieces, size_t count);
json_t *module_check_signed(Reader data, const Reader *detached);
YaraRules *module_yara_compile(const char *const *files, GChecksum *sum, char **problem);
json_t *module_yara_scan(YaraRules *rules, Reader bytes, char **problem);
void module_yara_free(YaraRules *rules);
IndexFile *module_index_open(const char *path, bool writes, char **problem);
int64_t module_index_add(IndexFile *index, const char *name, const char *entry, const int64_t *keys,
                         unsigned count);
void module_index_find(IndexFile *index, int64_t key, unsigned most, GArray *numbers);
char *module_index_entry(IndexFile *index, int64_t number);
bool module_index_close(IndexFile *index, char **problem);

// A string from any bytes.
static inline json_t *module_text(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}
