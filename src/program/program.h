// The functions of an image, their blocks, and who calls whom. Read-only once discovered.
#pragma once

#include "arch/arch.h"
#include "types/library.h"

typedef enum {
    EXIT_NEXT,   // falls or jumps into successor 0
    EXIT_BRANCH, // successor 0 if taken, else successor 1; they differ
    EXIT_TABLE,  // an indirect jump within the function
    EXIT_RETURN,
    EXIT_TAIL_CALL, // to `target`, or indirect if that is 0
    EXIT_NO_RETURN, // the last instruction is a call that does not come back
    EXIT_TRAP,
} BlockExit;

typedef struct {
    uint64_t address; // of entry 0, or 0 if the jump takes its target from no one table
    uint8_t entry_size;
    Indices entries; // for each entry, an index into the block's successors; none if address is 0
} JumpTable;

// Calls that return do not end blocks. A block may be empty: a conditional tail call branches to
// an empty EXIT_TAIL_CALL block, and a way that the compiler knew to be impossible leads to an
// empty EXIT_TRAP block. An empty block's address is the one that leads to it.
typedef struct {
    uint64_t address;
    uint32_t size;
    BlockExit exit;
    uint8_t context;    // of its first instruction: see arch_within
    Indices successors; // each once
    uint64_t target;    // of a tail call or a call that does not return, resolved; else 0
    const JumpTable *table;
} CodeBlock;

// Compilers call some small functions by rules of their own, so a call of one is no call in C.
typedef enum {
    HELPER_NONE,
    HELPER_PROBE,      // touches the pages of a large frame, and changes nothing
    HELPER_ALLOCATES,  // the same, and takes the first result register off the stack pointer
    HELPER_CHECK,      // of a stack cookie or a call's target: it changes nothing, or never returns
    HELPER_DISPATCH,   // jumps to the address in the first result register
    HELPER_INLINE,     // one straight block that works on its caller's frame or registers
    HELPER_ARITHMETIC, // one operation: see arithmetic.h
} Helper;

// An address that an instruction names only together with earlier ones.
typedef struct {
    uint64_t address; // of the instruction
    Reference reference;
    bool is_target; // of an indirect call or jump
} BuiltReference;

typedef struct {
    uint64_t address;
    uint64_t size;               // the bytes of its blocks, cold parts included
    const char *name;            // a C identifier, unique in the program: its own, or fn_ADDRESS
    const ImageSymbol *symbol;   // NULL if it has none
    VEC(CodeBlock) blocks;       // all reachable from the entry, which is first; then by address
    Indices callees, callers;    // direct and tail calls, as sorted indices of functions
    RegisterSet writes;          // by its own instructions
    RegisterSet clobbers;        // what a call of it may change, its callees included
    uint16_t pops;               // bytes of arguments that it takes off the stack
    const LibraryEntry *library; // what it was recognised as, or NULL
    const char *failure;         // why its code could not be followed, or NULL
    VEC(BuiltReference) built;   // sorted
    Helper helper;
    const struct Arithmetic *arithmetic; // of a HELPER_ARITHMETIC
    bool exported, address_taken, no_return;
    bool is_main, is_constructor, is_destructor;
    bool is_library; // recognised as library code
    bool is_runtime; // the C runtime's start-up code, which the compiler will supply again
    bool is_skipped; // by program_discover_near, so only its name and its extent are known
} Function;

// Its code only chooses, as the program loads, what calls of its address will run.
static inline bool function_is_resolver(const Function *function) {
    return function->symbol && function->symbol->resolver;
}

typedef struct {
    uint64_t address, size;
} ByteRange;

typedef struct {
    uint64_t address, target;
} Stub;

// The addresses that instructions name.
typedef struct {
    Addresses all;    // sorted, as each of the others is
    Addresses *taken; // by function: those that it may go on to compute with
    Arena arena;
} Named;

typedef struct Known Known;

typedef struct {
    const Image *image;
    const Arch *arch;
    TypeTable *types;
    Known *known;            // from debug data and the user, or NULL; see known/known.h
    Named *named;            // not complete until program_named is called
    VEC(Function) functions; // sorted by address; stubs are not among them
    VEC(ByteRange) tables;   // sorted: the jump tables whose every use is a switch
    VEC(Stub) stubs;         // sorted
    Arena arena;
    VEC(Arena) worker_arenas;
} Program;

Program *program_discover(const Image *image, unsigned jobs);
// The same, but of the functions that have extents, only those that hold these addresses and those
// that bear on them are traced. The processor must have `skim`.
Program *program_discover_near(const Image *image, unsigned jobs, const Addresses *wanted);
void program_free(Program *program);

// The first call reads all of the code, and no other may run beside it.
const Named *program_named(const Program *program);
// The function that starts at `address`, or NULL.
const Function *program_function_at(const Program *program, uint64_t address);
bool function_holds(const Function *function, uint64_t address);
// Whether an indirect jump within a function may go to `address`. Cold parts are not searched.
bool program_is_label(const Program *program, uint64_t address);
// Where a call of `address` arrives: past a stub, at an import or a function; else `address`.
uint64_t program_resolve(const Program *program, uint64_t address);
// Where a call or jump arrives, if it is direct or reads a constant slot; else 0.
uint64_t program_target(const Program *program, const Instruction *instruction);
// Decodes one of the function's instructions, with the reference or target that was built for it.
bool program_decode(const Program *program, const Function *function, uint64_t address,
                    Instruction *instruction);
// The bytes of arguments that a library function takes off the stack, or -1 if that is not known.
int program_import_pops(const Program *program, uint64_t address);
