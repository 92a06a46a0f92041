// Reads any bytes as the PDB of the PE file that $PROGRAM names, and prints the types that it
// declares. Seed it with that file's own PDB, kept in another folder.
#include "program/known/known.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

// A PDB is mostly padding, and bytes that move spoil all its blocks. So a few are changed in place.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    enum { WINDOW = 8, TRIES = 1000 };
    (void)room;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (unsigned i = 0, changed = 0; i < TRIES && changed < 4 && size > WINDOW; i++) {
        uint8_t *place = bytes + g_rand_int_range(random, 0, (int)(size - WINDOW));
        if (*place && *place != 0xff)
            changed += LLVMFuzzerMutate(place, WINDOW, WINDOW) > 0;
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *path = g_getenv("PROGRAM");
    g_autofree char *stem = g_strndup(path, strrchr(path, '.') - path);
    g_autofree char *pdb = g_strconcat(stem, ".pdb", NULL);
    g_file_set_contents_full(pdb, (const char *)bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
    Image *image = image_open(path, NULL);
    if (image->has_debug_data) {
        Program *program = program_discover(image, 1);
        known_start(program, true);
        g_autoptr(GString) text = g_string_new(NULL);
        for (uint32_t i = 0; i < program->functions.count; i++)
            if (known_function(program, i)->type)
                type_print_definitions(text, &known_function(program, i)->type, 1);
        program_free(program);
    }
    image_close(image);
    return 0;
}
