#include "assay/signatures.h"

#include "api/api.h"

struct AssaySignatures {
    Signatures made;
};

AssaySignatures *assay_signatures_new(void) {
    return g_new0(AssaySignatures, 1);
}

AssayStatus assay_signatures_add(AssaySignatures *signatures, AssayFile *file, AssayError *error) {
    Signatures *made = &signatures->made;
    const Image *image = file->image;
    if (api_need_code(file, error))
        return ASSAY_ERROR;
    const char *machine = arch_for(image)->name;
    if (made->machine_name && !g_str_equal(made->machine_name, machine))
        return api_fail(error,
                        "%s: is for %s, unlike the files before it; make a file for each processor",
                        image->path, machine);
    made->machine_name = machine;
    uint32_t known = made->all.count;
    signatures_add(made, api_program(file));
    if (made->all.count == known)
        return api_fail(error,
                        "%s: has no functions with names; give an archive or an unstripped file",
                        image->path);
    return ASSAY_OK;
}

char *assay_signatures_text(const AssaySignatures *signatures) {
    Signatures made = signatures->made;
    made.machine_name = made.machine_name ? made.machine_name : "";
    return signatures_write(&made);
}

void assay_signatures_free(AssaySignatures *signatures) {
    if (signatures)
        arena_free(&signatures->made.arena);
    g_free(signatures);
}
