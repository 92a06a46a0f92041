// What a unit's compilation depends on. The compiler lists the files that it read and the folders
// that it searched, but not where it looked in vain, and a header that appears there would shadow
// another or change a `__has_include`. So each name that a directive of those files holds is looked
// for in each of those folders, and beside its file.
//
// Contents are always compared: times would miss an edit that keeps them, and a fresh checkout
// would change them all.
#include "scan/index/store.h"
#include "scan/spawn.h"

#include <sys/stat.h>

enum { LONGEST_NAME = 255, VERSION_SECONDS = 60 };

typedef uint64_t Fact(const Index *index, const char *subject, const SourceFile *source);

// Units share most of their headers, so a scan learns each fact once. `key` is a letter for the
// kind of fact, and then its subject.
static uint64_t known(Index *index, const char *key, Fact *learn, const SourceFile *source) {
    g_mutex_lock(&index->lock);
    const uint64_t *found = g_hash_table_lookup(index->facts, key);
    uint64_t value = found ? *found : 0;
    g_mutex_unlock(&index->lock);
    if (found)
        return value;
    value = learn(index, key + 1, source);
    g_mutex_lock(&index->lock);
    g_hash_table_insert(index->facts, g_strdup(key), g_memdup2(&value, sizeof value));
    g_mutex_unlock(&index->lock);
    return value;
}

// A compiler may have seen a file that has changed since the scan began in either state. Some file
// systems keep only whole seconds.
static bool is_settled(const Index *index, const struct stat *status) {
    int64_t micros = status->st_ctim.tv_nsec ? status->st_ctim.tv_nsec / 1000 : G_USEC_PER_SEC;
    return status->st_ctim.tv_sec * G_USEC_PER_SEC + micros < index->start;
}

static uint64_t contents(const Index *index, const char *path, const SourceFile *source) {
    (void)index, (void)source;
    return digest_file(path);
}

static uint64_t presence(const Index *index, const char *path, const SourceFile *source) {
    struct stat status;
    (void)source;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return 0;
    return is_settled(index, &status) ? 1 : (uint64_t)index->start;
}

// The program may be a script or a launcher, so it is asked what stands behind it.
static uint64_t version(const Index *index, const char *command, const SourceFile *source) {
    (void)index;
    g_auto(GStrv) words = g_strsplit(command, "\n", -1);
    g_autoptr(GString) said =
        spawn_wait((const char *const *)words + 1, source->folder, NULL, VERSION_SECONDS).output;
    return digest_text(0, said->str);
}

static uint64_t digest_compiler(Index *index, const SourceFile *source, bool asks) {
    Arena arena = {0};
    const char *level;
    Words words = compile_safe_flags(source, &level, &arena);
    const char *name = words.count ? words.at[0] : "";
    g_autofree char *program = strchr(name, '/') ? g_canonicalize_filename(name, source->folder)
                                                 : g_find_program_in_path(name);
    g_autoptr(GString) key = g_string_new("v");
    g_string_append(key, program ? program : "");
    for (uint32_t i = 0; i < words.count && *words.at[i] != '-'; i++)
        g_string_append_printf(key, "\n%s", words.at[i]);
    g_string_append(key, "\n--version");
    uint64_t digest = asks ? known(index, key->str, version, source) : 0;
    g_string_printf(key, "c%s", program ? program : "");
    arena_free(&arena);
    return hash_with(digest, known(index, key->str, contents, NULL));
}

static uint64_t digest_facts(Index *index, uint64_t digest, GString *key, Words rests, Fact *fact) {
    size_t start = key->len;
    VEC_EACH (rest, rests) {
        g_string_append(g_string_truncate(key, start), *rest);
        digest = hash_with(digest, known(index, key->str, fact, NULL));
    }
    return digest;
}

uint64_t dependencies_digest(Index *index, const SourceFile *source, const Dependencies *all) {
    g_autoptr(GString) key = g_string_new("c");
    uint64_t digest = digest_compiler(index, source, all->folders.count);
    digest = digest_facts(index, digest, key, all->files, contents);
    digest = digest_facts(index, digest, g_string_assign(key, "p"), all->paths, presence);
    VEC_EACH (folder, all->folders) {
        g_string_printf(key, "p%s/", *folder);
        digest = digest_facts(index, digest, key, all->names, presence);
    }
    return digest;
}

