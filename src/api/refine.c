// Joins the decompiler, the checker and the model's loop.
#include "assay/refine.h"

#include "api/decompilation.h"
#include "base/text.h"
#include "refine/refine.h"

enum { SCHEMA_VERSION = 1, LARGEST_FROM = 1 << 20, LARGEST_SETTINGS = 1 << 14 };

struct AssayRefineSettings {
    Settings all;
};

struct AssayRefinement {
    json_t *document;
    const char *field; // of the document, that the text form is
    Texts notices;
    Arena arena;
};

AssayRefineSettings *assay_refine_settings_new(void) {
    AssayRefineSettings *settings = g_new(AssayRefineSettings, 1);
    settings->all = settings_new();
    return settings;
}

void assay_refine_settings_free(AssayRefineSettings *settings) {
    if (settings)
        arena_free(&settings->all.arena);
    g_free(settings);
}

AssayRefineSetting assay_refine_setting(unsigned index) {
    const SettingHelp *help = settings_help(index);
    return help ? (AssayRefineSetting){help->name, help->value, help->help}
                : (AssayRefineSetting){0};
}

AssayStatus assay_refine_set(AssayRefineSettings *settings, const char *name, const char *value,
                             AssayError *error) {
    GError *cause = NULL;
    return settings_set(&settings->all, name, value, &cause) ? ASSAY_OK
                                                             : api_fail_with(error, cause);
}

AssayStatus assay_refine_settings_read(AssayRefineSettings *settings, const char *path,
                                       AssayError *error) {
    GError *cause = NULL;
    g_autofree char *text = text_read(path, LARGEST_SETTINGS, &cause);
    return text && settings_parse(&settings->all, path, text, strlen(text), &cause)
               ? ASSAY_OK
               : api_fail_with(error, cause);
}

static AssayStatus read_from(const AssayRefineOptions *options, char **text, AssayError *error) {
    if (options->selection.count != 1 || options->names_only)
        return api_fail(error, "--from needs one --function, and does not go with --names-only");
    GError *cause = NULL;
    g_autofree char *bytes = text_read(options->from, LARGEST_FROM, &cause);
    if (!bytes)
        return api_fail_with(error, cause);
    if (!*bytes)
        return api_fail(error, "%s: is empty; give one function's C", options->from);
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    *text = g_strchomp(g_strjoinv("\n", lines));
    return ASSAY_OK;
}

static void show_round(void *context, const char *function, const json_t *round) {
    const AssayRefineOptions *options = context;
    const char *code = get_text(round, "code"), *feedback = get_text(round, "feedback");
    g_autofree char *all =
        g_strdup_printf("%s, round %.0f: %s\n%s%s", function, get_number(round, "round"),
                        get_text(round, "outcome"), code ? code : "", feedback ? feedback : "");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(g_strdelimit(all, "\t", ' ')), "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = assay_printable(*line);
        g_string_append_printf(text, "%s%s\n", line == lines ? "" : "    ", safe);
    }
    if (options->on_round)
        options->on_round(options->context, text->str);
}

static void show_progress(void *context, uint32_t done, uint32_t total) {
    const AssayRefineOptions *options = context;
    if (options->progress)
        options->progress(options->context, done, total);
}

// Returns whether the function's result is the model's, and accepted.
static bool add_function(AssayRefinement *result, json_t *record) {
    json_array_append(json_object_get(result->document, "functions"), record);
    if (field_is(record, "result", "refined") || field_is(record, "result", "named"))
        return true;
    const char *feedback = get_text(refine_last(record), "feedback");
    char *cause = arena_printf(&result->arena, "%s",
                               feedback ? feedback : "it clashes with another function's");
    char *end = strchr(cause, '\n');
    if (end && end > cause && end[-1] == ':')
        *end = ' ';
    VEC_PUSH(&result->arena, result->notices,
             arena_printf(&result->arena, "%s: no answer was accepted%s; of the last: %.*s",
                          get_text(record, "name"),
                          field_is(record, "result", "own") ? ", so Assay's own C stands" : "",
                          (int)strcspn(cause, "\n"), cause));
    return false;
}

static AssayStatus conclude(AssayRefinement *result, const RefineOptions *run, json_t **records) {
    const Decompilation *d = run->decompilation;
    g_autoptr(GString) text = g_string_new(NULL);
    if (run->names_only)
        names_print(text, d->program, records);
    else
        refine_print(text, run, records);
    json_t *features = json_array();
    Texts names = settings_feature_names(&result->arena, run->settings->features);
    VEC_EACH (name, names)
        json_array_append_new(features, json_string(*name));
    result->document = json_pack("{s:i,s:o,s:s,s:o,s:[]}", "schema_version", SCHEMA_VERSION, "file",
                                 text_new(d->program->image->path), "model", run->settings->model,
                                 "features", features, "functions");
    bool complete = true;
    for (uint32_t i = 0; i < d->program->functions.count; i++)
        complete &= records[i] ? add_function(result, records[i]) : !d->functions[i].selected;
    result->field = run->names_only ? "notes" : "c";
    set_text(result->document, result->field, text->str);
    return complete ? ASSAY_OK : ASSAY_PARTIAL;
}

