#include "bench/store.h"

#include "base/disk.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

bool file_write(const char *path, const void *data, size_t size, int mode, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    return disk_write(path, data, size, mode, error);
}

bool store_open(Store *store, const char *folder, GError **error) {
    if (folder && g_mkdir_with_parents(folder, 0777) != 0)
        return error_set(error, "%s: cannot make the cache: %s; choose another with --cache",
                         folder, g_strerror(errno));
    if (!scratch_open(&store->temporary, NULL, error))
        return false;
    store->scratch = store->temporary.path;
    store->folder = g_canonicalize_filename(folder ? folder : store->scratch, NULL);
    store->remembers = folder;
    store->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return true;
}

void store_close(Store *store) {
    if (!store->scratch)
        return;
    scratch_close(&store->temporary);
    g_free(store->folder);
    g_hash_table_destroy(store->programs);
    g_clear_error(&store->fault);
}

void store_fail(Store *store, GError *fault) {
    if (fault && !g_atomic_pointer_compare_and_exchange(&store->fault, NULL, fault))
        g_error_free(fault);
}

void store_spend(Store *store, double seconds) {
    g_mutex_lock(&store->lock);
    store->spent += seconds;
    g_mutex_unlock(&store->lock);
}

bool store_failed(Store *store) {
    return g_atomic_pointer_get(&store->fault);
}

const char *digest_of(Arena *arena, const void *data, size_t size) {
    return arena_take(arena, g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size));
}

const char *digest_of_json(Arena *arena, const json_t *value) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return digest_of(arena, text->str, text->len);
}

const char *store_program(Store *store, const char *name) {
    g_mutex_lock(&store->lock);
    gpointer digest = NULL;
    if (!g_hash_table_lookup_extended(store->programs, name, NULL, &digest)) {
        g_autofree char *path = strchr(name, '/') ? g_strdup(name) : g_find_program_in_path(name);
        g_autofree char *data = NULL;
        gsize size;
        if (path && g_file_get_contents(path, &data, &size, NULL))
            digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)data, size);
        g_hash_table_insert(store->programs, g_strdup(name), digest);
    }
    g_mutex_unlock(&store->lock);
    return digest;
}

static const char *entry_path(const Store *store, Arena *arena, const char *kind, const char *key) {
    return arena_printf(arena, "%s/%s/%.2s/%s", store->folder, kind, key, key);
}

const char *store_path(const Store *store, Arena *arena, const char *digest) {
    return entry_path(store, arena, "files", digest);
}

const char *store_put(Store *store, Arena *arena, const void *data, size_t size) {
    const char *digest = digest_of(arena, data, size);
    const char *path = store_path(store, arena, digest);
    GError *fault = NULL;
    if (access(path, F_OK) != 0 && !file_write(path, data, size, 0444, &fault))
        store_fail(store, fault);
    return digest;
}

const char *store_get(Store *store, Arena *arena, const char *digest, size_t *size) {
    g_autofree char *data = NULL;
    gsize length = 0;
    GError *fault = NULL;
    if (digest && !g_file_get_contents(store_path(store, arena, digest), &data, &length, &fault))
        store_fail(store, fault);
    // A machine that stops may leave a file cut short, which must not pass for a tool's output.
    if (data && strcmp(digest_of(arena, data, length), digest) != 0) {
        remove(store_path(store, arena, digest));
        error_set(&fault, "%s: a damaged file was removed from this cache", store->folder);
        store_fail(store, fault);
    }
    if (size)
        *size = length;
    return data ? arena_copy(arena, data, length + 1) : "";
}

void store_copy(Store *store, const char *digest, const char *path) {
    Arena arena = {0};
    size_t size;
    const char *data = store_get(store, &arena, digest, &size);
    GError *fault = NULL;
    int mode = g_str_has_prefix(data, "\177ELF") || g_str_has_prefix(data, "#!") ? 0777 : 0666;
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, mode, &fault))
        store_fail(store, fault);
    arena_free(&arena);
}

json_t *store_recall(Store *store, Arena *arena, const char *key) {
    json_t *result =
        store->remembers ? document_read(entry_path(store, arena, "results", key), NULL) : NULL;
    bool whole = result;
    JSON_FIELDS (name, digest, json_object_get(result, "outputs"))
        whole = whole && json_is_string(digest) &&
                access(store_path(store, arena, json_string_value(digest)), F_OK) == 0;
    g_atomic_int_inc(whole ? &store->hits : &store->misses);
    if (whole)
        return result;
    json_decref(result);
    return NULL;
}

void store_remember(Store *store, Arena *arena, const char *key, const json_t *result) {
    if (!store->remembers || store_failed(store))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, result, JSON_COMPACT);
    GError *fault = NULL;
    if (!file_write(entry_path(store, arena, "results", key), text->str, text->len, 0444, &fault))
        store_fail(store, fault);
}
