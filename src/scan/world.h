// The program under scan: units of machine code as IR, joined by their symbols as a linker would.
// A unit is one binary, or the object of one source file. All is read-only while paths are
// explored, apart from the summary of the routine in hand.
#pragma once

#include "ir/ir.h"
#include "program/program.h"
#include "scan/endings.h"

typedef struct Unit Unit;
typedef struct Routine Routine;
typedef struct Entity Entity;
typedef struct Behaviour Behaviour;

typedef struct {
    int64_t start, end;
} Stretch;

// What managed/adapt.c has found of a function of Rust or Swift.
typedef struct {
    uint16_t model;               // 1 + its row in its language's table, or 0
    uint16_t result_size;         // if it is described
    uint8_t password, key, nonce; // 1 + the register that it takes each in, or 0
    uint8_t weakness;             // the broken algorithm that it starts, or 0
    bool is_described;            // by debug data
    bool only_reads;              // through its parameters
    bool calls_back;              // it is the library's, and runs the program's own code
    bool is_standard;             // it is part of the language's own library
} CalleeFacts;

typedef enum { ENTITY_ROUTINE, ENTITY_IMPORT, ENTITY_VARIABLE, ENTITY_SECTION } EntityKind;

// What an address of a unit stands for.
struct Entity {
    uint64_t address, size;
    EntityKind kind;
    const char *name; // hostile text; NULL for a section
    const Unit *unit;
    Entity *meant; // itself, or the definition that it stands for
    Entity *home;  // whose bytes it is part of: itself, or its section in a linked file
    Routine *routine;
    const Behaviour *behaviour;      // of a library function
    const LibraryEntry *declaration; // likewise
    VEC(Stretch) changes;            // of a home: the bytes that may ever be written
    bool is_constant, is_exported, is_weak;
    bool never_returns;  // as some unit's debug data declares it
    uint64_t id, digest; // for the index, or 0
    CalleeFacts callee;
};

// A slot of the frame that only loads and stores of the whole of it reach.
typedef struct {
    const char *name; // or NULL
    bool is_declared; // as a number or a pointer, so that any load of it is a use
} Scalar;

// A slot that stays in memory and is used as a variable is, so no array is meant to reach it.
typedef struct {
    int64_t start;
    uint8_t size;
    bool is_evident; // it counts, or is part of an address
    bool points_to_frame;
} Neighbour;

// Memory of the frame that a pointer is meant for. Offsets are from the stack pointer at entry.
typedef struct {
    int64_t start, end;
    int64_t slack; // how far below `start` a right access may begin
    uint32_t home; // the region whose bytes it shares; often itself
    const char *name;
    bool is_declared;     // its size is exact
    bool is_bounded;      // no right access passes its end
    VEC(Stretch) members; // of a struct: its arrays of characters, from its start
} Region;

typedef struct {
    uint32_t offset;
    uint8_t reg, size; // as in Location
    bool is_float;
    bool is_bytes; // a parameter that is declared as a pointer to constant bytes
    IrRef node;    // that holds a call's result, or 0
} Passing;
typedef VEC(Passing) Passings;

typedef struct {
    const Entity *target; // NULL if it is computed
    Passings arguments, results;
} Call;

typedef enum {
    CHECK_OTHER,
    CHECK_ADD,
    CHECK_SUBTRACT,
    CHECK_MULTIPLY,
    CHECK_NEGATE,
    CHECK_DIVIDE,
    CHECK_SHIFT,
    CHECK_INDEX
} CheckKind;

// A call of a sanitizer's handler, which a compiler put where the source's operation would fail.
typedef struct {
    CheckKind kind;
    IrRef call;
    IrRef access; // the load or store that an index is for, or 0
    uint8_t size; // of the operands
    bool is_signed;
    uint64_t count;   // of the array's elements, or 0
    const char *type; // as the compiler spells it
} Check;

// Why Rust or Swift stops the program. An index into an unsafe buffer is checked only for
// debugging.
typedef enum {
    TRAP_NONE,
    TRAP_OTHER,
    TRAP_INDEX,
    TRAP_DEBUG_INDEX,
    TRAP_UNWRAP,
    TRAP_OVERFLOW,
    TRAP_DIVISION
} Trap;

typedef struct {
    uint32_t loop;  // 1 + the header of its innermost loop, or 0
    uint32_t outer; // of a header: the same for the loop around its own
    uint32_t check; // 1 + the Check, if the block does nothing else
    Trap trap;      // that the block leads straight to
    uint64_t live;  // the scalars that may be read from here on; the last bit stands for the rest
} BlockFacts;

enum { EFFECT_WRITES = 1, EFFECT_HEAP = 2, EFFECT_INPUT = 4, EFFECT_READS_GLOBALS = 8 };

