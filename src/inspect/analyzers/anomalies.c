// What no ordinary linker writes.
#include "image/pe.h"
#include "inspect/inspect.h"

#define ANOMALY(name, id, severity, title, text)                                                   \
    static const FindingRule name = {"structure/" id, "structure", SEVERITY_##severity,            \
                                     CONFIDENCE_HIGH, title,       .help = text}

ANOMALY(truncated, "truncated", MEDIUM, "The file is cut short",
        "Its headers describe bytes that it does not have.");
ANOMALY(writable_code, "writable-code", MEDIUM, "Code is writable",
        "Packers and self-changing code need memory that is both written and run.");
ANOMALY(odd_entry, "odd-entry", MEDIUM, "The entry point is not in code",
        "Infectors and packers move the entry point to what they add.");
ANOMALY(overlapping, "overlapping-sections", LOW, "Sections overlap",
        "Tools and the loader may then see different programs.");
ANOMALY(odd_name, "odd-section-name", LOW, "A section's name is not text",
        "Protectors scramble the names.");
ANOMALY(no_sections, "no-section-headers", LOW, "It has no section headers",
        "The loader does not need them, but most tools do.");
ANOMALY(bad_checksum, "wrong-checksum", LOW, "The checksum is wrong",
        "The file was changed after it was linked.");
ANOMALY(forged_rich, "forged-rich-header", MEDIUM, "The Rich header is not the linker's",
        "It was edited, or copied from another file, which misleads attribution.");
ANOMALY(tls_callbacks, "tls-callbacks", INFO, "Code runs before the entry point",
        "C runtimes use TLS callbacks, and so does code that hides from debuggers.");
ANOMALY(search_path, "unsafe-search-path", LOW, "Libraries are sought where others can write",
        "Whoever controls that folder controls the program.");

static Place place_of(const Inspection *in, const Region *region) {
    return inspect_at_offset(in, region->offset, region->file_size);
}

static void check_regions(Inspection *in) {
    const Layout *layout = &in->layout;
    bool is_loaded = !g_str_equal(layout->kind, "object");
    if (layout->end > in->size)
        inspect_find(in, &truncated, inspect_at_offset(in, in->size, 0),
                     "it has %zu of %" G_GUINT64_FORMAT " bytes", in->size, layout->end);
    const Region *last = NULL;
    VEC_EACH (segment, layout->segments) {
        if (is_loaded && segment->writable && segment->executable)
            inspect_find(in, &writable_code, place_of(in, segment), "%s", segment->name);
        if (last && segment->size && segment->address - last->address < last->size)
            inspect_find(in, &overlapping, place_of(in, segment), "%s starts within %s",
                         segment->name, last->name);
        last = segment;
    }
    VEC_EACH (section, layout->sections) {
        const char *c = section->name;
        while (g_ascii_isprint(*c))
            c++;
        if (*c)
            inspect_find(in, &odd_name, place_of(in, section), "%s", section->name);
    }
}

// The entry of a 64-bit PowerPC program may be a descriptor, in data.
static void check_entry(Inspection *in) {
    const Layout *layout = &in->layout;
    if (!layout->entry || (layout->elf && (layout->elf_facts.header.e_machine == EM_PPC64 ||
                                           !g_str_equal(layout->kind, "executable"))))
        return;
    const Region *segment = region_at_address(layout->segments, layout->entry);
    const Region *section = region_at_address(layout->sections, layout->entry);
    if (!segment || !segment->executable || !section || !section->executable)
        inspect_find(in, &odd_entry, inspect_at_address(in, layout->entry, NULL), "it is in %s",
                     section ? section->name : "no section");
}

// The 16-bit words with their carries, without the field itself, plus the length.
static uint32_t pe_checksum(const Inspection *in) {
    uint64_t sum = in->size % 2 ? in->bytes[in->size - 1] : 0;
    for (size_t i = 0; i + 1 < in->size; i += 2)
        sum += in->bytes[i] | in->bytes[i + 1] << 8;
    sum -= (in->layout.pe->checksum & 0xffff) + (in->layout.pe->checksum >> 16);
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    return sum + in->size;
}

static void check_pe(Inspection *in) {
    enum { CHECKSUM_FIELD = 64 };
    const PeFile *pe = in->layout.pe;
    uint32_t sum = pe->checksum ? pe_checksum(in) : 0;
    if (sum != pe->checksum)
        inspect_find(in, &bad_checksum,
                     inspect_at_offset(in, pe->optional_offset + CHECKSUM_FIELD, 4),
                     "it is 0x%x, and the bytes give 0x%x", pe->checksum, sum);
    RichHeader rich = layout_rich_header(&in->layout, inspect_bytes(in, 0, in->size), &in->arena);
    if (rich.entries.count && !rich.intact)
        inspect_find(in, &forged_rich, inspect_at_offset(in, 0x80, reader_left(&rich.clear)),
                     "its key is not its checksum");
    VEC_EACH (callback, pe->tls_callbacks)
        inspect_find(in, &tls_callbacks, inspect_at_address(in, *callback, NULL),
                     "a TLS callback at 0x%" G_GINT64_MODIFIER "x", *callback);
}

static void check_search_path(Inspection *in) {
    g_auto(GStrv) folders =
        g_strsplit(in->layout.search_path ? in->layout.search_path : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        if (!**folder || !strchr("/$@", **folder) || g_str_has_prefix(*folder, "/tmp/") ||
            g_str_equal(*folder, "/tmp") || g_str_has_prefix(*folder, "/dev/shm"))
            inspect_find(in, &search_path, inspect_at_offset(in, 0, 0), "\"%s\"", *folder);
}

AnalyzerStatus inspect_anomalies(Inspection *in) {
    uint32_t before = in->findings.count;
    const Layout *layout = &in->layout;
    check_regions(in);
    check_entry(in);
    check_search_path(in);
    if (layout->pe)
        check_pe(in);
    if (layout->elf && !layout->elf_facts.header.e_shoff && !g_str_equal(layout->kind, "core dump"))
        inspect_find(in, &no_sections, inspect_at_offset(in, 0, 0), "their offset is 0");
    return in->findings.count > before ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
