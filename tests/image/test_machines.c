// The same source as test_image.c's, on the other processors.
#include "shell.h"

#include "image/image.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_close)

static const struct {
    const char *triple;
    ImageMachine machine;
} targets[] = {{"i686-linux-gnu", MACHINE_X86},
               {"aarch64-linux-gnu", MACHINE_ARM64},
               {"arm-linux-gnueabihf", MACHINE_ARM}};

static const char *const builds[][2] = {
    {"pic.o", "-O2 -g -fPIC -funwind-tables -c \"$TESTS/image/programs/sample.c\""},
    {"fixed.o", "-O2 -fno-pie -funwind-tables -c \"$TESTS/image/programs/sample.c\""},
    {"pie", "-pie pic.o"},
    {"fixed", "-no-pie fixed.o"},
    {"packed", "-shared -B. -fuse-ld=lld -Wl,--pack-dyn-relocs=android+relr pic.o"},
};

static Image *load(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    Image *image = image_open(path, &error);
    if (!image || image->problems.count)
        fail_msg("%s: %s", path, image ? image->problems.at[0] : error->message);
    return image;
}

static int set_up(void **state) {
    int failed = shell_enter(state);
    for (size_t i = 0; i < G_N_ELEMENTS(targets) && !failed; i++) {
        const char *triple = targets[i].triple;
        assert_shell(0, "mkdir %s && ln -s $(which ld.lld) %s", triple, triple);
        for (size_t j = 0; j < G_N_ELEMENTS(builds); j++)
            assert_shell(0, "cd %s && %s-gcc %s -o %s", triple, triple, builds[j][1], builds[j][0]);
    }
    return failed;
}

static uint64_t at(const Image *image, const char *name) {
    const ImageSymbol *found = image_symbol_named(image, name);
    if (!found)
        fail_msg("%s has no %s", image->path, name);
    return found->address;
}

static uint64_t target(const Image *image, uint64_t address) {
    const ImagePointer *pointer = image_pointer(image, address, 1);
    uint64_t value = 0;
    if (!pointer || !image_read(image, address, image->pointer_size, &value))
        fail_msg("%s has no pointer at %zx", image->path, address);
    assert_int_equal(value, pointer->target);
    return value;
}

static void check(const Image *image) {
    assert_false(image->soft_float);
    assert_int_equal(target(image, at(image, "third")), at(image, "numbers") + 8);
    assert_string_equal(image_string(image, target(image, at(image, "greeting"))), "hello");
    assert_int_equal(target(image, at(image, "handlers")), at(image, "plain"));
    assert_int_equal(target(image, at(image, "thread_pointer")), at(image, "numbers") + 4);
    assert_int_equal(at(image, "main") & image->mode_bit, image->machine == MACHINE_ARM);
    assert_int_equal(image->constructors.at[1], at(image, "second"));
    assert_int_equal(image_section(image, image->anchor)->kind, SECTION_LOADER);
    assert_int_equal(image->thread_pointer < at(image, "thread_number"),
                     image->machine != MACHINE_X86);
    assert_null(image_symbol_named(image, "$d"));
    assert_true(image->literals.count || image->machine != MACHINE_ARM);
    unsigned found = 0;
    VEC_EACH (range, image->unwind)
        found += range->address == at(image, "main") && !range->mid_frame;
    assert_int_equal(found, 1);
}

static void each_processor_gives_the_same_picture(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(builds); j++) {
            g_autoptr(Image) image = load(targets[i].triple, builds[j][0]);
            assert_int_equal(image->machine, targets[i].machine);
            check(image);
        }
}

// A linker is told to put the sections and the imports where Assay did, and must write the same.
static void compare_with_linker(const char *triple, const char *flags) {
    assert_shell(0, "%s-gcc -O2 -fno-pie %s -c \"$TESTS/image/programs/linked.c\" -o linked.o",
                 triple, flags);
    g_autoptr(Image) object = load(".", "linked.o");
    g_autoptr(GString) script = g_string_new("SECTIONS {\n");
    VEC_EACH (section, object->sections)
        if (section->kind == SECTION_CODE || section->kind == SECTION_DATA)
            g_string_append_printf(script, "%s 0x%zx : { *(%s) }\n", section->name,
                                   section->address, section->name);
    g_string_append_printf(script, "outside = 0x%zx;\n}\n", at(object, "outside"));
    assert_true(g_file_set_contents("script", script->str, -1, NULL));
    assert_shell(0, "%s-ld -T script -e 0 linked.o -o linked", triple);
    g_autoptr(Image) linked = load(".", "linked");
    VEC_EACH (section, object->sections)
        if (section->bytes && (section->kind == SECTION_CODE || section->kind == SECTION_DATA))
            assert_memory_equal(section->bytes, image_section(linked, section->address)->bytes,
                                section->size);
}

static void objects_are_relocated_as_a_linker_would(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        compare_with_linker(targets[i].triple, "-ffunction-sections");
    compare_with_linker("arm-linux-gnueabihf", "-ffunction-sections -marm");
    compare_with_linker("aarch64-linux-gnu", "-ffunction-sections -mcmodel=large");
}

static void soft_float_is_read_from_the_attributes(void **state) {
    (void)state;
    assert_shell(0, "echo 'int x;' | arm-linux-gnueabihf-gcc -mfloat-abi=soft -xc -c - -o soft.o");
    g_autoptr(Image) image = load(".", "soft.o");
    assert_true(image->soft_float);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_processor_gives_the_same_picture),
        cmocka_unit_test(objects_are_relocated_as_a_linker_would),
        cmocka_unit_test(soft_float_is_read_from_the_attributes),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
