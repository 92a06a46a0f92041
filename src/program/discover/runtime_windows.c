// The start-up code of Windows programs, from MinGW and from Microsoft's compiler.
#include "program/discover/runtime.h"
#include "program/discover/values.h"

enum { MAX_SMALL_SIZE = 256, MAX_STEPS = 32, MAX_FORKS = 3, MAX_START_FUNCTIONS = 16 };

// The address that a reference leads to, past a constant pointer. MinGW names most data so.
static uint64_t referent(const Image *image, Reference reference) {
    const ImagePointer *pointer =
        reference.kind == REFERENCE_READ ? image_pointer(image, reference.address, 1) : NULL;
    return pointer && image_section(image, pointer->address)->constant ? pointer->target
                                                                       : reference.address;
}

static Addresses named_by(const Discovery *d, const Function *function, Arena *arena) {
    Addresses named = {0};
    Instruction instruction;
    VEC_EACH (block, function->blocks)
        for (uint64_t at = block->address; at < block->address + block->size &&
                                           program_decode(d->program, function, at, &instruction);
             at += instruction.length)
            for (unsigned i = 0; i < instruction.reference_count; i++) {
                VEC_PUSH(arena, named, instruction.references[i].address);
                VEC_PUSH(arena, named, referent(d->image, instruction.references[i]));
            }
    SORTED_UNIQUE(named);
    return named;
}

// __main follows the function that reads the list of constructors, and goes on to it.
static Function *find_gcc_main(Discovery *d) {
    const Program *program = d->program;
    const ImageSection *list = NULL;
    VEC_EACH (section, d->image->sections)
        if (!list && g_str_equal(section->name, ".ctors"))
            list = section;
    for (uint32_t i = 1; list && i + 1 < program->functions.count; i++) {
        Function *function = &program->functions.at[i];
        if (function->size > MAX_SMALL_SIZE || !runtime_calls(function + 1, i))
            continue;
        Addresses named = named_by(d, function, &d->arena);
        if (SORTED_FIND(named, list->address))
            return function + 1;
    }
    return NULL;
}

// MinGW's code lies before the user's, up to the two functions that crtbegin.o has, and after it,
// from __main's neighbours to the last thunk.
typedef struct {
    uint64_t user_start, user_end, end;
} Zones;

static bool is_mingw(Zones zones, const Function *function) {
    return function->address < zones.user_start ||
           (function->address >= zones.user_end && function->address < zones.end);
}

static Zones find_zones(const Discovery *d, const Function *entry, const Function *gcc_main) {
    Function *functions = d->program->functions.at;
    Zones zones = {entry->address + 1, gcc_main[-2].address, gcc_main->address + 1};
    VEC_EACH (stub, d->stub_code)
        zones.end = MAX(zones.end, stub->address);
    Function *first =
        d->image->constructors.count ? runtime_function(d, d->image->constructors.at[0]) : NULL;
    const Function *registers =
        first && first->callees.count == 1 ? &functions[first->callees.at[0]] : NULL;
    if (registers && registers > entry && registers - entry < MAX_START_FUNCTIONS &&
        registers + 1 < gcc_main - 2 && first->blocks.count == 1) {
        zones.user_start = registers[1].address + 1;
        first->is_runtime = true;
    }
    return zones;
}

// The start-up code calls __main and then main, which calls it too unless it is wmain.
static void find_mingw_main(Discovery *d, Zones zones, const Function *gcc_main) {
    const Function *functions = d->program->functions.at;
    VEC_EACH (caller, gcc_main->callers)
        VEC_EACH (callee, functions[*caller].callees) {
            const Function *function = &functions[*callee];
            if (functions[*caller].address >= zones.user_start || d->has_main)
                continue;
            if (runtime_calls(function, gcc_main - functions) &&
                function->address >= zones.user_start) {
                d->has_main = d->image->kind == IMAGE_EXECUTABLE;
                d->main = function->address;
            }
        }
}

// A pointer keeps its function, unless it lies in data that only the runtime names.
static void keep_pointed(Discovery *d) {
    const Program *program = d->program;
    Addresses theirs = {0}, users = {0};
    VEC_EACH (function, program->functions) {
        Addresses named = named_by(d, function, &d->arena);
        VEC_EACH (address, named)
            VEC_PUSH(&d->arena, *(function->is_runtime ? &theirs : &users), *address);
    }
    SORTED_UNIQUE(theirs);
    VEC_EACH (pointer, d->image->pointers)
        if (!SORTED_FIND(theirs, pointer->address) && !map_is_code(d, pointer->address))
            VEC_PUSH(&d->arena, users, pointer->target);
    VEC_EACH (symbol, d->image->symbols)
        if (symbol->exported)
            VEC_PUSH(&d->arena, users, symbol->address);
    SORTED_UNIQUE(users);
    VEC_EACH (pointer, d->image->pointers) {
        Function *function = runtime_function(d, pointer->target);
        const ImageSection *section = image_section(d->image, pointer->address);
        if (!function || !section || section->kind != SECTION_DATA ||
            g_str_has_prefix(section->name, ".CRT"))
            continue;
        uint32_t user = SORTED_RANK(users, pointer->address),
                 their = SORTED_RANK(theirs, pointer->address);
        if (user && users.at[user - 1] >= MAX(section->address, their ? theirs.at[their - 1] : 0))
            function->is_runtime = false;
    }
}

