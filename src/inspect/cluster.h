// Which files are alike, and why. Each file's sketches are cut into bands, and it is filed under
// each band's hash, so only files that share a band are ever compared.
#pragma once

#include "inspect/inspect.h"

#define CLUSTER_THRESHOLD 0.6

typedef struct Cluster Cluster;

// With no `path`, the index is in memory.
Cluster *cluster_open(const char *path, bool writes, double threshold, GError **error);
// Keeps what was added, and frees the cluster.
bool cluster_close(Cluster *cluster, GError **error);

// What an index keeps of a report; NULL if it has no SHA-256.
json_t *cluster_entry(const json_t *report);
// Files the entry, and joins it to the groups of those like it.
void cluster_add(Cluster *cluster, json_t *entry);
// Sets "groups" and "ungrouped" on `result`, for the entries that were added.
void cluster_groups(Cluster *cluster, json_t *result);
// The most similar entries in the index, with scores and reasons.
json_t *cluster_nearest(Cluster *cluster, json_t *entry, unsigned most);
// {"score", "reasons"}
json_t *cluster_compare(const Module *module, json_t *first, json_t *second);

// diff.c: what differs between two reports that list their functions.
json_t *diff_reports(const Module *module, json_t *before, json_t *after);
