// The listings as tables, assembly text and graphs.
#include "assay/listing.h"

#include "api/api.h"
#include "program/listing.h"
#include "program/remarks.h"
#include "report/escape.h"
#include "report/table.h"

#include <inttypes.h>

enum { SCHEMA_VERSION = 1, DEFAULT_MIN_LENGTH = 4, ADDRESS_WIDTH = 8, NAME_WIDTH = 28 };
enum { SHOWN_BYTES = 8, ASSEMBLY_WIDTH = 40, SHOWN_CHARACTERS = 60 };

// One listing while it is being written.
typedef struct {
    AssayFile *file;
    const Program *program;
    const AssayListOptions *options;
    AssayError *error;
    bool *selected; // NULL for all
    Listing *listing;
    Table table;
    Arena row; // lives for one row, or one function
} Page;

static uint32_t index_of(const Page *page, const Function *function) {
    return function - page->program->functions.at;
}

// `function` is NULL for data, which only a listing of everything holds.
static bool is_selected(const Page *page, const Function *function) {
    return !page->selected || (function && page->selected[index_of(page, function)]);
}

static void start_table(Page *page, const char *name, const Column *columns) {
    page->table.name = name;
    page->table.columns = columns;
    table_start(&page->table);
}

static AssayStatus write_functions(Page *page) {
    enum { DEMANGLED = 7, HANDLERS };
    Column columns[] = {{"address", CELL_ADDRESS, ADDRESS_WIDTH, COLOUR_NUMBER},
                        {"size", CELL_NUMBER, 6, COLOUR_NONE},
                        {"blocks", CELL_NUMBER, 6, COLOUR_NONE},
                        {"callers", CELL_NUMBER, 7, COLOUR_NONE},
                        {"name", CELL_TEXT, NAME_WIDTH, COLOUR_NAME},
                        {"traits", CELL_WORDS, 0, COLOUR_KEYWORD},
                        {"failure", CELL_TEXT, 0, COLOUR_REMARK},
                        {"demangled", CELL_TEXT, 0, COLOUR_REMARK},
                        {"handlers", CELL_WORDS, 0, COLOUR_REMARK},
                        {0}};
    // Text is for reading: `disasm` shows the handlers, and most files have nothing to demangle.
    bool is_mangled = false;
    VEC_EACH (function, page->program->functions)
        is_mangled = is_mangled || remarks_source_name(function, &page->row);
    if (page->options->format == ASSAY_TEXT)
        columns[is_mangled ? HANDLERS : DEMANGLED].key = NULL;
    start_table(page, "functions", columns);
    VEC_EACH (function, page->program->functions) {
        if (!is_selected(page, function))
            continue;
        const char **handlers = remarks_handlers(page->program, function, &page->row);
        const char *traits[] = {function->is_main ? "main" : NULL,
                                function->exported ? "exported" : NULL,
                                function->address_taken ? "address-taken" : NULL,
                                function->no_return ? "no-return" : NULL,
                                function->is_constructor ? "constructor" : NULL,
                                function->is_destructor ? "destructor" : NULL,
                                function->is_runtime ? "runtime" : NULL,
                                function->helper ? "helper" : NULL,
                                function->is_library ? "library" : NULL,
                                *handlers ? "has-handlers" : NULL};
        const char *words[G_N_ELEMENTS(traits) + 1] = {0};
        for (size_t i = 0, count = 0; i < G_N_ELEMENTS(traits); i++)
            if (traits[i])
                words[count++] = traits[i];
        table_row(&page->table, (Cell[]){{.number = function->address},
                                         {.number = function->size},
                                         {.number = function->blocks.count},
                                         {.number = function->callers.count},
                                         {.text = function->name},
                                         {.words = words},
                                         {.text = function->failure},
                                         {.text = remarks_source_name(function, &page->row)},
                                         {.words = handlers}});
        arena_reset(&page->row);
    }
    table_end(&page->table);
    return ASSAY_OK;
}

static const char *hexadecimal(Arena *arena, const uint8_t *bytes, size_t count) {
    char *digits = arena_zeroed(arena, 2 * count + 1);
    for (size_t i = 0; i < 2 * count; i++)
        digits[i] = "0123456789abcdef"[i % 2 ? bytes[i / 2] % 16 : bytes[i / 2] / 16];
    return digits;
}

