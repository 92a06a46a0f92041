// The state of discovery. Private to this folder; docs/discovery.md tells how it works.
//
// Discovery goes in rounds. Each traces the stale routines in parallel, against facts that stay
// fixed for the round; the facts then grow on one thread, which makes other routines stale.
#pragma once

#include "base/sorted.h"
#include "program/program.h"

// Why an address is thought to start a function.
enum {
    EVIDENCE_DECLARED = 1 << 0, // by a symbol, a constructor list or the like
    EVIDENCE_CALLED = 1 << 1,
    EVIDENCE_TAKEN = 1 << 2,
    EVIDENCE_LAYOUT = 1 << 3, // an unwind range or a gap, which may also hold a cold part
    EVIDENCE_JUMPED = 1 << 4,
    EVIDENCE_SURE = EVIDENCE_DECLARED | EVIDENCE_CALLED,
};

typedef enum { EDGE_FALL, EDGE_JUMP, EDGE_BRANCH, EDGE_ENTRY, EDGE_CALL } EdgeKind;

typedef struct Routine Routine;

// A call or tail call.
typedef struct {
    uint64_t target; // 0 if it is indirect
    Routine *callee; // see transfer_callee
    uint32_t block;
    EdgeKind kind;
    bool keeps_frame;  // it jumps, with its frame still there, to a start that a gap gave
    uint64_t built_at; // its address, if earlier instructions built its target
} Transfer;

// A function, as far as it is known.
struct Routine {
    Function function;
    unsigned evidence;
    uint32_t index; // among the starts
    bool stale, dropped;
    bool is_awake; // see focus.c
    // Its home runs from its address to `end`: that of its extent if `bounded`, else the next
    // start. Its code there ends at `reach`.
    bool bounded;
    uint64_t end, reach;
    bool has_indirect_jumps, has_bad_bytes;
    bool keeps_tables; // its tables hold labels that it also uses as values
    bool unbalanced;   // it returns with another stack than it got; tested in gaps only
    bool has_returns, names_addresses, names_anchor;
    bool calls_from_own_frame; // it saves the link register at home, and later returns
    bool uses_depth;           // its trace asked how deep the stack was
    bool examined;             // since it was last traced
    bool moves_stack;          // it has just been found to, so its callers may be wrong
    bool rechecked;            // for that reason, which happens once
    // A computed jump may go to any label that it names. Those that several instructions build are
    // found after a trace, so it is traced again while they grow.
    bool seeks_labels;
    Addresses built;
    uint16_t own_pops;
    Helper own_helper;
    VEC(ByteRange) data;     // the literals that it reads, and its tables, where they lie in code
    VEC(Transfer) transfers; // by block
    VEC(ByteRange) tables;
    Addresses taken;     // the code addresses that it names
    Addresses proposals; // unknown code that it jumps to with its frame gone
};

static inline bool routine_is_away(const Routine *routine, uint64_t address) {
    return address < routine->function.address || address >= routine->end;
}

typedef struct {
    uint64_t address;
    Routine *routine;
} Start;

// Code that unwind data or a symbol marks as belonging together. Extents do not overlap.
typedef struct {
    uint64_t address, end;
    bool is_part; // surely a cold part
} Extent;

typedef struct {
    uint64_t address;
    unsigned evidence;
} Candidate;

// A pointer in data that leads to code.
typedef struct {
    uint64_t address, target;
} CodePointer;

typedef struct {
    Arena notes;  // lives as long as discovery
    Arena values; // lives for one evaluation
} Worker;

typedef struct Focus Focus;

typedef struct {
    Program *program;
    const Image *image;
    const Arch *arch;
    unsigned jobs;
    Worker *workers;
    Focus *focus; // NULL if every routine is traced
    Arena arena;
    // All sorted by address.
    VEC(Start) starts;
    VEC(Extent) extents;
    Addresses table_starts;
    VEC(CodePointer) code_pointers;
    Addresses dropped;         // what proved to be no function
    Addresses fatal_imports;   // they never return
    Addresses exiting_imports; // they return only if their first argument is 0

    uint8_t alignment;             // that compilers give to functions
    RegisterSet scratch_registers; // that a stub may change
    bool has_stub_section;         // for its imports
    VEC(Stub) new_stubs;
    VEC(ByteRange) stub_code;  // of those that lie among the functions
    VEC(Candidate) candidates; // starts for the next round
    Addresses fresh;           // starts that older traces may have run over
    bool has_dropped;          // routines that map_commit has yet to remove
    bool has_main;
    uint64_t main, win_main, libc_init, libc_fini;
} Discovery;

