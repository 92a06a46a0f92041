// Kinds of code that real files showed, which once failed or took minutes.
#include "shell.h"

static void odd_switches_run_again(void **state) {
    (void)state;
    assert_shell(0, "gcc -shared \"$TESTS/program/programs/switches.s\" -o switches.so && "
                    "\"$ASSAY\" decompile switches.so -o switches.c && "
                    "echo 'void give_up(void) {} int main(void) { for (int i = 0; i < 3; i++) "
                    "printf(\"%%d %%d %%d \", spilled(i), after_failure(i), writable(i)); }' "
                    ">main.c && "
                    "gcc -w -O1 switches.c main.c && ./a.out");
    assert_string_equal(shell_out, "10 10 10 11 11 11 12 12 12 ");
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

static void a_table_among_the_code_is_no_function(void **state) {
    (void)state;
    // It and its function lie in two gaps, which are searched at once.
    assert_shell(0, "echo '.globl _g, _h; _h: ret; .p2align 4; mov 4(%%esp), %%eax; cmp $1, %%eax;"
                    "ja 2f; jmp *4f(, %%eax, 4); 1: call _g; 2: ret; _g: ret; 4: .long 1b, 2b;"
                    ".fill 4, 1, 0xc3' | i686-w64-mingw32-gcc -shared -nostdlib -s "
                    "-Wl,-e,_g,--image-base,0x10000000 -xassembler - -o table.dll && "
                    "\"$ASSAY\" functions table.dll");
    assert_holds(shell_out, "0x10001010");
    assert_null(strstr(shell_out, "0x10001027"));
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
        cmocka_unit_test(a_table_among_the_code_is_no_function),
        cmocka_unit_test(a_cipher_in_halves_is_decompiled),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
