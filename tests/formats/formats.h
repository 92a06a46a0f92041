// What the tests of PE and Mach-O files share: the picture that programs/sample.c must give in any
// format.
#pragma once

#include "shell.h"

#include "image/image.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_close)

#define PROGRAMS "\"$TESTS/formats/programs\""
#define STRICTLY                                                                                   \
    "-Werror=implicit-function-declaration -Werror=int-conversion "                                \
    "-Werror=incompatible-pointer-types"

static inline Image *load(const char *path) {
    g_autoptr(GError) error = NULL;
    Image *image = image_open(path, &error);
    if (!image)
        fail_msg("%s", error->message);
    VEC_EACH (problem, image->problems)
        fail_msg("%s: %s", path, *problem);
    return image;
}

static inline const ImageSymbol *symbol(const Image *image, const char *name) {
    const ImageSymbol *found = image_symbol_named(image, name);
    if (!found)
        fail_msg("%s has no %s", image->path, name);
    return found;
}

static inline uint64_t at(const Image *image, const char *name) {
    return symbol(image, name)->address;
}

static inline uint64_t word(const Image *image, uint64_t address, unsigned size) {
    uint64_t value;
    assert_true(image_read(image, address, size, &value));
    return value;
}

static inline uint64_t target(const Image *image, uint64_t address) {
    const ImagePointer *pointer = image_pointer(image, address, 1);
    if (!pointer || pointer->address != address)
        fail_msg("%s has no pointer at %zx", image->path, address);
    assert_int_equal(word(image, address, image->pointer_size), pointer->target);
    return pointer->target;
}

// Whether a constant slot of the loader's holds the import's address.
static inline bool has_slot(const Image *image, const char *name) {
    assert_true(symbol(image, name)->imported);
    VEC_EACH (pointer, image->pointers) {
        const ImageSection *section = image_section(image, pointer->address);
        if (pointer->target == at(image, name) && section->kind == SECTION_LOADER)
            return section->constant && target(image, pointer->address);
    }
    return false;
}

static inline void check_sample(const Image *image) {
    unsigned size = image->pointer_size;
    assert_int_equal(word(image, at(image, "numbers") + 4, 4), 20);
    assert_int_equal(target(image, at(image, "third")), at(image, "numbers") + 8);
    assert_string_equal(image_string(image, target(image, at(image, "greeting"))), "hello");
    assert_int_equal(target(image, at(image, "handlers") + size), at(image, "withdraw"));
    assert_true(image_section(image, at(image, "greeting"))->constant);
    assert_false(image_section(image, at(image, "third"))->constant);
    assert_int_equal(symbol(image, "withdraw")->kind, SYMBOL_FUNCTION);
    assert_true(has_slot(image, "other_number"));
    assert_true(symbol(image, "other_function")->imported);
}

static inline void check_thread_data(const Image *image) {
    assert_int_equal(image_section(image, at(image, "thread_number"))->kind, SECTION_THREAD);
    assert_true(symbol(image, "thread_number")->thread_local);
    assert_int_equal(word(image, at(image, "thread_number"), 4), 77);
    assert_int_equal(target(image, at(image, "thread_pointer")), at(image, "numbers") + 4);
}

static inline bool is_constructor(const Image *image, uint64_t address) {
    VEC_EACH (each, image->constructors)
        if (*each == address)
            return true;
    return false;
}

// The code names the right data and the right import, so its relocations have been applied.
static inline void check_code(const char *path) {
    assert_shell(0, "$ASSAY decompile %s -f prepare -f withdraw", path);
    assert_holds(shell_out, "numbers");
    assert_holds(shell_out, " = other_number;");
    assert_holds(shell_out, "other_function(");
}

static inline void check_debug_data(const char *path) {
    assert_shell(0, "$ASSAY decompile %s -f withdraw", path);
    assert_holds(shell_out, "int withdraw(struct account *from, int amount)");
    assert_holds(shell_out, "int left = from->balance - amount;");
    assert_holds(shell_out, "const char *owner;");
}

// Changes some bytes of a copy, seeded; the file must load or be refused, and not crash.
static inline void damage_often(const char *path, unsigned rounds) {
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned loaded = 0;
    for (unsigned round = 0; round < rounds; round++) {
        g_autofree char *copy = g_memdup2(bytes, size);
        // Zeros are mostly padding, where a change would show nothing.
        for (unsigned changed = 0; changed < 4;) {
            char *place = copy + g_rand_int_range(random, 4, (int)size);
            if (*place || place[-1])
                *place = (char)g_rand_int(random), changed++;
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Image) image =
            image_parse("damaged", copy,
                        round % 8 ? size : (size_t)g_rand_int_range(random, 0, (int)size), &error);
        assert_true(!image != !error);
        loaded += image != NULL;
    }
    assert_true(loaded > rounds / 4);
}
