// Bytes after all that the headers account for.
#include "image/pe.h"
#include "inspect/inspect.h"

static const FindingRule overlay = {
    "structure/overlay",
    "structure",
    SEVERITY_INFO,
    CONFIDENCE_SURE,
    "Data is appended",
    .help = "No loader maps it. Installers and self-extracting archives keep their payload there."};
static const FindingRule program = {"structure/program-in-overlay",
                                    "structure",
                                    SEVERITY_MEDIUM,
                                    CONFIDENCE_HIGH,
                                    "An executable is appended",
                                    "Droppers and file infectors carry programs so.",
                                    .attack = "T1027.009"};

static bool is_padding(const Inspection *in, uint64_t start, uint64_t end) {
    enum { PADDING = 4096 };
    uint64_t at = start;
    while (at < MIN(end, start + PADDING) && !in->bytes[at])
        at++;
    return at >= end;
}

// No digest covers the rest of the table, so data can be put there and the signature still holds.
static uint64_t end_of_signature(const Inspection *in, PeDirectory table) {
    enum { HEADER = 8, SEQUENCE = 0x30, LONG_FORM = 0x80, ALIGNMENT = 8 };
    Reader der = inspect_bytes(in, (uint64_t)table.rva + HEADER, table.size);
    bool is_sequence = reader_unsigned(&der, 1) == SEQUENCE;
    uint64_t digits = reader_unsigned(&der, 1) - LONG_FORM;
    if (!is_sequence || digits < 1 || digits > 4)
        return in->size;
    uint64_t length = __builtin_bswap64(reader_unsigned(&der, digits)) >> (64 - 8 * digits);
    return table.rva + (HEADER + 2 + digits + length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

AnalyzerStatus inspect_overlay(Inspection *in) {
    uint64_t start = in->layout.end, end = in->size;
    if (in->layout.pe) {
        PeDirectory certificates = in->layout.pe->directories[PE_CERTIFICATES];
        uint64_t after = (uint64_t)certificates.rva + certificates.size;
        if (certificates.size && after >= end)
            end = MIN(end, certificates.rva);
        else if (certificates.size && certificates.rva <= start + 8)
            start = MAX(start, after);
        if (certificates.size && is_padding(in, start, end)) {
            start = end_of_signature(in, certificates);
            end = MIN(after, in->size);
        }
    }
    if (is_padding(in, start, end))
        return ANALYZER_NOT_DETECTED;
    Reader bytes = inspect_bytes(in, start, end - start);
    const char *content = inspect_content(bytes);
    double entropy = entropy_of(bytes);
    json_object_set_new(in->report, "overlay",
                        json_pack("{sI sI sf ss*}", "offset", (json_int_t)start, "size",
                                  (json_int_t)(end - start), "entropy", entropy, "content",
                                  content));
    inspect_find(in, content && layout_format(bytes) ? &program : &overlay,
                 inspect_at_offset(in, start, end - start), "%zu bytes of %s, with entropy %.2f",
                 reader_left(&bytes), content ? content : "data", entropy);
    return ANALYZER_COMPLETED;
}
