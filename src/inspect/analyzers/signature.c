// Authenticode and Apple's code signatures. The digests and the signer's signature are verified;
// whether anyone trusts the signer is not.
#include "image/macho.h"
#include "image/pe.h"
#include "inspect/inspect.h"

static const FindingRule altered = {
    "signature/invalid",
    "signature",
    SEVERITY_HIGH,
    CONFIDENCE_HIGH,
    "The signature does not hold",
    "The file was changed after it was signed, or the signature was taken from another file.",
    .attack = "T1036.001"};
static const FindingRule stale = {
    "signature/stale-ad-hoc",
    "signature",
    SEVERITY_LOW,
    CONFIDENCE_SURE,
    "The ad hoc signature does not hold",
    .help =
        "The file was changed after it was linked, as packaging tools do. It claims no signer."};
static const FindingRule self_signed = {"signature/self-signed",
                                        "signature",
                                        SEVERITY_LOW,
                                        CONFIDENCE_SURE,
                                        "The signer vouches for itself",
                                        "Anyone can make such a certificate, in any name.",
                                        .attack = "T1587.002"};

static AnalyzerStatus conclude(Inspection *in, const char *kind, json_t *signing,
                               const char *mismatch, Place place) {
    json_t *signature = inspect_object(in, "signature");
    bool is_forged = signing && !get_flag(signing, "verified");
    set_text(signature, "kind", kind);
    json_object_set_new(signature, "valid", json_boolean(!mismatch && !is_forged));
    json_object_set_new(signature, "digest_matches", json_boolean(!mismatch));
    if (signing)
        json_object_update(signature, signing);
    if (mismatch || is_forged)
        inspect_find(in, signing ? &altered : &stale, place, "%s",
                     mismatch ? mismatch : "the signer's key did not sign this digest");
    if (get_flag(signing, "self_signed"))
        inspect_find(in, &self_signed, place, "%s", get_text(signing, "signer"));
    return ANALYZER_COMPLETED;
}

static AnalyzerStatus unreadable(Inspection *in, Place place) {
    inspect_find(in, &altered, place, "it can't be read")->severity = SEVERITY_MEDIUM;
    return inspect_because(in, ANALYZER_FAILED, "the signature is damaged");
}

// The digest is of all but the checksum, the certificates and their directory entry.
static AnalyzerStatus check_pe(Inspection *in) {
    enum { CHECKSUM_FIELD = 64, HEADER = 8, SIGNED_DATA = 2 };
    const PeFile *pe = in->layout.pe;
    PeDirectory table = pe->directories[PE_CERTIFICATES];
    if (!table.size)
        return ANALYZER_NOT_DETECTED;
    Place place = inspect_at_offset(in, table.rva, table.size);
    uint64_t checksum = pe->optional_offset + CHECKSUM_FIELD,
             entry = pe->directories_offset + PE_CERTIFICATES * 8;
    Reader data = inspect_bytes(in, table.rva, table.size);
    bool is_signed_data = reader_unsigned(&data, HEADER) >> 48 == SIGNED_DATA;
    json_auto_t *signing = is_signed_data && table.rva >= entry + 8
                               ? in->inspector->module->check_signed(data, NULL)
                               : NULL;
    if (!signing)
        return unreadable(in, place);
    const Reader pieces[] = {inspect_bytes(in, 0, checksum),
                             inspect_bytes(in, checksum + 4, entry - checksum - 4),
                             inspect_bytes(in, entry + 8, table.rva - entry - 8),
                             inspect_bytes(in, (uint64_t)table.rva + table.size, in->size)};
    Digest digest =
        in->inspector->module->digest(get_text(signing, "algorithm"), pieces, G_N_ELEMENTS(pieces));
    if (!digest.size)
        return inspect_because(in, ANALYZER_UNSUPPORTED, "its digest is of an unknown kind");
    bool matches = field_is(signing, "digest", inspect_hex(in, digest.bytes, digest.size));
    return conclude(in, "authenticode", signing,
                    matches ? NULL : "the file's digest is not the one that was signed", place);
}

#define SUPER_BLOB 0xfade0cc0U
enum { SLOT_DIRECTORY = 0, SLOT_ALTERNATE = 0x1000, SLOT_CMS = 0x10000 };

static uint32_t big_word(Reader whole, uint64_t offset) {
    reader_bytes(&whole, offset);
    return __builtin_bswap32(reader_unsigned(&whole, 4));
}

// Its `at` is NULL if it does not fit.
static Reader part(Reader whole, uint64_t offset, uint64_t size) {
    reader_bytes(&whole, offset);
    const uint8_t *bytes = reader_bytes(&whole, size);
    return whole.failed ? reader_over(NULL, 0) : reader_over(bytes, size);
}

