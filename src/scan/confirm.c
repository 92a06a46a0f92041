// Has the replay worker run each finding's witness. The units go to it as one archive, which its
// loader links, so places are named by a symbol and an offset.
#include "base/home.h"
#include "base/scratch.h"
#include "report/escape.h"
#include "report/fields.h"
#include "scan/scan.h"

#include <glib/gstdio.h>

static GString *archive_of(const World *world) {
    GString *archive = g_string_new("!<arch>\n");
    for (uint32_t i = 0; i < world->units.count; i++) {
        size_t size;
        const char *bytes = g_bytes_get_data(image_file(world->units.at[i]->image), &size);
        g_autofree char *name = g_strdup_printf("%u.o/", i);
        g_string_append_printf(archive, "%-16s%-12d%-6d%-6d%-8d%-10zu`\n", name, 0, 0, 0, 644,
                               size);
        g_string_append_len(archive, bytes, (gssize)size);
        g_string_append(archive, size % 2 ? "\n" : "");
    }
    return archive;
}

static json_t *code_json(const World *world, const Routine *routine, uint64_t address) {
    const char *name =
        world->units.count > 1 ? unit_entity(routine->unit, routine->address)->name : NULL;
    return json_pack("{so sI}", "symbol", escape_json(name), "offset",
                     (json_int_t)(address - (name ? routine->address : 0)));
}

static json_t *request_for(const World *world, const Result *result) {
    const Fault *fault = result->fault;
    const Routine *entry = fault->witness.entry;
    Step step = fault->rule == RULE_UNINITIALISED ? fault->at : fault->instruction;
    json_t *request = json_pack("{si sb so so so}", "rule", fault->rule, "is_main", entry->is_main,
                                "entry", code_json(world, entry, entry->address), "fault",
                                code_json(world, step.routine, step.address), "witness",
                                witness_json(&fault->witness));
    if (fault->buffer.end > fault->buffer.start)
        json_object_update_new(
            request,
            json_pack("{so* so* sI sI}", "owner",
                      fault->owner ? code_json(world, fault->owner, fault->owner->address) : NULL,
                      "variable", fault->variable ? escape_json(fault->variable) : NULL, "start",
                      (json_int_t)fault->buffer.start, "end", (json_int_t)fault->buffer.end));
    return request;
}

static Confirmation ask(Scan *scan, const char *program, const char *folder, json_t *request) {
    g_autofree char *worker = home_path("assay-replay"),
                    *path = g_build_filename(folder, "request.json", NULL), *out = NULL;
    bool is_written = json_dump_file(request, path, 0) == 0;
    json_decref(request);
    if (!is_written)
        return (Confirmation){.note = "a temporary file cannot be written; check TMPDIR's disk"};
    if (!g_spawn_sync(NULL, (char *[]){worker, (char *)program, path, NULL}, NULL,
                      G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &out, NULL, NULL, NULL))
        return (Confirmation){
            .note = "the emulator could not start; install libunicorn-dev, then build Assay again"};
    json_auto_t *answer = json_loads(out, 0, NULL);
    if (!get_text(answer, "note"))
        return (Confirmation){.note = "the emulator died"};
    return (Confirmation){get_flag(answer, "reached"), get_flag(answer, "triggered"),
                          get_flag(answer, "detected"), get_flag(answer, "replayed"),
                          arena_printf(&scan->arena, "%s", get_text(answer, "note"))};
}

void results_confirm(Scan *scan, const World *world, uint32_t first) {
    g_auto(Scratch) scratch = {0};
    const char *folder =
        first < scan->results.count && scratch_open(&scratch, NULL, NULL) ? scratch.path : NULL;
    g_autofree char *program = folder ? g_build_filename(folder, "program", NULL) : NULL;
    g_autoptr(GString) archive = folder && world->units.count > 1 ? archive_of(world) : NULL;
    size_t size = archive ? archive->len : 0;
    const char *bytes = archive  ? archive->str
                        : folder ? g_bytes_get_data(image_file(world->units.at[0]->image), &size)
                                 : NULL;
    bool is_ready = folder && g_file_set_contents_full(program, bytes, (gssize)size,
                                                       G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    for (uint32_t i = first; i < scan->results.count; i++) {
        Result *result = &scan->results.at[i];
        Confirmation seen =
            result->fault->witness.entry->unit->language
                ? (Confirmation){.note = "the libraries of Rust and Swift are not emulated"}
            : is_ready ? ask(scan, program, folder, request_for(world, result))
                       : (Confirmation){.note = "a temporary file could not be written"};
        result->confirmation = arena_copy(&scan->arena, &seen, sizeof seen);
    }
}
