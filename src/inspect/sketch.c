#include "inspect/sketch.h"

#include "report/fields.h"

enum { DIGITS = SKETCH_SIZE * 4 };

// FNV-1a
uint64_t hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    return hash;
}

Sketch sketch_of(const uint64_t *members, uint32_t count) {
    Sketch sketch = {.count = count};
    for (unsigned i = 0; count && i < SKETCH_SIZE; i++) {
        uint64_t least = UINT64_MAX;
        for (uint32_t j = 0; j < count; j++)
            least = MIN(least, hash_pair(i, members[j]));
        sketch.values[i] = (uint16_t)least;
    }
    return sketch;
}

double sketch_overlap(const Sketch *a, const Sketch *b) {
    unsigned same = 0;
    for (unsigned i = 0; i < SKETCH_SIZE; i++)
        same += a->values[i] == b->values[i];
    return a->count && b->count ? (double)same / SKETCH_SIZE : 0;
}

json_t *sketch_json(const Sketch *sketch) {
    char digits[DIGITS + 1] = "";
    for (unsigned i = 0; sketch->count && i < DIGITS; i++)
        digits[i] = "0123456789abcdef"[sketch->values[i / 4] >> (3 - i % 4) * 4 & 15];
    return json_pack("{sI ss}", "count", (json_int_t)sketch->count, "minhash", digits);
}

Sketch sketch_parse(const json_t *object) {
    Sketch sketch = {0};
    const char *digits = get_text(object, "minhash");
    if (!digits || strlen(digits) != DIGITS)
        return sketch;
    for (unsigned i = 0; i < DIGITS; i++)
        sketch.values[i / 4] = sketch.values[i / 4] << 4 | (g_ascii_xdigit_value(digits[i]) & 15);
    sketch.count = (uint32_t)json_integer_value(json_object_get(object, "count"));
    return sketch;
}
