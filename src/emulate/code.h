// What straight-line code shows without being run, on any processor.
#pragma once

#include "emulate/machine.h"

// How many bytes of each argument register, and each word of the stack, a caller is seen to set.
typedef struct {
    uint8_t registers[2][16], stack[PASSED_WORDS];
    bool is_computed; // the callee's address is
} Passed;

// False if there is no instruction at `address`.
bool code_decode(const Machine *m, uint64_t address, Effects *effects);

#define EACH_INSTRUCTION(effects, m, start, end)                                                   \
    for (uint64_t at_ = (start); at_ < (end) && code_decode(m, at_, &(effects));                   \
         at_ += (effects).length)

// The registers that the code sets and leaves unread, and the arguments that it stores.
Passed code_passed(const Machine *m, uint64_t start, uint64_t end);
// Whether the code names the byte at `address` by its place in the selected side's frame.
bool code_names_local(const Machine *m, uint64_t start, uint64_t end, uint64_t address);
// What the branch that ends the code tests. Unicorn reports only subtractions.
Tested code_tested(const Machine *m, uint64_t start, uint64_t end);
// What the callee that returns to `link` took off the stack, going by unoptimised code's way of
// making that room again.
unsigned code_popped(const Machine *m, uint64_t link);
