// Archives, kernel modules and raw images, as a user of the command meets them.
#include "shell.h"

#define PROGRAMS "\"$TESTS/image/programs\""

static int set_up(void **state) {
    int failed = shell_enter(state);
    assert_true(
        g_file_set_contents("first_of_two_members.c",
                            "extern int total; int twice(int); int outside(int);\n"
                            "int run(int x) { total += twice(x); return outside(total) + 1; }\n",
                            -1, NULL));
    assert_true(g_file_set_contents(
        "b.c", "int total = 5;\nint twice(int x) { return 2 * x + total; }\n", -1, NULL));
    return failed;
}

static void check_archive(const char *path) {
    assert_shell(0, "$ASSAY callgraph %s --format csv", path);
    assert_true(g_regex_match_simple(",run,\\w+,twice,1,local", shell_out, 0, 0));
    assert_true(g_regex_match_simple(",run,\\w+,outside,1,import", shell_out, 0, 0));
    assert_shell(0, "$ASSAY xrefs %s total", path);
    assert_holds(shell_out, "run");
    assert_holds(shell_out, "twice");
}

static void members_are_linked_in_each_kind_of_archive(void **state G_GNUC_UNUSED) {
    static const char *const kinds[][2] = {
        {"x86_64-linux-gnu -fPIC", "--format=gnu"},
        {"i686-linux-gnu -fPIC", "--thin"},
        {"aarch64-linux-gnu", "--format=bsd"},
        {"armv7-linux-gnueabihf -mthumb", "--format=gnu"},
        {"x86_64-windows-msvc", "--format=gnu"},
        {"arm64-apple-macos11", "--format=darwin"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        assert_shell(0,
                     "rm -f all.a && clang -O2 -target %s -c *.c && llvm-ar %s rcs all.a f*.o b.o",
                     kinds[i][0], kinds[i][1]);
        check_archive("all.a");
    }
}

static void an_archive_decompiles_to_its_library(void **state G_GNUC_UNUSED) {
    assert_shell(
        0, "mkdir own && cd own && echo '__thread int a = 3; int get(void) { return a; }' >a.c &&"
           "echo 'extern __thread int a; __thread int b = 4; int sum(void) { return a++ + b; }' "
           ">b.c &&"
           "echo 'int get(void), sum(void); int main(void) { int s = sum(); return s * 10 + get(); "
           "}' >m.c &&"
           "gcc -O2 -c a.c b.c && ar rc lib.a a.o b.o && $ASSAY decompile lib.a -o again.c && "
           "gcc again.c m.c -o again");
    assert_shell(74, "own/again");
}

static void bad_members_are_named_and_passed_over(void **state G_GNUC_UNUSED) {
    assert_shell(3, "gcc -O2 -c *.c && ar rc mixed.a b.o b.c f*.o && $ASSAY functions mixed.a");
    assert_holds(shell_err, "mixed.a: b.c: is not an object");
    assert_holds(shell_out, "run");
    assert_shell(3,
                 "ar rc whole.a b.o f*.o && head -c -50 whole.a >cut.a && $ASSAY functions cut.a");
    assert_holds(shell_err, "first_of_two_members.o: is cut short");
    assert_holds(shell_out, "twice");
    assert_shell(2, "ar rc text.a b.c && $ASSAY functions text.a");
    assert_holds(shell_err, "no code");
}

static void a_module_calls_no_thunks(void **state G_GNUC_UNUSED) {
    assert_shell(0,
                 "echo 'int apply(int (*f)(int), int x) { return f(x) + 1; }' | gcc -O2 -xc -c - "
                 "-fno-pie -mcmodel=kernel -pg -mfentry -mrecord-mcount -fcf-protection=none "
                 "-mfunction-return=thunk-extern -mindirect-branch=thunk-extern -o module.ko && "
                 "$ASSAY decompile module.ko");
    assert_holds(shell_out, ") + 1;");
    assert_null(strstr(shell_out, "thunk"));
    assert_null(strstr(shell_out, "fentry"));
}

static void firmware_is_read_from_its_vectors(void **state G_GNUC_UNUSED) {
    assert_shell(0,
                 "echo 'SECTIONS { . = 0x8000000; .text : { KEEP(*(.vectors)) *(.text*) "
                 "*(.rodata*) } }' >script &&"
                 "arm-linux-gnueabihf-gcc -O2 -mcpu=cortex-m4 -fno-pie -nostdlib -static -T script "
                 "-Wl,--build-id=none,-e0 " PROGRAMS "/firmware.c -o firmware && "
                 "arm-linux-gnueabihf-objcopy -O binary firmware flash");
    assert_shell(2, "$ASSAY functions flash");
    assert_holds(shell_err, "--arch");
    assert_shell(2, "$ASSAY functions flash --arch thumb");
    assert_holds(shell_err, "try --base 0x8000000");
    assert_shell(
        0,
        "$ASSAY functions firmware | cut -d' ' -f1 >expected && "
        "$ASSAY functions flash --arch thumb --base 0x8000000 | cut -d' ' -f1 | diff expected -");
    assert_shell(0, "$ASSAY decompile flash --arch thumb --base 0x8000000");
    assert_holds(shell_out, "(\"hello from the firmware\\n\")");
    assert_holds(shell_out, "SysTick_Handler");
    assert_shell(0, "dd if=/dev/zero of=flash bs=4 seek=2 count=2 conv=notrunc && "
                    "$ASSAY functions flash --arch thumb --base 0x8000000");
    assert_holds(shell_out, "SysTick_Handler");
    assert_shell(2, "$ASSAY functions firmware --arch x86");
    assert_holds(shell_err, "is for 32-bit Arm");
    assert_shell(2, "$ASSAY functions flash --arch z80");
    assert_holds(shell_err, "--arch takes");
}

static void each_access_of_a_device_is_kept(void **state G_GNUC_UNUSED) {
    assert_shell(
        0, "arm-linux-gnueabihf-gcc -O2 -c " PROGRAMS "/devices.c && "
           "$ASSAY decompile devices.o -o again.c && arm-linux-gnueabihf-gcc -O2 -c again.c && "
           "$ASSAY decompile again.o");
    assert_holds(shell_out,
                 "write32(0x40004004, 1);\n    write32(0x40004004, 0);\n    read32(0x40004008);");
    assert_holds(shell_out, "read32(0x40004010) & 1");
    assert_holds(shell_out, "read32(0x40004014)");
    assert_holds(shell_out, "read32(0x4000401c)");
}

static void raw_code_starts_at_its_first_byte(void **state G_GNUC_UNUSED) {
    // lea eax, [rdi + rsi]; ret
    assert_shell(0, "printf '\\215\\004\\067\\303' >code && $ASSAY decompile code --arch x86-64");
    assert_holds(shell_out, "a1 + a2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_linked_in_each_kind_of_archive),
        cmocka_unit_test(an_archive_decompiles_to_its_library),
        cmocka_unit_test(bad_members_are_named_and_passed_over),
        cmocka_unit_test(a_module_calls_no_thunks),
        cmocka_unit_test(firmware_is_read_from_its_vectors),
        cmocka_unit_test(each_access_of_a_device_is_kept),
        cmocka_unit_test(raw_code_starts_at_its_first_byte),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
