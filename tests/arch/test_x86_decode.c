// What running an instruction can't show: its decoding, the addresses that it names, where it
// jumps, and whether real programs hold any that do not lift.
#include <inttypes.h>

#include "samples.h"
#include "shell.h"

enum { START = 0x400000 };
static const Arch *const arch = &(Arch){X86_64_PROCESSOR};

typedef struct {
    ImageSection section;
    Image image;
} Code;

static const Image *code_over(Code *code, const void *bytes, size_t size) {
    code->section = (ImageSection){.address = START, .size = size, .bytes = bytes};
    code->image = (Image){.pointer_size = 8, .sections = {&code->section, 1, 1}};
    return &code->image;
}

static void start_lifter(Lifter *lifter, Arena *arena, const Image *image) {
    arena_reset(arena);
    *lifter = (Lifter){.f = ir_new(arena, image, 0, 256)};
    ir_add_block(lifter->f, 0);
    for (unsigned i = 0; i < arch->register_count; i++)
        lifter->registers[i] = ir_make_raw(
            lifter->f,
            (IrNode){.op = IR_PARAM, .size = arch_for(image)->register_sizes[i], .aux = i});
}

static bool agrees_with_zydis(const uint8_t *bytes, size_t size) {
    Code code;
    Instruction ours;
    Sample theirs;
    bool valid = x86_decode_fully(8, bytes, size, &theirs.info, theirs.operands);
    if (arch->decode(code_over(&code, bytes, size), START, &ours) != valid)
        return false;
    if (!valid)
        return true;
    X86Form form;
    bool agrees = x86_form(8, bytes, size, &form) && form.mnemonic == theirs.info.mnemonic &&
                  ours.length == theirs.info.length;
    for (unsigned i = 0; i < theirs.info.operand_count_visible && !ours.padding; i++) {
        const ZydisDecodedOperand *operand = &theirs.operands[i];
        ZyanU64 address = 0;
        ZydisCalcAbsoluteAddress(&theirs.info, operand, START, &address);
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            agrees &= ours.target == START + ours.length + operand->imm.value.u && !ours.indirect;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP &&
            theirs.info.raw.disp.size == 32)
            agrees &= ours.reference_count == 1 && ours.references[0].address == address;
    }
    return agrees;
}

typedef struct {
    uint8_t bytes[200000];
    int disagreements;
} Noise;

static void *decode_noise(void *data) {
    Noise *noise = data;
    for (unsigned at = 0; at + 16 <= sizeof noise->bytes; at++)
        if (!agrees_with_zydis(noise->bytes + at, at % 4 ? 16 : at / 4 % 8))
            g_atomic_int_inc(&noise->disagreements);
    return NULL;
}

// Enough different instructions to fill the store of forms, some of them cut short.
static void remembered_forms_agree_with_zydis(G_GNUC_UNUSED void **state) {
    // In 3DNow!, the last byte is the opcode.
    assert_true(agrees_with_zydis((const uint8_t *)"\x0f\x0f\x40\x08\x9e", 5));
    assert_true(agrees_with_zydis((const uint8_t *)"\x0f\x0f\x40\x08\xb4", 5));
    static Noise noise;
    static const uint8_t common[] = {0x0f, 0x0f, 0x48, 0x66, 0x67, 0xc4, 0xf3, 0x8b};
    for (unsigned i = 0; i < sizeof noise.bytes; i++)
        noise.bytes[i] = random_below(4) ? random_below(256) : common[random_below(sizeof common)];
    GThread *other = g_thread_new("decoder", decode_noise, &noise);
    decode_noise(&noise);
    g_thread_join(other);
    assert_int_equal(noise.disagreements, 0);
}

#define BYTES(text) text, sizeof text - 1

