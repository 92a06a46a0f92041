// Turns faults into findings: each once, in a fixed order, with its code and its fingerprint.
#include "decompile/decompile.h"
#include "report/comments.h"
#include "scan/endings.h"
#include "scan/scan.h"

enum { LONGEST_CODE = 300 };

static Place place_of(Step step) {
    const Unit *unit = step.routine->unit;
    const LineRow *row = unit_line(unit, step.address);
    return (Place){row ? row->file : unit->path,
                   row ? row->line : 0,
                   row ? row->column : 0,
                   .has_address = !unit->is_source,
                   .address = unit->is_source ? 0 : step.address,
                   .function = step.routine->name,
                   .note = step.note};
}

static const char *line_in(const char *text, uint32_t number, Arena *arena) {
    for (; text && number; number--)
        text = strchr(text, '\n') ? strchr(text, '\n') + 1 : NULL;
    return text ? arena_printf(arena, "%.*s", (int)MIN(strcspn(text, "\r\n"), LONGEST_CODE), text)
                : NULL;
}

// `files` keeps their texts.
static const char *source_line(GHashTable *files, const Place *place, Arena *arena) {
    char *text = g_hash_table_lookup(files, place->file);
    if (!g_hash_table_contains(files, place->file)) {
        // A binary's debug data may name any file, so only source is read.
        bool is_code = path_is_source(place->file) || path_is_header(place->file) ||
                       path_language(place->file);
        if (is_code && g_file_test(place->file, G_FILE_TEST_IS_REGULAR))
            g_file_get_contents(place->file, &text, NULL, NULL);
        g_hash_table_insert(files, (char *)place->file, text);
    }
    const char *start = text && g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
    return line_in(start, place->line - 1, arena);
}

// A macro tests a pointer for all its users' sakes, so that says nothing of this one.
static bool is_in_macro(GHashTable *files, Step test, Arena *arena) {
    Place place = test.routine ? place_of(test) : (Place){0};
    const char *code = place.line && place.column ? source_line(files, &place, arena) : NULL;
    return code && place.column <= strlen(code) &&
           g_regex_match_simple("^[A-Z_][A-Z0-9_]+ *\\([^!=?]*$", code + place.column - 1,
                                G_REGEX_RAW, 0);
}

// The line of C that holds the instruction, or else the nearest before it.
static const char *decompiled_line(const CText *c, uint64_t address, Arena *arena) {
    const CLine *best = NULL;
    VEC_EACH (line, c->lines)
        if (line->address <= address && (!best || line->address > best->address))
            best = line;
    const char *code = best ? line_in(c->text, best->line, arena) : NULL;
    return code ? code + strspn(code, " ") : NULL;
}

static void add_decompiled(Scan *scan, const Unit *unit, uint32_t first, unsigned jobs) {
    g_autofree bool *selected = g_new0(bool, unit->routines.count + 1);
    Decompilation *made = NULL;
    for (unsigned pass = 0; pass < 2; pass++) {
        bool is_needed = false;
        for (uint32_t i = first; i < scan->results.count; i++) {
            Result *result = &scan->results.at[i];
            for (uint32_t j = 0; j <= result->fault->trace.count; j++) {
                Step step = j ? result->fault->trace.at[j - 1] : result->fault->at;
                Place *place = j ? &result->finding.trace.at[j - 1] : result->finding.locations.at;
                if (step.routine->unit != unit || place->line)
                    continue;
                ptrdiff_t function = step.routine - unit->routines.at;
                is_needed = selected[function] = true;
                if (made && !made->functions[function].failure)
                    place->code =
                        decompiled_line(&made->functions[function].c, step.address, &scan->arena);
            }
        }
        if (!is_needed)
            return;
        made = made ? made
                    : decompile(unit->program,
                                &(DecompileOptions){jobs, selected, .dump = STAGE_DECODE});
    }
    decompilation_free(made);
}

Result *results_add(Scan *scan, Rule rule, const char *message, Place place, bool is_source,
                    const char *finder) {
    Result result = {finding_of(&scan_rules[rule].finding, message), rule, .is_source = is_source,
                     .finder = finder};
    VEC_PUSH(&scan->arena, result.finding.locations, place);
    VEC_PUSH(&scan->arena, scan->results, result);
    return &scan->results.at[scan->results.count - 1];
}

void results_add_faults(Scan *scan, Faults faults, unsigned jobs) {
    uint32_t first = scan->results.count;
    g_autoptr(GHashTable) keys = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    VEC_EACH (fault, faults) {
        if (is_in_macro(files, fault->test, &scan->arena))
            continue;
        uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(keys, &fault->key));
        if (known) {
            VEC_PUSH(&scan->arena, scan->results.at[known - 1].starts, fault->witness.entry);
            continue;
        }
        g_hash_table_insert(keys, &fault->key, GUINT_TO_POINTER(scan->results.count + 1));
        Result *result = results_add(scan, fault->rule, fault->message, place_of(fault->at),
                                     fault->at.routine->unit->is_source, "engine");
        result->fault = fault;
        VEC_PUSH(&scan->arena, result->starts, fault->witness.entry);
        result->level = fault->level;
        result->finding.confidence = fault->doubts ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
        VEC_PUSH(&scan->arena, result->finding.units, fault->at.routine->unit->path);
        if (fault->witness.entry)
            VEC_PUSH(&scan->arena, result->finding.units, fault->witness.entry->unit->path);
        VEC_EACH (step, fault->trace) {
            VEC_PUSH(&scan->arena, result->finding.trace, place_of(*step));
            VEC_PUSH(&scan->arena, result->finding.units, step->routine->unit->path);
        }
    }
    VEC_EACH (report, scan->units)
        if (report->unit && report->unit->program)
            add_decompiled(scan, report->unit, first, jobs);
}

