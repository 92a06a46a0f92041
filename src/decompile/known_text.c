// Puts known names and the user's comments on a structured function.
#include "decompile/known.h"

#include "base/sorted.h"
#include "decompile/statement.h"

typedef struct {
    Arena *arena;
    const Program *program;
    GHashTable *taken; // what the function names outside itself, and the variables in sight
    VEC(const char *) in_sight;
} Naming;

static void take_symbols(Naming *n, const CExpr *expr) {
    for (const CSymbol *s = expr && expr->kind == C_SYMBOL ? expr->symbol : NULL; s; s = s->needs)
        g_hash_table_add(n->taken, (void *)s->name);
    for (uint32_t i = 0; expr && i < c_operand_count(expr); i++)
        take_symbols(n, c_operand(expr, i));
}

static void take_all_symbols(Naming *n, const CStmt *s) {
    for (; s; s = s->next) {
        take_symbols(n, s->expr);
        if (s->kind == C_FOR)
            take_symbols(n, s->step);
        take_all_symbols(n, s->body);
        take_all_symbols(n, s->other);
    }
}

static const char *take_name(Naming *n, const char *text) {
    const char *stem = identifier_is_valid(text) ? text : identifier_made_valid(n->arena, text);
    const char *name = stem;
    for (unsigned number = 2;
         g_hash_table_contains(n->taken, name) || known_is_typedef(n->program->known, name);
         number++)
        name = arena_printf(n->arena, "%s_%u", stem, number);
    g_hash_table_add(n->taken, (void *)name);
    return name;
}

static void declare(Naming *n, CVariable *variable) {
    variable->name = take_name(n, variable->given ? variable->given : variable->name);
    VEC_PUSH(n->arena, n->in_sight, variable->name);
}

static void leave_scope(Naming *n, uint32_t outer) {
    while (n->in_sight.count > outer)
        g_hash_table_remove(n->taken, n->in_sight.at[--n->in_sight.count]);
}

// A name is free again once its block has ended, so each loop can have its own `i`.
static void name_list(Naming *n, const CStmt *s) {
    for (; s; s = s->next) {
        if (s->kind == C_DECLARE)
            declare(n, (s->expr->kind == C_ASSIGN ? s->expr->a : s->expr)->variable);
        uint32_t outer = n->in_sight.count;
        name_list(n, s->kind == C_FOR ? s->other : NULL);
        name_list(n, s->body);
        leave_scope(n, outer);
        name_list(n, s->kind == C_FOR ? NULL : s->other);
        leave_scope(n, outer);
    }
}

static void give_names(Arena *arena, const Program *program, CFunction *function) {
    g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (variable, function->variables)
        if ((*variable)->given)
            g_hash_table_add(given, (void *)(*variable)->given);
    if (!g_hash_table_size(given))
        return;
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    Naming n = {arena, program, taken, {0}};
    take_all_symbols(&n, function->body);
    VEC_EACH (each, function->variables) {
        CVariable *variable = *each;
        const char *stem = variable->name;
        for (unsigned number = 2; !variable->given && g_hash_table_contains(given, variable->name);
             number++)
            variable->name = arena_printf(arena, "%s%u", stem, number);
    }
    VEC_EACH (variable, function->variables)
        if ((*variable)->is_parameter)
            declare(&n, *variable);
    name_list(&n, function->body);
}

// An instruction, and the statement that a comment on it should precede.
typedef struct {
    uint64_t address;
    CStmt *statement;
} Home;
typedef VEC(Home) Homes;

static void add_homes(Arena *arena, Homes *homes, const COrigin *origin, CStmt *statement) {
    for (; origin && origin->left; origin = origin->left)
        add_homes(arena, homes, origin->right, statement);
    if (origin && statement)
        VEC_PUSH(arena, *homes, (Home){origin->address, statement});
}

// `line` is the statement that starts the line that these are printed on, or NULL.
static void find_homes(Arena *arena, Homes *homes, CStmt *s, CStmt *line) {
    for (; s; s = s->next) {
        CStmt *own = line ? line : s->kind == C_CASE ? s->body : s;
        add_homes(arena, homes, s->origin, own);
        find_homes(arena, homes, s->body, NULL);
        CStmt *other = s->other;
        bool is_chained = s->kind == C_IF && other && other->kind == C_IF && !other->next;
        find_homes(arena, homes, other,
                   s->kind == C_FOR ? s
                   : is_chained     ? (other->body ? other->body : own)
                                    : NULL);
    }
}

static void append(Arena *arena, const char **comment, const char *text) {
    *comment = arena_printf(arena, "%s%s\n", *comment ? *comment : "", text);
}

// A statement is known by its last instruction, so a comment goes to the first at or after it.
static void place_comments(Arena *arena, const KnownFunction *known, CFunction *function) {
    Homes homes = {0};
    find_homes(arena, &homes, function->body, NULL);
    SORTED_UNIQUE(homes);
    VEC_EACH (comment, known->comments) {
        uint32_t next = MIN(SORTED_RANK(homes, comment->address - 1), homes.count - 1);
        bool is_head = comment->address == function->symbol->address || !homes.count;
        append(arena, is_head ? &function->comment : &homes.at[next].statement->comment,
               comment->text);
    }
}

void known_finish(CTree *tree, const LowerInput *input, CFunction *function) {
    const Program *program = input->analysis->program;
    const KnownFunction *known = known_function(program, input->function);
    if (known)
        known_name_constants(tree, program->known, function);
    if (known)
        give_names(tree->arena, program, function);
    if (known && known->comments.count)
        place_comments(tree->arena, known, function);
}
