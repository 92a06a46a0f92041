#include "report/table.h"

#include "report/escape.h"

#include <inttypes.h>
#include <string.h>

// Room for any number or address.
typedef char Digits[24];

// The cell as text; `*joined` is set if that needs freeing.
static const char *spell(CellKind kind, Cell cell, Digits digits, char **joined) {
    if (kind == CELL_TEXT)
        return cell.text ? cell.text : "";
    if (kind == CELL_WORDS)
        return *joined = g_strjoinv(" ", (char **)cell.words);
    g_snprintf(digits, sizeof(Digits), kind == CELL_ADDRESS ? "0x%" PRIx64 : "%" PRIu64,
               cell.number);
    return digits;
}

static void pad(GString *out, int count) {
    while (count-- > 0)
        g_string_append_c(out, ' ');
}

// `*owed` is the padding that the row needs before its next word, so that none trails.
static void append_text(const Table *table, const Column *column, const char *text, Colour colour,
                        int *owed) {
    g_autoptr(GString) shown = g_string_new(NULL);
    escape_terminal(shown, text);
    int spare = MAX(0, column->width - (int)g_utf8_strlen(shown->str, -1));
    if (shown->len) {
        bool right = column->kind == CELL_NUMBER;
        pad(table->out, *owed + (right ? spare : 0));
        colour_append(table->out, table->colour ? colour : COLOUR_NONE, shown->str, shown->len);
        *owed = right ? -spare : 0;
    }
    *owed += spare + 2;
}

// The headings if `cells` is NULL.
static void append_line(const Table *table, const Cell *cells) {
    int owed = 0;
    for (size_t i = 0; table->columns[i].key; i++) {
        const Column *column = &table->columns[i];
        Digits digits;
        g_autofree char *joined = NULL;
        const char *text = cells ? spell(column->kind, cells[i], digits, &joined) : column->key;
        if (table->format == TABLE_TEXT) {
            append_text(table, column, text, cells ? column->colour : COLOUR_REMARK, &owed);
        } else {
            g_string_append(table->out, i ? "," : "");
            escape_csv(table->out, text);
        }
    }
    g_string_append_c(table->out, '\n');
}

static json_t *describe(CellKind kind, Cell cell) {
    if (kind == CELL_TEXT)
        return escape_json(cell.text);
    if (kind == CELL_ADDRESS)
        return escape_json_address(cell.number);
    if (kind == CELL_NUMBER)
        return json_integer((json_int_t)cell.number);
    json_t *words = json_array();
    for (const char *const *word = cell.words; *word; word++)
        json_array_append_new(words, escape_json(*word));
    return words;
}

static void append_object(const Table *table, const Cell *cells) {
    json_t *object = json_object();
    if (table->format == TABLE_JSONL)
        json_object_set_new(object, "schema_version", json_integer(table->schema_version));
    for (size_t i = 0; table->columns[i].key; i++)
        json_object_set_new(object, table->columns[i].key,
                            describe(table->columns[i].kind, cells[i]));
    if (table->format == TABLE_JSON)
        g_string_append(table->out, table->rows ? ",\n" : "\n");
    escape_json_append(table->out, object);
    if (table->format == TABLE_JSONL)
        g_string_append_c(table->out, '\n');
}

void table_start(Table *table) {
    if (table->format == TABLE_JSON) {
        g_string_append_printf(table->out,
                               "{\"schema_version\": %d, \"file\": ", table->schema_version);
        escape_json_append(table->out, escape_json(table->path));
        g_string_append_printf(table->out, ", \"%s\": [", table->name);
    } else if (table->format != TABLE_JSONL) {
        append_line(table, NULL);
    }
}

void table_row(Table *table, const Cell *cells) {
    if (table->format == TABLE_JSON || table->format == TABLE_JSONL)
        append_object(table, cells);
    else
        append_line(table, cells);
    table->rows++;
}

void table_end(Table *table) {
    if (table->format == TABLE_JSON)
        g_string_append(table->out, "\n]}\n");
}