static void append_word(const Page *page, Colour colour, const char *text) {
    colour_append(page->table.out, page->table.colour ? colour : COLOUR_NONE, text, strlen(text));
}

// Fills a column that holds `used` characters, with at least one space.
static void pad(GString *out, size_t width, size_t used) {
    do
        g_string_append_c(out, ' ');
    while (++used < width);
}

static void append_instruction(Page *page, const ListedInstruction *line) {
    GString *out = page->table.out;
    uint64_t big_endian = GUINT64_TO_BE(line->address);
    const char *address = hexadecimal(&page->row, (const uint8_t *)&big_endian, sizeof big_endian);
    address += MIN(strspn(address, "0"), strlen(address) - 1);
    pad(out, ADDRESS_WIDTH + 2, strlen(address));
    append_word(page, COLOUR_NUMBER, address);
    g_string_append(out, "  ");
    append_word(page, COLOUR_REMARK, hexadecimal(&page->row, line->bytes, line->length));
    pad(out, 2 * SHOWN_BYTES + 2, 2 * line->length);
    g_string_append(out, line->text);
    if (line->target_name) {
        pad(out, ASSEMBLY_WIDTH, strlen(line->text));
        g_string_append(out, "; ");
        g_autoptr(GString) remark = g_string_new(NULL);
        if (line->string) {
            bool cut = g_utf8_strlen(line->string, -1) > SHOWN_CHARACTERS;
            g_autofree char *start = g_utf8_substring(line->string, 0, cut ? SHOWN_CHARACTERS : -1);
            escape_terminal(g_string_append_c(remark, '"'), start);
            g_string_append(remark, cut ? "\"..." : "\"");
        } else {
            escape_terminal(remark, line->target_name);
        }
        append_word(page, line->string ? COLOUR_STRING : COLOUR_NAME, remark->str);
    }
    g_string_append_c(out, '\n');
}

static void append_assembly(Page *page, const Function *function, ListedInstructions lines) {
    GString *out = page->table.out;
    g_string_append(out, out->len ? "\n" : "");
    append_word(page, COLOUR_NAME, function->name);
    g_string_append(out, ":\n");
    const char *name = remarks_source_name(function, &page->row);
    if (name) {
        escape_terminal(g_string_append(out, "  ; "), name);
        g_string_append_c(out, '\n');
    }
    for (const char **line = remarks_handlers(page->program, function, &page->row); *line; line++)
        g_string_append_printf(out, "  ; %s\n", *line);
    VEC_EACH (line, lines) {
        if (line->starts_block && line != lines.at)
            g_string_append_c(out, '\n');
        append_instruction(page, line);
    }
    if (function->failure)
        g_string_append_printf(out, "  ; incomplete: %s\n", function->failure);
}

static void add_instruction_row(Page *page, const Function *function,
                                const ListedInstruction *line) {
    const char *target =
        line->target_name ? arena_printf(&page->row, "0x%" PRIx64, line->target) : NULL;
    table_row(&page->table, (Cell[]){{.number = line->address},
                                     {.text = function->name},
                                     {.text = hexadecimal(&page->row, line->bytes, line->length)},
                                     {.text = line->text},
                                     {.text = target},
                                     {.text = line->target_name},
                                     {.text = line->string}});
}

static AssayStatus write_instructions(Page *page) {
    static const Column columns[] = {{.key = "address", .kind = CELL_ADDRESS},
                                     {.key = "function"},
                                     {.key = "bytes"},
                                     {.key = "text"},
                                     {.key = "target"},
                                     {.key = "target_name"},
                                     {.key = "string"},
                                     {0}};
    bool as_text = page->options->format == ASSAY_TEXT;
    AssayStatus status = ASSAY_OK;
    if (!as_text)
        start_table(page, "instructions", columns);
    VEC_EACH (function, page->program->functions) {
        if (!is_selected(page, function))
            continue;
        ListedInstructions lines = listing_instructions(page->listing, function, &page->row);
        if (as_text)
            append_assembly(page, function, lines);
        else
            VEC_EACH (line, lines)
                add_instruction_row(page, function, line);
        status = function->failure ? ASSAY_PARTIAL : status;
        arena_reset(&page->row);
    }
    table_end(&page->table);
    return status;
}

