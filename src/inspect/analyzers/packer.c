// Whether the real program is compressed or encrypted inside a stub. No one signal decides: names
// can be forged or removed, and honest programs hold compressed data.
#include "inspect/inspect.h"

enum { ENOUGH_POINTS = 4, LEAST_RANDOM_BYTES = 1024 };
// Machine code stays under 7.1, and the weakest compression that packers use is over this.
#define RANDOM 7.3

static const FindingRule packed = {
    "packer/packed",
    "packer",
    SEVERITY_HIGH,
    CONFIDENCE_MEDIUM,
    "Packed",
    "Its real code is compressed or encrypted, so the rest of the report describes only the stub.",
    .attack = "T1027.002"};

static const char *const section_marks[][2] = {
    {"UPX0", "UPX"},         {"UPX1", "UPX"},         {".aspack", "ASPack"},
    {".MPRESS1", "MPRESS"},  {".petite", "Petite"},   {".nsp0", "NsPack"},
    {".themida", "Themida"}, {".winlice", "Themida"}, {".vmp0", "VMProtect"},
    {".vmp1", "VMProtect"},  {".enigma1", "Enigma"},  {"PEC2", "PECompact"},
    {"pec1", "PECompact"},   {".Upack", "Upack"},     {"kkrunchy", "kkrunchy"},
    {".RLPack", "RLPack"},   {"MEW", "MEW"},          {".yP", "Yoda's Protector"}};

typedef struct {
    Place place;
    const char *text;
} Signal;

typedef struct {
    Inspection *in;
    const char *name;
    unsigned points;
    VEC(Signal) signals;
} Case;

static void note(Case *c, unsigned points, Place place, const char *text) {
    c->points += points;
    VEC_PUSH(&c->in->arena, c->signals, (Signal){place, text});
}

static void find_name(Case *c) {
    Inspection *in = c->in;
    for (size_t i = 0; i < G_N_ELEMENTS(section_marks) && !c->name; i++) {
        const Region *section = region_named(in->layout.sections, section_marks[i][0]);
        if (section) {
            c->name = section_marks[i][1];
            note(c, 2, inspect_at_address(in, section->address, NULL),
                 arena_printf(&in->arena, "%s names a section %s", c->name, section->name));
        }
    }
    const uint8_t *mark = c->name ? NULL : memmem(in->bytes, MIN(in->size, 1024), "UPX!", 4);
    if (mark) {
        c->name = "UPX";
        note(c, 2, inspect_at_offset(in, (uint64_t)(mark - in->bytes), 4),
             "UPX's mark is in its header");
    }
}

// Returns whether it found any.
static bool find_random_code(Case *c) {
    VEC_EACH (section, c->in->layout.sections) {
        if (section->executable && section->file_size >= LEAST_RANDOM_BYTES &&
            section->entropy > RANDOM) {
            note(c, 3, inspect_at_offset(c->in, section->offset, section->file_size),
                 arena_printf(&c->in->arena, "the code in %s has entropy %.2f", section->name,
                              section->entropy));
            return true;
        }
    }
    return false;
}

static void find_payload(Case *c) {
    Inspection *in = c->in;
    const json_t *overlay = json_object_get(in->report, "overlay");
    bool is_opaque = get_number(overlay, "entropy") > RANDOM && !get_text(overlay, "content");
    uint64_t code = 0, random = is_opaque ? (uint64_t)get_number(overlay, "size") : 0;
    uint64_t offset = (uint64_t)get_number(overlay, "offset");
    VEC_EACH (section, in->layout.sections) {
        code += section->executable ? section->file_size : 0;
        if (section->size && section->entropy > RANDOM) {
            random += section->file_size;
            offset = section->offset;
        }
    }
    if (random >= LEAST_RANDOM_BYTES && random > code)
        note(c, 2, inspect_at_offset(in, offset, 0),
             arena_printf(&in->arena,
                          "%" G_GUINT64_FORMAT " bytes look random, beside %" G_GUINT64_FORMAT
                          " of code",
                          random, code));
}

static void find_room(Case *c) {
    Inspection *in = c->in;
    const Region *writable = NULL, *hollow = NULL;
    VEC_EACH (segment, in->layout.segments) {
        if (segment->executable && segment->writable)
            writable = segment;
        if (segment->executable && segment->size / 4 > segment->file_size + 1024)
            hollow = segment;
    }
    if (writable)
        note(c, 1, inspect_at_address(in, writable->address, NULL),
             arena_printf(&in->arena, "%s is both written and run", writable->name));
    if (hollow)
        note(c, 1, inspect_at_address(in, hollow->address, NULL),
             arena_printf(&in->arena, "%s is room for code that is not in the file", hollow->name));
    if (in->layout.elf && !in->layout.elf_facts.header.e_shoff)
        note(c, 1, inspect_at_offset(in, 0, 0), "it has no section headers");
}

// A stub imports little besides the means to run what it unpacks.
static void find_loader(Case *c) {
    static const struct {
        const char *name;
        unsigned most_imports;
    } means[] = {{"VirtualAlloc", 64}, {"VirtualProtect", 20}, {"GetProcAddress", 20},
                 {"mprotect", 20},     {"memfd_create", 20},   {"mmap", 12}};
    const Layout *layout = &c->in->layout;
    for (size_t i = 0; i < G_N_ELEMENTS(means); i++) {
        if (layout->imports.count <= means[i].most_imports &&
            layout_import(layout, means[i].name)) {
            note(c, 2, inspect_at_offset(c->in, 0, 0),
                 arena_printf(&c->in->arena, "%s is one of only %u imports", means[i].name,
                              layout->imports.count));
            return;
        }
    }
}

AnalyzerStatus inspect_packer(Inspection *in) {
    if (g_str_equal(in->layout.kind, "object") || g_str_equal(in->layout.kind, "core dump"))
        return ANALYZER_NOT_APPLICABLE;
    Case c = {in, .name = NULL};
    find_name(&c);
    if (!find_random_code(&c))
        find_payload(&c);
    bool hides = c.signals.count > 0;
    find_room(&c);
    find_loader(&c);
    if (!hides || c.points < ENOUGH_POINTS)
        return inspect_with(in, ANALYZER_overlay, false);
    json_t *packer = inspect_object(in, "packer");
    set_text(packer, "name", c.name);
    VEC_EACH (signal, c.signals) {
        json_array_append_new(get_or_make(packer, "signals", json_array), text_new(signal->text));
        inspect_find(in, &packed, signal->place, "%s", signal->text)->confidence =
            c.points > ENOUGH_POINTS ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    }
    return ANALYZER_COMPLETED;
}
