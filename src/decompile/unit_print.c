// Prints the parts of the C file that stand outside functions.
#include "decompile/unit.h"

#include "base/identifier.h"

enum { FIRST_PRIORITY = 101 }; // of a constructor; lower ones are the C library's

// Appends `part` after an empty line, and empties it.
static void add_paragraph(GString *out, GString *part) {
    const char *text = part->str + (part->str[0] == '\n');
    if (*text) {
        g_string_append_c(out, '\n');
        g_string_append(out, text);
    }
    g_string_truncate(part, 0);
}

// Whether the linker must be told the symbol's name, since it is not the C one. Of several versions
// of one export, only one can have it.
static bool has_link_name(const Unit *unit, const ImageSymbol *symbol, const char *name) {
    return strcmp(symbol->name, name) != 0 && unit_is_link_name(symbol->name) &&
           (symbol->imported || !globals_has_name(unit->decompilation->globals, symbol->name));
}

// Microsoft's C++ names get no underscore, and gcc's assembler takes them only in quotes.
static bool is_decorated(const Image *image, const ImageSymbol *symbol) {
    const char *name = symbol->name;
    if (image->system != SYSTEM_WINDOWS || *name != '?' || !(symbol->imported || symbol->exported))
        return false;
    while (g_ascii_isalnum(*name) || (*name && strchr("_?@$", *name)))
        name++;
    return !*name;
}

static void print_link_macro(GString *out, const Image *image) {
    VEC_EACH (symbol, image->symbols) {
        if (!is_decorated(image, symbol))
            continue;
        g_string_append(out, "#ifdef __clang__\n"
                             "#define LINK_NAME(name) __asm__(name)\n"
                             "#else\n"
                             "#define LINK_NAME(name) __asm__(\"\\\"\" name \"\\\"\")\n"
                             "#endif\n");
        return;
    }
}

// What the linker's name for a C symbol starts with.
static const char *label_prefix(const Image *image) {
    bool has_underscore = image->system == SYSTEM_APPLE ||
                          (image->system == SYSTEM_WINDOWS && image->pointer_size == 4);
    return has_underscore ? "_" : "";
}

static void print_linkage(GString *out, const Unit *unit, const ImageSymbol *symbol,
                          const char *name) {
    if (!symbol || !(symbol->imported || symbol->exported))
        return;
    if (is_decorated(unit->image, symbol))
        g_string_append_printf(out, " LINK_NAME(\"%s\")", symbol->name);
    else if (has_link_name(unit, symbol, name))
        g_string_append_printf(out, " __asm__(\"%s%s\")", label_prefix(unit->image), symbol->name);
    if (symbol->weak)
        g_string_append(out, " __attribute__((weak))");
}

static bool takes_va_list(const Type *type) {
    for (uint64_t i = 0; type->kind == TYPE_FUNCTION && i < type->count; i++)
        if (type->fields[i].type->twin == TWIN_VA_LIST)
            return true;
    return false;
}

static void print_import(GString *out, const Unit *unit, const Global *import) {
    const CSymbol *symbol = &import->symbol;
    bool is_function = symbol->type->kind == TYPE_FUNCTION;
    const LibraryEntry *entry = library_find(unit->decompilation->program->types,
                                             import->origin ? import->origin->name : symbol->name);
    if (!is_function)
        g_string_append(out, import->is_thread_local ? "extern __thread " : "extern ");
    else if (entry && entry->no_return)
        g_string_append(out, "_Noreturn ");
    type_print_import(out, symbol->type, symbol->name);
    print_linkage(out, unit, import->origin, symbol->name);
    if (is_function && entry && entry->returns_twice)
        g_string_append(out, " __attribute__((returns_twice))");
    g_string_append(out, ";\n");
}

static bool mentions_float(const Type *type, unsigned depth) {
    for (uint64_t i = 0; depth && type->fields && i < type->count; i++)
        if (mentions_float(type->fields[i].type, depth - 1))
            return true;
    return type->kind == TYPE_FLOAT || (type->target && mentions_float(type->target, depth));
}

