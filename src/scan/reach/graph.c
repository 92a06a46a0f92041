// Makes the graph of one build from its units, and spreads the grades over it.
#include "scan/reach/graph.h"

#include "base/sorted.h"

uint32_t graph_add_node(Graph *g, const Entity *entity) {
    VEC_PUSH(&g->arena, g->nodes, (Node){entity, .grade = GRADE_NONE});
    return g->nodes.count - 1;
}

void graph_add_edge(Graph *g, Edge edge) {
    edge.next = g->nodes.at[edge.from].edges;
    g->nodes.at[edge.from].edges = g->edges.count;
    VEC_PUSH(&g->arena, g->edges, edge);
}

uint32_t graph_own_node(const Graph *g, const Entity *entity, bool changes) {
    const Unit *unit = entity->unit;
    ptrdiff_t index = entity->kind == ENTITY_SECTION
                          ? unit->entities.count + (entity - unit->sections.at)
                          : entity - unit->entities.at;
    return graph_part(g, unit)->first + 2 * (uint32_t)index + (changes && !entity->routine);
}

static Name *name_for(Graph *g, const char *text) {
    Name *name = g_hash_table_lookup(g->names, text);
    if (!name) {
        name = ARENA_NEW(&g->arena, Name, 1);
        name->node = graph_add_node(g, NULL);
        graph_add_node(g, NULL);
        g_hash_table_insert(g->names, (char *)text, name);
    }
    return name;
}

Name *graph_name(Graph *g, const Entity *entity) {
    // With -fcommon, variables that several units define are one.
    bool is_open = entity->kind == ENTITY_IMPORT ||
                   (entity->is_exported && (entity->is_weak || entity->kind == ENTITY_VARIABLE));
    if (!is_open || !entity->name)
        return NULL;
    uint32_t node = graph_own_node(g, entity, false);
    Name *name = g->nodes.at[node].name ? g->nodes.at[node].name : name_for(g, entity->name);
    return g->nodes.at[node].name = name;
}

uint32_t graph_bound_node(Graph *g, const Entity *entity, bool changes) {
    bool is_stub = entity->kind == ENTITY_IMPORT && !entity->name;
    entity = is_stub ? entity->meant : entity;
    const Name *name = graph_name(g, entity);
    return name ? name->node + changes : graph_own_node(g, entity, changes);
}

bool graph_is_missing(Graph *g, const Entity *entity) {
    const Name *name = graph_name(g, entity);
    return name && !name->definitions.count && !g_str_has_prefix(entity->name, "__") &&
           !library_find(g->types, entity->name);
}

bool entity_stands_alone(const Entity *entity) {
    const Unit *unit = entity->unit;
    const ImageSection *section = image_section(unit->image, entity->address);
    bool is_first = entity == unit->entities.at,
         is_last = entity == &unit->entities.at[unit->entities.count - 1];
    return entity->kind == ENTITY_VARIABLE && section && section->address == entity->address &&
           section->kind == SECTION_DATA && (is_first || entity[-1].address < section->address) &&
           (is_last || entity[1].address >= section->address + section->size);
}

static void add_pair(Graph *g, const Entity *entity) {
    uint32_t use = graph_add_node(g, entity), change = graph_add_node(g, entity);
    if (entity->kind == ENTITY_VARIABLE || entity->kind == ENTITY_SECTION)
        graph_add_edge(g, (Edge){change, .to = use});
}

static bool starts_routine(const Unit *unit, uint64_t address) {
    const Entity *entity = unit_entity(unit, address);
    return entity && entity->routine;
}

// Other languages keep tables of offsets, which are not seen as pointers. And an optimiser moves
// parts of a function to where they are nobody's.
static bool is_exact(const Unit *unit) {
    const Image *image = unit->image;
    if (!unit->is_source || image->problems.count || !path_is_source(unit->path))
        return false;
    VEC_EACH (symbol, image->symbols)
        if (symbol->kind == SYMBOL_FUNCTION && !symbol->imported &&
            !starts_routine(unit, symbol->address))
            return false;
    VEC_EACH (section, image->sections)
        if (section->kind == SECTION_CODE && section->size &&
            !starts_routine(unit, section->address | image->mode_bit) &&
            !starts_routine(unit, section->address))
            return false;
    return true;
}

