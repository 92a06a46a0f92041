// Instructions with no meaning in C, as intrinsics: checksums, cryptography and text comparison.
#include "arch/x86/lift.h"

// `code` computes %0 from itself and %1.
#define BINARY(name, code, first, second, constraint)                                              \
    {                                                                                              \
        DEFINE(first, "x86_" name, first " a, " second " b",                                       \
               "    __asm__(\"" code "\" : \"+" constraint "\"(a) : \"" constraint "\"(b));\n"     \
               "    return a;\n")                                                                  \
    }
#define VECTOR(mnemonic) BINARY(mnemonic, mnemonic " %1, %0", U128, U128, "x")

static const IrIntrinsic pdep = BINARY("pdep", "pdep %1, %0, %0", U64, U64, "r");
static const IrIntrinsic pext = BINARY("pext", "pext %1, %0, %0", U64, U64, "r");

static void move_bits(X86 *x, const IrIntrinsic *intrinsic) {
    IrFunc *f = x->f;
    IrRef a = ir_resize(f, x86_get(x, 1), 8);
    IrRef moved = CALL_INTRINSIC(f, intrinsic, 8, a, ir_resize(f, x86_get(x, 2), 8));
    x86_set(x, 0, ir_extract(f, moved, 0, x86_size(x, 0)));
}

static void checksum(X86 *x) {
    static const IrIntrinsic by_size[] = {
        BINARY("crc32b", "crc32b %1, %0", "unsigned", "unsigned char", "r"),
        BINARY("crc32w", "crc32w %1, %0", "unsigned", "unsigned short", "r"),
        BINARY("crc32l", "crc32l %1, %0", "unsigned", "unsigned", "r"),
        BINARY("crc32q", "crc32q %1, %q0", "unsigned", U64, "r"),
    };
    const IrIntrinsic *crc = &by_size[__builtin_ctz(x86_size(x, 1))];
    x86_set_lane(x, 0, CALL_INTRINSIC(x->f, crc, 4, x86_lane(x, 0, 4, 0), x86_get(x, 1)));
}

