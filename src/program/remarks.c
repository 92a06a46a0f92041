#include "program/remarks.h"

#include "base/demangle.h"
#include "image/handlers.h"

#include <inttypes.h>

enum { LONGEST_LINE = 400, MOST_LINES = 12 };

const char *remarks_source_name(const Function *function, Arena *arena) {
    const char *name = function->symbol ? function->symbol->name : "";
    const char *plain = demangle(arena, name);
    return plain || demangle_words(arena, name) == name ? plain : name;
}

// A backslash, or the trigraph for one, would join the next line to a comment.
static const char *made_safe(Arena *arena, const char *text) {
    char *safe =
        arena_printf(arena, "%.*s%s", LONGEST_LINE, text, strlen(text) > LONGEST_LINE ? "..." : "");
    for (char *c = safe; *c; c++)
        *c = g_ascii_isprint(*c) && *c != '\\' && *c != '?' ? *c : '_';
    return safe;
}

static const char *place_name(const Program *program, uint64_t address, Arena *arena) {
    const Function *function = program_function_at(program, address);
    return function ? function->name : arena_printf(arena, "0x%" PRIx64, address);
}

static const char *describe(const Program *program, const ImageHandler *handler, Arena *arena) {
    const char *what = "cleanup";
    if (handler->kind == HANDLER_CATCH)
        what = arena_printf(arena, "catch (%s)", handler->type ? handler->type : "...");
    else if (handler->kind == HANDLER_EXCEPT)
        what = arena_printf(arena, "__except (%s)",
                            handler->filter ? place_name(program, handler->filter, arena) : "1");
    const char *span =
        handler->end > handler->start
            ? arena_printf(arena, ", for 0x%" PRIx64 "-0x%" PRIx64, handler->start, handler->end)
            : "";
    return made_safe(arena, arena_printf(arena, "%s at %s%s", what,
                                         place_name(program, handler->address, arena), span));
}

const char **remarks_handlers(const Program *program, const Function *function, Arena *arena) {
    ImageHandlers handlers = {0};
    VEC_EACH (block, function->blocks)
        image_find_handlers(program->image, block->address,
                            block == function->blocks.at ? block->size : 0, &handlers, arena);
    const char **lines = ARENA_NEW(arena, const char *, handlers.count + 1), **line = lines;
    // Cleanups are many, and say least.
    for (int cleanups = 0; cleanups < 2; cleanups++)
        VEC_EACH (handler, handlers)
            if ((handler->kind == HANDLER_CLEANUP) == cleanups)
                *line++ = describe(program, handler, arena);
    return lines;
}

const char *remarks_text(const Program *program, const Function *function, Arena *arena) {
    const char *name = remarks_source_name(function, arena);
    const char *text = name ? arena_printf(arena, "%s\n", made_safe(arena, name)) : "";
    const char **lines = remarks_handlers(program, function, arena);
    unsigned count = g_strv_length((char **)lines);
    if (count)
        text = arena_printf(arena, "%sException handlers, which the C does not run:\n", text);
    for (unsigned i = 0; i < MIN(count, MOST_LINES); i++)
        text = arena_printf(arena, "%s  %s\n", text, lines[i]);
    if (count > MOST_LINES)
        text = arena_printf(arena, "%s  and %u more\n", text, count - MOST_LINES);
    return *text ? text : NULL;
}
