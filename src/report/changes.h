// The files that a change touched, as a list or git tells. A file that neither can speak for counts
// as changed, so that a doubt never hides a finding.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Changes Changes;

Changes *changes_new(void);
// One path a line. "-" is standard input.
bool changes_add_list(Changes *changes, const char *path, GError **error);
// What differs from the commit that HEAD and `revision` last shared, committed or not.
bool changes_add_since(Changes *changes, const char *revision, GError **error);
bool changes_hold(const Changes *changes, const char *path);
bool changes_hold_header(const Changes *changes);
void changes_free(Changes *changes);

// The absolute path, through no links to folders. The file need not exist.
char *path_resolved(const char *path);
