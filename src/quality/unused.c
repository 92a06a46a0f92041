// Finds the functions that no used code refers to.
//
// Two kinds of evidence keep a function. One is a reference that the compiler resolved. The other
// is a *loose* mention of its name, which no unit resolved: in a macro, an attribute, a template, a
// branch of `#if` that is off, or a file that was not parsed.
#include "quality/quality.h"

typedef struct Symbol Symbol;
struct Symbol {
    uint64_t id;
    bool is_used, is_defined, is_referred_to, is_local;
    VEC(Symbol *) uses;
};

typedef VEC(const Declared *) Namesakes;

typedef struct {
    Quality *quality;
    Arena arena;
    GHashTable *symbols;      // by id
    GHashTable *names;        // from a word to the Namesakes that are not yet known to be used
    GHashTable *words;        // every name in the text
    Words prefixes, suffixes; // that macros paste onto their arguments
} Usage;

static Symbol *symbol_of(Usage *usage, uint64_t id) {
    Symbol *symbol = g_hash_table_lookup(usage->symbols, &id);
    if (!symbol) {
        symbol = ARENA_NEW(&usage->arena, Symbol, 1);
        symbol->id = id;
        g_hash_table_insert(usage->symbols, &symbol->id, symbol);
    }
    return symbol;
}

static void keep(Usage *usage, uint64_t id) {
    Symbol *first = symbol_of(usage, id);
    VEC(Symbol *) stack = {0};
    if (!first->is_used)
        VEC_PUSH(&usage->arena, stack, first);
    while (stack.count) {
        Symbol *symbol = stack.at[--stack.count];
        if (symbol->is_used)
            continue;
        symbol->is_used = true;
        VEC_EACH (used, symbol->uses)
            VEC_PUSH(&usage->arena, stack, *used);
    }
}

static bool is_open(Usage *usage, const Declared *function) {
    return !symbol_of(usage, function->facts.symbol)->is_used;
}

static void link_symbols(Usage *usage) {
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, usage->quality->uses);
    for (void *key; g_hash_table_iter_next(&uses, &key, NULL);) {
        const UseFact *use = key;
        Symbol *user = symbol_of(usage, use->user), *used = symbol_of(usage, use->used);
        VEC_PUSH(&usage->arena, user->uses, used);
        used->is_referred_to = true;
    }
    VEC_EACH (each, usage->quality->functions) {
        const FunctionFact *facts = &(*each)->facts;
        Symbol *symbol = symbol_of(usage, facts->symbol);
        symbol->is_defined |= facts->is_definition;
        symbol->is_local |=
            facts->traits & TRAIT_INTERNAL && (*each)->file->is_unit && !(*each)->file->is_included;
    }
}

// Why some callers may not have been seen, or NULL.
static const char *find_gap(Usage *usage) {
    VEC_EACH (unit, usage->quality->units)
        if (unit->cause)
            return "some units were not read whole";
    VEC_EACH (each, usage->quality->functions) {
        const Symbol *symbol = symbol_of(usage, (*each)->facts.symbol);
        if (usage->quality->has_only_files && (*each)->file->is_judged && !(*each)->file->is_unit &&
            symbol->id && symbol->is_referred_to && !symbol->is_defined)
            return "these files are only part of a program";
    }
    return NULL;
}

static void keep_roots(Usage *usage) {
    Quality *quality = usage->quality;
    Interface interface = interface_find(quality, &usage->arena);
    const char *gap = find_gap(usage);
    keep(usage, 0);
    VEC_EACH (each, quality->functions) {
        const Declared *function = *each;
        if (is_open(usage, function) &&
            (function->facts.traits & TRAIT_KEPT ||
             (gap && !symbol_of(usage, function->facts.symbol)->is_local) ||
             interface_holds(&interface, function)))
            keep(usage, function->facts.symbol);
    }
    if (gap)
        quality->remark = arena_printf(
            &quality->arena, "%s, so unused-function judges only what is local to a file", gap);
}

// Lists the functions that are still in question, and have these traits. Returns whether any is.
static bool list_names(Usage *usage, uint32_t traits) {
    g_hash_table_remove_all(usage->names);
    VEC_EACH (each, usage->quality->functions) {
        void *word = GUINT_TO_POINTER((*each)->facts.word);
        if (!is_open(usage, *each) || ((*each)->facts.traits & traits) != traits)
            continue;
        if (!g_hash_table_contains(usage->names, word))
            g_hash_table_insert(usage->names, word, ARENA_NEW(&usage->arena, Namesakes, 1));
        Namesakes *namesakes = g_hash_table_lookup(usage->names, word);
        VEC_PUSH(&usage->arena, *namesakes, *each);
    }
    return g_hash_table_size(usage->names);
}

// Another source file can name a local function only by including its file.
static bool can_mean(Usage *usage, const CodeFile *file, uint32_t offset,
                     const Declared *function) {
    if (file == function->file)
        return offset < function->facts.body || offset >= function->facts.end;
    return !symbol_of(usage, function->facts.symbol)->is_local || file->is_included ||
           strstr(file->text, strrchr(function->file->real, '/') + 1);
}

static void mention(Usage *usage, const CodeFile *file, uint32_t offset, uint32_t word) {
    Namesakes *namesakes = g_hash_table_lookup(usage->names, GUINT_TO_POINTER(word));
    for (uint32_t i = 0; namesakes && i < namesakes->count;) {
        const Declared *function = namesakes->at[i];
        if (is_open(usage, function) && !can_mean(usage, file, offset, function)) {
            i++;
            continue;
        }
        keep(usage, function->facts.symbol);
        namesakes->at[i] = namesakes->at[--namesakes->count];
    }
}

