// Pairs findings with the baseline's entries, one to one; tells which of the other entries are
// resolved; and brings the file up to date.
#include "base/text.h"
#include "report/gate_state.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool gate_read_baseline(Gate *gate, GError **error) {
    const char *path = gate->options.baseline;
    g_autofree char *folder = g_path_get_dirname(path);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!exists && !gate->options.updates)
        return error_set(error, "%s: there is no such baseline; --update-baseline makes one", path);
    if (exists ? !g_file_test(path, G_FILE_TEST_IS_REGULAR)
               : !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_set(error, "%s: a baseline must be a regular file, in a folder that exists",
                         path);
    g_autofree char *text = exists ? text_read(path, TEXT_LARGEST, error) : g_strdup("");
    return text && baseline_parse(&gate->baseline, path, text, &gate->arena, error);
}

static const char *with_slash(Gate *gate, const char *folder) {
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *whole = g_build_filename(real ? real : folder, "/", NULL);
    return arena_printf(&gate->arena, "%s", whole);
}

// A new baseline's paths start from the working folder, or from its own if the sources are there.
// It names that root wherever the two would be checked out together.
static void choose_root(Gate *gate, const char *home, const char *here) {
    GString *steps = g_string_new(NULL);
    bool is_inside = g_str_has_prefix(home, here);
    for (const char *at = is_inside ? home + strlen(here) : ""; *at; at = strchr(at, '/') + 1)
        g_string_append(steps, steps->len ? "/.." : "..");
    VEC_EACH (unit, gate->units) {
        g_autofree char *path = path_resolved(unit->path);
        is_inside |= g_str_has_prefix(path, home) && !g_str_has_prefix(path, here);
    }
    if (is_inside)
        gate->baseline.root = arena_printf(&gate->arena, "%s", steps->len ? steps->str : ".");
    g_string_free(steps, true);
}

static void find_root(Gate *gate) {
    g_autofree char *folder = g_path_get_dirname(gate->options.baseline);
    const char *home = with_slash(gate, folder), *here = with_slash(gate, ".");
    if (!gate->baseline.lines.count)
        choose_root(gate, home, here);
    const char *root = gate->baseline.root;
    g_autofree char *named = root ? g_canonicalize_filename(root, home) : NULL;
    gate->root = named ? with_slash(gate, named) : here;
}

static const char *name_of(Gate *gate, const char *path) {
    g_autofree char *whole = path_resolved(path);
    return baseline_spell(&gate->arena,
                          whole + (g_str_has_prefix(whole, gate->root) ? strlen(gate->root) : 0));
}

static void add_unit(Gate *gate, BaselineEntry *seen, const char *path) {
    const char *name = name_of(gate, path);
    VEC_EACH (unit, seen->units)
        if (g_str_equal(*unit, name))
            return;
    VEC_PUSH(&gate->arena, seen->units, name);
}

static BaselineEntry entry_for(Gate *gate, const Finding *finding) {
    Arena *arena = &gate->arena;
    const Place *place = finding->locations.at;
    const char *print = finding->fingerprint;
    BaselineEntry seen = {gate->command,
                          finding->rule->id,
                          arena_printf(arena, "%.*s", (int)strcspn(print, ":"), print),
                          name_of(gate, place->file),
                          baseline_spell(arena, place->function),
                          baseline_spell(arena, finding->message),
                          baseline_spell(arena, place->line ? place->code : NULL),
                          baseline_spell(arena, gate->profile),
                          .reason = ""};
    VEC_EACH (unit, finding->units)
        add_unit(gate, &seen, *unit);
    for (uint32_t i = 0; !finding->units.count && i < finding->locations.count; i++)
        add_unit(gate, &seen, place[i].file);
    if (seen.units.count == 1 && g_str_equal(seen.units.at[0], seen.file))
        seen.units.count = 0;
    return seen;
}

typedef struct {
    Gate *gate;
    GHashTable *files; // by their names in the baseline
    bool has_failed_units;
    bool *is_taken, *was_sought; // for each entry
} Matcher;

static const char *path_of(const Matcher *m, const char *name) {
    return *name == '/' ? name : arena_printf(&m->gate->arena, "%s%s", m->gate->root, name);
}