// What we take for a pointer may be a number, so adding to it or passing it says nothing of whether
// it is null. clang has a pragma for only one of these options.
void unit_print_dialect(GString *out, const Unit *unit, bool has_floats) {
    const char *more = unit->decompilation->program->arch->gcc_options;
    g_string_append_printf(
        out,
        "#pragma GCC optimize(\"wrapv,wrapv-pointer,no-strict-aliasing,fp-contract=off,"
        "no-delete-null-pointer-checks%s%s\")\n",
        more ? "," : "", more ? more : "");
    if (has_floats)
        g_string_append(out, "#pragma STDC FP_CONTRACT OFF\n");
}

static void print_constants(GString *out, const Unit *unit) {
    VEC_EACH (helper, unit->helpers)
        if ((*helper)->kind == C_CONSTANT)
            g_string_append_printf(out, "%s    %s = %s,\n", out->len ? "" : "enum {\n",
                                   (*helper)->name, (*helper)->definition);
    g_string_append(out, out->len ? "};\n" : "");
}

static bool is_macro(const CSymbol *helper) {
    return g_str_has_prefix(helper->definition, "#define") &&
           g_str_has_suffix(helper->definition, "\n");
}

void unit_print_preamble(GString *out, const Unit *unit) {
    g_autoptr(GString) part = g_string_new(NULL);
    bool has_floats = false;
    VEC_EACH (type, unit->types)
        has_floats = has_floats || mentions_float(*type, 1);
    unit_print_dialect(out, unit, has_floats);
    VEC_EACH (header, unit->headers)
        type_print_include(part, *header);
    VEC_EACH (import, unit->imports)
        if (takes_va_list((*import)->symbol.type))
            type_print_include(part, "stdarg.h");
    type_print_definitions(part, unit->types.at, unit->types.count);
    add_paragraph(out, part);
    print_link_macro(part, unit->image);
    add_paragraph(out, part);
    VEC_EACH (import, unit->imports)
        print_import(part, unit, *import);
    add_paragraph(out, part);
    print_constants(part, unit);
    add_paragraph(out, part);
    VEC_EACH (helper, unit->helpers)
        if (is_macro(*helper))
            g_string_append(part, (*helper)->definition);
    add_paragraph(out, part);
    VEC_EACH (helper, unit->helpers) {
        if ((*helper)->kind == C_CONSTANT || is_macro(*helper))
            continue;
        g_string_append(part, (*helper)->definition);
        if (!g_str_has_suffix(part->str, "\n"))
            g_string_append_c(part, '\n');
        add_paragraph(out, part);
    }
}

static bool has_text(const Unit *unit, uint32_t index) {
    const DecompiledFunction *function = &unit->decompilation->functions[index];
    return function->selected && !function->failure;
}

// The bytes of storage class that the function's text starts with.
static size_t storage_length(const CText *c) {
    return g_str_has_prefix(c->text, "static ") ? strlen("static ") : 0;
}

// An indirect function's text is that of its resolver.
static bool has_own_text(const Unit *unit, uint32_t index) {
    return has_text(unit, index) &&
           !function_is_resolver(&unit->decompilation->program->functions.at[index]);
}

static bool is_private(const Unit *unit, uint32_t index) {
    const Function *function = &unit->decompilation->program->functions.at[index];
    if (has_own_text(unit, index))
        return storage_length(&unit->decompilation->functions[index].c);
    return unit->decompilation->whole && !function->exported && !function->is_main;
}

static bool is_exported(const Global *object) {
    return object->origin && object->origin->exported;
}

static void print_head(GString *out, const Unit *unit, uint32_t index) {
    const CSymbol *symbol = &unit->decompilation->symbols[index];
    if (has_own_text(unit, index)) {
        g_string_append(out, unit->decompilation->functions[index].c.prototype);
        return;
    }
    const Type *type = symbol->type;
    Arena arena = {0};
    TypeField *parameters = ARENA_NEW(&arena, TypeField, type->count);
    for (unsigned i = 0; i < type->count; i++)
        parameters[i] = (TypeField){arena_printf(&arena, "a%u", i + 1), type->fields[i].type, 0};
    TypeTable *types = unit->decompilation->program->types;
    type = type_called(
        types, type_function(types, type->target, parameters, type->count, type->is_variadic),
        type->call);
    type_print(out, type, symbol->name);
    arena_free(&arena);
}