static AssayStatus finish(AssayDecompilation *own, const RefineOptions *run, json_t **records,
                          const GError *cause, AssayRefinement *result, AssayError *error) {
    uint32_t count = own->decompilation->program->functions.count, finished = 0, accepted = 0;
    refine_settle(run, records);
    for (uint32_t i = 0; i < count; i++) {
        finished += records[i] != NULL;
        accepted += refine_chosen(records[i]) != NULL;
    }
    if (cause && !finished)
        return api_fail(error, "%s", cause->message);
    if (cause)
        VEC_PUSH(&result->arena, result->notices,
                 arena_printf(&result->arena, "%s; the %u finished so far %s kept", cause->message,
                              finished, finished > 1 ? "are" : "is"));
    // What stands in for the model's answers is checked too.
    const Settings *s = run->settings;
    AssayVerifyOptions effort = {.inputs = s->inputs, .steps = s->steps, .seed = s->seed};
    AssayStatus status = run->names_only || accepted == own->selected.count
                             ? ASSAY_OK
                             : assay_decompilation_verify(own, &effort, error);
    return status == ASSAY_ERROR ? status : conclude(result, run, records);
}

// A shard that stopped early could never be merged, so it is an error even with some answers.
static AssayStatus refine_decompiled(AssayDecompilation *own, const RefineOptions *run,
                                     AssayRefinement *result, AssayError *error) {
    uint32_t count = own->decompilation->program->functions.count;
    json_t **records = ARENA_NEW(&result->arena, json_t *, count);
    g_autoptr(GError) cause = NULL;
    refine(run, records, &result->notices, &result->arena, &cause);
    AssayStatus status = run->shards && cause ? api_fail(error, "%s", cause->message)
                         : shard_is_made(run->shards)
                             ? ASSAY_OK
                             : finish(own, run, records, cause, result, error);
    for (uint32_t i = 0; i < count; i++)
        json_decref(records[i]);
    VEC_EACH (notice, result->notices) {
        g_autofree char *safe = assay_printable(*notice);
        *notice = arena_printf(&result->arena, "%s", safe);
    }
    return status;
}

AssayStatus assay_refine(AssayFile *file, const AssayRefineOptions *options,
                         AssayRefinement **result, AssayError *error) {
    Settings *settings = &options->settings->all;
    g_autofree char *from = NULL;
    AssayDecompilation *own;
    *result = NULL;
    if (!settings->model)
        return api_fail(error, "no model is named; give --model, as in --model qwen2.5-coder");
    AssayDecompileOptions wanted = {.selection = options->selection,
                                    .dump =
                                        options->names_only ? ASSAY_DUMP_NOTES : ASSAY_DUMP_NONE};
    if ((options->from && read_from(options, &from, error)) ||
        assay_decompile(file, &wanted, &own, error) == ASSAY_ERROR)
        return ASSAY_ERROR;
    AssayRefinement *made = g_new0(AssayRefinement, 1);
    Texts notices = {0};
    settings_complete(settings, &notices);
    VEC_EACH (notice, notices)
        VEC_PUSH(&made->arena, made->notices, *notice);
    RefineOptions run = {settings,         own->decompilation, from,          options->names_only,
                         options->journal, show_round,         show_progress, (void *)options,
                         options->shards};
    AssayStatus status = refine_decompiled(own, &run, made, error);
    assay_decompilation_free(own);
    if (status == ASSAY_ERROR)
        assay_refinement_free(made);
    else
        *result = made;
    return status;
}

void assay_refinement_free(AssayRefinement *result) {
    if (!result)
        return;
    json_decref(result->document);
    arena_free(&result->arena);
    g_free(result);
}

const char *assay_refinement_notice(const AssayRefinement *result, size_t index) {
    return index < result->notices.count ? result->notices.at[index] : NULL;
}

char *assay_refinement_text(const AssayRefinement *result, AssayFormat format) {
    if (!result->document)
        return NULL;
    if (format != ASSAY_JSON)
        return format == ASSAY_TEXT ? g_strdup(get_text(result->document, result->field)) : NULL;
    g_autofree char *json =
        json_dumps(result->document, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    return g_strconcat(json, "\n", NULL);
}
