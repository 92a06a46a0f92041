// Finds the features of functions, and tries rules on them. One thread uses a walker.
#pragma once

#include "inspect/rules/rules.h"

typedef struct {
    const Inspection *in;
    Matcher matcher;
    bool wants_mnemonics;
    GHashTable *data; // from an address to the hits for what lies there
} Walker;

void walker_read(Walker *walker, uint32_t index, Arena *scratch);
// Adds an API or an import under each name that rules may know it by.
void matcher_add_symbol(Matcher *m, FeatureKind kind, const char *library, const char *name,
                        uint32_t ordinal, uint64_t address);
