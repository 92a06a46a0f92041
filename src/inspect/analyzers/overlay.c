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

AnalyzerStatus inspect_overlay(Inspection *in) {
    enum { PADDING = 4096 };
    uint64_t start = in->layout.end, end = in->size;
    if (in->layout.pe) {
        PeDirectory certificates = in->layout.pe->directories[PE_CERTIFICATES];
        uint64_t after = (uint64_t)certificates.rva + certificates.size;
        if (certificates.size && after >= end)
            end = MIN(end, certificates.rva);
        else if (certificates.size && certificates.rva <= start + 8)
            start = MAX(start, after);
    }
    uint64_t zeros = 0;
    while (start < end && zeros < MIN(end - start, PADDING) && !in->bytes[start + zeros])
        zeros++;
    if (start >= end || zeros == end - start)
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
