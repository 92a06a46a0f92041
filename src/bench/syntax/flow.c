// The shape of a body's control-flow graph, whatever statements spell it.
//
// The graph is built backwards: each statement takes the node that follows it, and gives the node
// where it starts. Jumps and labels are empty nodes, and vanish. Straight lines merge into blocks.
// The hash comes from colour refinement, so it ignores which way round a condition is written.
#include "bench/syntax/syntax.h"

enum { EXIT = 0, NONE = -1, MOST_ROUNDS = 64 };

typedef struct {
    GArray *next; // of int
    bool empty, reached;
    guint entries;
    guint64 colour, incoming, outgoing;
} Node;

typedef struct {
    const Source *source;
    GArray *nodes;
    GHashTable *labels;
    int on_break, on_continue, in_switch;
    bool has_default;
} Flow;

#define NODE(flow, index) (&g_array_index((flow)->nodes, Node, index))
#define CHILD(children, index) g_array_index(children, CXCursor, index)

static void add_edge(Flow *flow, int from, int to) {
    if (from != NONE && to != NONE)
        g_array_append_val(NODE(flow, from)->next, to);
}

static int add_node(Flow *flow, bool empty, int next) {
    Node node = {.next = g_array_new(false, false, sizeof(int)), .empty = empty};
    g_array_append_val(flow->nodes, node);
    add_edge(flow, (int)flow->nodes->len - 1, next);
    return (int)flow->nodes->len - 1;
}

static int label_node(Flow *flow, CXCursor cursor) {
    CXString name = clang_getCursorSpelling(cursor);
    int node = GPOINTER_TO_INT(g_hash_table_lookup(flow->labels, clang_getCString(name)));
    if (!node) {
        node = add_node(flow, true, NONE);
        g_hash_table_insert(flow->labels, g_strdup(clang_getCString(name)), GINT_TO_POINTER(node));
    }
    clang_disposeString(name);
    return node;
}

// This libclang does not say which operator an expression has, so look at the text.
static bool text_at(const Flow *flow, unsigned offset, const char *wanted) {
    const char *text = flow->source->text + MIN(offset, flow->source->size);
    return g_str_has_prefix(text + strspn(text, " \t\r\n"), wanted);
}

static bool is_binary(const Flow *flow, CXCursor cursor, GArray *children, const char *token) {
    return cursor.kind == CXCursor_BinaryOperator && children->len == 2 &&
           text_at(flow, cursor_end(CHILD(children, 0)), token);
}

static bool is_zero(CXCursor cursor) {
    CXEvalResult value = clang_Cursor_Evaluate(cursor);
    bool zero = value && clang_EvalResult_getKind(value) == CXEval_Int &&
                !clang_EvalResult_getAsLongLong(value);
    clang_EvalResult_dispose(value);
    return zero;
}

// Parentheses and conversions, whose last child is the operand.
static bool is_wrapper(CXCursor cursor, GArray *parts) {
    return (parts->len == 1 &&
            (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnexposedExpr)) ||
           (parts->len && cursor.kind == CXCursor_CStyleCastExpr);
}

// GNU's attribute is part of the callee's type, and C11's keyword of its declaration.
static bool never_returns(CXCursor call) {
    CXCursor callee = clang_getCursorReferenced(call);
    if (callee.kind != CXCursor_FunctionDecl)
        return false;
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(callee);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    CXString type = clang_getTypeSpelling(clang_getCursorType(callee));
    CXString declaration = clang_getCursorPrettyPrinted(clang_getCanonicalCursor(callee), policy);
    bool never = g_str_has_suffix(clang_getCString(type), "((noreturn))") ||
                 strstr(clang_getCString(declaration), "_Noreturn");
    clang_disposeString(type);
    clang_disposeString(declaration);
    clang_PrintingPolicy_dispose(policy);
    return never;
}

static int build(Flow *flow, CXCursor cursor, int next);

static int build_all(Flow *flow, GArray *children, int next) {
    for (guint i = children->len; i-- > 0;)
        next = build(flow, CHILD(children, i), next);
    return next;
}