static const IrIntrinsic aesenc = VECTOR("aesenc");
static const IrIntrinsic aesenclast = VECTOR("aesenclast");
static const IrIntrinsic aesdec = VECTOR("aesdec");
static const IrIntrinsic aesdeclast = VECTOR("aesdeclast");
static const IrIntrinsic sha1msg1 = VECTOR("sha1msg1");
static const IrIntrinsic sha1msg2 = VECTOR("sha1msg2");
static const IrIntrinsic sha1nexte = VECTOR("sha1nexte");
static const IrIntrinsic sha256msg1 = VECTOR("sha256msg1");
static const IrIntrinsic sha256msg2 = VECTOR("sha256msg2");
#define SHA1_ROUNDS(kind)                                                                          \
    BINARY("sha1rnds4_" #kind, "sha1rnds4 $" #kind ", %1, %0", U128, U128, "x")
static const IrIntrinsic sha1rnds4[] = {SHA1_ROUNDS(0), SHA1_ROUNDS(1), SHA1_ROUNDS(2),
                                        SHA1_ROUNDS(3)};

static void call_vector(X86 *x, const IrIntrinsic *intrinsic) {
    x86_set_vector(x, CALL_INTRINSIC(x->f, intrinsic, 16, x86_vector(x, 0), x86_vector(x, 1)));
}

static void sha256_rounds(X86 *x) {
    static const IrIntrinsic rounds = {DEFINE(U128, "x86_sha256rnds2",
                                              U128 " a, " U128 " b, " U64 " words",
                                              "    __asm__(\"movq %2, %%xmm0; sha256rnds2 %1, %0\" "
                                              ": \"+x\"(a) : \"x\"(b), \"r\"(words) : \"xmm0\");\n"
                                              "    return a;\n")};
    x86_set_vector(x, CALL_INTRINSIC(x->f, &rounds, 16, x86_vector(x, 0), x86_vector(x, 1),
                                     lifter_get(x->lifter, X86_XMM0)));
}

#define UNARY(mnemonic, immediate)                                                                 \
    {                                                                                              \
        DEFINE(U128, "x86_" mnemonic, U128 " a",                                                   \
               "    __asm__(\"" mnemonic " " immediate "%0, %0\" : \"+x\"(a));\n"                  \
               "    return a;\n")                                                                  \
    }
static const IrIntrinsic aesimc = UNARY("aesimc", "");

static void assist_key(X86 *x) {
    static const IrIntrinsic assist = UNARY("aeskeygenassist", "$0, ");
    IrRef words = CALL_INTRINSIC(x->f, &assist, 16, x86_vector(x, 1));
    uint64_t round_constant = (uint64_t)x86_imm8(x) << 32;
    for (unsigned i = 0; i < 2; i++)
        x86_set_lane(
            x, i, ir_binary_const(x->f, IR_XOR, ir_extract(x->f, words, i * 8, 8), round_constant));
}

static void multiply_carryless(X86 *x) {
    static const IrIntrinsic clmul = {
        DEFINE(U128, "x86_clmul", U64 " a, " U64 " b",
               "    " U128 " product = a;\n"
               "    __asm__(\"pclmulqdq $0, %1, %0\" : \"+x\"(product) : \"x\"((" U128 ")b));\n"
               "    return product;\n")};
    x86_set_vector(x, CALL_INTRINSIC(x->f, &clmul, 16, x86_lane(x, 0, 8, x86_imm8(x) & 1),
                                     x86_lane(x, 1, 8, x86_imm8(x) >> 4 & 1)));
}

// The mode of a text comparison must be a constant in assembly, so this one is plain C. Its fields
// are the elements' type, the kind of search (any of a set, within ranges, each in its place, or a
// substring), and which bits of the answer to invert.
static const IrIntrinsic pcmpstr = {DEFINE(
    "unsigned", "x86_pcmpstr",
    U128 " a, unsigned a_length, " U128 " b, unsigned b_length, unsigned mode",
    "    unsigned bits = mode & 1 ? 16 : 8, count = 128 / bits, kind = mode >> 2 & 3, found = 0;\n"
    "    unsigned ones = (1u << bits) - 1, sign = mode & 2 ? 1u << (bits - 1) : 0, p[16], q[16];\n"
    "    for (unsigned i = 0; i < count; i++) {\n"
    "        p[i] = ((unsigned)(a >> i * bits) & ones) ^ sign;\n"
    "        q[i] = ((unsigned)(b >> i * bits) & ones) ^ sign;\n"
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
static IrRef text_length(X86 *x, IrRef text, unsigned reg, unsigned size) {
    static const IrIntrinsic text_length = {
        DEFINE("unsigned", "x86_text_length", U128 " text, unsigned bits",
               "    unsigned length = 0;\n"
               "    for (; text & ((1u << bits) - 1); text >>= bits)\n"
               "        length++;\n"
               "    return length;\n")};
    IrFunc *f = x->f;
    if (reg == ARCH_NO_REGISTER)
        return CALL_INTRINSIC(f, &text_length, 4, text, ir_const(f, 4, size * 8ULL));
    IrRef given = x86_get_register(x, reg, x86_has_prefix(x, X86_WIDE) ? 8 : 4);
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
        IrRef mask = x86_mask(f, x86_has_bits(f, found, 1U << i), size);
        halves[i * size / 8] = ir_insert(f, halves[i * size / 8], mask, i * size % 8);
    }
    lifter_set(x->lifter, X86_XMM0, halves[0]);
    lifter_set(x->lifter, X86_XMM0 + 1, halves[1]);
}

static void compare_text(X86 *x, bool explicit_lengths, bool to_index) {
    IrFunc *f = x->f;
    unsigned mode = x86_imm8(x);
    unsigned size = 1 + (mode & 1);
    IrRef a = x86_vector(x, 0);
    IrRef b = x86_vector(x, 1);
    IrRef a_length = text_length(x, a, explicit_lengths ? X86_RAX : ARCH_NO_REGISTER, size);
    IrRef b_length = text_length(x, b, explicit_lengths ? X86_RDX : ARCH_NO_REGISTER, size);
    IrRef found = CALL_INTRINSIC(f, &pcmpstr, 4, a, a_length, b, b_length, ir_const(f, 4, mode));
    if (to_index)
        set_found_index(x, found, 16 / size, mode & 64);
    else
        set_found_mask(x, found, size, mode & 64);
    IrRef flags = x86_clear_flags(f);
    flags = x86_with(f, flags, IR_IF_CARRY, ir_binary_const(f, IR_NE, found, 0));
    flags = x86_with(f, flags, IR_IF_ZERO, ir_binary_const(f, IR_ULT, b_length, 16 / size));
    flags = x86_with(f, flags, IR_IF_SIGN, ir_binary_const(f, IR_ULT, a_length, 16 / size));
    x86_set_flags(x, x86_with(f, flags, IR_IF_OVERFLOW, x86_has_bits(f, found, 1)));
}

bool x86_lift_special(X86 *x) {
    switch (x->decoded.form.mnemonic) {
    case M(PDEP): move_bits(x, &pdep); break;
    case M(PEXT): move_bits(x, &pext); break;
    case M(CRC32): checksum(x); break;
    case M(PCLMULQDQ): multiply_carryless(x); break;
    case M(AESENC): call_vector(x, &aesenc); break;
    case M(AESENCLAST): call_vector(x, &aesenclast); break;
    case M(AESDEC): call_vector(x, &aesdec); break;
    case M(AESDECLAST): call_vector(x, &aesdeclast); break;
    case M(AESIMC): x86_set_vector(x, CALL_INTRINSIC(x->f, &aesimc, 16, x86_vector(x, 1))); break;
    case M(AESKEYGENASSIST): assist_key(x); break;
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
