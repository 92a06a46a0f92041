// Kinds of code that real files showed, which once failed or took minutes.
#include "shell.h"

static void odd_switches_run_again(void **state) {
    (void)state;
    assert_shell(0, "gcc -shared \"$TESTS/program/programs/switches.s\" -o switches.so && "
                    "\"$ASSAY\" decompile switches.so -o switches.c && "
                    "echo 'void give_up(void) {} int main(void) { for (int i = 0; i < 3; i++) "
                    "printf(\"%%d %%d %%d %%d \", spilled(i), after_failure(i), writable(i), "
                    "paired(i)); }' >main.c && "
                    "gcc -w -O1 switches.c main.c && ./a.out");
    assert_string_equal(shell_out, "10 10 10 10 11 11 11 11 12 12 12 12 ");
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

static void each_way_to_a_switch_may_check_it(void **state) {
    (void)state;
    // The table's neighbour would lead to the breakpoint.
    assert_shell(
        0, "echo '.globl f; .type f, %%function; f: mov w0, w0; cbz w1, 5f; cmp w0, 1; b.hi 3f;"
           "4: adrp x2, t; add x2, x2, :lo12:t; adr x3, 1f; ldrb w4, [x2, x0];"
           "add x3, x3, x4, lsl 2; br x3; 1: mov w0, 5; ret; mov w0, 6; ret; brk 1;"
           "5: cmp w0, 1; b.ls 4b; 3: mov w0, 7; ret; .size f, . - f;"
           ".section .rodata; t: .byte 0, 2, 4' | "
           "aarch64-linux-gnu-gcc -shared -nostdlib -xassembler - -o ways.so && "
           "\"$ASSAY\" decompile ways.so");
    assert_holds(shell_out, "return 6;");
    assert_null(strstr(shell_out, "trap"));
    assert_shell(0, "\"$ASSAY\" disasm ways.so");
    assert_null(strstr(shell_out, "brk"));
}

static void a_table_after_its_cases_may_have_no_check(void **state) {
    (void)state;
    // As an entry, the 1 leads to a word that is no instruction.
    assert_shell(0, "echo '.globl f; .type f, %%function; f: adr x2, t; ldrsb x3, [x2, w0, uxtw];"
                    "add x3, x2, x3, lsl 2; br x3; mov w0, 5; ret; mov w0, 6; ret;"
                    "t: .byte -4, -2, -2, 1; .word -1; .size f, . - f' | "
                    "aarch64-linux-gnu-gcc -shared -s -nostdlib -xassembler - -o last.so && "
                    "\"$ASSAY\" decompile last.so");
    assert_holds(shell_out, "return 5;");
    assert_holds(shell_out, "return 6;");
}

static void part_of_an_unset_register_is_no_parent_frame(void **state) {
    (void)state;
    assert_shell(0, "echo '.globl f; .type f, @function; f: mov %%r10d, (%%rsi); test %%edi, %%edi;"
                    "je 1f; mov %%rsi, %%r10; 1: mov (%%r10), %%eax; ret; .size f, . - f' | "
                    "gcc -shared -nostdlib -xassembler - -o unset.so && "
                    "\"$ASSAY\" decompile unset.so");
}

static void a_missing_weak_function_is_called_at_zero(void **state) {
    (void)state;
    assert_shell(0, "echo '.weak gone; .globl _start; _start: call f; call g; call gone; hlt;"
                    "f: jmp gone; g: test %%edi, %%edi; jne gone; ret' | "
                    "gcc -static -nostdlib -xassembler - -o weak && "
                    "\"$ASSAY\" decompile weak -o weak.c && gcc -c weak.c");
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

static void constants_among_the_code_are_no_functions(void **state) {
    (void)state;
    // Bad bytes, returns and a far return, and then code that nothing calls.
    assert_shell(0, "echo '.globl f; .type f, @function; f: ret; .size f, 1; .p2align 4;"
                    ".byte 6, 0xc3, 0xc3, 0x90, 0xcb, 0xc3; .p2align 4; .rept 4; mov $1, %%eax;"
                    ".endr; ret; .byte 0x6c, 0xc3, 0xc3' | "
                    "gcc -shared -nostdlib -s -xassembler - -o constants.so && "
                    "\"$ASSAY\" functions constants.so --format csv | cut -d, -f1");
    assert_string_equal(g_strdelimit(shell_out, "\r\n", ' '), "address 0x1000 0x1020 ");
}

static void the_x64_code_of_a_hybrid_is_passed_over(void **state) {
    (void)state;
    assert_shell(0, "printf '%%s\\n' '.globl arm, x64, _load_config_used' 'arm: ret' "
                    "'x64: .long 0xc3c48b48' .data '.p2align 3' '_load_config_used: .long 208' "
                    "'.fill 196' '.quad 1f' '1: .long 1' '.rva map' '.long 1' 'map: .rva x64 + 2' "
                    "'.long 4' | clang --target=aarch64-pc-windows-msvc -c -xassembler - -o h.o && "
                    "lld-link /nodefaultlib /dll /noentry /export:arm /export:x64 h.o && "
                    "\"$ASSAY\" functions h.dll");
    assert_holds(shell_out, "arm");
    assert_null(strstr(shell_out, "x64"));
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
        cmocka_unit_test(each_way_to_a_switch_may_check_it),
        cmocka_unit_test(a_table_after_its_cases_may_have_no_check),
        cmocka_unit_test(part_of_an_unset_register_is_no_parent_frame),
        cmocka_unit_test(a_missing_weak_function_is_called_at_zero),
        cmocka_unit_test(a_table_among_the_code_is_no_function),
        cmocka_unit_test(constants_among_the_code_are_no_functions),
        cmocka_unit_test(the_x64_code_of_a_hybrid_is_passed_over),
        cmocka_unit_test(a_cipher_in_halves_is_decompiled),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
