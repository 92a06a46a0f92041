// Runs AArch64, Arm and Thumb instructions in Unicorn and by their liftings, and compares the two:
// each encoding with random fields, random words, and short sequences that depend on flags.
// An argument sets the number of instructions for each encoding, for a longer search.
#include <inttypes.h>

#include "arch/aarch/lift.h"
#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"
#include "samples.h"
#include "shell.h"

extern const Encoding arm64_integers[], arm64_memory[], arm64_control[], arm_control[], arm_media[],
    arm_memory[], arm_integers[];

static const Encoding *const tables[] = {
    arm64_integers, arm64_memory, arm64_control,    arm_control, arm_media,        arm_memory,
    arm_integers,   aarch_floats, aarch_arithmetic, aarch_moves, aarch_structures, aarch_crypto};

enum { STATES_PER_SAMPLE = 3, FOUR_FLAGS = 15 };
static unsigned samples_per_row = 16;

typedef struct {
    InstructionSet set;
    const Encoding *row; // that it was made from, if it is one instruction and no random word
    uint8_t bytes[32], length, count;
} Code;

typedef struct {
    Processor processor;
    Arena arena;
    const Code *code;
    uint64_t start;
    State before, real, lifted;
    Lifting lifting;
    RegisterSet read;
    bool is_loose;
    unsigned runs;
    GHashTable *compared; // rows
} Trial;

static void append(Code *code, uint32_t word) {
    unsigned length = code->set == SET_THUMB && word >> 16 < 0xe800 ? 2 : 4;
    word = GUINT32_TO_LE(code->set == SET_THUMB ? word >> 16 | word << 16 : word);
    memcpy(code->bytes + code->length, &word, length);
    code->length += length;
    code->count++;
}

// A word of the pattern. Fields are often all zeros or all ones, which tend to be special.
static uint32_t word_like(const char *pattern, unsigned condition) {
    uint8_t kinds[128];
    for (unsigned i = 0; i < sizeof kinds; i++)
        kinds[i] = random_below(12);
    uint32_t word = 0, bit = 32;
    for (const char *at = pattern; *at; at++) {
        unsigned kind = *at == '0' || *at == '1' ? *at - '0' : kinds[(uint8_t)*at];
        if (*at != ' ')
            word |= (kind < 2 ? kind : random_below(2)) << --bit;
    }
    return *pattern == 'c' ? (word & 0xfffffff) | condition << 28 : word;
}

// Thumb has Arm's instructions for floats and vectors. Gives 0 for any other.
static uint32_t in_thumb(uint32_t word) {
    unsigned first = word >> 24;
    return (first & 0xfe) == 0xf2 ? (0xef | first << 4) << 24 | (word & 0xffffff)
           : first == 0xf4        ? 0xf9000000 | (word & 0xffffff)
           : (first & 0xec) == 0xec && (first & 15) != 15 ? word
                                                          : 0;
}

static Code code_of(const Encoding *row) {
    Code code = {.set = row->set, .row = row};
    uint32_t word = word_like(row->pattern, random_below(4) ? CONDITION_ALWAYS : random_below(14));
    if (row->set == SET_A32 && in_thumb(word) && random_below(2)) {
        code.set = SET_THUMB;
        word = in_thumb(word);
    }
    append(&code, word);
    return code;
}

