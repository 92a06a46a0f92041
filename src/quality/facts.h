// What a worker learns from one unit, and how that travels. A worker gets a request on its standard
// input, and answers on the same socket; each message is its size and then its bytes.
#pragma once

#include "base/arena.h"

#include <glib.h>

enum { NO_FILE = UINT32_MAX };

// A byte of one of the files.
typedef struct {
    uint32_t file, offset;
} Spot;

// Texts are offsets into Facts.text.
typedef struct {
    uint32_t path; // real and absolute
    uint32_t is_system;
    uint32_t include; // such as "<stdio.h>", where our own code includes a library's header; or 0
} FileFact;

enum {
    TRAIT_KEPT = 1, // called in ways that leave no mention: a constructor, an attribute, a macro
    TRAIT_INTERNAL = 2, // only its own unit can name it
    TRAIT_PRIVATE = 4,
    TRAIT_OPEN = 8, // a library's template could find it by its name
    TRAIT_MAIN = 16,
};

// A declaration of a function. Its symbol is the same in every unit, and 0 if a library declares
// it.
typedef struct {
    uint64_t symbol;
    Spot name, owner;   // the latter is the name of its class
    uint32_t body, end; // 0 unless its body is written there
    uint32_t title;     // with its classes and namespaces
    uint32_t word;      // the hash of its bare name
    uint32_t traits, is_definition;
    uint32_t parameters, complexity, nesting, deepest;
} FunctionFact;

// The user is 0 for code that is in no function.
typedef struct {
    uint64_t user, used;
} UseFact;

enum { MOVE_AGAIN = 1, MOVE_IN_LOOP = 2, MOVE_UNORDERED = 4 };

typedef struct {
    Spot move, use;
    uint32_t variable, function, traits;
} MoveFact;

typedef struct {
    VEC(char) text; // starts with the empty text, once any is added
    VEC(FileFact) files;
    VEC(FunctionFact) functions;
    VEC(UseFact) uses;
    VEC(Spot) resolved; // names whose meaning the compiler knows
    VEC(MoveFact) moves;
    uint32_t error; // the first one, or 0
} Facts;

uint32_t facts_add_text(Facts *facts, const char *text, Arena *arena);
static inline const char *facts_text(const Facts *facts, uint32_t text) {
    return text < facts->text.count ? facts->text.at + text : "";
}
void facts_write(const Facts *facts, GByteArray *out);
// False unless the bytes are whole, and every spot is in a listed file or in NO_FILE.
bool facts_read(Facts *facts, const uint8_t *bytes, size_t size, Arena *arena);

// A request is words that each end with a zero byte: these, and then clang's arguments. With an
// output, the file is precompiled to there, and the answer only lists what it includes.
enum { REQUEST_FOLDER, REQUEST_SECONDS, REQUEST_FILE, REQUEST_OUTPUT, REQUEST_ARGUMENTS };

bool message_send(int socket, const GByteArray *message);
bool message_receive(int socket, GByteArray *message);

static inline uint32_t word_hash(const char *text, size_t length) {
    uint32_t hash = 2166136261U;
    while (length--)
        hash = (hash ^ (uint8_t)*text++) * 16777619U;
    return hash;
}

static inline bool is_word_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte & 0x80;
}
