// Two sketches that `cluster` compares. `content` is what another compiler or processor would
// keep: the strings, imports and exports that the program's own code uses. `functions` is the
// hashes of that code's IR, which survive new strings and a new layout.
#include "base/sorted.h"
#include "inspect/inspect.h"
#include "inspect/sketch.h"
#include "inspect/summary.h"

enum { LEAST_NODES = 12, LEAST_RUNTIME = 16, LEAST_PLAIN_STRING = 8, LEAST_BEFORE_ENTRY = 8 };

// Marks what `start` leads to, without passing main.
static void mark_reached(Inspection *in, const Function *start, bool *marks) {
    const Program *program = in->program;
    Indices pending = {0};
    if (start)
        VEC_PUSH(&in->arena, pending, (uint32_t)(start - program->functions.at));
    while (pending.count) {
        uint32_t index = pending.at[--pending.count];
        if (marks[index] || program->functions.at[index].is_main)
            continue;
        marks[index] = true;
        VEC_EACH (callee, program->functions.at[index].callees)
            VEC_PUSH(&in->arena, pending, *callee);
    }
}

// Two small programs with one static library would otherwise look alike. Linkers put a program's
// objects in a row before its libraries', and what runs before main is spread over those. So its
// own code is the first gap between those functions that main calls into.
static void leave_out_libraries(Inspection *in, const Function *main, bool *own) {
    const Program *program = in->program;
    uint32_t count = program->functions.count, early_count = 0, first = UINT32_MAX;
    bool *early = ARENA_NEW(&in->arena, bool, count);
    uint32_t *gaps = ARENA_NEW(&in->arena, uint32_t, count);
    mark_reached(in, program_function_at(program, program->image->entry), early);
    for (uint32_t i = 0; i < count; i++)
        gaps[i] = early_count += early[i];
    if (early_count < LEAST_RUNTIME)
        return;
    VEC_EACH (callee, main->callees)
        if (!early[*callee] && own[*callee] && gaps[*callee] <= early_count / 3)
            first = MIN(first, gaps[*callee]);
    for (uint32_t i = 0; i < count; i++)
        own[i] &= program->functions.at[i].is_main || (!early[i] && gaps[i] == first);
}

static bool imports_runtime(const Layout *layout) {
    VEC_EACH (library, layout->libraries)
        if (strcasestr(*library, "vcruntime") || strcasestr(*library, "msvcr"))
            return true;
    return false;
}

static const bool *find_own_code(Inspection *in) {
    const Program *program = in->program;
    bool *own = ARENA_NEW(&in->arena, bool, program->functions.count);
    const Function *main = NULL;
    VEC_EACH (function, program->functions) {
        own[function - program->functions.at] = !function->is_runtime && !function->is_library;
        main = function->is_main ? function : main;
    }
    if (main)
        leave_out_libraries(in, main, own);
    // Microsoft's linker puts the start-up code, and most of a static C library, after the
    // program's own.
    uint32_t before_entry = SORTED_RANK(program->functions, program->image->entry);
    if (!main && in->layout.pe && !imports_runtime(&in->layout) &&
        before_entry > LEAST_BEFORE_ENTRY)
        memset(own + before_entry, false, program->functions.count - before_entry);
    return own;
}

// A longer string says more, so it is several members. Compilers turn printf of a line into puts,
// so its ends do not count.
static void add_text(Inspection *in, Addresses *members, const char *text) {
    enum { CHARACTERS_EACH = 3, MOST_WEIGHT = 4 };
    g_autofree char *copy = g_strstrip(g_strdup(text));
    uint64_t hash = hash_text(copy);
    for (size_t i = 0; i < MOST_WEIGHT && i * CHARACTERS_EACH < strlen(copy); i++)
        VEC_PUSH(&in->arena, *members, hash_pair(hash, i));
}

// Compilers add and remove calls of these, and of names that start with an underscore.
static void add_callee(Inspection *in, Addresses *members, const char *name) {
    static const char *const incidental[] = {"memcpy", "memmove", "memset", "memcmp",  "bcmp",
                                             "strlen", "strcpy",  "puts",   "putchar", "printf",
                                             "fputs",  "fputc",   "fwrite", "fprintf", "malloc",
                                             "calloc", "sqrt",    "strcmp", NULL};
    if (name && *name != '_' && !g_strv_contains(incidental, name))
        VEC_PUSH(&in->arena, *members, hash_text(name));
}

static void add_string_at(Inspection *in, Addresses *members, uint64_t address) {
    const Image *image = in->program->image;
    const ImageSection *section = image_section(image, address);
    const char *text = section && section->kind == SECTION_DATA
                           ? summary_text_at(image, address, &in->arena)
                           : NULL;
    if (text)
        add_text(in, members, text);
}

static void read_code(Inspection *in, Addresses *content, Addresses *code) {
    const Program *program = in->program;
    const bool *own = find_own_code(in);
    int64_t balance = 0;
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Summary *summary = &in->summaries[i];
        balance += (own[i] ? 1 : -1) * (int64_t)program->functions.at[i].size;
        if (!own[i])
            continue;
        if (summary->nodes >= LEAST_NODES)
            VEC_PUSH(&in->arena, *code, summary->hash);
        VEC_EACH (built, program->functions.at[i].built)
            add_string_at(in, content, built->reference.address);
        VEC_EACH (fact, summary->facts) {
            if (fact->kind == FACT_CALL)
                add_callee(in, content, summary_callee(program, fact->value));
            else if (fact->kind == FACT_ADDRESS)
                add_string_at(in, content, fact->value);
        }
    }
    // Tables of strings belong to whoever has most of the code.
    if (balance > 0)
        VEC_EACH (pointer, program->image->pointers)
            add_string_at(in, content, pointer->target);
}

AnalyzerStatus inspect_similarity(Inspection *in) {
    Addresses content = {0}, code = {0};
    if (in->statuses[ANALYZER_functions] == ANALYZER_COMPLETED)
        read_code(in, &content, &code);
    if (g_strcmp0(in->layout.kind, "executable") != 0)
        VEC_EACH (export, in->layout.exports)
            add_callee(in, &content, export->name);
    if (in->statuses[ANALYZER_functions] != ANALYZER_COMPLETED)
        VEC_EACH (string, in->strings)
            if (strlen(string->text) >= LEAST_PLAIN_STRING)
                add_text(in, &content, string->text);
    SORTED_UNIQUE(content);
    SORTED_UNIQUE(code);
    Sketch sketches[] = {sketch_of(content.at, content.count), sketch_of(code.at, code.count)};
    json_object_set_new(in->report, "similarity",
                        json_pack("{so so}", "content", sketch_json(&sketches[0]), "functions",
                                  sketch_json(&sketches[1])));
    if (in->statuses[ANALYZER_functions] > ANALYZER_SKIPPED)
        return inspect_with(in, ANALYZER_functions, true);
    return content.count || code.count ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
