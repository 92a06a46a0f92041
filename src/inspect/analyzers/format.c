// Reads the headers, and lists their facts and the sections.
#include "image/macho.h"
#include "image/pe.h"
#include "inspect/inspect.h"
#include "report/escape.h"

static const FindingRule malformed = {
    "structure/malformed",
    "structure",
    SEVERITY_MEDIUM,
    CONFIDENCE_HIGH,
    "Damaged headers",
    .help = "The file is corrupt or cut short, or was made to break the tools that read it."};

static void set_if(json_t *object, const char *key, const char *text) {
    if (text)
        set_text(object, key, text);
}

static bool read_layout(Inspection *in, GError **error) {
    Layout *layout = &in->layout;
    Reader file = inspect_bytes(in, 0, in->size);
    if (layout->format == LAYOUT_ELF)
        return layout_read_elf(layout, in->path, file, &in->arena, error);
    const Image *image = layout->image =
        image_open_as(in->path, &(ImageOptions){.arch = in->slice}, error);
    if (!image)
        return false;
    if (!pe_file(image) && !macho_file(image))
        return error_set(error, "it holds an archive");
    layout->machine = image->machine_name;
    layout->soname = image->soname;
    layout->search_path = image->search_path;
    VEC_EACH (library, image->libraries)
        VEC_PUSH(&in->arena, layout->libraries, *library);
    VEC_EACH (problem, image->problems)
        VEC_PUSH(&in->arena, layout->problems, *problem);
    (layout->format == LAYOUT_PE ? layout_read_pe : layout_read_macho)(layout, file, &in->arena);
    return true;
}

static void describe_pe(const PeFile *pe, json_t *facts) {
    static const char *const subsystems[] = {
        [1] = "native", [2] = "gui",  [3] = "console", [9] = "gui",  [10] = "efi",
        [11] = "efi",   [12] = "efi", [13] = "efi",    [16] = "boot"};
    set_if(facts, "subsystem",
           pe->subsystem < G_N_ELEMENTS(subsystems) ? subsystems[pe->subsystem] : NULL);
    json_object_set_new(facts, "base", escape_json_address(pe->base));
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(pe->timestamp);
    g_autofree char *text = pe->timestamp ? g_date_time_format_iso8601(time) : NULL;
    set_if(facts, "timestamp", text);
}

static void describe(Inspection *in) {
    const Layout *layout = &in->layout;
    json_t *facts = inspect_object(in, "headers");
    set_text(facts, "kind", layout->kind);
    set_text(facts, "machine", layout->machine);
    set_number(facts, "bits", layout->bits);
    if (layout->entry)
        json_object_set_new(facts, "entry", escape_json_address(layout->entry));
    json_object_set_new(facts, "stripped", json_boolean(layout->stripped));
    set_if(facts, "soname", layout->soname);
    set_if(facts, "search_path", layout->search_path);
    set_if(facts, "interpreter", layout->interpreter);
    set_if(facts, "build_id", layout->build_id);
    set_if(facts, "pdb_path", layout->pdb_path);
    if (layout->pe)
        describe_pe(layout->pe, facts);
    if (layout->macho)
        set_if(facts, "slices", layout->image->slices);
    if (layout->elf)
        json_object_set_new(facts, "big_endian",
                            json_boolean(layout->elf_facts.header.e_ident[EI_DATA] == ELFDATA2MSB));
    VEC_EACH (library, layout->libraries)
        json_array_append_new(inspect_array(in, "libraries"), text_new(*library));
}

// Sections may all claim the same bytes, so the work has a bound.
static void list_sections(Inspection *in) {
    int64_t budget = (int64_t)in->size * 4;
    json_t *list = inspect_array(in, "sections");
    VEC_EACH (s, in->layout.sections) {
        Reader bytes = inspect_bytes(in, s->offset, s->file_size);
        budget -= (int64_t)reader_left(&bytes);
        s->entropy = budget >= 0 ? entropy_of(bytes) : 0;
        char access[] = {s->readable ? 'r' : '-', s->writable ? 'w' : '-',
                         s->executable ? 'x' : '-', 0};
        json_array_append_new(list, json_pack("{so so sI sI sI ss so}", "name", text_new(s->name),
                                              "address", escape_json_address(s->address), "size",
                                              (json_int_t)MIN(s->size, INT64_MAX), "offset",
                                              (json_int_t)MIN(s->offset, INT64_MAX), "file_size",
                                              (json_int_t)MIN(s->file_size, INT64_MAX), "access",
                                              access, "entropy",
                                              budget >= 0 ? json_real(s->entropy) : json_null()));
    }
}

AnalyzerStatus inspect_format(Inspection *in) {
    if (in->layout.format == LAYOUT_UNKNOWN) {
        static const char *const archives[] = {"zip", "gzip",  "xz",   "7z",      "rar",
                                               "cab", "bzip2", "zstd", "archive", NULL};
        const char *content = inspect_content(inspect_bytes(in, 0, in->size));
        if (content && g_strv_contains(archives, content)) {
            json_object_set_new(inspect_object(in, "file"), "is_archive", json_true());
            return inspect_because(in, ANALYZER_UNSUPPORTED, "it is an archive; unpack it first");
        }
        return inspect_because(in, ANALYZER_UNSUPPORTED, "it is %s, not a PE, ELF or Mach-O file",
                               content    ? content
                               : in->size ? "other data"
                                          : "empty");
    }
    g_autoptr(GError) error = NULL;
    if (!read_layout(in, &error)) {
        const char *cause = error->message;
        if (g_str_has_prefix(cause, in->path))
            cause += strlen(in->path) + strspn(cause + strlen(in->path), ": ");
        inspect_find(in, &malformed, inspect_at_offset(in, 0, 0), "%s", cause);
        return inspect_because(in, ANALYZER_FAILED, "%s", cause);
    }
    describe(in);
    list_sections(in);
    VEC_EACH (problem, in->layout.problems)
        inspect_find(in, &malformed, inspect_at_offset(in, 0, 0), "%s", *problem);
    return ANALYZER_COMPLETED;
}
