// Text that the program decodes as it runs. Each function that has or calls a loop that rewrites
// bytes is emulated from its start, down both sides of its branches. Calls of such loops are
// followed, and others are passed over. Whatever new text memory then holds is reported.
#include "inspect/inspect.h"
#include "inspect/machine.h"
#include "inspect/summary.h"

enum { STACK = 0x7f000000, HEAP = 0x60000000, ROOM = 0x2000 };
enum { ALL_STEPS = 10000000, LEAST_STEPS = 5000, MOST_STEPS = 1000000, PATIENCE = 30000 };
enum { LARGEST_DECODER = 4096, LARGEST_WRAPPER = 256, DEEPEST = 16, MOST_BRANCHES = 256 };
enum {
    LEAST_LENGTH = 6,
    LEAST_UNENDED = 16,
    MARGIN = 256,
    MOST_COPIED = 4096,
    MOST_SEARCHES = 2000,
    MOST_SIGHTINGS = 2000
};

static const FindingRule rule = {"obfuscation/decoded-strings",
                                 "obfuscation",
                                 SEVERITY_LOW,
                                 CONFIDENCE_MEDIUM,
                                 "Text is decoded at run time",
                                 "That keeps it from a search.",
                                 .attack = "T1140"};

typedef struct {
    uint64_t address, site;
    const char *text;
} Glimpse;

typedef struct {
    Inspection *in;
    const Program *program;
    Machine machine;
    bool *followed; // by function
    const Function *root;
    uint64_t site; // the root's last instruction
    int64_t steps;
    uint64_t heap;
    unsigned searches;
    GHashTable *visited, *seen; // the root's instructions; texts
    VEC(MachineState) branches;
    VEC(Glimpse) glimpses;
    uint64_t harvested; // where the bytes that are being searched start
    bool found;
} Run;

// Code that is run on no real input makes much that is printable, so a text must hold a word that
// can be said, or be dotted as an address is.
static bool is_meant(const char *text) {
    size_t counts[256] = {0}, length = strlen(text), letters = 0, sayable = 0, run = 0, vowels = 0;
    for (size_t i = 0; i <= length; i++) {
        if (++counts[(uint8_t)text[i]] * 3 > length + 3)
            return false;
        bool is_letter = g_ascii_isalpha(text[i]);
        if (!is_letter || (run && g_ascii_isupper(text[i]) && g_ascii_islower(text[i - 1]))) {
            letters += run;
            sayable += run >= 3 && vowels * 6 >= run && vowels < run ? run : 0;
            run = vowels = 0;
        }
        run += is_letter;
        vowels += is_letter && strchr("aeiouy", g_ascii_tolower(text[i]));
    }
    return text_is_wordy(text) &&
           ((sayable >= 4 && sayable * 2 >= letters) || (!letters && counts['.'] == 3));
}

// A copy of plain text may be cut short, and run on into what lay there before.
static bool is_copied(Run *run, const char *text) {
    enum { LONGEST = 64 };
    size_t length = MIN(MAX(strlen(text) * 3 / 4, LEAST_LENGTH - 1), LONGEST);
    char wide[LONGEST * 2] = {0};
    for (size_t i = 0; i < length; i++)
        wide[i * 2] = text[i];
    return inspect_search(run->in, NULL, text, length) ||
           inspect_search(run->in, NULL, wide, length * 2);
}

static void report(Run *run, const Glimpse *glimpse) {
    const char *text = glimpse->text;
    if (g_hash_table_add(run->seen, g_strdup(text)) && run->searches++ < MOST_SEARCHES &&
        !is_copied(run, text))
        run->found |= inspect_recover(run->in, &rule, "decoded",
                                      inspect_at_address(run->in, glimpse->site, run->root), text);
}

// Text that grows is reported once it has stopped.
static void take_text(void *context, size_t offset, const char *text, bool wide) {
    Run *run = context;
    uint64_t address = run->harvested + offset;
    Arena *arena = &run->machine.memory;
    uint8_t next = machine_load(&run->machine, address + (strlen(text) << wide), 1);
    // Random bytes hold short runs of text, but seldom ones that end as a string does.
    if (!is_meant(text) || (next && !g_ascii_isspace(next) && strlen(text) < LEAST_UNENDED))
        return;
    Glimpse fresh = {address, run->site, arena_printf(arena, "%s", text)};
    VEC_EACH (old, run->glimpses) {
        if (old->address != address)
            continue;
        size_t shared = 0;
        while (text[shared] && text[shared] == old->text[shared])
            shared++;
        if (old->text[shared])
            report(run, old);
        *old = fresh;
        return;
    }
    if (run->glimpses.count < MOST_SIGHTINGS)
        VEC_PUSH(arena, run->glimpses, fresh);
}