// What the user's code needs of MinGW's library, such as its printf, is decompiled with it.
static bool mark_mingw(Discovery *d, const Function *entry) {
    Function *gcc_main = find_gcc_main(d);
    if (!gcc_main || gcc_main < entry + 3 || entry - d->program->functions.at > MAX_START_FUNCTIONS)
        return false;
    Zones zones = find_zones(d, entry, gcc_main);
    find_mingw_main(d, zones, gcc_main);
    // The compiler calls it again in the rebuilt program.
    gcc_main->helper = HELPER_PROBE;
    VEC_EACH (function, d->program->functions)
        function->is_runtime |= is_mingw(zones, function) && !function->exported &&
                                !(d->has_main && function->address == d->main);
    for (uint32_t count = UINT32_MAX, before = 0; count != before;) {
        before = count;
        keep_pointed(d);
        count = runtime_keep_used(d);
    }
    return true;
}

// Whether some short way on from `at` passes `result` to a function as its first argument.
static bool passes_on(const Discovery *d, Values v, uint64_t at, IrRef result, unsigned forks) {
    VEC_COPY(v.lifter.f->arena, v.memory);
    Instruction instruction;
    for (unsigned i = 0; i < MAX_STEPS && d->arch->decode(d->image, at, &instruction); i++) {
        if (instruction.flow == FLOW_CALL) {
            IrNode given = values_argument(&v, 0, sizeof(int32_t));
            IrNode wanted = ir_node(v.lifter.f, ir_resize(v.lifter.f, result, sizeof(int32_t)));
            if (memcmp(&given, &wanted, sizeof given) == 0)
                return true;
            const Routine *callee = map_routine_at(d, program_target(d->program, &instruction));
            if (callee && callee->function.no_return)
                return false;
            values_call(&v);
        } else if (instruction.flow == FLOW_NEXT) {
            values_run(&v, at);
        } else if (instruction.flow != FLOW_BRANCH || !forks--) {
            return false;
        } else if (passes_on(d, v, instruction.target, result, forks)) {
            return true;
        }
        at += instruction.length;
    }
    return false;
}

// Microsoft's start-up code gives main's result to exit, after any like check of its own steps.
static uint64_t last_call_passed_on(Discovery *d, const Function *start, bool *takes_base) {
    uint64_t found = 0;
    Instruction instruction;
    VEC_EACH (block, start->blocks) {
        bool names_base = false;
        for (uint64_t at = block->address; at < block->address + block->size &&
                                           program_decode(d->program, start, at, &instruction);
             at += instruction.length) {
            names_base |= instruction.reference_count &&
                          instruction.references[0].address == d->image->anchor;
            uint64_t target =
                instruction.flow == FLOW_CALL ? program_target(d->program, &instruction) : 0;
            if (!runtime_function(d, target))
                continue;
            Values v;
            arena_reset(&d->workers[0].values);
            values_start(&v, d->arch, d->image, &d->workers[0].values);
            IrRef result = v.lifter.registers[d->arch->convention->int_results.at[0]];
            if (passes_on(d, v, at + instruction.length, result, MAX_FORKS)) {
                found = target;
                *takes_base = names_base;
            }
        }
    }
    return found;
}

// The entry sets the stack cookie and goes on to the function that calls main.
static void mark_microsoft(Discovery *d, Function *entry) {
    enum { MIN_START_CALLEES = 5 };
    Function *start = entry;
    for (uint32_t i = 0; entry->callees.count < MIN_START_CALLEES && i < entry->callees.count;
         i++) {
        Function *callee = &d->program->functions.at[entry->callees.at[i]];
        start = callee->callees.count > start->callees.count ? callee : start;
    }
    bool takes_base = false;
    uint64_t main =
        start->callees.count >= MIN_START_CALLEES ? last_call_passed_on(d, start, &takes_base) : 0;
    if (!main)
        return;
    if (takes_base) {
        d->win_main = main;
    } else if (!d->has_main) {
        d->has_main = true;
        d->main = main;
    }
    entry->is_runtime = start->is_runtime = true;
    // A static C library is kept, since it is most of the file and shares the start-up code's data.
    if (image_symbol_named(d->image, "_initterm"))
        runtime_spread(d);
}

void runtime_mark_windows(Discovery *d) {
    Function *entry = runtime_function(d, d->image->entry);
    if (entry && !mark_mingw(d, entry) && d->image->kind == IMAGE_EXECUTABLE)
        mark_microsoft(d, entry);
    // Whatever else is kept, only the check of the cookie leads to the code that reports on it.
    else if (d->image->kind == IMAGE_LIBRARY && entry && !entry->is_runtime)
        runtime_spread(d);
}
