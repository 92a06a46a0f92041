// The rules, and what they find as findings in the order of the report.
#include "quality/quality.h"

#include <stdlib.h>

enum { LONGEST_CODE = 400 };

#define RULE(id, group, severity, confidence, limit, cwe, title, help)                             \
    { {id, group, SEVERITY_##severity, CONFIDENCE_##confidence, title, help, NULL, {cwe}}, limit }

const AspectRule aspect_rules[ASPECT_COUNT] = {
    [ASPECT_USE_AFTER_MOVE] =
        RULE("use-after-move", "moves", HIGH, HIGH, 0, 672, "An object is used after it is moved",
             "Use it before the move, copy it instead, or give it a new value first."),
    [ASPECT_UNUSED] =
        RULE("unused-function", "unused", LOW, HIGH, 0, 561, "A function is never used",
             "Delete it. If other projects call it, name its header with --public."),
    [ASPECT_EXACT_CLONE] =
        RULE("exact-clone", "clones", LOW, SURE, 60, 1041, "Code is written twice",
             "Move it into one function, and call that from each place."),
    [ASPECT_RENAMED_CLONE] = RULE("renamed-clone", "clones", LOW, HIGH, 60, 1041,
                                  "Code is written twice, with other names or values",
                                  "Move it into one function, and pass what differs as arguments."),
    [ASPECT_LENGTH] = RULE("function-length", "debt", LOW, SURE, 100, 1120, "A function is long",
                           "Split it into steps that have names."),
    [ASPECT_NESTING] = RULE("deep-nesting", "debt", LOW, SURE, 5, 1124, "Statements nest deeply",
                            "Return early, or make the inner part a function."),
    [ASPECT_COMPLEXITY] =
        RULE("complexity", "debt", LOW, SURE, 25, 1121, "A function has many branches",
             "Split it, or turn its cases into a table."),
    [ASPECT_PARAMETERS] =
        RULE("many-parameters", "debt", LOW, SURE, 7, 1064, "A function has many parameters",
             "Pass those that belong together as one struct."),
    [ASPECT_FILE_LENGTH] = RULE("file-length", "debt", LOW, SURE, 1000, 1080, "A file is long",
                                "Split it by subject."),
};

static uint32_t aspects_named(const char *name) {
    uint32_t aspects = 0;
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (g_str_equal(name, "all") || g_str_equal(name, aspect_rules[aspect].finding.id) ||
            g_str_equal(name, aspect_rules[aspect].finding.category))
            aspects |= 1U << aspect;
    return aspects;
}

bool aspects_choose(const char *text, uint32_t *aspects, GError **error) {
    g_auto(GStrv) names = g_strsplit(text ? text : "all", ",", -1);
    *aspects = *names && *g_strstrip(*names) == '-' ? aspects_named("all") : 0;
    for (char **each = names; *each; each++) {
        bool removes = *g_strstrip(*each) == '-';
        uint32_t named = aspects_named(*each + removes);
        if (!named)
            return error_set(error, "'%s' is no rule or group; `assay quality --list` shows them",
                             *each + removes);
        *aspects = removes ? *aspects & ~named : *aspects | named;
    }
    return *aspects || error_set(error, "--detectors leaves no rule to look for");
}

Place place_in(Quality *quality, const CodeFile *file, uint32_t offset, const char *function) {
    offset = MIN(offset, file->size);
    uint32_t next = tokens_find(file->tokens, offset + 1);
    const Token *token = next ? &file->tokens.at[next - 1] : &(Token){.line = 1};
    Place place = {file->path, token->line, .function = function && *function ? function : NULL};
    for (uint32_t i = token->offset; i < offset; i++)
        place.line += file->text[i] == '\n';
    const char *before = memrchr(file->text, '\n', offset);
    const char *start =
        before ? before + 1 : file->text + (g_str_has_prefix(file->text, "\xef\xbb\xbf") ? 3 : 0);
    place.column = (uint32_t)MAX(file->text + offset - start, 0) + 1;
    place.code = arena_printf(&quality->arena, "%.*s",
                              (int)MIN(strcspn(start, "\r\n"), LONGEST_CODE), start);
    return place;
}

Verdict *verdict_add(Quality *quality, Aspect aspect, Place place, const char *message,
                     const char *identity) {
    Arena *arena = &quality->arena;
    Verdict verdict = {finding_of(&aspect_rules[aspect].finding, message), aspect,
                       .limit = quality->options.limits[aspect]};
    g_autofree char *name = g_path_get_basename(place.file);
    VEC_PUSH(arena, verdict.finding.locations, place);
    verdict.finding.fingerprint = finding_fingerprint(
        arena, verdict.finding.rule,
        (const char *[]){name, place.function ? place.function : "", identity, NULL});
    VEC_PUSH(arena, quality->verdicts, verdict);
    return &quality->verdicts.at[quality->verdicts.count - 1];
}

void moves_report(Quality *quality) {
    Arena *arena = &quality->arena;
    VEC_EACH (moved, quality->moves) {
        uint32_t traits = moved->facts.traits;
        if (!moved->use_file->is_judged)
            continue;
        const char *message = arena_printf(
            arena, "'%s' is %s after it was moved%s", moved->variable,
            traits & MOVE_AGAIN ? "moved again" : "used",
            traits & MOVE_UNORDERED ? ", if the compiler computes the arguments in another order"
            : traits & MOVE_IN_LOOP ? ", in an earlier round of the loop"
                                    : "");
        Place use = place_in(quality, moved->use_file, moved->facts.use.offset, moved->function);
        Place move = place_in(quality, moved->move_file, moved->facts.move.offset, moved->function);
        Verdict *verdict =
            verdict_add(quality, ASPECT_USE_AFTER_MOVE, use, message, moved->variable);
        move.note = "it is moved here";
        use.note = message;
        VEC_PUSH(arena, verdict->finding.trace, move);
        VEC_PUSH(arena, verdict->finding.trace, use);
    }
}

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_place(const Place *a, const Place *b) {
    int order = strcmp(a->file, b->file);
    order = order ? order : compare(a->line, b->line);
    return order ? order : compare(a->column, b->column);
}

static int by_rule_and_place(const void *left, const void *right) {
    const Verdict *a = left, *b = right;
    int order = compare(a->aspect, b->aspect);
    order = order ? order : by_place(a->finding.locations.at, b->finding.locations.at);
    order = order ? order : strcmp(a->finding.fingerprint, b->finding.fingerprint);
    if (!order && a->finding.trace.count)
        order = by_place(a->finding.trace.at, b->finding.trace.at);
    return order ? order : strcmp(a->finding.message, b->finding.message);
}

// Exact and renamed clones are ranked together.
static int by_rank(const void *left, const void *right) {
    const Verdict *a = left, *b = right;
    int order = a->lines && b->lines ? 0 : compare(a->aspect, b->aspect);
    order = order ? order : compare(b->weight, a->weight);
    return order ? order : by_rule_and_place(a, b);
}

static json_t *details_of(const void *context) {
    const Verdict *verdict = context;
    if (verdict->lines)
        return json_pack("{s{si si si sI}}", "clone", "tokens", verdict->value, "lines",
                         verdict->lines, "copies", verdict->finding.locations.count,
                         "repeated_tokens", (json_int_t)verdict->weight);
    return verdict->limit ? json_pack("{s{si si}}", "measure", "value", verdict->value, "limit",
                                      verdict->limit)
                          : json_object();
}

// Each unit that includes a header reports its moves, and several moves may lead to one use.
static void drop_repeats(Quality *quality) {
    uint32_t count = 0;
    VEC_EACH (verdict, quality->verdicts) {
        const Finding *last = count ? &quality->verdicts.at[count - 1].finding : NULL;
        if (!last || strcmp(last->fingerprint, verdict->finding.fingerprint) != 0 ||
            by_place(last->locations.at, verdict->finding.locations.at))
            quality->verdicts.at[count++] = *verdict;
    }
    quality->verdicts.count = count;
}

// Equal fingerprints are numbered by place, which changes less often than rank does.
void verdicts_finish(Quality *quality) {
    if (!quality->verdicts.count)
        return;
    qsort(quality->verdicts.at, quality->verdicts.count, sizeof(Verdict), by_rule_and_place);
    drop_repeats(quality);
    VEC_EACH (verdict, quality->verdicts)
        VEC_PUSH(&quality->arena, quality->findings, verdict->finding);
    findings_distinguish(quality->findings, &quality->arena);
    for (uint32_t i = 0; i < quality->verdicts.count; i++)
        quality->verdicts.at[i].finding = quality->findings.at[i];
    qsort(quality->verdicts.at, quality->verdicts.count, sizeof(Verdict), by_rank);
    for (uint32_t i = 0; i < quality->verdicts.count; i++) {
        quality->findings.at[i] = quality->verdicts.at[i].finding;
        quality->findings.at[i].details = details_of;
        quality->findings.at[i].context = &quality->verdicts.at[i];
    }
}
