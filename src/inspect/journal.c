#include "inspect/journal.h"

#include "inspect/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { KEY_LENGTH = 64 };

static const char heading[] = "assay inspect journal\n";

static bool fail(const Journal *journal, GError **error) {
    return error_set(error, "%s: cannot be written: %s", journal->batch->journal,
                     g_strerror(errno));
}

// Returns the bytes of the whole lines.
static size_t read_lines(Journal *journal, const char *text, size_t size) {
    const char *at = text + strlen(heading);
    for (const char *end; (end = memchr(at, '\n', (size_t)(text + size - at))); at = end + 1)
        if (end - at > KEY_LENGTH)
            g_hash_table_insert(journal->lines, g_strndup(at, KEY_LENGTH), (char *)at + KEY_LENGTH);
    return (size_t)(at - text);
}

bool journal_open(Journal *journal, const Batch *batch, GError **error) {
    *journal =
        (Journal){batch, NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), -1};
    if (!batch->journal)
        return true;
    journal->file = open(batch->journal, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (journal->file < 0)
        return fail(journal, error);
    if (lockf(journal->file, F_TLOCK, 0) != 0 && (errno == EACCES || errno == EAGAIN))
        return error_set(error, "%s: another run is using it; wait for that one", batch->journal);
    if (!(journal->old = g_mapped_file_new_from_fd(journal->file, false, error)))
        return false;
    const char *text = g_mapped_file_get_contents(journal->old);
    size_t size = g_mapped_file_get_length(journal->old);
    if (size && (size < strlen(heading) || memcmp(text, heading, strlen(heading)) != 0))
        return error_set(error, "%s: is in the way of this run's journal; move it", batch->journal);
    size_t kept = size && batch->resumes ? read_lines(journal, text, size) : 0;
    return (ftruncate(journal->file, (off_t)kept) == 0 &&
            (kept || dprintf(journal->file, "%s", heading) > 0)) ||
           fail(journal, error);
}

void journal_close(Journal *journal) {
    if (journal->file >= 0)
        close(journal->file);
    g_clear_pointer(&journal->old, g_mapped_file_unref);
    g_hash_table_unref(journal->lines);
}

char *journal_key(const Journal *journal, uint32_t index) {
    if (journal->file < 0)
        return NULL;
    g_autofree char *stamp = walk_stamp(journal->batch->paths[index]);
    g_autofree char *whole = g_strjoin(" ", journal->batch->inspector->digest, stamp, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
}

bool journal_recall(const Journal *journal, const char *key, Outcome *outcome) {
    const char *line = key ? g_hash_table_lookup(journal->lines, key) : NULL;
    g_autofree char *copy =
        line ? g_strndup(line, (size_t)((const char *)rawmemchr(line, '\n') - line)) : NULL;
    if (!copy || !outcome_read(copy, outcome))
        return false;
    outcome->json = g_strdup(outcome->json);
    return true;
}

// A file that was not done in full gets another chance.
bool journal_add(Journal *journal, const char *key, const Outcome *outcome, GError **error) {
    g_autofree char *line = key && !outcome->is_partial ? outcome_line(outcome) : NULL;
    return !line || dprintf(journal->file, "%s%s\n", key, line) > 0 || fail(journal, error);
}
