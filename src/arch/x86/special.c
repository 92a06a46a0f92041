// Instructions with no meaning in C, as intrinsics: checksums, cryptography and text comparison.
#include "arch/x86/lift.h"

// clang-format off
// `code` computes %0 from itself and %1.
#define BINARY(name, code, first, second, constraint) { \
    DEFINE(first, "x86_" name, first " a, " second " b", \
           "    __asm__(\"" code "\" : \"+r\"(a) : \"" constraint "\"(b));\n" \
           "    return a;\n")}
#define BY_SIZE(mnemonic) {BINARY(mnemonic "32", mnemonic " %1, %0, %0", "unsigned", "unsigned", "r"), \
                           BINARY(mnemonic "64", mnemonic " %1, %0, %0", U64, U64, "r")}
// A vector is given as its two halves, and the last parameter asks for one half of the result.
#define HALVES(name) U64 " " name "0, " U64 " " name "1, "
#define ON_ONE(mnemonic, immediate) { \
    DEFINE(U64, "x86_" mnemonic, HALVES("a") "unsigned half", VECTOR("a", "a0", "a1") \
           "    __asm__(\"" mnemonic " " immediate "%0, %0\" : \"+x\"(a));\n" \
           "    return a[half];\n")}
#define ON_TWO_AS(name, code) { \
    DEFINE(U64, "x86_" name, HALVES("a") HALVES("b") "unsigned half", \
           VECTOR("a", "a0", "a1") VECTOR("b", "b0", "b1") \
           "    __asm__(\"" code " %1, %0\" : \"+x\"(a) : \"x\"(b));\n" \
           "    return a[half];\n")}
#define ON_TWO(mnemonic) ON_TWO_AS(mnemonic, mnemonic)
#define SHA1_ROUNDS(kind) ON_TWO_AS("sha1rnds4_" #kind, "sha1rnds4 $" #kind ",")
// clang-format on

static const IrIntrinsic pdep[] = BY_SIZE("pdep"), pext[] = BY_SIZE("pext");

static void move_bits(X86 *x, const IrIntrinsic by_size[2]) {
    unsigned size = x86_size(x, 0);
    IrRef a = x86_get(x, 1);
    x86_set(x, 0, CALL_INTRINSIC(x->f, &by_size[size / 8], size, a, x86_get(x, 2)));
}

static void checksum(X86 *x) {
    static const IrIntrinsic by_size[] = {
        BINARY("crc32b", "crc32b %1, %0", "unsigned", "unsigned char", "q"),
        BINARY("crc32w", "crc32w %1, %0", "unsigned", "unsigned short", "r"),
        BINARY("crc32l", "crc32l %1, %0", "unsigned", "unsigned", "r"),
        BINARY("crc32q", "crc32q %1, %q0", "unsigned", U64, "r"),
    };
    const IrIntrinsic *crc = &by_size[__builtin_ctz(x86_size(x, 1))];
    x86_set_lane(x, 0, CALL_INTRINSIC(x->f, crc, 4, x86_lane(x, 0, 4, 0), x86_get(x, 1)));
}

static const IrIntrinsic aesenc = ON_TWO("aesenc");
static const IrIntrinsic aesenclast = ON_TWO("aesenclast");
static const IrIntrinsic aesdec = ON_TWO("aesdec");
static const IrIntrinsic aesdeclast = ON_TWO("aesdeclast");
static const IrIntrinsic aesimc = ON_ONE("aesimc", "");
static const IrIntrinsic aeskeygenassist = ON_ONE("aeskeygenassist", "$0, ");
static const IrIntrinsic sha1msg1 = ON_TWO("sha1msg1");
static const IrIntrinsic sha1msg2 = ON_TWO("sha1msg2");
static const IrIntrinsic sha1nexte = ON_TWO("sha1nexte");
static const IrIntrinsic sha256msg1 = ON_TWO("sha256msg1");
static const IrIntrinsic sha256msg2 = ON_TWO("sha256msg2");
static const IrIntrinsic sha1rnds4[] = {SHA1_ROUNDS(0), SHA1_ROUNDS(1), SHA1_ROUNDS(2),
                                        SHA1_ROUNDS(3)};

// Sets each half of the first operand to a call with `count` arguments and the half's number, which
// the array has room for, and flips these bits.
static void call_halves(X86 *x, const IrIntrinsic *intrinsic, IrRef *arguments, unsigned count,
                        uint64_t flipped) {
    for (unsigned i = 0; i < 2; i++) {
        arguments[count] = ir_const(x->f, 4, i);
        IrRef half = ir_intrinsic(x->f, intrinsic, 8, arguments, count + 1);
        x86_set_lane(x, i, ir_binary_const(x->f, IR_XOR, half, flipped));
    }
}