static bool may_be_text(Machine *machine, uint64_t address) {
    uint16_t pair = machine_load(machine, address, 2);
    return pair && (!(pair & 0xff) || text_is_printable(pair & 0xff));
}

static void harvest(Run *run) {
    Machine *machine = &run->machine;
    uint8_t bytes[MACHINE_PAGE + MARGIN * 2];
    VEC_EACH (written, machine->written) {
        MachinePage *page = *written;
        uint64_t start = page->address + page->low, end = page->address + page->high;
        for (unsigned i = 0; i < MARGIN && may_be_text(machine, start - 1); i++)
            start--;
        for (unsigned i = 0; i < MARGIN && may_be_text(machine, end - 1); i++)
            end++;
        for (uint64_t i = 0; i < end - start; i++)
            bytes[i] = machine_load(machine, start + i, 1);
        run->harvested = start;
        text_runs(reader_over(bytes, end - start), LEAST_LENGTH, take_text, run);
        page->low = page->high = 0;
        run->steps -= (int64_t)(end - start) / 16;
    }
    machine->written.count = 0;
}

static Uint128 *stack_pointer(Run *run) {
    return &run->machine.state.registers[run->program->arch->stack_pointer];
}

// As the callee sees it.
static uint64_t argument(Run *run, unsigned index) {
    const Convention *convention = run->program->arch->convention;
    unsigned word = run->program->image->pointer_size;
    if (!convention->registers_optional)
        return run->machine.state.registers[convention->int_arguments.at[index]];
    return machine_load(&run->machine,
                        *stack_pointer(run) + convention_first_argument(convention) + index * word,
                        word);
}

// The few library functions that decoders need. Any other gives fresh memory, as an allocator
// would.
static uint64_t imitate(Run *run, const char *name) {
    static const char *const measures[] = {"strlen", "lstrlenA", NULL};
    static const char *const copies[] = {"memcpy", "memmove", "strncpy", "__memcpy_chk", NULL};
    static const char *const text_copies[] = {"strcpy", "lstrcpyA", "__strcpy_chk", NULL};
    Machine *machine = &run->machine;
    bool measures_text = g_strv_contains(measures, name),
         copies_text = g_strv_contains(text_copies, name);
    if (!measures_text && !copies_text && !g_strv_contains(copies, name) &&
        !g_str_equal(name, "memset"))
        return run->heap += ROOM;
    uint64_t to = argument(run, 0), from = argument(run, !measures_text), size = 0;
    while ((measures_text || copies_text) && size < MOST_COPIED &&
           machine_load(machine, from + size, 1))
        size++;
    if (!measures_text)
        size = copies_text ? size + 1 : MIN(argument(run, 2), MOST_COPIED);
    for (uint64_t i = 0; i < size && !measures_text; i++)
        machine_store(machine, to + i, 1,
                      g_str_equal(name, "memset") ? from : machine_load(machine, from + i, 1));
    run->steps -= (int64_t)size / 4;
    return measures_text ? size : to;
}

static void leave(Run *run, unsigned pops) {
    *stack_pointer(run) += run->program->arch->convention->return_address + pops;
}

// Stands in for a function that is not run.
static void pass_over(Run *run, uint64_t target) {
    const Function *callee = program_function_at(run->program, target);
    const ImageSymbol *symbol = image_symbol_at(run->program->image, target);
    const char *name = summary_callee(run->program, target);
    if (!callee || callee->helper == HELPER_NONE)
        run->machine.state.registers[run->program->arch->convention->int_results.at[0]] =
            imitate(run, name     ? name
                         : symbol ? symbol->name
                                  : "");
    leave(run, callee ? callee->pops : symbol ? symbol->pops : 0);
}

static bool follows(const Run *run, uint64_t target, unsigned depth) {
    const Function *callee = program_function_at(run->program, target);
    if (!callee || callee->library || depth == DEEPEST)
        return false;
    if (callee->helper != HELPER_NONE)
        return callee->helper == HELPER_ALLOCATES || callee->helper == HELPER_INLINE;
    return run->followed[callee - run->program->functions.at] ||
           (depth && callee->size <= LARGEST_DECODER);
}

static bool run_path(Run *run, unsigned depth);

// A callee that goes astray is treated as one that was passed over.
static void call(Run *run, MachineMove move, unsigned depth) {
    Machine *machine = &run->machine;
    unsigned pushed = run->program->arch->convention->return_address;
    uint64_t target = program_resolve(run->program, move.target);
    if (!depth)
        harvest(run);
    machine_store(machine, *stack_pointer(run) -= pushed, pushed, move.next);
    bool returned = false;
    if (follows(run, target, depth)) {
        MachineState before = machine->state;
        machine->state.at = target;
        if (!(returned = run_path(run, depth + 1)))
            machine->state = before;
    }
    if (!returned)
        pass_over(run, target);
    if (!depth)
        harvest(run);
}