// Few registers take part, so that each instruction depends on others.
static const char *const steps[][12] = {
    [SET_A64] =
        {"x o 1 01011 00 0 000mm 000000 000nn 000dd", "x o 1 100010 0 0000000000ii 000nn 000dd",
         "x o s 11010000 000mm 000000 000nn 000dd", "x 11 01010 00 N 000mm 000000 000nn 000dd",
         "x o 1 11010010 000mm cccc j0 000nn 0 iiii", "x o 0 11010100 000mm cccc 0 p 000nn 000dd",
         "00011110 0y 1 000mm 001000 000nn .0000", "00011110 0y 1 000mm cccc 01 000nn 0 iiii",
         "x 10 11010110 00000 000o00 000nn 000dd", "0q001110 00 10000 00101 10 0000n 0000v",
         "00001110 00 11000 11011 10 0000n 0000v"},
    [SET_A32] =
        {"cccc 0000 ooos 00nn 00dd 0000 0000 00mm", "cccc 0010 ooos 00nn 00dd 0000 0000 00ii",
         "cccc 0001 0oo1 00nn 0000 0000 0000 00mm", "cccc 0011 0oo1 00nn 0000 0000 0000 00ii",
         "cccc 0001 1o1s 0000 00dd 000j jhh0 00mm", "cccc 0101 100l 1101 00dd 0000 00ii ii00",
         "cccc 1110 1011 0100 000n 1010 0100 000m", "cccc 1110 1111 0001 1111 1010 0001 0000",
         "cccc 0000 0101 00nn 00dd 0000 0000 00mm", "cccc 0000 1oos 00nn 00dd 0000 0000 00mm"},
    [SET_THUMB] = {"0001 1oo0 mm0n n0dd", "0100 00oo oo0m m0dd", "0100 0001 o10m m0dd",
                   "001o o0dd 0000 00ii", "1001 l0dd 0000 iiii", "0100 0010 100m m0nn",
                   "1110 1011 o10s 00nn 0000 00dd 0000 00mm",
                   "1110 1011 011s 00nn 0000 00dd 0000 00mm",
                   "1110 1110 1011 0100 000n 1010 0100 000m",
                   "1110 1110 1111 0001 1111 1010 0001 0000"},
};

static Code sequence(InstructionSet set) {
    Code code = {.set = set};
    unsigned pair = random_below(7) * 2;
    for (unsigned i = 0; i < 7; i++) {
        const char *step = NULL;
        while (!step)
            step = steps[set][random_below(G_N_ELEMENTS(steps[set]))];
        if (set == SET_THUMB && i == 1 && random_below(4))
            append(&code, (0xbf00 | (pair + random_below(2)) << 4 | (1 + random_below(15))) << 16);
        else
            append(&code,
                   word_like(step, random_below(3) ? pair + random_below(2) : CONDITION_ALWAYS));
    }
    return code;
}

// A store-exclusive only means something after its load.
static void add_exclusive_pairs(GArray *codes) {
    static const struct {
        InstructionSet set;
        uint32_t load, store;
    } pairs[] = {
        {SET_A64, 0x885f7fe0, 0x88017fe2},   {SET_A64, 0x085fffe0, 0x0801ffe2},
        {SET_A64, 0xc87f07e0, 0xc8220fe4},   {SET_A64, 0x887f07e0, 0x88220fe4},
        {SET_A32, 0xe19d0f9f, 0xe18d1f92},   {SET_A32, 0xe1bd0f9f, 0xe1ad4f92},
        {SET_A32, 0xe1dd0e9f, 0xe1cd1e92},   {SET_THUMB, 0xe85d0f01, 0xe84d2101},
        {SET_THUMB, 0xe8dd017f, 0xe8cd2374}, {SET_THUMB, 0xe8dd0f5f, 0xe8cd2f51},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(pairs); i++) {
        Code code = {.set = pairs[i].set};
        append(&code, pairs[i].load);
        append(&code, pairs[i].store);
        g_array_append_val(codes, code);
    }
}

static GArray *list_codes(bool wide) {
    GArray *codes = g_array_new(false, false, sizeof(Code));
    for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Encoding *row = tables[i]; row->pattern; row++)
            for (unsigned j = 0; j < samples_per_row && (row->set == SET_A64) == wide; j++)
                g_array_append_vals(codes, (Code[]){code_of(row)}, 1);
    for (unsigned i = 0; i < 128 * samples_per_row; i++) {
        Code code = {.set = wide ? SET_A64 : SET_A32 + i / 2 % 2};
        if (i % 2)
            code = sequence(code.set);
        else
            append(&code, random_bits());
        g_array_append_val(codes, code);
    }
    add_exclusive_pairs(codes);
    return codes;
}

static uint64_t random_half(void) {
    unsigned size = 1 << random_below(4);
    bool floating = size >= 4 && random_below(4);
    uint64_t half = 0;
    for (unsigned at = 0; at < 8; at += size)
        half |= (uint64_t)random_lane(size, floating) << at * 8;
    return half;
}

