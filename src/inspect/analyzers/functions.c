// Finds and summarises the functions, for the analyzers that read code, and gives their statistics.
#include "base/pool.h"
#include "inspect/inspect.h"
#include "inspect/summary.h"
#include "report/escape.h"

enum { MOST_LARGEST = 5 };

typedef struct {
    Inspection *in;
    const Analysis *analysis;
} Work;

static void summarise(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    const Work *work = context;
    work->in->summaries[index] =
        summary_of(work->analysis, index, &work->in->arenas.at[worker], scratch);
}

// McCabe's: one more than the choices.
static uint32_t complexity_of(const Function *function) {
    uint32_t complexity = 1;
    VEC_EACH (block, function->blocks)
        complexity += block->successors.count > 1 ? block->successors.count - 1 : 0;
    return complexity;
}

static json_t *describe(const Function *function) {
    return json_pack("{so so sI sI}", "name", text_new(function->name), "address",
                     escape_json_address(function->address), "size", (json_int_t)function->size,
                     "complexity", (json_int_t)complexity_of(function));
}

static int by_size(const void *a, const void *b) {
    const Function *first = *(const Function *const *)a, *second = *(const Function *const *)b;
    return first->size != second->size ? (first->size < second->size ? 1 : -1)
                                       : (first > second) - (first < second);
}

static void add_statistics(Inspection *in) {
    uint32_t count = in->program->functions.count;
    const Function **order = ARENA_NEW(&in->arena, const Function *, count);
    json_int_t bytes = 0, blocks = 0, complexity = 0, most = 0, unlifted = 0;
    for (uint32_t i = 0; i < count; i++) {
        order[i] = &in->program->functions.at[i];
        bytes += (json_int_t)order[i]->size;
        blocks += order[i]->blocks.count;
        complexity += complexity_of(order[i]);
        most = MAX(most, complexity_of(order[i]));
        unlifted += !in->summaries[i].hash;
    }
    qsort(order, count, sizeof *order, by_size);
    json_t *largest = json_array();
    for (uint32_t i = 0; i < MIN(count, MOST_LARGEST); i++)
        json_array_append_new(largest, describe(order[i]));
    json_object_set_new(in->report, "functions",
                        json_pack("{sI sI sI sI sI sf sI so}", "count", (json_int_t)count,
                                  "not_lifted", unlifted, "bytes", bytes, "blocks", blocks,
                                  "median_size", (json_int_t)(count ? order[count / 2]->size : 0),
                                  "mean_complexity", (double)complexity / MAX(count, 1),
                                  "most_complexity", most, "largest", largest));
}

static void list_all(Inspection *in) {
    json_t *list = get_or_make(inspect_object(in, "functions"), "all", json_array);
    for (uint32_t i = 0; i < in->program->functions.count; i++) {
        const Function *function = &in->program->functions.at[i];
        const Summary *summary = &in->summaries[i];
        json_t *entry = describe(function);
        set_text(entry, "symbol",
                 function->symbol    ? function->symbol->name
                 : function->is_main ? "main"
                                     : NULL);
        // With no IR, a function is known by its outline.
        uint64_t outline = function->size << 32 | function->blocks.count << 1;
        json_object_set_new(entry, "hash",
                            escape_json_address(summary->hash ? summary->hash : outline));
        set_text(entry, "shape",
                 inspect_hex(in, (const uint8_t *)summary->shape, sizeof summary->shape));
        json_array_append_new(list, entry);
    }
}

AnalyzerStatus inspect_functions(Inspection *in) {
    Layout *layout = &in->layout;
    if (g_strcmp0(in->language, ".NET") == 0)
        return inspect_because(in, ANALYZER_UNSUPPORTED, "Assay does not read .NET's bytecode");
    g_autoptr(GError) error = NULL;
    bool is_foreign = layout->elf && (layout->elf_facts.header.e_ident[EI_DATA] == ELFDATA2MSB ||
                                      g_str_equal(layout->kind, "core dump"));
    if (!is_foreign && !layout->image && !(layout->image = image_open(in->path, &error)))
        return inspect_because(in, ANALYZER_FAILED, "%s", error->message);
    if (is_foreign || !arch_for(layout->image))
        return inspect_because(in, ANALYZER_UNSUPPORTED,
                               "Assay does not read the code of this %s %s", layout->machine,
                               layout->kind);
    unsigned jobs = in->inspector->jobs;
    in->program = program_discover(layout->image, jobs);
    uint32_t count = in->program->functions.count;
    in->summaries = ARENA_NEW(&in->arena, Summary, count);
    in->arenas.at = ARENA_NEW(&in->arena, Arena, jobs);
    in->arenas.count = jobs;
    Analysis *analysis =
        analysis_new(in->program, &(AnalysisOptions){jobs, ARENA_NEW(&in->arena, bool, count),
                                                     .dump = ANALYSIS_STEPS});
    pool_for(jobs, count, summarise, &(Work){in, analysis});
    analysis_free(analysis);
    add_statistics(in);
    if (in->inspector->lists_functions)
        list_all(in);
    return count ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
