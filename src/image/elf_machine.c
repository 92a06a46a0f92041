// The tables follow each processor's supplement to the System V ABI.
#include "image/elf_machine.h"

#include "base/bits.h"

#include <elf.h>

#define FIELD(name, ...) static const RelocationField name = {__VA_ARGS__}

// clang-format off
FIELD(byte,   .size = 1, .pieces = {{0, 8, 0}});
FIELD(half,   .size = 2, .pieces = {{0, 16, 0}});
FIELD(word,   .size = 4, .pieces = {{0, 32, 0}});
FIELD(quad,   .size = 8, .pieces = {{0, 64, 0}});
FIELD(call32, .size = 4, .pieces = {{0, 32, 0}}, .branch = BRANCH_PLAIN);

static const RelocationRule x86_64_rules[] = {
    {R_X86_64_RELATIVE,        TO_ADDEND,       FROM_ZERO,           &quad},
    {R_X86_64_64,              TO_SYMBOL,       FROM_ZERO,           &quad},
    {R_X86_64_PC32,            TO_SYMBOL,       FROM_PLACE,          &word},
    {R_X86_64_PLT32,           TO_SYMBOL,       FROM_PLACE,          &call32},
    {R_X86_64_32,              TO_SYMBOL,       FROM_ZERO,           &word},
    {R_X86_64_32S,             TO_SYMBOL,       FROM_ZERO,           &word},
    {R_X86_64_PC64,            TO_SYMBOL,       FROM_PLACE,          &quad},
    {R_X86_64_GLOB_DAT,        FILL_SLOT,       FROM_ZERO,           &quad},
    {R_X86_64_JUMP_SLOT,       FILL_SLOT,       FROM_ZERO,           &quad},
    {R_X86_64_IRELATIVE,       TO_RESOLVER,     FROM_ZERO,           &quad},
    {R_X86_64_COPY,            FILL_COPY,       FROM_ZERO,           &byte},
    {R_X86_64_GOTPCREL,        TO_SLOT,         FROM_PLACE,          &word},
    {R_X86_64_GOTPCRELX,       TO_SLOT,         FROM_PLACE,          &word},
    {R_X86_64_REX_GOTPCRELX,   TO_SLOT,         FROM_PLACE,          &word},
    {R_X86_64_GOTPCREL64,      TO_SLOT,         FROM_PLACE,          &quad},
    {R_X86_64_GOT32,           TO_SLOT,         FROM_GOT,            &word},
    {R_X86_64_GOT64,           TO_SLOT,         FROM_GOT,            &quad},
    {R_X86_64_GOTOFF64,        TO_SYMBOL,       FROM_GOT,            &quad},
    {R_X86_64_PLTOFF64,        TO_SYMBOL,       FROM_GOT,            &quad},
    {R_X86_64_GOTPC32,         TO_GOT,          FROM_PLACE,          &word},
    {R_X86_64_GOTPC64,         TO_GOT,          FROM_PLACE,          &quad},
    {R_X86_64_TPOFF32,         TO_THREAD,       FROM_THREAD_POINTER, &word},
    {R_X86_64_TPOFF64,         TO_THREAD,       FROM_THREAD_POINTER, &quad},
    {R_X86_64_DTPOFF32,        TO_THREAD,       FROM_THREAD_START,   &word},
    {R_X86_64_DTPOFF64,        TO_THREAD,       FROM_THREAD_START,   &quad},
    {R_X86_64_DTPMOD64,        FILL_MODULE,     FROM_ZERO,           &quad},
    {R_X86_64_TLSDESC,         FILL_DESCRIPTOR, FROM_ZERO,           &quad},
    {R_X86_64_GOTTPOFF,        TO_THREAD_SLOT,  FROM_PLACE,          &word},
    {R_X86_64_TLSGD,           TO_DESCRIPTOR,   FROM_PLACE,          &word},
    {R_X86_64_GOTPC32_TLSDESC, TO_DESCRIPTOR,   FROM_PLACE,          &word},
    {R_X86_64_TLSLD,           TO_MODULE,       FROM_PLACE,          &word},
    {R_X86_64_16,              TO_SYMBOL,       FROM_ZERO,           &half},
    {R_X86_64_8,               TO_SYMBOL,       FROM_ZERO,           &byte},
    {R_X86_64_PC16,            TO_SYMBOL,       FROM_PLACE,          &half},
    {R_X86_64_PC8,             TO_SYMBOL,       FROM_PLACE,          &byte},
    {.type = R_X86_64_TLSDESC_CALL},
    {.type = R_X86_64_NONE},
};

