// Takes Rust's names apart. Both manglings are read, since the library may use either.
#include "base/demangle.h"
#include "scan/rust/rust.h"

// The first `wanted` that is outside all brackets, or else the end of the text or of its brackets.
static const char *find_outside(const char *at, const char *wanted) {
    for (unsigned depth = 0; *at && (depth || !g_str_has_prefix(at, wanted)); at++) {
        if (at[0] == '-' && at[1] == '>')
            at++;
        else if (strchr("<([", *at))
            depth++;
        else if (strchr(">)]", *at) && !depth--)
            break;
    }
    return at;
}

static const char *without_reference(const char *type) {
    while (*type == '&' || g_str_has_prefix(type, "mut ") || g_str_has_prefix(type, "dyn "))
        type += *type == '&' ? 1 : strlen("mut ");
    return type;
}

// Types that are built in have no path.
static bool is_standard(const char *path) {
    path = without_reference(path);
    size_t length = strcspn(path, ":<>[( ");
    return path[length] != ':' || g_str_has_prefix(path, "std::") ||
           g_str_has_prefix(path, "core::") || g_str_has_prefix(path, "alloc::") ||
           g_str_has_prefix(path, "__rustc::");
}

static const char *last_word(const char *type, Arena *arena) {
    type = without_reference(type);
    if (*type == '[' || *type == '*')
        return *type == '[' ? "slice" : "ptr";
    size_t length = strcspn(type, "<>( ");
    const char *colon = memrchr(type, ':', length), *start = colon ? colon + 1 : type;
    return arena_printf(arena, "%.*s", (int)(type + length - start), start);
}

// One of `<Type>`, `<Type as Trait>`, `<impl Type>` and `<impl Trait for Type>`.
static void read_owner(RustName *name, const char *inner, Arena *arena) {
    bool is_impl = g_str_has_prefix(inner, "impl ");
    const char *joint = is_impl ? " for " : " as ",
               *first = inner + (is_impl ? strlen("impl ") : 0), *end = find_outside(first, joint),
               *second = *end == ' ' ? end + strlen(joint) : NULL;
    const char *type = is_impl && second ? second : first, *trait = !second   ? NULL
                                                                    : is_impl ? first
                                                                              : second;
    name->owner = last_word(type, arena);
    name->trait = trait ? last_word(trait, arena) : "";
    name->is_standard &= is_standard(type) && (!trait || is_standard(trait));
}

RustName rust_name(const char *symbol, Arena *arena) {
    const char *whole = demangle(arena, symbol);
    whole = whole ? whole : symbol;
    RustName name = {whole, "", "", "", "", is_standard(whole), false};
    const char *owner = NULL, *last = whole;
    for (const char *at = whole; *(at = find_outside(at, "::")) == ':';) {
        at += strlen("::");
        bool is_generic = *at == '<' && !g_str_has_prefix(at, "<impl ");
        name.arguments = is_generic ? at + 1 : "";
        owner = is_generic ? owner : last;
        last = is_generic ? last : at;
    }
    name.method = arena_printf(arena, "%.*s", (int)strcspn(last, ":"), last);
    if (owner && *owner == '<')
        read_owner(&name, owner + 1, arena);
    else if (owner)
        name.owner = arena_printf(arena, "%.*s", (int)strcspn(owner, ":<"), owner);
    name.is_outermost = !owner || (owner == whole && *owner != '<');
    return name;
}

const char *rust_title(const RustName *name, Arena *arena) {
    // A closure's number would change with edits before it.
    const char *method = strstr(name->method, "{closure") ? "{closure}" : name->method;
    return name->is_outermost || *name->owner == '{'
               ? method
               : arena_printf(arena, "%s::%s", name->owner, method);
}

unsigned rust_integer_size(const char *type) {
    static const char *const widths[] = {"8", "16", "32", "64", "size"};
    for (unsigned i = 0; (*type == 'u' || *type == 'i') && i < G_N_ELEMENTS(widths); i++)
        if (g_str_has_prefix(type + 1, widths[i]) && strchr(">,;] ", type[1 + strlen(widths[i])]))
            return 1U << MIN(i, 3);
    return 0;
}
