// Tells test code from the rest, and says where control may enter a build.
#include "scan/reach/graph.h"

#include <fnmatch.h>
#include <gelf.h>

static const char *const usual_tests[] = {"test",     "tests",     "testsuite",
                                          "unittest", "unittests", NULL};
// A library comes with programs that show its use.
static const char *const usual_extras[] = {"example", "examples", "samples",    "demo", "demos",
                                           "contrib", "bench",    "benchmarks", "fuzz", NULL};

static bool is_under(const char *path, const char *folder) {
    return g_str_has_prefix(path, folder) && (path[strlen(folder)] == '/' || !folder[1]);
}

// The folders that a project lies in say nothing of it, so only the end of a path counts: from the
// manifest or the working folder, or from the folder that holds all units if that is nearer.
static bool matches(const Graph *g, const char *const *globs, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    size_t skipped = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(g->roots); i++)
        if (is_under(whole, g->roots[i]))
            skipped = MAX(skipped, strlen(g->roots[i]));
    for (; *globs; globs++) {
        const char *rest = **globs == '/' ? whole : whole + skipped + (whole[skipped] == '/');
        if ((skipped || **globs == '/') && path_matches((const char *[]){*globs, NULL}, rest))
            return true;
    }
    return false;
}

static void find_roots(Graph *g) {
    const BuildManifest *manifest = g->setting.manifest;
    g_autofree char *home = manifest ? g_strdup(manifest->folder) : g_get_current_dir();
    char *shared = manifest ? arena_printf(&g->arena, "%s", home) : NULL;
    VEC_EACH (part, g->parts) {
        g_autofree char *whole = g_canonicalize_filename(part->unit->path, NULL);
        shared = shared ? shared : arena_printf(&g->arena, "%s", whole);
        while (!is_under(whole, shared))
            shared[MAX(strrchr(shared, '/') - shared, 1)] = 0;
    }
    g->roots[0] = arena_printf(&g->arena, "%s", home);
    g->roots[1] = shared;
}

bool graph_is_test(const Graph *g, const char *path) {
    const BuildManifest *manifest = g->setting.manifest;
    return g->setting.is_source &&
           matches(g, manifest && manifest->tests ? manifest->tests : usual_tests, path);
}

void graph_find_tests(Graph *g) {
    find_roots(g);
    g_autoptr(GHashTable) answers = g_hash_table_new(g_str_hash, g_str_equal);
    VEC_EACH (part, g->parts) {
        part->is_test = graph_is_test(g, part->unit->path);
        for (uint32_t j = 0; j < part->unit->routines.count; j++) {
            Member *member = &part->members[j];
            void *answer = NULL;
            if (!g_hash_table_lookup_extended(answers, member->file, NULL, &answer)) {
                answer = graph_is_test(g, member->file) ? part : NULL;
                g_hash_table_insert(answers, (char *)member->file, answer);
            }
            member->is_test = answer || (part->is_test && member->routine->is_foreign);
        }
    }
}

static void enter(Graph *g, const Entity *entity, Grade grade, const char *why) {
    if (entity)
        graph_add_edge(g, (Edge){0, graph_own_node(g, entity, true), .least = grade,
                                 .kind = EDGE_ENTERS, .note = why});
}

static bool is_main(const Routine *routine) {
    static const char *const others[] = {"main", "wmain", "WinMain", "wWinMain", "_start", NULL};
    return routine->is_main || g_strv_contains(others, routine->name);
}

static bool has_program(const Graph *g) {
    VEC_EACH (part, g->parts)
        VEC_EACH (routine, part->unit->routines)
            if (is_main(routine) && !part->is_test && part->unit->image->kind == IMAGE_OBJECT &&
                !matches(g, usual_extras, part->unit->path))
                return true;
    return false;
}

