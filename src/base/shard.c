#include "base/shard.h"

#include <errno.h>
#include <sys/stat.h>
#include <zlib.h>

enum { END_SIZE = sizeof "end 01234567\n" - 1, SHOWN_BYTES = 300 };

static const char opening[] = "{\"assay_shard\":";

struct AssayShards {
    unsigned number, count; // the number is 0 in a merge
    char **command;
    // Of a shard being made:
    FILE *out;
    GMutex lock;
    unsigned long sum;
    int write_error;
    // Of a merge:
    json_t *heading;
    char **paths;        // by number
    GPtrArray *files;    // of GMappedFile
    GHashTable *records; // from a key to the rest of its line, within a file
};

Shards *shard_new(unsigned number, unsigned count, const char *const *command, FILE *out) {
    Shards *shard = g_new(Shards, 1);
    *shard = (Shards){number, count, g_strdupv((char **)command), .out = out};
    return shard;
}

void shards_free(Shards *shards) {
    if (!shards)
        return;
    for (unsigned i = 1; shards->paths && i <= shards->count; i++)
        g_free(shards->paths[i]);
    g_free(shards->paths);
    g_strfreev(shards->command);
    json_decref(shards->heading);
    g_clear_pointer(&shards->files, g_ptr_array_unref);
    g_clear_pointer(&shards->records, g_hash_table_unref);
    g_free(shards);
}

bool shard_is_made(const Shards *shards) {
    return shards && shards->number;
}

bool shards_are_merged(const Shards *shards) {
    return shards && !shards->number;
}

unsigned shard_number(const Shards *shard) {
    return shard->number;
}

unsigned shards_count(const Shards *shards) {
    return shards->count;
}

const char *const *shards_command(const Shards *shards) {
    return (const char *const *)shards->command;
}

// Making a shard

static void emit(Shards *shard, const char *text) {
    shard->sum = crc32_z(shard->sum, (const Bytef *)text, strlen(text));
    if (!shard->write_error && fputs(text, shard->out) == EOF)
        shard->write_error = errno;
}

void shard_begin(Shards *shard, GChecksum *inputs, json_t *notes) {
    json_t *words = json_array();
    for (char **word = shard->command; *word; word++) {
        // A file's name need not be UTF-8.
        g_autofree char *escaped = g_strescape(*word, "\"");
        json_array_append_new(words, json_string(escaped));
    }
    json_auto_t *heading = json_pack("{ss si si so ss so*}", "assay_shard", ASSAY_VERSION, "number",
                                     shard->number, "count", shard->count, "command", words,
                                     "inputs", g_checksum_get_string(inputs), "notes", notes);
    g_autofree char *line = json_dumps(heading, JSON_COMPACT);
    emit(shard, line);
    emit(shard, "\n");
}

typedef struct {
    uint64_t weight;
    uint32_t index;
} Load;

static int heaviest_first(const void *left, const void *right) {
    const Load *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : a->index < b->index ? -1 : 1;
}

static int by_load(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
    const Load *a = left, *b = right;
    return a->weight == b->weight ? (int)a->index - (int)b->index : -heaviest_first(a, b);
}

// Each piece, from the heaviest down, goes to the shard that has least so far.
bool *shard_choose(const Shards *shard, const uint64_t *weights, uint32_t count) {
    g_autofree Load *pieces = g_new(Load, count + 1), *loads = g_new(Load, shard->count);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = (Load){weights[i], i};
    qsort(pieces, count, sizeof *pieces, heaviest_first);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    for (unsigned i = 0; i < shard->count; i++) {
        loads[i] = (Load){0, i + 1};
        g_sequence_append(queue, &loads[i]);
    }
    bool *chosen = g_new(bool, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        GSequenceIter *first = g_sequence_get_begin_iter(queue);
        Load *least = g_sequence_get(first);
        chosen[pieces[i].index] = least->index == shard->number;
        least->weight += pieces[i].weight;
        g_sequence_sort_changed(first, by_load, NULL);
    }
    return chosen;
}

