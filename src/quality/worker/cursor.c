// Places, names and children of libclang's cursors.
#include "quality/worker/worker.h"

#include <stdlib.h>

const char *take_string(Reading *reading, CXString string) {
    const char *text = clang_getCString(string) ? clang_getCString(string) : "";
    text = arena_text(reading->arena, text);
    clang_disposeString(string);
    return text;
}

const char *name_of(Reading *reading, CXCursor cursor) {
    return take_string(reading, clang_getCursorSpelling(cursor));
}

// Returns its index. The name is as the file's includer spells it, or NULL.
static uint32_t add_file(Reading *reading, CXFile file, CXSourceLocation inside, const char *name) {
    g_autofree char *path = realpath(take_string(reading, clang_getFileName(file)), NULL);
    if (!path)
        return NO_FILE;
    bool is_system = clang_Location_isInSystemHeader(inside);
    FileFact fact = {facts_add_text(&reading->facts, path, reading->arena), is_system, 0};
    if (is_system && name && *name == '<')
        fact.include = facts_add_text(
            &reading->facts, arena_printf(reading->arena, "%.*s>", (int)strcspn(name, ">\n"), name),
            reading->arena);
    VEC_PUSH(reading->arena, reading->facts.files, fact);
    VEC_PUSH(reading->arena, reading->files, (OpenFile){.file = file});
    g_hash_table_insert(reading->file_numbers, file, GUINT_TO_POINTER(reading->files.count));
    return reading->files.count - 1;
}

// A file is judged by its start, since `#pragma GCC system_header` holds only from its line on.
static void add_included(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    Reading *reading = data;
    if (!g_hash_table_contains(reading->file_numbers, file))
        add_file(reading, file, clang_getLocationForOffset(reading->unit, file, 0),
                 depth ? text_at(reading, spot_of(reading, stack[0])) : NULL);
}

void reading_list_files(Reading *reading) {
    clang_getInclusions(reading->unit, add_included, reading);
}

Spot spot_of(Reading *reading, CXSourceLocation location) {
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(reading->file_numbers, file)) - 1;
    // Precompiled files are not listed.
    if (index == NO_FILE && file && !clang_Location_isInSystemHeader(location))
        index = add_file(reading, file, location, NULL);
    return index == NO_FILE || reading->facts.files.at[index].is_system ? (Spot){NO_FILE, 0}
                                                                        : (Spot){index, offset};
}

Spot start_of(Reading *reading, CXCursor cursor) {
    return spot_of(reading, clang_getRangeStart(clang_getCursorExtent(cursor)));
}

Spot end_of(Reading *reading, CXCursor cursor) {
    return spot_of(reading, clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

// clang ends every buffer with a zero byte.
const char *text_at(Reading *reading, Spot spot) {
    if (spot.file == NO_FILE)
        return "";
    OpenFile *open = &reading->files.at[spot.file];
    if (!open->text)
        open->text = clang_getFileContents(reading->unit, open->file, &open->size);
    return open->text && spot.offset <= open->size ? open->text + spot.offset : "";
}

const char *token_at(Reading *reading, Spot spot) {
    for (const char *text = text_at(reading, spot);;) {
        text += strspn(text, " \t\r\n\\");
        const char *close = text[0] != '/'   ? NULL
                            : text[1] == '*' ? "*/"
                            : text[1] == '/' ? "\n"
                                             : NULL;
        const char *end = close ? strstr(text + 2, close) : NULL;
        if (!end)
            return text;
        text = end + strlen(close);
    }
}

bool text_precedes(Reading *reading, const char *words, Spot spot) {
    const char *at = text_at(reading, spot), *start = *at ? at - spot.offset : at;
    while (at > start && g_ascii_isspace(at[-1]))
        at--;
    size_t length = strlen(words);
    return (size_t)(at - start) >= length && memcmp(at - length, words, length) == 0;
}

bool starts_with_word(const char *text, const char *word) {
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && !is_word_byte(text[length]);
}

const char *operator_between(Reading *reading, CXCursor left, CXCursor right) {
    Spot from = end_of(reading, left), to = start_of(reading, right);
    const char *text = token_at(reading, from);
    return from.file == to.file && from.file != NO_FILE && text < text_at(reading, to) ? text : "";
}

const char *attributes_of(Reading *reading, CXCursor cursor) {
    if (!clang_Cursor_hasAttrs(cursor))
        return "";
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
    const char *text = take_string(reading, clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);
    return text;
}

typedef struct {
    Arena *arena;
    Cursors list;
} Gathering;

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data) {
    Gathering *gathering = data;
    VEC_PUSH(gathering->arena, gathering->list, cursor);
    return CXChildVisit_Continue;
}

Cursors children_of(Reading *reading, CXCursor cursor) {
    Gathering gathering = {.arena = reading->arena};
    clang_visitChildren(cursor, add_child, &gathering);
    return gathering.list;
}

// libclang leaves out the parts that are missing, and does not say which those are.
uint32_t condition_index(Reading *reading, Cursors parts) {
    uint32_t first = 0;
    while (first + 2 < parts.count && !clang_isExpression(parts.at[first].kind))
        first++;
    uint32_t left = parts.count - first;
    return first +
           (left > 3 || (left == 3 && clang_isExpression(parts.at[first + 1].kind) &&
                         *operator_between(reading, parts.at[first], parts.at[first + 1]) == ';'));
}

bool casts_to_rvalue(Reading *reading, CXCursor cursor) {
    Cursors parts =
        cursor.kind == CXCursor_CXXStaticCastExpr ? children_of(reading, cursor) : (Cursors){0};
    return parts.count &&
           text_precedes(reading, "&&>(", start_of(reading, parts.at[parts.count - 1]));
}

bool is_function(CXCursor cursor) {
    switch (cursor.kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_FunctionTemplate:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_Destructor:
    case CXCursor_ConversionFunction: return true;
    default: return false;
    }
}
