// Nests the nodes, from the last to the first. A node with one predecessor stands in it. A node
// where paths join comes after its dominator's statement, where the jumps that end that statement
// become needless; or, if that would turn more of the other jumps into gotos, in place of one jump.
#include "decompile/structure.h"

enum {
    // Depth is counted in these units; an `else if` costs one.
    LEVEL = 8,
    DEEPEST_IF = 24 * LEVEL,
    DEEPEST = 60 * LEVEL,
    MOST_ENDS = 200,
    LONGEST_COMMA = 24, // tokens of steps that may go into a condition
                        // Costs are in tokens.
    GOTO_COST = 80,
    SLIGHT = 6,
};

// A jump after which nothing of its region would run anyway.
typedef struct End End;
struct End {
    CStmt *jump;
    End *next;
};

// Statements from which control never falls out.
typedef struct {
    CStmt *first, *last;
    End *ends, *last_end;
    uint32_t depth, tokens;
} Region;

typedef struct {
    Region region; // all that the node dominates and that stands with it
    // Of the forward jumps to it, the best one to replace: the last, and in no deeper loop.
    CStmt *jump;
    bool is_level;
    uint32_t tally;
    bool is_placed;
} Plan;

typedef struct {
    Graph *graph;
    const Position *positions;
    Plan *plans;
} Layout;

static Plan *plan_of(const Layout *layout, const Node *node) {
    return &layout->plans[node->order];
}

static const Position *position_of(const Layout *layout, const Node *node) {
    return &layout->positions[node->order];
}

static Node *target_of(const End *end) {
    return (Node *)end->jump->label;
}

static CStmt *add(Layout *layout, Region *region, CStmtKind kind, const CExpr *expr,
                  const COrigin *origin) {
    CStmt *statement = c_statement(layout->graph->tree, kind, expr, origin);
    *(region->last ? &region->last->next : &region->first) = statement;
    region->tokens += expr ? expr->tokens + 1 : 1;
    return region->last = statement;
}

static void add_ends(Region *region, End *first, End *last) {
    if (!first)
        return;
    *(region->ends ? &region->last_end->next : &region->ends) = first;
    region->last_end = last;
}

// Accounts for `inner` standing within `region`.
static void enclose(Region *region, const Region *inner, uint32_t depth) {
    add_ends(region, inner->ends, inner->last_end);
    region->depth = MAX(region->depth, inner->depth + depth);
    region->tokens += inner->tokens;
}

static void append(Region *region, const Region *more) {
    *(region->last ? &region->last->next : &region->first) = more->first;
    region->last = more->last;
    region->ends = NULL;
    enclose(region, more, 0);
}

// `scope` is that of the jump. Nodes are laid out from the last, and so are their jumps.
static void add_jump(Layout *layout, Region *region, const Node *scope, Node *target) {
    CStmt *jump = add(layout, region, C_GOTO, NULL, NULL);
    Plan *plan = plan_of(layout, target);
    bool is_level = position_of(layout, target)->outer == scope;
    jump->label = &target->label;
    if (plan->region.first && (!plan->jump || (is_level && !plan->is_level))) {
        plan->jump = jump;
        plan->is_level = is_level;
    }
    // Control cannot fall out of a loop.
    if (is_level || target == scope) {
        End *end = arena_alloc(layout->graph->arena, sizeof *end);
        *end = (End){jump, NULL};
        add_ends(region, end, end);
    }
}

static Region take(Layout *layout, Node *node) {
    Region region = {0};
    if (node->entries > 1 || plan_of(layout, node)->jump)
        add(layout, &region, C_LABEL, NULL, NULL)->label = &node->label;
    append(&region, &plan_of(layout, node)->region);
    plan_of(layout, node)->is_placed = true;
    return region;
}

static bool is_inside(const Layout *layout, const Node *node, const Node *parent) {
    return node->dominator == parent &&
           position_of(layout, node)->outer == position_of(layout, parent)->scope;
}

// The code for the edge from `from` to `to`.
static Region follow_edge(Layout *layout, const Node *from, Node *to) {
    if (to->forward == 1 && is_inside(layout, to, from))
        return take(layout, to);
    Region region = {0};
    add_jump(layout, &region, position_of(layout, from)->scope, to);
    return region;
}

