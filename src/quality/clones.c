// Finds runs of statements that are written more than once.
//
// The bodies of all functions make one stream of cells. In a cell, a name is replaced by how far
// back it last stood, so two runs are equal if one is the other with its names changed one for one
// (Baker's parameterised matching):
//
//     a = b + a;    x = y + x;    are both    0 = 0 + 4;      but    a = b + b;    is    0 = 0 + 2;
//
// As in LZ77, each statement looks for the longest earlier run that it repeats, and the search goes
// on after that. So no token is counted as a copy twice, and the work is linear.
#include "quality/quality.h"

#include "base/words.h"

#include <stdlib.h>

enum { MOST_CANDIDATES = 32, LEAST_LINES = 5, GRAM = 6, MOST_HASHED = 64 };

typedef struct {
    uint32_t shape, text; // hashes; the former is the same for all names, and for all literals
    uint32_t back;        // 0 for a name's first time in its function, and for other tokens
    uint32_t body;
    const Token *token;
} Cell;

typedef struct {
    const Declared *function;
    uint32_t start, end; // in the stream, without its braces
} Body;

typedef struct {
    uint32_t origin, length, is_renamed, copy;
} Match;

typedef struct {
    Quality *quality;
    Arena arena;
    VEC(Cell) cells;
    VEC(Body) bodies;
    VEC(Match) matches;
} Stream;

// A table's length says nothing of how much code is copied, so its third literal and all after it
// join the second. Returns whether `cell` did.
static bool joins_table(Stream *stream, Cell cell) {
    Cell *end = stream->cells.at + stream->cells.count;
    for (int back = 1; back <= 3; back += 2)
        if (!token_is(end[-back].token, ",") || end[-back - 1].shape != cell.shape)
            return false;
    end[-2].text = end[-2].text * 31 + cell.text;
    stream->cells.count--;
    return true;
}

static void add_body(Stream *stream, const Declared *function, GHashTable *last) {
    Tokens tokens = function->file->tokens;
    uint32_t start = stream->cells.count, end = tokens_find(tokens, function->facts.end);
    g_hash_table_remove_all(last);
    for (uint32_t i = tokens_find(tokens, function->facts.body) + 1; i + 1 < end; i++) {
        const Token *token = &tokens.at[i];
        if (token->in_directive)
            continue;
        bool is_fixed = token->kind == TOKEN_KEYWORD || token->kind == TOKEN_MARK;
        Cell cell = {is_fixed ? token->hash : token->kind, token->hash, 0, stream->bodies.count,
                     token};
        if (token->kind == TOKEN_NAME) {
            // A variable may be renamed while a member of the same name is not.
            bool is_member = token_is(token - 1, ".") || token_is(token - 1, "->");
            void *key = GUINT_TO_POINTER(token->hash + is_member);
            uint32_t before = GPOINTER_TO_UINT(g_hash_table_lookup(last, key));
            cell.back = before ? stream->cells.count + 1 - before : 0;
            g_hash_table_insert(last, key, GUINT_TO_POINTER(stream->cells.count + 1));
        }
        bool is_literal = token->kind == TOKEN_NUMBER || token->kind == TOKEN_TEXT;
        if (!is_literal || stream->cells.count < start + 4 || !joins_table(stream, cell))
            VEC_PUSH(&stream->arena, stream->cells, cell);
    }
    VEC_PUSH(&stream->arena, stream->bodies, (Body){function, start, stream->cells.count});
}

static void fill(Stream *stream) {
    g_autoptr(GHashTable) last = g_hash_table_new(NULL, NULL);
    const Declared *outer = NULL;
    VEC_EACH (each, stream->quality->functions) {
        const Declared *function = *each;
        if (!function->file->is_judged || !function->facts.end ||
            (outer && outer->file == function->file && function->facts.body < outer->facts.end))
            continue;
        add_body(stream, outer = function, last);
    }
}

// What the cell is to a run that began `index` cells before it.
static uint64_t value_in_run(const Cell *cell, uint32_t index) {
    return (uint64_t)(cell->back <= index ? cell->back : 0) << 32 | cell->shape;
}

static bool ends_statement(const Cell *cell) {
    return token_is(cell->token, ";") || token_is(cell->token, "}") || token_is(cell->token, "{");
}

static uint32_t room_at(const Stream *stream, uint32_t at) {
    return stream->bodies.at[stream->cells.at[at].body].end - at;
}

// The whole statements that are the same from both places.
static Match match_at(const Stream *stream, uint32_t origin, uint32_t copy) {
    const Cell *a = &stream->cells.at[origin], *b = &stream->cells.at[copy];
    uint32_t room = MIN(copy - origin, MIN(room_at(stream, origin), room_at(stream, copy)));
    Match match = {origin, .copy = copy};
    bool is_renamed = false;
    int parentheses = 0;
    for (uint32_t i = 0; i < room && value_in_run(a + i, i) == value_in_run(b + i, i); i++) {
        is_renamed |= a[i].text != b[i].text;
        parentheses += token_is(a[i].token, "(") - token_is(a[i].token, ")");
        if (parentheses <= 0 && ends_statement(a + i) && !token_is(a[i].token, "{"))
            match = (Match){origin, i + 1, is_renamed, copy};
    }
    return match;
}

