#include "scan/managed/text.h"

#include "scan/managed/compiler.h"
#include "scan/secrets.h"

enum { LONGEST_TYPE = 6 };

typedef struct {
    const char *path;
    Words defined;
    Warnings *warnings;
    Arena *arena;
    const Token *first;
    const Token *function, *function_to; // the name and the end of the last outermost one
    const Token *explained_to;           // the end of the last unsafe block that has a comment
    const Token *secret_to;              // and of the last function that is about a secret
} Pass;

static void add(const Pass *p, Rule rule, const Token *at, const char *message) {
    VEC_PUSH(
        p->arena, *p->warnings,
        (Warning){rule, p->path, message, at->line, at->column, true,
                  at < p->function_to ? arena_printf(p->arena, "%s", p->function->text) : NULL});
}

static bool is_mark_among(const Token *at, const char *marks) {
    return at->kind == TOKEN_MARK && strchr(marks, *at->text);
}

// The brace that opens the item's body, or the semicolon that ends it, or whatever closes it in.
static const Token *body_of(const Token *at) {
    while (at->kind && !is_mark_among(at, "{;)]}"))
        at = token_after(at);
    return at;
}

const Token *text_unsafe_body(const Token *at) {
    bool starts = tokens_are(at, "unsafe {") || tokens_are(at, "unsafe fn ?") ||
                  tokens_are(at, "unsafe extern fn ?") || tokens_are(at, "unsafe extern \" fn ?");
    return starts && body_of(at)->span ? body_of(at) : NULL;
}

// Only a plain name is judged. Code under any other condition counts as built.
static const Token *past_inactive_item(const Pass *p, const Token *at) {
    bool is_negated = tokens_are(at, "# [ cfg ( not ( ? ) ) ]");
    if (!is_negated && !tokens_are(at, "# [ cfg ( ? ) ]") && !tokens_are(at, "# [ test ]"))
        return at;
    const char *name = at[is_negated ? 6 : tokens_are(at + 2, "cfg") ? 4 : 2].text;
    if ((words_hold(p->defined, name) || g_str_equal(name, "unix")) != is_negated)
        return at;
    const Token *body = body_of(at);
    return body + body->span;
}

// From Swift's `#if`, `#elseif` or `#else` to the next of its kind.
static const Token *next_clause(const Token *at) {
    unsigned depth = 0;
    for (at++; at->kind; at++) {
        bool ends = tokens_are(at, "# endif");
        if (!depth && (ends || tokens_are(at, "# else") || tokens_are(at, "# elseif")))
            break;
        depth += (unsigned)tokens_are(at, "# if") - ends;
    }
    return at;
}

// Of a condition that is more than a name, the first clause counts as built.
static const Token *past_inactive_clauses(const Pass *p, const Token *at) {
    if (tokens_are(at, "# else") || tokens_are(at, "# elseif")) {
        while (at->kind && !tokens_are(at, "# endif"))
            at = next_clause(at);
        return at;
    }
    for (bool is_first = tokens_are(at, "# if"); is_first || tokens_are(at, "# elseif");
         is_first = false) {
        bool is_negated = tokens_are(at + 2, "!");
        const Token *name = at + 2 + is_negated;
        if (!name[1].starts_line ||
            (words_hold(p->defined, name->text) || tokens_are(name, "true")) != is_negated)
            break;
        at = next_clause(at);
    }
    return at;
}

// The constant that the rest of an expression falls back on, by `??` or `unwrap_or`; or NULL.
static const Token *fallback_in(const Token *at) {
    for (; at->kind && !is_mark_among(at, ",;)]{}"); at = token_after(at)) {
        if (at->starts_line && !is_mark_among(at, ".?") && !is_mark_among(at - 1, "="))
            break;
        if (is_mark_among(at, "?") && is_mark_among(at + 1, "?") && at[2].kind == TOKEN_STRING)
            return at + 2;
        if (tokens_are(at, "unwrap_or (") || tokens_are(at, "unwrap_or_else (")) {
            at += tokens_are(at + 2, "| |") ? 4 : tokens_are(at + 2, "| ? |") ? 5 : 2;
            at += tokens_are(at, "String : : from (") ? 5 : 0;
            return at->kind == TOKEN_STRING ? at : NULL;
        }
    }
    return NULL;
}