static bool is_lone_if(const Region *region) {
    const CStmt *first = region->first;
    return first->kind == C_IF && first->other &&
           (!first->next || (first->next == region->last && first->next->kind == C_GOTO));
}

// The arm to put under an `if` with no `else`, or -1 if it is best to have both.
static int choose_guard(const Layout *layout, const Node *scope, const CExpr *test,
                        const Region *arms) {
    if (MAX(arms[0].depth, arms[1].depth) >= DEEPEST_IF)
        return arms[1].depth < arms[0].depth;
    if (arms[0].ends && arms[1].ends)
        return -1;
    if (arms[0].ends || arms[1].ends)
        return arms[0].ends != NULL;
    if (arms[0].first->kind == C_GOTO || arms[1].first->kind == C_GOTO)
        return arms[0].first->kind != C_GOTO;
    // A function with no result may just end.
    for (int i = 0; i < 2 && !scope; i++)
        if (arms[i].first->kind == C_RETURN && !arms[i].first->expr)
            return !i;
    // A failure, from which nothing comes back, is not the main path.
    bool stops[] = {arms[0].last->kind == C_STOP, arms[1].last->kind == C_STOP};
    if (stops[0] != stops[1] && arms[stops[1]].tokens < arms[stops[0]].tokens + 2 * COPY_TOKENS)
        return stops[1];
    if (layout->graph->function->is_unoptimised)
        return arms[1].tokens + 2 * COPY_TOKENS < arms[0].tokens;
    if (ABS((int)arms[0].tokens - (int)arms[1].tokens) > SLIGHT)
        return arms[1].tokens < arms[0].tokens;
    return tidy_is_negative(test);
}

static void add_branch(Layout *layout, Region *region, const Node *node) {
    unsigned side = node->next.at[0]->address > node->next.at[1]->address;
    Region arms[2];
    arms[1] = follow_edge(layout, node, node->next.at[!side]);
    arms[0] = follow_edge(layout, node, node->next.at[side]);
    int guard = choose_guard(layout, position_of(layout, node)->scope,
                             node_condition(layout->graph, node, side), arms);
    unsigned first = guard < 0 ? is_lone_if(&arms[0]) && arms[0].depth > arms[1].depth : guard;
    CStmt *test =
        add(layout, region, C_IF, node_condition(layout->graph, node, side ^ first), node->origin);
    test->body = arms[first].first;
    enclose(region, &arms[first], LEVEL);
    if (guard >= 0) {
        append(region, &arms[!first]);
    } else {
        test->other = arms[!first].first;
        enclose(region, &arms[!first], is_lone_if(&arms[!first]) ? 1 : LEVEL);
    }
}

// What a jump from `scope` to the node costs, in tokens, where control cannot just fall there.
static uint32_t jump_cost(const Layout *layout, const Node *scope, const Node *node) {
    if (node == scope || (scope && position_of(layout, scope)->latch == node) ||
        (node->dominator->exit == C_EXIT_SWITCH && node->entries > 3))
        return 2;
    return position_of(layout, node)->is_copied ? position_of(layout, node)->tail : GOTO_COST;
}

static void clear_tallies(const Layout *layout, const End *ends) {
    for (const End *end = ends; end; end = end->next)
        plan_of(layout, target_of(end))->tally = 0;
}

// Adds the ends' costs to their targets' tallies, and returns the highest but that of `join`.
static uint32_t tally(const Layout *layout, const End *ends, const Node *join) {
    uint32_t most = 0, count = 0;
    for (const End *end = ends; end && count++ < MOST_ENDS; end = end->next) {
        const Node *target = target_of(end);
        uint32_t total = plan_of(layout, target)->tally +=
            jump_cost(layout, position_of(layout, join)->outer, target);
        if (target != join)
            most = MAX(most, total);
    }
    return most;
}

// How much more the other jumps would cost with `join` after the region than in it.
static uint32_t count_loss(const Layout *layout, const Region *region, const Node *join) {
    const End *own = plan_of(layout, join)->region.ends;
    clear_tallies(layout, own);
    clear_tallies(layout, region->ends);
    uint32_t alone = tally(layout, own, join), together = tally(layout, region->ends, join);
    return MAX(alone, together) - alone;
}

