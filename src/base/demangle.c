#include "base/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

enum { LONGEST = 2048, LONGEST_WORDS = 120 };

typedef struct {
    char text[LONGEST + sizeof "..."];
    size_t length;
    jmp_buf full;
} Output;

// A short name can stand for gigabytes, and the demanglers have no other way to be stopped.
static void add_text(const char *text, size_t length, void *context) {
    Output *out = context;
    size_t taken = MIN(length, LONGEST - out->length);
    if (taken)
        memcpy(out->text + out->length, text, taken);
    out->length += taken;
    g_strlcpy(out->text + out->length, taken < length ? "..." : "", sizeof "...");
    if (taken < length)
        longjmp(out->full, 1);
}

// Rust's older names are well-formed C++ too, so it is asked first.
static bool run(Output *out, const char *name, int options) {
    if (setjmp(out->full))
        return true;
    out->length = 0;
    if (rust_demangle_callback(name, options, add_text, out))
        return out->length;
    out->length = 0;
    return cplus_demangle_v3_callback(name, options, add_text, out) && out->length;
}

static const char *demangle_as(Arena *arena, const char *name, int options) {
    if (name[0] == '?')
        return demangle_microsoft(arena, name);
    Output out;
    bool is_mangled = name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
    return is_mangled && run(&out, name, options) ? arena_printf(arena, "%s", out.text) : NULL;
}

const char *demangle(Arena *arena, const char *name) {
    return demangle_as(arena, name, DMGL_PARAMS | DMGL_ANSI);
}

static void add_word(GString *out, const char *word, size_t length) {
    if (out->len && length && out->str[out->len - 1] != '_')
        g_string_append_c(out, '_');
    g_string_append_len(out, word, (gssize)length);
}

// Returns the length of the sign that it has spelled.
static size_t add_operator(GString *out, const char *text) {
    static const char *const names[][2] = {{"<=>", "compare"},
                                           {"<<=", "shl_assign"},
                                           {">>=", "shr_assign"},
                                           {"->*", "arrow_star"},
                                           {"()", "call"},
                                           {"[]", "index"},
                                           {"==", "eq"},
                                           {"!=", "ne"},
                                           {"<=", "le"},
                                           {">=", "ge"},
                                           {"<<", "shl"},
                                           {">>", "shr"},
                                           {"++", "inc"},
                                           {"--", "dec"},
                                           {"->", "arrow"},
                                           {"&&", "and"},
                                           {"||", "or"},
                                           {"+=", "add_assign"},
                                           {"-=", "sub_assign"},
                                           {"*=", "mul_assign"},
                                           {"/=", "div_assign"},
                                           {"%=", "mod_assign"},
                                           {"&=", "and_assign"},
                                           {"|=", "or_assign"},
                                           {"^=", "xor_assign"},
                                           {"=", "assign"},
                                           {"+", "add"},
                                           {"-", "sub"},
                                           {"*", "star"},
                                           {"/", "div"},
                                           {"%", "mod"},
                                           {"&", "bit_and"},
                                           {"|", "bit_or"},
                                           {"^", "xor"},
                                           {"~", "complement"},
                                           {"!", "not"},
                                           {"<", "lt"},
                                           {">", "gt"},
                                           {",", "comma"},
                                           {" new[]", "new_array"},
                                           {" delete[]", "delete_array"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_has_prefix(text, names[i][0])) {
            add_word(out, names[i][1], strlen(names[i][1]));
            return strlen(names[i][0]);
        }
    }
    return 0;
}

static const char *skip_brackets(const char *at) {
    for (int depth = 0; *at;) {
        bool is_arrow = at[0] == '-' && at[1] == '>';
        depth += strchr("<([", *at) ? 1 : strchr(">)]", *at) ? -1 : 0;
        at += 1 + is_arrow;
        if (depth <= 0)
            break;
    }
    return at;
}

