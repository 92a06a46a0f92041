// From the goto form to statements: the pipeline. structure.h describes its parts.
#include "decompile/structure.h"

static const COrigin *origin_at(Graph *graph, uint64_t address) {
    COrigin *origin = arena_alloc(graph->arena, sizeof *origin);
    *origin = (COrigin){.address = address};
    return origin;
}

static void read_block(Graph *graph, Node *nodes, uint32_t index) {
    const CBlock *block = &graph->function->blocks.at[index];
    Node *node = &nodes[index];
    node->address = block->address;
    node->exit = block->exit;
    node->value = block->exit == C_EXIT_GOTO || block->exit == C_EXIT_NONE ? NULL : block->value;
    node->origin = block->exit == C_EXIT_GOTO ? NULL : origin_at(graph, block->exit_address);
    node->fallback = block->fallback;
    VEC_EACH (step, block->steps)
        VEC_PUSH(graph->arena, node->steps, (Step){step->expr, origin_at(graph, step->address)});
    VEC_EACH (successor, block->successors) {
        VEC_PUSH(graph->arena, node->next, &nodes[*successor]);
        nodes[*successor].is_edge |=
            *successor != index && graph->function->blocks.at[*successor].address == block->address;
    }
    VEC_EACH (label, block->cases)
        VEC_PUSH(graph->arena, node->cases, *label);
}

// Unoptimised code reaches its one `return` from a block for each that the source has, unless the
// source has just that one. This gives those blocks theirs.
static void split_returns(Graph *graph, Node *nodes, uint32_t count) {
    uint32_t is_shared = ++graph->mark;
    for (Node *node = nodes; node < nodes + count; node++)
        VEC_EACH (next, node->next)
            if (node->exit != C_EXIT_GOTO || node->is_edge)
                (*next)->mark = is_shared;
    for (Node *node = nodes; node < nodes + count; node++) {
        const Node *end = node->exit == C_EXIT_GOTO ? node->next.at[0] : NULL;
        if (end && end->exit == C_EXIT_RETURN && end->value && end->mark != is_shared &&
            !end->steps.count && end->value->variables && !end->value->effects &&
            end->value->tokens <= LONGEST_RETURN) {
            node->exit = C_EXIT_RETURN;
            node->value = end->value;
            node->origin = end->origin;
            node->next.count = 0;
            node->mark = is_shared;
        }
    }
}

static Graph read_function(CTree *tree, CFunction *function) {
    Graph graph = {.tree = tree, .arena = tree->arena, .function = function};
    Node *nodes = ARENA_NEW(tree->arena, Node, function->blocks.count);
    for (uint32_t i = 0; i < function->blocks.count; i++)
        read_block(&graph, nodes, i);
    if (function->is_unoptimised)
        split_returns(&graph, nodes, function->blocks.count);
    graph.entry = graph_add(&graph, nodes->address);
    node_set_goto(&graph, graph.entry, nodes);
    graph_order(&graph);
    return graph;
}

static bool run(Graph *graph, bool (*pass)(Graph *)) {
    bool changed = pass(graph);
    if (changed)
        graph_order(graph);
    return changed;
}

static bool run_on_loops(Graph *graph, bool (*pass)(Graph *)) {
    graph_loops(graph);
    return run(graph, pass);
}

// How often a pass is repeated on what it has uncovered.
enum { ROUNDS = 4 };

// A test of several parts is rotated back one part at a time.
static void restore_loops(Graph *graph) {
    bool is_stale = run_on_loops(graph, graph_lift_tails) && run(graph, graph_merge_twins);
    if (is_stale)
        run(graph, graph_merge_tails);
    bool again = true;
    for (int round = 0; round < ROUNDS && again && run_on_loops(graph, graph_unrotate); round++) {
        run(graph, graph_liveness);
        again = run_on_loops(graph, graph_drop_guards);
        if (again)
            run_on_loops(graph, graph_lift_tails);
        is_stale = false;
    }
    if (run_on_loops(graph, graph_merge_fetches) || is_stale)
        run(graph, graph_liveness);
    run_on_loops(graph, graph_embed_tails);
    run_on_loops(graph, graph_sink_steps);
    run_on_loops(graph, graph_shift_counters);
}

static void simplify(Graph *graph) {
    bool is_optimised = !graph->function->is_unoptimised;
    run(graph, graph_sink_returns);
    if (is_optimised)
        graph_settle_returns(graph);
    for (int i = 0; is_optimised && i < ROUNDS && run(graph, graph_merge_twins); i++)
        run(graph, graph_merge_tails);
    if (is_optimised)
        run(graph, graph_merge_heads);
    run(graph, graph_find_switches);
    run(graph, graph_liveness);
    if (is_optimised && graph->has_loops)
        restore_loops(graph);
    graph_inline_steps(graph);
    run(graph, graph_merge_conditions);
    if (run_on_loops(graph, graph_hoist_copies))
        run(graph, graph_merge_conditions);
    graph_drop_copies(graph);
    graph_inline_steps(graph);
    if (is_optimised)
        run(graph, graph_merge_heads);
    for (int i = 0; is_optimised && i < ROUNDS && graph->has_cuts; i++)
        if (!run_on_loops(graph, graph_copy_entrances))
            break;
}

void c_structure(CTree *tree, CFunction *function) {
    Graph graph = read_function(tree, function);
    simplify(&graph);
    graph_loops(&graph);
    const Position *positions = graph_positions(&graph);
    function->body = graph_layout(&graph, positions);
    graph_resolve_jumps(&graph, positions, &function->body);
    tidy_shape(tree, function);
    tidy_statements(tree, function->symbol->type->target, &function->body);
    tidy_declare(tree, function);
}
