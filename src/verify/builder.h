// What the steps that make a plan share.
#pragma once

#include "base/scratch.h"
#include "base/tether.h"
#include "emulate/plan.h"
#include "verify/object.h"
#include "verify/verify.h"

// A function that the C defines.
typedef struct {
    const char *name;
    uint32_t routine; // its index, until the routines are sorted
    uint64_t address;
    const Function *original; // or NULL
    const char *wrong_object; // one that it uses, which does not start as the file's does; or NULL
    bool is_external, has_signature;
    const Type *type; // NULL without a signature
} Definition;

typedef struct {
    const Program *program;
    const Target *target;
    const VerifyUnit *unit;
    Plan plan;
    uint64_t next; // the first free address
    VEC(Definition) definitions;
    VEC(const char *) variables; // writable ones of the C's own, apart from tables of pointers
    bool shares_all_data; // the C names data by address, so no symbol says where its objects end
    GHashTable *shapes;   // by type
    TypeTable *types;     // for the C's own
    Arena arena;
} Builder;

// compile.c. The object file, or NULL.
GMappedFile *compile_unit(Builder *b, Verification *result, GError **error);
// link.c
bool link_object(Builder *b, const Object *object, GError **error);
// debug.c. Gives the definitions their variables and signatures.
void debug_read(Builder *b, const Object *object);

// headers.c. Its `path` stays NULL if the folder cannot be made.
void headers_make(Builder *b, Scratch *folder);

// signature.c
void signature_begin(Builder *b);
Signature signature_of(Builder *b, VerifyPrototype prototype);

// plan.c. The file comes first in the address space, and the C after it.
void plan_begin(Builder *b);
uint32_t plan_add_bytes(Builder *b, const void *bytes, size_t size);
uint32_t plan_add_name(Builder *b, const char *name);
// Finds an address for a new region, apart from all others, and adds it.
uint64_t plan_add_region(Builder *b, Region region);
void plan_add_import(Builder *b, const ImageSymbol *symbol, uint64_t address);
// Adds the file, and writes the plan. Returns its descriptor, or -1.
int plan_finish(Builder *b, GError **error);

// process.c
// A file with no name, which holds these bytes; or -1.
int process_file(const void *bytes, size_t size, GError **error);
bool process_write(int file, const void *bytes, size_t size, GError **error);

typedef struct {
    GPid process;
    Tether tether;
    int socket;
    bool running;
} Worker;

// Starts the worker if need be. One that dies costs this report, and the next task starts another.
// False if none can be started.
bool worker_ask(Worker *worker, int plan, Task task, Report *report, GError **error);
// Replaces the report with the one that follows it. False if none does.
bool worker_read_next(Worker *worker, Report *report);
void worker_stop(Worker *worker);
