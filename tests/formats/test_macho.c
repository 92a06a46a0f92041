#include "formats.h"

#include "image/macho.h"

static const char *const arches[] = {"x86_64", "arm64"};

static int set_up(void **state) {
    int failed = shell_enter(state);
    assert_shell(0, "for a in x86_64 arm64; do CC=\"clang --target=$a-apple-macos11\"; "
                    "LD=\"$CC -fuse-ld=lld -nostdlib -Wl,-undefined,dynamic_lookup\"; "
                    "$CC -g -c " PROGRAMS "/sample.c -o $a.o && $LD $a.o -o $a && "
                    "$LD -shared -Wl,-install_name,libsample.dylib $a.o -o $a.dylib || exit; done");
    return failed;
}

static void every_kind_of_file_gives_the_same_picture(void **state) {
    (void)state;
    static const char *const endings[] = {
        [IMAGE_EXECUTABLE] = "", [IMAGE_LIBRARY] = ".dylib", [IMAGE_OBJECT] = ".o"};
    for (unsigned i = 0; i < 2 * G_N_ELEMENTS(endings); i++) {
        g_autofree char *path = g_strconcat(arches[i % 2], endings[i / 2], NULL);
        g_autoptr(Image) image = load(path);
        assert_int_equal(image->kind, i / 2);
        assert_int_equal(image->machine, i % 2 ? MACHINE_ARM64 : MACHINE_X86_64);
        assert_int_equal(image->entry, image->kind == IMAGE_EXECUTABLE ? at(image, "main") : 0);
        check_sample(image);
        check_thread_data(image);
        check_code(path);
        assert_true(is_constructor(image, at(image, "prepare")));
        assert_true(symbol(image, "withdraw")->exported);
        assert_int_equal(symbol(image, "other_function")->kind, SYMBOL_FUNCTION);
        assert_int_equal(image->unwind.count, 3);
        assert_int_equal(image->unwind.at[0].address, at(image, "withdraw"));
        assert_shell(0, "$ASSAY decompile %s -f main", path);
        assert_holds(shell_out, "thread_number");
    }
}

static void add(GByteArray *out, uint64_t value, unsigned size) {
    g_byte_array_append(out, (const uint8_t *)&value, size);
}

static void add_words(GByteArray *out, const uint32_t *words, size_t count) {
    g_byte_array_append(out, (const uint8_t *)words, 4 * count);
}

