#include "assay/notes.h"

#include "api/api.h"
#include "base/text.h"
#include "program/known/known.h"

typedef bool Parse(Known *known, const char *path, const char *bytes, size_t size, GError **error);

static AssayStatus add(AssayFile *file, const char *path, Parse *parse, AssayError *error) {
    if (api_need_code(file, error))
        return ASSAY_ERROR;
    GError *cause = NULL;
    g_autofree char *text = text_read(path, TEXT_LARGEST, &cause);
    if (!text)
        return api_fail_with(error, cause);
    api_program(file);
    known_start(file->program, true);
    return parse(file->program->known, path, text, strlen(text), &cause)
               ? ASSAY_OK
               : api_fail_with(error, cause);
}

AssayStatus assay_add_types(AssayFile *file, const char *path, AssayError *error) {
    return add(file, path, known_parse_header, error);
}

AssayStatus assay_add_notes(AssayFile *file, const char *path, AssayError *error) {
    return add(file, path, known_parse_notes, error);
}

AssayStatus assay_try_notes(AssayFile *file, const char *path, const char *text,
                            AssayError *error) {
    if (api_need_code(file, error))
        return ASSAY_ERROR;
    api_program(file);
    known_start(file->program, true);
    known_begin_trial(file->program->known);
    GError *cause = NULL;
    return known_parse_notes(file->program->known, path, text, strlen(text), &cause)
               ? ASSAY_OK
               : api_fail_with(error, cause);
}

void assay_end_trial(AssayFile *file, bool keeps) {
    if (file->program && file->program->known)
        known_end_trial(file->program->known, keeps);
}

char *assay_take_hint_problem(AssayFile *file) {
    Known *known = file->program ? file->program->known : NULL;
    const KnownProblem *problem = known ? known_take_problem(known) : NULL;
    if (!problem)
        return NULL;
    g_autofree char *line =
        g_strdup_printf("%s:%u: %s", problem->source.path, problem->source.line, problem->text);
    return assay_printable(line);
}

const Program *api_known_program(AssayFile *file) {
    if (!api_program(file)->arch)
        return file->program;
    double start = api_now();
    known_start(file->program, false);
    if (file->program->known)
        known_settle(file->program->known);
    file->load_seconds += api_now() - start;
    return file->program;
}

bool api_has_hint_problems(const AssayFile *file) {
    return file->program->known && file->program->known->problems.count;
}
