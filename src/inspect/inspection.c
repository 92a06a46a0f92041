// What analyzers share.
#include "inspect/inspect.h"

#include <math.h>

enum { MOST_EVIDENCE = 12, LONGEST_EVIDENCE = 240 };

AnalyzerStatus inspect_because(Inspection *in, AnalyzerStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    in->detail = arena_printf(&in->arena, "%s", text);
    return status;
}

static Finding *finding_for(Inspection *in, const FindingRule *rule, const char *evidence) {
    for (uint32_t i = in->findings.count; i-- > 0;)
        if (in->findings.at[i].rule == rule)
            return &in->findings.at[i];
    Finding finding = finding_of(rule, arena_printf(&in->arena, "%s: %s", rule->title, evidence));
    finding.fingerprint = finding_fingerprint(&in->arena, rule, (const char *[]){in->path, NULL});
    VEC_PUSH(&in->arena, in->findings, finding);
    return &in->findings.at[in->findings.count - 1];
}

Finding *inspect_find(Inspection *in, const FindingRule *rule, Place place, const char *format,
                      ...) {
    char text[LONGEST_EVIDENCE];
    va_list arguments;
    va_start(arguments, format);
    if (g_vsnprintf(text, sizeof text, format, arguments) >= (int)sizeof text)
        g_strlcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
    va_end(arguments);
    Finding *finding = finding_for(in, rule, text);
    if (finding->evidence.count < MOST_EVIDENCE) {
        VEC_PUSH(&in->arena, finding->evidence, arena_printf(&in->arena, "%s", text));
        VEC_PUSH(&in->arena, finding->locations, place);
    }
    return finding;
}

Place inspect_at_offset(const Inspection *in, uint64_t offset, uint64_t size) {
    const Region *segment = region_at_offset(in->layout.segments, offset);
    return (Place){.has_offset = offset <= in->size,
                   .offset = offset,
                   .size = MIN(size, in->size),
                   .has_address = segment && offset - segment->offset < segment->size,
                   .address = segment ? segment->address + offset - segment->offset : 0};
}

Place inspect_at_address(const Inspection *in, uint64_t address, const Function *function) {
    const Region *segment = region_at_address(in->layout.segments, address);
    uint64_t within = segment ? address - segment->address : 0;
    uint64_t offset = segment ? segment->offset + within : 0;
    return (Place){.has_offset = segment && within < segment->file_size && offset < in->size,
                   .offset = offset,
                   .has_address = true,
                   .address = address,
                   .function = function ? function->name : NULL};
}

Reader inspect_bytes(const Inspection *in, uint64_t offset, uint64_t size) {
    offset = MIN(offset, in->size);
    return reader_over(in->bytes + offset, MIN(size, in->size - offset));
}

const uint8_t *inspect_search(const Inspection *in, const uint8_t *from, const void *bytes,
                              size_t size) {
    from = from ? from : in->bytes;
    return memmem(from, (size_t)(in->bytes + in->size - from), bytes, size);
}

const char *inspect_hex(Inspection *in, const uint8_t *bytes, size_t size) {
    char *text = arena_zeroed(&in->arena, size * 2 + 1);
    for (size_t i = 0; i < size * 2; i++)
        text[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return text;
}

const char *inspect_digest(Inspection *in, const char *algorithm, Reader bytes) {
    Digest digest = in->inspector->module->digest(algorithm, &bytes, 1);
    return digest.size ? inspect_hex(in, digest.bytes, digest.size) : NULL;
}

json_t *inspect_object(Inspection *in, const char *key) {
    return get_or_make(in->report, key, json_object);
}

json_t *inspect_array(Inspection *in, const char *key) {
    return get_or_make(in->report, key, json_array);
}

static bool has_pe_signature(Reader bytes) {
    Reader field = bytes;
    reader_bytes(&field, 0x3c);
    reader_bytes(&bytes, reader_unsigned(&field, 4));
    return reader_unsigned(&bytes, 4) == 0x4550;
}

const char *inspect_content(Reader bytes) {
    static const char *const magics[][2] = {{"PK\3\4", "zip"},        {"\x1f\x8b\x08", "gzip"},
                                            {"\3757zXZ", "xz"},       {"7z\xbc\xaf\x27", "7z"},
                                            {"Rar!\x1a\x07", "rar"},  {"MSCF", "cab"},
                                            {"BZh", "bzip2"},         {"\x28\xb5\x2f\xfd", "zstd"},
                                            {"\x89PNG", "png"},       {"\xff\xd8\xff", "jpeg"},
                                            {"%PDF-", "pdf"},         {"\xd0\xcf\x11\xe0", "ole"},
                                            {"!<arch>\n", "archive"}, {"#!", "script"},
                                            {"<?xml", "xml"}};
    switch (layout_format(bytes)) {
    case LAYOUT_ELF: return "elf";
    case LAYOUT_MACHO: return "macho";
    case LAYOUT_PE: return has_pe_signature(bytes) ? "pe" : NULL;
    default: break;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (reader_left(&bytes) >= strlen(magics[i][0]) &&
            memcmp(bytes.at, magics[i][0], strlen(magics[i][0])) == 0)
            return magics[i][1];
    return NULL;
}

// Four tables, so that a run of one byte does not wait on its own counter.
double entropy_of(Reader bytes) {
    uint32_t counts[4][256] = {0};
    size_t size = reader_left(&bytes), i = 0;
    for (; i + 4 <= size; i += 4) {
        counts[0][bytes.at[i]]++;
        counts[1][bytes.at[i + 1]]++;
        counts[2][bytes.at[i + 2]]++;
        counts[3][bytes.at[i + 3]]++;
    }
    for (; i < size; i++)
        counts[0][bytes.at[i]]++;
    double bits = 0;
    for (i = 0; i < 256; i++) {
        double count = counts[0][i] + counts[1][i] + counts[2][i] + counts[3][i];
        bits += count ? count / (double)size * log2((double)size / count) : 0;
    }
    return round(bits * 1000) / 1000;
}
