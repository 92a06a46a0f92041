// Types as C text. A declaration is the text before its name and the text after it:
// `int (*` and `)(char *)`.
#include "types/type.h"

#include <inttypes.h>

static const char *integer_name(const Type *type) {
    switch (type->size) {
    case 1: return !type->twin ? "char" : type->is_signed ? "signed char" : "unsigned char";
    case 2: return type->is_signed ? "short" : "unsigned short";
    case 4: return type->is_signed ? "int" : "unsigned";
    case 8:
        if (type->twin)
            return type->is_signed ? "long long" : "unsigned long long";
        return type->is_signed ? "long" : "unsigned long";
    default: return type->is_signed ? "__int128" : "unsigned __int128";
    }
}

static const char *base_name(const Type *type) {
    if (type->alias)
        return type->alias;
    switch (type->kind) {
    case TYPE_BOOL: return "bool";
    case TYPE_INT: return integer_name(type);
    case TYPE_FLOAT: return type->size == 4 ? "float" : type->size == 8 ? "double" : "long double";
    case TYPE_STRUCT: return type->tag;
    default: return "void";
    }
}

static const char *keyword(const Type *type) {
    return type->is_union ? "union " : "struct ";
}

static bool is_derived(const Type *type) {
    return type->target && !type->alias;
}

static bool needs_parentheses(const Type *pointer) {
    return is_derived(pointer->target) && pointer->target->kind != TYPE_POINTER;
}

static void separate(GString *out) {
    char last = out->str[out->len - 1];
    if (last != '*' && last != '(' && last != ' ')
        g_string_append_c(out, ' ');
}

void type_print_call(GString *out, const Type *function) {
    TypeCall call = function->call;
    if (!is_derived(function) || (!call.registers && !call.pops))
        return;
    if (out->len)
        separate(out);
    g_string_append(out, "__attribute__((");
    if (call.is_fast)
        g_string_append(out, call.registers == 1 ? "thiscall" : "fastcall");
    else if (call.registers)
        g_string_append_printf(out, "regparm(%u)%s", call.registers, call.pops ? ", stdcall" : "");
    else
        g_string_append(out, "stdcall");
    g_string_append(out, ")) ");
}

static void print_before(GString *out, const Type *type) {
    if (!is_derived(type)) {
        if (type->is_const && !(type->named && type->named->is_const))
            g_string_append(out, "const ");
        if (type->kind == TYPE_STRUCT && !type->alias)
            g_string_append(out, keyword(type));
        g_string_append(out, base_name(type));
        return;
    }
    print_before(out, type->target);
    if (type->kind != TYPE_POINTER)
        return;
    separate(out);
    if (needs_parentheses(type))
        g_string_append_c(out, '(');
    type_print_call(out, type->target);
    g_string_append_c(out, '*');
    if (type->is_const)
        g_string_append(out, "const");
}

static void print_parameters(GString *out, const Type *type, bool named, bool is_import) {
    g_string_append_c(out, '(');
    for (uint64_t i = 0; i < type->count; i++) {
        const TypeField *parameter = &type->fields[i];
        const char *name = named ? parameter->name : NULL;
        if (i)
            g_string_append(out, ", ");
        if (is_import && parameter->type->twin == TWIN_VA_LIST && parameter->type->header)
            g_string_append_printf(out, "va_list%s%s", name ? " " : "", name ? name : "");
        else
            type_print(out, parameter->type, name);
    }
    if (type->count)
        g_string_append(out, type->is_variadic ? ", ...)" : ")");
    else
        g_string_append(out, type->is_variadic ? ")" : "void)");
}

// Only the function that is being declared shows its parameters' names.
static void print_after(GString *out, const Type *type, bool named, bool is_import) {
    for (; is_derived(type); type = type->target, named = is_import = false) {
        if (type->kind == TYPE_FUNCTION)
            print_parameters(out, type, named, is_import);
        else if (type->kind == TYPE_ARRAY && type->count)
            g_string_append_printf(out, "[%" PRIu64 "]", type->count);
        else if (type->kind == TYPE_ARRAY)
            g_string_append(out, "[]");
        else if (needs_parentheses(type))
            g_string_append_c(out, ')');
    }
}

static void print_declaration(GString *out, const Type *type, const char *name, bool is_import) {
    print_before(out, type);
    type_print_call(out, type);
    if (name) {
        separate(out);
        g_string_append(out, name);
    }
    print_after(out, type, name != NULL, is_import);
}

void type_print(GString *out, const Type *type, const char *name) {
    print_declaration(out, type, name, false);
}

void type_print_import(GString *out, const Type *type, const char *name) {
    print_declaration(out, type, name, true);
}

void type_print_include(GString *out, const char *header) {
    g_autofree char *line = g_strdup_printf("#include <%s>\n", header);
    if (!strstr(out->str, line))
        g_string_append(out, line);
}

