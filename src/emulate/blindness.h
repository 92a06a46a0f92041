// What a check can be made to overlook, to measure what each is worth.
#pragma once

enum {
    BLIND_TO_TYPES = 1 << 0,  // what a pointer leads to is made up by its width alone
    BLIND_TO_MEMORY = 1 << 1, // only results and arguments are compared
    BLIND_TO_MOVES = 1 << 2,  // pointers are compared as numbers
};