static void get_halves(X86 *x, unsigned first_operand, IrRef *halves) {
    for (unsigned i = first_operand * 2; i < 4; i++)
        *halves++ = x86_lane(x, i / 2, 8, i % 2);
}

static void call_vector(X86 *x, const IrIntrinsic *intrinsic) {
    IrRef arguments[5];
    get_halves(x, 0, arguments);
    call_halves(x, intrinsic, arguments, 4, 0);
}

static void call_on_source(X86 *x, const IrIntrinsic *intrinsic, uint64_t flipped) {
    IrRef arguments[3];
    get_halves(x, 1, arguments);
    call_halves(x, intrinsic, arguments, 2, flipped);
}

static void sha256_rounds(X86 *x) {
    // clang-format off
    static const IrIntrinsic rounds = {
        DEFINE(U64, "x86_sha256rnds2", HALVES("a") HALVES("b") U64 " words, unsigned half",
               VECTOR("a", "a0", "a1") VECTOR("b", "b0", "b1")
               "    __asm__(\"movq %2, %%xmm0; sha256rnds2 %1, %0\" : \"+x\"(a) : \"x\"(b), \"m\"(words) : \"xmm0\");\n"
               "    return a[half];\n")};
    // clang-format on
    IrRef arguments[6] = {[4] = lifter_get(x->lifter, X86_XMM0)};
    get_halves(x, 0, arguments);
    call_halves(x, &rounds, arguments, 5, 0);
}

static void multiply_carryless(X86 *x) {
    // clang-format off
    static const IrIntrinsic clmul = {
        DEFINE(U64, "x86_clmul", U64 " left, " U64 " right, unsigned half",
               VECTOR("a", "left", "0") VECTOR("b", "right", "0")
               "    __asm__(\"pclmulqdq $0, %1, %0\" : \"+x\"(a) : \"x\"(b));\n"
               "    return a[half];\n")};
    // clang-format on
    IrRef arguments[3] = {x86_lane(x, 0, 8, x86_imm8(x) & 1)};
    arguments[1] = x86_lane(x, 1, 8, x86_imm8(x) >> 4 & 1);
    call_halves(x, &clmul, arguments, 2, 0);
}

// The mode of a text comparison must be a constant in assembly, so this one is plain C. Its fields
// are the elements' type, the kind of search (any of a set, within ranges, each in its place, or a
// substring), and which bits of the answer to invert.
static const IrIntrinsic pcmpstr = {DEFINE(
    "unsigned", "x86_pcmpstr",
    HALVES("a") HALVES("b") "unsigned a_length, unsigned b_length, unsigned mode",
    "    unsigned bits = mode & 1 ? 16 : 8, count = 128 / bits, kind = mode >> 2 & 3, found = 0;\n"
    "    unsigned ones = (1u << bits) - 1, sign = mode & 2 ? 1u << (bits - 1) : 0, p[16], q[16];\n"
    "    for (unsigned i = 0; i < count; i++) {\n"
    "        p[i] = ((unsigned)((i < count / 2 ? a0 : a1) >> i * bits % 64) & ones) ^ sign;\n"
    "        q[i] = ((unsigned)((i < count / 2 ? b0 : b1) >> i * bits % 64) & ones) ^ sign;\n"
    "    }\n"
    "    for (unsigned j = 0; j < count; j++) {\n"
    "        unsigned valid = j < b_length;\n"
    "        unsigned hit = kind == 2 ? (j < a_length ? valid && p[j] == q[j] : !valid) : kind == "
    "3;\n"
    "        for (unsigned i = 0; i < a_length; i++)\n"
    "            if (kind == 0)\n"
    "                hit |= valid && p[i] == q[j];\n"
    "            else if (kind == 1 && i % 2)\n"
    "                hit |= valid && p[i - 1] <= q[j] && q[j] <= p[i];\n"
    "            else if (kind == 3 && i + j < count)\n"
    "                hit &= i + j < b_length && p[i] == q[i + j];\n"
    "        found |= (hit ^ (mode & 16 && (valid || !(mode & 32)))) << j;\n"
    "    }\n"
    "    return found;\n")};

// The elements of `text` before a zero, or else as many as `reg` says, whatever its sign.
static IrRef text_length(X86 *x, const IrRef text[2], unsigned reg, unsigned size) {
    static const IrIntrinsic text_length = {
        DEFINE("unsigned", "x86_text_length", HALVES("a") "unsigned bits",
               "    unsigned length = 0;\n"
               "    for (; a0 & ((1u << bits) - 1); a1 >>= bits) {\n"
               "        a0 = a0 >> bits | a1 << (64 - bits);\n"
               "        length++;\n"
               "    }\n"
               "    return length;\n")};
    IrFunc *f = x->f;
    if (reg == ARCH_NO_REGISTER)
        return CALL_INTRINSIC(f, &text_length, 4, text[0], text[1], ir_const(f, 4, size * 8ULL));
    IrRef given = x86_get_register(x, reg, x86_has_prefix(x, X86_WIDE) ? x86_word(x) : 4);
    IrRef negated = ir_unary(f, IR_NEG, given);
    IrRef length = ir_select(f, x86_is_negative(f, given), negated, given);
    IrRef limit = ir_const(f, ir_size(f, length), 16 / size);
    return ir_extract(f, ir_select(f, ir_binary(f, IR_ULT, length, limit), length, limit), 0, 4);
}