static Reader blob_in(Reader super, uint32_t slot) {
    enum { MOST_BLOBS = 64 };
    for (uint32_t i = 0; i < MIN(big_word(super, 8), MOST_BLOBS); i++) {
        uint64_t offset = big_word(super, 16 + i * 8);
        if (big_word(super, 12 + i * 8) == slot)
            return part(super, offset, big_word(super, offset + 4));
    }
    return reader_over(NULL, 0);
}

static bool has_digest(const Inspection *in, const char *algorithm, Reader bytes, Reader claimed) {
    Digest digest = in->inspector->module->digest(algorithm, &bytes, 1);
    return claimed.at && reader_left(&claimed) <= digest.size &&
           memcmp(digest.bytes, claimed.at, reader_left(&claimed)) == 0;
}

// A code directory has a digest for each page, and before those for the signature's other blobs.
// Returns what does not match, or NULL.
static const char *check_directory(Inspection *in, Reader super, Reader directory) {
    enum { LEAST_DIGEST = 20, MOST_SPECIAL = 16 };
    static const char *const algorithms[] = {NULL, "SHA1", "SHA256", "SHA256", "SHA384"};
    const MachoFile *macho = in->layout.macho;
    uint64_t digests = big_word(directory, 16), limit = big_word(directory, 32);
    uint32_t special = big_word(directory, 24), count = big_word(directory, 28),
             sizes = big_word(directory, 36);
    unsigned size = sizes >> 24, type = sizes >> 16 & 0xff, shift = sizes & 0xff;
    uint64_t page = shift && shift < 32 ? (uint64_t)1 << shift : MAX(limit, 1);
    if (!type || type >= G_N_ELEMENTS(algorithms) || size < LEAST_DIGEST ||
        count != (limit + page - 1) / page || limit != (uint64_t)(super.at - macho->slice.at))
        return "the code directory does not cover the file";
    set_text(inspect_object(in, "signature"), "algorithm", algorithms[type]);
    for (uint64_t i = 0; i < count; i++)
        if (!has_digest(in, algorithms[type],
                        part(macho->slice, i * page, MIN(page, limit - i * page)),
                        part(directory, digests + i * size, size)))
            return arena_printf(&in->arena, "the page at offset %" G_GUINT64_FORMAT " has changed",
                                macho->slice_offset + i * page);
    for (uint32_t slot = 1; slot <= MIN(special, MOST_SPECIAL); slot++) {
        Reader blob = blob_in(super, slot);
        if (blob.at && !has_digest(in, algorithms[type], blob,
                                   part(directory, digests - (uint64_t)slot * size, size)))
            return "its requirements or entitlements have changed";
    }
    return NULL;
}

static AnalyzerStatus check_macho(Inspection *in) {
    enum { BLOB_HEADER = 8, MOST_ALTERNATES = 5 };
    const MachoFile *macho = in->layout.macho;
    Reader super = macho->signature;
    if (!reader_left(&super))
        return ANALYZER_NOT_DETECTED;
    Place place = inspect_at_offset(
        in, macho->slice_offset + (uint64_t)(super.at - macho->slice.at), reader_left(&super));
    Reader directory = blob_in(super, SLOT_DIRECTORY), cms = blob_in(super, SLOT_CMS);
    reader_bytes(&cms, BLOB_HEADER);
    json_auto_t *signing = reader_left(&cms) && directory.at
                               ? in->inspector->module->check_signed(cms, &directory)
                               : NULL;
    if (big_word(super, 0) != SUPER_BLOB || !directory.at || (reader_left(&cms) && !signing))
        return unreadable(in, place);
    const char *mismatch = check_directory(in, super, directory);
    for (unsigned i = 0; !mismatch && i < MOST_ALTERNATES && blob_in(super, SLOT_ALTERNATE + i).at;
         i++)
        mismatch = check_directory(in, super, blob_in(super, SLOT_ALTERNATE + i));
    Reader name = directory;
    reader_bytes(&name, big_word(directory, 20));
    if (memchr(name.at, 0, reader_left(&name)))
        set_text(inspect_object(in, "signature"), "identifier", (const char *)name.at);
    return conclude(in, signing ? "apple" : "ad_hoc", signing, mismatch, place);
}

AnalyzerStatus inspect_signature(Inspection *in) {
    return in->layout.pe      ? check_pe(in)
           : in->layout.macho ? check_macho(in)
                              : ANALYZER_NOT_APPLICABLE;
}
