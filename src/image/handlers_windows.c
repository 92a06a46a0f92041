// Reads Microsoft's tables of handlers. Which kind a function has depends on a routine that a
// static program does not name, so each is told by its shape.
//
// C++ numbers the states that a function passes through. A `try` covers a range of states, each
// state may have something to destroy, and a map gives the state of each address.
#include "base/demangle.h"
#include "image/handler_tables.h"

enum { PROLOGUE = 96, MOST_STATES = 1 << 12 };

// In the first byte of the packed form, and of each of its handlers.
enum { IS_SEPARATED = 2, HAS_PROFILE = 4, HAS_CLEANUPS = 8, HAS_TRIES = 0x10, IS_UNKNOWN = 0x80 };
enum { HAS_ADJECTIVES = 1, HAS_TYPE = 2, HAS_OBJECT = 4, RESUMES_AT_RVA = 8 };

typedef struct {
    uint64_t address;
    int32_t state;
} State;

typedef VEC(State) States;

// Tables hold RVAs, but on 32-bit x86 they hold addresses.
static uint64_t read_address(const HandlerSearch *s, Reader *r) {
    uint64_t value = reader_unsigned(r, 4);
    return value && s->image->pointer_size == 8 ? s->image->anchor + value : value;
}

static Reader follow(const HandlerSearch *s, Reader *r) {
    return image_reader(s->image, read_address(s, r));
}

// Its low bits, up to the first 0, say how many bytes it takes.
static uint32_t read_packed(Reader *r) {
    unsigned size = reader_left(r) ? __builtin_ctz(~(*r->at & 15u)) + 1 : 1;
    return reader_unsigned(r, size) >> (size == 5 ? 8 : size);
}

static ImageHandler over_states(const States *states, int32_t low, int32_t high) {
    ImageHandler handler = {0};
    for (uint32_t i = 0; i < states->count; i++) {
        if (states->at[i].state < low || states->at[i].state > high)
            continue;
        handler.start = handler.start ? handler.start : states->at[i].address;
        handler.end = states->at[MIN(i + 1, states->count - 1)].address;
    }
    return handler;
}

static const char *type_name(const HandlerSearch *s, uint64_t descriptor) {
    static const char *const scalars[][2] = {
        {".H", "int"},           {".I", "unsigned"}, {".J", "long"},
        {".K", "unsigned long"}, {".D", "char"},     {".N", "double"},
        {"._N", "bool"},         {".PAD", "char *"}, {".PEAD", "char *"}};
    Reader r = image_reader(s->image, descriptor + 2 * s->image->pointer_size);
    const char *name = descriptor ? reader_name(&r) : NULL;
    for (size_t i = 0; name && i < G_N_ELEMENTS(scalars); i++)
        if (g_str_equal(name, scalars[i][0]))
            return scalars[i][1];
    const char *plain = name && g_str_has_prefix(name, ".?A") && name[3]
                            ? demangle(s->arena, arena_printf(s->arena, "?%s", name + 4))
                            : NULL;
    return plain ? plain : name && *name ? name : NULL;
}

static void add_cleanup(HandlerSearch *s, const States *states, int32_t state, uint64_t address) {
    ImageHandler handler = over_states(states, state, state);
    handler.address = address;
    handler_add(s, handler);
}

static bool read_states(HandlerSearch *s, Reader r) {
    if ((reader_unsigned(&r, 4) & 0x1ffffffc) != 0x19930520)
        return false;
    uint32_t cleanup_count = reader_unsigned(&r, 4);
    Reader cleanups = follow(s, &r);
    uint32_t try_count = reader_unsigned(&r, 4);
    Reader tries = follow(s, &r);
    uint32_t state_count = reader_unsigned(&r, 4);
    Reader map = follow(s, &r);
    States states = {0};
    while (states.count < MIN(state_count, MOST_STATES) && !map.failed) {
        uint64_t address = read_address(s, &map);
        VEC_PUSH(s->arena, states, (State){address, (int32_t)reader_signed(&map, 4)});
    }
    while (try_count-- && handler_step(s, &tries)) {
        int32_t low = (int32_t)reader_signed(&tries, 4);
        ImageHandler handler = over_states(&states, low, (int32_t)reader_signed(&tries, 4));
        uint32_t count = reader_unsigned(&tries, 8) >> 32;
        for (Reader catches = follow(s, &tries); count-- && handler_step(s, &catches);) {
            reader_bytes(&catches, 4);
            handler.kind = HANDLER_CATCH;
            handler.type = type_name(s, read_address(s, &catches));
            reader_bytes(&catches, 4);
            handler.address = read_address(s, &catches);
            reader_bytes(&catches, s->image->pointer_size - 4);
            handler_add(s, handler);
        }
    }
    for (uint32_t i = 0; i < cleanup_count && handler_step(s, &cleanups); i++) {
        reader_bytes(&cleanups, 4);
        add_cleanup(s, &states, (int32_t)i, read_address(s, &cleanups));
    }
    return true;
}

static void read_packed_catches(HandlerSearch *s, Reader r, ImageHandler handler) {
    for (uint32_t count = read_packed(&r); count-- && handler_step(s, &r);) {
        unsigned flags = reader_unsigned(&r, 1);
        if (flags & HAS_ADJECTIVES)
            read_packed(&r);
        handler.kind = HANDLER_CATCH;
        handler.type = flags & HAS_TYPE ? type_name(s, read_address(s, &r)) : NULL;
        if (flags & HAS_OBJECT)
            read_packed(&r);
        handler.address = read_address(s, &r);
        for (unsigned resumes = flags >> 4 & 3; resumes; resumes--)
            flags &RESUMES_AT_RVA ? read_address(s, &r) : read_packed(&r);
        handler_add(s, handler);
    }
}

