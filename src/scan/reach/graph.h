// Who can set off whom, in one build. A node is a function, a piece of data, the changing of that
// data, a global name, or a zone: the part of a function that lies behind the same guards.
//
//     static int tracing;                 main -> zone -> dump
//     int main(void) {                         ^ needs the guard's node
//         if (tracing)                    "tracing changes" -> the guard's node
//             dump();
//     }
//
// Grades spread from the root in four rounds, each of which lets more edges pass. A node keeps the
// grade of the round that first reached it, and the edge that it came by.
#pragma once

#include "scan/reach/reach.h"

typedef enum {
    GRADE_SURE,     // production code leads to it
    GRADE_DOUBTFUL, // something that the scan can't see may
    GRADE_TEST,
    GRADE_SHUT, // only a guard that never opens
    GRADE_NONE
} Grade;

typedef enum {
    EDGE_PLAIN, // no step in a chain; a note says why it waits for its round
    EDGE_ENTERS,
    EDGE_CALLS,
    EDGE_HANDS, // to the function that the note names
    EDGE_TAKES,
    EDGE_HOLDS,
    EDGE_GUARD // the note names what it tests
} EdgeKind;

// Node 0 is the root, and edge 0 is none.
typedef struct {
    uint32_t from, to, next;
    uint32_t needs; // another node that must be reached too, or 0
    Grade least;    // the first round in which it passes
    EdgeKind kind;
    uint64_t site;
    const char *note;
} Edge;

typedef struct {
    uint32_t node; // two, as for an entity
    VEC(const Entity *) definitions;
    bool is_promised; // one of the project's own files declares it
} Name;

typedef struct {
    const Entity *entity; // NULL for a name, a guard and the like
    Name *name;           // that binds the entity, once it has been looked up
    uint32_t edges, arrival;
    uint32_t named_by; // the last node that got a plain use of it, to spare repeats
    Grade grade;
} Node;

typedef struct {
    uint32_t node;
    const char *doubt; // the unknown guard that the block lies behind, or NULL
} Zone;

typedef struct {
    const Routine *routine;
    uint32_t node; // 0 for the C library's own code
    const char *file;
    uint32_t line;
    Zone *zones;    // by block; NULL if it has no guards
    IrRef *stores;  // by scalar, once asked for: what its only store puts there, or 0
    bool is_test;   // it is written in test code
    bool is_opaque; // it may run in ways that its IR does not show
} Member;

typedef struct {
    const Unit *unit;
    uint32_t first; // two nodes for each entity and then each section: its use, and its change
    uint32_t whole; // leads to all of those
    Member *members;
    bool is_test;
    bool is_exact; // all that it refers to is known, so what is not reached does not run
} Part;

// What is known of the build beyond its units.
typedef struct {
    const BuildManifest *manifest; // or NULL
    const Scan *binaries;          // whose linked files corroborate, or NULL
    const char *gap;               // why units may be missing, or NULL
    GHashTable *matched;           // gets each of the manifest's entry points that names something
    bool is_source;
} Setting;

typedef struct {
    Setting setting;
    VEC(Part) parts;
    VEC(Node) nodes;
    VEC(Edge) edges;
    VEC(Name *) defined;
    GHashTable *names, *parts_by_unit;
    GHashTable *members; // by name; made when first asked for
    TypeTable *types;
    char *roots[2];   // the folders that paths of test code may start from
    uint32_t outside; // code that was not scanned, which may use any global name
    Arena arena;
} Graph;

// graph.c. It takes the scan's source units, or else its binaries.
Graph *graph_new(const Scan *scan, Setting setting);
void graph_free(Graph *g);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)
uint32_t graph_add_node(Graph *g, const Entity *entity);
void graph_add_edge(Graph *g, Edge edge);
// The node of this very entity, and that of whatever a linker may bind it to.
uint32_t graph_own_node(const Graph *g, const Entity *entity, bool changes);
uint32_t graph_bound_node(Graph *g, const Entity *entity, bool changes);
// NULL unless the entity is bound by its name.
Name *graph_name(Graph *g, const Entity *entity);
// Whether no unit defines it, and it is not the C library's or the linker's.
bool graph_is_missing(Graph *g, const Entity *entity);
// Whether it is a variable with a section to itself, so that no other's address leads to it.
bool entity_stands_alone(const Entity *entity);

static inline Part *graph_part(const Graph *g, const Unit *unit) {
    return g_hash_table_lookup(g->parts_by_unit, unit);
}

static inline Member *graph_member(const Graph *g, const Routine *routine) {
    return &graph_part(g, routine->unit)->members[routine - routine->unit->routines.at];
}

static inline uint64_t site_of_node(const IrFunc *f, IrRef ref) {
    return f->address + (uint64_t)(int64_t)f->sites[ref];
}

// guards.c
void graph_divide(Graph *g, Member *member);
// entries.c
void graph_find_tests(Graph *g);
bool graph_is_test(const Graph *g, const char *path);
void graph_add_entries(Graph *g);

// explain.c
typedef struct {
    uint32_t node; // 0 if the build has no such code
    Grade grade;
    const char *doubt; // as in a Zone, if that is why the grade is doubtful
} Standing;

// The best of all code at that line of that function; with no line, of the function itself.
Standing graph_standing(Graph *g, const Place *place);
// The best of the copies that units have of the function.
Standing graph_function_standing(Graph *g, const Member *member);
// Sets the reason, the chain and the guard, with their text in `arena`.
void graph_explain(const Graph *g, Standing standing, Reach *reach, Arena *arena);
// As people know it, in `arena`.
const char *entity_title(const Entity *entity, Arena *arena);
