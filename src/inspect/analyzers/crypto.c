// The constants of well-known algorithms, as tables in the file or as numbers in one function.
#include "inspect/inspect.h"
#include "inspect/summary.h"

enum { WORDS = 4, ENOUGH_WORDS = 3 };

typedef enum { AS_TABLE = 1, IN_CODE = 2, AS_BYTES = 4 } Form;

// With AS_BYTES the words are read left to right, and otherwise they are stored little-endian.
static const struct {
    const char *id, *name, *part;
    unsigned forms;
    uint32_t words[WORDS];
} constants[] = {
    {"aes", "AES", "S-box", AS_BYTES, {0x637c777b, 0xf26b6fc5, 0x3001672b, 0xfed7ab76}},
    {"aes", "AES", "inverse S-box", AS_BYTES, {0x52096ad5, 0x3036a538, 0xbf40a39e, 0x81f3d7fb}},
    {"aes", "AES", "round table", AS_TABLE, {0xc66363a5, 0xf87c7c84, 0xee777799, 0xf67b7b8d}},
    {"aes", "AES", "round table", AS_BYTES, {0xc66363a5, 0xf87c7c84, 0xee777799, 0xf67b7b8d}},
    {"des", "DES", "S-box", AS_BYTES, {0x0e040d01, 0x020f0b08, 0x030a060c, 0x05090007}},
    {"des", "DES", "round table", AS_TABLE, {0x01010400, 0x00000000, 0x00010000, 0x01010404}},
    {"blowfish", "Blowfish", "S-box", AS_TABLE, {0xd1310ba6, 0x98dfb5ac, 0x2ffd72db, 0xd01adfb7}},
    {"twofish",
     "Twofish",
     "permutation",
     AS_BYTES,
     {0xa967b3e8, 0x04fda376, 0x9a928078, 0xe4ddd138}},
    {"camellia", "Camellia", "S-box", AS_BYTES, {0x70822cec, 0xb327c0e5, 0xe4855735, 0xea0cae41}},
    {"sm4", "SM4", "S-box", AS_BYTES, {0xd690e9fe, 0xcce13db7, 0x16b614c2, 0x28fb2c05}},
    {"chacha",
     "ChaCha or Salsa20",
     "constant",
     AS_TABLE | IN_CODE,
     {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}},
    {"md5", "MD5", "sines", AS_TABLE | IN_CODE, {0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee}},
    {"sha1",
     "SHA-1",
     "round constants",
     AS_TABLE | IN_CODE,
     {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6}},
    {"sha256",
     "SHA-256",
     "round constants",
     AS_TABLE,
     {0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5}},
    {"sha512",
     "SHA-512",
     "round constants",
     AS_TABLE,
     {0xd728ae22, 0x428a2f98, 0x23ef65cd, 0x71374491}},
    {"sha3", "SHA-3", "round constants", AS_TABLE, {0x00008082, 0, 0x0000808a, 0x80000000}},
    {"p256", "NIST P-256", "curve", AS_BYTES, {0x5ac635d8, 0xaa3a93e7, 0xb3ebbd55, 0x769886bc}},
    {"crc32", "CRC-32", "table", AS_TABLE, {0x77073096, 0xee0e612c, 0x990951ba, 0x076dc419}},
    {"crc32", "CRC-32C", "table", AS_TABLE, {0xf26b8303, 0xe13b70f7, 0x1350f3f4, 0xc79a971f}},
};

static void report(Inspection *in, const FindingRule **rules, size_t index, Place place) {
    size_t first = index;
    while (first && g_str_equal(constants[first - 1].id, constants[index].id))
        first--;
    if (!rules[first]) {
        FindingRule rule = {arena_printf(&in->arena, "crypto/%s", constants[first].id), "crypto",
                            SEVERITY_INFO, CONFIDENCE_HIGH, .title = constants[first].name};
        rules[first] = arena_copy(&in->arena, &rule, sizeof rule);
    }
    inspect_find(in, rules[first], place, "its %s", constants[index].part);
}

static const uint8_t *find_table(const Inspection *in, size_t index) {
    uint32_t stored[WORDS];
    for (unsigned i = 0; i < WORDS; i++)
        stored[i] = constants[index].forms & AS_BYTES ? GUINT32_TO_BE(constants[index].words[i])
                                                      : GUINT32_TO_LE(constants[index].words[i]);
    return inspect_search(in, NULL, stored, sizeof stored);
}

// A word may be subtracted in place of added, or be half of a wider constant.
static bool has_words(const Summary *summary, const uint32_t *words) {
    unsigned found = 0;
    VEC_EACH (fact, summary->facts)
        for (unsigned i = 0; fact->kind == FACT_NUMBER && i < WORDS; i++)
            found |= ((uint32_t)fact->value == words[i] || (uint32_t)-fact->value == words[i] ||
                      fact->value >> 32 == words[i])
                     << i;
    return __builtin_popcount(found) >= ENOUGH_WORDS;
}

AnalyzerStatus inspect_crypto(Inspection *in) {
    const FindingRule *rules[G_N_ELEMENTS(constants)] = {0};
    uint32_t before = in->findings.count;
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        const uint8_t *table = find_table(in, i);
        if (table)
            report(in, rules, i, inspect_at_offset(in, (uint64_t)(table - in->bytes), WORDS * 4));
        for (uint32_t j = 0;
             in->summaries && constants[i].forms & IN_CODE && j < in->program->functions.count;
             j++) {
            const Function *function = &in->program->functions.at[j];
            if (has_words(&in->summaries[j], constants[i].words))
                report(in, rules, i, inspect_at_address(in, function->address, function));
        }
    }
    bool found = in->findings.count > before;
    return found && in->statuses[ANALYZER_functions] < ANALYZER_SKIPPED
               ? ANALYZER_COMPLETED
               : inspect_with(in, ANALYZER_functions, found);
}