static void add_starts(Graph *g, const Part *part) {
    const Unit *unit = part->unit;
    const Image *image = unit->image;
    Grade grade = part->is_test ? GRADE_TEST : GRADE_SURE;
    VEC_EACH (routine, unit->routines)
        if (is_main(routine))
            enter(g, unit_entity(unit, routine->address), grade,
                  part->is_test ? "starts a test program" : "starts the program");
    VEC_EACH (address, image->constructors)
        enter(g, unit_entity(unit, *address), grade, "runs as the program is loaded");
    VEC_EACH (address, image->destructors)
        enter(g, unit_entity(unit, *address), grade, "runs as the program ends");
    const uint64_t others[] = {image->entry, image->init, image->fini};
    for (size_t i = 0; image->kind != IMAGE_OBJECT && i < G_N_ELEMENTS(others); i++)
        enter(g, others[i] ? unit_entity(unit, others[i]) : NULL, grade, "is run by the loader");
}

static GHashTable *hidden_names(const Image *image) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t size = 0;
    char *bytes = (char *)g_bytes_get_data(image_file(image), &size);
    bool is_object = image->format == IMAGE_ELF && image->kind == IMAGE_OBJECT;
    Elf *elf = is_object ? elf_memory(bytes, size) : NULL;
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *table = NULL; (table = elf_nextscn(elf, table));) {
        bool has_symbols = gelf_getshdr(table, &header) && header.sh_type == SHT_SYMTAB;
        for (int i = 0; has_symbols && gelf_getsym(elf_getdata(table, NULL), i, &symbol); i++) {
            unsigned visibility = GELF_ST_VISIBILITY(symbol.st_other);
            bool is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL;
            const char *name = is_hidden ? elf_strptr(elf, header.sh_link, symbol.st_name) : NULL;
            if (name)
                g_hash_table_add(names, g_strdup(name));
        }
    }
    elf_end(elf);
    return names;
}