static void random_state(Trial *t) {
    const Arch *arch = t->processor.arch;
    Uint128 *registers = t->before.registers;
    unsigned general = arch->machine == MACHINE_ARM ? ARM_S0 : ARM64_V0;
    uint64_t half = 0;
    for (unsigned reg = 0; reg < arch->register_count; reg++) {
        unsigned size = arch->register_sizes[reg];
        if (reg < general)
            half = reg && !random_below(4)
                       ? half
                       : (uint64_t)random_lane(random_below(2) ? size : 4, false);
        else
            half = size == 4 && reg % 2 != general % 2 ? half >> 32
                   : random_below(8)                   ? random_half()
                                                       : half;
        registers[reg] = half & (size == 1 ? FOUR_FLAGS : bits_mask(size));
    }
    registers[arch->stack_pointer] = (uintptr_t)t->processor.memory + MEMORY_MIDDLE;
    if (arch->machine == MACHINE_ARM)
        registers[ARM_LANE_FLAGS] = (random_bits() & 0x01010101) * 0xff;
    for (unsigned i = 0; i < MEMORY_SIZE; i += 8)
        memcpy(t->before.memory + i, (uint64_t[]){random_bits()}, 8);
}

// Lifts from `*address` for as long as control falls through the code. Gives what went wrong.
static const char *lift_straight(Trial *t, uint64_t *address, uint8_t *context, Instruction *last,
                                 RegisterSet known) {
    const Arch *arch = t->processor.arch;
    Lifter *lifter = &t->lifting.lifter;
    arena_reset(&t->arena);
    lifting_start(&t->lifting, &t->arena, &t->processor, &t->lifted, known);
    do {
        lifter->context = *context;
        t->is_loose |= !arch->decode(&t->processor.image, arch_within(*address, *context), last) ||
                       !arch->lift(lifter, *address);
        if (t->is_loose)
            return NULL;
        if (lifter->written & ~last->writes)
            return "decoding misses a written register";
        // Callers may keep values in the registers that a function is known to leave alone.
        if (arch->machine == MACHINE_ARM &&
            last->writes & ~lifter->written & REGISTER_RANGE(0, ARM_S0))
            return "decoding adds a written register";
        if (lifter->flow != last->flow || lifter->context != last->context)
            return "decoding and lifting disagree";
        t->read |= lifter->read;
        *context = last->context;
        *address += last->length;
    } while (last->flow == FLOW_NEXT && *address < t->start + t->code->length);
    lifting_finish(&t->lifting, &t->processor);
    return NULL;
}

static bool is_foreign(const IrFunc *f) {
    VEC_EACH (ref, f->blocks.at[0].pinned)
        if (ir_op(f, *ref) == IR_INTRINSIC &&
            intrinsic_is_foreign(ir_intrinsic_of(&f->nodes[*ref])))
            return true;
    return false;
}

// Follows the lifted code, and gives in `*address` where it leaves.
static const char *run_lifted(Trial *t, uint64_t *address, RegisterSet known) {
    Instruction last;
    for (uint8_t context = 0;;) {
        const char *fault = lift_straight(t, address, &context, &last, known);
        if (fault || t->is_loose)
            return fault;
        if ((fault = lifting_run(&t->lifting, &t->processor, &t->lifted, t->runs++)))
            return fault;
        t->is_loose |= t->lifting.is_loose || t->lifting.nan_sizes;
        if (last.flow == FLOW_RETURN || last.indirect)
            *address = t->lifting.lifter.operand ? t->lifting.operand : 0;
        else if (last.flow != FLOW_NEXT && (last.flow != FLOW_BRANCH || t->lifted.taken))
            *address = last.target;
        bool is_guard = last.flow == FLOW_BRANCH && t->code->set == SET_A32 && last.length == 2;
        if (*address - t->start >= t->code->length || (t->code->count == 1 && !is_guard))
            return NULL;
    }
}

static const char *flags_fault(const Trial *t) {
    unsigned flags = t->real.registers[t->processor.arch->flags];
    bool zero = flags >> IR_IF_ZERO & 1, less = (flags >> IR_IF_SIGN ^ flags >> IR_IF_OVERFLOW) & 1;
    unsigned holding = flags | (zero || flags >> IR_IF_CARRY & 1) << IR_IF_BELOW_OR_EQUAL |
                       less << IR_IF_LESS | (less || zero) << IR_IF_LESS_OR_EQUAL;
    return (holding ^ t->lifting.holding) & ~(1 << IR_IF_PARITY) ? "a condition differs" : NULL;
}

