#include "shell.h"

#include "base/reader.h"
#include "image/image.h"

#include <elf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_close)

static const struct {
    const char *name, *command;
    ImageKind kind;
} builds[] = {
    {"pic.o", "gcc -O2 -fPIC -fcommon -DIMPORTS -c \"$TESTS/image/programs/sample.c\"",
     IMAGE_OBJECT},
    {"pie.o", "gcc -O2 -fPIE -c \"$TESTS/image/programs/sample.c\"", IMAGE_OBJECT},
    {"fixed.o", "gcc -O2 -fno-pie -c \"$TESTS/image/programs/sample.c\"", IMAGE_OBJECT},
    {"pie", "gcc -pie pie.o", IMAGE_EXECUTABLE},
    {"relr", "gcc -pie -Wl,-z,pack-relative-relocs,-z,now,-z,ibtplt pie.o", IMAGE_EXECUTABLE},
    {"lld", "gcc -pie -fuse-ld=lld pie.o", IMAGE_EXECUTABLE},
    {"fixed", "gcc -no-pie fixed.o", IMAGE_EXECUTABLE},
    {"static", "gcc -static fixed.o", IMAGE_EXECUTABLE},
    {"static-pie", "gcc -static-pie pie.o", IMAGE_EXECUTABLE},
    {"library", "gcc -shared -Wl,-soname,libsample.so.1 pic.o", IMAGE_LIBRARY},
};

static int set_up(void **state) {
    int failed = shell_enter(state);
    for (size_t i = 0; i < G_N_ELEMENTS(builds) && !failed; i++)
        assert_shell(0, "%s -o %s", builds[i].command, builds[i].name);
    return failed;
}

static Image *load(const char *path) {
    g_autoptr(GError) error = NULL;
    Image *image = image_open(path, &error);
    if (!image)
        fail_msg("%s", error->message);
    return image;
}

static const ImageSymbol *symbol(const Image *image, const char *name) {
    const ImageSymbol *found = image_symbol_named(image, name);
    if (!found)
        fail_msg("%s has no %s", image->path, name);
    return found;
}

static uint64_t at(const Image *image, const char *name) {
    return symbol(image, name)->address;
}

static uint64_t word(const Image *image, uint64_t address, unsigned size) {
    uint64_t value;
    assert_true(image_read(image, address, size, &value));
    return value;
}

static uint64_t target(const Image *image, uint64_t address) {
    const ImagePointer *pointer = image_pointer(image, address, 8);
    if (!pointer || pointer->address != address)
        fail_msg("%s has no pointer at %zx", image->path, address);
    assert_int_equal(word(image, address, 8), pointer->target);
    return pointer->target;
}

static const ImageSection *section_named(const Image *image, const char *name) {
    VEC_EACH (section, image->sections)
        if (g_str_equal(section->name, name))
            return section;
    return NULL;
}

static void check_data(const Image *image) {
    assert_int_equal(word(image, at(image, "numbers") + 4, 4), 20);
    assert_int_equal(target(image, at(image, "third")), at(image, "numbers") + 8);
    assert_string_equal(image_string(image, target(image, at(image, "greeting"))), "hello");
    assert_int_equal(target(image, at(image, "handlers") + 8), at(image, "plain"));
    assert_true(image_section(image, at(image, "greeting"))->constant);
    assert_false(image_section(image, at(image, "third"))->constant);
    assert_null(image_string(image, at(image, "text")));
    assert_null(image_pointer(image, at(image, "text"), 16));
    assert_null(image_section(image, at(image, "shared_zero"))->bytes);
    assert_string_equal(image_symbol_over(image, at(image, "numbers") + 15)->name, "numbers");
    assert_non_null(image_pointer(image, at(image, "third") + 7, 1));
}

static void check_threads(const Image *image) {
    assert_int_equal(image_section(image, at(image, "thread_number"))->kind, SECTION_THREAD);
    assert_int_equal(word(image, at(image, "thread_number"), 4), 77);
    assert_int_equal(word(image, at(image, "thread_zeros") + 4792, 8), 0);
    assert_int_equal(target(image, at(image, "thread_pointer")), at(image, "numbers") + 4);
    assert_true(symbol(image, "thread_zeros")->thread_local);
}

static int position(Addresses list, uint64_t address) {
    VEC_EACH (item, list)
        if (*item == address)
            return (int)(item - list.at);
    return -1;
}

static void check_code(const Image *image) {
    assert_int_equal(image_section(image, at(image, "main"))->kind, SECTION_CODE);
    assert_true(position(image->constructors, at(image, "first")) >= 0);
    assert_int_equal(position(image->constructors, at(image, "second")),
                     position(image->constructors, at(image, "first")) + 1);
    assert_true(position(image->destructors, at(image, "last")) >= 0);
    assert_true(image_symbol_at(image, at(image, "choose"))->resolver);
    unsigned found = 0;
    VEC_EACH (range, image->unwind) {
        if (range->address == at(image, "main"))
            found += !range->mid_frame && range->size == symbol(image, "main")->size;
        if (range->address == at(image, "main.cold"))
            found += range->mid_frame;
    }
    assert_int_equal(found, 2);
}

