#include "quality/facts.h"

#include "base/reader.h"
#include "base/socket.h"

#define EACH_LIST(DO) DO(text) DO(files) DO(functions) DO(uses) DO(resolved) DO(moves)

uint32_t facts_add_text(Facts *facts, const char *text, Arena *arena) {
    if (!facts->text.count)
        VEC_PUSH(arena, facts->text, 0);
    uint32_t start = facts->text.count;
    do
        VEC_PUSH(arena, facts->text, *text);
    while (*text++);
    return start;
}

static void write_list(GByteArray *out, const void *items, uint32_t count, size_t size) {
    g_byte_array_append(out, (const guint8 *)&count, sizeof count);
    g_byte_array_append(out, items, (guint)(count * size));
}

void facts_write(const Facts *facts, GByteArray *out) {
#define WRITE(list) write_list(out, facts->list.at, facts->list.count, sizeof *facts->list.at);
    EACH_LIST(WRITE)
    g_byte_array_append(out, (const guint8 *)&facts->error, sizeof facts->error);
}

static uint32_t read_number(Reader *reader) {
    uint32_t number = 0;
    const uint8_t *bytes = reader_bytes(reader, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}

static void *read_list(Reader *reader, uint32_t *count, size_t size, Arena *arena) {
    *count = read_number(reader);
    const uint8_t *bytes = reader_bytes(reader, (uint64_t)*count * size);
    *count = bytes ? *count : 0;
    return *count ? arena_copy(arena, bytes, *count * size) : NULL;
}

bool facts_read(Facts *facts, const uint8_t *bytes, size_t size, Arena *arena) {
    Reader reader = reader_over(bytes, size);
#define READ(list)                                                                                 \
    facts->list.at = read_list(&reader, &facts->list.count, sizeof *facts->list.at, arena);        \
    facts->list.capacity = facts->list.count;
    EACH_LIST(READ)
    facts->error = read_number(&reader);
    uint32_t files = facts->files.count;
    bool is_sound = !reader.failed && !(facts->text.count && facts->text.at[facts->text.count - 1]);
    VEC_EACH (function, facts->functions)
        is_sound &= function->name.file < files &&
                    (function->owner.file < files || function->owner.file == NO_FILE);
    VEC_EACH (spot, facts->resolved)
        is_sound &= spot->file < files;
    VEC_EACH (move, facts->moves)
        is_sound &= move->move.file < files && move->use.file < files;
    return is_sound;
}

bool message_send(int socket, const GByteArray *message) {
    return socket_send(socket, &message->len, sizeof message->len) &&
           socket_send(socket, message->data, message->len);
}

bool message_receive(int socket, GByteArray *message) {
    guint size;
    return socket_receive(socket, &size, sizeof size) &&
           socket_receive(socket, g_byte_array_set_size(message, size)->data, size);
}
