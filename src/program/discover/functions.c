// Makes the program's functions from the routines: the call graph, clobbers and names.
#include "base/identifier.h"
#include "program/discover/discovery.h"
#include "program/dividers.h"
#include "program/known/known.h"

#include <inttypes.h>

static void add_caller(Discovery *d, Transfer *transfer, uint32_t caller) {
    Indices *callers = transfer_callee(d, transfer)
                           ? &d->program->functions.at[transfer->callee->index].callers
                           : NULL;
    if (callers && (!callers->count || callers->at[callers->count - 1] != caller))
        VEC_PUSH(&d->program->arena, *callers, caller);
}

static void link_calls(Discovery *d) {
    Program *program = d->program;
    Function *functions = program->functions.at;
    RegisterSet clobbered = d->arch->convention->clobbered;
    for (uint32_t i = 0; i < d->starts.count; i++) {
        Function *function = &functions[i];
        function->clobbers = function->failure ? clobbered : function->clobbers & clobbered;
        VEC_EACH (transfer, d->starts.at[i].routine->transfers) {
            if (!transfer_callee(d, transfer))
                function->clobbers = clobbered;
            add_caller(d, transfer, i);
            // What a helper calls, the function that it is lifted into calls.
            if (transfer->callee && transfer->callee->function.helper == HELPER_INLINE)
                VEC_EACH (inner, transfer->callee->transfers)
                    add_caller(d, inner, i);
        }
    }
    for (uint32_t i = 0; i < d->starts.count; i++)
        VEC_EACH (caller, functions[i].callers)
            VEC_PUSH(&program->arena, functions[*caller].callees, i);
}

static void spread_clobbers(Discovery *d) {
    Function *functions = d->program->functions.at;
    Indices work = {0};
    for (uint32_t i = 0; i < d->starts.count; i++)
        VEC_PUSH(&d->arena, work, i);
    while (work.count) {
        const Function *callee = &functions[work.at[--work.count]];
        VEC_EACH (caller, callee->callers)
            if (callee->clobbers & ~functions[*caller].clobbers) {
                functions[*caller].clobbers |= callee->clobbers;
                VEC_PUSH(&d->arena, work, *caller);
            }
    }
}

// Names that other files rely on are given out first, so that they stay as they are.
void functions_name(Discovery *d) {
    Program *program = d->program;
    Identifiers names = identifiers_new(&program->arena);
    VEC_EACH (symbol, program->image->symbols)
        if (symbol->imported || (symbol->exported && symbol->kind == SYMBOL_OBJECT))
            identifiers_reserve(&names, symbol->name);
    VEC_EACH (function, program->functions)
        if (function->is_main || function->exported)
            function->name =
                identifiers_add(&names, function->is_main ? "main" : function->symbol->name);
    dividers_reserve_names(&names);
    const char **guesses = known_guess_names(program, &program->arena);
    VEC_EACH (function, program->functions) {
        const char *guess = d->win_main && function->address == d->win_main
                                ? "WinMain"
                                : guesses[function - program->functions.at];
        char fallback[sizeof "fn_" + 16];
        if (!function->name && (!function->symbol || !*function->symbol->name)) {
            g_snprintf(fallback, sizeof fallback, "fn_%" PRIx64, function->address);
            function->name = identifiers_add(&names, guess ? guess : fallback);
        } else if (!function->name) {
            function->name = identifiers_add(&names, function->symbol->name);
        }
    }
    identifiers_free(&names);
}

void functions_publish(Discovery *d) {
    Program *program = d->program;
    program->functions.at = ARENA_NEW(&program->arena, Function, d->starts.count);
    program->functions.count = program->functions.capacity = d->starts.count;
    VEC_EACH (start, d->starts) {
        Function *function = &program->functions.at[start->routine->index];
        *function = start->routine->function;
        function->exported = function->symbol && function->symbol->exported;
        if (function->helper == HELPER_INLINE && function->blocks.count > 1) {
            helpers_straighten(function);
            start->routine->transfers.count = 0;
        }
    }
    link_calls(d);
    helpers_spread(d);
    spread_clobbers(d);
}