static bool is_visited(const Run *run, uint64_t at) {
    return g_hash_table_contains(run->visited, GSIZE_TO_POINTER(at));
}

// Runs until the function returns, which gives true, or stops making progress.
static bool run_path(Run *run, unsigned depth) {
    MachineState *state = &run->machine.state;
    for (int64_t limit = run->steps - PATIENCE; run->steps-- > MAX(limit, 0);) {
        bool is_new = !depth && g_hash_table_add(run->visited, GSIZE_TO_POINTER(state->at));
        if (is_new) {
            limit = run->steps - PATIENCE;
            run->site = state->at & ~arch_within(0, UINT8_MAX);
        }
        MachineMove move = machine_step(&run->machine);
        uint64_t next = move.next;
        if (move.flow == FLOW_TRAP)
            return false;
        if (move.flow == FLOW_RETURN) {
            leave(run, move.pops);
            return true;
        }
        if (move.flow == FLOW_CALL)
            call(run, move, depth);
        if (move.flow == FLOW_JUMP) {
            next = program_resolve(run->program, move.target);
            bool leaves = next != move.target || program_function_at(run->program, next) ||
                          summary_callee(run->program, next);
            if (leaves && !follows(run, next, depth)) {
                pass_over(run, next);
                return true;
            }
        }
        if (move.flow == FLOW_BRANCH) {
            state->at = move.taken ? move.next : move.target;
            next = move.taken ? move.target : move.next;
            if (is_new && run->branches.count < MOST_BRANCHES)
                run->branches.at[run->branches.count++] = *state;
        }
        state->at = next;
    }
    return false;
}

// Returns whether its steps were enough.
static bool explore(Run *run, const Function *root, int64_t steps) {
    run->root = root;
    run->steps = steps;
    run->heap = HEAP;
    machine_reset(&run->machine, STACK);
    g_hash_table_remove_all(run->visited);
    run->machine.state.at = root->address;
    run->branches.at[0] = run->machine.state;
    for (run->branches.count = 1; run->branches.count && run->steps > 0;) {
        run->machine.state = run->branches.at[--run->branches.count];
        if (!is_visited(run, run->machine.state.at)) {
            run_path(run, 0);
            harvest(run);
        }
    }
    VEC_EACH (glimpse, run->glimpses)
        report(run, glimpse);
    memset(&run->glimpses, 0, sizeof run->glimpses);
    return run->steps > 0;
}

static bool calls_any(const Function *function, const bool *marked) {
    VEC_EACH (callee, function->callees)
        if (marked[*callee])
            return true;
    return false;
}

// Marks the functions whose calls are followed, and gives those to start from.
static Indices choose(Run *run) {
    Inspection *in = run->in;
    const Function *functions = run->program->functions.at;
    uint32_t count = run->program->functions.count;
    bool *decodes = ARENA_NEW(&in->arena, bool, count);
    run->followed = ARENA_NEW(&in->arena, bool, count);
    for (uint32_t i = 0; i < count; i++)
        decodes[i] = in->summaries[i].rewrites_bytes && functions[i].size <= LARGEST_DECODER;
    for (uint32_t i = 0; i < count; i++)
        run->followed[i] = decodes[i] || (functions[i].size <= LARGEST_WRAPPER &&
                                          calls_any(&functions[i], decodes));
    Indices roots = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!functions[i].is_library && !functions[i].is_runtime &&
            (in->summaries[i].rewrites_bytes || calls_any(&functions[i], run->followed)))
            VEC_PUSH(&in->arena, roots, i);
    return roots;
}

AnalyzerStatus inspect_decoded_strings(Inspection *in) {
    Run run = {in,
               in->program,
               machine_new(in->program),
               .visited = g_hash_table_new(NULL, NULL),
               .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
               .branches.at = arena_alloc(&in->arena, MOST_BRANCHES * sizeof(MachineState))};
    Indices roots = choose(&run);
    unsigned cut = 0;
    VEC_EACH (root, roots)
        cut += !explore(&run, &in->program->functions.at[*root],
                        CLAMP(ALL_STEPS / roots.count, LEAST_STEPS, MOST_STEPS));
    machine_free(&run.machine);
    g_hash_table_unref(run.visited);
    g_hash_table_unref(run.seen);
    // A search that was cut short does not show that there is nothing.
    return inspect_because(in, run.found || cut ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED,
                           "%u functions were emulated, and %u ran out of steps", roots.count, cut);
}
