// Entries filed under keys, in SQLite. One opening is one transaction.
#include "inspect/module/module.h"

#include <sqlite3.h>

enum { APPLICATION = 0x41737379, VERSION = 1, PATIENCE_MILLISECONDS = 60000 };

typedef enum { ADD_ENTRY, ADD_KEY, FIND, READ, STATEMENT_COUNT } Statement;

static const char *const statements[STATEMENT_COUNT] = {
    "INSERT INTO entries VALUES (NULL, ?1, ?2) ON CONFLICT DO UPDATE SET entry = ?2 RETURNING id",
    "INSERT OR IGNORE INTO keys VALUES (?, ?)",
    "SELECT entry FROM keys WHERE key = ? LIMIT ?",
    "SELECT entry FROM entries WHERE id = ?",
};

struct IndexFile {
    sqlite3 *db;
    sqlite3_stmt *prepared[STATEMENT_COUNT];
    char *path, *problem;
};

static bool fail(IndexFile *index, const char *cause) {
    if (!index->problem)
        index->problem = g_strdup_printf("%s: %s", index->path, cause);
    return false;
}

static bool check(IndexFile *index, int status) {
    return status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE ||
           fail(index, sqlite3_errmsg(index->db));
}

static bool execute(IndexFile *index, const char *sql) {
    return check(index, sqlite3_exec(index->db, sql, NULL, NULL, NULL));
}

static bool has_row(IndexFile *index, sqlite3_stmt *statement) {
    int status = sqlite3_step(statement);
    return check(index, status) && status == SQLITE_ROW;
}

static int ask_number(IndexFile *index, const char *sql) {
    sqlite3_stmt *statement = NULL;
    bool found = check(index, sqlite3_prepare_v2(index->db, sql, -1, &statement, NULL)) &&
                 has_row(index, statement);
    int number = found ? sqlite3_column_int(statement, 0) : -1;
    sqlite3_finalize(statement);
    return number;
}

static bool set_up(IndexFile *index, bool writes) {
    g_autofree char *creation = g_strdup_printf(
        "PRAGMA application_id = %d; PRAGMA user_version = %d;"
        "CREATE TABLE entries(id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, entry TEXT NOT "
        "NULL);"
        "CREATE TABLE keys(key INTEGER, entry INTEGER, PRIMARY KEY (key, entry)) WITHOUT ROWID",
        APPLICATION, VERSION);
    sqlite3_busy_timeout(index->db, PATIENCE_MILLISECONDS);
    if (!execute(index, writes ? "PRAGMA cache_size = -131072; BEGIN IMMEDIATE" : "BEGIN") ||
        (writes && !ask_number(index, "SELECT count(*) FROM sqlite_master") &&
         !execute(index, creation)))
        return false;
    if (ask_number(index, "PRAGMA application_id") != APPLICATION)
        return fail(index, "is not an index of Assay's; give --index another name");
    if (ask_number(index, "PRAGMA user_version") > VERSION)
        return fail(index, "was made by a later Assay; use that one");
    for (Statement i = 0; i < STATEMENT_COUNT; i++)
        check(index, sqlite3_prepare_v2(index->db, statements[i], -1, &index->prepared[i], NULL));
    return !index->problem;
}

IndexFile *module_index_open(const char *path, bool writes, char **problem) {
    IndexFile *index = g_new0(IndexFile, 1);
    index->path = g_strdup(path ? path : "the index");
    // SQLite gives a meaning to some relative names.
    g_autofree char *whole = path ? g_canonicalize_filename(path, NULL) : g_strdup(":memory:");
    // Even a reader may have to roll back what an interrupted writer left.
    int flags = SQLITE_OPEN_READWRITE | (writes ? SQLITE_OPEN_CREATE : 0);
    if (check(index, sqlite3_open_v2(whole, &index->db, flags, NULL)) && set_up(index, writes))
        return index;
    module_index_close(index, problem);
    return NULL;
}

int64_t module_index_add(IndexFile *index, const char *name, const char *entry, const int64_t *keys,
                         unsigned count) {
    sqlite3_stmt *add = index->prepared[ADD_ENTRY];
    sqlite3_bind_text(add, 1, name, -1, SQLITE_STATIC);
    sqlite3_bind_text(add, 2, entry, -1, SQLITE_STATIC);
    int64_t number = !index->problem && has_row(index, add) ? sqlite3_column_int64(add, 0) : 0;
    sqlite3_reset(add);
    add = index->prepared[ADD_KEY];
    for (unsigned i = 0; i < count && !index->problem; i++) {
        sqlite3_bind_int64(add, 1, keys[i]);
        sqlite3_bind_int64(add, 2, number);
        has_row(index, add);
        sqlite3_reset(add);
    }
    return number;
}

void module_index_find(IndexFile *index, int64_t key, unsigned most, GArray *numbers) {
    sqlite3_stmt *find = index->prepared[FIND];
    sqlite3_bind_int64(find, 1, key);
    sqlite3_bind_int64(find, 2, most);
    while (has_row(index, find)) {
        int64_t number = sqlite3_column_int64(find, 0);
        g_array_append_val(numbers, number);
    }
    sqlite3_reset(find);
}

char *module_index_entry(IndexFile *index, int64_t number) {
    sqlite3_stmt *read = index->prepared[READ];
    sqlite3_bind_int64(read, 1, number);
    char *entry =
        has_row(index, read) ? g_strdup((const char *)sqlite3_column_text(read, 0)) : NULL;
    sqlite3_reset(read);
    return entry;
}

bool module_index_close(IndexFile *index, char **problem) {
    for (Statement i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(index->prepared[i]);
    bool kept = !index->problem && execute(index, "COMMIT");
    sqlite3_close(index->db);
    *problem = index->problem;
    g_free(index->path);
    g_free(index);
    return kept;
}
