// Scans each build in turn, and keeps for each finding and function the best that any build shows.
// The others' findings join the default build's scan, which alone has the binaries.
#include "base/text.h"
#include "scan/reach/graph.h"

// What one build shows of a piece of code, from the most alive to the least.
typedef enum {
    RANK_PRODUCTION,
    RANK_UNKNOWN,
    RANK_VARIANT,
    RANK_PERHAPS_VARIANT,
    RANK_TEST,
    RANK_SHUT,
    RANK_UNREACHED,
    RANK_UNSEEN
} Rank;

typedef struct {
    Place place; // that decides its label
    Reach reach;
    Rank rank;
    bool is_in_default;
    const char *prefix; // of its reason
    bool is_function;
} Verdict;

typedef struct {
    const char *const *paths;
    const ScanOptions *options;
    const ReachOptions *reach;
    BuildManifest manifest;
    bool has_manifest;
    Scan *scan;             // the default build's
    const Variant *variant; // in hand
    VEC(Verdict) findings;  // by result
    VEC(Verdict) functions;
    GHashTable *known;   // from the key of a finding or a function to 1 + its verdict
    GHashTable *matched; // the entry points that name something
    const char *gap;     // the first reason why some build may lack units
    const char *failure; // the same, if the default build lost one
    Arena arena;
} Survey;

const char *scan_holder(const Scan *scan, const char *symbol, bool exports) {
    if (!scan || !symbol || scan->mode != MODE_HYBRID)
        return NULL;
    VEC_EACH (report, scan->units) {
        const Image *image = report->unit && !report->is_source ? report->unit->image : NULL;
        const ImageSymbol *found =
            image && image->kind != IMAGE_OBJECT ? image_symbol_named(image, symbol) : NULL;
        if (found && !found->imported && (found->exported || !exports))
            return report->path;
    }
    return NULL;
}

static bool is_default(const Survey *s) {
    return s->variant == s->manifest.variants.at;
}

static Rank rank_of(const Survey *s, Grade grade) {
    if (grade <= GRADE_TEST && (grade == GRADE_TEST || s->variant->is_test))
        return RANK_TEST;
    if (grade > GRADE_TEST)
        return grade == GRADE_SHUT ? RANK_SHUT : RANK_UNREACHED;
    return (is_default(s) ? RANK_PRODUCTION : RANK_VARIANT) + (grade == GRADE_DOUBTFUL);
}

// Returns whether this is the best so far.
static bool offer_rank(Survey *s, Verdict *verdict, Rank rank) {
    if (rank >= verdict->rank)
        return false;
    verdict->rank = rank;
    verdict->prefix = "";
    verdict->reach = (Reach){.variant = s->has_manifest ? s->variant->name : NULL,
                             .binary = verdict->reach.binary};
    return true;
}

static bool offer(Survey *s, Verdict *verdict, const Graph *g, Standing standing) {
    if (!standing.node || !offer_rank(s, verdict, rank_of(s, standing.grade)))
        return false;
    graph_explain(g, standing, &verdict->reach, &s->scan->arena);
    if (s->variant->is_test && standing.grade < GRADE_TEST)
        verdict->reach.reason = "only a build for tests leads to it";
    return true;
}

static void corroborate(Verdict *verdict, const Graph *g, Standing standing) {
    if (standing.node && !verdict->reach.binary)
        verdict->reach.binary =
            scan_holder(g->setting.binaries, g->nodes.at[standing.node].entity->name, false);
}