static const RelocationRule i386_rules[] = {
    {R_386_RELATIVE,     TO_ADDEND,       FROM_ZERO,                &word},
    {R_386_32,           TO_SYMBOL,       FROM_ZERO,                &word},
    {R_386_PC32,         TO_SYMBOL,       FROM_PLACE,               &call32},
    {R_386_PLT32,        TO_SYMBOL,       FROM_PLACE,               &call32},
    {R_386_GOTOFF,       TO_SYMBOL,       FROM_GOT,                 &word},
    {R_386_GOTPC,        TO_GOT,          FROM_PLACE,               &word},
    {R_386_GOT32,        TO_SLOT,         FROM_GOT,                 &word},
    {R_386_GOT32X,       TO_SLOT,         FROM_GOT_IF_BASED,        &word},
    {R_386_GLOB_DAT,     FILL_SLOT,       FROM_ZERO,                &word},
    {R_386_JMP_SLOT,     FILL_SLOT,       FROM_ZERO,                &word},
    {R_386_IRELATIVE,    TO_RESOLVER,     FROM_ZERO,                &word},
    {R_386_COPY,         FILL_COPY,       FROM_ZERO,                &byte},
    {R_386_TLS_LE,       TO_THREAD,       FROM_THREAD_POINTER,      &word},
    {R_386_TLS_TPOFF,    TO_THREAD,       FROM_THREAD_POINTER,      &word},
    {R_386_TLS_LE_32,    TO_THREAD,       BACK_FROM_THREAD_POINTER, &word},
    {R_386_TLS_TPOFF32,  TO_THREAD,       BACK_FROM_THREAD_POINTER, &word},
    {R_386_TLS_LDO_32,   TO_THREAD,       FROM_THREAD_START,        &word},
    {R_386_TLS_DTPOFF32, TO_THREAD,       FROM_THREAD_START,        &word},
    {R_386_TLS_DTPMOD32, FILL_MODULE,     FROM_ZERO,                &word},
    {R_386_TLS_DESC,     FILL_DESCRIPTOR, FROM_ZERO,                &word},
    {R_386_TLS_IE,       TO_THREAD_SLOT,  FROM_ZERO,                &word},
    {R_386_TLS_GOTIE,    TO_THREAD_SLOT,  FROM_GOT,                 &word},
    {R_386_TLS_GD,       TO_DESCRIPTOR,   FROM_GOT,                 &word},
    {R_386_TLS_GOTDESC,  TO_DESCRIPTOR,   FROM_GOT,                 &word},
    {R_386_TLS_LDM,      TO_MODULE,       FROM_GOT,                 &word},
    {R_386_16,           TO_SYMBOL,       FROM_ZERO,                &half},
    {R_386_8,            TO_SYMBOL,       FROM_ZERO,                &byte},
    {R_386_PC16,         TO_SYMBOL,       FROM_PLACE,               &half},
    {R_386_PC8,          TO_SYMBOL,       FROM_PLACE,               &byte},
    {.type = R_386_TLS_DESC_CALL},
    {.type = R_386_NONE},
};

FIELD(adr,    .size = 4, .pieces = {{0, 2, 29}, {2, 19, 5}});
FIELD(adrp,   .size = 4, .pieces = {{12, 2, 29}, {14, 19, 5}});
FIELD(b26,    .size = 4, .pieces = {{2, 26, 0}}, .branch = BRANCH_PLAIN);
FIELD(b19,    .size = 4, .pieces = {{2, 19, 5}}, .branch = BRANCH_PLAIN);
FIELD(b14,    .size = 4, .pieces = {{2, 14, 5}}, .branch = BRANCH_PLAIN);
FIELD(ldr19,  .size = 4, .pieces = {{2, 19, 5}});
FIELD(lo12,   .size = 4, .pieces = {{0, 12, 10}}, .is_partial = true);
FIELD(lo12_2, .size = 4, .pieces = {{1, 11, 10}}, .is_partial = true);
FIELD(lo12_4, .size = 4, .pieces = {{2, 10, 10}}, .is_partial = true);
FIELD(lo12_8, .size = 4, .pieces = {{3, 9, 10}}, .is_partial = true);
FIELD(lo12_q, .size = 4, .pieces = {{4, 8, 10}}, .is_partial = true);
FIELD(lo15,   .size = 4, .pieces = {{3, 12, 10}});
FIELD(hi12,   .size = 4, .pieces = {{12, 12, 10}});
FIELD(mov0,   .size = 4, .pieces = {{0, 16, 5}});
FIELD(mov1,   .size = 4, .pieces = {{16, 16, 5}});
FIELD(mov2,   .size = 4, .pieces = {{32, 16, 5}});
FIELD(mov3,   .size = 4, .pieces = {{48, 16, 5}});

