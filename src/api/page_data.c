// The page's JSON. Only data/page reads it, so it has no schema. The browser parses the index as
// the page opens, and a function's line only when that function is shown.
#include "api/page.h"

#include "api/verification.h"
#include "decompile/unit.h"
#include "program/listing.h"
#include "report/escape.h"

#include <inttypes.h>

enum { SHORTEST_STRING = 4, LONGEST_VALUE = 16384 };

typedef struct {
    const AssayDecompilation *result;
    const Program *program;
    Listing *listing;
    Arena scratch;
} Page;

static json_t *address_of(const Function *function) {
    return function ? escape_json_address(function->address) : json_null();
}

// Each is [from, kind, the function that holds it or null, its name].
static json_t *describe_references(Page *page, Xrefs xrefs) {
    json_t *list = json_array();
    VEC_EACH (xref, xrefs) {
        const char *name = listing_name(page->listing, xref->from, &page->scratch);
        json_array_append_new(list, json_pack("[o,s,o,o]", escape_json_address(xref->from),
                                              xref_kind_name(xref->kind),
                                              address_of(xref->function), escape_json(name)));
    }
    arena_reset(&page->scratch);
    return list;
}

static json_t *references_to(Page *page, uint64_t address, uint64_t size) {
    return describe_references(page, listing_references_to(page->listing, address, MAX(size, 1)));
}

static const AssayVerifiedFunction *verdict_of(const Page *page, size_t index) {
    const AssayVerification *verification = page->result->verification;
    return verification ? &verification->functions.at[index] : NULL;
}

static json_t *index_functions(const Page *page) {
    json_t *list = json_array();
    for (size_t i = 0; i < page->result->selected.count; i++) {
        AssayDecompiledFunction function = assay_decompilation_function(page->result, i);
        const AssayVerifiedFunction *verdict = verdict_of(page, i);
        json_auto_t *said = verdict ? verification_describe(json_object(), verdict) : NULL;
        json_t *mark = function.failure           ? json_string("failed")
                       : verdict && verdict->thin ? json_string("thin")
                                                  : json_incref(json_object_get(said, "verdict"));
        json_array_append_new(list,
                              json_pack("{s:o,s:o,s:I,s:o*}", "name", escape_json(function.name),
                                        "address", escape_json_address(function.address), "size",
                                        (json_int_t)function.size, "verdict", mark));
    }
    return list;
}

static json_t *describe_global(Page *page, const Unit *unit, const Global *global) {
    const CSymbol *symbol = &global->symbol;
    const Globals *globals = unit->decompilation->globals;
    bool is_import = symbol->kind != C_GLOBAL;
    ByteRange extent = is_import ? (ByteRange){symbol->address, 1} : global->extent;
    g_autoptr(GString) c = g_string_new(NULL);
    if (is_import) {
        type_print(c, symbol->type, symbol->name);
    } else {
        globals_print_comments(c, globals, global);
        globals_print_declaration(c, global);
        if (unit_defines_object(unit, global))
            globals_print_initialiser(c, globals, global);
    }
    if (c->len > LONGEST_VALUE)
        g_string_append(g_string_truncate(c, LONGEST_VALUE), "\n// `assay decompile` has the rest");
    else
        g_string_append_c(c, ';');
    return json_pack("{s:o,s:o,s:s,s:o,s:o}", "name", escape_json(symbol->name), "address",
                     escape_json_address(extent.address), "kind", is_import ? "import" : "data",
                     "c", escape_json(c->str), "references",
                     references_to(page, extent.address, extent.size));
}

static json_t *index_globals(Page *page, const Unit *unit) {
    json_t *list = json_array();
    VEC_EACH (import, unit->imports)
        json_array_append_new(list, describe_global(page, unit, *import));
    VEC_EACH (object, unit->objects)
        json_array_append_new(list, describe_global(page, unit, *object));
    return list;
}

// A page of some functions has only their strings.
static bool is_wanted(const Page *page, const ListedString *string) {
    const Decompilation *decompilation = page->result->decompilation;
    VEC_EACH (xref, string->references)
        if (xref->function &&
            decompilation->functions[xref->function - page->program->functions.at].selected)
            return true;
    return decompilation->whole;
}

static json_t *index_strings(Page *page) {
    json_t *list = json_array();
    ListedStrings strings = listing_strings(page->listing, SHORTEST_STRING);
    VEC_EACH (string, strings)
        if (is_wanted(page, string))
            json_array_append_new(list, json_pack("{s:o,s:o,s:o}", "address",
                                                  escape_json_address(string->address), "text",
                                                  escape_json(string->text), "references",
                                                  describe_references(page, string->references)));
    return list;
}