// Source that is gone was deleted, unless it may have become a unit that failed. A binary that is
// gone may only not be built, and a name with an escape is no path.
static bool is_accounted_for(const Matcher *m, const char *name) {
    const GateFile *file = g_hash_table_lookup(m->files, name);
    if (file && (file->is_checked || file->has_failed))
        return !file->has_failed;
    return !m->has_failed_units && comments_are_read(name) && !strchr(name, '\\') &&
           access(path_of(m, name), F_OK) != 0 && errno == ENOENT;
}

// Whether this run would have found it, if it were still there.
static bool was_sought(const Matcher *m, const BaselineEntry *entry) {
    const char *profile = m->gate->profile;
    bool is_sought = gate_rule(m->gate, entry->rule) &&
                     g_str_equal(entry->profile, profile ? profile : "") &&
                     (entry->units.count || is_accounted_for(m, entry->file));
    VEC_EACH (unit, entry->units)
        is_sought = is_sought && is_accounted_for(m, *unit);
    return is_sought;
}

// From the surest. The last two follow a line to another file or into another function.
typedef enum { SAME_PLACE, SAME_FINGERPRINT, SAME_FUNCTION, SAME_FILE, LIKENESSES } Likeness;

static void append_except(GString *key, const char *text, unsigned classes) {
    for (; *text; text++)
        if (!(g_ascii_table[(guchar)*text] & classes))
            g_string_append_c(key, *text);
    g_string_append_c(key, '\n');
}

// NULL if it can't be alike in that way.
static char *key_of(const BaselineEntry *entry, Likeness likeness) {
    if (likeness <= SAME_FINGERPRINT)
        return g_strjoin("\n", entry->rule, entry->fingerprint,
                         likeness == SAME_PLACE ? entry->file : "", NULL);
    const char *place = likeness == SAME_FUNCTION ? entry->function : entry->file;
    if (!*place || !*entry->code)
        return NULL;
    GString *key = g_string_new(NULL);
    g_string_append_printf(key, "%s\n%s\n", entry->rule, place);
    append_except(key, entry->code, G_ASCII_SPACE);
    append_except(key, entry->message, G_ASCII_DIGIT);
    return g_string_free(key, false);
}

// Of equals, entries that are not resolved go first, and to findings that no comment hides.
static void pair_up(Matcher *m, Likeness likeness) {
    Gate *gate = m->gate;
    g_autoptr(GHashTable) queues =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (unsigned late = 0; late < 2; late++) {
        for (uint32_t i = 0; i < gate->baseline.entries.count; i++) {
            BaselineEntry *entry = &gate->baseline.entries.at[i];
            bool is_free = !m->is_taken[i] && entry->is_resolved == late &&
                           (likeness <= SAME_FINGERPRINT || m->was_sought[i]);
            g_autofree char *key = is_free ? key_of(entry, likeness) : NULL;
            if (key && !g_hash_table_contains(queues, key))
                g_hash_table_insert(queues, g_strdup(key), g_queue_new());
            if (key)
                g_queue_push_tail(g_hash_table_lookup(queues, key), entry);
        }
    }
    for (unsigned late = 0; late < 2; late++) {
        VEC_EACH (review, gate->reviews) {
            bool is_free = !review->entry && (review->disposition == DISPOSITION_IGNORED) == late;
            g_autofree char *key = is_free ? key_of(&review->seen, likeness) : NULL;
            GQueue *queue = key ? g_hash_table_lookup(queues, key) : NULL;
            if (queue && (review->entry = g_queue_pop_head(queue)))
                m->is_taken[review->entry - gate->baseline.entries.at] = true;
        }
    }
}

static bool is_same_identity(const BaselineEntry *a, const BaselineEntry *b) {
    bool is_same = g_str_equal(a->fingerprint, b->fingerprint) && g_str_equal(a->file, b->file) &&
                   g_str_equal(a->function, b->function) && a->units.count == b->units.count;
    for (uint32_t i = 0; is_same && i < a->units.count; i++)
        is_same = g_str_equal(a->units.at[i], b->units.at[i]);
    return is_same;
}

