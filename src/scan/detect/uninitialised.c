// Uses of values that nothing wrote. Copying one is no fault, since structs have gaps.
#include "scan/detect/detect.h"

void detect_defined(Explorer *x, Term value, const char *use) {
    Term undefined = term_symbol_from(x, value, FROM_UNDEFINED);
    Symbol *symbol = undefined ? term_info(x, undefined)->symbol : NULL;
    if (!symbol || !symbol->identity || symbol->is_loose)
        return;
    Suspicion suspicion = {RULE_UNINITIALISED,
                           .at = symbol->spot,
                           .since = symbol->since,
                           .subject = symbol->name,
                           .identity = symbol->identity,
                           .note = symbol->spot.time == x->path.time
                                       ? NULL
                                       : arena_printf(x->arena, "it is %s here", use)};
    fault_report(x, &suspicion, "%s is %s before it is set", symbol->name, use);
    PATH_SET(x, symbol->is_loose, true);
}
