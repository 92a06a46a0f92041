// A shard's part of a scan. It scans its own units as if they were all, and its records are the
// index entries that this gives. The merge is then a rescan: it takes each unit, and each function
// that read nothing of another shard's, and explores the rest with the whole world at hand.
#include "scan/digest.h"
#include "scan/index/index.h"
#include "scan/scan.h"

// Headers are left to the index, which compiles a unit again if one has changed.
static uint64_t digest_input(uint64_t digest, const char *path, uint64_t *weight) {
    enum { WEIGHT_OF_ANY_FILE = 1 << 13 };
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    *weight = WEIGHT_OF_ANY_FILE + size;
    return digest_bytes(digest_text(digest, path), size ? g_mapped_file_get_contents(file) : "",
                        size);
}

static void keep_share(Inputs *inputs, const bool *chosen) {
    uint32_t sources = 0, binaries = 0;
    VEC_EACH (source, inputs->sources)
        if (*chosen++)
            inputs->sources.at[sources++] = *source;
    VEC_EACH (binary, inputs->binaries)
        if (*chosen++)
            inputs->binaries.at[binaries++] = *binary;
    inputs->sources.count = sources;
    inputs->binaries.count = binaries;
}

// One run may have several scans, as of build variants, so each has a record of its inputs.
bool scan_share(Inputs *inputs, Shards *shards, GError **error) {
    if (!shards)
        return true;
    uint32_t count = 0;
    g_autofree uint64_t *weights = g_new(uint64_t, inputs->sources.count + inputs->binaries.count);
    uint64_t digest = index_seed();
    VEC_EACH (source, inputs->sources) {
        digest = digest_input(digest, source->file, &weights[count++]);
        VEC_EACH (word, source->command)
            digest = digest_text(digest, *word);
    }
    VEC_EACH (binary, inputs->binaries)
        digest = digest_input(digest, *binary, &weights[count++]);
    g_autofree char *key = g_strdup_printf("inputs-%" G_GINT64_MODIFIER "x", digest);
    if (shard_is_made(shards)) {
        g_autofree bool *chosen = shard_choose(shards, weights, count);
        keep_share(inputs, chosen);
        shard_put(shards, "", "%s-%u", key, shard_number(shards));
        return true;
    }
    for (unsigned i = 1; i <= shards_count(shards); i++) {
        g_autofree char *record = shards_get(shards, NULL, "%s-%u", key, i);
        if (!record)
            return error_set(
                error,
                "shard %u/%u is of a different run: it had other inputs, another "
                "folder or another build of Assay; merge where it ran, or run it again",
                i, shards_count(shards));
    }
    return true;
}