static void add_part(Graph *g, Part *part) {
    const Unit *unit = part->unit;
    g_hash_table_insert(g->parts_by_unit, (void *)unit, part);
    part->whole = graph_add_node(g, NULL);
    part->first = g->nodes.count;
    part->members = ARENA_NEW(&g->arena, Member, unit->routines.count);
    part->is_exact = is_exact(unit);
    VEC_EACH (entity, unit->entities)
        add_pair(g, entity);
    VEC_EACH (section, unit->sections)
        add_pair(g, section);
    VEC_EACH (routine, unit->routines) {
        const Entity *entity = unit_entity(unit, routine->address);
        const LineRow *row = unit_line(unit, routine->address);
        *graph_member(g, routine) =
            (Member){routine, entity->routine ? graph_own_node(g, entity, false) : 0,
                     row ? row->file : unit->path, .line = row ? row->line : 0};
    }
    VEC_EACH (mention, unit->mentions) {
        const Entity *entity = unit_entity(unit, mention->target);
        if (mention->kind == MENTION_RESUMES)
            part->members[mention->routine].is_opaque = true;
        else if (mention->kind == MENTION_PROMISED && entity && graph_name(g, entity))
            graph_name(g, entity)->is_promised = true;
    }
}

// A function may have several names, so this goes by the symbols.
static void add_definitions(Graph *g, const Unit *unit) {
    VEC_EACH (symbol, unit->image->symbols) {
        const Entity *entity = symbol->exported ? unit_entity(unit, symbol->address) : NULL;
        if (entity && entity->kind != ENTITY_IMPORT) {
            Name *name = name_for(g, symbol->name);
            if (!name->definitions.count)
                VEC_PUSH(&g->arena, g->defined, name);
            VEC_PUSH(&g->arena, name->definitions, entity);
        }
    }
}

// The scan does not know what is linked with what, so a name leads to each of its definitions. But
// one in a test stands in for the real one only in tests.
static void bind(Graph *g, const Name *name) {
    bool has_real = false;
    VEC_EACH (each, name->definitions)
        has_real |= !graph_part(g, (*each)->unit)->is_test;
    VEC_EACH (each, name->definitions) {
        bool is_double = has_real && graph_part(g, (*each)->unit)->is_test;
        for (unsigned changes = 0; changes < 2; changes++)
            graph_add_edge(g, (Edge){name->node + changes, graph_own_node(g, *each, changes),
                                     .least = is_double ? GRADE_TEST : GRADE_SURE});
    }
}

static void add_use(Graph *g, Edge edge, const Entity *entity, bool changes) {
    edge.to = graph_bound_node(g, entity, changes);
    uint32_t *mark = &g->nodes.at[edge.to].named_by,
             user = 2 * edge.from + (edge.kind == EDGE_CALLS);
    if (*mark == user)
        return;
    *mark = edge.least == GRADE_SURE ? user : *mark;
    graph_add_edge(g, edge);
}

static void add_data(Graph *g, const Part *part) {
    const Unit *unit = part->unit;
    VEC_EACH (pointer, unit->image->pointers) {
        const ImageSection *section = image_section(unit->image, pointer->address);
        const Entity *holder = unit_entity(unit, pointer->address),
                     *target = unit_entity(unit, pointer->target);
        bool is_data =
            section && (section->kind == SECTION_DATA || section->kind == SECTION_THREAD);
        if (is_data && holder && target)
            add_use(g, (Edge){graph_own_node(g, holder, false), .kind = EDGE_HOLDS}, target, true);
    }
    VEC_EACH (section, unit->sections)
        graph_add_edge(g, (Edge){part->whole, .to = graph_own_node(g, section, true)});
    VEC_EACH (entity, unit->entities) {
        graph_add_edge(g, (Edge){part->whole, .to = graph_bound_node(g, entity, true)});
        if (entity->kind != ENTITY_VARIABLE || entity_stands_alone(entity))
            continue;
        // Code may get to a variable from the address of its section, or of its neighbour.
        const ImageSection *around = image_section(unit->image, entity->address);
        const Entity *section =
            sorted_find(unit->sections.at, unit->sections.count, sizeof(Entity), around->address);
        uint32_t own = graph_own_node(g, entity, false), all = graph_own_node(g, section, false);
        graph_add_edge(g, (Edge){own, all, .least = GRADE_DOUBTFUL});
        graph_add_edge(g, (Edge){all, own + 1, .least = GRADE_DOUBTFUL,
                                 .note = "data that shares a section with it is in use"});
    }
}

typedef struct {
    Graph *g;
    const Member *member;
    const IrFunc *f;
    Edge edge;      // what those from the node in hand have in common
    uint32_t *seen; // by node: the block that last took a floating one
    uint32_t block;
    IrRefs pending;
    Arena *scratch;
} Walk;