static json_t *index_findings(Page *page, const AssayScan *scan) {
    json_t *list = json_array();
    for (size_t i = 0; i < assay_scan_count(scan); i++) {
        AssayScanFinding finding = assay_scan_finding(scan, i);
        const Function *function = listing_function_over(page->listing, finding.address);
        json_array_append_new(list,
                              json_pack("{s:o,s:i,s:o,s:o,s:o}", "rule", escape_json(finding.rule),
                                        "cwe", finding.cwe, "message", escape_json(finding.message),
                                        "address", escape_json_address(finding.address), "function",
                                        address_of(function)));
    }
    g_autofree char *text = assay_scan_text(scan, ASSAY_TEXT, false);
    g_autofree char *remarks = assay_scan_remarks(scan, false);
    g_autofree char *report = g_strconcat(text, remarks, NULL);
    return json_pack("{s:o,s:o}", "findings", list, "report", escape_json(report));
}

static json_t *describe_index(Page *page, const AssayPageOptions *options) {
    Unit unit;
    unit_collect(&unit, page->result->decompilation);
    g_autoptr(GString) declarations = g_string_new(NULL);
    unit_print_preamble(declarations, &unit);
    g_autofree char *name = g_path_get_basename(page->program->image->path);
    json_t *index =
        json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:o?}", "file", escape_json(name), "functions",
                  index_functions(page), "globals", index_globals(page, &unit), "strings",
                  index_strings(page), "declarations", escape_json(declarations->str), "triage",
                  escape_json(options->triage), "scan",
                  options->scan ? index_findings(page, options->scan) : NULL);
    unit_free(&unit);
    return index;
}

// A line each, with tabs between its address, its text, and what it names. A tree of JSON would
// take several times as long to make.
static json_t *describe_instructions(Page *page, const Function *function) {
    g_autoptr(GString) text = g_string_new(NULL);
    ListedInstructions lines = listing_instructions(page->listing, function, &page->scratch);
    VEC_EACH (line, lines) {
        g_string_append_printf(text, "%s%" PRIx64 "\t%s", text->len ? "\n" : "", line->address,
                               line->text);
        if (!line->target_name)
            continue;
        g_string_append_printf(text, "\t%" PRIx64 "\t%s", line->target, line->string ? "\"" : "");
        escape_terminal(text, line->string ? line->string : line->target_name);
        g_string_append(text, line->string ? "\"" : "");
    }
    arena_reset(&page->scratch);
    return escape_json(text->str);
}

// Each is [address, size, successors, whether it is a branch, whose first way is the taken one].
static json_t *describe_blocks(const Function *function) {
    json_t *list = json_array();
    VEC_EACH (block, function->blocks) {
        json_t *successors = json_array();
        VEC_EACH (successor, block->successors)
            json_array_append_new(successors, json_integer(*successor));
        json_array_append_new(list, json_pack("[o,I,o,i]", escape_json_address(block->address),
                                              (json_int_t)block->size, successors,
                                              block->exit == EXIT_BRANCH));
    }
    return list;
}

static json_t *describe_function(Page *page, size_t index) {
    uint32_t number = page->result->selected.at[index];
    const Function *function = &page->program->functions.at[number];
    const DecompiledFunction *done = &page->result->decompilation->functions[number];
    g_autoptr(GString) remark = g_string_new(NULL);
    if (done->failure)
        g_string_append_printf(remark, "Not decompiled: %s", done->failure);
    else if (verdict_of(page, index))
        verification_print(remark, verdict_of(page, index), "Verdict: ", "  ");
    json_t *lines = json_array();
    if (!done->failure)
        VEC_EACH (line, done->c.lines)
            json_array_append_new(lines, json_pack("[I,o]", (json_int_t)line->line + 1,
                                                   escape_json_address(line->address)));
    return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o}", "c",
                     escape_json(done->failure ? "" : done->c.text), "remark",
                     escape_json(remark->str), "lines", lines, "instructions",
                     describe_instructions(page, function), "blocks", describe_blocks(function),
                     "references", references_to(page, function->address, 1));
}

void page_append_data(GString *out, const AssayDecompilation *result,
                      const AssayPageOptions *options) {
    const Program *program = result->decompilation->program;
    Page page = {result, program, listing_new(program, result->file->jobs), {0}};
    escape_json_append(out, describe_index(&page, options));
    for (size_t i = 0; i < result->selected.count; i++)
        escape_json_append(g_string_append_c(out, '\n'), describe_function(&page, i));
    arena_free(&page.scratch);
    listing_free(page.listing);
}