static int by_value(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// A list of like calls or cases matches every other such list, and is a table more than a copy. So
// a run must hold enough different sequences of tokens.
static bool is_varied(const Stream *stream, Match match, uint32_t least) {
    const Cell *cells = &stream->cells.at[match.copy];
    uint32_t count = match.length - MIN(match.length, GRAM - 1), different = 0;
    g_autofree uint64_t *grams = g_new0(uint64_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = i; j < i + GRAM; j++)
            grams[i] =
                grams[i] * 0x100000001b3 + (match.is_renamed ? cells[j].shape : cells[j].text);
    qsort(grams, count, sizeof *grams, by_value);
    for (uint32_t i = 0; i < count; i++)
        different += !i || grams[i] != grams[i - 1];
    return different + GRAM >= least * 3 / 4;
}

static uint32_t lines_of(const Stream *stream, uint32_t start, uint32_t length) {
    return stream->cells.at[start + length - 1].token->line - stream->cells.at[start].token->line +
           1;
}

static Aspect aspect_of(Match match) {
    return match.is_renamed ? ASPECT_RENAMED_CLONE : ASPECT_EXACT_CLONE;
}

// The longest match, then an exact one, then the first.
static Match best_match(const Stream *stream, Indices origins, uint32_t copy) {
    Match best = {0};
    VEC_EACH (origin, origins) {
        Match match = match_at(stream, *origin, copy);
        if (match.length > best.length ||
            (match.length == best.length && match.is_renamed < best.is_renamed))
            best = match;
    }
    return best;
}

static void find_matches(Stream *stream, uint32_t least) {
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    uint32_t free_from = 0;
    for (uint32_t at = 0; at < stream->cells.count; at++) {
        const Cell *cell = &stream->cells.at[at];
        if (room_at(stream, at) < least || token_is(cell->token, "}") ||
            (at != stream->bodies.at[cell->body].start && !ends_statement(cell - 1)))
            continue;
        uint64_t hash = 0;
        for (uint32_t i = 0; i < MIN(least, MOST_HASHED); i++)
            hash = (hash + value_in_run(cell + i, i)) * 0x9e3779b97f4a7c15;
        void *key = GUINT_TO_POINTER((guint)(hash >> 32));
        Indices *earlier = g_hash_table_lookup(origins, key);
        if (!earlier)
            g_hash_table_insert(origins, key, earlier = ARENA_NEW(&stream->arena, Indices, 1));
        Match match = at >= free_from ? best_match(stream, *earlier, at) : (Match){0};
        if (match.length >= least)
            free_from = at + match.length;
        if (match.length >= least && quality_checks(stream->quality, aspect_of(match)) &&
            lines_of(stream, at, match.length) >= LEAST_LINES && is_varied(stream, match, least))
            VEC_PUSH(&stream->arena, stream->matches, match);
        if (earlier->count < MOST_CANDIDATES)
            VEC_PUSH(&stream->arena, *earlier, at);
    }
}

static int by_origin(const void *left, const void *right) {
    const Match *a = left, *b = right;
    const uint32_t x[] = {a->origin, a->length, a->is_renamed, a->copy};
    const uint32_t y[] = {b->origin, b->length, b->is_renamed, b->copy};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(x) && x[i] == y[i])
        i++;
    return (x[i] > y[i]) - (x[i] < y[i]);
}

static Place place_of_run(const Stream *stream, uint32_t start, uint32_t length) {
    const Cell *cell = &stream->cells.at[start];
    const Body *body = &stream->bodies.at[cell->body];
    Quality *quality = stream->quality;
    Place place =
        place_in(quality, body->function->file, cell->token->offset, body->function->title);
    place.note = arena_printf(&quality->arena, "%s %s, to line %u",
                              length == body->end - body->start ? "all of" : "part of",
                              body->function->title, cell[length - 1].token->line);
    return place;
}

// The names of the copies' files and functions, which outlast edits inside them and moves.
static const char *identity_of(Places places, Arena *arena) {
    const char **names = ARENA_NEW(arena, const char *, places.count + 1);
    for (uint32_t i = 0; i < places.count; i++) {
        g_autofree char *file = g_path_get_basename(places.at[i].file);
        names[i] = arena_printf(arena, "%s/%s", file, places.at[i].function);
    }
    qsort(names, places.count, sizeof *names, words_compare);
    g_autofree char *joined = g_strjoinv("/", (char **)names);
    return arena_printf(arena, "%s", joined);
}

// The first copy is the main place, since what comes later is more often the newer.
static void report(Stream *stream, const Match *matches, uint32_t count) {
    Arena *arena = &stream->quality->arena;
    uint32_t length = matches->length, lines = lines_of(stream, matches->copy, length);
    Places places = {0};
    for (uint32_t i = 0; i <= count; i++)
        VEC_PUSH(arena, places,
                 place_of_run(stream, i == 1 ? matches->origin : matches[i - !!i].copy, length));
    const char *message =
        arena_printf(arena, "%u lines (%u tokens) are written %u times%s", lines, length, count + 1,
                     matches->is_renamed ? ", with other names or values" : "");
    Verdict *verdict = verdict_add(stream->quality, aspect_of(*matches), places.at[0], message, "");
    verdict->finding.fingerprint = finding_fingerprint(
        arena, verdict->finding.rule, (const char *[]){identity_of(places, &stream->arena), NULL});
    verdict->finding.locations = places;
    verdict->value = length;
    verdict->lines = lines;
    verdict->weight = (uint64_t)length * count;
}

void clones_find(Quality *quality) {
    Stream stream = {.quality = quality};
    fill(&stream);
    find_matches(&stream, quality->options.limits[ASPECT_EXACT_CLONE]);
    VEC_SORT(stream.matches, by_origin);
    for (uint32_t first = 0, end = 0; first < stream.matches.count; first = end) {
        while (end < stream.matches.count &&
               !memcmp(&stream.matches.at[first], &stream.matches.at[end], offsetof(Match, copy)))
            end++;
        report(&stream, &stream.matches.at[first], end - first);
    }
    arena_free(&stream.arena);
}