// Forgets the ends that lead to `join`, and returns the last.
static CStmt *remove_ends(Region *region, const Node *join) {
    CStmt *found = NULL;
    for (End **link = &region->ends; *link;) {
        if (target_of(*link) == join) {
            found = (*link)->jump;
            *link = (*link)->next;
        } else {
            region->last_end = *link;
            link = &(*link)->next;
        }
    }
    return found;
}

// Puts `join` in the place of a jump to it.
static void nest(Layout *layout, Region *region, const Node *join) {
    Plan *plan = plan_of(layout, join);
    CStmt *jump = remove_ends(region, join);
    if (!jump) {
        jump = plan->jump;
        plan->region.ends = NULL;
    }
    jump->kind = C_LABEL;
    jump->body = plan->region.first;
    plan->is_placed = true;
    enclose(region, &plan->region, region->depth);
}

static bool is_jump_to(const CStmt *list, const Node *node) {
    return list && list->kind == C_GOTO && list->label == &node->label && !list->next;
}

// Turns an `if` with both arms so that `other` is the jump to `join`.
static bool face(CTree *tree, CStmt *test, const Node *join) {
    if (test->kind != C_IF || !test->other || test->next)
        return false;
    if (is_jump_to(test->body, join)) {
        CStmt *jump = test->body;
        test->body = test->other;
        test->other = jump;
        test->expr = c_negate(tree, test->expr);
    }
    return is_jump_to(test->other, join);
}

// `if (a) { s; if (b) X else goto J; } else goto J;` gives `if (a && (s, b)) X else goto J;`.
static bool fuse(Layout *layout, Region *region, const Node *join) {
    CTree *tree = layout->graph->tree;
    CStmt *outer = region->last, *steps[2];
    if (!face(tree, outer, join))
        return false;
    CStmt *inner = outer->body;
    uint32_t count = 0, tokens = 0;
    for (; inner->kind == C_STEP && inner->next && count < 2; inner = inner->next) {
        steps[count++] = inner;
        tokens += inner->expr->tokens;
    }
    if (tokens > LONGEST_COMMA || outer->expr->tokens > 4 * LONGEST_COMMA ||
        !face(tree, inner, join))
        return false;
    const CExpr *test = inner->expr;
    outer->origin = c_join_origins(tree, outer->origin, inner->origin);
    while (count--) {
        test = tidy_sequence(tree, steps[count]->expr, test);
        outer->origin = c_join_origins(tree, outer->origin, steps[count]->origin);
    }
    outer->expr = c_binary(tree, C_AND, outer->expr, test);
    outer->body = inner->body;
    if (plan_of(layout, join)->jump == inner->other)
        plan_of(layout, join)->jump = outer->other;
    for (End **link = &region->ends; *link;) {
        if ((*link)->jump == inner->other) {
            *link = (*link)->next;
        } else {
            region->last_end = *link;
            link = &(*link)->next;
        }
    }
    return true;
}

static bool is_better_nested(Layout *layout, Region *region, const Node *join) {
    const Region *own = &plan_of(layout, join)->region;
    const Node *scope = position_of(layout, join)->outer;
    uint32_t falling = 0, count = 0;
    for (const End *end = region->ends; end; end = end->next) {
        falling += target_of(end) == join;
        if (++count > MOST_ENDS)
            return false;
    }
    if (region->depth + own->depth > DEEPEST ||
        (scope && position_of(layout, scope)->latch == join))
        return false;
    bool is_small = own->tokens <= node_copy_limit(layout->graph, join);
    uint32_t loss = count_loss(layout, region, join), each = is_small ? own->tokens : GOTO_COST;
    if (!falling)
        return is_small || !own->ends || loss > SLIGHT;
    while (loss > SLIGHT && falling > 1 && each > SLIGHT && fuse(layout, region, join)) {
        falling--;
        count--;
    }
    return falling == 1 ? count > 1 : loss > SLIGHT && loss > (falling - 1) * each;
}