// Priorities keep the order of the list. The loader calls `single` as if it stood before it.
static void print_listed(GString *out, const char *attribute, const Addresses *list,
                         uint64_t single, uint64_t address) {
    if (single && single == address)
        g_string_append_printf(out, " __attribute__((%s(%u)))", attribute, FIRST_PRIORITY);
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i] == address) {
            g_string_append_printf(out, " __attribute__((%s(%u)))", attribute,
                                   FIRST_PRIORITY + 1 + i);
            return;
        }
}

static void declare_function(GString *out, const Unit *unit, uint32_t index, UnitScope scope) {
    const Decompilation *d = unit->decompilation;
    const Function *function = &d->program->functions.at[index];
    const Image *image = unit->image;
    size_t start = out->len;
    if (scope == UNIT_ALONE && is_private(unit, index))
        g_string_append(out, "static ");
    print_head(out, unit, index);
    size_t head_end = out->len;
    if (!is_private(unit, index))
        print_linkage(out, unit, function->symbol, d->symbols[index].name);
    if (d->whole && d->functions[index].selected) {
        print_listed(out, "constructor", &image->constructors, image->init, function->address);
        print_listed(out, "destructor", &image->destructors, image->fini, function->address);
    }
    bool is_defined = has_text(unit, index) || d->whole;
    if (scope == UNIT_SHARED || out->len > head_end || unit->is_used_early[index] || !is_defined)
        g_string_append(out, ";\n");
    else
        g_string_truncate(out, start);
}

static void print_object_head(GString *out, const Unit *unit, const Global *object,
                              const char *storage) {
    g_string_append(out, storage);
    globals_print_declaration(out, object);
    print_linkage(out, unit, object->origin, object->symbol.name);
}

// Declares the functions and objects that are private, or else the others.
static void declare_group(GString *out, const Unit *unit, UnitScope scope, bool private) {
    for (uint32_t i = 0; i < unit->decompilation->program->functions.count; i++)
        if (unit->is_used[i] && is_private(unit, i) == private)
            declare_function(out, unit, i, scope);
    VEC_EACH (object, unit->objects) {
        bool is_static = !is_exported(*object) && unit_defines_object(unit, *object);
        if (is_static != private)
            continue;
        if (scope == UNIT_SHARED || !unit_defines_object(unit, *object) ||
            g_hash_table_contains(unit->early_objects, (*object)->symbol.name)) {
            print_object_head(out, unit, *object,
                              is_static && scope == UNIT_ALONE ? "static " : "extern ");
            g_string_append(out, ";\n");
        }
    }
}

void unit_print_declarations(GString *out, const Unit *unit, UnitScope scope) {
    g_autoptr(GString) part = g_string_new(NULL);
    declare_group(part, unit, scope, false);
    add_paragraph(out, part);
    declare_group(part, unit, scope, true);
    if (part->len && scope == UNIT_SHARED) {
        g_string_prepend(part, "#pragma GCC visibility push(hidden)\n");
        g_string_append(part, "#pragma GCC visibility pop\n");
    }
    add_paragraph(out, part);
}

static bool is_taken(const Unit *unit, const char *name) {
    return !identifier_is_valid(name) || globals_has_name(unit->decompilation->globals, name);
}

// The other names under which the file exports what `own` names.
static void print_aliases(GString *out, const Unit *unit, const ImageSymbol *own,
                          const char *name) {
    if (!own || !own->exported || !unit->decompilation->whole)
        return;
    const Image *image = unit->image;
    const ImageSymbol *first = own, *limit = image->symbols.at + image->symbols.count;
    while (first > image->symbols.at && first[-1].address == own->address)
        first--;
    for (const ImageSymbol *other = first; other < limit && other->address == own->address;
         other++) {
        if (!other->exported || other->imported || other->kind != own->kind ||
            image_symbol_named(image, other->name) != other ||
            strcmp(other->name, own->name) == 0 || is_taken(unit, other->name))
            continue;
        g_string_append_printf(
            out, "extern %s__typeof__(%s) %s __attribute__((%salias(\"%s\")));\n",
            other->thread_local ? "__thread " : "", name, other->name, other->weak ? "weak, " : "",
            has_link_name(unit, own, name) ? own->name : name);
    }
}

