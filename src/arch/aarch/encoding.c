// Finds a word's encoding. Each of its eight nibbles rules out some, 64 at a time.
#include "arch/aarch/encoding.h"

static Masks form_of(const Encoding *encoding) {
    Masks form = {.encoding = encoding};
    uint32_t bit = 1U << 31;
    for (const char *at = encoding->pattern; *at; at++) {
        if (*at == ' ')
            continue;
        g_assert(bit);
        if (*at == '0' || *at == '1') {
            form.mask |= bit;
            form.value |= *at == '1' ? bit : 0;
        } else if (*at != '.') {
            form.fields[*at - 'A'] |= bit;
        }
        bit >>= 1;
    }
    if (bit && (encoding->set != SET_THUMB || bit != 1U << 15))
        g_error("'%s' has the wrong length", encoding->pattern);
    return form;
}

static void add_form(Decoder *decoder, const Encoding *encoding) {
    unsigned index = decoder->count++;
    g_assert(index < MAX_FORMS);
    const Masks *form = &decoder->forms[index];
    decoder->forms[index] = form_of(encoding);
    for (unsigned place = 0; place < 8; place++) {
        unsigned mask = form->mask >> place * 4 & 15, value = form->value >> place * 4 & 15;
        for (unsigned nibble = 0; nibble < 16; nibble++)
            decoder->allowed[index / 64][place][nibble] |= (uint64_t)((nibble & mask) == value)
                                                           << index % 64;
    }
    // Where an Arm instruction has its condition, 15 marks other instructions.
    if (encoding->set == SET_A32 && !(form->mask >> 28))
        decoder->allowed[index / 64][7][15] &= ~((uint64_t)1 << index % 64);
}

static void prepare(Decoder *decoder) {
    decoder->forms = g_new(Masks, MAX_FORMS);
    decoder->allowed = g_malloc0_n(MAX_FORMS / 64, sizeof *decoder->allowed);
    for (const Encoding *const *table = decoder->tables; *table; table++)
        for (const Encoding *encoding = *table; encoding->pattern; encoding++)
            if (encoding->set == decoder->set)
                add_form(decoder, encoding);
}

const Masks *decoder_find(Decoder *decoder, uint32_t word) {
    if (g_once_init_enter(&decoder->ready)) {
        prepare(decoder);
        g_once_init_leave(&decoder->ready, true);
    }
    for (unsigned first = 0; first < decoder->count; first += 64) {
        uint64_t matches = UINT64_MAX;
#pragma GCC unroll 8
        for (unsigned place = 0; place < 8; place++)
            matches &= decoder->allowed[first / 64][place][word >> place * 4 & 15];
        if (matches)
            return &decoder->forms[first + __builtin_ctzll(matches)];
    }
    return NULL;
}

void aarch_follow(uint64_t address, unsigned reg, RegisterSet clobbered, Visit *visit,
                  void *context) {
    enum { MAX_STEPS = 64, MAX_FORKS = 8 };
    uint64_t pending[MAX_FORKS] = {address};
    for (unsigned forks = 1, steps = 0; forks && steps < MAX_STEPS; steps++) {
        Instruction step;
        address = pending[--forks];
        if (!visit(context, address, &step))
            return;
        if ((step.writes | (step.flow == FLOW_CALL ? clobbered : 0)) & register_bit(reg))
            continue;
        if (step.target && step.flow != FLOW_CALL && forks + 1 < MAX_FORKS)
            pending[forks++] = step.target;
        if (step.flow == FLOW_NEXT || step.flow == FLOW_BRANCH || step.flow == FLOW_CALL)
            pending[forks++] = address + step.length;
    }
}