static void every_kind_of_file_gives_the_same_picture(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autoptr(Image) image = load(builds[i].name);
        assert_int_equal(image->kind, builds[i].kind);
        assert_int_equal(image->is_static, g_str_has_prefix(builds[i].name, "static"));
        check_data(image);
        check_threads(image);
        check_code(image);
    }
}

static void imports_have_slots_versions_and_room(void **state) {
    (void)state;
    g_autoptr(Image) image = load("library");
    assert_string_equal(image->soname, "libsample.so.1");
    assert_string_equal(image->libraries.at[0], "libc.so.6");
    assert_string_equal(symbol(image, "puts")->version, "GLIBC_2.2.5");
    assert_true(symbol(image, "main")->exported);
    assert_false(symbol(image, "plain")->exported);
    unsigned slots = 0;
    VEC_EACH (pointer, image->pointers) {
        if (pointer->target != at(image, "puts") && pointer->target != at(image, "complain"))
            continue;
        assert_true(image_section(image, pointer->address)->constant);
        slots++;
    }
    assert_int_equal(slots, 2);
    assert_int_equal(image_section(image, at(image, "puts"))->kind, SECTION_IMPORTS);
    assert_int_equal(target(image, at(image, "far_outside")), at(image, "outside") + 200000);
    assert_string_equal(image_symbol_over(image, at(image, "outside") + 200000)->name, "outside");
    assert_string_equal(image_symbol_over(image, target(image, at(image, "before_outside")))->name,
                        "outside");
}

static void a_copied_object_is_an_import(void **state) {
    (void)state;
    g_autoptr(Image) image = load("fixed");
    assert_true(symbol(image, "stdout")->imported);
    assert_string_equal(image_section(image, at(image, "stdout"))->name, ".bss");
    assert_string_equal(image_symbol_at(image, at(image, "stdout"))->name, "stdout");
}

// Whether some four bytes of a function hold `value`; their address goes in `*field`.
static bool find_field(const Image *image, const char *function, uint32_t value, uint64_t *field) {
    const ImageSymbol *code = symbol(image, function);
    for (*field = code->address; *field + 4 <= code->address + code->size; ++*field)
        if (word(image, *field, 4) == value)
            return true;
    return false;
}

static void the_thread_pointer_agrees_with_the_code(void **state) {
    (void)state;
    const char *const names[] = {"pie", "lld", "static", "fixed.o"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Image) image = load(names[i]);
        uint64_t field;
        assert_true(find_field(image, "plain",
                               (uint32_t)(at(image, "thread_number") - image->thread_pointer),
                               &field));
    }
}

static void descriptors_lead_to_thread_variables(void **state) {
    (void)state;
    const char *const names[] = {"library", "pic.o"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Image) image = load(names[i]);
        const ImageSection *got = section_named(image, ".got");
        unsigned found = 0;
        for (uint64_t slot = got->address; slot < got->address + got->size; slot += 8) {
            uint64_t address = image_thread_address(image, slot);
            found += address == at(image, "thread_number") || address == at(image, "their_thread");
        }
        assert_int_equal(found, 2);
    }
}

static void addresses_in_code_are_told_from_numbers(void **state) {
    (void)state;
    g_autoptr(Image) fixed = load("fixed");
    uint64_t code = at(fixed, "main");
    assert_true(image_is_address(fixed, code, at(fixed, "numbers") + 4));
    assert_true(image_is_address(fixed, code, at(fixed, "plain")));
    assert_true(image_is_address(fixed, code, section_named(fixed, ".data")->address - 8));
    assert_false(image_is_address(fixed, at(fixed, "plain"), code + 3));
    assert_false(image_is_address(fixed, code, 0x400000));
    assert_false(image_is_address(fixed, code, at(fixed, "puts")));
    g_autoptr(Image) pie = load("pie");
    assert_false(image_is_address(pie, at(pie, "main"), at(pie, "numbers")));
    g_autoptr(Image) object = load("fixed.o");
    uint64_t field, plain = at(object, "plain");
    assert_true(find_field(object, "choose", (uint32_t)plain, &field));
    assert_true(image_is_address(object, field, plain));
    assert_false(image_is_address(object, field - 4, plain));
}

static GByteArray *read_file(const char *path) {
    char *bytes;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_byte_array_new_take((uint8_t *)bytes, size);
}