// What callers need of a routine when they do not follow it. It holds no pointer into the world.
typedef struct {
    // From its instructions and those of its callees.
    uint32_t size, weight; // its own steps, and those with every call followed
    uint8_t effects;
    // From its paths, if the budget covered them. Masks have a bit for each parameter.
    bool is_explored, never_returns;
    bool writes_elsewhere; // than where its parameters lead
    uint32_t touches;      // writes, frees, keeps or returns what it leads to
    uint32_t frees, needs; // on every path, it frees it; and goes through it untested
    bool has_range;
    int64_t low, high;    // of its result
    uint8_t allocates;    // 1 + the Family of the new block that it returns, or 0
    VEC(uint64_t) faults; // the keys of those that it has by itself
    uint64_t digest;      // of what its paths gave, for the index
} Summary;

// A node's note is 1 + an index: into `calls` for a call, `scalars` for a load or store,
// and `regions` for a FRAME. With NOTE_CHECKED, a load or store is some Check's access.
// With NOTE_UNSAFE, a node is on a line of unsafe Rust.
enum { NOTE_CHECKED = 1U << 31, NOTE_UNSAFE = 1U << 30 };

struct Routine {
    const Unit *unit;
    const IrFunc *f; // NULL if it could not be lifted
    const char *failure;
    const char *name; // for people
    uint64_t address;
    uint32_t index, wave; // in the world; its callees have earlier waves, unless they call it back
    // Keys are made of the id, which outlasts edits. It is 0 unless the world uses the routine.
    uint64_t id, digest; // the latter for the index
    uint32_t *notes;
    BlockFacts *blocks;
    VEC(Scalar) scalars;
    VEC(Region) regions;
    VEC(Neighbour) neighbours; // sorted
    VEC(Call) calls;
    VEC(Check) checks;
    Passings parameters, results;
    bool is_main, is_variadic;
    bool is_plain;     // unoptimised, so its frame shows the source's variables
    bool is_foreign;   // the system's code, from a header or a library, and not the program's own
    bool is_opaque;    // and is of Rust or Swift, and too intricate to follow
    bool is_weak_code; // it is itself part of a broken algorithm
    bool has_name;
    bool is_called; // or its address is taken, within the world
    Summary summary;
};

typedef struct {
    uint64_t address;
    const char *file; // NULL where a run of code ends
    uint32_t line, column;
} LineRow;

// What a routine's machine code refers to and its IR does not, and other facts for reach/.
typedef enum {
    MENTION_FOLDED,    // in code that the IR has
    MENTION_CUT,       // in code that the IR proved never runs
    MENTION_HANDLER,   // in code that no branch leads to, as a handler of exceptions
    MENTION_CLEANS_UP, // no target: it has such code, which only passes exceptions on
    MENTION_RESUMES,   // no target: it has such code, which may lead back into the rest
    MENTION_PROMISED,  // no routine: one of the project's own files declares this import
} MentionKind;

typedef struct {
    uint64_t target, site;
    uint32_t routine; // of the unit's
    MentionKind kind;
} Mention;

struct Unit {
    const char *path; // of the source file or the binary
    Image *image;
    Program *program; // NULL once a source's unit is loaded
    Language language;
    bool is_source;
    bool is_excerpt;                // most of its routines were left unread
    bool has_checks;                // a sanitizer marked its signed arithmetic
    uint8_t wide;                   // the size of wchar_t
    VEC(Entity) entities, sections; // sorted
    VEC(Routine) routines;
    VEC(LineRow) lines; // sorted
    Addresses endings;  // the imports that never return
    uint64_t key;       // in the index
    VEC(Mention) mentions;
    VEC(Arena) arenas;
    Arena arena;
};

typedef struct {
    VEC(Unit *) units;
    VEC(Routine *) routines; // by wave
    TypeTable *types;
    bool has_constructors;
    Arena arena;
} World;

// unit.c. The unit takes the image. NULL if Assay does not read its code. If there are
// functions in `near`, only they and those nearest them are read.
Unit *unit_load(Image *image, const char *path, bool is_source, Addresses near, unsigned jobs,
                GError **error);
void unit_unload(Unit *unit);
// What a pointer to `address` is meant for, before linking; or NULL.
Entity *unit_entity(const Unit *unit, uint64_t address);
// lines.c
void unit_read_lines(Unit *unit);
const LineRow *unit_line(const Unit *unit, uint64_t address);
bool path_is_system(const char *file);

// link.c. The world does not own its units.
void world_link(World *world);
void world_clear(World *world);
// Whether the bytes at this offset of a home keep the values that the file gives them.
bool entity_is_fixed(const Entity *home, int64_t offset, uint64_t size);

static inline bool routine_loop_holds(const Routine *routine, uint32_t header, uint32_t block) {
    uint32_t loop = routine->blocks[block].loop;
    while (loop > header + 1)
        loop = routine->blocks[loop - 1].outer;
    return loop == header + 1;
}

static inline uint32_t routine_note(const Routine *routine, IrRef ref) {
    return routine->notes[ref] & ~(NOTE_CHECKED | NOTE_UNSAFE);
}

static inline uint64_t scalar_bit(uint32_t index) {
    return (uint64_t)1 << MIN(index, 63);
}