static void use_address(Walk *w, const IrNode *address, EdgeKind kind, bool changes,
                        const char *callee) {
    const Unit *unit = w->member->routine->unit;
    const Entity *entity = unit_entity(unit, ir_base(address));
    Edge edge = w->edge;
    edge.kind = kind == EDGE_TAKES && callee && !edge.note ? EDGE_HANDS : kind;
    edge.note = edge.kind == EDGE_HANDS ? callee : edge.note;
    if (entity && (kind != EDGE_CALLS || entity->kind != ENTITY_SECTION))
        add_use(w->g, edge, entity, changes);
    else if (unit->is_source)
        graph_add_edge(w->g,
                       (Edge){edge.from, graph_part(w->g, unit)->whole, .least = GRADE_DOUBTFUL,
                              .note = "its unit makes an address that was not resolved"});
}

static void use_value(Walk *w, IrRef value, const char *callee) {
    const IrFunc *f = w->f;
    VEC_PUSH(w->scratch, w->pending, value);
    while (w->pending.count) {
        IrRef ref = w->pending.at[--w->pending.count];
        const IrNode *node = &f->nodes[ref];
        if (node->op == IR_ADDR)
            use_address(w, node, EDGE_TAKES, true, callee);
        if (w->seen[ref] == w->block + 1 || node->op == IR_PHI ||
            ir_properties(f, node) & IR_PINNED)
            continue;
        w->seen[ref] = w->block + 1;
        for (uint32_t i = 0; i < ir_operand_count(node); i++)
            VEC_PUSH(w->scratch, w->pending, ir_operand(f, node, i));
    }
}

// Why the call may come back into any global function, or NULL.
static const char *escape_of(Walk *w, const IrNode *target) {
    static const char *const loaders[] = {
        "dlopen",        "dlmopen",      "dlsym",        "dlvsym",         "lt_dlopen", "lt_dlsym",
        "g_module_open", "LoadLibraryA", "LoadLibraryW", "GetProcAddress", NULL};
    Graph *g = w->g;
    bool is_loaded = target->op == IR_LOAD;
    const IrNode *address = is_loaded ? &w->f->nodes[target->a] : target;
    if (is_loaded && address->op == IR_ADD)
        address = &w->f->nodes[ir_op(w->f, address->a) == IR_ADDR ? address->a : address->b];
    const Entity *entity =
        address->op == IR_ADDR ? unit_entity(w->member->routine->unit, ir_base(address)) : NULL;
    if (!entity || entity->kind != ENTITY_IMPORT || !entity->name)
        return NULL;
    if (g_strv_contains(loaders, entity->name))
        return arena_printf(&g->arena, "the program calls %s, and so may find it by its name",
                            entity->name);
    if ((!is_loaded && !graph_name(g, entity)->is_promised) || !graph_is_missing(g, entity))
        return NULL;
    return arena_printf(&g->arena, "a call %s %s, which no scanned unit defines, may lead to it",
                        is_loaded ? "through" : "of", entity_title(entity, &g->arena));
}

static void use_operands(Walk *w, IrRef ref) {
    const IrFunc *f = w->f;
    const IrNode *node = &f->nodes[ref], *first = &f->nodes[node->a];
    bool is_call = node->op == IR_CALL;
    bool is_direct = (is_call || node->op == IR_LOAD) && first->op == IR_ADDR;
    const Entity *callee =
        is_call && is_direct ? unit_entity(w->member->routine->unit, first->imm) : NULL;
    const char *escape = is_call ? escape_of(w, first) : NULL;
    w->edge.site = site_of_node(f, ref);
    if (escape)
        graph_add_edge(w->g, (Edge){w->edge.from, w->g->outside, .least = GRADE_DOUBTFUL,
                                    .kind = EDGE_CALLS, .site = w->edge.site, .note = escape});
    if (is_direct)
        use_address(w, first, is_call ? EDGE_CALLS : EDGE_TAKES, false, NULL);
    for (uint32_t i = is_direct; i < ir_operand_count(node); i++)
        use_value(w, ir_operand(f, node, i), callee ? callee->name : NULL);
}

static void add_code(Graph *g, Member *member, Arena *scratch) {
    const IrFunc *f = member->routine->f;
    if (!f || !member->node)
        return;
    if (graph_part(g, member->routine->unit)->is_exact && !member->is_opaque)
        graph_divide(g, member);
    Walk w = {g, member, f, .seen = ARENA_NEW(scratch, uint32_t, f->count), .scratch = scratch};
    for (; w.block < f->blocks.count; w.block++) {
        const IrBlock *block = &f->blocks.at[w.block];
        Zone zone = member->zones ? member->zones[w.block] : (Zone){.node = member->node};
        w.edge = (Edge){zone.node, .least = zone.doubt ? GRADE_DOUBTFUL : GRADE_SURE,
                        .note = zone.doubt};
        VEC_EACH (ref, block->phis)
            use_operands(&w, *ref);
        VEC_EACH (ref, block->pinned)
            use_operands(&w, *ref);
        use_operands(&w, block->exit);
    }
}

