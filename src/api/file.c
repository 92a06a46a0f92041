#include "api/api.h"

AssayStatus assay_open(const char *path, unsigned jobs, AssayFile **file, AssayError *error) {
    double start = api_now();
    GError *cause = NULL;
    *file = NULL;
    Image *image = image_open(path, &cause);
    if (!image)
        return api_fail_with(error, cause);
    *file = g_new(AssayFile, 1);
    **file = (AssayFile){.image = image,
                         .jobs = jobs ? jobs : g_get_num_processors(),
                         .load_seconds = api_now() - start};
    return ASSAY_OK;
}

void assay_close(AssayFile *file) {
    if (!file)
        return;
    if (file->program)
        program_free(file->program);
    image_close(file->image);
    g_free(file);
}

const Program *api_program(AssayFile *file) {
    if (!file->program) {
        double start = api_now();
        file->program = program_discover(file->image, file->jobs);
        file->discover_seconds = api_now() - start;
    }
    return file->program;
}