// A fault that needs a caller's help is no more alive than the callers that were seen to give it.
static void judge_result(Survey *s, Verdict *verdict, Graph *g, const Result *result) {
    const Place *place = result->finding.locations.at;
    Standing own = graph_standing(g, place), start = {.grade = GRADE_NONE};
    const Routine *starter = NULL;
    VEC_EACH (each, result->starts) {
        Standing other = graph_function_standing(g, graph_member(g, *each));
        if (!starter || other.grade < start.grade) {
            start = other;
            starter = *each;
        }
    }
    corroborate(verdict, g, own);
    if (!own.node) {
        bool is_test = graph_is_test(g, place->file);
        if (offer_rank(s, verdict, rank_of(s, is_test ? GRADE_TEST : GRADE_DOUBTFUL)))
            verdict->reach.reason = is_test ? "it is test code" : "it lies in no function";
    } else if (!start.node || start.grade <= own.grade) {
        offer(s, verdict, g, own);
    } else if (offer(s, verdict, g, start)) {
        verdict->prefix =
            arena_printf(&s->arena, "the path to the fault starts in %s, and ", starter->name);
        const Member *member = graph_member(g, starter);
        verdict->place = (Place){arena_printf(&s->arena, "%s", member->file), member->line,
                                 .function = arena_printf(&s->arena, "%s", starter->name)};
    }
}

// Returns the verdict's index, which is `count` for a key that is new.
static uint32_t index_for(Survey *s, const char *key, uint32_t count) {
    uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(s->known, key));
    if (!known)
        g_hash_table_insert(s->known, g_strdup(key), GUINT_TO_POINTER(count + 1));
    return known ? known - 1 : count;
}

static void judge_functions(Survey *s, const Graph *g) {
    Arena *arena = &s->scan->arena;
    VEC_EACH (part, g->parts) {
        VEC_EACH (routine, part->unit->routines) {
            const Member *member = graph_member(g, routine);
            if (routine->is_foreign || !member->node)
                continue;
            uint64_t address = part->unit->is_source ? 0 : routine->address;
            g_autofree char *key = g_strdup_printf("%s:%u:%s:%" G_GUINT64_FORMAT, member->file,
                                                   member->line, routine->name, address);
            uint32_t index = index_for(s, key, s->functions.count);
            if (index == s->functions.count)
                VEC_PUSH(&s->arena, s->functions,
                         (Verdict){{arena_printf(arena, "%s", member->file), member->line,
                                    .has_address = address, .address = address,
                                    .function = arena_printf(arena, "%s", routine->name)},
                                   .rank = RANK_UNSEEN,
                                   .is_in_default = is_default(s),
                                   .is_function = true});
            Standing standing = {member->node, .grade = g->nodes.at[member->node].grade};
            offer(s, &s->functions.at[index], g, standing);
            corroborate(&s->functions.at[index], g, standing);
        }
    }
}

// Findings with one fingerprint are numbered in their order, which another build may shift.
static char *key_of(const Result *result) {
    const Place *place = result->finding.locations.at;
    const char *fingerprint = result->finding.fingerprint;
    return g_strdup_printf("%.*s %s:%u", (int)strcspn(fingerprint, ":"), fingerprint, place->file,
                           place->line);
}

// Returns whether the default build's scan took any.
static bool judge_findings(Survey *s, Graph *g, const Scan *own) {
    Scan *scan = s->scan;
    uint32_t earlier = is_default(s) ? 0 : scan->results.count;
    g_autofree bool *is_found = g_new0(bool, earlier + 1);
    for (uint32_t i = 0, count = own->results.count; i < count; i++) {
        const Result *result = &own->results.at[i];
        g_autofree char *key = key_of(result);
        uint32_t index = index_for(s, key, s->findings.count);
        if (index < earlier) {
            is_found[index] = true;
        } else {
            index = s->findings.count;
            VEC_PUSH(&s->arena, s->findings,
                     (Verdict){*result->finding.locations.at, .rank = RANK_UNSEEN,
                               .is_in_default = is_default(s)});
            if (own != scan)
                VEC_PUSH(&scan->arena, scan->results, *result);
        }
        if (result->is_source)
            judge_result(s, &s->findings.at[index], g, result);
    }
    // This build may have a fault that its scan missed.
    for (uint32_t i = 0; i < earlier; i++) {
        Verdict *verdict = &s->findings.at[i];
        if (!is_found[i] && verdict->rank > RANK_TEST)
            offer(s, verdict, g, graph_standing(g, &verdict->place));
    }
    return own != scan && scan->results.count > earlier;
}