static void section_headers_are_not_needed(void **state) {
    (void)state;
    const char *const names[] = {"pie", "relr", "lld", "fixed", "library"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Image) whole = load(names[i]);
        g_autoptr(GByteArray) file = read_file(names[i]);
        Elf64_Ehdr *header = (Elf64_Ehdr *)file->data;
        header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
        g_autoptr(Image) bare = image_parse(names[i], file->data, file->len, NULL);
        assert_non_null(bare);
        assert_int_equal(bare->unwind.count, whole->unwind.count);
        assert_int_equal(bare->constructors.count, whole->constructors.count);
        assert_string_equal(symbol(bare, "puts")->version, "GLIBC_2.2.5");
        assert_int_equal(target(bare, at(whole, "third")), at(whole, "numbers") + 8);
        assert_true(image_section(bare, at(whole, "greeting"))->constant);
        VEC_EACH (section, whole->sections) {
            if (section->kind > SECTION_DATA || g_str_equal(section->name, ".iplt"))
                continue;
            assert_int_equal(image_section(bare, section->address)->kind, section->kind);
            assert_int_equal(image_section(bare, section->address + section->size - 1)->kind,
                             section->kind);
        }
    }
}

static void assert_refused(const void *bytes, size_t size, const char *reason) {
    g_autoptr(GError) error = NULL;
    assert_null(image_parse("name", bytes, size, &error));
    assert_true(g_str_has_prefix(error->message, "name: "));
    assert_holds(error->message, reason);
}

static void bad_files_get_their_reason(void **state) {
    (void)state;
    assert_refused("", 0, "is empty");
    assert_refused("int main;", 9, "not an executable");
    assert_refused("#!/bin/sh", 9, "is a script");
    g_autoptr(GByteArray) file = read_file("pic.o");
    for (size_t size = 4; size < file->len; size += 97)
        assert_refused(file->data, size, "cut short");
}

static void what_is_readable_is_still_loaded(void **state) {
    (void)state;
    g_autoptr(GByteArray) file = read_file("pie");
    for (size_t size = 1024; size < file->len; size += 97) {
        g_autoptr(Image) cut = image_parse("name", file->data, size, NULL);
        assert_non_null(cut);
        assert_holds(cut->problems.at[0], "cut short");
    }
    ((Elf64_Ehdr *)file->data)->e_machine = EM_RISCV;
    assert_true(g_file_set_contents("other", (char *)file->data, file->len, NULL));
    assert_shell(2, "$ASSAY decompile other");
    assert_holds(shell_err, "is for RISC-V");
    assert_shell(0, "$ASSAY strings other");
    assert_holds(shell_out, "hello");
    assert_shell(3, "head -c -100 pie >cut && $ASSAY functions cut");
    assert_holds(shell_err, "cut: its section table is damaged");
    assert_holds(shell_out, "main");
}

// Whatever is loaded must keep the promises of image.h.
static void damaged_files_are_refused_or_sound(void **state) {
    (void)state;
    const char *const names[] = {"pic.o", "relr", "fixed", "library"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 2000; round++) {
        g_autoptr(GByteArray) file = read_file(names[round % G_N_ELEMENTS(names)]);
        for (unsigned i = 0; i < 12; i++) {
            int offset = g_rand_int_range(random, 0, i % 3 == 2 ? (int)file->len : 2400);
            file->data[i % 3 ? file->len - 1 - offset : (unsigned)offset] = g_rand_int(random);
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Image) image = image_parse("name", file->data, file->len, &error);
        assert_true(!image != !error);
        if (!image)
            continue;
        VEC_EACH (section, image->sections)
            assert_ptr_equal(image_section(image, section->address + section->size - 1), section);
        VEC_EACH (pointer, image->pointers)
            assert_ptr_equal(image_pointer(image, pointer->address, 1), pointer);
    }
}

static void the_reader_stops_at_its_end(void **state) {
    (void)state;
    Reader reader = reader_over("\xfe\xff\xe5\x8e\x26\x7f\x01", 7);
    assert_int_equal(reader_signed(&reader, 2), -2);
    assert_int_equal(reader_leb128(&reader, false), 624485);
    assert_int_equal(reader_leb128(&reader, true), -1);
    assert_false(reader.failed);
    assert_int_equal(reader_unsigned(&reader, 2), 0);
    assert_true(reader.failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_file_gives_the_same_picture),
        cmocka_unit_test(imports_have_slots_versions_and_room),
        cmocka_unit_test(a_copied_object_is_an_import),
        cmocka_unit_test(the_thread_pointer_agrees_with_the_code),
        cmocka_unit_test(descriptors_lead_to_thread_variables),
        cmocka_unit_test(addresses_in_code_are_told_from_numbers),
        cmocka_unit_test(section_headers_are_not_needed),
        cmocka_unit_test(bad_files_get_their_reason),
        cmocka_unit_test(what_is_readable_is_still_loaded),
        cmocka_unit_test(damaged_files_are_refused_or_sound),
        cmocka_unit_test(the_reader_stops_at_its_end),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