typedef struct {
    GString *out, *typedefs, *structs;
    GHashTable *seen;     // types whose names are usable
    GHashTable *aliases;  // the names of the typedefs so far
    GHashTable *declared; // structs whose tags are known at file scope
    GHashTable *defined;  // structs that are printed
    unsigned depth;       // of the definitions that are being made
    GPtrArray *pending;   // structs that are named so far
} Definitions;

static void define_struct(Definitions *d, const Type *type);
static void declare(Definitions *d, const Type *type, bool in_parameters);

static void declare_part(Definitions *d, const Type *type) {
    d->depth++;
    declare(d, type, false);
    d->depth--;
}

// Makes the type's spelling usable; a struct that it only points to may stay incomplete.
static void declare(Definitions *d, const Type *type, bool in_parameters) {
    const Type *plain = type->plain;
    if (type->header) {
        if (g_hash_table_add(d->seen, (gpointer)type))
            type_print_include(d->out, type->header);
    } else if (type->named) {
        if (!g_hash_table_add(d->aliases, (gpointer)type->alias))
            return;
        declare_part(d, type->named);
        GString *text = d->structs->len ? d->structs : d->typedefs;
        g_string_append(text, "typedef ");
        type_print(text, type->named, type->alias);
        g_string_append(text, ";\n");
        if (type->kind == TYPE_STRUCT)
            g_hash_table_add(d->declared, (gpointer)plain);
    } else if (type->kind == TYPE_BOOL) {
        if (g_hash_table_add(d->seen, (gpointer)type))
            type_print_include(d->out, "stdbool.h");
    } else if (type->kind == TYPE_STRUCT) {
        if (g_hash_table_add(d->seen, (gpointer)plain))
            g_ptr_array_add(d->pending, (gpointer)plain);
        // A tag first seen among parameters would be a new type, known only there.
        if (in_parameters && d->depth && g_hash_table_add(d->declared, (gpointer)plain))
            g_string_append_printf(d->typedefs, "%s%s;\n", keyword(type), type->tag);
    } else if (type->target) {
        declare(d, type->target, in_parameters);
        if (type->kind == TYPE_ARRAY && type->target->kind == TYPE_STRUCT)
            define_struct(d, type->target->plain);
        for (uint64_t i = 0; type->kind == TYPE_FUNCTION && i < type->count; i++)
            declare(d, type->fields[i].type, true);
    }
}

// Pads from `end` to `offset`, unless alignment does so by itself.
static void print_padding(GString *out, uint64_t end, uint64_t offset, uint32_t align) {
    if ((end + align - 1) / align * align < offset)
        g_string_append_printf(out, "    char pad_%" PRIx64 "[%" PRIu64 "];\n", end, offset - end);
}

static void define_struct(Definitions *d, const Type *type) {
    if (!type->fields || !g_hash_table_add(d->defined, (gpointer)type))
        return;
    for (uint64_t i = 0; i < type->count; i++) {
        declare_part(d, type->fields[i].type);
        if (type->fields[i].type->kind == TYPE_STRUCT)
            define_struct(d, type->fields[i].type->plain);
    }
    GString *out = d->structs;
    g_string_append_printf(out, "\n%s%s {\n", keyword(type), type->tag);
    uint64_t end = 0;
    for (const TypeField *field = type->fields; field != type->fields + type->count; field++) {
        print_padding(out, end, field->offset, type->is_packed ? 1 : field->type->align);
        g_string_append(out, "    ");
        type_print(out, field->type, field->name);
        g_string_append(out, ";\n");
        end = MAX(end, field->offset + field->type->size);
    }
    bool is_short = (end + type->align - 1) / type->align * type->align < type->size;
    print_padding(out, type->is_union && is_short ? 0 : end, type->size, type->align);
    g_string_append(out, type->is_packed ? "} __attribute__((packed));\n" : "};\n");
    g_hash_table_add(d->declared, (gpointer)type);
}

void type_print_definitions(GString *out, const Type *const *types, unsigned count) {
    g_autoptr(GString) typedefs = g_string_new(NULL), structs = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Definitions d = {out, typedefs, structs, seen, aliases, declared, defined, 0, pending};
    for (unsigned i = 0; i < count; i++)
        declare(&d, types[i], false);
    for (guint i = 0; i < pending->len; i++) {
        const Type *type = pending->pdata[i];
        if (!type->fields && g_hash_table_add(declared, (gpointer)type))
            g_string_append_printf(typedefs, "%s%s;\n", keyword(type), type->tag);
        define_struct(&d, type);
    }
    if (typedefs->len && out->len && !g_str_has_suffix(out->str, "\n\n"))
        g_string_append_c(out, '\n');
    g_string_append(out, typedefs->str);
    g_string_append(out, structs->str);
}
