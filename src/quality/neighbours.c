// Lists the code around a project that none of its units reads: excluded files, other targets and
// systems, assembly, grammars. One build does not show that a function is unused in all.
#include "quality/quality.h"

#include <stdlib.h>

// Past this, the units' common folder is taken to be more than a project.
enum { MOST_ENTRIES = 200000 };

static const char *const suffixes[] = {".S",   ".s",   ".asm", ".inc", ".inl", ".ipp",
                                       ".tcc", ".def", ".in",  ".map", ".y",   ".l",
                                       ".m",   ".mm",  ".cu",  NULL};

typedef struct {
    const Quality *quality;
    Arena *arena;
    Words files;
    uint32_t entries;
} Listing;

static void add_file(Listing *listing, const char *path) {
    g_autofree char *real = realpath(path, NULL);
    const CodeFile *known =
        real ? g_hash_table_lookup(listing->quality->files_by_path, real) : NULL;
    if (real && !(known && known->is_own))
        VEC_PUSH(listing->arena, listing->files, arena_printf(listing->arena, "%s", real));
}

// Hidden entries are left out, and links to folders are not followed.
static void add_folder(Listing *listing, const char *folder, bool goes_deep) {
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (!goes_deep || listing->entries++ < MOST_ENTRIES) &&
                           (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const char *suffix = strrchr(name, '.');
        if (*name == '.')
            continue;
        if (path_is_source(name) || path_is_header(name) ||
            (suffix && g_strv_contains(suffixes, suffix)))
            add_file(listing, path);
        else if (goes_deep && g_file_test(path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            add_folder(listing, path, true);
    }
}

static void add_tree(Listing *listing) {
    const Quality *quality = listing->quality;
    const char *root = project_root(quality, true, listing->arena);
    // A folder such as /home holds strangers.
    bool is_narrow = *root && strchr(root + 1, '/');
    if (is_narrow)
        add_folder(listing, root, true);
    if (is_narrow && listing->entries <= MOST_ENTRIES)
        return;
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    listing->files.count = 0;
    VEC_EACH (unit, quality->units) {
        char *folder = g_path_get_dirname(unit->source.file);
        if (g_hash_table_add(folders, folder))
            add_folder(listing, folder, false);
    }
}

Words neighbours_list(const Quality *quality, Arena *arena) {
    Listing listing = {quality, .arena = arena};
    if (!quality->has_only_files)
        add_tree(&listing);
    VEC_EACH (path, quality->inputs.left_out)
        add_file(&listing, *path);
    return listing.files;
}