#define A64(name) R_AARCH64_##name
static const RelocationRule aarch64_rules[] = {
    {A64(RELATIVE),                    TO_ADDEND,       FROM_ZERO,           &quad},
    {A64(ABS64),                       TO_SYMBOL,       FROM_ZERO,           &quad},
    {A64(CALL26),                      TO_SYMBOL,       FROM_PLACE,          &b26},
    {A64(ADR_PREL_PG_HI21),            TO_SYMBOL,       FROM_PAGE,           &adrp},
    {A64(ADD_ABS_LO12_NC),             TO_SYMBOL,       FROM_ZERO,           &lo12},
    {A64(JUMP26),                      TO_SYMBOL,       FROM_PLACE,          &b26},
    {A64(ABS32),                       TO_SYMBOL,       FROM_ZERO,           &word},
    {A64(PREL32),                      TO_SYMBOL,       FROM_PLACE,          &word},
    {A64(GLOB_DAT),                    FILL_SLOT,       FROM_ZERO,           &quad},
    {A64(JUMP_SLOT),                   FILL_SLOT,       FROM_ZERO,           &quad},
    {A64(IRELATIVE),                   TO_RESOLVER,     FROM_ZERO,           &quad},
    {A64(COPY),                        FILL_COPY,       FROM_ZERO,           &byte},
    {A64(ADR_GOT_PAGE),                TO_SLOT,         FROM_PAGE,           &adrp},
    {A64(LD64_GOT_LO12_NC),            TO_SLOT,         FROM_ZERO,           &lo12_8},
    {A64(LD64_GOTPAGE_LO15),           TO_SLOT,         FROM_GOT_PAGE,       &lo15},
    {A64(GOT_LD_PREL19),               TO_SLOT,         FROM_PLACE,          &ldr19},
    {A64(LDST8_ABS_LO12_NC),           TO_SYMBOL,       FROM_ZERO,           &lo12},
    {A64(LDST16_ABS_LO12_NC),          TO_SYMBOL,       FROM_ZERO,           &lo12_2},
    {A64(LDST32_ABS_LO12_NC),          TO_SYMBOL,       FROM_ZERO,           &lo12_4},
    {A64(LDST64_ABS_LO12_NC),          TO_SYMBOL,       FROM_ZERO,           &lo12_8},
    {A64(LDST128_ABS_LO12_NC),         TO_SYMBOL,       FROM_ZERO,           &lo12_q},
    {A64(ADR_PREL_PG_HI21_NC),         TO_SYMBOL,       FROM_PAGE,           &adrp},
    {A64(ADR_PREL_LO21),               TO_SYMBOL,       FROM_PLACE,          &adr},
    {A64(LD_PREL_LO19),                TO_SYMBOL,       FROM_PLACE,          &ldr19},
    {A64(CONDBR19),                    TO_SYMBOL,       FROM_PLACE,          &b19},
    {A64(TSTBR14),                     TO_SYMBOL,       FROM_PLACE,          &b14},
    {A64(ABS16),                       TO_SYMBOL,       FROM_ZERO,           &half},
    {A64(PREL64),                      TO_SYMBOL,       FROM_PLACE,          &quad},
    {A64(PREL16),                      TO_SYMBOL,       FROM_PLACE,          &half},
    {A64(MOVW_UABS_G0),                TO_SYMBOL,       FROM_ZERO,           &mov0},
    {A64(MOVW_UABS_G0_NC),             TO_SYMBOL,       FROM_ZERO,           &mov0},
    {A64(MOVW_UABS_G1),                TO_SYMBOL,       FROM_ZERO,           &mov1},
    {A64(MOVW_UABS_G1_NC),             TO_SYMBOL,       FROM_ZERO,           &mov1},
    {A64(MOVW_UABS_G2),                TO_SYMBOL,       FROM_ZERO,           &mov2},
    {A64(MOVW_UABS_G2_NC),             TO_SYMBOL,       FROM_ZERO,           &mov2},
    {A64(MOVW_UABS_G3),                TO_SYMBOL,       FROM_ZERO,           &mov3},
    {A64(TLS_TPREL),                   TO_THREAD,       FROM_THREAD_POINTER, &quad},
    {A64(TLS_DTPREL),                  TO_THREAD,       FROM_THREAD_START,   &quad},
    {A64(TLS_DTPMOD),                  FILL_MODULE,     FROM_ZERO,           &quad},
    {A64(TLSDESC),                     FILL_DESCRIPTOR, FROM_ZERO,           &quad},
    {A64(TLSLE_ADD_TPREL_HI12),        TO_THREAD,       FROM_THREAD_POINTER, &hi12},
    {A64(TLSLE_ADD_TPREL_LO12),        TO_THREAD,       FROM_THREAD_POINTER, &lo12},
    {A64(TLSLE_ADD_TPREL_LO12_NC),     TO_THREAD,       FROM_THREAD_POINTER, &lo12},
    {A64(TLSLE_MOVW_TPREL_G0_NC),      TO_THREAD,       FROM_THREAD_POINTER, &mov0},
    {A64(TLSLE_MOVW_TPREL_G1),         TO_THREAD,       FROM_THREAD_POINTER, &mov1},
    {A64(TLSLE_MOVW_TPREL_G1_NC),      TO_THREAD,       FROM_THREAD_POINTER, &mov1},
    {A64(TLSLE_MOVW_TPREL_G2),         TO_THREAD,       FROM_THREAD_POINTER, &mov2},
    {A64(TLSLD_ADD_DTPREL_HI12),       TO_THREAD,       FROM_THREAD_START,   &hi12},
    {A64(TLSLD_ADD_DTPREL_LO12_NC),    TO_THREAD,       FROM_THREAD_START,   &lo12},
    {A64(TLSIE_ADR_GOTTPREL_PAGE21),   TO_THREAD_SLOT,  FROM_PAGE,           &adrp},
    {A64(TLSIE_LD64_GOTTPREL_LO12_NC), TO_THREAD_SLOT,  FROM_ZERO,           &lo12_8},
    {A64(TLSIE_LD_GOTTPREL_PREL19),    TO_THREAD_SLOT,  FROM_PLACE,          &ldr19},
    {A64(TLSGD_ADR_PAGE21),            TO_DESCRIPTOR,   FROM_PAGE,           &adrp},
    {A64(TLSGD_ADD_LO12_NC),           TO_DESCRIPTOR,   FROM_ZERO,           &lo12},
    {A64(TLSDESC_ADR_PAGE21),          TO_DESCRIPTOR,   FROM_PAGE,           &adrp},
    {A64(TLSDESC_LD64_LO12),           TO_DESCRIPTOR,   FROM_ZERO,           &lo12_8},
    {A64(TLSDESC_ADD_LO12),            TO_DESCRIPTOR,   FROM_ZERO,           &lo12},
    {.type = A64(TLSDESC_CALL)},
    {.type = A64(NONE)},
};

