// Writes rows as aligned text, JSON, JSON Lines or CSV, one row at a time.
//
//     Table table = {.out = out, .format = TABLE_CSV, .name = "strings", .columns = columns};
//     table_start(&table);
//     table_row(&table, (Cell[]){{.number = 0x2004}, {.text = "hello"}});
//     table_end(&table);
#pragma once

#include "report/colour.h"

#include <stdint.h>

typedef enum { TABLE_TEXT, TABLE_JSON, TABLE_JSONL, TABLE_CSV } TableFormat;

typedef enum { CELL_TEXT, CELL_WORDS, CELL_ADDRESS, CELL_NUMBER } CellKind;

typedef struct {
    const char *key; // its heading, and its name in JSON
    CellKind kind;
    int width; // in text; a longer cell pushes the rest of its row along
    Colour colour;
} Column;

typedef union {
    const char *text;         // hostile, or NULL for none
    const char *const *words; // ends with NULL; an array in JSON
    uint64_t number;
} Cell;

typedef struct {
    GString *out;
    TableFormat format;
    bool colour;
    const char *name;      // of the JSON document's array
    const char *path;      // the file that it describes
    const Column *columns; // ends with a NULL key
    int schema_version;
    size_t rows;
} Table;

void table_start(Table *table);
void table_row(Table *table, const Cell *cells);
void table_end(Table *table);
