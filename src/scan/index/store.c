// The index's folder. Each entry is a file that is named by its key, and appears whole or not at
// all, so scans need no lock. Its checksum covers the key too. Whatever fails only costs time.
#include "scan/index/store.h"

#include "base/disk.h"
#include "base/sorted.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, LARGEST_FOLDER = 1 << 30, LONGEST_UNUSED = 30 * 24 * 3600 };

typedef struct {
    char magic[12];
    uint32_t version;
    uint64_t checksum;
} Header;

uint64_t digest_file(const char *path) {
    g_autofree char *text = NULL;
    size_t size;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(path, &text, &size, NULL)
               ? digest_bytes(0, text, size) | 1
               : 0;
}

// Of the program or shared library that holds this code.
static uint64_t digest_build(void) {
    static const char inside;
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1(&inside, &info, (void **)&map, RTLD_DL_LINKMAP);
    g_autoptr(GMappedFile) file =
        g_mapped_file_new(map && *map->l_name ? map->l_name : "/proc/self/exe", false, NULL);
    return file ? digest_bytes(0, g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                : 0;
}

uint64_t index_seed(void) {
    g_autofree char *here = g_get_current_dir();
    uint64_t build = digest_build();
    return build ? digest_text(hash_with(build, FORMAT_VERSION), here) : 0;
}

static Index *index_new(const char *folder, uint64_t seed) {
    Index *index = g_new0(Index, 1);
    index->folder = g_strdup(folder);
    index->seed = seed;
    index->start = g_get_real_time();
    index->facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    index->requests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&index->lock);
    return index;
}

bool index_open(const char *folder, Index **opened, GError **error) {
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "assay", "scan", NULL);
    // Entries hold a project's code and constants.
    if (g_mkdir_with_parents(folder ? folder : usual, 0700) != 0 && folder)
        return error_set(error, "%s: cannot hold the index: %s", folder, g_strerror(errno));
    uint64_t seed = index_seed();
    *opened = seed ? index_new(folder ? folder : usual, seed) : NULL;
    return true;
}

void index_use_shards(Index **index, Shards *shards) {
    if (shards && !*index)
        *index = index_new(NULL, index_seed());
    if (shards)
        (*index)->shards = shards;
}

static char *path_of(const Index *index, uint64_t key) {
    return g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x.assay-index", index->folder, key);
}

static Header header_for(uint64_t key, const char *entry, size_t size) {
    return (Header){"assay index", FORMAT_VERSION,
                    digest_bytes(key, entry + sizeof(Header), size - sizeof(Header))};
}

static char *read_from_shards(const Index *index, uint64_t key, size_t *size) {
    char *entry = shards_are_merged(index->shards)
                      ? shards_get(index->shards, NULL, "%" G_GINT64_MODIFIER "x", key)
                      : NULL;
    return entry ? (char *)g_base64_decode_inplace(entry, size) : NULL;
}

static void write_to_shard(const Index *index, uint64_t key, const char *entry, size_t size) {
    if (!shard_is_made(index->shards))
        return;
    g_autofree char *line = g_base64_encode((const guchar *)entry, size);
    shard_put(index->shards, line, "%" G_GINT64_MODIFIER "x", key);
}

char *store_read(Index *index, uint64_t key, Reader *body) {
    size_t size = 0;
    g_autofree char *entry = read_from_shards(index, key, &size);
    g_autofree char *path = !entry && index->folder ? path_of(index, key) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &entry, &size, NULL);
    if (!entry || size < sizeof(Header))
        return NULL;
    Header header = header_for(key, entry, size);
    if (memcmp(entry, &header, sizeof header) != 0)
        return NULL;
    if (path)
        utimensat(AT_FDCWD, path, NULL, 0);
    write_to_shard(index, key, entry, size);
    *body = reader_over(entry + sizeof header, size - sizeof header);
    return g_steal_pointer(&entry);
}

GString *store_draft(void) {
    return g_string_set_size(g_string_new(NULL), sizeof(Header));
}

void store_write(Index *index, uint64_t key, GString *draft) {
    Header header = header_for(key, draft->str, draft->len);
    memcpy(draft->str, &header, sizeof header);
    write_to_shard(index, key, draft->str, draft->len);
    if (!index->folder)
        return;
    g_autofree char *path = path_of(index, key);
    g_autoptr(GError) error = NULL;
    // The old one is out of date, and to replace it would mean waiting for the disk.
    unlink(path);
    disk_write(path, draft->str, draft->len, 0666, &error);
    g_mutex_lock(&index->lock);
    index->has_grown = true;
    if (!index->problem)
        index->problem = g_steal_pointer(&error);
    g_mutex_unlock(&index->lock);
}

typedef struct {
    uint64_t used, size;
    const char *path;
} Entry;

// The longest unused go first. Those of this scan stay, or a large project would never be warm.
static void trim(const Index *index) {
    g_autoptr(GDir) listing = g_dir_open(index->folder, 0, NULL);
    Arena arena = {0};
    VEC(Entry) entries = {0};
    uint64_t total = 0, start = (uint64_t)(index->start / G_USEC_PER_SEC) - 1;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const char *path = arena_printf(&arena, "%s/%s", index->folder, name);
        struct stat status;
        if (fnmatch("????????????????.assay-index", name, 0) != 0 || lstat(path, &status) != 0)
            continue;
        VEC_PUSH(&arena, entries,
                 (Entry){(uint64_t)status.st_mtime, (uint64_t)status.st_size, path});
        total += (uint64_t)status.st_size;
    }
    SORTED_SORT(entries);
    VEC_EACH (entry, entries)
        if (entry->used < start && (total > LARGEST_FOLDER || entry->used + LONGEST_UNUSED < start))
            total -= unlink(entry->path) == 0 || errno == ENOENT ? entry->size : 0;
    arena_free(&arena);
}

const char *index_close(Index *index, Arena *arena) {
    if (!index)
        return NULL;
    if (index->has_grown)
        trim(index);
    const char *problem =
        index->problem ? arena_printf(arena, "%s", index->problem->message) : NULL;
    g_clear_error(&index->problem);
    g_hash_table_unref(index->facts);
    g_hash_table_unref(index->requests);
    arena_free(&index->arena);
    g_mutex_clear(&index->lock);
    g_free(index->folder);
    g_free(index);
    return problem;
}