static const char *failure_of(Survey *s, const Scan *own) {
    VEC_EACH (report, own->units)
        if (report->is_source && !report->unit)
            return arena_printf(&s->arena, "%s was not scanned", report->path);
    return NULL;
}

static const char *gap_of(Survey *s, const Scan *own) {
    const char *const *exclude = s->options->exclude;
    if (failure_of(s, own))
        return failure_of(s, own);
    if (own->excluded && ((exclude && *exclude) || !*s->variant->exclude))
        return "files were left out of the scan";
    return own->repeated
               ? arena_printf(&s->arena, "%s is also built with other macros", own->repeated)
               : NULL;
}

static void judge_binaries(Survey *s) {
    Scan *scan = s->scan;
    bool lists = s->reach->lists_functions && scan->mode == MODE_BINARY, is_needed = lists;
    VEC_EACH (result, scan->results)
        is_needed |= !result->is_source;
    g_autoptr(Graph) g = is_needed ? graph_new(scan, (Setting){0}) : NULL;
    for (uint32_t i = 0; g && i < scan->results.count; i++)
        if (!scan->results.at[i].is_source)
            judge_result(s, &s->findings.at[i], g, &scan->results.at[i]);
    if (lists)
        judge_functions(s, g);
}

// Adds the units that only this build has, and those that failed in it.
static bool take_units(Survey *s, Scan *own) {
    Scan *scan = s->scan;
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t count = scan->units.count;
    VEC_EACH (report, scan->units)
        g_hash_table_add(paths, (char *)report->path);
    VEC_EACH (report, own->units) {
        if (!report->cause && g_hash_table_contains(paths, report->path))
            continue;
        UnitReport taken = *report;
        if (taken.cause)
            taken.cause =
                arena_printf(&scan->arena, "in the variant %s: %s", s->variant->name, taken.cause);
        VEC_PUSH(&scan->arena, scan->units, taken);
        report->unit = NULL;
    }
    VEC_EACH (database, own->databases)
        VEC_PUSH(&scan->arena, scan->databases, arena_printf(&scan->arena, "%s", *database));
    for (size_t i = 0; i < sizeof own->counts / sizeof(uint64_t); i++)
        ((uint64_t *)&scan->counts)[i] += ((uint64_t *)&own->counts)[i];
    scan->load_seconds += own->load_seconds;
    scan->explore_seconds += own->explore_seconds;
    return scan->units.count > count;
}

static const char *const *joined(Arena *arena, const char *const *first,
                                 const char *const *second) {
    Words words = {0};
    for (unsigned i = 0; i < 2; i++)
        for (const char *const *each = i ? second : first; each && *each; each++)
            VEC_PUSH(arena, words, *each);
    VEC_PUSH(arena, words, NULL);
    return words.at;
}

static Scan *run_variant(Survey *s, GError **error) {
    const Variant *variant = s->variant;
    ScanOptions options = *s->options;
    options.flags = joined(&s->arena, options.flags, variant->flags);
    options.exclude = joined(&s->arena, options.exclude, variant->exclude);
    options.mode = is_default(s) ? options.mode : MODE_SOURCE;
    Scan *own = scan_run(
        joined(&s->arena, variant->inputs, is_default(s) || !variant->inputs ? s->paths : NULL),
        &options, error);
    if (!own && s->has_manifest)
        g_prefix_error(error, "%s: the variant %s: ", s->manifest.path, variant->name);
    if (own && s->has_manifest && own->mode == MODE_BINARY) {
        error_set(error, "%s: is about source, and none is scanned", s->manifest.path);
        g_clear_pointer(&own, scan_free);
    }
    return own;
}

