// Reads the tables that gcc, clang and rustc leave for the unwinder: for each stretch of calls, a
// landing pad and a chain of the types that it catches.
#include "base/demangle.h"
#include "image/handler_tables.h"

#include <dwarf.h>

enum { MOST_ENTRIES = 1 << 14, REMEMBERED = 64 };

void handler_add(HandlerSearch *s, ImageHandler handler) {
    if (!image_is_code(s->image, handler.address))
        return;
    uint32_t count = s->handlers->count;
    for (uint32_t i = count - MIN(count, REMEMBERED); i < count; i++) {
        ImageHandler *known = &s->handlers->at[i];
        if (known->address == handler.address && known->kind == handler.kind &&
            g_strcmp0(known->type, handler.type) == 0) {
            known->start = MIN(known->start, handler.start);
            known->end = MAX(known->end, handler.end);
            return;
        }
    }
    VEC_PUSH(s->arena, *s->handlers, handler);
}

typedef struct {
    uint64_t address;
    Reader whole, actions;
    uint64_t types; // where the table of types ends; it is indexed backward
    unsigned type_encoding;
} Table;

static uint64_t read_field(const HandlerSearch *s, const Table *t, Reader *r, unsigned encoding) {
    return image_read_encoded(s->image, r, encoding, t->address + (r->at - t->whole.at));
}

// A type_info has a symbol, or else its second word points to its mangled name.
static const char *type_name(const HandlerSearch *s, uint64_t info) {
    const Image *image = s->image;
    const ImageSymbol *symbol = image_symbol_at(image, info);
    uint64_t text = 0;
    image_read(image, info + image->pointer_size, image->pointer_size, &text);
    Reader r = image_reader(image, text & INT64_MAX);
    const char *name =
        symbol && g_str_has_prefix(symbol->name, "_ZTI") ? symbol->name + 4 : reader_name(&r);
    name =
        name ? demangle(s->arena, arena_printf(s->arena, "_ZTI%s", name + (*name == '*'))) : NULL;
    return name ? name + strlen("typeinfo for ") : "an unnamed type";
}

static const char *caught_type(const HandlerSearch *s, const Table *t, uint64_t number) {
    unsigned format = t->type_encoding & 7;
    unsigned size = format < DW_EH_PE_udata2 ? s->image->pointer_size : 1u << MIN(format - 1, 3);
    uint64_t place = t->types - number * size, info = 0;
    Reader r = image_reader(s->image, place);
    if (!image_read(s->image, place, size, &info) || !info)
        return NULL;
    info = image_read_encoded(s->image, &r, t->type_encoding, place);
    if (t->type_encoding & DW_EH_PE_indirect)
        image_read(s->image, info, s->image->pointer_size, &info);
    return type_name(s, info);
}

// Each action is a type's number, or 0 for a cleanup, and then the distance to the next.
static void read_actions(HandlerSearch *s, const Table *t, uint64_t first, ImageHandler handler) {
    if (!first)
        handler_add(s, handler);
    for (uint64_t at = first - 1, step = first; step; at += step) {
        Reader r = reader_from(t->actions, at);
        int64_t number = (int64_t)reader_leb128(&r, true);
        at = r.at - t->actions.at;
        step = reader_leb128(&r, true);
        if (!handler_step(s, &r))
            return;
        handler.kind = number > 0 ? HANDLER_CATCH : HANDLER_CLEANUP;
        handler.type = number > 0 ? caught_type(s, t, (uint64_t)number) : NULL;
        handler_add(s, handler);
    }
}

static void read_landing_pads(HandlerSearch *s, uint64_t address) {
    Table t = {.address = address, .whole = image_reader(s->image, address)};
    Reader r = t.whole;
    unsigned encoding = reader_unsigned(&r, 1);
    uint64_t start = s->function & ~(uint64_t)s->image->mode_bit;
    uint64_t pads = encoding == DW_EH_PE_omit ? s->function : read_field(s, &t, &r, encoding);
    t.type_encoding = reader_unsigned(&r, 1);
    t.types = t.type_encoding == DW_EH_PE_omit ? 0 : reader_leb128(&r, false);
    // On 32-bit Arm a relocation decides how types are named, whatever the table says.
    if (s->image->machine == MACHINE_ARM)
        t.type_encoding = DW_EH_PE_pcrel | DW_EH_PE_indirect;
    t.types += address + (r.at - t.whole.at);
    encoding = reader_unsigned(&r, 1);
    Reader sites = reader_part(&r, reader_leb128(&r, false));
    t.actions = r;
    while (reader_left(&sites) && handler_step(s, &sites)) {
        ImageHandler handler = {.start = start + read_field(s, &t, &sites, encoding)};
        handler.end = handler.start + read_field(s, &t, &sites, encoding);
        handler.address = pads + read_field(s, &t, &sites, encoding);
        uint64_t action = reader_leb128(&sites, false);
        if (handler.address != pads && !sites.failed)
            read_actions(s, &t, action, handler);
    }
}

void image_find_handlers(const Image *image, uint64_t address, uint64_t size,
                         ImageHandlers *handlers, Arena *arena) {
    HandlerSearch s = {image, address, handlers, arena, MOST_ENTRIES};
    const HandlerTable *table = SORTED_FIND(image->index->handler_tables, address);
    bool is_windows = image->system == SYSTEM_WINDOWS;
    uint64_t first = 0;
    if (!table && is_windows && image->machine == MACHINE_X86)
        handlers_read_windows_32(&s, size);
    else if (table && !(is_windows && handlers_read_windows(&s, table->data)) &&
             image_read(image, table->data, 1, &first) && (!is_windows || first == DW_EH_PE_omit))
        read_landing_pads(&s, table->data);
}