static const char *difference(Trial *t) {
    const Arch *arch = t->processor.arch;
    unsigned count = arch->machine == MACHINE_ARM ? ARM_EXCLUSIVE : ARM64_EXCLUSIVE;
    for (unsigned reg = 0; reg < count; reg++) {
        uint64_t real = t->real.registers[reg], lifted = t->lifted.registers[reg];
        lifted &= arch->register_sizes[reg] == 1 ? FOUR_FLAGS : UINT64_MAX;
        if (t->lifted.unknown & register_bit(reg) ? reg != arch->link_register : real != lifted)
            return arena_printf(&t->arena, "%s was %" PRIx64 ", and is %" PRIx64 ", not %" PRIx64,
                                arch->register_names[reg], (uint64_t)t->before.registers[reg], real,
                                lifted);
    }
    if (memcmp(t->real.memory, t->lifted.memory, MEMORY_SIZE) != 0)
        return "memory differs";
    return flags_fault(t);
}

// Moves some register that the code reads, until what it accesses is in the state's memory.
static bool run_real(Trial *t, uint64_t *address) {
    const Arch *arch = t->processor.arch;
    uint64_t middle = (uintptr_t)t->processor.memory + MEMORY_MIDDLE, missed = 0;
    uint64_t end = t->code->count > 1 ? t->start + t->code->length : 0;
    for (unsigned tries = 0; tries < 4; tries++) {
        t->real = t->before;
        *address = t->start;
        if (unicorn_run(&t->processor, &t->real, address, end, &missed))
            return true;
        RegisterSet general =
            t->read & REGISTER_RANGE(0, arch->machine == MACHINE_ARM ? ARM_S0 : ARM64_V0);
        if (!missed || !general)
            break;
        unsigned reg = 0;
        while (!(general & register_bit(reg = random_below(ARM64_V0))))
            continue;
        t->before.registers[reg] =
            (t->before.registers[reg] + middle - missed) & bits_mask(arch->register_sizes[reg]);
    }
    return false;
}

// Arm's vectors flush subnormals to zero.
static bool flushes(const Code *code) {
    return code->set == SET_A32 ? (code->bytes[3] & 0xfe) == 0xf2
                                : code->set == SET_THUMB && (code->bytes[1] & 0xef) == 0xef;
}

static const char *compare(Trial *t, uint64_t real, RegisterSet known) {
    uint64_t lifted = t->start;
    t->lifted = t->before;
    const char *fault = run_lifted(t, &lifted, known);
    t->is_loose |= flushes(t->code) && t->lifting.has_subnormals;
    if (t->is_loose || fault || (fault = difference(t)))
        return t->is_loose ? NULL : fault;
    g_hash_table_add(t->compared, (void *)t->code->row);
    // A computed target may be out of line, which processors round in several ways.
    const Lifter *lifter = &t->lifting.lifter;
    bool is_computed = lifter->operand && lifter->flow != FLOW_BRANCH &&
                       ir_op(lifter->f, lifter->operand) != IR_ADDR;
    bool agrees = is_computed ? real - lifted + 3 <= 6
                              : real == lifted || (t->code->set == SET_A32 && real + 2 == lifted);
    return agrees || !lifted ? NULL : "it goes elsewhere";
}

// Constants take other ways through the lifter and the folding rules, so some runs have them.
static const char *run_once(Trial *t) {
    uint64_t real = 0;
    t->is_loose = false;
    random_state(t);
    if (!run_real(t, &real))
        return NULL;
    const char *fault = compare(t, real, 0);
    RegisterSet known = (RegisterSet)random_bits() << 64 | random_bits();
    if (fault || t->is_loose || random_below(2))
        return fault;
    return compare(t, real, known & REGISTER_RANGE(0, t->processor.arch->flags));
}