// The same facts, as Visual Studio has packed them since 2019.
static bool read_packed_states(HandlerSearch *s, Reader r) {
    unsigned flags = reader_unsigned(&r, 1);
    if (flags & HAS_PROFILE)
        read_packed(&r);
    Reader cleanups = flags & HAS_CLEANUPS ? follow(s, &r) : (Reader){0};
    Reader tries = flags & HAS_TRIES ? follow(s, &r) : (Reader){0}, map = follow(s, &r);
    if (r.failed || flags & IS_UNKNOWN || !map.at)
        return false;
    States states = {0};
    uint64_t address = s->function;
    uint32_t count = flags & IS_SEPARATED ? 0 : read_packed(&map);
    while (states.count < MIN(count, MOST_STATES) && !map.failed) {
        address += read_packed(&map);
        VEC_PUSH(s->arena, states, (State){address, (int32_t)(read_packed(&map) - 1)});
    }
    for (count = read_packed(&tries); count-- && handler_step(s, &tries);) {
        int32_t low = (int32_t)read_packed(&tries), high = (int32_t)read_packed(&tries);
        read_packed(&tries);
        read_packed_catches(s, follow(s, &tries), over_states(&states, low, high));
    }
    count = read_packed(&cleanups);
    for (uint32_t i = 0; i < count && handler_step(s, &cleanups); i++) {
        // Nothing, a destructor with an object or with a pointer to one, or a block of code.
        unsigned kind = read_packed(&cleanups) & 3;
        if (kind)
            add_cleanup(s, &states, (int32_t)i, read_address(s, &cleanups));
        if (kind == 1 || kind == 2)
            read_packed(&cleanups);
    }
    return true;
}

// A __try block has a filter and a body. With no body, its filter is a __finally block.
static void add_scope(HandlerSearch *s, ImageHandler handler, uint64_t filter, uint64_t body) {
    handler.kind = body ? HANDLER_EXCEPT : HANDLER_CLEANUP;
    handler.address = body ? body : filter;
    handler.filter = body && image_is_code(s->image, filter) ? filter : 0;
    handler_add(s, handler);
}

static bool read_scopes(HandlerSearch *s, Reader r) {
    uint32_t count = reader_unsigned(&r, 4);
    if (!count || count > MOST_STATES)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        ImageHandler handler = {.start = read_address(s, &r)};
        handler.end = read_address(s, &r);
        if (!image_is_code(s->image, handler.start) || handler.end < handler.start ||
            (!i && handler.start - s->function > UINT16_MAX))
            return i;
        uint64_t filter = read_address(s, &r);
        add_scope(s, handler, filter, read_address(s, &r));
    }
    return true;
}

bool handlers_read_windows(HandlerSearch *s, uint64_t address) {
    Reader data = image_reader(s->image, address), first = data;
    if (read_scopes(s, data))
        return true;
    uint64_t table = read_address(s, &first);
    const ImageSection *section = image_section(s->image, table);
    Reader r = image_reader(s->image, table);
    return section && table - s->image->anchor >= MOST_STATES && section->kind != SECTION_CODE &&
           (read_states(s, r) || read_packed_states(s, r));
}

// Each scope names the one around it, or is outermost. The newer form starts with the places of
// two cookies, and marks the outermost -2.
static void read_scopes_32(HandlerSearch *s, Reader r) {
    Reader newer = reader_from(r, 16), peek = newer;
    int64_t outermost = reader_signed(&peek, 4) == -2 ? -2 : -1;
    r = outermost == -2 ? newer : r;
    for (int64_t i = 0; handler_step(s, &r); i++) {
        int64_t around = reader_signed(&r, 4);
        uint64_t filter = read_address(s, &r), body = read_address(s, &r);
        if ((around != outermost && (around < 0 || around >= i)) ||
            !image_is_code(s->image, body) || (filter && !image_is_code(s->image, filter)))
            return;
        add_scope(s, (ImageHandler){0}, filter ? filter : body, filter ? body : 0);
        // Nothing marks its end, and the older form's next table may follow at once.
        if (outermost == -1 && i && around == outermost)
            return;
    }
}

// The prologue names a table of scopes, or a stub that ends in `mov eax, TABLE; jmp handler`.
void handlers_read_windows_32(HandlerSearch *s, uint64_t size) {
    enum { PUSH = 0x68, MOVE = 0xb8, STORE = 0xc7, JUMP = 0xe9, LONGEST_STUB = 64 };
    Reader rest = image_reader(s->image, s->function),
           code = reader_part(&rest, MIN(size, PROLOGUE));
    for (size_t i = 1; i + 4 <= reader_left(&code); i++) {
        if (code.at[i - 1] != PUSH && code.at[i - 1] != MOVE && (i < 3 || code.at[i - 3] != STORE))
            continue;
        Reader field = reader_from(code, i);
        uint64_t target = read_address(s, &field);
        Reader r = image_reader(s->image, target);
        if (!image_is_code(s->image, target)) {
            read_scopes_32(s, r);
            continue;
        }
        for (size_t at = 0; at < LONGEST_STUB && at + 6 <= reader_left(&r); at++) {
            Reader table = reader_from(r, at + 1);
            if (r.at[at] == MOVE && r.at[at + 5] == JUMP && read_states(s, follow(s, &table)))
                return;
        }
    }
}