bool shard_put(Shards *shard, const char *record, const char *key, ...) {
    va_list arguments;
    va_start(arguments, key);
    g_autofree char *word = g_strdup_vprintf(key, arguments);
    va_end(arguments);
    g_mutex_lock(&shard->lock);
    emit(shard, word);
    emit(shard, " ");
    emit(shard, record);
    emit(shard, g_str_has_suffix(record, "\n") ? "" : "\n");
    bool is_written = !shard->write_error;
    g_mutex_unlock(&shard->lock);
    return is_written;
}

static char *end_line(unsigned long sum) {
    return g_strdup_printf("end %08lx\n", sum);
}

bool shard_end(Shards *shard, GError **error) {
    g_autofree char *line = end_line(shard->sum);
    emit(shard, line);
    if (!shard->write_error && fflush(shard->out) != 0)
        shard->write_error = errno;
    return !shard->write_error ||
           error_set(error, "the shard cannot be written: %s", g_strerror(shard->write_error));
}

// Merging

static const char *text_in(const json_t *heading, const char *key) {
    const char *text = json_string_value(json_object_get(heading, key));
    return text ? text : "";
}

static json_int_t number_in(const json_t *heading, const char *key) {
    return json_integer_value(json_object_get(heading, key));
}

static char **command_in(const json_t *heading) {
    const json_t *words = json_object_get(heading, "command");
    char **command = g_new0(char *, json_array_size(words) + 1);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        command[i] = g_strcompress(word ? word : "");
    }
    return command;
}

static bool is_whole(const char *text, size_t size) {
    if (size <= END_SIZE || text[size - END_SIZE - 1] != '\n')
        return false;
    g_autofree char *line = end_line(crc32_z(0, (const Bytef *)text, size - END_SIZE));
    return memcmp(text + size - END_SIZE, line, END_SIZE) == 0;
}

