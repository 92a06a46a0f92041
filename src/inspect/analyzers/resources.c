// A PE file's resources, and the version data among them.
#include "image/pe.h"
#include "inspect/inspect.h"

enum { LEVELS = 3, MOST_ENTRIES = 200000, MOST_LISTED = 2000, TYPE_VERSION = 16, DEEPEST = 4 };
#define HIGH_BIT 0x80000000U

static const FindingRule holds_program = {"structure/program-in-resource",
                                          "structure",
                                          SEVERITY_MEDIUM,
                                          CONFIDENCE_MEDIUM,
                                          "A resource is an executable",
                                          "Installers and droppers carry programs so.",
                                          .attack = "T1027.009"};

typedef struct {
    Inspection *in;
    Reader tree;
    uint32_t names[LEVELS]; // type, name and language
    unsigned entries;
    int64_t budget; // bytes whose entropy may yet be measured
    bool damaged;
} Walk;

static Reader from(Reader whole, uint64_t offset) {
    reader_bytes(&whole, offset);
    return whole;
}

// Up to a NUL or `most` units.
static char *take_wide(Reader *reader, size_t most) {
    GString *text = g_string_new(NULL);
    for (gunichar unit; most-- && (unit = reader_unsigned(reader, 2));) {
        Reader next = *reader;
        gunichar low = reader_unsigned(&next, 2);
        if (unit >> 10 == 0x36 && low >> 10 == 0x37 && most) {
            unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
            *reader = next;
            most--;
        }
        g_string_append_unichar(text, unit);
    }
    return g_string_free(text, false);
}

static void align(Reader *reader, const uint8_t *start) {
    reader_bytes(reader, MIN(reader_left(reader), (size_t)(start - reader->at) & 3));
}

// A node is a length, the length of its value, a type, a key, the value and its children.
static void read_version(Walk *walk, Reader nodes, unsigned depth) {
    for (const uint8_t *start = nodes.at; reader_left(&nodes) >= 8; align(&nodes, start)) {
        Reader node = nodes;
        size_t size = reader_unsigned(&node, 2), value_size = reader_unsigned(&node, 2);
        if (size < 8)
            return;
        reader_bytes(&nodes, MIN(size, reader_left(&nodes)));
        node.end = nodes.at;
        reader_bytes(&node, 2);
        g_autofree char *key = take_wide(&node, SIZE_MAX);
        align(&node, start);
        if (depth == DEEPEST - 1) {
            g_autofree char *value = take_wide(&node, SIZE_MAX), *name = g_utf8_make_valid(key, -1);
            json_t *version = inspect_object(walk->in, "version_info");
            if (!json_object_get(version, name))
                set_text(version, name, value);
        } else if (depth != 1 || strcmp(key, "StringFileInfo") == 0) {
            reader_bytes(&node, depth ? 0 : value_size);
            align(&node, start);
            read_version(walk, node, depth + 1);
        }
    }
}

static json_t *name_of(const Walk *walk, unsigned level) {
    static const char *const types[] = {
        NULL,         "cursor", "bitmap",      "icon",        "menu",    "dialog",       "string",
        "font_group", "font",   "accelerator", "data",        "message", "cursor_group", NULL,
        "icon_group", NULL,     "version",     [23] = "html", "manifest"};
    uint32_t name = walk->names[level];
    if (!level && name < G_N_ELEMENTS(types) && types[name])
        return json_string(types[name]);
    if (!(name & HIGH_BIT))
        return json_sprintf("%u", name);
    Reader reader = from(walk->tree, name & ~HIGH_BIT);
    size_t length = reader_unsigned(&reader, 2);
    g_autofree char *text = take_wide(&reader, MIN(length, 256));
    return text_new(text);
}

static void read_leaf(Walk *walk, Reader leaf) {
    Inspection *in = walk->in;
    uint32_t rva = reader_unsigned(&leaf, 4), size = reader_unsigned(&leaf, 4);
    Reader bytes = pe_reader(in->layout.pe, rva);
    walk->damaged |= leaf.failed;
    bytes = reader_over(bytes.at, MIN(size, reader_left(&bytes)));
    Place place = inspect_at_address(in, in->layout.pe->base + rva, NULL);
    const char *content = inspect_content(bytes);
    if (content && (g_str_equal(content, "pe") || g_str_equal(content, "elf")))
        inspect_find(in, &holds_program, place, "%u bytes of %s", size, content);
    if (walk->names[0] == TYPE_VERSION && !json_object_get(in->report, "version_info"))
        read_version(walk, bytes, 0);
    json_t *list = inspect_array(in, "resources");
    if (json_array_size(list) == MOST_LISTED) {
        inspect_because(in, ANALYZER_COMPLETED, "only the first %d are listed", MOST_LISTED);
        return;
    }
    walk->budget -= (int64_t)reader_left(&bytes);
    json_array_append_new(
        list, json_pack("{so so sI so* sI so ss*}", "type", name_of(walk, 0), "name",
                        name_of(walk, 1), "language", (json_int_t)walk->names[2], "offset",
                        place.has_offset ? json_integer((json_int_t)place.offset) : NULL, "size",
                        (json_int_t)size, "entropy",
                        walk->budget >= 0 ? json_real(entropy_of(bytes)) : json_null(), "content",
                        content));
}

static void read_directory(Walk *walk, uint32_t offset, unsigned level) {
    Reader table = from(walk->tree, (uint64_t)offset + 12);
    uint32_t count = reader_unsigned(&table, 2);
    for (count += reader_unsigned(&table, 2); count-- && !walk->damaged;) {
        walk->names[level] = reader_unsigned(&table, 4);
        uint32_t target = reader_unsigned(&table, 4);
        bool goes_deeper = target & HIGH_BIT;
        if (table.failed || ++walk->entries > MOST_ENTRIES || (goes_deeper && level + 1 == LEVELS))
            walk->damaged = true;
        else if (goes_deeper)
            read_directory(walk, target & ~HIGH_BIT, level + 1);
        else
            read_leaf(walk, from(walk->tree, target));
    }
    walk->damaged |= table.failed;
}

AnalyzerStatus inspect_resources(Inspection *in) {
    const PeFile *pe = in->layout.pe;
    if (!pe)
        return ANALYZER_NOT_APPLICABLE;
    if (!pe->directories[PE_RESOURCES].rva)
        return ANALYZER_NOT_DETECTED;
    Walk walk = {in, pe_reader(pe, pe->directories[PE_RESOURCES].rva),
                 .budget = (int64_t)in->size * 2};
    read_directory(&walk, 0, 0);
    if (walk.damaged)
        return inspect_because(in, ANALYZER_FAILED, "the tree of resources is damaged");
    return walk.entries ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
