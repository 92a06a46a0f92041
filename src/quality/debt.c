// Functions and files that have grown past their limits.
#include "quality/quality.h"

static void judge(Quality *quality, Aspect aspect, const CodeFile *file, uint32_t offset,
                  const char *function, uint32_t value) {
    static const char *const words[ASPECT_COUNT][2] = {
        [ASPECT_LENGTH] = {"it has", "lines of code"},
        [ASPECT_NESTING] = {"statements nest", "deep"},
        [ASPECT_COMPLEXITY] = {"it has", "independent paths"},
        [ASPECT_PARAMETERS] = {"it has", "parameters"},
        [ASPECT_FILE_LENGTH] = {"the file has", "lines"}};
    uint32_t limit = quality->options.limits[aspect];
    if (!quality_checks(quality, aspect) || value <= limit)
        return;
    Verdict *verdict = verdict_add(quality, aspect, place_in(quality, file, offset, function),
                                   arena_printf(&quality->arena, "%s %u %s, and the limit is %u",
                                                words[aspect][0], value, words[aspect][1], limit),
                                   "");
    verdict->value = value;
    verdict->weight = value;
}

// Blank lines and comments are left out, so that explaining a function costs it nothing.
static uint32_t lines_of_code(const Declared *function) {
    Tokens tokens = function->file->tokens;
    uint32_t count = 0, line = 0;
    for (uint32_t i = tokens_find(tokens, function->facts.name.offset);
         i < tokens.count && tokens.at[i].offset < function->facts.end; i++) {
        count += tokens.at[i].line != line;
        line = tokens.at[i].line;
    }
    return count;
}

static uint32_t lines_of_file(const CodeFile *file) {
    uint32_t count = file->size && file->text[file->size - 1] != '\n';
    for (uint32_t i = 0; i < file->size; i++)
        count += file->text[i] == '\n';
    return count;
}

void debt_find(Quality *quality) {
    VEC_EACH (each, quality->functions) {
        const FunctionFact *facts = &(*each)->facts;
        const CodeFile *file = (*each)->file;
        const char *title = (*each)->title;
        if (!file->is_judged || !facts->end)
            continue;
        judge(quality, ASPECT_LENGTH, file, facts->name.offset, title, lines_of_code(*each));
        judge(quality, ASPECT_NESTING, file, facts->deepest, title, facts->nesting);
        judge(quality, ASPECT_COMPLEXITY, file, facts->name.offset, title, facts->complexity);
        judge(quality, ASPECT_PARAMETERS, file, facts->name.offset, title, facts->parameters);
    }
    VEC_EACH (file, quality->files)
        if ((*file)->is_judged)
            judge(quality, ASPECT_FILE_LENGTH, *file, 0, NULL, lines_of_file(*file));
}