static void flow_and_references(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *bytes;
        size_t size;
        Instruction is;
    } cases[] = {
        {BYTES("\xe8\xfb\xff\xff\xff"), {.flow = FLOW_CALL, .target = START}},
        {BYTES("\x74\x10"), {.flow = FLOW_BRANCH, .target = START + 0x12}},
        {BYTES("\xff\xe0"), {.flow = FLOW_JUMP, .indirect = true}},
        {BYTES("\xff\x25\x0a\0\0\0"),
         {.flow = FLOW_JUMP, .indirect = true, .references = {{START + 16, REFERENCE_READ}}}},
        {BYTES("\xc7\x05\x06\0\0\0\1\0\0\0"), {.references = {{START + 16, REFERENCE_WRITE}}}},
        {BYTES("\x48\x8d\x05\x09\0\0\0"), {.references = {{START + 16, REFERENCE_ADDRESS}}}},
        {BYTES("\xf3\xc3"), {.flow = FLOW_RETURN}},
        {BYTES("\xc2\x0c\0"), {.flow = FLOW_RETURN, .pops = 12}},
        {BYTES("\xcd\x29"), {.flow = FLOW_TRAP}},
        {BYTES("\x0f\x0b"), {.flow = FLOW_TRAP}},
        {BYTES("\x0f\x1f\x05\0\0\0\0"), {.padding = true}},
        {BYTES("\0\0"), {.padding = true}},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Instruction *is = &cases[i].is;
        Code code;
        Instruction got;
        assert_true(arch->decode(code_over(&code, cases[i].bytes, cases[i].size), START, &got));
        assert_int_equal(got.length, cases[i].size);
        assert_int_equal(got.flow, is->flow);
        assert_int_equal(got.pops, is->pops);
        assert_int_equal(got.target, is->target);
        assert_int_equal(got.indirect, is->indirect);
        assert_int_equal(got.padding, is->padding);
        assert_int_equal(got.reference_count, is->references[0].address != 0);
        assert_int_equal(got.references[0].address, is->references[0].address);
        assert_int_equal(got.references[0].kind, is->references[0].kind);
    }
}

static void targets_and_thread_words(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *bytes;
        size_t size;
        IrOp op; // of the target, or else of rax
    } cases[] = {
        {BYTES("\xff\xd0"), IR_PARAM},                        // call rax
        {BYTES("\xff\x20"), IR_LOAD},                         // jmp [rax]
        {BYTES("\x64\x48\x8b\x04\x25\x28\0\0\0"), IR_CANARY}, // mov rax, fs:[0x28]
        {BYTES("\x64\x48\x8b\x04\x25\0\0\0\0"), IR_THREAD},   // mov rax, fs:[0]
    };
    Arena arena = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        Code code;
        Lifter lifter;
        start_lifter(&lifter, &arena, code_over(&code, cases[i].bytes, cases[i].size));
        IrRef rax = lifter.registers[X86_RAX];
        assert_int_equal(arch->lift(&lifter, START), cases[i].size);
        IrNode node =
            ir_node(lifter.f, lifter.operand ? lifter.operand : lifter.registers[X86_RAX]);
        assert_int_equal(node.op, cases[i].op);
        assert_true(!lifter.operand || (node.op == IR_LOAD ? node.a : lifter.operand) == rax);
    }
    arena_free(&arena);
}

// Each case lifts its first instruction.
static void meanings_in_32_bit_code(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *bytes;
        size_t size;
        unsigned length;
        ImageSystem system;
        IrOp op; // of eax
        uint64_t address;
    } cases[] = {
        {BYTES("\xe8\1\0\0\0\xc3\x8b\x04\x24\xc3"), 5, .op = IR_ADDR, START + 5}, // a thunk
        {BYTES("\xe8\0\0\0\0\x58"), 6, .op = IR_ADDR, START + 5},             // call next; pop eax
        {BYTES("\x65\xa1\x14\0\0\0"), 6, .op = IR_CANARY},                    // mov eax, gs:[0x14]
        {BYTES("\x65\xa1\0\0\0\0"), 6, .op = IR_THREAD},                      // mov eax, gs:[0]
        {BYTES("\x65\xff\x15\x10\0\0\0"), 7, .op = IR_EXTRACT},               // a system call
        {BYTES("\x64\xa1\x30\0\0\0"), 6, SYSTEM_WINDOWS, .op = IR_INTRINSIC}, // mov eax, fs:[0x30]
    };
    Arena arena = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        Code code;
        Lifter lifter;
        Instruction instruction;
        code_over(&code, cases[i].bytes, cases[i].size);
        code.image.machine = MACHINE_X86;
        code.image.pointer_size = 4;
        code.image.system = cases[i].system;
        start_lifter(&lifter, &arena, &code.image);
        assert_true(x86_decode(&code.image, START, &instruction));
        assert_int_equal(instruction.flow, FLOW_NEXT);
        assert_int_equal(instruction.length, cases[i].length);
        assert_int_equal(instruction.reference_count, 0);
        assert_int_equal(x86_lift(&lifter, START), cases[i].length);
        IrNode eax = ir_node(lifter.f, lifter.registers[X86_RAX]);
        assert_int_equal(eax.op, cases[i].op);
        assert_true(eax.op != IR_ADDR || eax.imm == cases[i].address);
    }
    arena_free(&arena);
}