static int build_test(Flow *flow, CXCursor cursor, int yes, int no) {
    g_autoptr(GArray) parts = cursor_children(cursor);
    if (is_binary(flow, cursor, parts, "&&"))
        return build_test(flow, CHILD(parts, 0), build_test(flow, CHILD(parts, 1), yes, no), no);
    if (is_binary(flow, cursor, parts, "||"))
        return build_test(flow, CHILD(parts, 0), yes, build_test(flow, CHILD(parts, 1), yes, no));
    if (is_wrapper(cursor, parts))
        return build_test(flow, CHILD(parts, parts->len - 1), yes, no);
    if (is_binary(flow, cursor, parts, "!=") && is_zero(CHILD(parts, 1)))
        return build_test(flow, CHILD(parts, 0), yes, no);
    if (is_binary(flow, cursor, parts, "==") && is_zero(CHILD(parts, 1)))
        return build_test(flow, CHILD(parts, 0), no, yes);
    if (cursor.kind == CXCursor_CallExpr && parts->len == 3 &&
        text_at(flow, cursor_start(cursor), "__builtin_expect"))
        return build_test(flow, CHILD(parts, 1), yes, no);
    if (parts->len == 1 && cursor.kind == CXCursor_UnaryOperator &&
        text_at(flow, cursor_start(cursor), "!"))
        return build_test(flow, CHILD(parts, 0), no, yes);
    if (is_binary(flow, cursor, parts, ","))
        return build(flow, CHILD(parts, 0), build_test(flow, CHILD(parts, 1), yes, no));
    if (cursor.kind == CXCursor_ConditionalOperator && parts->len == 3) {
        int first = build_test(flow, CHILD(parts, 1), yes, no);
        return build_test(flow, CHILD(parts, 0), first, build_test(flow, CHILD(parts, 2), yes, no));
    }
    if (cursor.kind == CXCursor_IntegerLiteral)
        return is_zero(cursor) ? no : yes;
    int branch = add_node(flow, false, yes);
    add_edge(flow, branch, no);
    return build_all(flow, parts, branch);
}

static int build_unused(Flow *flow, CXCursor cursor, int next) {
    g_autoptr(GArray) parts = cursor_children(cursor);
    if (is_wrapper(cursor, parts))
        return build_unused(flow, CHILD(parts, parts->len - 1), next);
    if (is_binary(flow, cursor, parts, "&&"))
        return build_test(flow, CHILD(parts, 0), build_unused(flow, CHILD(parts, 1), next), next);
    if (is_binary(flow, cursor, parts, "||"))
        return build_test(flow, CHILD(parts, 0), next, build_unused(flow, CHILD(parts, 1), next));
    return parts->len ? build(flow, cursor, next) : next;
}

static int build_body(Flow *flow, CXCursor body, int again, int next) {
    int on_break = flow->on_break, on_continue = flow->on_continue;
    flow->on_break = next;
    flow->on_continue = again;
    int start = build(flow, body, again);
    flow->on_break = on_break;
    flow->on_continue = on_continue;
    return start;
}

// Absent clauses are not among the children, so the text beside each says which one it is.
static int build_for(Flow *flow, GArray *parts, int next) {
    CXCursor first = clang_getNullCursor(), test = first, step = first;
    for (guint i = 0; i + 1 < parts->len; i++) {
        CXCursor clause = CHILD(parts, i);
        unsigned before = MIN(cursor_start(clause), flow->source->size);
        while (before > 1 && g_ascii_isspace(flow->source->text[before - 1]))
            before--;
        if (before && text_at(flow, before - 1, "("))
            first = clause;
        else if (text_at(flow, cursor_end(clause), ";"))
            test = clause;
        else
            step = clause;
    }
    int head = add_node(flow, true, NONE);
    int body = build_body(flow, CHILD(parts, parts->len - 1), build(flow, step, head), next);
    add_edge(flow, head, clang_Cursor_isNull(test) ? body : build_test(flow, test, body, next));
    return build(flow, first, head);
}

static int build_loop(Flow *flow, GArray *parts, bool test_first, int next) {
    int head = add_node(flow, true, NONE);
    int body = build_body(flow, CHILD(parts, test_first ? 1 : 0), head, next);
    add_edge(flow, head, build_test(flow, CHILD(parts, test_first ? 0 : 1), body, next));
    return test_first ? head : body;
}

static int build_switch(Flow *flow, GArray *parts, int next) {
    Flow outer = *flow;
    int branch = flow->in_switch = add_node(flow, false, NONE);
    flow->on_break = next;
    flow->has_default = false;
    build(flow, CHILD(parts, 1), next);
    if (!flow->has_default)
        add_edge(flow, branch, next);
    *flow = outer;
    return build(flow, CHILD(parts, 0), branch);
}

