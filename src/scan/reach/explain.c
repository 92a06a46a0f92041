// Finds the node of a place in the source, and puts the way to it into words.
#include "base/demangle.h"
#include "base/sorted.h"
#include "scan/reach/graph.h"

const char *entity_title(const Entity *entity, Arena *arena) {
    if (entity->routine)
        return arena_printf(arena, "%s", entity->routine->name);
    if (!entity->name)
        return "unnamed data";
    const char *plain = demangle_brief(arena, entity->name);
    // gcc numbers the static variables of functions.
    return plain ? plain
                 : arena_printf(arena, "%.*s", (int)strcspn(entity->name, "."), entity->name);
}

typedef struct Namesake {
    const Member *member;
    const struct Namesake *next;
} Namesake;

static const Namesake *namesakes(Graph *g, const char *name) {
    if (g->members)
        return g_hash_table_lookup(g->members, name);
    g->members = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (part, g->parts) {
        VEC_EACH (routine, part->unit->routines) {
            Namesake one = {graph_member(g, routine),
                            g_hash_table_lookup(g->members, routine->name)};
            if (one.member->node)
                g_hash_table_insert(g->members, (char *)routine->name,
                                    arena_copy(&g->arena, &one, sizeof one));
        }
    }
    return g_hash_table_lookup(g->members, name);
}

static bool is_at(const LineRow *row, const Place *place) {
    return row && row->file && row->line == place->line && g_str_equal(row->file, place->file);
}

static bool holds_line(const Routine *routine, const Place *place) {
    const Unit *unit = routine->unit;
    bool is_last = routine == &unit->routines.at[unit->routines.count - 1];
    for (uint32_t i = routine->address ? SORTED_RANK(unit->lines, routine->address - 1) : 0;
         i < unit->lines.count && (is_last || unit->lines.at[i].address < routine[1].address); i++)
        if (is_at(&unit->lines.at[i], place))
            return true;
    return false;
}

static void improve(Standing *best, const Graph *g, Zone zone) {
    Grade grade = g->nodes.at[zone.node].grade;
    Standing own = {zone.node, zone.doubt ? MAX(grade, GRADE_DOUBTFUL) : grade,
                    grade == GRADE_SURE ? zone.doubt : NULL};
    if (!best->node || own.grade < best->grade)
        *best = own;
}

static void improve_by_member(Standing *best, const Graph *g, const Member *member,
                              const Place *place) {
    const Routine *routine = member->routine;
    bool is_found = false;
    for (uint32_t i = 0; member->zones && i < routine->f->blocks.count; i++) {
        const IrBlock *block = &routine->f->blocks.at[i];
        for (uint32_t j = 0; j <= block->pinned.count; j++) {
            IrRef ref = j < block->pinned.count ? block->pinned.at[j] : block->exit;
            if (is_at(unit_line(routine->unit, site_of_node(routine->f, ref)), place)) {
                improve(best, g, member->zones[i]);
                is_found = true;
            }
        }
    }
    if (!is_found)
        improve(best, g, (Zone){.node = member->node});
}

// Overloads and static functions share names, so the line decides. Where another build or the
// compiler has left that line no code, the file does.
Standing graph_standing(Graph *g, const Place *place) {
    Standing best = {.grade = GRADE_NONE};
    for (unsigned pass = !place->line; place->function && pass < 2 && !best.node; pass++)
        for (const Namesake *each = namesakes(g, place->function); each; each = each->next)
            if (pass ? g_str_equal(each->member->file, place->file)
                     : holds_line(each->member->routine, place))
                improve_by_member(&best, g, each->member, place);
    return best;
}

Standing graph_function_standing(Graph *g, const Member *member) {
    Standing best = {.grade = GRADE_NONE};
    for (const Namesake *each = namesakes(g, member->routine->name); each; each = each->next)
        if (each->member->line == member->line && g_str_equal(each->member->file, member->file))
            improve(&best, g, (Zone){.node = each->member->node});
    return best;
}

static Place place_at(const Entity *entity, uint64_t site, Arena *arena) {
    const Unit *unit = entity->unit;
    const LineRow *row = entity->routine ? unit_line(unit, site) : NULL;
    return (Place){arena_printf(arena, "%s", row ? row->file : unit->path), row ? row->line : 0,
                   .has_address = !unit->is_source, .address = unit->is_source ? 0 : site,
                   .function = entity_title(entity, arena)};
}

