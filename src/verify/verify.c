#include "verify/builder.h"

#include "base/pool.h"

#include <stdatomic.h>
#include <unistd.h>

enum { DEFAULT_STEPS = 200000, MAX_FILE_SIZE = 1 << 30 };

typedef struct {
    const Builder *b;
    const VerifyOptions *options;
    Verification *result;
    int plan;
    VEC(const Definition *) tasks;
    Worker *workers;
    atomic_uint done;
    GMutex lock; // over the result's arena and `error`
    GError *error;
} Checker;

uint32_t verify_block_count(const Function *function) {
    uint32_t count = 0;
    VEC_EACH (block, function->blocks)
        count += block->size > 0;
    return count;
}

uint64_t verify_word_sizes(const Type *function) {
    uint64_t sizes = 0;
    for (uint64_t i = 0, shift = 0; i < function->count && shift < 64; i++) {
        const Type *type = function->fields[i].type;
        if (type->kind == TYPE_STRUCT)
            break;
        if (type->kind != TYPE_FLOAT) {
            sizes |= type->size << shift;
            shift += 8;
        }
    }
    return sizes;
}

static Verdict *verdict_of(const Checker *c, const Definition *definition) {
    return &c->result->verdicts[definition->original - c->b->program->functions.at];
}

#define KEEP(arena, text) (*(text) ? arena_printf(arena, "%.*s", (int)sizeof(text), text) : NULL)

static Verdict read_report(Arena *arena, const Report *report, const Definition *definition) {
    Verdict verdict = {.kind = report->kind == REPORT_AGREES    ? VERDICT_AGREES
                               : report->kind == REPORT_DIFFERS ? VERDICT_DIFFERS
                                                                : VERDICT_UNCHECKED,
                       .inputs = report->inputs,
                       .differing = report->differing,
                       .blocks_reached = report->blocks_reached,
                       .reason = KEEP(arena, report->reason),
                       .call = KEEP(arena, report->call),
                       .given = KEEP(arena, report->given),
                       .where = KEEP(arena, report->where),
                       .original = KEEP(arena, report->original),
                       .candidate = KEEP(arena, report->candidate),
                       .input.size = MIN(report->input_size, sizeof report->input),
                       .result_size = definition->type->target->size,
                       .returns_truth = definition->type->target->kind == TYPE_BOOL,
                       .word_sizes = verify_word_sizes(definition->type)};
    verdict.input.bytes = arena_copy(arena, report->input, verdict.input.size);
    if (verdict.kind == VERDICT_DIFFERS || !definition->wrong_object)
        return verdict;
    g_autofree char *name = g_strescape(definition->wrong_object, NULL);
    verdict.kind = VERDICT_DIFFERS;
    verdict.reason = NULL;
    verdict.where = arena_printf(arena, "the initial value of %s, which it uses", name);
    return verdict;
}

static void check(void *context, uint32_t index, Arena *scratch, unsigned worker) {
    (void)scratch;
    Checker *c = context;
    const Definition *definition = c->tasks.at[index];
    Task task = {definition->original->address + c->b->plan.bias, definition->address};
    Report report;
    GError *error = NULL;
    bool asked = worker_ask(&c->workers[worker], c->plan, task, &report, &error);
    g_mutex_lock(&c->lock);
    Verdict *last = verdict_of(c, definition);
    if (asked)
        *last = read_report(&c->result->arena, &report, definition);
    while (asked && worker_read_next(&c->workers[worker], &report)) {
        Verdict *next = ARENA_NEW(&c->result->arena, Verdict, 1);
        report.kind = REPORT_DIFFERS;
        *next = read_report(&c->result->arena, &report, definition);
        last->next = next;
        last = next;
    }
    if (!asked && !c->error)
        c->error = g_steal_pointer(&error);
    g_mutex_unlock(&c->lock);
    g_clear_error(&error);
    if (c->options->progress)
        c->options->progress(c->options->context, ++c->done, c->tasks.count);
}

static void list_definitions(const Builder *b, Verification *result) {
    Arena *arena = &result->arena;
    VEC_EACH (each, b->definitions)
        VEC_PUSH(arena, result->definitions,
                 (VerifyDefinition){arena_printf(arena, "%s", each->name), each->original, false,
                                    each->is_external});
    VEC_EACH (name, b->variables)
        VEC_PUSH(arena, result->definitions,
                 (VerifyDefinition){arena_printf(arena, "%s", *name), .is_variable = true});
}