static int build_statement(Flow *flow, CXCursor cursor, GArray *parts, int next) {
    CXCursor last = CHILD(parts, parts->len - 1);
    int start;
    switch (cursor.kind) {
    case CXCursor_IfStmt:
    case CXCursor_ConditionalOperator:
        if (parts->len < 2)
            break;
        start = build(flow, CHILD(parts, 1), next);
        return build_test(flow, CHILD(parts, 0), start,
                          parts->len > 2 ? build(flow, last, next) : next);
    case CXCursor_ForStmt: return build_for(flow, parts, next);
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        return parts->len == 2 ? build_loop(flow, parts, cursor.kind == CXCursor_WhileStmt, next)
                               : next;
    case CXCursor_SwitchStmt: return parts->len == 2 ? build_switch(flow, parts, next) : next;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        flow->has_default |= cursor.kind == CXCursor_DefaultStmt;
        start = build(flow, last, next);
        add_edge(flow, flow->in_switch, start);
        return start;
    case CXCursor_LabelStmt:
        start = label_node(flow, cursor);
        add_edge(flow, start, build(flow, last, next));
        return start;
    case CXCursor_UnaryExpr: return next; // sizeof does not run its operand
    case CXCursor_GotoStmt: return label_node(flow, last);
    case CXCursor_CallExpr:
        return build_all(flow, parts, never_returns(cursor) ? add_node(flow, false, NONE) : next);
    case CXCursor_CStyleCastExpr:
        // A value that is thrown away needs no code to make it.
        if (clang_getCursorType(cursor).kind == CXType_Void)
            return build_unused(flow, last, next);
        break;
    default: break;
    }
    if (is_binary(flow, cursor, parts, "&&") || is_binary(flow, cursor, parts, "||"))
        return build_test(flow, cursor, add_node(flow, false, next), add_node(flow, false, next));
    return build_all(flow, parts, next);
}

static int build(Flow *flow, CXCursor cursor, int next) {
    if (clang_Cursor_isNull(cursor))
        return next;
    if (cursor.kind == CXCursor_BreakStmt)
        return flow->on_break;
    if (cursor.kind == CXCursor_ContinueStmt)
        return flow->on_continue;
    if (cursor.kind == CXCursor_ReturnStmt)
        next = EXIT;
    g_autoptr(GArray) parts = cursor_children(cursor);
    if (parts->len)
        return build_statement(flow, cursor, parts, next);
    // Every expression ends in leaves, so a node for each leaf marks where work is done.
    return clang_isExpression(cursor.kind) ? add_node(flow, false, next) : next;
}

static int past_empty(const Flow *flow, int node) {
    for (guint steps = 0; steps < flow->nodes->len; steps++) {
        const Node *at = NODE(flow, node);
        if (!at->empty || !at->next->len)
            break;
        node = g_array_index(at->next, int, 0);
    }
    return node;
}

// Marks what is reachable and counts the ways into it, dropping empty nodes and repeated edges.
static void reach(Flow *flow, int index) {
    Node *node = NODE(flow, index);
    node->entries++;
    if (node->reached)
        return;
    node->reached = true;
    guint kept = 0;
    int *next = (int *)(void *)node->next->data;
    for (guint i = 0; i < node->next->len; i++) {
        int target = past_empty(flow, next[i]);
        guint earlier = 0;
        while (earlier < kept && next[earlier] != target)
            earlier++;
        if (earlier == kept)
            next[kept++] = target;
    }
    g_array_set_size(node->next, kept);
    for (guint i = 0; i < kept; i++)
        reach(flow, next[i]);
}

static void merge_lines(Flow *flow) {
    for (guint i = 0; i < flow->nodes->len; i++) {
        Node *node = NODE(flow, i);
        while (node->reached && node->next->len == 1) {
            Node *only = NODE(flow, g_array_index(node->next, int, 0));
            if (only->entries != 1 || only == NODE(flow, EXIT))
                break;
            GArray *spent = node->next;
            node->next = only->next;
            only->next = spent;
            only->reached = false;
        }
    }
}

static guint64 mix(guint64 value) {
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15 + 1;
    return value ^ value >> 29;
}

// Recolours each node by the colours around it, and returns a sum of them all.
static guint64 refine(Flow *flow) {
    Node *nodes = NODE(flow, 0), *end = nodes + flow->nodes->len;
    for (Node *node = nodes; node < end; node++) {
        for (guint i = 0; node->reached && i < node->next->len; i++) {
            Node *target = &nodes[g_array_index(node->next, int, i)];
            node->outgoing += mix(target->colour);
            target->incoming += mix(node->colour);
        }
    }
    guint64 sum = 0;
    for (Node *node = nodes; node < end; node++) {
        node->colour = mix(mix(mix(node->colour) + node->incoming) + node->outgoing);
        node->incoming = node->outgoing = 0;
        sum += node->reached ? node->colour : 0;
    }
    return sum;
}

guint64 flow_hash(const Source *source, CXCursor body) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(Node));
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Flow flow = {source, nodes, labels, EXIT, EXIT, NONE, false};
    add_node(&flow, false, NONE);
    int entry = add_node(&flow, false, build(&flow, body, EXIT));
    reach(&flow, entry);
    merge_lines(&flow);
    NODE(&flow, entry)->colour = 1;
    guint64 hash = 0;
    for (int round = 0; round < MOST_ROUNDS; round++)
        hash = refine(&flow);
    for (guint i = 0; i < nodes->len; i++)
        g_array_unref(NODE(&flow, i)->next);
    return hash;
}