static bool survey_variant(Survey *s, GError **error) {
    Scan *own = run_variant(s, error);
    if (!own)
        return false;
    // Labels need the whole program, so the merge gives them.
    if (shard_is_made(s->options->shards)) {
        scan_free(s->scan);
        s->scan = own;
        return true;
    }
    s->scan = is_default(s) ? own : s->scan;
    s->failure = is_default(s) ? failure_of(s, own) : s->failure;
    const char *gap = gap_of(s, own);
    s->gap = s->gap ? s->gap : gap;
    if (!s->has_manifest && !own->results.count && !s->reach->lists_functions)
        return true;
    g_autoptr(Graph) g = graph_new(own, (Setting){s->has_manifest ? &s->manifest : NULL, s->scan,
                                                  gap, s->matched, .is_source = true});
    bool is_kept = judge_findings(s, g, own);
    if (s->reach->lists_functions)
        judge_functions(s, g);
    if (is_default(s)) {
        judge_binaries(s);
    } else if (take_units(s, own) || is_kept) {
        own->next = s->scan->next;
        s->scan->next = own;
    } else {
        scan_free(own);
    }
    return true;
}

static ReachLabel label_of(const Survey *s, const Verdict *verdict, const char **more) {
    static const ReachLabel plain[] = {LABEL_PRODUCTION, LABEL_UNKNOWN, LABEL_INACTIVE,
                                       LABEL_INACTIVE, LABEL_TEST};
    *more = NULL;
    if (verdict->rank == RANK_TEST || (verdict->is_in_default && verdict->rank < RANK_TEST))
        return plain[verdict->rank];
    if (!verdict->is_in_default && s->failure)
        *more = s->failure;
    else if (!verdict->is_in_default && verdict->reach.binary && verdict->is_function)
        *more = "the default variant does not compile it, yet a scanned binary has it";
    if (*more)
        return LABEL_UNKNOWN;
    if (verdict->rank < RANK_TEST)
        return LABEL_INACTIVE;
    if (s->manifest.is_complete && !s->gap)
        return LABEL_INFEASIBLE;
    if (!verdict->is_in_default || verdict->rank == RANK_SHUT)
        return LABEL_INACTIVE;
    *more = s->manifest.is_complete ? s->gap : "no manifest says that these are all the builds";
    return LABEL_UNKNOWN;
}

static Reach settle(Survey *s, const Verdict *verdict) {
    Arena *arena = &s->scan->arena;
    Reach reach = verdict->reach;
    const char *more;
    reach.label = label_of(s, verdict, &more);
    reach.variant = reach.variant ? arena_printf(arena, "%s", reach.variant) : NULL;
    g_autoptr(GString) reason = g_string_new(NULL);
    bool is_variant = verdict->rank == RANK_VARIANT || verdict->rank == RANK_PERHAPS_VARIANT;
    if (!verdict->is_in_default && verdict->rank != RANK_TEST)
        g_string_printf(reason, "the variant %s %s it and the default does not; there, ",
                        reach.variant, verdict->is_function ? "compiles" : "has");
    else if (is_variant)
        g_string_printf(reason, "the default variant does not lead to it; in %s, ", reach.variant);
    g_string_append_printf(reason, "%s%s", verdict->prefix, reach.reason);
    if (more)
        g_string_append_printf(reason, ", but %s", more);
    reach.reason = arena_printf(arena, "%s", reason->str);
    return reach;
}