// Common libraries and the compiler use these with no line of the program naming them.
static bool is_reserved(Graph *g, const char *name) {
    static const char *const hooks[] = {
        "argp_", "obstack_", "error_print_progname", "matherr", "yywrap", "DllMain", "LLVMFuzzer"};
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        if (g_str_has_prefix(name, hooks[i]))
            return true;
    if (g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R"))
        return g_str_has_prefix(name, "_Zn") || g_str_has_prefix(name, "_Zd");
    return *name == '_' || library_find(g->types, name);
}

// A pattern is for the interface, and only a whole name reaches what is private.
static bool is_listed(Graph *g, const Entity *entity, const char *name, bool is_public) {
    const char *const *patterns = g->setting.manifest ? g->setting.manifest->entries : NULL;
    const char *plain = !patterns         ? name
                        : entity->routine ? entity->routine->name
                                          : entity_title(entity, &g->arena);
    bool is_found = false;
    for (unsigned i = 0; patterns && patterns[i]; i++) {
        if (g_str_equal(patterns[i], plain) || g_str_equal(patterns[i], name) ||
            (is_public && (!fnmatch(patterns[i], plain, 0) || !fnmatch(patterns[i], name, 0)))) {
            is_found = true;
            g_hash_table_add(g->setting.matched, (char *)patterns[i]);
        }
    }
    return is_found;
}

static void add_symbol(Graph *g, const Part *part, const ImageSymbol *symbol, bool is_library,
                       GHashTable *hidden) {
    const Entity *entity = symbol->imported ? NULL : unit_entity(part->unit, symbol->address);
    if (!entity || entity->kind == ENTITY_IMPORT)
        return;
    const Member *member = entity->routine ? graph_member(g, entity->routine) : NULL;
    if (member ? member->is_test || member->routine->is_foreign : part->is_test)
        return;
    // Whoever includes a header has its functions.
    bool is_inline = member && g->setting.is_source && path_is_header(member->file);
    bool is_public =
        is_inline || (symbol->exported && (entity->is_exported || !part->unit->language) &&
                      !g_hash_table_contains(hidden, symbol->name));
    if (is_listed(g, entity, symbol->name, is_public))
        enter(g, entity, GRADE_SURE, "is among the manifest's entry points");
    else if (is_public && (is_library || part->unit->image->kind != IMAGE_OBJECT))
        enter(g, entity, GRADE_SURE, "is part of a library's interface");
    else if (symbol->exported && scan_holder(g->setting.binaries, symbol->name, true))
        enter(g, entity, GRADE_SURE, "is exported by a scanned binary");
    else if (symbol->exported && !part->unit->language && is_reserved(g, symbol->name))
        enter(g, entity, GRADE_DOUBTFUL, "has a name that the system may use");
    if (symbol->exported || is_inline)
        graph_add_edge(g, (Edge){g->outside, .to = graph_own_node(g, entity, true)});
}

static bool is_usual_section(const ImageSection *section) {
    static const char *const usual[] = {".text",  ".data",  ".rodata", ".rdata", ".bss",
                                        ".xdata", ".pdata", "COMMON",  "__"};
    if (section->kind == SECTION_LOADER)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (g_str_has_prefix(section->name, usual[i]))
            return true;
    return false;
}

// Linker scripts gather tables of handlers from sections with names of their own. Without one, a
// linker gives such a section's start a name.
static void add_sections(Graph *g, const Part *part) {
    const Unit *unit = part->unit;
    Grade grade = part->is_test ? GRADE_TEST : GRADE_DOUBTFUL;
    for (uint32_t i = 0; i < unit->entities.count + unit->sections.count; i++) {
        const Entity *entity = i < unit->entities.count
                                   ? &unit->entities.at[i]
                                   : &unit->sections.at[i - unit->entities.count];
        const ImageSection *section = image_section(unit->image, entity->address);
        if (entity->kind == ENTITY_IMPORT || !section || is_usual_section(section))
            continue;
        g_autofree char *start = g_strconcat("__start_", section->name, NULL);
        const Name *name = g_hash_table_lookup(g->names, start);
        for (unsigned changes = 0; name && changes < 2; changes++)
            graph_add_edge(g, (Edge){name->node + changes, graph_own_node(g, entity, true),
                                     .least = part->is_test ? GRADE_TEST : GRADE_SURE});
        enter(g, entity, grade,
              arena_printf(&g->arena, "lies in the section %s, which is used without naming it",
                           section->name));
    }
    VEC_EACH (pointer, unit->image->pointers) {
        const ImageSection *section = image_section(unit->image, pointer->address);
        if (section && (g_str_has_prefix(section->name, ".ctors") ||
                        g_str_has_prefix(section->name, ".dtors")))
            enter(g, unit_entity(unit, pointer->target), grade,
                  "is in an old list of constructors");
    }
}

static void add_part_entries(Graph *g, const Part *part, bool is_library) {
    const Unit *unit = part->unit;
    g_autoptr(GHashTable) hidden = hidden_names(unit->image);
    VEC_EACH (symbol, unit->image->symbols)
        add_symbol(g, part, symbol, is_library, hidden);
    if (unit->is_source)
        add_sections(g, part);
    VEC_EACH (routine, unit->routines) {
        const Entity *entity = unit_entity(unit, routine->address);
        if (graph_member(g, routine)->is_test && !routine->is_foreign)
            enter(g, entity, GRADE_TEST, "is test code");
        else if (unit->is_source && !entity->name)
            enter(g, entity, GRADE_DOUBTFUL, "has no symbol, as code in assembly may not");
    }
    if (!part->is_exact)
        graph_add_edge(g,
                       (Edge){0, part->whole, .least = part->is_test ? GRADE_TEST : GRADE_DOUBTFUL,
                              .note = "no chain of calls to it was found, and the scan can't see "
                                      "every use of it in this kind of file"});
}

void graph_add_entries(Graph *g) {
    const BuildManifest *manifest = g->setting.manifest;
    bool is_closed = manifest && manifest->entries, is_library = !is_closed && !has_program(g);
    VEC_EACH (part, g->parts)
        add_starts(g, part);
    if (g->setting.gap || !is_closed)
        graph_add_edge(
            g, (Edge){0, g->outside, .least = GRADE_DOUBTFUL,
                      .note = g->setting.gap
                                  ? arena_printf(&g->arena, "%s, and may use it", g->setting.gap)
                                  : "code outside the scan may use it, since no manifest "
                                    "lists the entry points"});
    VEC_EACH (part, g->parts)
        add_part_entries(g, part, is_library);
}