// Each follows `fucompp; fnstsw ax`, and ends with a branch.
static void status_tests_are_comparisons(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *bytes;
        size_t size;
        unsigned relations;
    } cases[] = {
        {BYTES("\x9e\x77\0"), IR_GREATER},                                     // sahf; ja
        {BYTES("\xf6\xc4\x44\x7b\0"), IR_EQUAL},                               // test ah, 0x44; jnp
        {BYTES("\xf6\xc4\x05\x7a\0"), IR_EQUAL | IR_GREATER | IR_UNORDERED},   // test ah, 5; jp
        {BYTES("\xf6\xc4\x01\x74\0"), IR_EQUAL | IR_GREATER},                  // test ah, 1; je
        {BYTES("\x80\xe4\x45\xfe\xcc\x80\xfc\x40\x72\0"), IR_LESS | IR_EQUAL}, // and, dec, cmp, jb
    };
    Arena arena = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint8_t bytes[16] = {0xda, 0xe9, 0xdf, 0xe0};
        memcpy(bytes + 4, cases[i].bytes, cases[i].size);
        Code code;
        Lifter lifter;
        start_lifter(&lifter, &arena, code_over(&code, bytes, sizeof bytes));
        for (uint64_t at = START; lifter.flow == FLOW_NEXT;)
            at += x86_lift(&lifter, at);
        assert_int_equal(ir_op(lifter.f, lifter.operand), IR_FCMP);
        assert_int_equal(ir_node(lifter.f, lifter.operand).aux, cases[i].relations);
    }
    arena_free(&arena);
}

// AVX-512, and the extensions that only AMD's Bulldozer had.
static bool is_beyond_us(const Image *image, uint64_t address) {
    Sample sample;
    size_t available = 0;
    const uint8_t *bytes = image_bytes(image, address, &available);
    assert_true(x86_decode_fully(8, bytes, available, &sample.info, sample.operands));
    ZydisISAExt extension = sample.info.meta.isa_ext;
    return extension == ZYDIS_ISA_EXT_AVX512EVEX || extension == ZYDIS_ISA_EXT_AVX512VEX ||
           extension == ZYDIS_ISA_EXT_FMA4 || extension == ZYDIS_ISA_EXT_XOP;
}

// Gives the number of instructions in the range.
static unsigned lift_range(const Image *image, const ImageRange *range, Arena *arena) {
    Lifter lifter;
    Instruction instruction;
    unsigned count = 0;
    for (uint64_t at = range->address;
         at < range->address + range->size && arch->decode(image, at, &instruction);
         at += instruction.length) {
        if (count++ % 64 == 0)
            start_lifter(&lifter, arena, image);
        if (!arch->lift(&lifter, at) && !is_beyond_us(image, at))
            fail_msg("%s: %s at 0x%" PRIx64 " does not lift", image->path, lifter.unsupported, at);
    }
    return count;
}

static void system_programs_lift(G_GNUC_UNUSED void **state) {
#ifndef __x86_64__
    skip();
#endif
    assert_shell(0, "for name in c.so.6 m.so.6 z.so.1 sqlite3.so.0; do"
                    "  gcc -print-file-name=lib$name; done;"
                    "for name in gzip ls sort factor /sbin/ldconfig; do which $name; done");
    g_auto(GStrv) paths = g_strsplit(g_strchomp(shell_out), "\n", -1);
    Arena arena = {0};
    for (char **path = paths; *path; path++) {
        Image *image = image_open(*path, NULL);
        assert_non_null(image);
        unsigned count = 0;
        VEC_EACH (range, image->unwind)
            count += lift_range(image, range, &arena);
        assert_true(count > 1000);
        image_close(image);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flow_and_references),
        cmocka_unit_test(targets_and_thread_words),
        cmocka_unit_test(meanings_in_32_bit_code),
        cmocka_unit_test(status_tests_are_comparisons),
        cmocka_unit_test(system_programs_lift),
        cmocka_unit_test(remembered_forms_agree_with_zydis),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
