// A decompilation as C, IR or JSON. docs/schemas/decompile.schema.json describes the JSON.
#include "api/decompilation.h"

#include "api/verification.h"
#include "base/disk.h"
#include "decompile/project.h"
#include "report/colour.h"
#include "report/escape.h"

#include <inttypes.h>

enum { SCHEMA_VERSION = 1 };

static void print_unit(GString *out, AssayDecompilation *result) {
    double start = api_now();
    unit_print(out, result->decompilation);
    result->times[TIME_FIRST_STAGE + STAGE_PRINT].seconds += api_now() - start;
}

static void print_dumps(GString *out, const AssayDecompilation *result) {
    VEC_EACH (index, result->selected) {
        const Function *function = &result->decompilation->program->functions.at[*index];
        const char *dump = result->decompilation->functions[*index].dump;
        g_string_append_printf(out, "%s// %s at 0x%" PRIx64 "\n%s", out->len ? "\n" : "",
                               function->name, function->address, dump ? dump : "");
    }
}

static json_t *describe_lines(const CText *c) {
    json_t *lines = json_array(), *addresses = NULL;
    VEC_EACH (line, c->lines) {
        if (line == c->lines.at || line->line != line[-1].line) {
            addresses = json_array();
            json_array_append_new(lines, json_pack("{s:I,s:o}", "line", (json_int_t)line->line + 1,
                                                   "addresses", addresses));
        }
        json_array_append_new(addresses, escape_json_address(line->address));
    }
    return lines;
}

static json_t *describe_stages(const DecompiledFunction *done) {
    json_t *stages = json_object();
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const char *status = !done->failure || stage < done->failed_stage ? "ok"
                             : stage == done->failed_stage                ? "failed"
                                                                          : "not_run";
        json_object_set_new(stages, stage_names[stage], json_string(status));
    }
    return stages;
}

// Adds the function's fields to `object`, and returns it.
static json_t *describe_function(json_t *object, const AssayDecompilation *result, size_t index) {
    AssayDecompiledFunction function = assay_decompilation_function(result, index);
    const DecompiledFunction *done = &result->decompilation->functions[result->selected.at[index]];
    json_object_set_new(object, "address", escape_json_address(function.address));
    json_object_set_new(object, "name", escape_json(function.name));
    json_object_set_new(object, "size", json_integer((json_int_t)function.size));
    json_object_set_new(object, "status", json_string(function.failure ? "failed" : "ok"));
    json_object_set_new(object, "failure", escape_json(function.failure));
    json_object_set_new(object, "stages", describe_stages(done));
    json_object_set_new(object, "intrinsics", json_integer(function.intrinsics));
    json_object_set_new(object, "prototype", escape_json(function.prototype));
    json_object_set_new(object, "c", escape_json(function.c));
    json_object_set_new(object, "lines", done->failure ? json_array() : describe_lines(&done->c));
    if (result->verification)
        json_object_set_new(
            object, "verification",
            verification_describe(json_object(), &result->verification->functions.at[index]));
    if (result->dump)
        json_object_set_new(object, "ir", escape_json(done->dump));
    return object;
}

static void print_json_lines(GString *out, const AssayDecompilation *result) {
    for (size_t i = 0; i < result->selected.count; i++) {
        json_t *object = json_pack("{s:i}", "schema_version", SCHEMA_VERSION);
        escape_json_append(out, describe_function(object, result, i));
        g_string_append_c(out, '\n');
    }
}

// One function is built at a time, since a tree of them all would outweigh the decompilation.
static void print_json(GString *out, AssayDecompilation *result) {
    g_string_append_printf(out, "{\"schema_version\": %d, \"file\": ", SCHEMA_VERSION);
    escape_json_append(out, escape_json(result->file->image->path));
    g_string_append(out, ", \"functions\": [");
    for (size_t i = 0; i < result->selected.count; i++) {
        g_string_append(out, i ? ",\n" : "\n");
        escape_json_append(out, describe_function(json_object(), result, i));
    }
    g_autoptr(GString) unit = g_string_new(NULL);
    print_unit(unit, result);
    g_string_append(out, "\n], \"c\": ");
    escape_json_append(out, escape_json(unit->str));
    if (result->timing) {
        json_t *timing = json_object();
        for (const AssayStageTime *time = result->times; time->name; time++)
            json_object_set_new(timing, time->name, json_real(time->seconds));
        g_string_append(out, ",\n\"timing\": ");
        escape_json_append(out, timing);
    }
    g_string_append(out, "}\n");
}

char *assay_decompilation_text(AssayDecompilation *result, AssayFormat format, bool colour) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (format == ASSAY_JSON)
        print_json(out, result);
    else if (format == ASSAY_JSONL)
        print_json_lines(out, result);
    else if (format != ASSAY_TEXT)
        return NULL;
    else if (result->dump)
        print_dumps(out, result);
    else
        print_unit(out, result);
    if (format != ASSAY_TEXT || !colour)
        return g_string_free(g_steal_pointer(&out), false);
    GString *coloured = g_string_new(NULL);
    colour_append_c(coloured, out->str);
    return g_string_free(coloured, false);
}

typedef struct {
    const char *folder;
    GError **error;
} Writer;

static bool write_file(void *context, const char *name, const GString *text) {
    const Writer *writer = context;
    g_autofree char *path = g_build_filename(writer->folder, name, NULL);
    return disk_write(path, text->str, text->len, 0666, writer->error);
}

static bool write_project(void *decompilation, const char *folder, GError **error) {
    return project_write(decompilation, write_file, &(Writer){folder, error});
}

AssayStatus assay_decompilation_project(const AssayDecompilation *result, const char *folder,
                                        AssayError *error) {
    GError *cause = NULL;
    return disk_write_folder(folder, write_project, result->decompilation, &cause)
               ? ASSAY_OK
               : api_fail_with(error, cause);
}