static int by_place(const Place *a, const Place *b) {
    int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static int by_result(const void *left, const void *right, void *unused) {
    (void)unused;
    return by_place(((const Result *)left)->finding.locations.at,
                    ((const Result *)right)->finding.locations.at);
}

static int by_function(const void *left, const void *right, void *unused) {
    (void)unused;
    return by_place(&((const ReachFunction *)left)->place, &((const ReachFunction *)right)->place);
}

static void finish(Survey *s, unsigned labels) {
    Scan *scan = s->scan;
    Arena *arena = &scan->arena;
    g_autoptr(GHashTable) fingerprints = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < scan->results.count; i++) {
        Result *result = &scan->results.at[i];
        Finding *finding = &result->finding;
        Reach reach = settle(s, &s->findings.at[i]);
        result->reach = arena_copy(arena, &reach, sizeof reach);
        reach_describe(&reach, finding, arena);
        finding->is_hidden = !(labels & 1U << reach.label);
        // Those of the default build keep the fingerprints that they have without a manifest.
        const char *own = finding->fingerprint;
        for (unsigned n = 2; !g_hash_table_add(fingerprints, (char *)finding->fingerprint); n++)
            finding->fingerprint = arena_printf(arena, "%.*s:%u", (int)strcspn(own, ":"), own, n);
    }
    g_qsort_with_data(scan->results.at, (int)scan->results.count, sizeof(Result), by_result, NULL);
    VEC_EACH (result, scan->results)
        result->finding.context = result;
    VEC_EACH (verdict, s->functions) {
        ReachFunction function = {verdict->place, settle(s, verdict)};
        if (labels & 1U << function.reach.label)
            VEC_PUSH(arena, scan->functions, function);
    }
    g_qsort_with_data(scan->functions.at, (int)scan->functions.count, sizeof(ReachFunction),
                      by_function, NULL);
    scan->lists_functions = s->reach->lists_functions;
    scan->is_complete = s->manifest.is_complete && !s->gap;
    for (uint32_t i = 0; s->has_manifest && i < s->manifest.variants.count; i++)
        VEC_PUSH(arena, scan->variants, arena_printf(arena, "%s", s->manifest.variants.at[i].name));
    if (s->has_manifest)
        VEC_PUSH(arena, scan->databases, arena_printf(arena, "%s", s->manifest.path));
}

static bool read_manifest(Survey *s, GError **error) {
    const char *path = s->reach->manifest;
    static const char *const none[] = {NULL};
    if (!path) {
        VEC_PUSH(&s->arena, s->manifest.variants, (Variant){.exclude = none});
        return true;
    }
    g_autofree char *text = text_read(path, TEXT_LARGEST, error);
    if (!text || !build_manifest_parse(&s->manifest, path, text, &s->arena, error))
        return false;
    VEC_EACH (variant, s->manifest.variants)
        if (!variant->inputs && !*s->paths)
            return error_set(error, "%s: has no inputs for the variant %s; add them, or give some",
                             path, variant->name);
    for (const char *const *each = s->paths; s->manifest.variants.at->inputs && *each; each++)
        if (path_is_source(*each) || path_is_database(*each) ||
            g_file_test(*each, G_FILE_TEST_IS_DIR))
            return error_set(
                error, "%s: the manifest has the inputs, so give only binaries with it", *each);
    return true;
}

// A name that is mistyped would leave all that it stands for unreached.
static bool check_entries(const Survey *s, GError **error) {
    for (const char *const *each = s->manifest.entries; !s->gap && each && *each; each++) {
        g_autofree char *shown = g_strescape(*each, NULL);
        if (!g_hash_table_contains(s->matched, *each))
            return error_set(error, "%s: the entry point '%s' names nothing outside test code",
                             s->manifest.path, shown);
    }
    return true;
}

Scan *reach_scan(const char *const *paths, const ScanOptions *options, const ReachOptions *reach,
                 GError **error) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) matched = g_hash_table_new(g_str_hash, g_str_equal);
    Survey s = {paths ? paths : (const char *[]){NULL},  options,        reach,
                .has_manifest = reach->manifest != NULL, .known = known, .matched = matched};
    unsigned labels = 0;
    bool is_done = reach_read_labels(reach->labels, &labels, error) && read_manifest(&s, error);
    for (uint32_t i = 0; is_done && i < s.manifest.variants.count; i++) {
        s.variant = &s.manifest.variants.at[i];
        is_done = survey_variant(&s, error);
    }
    bool is_shard = shard_is_made(options->shards);
    if (!is_done || !s.scan || (!is_shard && !check_entries(&s, error)))
        g_clear_pointer(&s.scan, scan_free);
    else if (!is_shard)
        finish(&s, labels);
    arena_free(&s.arena);
    return s.scan;
}
