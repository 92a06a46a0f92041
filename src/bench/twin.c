#include "bench/twin.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

// elfutils takes a NULL `elf` as a file with nothing in it.
typedef struct {
    int descriptor;
    Elf *elf;
} ElfFile;

static ElfFile elf_file_open(const char *path) {
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return (ElfFile){descriptor,
                     descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP, NULL)};
}

static void elf_file_close(ElfFile *file) {
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, elf_file_close)

// Two files may each have a static function of one name. Symbols know only the file's last part.
static char *key_of(const char *file, const char *name) {
    const char *slash = file ? strrchr(file, '/') : NULL;
    return file ? g_strjoin(":", slash ? slash + 1 : file, name, NULL) : g_strdup(name);
}

json_t *twin_find(const json_t *table, const char *file, const char *name) {
    g_autofree char *key = key_of(file, name);
    json_t *own = json_object_get(table, key);
    return own ? own : json_object_get(table, name);
}

static void add_symbols(json_t *symbols, Elf *elf, Elf_Scn *section, size_t names) {
    const char *file = NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (type == STT_FILE)
            file = name && *name ? name : NULL;
        if (!name || symbol.st_shndx == SHN_UNDEF || type != STT_FUNC)
            continue;
        g_autofree char *key =
            key_of(GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : NULL, name);
        json_object_set_new(symbols, key,
                            json_pack("{s:I}", "address", (json_int_t)symbol.st_value));
    }
}

typedef void TableReader(json_t *found, Elf *elf, Elf_Scn *table, size_t names);

static json_t *read_tables(const char *path, TableReader *read) {
    json_t *found = json_object();
    g_auto(ElfFile) file = elf_file_open(path);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            read(found, file.elf, section, header.sh_link);
    return found;
}

json_t *twin_symbols(const char *path) {
    return read_tables(path, add_symbols);
}

// A thunk has the name of its slot, which lies among the import tables.
static void add_starts(json_t *starts, Elf *elf, Elf_Scn *table, size_t names) {
    g_autoptr(GRegex) other =
        g_regex_new("\\.cold|_veneer$|_from_(arm|thumb)$|^e843419@", 0, 0, NULL);
    g_autoptr(GHashTable) imports = g_hash_table_new(g_str_hash, g_str_equal);
    Elf_Data *data = elf_getdata(table, NULL);
    // A twin that was made from a PE file has lost the types of its local symbols.
    GElf_Ehdr top;
    bool is_converted = gelf_getehdr(elf, &top) && top.e_machine == EM_NONE;
    size_t section_names = 0;
    elf_getshdrstrndx(elf, &section_names);
    GElf_Sym symbol;
    GElf_Shdr header;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            int type = GELF_ST_TYPE(symbol.st_info);
            const char *name = elf_strptr(elf, names, symbol.st_name);
            if (!name || !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &header))
                continue;
            if (g_str_has_prefix(name, "__imp_") &&
                g_strcmp0(elf_strptr(elf, section_names, header.sh_name), ".idata") == 0)
                g_hash_table_add(imports, (char *)name + strlen("__imp_"));
            bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC ||
                               (is_converted && GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                                *name && *name != '.');
            if (!pass || !is_function || !(header.sh_flags & SHF_EXECINSTR) ||
                g_hash_table_contains(imports, name) || g_regex_match(other, name, 0, NULL))
                continue;
            g_autofree char *key = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", symbol.st_value);
            json_t *start = get_or_make(starts, key, json_object);
            json_array_append_new(get_or_make(start, "names", json_array), text_new(name));
            set_number(start, "size", MAX(get_number(start, "size"), (double)symbol.st_size));
        }
}

json_t *twin_starts(const char *path) {
    return read_tables(path, add_starts);
}

static void add_link_flags(Arena *arena, Words *flags, Elf *elf, Elf_Scn *section, size_t names) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, names, entry.d_un.d_val);
        if (name && entry.d_tag == DT_NEEDED)
            words_add(arena, flags, LIST(arena_printf(arena, "-l:%s", name)));
        else if (name && entry.d_tag == DT_SONAME)
            words_add(arena, flags,
                      LIST("-shared", "-fPIC", arena_printf(arena, "-Wl,-soname,%s", name)));
    }
}

void twin_link_flags(Arena *arena, Words *flags, const char *path) {
    g_auto(ElfFile) file = elf_file_open(path);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
            add_link_flags(arena, flags, file.elf, section, header.sh_link);
}

// Appends the shape of the type that `owner` has.
static void spell_shape(GString *out, Dwarf_Die *owner) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (!dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), &type)) {
        g_string_append(out, "void");
        return;
    }
    Dwarf_Word encoding = 0;
    switch (dwarf_tag(&type)) {
    case DW_TAG_base_type:
        dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
        g_string_append_printf(out, "%c%d",
                               encoding == DW_ATE_float                                      ? 'f'
                               : encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? 'i'
                                                                                             : 'u',
                               dwarf_bytesize(&type) * 8);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_union_type: g_string_append(out, "struct"); break;
    case DW_TAG_subroutine_type: g_string_append(out, "other"); break;
    default: // a pointer, an array, or another name for a type: a typedef, qualifier or enum
        spell_shape(out, &type);
        if (dwarf_tag(&type) == DW_TAG_pointer_type)
            g_string_append_c(out, '*');
        else if (dwarf_tag(&type) == DW_TAG_array_type && !g_str_has_suffix(out->str, "[]"))
            g_string_append(out, "[]");
    }
}

static void add_variables(json_t *function, Dwarf_Die *scope) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block)
            add_variables(function, &child);
        if ((tag != DW_TAG_formal_parameter && tag != DW_TAG_variable) ||
            dwarf_hasattr(&child, DW_AT_artificial) || !dwarf_diename(&child))
            continue;
        g_autoptr(GString) shape = g_string_new(NULL);
        spell_shape(shape, &child);
        json_array_append_new(
            json_object_get(function, tag == DW_TAG_variable ? "variables" : "parameters"),
            json_string(shape->str));
    }
}

// A function that was also inlined has its variables in the abstract entry, which has the name.
static int add_function(Dwarf_Die *entry, void *functions) {
    if (dwarf_hasattr(entry, DW_AT_name)) {
        json_t *function = json_pack("{s:[],s:[]}", "parameters", "variables");
        add_variables(function, entry);
        Dwarf_Die unit;
        g_autofree char *key =
            key_of(dwarf_diename(dwarf_diecu(entry, &unit, NULL, NULL)), dwarf_diename(entry));
        json_object_set_new(functions, key, function);
    }
    return DWARF_CB_OK;
}

json_t *twin_types(const char *path) {
    json_t *functions = json_object();
    g_auto(ElfFile) file = elf_file_open(path);
    Dwarf *dwarf = file.elf ? dwarf_begin_elf(file.elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL) == 0;)
        dwarf_getfuncs(&top, add_function, functions, 0);
    dwarf_end(dwarf);
    return functions;
}