const char *demangle_brief(Arena *arena, const char *name) {
    const char *at = demangle_as(arena, name, 0);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) unused = g_string_new(NULL);
    while (at && *at) {
        bool starts = !out->len || g_str_has_suffix(out->str, "::");
        size_t sign = g_str_has_suffix(out->str, "operator") ? add_operator(unused, at) : 0;
        if (g_str_has_prefix(at, "(anonymous namespace)::")) {
            at = skip_brackets(at) + strlen("::");
        } else if (sign || !strchr("<([", *at) || starts) {
            // Rust puts a type and its trait in brackets.
            const char *end = sign ? at + sign : starts && *at == '<' ? skip_brackets(at) : at + 1;
            g_string_append_len(out, at, end - at);
            at = end;
        } else {
            at = skip_brackets(at);
            at += g_str_has_prefix(at, " const::") ? strlen(" const") : 0;
        }
    }
    return out->len ? arena_printf(arena, "%s", g_strchomp(out->str)) : NULL;
}

unsigned demangle_count_floats(const char *name) {
    Output out;
    if (!g_str_has_prefix(name, "_Z") || !strpbrk(name, "fd") || !run(&out, name, DMGL_PARAMS))
        return 0;
    // From the last parenthesis back to its partner.
    unsigned count = 0, depth = 0;
    const char *end = strrchr(out.text, ')');
    for (const char *at = end; at && at > out.text; at--) {
        depth += (strchr(")>", *at) != NULL) - (strchr("(<", *at) != NULL);
        if (depth && (depth > 1 || *at != ','))
            continue;
        const char *type = at + 1 + (depth > 0);
        count += (g_str_has_prefix(type, "double") && type + strlen("double") == end) ||
                 (g_str_has_prefix(type, "float") && type + strlen("float") == end);
        end = at;
        if (!depth)
            break;
    }
    return count;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

// Brackets that follow a word hold its arguments. Others hold words, as in Rust's `<T as Trait>::f`
// and Go's `p.(*T).f`.
static void add_words(GString *out, const char *text) {
    static const char *const idle[] = {"__cxx11", "__1",  "anonymous", "namespace",
                                       "as",      "impl", NULL};
    for (const char *at = text; *at && out->len < LONGEST_WORDS;) {
        size_t length = word_length(at);
        if (!length) {
            if (*at++ != '~')
                continue;
            add_word(out, "destructor", strlen("destructor"));
            at += word_length(at);
            at = *at == '<' ? skip_brackets(at) : at;
            continue;
        }
        g_autofree char *word = g_strndup(at, length);
        if (!g_strv_contains(idle, word))
            add_word(out, at, length);
        at += length;
        if (g_str_equal(word, "operator")) {
            at += add_operator(out, at);
            at += g_str_has_prefix(at, " <");
        }
        while (*at == '<' || *at == '(' || *at == '[')
            at = skip_brackets(at);
    }
}

const char *demangle_words(Arena *arena, const char *name) {
    // These read better after what they belong to.
    static const char *const roles[][2] = {{"vtable for ", "vtable"},
                                           {"construction vtable for ", "construction_vtable"},
                                           {"VTT for ", "vtable_table"},
                                           {"typeinfo for ", "typeinfo"},
                                           {"typeinfo name for ", "typeinfo_name"},
                                           {"guard variable for ", "guard"},
                                           {"non-virtual thunk to ", "thunk"},
                                           {"virtual thunk to ", "thunk"}};
    const char *text = demangle_as(arena, name, DMGL_NO_OPTS), *role = "";
    if (!text && !strpbrk(name, ":<(/["))
        return name;
    text = text ? text : name;
    for (size_t i = 0; i < G_N_ELEMENTS(roles) && !*role; i++) {
        if (g_str_has_prefix(text, roles[i][0])) {
            text += strlen(roles[i][0]);
            role = roles[i][1];
        }
    }
    // Go's names start with the whole path of their package.
    for (size_t folder; text[folder = strcspn(text, "/<([ :")] == '/';)
        text += folder + 1;
    g_autoptr(GString) out = g_string_new(NULL);
    add_words(out, text);
    if (!out->len)
        return name;
    add_word(out, role, strlen(role));
    // The demangler leaves out what the optimiser adds to a name.
    const char *cold = name[0] == '_' ? strstr(name, ".cold") : NULL;
    add_word(out, "cold", cold ? strlen("cold") : 0);
    return arena_printf(arena, "%s", out->str);
}
