// Kinds of code that real files showed, which once failed or took minutes.
#include "shell.h"

static void odd_switches_run_again(void **state) {
    (void)state;
    assert_shell(0, "gcc -shared \"$TESTS/program/programs/switches.s\" -o switches.so && "
                    "\"$ASSAY\" decompile switches.so -o switches.c && "
                    "echo 'void give_up(void) {} int main(void) { for (int i = 0; i < 3; i++) "
                    "printf(\"%%d %%d \", spilled(i), after_failure(i)); }' >main.c && "
                    "gcc -w -O1 switches.c main.c && ./a.out");
    assert_string_equal(shell_out, "10 10 11 11 12 12 ");
}

static void an_offset_in_a_register_is_part_of_the_index(void **state) {
    (void)state;
    assert_shell(0, "echo '.syntax unified; .thumb; .globl f; .type f, %%function;"
                    "f: mvn r2, #0x100; add r0, r2; cmp r0, #1; bhi 3f; tbb [pc, r0];"
                    "0: .byte (1f - 0b) / 2, (2f - 0b) / 2; 1: movs r0, #5; bx lr;"
                    "2: movs r0, #6; bx lr; 3: movs r0, #7; bx lr; .size f, . - f' | "
                    "arm-linux-gnueabihf-gcc -shared -nostdlib -xassembler - -o thumb.so && "
                    "\"$ASSAY\" verify thumb.so");
    assert_holds(shell_out, "agrees");
}

static void a_cipher_in_halves_is_decompiled(void **state) {
    (void)state;
    assert_shell(0,
                 CLANG_32 " -w -O2 -static \"$TESTS/program/programs/mixing.c\" -c -o mixing.o && "
                          "\"$ASSAY\" verify mixing.o -f mix");
    assert_holds(shell_out, "agrees");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_switches_run_again),
        cmocka_unit_test(an_offset_in_a_register_is_part_of_the_index),
        cmocka_unit_test(a_cipher_in_halves_is_decompiled),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