// The bytes that a user means by `name`: all of an object, but only the start of a function.
static bool find_target(Page *page, const char *name, ByteRange *range) {
    const Image *image = page->program->image;
    *range = (ByteRange){.size = 1};
    if (api_parse_address(name, &range->address)) {
        range->address = program_resolve(page->program, range->address);
        if (!image_section(image, range->address))
            api_fail(page->error, "%s: %s is in none of its sections", image->path, name);
        return image_section(image, range->address) != NULL;
    }
    const ImageSymbol *symbol = image_symbol_named(image, name);
    if (symbol && (symbol->imported || symbol->kind != SYMBOL_FUNCTION)) {
        *range = (ByteRange){symbol->address, MAX(symbol->size, 1)};
        return true;
    }
    const Function *function = api_find_function(page->file, name, page->error);
    range->address = function ? function->address : 0;
    return function != NULL;
}

static AssayStatus write_xrefs(Page *page) {
    static const Column columns[] = {{"from", CELL_ADDRESS, ADDRESS_WIDTH, COLOUR_NUMBER},
                                     {"from_name", CELL_TEXT, NAME_WIDTH, COLOUR_NAME},
                                     {"kind", CELL_TEXT, 9, COLOUR_KEYWORD},
                                     {"to", CELL_ADDRESS, ADDRESS_WIDTH, COLOUR_NUMBER},
                                     {"to_name", CELL_TEXT, 0, COLOUR_NAME},
                                     {0}};
    ByteRange target = {0, UINT64_MAX};
    if (page->options->target && !find_target(page, page->options->target, &target))
        return ASSAY_ERROR;
    start_table(page, "xrefs", columns);
    Xrefs xrefs = listing_references_to(page->listing, target.address, target.size);
    VEC_EACH (xref, xrefs) {
        if (!is_selected(page, xref->function))
            continue;
        table_row(&page->table,
                  (Cell[]){{.number = xref->from},
                           {.text = listing_name(page->listing, xref->from, &page->row)},
                           {.text = xref_kind_name(xref->kind)},
                           {.number = xref->to},
                           {.text = listing_name(page->listing, xref->to, &page->row)}});
        arena_reset(&page->row);
    }
    table_end(&page->table);
    return ASSAY_OK;
}

static AssayStatus write_strings(Page *page) {
    static const Column columns[] = {{"address", CELL_ADDRESS, ADDRESS_WIDTH, COLOUR_NUMBER},
                                     {"references", CELL_NUMBER, 10, COLOUR_NONE},
                                     {"text", CELL_TEXT, 48, COLOUR_STRING},
                                     {"functions", CELL_WORDS, 0, COLOUR_NAME},
                                     {0}};
    start_table(page, "strings", columns);
    unsigned min_length = page->options->min_length;
    ListedStrings strings =
        listing_strings(page->listing, min_length ? min_length : DEFAULT_MIN_LENGTH);
    // By function, the last string that it was seen to use.
    g_autofree const ListedString **last =
        g_new0(const ListedString *, page->program->functions.count);
    VEC_EACH (string, strings) {
        const char **users = ARENA_NEW(&page->row, const char *, string->references.count + 1);
        size_t count = 0;
        bool wanted = !page->selected;
        VEC_EACH (xref, string->references)
            if (xref->function && last[index_of(page, xref->function)] != string) {
                last[index_of(page, xref->function)] = string;
                users[count++] = xref->function->name;
                wanted |= is_selected(page, xref->function);
            }
        if (wanted)
            table_row(&page->table, (Cell[]){{.number = string->address},
                                             {.number = string->references.count},
                                             {.text = string->text},
                                             {.words = users}});
        arena_reset(&page->row);
    }
    table_end(&page->table);
    return ASSAY_OK;
}

// Adds to the selection the functions whose calls lie within the depth.
static void select_callees(Page *page) {
    Indices queue = {0};
    for (uint32_t i = 0; page->selected && i < page->program->functions.count; i++)
        if (page->selected[i])
            VEC_PUSH(&page->row, queue, i);
    uint32_t done = 0;
    for (unsigned depth = 1; depth != page->options->depth && done < queue.count; depth++)
        for (uint32_t end = queue.count; done < end; done++)
            VEC_EACH (callee, page->program->functions.at[queue.at[done]].callees)
                if (!page->selected[*callee]) {
                    page->selected[*callee] = true;
                    VEC_PUSH(&page->row, queue, *callee);
                }
}

static void append_node(GString *out, uint64_t address, const char *name, bool is_import) {
    g_string_append_printf(out, "    f%" PRIx64 " [label=", address);
    escape_dot(out, name);
    g_string_append(out, is_import ? ", style=dashed];\n" : "];\n");
}