// A fault that was fixed and has come back is new; a dismissal holds whenever it is seen.
static void apply_entry(Matcher *m, Review *review) {
    BaselineEntry *entry = review->entry, *seen = &review->seen;
    if (review->disposition != DISPOSITION_IGNORED) {
        review->is_new = entry->is_resolved && !disposition_dismisses(entry->disposition);
        review->disposition = entry->disposition;
        review->reason = entry->reason;
    }
    if (review->is_hidden)
        return;
    entry->is_changed = entry->is_resolved;
    entry->is_resolved = false;
    // Otherwise the entry may be another copy's, which this run left out.
    if (m->was_sought[entry - m->gate->baseline.entries.at] && !is_same_identity(entry, seen)) {
        entry->fingerprint = seen->fingerprint;
        entry->file = seen->file;
        entry->function = seen->function;
        entry->units = seen->units;
        entry->is_changed = true;
    }
}

static bool is_in_scope(const Matcher *m, const BaselineEntry *entry) {
    const Changes *changes = m->gate->changes;
    bool is_changed = !changes || changes_hold(changes, path_of(m, entry->file));
    VEC_EACH (unit, entry->units)
        is_changed = is_changed || changes_hold(changes, path_of(m, *unit));
    return is_changed;
}

static void settle_leftover(Matcher *m, BaselineEntry *entry, bool is_sought) {
    Gate *gate = m->gate;
    if (!is_in_scope(m, entry))
        return;
    if (!entry->is_resolved && !is_sought) {
        gate->unchecked++;
        return;
    }
    if (!entry->is_resolved) {
        VEC_PUSH(&gate->arena, gate->resolved, *entry);
        gate->resolved.at[gate->resolved.count - 1].file = path_of(m, entry->file);
        entry->is_changed = entry->is_resolved = true;
    }
    entry->is_dropped = gate->options.prunes || !entry->has_words;
    gate->removed += entry->is_dropped;
}

static void match(Gate *gate) {
    uint32_t count = gate->baseline.entries.count;
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    Matcher m = {gate, files, gate_has_failed_units(gate), ARENA_NEW(&gate->arena, bool, count),
                 ARENA_NEW(&gate->arena, bool, count)};
    VEC_EACH (file, gate->files)
        g_hash_table_insert(files, (char *)name_of(gate, (*file)->path), *file);
    VEC_EACH (review, gate->reviews)
        review->seen = entry_for(gate, review->finding);
    for (uint32_t i = 0; i < count; i++) {
        m.is_taken[i] = !g_str_equal(gate->baseline.entries.at[i].command, gate->command);
        m.was_sought[i] = !m.is_taken[i] && was_sought(&m, &gate->baseline.entries.at[i]);
    }
    for (Likeness likeness = 0; likeness < LIKENESSES; likeness++)
        pair_up(&m, likeness);
    VEC_EACH (review, gate->reviews)
        if (review->entry)
            apply_entry(&m, review);
    for (uint32_t i = 0; i < count; i++)
        if (!m.is_taken[i])
            settle_leftover(&m, &gate->baseline.entries.at[i], m.was_sought[i]);
}

// A header can cause a fault with no step in it, as by making a buffer smaller.
static void blame_headers(Gate *gate) {
    if (!gate->changes || !changes_hold_header(gate->changes))
        return;
    VEC_EACH (review, gate->reviews)
        if (review->is_new)
            review->is_hidden = review->finding->is_hidden;
}

static bool update(Gate *gate, GError **error) {
    VEC_EACH (review, gate->reviews) {
        if (review->entry || review->is_hidden || !review->is_new)
            continue;
        VEC_PUSH(&gate->arena, gate->baseline.entries, review->seen);
        gate->added++;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    baseline_write(&gate->baseline, text);
    return text_replace(gate->options.baseline, text->str, error);
}

// The file is read again, since a reviewer or another command may have written it during the run.
bool gate_match_baseline(Gate *gate, GError **error) {
    g_autofree char *folder = g_path_get_dirname(gate->options.baseline);
    int lock = gate->options.updates ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (lock >= 0)
        flock(lock, LOCK_EX);
    bool is_done = gate_read_baseline(gate, error);
    if (is_done) {
        find_root(gate);
        match(gate);
        blame_headers(gate);
        is_done = !gate->options.updates || update(gate, error);
    }
    if (lock >= 0)
        close(lock);
    return is_done;
}
