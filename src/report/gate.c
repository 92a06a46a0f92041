// What a run looked at, and what the source's comments and the changed files say of its findings.
#include "base/error.h"
#include "report/gate_state.h"

static const char *kept(Gate *gate, const char *text) {
    return text ? arena_printf(&gate->arena, "%s", text) : NULL;
}

static bool read_options(Gate *gate, const GateOptions *options, GError **error) {
    static const char *const shows[] = {[SHOW_NEW] = "new", "open", "all"};
    gate->options =
        (GateOptions){kept(gate, options->baseline), .max_new_findings = options->max_new_findings,
                      .updates = options->updates || options->prunes, .prunes = options->prunes,
                      .needs_reasons = options->needs_reasons};
    for (gate->show = SHOW_ALL; gate->show && g_strcmp0(options->show, shows[gate->show]) != 0;)
        gate->show--;
    if (options->show && !gate->show)
        return error_set(error, "--show takes new, open or all, not '%s'", options->show);
    if (gate->options.updates && !options->baseline)
        return error_set(error, "there is no baseline to update; give --baseline FILE");
    gate->changes = options->changed_files || options->since ? changes_new() : NULL;
    return (!options->changed_files ||
            changes_add_list(gate->changes, options->changed_files, error)) &&
           (!options->since || changes_add_since(gate->changes, options->since, error));
}

Gate *gate_open(const char *command, const GateOptions *options, GError **error) {
    Gate *gate = g_new0(Gate, 1);
    gate->command = kept(gate, command);
    gate->files_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    if (read_options(gate, options, error) &&
        (!options->baseline || gate_read_baseline(gate, error)))
        return gate;
    gate_free(gate);
    return NULL;
}

void gate_free(Gate *gate) {
    if (!gate)
        return;
    changes_free(gate->changes);
    g_hash_table_unref(gate->files_by_path);
    arena_free(&gate->arena);
    g_free(gate);
}

GateFile *gate_file(Gate *gate, const char *path) {
    GateFile *file = g_hash_table_lookup(gate->files_by_path, path);
    if (file)
        return file;
    g_autofree char *resolved = path_resolved(path);
    file = g_hash_table_lookup(gate->files_by_path, resolved);
    if (!file) {
        file = ARENA_NEW(&gate->arena, GateFile, 1);
        file->path = kept(gate, path);
        file->is_changed = !gate->changes || changes_hold(gate->changes, path);
        VEC_PUSH(&gate->arena, gate->files, file);
        g_hash_table_insert(gate->files_by_path, (char *)kept(gate, resolved), file);
    }
    g_hash_table_insert(gate->files_by_path, (char *)kept(gate, path), file);
    return file;
}

const FindingRule *gate_rule(const Gate *gate, const char *id) {
    VEC_EACH (rule, gate->rules)
        if (g_str_equal((*rule)->id, id))
            return *rule;
    return NULL;
}

void gate_set_profile(Gate *gate, const char *name) {
    gate->profile = kept(gate, name);
}

void gate_add_rule(Gate *gate, const FindingRule *rule) {
    VEC_PUSH(&gate->arena, gate->rules, rule);
}

void gate_add_unit(Gate *gate, const char *path, const char *cause) {
    GateFile *file = gate_file(gate, path);
    VEC_PUSH(&gate->arena, gate->units, (GateUnit){kept(gate, path), kept(gate, cause)});
    file->is_checked |= !cause;
    file->has_failed |= cause != NULL;
}

void gate_add_file(Gate *gate, const char *path) {
    gate_file(gate, path)->is_checked = true;
}

// A binary's debug data may name any file, so only source is read.
static GateFile *load(Gate *gate, GateFile *file) {
    g_autofree char *text = NULL;
    if (!file->is_loaded && comments_are_read(file->path) &&
        g_file_test(file->path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(file->path, &text, NULL, NULL)) {
        for (const char *line = text; *line; line += *line == '\n', file->lines++)
            line = strchrnul(line, '\n');
        file->suppressions = comments_read(file->path, text, &gate->arena);
    }
    file->is_loaded = true;
    return file;
}

static bool hides(const Suppression *comment, const char *rule, uint32_t line) {
    VEC_EACH (name, comment->rules)
        if (*comment->reason && (!comment->target || comment->target == line) &&
            g_str_equal(*name, rule))
            return true;
    return false;
}

static void apply_comments(Gate *gate, Review *review) {
    VEC_EACH (place, review->finding->locations) {
        if (!place->line)
            continue;
        GateFile *file = load(gate, gate_file(gate, place->file));
        VEC_EACH (comment, file->suppressions) {
            if (!hides(comment, review->finding->rule->id, place->line))
                continue;
            comment->is_used = true;
            review->is_new = false;
            review->disposition = DISPOSITION_IGNORED;
            review->reason = comment->reason;
        }
    }
}

// No list of files says whether a place in a binary has changed.
static bool touches_change(Gate *gate, const Finding *finding) {
    bool touches = !gate->changes || !finding->locations.at[0].line;
    VEC_EACH (place, finding->locations)
        touches = touches || (place->line && gate_file(gate, place->file)->is_changed);
    VEC_EACH (place, finding->trace)
        touches = touches || (place->line && gate_file(gate, place->file)->is_changed);
    return touches;
}

bool gate_judge(Gate *gate, Findings findings, GError **error) {
    VEC_EACH (file, gate->files)
        if ((*file)->is_checked && (*file)->is_changed)
            gate->lines += load(gate, *file)->lines;
    VEC_EACH (finding, findings) {
        Review review = {arena_copy(&gate->arena, finding, sizeof *finding), .is_new = true,
                         .is_hidden = finding->is_hidden || !touches_change(gate, finding),
                         .reason = ""};
        apply_comments(gate, &review);
        VEC_PUSH(&gate->arena, gate->reviews, review);
    }
    return !gate->options.baseline || gate_match_baseline(gate, error);
}

bool gate_fails(const Gate *gate) {
    uint32_t fresh = 0, unreviewed = 0;
    VEC_EACH (review, gate->reviews) {
        fresh += !review->is_hidden && review->is_new;
        unreviewed += !review->is_hidden && review->disposition == DISPOSITION_UNREVIEWED;
    }
    return (fresh > gate->options.max_new_findings && !gate->options.updates) ||
           (unreviewed && gate->options.needs_reasons);
}

bool gate_has_failed_units(const Gate *gate) {
    VEC_EACH (unit, gate->units)
        if (unit->cause)
            return true;
    return false;
}