// An address of code keeps its mode bit, and so does the end of a stretch of code.
static inline uint64_t map_byte(const Discovery *d, uint64_t address) {
    return address & ~(uint64_t)d->image->mode_bit;
}

// An address just before `end`, in the same mode.
static inline uint64_t map_before(const Discovery *d, uint64_t end) {
    return end - 1 - d->image->mode_bit;
}

static inline bool map_is_aligned(const Discovery *d, uint64_t address) {
    return map_byte(d, address) % d->alignment == 0;
}

// map.c: what lies where.
void map_code(Discovery *d);
bool map_is_code(const Discovery *d, uint64_t address);
// Whether an address in a code section is data, by the file's word or by its looks.
bool map_is_data(const Discovery *d, uint64_t address);
const Extent *map_extent(const Discovery *d, uint64_t address);
// The first address above `address` at which a function or an extent starts, or its section ends.
uint64_t map_next_boundary(const Discovery *d, uint64_t address);
Routine *map_routine_at(const Discovery *d, uint64_t address);
// The routine whose own code lies on both sides of `address`, or NULL.
Routine *map_routine_around(const Discovery *d, uint64_t address);
// Notes evidence for a start. A new one is known from the next map_commit.
void map_propose(Discovery *d, uint64_t address, unsigned evidence);
// Applies the proposals and removes dropped routines. True if there are new starts.
bool map_commit(Discovery *d);
// NULL for an import, or for code that is chosen at run time.
Routine *transfer_callee(const Discovery *d, Transfer *transfer);

// focus.c: skips all but the wanted routines; then wakes more, until it returns false.
void focus_start(Discovery *d, const Addresses *wanted);
bool focus_widen(Discovery *d);
// Once tracing is done: adds what skipped code names, near the data that the wanted routines do.
void focus_note_data(Discovery *d);

// stubs.c: finds those in their own sections; later, tries each start that is proposed.
void stubs_find(Discovery *d);
bool stubs_claim(Discovery *d, uint64_t address);
// Makes the claimed ones known. True if there were any.
bool stubs_commit(Discovery *d);

// references.c: fills `function.built`, and adds to `taken`.
void references_build(const Discovery *d, Routine *routine, Arena *blocks, Arena *notes,
                      Arena *scratch);

// literals.c: whether the instruction pushes the link register, as a function's first often does.
bool literals_saves_link(const Discovery *d, uint64_t address, Arena *values);

// helpers.c
Helper helpers_classify(const Discovery *d, const Routine *routine, Arena *scratch);
// Leaves a helper that is lifted in place with one block: the way on which its check passes.
void helpers_straighten(Function *function);
// Outlined functions lie together, and some only seem to keep the convention: their callers read
// what they leave in scratch registers.
void helpers_spread(const Discovery *d);

// trace.c: follows the routine's code, and replaces what was known of it.
void routine_trace(const Discovery *d, Routine *routine, Arena *blocks, Arena *notes,
                   Arena *scratch, Arena *values);

// Each of these revises the facts, and returns whether there is more to trace.
bool no_return_update(Discovery *d);
bool examine_routines(Discovery *d);
bool starts_recheck(Discovery *d);
bool starts_add_jumped(Discovery *d);
bool gaps_fill(Discovery *d);
bool starts_add_taken(Discovery *d);
// It also brings `address_taken` and the program's list of tables up to date.
bool starts_drop_parts(Discovery *d);

Addresses starts_list_taken(Discovery *d, Arena *arena);
bool starts_strays(const Discovery *d, const Routine *routine);
void starts_propose_taken(Discovery *d, const Routine *routine);
void no_return_find_imports(Discovery *d);

// runtime.c: proposes `main`; later, tells the start-up code from the user's.
void runtime_find_main(Discovery *d);
void runtime_mark(Discovery *d);

// functions.c: makes the program's functions from the routines; last, names them.
void functions_publish(Discovery *d);
void functions_name(Discovery *d);

// arithmetic.c: marks the functions that are HELPER_ARITHMETIC.
void arithmetic_find(Discovery *d);
