#include "scan/index/codec.h"

void code_bytes(Codec *c, void *bytes, size_t size) {
    const uint8_t *read = c->out || !size ? NULL : reader_bytes(&c->in, size);
    if (c->out && size)
        g_string_append_len(c->out, bytes, (gssize)size);
    else if (read)
        memcpy(bytes, read, size);
}

void code_number(Codec *c, uint32_t *number) {
    if (!c->out) {
        *number = (uint32_t)reader_leb128(&c->in, false);
        return;
    }
    uint32_t rest = *number;
    for (; rest >= 0x80; rest >>= 7)
        g_string_append_c(c->out, (char)(rest | 0x80));
    g_string_append_c(c->out, (char)rest);
}

void code_text(Codec *c, const char **text) {
    uint32_t size = c->out && *text ? (uint32_t)strlen(*text) + 1 : 0;
    code_number(c, &size);
    char *bytes = code_array(c, (char *)*text, &size, 1);
    if (!c->out && size)
        bytes[size - 1] = 0;
    *text = size ? bytes : NULL;
}

static bool has_bytes(Codec *c, uint32_t *count, size_t size) {
    c->in.failed |= *count > reader_left(&c->in) / size;
    *count = c->in.failed ? 0 : *count;
    return *count;
}

void *code_room(Codec *c, void *items, uint32_t *count, size_t size) {
    return c->out ? items : has_bytes(c, count, 1) ? arena_zeroed(c->arena, *count * size) : NULL;
}

void *code_array(Codec *c, void *items, uint32_t *count, size_t size) {
    if (!c->out)
        items = has_bytes(c, count, size) ? arena_alloc(c->arena, *count * size) : NULL;
    code_bytes(c, items, *count * size);
    return items;
}
