// Instructions and states to test with. They come from Zydis and a seed, never from the lifter.
#pragma once

#include "arch/x86/form.h"
#include "machine.h"

enum { PREFIX_FS = 0x64, PREFIX_GS = 0x65, PREFIX_ADDRESS_SIZE = 0x67 };

// A mnemonic with one opcode, one kind and size of each operand, and a lock or repeat or neither.
typedef struct {
    uint8_t word;     // the size of a pointer
    uint8_t prefixes; // an index into a table
    bool vex, wide, is_256;
    uint8_t map, opcode, modrm;
    uint64_t key; // equal for instructions of one form
} Form;

typedef struct {
    uint8_t word, bytes[32];
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Sample;

void random_seed(uint64_t seed);
uint64_t random_bits(void);

static inline unsigned random_below(unsigned limit) {
    return (random_bits() >> 32) * limit >> 32;
}

// A random or boundary value.
Uint128 random_lane(unsigned size, bool floating);

// Every form outside AVX-512, found by decoding every opcode under each prefix.
GArray *forms_list(unsigned word);
// An instruction of this form, with random registers, addressing and immediates.
void form_sample(const Form *form, Sample *sample);
// Decodes `sample->bytes` into the rest.
bool sample_decode(Sample *sample);

// Changes the displacement or target so that sample_state can keep the instruction within the
// processor's memory. False if that is not enough.
bool sample_confine(Sample *sample, const Processor *processor);
// Random and boundary values, for which the instruction's result is defined.
void sample_state(const Sample *sample, const Processor *processor, State *state);
bool sample_uses(const Sample *sample, ZydisRegisterClass class);
// Whether it saves or restores the vector registers, which then lie at STATE_VECTORS.
bool sample_moves_state(const Sample *sample);
enum { STATE_VECTORS = MEMORY_MIDDLE + 160 };
// The count of a shift or rotation, as the processor masks it; -1 for other instructions.
int sample_count(const Sample *sample, const State *state);