static void append_graph(const Page *page, CallEdges edges) {
    GString *out = page->table.out;
    g_autoptr(GHashTable) shown = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_string_append(out, "digraph calls {\n    rankdir=LR;\n    node [shape=box];\n");
    VEC_EACH (function, page->program->functions)
        if (is_selected(page, function))
            append_node(out, function->address, function->name, false);
    VEC_EACH (edge, edges) {
        if (!is_selected(page, edge->caller))
            continue;
        if (!(edge->callee && is_selected(page, edge->callee)) &&
            g_hash_table_add(shown, &edge->address))
            append_node(out, edge->address, edge->name, !edge->callee);
        g_string_append_printf(out, "    f%" PRIx64 " -> f%" PRIx64 ";\n", edge->caller->address,
                               edge->address);
    }
    g_string_append(out, "}\n");
}

static AssayStatus write_calls(Page *page) {
    static const Column columns[] = {{"from", CELL_ADDRESS, ADDRESS_WIDTH, COLOUR_NUMBER},
                                     {"caller", CELL_TEXT, NAME_WIDTH, COLOUR_NAME},
                                     {"to", CELL_ADDRESS, ADDRESS_WIDTH, COLOUR_NUMBER},
                                     {"callee", CELL_TEXT, NAME_WIDTH, COLOUR_NAME},
                                     {"count", CELL_NUMBER, 5, COLOUR_NONE},
                                     {"kind", CELL_TEXT, 0, COLOUR_KEYWORD},
                                     {0}};
    select_callees(page);
    CallEdges edges = listing_calls(page->listing);
    if (page->options->format == ASSAY_DOT) {
        append_graph(page, edges);
        return ASSAY_OK;
    }
    start_table(page, "calls", columns);
    VEC_EACH (edge, edges)
        if (is_selected(page, edge->caller))
            table_row(&page->table, (Cell[]){{.number = edge->caller->address},
                                             {.text = edge->caller->name},
                                             {.number = edge->address},
                                             {.text = edge->name},
                                             {.number = edge->count},
                                             {.text = edge->callee ? "local" : "import"}});
    table_end(&page->table);
    return ASSAY_OK;
}

static AssayStatus list(AssayStatus (*write)(Page *), AssayFile *file,
                        const AssayListOptions *options, char **text, AssayError *error) {
    static const TableFormat formats[] = {[ASSAY_TEXT] = TABLE_TEXT,
                                          [ASSAY_JSON] = TABLE_JSON,
                                          [ASSAY_JSONL] = TABLE_JSONL,
                                          [ASSAY_CSV] = TABLE_CSV,
                                          [ASSAY_DOT] = TABLE_TEXT};
    *text = NULL;
    if (options->format > (write == write_calls ? ASSAY_DOT : ASSAY_CSV))
        return api_fail(error, "this listing has no such format; use text, JSON or CSV");
    Page page = {.file = file, .program = api_program(file), .options = options, .error = error};
    bool needs_code = write != write_strings || options->selection.count;
    if (needs_code && api_select(file, options->selection, &page.selected, error))
        return ASSAY_ERROR;
    // References and strings are gathered once for the file. Calls would pile up in its listing.
    bool is_kept = write != write_calls;
    Listing *own = NULL, **listing = is_kept ? &file->listing : &own;
    page.listing = *listing = *listing ? *listing : listing_new(page.program, file->jobs);
    page.table = (Table){.out = g_string_new(NULL),
                         .format = formats[options->format],
                         .colour = options->colour,
                         .path = file->image->path,
                         .schema_version = SCHEMA_VERSION};
    AssayStatus status = write(&page);
    *text = g_string_free(page.table.out, status == ASSAY_ERROR);
    arena_free(&page.row);
    listing_free(own);
    g_free(page.selected);
    return status;
}

#define LISTER(name, write)                                                                        \
    AssayStatus name(AssayFile *file, const AssayListOptions *options, char **text,                \
                     AssayError *error) {                                                          \
        return list(write, file, options, text, error);                                            \
    }

LISTER(assay_list_functions, write_functions)
LISTER(assay_list_instructions, write_instructions)
LISTER(assay_list_xrefs, write_xrefs)
LISTER(assay_list_strings, write_strings)
LISTER(assay_list_calls, write_calls)