static void attach(Layout *layout, Region *region, const Nodes *joins) {
    VEC_EACH (join, *joins) {
        if (plan_of(layout, *join)->is_placed)
            continue;
        if (is_better_nested(layout, region, *join)) {
            nest(layout, region, *join);
        } else {
            Region more = take(layout, *join);
            append(region, &more);
        }
    }
}

// In quarters of a goto saved, were `break` to lead to `target` from the switch `node`.
static uint32_t rate_follow(const Layout *layout, const Node *node, const Node *target) {
    const Position *position = position_of(layout, node);
    bool is_case = target->mark == layout->graph->mark, is_own = is_inside(layout, target, node);
    bool is_default = node->fallback >= 0 && node->next.at[node->fallback] == target;
    uint32_t jumps = is_own ? target->forward - is_case : plan_of(layout, target)->tally + is_case;
    uint32_t saved = jumps - (is_own && jumps);
    bool is_spare = target == position->scope || position_of(layout, target)->is_copied ||
                    (position->scope && position_of(layout, position->scope)->latch == target);
    if (!saved)
        return is_default ? 1 + jumps : 0;
    return is_spare ? 2 + (saved > 1) : 4 * saved;
}

static Node *choose_follow(Layout *layout, const Node *node) {
    Nodes candidates = {0};
    const Nodes *inside = &position_of(layout, node)->inside;
    layout->graph->mark++;
    VEC_EACH (next, node->next) {
        (*next)->mark = layout->graph->mark;
        VEC_PUSH(layout->graph->arena, candidates, *next);
    }
    VEC_EACH (child, *inside) {
        VEC_PUSH(layout->graph->arena, candidates, *child);
        for (const End *end = plan_of(layout, *child)->region.ends; end; end = end->next)
            VEC_PUSH(layout->graph->arena, candidates, target_of(end));
    }
    VEC_EACH (candidate, candidates)
        plan_of(layout, *candidate)->tally = 0;
    VEC_EACH (child, *inside)
        for (const End *end = plan_of(layout, *child)->region.ends; end; end = end->next)
            plan_of(layout, target_of(end))->tally++;
    Node *best = NULL;
    uint32_t highest = 0;
    VEC_EACH (candidate, candidates) {
        uint32_t rating = rate_follow(layout, node, *candidate);
        if (rating > highest) {
            highest = rating;
            best = *candidate;
        }
    }
    return best;
}

typedef struct {
    Node *target;
    VEC(const CExpr *) values; // none for the default
    int32_t falls_to;
    bool is_own, is_fallen_into;
} Arm;

// Links each arm to one that it could fall into.
static void find_fall_through(Layout *layout, const Node *node, Arm *arms) {
    for (uint32_t i = 0; i < node->next.count; i++) {
        const End *end = arms[i].is_own ? plan_of(layout, arms[i].target)->region.ends : NULL;
        for (; end && arms[i].falls_to < 0; end = end->next) {
            const Node *target = target_of(end);
            if (target->mark != layout->graph->mark || target->order <= arms[i].target->order)
                continue;
            Arm *next = &arms[target->index];
            if (next->is_own && !next->is_fallen_into) {
                next->is_fallen_into = true;
                arms[i].falls_to = (int32_t)target->index;
            }
        }
    }
}

static Arm *make_arms(Layout *layout, const Node *node, const Node *follow) {
    Arm *arms = ARENA_NEW(layout->graph->arena, Arm, node->next.count);
    for (uint32_t i = 0; i < node->next.count; i++) {
        Node *target = node->next.at[i];
        target->index = i;
        arms[i] = (Arm){.target = target,
                        .falls_to = -1,
                        .is_own = target != follow && is_inside(layout, target, node)};
    }
    VEC_EACH (label, node->cases)
        VEC_PUSH(layout->graph->arena, arms[label->successor].values, label->value);
    find_fall_through(layout, node, arms);
    return arms;
}

static void add_arm(Layout *layout, Region *cases, const Node *node, const Arm *arm, Node *follow) {
    const Node *scope = position_of(layout, node)->scope;
    Region body = {0};
    if (arm->is_own)
        body = take(layout, arm->target);
    else
        add_jump(layout, &body, scope, arm->target);
    // One `break` at the end serves all paths through the arm.
    if (follow && arm->falls_to < 0)
        add(layout, &body, C_GOTO, NULL, NULL)->label = &follow->label;
    CStmt *label = add(layout, cases, C_CASE, NULL, NULL);
    label->values = arm->values.at;
    label->count = arm->values.count;
    label->body = body.first;
    enclose(cases, &body, LEVEL);
}

