#include "sketch.h"

void sketch_start(Sketch *sketch, TypeTable *table, const char *name, const Type *const *types) {
    *sketch = (Sketch){.tree = {&sketch->arena, table, NULL}, .int_type = type_int(table, 4, true)};
    const Type *number = sketch->int_type;
    const TypeField parameters[] = {{.type = number}, {.type = number}};
    sketch->symbol = (CSymbol){.name = arena_printf(&sketch->arena, "%s", name),
                               .type = type_function(table, number, parameters, 2, false)};
    sketch->note =
        (CSymbol){.name = "note", .type = type_function(table, number, parameters, 1, false)};
    sketch->more = (CSymbol){.name = "more", .type = type_function(table, number, NULL, 0, false)};
    sketch->quit = (CSymbol){.name = "quit", .type = sketch->note.type};
    sketch->memory = (CSymbol){.name = "memory", .type = type_array(table, number, 8)};
    sketch->function.symbol = &sketch->symbol;
    for (uint32_t i = 0; i < SKETCH_VARIABLES; i++) {
        CVariable *variable = ARENA_NEW(&sketch->arena, CVariable, 1);
        *variable = (CVariable){.name = arena_printf(&sketch->arena, "%c", 'a' + i),
                                .type = types && i >= 2 ? types[i] : number,
                                .index = i,
                                .is_parameter = i < 2};
        VEC_PUSH(&sketch->arena, sketch->function.variables, variable);
        sketch->variables[i] = c_variable(&sketch->tree, variable);
    }
}

CBlock *sketch_block(Sketch *sketch, uint32_t index) {
    while (sketch->function.blocks.count <= index) {
        uint64_t address = 0x100 * (sketch->function.blocks.count + 1);
        VEC_PUSH(&sketch->arena, sketch->function.blocks,
                 (CBlock){.address = address, .exit_address = address + 0xff, .fallback = -1});
    }
    return &sketch->function.blocks.at[index];
}

const CExpr *sketch_int(Sketch *sketch, int value) {
    return c_integer(&sketch->tree, sketch->int_type, value, C_ANY_BASE);
}

const CExpr *sketch_note(Sketch *sketch, const CExpr *value) {
    return c_call(&sketch->tree, c_symbol(&sketch->tree, &sketch->note), &value, 1);
}

void sketch_step(Sketch *sketch, uint32_t block, const CExpr *step) {
    CBlock *into = sketch_block(sketch, block);
    VEC_PUSH(&sketch->arena, into->steps, (CStep){step, into->address + into->steps.count});
}

void sketch_goto(Sketch *sketch, uint32_t block, uint32_t to) {
    VEC_PUSH(&sketch->arena, sketch_block(sketch, block)->successors, to);
}

void sketch_branch(Sketch *sketch, uint32_t block, const CExpr *test, uint32_t yes, uint32_t no) {
    sketch_block(sketch, block)->exit = C_EXIT_BRANCH;
    sketch_block(sketch, block)->value = test;
    sketch_goto(sketch, block, yes);
    sketch_goto(sketch, block, no);
}

void sketch_return(Sketch *sketch, uint32_t block, const CExpr *value) {
    sketch_block(sketch, block)->exit = C_EXIT_RETURN;
    sketch_block(sketch, block)->value = value;
}

static void print_around(GString *out, const char *before, const CExpr *expr, const char *after) {
    g_string_append(out, before);
    c_print_expr(out, expr);
    g_string_append(out, after);
}

static void print_exit(GString *out, const CBlock *block) {
    const uint32_t *next = block->successors.at;
    if (block->exit == C_EXIT_NONE || (block->exit == C_EXIT_RETURN && !block->value)) {
        g_string_append(out, " return;\n");
    } else if (block->exit == C_EXIT_RETURN) {
        print_around(out, " return ", block->value, ";\n");
    } else if (block->exit == C_EXIT_BRANCH) {
        print_around(out, " if (", block->value, ")");
        g_string_append_printf(out, " goto L%u; goto L%u;\n", next[0], next[1]);
    } else if (block->exit == C_EXIT_SWITCH) {
        print_around(out, " switch (", block->value, ") {");
        VEC_EACH (label, block->cases) {
            print_around(out, " case ", label->value, ":");
            g_string_append_printf(out, " goto L%u;", next[label->successor]);
        }
        g_string_append_printf(out, " } goto L%u;\n", next[MAX(block->fallback, 0)]);
    } else {
        g_string_append_printf(out, " goto L%u;\n", next[0]);
    }
}

void sketch_print_raw(GString *out, const Sketch *sketch, const char *name) {
    type_print(out, sketch->symbol.type->target, name);
    g_string_append(out, "(int a, int b) {\n");
    for (uint32_t i = 2; i < SKETCH_VARIABLES; i++) {
        type_print(out, sketch->variables[i]->type, sketch->variables[i]->variable->name);
        g_string_append(out, "; ");
    }
    VEC_EACH (block, sketch->function.blocks) {
        g_string_append_printf(out, "L%td:", block - sketch->function.blocks.at);
        VEC_EACH (step, block->steps)
            print_around(out, " ", step->expr, ";");
        print_exit(out, block);
    }
    g_string_append(out, "}\n");
}

CText sketch_print(Sketch *sketch) {
    c_structure(&sketch->tree, &sketch->function);
    return c_print_function(&sketch->arena, &sketch->function);
}
