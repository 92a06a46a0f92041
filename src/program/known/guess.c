// Names for functions that have no symbol, from the strings of their assertions and usage messages.
// Only a few blocks are decoded again, so a file pays next to nothing for this.
#include "program/known/known.h"

enum { LONGEST_NAME = 200, MOST_USAGE_BLOCKS = 12, USAGE_SEARCH_BYTES = 1024 };

// These never return, and are given the name of the function that fails.
static const struct {
    const char *name;
    unsigned argument;
} assertions[] = {
    {"__assert_fail", 3},
    {"__assert_perror_fail", 3},
    {"g_assertion_message_expr", 3},
};

static const char *string_of(const Program *program, const Instruction *instruction) {
    bool names =
        instruction->reference_count && instruction->references[0].kind == REFERENCE_ADDRESS;
    return names ? image_string(program->image, instruction->references[0].address) : NULL;
}

// The string in a register at the block's end. Unoptimised code takes it there through another.
static const char *string_in(const Program *program, const CodeBlock *block, unsigned reg) {
    const char *latest = NULL, *held = NULL;
    Instruction instruction;
    for (uint64_t at = block->address; at < block->address + block->size &&
                                       program->arch->decode(program->image, at, &instruction);
         at += instruction.length) {
        const char *own = string_of(program, &instruction);
        if (instruction.writes & register_bit(reg) && instruction.flow == FLOW_NEXT)
            held = own ? own : latest;
        latest = own;
    }
    return held;
}

// clang, and gcc for C++, give the whole prototype.
static const char *name_in(const char *text, Arena *arena) {
    const char *end = text + strnlen(text, LONGEST_NAME), *open = memchr(text, '(', end - text);
    const char *start = end = open ? open : end;
    while (start > text && (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] == ':'))
        start--;
    if (start == end || (!open && (start != text || *end)))
        return NULL;
    g_autoptr(GString) name = g_string_new_len(start, end - start);
    g_string_replace(name, "::", "_", 0);
    return identifier_is_valid(name->str) ? arena_printf(arena, "%s", name->str) : NULL;
}

typedef struct {
    const char *name;
    uint32_t function;
} Claim;
typedef VEC(Claim) Claims;

static void find_claims(const Program *program, uint64_t target, unsigned reg, Claims *claims,
                        Arena *arena) {
    for (uint32_t i = 0; i < program->functions.count; i++) {
        VEC_EACH (block, program->functions.at[i].blocks) {
            const char *text = block->exit == EXIT_NO_RETURN && block->target == target
                                   ? string_in(program, block, reg)
                                   : NULL;
            const char *name = text ? name_in(text, arena) : NULL;
            if (name)
                VEC_PUSH(arena, *claims, (Claim){name, i});
        }
    }
}

// A name that several functions have, or one of several that a function has, was inlined.
static void name_from_assertions(const Program *program, const char **names, Arena *arena) {
    static const char *const several = "";
    Claims claims = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(assertions); i++) {
        const ImageSymbol *symbol = image_symbol_named(program->image, assertions[i].name);
        if (symbol)
            find_claims(program, symbol->address,
                        program->arch->convention->int_arguments.at[assertions[i].argument],
                        &claims, arena);
    }
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (claim, claims) {
        const Claim *other = g_hash_table_lookup(owners, claim->name);
        bool is_shared =
            other ? other->function != claim->function : g_hash_table_contains(owners, claim->name);
        g_hash_table_insert(owners, (void *)claim->name, is_shared ? NULL : claim);
    }
    VEC_EACH (claim, claims) {
        const char **name = &names[claim->function];
        if (g_hash_table_lookup(owners, claim->name) &&
            !image_symbol_named(program->image, claim->name) &&
            !library_find(program->types, claim->name) && !g_str_equal(claim->name, "main"))
            *name = !*name || g_str_equal(*name, claim->name) ? claim->name : several;
    }
    VEC_EACH (claim, claims)
        if (names[claim->function] == several)
            names[claim->function] = NULL;
}

// A function that only prints its usage either exits or has few branches.
static bool prints_usage(const Program *program, const Function *function) {
    if (function->symbol || (!function->no_return && function->blocks.count > MOST_USAGE_BLOCKS))
        return false;
    Instruction instruction;
    VEC_EACH (block, function->blocks) {
        for (uint64_t at = block->address;
             at < block->address + block->size && at - function->address < USAGE_SEARCH_BYTES &&
             program_decode(program, function, at, &instruction);
             at += instruction.length) {
            const char *text = string_of(program, &instruction);
            if (text &&
                g_ascii_strncasecmp(text + strspn(text, " \n"), "usage:", strlen("usage:")) == 0)
                return true;
        }
    }
    return false;
}

// Programs call it from main, or from the function that main calls to read the options.
static void name_from_usage(const Program *program, const Function *main, const char **names) {
    const Function *functions = program->functions.at;
    VEC_EACH (callee, main->callees)
        if (!names[*callee] && prints_usage(program, &functions[*callee])) {
            names[*callee] = "usage";
            return;
        }
    VEC_EACH (callee, main->callees)
        VEC_EACH (next, functions[*callee].callees)
            if (!names[*next] && functions[*next].no_return &&
                prints_usage(program, &functions[*next])) {
                names[*next] = "usage";
                return;
            }
}

const char **known_guess_names(const Program *program, Arena *arena) {
    const char **names = ARENA_NEW(arena, const char *, program->functions.count);
    name_from_assertions(program, names, arena);
    VEC_EACH (function, program->functions)
        if (function->is_main)
            name_from_usage(program, function, names);
    return names;
}
