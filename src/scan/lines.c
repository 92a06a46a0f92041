// The source line of each address, and what is declared of imports, from DWARF.
#include "base/sorted.h"
#include "image/debug.h"
#include "scan/inputs.h"

#include <dwarf.h>

typedef struct {
    Unit *unit;
    GHashTable *files; // from DWARF's name to ours
} LineReader;

bool path_is_system(const char *file) {
    return g_str_has_prefix(file, "/usr/include/") || g_str_has_prefix(file, "/usr/lib/") ||
           strstr(file, "/include/c++/") || g_str_has_prefix(file, "/rustc/") ||
           g_str_has_prefix(file, "/usr/src/rustc-") || strstr(file, "/rustlib/src/");
}

const char *path_for_people(Arena *arena, const char *file, const char *folder) {
    g_autofree char *current = g_get_current_dir();
    g_autofree char *here = g_build_filename(current, "/", NULL);
    g_autofree char *base = g_canonicalize_filename(folder ? folder : ".", here);
    g_autofree char *path = g_canonicalize_filename(file, base);
    bool is_near = g_str_has_prefix(path, here) && !path_is_system(path);
    return arena_printf(arena, "%s", path + (is_near ? strlen(here) : 0));
}

static const char *file_named(LineReader *r, const char *name, const char *folder) {
    if (!g_hash_table_contains(r->files, name))
        g_hash_table_insert(r->files, (char *)name,
                            (char *)path_for_people(&r->unit->arena, name, folder));
    return g_hash_table_lookup(r->files, name);
}

// Where one run of code ends and another starts at one address, the start must come last.
static void read_rows(LineReader *r, Dwarf_Die *root, bool ends) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(root, DW_AT_comp_dir, &attribute));
    Dwarf_Lines *lines;
    size_t count = 0;
    if (!root->addr || dwarf_getsrclines(root, &lines, &count) != 0)
        return;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = 0;
        int line = 0, column = 0;
        bool is_end = false;
        dwarf_lineendsequence(row, &is_end);
        const char *name = is_end == ends ? dwarf_linesrc(row, NULL, NULL) : NULL;
        if (!name || dwarf_lineaddr(row, &address) || dwarf_lineno(row, &line) || line <= 0)
            continue;
        dwarf_linecol(row, &column);
        VEC_PUSH(&r->unit->arena, r->unit->lines,
                 (LineRow){address, ends ? NULL : file_named(r, name, folder), (uint32_t)line,
                           (uint32_t)MAX(column, 0)});
    }
}

static bool is_installed(const char *file) {
    return !file || *file == '<' || g_str_has_suffix(file, "<built-in>") || path_is_system(file) ||
           g_str_has_prefix(file, "/usr/local/include/") || g_str_has_prefix(file, "/opt/");
}

// After a call of a function that never returns, the compiler puts whatever code comes next.
static void read_declarations(LineReader *r, Dwarf_Die *root) {
    Dwarf_Die die;
    Dwarf_Attribute attribute;
    for (int is_last = root->addr ? dwarf_child(root, &die) : 1; !is_last;
         is_last = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) != DW_TAG_subprogram)
            continue;
        const char *name = dwarf_formstring(dwarf_attr(&die, DW_AT_linkage_name, &attribute));
        name = name ? name : dwarf_diename(&die);
        const ImageSymbol *symbol = name ? image_symbol_named(r->unit->image, name) : NULL;
        if (!symbol || !symbol->imported)
            continue;
        if (dwarf_hasattr(&die, DW_AT_noreturn))
            VEC_PUSH(&r->unit->arena, r->unit->endings, symbol->address);
        if (!is_installed(dwarf_decl_file(&die)))
            VEC_PUSH(&r->unit->arena, r->unit->mentions,
                     (Mention){symbol->address, .kind = MENTION_PROMISED});
    }
}

void unit_read_lines(Unit *unit) {
    ImageDebug *debug = image_debug_open(unit->image);
    if (!debug)
        return;
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    LineReader r = {unit, files};
    for (unsigned pass = 0; pass < 2; pass++) {
        Dwarf_CU *next = NULL;
        Dwarf_Die root;
        while (dwarf_get_units(image_debug_dwarf(debug), next, &next, NULL, NULL, &root, NULL) ==
               0) {
            read_rows(&r, &root, pass == 0);
            if (pass)
                read_declarations(&r, &root);
        }
    }
    SORTED_SORT(unit->lines);
    image_debug_close(debug);
}

const LineRow *unit_line(const Unit *unit, uint64_t address) {
    uint32_t rank = SORTED_RANK(unit->lines, address);
    return rank && unit->lines.at[rank - 1].file ? &unit->lines.at[rank - 1] : NULL;
}
