// What a shard of a run holds besides its records.
#include "bench/run.h"
#include "inspect/walk.h"

#include <unistd.h>

static void add_json(GChecksum *sum, Arena *arena, const json_t *value) {
    g_checksum_update(sum, (const guchar *)(value ? digest_of_json(arena, value) : "-"), -1);
}

bool *run_begin_shard(Bench *bench, json_t *plan) {
    Arena *arena = &bench->arena;
    g_autoptr(GChecksum) inputs = g_checksum_new(G_CHECKSUM_SHA256);
    add_json(inputs, arena, json_object_get(plan, "manifest"));
    add_json(inputs, arena, json_object_get(plan, "units"));
    add_json(inputs, arena, bench->manifest.records);
    VEC_EACH (tool, bench->tools)
        g_checksum_update(inputs, (const guchar *)tool->digest, -1);
    JSON_FIELDS (name, facts, bench->toolchains)
        add_json(inputs, arena, json_object_get(facts, "version"));
    VEC_EACH (unit, bench->manifest.units) {
        const char *digest = unit->path && g_file_test(unit->path, G_FILE_TEST_IS_REGULAR)
                                 ? store_program(&bench->store, unit->path)
                                 : NULL;
        g_checksum_update(inputs, (const guchar *)(digest ? digest : "-"), -1);
    }
    shard_begin(bench->options->shards, inputs, json_incref(plan));
    // In their own order, each shard could get one cell of the matrix, and some cells are slow.
    g_autofree uint64_t *weights = g_new(uint64_t, bench->manifest.units.count);
    for (uint32_t i = 0; i < bench->manifest.units.count; i++)
        weights[i] =
            (1ULL << 40) + (uint32_t)(g_str_hash(bench->manifest.units.at[i].id) * 2654435761U);
    return shard_choose(bench->options->shards, weights, bench->manifest.units.count);
}

char *kept_pack(const char *folder, const json_t *record, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    JSON_EACH (result, json_object_get(record, "tools")) {
        if (!get_text(result, "kept"))
            continue;
        g_autofree char *kept = g_build_filename(folder, get_text(result, "kept"), NULL);
        walk_add(paths, kept, true);
    }
    json_auto_t *files = json_array();
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *bytes = NULL;
        size_t size;
        if (!g_file_get_contents(path, &bytes, &size, error))
            return NULL;
        g_autofree char *code = g_base64_encode((const guchar *)bytes, size);
        json_array_append_new(files,
                              json_pack("{so sb ss}", "name", text_new(path + strlen(folder) + 1),
                                        "runs", access(path, X_OK) == 0, "base64", code));
    }
    return json_dumps(files, JSON_COMPACT);
}

bool kept_unpack(const char *folder, const char *packed, GError **error) {
    json_auto_t *files = json_loads(packed, 0, NULL);
    g_autofree char *home = g_strconcat(folder, "/kept/", NULL);
    JSON_EACH (file, files) {
        const char *name = get_text(file, "name"), *code = get_text(file, "base64");
        g_autofree char *path = name && code ? g_canonicalize_filename(name, folder) : NULL;
        if (!path || !g_str_has_prefix(path, home))
            return error_set(error, "a shard's kept files are damaged; run the shards again");
        size_t size;
        g_autofree guchar *bytes = g_base64_decode(code, &size);
        if (!file_write(path, bytes, size, get_flag(file, "runs") ? 0777 : 0666, error))
            return false;
    }
    return true;
}