#define ADD_WORDS(out, ...)                                                                        \
    add_words(out, (const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / 4)

static void a_universal_file_has_a_default_slice(void **state) {
    (void)state;
    g_autoptr(GByteArray) file = g_byte_array_new(), slices = g_byte_array_new();
    ADD_WORDS(file, GUINT32_TO_BE(0xcafebabe), GUINT32_TO_BE(2));
    for (unsigned i = 0; i < 2; i++) {
        g_autoptr(Image) thin = load(arches[i]);
        const MachoFile *macho = macho_file(thin);
        size_t size = reader_left(&macho->slice);
        ADD_WORDS(file, GUINT32_TO_BE(macho->cpu), GUINT32_TO_BE(macho->cpu_variant),
                  GUINT32_TO_BE(48 + slices->len), GUINT32_TO_BE(size), 0);
        g_byte_array_append(slices, macho->slice.at, size);
    }
    g_byte_array_append(file, slices->data, slices->len);
    assert_true(g_file_set_contents("both", (char *)file->data, file->len, NULL));
    g_autoptr(Image) image = load("both");
    assert_string_equal(image->slices, "x86_64,arm64");
    assert_int_equal(image->machine, MACHINE_ARM64);
    check_sample(image);
    assert_shell(0, "$ASSAY disasm both");
    assert_holds(shell_err, "--arch");
    assert_shell(0, "$ASSAY disasm both --arch x86-64");
    assert_holds(shell_out, "rbp");
    assert_shell(2, "$ASSAY disasm both --arch arm");
    assert_holds(shell_err, "x86_64,arm64");
}

// No linker here writes chains. This is one segment whose data are three words at 0x100: a pointer
// to the third, an import plus 4, and a pointer to the first.
static Image *chained(unsigned format, const uint64_t words[3]) {
    g_autoptr(GByteArray) file = g_byte_array_new();
    ADD_WORDS(file, 0xfeedfacf, 0x100000c, 0, 2, 2, 72 + 16, 0x200000, 0);
    ADD_WORDS(file, 0x19, 72, 0, 0, 0, 0, 0, 1, 0x118, 0, 0, 0, 0x118, 0, 3, 3, 0, 0);
    ADD_WORDS(file, 0x80000034, 16, 0x118, 72);
    while (file->len < 0x100)
        add(file, 0, 1);
    for (unsigned i = 0; i < 3; i++)
        add(file, words[i], 8);
    ADD_WORDS(file, 0, 28, 60, 64, 1, 1, 0);                                    // header
    ADD_WORDS(file, 1, 8, 24, 0x1000 | format << 16, 0, 0, 0, 1 | 0x100 << 16); // starts
    ADD_WORDS(file, 0xfe | 1 << 9);                                             // one import
    g_byte_array_append(file, (const uint8_t *)"\0_puts\0", 8);
    return image_parse("chained", file->data, file->len, NULL);
}

static void chained_fixups_are_followed(void **state) {
    (void)state;
    const uint64_t base = 1ull << 32, next = 1ull << 51, top = 1ull << 63;
    const struct {
        unsigned format;
        uint64_t words[3];
    } cases[] = {
        {2, {2 * next | base | 0x110, top | 2 * next | 4 << 24, base | 0x100}},
        {6, {2 * next | 0x110, top | 2 * next | 4 << 24, 0x100}},
        {1, {next | base | 0x110, top / 2 | next | 4ull << 32, top | 0xbeefull << 32 | 0x100}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Image) image = chained(cases[i].format, cases[i].words);
        assert_int_equal(image->problems.count, 0);
        assert_int_equal(target(image, base + 0x100), base + 0x110);
        assert_int_equal(target(image, base + 0x108), at(image, "puts") + 4);
        assert_int_equal(target(image, base + 0x110), base + 0x100);
    }
    g_autoptr(Image) unknown = chained(99, cases[0].words);
    assert_holds(unknown->problems.at[0], "fixups");
}

static void a_dsym_must_match(void **state) {
    (void)state;
    assert_shell(0, "dsymutil arm64.dylib && dsymutil x86_64.dylib");
    check_debug_data("arm64.dylib");
    check_debug_data("x86_64.dylib");
    assert_shell(3, "cp arm64 arm64.dylib && $ASSAY functions arm64.dylib");
    assert_holds(shell_err, "of another build");
}

static void constants_are_named_only_where_they_hold(void **state) {
    (void)state;
    assert_shell(0,
                 "echo 'int *__error(void), open(const char *, int, ...); "
                 "int f(void) { return open(\"a\", 1) < 0 && *__error() == 2; } "
                 "int g(void) { return open(\"a\", 0x200) < 0 && *__error() == 11; }' >names.c && "
                 "clang --target=arm64-apple-macos11 -O1 -c names.c && $ASSAY decompile names.o");
    assert_holds(shell_out, "O_WRONLY");
    assert_holds(shell_out, "errno == ENOENT");
    assert_null(strstr(shell_out, "O_TRUNC"));
    assert_null(strstr(shell_out, "EAGAIN"));
}

static void damage_is_survived(void **state) {
    (void)state;
    damage_often("x86_64", 300);
    damage_often("x86_64.dylib", 300);
    damage_often("arm64.o", 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_file_gives_the_same_picture),
        cmocka_unit_test(a_universal_file_has_a_default_slice),
        cmocka_unit_test(chained_fixups_are_followed),
        cmocka_unit_test(a_dsym_must_match),
        cmocka_unit_test(constants_are_named_only_where_they_hold),
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