static void add_mention(Graph *g, const Part *part, const Mention *mention) {
    const Member *member = &part->members[mention->routine];
    const Entity *entity = unit_entity(part->unit, mention->target);
    bool is_gap = mention->kind == MENTION_CLEANS_UP || mention->kind == MENTION_RESUMES;
    if (mention->kind == MENTION_PROMISED || !member->node)
        return;
    // Elsewhere an address takes several instructions, which are put together only in known blocks.
    if (is_gap && part->unit->image->machine != MACHINE_X86_64)
        graph_add_edge(g, (Edge){member->node, part->whole, .least = GRADE_DOUBTFUL,
                                 .note = "code in its unit that was not followed may lead to it"});
    if (is_gap || !entity)
        return;
    bool is_cut = mention->kind == MENTION_CUT && !member->is_opaque;
    add_use(g,
            (Edge){member->node, .least = is_cut ? GRADE_SHUT : GRADE_SURE, .kind = EDGE_TAKES,
                   .site = mention->site,
                   .note = is_cut ? "it lies behind a test of a constant" : NULL},
            entity, true);
}

static bool try_edge(Graph *g, uint32_t index, Grade grade, Indices *queue) {
    const Edge *edge = &g->edges.at[index];
    Node *to = &g->nodes.at[edge->to];
    if (to->grade != GRADE_NONE)
        return true;
    if (edge->least > grade || g->nodes.at[edge->needs].grade == GRADE_NONE)
        return false;
    to->grade = grade;
    to->arrival = index;
    VEC_PUSH(&g->arena, *queue, edge->to);
    return true;
}

// Calls go first, so that a chain has a pointer in it only where it must.
static void spread(Graph *g) {
    Indices queue = {0}, waiting = {0};
    g->nodes.at[0].grade = GRADE_SURE;
    VEC_PUSH(&g->arena, queue, 0);
    uint32_t done = 0;
    for (Grade grade = GRADE_SURE; grade != GRADE_NONE; grade += done == queue.count) {
        for (; done < queue.count; done++) {
            for (uint32_t i = g->nodes.at[queue.at[done]].edges; i; i = g->edges.at[i].next) {
                EdgeKind kind = g->edges.at[i].kind;
                if (kind == EDGE_TAKES || kind == EDGE_HANDS || !try_edge(g, i, grade, &queue))
                    VEC_PUSH(&g->arena, waiting, i);
            }
        }
        uint32_t kept = 0;
        VEC_EACH (index, waiting)
            if (!try_edge(g, *index, grade, &queue))
                waiting.at[kept++] = *index;
        waiting.count = kept;
    }
}

// Edges are added at the front of their lists, and chains should follow the order of the code.
static void turn_lists(Graph *g) {
    VEC_EACH (node, g->nodes)
        node->edges = 0;
    for (uint32_t i = g->edges.count; i-- > 1;) {
        Edge *edge = &g->edges.at[i];
        edge->next = g->nodes.at[edge->from].edges;
        g->nodes.at[edge->from].edges = i;
    }
}

Graph *graph_new(const Scan *scan, Setting setting) {
    Graph *g = g_new(Graph, 1);
    *g = (Graph){setting, .names = g_hash_table_new(g_str_hash, g_str_equal),
                 .parts_by_unit = g_hash_table_new(NULL, NULL)};
    VEC_PUSH(&g->arena, g->edges, (Edge){0});
    graph_add_node(g, NULL);
    g->outside = graph_add_node(g, NULL);
    VEC_EACH (report, scan->units)
        if (report->unit && report->is_source == setting.is_source)
            VEC_PUSH(&g->arena, g->parts, (Part){.unit = report->unit});
    if (!g->parts.count)
        return g;
    g->types = type_table_new(arch_for(g->parts.at->unit->image)->model);
    VEC_EACH (part, g->parts) {
        add_part(g, part);
        add_definitions(g, part->unit);
    }
    graph_find_tests(g);
    Arena scratch = {0};
    VEC_EACH (name, g->defined)
        bind(g, *name);
    VEC_EACH (part, g->parts) {
        add_data(g, part);
        for (uint32_t i = 0; i < part->unit->routines.count; i++) {
            add_code(g, &part->members[i], &scratch);
            arena_reset(&scratch);
        }
        VEC_EACH (mention, part->unit->mentions)
            add_mention(g, part, mention);
    }
    arena_free(&scratch);
    graph_add_entries(g);
    turn_lists(g);
    spread(g);
    return g;
}

void graph_free(Graph *g) {
    if (!g)
        return;
    g_hash_table_unref(g->names);
    g_hash_table_unref(g->parts_by_unit);
    g_clear_pointer(&g->members, g_hash_table_unref);
    g_clear_pointer(&g->types, type_table_free);
    arena_free(&g->arena);
    g_free(g);
}