static void set_found_index(X86 *x, IrRef found, unsigned count, bool last) {
    IrFunc *f = x->f;
    IrRef index = last ? ir_binary_const(f, IR_XOR, ir_unary(f, IR_CLZ, found), 31)
                       : ir_unary(f, IR_CTZ, found);
    IrRef none = ir_const(f, 4, count);
    x86_set_register(x, X86_RCX, ir_select(f, ir_binary_const(f, IR_NE, found, 0), index, none));
}

static void set_found_mask(X86 *x, IrRef found, unsigned size, bool by_lane) {
    IrFunc *f = x->f;
    IrRef halves[2] = {ir_resize(f, found, 8), ir_const(f, 8, 0)};
    for (unsigned i = 0; by_lane && i < 16 / size; i++) {
        IrRef mask = ir_mask_if(f, ir_has_bits(f, found, 1U << i), size);
        halves[i * size / 8] = ir_insert(f, halves[i * size / 8], mask, i * size % 8);
    }
    lifter_set(x->lifter, X86_XMM0, halves[0]);
    lifter_set(x->lifter, X86_XMM0 + 1, halves[1]);
}

static void compare_text(X86 *x, bool explicit_lengths, bool to_index) {
    IrFunc *f = x->f;
    unsigned mode = x86_imm8(x);
    unsigned size = 1 + (mode & 1);
    IrRef a[4], *b = a + 2;
    get_halves(x, 0, a);
    IrRef a_length = text_length(x, a, explicit_lengths ? X86_RAX : ARCH_NO_REGISTER, size);
    IrRef b_length = text_length(x, b, explicit_lengths ? X86_RDX : ARCH_NO_REGISTER, size);
    IrRef found = CALL_INTRINSIC(f, &pcmpstr, 4, a[0], a[1], b[0], b[1], a_length, b_length,
                                 ir_const(f, 4, mode));
    if (to_index)
        set_found_index(x, found, 16 / size, mode & 64);
    else
        set_found_mask(x, found, size, mode & 64);
    IrRef flags = x86_clear_flags(f);
    flags = x86_with(f, flags, IR_IF_CARRY, ir_binary_const(f, IR_NE, found, 0));
    flags = x86_with(f, flags, IR_IF_ZERO, ir_binary_const(f, IR_ULT, b_length, 16 / size));
    flags = x86_with(f, flags, IR_IF_SIGN, ir_binary_const(f, IR_ULT, a_length, 16 / size));
    x86_set_flags(x, x86_with(f, flags, IR_IF_OVERFLOW, ir_has_bits(f, found, 1)));
}

bool x86_lift_special(X86 *x) {
    switch (x->decoded.form.mnemonic) {
    case M(PDEP): move_bits(x, pdep); break;
    case M(PEXT): move_bits(x, pext); break;
    case M(CRC32): checksum(x); break;
    case M(PCLMULQDQ): multiply_carryless(x); break;
    case M(AESENC): call_vector(x, &aesenc); break;
    case M(AESENCLAST): call_vector(x, &aesenclast); break;
    case M(AESDEC): call_vector(x, &aesdec); break;
    case M(AESDECLAST): call_vector(x, &aesdeclast); break;
    case M(AESIMC): call_on_source(x, &aesimc, 0); break;
    case M(AESKEYGENASSIST):
        call_on_source(x, &aeskeygenassist, (uint64_t)x86_imm8(x) << 32);
        break;
    case M(SHA1MSG1): call_vector(x, &sha1msg1); break;
    case M(SHA1MSG2): call_vector(x, &sha1msg2); break;
    case M(SHA1NEXTE): call_vector(x, &sha1nexte); break;
    case M(SHA1RNDS4): call_vector(x, &sha1rnds4[x86_imm8(x) & 3]); break;
    case M(SHA256MSG1): call_vector(x, &sha256msg1); break;
    case M(SHA256MSG2): call_vector(x, &sha256msg2); break;
    case M(SHA256RNDS2): sha256_rounds(x); break;

    case M(PCMPISTRI): compare_text(x, false, true); break;
    case M(PCMPISTRM): compare_text(x, false, false); break;
    case M(PCMPESTRI): compare_text(x, true, true); break;
    case M(PCMPESTRM): compare_text(x, true, false); break;
    default: return false;
    }
    return true;
}