// The constant that a setting is given, or that stands in for it, where a string names it; or NULL.
static const Token *constant_for_setting(const Token *name) {
    if (tokens_are(name, "\" ] = \""))
        return name + 3;
    if (tokens_are(name - 2, "insert ( \" , \"") || tokens_are(name - 2, "env ( \" , \"") ||
        tokens_are(name - 2, "set_var ( \" , \""))
        return name + 2;
    return is_mark_among(name + 1, ")]") ? fallback_in(name + 2) : NULL;
}

// The constant that a name is given or compared with, as in `name: Type = "text"`, `name: "text"`,
// `name == "text"`, `name = other ?? "text"` and `name() -> Type { return "text" }`; or NULL.
static const Token *constant_for(const Token *name) {
    const Token *at = name + 1;
    if (tokens_are(at, ": \"") || tokens_are(at, ": String : : from ( \""))
        return at + (at[1].kind == TOKEN_STRING ? 1 : 6);
    if (tokens_are(at, "= = \"") || tokens_are(at, "! = \""))
        return at + 2;
    if (name->kind == TOKEN_STRING && is_mark_among(at, ",)]"))
        return constant_for_setting(name);
    const Token *fallback = tokens_are(at, ":") ? fallback_in(at) : NULL;
    if (fallback)
        return fallback;
    bool has_type = tokens_are(at, ":") || tokens_are(at, "( ) - >");
    for (unsigned i = 0;
         has_type && i < LONGEST_TYPE && at->kind && !at->starts_line && !is_mark_among(at, "={,)");
         i++)
        at = token_after(at);
    if (has_type && (tokens_are(at, "{ \" }") || tokens_are(at, "{ return \"")))
        return at + (at[1].kind == TOKEN_STRING ? 1 : 2);
    if (!tokens_are(at, "="))
        return NULL;
    at += tokens_are(at, "= String : : from (") ? 6 : tokens_are(at, "= *") ? 2 : 1;
    return at->kind == TOKEN_STRING ? at : fallback_in(at);
}

// Examples have a plain word in that place, and templates a gap.
static bool has_password_in_url(const char *text) {
    return strchr(text, '@') &&
           g_regex_match_simple("://[\\w.-]*:(?![a-z]*@|[A-Z_]*@)[^\\s@/:$%{}<\\\\*]{6,}@\\w", text,
                                G_REGEX_RAW, 0);
}

static bool is_reported(const Pass *p, const Token *value) {
    VEC_EACH (each, *p->warnings)
        if (each->rule == RULE_CREDENTIAL && each->file == p->path && each->line == value->line)
            return true;
    return false;
}

static void find_credential(const Pass *p, const Token *at) {
    if (at->kind == TOKEN_STRING && secret_is_token(at->text))
        add(p, RULE_CREDENTIAL, at, secret_message(NULL, p->arena));
    else if (at->kind == TOKEN_STRING && has_password_in_url(at->text))
        add(p, RULE_CREDENTIAL, at, "a constant address holds a password");
    // An enumeration's raw value is only a name.
    if (at->kind == TOKEN_MARK || !secret_is_name(at->text) || tokens_are(at - 1, "case"))
        return;
    const Token *value = constant_for(at);
    if (value && secret_is_value(value->text) && !strstr(value->text, "\\(") &&
        !strstr(value->text, "{}") && !is_reported(p, value))
        add(p, RULE_CREDENTIAL, value, secret_message(at->text, p->arena));
}

// An array of MaybeUninit is the one type that may be left unset. Tokens do not say which type is
// meant, so a file that has such an array is trusted.
static bool makes_unset_value(const Pass *p, const Token *at) {
    if (!tokens_are(at, "uninit ( ) . assume_init ("))
        return tokens_are(at, "mem : : uninitialized");
    for (const Token *each = p->first; each->kind; each++)
        if (tokens_are(each, "[ MaybeUninit <") || tokens_are(each, "[ mem : : MaybeUninit <"))
            return false;
    return true;
}