static void add_switch(Layout *layout, Region *region, const Node *node) {
    const Position *position = position_of(layout, node);
    Node *follow = choose_follow(layout, node);
    const Arm *arms = make_arms(layout, node, follow);
    Region cases = {0};
    // The successors are in the order of their values, after the default.
    for (uint32_t turn = 0; turn < node->next.count; turn++) {
        int32_t i = (int32_t)((turn + (node->fallback >= 0)) % node->next.count);
        if (arms[i].is_fallen_into || (i == node->fallback && arms[i].target == follow))
            continue;
        for (; i >= 0; i = arms[i].falls_to)
            add_arm(layout, &cases, node, &arms[i], follow);
    }
    bool has_own_follow = follow && is_inside(layout, follow, node);
    if (follow)
        remove_ends(&cases, follow);
    uint32_t depth = cases.depth, nested = 0;
    VEC_EACH (join, position->inside) {
        if (plan_of(layout, *join)->is_placed ||
            (has_own_follow && (*join)->order >= follow->order) || nested++ >= MOST_ENDS)
            continue;
        cases.depth = depth;
        nest(layout, &cases, *join);
    }
    add(layout, region, C_SWITCH, node->value, node->origin)->body = cases.first;
    cases.ends = NULL;
    enclose(region, &cases, 0);
    if (follow)
        add_jump(layout, region, position->scope, follow);
}

static Region make_loop(Layout *layout, const Node *header, Region body) {
    const Position *position = position_of(layout, header);
    Region region = {0};
    body.ends = NULL;
    if (body.depth > DEEPEST)
        return body;
    CStmt *loop = add(layout, &region, C_FOR, NULL, NULL);
    loop->body = body.first;
    enclose(&region, &body, LEVEL);
    if (position->follow)
        add_jump(layout, &region, position->outer, position->follow);
    return region;
}

// Where every path through a region ends in the same jump, one jump after it serves them all.
static void gather_ends(Layout *layout, Region *region, const Node *scope) {
    if (!region->ends || !region->ends->next)
        return;
    Node *target = target_of(region->ends);
    Plan *plan = plan_of(layout, target);
    bool holds_best = false;
    uint32_t count = 0;
    for (const End *end = region->ends; end; end = end->next) {
        if (target_of(end) != target || ++count > MOST_ENDS)
            return;
        holds_best |= end->jump == plan->jump;
    }
    if (holds_best)
        plan->jump = NULL;
    region->ends = NULL;
    add_jump(layout, region, scope, target);
}

static Region lay_out(Layout *layout, const Node *node) {
    Region region = {0};
    VEC_EACH (step, node->steps)
        add(layout, &region, C_STEP, step->expr, step->origin);
    if (node->exit == C_EXIT_GOTO) {
        Region rest = follow_edge(layout, node, node->next.at[0]);
        append(&region, &rest);
    } else if (node->exit == C_EXIT_BRANCH) {
        add_branch(layout, &region, node);
    } else if (node->exit == C_EXIT_SWITCH) {
        add_switch(layout, &region, node);
    } else {
        add(layout, &region, node->exit == C_EXIT_RETURN ? C_RETURN : C_STOP, node->value,
            node->origin);
    }
    attach(layout, &region, &position_of(layout, node)->inside);
    if (node_is_header(node)) {
        region = make_loop(layout, node, region);
        attach(layout, &region, &position_of(layout, node)->after);
    }
    gather_ends(layout, &region, position_of(layout, node)->outer);
    return region;
}

CStmt *graph_layout(Graph *graph, const Position *positions) {
    Layout layout = {graph, positions, ARENA_NEW(graph->arena, Plan, graph->nodes.count)};
    for (uint32_t i = graph->nodes.count; i--;)
        layout.plans[i].region = lay_out(&layout, graph->nodes.at[i]);
    return layout.plans[0].region.first;
}