void unit_print_objects(GString *out, const Unit *unit, UnitScope scope) {
    g_autoptr(GString) part = g_string_new(NULL);
    bool was_long = true;
    VEC_EACH (object, unit->objects) {
        if (!unit_defines_object(unit, *object))
            continue;
        g_string_truncate(part, 0);
        globals_print_comments(part, unit->decompilation->globals, *object);
        print_object_head(part, unit, *object,
                          is_exported(*object) || scope == UNIT_SHARED ? "" : "static ");
        size_t head_length = part->len;
        globals_print_initialiser(part, unit->decompilation->globals, *object);
        // A static declaration with no value is a definition too.
        if (part->len == head_length && scope == UNIT_ALONE && !is_exported(*object) &&
            g_hash_table_contains(unit->early_objects, (*object)->symbol.name))
            continue;
        bool is_long = memchr(part->str, '\n', part->len) != NULL;
        g_string_append(out, is_long || was_long ? "\n" : "");
        g_string_append_len(out, part->str, (gssize)part->len);
        g_string_append(out, ";\n");
        print_aliases(out, unit, (*object)->origin, (*object)->symbol.name);
        was_long = is_long;
    }
}

// A backslash, or the trigraph for one, would join the next line to the comment.
static void print_comment_text(GString *out, const char *text) {
    for (const char *c = text; *c; c++)
        g_string_append_c(out, g_ascii_isprint(*c) && *c != '\\' && *c != '?' ? *c : '_');
}

void unit_print_remark(GString *out, const char *remark) {
    for (const char *end; remark && (end = strchr(remark, '\n')); remark = end + 1) {
        g_string_append(out, "// ");
        for (; remark < end; remark++)
            g_string_append_c(out, g_ascii_isprint(*remark) ? *remark : '_');
        g_string_append(out, strchr("\\/ ", out->str[out->len - 1]) ? ".\n" : "\n");
    }
}

// In a whole file, a body that traps lets the rest link and run.
static void print_missing(GString *out, const Unit *unit, uint32_t index, UnitScope scope) {
    const Decompilation *d = unit->decompilation;
    const char *failure = d->functions[index].failure;
    g_string_append_printf(out, "\n// %s at 0x%" G_GINT64_MODIFIER "x is not decompiled: ",
                           d->symbols[index].name, d->program->functions.at[index].address);
    print_comment_text(out, failure ? failure : "it is the C runtime's start-up code");
    g_string_append_c(out, '\n');
    if (!d->whole)
        return;
    if (scope == UNIT_ALONE && is_private(unit, index))
        g_string_append(out, "static ");
    print_head(out, unit, index);
    g_string_append(out, "\n{\n    __builtin_trap();\n}\n");
}

static void print_indirect(GString *out, const Unit *unit, uint32_t index, UnitScope scope) {
    g_string_append(out, scope == UNIT_ALONE && is_private(unit, index) ? "static " : "");
    print_head(out, unit, index);
    g_string_append_printf(out, " __attribute__((ifunc(\"%s" RESOLVER_SUFFIX "\")));\n",
                           unit->decompilation->symbols[index].name);
}

void unit_print_function(GString *out, const Unit *unit, uint32_t index, UnitScope scope) {
    const Decompilation *d = unit->decompilation;
    const CText *c = &d->functions[index].c;
    if (has_text(unit, index)) {
        g_string_append_c(out, '\n');
        unit_print_remark(out, d->functions[index].remark);
        g_string_append(out, c->text + (scope == UNIT_SHARED ? storage_length(c) : 0));
        if (!has_own_text(unit, index))
            print_indirect(out, unit, index, scope);
    } else if (d->functions[index].selected || (d->whole && unit->is_used[index])) {
        print_missing(out, unit, index, scope);
    } else {
        return;
    }
    print_aliases(out, unit, d->program->functions.at[index].symbol, d->symbols[index].name);
}