// The first half of a 32-bit Thumb instruction is the low half of the word.
#define THUMB_LONG .size = 4, .flips = true, \
                   .pieces = {{1, 11, 16}, {12, 10, 0}, {22, 1, 27}, {23, 1, 29}, {24, 1, 10}}
#define THUMB_MOVE .size = 4, .pieces = {{0, 8, 16}, {8, 3, 28}, {11, 1, 10}, {12, 4, 0}}
FIELD(prel31,     .size = 4, .pieces = {{0, 31, 0}});
FIELD(arm_b,      .size = 4, .pieces = {{2, 24, 0}}, .branch = BRANCH_ARM_JUMP);
FIELD(arm_bl,     .size = 4, .pieces = {{2, 24, 0}}, .branch = BRANCH_ARM_CALL);
FIELD(arm_movw,   .size = 4, .pieces = {{0, 12, 0}, {12, 4, 16}});
FIELD(arm_movt,   .size = 4, .pieces = {{0, 12, 0}, {12, 4, 16}}, .shift = 16);
FIELD(thumb_bl,   THUMB_LONG, .branch = BRANCH_THUMB_CALL);
FIELD(thumb_b24,  THUMB_LONG, .branch = BRANCH_THUMB_JUMP);
FIELD(thumb_b19,  .size = 4, .branch = BRANCH_THUMB_CONDITION,
                  .pieces = {{1, 11, 16}, {12, 6, 0}, {18, 1, 29}, {19, 1, 27}, {20, 1, 10}});