// Unicorn 2.0 forgets to extend the operand of a narrow atomic minimum or maximum. And a return
// from an exception takes its flags from a register that programs can't see.
static bool is_excepted(const Code *code, const Instruction *instruction) {
    uint32_t word = 0;
    memcpy(&word, code->bytes, sizeof word);
    if (code->set == SET_A64)
        return (word & 0x3f20cc00) == 0x38204000 && word >> 30 != 3;
    return instruction->flow == FLOW_RETURN && (word == (0x8f00f3de | (word & 0xff0000)) ||
                                                instruction->writes & register_bit(ARM_FLAGS));
}

// Loads the code and lifts its first part. False if that can't be compared with running it.
static bool prepare(Trial *t, const Code *code) {
    t->code = code;
    t->start = (uintptr_t)t->processor.code + (code->set == SET_THUMB);
    unicorn_load(&t->processor, code->bytes, code->length);
    uint64_t address = t->start;
    Instruction last;
    uint8_t context = 0;
    t->is_loose = false;
    t->read = 0;
    do
        if (lift_straight(t, &address, &context, &last, 0) || t->is_loose)
            return !t->is_loose;
    while (last.flow == FLOW_BRANCH && address < t->start + code->length);
    unsigned exclusive = code->set == SET_A64 ? ARM64_EXCLUSIVE : ARM_EXCLUSIVE;
    return code->count > 1 || (!is_foreign(t->lifting.f) && !(t->read & register_bit(exclusive)) &&
                               !context && last.flow != FLOW_TRAP && !is_excepted(code, &last));
}

static void report(Trial *t, const char *fault) {
    g_autoptr(GString) text = g_string_new("");
    Instruction instruction = {0};
    for (unsigned i = 0; i < t->code->length; i++)
        g_string_append_printf(text, "%02x", t->code->bytes[i]);
    for (uint64_t at = t->start; at < t->start + t->code->length;
         at += t->code->set == SET_THUMB ? instruction.length : 4) {
        uint64_t within = arch_within(at, instruction.context);
        t->processor.arch->format(&t->processor.image, within, g_string_append(text, "; "));
        assert_true(t->processor.arch->decode(&t->processor.image, within, &instruction));
    }
    print_error("%s: %s\n", text->str, fault);
}

static void compare_all(ImageMachine machine) {
    static Trial t;
    bool wide = machine == MACHINE_ARM64;
    random_seed(machine);
    t = (Trial){.compared = g_hash_table_new(NULL, NULL)};
    unicorn_open(&t.processor, machine);
    g_autoptr(GArray) all = list_codes(wide), codes = g_array_new(false, false, sizeof(Code));
    for (const Code *code = (Code *)all->data; code < (Code *)all->data + all->len; code++)
        if ((code->set == SET_A64) == wide) {
            if (prepare(&t, code))
                g_array_append_vals(codes, code, 1);
            intrinsics_collect(t.lifting.f);
        }
    intrinsics_compile(t.processor.arch);
    unsigned faults = 0;
    const Encoding *faulty = NULL;
    for (const Code *code = (Code *)codes->data; code < (Code *)codes->data + codes->len; code++) {
        const char *fault = NULL;
        prepare(&t, code);
        for (unsigned i = 0; i < STATES_PER_SAMPLE && !fault; i++)
            fault = run_once(&t);
        if (fault && (!faulty || code->row != faulty))
            report(&t, fault);
        faulty = fault ? code->row : faulty;
        faults += fault != NULL;
    }
    unsigned rows = g_hash_table_size(t.compared);
    print_message("%u encodings, %u runs\n", rows, t.runs);
    g_hash_table_unref(t.compared);
    arena_free(&t.arena);
    unicorn_close();
    assert_int_equal(faults, 0);
    assert_true(rows > (wide ? 280 : 480));
}

static void aarch64_liftings_match_unicorn(G_GNUC_UNUSED void **state) {
    compare_all(MACHINE_ARM64);
}

static void arm_and_thumb_liftings_match_unicorn(G_GNUC_UNUSED void **state) {
    compare_all(MACHINE_ARM);
}

int main(int argc, char **argv) {
    if (argc > 1)
        samples_per_row = g_ascii_strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(aarch64_liftings_match_unicorn),
                                       cmocka_unit_test(arm_and_thumb_liftings_match_unicorn)};
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