// dlsym and `alias` take a name as a whole string, and assembly has names anywhere in one.
static void read_string(Usage *usage, const CodeFile *file, const Token *token, bool is_assembly) {
    const char *text = file->text + token->offset;
    for (uint32_t at = 1, length; at < token->length; at += length + 1) {
        for (length = 0; at + length < token->length && is_word_byte(text[at + length]);)
            length++;
        if (length && (is_assembly || length + 2 == token->length))
            mention(usage, file, token->offset, word_hash(text + at, length));
    }
}

static void add_part(Usage *usage, Words *parts, const CodeFile *file, const Token *token) {
    if (token->kind == TOKEN_NAME)
        VEC_PUSH(
            &usage->arena, *parts,
            arena_printf(&usage->arena, "%.*s", (int)token->length, file->text + token->offset));
}

static void read_mentions(Usage *usage, const CodeFile *file) {
    const GByteArray *resolved = file->resolved;
    bool is_assembly = false;
    VEC_EACH (token, file->tokens) {
        uint32_t at = token->offset;
        if (token->kind == TOKEN_TEXT) {
            read_string(usage, file, token, is_assembly);
        } else if (token->kind != TOKEN_MARK) {
            is_assembly |=
                token_is(token, "asm") || token_is(token, "__asm__") || token_is(token, "__asm");
            g_hash_table_add(usage->words, GUINT_TO_POINTER(token->hash));
            if (!resolved || at / 8 >= resolved->len || !(resolved->data[at / 8] >> at % 8 & 1))
                mention(usage, file, at, token->hash);
        } else if (token_is(token, "##") && token != file->tokens.at && token + 1 != token_end) {
            add_part(usage, &usage->prefixes, file, token - 1);
            add_part(usage, &usage->suffixes, file, token + 1);
        }
        is_assembly &= !token_is(token, ";");
    }
}

static void read_neighbour(Usage *usage, CodeFile neighbour) {
    Arena scratch = {0};
    file_read(&neighbour, &scratch);
    read_mentions(usage, &neighbour);
    arena_free(&scratch);
}

static bool is_word(const Usage *usage, const char *text, size_t length) {
    return length && g_hash_table_contains(usage->words, GUINT_TO_POINTER(word_hash(text, length)));
}

// Whether a macro such as `on_##name` could make this name, from a word that is written somewhere.
static bool may_be_pasted(const Usage *usage, const char *title) {
    const char *name = strrchr(title, ':') ? strrchr(title, ':') + 1 : title;
    VEC_EACH (prefix, usage->prefixes)
        if (g_str_has_prefix(name, *prefix) &&
            is_word(usage, name + strlen(*prefix), strlen(name) - strlen(*prefix)))
            return true;
    VEC_EACH (suffix, usage->suffixes)
        if (g_str_has_suffix(name, *suffix) && is_word(usage, name, strlen(name) - strlen(*suffix)))
            return true;
    return false;
}

// A library's template may call `lock`, `begin` or `to_json` on whatever it is given.
static void read_library(Usage *usage, CodeFile library) {
    Arena scratch = {0};
    file_read(&library, &scratch);
    VEC_EACH (token, library.tokens)
        if (token->kind == TOKEN_NAME && token + 1 != token_end &&
            (token_is(token + 1, "(") || token_is(token + 1, "<")))
            mention(usage, &library, token->offset, token->hash);
    arena_free(&scratch);
}

static void keep_mentioned(Usage *usage) {
    Quality *quality = usage->quality;
    // The language itself calls these.
    static const char *const implied[] = {"begin",
                                          "end",
                                          "get",
                                          "await_ready",
                                          "await_suspend",
                                          "await_resume",
                                          "yield_value",
                                          "return_value",
                                          "return_void",
                                          "initial_suspend",
                                          "final_suspend",
                                          "await_transform",
                                          "get_return_object",
                                          "unhandled_exception",
                                          NULL};
    if (!list_names(usage, 0))
        return;
    VEC_EACH (file, quality->files)
        read_mentions(usage, *file);
    Words neighbours = neighbours_list(quality, &usage->arena);
    VEC_EACH (path, neighbours)
        read_neighbour(usage, (CodeFile){.real = *path});
    VEC_EACH (function, quality->functions)
        if (is_open(usage, *function) && may_be_pasted(usage, (*function)->title))
            keep(usage, (*function)->facts.symbol);
    if (!list_names(usage, TRAIT_OPEN))
        return;
    for (const char *const *name = implied; *name; name++)
        mention(usage, &(CodeFile){.is_included = true}, 0, word_hash(*name, strlen(*name)));
    VEC_EACH (file, quality->files)
        if ((*file)->is_library && !(*file)->is_own)
            read_library(usage, **file);
}

static void report(Usage *usage, const Declared *function) {
    Quality *quality = usage->quality;
    const Symbol *symbol = symbol_of(usage, function->facts.symbol);
    Verdict *verdict = verdict_add(
        quality, ASPECT_UNUSED,
        place_in(quality, function->file, function->facts.name.offset, function->title),
        symbol->is_referred_to ? "only unused functions use it" : "nothing uses it", "");
    if (function->facts.traits & (TRAIT_INTERNAL | TRAIT_PRIVATE))
        return;
    verdict->finding.confidence = CONFIDENCE_MEDIUM;
    VEC_PUSH(&quality->arena, verdict->finding.evidence,
             "if other projects call it, name its header with --public");
}

void unused_find(Quality *quality) {
    g_autoptr(GHashTable) symbols = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    Usage usage = {quality, .symbols = symbols, .names = names, .words = words};
    link_symbols(&usage);
    keep_roots(&usage);
    keep_mentioned(&usage);
    VEC_EACH (function, quality->functions)
        if ((*function)->facts.end && is_open(&usage, *function))
            report(&usage, *function);
    arena_free(&usage.arena);
}
