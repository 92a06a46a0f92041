// The gate's verdict as text, JSON and SARIF.
#include "report/escape.h"
#include "report/fields.h"
#include "report/finding_text.h"
#include "report/gate_state.h"
#include "report/sarif.h"
#include "report/table.h"

typedef struct {
    uint32_t fresh, persisting, resolved;
    uint32_t dispositions[DISPOSITION_COUNT]; // of the first two
} Tally;

// Of one rule, or with NULL of all.
static Tally tally_of(const Gate *gate, const char *rule) {
    Tally tally = {0};
    VEC_EACH (review, gate->reviews) {
        if (review->is_hidden || (rule && !g_str_equal(rule, review->finding->rule->id)))
            continue;
        ++*(review->is_new ? &tally.fresh : &tally.persisting);
        tally.dispositions[review->disposition]++;
    }
    VEC_EACH (entry, gate->resolved)
        tally.resolved += !rule || g_str_equal(rule, entry->rule);
    return tally;
}

static uint32_t present(const Tally *tally) {
    return tally->fresh + tally->persisting;
}

static uint32_t reviewed(const Tally *tally) {
    return present(tally) - tally->dispositions[DISPOSITION_UNREVIEWED];
}

// What fails the gate is always shown.
static bool is_shown(const Gate *gate, const Review *review, GateShow usual) {
    GateShow show = gate->show ? gate->show : usual;
    return !review->is_hidden &&
           (review->is_new || show == SHOW_ALL ||
            (show == SHOW_OPEN && !disposition_dismisses(review->disposition)) ||
            (gate->options.needs_reasons && review->disposition == DISPOSITION_UNREVIEWED));
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// From the working folder if it is under that, as a finding's is.
static char *shown_path(const char *path) {
    g_autofree char *real = realpath(".", NULL),
                    *here = g_build_filename(real ? real : "", "/", NULL);
    return g_strdup(path + (g_str_has_prefix(path, here) ? strlen(here) : 0));
}

static void write_review(GString *out, const Review *review, bool colour) {
    finding_text(out, review->finding, colour);
    if (!review->is_new || review->entry) {
        g_string_append_printf(out, "  %s, %s%s", review->is_new ? "back again" : "persisting",
                               disposition_names[review->disposition], *review->reason ? ": " : "");
        escape_terminal(out, review->reason);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
}

static void write_resolved(GString *out, const BaselineEntry *entry) {
    g_autofree char *path = shown_path(entry->file);
    g_autofree char *line =
        g_strdup_printf("%s: resolved: %s%s%s%s [%s]", path, *entry->function ? "in " : "",
                        entry->function, *entry->function ? ": " : "", entry->message, entry->rule);
    escape_terminal(out, line);
    g_string_append_c(out, '\n');
}

static void write_table(GString *out, const Gate *gate, bool colour) {
    enum { STATES = 4, RULE_WIDTH = 22 };
    Column columns[STATES + DISPOSITION_COUNT + 1] = {{"rule", CELL_TEXT, .width = RULE_WIDTH},
                                                      {.key = "new"},
                                                      {.key = "persisting"},
                                                      {.key = "resolved"}};
    for (unsigned i = 1; i < STATES + DISPOSITION_COUNT; i++) {
        const char *key = i < STATES ? columns[i].key : disposition_names[i - STATES];
        columns[i] = (Column){key, CELL_NUMBER, .width = MAX((int)strlen(key), 5)};
    }
    Table table = {out, TABLE_TEXT, colour, .columns = columns};
    table_start(&table);
    VEC_EACH (rule, gate->rules) {
        Tally tally = tally_of(gate, (*rule)->id);
        Cell cells[STATES + DISPOSITION_COUNT] = {{.text = (*rule)->id},
                                                  {.number = tally.fresh},
                                                  {.number = tally.persisting},
                                                  {.number = tally.resolved}};
        for (Disposition each = 0; each < DISPOSITION_COUNT; each++)
            cells[STATES + each].number = tally.dispositions[each];
        if (present(&tally) || tally.resolved)
            table_row(&table, cells);
    }
    g_string_append_c(out, '\n');
}

static uint32_t count_hidden(const Gate *gate) {
    uint32_t count = 0;
    VEC_EACH (review, gate->reviews)
        count += review->is_hidden;
    return count;
}

static void write_verdict(GString *out, const Gate *gate, const Tally *all) {
    g_string_append_printf(out, "%u new, %u persisting, %u resolved", all->fresh, all->persisting,
                           all->resolved);
    if (present(all))
        g_string_append_printf(out, "; %u%% reviewed",
                               (unsigned)(reviewed(all) * 100ULL / present(all)));
    if (present(all) && gate->lines)
        g_string_append_printf(out, "; %.2f for each 1,000 lines",
                               present(all) * 1000.0 / (double)gate->lines);
    g_string_append_c(out, '\n');
    if (gate->unchecked)
        g_string_append_printf(out, "%u of the baseline's findings could not be looked for\n",
                               gate->unchecked);
    if (!gate_fails(gate))
        g_string_append(out, gate_has_failed_units(gate) ? "The gate passes, in what was checked\n"
                                                         : "The gate passes\n");
    else if (all->fresh > gate->options.max_new_findings && !gate->options.updates)
        g_string_append_printf(out, "The gate fails: %u new finding%s, and %u may pass\n",
                               all->fresh, plural(all->fresh), gate->options.max_new_findings);
    else
        g_string_append_printf(out, "The gate fails: no reason is given for %u finding%s\n",
                               present(all) - reviewed(all), plural(present(all) - reviewed(all)));
}

void gate_text(const Gate *gate, GString *out, bool colour) {
    Tally all = tally_of(gate, NULL);
    uint32_t unfinished = 0, hidden = count_hidden(gate);
    bool is_gated = gate->options.baseline || gate->options.max_new_findings || all.persisting;
    VEC_EACH (review, gate->reviews)
        if (is_shown(gate, review, SHOW_NEW))
            write_review(out, review, colour);
    VEC_EACH (entry, gate->resolved)
        write_resolved(out, entry);
    g_string_append(out, gate->resolved.count ? "\n" : "");
    if (is_gated && (present(&all) || all.resolved))
        write_table(out, gate, colour);
    VEC_EACH (unit, gate->units)
        unfinished += unit->cause != NULL;
    g_string_append_printf(out, "%u finding%s in %u file%s", present(&all), plural(present(&all)),
                           gate->units.count, plural(gate->units.count));
    if (unfinished)
        g_string_append_printf(out, ", of which %u could not be scanned whole", unfinished);
    g_string_append_printf(out, hidden ? "; %u more left out by the options\n" : "\n", hidden);
    if (is_gated)
        write_verdict(out, gate, &all);
}

static json_t *review_json(const char *state, Disposition disposition, const char *reason) {
    return json_pack("{ss ss so}", "state", state, "disposition", disposition_names[disposition],
                     "reason", text_new(*reason ? reason : NULL));
}

static json_t *reviewed_json(const Review *review) {
    json_t *object = finding_json(review->finding);
    json_object_set_new(
        object, "review",
        review_json(review->is_new ? "new" : "persisting", review->disposition, review->reason));
    return object;
}

// Only the baseline remembers it, so it has no line and no trace.
static json_t *resolved_json(const Gate *gate, const BaselineEntry *entry) {
    const FindingRule *rule = gate_rule(gate, entry->rule);
    g_autofree char *path = shown_path(entry->file);
    Place place = {path, .function = *entry->function ? entry->function : NULL};
    Finding finding = finding_of(rule, *entry->message ? entry->message : rule->title);
    finding.locations = (Places){&place, 1, 1};
    finding.fingerprint = entry->fingerprint;
    json_t *object = finding_json(&finding);
    json_object_set_new(object, "review",
                        review_json("resolved", entry->disposition, entry->reason));
    return object;
}

static json_t *tally_json(const Gate *gate, const Tally *tally) {
    json_t *dispositions = json_object(), *object = json_object();
    for (Disposition each = 0; each < DISPOSITION_COUNT; each++)
        set_number(dispositions, disposition_names[each], tally->dispositions[each]);
    set_number(object, "new", tally->fresh);
    set_number(object, "persisting", tally->persisting);
    set_number(object, "resolved", tally->resolved);
    json_object_set_new(object, "dispositions", dispositions);
    json_object_set_new(object, "review_coverage",
                        present(tally) ? json_real((double)reviewed(tally) / present(tally))
                                       : json_null());
    json_object_set_new(object, "per_1000_lines",
                        gate->lines ? json_real(present(tally) * 1000.0 / (double)gate->lines)
                                    : json_null());
    return object;
}

static json_t *verdict_json(const Gate *gate) {
    Tally all = tally_of(gate, NULL);
    json_t *rules = json_object();
    VEC_EACH (rule, gate->rules) {
        Tally tally = tally_of(gate, (*rule)->id);
        if (present(&tally) || tally.resolved)
            json_object_set_new(rules, (*rule)->id, tally_json(gate, &tally));
    }
    return json_pack("{sb so sI sI sI sI so so}", "passed", !gate_fails(gate), "baseline",
                     text_new(gate->options.baseline), "max_new_findings",
                     (json_int_t)gate->options.max_new_findings, "lines", (json_int_t)gate->lines,
                     "left_out", (json_int_t)count_hidden(gate), "unchecked",
                     (json_int_t)gate->unchecked, "total", tally_json(gate, &all), "rules", rules);
}

void gate_json_lines(const Gate *gate, GString *out) {
    VEC_EACH (review, gate->reviews) {
        if (!is_shown(gate, review, SHOW_ALL))
            continue;
        json_t *object = reviewed_json(review);
        set_number(object, "schema_version", 1);
        escape_json_append(out, object);
        g_string_append_c(out, '\n');
    }
}

void gate_json(const Gate *gate, GString *out, json_t *summary) {
    json_t *verdict = verdict_json(gate), *resolved = get_or_make(verdict, "resolved", json_array);
    json_object_set_new(summary, "gate", verdict);
    json_t *findings = get_or_make(summary, "findings", json_array);
    VEC_EACH (review, gate->reviews)
        if (is_shown(gate, review, SHOW_ALL))
            json_array_append_new(findings, reviewed_json(review));
    VEC_EACH (entry, gate->resolved)
        json_array_append_new(resolved, resolved_json(gate, entry));
    escape_json_append(out, summary);
    g_string_append_c(out, '\n');
}

// Takes the finding. SARIF wants these members in every result or in none.
static void add_result(const Gate *gate, Sarif *sarif, json_t *finding, const char *state,
                       Disposition disposition, const char *reason) {
    json_t *result = sarif_add_json(sarif, finding, ".");
    json_t *suppressions = get_or_make(result, "suppressions", json_array);
    if (disposition_dismisses(disposition))
        json_array_append_new(
            suppressions, json_pack("{ss ss so}", "kind",
                                    disposition == DISPOSITION_IGNORED ? "inSource" : "external",
                                    "status", "accepted", "justification", text_new(reason)));
    if (gate->options.baseline)
        set_text(result, "baselineState", state);
    json_decref(finding);
}

void gate_sarif(const Gate *gate, GString *out, json_t *summary) {
    Sarif *sarif = sarif_new(gate->command);
    VEC_EACH (rule, gate->rules)
        sarif_add_rule(sarif, *rule);
    VEC_EACH (review, gate->reviews)
        if (is_shown(gate, review, SHOW_ALL))
            add_result(gate, sarif, reviewed_json(review), review->is_new ? "new" : "unchanged",
                       review->disposition, review->reason);
    VEC_EACH (entry, gate->resolved)
        if (gate->show == SHOW_USUAL || gate->show == SHOW_ALL)
            add_result(gate, sarif, resolved_json(gate, entry), "absent", entry->disposition,
                       entry->reason);
    VEC_EACH (unit, gate->units)
        if (unit->cause)
            sarif_add_failure(sarif, unit->path, unit->cause);
    json_object_del(summary, "units");
    json_object_set_new(summary, "gate", verdict_json(gate));
    sarif_finish(sarif, summary, out);
}

// Another command may have a use for it, or a unit that failed.
static bool is_needless(const Gate *gate, const GateFile *file, const Suppression *comment) {
    bool is_ours = !comment->is_used && file->is_checked && !gate_has_failed_units(gate);
    VEC_EACH (name, comment->rules)
        is_ours = is_ours && gate_rule(gate, *name);
    return is_ours;
}

void gate_remarks(const Gate *gate, GString *out) {
    VEC_EACH (file, gate->files) {
        VEC_EACH (comment, (*file)->suppressions) {
            bool is_whole = comment->rules.count && *comment->reason;
            if (is_whole && !is_needless(gate, *file, comment))
                continue;
            escape_terminal(out, (*file)->path);
            g_string_append_printf(out, ":%u: this comment hides nothing%s\n", comment->line,
                                   is_whole ? "" : "; write `assay-ignore RULE: REASON`");
        }
    }
    if (!gate->options.updates)
        return;
    escape_terminal(out, gate->options.baseline);
    g_string_append_printf(out, ": %u added, %u removed\n", gate->added, gate->removed);
}