// A macro may hand a name on, so any directive counts. Too many names cost only a little time.
void headers_named(const char *text, Words *quoted, Words *angled, bool *computes, Arena *arena) {
    for (const char *at = text; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        bool is_open = g_str_has_prefix(at, "include") || g_str_has_prefix(at, "import");
        while (*(at += strcspn(at, "<\"\\\n")) && *at != '\n') {
            char mark = *at++;
            size_t length = mark == '\\' ? 0 : strcspn(at, mark == '<' ? ">\n" : "\"\n");
            if (mark == '\\') {
                at += strspn(at, "\r");
                at += *at == '\n';
            } else if (at[length] && at[length] != '\n') {
                if (length && length <= LONGEST_NAME && (is_open || !memchr(at, ' ', length)))
                    VEC_PUSH(arena, *(mark == '<' ? angled : quoted),
                             arena_printf(arena, "%.*s", (int)length, at));
                at += mark == '"' ? length + 1 : 0;
                is_open = false;
            }
        }
        *computes |= is_open;
    }
}

static void drop_repeats(Words *words) {
    uint32_t kept = 0;
    VEC_SORT(*words, words_compare);
    VEC_EACH (word, *words)
        if (!kept || !g_str_equal(*word, words->at[kept - 1]))
            words->at[kept++] = *word;
    words->count = kept;
}

// What one file's directives ask for.
typedef struct {
    bool is_whole; // the compiler lists all that it makes it read
    Words names, paths;
    const char *folder; // its own, if a macro names a header; else NULL
} Requests;

static Requests read_requests(const char *path, Arena *arena) {
    g_autofree char *text = NULL, *folder = g_path_get_dirname(path);
    size_t size;
    // The assembler reads files that the compiler does not list.
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &size, NULL) || strstr(text, ".incbin \\\"") ||
        strstr(text, ".include \\\""))
        return (Requests){0};
    Requests requests = {.is_whole = true};
    Words quoted = {0};
    bool computes = false;
    for (const char *part = text; part < text + size; part += strlen(part) + 1)
        headers_named(part, &quoted, &requests.names, &computes, arena);
    VEC_EACH (name, quoted) {
        VEC_PUSH(arena, requests.names, *name);
        VEC_PUSH(arena, requests.paths, arena_printf(arena, "%s/%s", folder, *name));
    }
    requests.folder = computes ? arena_printf(arena, "%s", folder) : NULL;
    return requests;
}

static bool add_names(Index *index, const char *path, Dependencies *found, Arena *arena) {
    g_mutex_lock(&index->lock);
    Requests *requests = g_hash_table_lookup(index->requests, path);
    if (!requests) {
        requests = ARENA_NEW(&index->arena, Requests, 1);
        *requests = read_requests(path, &index->arena);
        g_hash_table_insert(index->requests, g_strdup(path), requests);
    }
    g_mutex_unlock(&index->lock);
    VEC_EACH (name, requests->names)
        VEC_PUSH(arena, found->names, *name);
    VEC_EACH (beside, requests->paths)
        VEC_PUSH(arena, found->paths, *beside);
    if (requests->folder)
        VEC_PUSH(arena, found->folders, requests->folder);
    return requests->is_whole;
}

// A name that a macro or an option gave shows in where its file was found.
static void add_found_names(Dependencies *found, Arena *arena) {
    VEC_EACH (folder, found->folders) {
        size_t length = strlen(*folder);
        length -= length && (*folder)[length - 1] == '/';
        VEC_EACH (path, found->files)
            if (strncmp(*path, *folder, length) == 0 && (*path)[length] == '/')
                VEC_PUSH(arena, found->names, *path + length + 1);
    }
}

bool dependencies_find(Index *index, const SourceFile *source, const Compiled *compiled,
                       Dependencies *found, Arena *arena) {
    *found = (Dependencies){.files = compiled->inputs, .folders = compiled->searched};
    VEC_COPY(arena, found->files);
    VEC_COPY(arena, found->folders);
    drop_repeats(&found->files);
    VEC_EACH (path, found->files)
        if (compiled->searched.count && !add_names(index, *path, found, arena))
            return false;
    drop_repeats(&found->folders);
    add_found_names(found, arena);
    drop_repeats(&found->names);
    drop_repeats(&found->paths);
    uint32_t read = found->files.count;
    // gcc takes a precompiled header in place of a forced one, and then lists neither.
    for (uint32_t i = 1; i < source->command.count; i++) {
        if (!g_str_equal(source->command.at[i - 1], "-include"))
            continue;
        g_autofree char *header = g_canonicalize_filename(source->command.at[i], source->folder);
        VEC_PUSH(arena, found->files, arena_printf(arena, "%s.gch", header));
    }
    found->digest = dependencies_digest(index, source, found);
    struct stat status;
    for (uint32_t i = 0; i < read; i++)
        if (stat(found->files.at[i], &status) != 0 || !is_settled(index, &status))
            return false;
    return read;
}
