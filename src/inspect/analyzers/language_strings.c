// Go's and Rust's strings have lengths, not terminators, so they lie run together. They are cut
// where something points, and to the length that follows a pointer in data.
#include "base/sorted.h"
#include "inspect/inspect.h"
#include "inspect/summary.h"

enum { LEAST_LENGTH = 4, LONGEST = 2048 };

typedef struct {
    uint64_t address, length; // the length is 0 if it is not known
} Start;
typedef VEC(Start) Starts;

static void add_start(Inspection *in, Starts *starts, uint64_t address, uint64_t length) {
    const ImageSection *section = image_section(in->program->image, address);
    if (section && section->kind == SECTION_DATA && section->constant && section->bytes &&
        text_is_printable(section->bytes[address - section->address]))
        VEC_PUSH(&in->arena, *starts, (Start){address, length});
}

static Starts find_starts(Inspection *in) {
    const Image *image = in->program->image;
    unsigned word = image->pointer_size;
    Starts starts = {0};
    VEC_EACH (section, image->sections) {
        if (section->kind != SECTION_DATA || !section->bytes)
            continue;
        Reader words = reader_over(section->bytes, section->size);
        for (uint64_t last = 0; reader_left(&words) >= word;) {
            uint64_t next = reader_unsigned(&words, word);
            if (last && next && next <= LONGEST)
                add_start(in, &starts, last, next);
            last = next;
        }
    }
    for (uint32_t i = 0; i < in->program->functions.count; i++)
        VEC_EACH (fact, in->summaries[i].facts)
            if (fact->kind == FACT_ADDRESS)
                add_start(in, &starts, fact->value, 0);
    SORTED_UNIQUE(starts);
    return starts;
}

AnalyzerStatus inspect_language_strings(Inspection *in) {
    bool is_go = g_strcmp0(in->language, "Go") == 0, found = false;
    if (!is_go && g_strcmp0(in->language, "Rust") != 0)
        return in->statuses[ANALYZER_toolchain] > ANALYZER_SKIPPED
                   ? inspect_with(in, ANALYZER_toolchain, false)
                   : ANALYZER_NOT_APPLICABLE;
    Starts starts = find_starts(in);
    for (uint32_t i = 0; i < starts.count; i++) {
        Start start = starts.at[i];
        size_t size = 0, length = 0;
        const uint8_t *bytes = image_bytes(in->program->image, start.address, &size);
        uint64_t room = i + 1 < starts.count ? starts.at[i + 1].address - start.address : LONGEST;
        size = MIN(size, MIN(start.length ? start.length : room, LONGEST));
        while (length < size &&
               (text_is_printable(bytes[length]) || bytes[length] == '\n' || bytes[length] > 0x7f))
            length++;
        g_autofree char *text = g_strndup((const char *)bytes, length);
        if (length >= LEAST_LENGTH && (!start.length || length == start.length) &&
            g_utf8_validate(text, -1, NULL))
            found |= inspect_recover(in, NULL, is_go ? "go" : "rust",
                                     inspect_at_address(in, start.address, NULL), text);
    }
    return found ? ANALYZER_COMPLETED : ANALYZER_NOT_DETECTED;
}