static bool names_secret(const Token *from, const Token *to) {
    for (; from < to; from++)
        if (from->kind == TOKEN_WORD && secret_is_name(from->text))
            return true;
    return false;
}

static void find_in_rust(Pass *p, const Token *at) {
    const Token *body = text_unsafe_body(at);
    if (body && (at->is_safe || body[1].is_safe))
        p->explained_to = MAX(p->explained_to, body + body->span);
    else if (body == at + 1)
        add(p, RULE_UNSAFE_BLOCK, at, "no SAFETY comment says why this unsafe block is sound");
    bool is_cast = tokens_are(at, "transmute") || tokens_are(at, "transmute_copy");
    if (is_cast && (tokens_are(at + 1, "(") || tokens_are(at + 1, ": : <")) &&
        !tokens_are(at - 1, "fn") && !tokens_are(at - 1, ".") && !at->is_safe &&
        at > p->explained_to)
        add(p, RULE_TRANSMUTE, at,
            arena_printf(
                p->arena,
                "%s reads a value as another type, and no SAFETY comment says why that is sound",
                at->text));
    if (makes_unset_value(p, at))
        add(p, RULE_UNSAFE_API, at, "a value is made of memory that was never written");
    body = tokens_are(at, "fn ?") ? body_of(at) : NULL;
    if (body && names_secret(at, body))
        p->secret_to = MAX(p->secret_to, body + body->span);
    if (at < p->secret_to && tokens_are(at, "DefaultHasher : : new"))
        add(p, RULE_CRYPTO, at,
            "a secret is hashed with DefaultHasher, which is not made to resist attack");
}

// Whether the body of a closure only gives back its argument, as `{ $0 }` and `{ p in p }` do.
static bool gives_argument(const Token *brace) {
    bool is_named = tokens_are(brace, "{ ? in");
    const Token *at = brace + (is_named ? 3 : 1);
    at += tokens_are(at, "return");
    return g_str_equal(at->text, is_named ? brace[1].text : "$0") &&
           (tokens_are(at + 1, "}") || tokens_are(at + 1, ". baseAddress }") ||
            tokens_are(at + 1, ". baseAddress ! }"));
}

static void find_in_swift(Pass *p, const Token *at) {
    if (tokens_are(at, "unsafeBitCast (") && !at->is_safe)
        add(p, RULE_TRANSMUTE, at,
            "unsafeBitCast reads a value as another type, and no SAFETY comment says why that is "
            "sound");
    if (at->kind != TOKEN_WORD ||
        !(g_str_has_prefix(at->text, "withUnsafe") || tokens_are(at, "withCString")))
        return;
    const Token *brace = tokens_are(at + 1, "(") ? token_after(at + 1) : at + 1;
    if (tokens_are(brace, "{") && gives_argument(brace))
        add(p, RULE_USE_AFTER_RETURN, at,
            arena_printf(p->arena,
                         "the pointer from %s is valid only within its closure, which returns it",
                         at->text));
}

void text_find_in(const Token *first, const char *path, Words defined, Warnings *warnings,
                  Arena *arena) {
    Pass p = {path_for_people(arena, path, NULL),
              defined,
              warnings,
              arena,
              first,
              first,
              first - 1,
              first - 1,
              first - 1};
    bool is_rust = path_language(path) == LANGUAGE_RUST;
    for (const Token *at = first; at->kind; at++) {
        if (tokens_are(at, "#"))
            at = is_rust ? past_inactive_item(&p, at) : past_inactive_clauses(&p, at);
        if (!at->kind)
            break;
        if (at > p.function_to && tokens_are(at, is_rust ? "fn ?" : "func ?")) {
            p.function = at + 1;
            p.function_to = body_of(at) + body_of(at)->span;
        }
        find_credential(&p, at);
        (is_rust ? find_in_rust : find_in_swift)(&p, at);
    }
}

void text_find_faults(const char *path, Words defined, Warnings *warnings, Arena *arena) {
    Arena scratch = {0};
    text_find_in(tokens_of_file(path, &scratch), path, defined, warnings, arena);
    arena_free(&scratch);
}
