#include "decompile/project.h"

#include "decompile/unit.h"

enum { SOURCE_SIZE = 100000 }; // in bytes; a source ends with the function that passes it

static const char include_line[] = "#include \"program.h\"\n";

typedef struct {
    Unit unit;
    ProjectWriter *write;
    void *context;
    GString *text;    // of the file in hand
    GString *objects; // for the Makefile, each after a space
    bool has_versions;
} Project;

static bool finish_file(Project *p, const char *name) {
    bool written = p->write(p->context, name, p->text);
    g_string_truncate(p->text, 0);
    return written;
}

static bool finish_source(Project *p, const char *stem) {
    g_autofree char *name = g_strconcat(stem, ".c", NULL);
    g_string_append_printf(p->objects, " %s.o", stem);
    g_string_prepend(p->text, include_line);
    return finish_file(p, name);
}

static bool write_header(Project *p) {
    g_string_append(p->text, "// Decompiled by Assay from ");
    unit_print_name(p->text, &p->unit);
    g_string_append(p->text, ".\n#pragma once\n");
    unit_print_preamble(p->text, &p->unit);
    unit_print_declarations(p->text, &p->unit, UNIT_SHARED);
    return finish_file(p, "program.h");
}

static bool write_sources(Project *p) {
    unit_print_objects(p->text, &p->unit, UNIT_SHARED);
    if (!finish_source(p, "data"))
        return false;
    uint32_t count = p->unit.decompilation->program->functions.count;
    for (uint32_t i = 0, number = 1; i < count; number++) {
        while (i < count && p->text->len < SOURCE_SIZE)
            unit_print_function(p->text, &p->unit, i++, UNIT_SHARED);
        g_autofree char *stem = g_strdup_printf("code_%u", number);
        if (p->text->len && !finish_source(p, stem))
            return false;
    }
    return true;
}

static bool is_versioned(const Image *image, const ImageSymbol *symbol) {
    return symbol->exported && !symbol->imported && symbol->version && symbol->size &&
           unit_is_link_name(symbol->version) && unit_is_link_name(symbol->name) &&
           image_symbol_named(image, symbol->name) == symbol;
}

static int compare_versions(const void *first, const void *second) {
    const ImageSymbol *a = *(const ImageSymbol *const *)first;
    const ImageSymbol *b = *(const ImageSymbol *const *)second;
    int order = strcmp(a->version, b->version);
    return order ? order : strcmp(a->name, b->name);
}

// Programs that were linked with the original library ask for its symbols by version.
static bool write_versions(Project *p) {
    const Image *image = p->unit.image;
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    VEC_EACH (symbol, image->symbols)
        if (image->kind == IMAGE_LIBRARY && is_versioned(image, symbol))
            g_ptr_array_add(symbols, (void *)symbol);
    g_ptr_array_sort(symbols, compare_versions);
    const char *version = NULL;
    for (guint i = 0; i < symbols->len; i++) {
        const ImageSymbol *symbol = symbols->pdata[i];
        if (g_strcmp0(symbol->version, version) != 0)
            g_string_append_printf(p->text, "%s%s {\n", version ? "};\n\n" : "", symbol->version);
        version = symbol->version;
        g_string_append_printf(p->text, "    \"%s\";\n", symbol->name);
    }
    p->has_versions = version != NULL;
    if (!version)
        return true;
    g_string_append(p->text, "};\n");
    return finish_file(p, "versions.map");
}

static void print_link_rule(const Project *p) {
    const Unit *unit = &p->unit;
    GString *out = p->text;
    bool links = unit->decompilation->whole && unit->image->kind != IMAGE_OBJECT;
    g_string_append(out, "$(TARGET): $(OBJECTS)\n\tmkdir -p build\n\t$(CC) $(CFLAGS) $(LDFLAGS)");
    if (links)
        unit_print_link_flags(out, unit);
    if (links && p->has_versions)
        g_string_append(out, " -Wl,--version-script=versions.map");
    g_string_append(out, links ? " -o $@ $(OBJECTS)" : " -r -o $@ $(OBJECTS)");
    if (links)
        unit_print_libraries(out, unit);
    g_string_append(out, "\n\n");
}

static bool write_makefile(Project *p) {
    const Image *image = p->unit.image;
    GString *out = p->text;
    g_string_append(out, "TARGET = build/");
    if (image->kind == IMAGE_LIBRARY && image->soname)
        unit_print_word(out, image->soname);
    else
        unit_print_name(out, &p->unit);
    g_string_append_printf(out, "\nOBJECTS =%s\nCFLAGS ?= -O2\n", p->objects->str);
    g_string_append(out, "# The code relies on these.\nDIALECT =");
    unit_print_compile_flags(out, &p->unit);
    g_string_append(out, "\n\n");
    print_link_rule(p);
    g_string_append(out, "%.o: %.c program.h\n\t$(CC) $(CFLAGS) $(DIALECT) -c -o $@ $<\n\n"
                         "clean:\n\trm -f $(TARGET) $(OBJECTS)\n\n.PHONY: clean\n");
    return finish_file(p, "Makefile");
}

bool project_write(const Decompilation *decompilation, ProjectWriter *write, void *context) {
    g_autoptr(GString) text = g_string_new(NULL), objects = g_string_new(NULL);
    Project p = {.write = write, .context = context, .text = text, .objects = objects};
    unit_collect(&p.unit, decompilation);
    bool written =
        write_header(&p) && write_sources(&p) && write_versions(&p) && write_makefile(&p);
    unit_free(&p.unit);
    return written;
}
