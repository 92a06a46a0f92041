// The language, compilers and linker, from the marks that they leave.
#include "image/macho.h"
#include "image/pe.h"
#include "inspect/inspect.h"

enum { MOST_COMPILERS = 8, LONGEST_MARK = 100 };

static void add_compiler(Inspection *in, const char *name) {
    json_t *list = get_or_make(inspect_object(in, "toolchain"), "compilers", json_array);
    JSON_EACH (known, list)
        if (g_str_equal(json_string_value(known), name))
            return;
    if (json_array_size(list) < MOST_COMPILERS)
        json_array_append_new(list, text_new(name));
}

static void set_linker(Inspection *in, const char *name) {
    set_text(inspect_object(in, "toolchain"), "linker", name);
}

static const char *text_from(Inspection *in, const uint8_t *start, size_t most) {
    size_t length = 0;
    while (length < most && start + length < in->bytes + in->size &&
           text_is_printable(start[length]))
        length++;
    return arena_printf(&in->arena, "%.*s", (int)length, start);
}

static void read_elf(Inspection *in) {
    const Region *comment = region_named(in->layout.sections, ".comment");
    Reader rest =
        inspect_bytes(in, comment ? comment->offset : 0, comment ? comment->file_size : 0);
    for (unsigned i = 0; i < 10000 && reader_left(&rest); i++) {
        const char *line = text_from(in, rest.at, MIN(reader_left(&rest), LONGEST_MARK));
        if (g_str_has_prefix(line, "Linker: ") || g_str_has_prefix(line, "mold "))
            set_linker(in, line + (*line == 'L' ? strlen("Linker: ") : 0));
        else if (*line)
            add_compiler(in, line);
        reader_bytes(&rest, strnlen((const char *)rest.at, reader_left(&rest)) + 1);
    }
    if (region_named(in->layout.sections, ".note.gnu.gold-version"))
        set_linker(in, "GNU gold");
}

static void read_dotnet(Inspection *in) {
    enum { METADATA = 0x424a5342, ONLY_IL = 1 };
    const PeFile *pe = in->layout.pe;
    Reader header = pe_reader(pe, pe->directories[PE_DOTNET].rva);
    reader_bytes(&header, 8);
    Reader metadata = pe_reader(pe, reader_unsigned(&header, 8) & UINT32_MAX);
    bool mixed = !(reader_unsigned(&header, 4) & ONLY_IL);
    if (!pe->directories[PE_DOTNET].rva || reader_unsigned(&metadata, 4) != METADATA)
        return;
    reader_bytes(&metadata, 12);
    in->language = mixed ? ".NET and native code" : ".NET";
    set_text(inspect_object(in, "toolchain"), "runtime", text_from(in, metadata.at, LONGEST_MARK));
}

static const char *visual_studio(const PeFile *pe) {
    static const struct {
        unsigned version;
        const char *name;
    } releases[] = {{1450, "2026"}, {1430, "2022"}, {1420, "2019"}, {1410, "2017"},
                    {1400, "2015"}, {1200, "2013"}, {1100, "2012"}, {1000, "2010"},
                    {900, "2008"},  {800, "2005"},  {700, ".NET"},  {600, "6"}};
    for (size_t i = 0; i < G_N_ELEMENTS(releases); i++)
        if (pe->linker_major * 100U + pe->linker_minor >= releases[i].version)
            return releases[i].name;
    return "5 or older";
}