// The function whose code is nearest that line, as the compiler may have left the line none.
static const char *function_at(const Unit *unit, const Warning *warning) {
    const LineRow *best = NULL;
    const Routine *holder = NULL;
    VEC_EACH (row, unit->lines)
        if (row->file && row->line <= warning->line && (!best || row->line > best->line) &&
            g_str_equal(row->file, warning->file))
            best = row;
    VEC_EACH (routine, unit->routines)
        holder = best && routine->address <= best->address ? routine : holder;
    // A generic function may have no code at all.
    if (warning->is_from_text &&
        !(holder && warning->function && g_str_has_suffix(holder->name, warning->function)))
        return warning->function;
    return holder ? holder->name : NULL;
}

void results_add_warnings(Scan *scan, const UnitReport *report) {
    VEC_EACH (warning, report->warnings) {
        if (!report->unit || !(scan->profile.rules & rule_bit(warning->rule)))
            continue;
        Place place = {warning->file, warning->line, warning->column,
                       .function = function_at(report->unit, warning)};
        Result *result = results_add(scan, warning->rule, warning->message, place, true,
                                     warning->is_from_text ? "text" : "compiler");
        VEC_PUSH(&scan->arena, result->finding.units, report->path);
    }
}

static const Place *main_place(const Result *result) {
    return result->finding.locations.at;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// Of those at one place, the one that is kept comes first.
static int by_place(const void *left, const void *right) {
    const Result *a = left, *b = right;
    const Place *first = main_place(a), *second = main_place(b);
    int orders[] = {strcmp(first->file, second->file),
                    COMPARE(first->line, second->line),
                    COMPARE(b->is_source, a->is_source),
                    COMPARE(!a->fault, !b->fault),
                    COMPARE(first->address, second->address),
                    COMPARE(first->column, second->column),
                    COMPARE(a->rule, b->rule),
                    COMPARE(b->finding.confidence, a->finding.confidence),
                    COMPARE(a->level, b->level),
                    COMPARE(a->finding.trace.count, b->finding.trace.count),
                    strcmp(a->finding.message, b->finding.message),
                    COMPARE(a->fault ? a->fault->key : 0, b->fault ? b->fault->key : 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static bool is_same_line(const Place *a, const Place *b) {
    return a->line == b->line && (a->line || a->address == b->address) &&
           g_str_equal(a->file, b->file);
}

static bool is_same_kind(const Result *a, const Result *b) {
    const char *group = a->finding.rule->category;
    return a->rule == b->rule || (g_str_equal(group, b->finding.rule->category) &&
                                  (g_str_equal(group, "null") ||
                                   (a->rule == RULE_OVERFLOW && b->rule == RULE_UNDERFLOW)));
}

static bool has_same_origin(const Result *a, const Result *b) {
    if (!a->fault || !b->fault || !a->fault->origin.routine || !b->fault->origin.routine)
        return true;
    Place first = place_of(a->fault->origin), second = place_of(b->fault->origin);
    return is_same_line(&first, &second);
}

// gcc returns NULL in place of a local's address, and warns.
static bool follows_from_warning(const Scan *scan, const Result *result) {
    for (uint32_t i = 0; result->rule == RULE_NULL && i < scan->results.count; i++)
        VEC_EACH (step, result->finding.trace)
            if (scan->results.at[i].rule == RULE_USE_AFTER_RETURN &&
                is_same_line(step, main_place(&scan->results.at[i])))
                return true;
    return false;
}

static void drop_repeats(Scan *scan) {
    VEC(Result) kept = {0};
    VEC_EACH (result, scan->results) {
        bool is_repeat = follows_from_warning(scan, result);
        for (uint32_t i = kept.count;
             i-- > 0 && is_same_line(main_place(&kept.at[i]), main_place(result));) {
            if (kept.at[i].is_source != result->is_source || !is_same_kind(&kept.at[i], result) ||
                !has_same_origin(&kept.at[i], result))
                continue;
            is_repeat = true;
            VEC_EACH (start, result->starts)
                VEC_PUSH(&scan->arena, kept.at[i].starts, *start);
        }
        if (!is_repeat)
            VEC_PUSH(&scan->arena, kept, *result);
    }
    scan->results.at = kept.at;
    scan->results.count = kept.count;
}

static bool is_same_file(const char *a, const char *b) {
    return g_str_equal(strrchr(a, '/') ? strrchr(a, '/') + 1 : a,
                       strrchr(b, '/') ? strrchr(b, '/') + 1 : b);
}

// By the best that the binary has to go on: lines, then names, then only the rule.
static bool may_be_same(const Result *source, const Result *binary) {
    const Place *first = main_place(source), *second = main_place(binary);
    if (!source->is_source || binary->is_source || source->other || !is_same_kind(source, binary))
        return false;
    if (second->line)
        return first->line == second->line && is_same_file(first->file, second->file);
    if (!binary->fault || !source->fault)
        return !binary->fault && !source->fault;
    if (binary->fault->at.routine->has_name)
        return g_strcmp0(first->function, second->function) == 0;
    // The first word of a message is the library function, if there is one.
    size_t length = strcspn(binary->finding.message, " ");
    return source->fault->at.routine->is_main == binary->fault->at.routine->is_main &&
           (strncmp(source->finding.message, binary->finding.message, length) == 0 ||
            source->rule > RULE_UNDERREAD);
}

// Two are joined only if neither could be another's twin, or if a line says so.
static void join_backends(Scan *scan) {
    uint32_t kept = 0;
    bool *is_joined = ARENA_NEW(&scan->arena, bool, scan->results.count);
    for (uint32_t i = 0; i < scan->results.count; i++) {
        const Result *binary = &scan->results.at[i];
        Result *twin = NULL;
        unsigned candidates = 0;
        VEC_EACH (source, scan->results)
            if (may_be_same(source, binary) && !candidates++)
                twin = source;
        VEC_EACH (rival, scan->results)
            candidates += twin && rival != binary && may_be_same(twin, rival) &&
                          g_str_equal(main_place(rival)->file, main_place(binary)->file);
        is_joined[i] = twin && (candidates == 1 || main_place(binary)->line);
        if (is_joined[i]) {
            twin->other = arena_copy(&scan->arena, binary, sizeof *binary);
            VEC_PUSH(&scan->arena, twin->finding.locations, *main_place(binary));
        }
    }
    for (uint32_t i = 0; i < scan->results.count; i++)
        if (!is_joined[i])
            scan->results.at[kept++] = scan->results.at[i];
    scan->results.count = kept;
}

// Another finding's trace may pass through the line of a credential.
static bool shows_secret(const Scan *scan, const Indices *secrets, const Place *place) {
    VEC_EACH (index, *secrets)
        if (is_same_line(main_place(&scan->results.at[*index]), place))
            return true;
    return false;
}

static void add_code(Scan *scan, GHashTable *files, Place *place, bool is_secret) {
    if (place->line || is_secret)
        place->code = is_secret ? NULL : source_line(files, place, &scan->arena);
}

// It leaves out lines, addresses, spaces and a comment that hides it, so that it outlasts such
// edits.
static const char *fingerprint_of(const Result *result, Arena *arena) {
    const Place *place = main_place(result);
    const Fault *fault = result->fault;
    g_autoptr(GString) code = g_string_new(NULL);
    const char *line = place->line && place->code ? place->code : "";
    for (size_t i = 0, length = comments_code_length(line); i < length; i++)
        if (!g_ascii_isspace(line[i]))
            g_string_append_c(code, line[i]);
    bool is_named = place->function && (!fault || fault->at.routine->has_name);
    const Routine *origin = fault ? fault->origin.routine : NULL;
    g_autofree char *name = g_path_get_basename(place->file);
    return finding_fingerprint(
        arena, result->finding.rule,
        (const char *[]){name, is_named ? place->function : "",
                         fault ? fault->subject : result->finding.message, code->str,
                         origin && origin->has_name ? origin->name : "", NULL});
}

void results_finish(Scan *scan) {
    Arena *arena = &scan->arena;
    VEC_SORT(scan->results, by_place);
    drop_repeats(scan);
    if (scan->mode == MODE_HYBRID)
        join_backends(scan);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Findings findings = {0};
    Indices secrets = {0};
    for (uint32_t i = 0; i < scan->results.count; i++)
        if (scan->results.at[i].rule == RULE_CREDENTIAL)
            VEC_PUSH(arena, secrets, i);
    VEC_EACH (result, scan->results) {
        Finding *finding = &result->finding;
        bool is_secret = result->rule == RULE_CREDENTIAL;
        Place last = *main_place(result);
        last.note = finding->message;
        if (!result->fault || !result->fault->is_late)
            VEC_PUSH(arena, finding->trace, last);
        VEC_EACH (place, finding->locations)
            add_code(scan, files, place, is_secret || shows_secret(scan, &secrets, place));
        VEC_EACH (place, finding->trace)
            add_code(scan, files, place, is_secret || shows_secret(scan, &secrets, place));
        finding->fingerprint = fingerprint_of(result, arena);
        finding->details = result_details;
        finding->context = result;
        result_describe(result, arena);
        VEC_PUSH(arena, findings, *finding);
    }
    findings_distinguish(findings, arena);
    for (uint32_t i = 0; i < findings.count; i++)
        scan->results.at[i].finding.fingerprint = findings.at[i].fingerprint;
}
