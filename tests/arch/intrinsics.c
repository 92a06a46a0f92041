// Compiles the C definitions of intrinsics, so that the interpreter calls what users would.
#include "machine.h"

#include <dlfcn.h>

#include "shell.h"

static const char *const compilers[] = {"gcc -O0", "gcc -O2", "clang -O0", "clang -O2"};
static void *builds[G_N_ELEMENTS(compilers)];
static GHashTable *noted;
static GString *source;

static const char *type_name(unsigned size, bool pointer, bool floating) {
    static const char *const integers[] = {"void",
                                           "unsigned char",
                                           "unsigned short",
                                           [4] = "unsigned",
                                           [8] = "unsigned long long",
                                           [16] = "unsigned __int128"};
    if (floating)
        return size == 4 ? "float" : size == 8 ? "double" : "long double";
    return pointer ? "void *" : integers[size];
}

bool intrinsic_is_foreign(const IrIntrinsic *intrinsic) {
    return g_str_has_prefix(intrinsic->name, "arm") && strstr(intrinsic->definition, "__asm__");
}

// Calls through a pointer of the type that IrIntrinsic promises, so any other is an error.
static void add_caller(const IrFunc *f, const IrNode *node) {
    const IrIntrinsic *intrinsic = ir_intrinsic_of(node);
    g_autoptr(GString) types = g_string_new(node->c ? "" : "void");
    g_autoptr(GString) arguments = g_string_new("");
    for (unsigned i = 0; i < node->c; i++) {
        const char *type = type_name(ir_size(f, ir_operand(f, node, i)),
                                     intrinsic->pointers >> i & 1, intrinsic->floats >> i & 1);
        g_string_append_printf(types, "%s%s", i ? ", " : "", type);
        g_string_append_printf(arguments, "%s*(%s *)&in[%u]", i ? ", " : "", type, i);
    }
    const char *result = type_name(node->size, false, intrinsic->properties & IR_FLOAT_OUT);
    g_string_append_printf(source, "#if %s\n",
                           intrinsic_is_foreign(intrinsic) ? "FOR_TARGET" : "1");
    g_string_append_printf(source, "%svoid call_%s(char in[][16], %s *out) {\n",
                           intrinsic->definition ? intrinsic->definition : "#include <math.h>\n",
                           intrinsic->name, result);
    g_string_append_printf(source, "    %s (*function)(%s) = %s;\n    %sfunction(%s);\n}\n#endif\n",
                           result, types->str, intrinsic->name, node->size ? "*out = " : "",
                           arguments->str);
}

bool intrinsics_collect(const IrFunc *f) {
    if (!noted) {
        noted = g_hash_table_new(NULL, NULL);
        source = g_string_new("");
    }
    bool any = false;
    VEC_EACH (ref, f->blocks.at[0].pinned) {
        const IrNode *node = &f->nodes[*ref];
        any |= node->op == IR_INTRINSIC;
        if (node->op == IR_INTRINSIC && g_hash_table_add(noted, (void *)ir_intrinsic_of(node)))
            add_caller(f, node);
    }
    return any;
}

void intrinsics_compile(const Arch *arch) {
    assert_true(g_file_set_contents("intrinsics.c", source->str, -1, NULL));
    for (unsigned i = 0; i < G_N_ELEMENTS(compilers); i++) {
        g_autofree char *path = g_strdup_printf("./%s-%u.so", arch->name, i);
        assert_shell(0,
                     "%s -std=gnu11 -Wall -Werror -fwrapv -fno-strict-aliasing -shared -fPIC "
                     "intrinsics.c -o %s -lm",
                     compilers[i], path);
        builds[i] = dlopen(path, RTLD_NOW);
        assert_non_null(builds[i]);
    }
    if (arch->machine == MACHINE_X86)
        assert_shell(0,
                     "for cc in gcc 'clang -O2'; do $cc -m32 %s -Wall -Werror -fPIC -c "
                     "intrinsics.c || exit; done",
                     arch->c_flags);
    if (arch->machine == MACHINE_ARM || arch->machine == MACHINE_ARM64)
        assert_shell(
            0,
            "for cc in %s-gcc 'clang -O1 --target=%s'; do $cc -DFOR_TARGET %s -Wall -Werror "
            "-c intrinsics.c || exit; done",
            arch->machine == MACHINE_ARM ? "arm-linux-gnueabihf" : arch->triple, arch->triple,
            arch->c_flags ? arch->c_flags : "");
    g_clear_pointer(&noted, g_hash_table_unref);
    g_string_free(source, true);
}

Uint128 intrinsics_call(const IrIntrinsic *intrinsic, unsigned build, const Uint128 *arguments) {
    char name[64];
    g_snprintf(name, sizeof name, "call_%s", intrinsic->name);
    void (*call)(const Uint128 *, Uint128 *) = dlsym(builds[build % G_N_ELEMENTS(builds)], name);
    if (!call)
        fail_msg("%s was not compiled", intrinsic->name);
    Uint128 result = 0;
    call(arguments, &result);
    // A long double's padding is not part of it.
    return intrinsic->properties & IR_FLOAT_OUT ? result << 48 >> 48 : result;
}