static void read_pe(Inspection *in) {
    const PeFile *pe = in->layout.pe;
    RichHeader rich = layout_rich_header(&in->layout, inspect_bytes(in, 0, in->size), &in->arena);
    read_dotnet(in);
    if (rich.clear.at)
        set_text(inspect_object(in, "hashes"), "rich", inspect_digest(in, "md5", rich.clear));
    VEC_EACH (entry, rich.entries)
        json_array_append_new(get_or_make(inspect_object(in, "toolchain"), "rich", json_array),
                              json_pack("{si si sI}", "product", entry->product, "build",
                                        entry->build, "count", (json_int_t)entry->count));
    bool is_delphi =
        pe->linker_major == 2 && pe->linker_minor == 25 &&
        (region_named(in->layout.sections, "CODE") || region_named(in->layout.sections, ".itext"));
    const uint8_t *gcc = rich.entries.count ? NULL : inspect_search(in, NULL, "GCC: (", 6);
    if (rich.entries.count)
        add_compiler(in, arena_printf(&in->arena, "MSVC (Visual Studio %s)", visual_studio(pe)));
    else if (gcc)
        add_compiler(in, arena_printf(&in->arena, "MinGW %s", text_from(in, gcc, LONGEST_MARK)));
    if (is_delphi)
        in->language = "Delphi";
    const char *maker = rich.entries.count      ? "Microsoft"
                        : is_delphi             ? "Borland"
                        : pe->linker_major == 2 ? "GNU ld"
                                                : "version";
    set_linker(in, arena_printf(&in->arena, "%s %u.%u", maker, pe->linker_major, pe->linker_minor));
}

static void read_macho(Inspection *in) {
    enum { BUILD_VERSION = 0x32, FIRST_LINKER = 3 };
    static const char *const tools[] = {NULL, "clang", "Swift", "Apple ld", "LLD"};
    const MachoFile *macho = in->layout.macho;
    VEC_EACH (command, macho->commands) {
        Reader fields = command->bytes;
        reader_bytes(&fields, 24);
        while (command->kind == BUILD_VERSION && reader_left(&fields) >= 8) {
            uint32_t tool = reader_unsigned(&fields, 4), version = reader_unsigned(&fields, 4);
            if (tool && tool < G_N_ELEMENTS(tools))
                (tool >= FIRST_LINKER ? set_linker : add_compiler)(
                    in, arena_printf(&in->arena, "%s %u.%u", tools[tool], version >> 16,
                                     version >> 8 & 0xff));
        }
    }
    if (macho->sdk)
        set_text(inspect_object(in, "toolchain"), "sdk",
                 arena_printf(&in->arena, "%u.%u", macho->sdk >> 16, macho->sdk >> 8 & 0xff));
    VEC_EACH (section, macho->sections) {
        if (g_str_has_prefix(section->name, "__swift"))
            in->language = "Swift";
        else if (g_str_equal(section->name, "__objc_classlist") && !in->language)
            in->language = "Objective-C";
    }
}

// The magic is followed by the size of a pointer and flags, and since Go 1.18 by the version.
static void find_go(Inspection *in) {
    enum { MAGIC = 14, HEADER = 32, HAS_VERSION = 2 };
    for (const uint8_t *at = NULL; (at = inspect_search(in, at, "\xff Go buildinf:", MAGIC));
         at++) {
        if (in->bytes + in->size - at <= HEADER || (at[MAGIC] != 4 && at[MAGIC] != 8))
            continue;
        in->language = "Go";
        add_compiler(in, at[MAGIC + 1] & HAS_VERSION ? text_from(in, at + HEADER + 1, at[HEADER])
                                                     : "go1.17 or older");
        return;
    }
    if (region_named(in->layout.sections, ".gopclntab"))
        in->language = "Go";
}

// Rust's panics name the sources of its library.
static void find_rust(Inspection *in) {
    const uint8_t *at =
        inspect_search(in, NULL, "/library/core/src/", strlen("/library/core/src/"));
    if (at && strstr(text_from(in, at, LONGEST_MARK), ".rs"))
        in->language = "Rust";
}

AnalyzerStatus inspect_toolchain(Inspection *in) {
    (in->layout.pe ? read_pe : in->layout.macho ? read_macho : read_elf)(in);
    find_go(in);
    if (!in->language)
        find_rust(in);
    if (in->language)
        set_text(inspect_object(in, "toolchain"), "language", in->language);
    return json_object_get(in->report, "toolchain") ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