static const char *note_of(const Edge *edge, const Entity *target, Arena *arena) {
    if (!target)
        return reach_unresolved;
    const char *title = entity_title(target, arena);
    if (edge->kind == EDGE_CALLS || edge->kind == EDGE_HOLDS)
        return arena_printf(arena, "%s %s", edge->kind == EDGE_CALLS ? "calls" : "points to",
                            title);
    if (edge->kind == EDGE_TAKES)
        return arena_printf(arena, "%s %s", target->routine ? "refers to" : "uses", title);
    return arena_printf(arena, "hands %s to %s", title,
                        entity_title(&(Entity){.name = edge->note}, arena));
}

// The first edge on the way that had to wait for the node's round, which is why it has its grade.
static const Edge *turning_edge(const Graph *g, uint32_t node) {
    const Edge *edge = &g->edges.at[g->nodes.at[node].arrival];
    while (edge->from && g->nodes.at[edge->from].grade == g->nodes.at[node].grade)
        edge = &g->edges.at[g->nodes.at[edge->from].arrival];
    return edge;
}

// What the way to `node` comes to first after `edge`, or NULL.
static const Entity *entity_after(const Graph *g, const Edge *edge, uint32_t node) {
    const Entity *entity = NULL;
    for (; node != edge->from; node = g->edges.at[g->nodes.at[node].arrival].from)
        entity = g->nodes.at[node].entity ? g->nodes.at[node].entity : entity;
    return entity;
}

static const char *reason_of(const Graph *g, uint32_t node, Reach *reach, Arena *arena) {
    static const char *const guards[] = {[GRADE_DOUBTFUL] = "which may change unseen",
                                         [GRADE_TEST] = "which only tests change",
                                         [GRADE_SHUT] = "whose value always leads the other way"};
    Grade grade = g->nodes.at[node].grade;
    const Edge *edge = turning_edge(g, node);
    const Entity *first = entity_after(g, edge, node);
    if (edge->kind == EDGE_GUARD) {
        const Edge *cause = turning_edge(g, edge->needs);
        bool has_cause = grade == GRADE_DOUBTFUL && cause->note && cause->kind != EDGE_GUARD &&
                         cause->kind != EDGE_ENTERS;
        reach->guard = place_at(g->nodes.at[edge->from].entity, edge->site, arena);
        reach->guard.note = arena_printf(arena, "tests %s", edge->note);
        return arena_printf(arena, "it lies behind a test of %s, %s%s%s", edge->note, guards[grade],
                            has_cause ? ": " : "", has_cause ? cause->note : "");
    }
    if (grade == GRADE_TEST)
        return first == g->nodes.at[node].entity && edge->kind == EDGE_ENTERS
                   ? "it is test code"
                   : "only tests lead to it";
    if (edge->kind == EDGE_ENTERS)
        return arena_printf(arena, "%s %s", entity_title(first, arena), edge->note);
    if (!edge->note || edge->kind == EDGE_HANDS)
        return "data that is used in ways that the scan can't follow may lead to it";
    return first == g->nodes.at[node].entity ? arena_printf(arena, "%s", edge->note)
                                             : arena_printf(arena, "%s leads to it, and %s",
                                                            entity_title(first, arena), edge->note);
}

void graph_explain(const Graph *g, Standing standing, Reach *reach, Arena *arena) {
    const Entity *target = NULL;
    reach->chain = (Places){0};
    reach->guard = (Place){0};
    if (standing.grade == GRADE_NONE) {
        reach->reason = "no entry point or test leads to it";
        return;
    }
    reach->reason = standing.doubt ? arena_printf(arena, "%s", standing.doubt)
                                   : reason_of(g, standing.node, reach, arena);
    const Entity *last = g->nodes.at[standing.node].entity;
    VEC_PUSH(arena, reach->chain, place_at(last, last->address, arena));
    for (uint32_t node = standing.node; node;) {
        const Edge *edge = &g->edges.at[g->nodes.at[node].arrival];
        const Entity *from = g->nodes.at[edge->from].entity;
        if (g->nodes.at[node].entity || node == g->outside)
            target = g->nodes.at[node].entity;
        if (from && edge->kind != EDGE_PLAIN && edge->kind != EDGE_GUARD) {
            Place step = place_at(from, from->routine ? edge->site : from->address, arena);
            step.note = note_of(edge, target, arena);
            VEC_PUSH(arena, reach->chain, step);
        }
        node = edge->from;
    }
    for (uint32_t i = 0, j = reach->chain.count - 1; i < j; i++, j--) {
        Place step = reach->chain.at[i];
        reach->chain.at[i] = reach->chain.at[j];
        reach->chain.at[j] = step;
    }
}