FIELD(thumb_b11,  .size = 2, .pieces = {{1, 11, 0}}, .branch = BRANCH_THUMB_JUMP);
FIELD(thumb_b8,   .size = 2, .pieces = {{1, 8, 0}}, .branch = BRANCH_THUMB_JUMP);
FIELD(thumb_movw, THUMB_MOVE);
FIELD(thumb_movt, THUMB_MOVE, .shift = 16);

static const RelocationRule arm_rules[] = {
    {R_ARM_RELATIVE,         TO_ADDEND,      FROM_ZERO,           &word},
    {R_ARM_ABS32,            TO_SYMBOL,      FROM_ZERO,           &word},
    {R_ARM_THM_PC22,         TO_SYMBOL,      FROM_PLACE,          &thumb_bl},
    {R_ARM_REL32,            TO_SYMBOL,      FROM_PLACE,          &word},
    {R_ARM_CALL,             TO_SYMBOL,      FROM_PLACE,          &arm_bl},
    {R_ARM_THM_JUMP24,       TO_SYMBOL,      FROM_PLACE,          &thumb_b24},
    {R_ARM_JUMP24,           TO_SYMBOL,      FROM_PLACE,          &arm_b},
    {R_ARM_PC24,             TO_SYMBOL,      FROM_PLACE,          &arm_b},
    {R_ARM_PLT32,            TO_SYMBOL,      FROM_PLACE,          &arm_b},
    {R_ARM_THM_JUMP19,       TO_SYMBOL,      FROM_PLACE,          &thumb_b19},
    {R_ARM_THM_PC11,         TO_SYMBOL,      FROM_PLACE,          &thumb_b11},
    {R_ARM_THM_PC9,          TO_SYMBOL,      FROM_PLACE,          &thumb_b8},
    {R_ARM_GLOB_DAT,         FILL_SLOT,      FROM_ZERO,           &word},
    {R_ARM_JUMP_SLOT,        FILL_SLOT,      FROM_ZERO,           &word},
    {R_ARM_IRELATIVE,        TO_RESOLVER,    FROM_ZERO,           &word},
    {R_ARM_COPY,             FILL_COPY,      FROM_ZERO,           &byte},
    {R_ARM_GOT32,            TO_SLOT,        FROM_GOT,            &word},
    {R_ARM_GOT_PREL,         TO_SLOT,        FROM_PLACE,          &word},
    {R_ARM_GOTOFF,           TO_SYMBOL,      FROM_GOT,            &word},
    {R_ARM_GOTPC,            TO_GOT,         FROM_PLACE,          &word},
    {R_ARM_PREL31,           TO_SYMBOL,      FROM_PLACE,          &prel31},
    {R_ARM_TARGET1,          TO_SYMBOL,      FROM_ZERO,           &word},
    {R_ARM_TARGET2,          TO_SLOT,        FROM_PLACE,          &word},
    {R_ARM_MOVW_ABS_NC,      TO_SYMBOL,      FROM_ZERO,           &arm_movw},
    {R_ARM_MOVT_ABS,         TO_SYMBOL,      FROM_ZERO,           &arm_movt},
    {R_ARM_MOVW_PREL_NC,     TO_SYMBOL,      FROM_PLACE,          &arm_movw},
    {R_ARM_MOVT_PREL,        TO_SYMBOL,      FROM_PLACE,          &arm_movt},
    {R_ARM_THM_MOVW_ABS_NC,  TO_SYMBOL,      FROM_ZERO,           &thumb_movw},
    {R_ARM_THM_MOVT_ABS,     TO_SYMBOL,      FROM_ZERO,           &thumb_movt},
    {R_ARM_THM_MOVW_PREL_NC, TO_SYMBOL,      FROM_PLACE,          &thumb_movw},
    {R_ARM_THM_MOVT_PREL,    TO_SYMBOL,      FROM_PLACE,          &thumb_movt},
    {R_ARM_ABS16,            TO_SYMBOL,      FROM_ZERO,           &half},
    {R_ARM_ABS8,             TO_SYMBOL,      FROM_ZERO,           &byte},
    {R_ARM_TLS_LE32,         TO_THREAD,      FROM_THREAD_POINTER, &word},
    {R_ARM_TLS_TPOFF32,      TO_THREAD,      FROM_THREAD_POINTER, &word},
    {R_ARM_TLS_LDO32,        TO_THREAD,      FROM_THREAD_START,   &word},
    {R_ARM_TLS_DTPOFF32,     TO_THREAD,      FROM_THREAD_START,   &word},
    {R_ARM_TLS_DTPMOD32,     FILL_MODULE,    FROM_ZERO,           &word},
    {R_ARM_TLS_IE32,         TO_THREAD_SLOT, FROM_PLACE,          &word},
    {R_ARM_TLS_GD32,         TO_DESCRIPTOR,  FROM_PLACE,          &word},
    {R_ARM_TLS_LDM32,        TO_MODULE,      FROM_PLACE,          &word},
    {.type = R_ARM_V4BX},
    {.type = R_ARM_NONE},
};

