// From the goto form to statements.
#include "decompile/tidy.h"

static CStmt **append(CTree *tree, CStmt **link, CStmtKind kind, const CExpr *expr, CLabel *label) {
    *link = c_statement(tree, kind, expr, NULL);
    (*link)->label = label;
    return &(*link)->next;
}

static void add_cases(CTree *tree, CStmt **link, const CBlock *block, CLabel *labels) {
    VEC_EACH (arm, block->cases) {
        CStmt **next = append(tree, link, C_CASE, NULL, NULL);
        (*link)->values = &arm->value;
        (*link)->count = 1;
        append(tree, &(*link)->body, C_GOTO, NULL, &labels[block->successors.at[arm->successor]]);
        link = next;
    }
}

void c_structure(CTree *tree, CFunction *function) {
    CLabel *labels = ARENA_NEW(tree->arena, CLabel, function->blocks.count);
    CStmt **link = &function->body;
    VEC_EACH (block, function->blocks) {
        link = append(tree, link, C_LABEL, NULL, &labels[block - function->blocks.at]);
        VEC_EACH (step, block->steps)
            link = append(tree, link, C_STEP, step->expr, NULL);
        CStmt **exit = link;
        int32_t next = 0;
        if (block->exit == C_EXIT_BRANCH) {
            link = append(tree, link, C_IF, block->value, NULL);
            append(tree, &(*exit)->body, C_GOTO, NULL, &labels[block->successors.at[0]]);
            next = 1;
        } else if (block->exit == C_EXIT_SWITCH) {
            link = append(tree, link, C_SWITCH, block->value, NULL);
            add_cases(tree, &(*exit)->body, block, labels);
            next = block->fallback;
        } else if (block->exit == C_EXIT_RETURN) {
            link = append(tree, link, C_RETURN, block->value, NULL);
        }
        if (block->successors.count && next >= 0)
            link = append(tree, link, C_GOTO, NULL, &labels[block->successors.at[next]]);
    }
    tidy_statements(tree, &function->body);
    tidy_declare(tree, function);
}
