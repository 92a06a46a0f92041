// Reads any bytes as the PDB of the PE file that $PROGRAM names, and prints the types that it
// declares. Seed it with that file's own PDB, kept in another folder.
#include "program/known/known.h"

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
