// Reads the table by which Go's runtime names the functions in a stack trace. Stripping leaves it.
#include "image/go.h"
#include "image/build.h"

// Each version of the table starts with its own number.
#define GO_1_2 0xfffffffbu
#define GO_1_16 0xfffffffau
#define GO_1_18 0xfffffff0u
#define GO_1_20 0xfffffff1u

enum { MARK_SEARCH = 64 << 10 };

typedef struct {
    uint64_t count, text; // entries are offsets from `text`
    unsigned field_size;
    uint32_t magic;
    Reader entries, records, names;
} Table;

bool image_has_go_registers(const Image *image) {
    return image->index && image->index->has_go_registers;
}

// The build's description has a section of its own, or else opens the writable data.
static bool is_go(const Image *image) {
    static const char mark[] = "\xff Go buildinf:";
    VEC_EACH (section, image->sections) {
        size_t size = image->format == IMAGE_PE && !section->constant ? MARK_SEARCH : sizeof mark;
        if (strstr(section->name, "gopclntab") ||
            (section->bytes &&
             memmem(section->bytes, MIN(section->size, size), mark, strlen(mark))))
            return true;
    }
    return false;
}

static bool read_header(const Image *image, Reader whole, Table *table) {
    Reader r = whole;
    unsigned word = image->pointer_size;
    uint32_t magic = reader_unsigned(&r, 4), rest = reader_unsigned(&r, 4);
    if ((uint16_t)rest || rest >> 24 != word ||
        (magic != GO_1_2 && magic != GO_1_16 && magic != GO_1_18 && magic != GO_1_20))
        return false;
    *table = (Table){reader_unsigned(&r, word), 0, word, magic, .records = whole, .names = whole};
    table->entries = r;
    if (magic != GO_1_2) {
        reader_bytes(&r, word); // how many source files there are
        if (magic != GO_1_16) {
            table->text = reader_unsigned(&r, word);
            table->field_size = 4;
        }
        table->names = reader_from(whole, reader_unsigned(&r, word));
        reader_bytes(&r, 3 * word); // the tables of files and lines
        table->entries = table->records = reader_from(whole, reader_unsigned(&r, word));
    }
    // The newest linkers leave the start of the code to the runtime.
    VEC_EACH (section, image->sections)
        if (!table->text && magic == GO_1_20 && section->kind == SECTION_CODE)
            table->text = section->address;
    Reader first = table->entries;
    return table->count && table->count < reader_left(&first) / (2 * table->field_size) &&
           image_is_code(image, table->text + reader_unsigned(&first, table->field_size));
}

static bool find_table(const Image *image, Table *table) {
    static const char tail[] = "\xff\xff\xff\0"; // of every version's number, and what follows it
    VEC_EACH (section, image->sections) {
        if (!section->bytes || section->kind != SECTION_DATA)
            continue;
        const uint8_t *end = section->bytes + section->size;
        for (const uint8_t *at = section->bytes + 1; (at = memmem(at, end - at, tail, sizeof tail));
             at++)
            if (read_header(image, reader_over(at - 1, end - at + 1), table))
                return true;
    }
    return false;
}

// Go 1.17 changed its convention on x86-64, but not its table.
static bool uses_registers(const Image *image, const Table *table) {
    bool is_1_17 = false;
    VEC_EACH (section, image->sections)
        if (table->magic == GO_1_16 && image->machine == MACHINE_X86_64 && section->bytes)
            is_1_17 |= memmem(section->bytes, section->size, "go1.17", strlen("go1.17")) != NULL;
    return is_1_17 || table->magic == GO_1_18 || table->magic == GO_1_20;
}

void image_read_go(Image *image) {
    Table table;
    if (image->kind == IMAGE_OBJECT || !is_go(image) || !find_table(image, &table))
        return;
    image->index->has_go_registers = uses_registers(image, &table);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    VEC_EACH (symbol, image->symbols)
        if (symbol->kind == SYMBOL_FUNCTION && symbol->size)
            g_hash_table_add(named, GSIZE_TO_POINTER(symbol->address));
    unsigned size = table.field_size;
    size_t budget = 4 * reader_left(&table.names);
    uint64_t start = table.text + reader_unsigned(&table.entries, size);
    for (uint64_t i = 0, end; i < table.count; i++, start = end) {
        Reader record = reader_from(table.records, reader_unsigned(&table.entries, size) + size);
        Reader text = reader_from(table.names, reader_unsigned(&record, 4));
        const char *name = reader_name(&text);
        end = table.text + reader_unsigned(&table.entries, size);
        if (!name || record.failed || end < start || strlen(name) >= budget) {
            image_add_problem(image, "its table of Go functions is damaged");
            return;
        }
        budget -= strlen(name);
        const ImageSection *section = image_section(image, start);
        if (!*name || !image_is_code(image, start) ||
            g_hash_table_contains(named, GSIZE_TO_POINTER(start)))
            continue;
        VEC_PUSH(&image->arena, image->symbols,
                 (ImageSymbol){.name = name,
                               .address = start,
                               .size = MIN(end, section->address + section->size) - start,
                               .kind = SYMBOL_FUNCTION});
    }
}
