#include "api/api.h"
#include "base/text.h"
#include "image/macho.h"
#include "program/discover/raw.h"
#include "program/listing.h"

static AssayStatus read_signatures(AssayFile *file, const AssayOpenOptions *options,
                                   AssayError *error) {
    const char *const *paths = options->signatures;
    file->omits_library = options->omits_library;
    if (!paths || !*paths)
        return options->omits_library
                   ? api_fail(error,
                              "--omit-library needs --signatures, to know the library's code")
                   : ASSAY_OK;
    if (api_need_code(file, error))
        return ASSAY_ERROR;
    file->signatures.machine_name = arch_for(file->image)->name;
    for (; *paths; paths++) {
        GError *cause = NULL;
        g_autofree char *text = text_read(*paths, TEXT_LARGEST, &cause);
        // The likely slip is to name the library itself.
        if (g_error_matches(cause, G_CONVERT_ERROR, G_CONVERT_ERROR_EMBEDDED_NUL)) {
            g_clear_error(&cause);
            error_set(&cause,
                      "%s: is binary or UTF-16, not a signature file; `assay signatures` makes one",
                      *paths);
        }
        if (!text || !signatures_parse(&file->signatures, *paths, text, strlen(text), &cause))
            return api_fail_with(error, cause);
    }
    return ASSAY_OK;
}

AssayStatus assay_open(const char *path, unsigned jobs, AssayFile **file, AssayError *error) {
    return assay_open_as(path, &(AssayOpenOptions){.jobs = jobs}, file, error);
}

AssayStatus assay_open_as(const char *path, const AssayOpenOptions *options, AssayFile **file,
                          AssayError *error) {
    double start = api_now();
    GError *cause = NULL;
    *file = NULL;
    Image *image = image_open_as(
        path, &(ImageOptions){options->arch, options->base, options->has_base}, &cause);
    if (!image)
        return api_fail_with(error, cause);
    *file = g_new(AssayFile, 1);
    **file =
        (AssayFile){.image = image, .jobs = options->jobs ? options->jobs : g_get_num_processors()};
    (*file)->focus = options->focus.count ? g_new0(char *, options->focus.count + 1) : NULL;
    for (size_t i = 0; i < options->focus.count; i++)
        (*file)->focus[i] = g_strdup(options->focus.functions[i]);
    if (read_signatures(*file, options, error)) {
        g_clear_pointer(file, assay_close);
        return ASSAY_ERROR;
    }
    (*file)->load_seconds = api_now() - start;
    return ASSAY_OK;
}

const char *assay_file_problem(const AssayFile *file, size_t index) {
    return index < file->image->problems.count ? file->image->problems.at[index] : NULL;
}

uint64_t assay_file_code_bytes(const AssayFile *file) {
    uint64_t bytes = 0;
    VEC_EACH (section, file->image->sections)
        bytes += section->kind == SECTION_CODE ? section->size : 0;
    return bytes;
}

const char *assay_file_slices(const AssayFile *file, const char **chosen) {
    const MachoFile *macho = macho_file(file->image);
    *chosen = macho ? macho->arch : file->image->machine_name;
    return file->image->slices;
}

AssayStatus api_need_code(const AssayFile *file, AssayError *error) {
    if (arch_for(file->image))
        return ASSAY_OK;
    return api_fail(error,
                    "%s: is for %s, whose code Assay does not read; `assay strings` works on it",
                    file->image->path, file->image->machine_name);
}

void assay_close(AssayFile *file) {
    if (!file)
        return;
    listing_free(file->listing);
    if (file->program)
        program_free(file->program);
    arena_free(&file->signatures.arena);
    image_close(file->image);
    g_strfreev(file->focus);
    g_free(file);
}

const Program *api_program(AssayFile *file) {
    if (!file->program) {
        double start = api_now();
        file->program = api_discover_focus(file);
        file->program = file->program ? file->program : program_discover(file->image, file->jobs);
        if (file->image->format == IMAGE_RAW)
            file->program = program_separate_data(file->program, file->image, file->jobs);
        if (file->signatures.all.count)
            file->program = signatures_apply(&file->signatures, file->program, file->image,
                                             file->omits_library, file->jobs);
        file->discover_seconds = api_now() - start;
    }
    return file->program;
}
