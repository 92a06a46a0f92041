// COFF and Mach-O leave it to the instruction to say where a relocated value goes in it. The fields
// are those that ELF has a relocation type for.
#include "image/build.h"
#include "image/elf_machine.h"

#include <elf.h>

static unsigned type_of(uint32_t word) {
    static const unsigned accesses[] = {R_AARCH64_LDST8_ABS_LO12_NC, R_AARCH64_LDST16_ABS_LO12_NC,
                                        R_AARCH64_LDST32_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC};
    if ((word & 0x7c000000) == 0x14000000)
        return R_AARCH64_JUMP26;
    if ((word & 0x1f000000) == 0x10000000)
        return word >> 31 ? R_AARCH64_ADR_PREL_PG_HI21 : R_AARCH64_ADR_PREL_LO21;
    if ((word & 0x1f000000) == 0x11000000)
        return R_AARCH64_ADD_ABS_LO12_NC;
    if ((word & 0x3f800000) == 0x3d800000)
        return R_AARCH64_LDST128_ABS_LO12_NC;
    if ((word & 0x3b000000) == 0x39000000)
        return accesses[word >> 30];
    return (word & 0x7e000000) == 0x36000000 ? R_AARCH64_TSTBR14 : R_AARCH64_CONDBR19;
}

static const RelocationRule *rule_of(unsigned type) {
    return elf_rule(elf_machine(EM_AARCH64, 8), type);
}

void builder_put_arm64(Builder *b, uint64_t place, uint64_t target) {
    uint64_t word = 0;
    image_read(b->image, place, 4, &word);
    const RelocationRule *rule = rule_of(type_of(word));
    if (rule->origin == FROM_PAGE)
        target = (target & -0x1000) - (place & -0x1000);
    else if (rule->origin == FROM_PLACE)
        target -= place;
    builder_put(b, place, 4, field_write(rule->field, word, target));
}

uint64_t builder_arm64_addend(const Builder *b, uint64_t place) {
    uint64_t word = 0;
    image_read(b->image, place, 4, &word);
    unsigned type = type_of(word);
    const RelocationRule *rule =
        rule_of(type == R_AARCH64_ADR_PREL_PG_HI21 ? R_AARCH64_ADR_PREL_LO21 : type);
    return field_read(rule->field, word) & (rule->origin == FROM_ZERO ? 0xfff : UINT64_MAX);
}