#define RULES(table) .rules = (table), .rule_count = G_N_ELEMENTS(table)
static const ElfMachine machines[] = {
    {EM_X86_64,  8, MACHINE_X86_64, .stack_pointer = 7, .return_address = 8, RULES(x86_64_rules)},
    {EM_386,     4, MACHINE_X86,    .stack_pointer = 4, .return_address = 4, RULES(i386_rules)},
    {EM_AARCH64, 8, MACHINE_ARM64,  .stack_pointer = 31, .thread_data_above = true,
     .has_mapping_symbols = true, RULES(aarch64_rules)},
    {EM_ARM,     4, MACHINE_ARM,    .stack_pointer = 13, .thread_data_above = true,
     .has_mapping_symbols = true, .mode_bit = 1, RULES(arm_rules)},
};
// clang-format on

const ElfMachine *elf_machine(unsigned number, unsigned pointer_size) {
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].number == number && machines[i].pointer_size == pointer_size)
            return &machines[i];
    return NULL;
}

const ElfMachine *elf_machine_of(const Image *image) {
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].machine == image->machine)
            return &machines[i];
    return NULL;
}

const char *elf_machine_name(unsigned number) {
    enum { LOONGARCH = 258 };
    switch (number) {
    case EM_X86_64: return "x86-64";
    case EM_386: return "32-bit x86";
    case EM_ARM: return "32-bit Arm";
    case EM_AARCH64: return "AArch64";
    case EM_RISCV: return "RISC-V";
    case EM_MIPS: return "MIPS";
    case EM_PPC:
    case EM_PPC64: return "PowerPC";
    case EM_S390: return "IBM Z";
    case EM_SPARC:
    case EM_SPARC32PLUS:
    case EM_SPARCV9: return "SPARC";
    case EM_68K: return "Motorola 68000";
    case EM_SH: return "SuperH";
    case EM_IA_64: return "Itanium";
    case EM_AVR: return "AVR";
    case EM_MSP430: return "MSP430";
    case EM_XTENSA: return "Xtensa";
    case EM_BPF: return "BPF";
    case LOONGARCH: return "LoongArch";
    default: return NULL;
    }
}

const RelocationRule *elf_rule(const ElfMachine *machine, unsigned type) {
    for (unsigned i = 0; i < machine->rule_count; i++)
        if (machine->rules[i].type == type)
            return &machine->rules[i];
    return NULL;
}

static uint64_t flipped(const RelocationField *field, uint64_t value) {
    return field->flips && !(value >> 24 & 1) ? value ^ 3 << 22 : value;
}

static uint64_t ones(unsigned width) {
    return UINT64_MAX >> (64 - width);
}

uint64_t field_read(const RelocationField *field, uint64_t bits) {
    uint64_t value = 0, sign = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(field->pieces) && field->pieces[i].width; i++) {
        unsigned from = field->pieces[i].from, width = field->pieces[i].width;
        value |= (bits >> field->pieces[i].to & ones(width)) << from;
        sign = (uint64_t)1 << (from + width - 1);
    }
    return (flipped(field, value) ^ sign) - sign;
}

uint64_t field_write(const RelocationField *field, uint64_t bits, uint64_t value) {
    value = flipped(field, value >> field->shift);
    for (size_t i = 0; i < G_N_ELEMENTS(field->pieces) && field->pieces[i].width; i++) {
        uint64_t mask = ones(field->pieces[i].width);
        unsigned to = field->pieces[i].to;
        bits = (bits & ~(mask << to)) | (value >> field->pieces[i].from & mask) << to;
    }
    return bits;
}