static void choose_tasks(Checker *c) {
    const Builder *b = c->b;
    Arena *arena = &c->result->arena;
    VEC_EACH (definition, b->definitions) {
        const Function *original = definition->original;
        if (!original && definition->is_external)
            VEC_PUSH(arena, c->result->helpers, arena_printf(arena, "%s", definition->name));
        if (!original ||
            (b->unit->selected && !b->unit->selected[original - b->program->functions.at]) ||
            verdict_of(c, definition)->kind)
            continue;
        const char *obstacle =
            c->options->only_compiles       ? "it was only compiled"
            : !verify_block_count(original) ? "its machine code could not be followed"
            : !definition->has_signature ? "its prototype has a type that the checker cannot pass"
                                         : NULL;
        *verdict_of(c, definition) = (Verdict){.kind = VERDICT_UNCHECKED, .reason = obstacle};
        if (!obstacle)
            VEC_PUSH(arena, c->tasks, definition);
    }
}

static bool check_all(const Builder *b, int plan, const VerifyOptions *options,
                      Verification *result, GError **error) {
    Checker c = {.b = b, .options = options, .result = result, .plan = plan};
    c.workers = ARENA_NEW(&result->arena, Worker, options->jobs);
    g_mutex_init(&c.lock);
    choose_tasks(&c);
    pool_for(options->jobs, c.tasks.count, check, &c);
    for (unsigned i = 0; i < options->jobs; i++)
        worker_stop(&c.workers[i]);
    g_mutex_clear(&c.lock);
    if (c.error)
        g_propagate_error(error, c.error);
    return !c.error;
}

// The emulator keeps a few bytes for each address, and the C must reach them all in 32 bits.
static bool check_size(const Image *image, GError **error) {
    const ImageSection *last = &image->sections.at[image->sections.count - 1];
    uint64_t bytes = 0;
    VEC_EACH (section, image->sections)
        bytes += section->bytes ? section->size : 0;
    if (bytes < MAX_FILE_SIZE &&
        last->address + last->size - image->sections.at[0].address < INT32_MAX)
        return true;
    return error_set(
        error, "%s: is too large to check; the limits are 1 GiB of contents and 2 GiB of addresses",
        image->path);
}

// Returns the plan's descriptor, or -1.
static int prepare(Builder *b, const VerifyOptions *options, Verification *result, GError **error) {
    g_autoptr(GMappedFile) file = compile_unit(b, result, error);
    if (!file)
        return -1;
    Object object = object_read(b->target, (uint8_t *)g_mapped_file_get_contents(file),
                                g_mapped_file_get_length(file), &b->arena);
    plan_begin(b);
    if (!link_object(b, &object, error))
        return -1;
    debug_read(b, &object);
    if (b->unit->untrusted)
        list_definitions(b, result);
    for (uint32_t i = 0; i < options->first_count; i++) {
        VerifyInput input = options->first[i];
        VEC_PUSH(&b->arena, b->plan.first_inputs,
                 (Span){plan_add_bytes(b, input.bytes, input.size), input.size});
    }
    return plan_finish(b, error);
}

bool verify(const Program *program, const VerifyUnit *unit, const VerifyOptions *options,
            Verification *result, GError **error) {
    const Target *target = program->arch ? target_for(program->arch) : NULL;
    result->verdicts = ARENA_NEW(&result->arena, Verdict, program->functions.count);
    if (!target)
        return error_set(error, "%s: its processor cannot be emulated", program->image->path);
    if (!program->functions.count)
        return true;
    if (!check_size(program->image, error))
        return false;
    Builder b = {.program = program,
                 .target = target,
                 .unit = unit,
                 .plan = {.inputs = options->inputs,
                          .steps = options->steps ? options->steps : DEFAULT_STEPS,
                          .seed = options->seed,
                          .untrusted = unit->untrusted,
                          .blindness = options->blindness,
                          .counterexamples = options->counterexamples},
                 .shapes = g_hash_table_new(NULL, NULL),
                 .types = type_table_new(program->arch->model)};
    int plan = prepare(&b, options, result, error);
    bool checked = plan >= 0 && check_all(&b, plan, options, result, error);
    result->was_compiled &= plan < 0;
    if (plan >= 0)
        close(plan);
    g_hash_table_unref(b.shapes);
    type_table_free(b.types);
    arena_free(&b.arena);
    return checked;
}
