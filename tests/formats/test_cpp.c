#include "formats.h"

#include "base/demangle.h"

static void names_become_words(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN2ns4ListIiED2Ev", "ns_List_destructor"},
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std_vector_push_back"},
        {"_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEixEm",
         "std_basic_string_operator_index"},
        {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", "std_operator_shl"},
        {"_ZN12_GLOBAL__N_16helperEv", "helper"},
        {"_ZTV5Shape", "Shape_vtable"},
        {"_Znam", "operator_new_array"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core_fmt_write"},
        {"_ZN45_$LT$sums..Meter$u20$as$u20$sums..Measure$GT$6double17h0123456789abcdefE",
         "sums_Meter_sums_Measure_double"},
        {"_RNvNtCs1234_4core9panicking5panic", "core_panicking_panic"},
        {"?size@?$vector@HV?$allocator@H@std@@@std@@QEBA_KXZ", "std_vector_size"},
        {"??0Shape@geometry@@QEAA@XZ", "geometry_Shape_Shape"},
        {"??1?$basic_ios@DU?$char_traits@D@std@@@std@@UEAA@XZ", "std_basic_ios_destructor"},
        {"??$find@PEADH@std@@YAPEADPEAD0AEBH@Z", "std_find"},
        {"??2@YAPEAX_K@Z", "operator_new"},
        {"??_7Shape@@6B@", "Shape_vtable"},
        {"net/http.(*Client).Do", "http_Client_Do"},
        {"plain.part.0", "plain.part.0"},
        {"_Zebra", "_Zebra"}};
    Arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(demangle_words(&arena, cases[i][0]), cases[i][1]);
    assert_string_equal(demangle(&arena, "_ZN2ns3addEii"), "ns::add(int, int)");
    assert_null(demangle(&arena, "add"));
    assert_string_equal(demangle_brief(&arena, cases[1][0]), "std::vector::push_back");
    assert_string_equal(demangle_brief(&arena, cases[3][0]), "std::operator<<");
    assert_string_equal(demangle_brief(&arena, cases[4][0]), "helper");
    assert_string_equal(demangle_brief(&arena, "_ZZ1fiENKUliE_clEi"), "f::{lambda#1}::operator()");
    assert_int_equal(demangle_count_floats("_ZNSolsEd"), 1);
    assert_int_equal(demangle_count_floats("_Z1fdPdSt4pairIddEef"), 2);
    // Each parameter is a pair of the one before, so this would spell out 2^35 of them.
    g_autoptr(GString) huge = g_string_new("_Z1f1PIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        g_string_append_printf(huge, "S_IS%c_S%c_E", *digit, *digit);
    assert_true(g_str_has_suffix(demangle(&arena, huge->str), "..."));
    arena_free(&arena);
}

static void cpp_rebuilds_and_shows_its_handlers(void **state) {
    (void)state;
    assert_shell(0, "g++ -O2 " PROGRAMS "/shapes.cpp -o shapes && strip shapes -o stripped");
    for (const char *const *name = (const char *[]){"stripped", "shapes", NULL}; *name; name++) {
        assert_shell(
            0, "$ASSAY decompile %s -o out.c && gcc " STRICTLY " out.c -lstdc++ && ./a.out", *name);
        assert_string_equal(shell_out, "30 5\n");
        assert_shell(0, "cat out.c");
        assert_holds(shell_out, "geometry_Square_vtable");
        assert_holds(shell_out, "operator_new(size_t size) __asm__(\"_Znwm\");");
        assert_holds(shell_out, "//   catch (std::out_of_range) at 0x");
        assert_holds(shell_out, "//   catch (...) at 0x");
    }
    assert_holds(shell_out, "geometry_operator_add(");
    assert_shell(0, "$ASSAY functions shapes | grep guarded");
    assert_holds(shell_out, "has-handlers");
    assert_holds(shell_out, "guarded(int)");
}

// A virtual function's result goes straight to an import, in a register that nothing touches.
static void a_mangled_name_tells_of_float_arguments(void **state) {
    (void)state;
    assert_shell(0, "echo 'struct A { virtual double get(); }; void show(double); "
                    "void pass(A *a) { show(a->get()); }' >pass.cpp && g++ -O2 -c pass.cpp && "
                    "$ASSAY decompile pass.o");
    assert_holds(shell_out, "show((**a1)(");
}

static void landing_pads_are_found_on_every_target(void **state) {
    (void)state;
    static const char *const targets[] = {"i686-linux-gnu", "aarch64-linux-gnu",
                                          "armv7-linux-gnueabihf", "x86_64-w64-windows-gnu",
                                          "arm64-apple-macos11"};
    assert_true(g_file_set_contents("pad.cpp",
                                    "struct Fault {}; void risky(); int f() { try { risky(); } "
                                    "catch (Fault) { return 1; } return 0; }",
                                    -1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        assert_shell(0, "clang --target=%s -O1 -fPIC -c pad.cpp && $ASSAY disasm pad.o",
                     targets[i]);
        assert_holds(shell_out, "; catch (Fault) at 0x");
    }
    assert_shell(0, "clang --target=arm64-apple-macos11 -fuse-ld=lld -nostdlib -shared "
                    "-Wl,-undefined,dynamic_lookup pad.o -o pad && $ASSAY disasm pad");
    assert_holds(shell_out, "; catch (Fault) at 0x");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_become_words),
        cmocka_unit_test(cpp_rebuilds_and_shows_its_handlers),
        cmocka_unit_test(a_mangled_name_tells_of_float_arguments),
        cmocka_unit_test(landing_pads_are_found_on_every_target),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