static json_t *read_heading(const char *path, const char *text, size_t size, GError **error) {
    if (size && memcmp(text, opening, MIN(size, strlen(opening))) != 0) {
        error_set(error, "%s: is not a shard; `--shard K/N` makes one", path);
        return NULL;
    }
    json_auto_t *heading = size ? json_loadb(text, size, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    json_int_t number = number_in(heading, "number"), count = number_in(heading, "count");
    if (heading && !g_str_equal(text_in(heading, "assay_shard"), ASSAY_VERSION))
        error_set(error, "%s: was made by Assay %s; merge it with that version", path,
                  text_in(heading, "assay_shard"));
    else if (number < 1 || number > count || count > MOST_SHARDS ||
             !json_array_size(json_object_get(heading, "command")))
        error_set(error, "%s: is cut short or damaged; run that shard again", path);
    else if (!is_whole(text, size))
        error_set(error, "%s: is cut short or damaged; run shard %d/%d again", path, (int)number,
                  (int)count);
    else
        return json_incref(heading);
    return NULL;
}

static char *command_text(const json_t *heading) {
    g_auto(GStrv) words = command_in(heading);
    return g_strjoinv(" ", words);
}

static bool is_of_run(const Shards *shards, const char *path, const json_t *heading,
                      GError **error) {
    const json_t *first = shards->heading;
    g_autofree char *own = command_text(heading), *other = command_text(first);
    g_autofree char *reason =
        number_in(heading, "count") != shards->count
            ? g_strdup_printf("one has %d shards, the other %u", (int)number_in(heading, "count"),
                              shards->count)
        : !json_equal(json_object_get(heading, "command"), json_object_get(first, "command"))
            ? g_strdup_printf("`%.*s` and `%.*s`", SHOWN_BYTES, own, SHOWN_BYTES, other)
        : !g_str_equal(text_in(heading, "inputs"), text_in(first, "inputs"))
            ? g_strdup("their inputs or tools differed")
            : NULL;
    return !reason || error_set(error, "%s and %s are shards of different runs: %s", path,
                                shards->paths[number_in(first, "number")], reason);
}

static void add_records(Shards *shards, const char *text, size_t size) {
    const char *stop = text + size - END_SIZE;
    for (const char *line = (const char *)rawmemchr(text, '\n') + 1, *end; line < stop;
         line = end + 1) {
        end = rawmemchr(line, '\n');
        const char *space = memchr(line, ' ', (size_t)(end - line));
        if (space)
            g_hash_table_insert(shards->records, g_strndup(line, (size_t)(space - line)),
                                (char *)space + 1);
    }
}

static bool add_file(Shards *shards, const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: is a pipe or a device; give a file or a folder", path);
    GMappedFile *file = g_mapped_file_new(path, false, error);
    if (!file)
        return false;
    g_ptr_array_add(shards->files, file);
    const char *text = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    json_auto_t *heading = read_heading(path, text, size, error);
    if (!heading || (shards->heading && !is_of_run(shards, path, heading, error)))
        return false;
    json_int_t number = number_in(heading, "number");
    if (!shards->heading) {
        shards->count = (unsigned)number_in(heading, "count");
        shards->command = command_in(heading);
        shards->paths = g_new0(char *, shards->count + 1);
    }
    if (shards->paths[number])
        return error_set(error, "%s and %s are both shard %d/%u; give one of them", path,
                         shards->paths[number], (int)number, shards->count);
    shards->paths[number] = g_strdup(path);
    if (!shards->heading || number == 1) {
        json_decref(shards->heading);
        shards->heading = json_incref(heading);
    }
    add_records(shards, text, size);
    return true;
}

static int by_name(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool add_path(Shards *shards, const char *path, GError **error) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return add_file(shards, path, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (g_str_has_suffix(name, ".shard") && *name != '.')
            g_ptr_array_add(files, g_build_filename(path, name, NULL));
    g_ptr_array_sort(files, by_name);
    for (unsigned i = 0; i < files->len; i++)
        if (!add_file(shards, files->pdata[i], error))
            return false;
    return true;
}

// The list is written as `sbatch --array` takes it.
static bool has_all(const Shards *shards, GError **error) {
    g_autoptr(GString) list = g_string_new(NULL);
    unsigned missing = 0;
    for (unsigned i = 1; i <= shards->count; i++) {
        if (shards->paths[i])
            continue;
        if (i == 1 || shards->paths[i - 1])
            g_string_append_printf(list, "%s%u", missing ? "," : "", i);
        else if (i == shards->count || shards->paths[i + 1])
            g_string_append_printf(list, "-%u", i);
        missing++;
    }
    return !missing ||
           error_set(error,
                     missing > 1 ? "of %u shards, these are missing: %s; run them, and merge again"
                                 : "of %u shards, this one is missing: %s; run it, and merge again",
                     shards->count, list->str);
}

Shards *shards_read(const char *const *paths, GError **error) {
    g_autoptr(Shards) shards = g_new0(Shards, 1);
    shards->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
    shards->records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *path = paths; *path; path++)
        if (!add_path(shards, *path, error))
            return NULL;
    if (!shards->heading)
        error_set(error, "%s: has no file named *.shard", *paths ? *paths : "the list");
    return shards->heading && has_all(shards, error) ? g_steal_pointer(&shards) : NULL;
}

bool shards_match(const Shards *shards, GChecksum *inputs, GError **error) {
    return g_str_equal(text_in(shards->heading, "inputs"), g_checksum_get_string(inputs)) ||
           error_set(error, "the inputs here are not those that the shards had; merge in the same "
                            "folder, or run the shards again");
}

json_t *shards_notes(const Shards *shards) {
    return json_object_get(shards->heading, "notes");
}

char *shards_get(const Shards *shards, GError **error, const char *key, ...) {
    va_list arguments;
    va_start(arguments, key);
    g_autofree char *word = g_strdup_vprintf(key, arguments);
    va_end(arguments);
    const char *record = g_hash_table_lookup(shards->records, word);
    if (record)
        return g_strndup(record, (size_t)((const char *)rawmemchr(record, '\n') - record));
    error_set(error, "no shard has the record '%s'; run the shards again", word);
    return NULL;
}
