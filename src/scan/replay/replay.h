// assay-replay: runs a witness on the machine code in Unicorn, and says what went wrong. It is a
// program of its own, since Unicorn is slow to load, may abort, and is under the GPL.
//
// It shares the table of library functions with the engine, and nothing else: not the lifters, the
// IR or the symbolic models. Nothing that the code asks of the system is done.
#pragma once

#include "report/fields.h"
#include "scan/library/behaviour.h"

#include <unicorn/unicorn.h>

enum { HEAP_START = 0x50000000, HEAP_SIZE = 64 << 20, STACK_SIZE = 8 << 20, RED_ZONE = 64 };

typedef struct {
    uint64_t address, size;
    Family family;
    bool is_freed, is_owned; // the program has to free it
} Block;

typedef struct {
    ImageMachine machine;
    bool is_windows;
    uc_arch arch;
    uc_mode mode;
    int pc, stack, link, result, thread; // 0 where it has none
    uint8_t home, count; // bytes before the arguments on the stack, and those in registers
    int arguments[8];
} Processor;

typedef struct {
    uc_engine *uc;
    const Image *image;
    const Processor *processor;
    const json_t *request;
    Rule rule;
    unsigned word;
    Addresses faults, owners; // the instructions that the finding names, and its buffer's functions
    uint64_t site;            // the program's instruction in hand
    uint64_t start, end;      // of the finding's buffer, once it exists
    uint64_t stack_pointer;
    uint8_t *written; // by byte of the heap and then the stack
    VEC(Block) blocks;
    uint64_t used;
    uint32_t allocations, next_input;
    uint64_t next_token;
    bool reached, triggered, detected, is_over, has_bad_index;
    const char *note;
    Arena arena;
} Replay;

// machine.c
// Notes a fault of this rule, which was seen without the finding's help if `is_detected`.
void replay_fault(Replay *r, Rule rule, bool is_detected, const char *what);
void replay_stop(Replay *r, const char *why);
uint64_t replay_register(const Replay *r, int id);
uint64_t replay_argument(Replay *r, unsigned index);
// These are checked as the program's own accesses are. A failed read gives 0.
uint64_t replay_load(Replay *r, uint64_t address, unsigned size);
void replay_store(Replay *r, uint64_t address, uint64_t value, unsigned size);
// Returns 0 if there is no room.
uint64_t replay_allocate(Replay *r, uint64_t size, Family family, bool is_owned);
void replay_release(Replay *r, uint64_t address, Family family);
Block *replay_block(Replay *r, uint64_t address);
// A copy of the text in the machine's memory.
uint64_t replay_text(Replay *r, const GString *text);
void replay_run(Replay *r);

// calls.c
uint64_t replay_call(Replay *r, const char *name);
// What a source gives, as the characters that a program would read.
GString *input_text(const json_t *input);
