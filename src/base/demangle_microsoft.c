// Reads the name and scopes from Microsoft's decorated names, which list them innermost first:
// `?size@?$vector@H@std@@QEBA_KXZ` is std::vector<>::size. Types are only stepped over.
#include "base/demangle.h"

#include <glib.h>

enum { MOST_SCOPES = 16, MOST_REMEMBERED = 10, DEEPEST = 32 };

typedef struct {
    Arena *arena;
    const char *at;
    const char *remembered[MOST_REMEMBERED]; // a digit repeats one of these
    unsigned remembered_count, depth;
    bool failed;
} Parser;

typedef struct {
    const char *at[MOST_SCOPES];
    unsigned count;
} Scopes;

// By the digit or letter after `?`, and after `?_`.
static const char codes[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const char *const operators[sizeof codes] = {
    "",   "",   " new", " delete", "=", ">>", "<<", "!",   "==", "!=", "[]", " cast",
    "->", "*",  "++",   "--",      "-", "+",  "&",  "->*", "/",  "%",  "<",  "<=",
    ">",  ">=", ",",    "()",      "~", "^",  "|",  "&&",  "||", "*=", "+=", "-="};
static const char *const specials[sizeof codes] = {"operator/=",
                                                   "operator%=",
                                                   "operator>>=",
                                                   "operator<<=",
                                                   "operator&=",
                                                   "operator|=",
                                                   "operator^=",
                                                   "`vtable'",
                                                   "`base table'",
                                                   "`virtual call'",
                                                   [11] = "`guard'",
                                                   "`string'",
                                                   "`base destructor'",
                                                   "`array deleting destructor'",
                                                   "`default constructor'",
                                                   "`deleting destructor'",
                                                   "`array constructor'",
                                                   "`array destructor'",
                                                   [27] = "`typeinfo'",
                                                   [30] = "operator new[]",
                                                   "operator delete[]"};

static bool accept(Parser *p, const char *text) {
    bool found = g_str_has_prefix(p->at, text);
    p->at += found ? strlen(text) : 0;
    return found;
}

static char next(Parser *p) {
    p->failed |= !*p->at;
    return *p->at ? *p->at++ : '\0';
}

// One digit, or letters up to an `@`.
static unsigned read_number(Parser *p) {
    accept(p, "?");
    if (g_ascii_isdigit(*p->at))
        return next(p) - '0' + 1;
    p->at += strspn(p->at, "ABCDEFGHIJKLMNOP");
    p->failed |= !accept(p, "@");
    return 0;
}

static void skip_type(Parser *p);
static void read_scopes(Parser *p, Scopes *scopes);

// Its convention, its result, its parameters and what it may throw.
static void skip_function(Parser *p) {
    next(p);
    if (!accept(p, "@"))
        skip_type(p);
    if (!accept(p, "X"))
        while (!p->failed && !accept(p, "@") && !accept(p, "Z"))
            skip_type(p);
    p->failed |= !accept(p, "Z") && !accept(p, "_E");
}

static void skip_qualifiers(Parser *p) {
    p->at += strspn(p->at, "EFIGH");
    next(p);
}

static void skip_type(Parser *p) {
    if ((p->failed |= ++p->depth > DEEPEST))
        return;
    if (accept(p, "$$V") || accept(p, "$$T") || accept(p, "$$Z") || accept(p, "$S")) {
        // An empty pack, or nullptr.
    } else if (accept(p, "$0")) {
        read_number(p);
    } else if (accept(p, "$$A6") || accept(p, "P6") || accept(p, "Q6") || accept(p, "A6")) {
        skip_function(p);
    } else if (accept(p, "$$B")) {
        skip_type(p);
    } else if (accept(p, "$$Q") || accept(p, "$$C") ||
               (*p->at && strchr("?ABPQRS", *p->at) && next(p))) {
        skip_qualifiers(p);
        skip_type(p);
    } else if (accept(p, "Y")) {
        for (unsigned dimensions = read_number(p); dimensions; dimensions--)
            read_number(p);
        skip_type(p);
    } else if (accept(p, "T") || accept(p, "U") || accept(p, "V") || accept(p, "W4")) {
        read_scopes(p, &(Scopes){0});
    } else {
        accept(p, "_");
        p->failed |= !g_ascii_isalnum(next(p));
    }
    p->depth--;
}

static const char *remember(Parser *p, const char *name) {
    if (p->remembered_count < MOST_REMEMBERED)
        p->remembered[p->remembered_count++] = name;
    return name;
}

static const char *read_word(Parser *p) {
    int length = (int)strcspn(p->at, "@");
    const char *word = arena_printf(p->arena, "%.*s", length, p->at);
    p->at += length;
    p->failed |= !length || !accept(p, "@");
    return word;
}

// A constructor is "" and a destructor "~", until their class is known.
static const char *read_special(Parser *p) {
    if (accept(p, "__E") || accept(p, "__F"))
        return p->at[-1] == 'E' ? "`initializer'" : "`finalizer'";
    bool is_second = accept(p, "_");
    const char *code = strchr(codes, next(p));
    size_t index = code ? (size_t)(code - codes) : sizeof codes - 1;
    const char *name = is_second ? specials[index] : operators[index];
    p->failed |= !name;
    if (is_second && code && *code == 'R') {
        char kind = next(p);
        for (unsigned i = 0; kind == '1' && i < 4; i++)
            read_number(p);
        p->at += kind == '0' ? strnlen(p->at, 3) : 0;
    }
    return is_second || !name ? name
           : index < 2        ? &"~"[!index]
                              : arena_printf(p->arena, "operator%s", name);
}

// A template's arguments have a memory of their own.
static const char *read_template(Parser *p) {
    Parser inner = {.arena = p->arena, .at = p->at, .depth = p->depth + 1};
    const char *name =
        accept(&inner, "?") ? read_special(&inner) : remember(&inner, read_word(&inner));
    while (!inner.failed && !accept(&inner, "@"))
        skip_type(&inner);
    p->at = inner.at;
    p->failed |= inner.failed;
    return name && g_ascii_isalnum(name[0]) && !g_str_has_prefix(name, "operator")
               ? arena_printf(p->arena, "%s<>", name)
               : name;
}

static void add_scope(Parser *p, Scopes *scopes, const char *name) {
    p->failed |= !name || scopes->count == MOST_SCOPES;
    if (name && *name != '?' && scopes->count < MOST_SCOPES)
        scopes->at[scopes->count++] = name;
}

static void read_symbol(Parser *p, Scopes *scopes);

static void read_scopes(Parser *p, Scopes *scopes) {
    while (!p->failed && !accept(p, "@")) {
        if (g_ascii_isdigit(*p->at)) {
            add_scope(p, scopes, p->remembered[next(p) - '0']);
        } else if (accept(p, "?$")) {
            add_scope(p, scopes, remember(p, read_template(p)));
        } else if (*p->at != '?' || g_str_has_prefix(p->at, "?A0x")) {
            add_scope(p, scopes, remember(p, read_word(p)));
        } else {
            // A block of a function, whose whole name follows. Nothing that we want comes after.
            read_number(p);
            if (accept(p, "??") && ++p->depth < DEEPEST)
                read_symbol(p, scopes);
            p->failed = true;
        }
    }
}

static void read_symbol(Parser *p, Scopes *scopes) {
    unsigned first = scopes->count;
    if (accept(p, "?$"))
        add_scope(p, scopes, read_template(p));
    else if (accept(p, "?"))
        add_scope(p, scopes, read_special(p));
    read_scopes(p, scopes);
    if (scopes->count > first + 1 && (!*scopes->at[first] || *scopes->at[first] == '~'))
        scopes->at[first] =
            arena_printf(p->arena, "%s%s", scopes->at[first], scopes->at[first + 1]);
}

const char *demangle_microsoft(Arena *arena, const char *name) {
    Parser p = {.arena = arena, .at = name + 1};
    Scopes scopes = {0};
    read_symbol(&p, &scopes);
    g_autoptr(GString) text = g_string_new(NULL);
    while (scopes.count--)
        g_string_append_printf(text, "%s%s", scopes.at[scopes.count], scopes.count ? "::" : "");
    return text->len ? arena_printf(arena, "%s", text->str) : NULL;
}
