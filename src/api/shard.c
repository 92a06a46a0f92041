#include "assay/shard.h"

#include "api/api.h"
#include "base/shard.h"

AssayStatus assay_shard_new(const char *fraction, const char *const *command, FILE *out,
                            AssayShards **shard, AssayError *error) {
    g_auto(GStrv) parts = g_strsplit(fraction, "/", 2);
    guint64 number, count;
    *shard = NULL;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &number, NULL))
        return api_fail(error, "--shard takes K/N, with K from 1 to N and N up to %d, not '%s'",
                        MOST_SHARDS, fraction);
    *shard = shard_new((unsigned)number, (unsigned)count, command, out);
    return ASSAY_OK;
}

AssayStatus assay_shards_read(const char *const *paths, AssayShards **shards, AssayError *error) {
    GError *cause = NULL;
    *shards = shards_read(paths, &cause);
    return *shards ? ASSAY_OK : api_fail_with(error, cause);
}

const char *const *assay_shards_command(const AssayShards *shards) {
    return shards_command(shards);
}

void assay_shards_free(AssayShards *shards) {
    shards_free(shards);
}
