// Small C functions for what both processors do and the IR has no operation for.
#include "arch/aarch/lift.h"

const IrIntrinsic *aarch_intrinsic(IrIntrinsic like, const char *name, const char *definition,
                                   ...) {
    static GMutex lock;
    static GHashTable *known;
    g_mutex_lock(&lock);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    IrIntrinsic *intrinsic = g_hash_table_lookup(known, name);
    if (!intrinsic) {
        GString *text = g_string_new("static inline ");
        va_list arguments;
        va_start(arguments, definition);
        g_string_append_vprintf(text, definition, arguments);
        va_end(arguments);
        g_string_replace(text, "@", name, 1);
        like.name = g_strdup(name);
        like.definition = g_string_free(text, false);
        intrinsic = g_memdup2(&like, sizeof like);
        g_hash_table_insert(known, (char *)like.name, intrinsic);
    }
    g_mutex_unlock(&lock);
    return intrinsic;
}

const char *aarch_type(unsigned size) {
    return size == 1   ? "unsigned char"
           : size == 2 ? "unsigned short"
           : size == 4 ? "unsigned"
                       : WORD64;
}

static const IrIntrinsic effect = {.properties = IR_READS | IR_WRITES};

void aarch_statement(Aarch *c, const char *text) {
    g_autofree char *name = g_strconcat("arm_", text, NULL);
    g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '_');
    const IrIntrinsic *intrinsic = aarch_intrinsic(
        effect, name, "void @(void) {\n    __asm__ volatile(\"%s\" : : : \"memory\");\n}\n", text);
    ir_intrinsic(c->f, intrinsic, 0, NULL, 0);
}

// clang-format off
#define ORDERED(bits, type) { \
    {HELPER(type, "load_acquire" #bits, "void *p", \
            "    return __atomic_load_n((" type " *)p, __ATOMIC_SEQ_CST);\n"), \
     .properties = IR_READS | IR_WRITES, .pointers = 1}, \
    {HELPER("void", "store_release" #bits, "void *p, " type " value", \
            "    __atomic_store_n((" type " *)p, value, __ATOMIC_SEQ_CST);\n"), \
     .properties = IR_READS | IR_WRITES, .pointers = 1}}
// clang-format on
static const struct {
    IrIntrinsic load, store;
} ordered[] = {ORDERED(8, "unsigned char"), ORDERED(16, "unsigned short"), ORDERED(32, "unsigned"),
               ORDERED(64, WORD64)};

static IrRef access_ordered(IrFunc *f, const IrIntrinsic *intrinsic, unsigned size, IrRef address,
                            IrRef value) {
    IrRef made =
        ir_intrinsic(f, intrinsic, value ? 0 : size, (IrRef[]){address, value}, 1 + !!value);
    f->nodes[made].aux = size;
    return made;
}

IrRef aarch_acquire(IrFunc *f, unsigned size, IrRef address) {
    return access_ordered(f, &ordered[__builtin_ctz(size)].load, size, address, 0);
}

void aarch_release(IrFunc *f, IrRef address, IrRef value) {
    unsigned size = ir_size(f, value);
    access_ordered(f, &ordered[__builtin_ctz(size)].store, size, address, value);
}

IrRef aarch_store_exclusive(IrFunc *f, IrRef address, IrRef seen, IrRef value) {
    unsigned size = ir_size(f, value);
    seen = ir_extract(f, seen, 0, size);
    IrRef old = ir_make_raw(f, (IrNode){.op = IR_CAS, .size = size, .in = {address, seen, value}});
    return ir_resize(f, ir_binary(f, IR_NE, old, seen), 4);
}

IrRef aarch_checksum(IrFunc *f, bool castagnoli, IrRef sum, IrRef data) {
    unsigned size = ir_size(f, data);
    char name[32];
    g_snprintf(name, sizeof name, "arm_crc32%s%c", castagnoli ? "c" : "",
               "bhwd"[__builtin_ctz(size)]);
    const IrIntrinsic *intrinsic =
        aarch_intrinsic((IrIntrinsic){0}, name,
                        "unsigned @(unsigned sum, %s data) {\n"
                        "    for (int i = 0; i < %u; i++)\n"
                        "        sum = sum >> 1 ^ ((sum ^ data >> i) & 1 ? %s : 0);\n"
                        "    return sum;\n"
                        "}\n",
                        aarch_type(size), size * 8, castagnoli ? "0x82f63b78" : "0xedb88320");
    return INTRINSIC(f, intrinsic, 4, sum, data);
}

void aarch_nothing(G_GNUC_UNUSED Aarch *c) {}

void aarch_fence(Aarch *c) {
    ir_make_raw(c->f, (IrNode){.op = IR_FENCE});
}

void aarch_hint(Aarch *c) {
    static const char *const names[8] = {NULL, "yield", "wfe", "wfi", "sev"};
    const char *name = field(c, 'i') == 5 && c->set == SET_A64 ? "sevl" : names[field(c, 'i')];
    if (name)
        aarch_statement(c, name);
}

void aarch_synchronise(Aarch *c) {
    aarch_statement(c, row_op(c) ? "dsb sy" : "isb");
}
