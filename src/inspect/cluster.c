#include "inspect/cluster.h"

#include "inspect/sketch.h"
#include "inspect/tlsh.h"

#include <math.h>

// Files whose content overlaps by 0.6 share a band 96 times in 100, and by 0.7, 999 in 1,000.
enum {
    BAND_SIZE = 4,
    CONTENT_BANDS = 24,
    CODE_BANDS = 8,
    MOST_KEYS = CONTENT_BANDS + CODE_BANDS + 1
};
enum { MOST_IN_BAND = 256, MOST_COMPARED = 256, ENOUGH_MEMBERS = 4, NEAR_TLSH = 50 };

typedef struct Member {
    int64_t number;
    json_t *entry;
    Sketch content, code;
    struct Member *leader; // toward the first of its group
    struct Member *nearest;
    double score; // with the nearest
    bool is_listed;
} Member;

struct Cluster {
    const Module *module;
    IndexFile *index;
    double threshold;
    GHashTable *members; // by number
    GPtrArray *listed;   // the added ones, and the indexed ones that they were joined to
};

static Member member_of(json_t *entry) {
    const json_t *sketches = json_object_get(entry, "similarity");
    return (Member){.entry = entry,
                    .content = sketch_parse(json_object_get(sketches, "content")),
                    .code = sketch_parse(json_object_get(sketches, "functions"))};
}

static void member_free(void *member) {
    json_decref(((Member *)member)->entry);
    g_free(member);
}

static const char *hash_of(const Member *member, const char *name) {
    return get_text(json_object_get(member->entry, "hashes"), name);
}

static bool share(const Member *a, const Member *b, const char *name) {
    return hash_of(a, name) && g_strcmp0(hash_of(a, name), hash_of(b, name)) == 0;
}

// Two small sets are often equal by chance.
static double weighed(const Sketch *a, const Sketch *b) {
    return sketch_overlap(a, b) * MIN(1.0, (double)MIN(a->count, b->count) / ENOUGH_MEMBERS);
}

// Other compilers change all the code, so it can only add to the score.
static double score_of(const Member *a, const Member *b) {
    if (share(a, b, "sha256"))
        return 1;
    double content = weighed(&a->content, &b->content);
    return MAX(content, (content + weighed(&a->code, &b->code)) / 2);
}

static json_t *reasons_for(const Module *module, const Member *a, const Member *b) {
    static const char *const exact[] = {"imphash", "rich", "symhash", "telfhash"};
    if (share(a, b, "sha256"))
        return json_pack("[s]", "the same bytes");
    json_t *reasons = json_array();
    double content = sketch_overlap(&a->content, &b->content),
           code = sketch_overlap(&a->code, &b->code);
    if (content > 0)
        json_array_append_new(reasons,
                              json_sprintf("%.0f%% of strings and symbols", content * 100));
    if (code > 0)
        json_array_append_new(reasons, json_sprintf("%.0f%% of functions", code * 100));
    for (size_t i = 0; i < G_N_ELEMENTS(exact); i++)
        if (share(a, b, exact[i]))
            json_array_append_new(reasons,
                                  json_sprintf("the same %s", i == 1 ? "Rich header" : exact[i]));
    int distance = tlsh_distance(hash_of(a, "tlsh"), hash_of(b, "tlsh"));
    if (distance >= 0 && distance <= NEAR_TLSH)
        json_array_append_new(reasons, json_sprintf("TLSH distance %d", distance));
    int match = module->ssdeep_compare(hash_of(a, "ssdeep"), hash_of(b, "ssdeep"));
    if (match > 0)
        json_array_append_new(reasons, json_sprintf("ssdeep %d", match));
    return reasons;
}

static json_t *likeness(const Module *module, const Member *a, const Member *b) {
    return json_pack("{sf so}", "score", round(score_of(a, b) * 1000) / 1000, "reasons",
                     reasons_for(module, a, b));
}

json_t *cluster_compare(const Module *module, json_t *first, json_t *second) {
    Member a = member_of(first), b = member_of(second);
    return likeness(module, &a, &b);
}

json_t *cluster_entry(const json_t *report) {
    json_t *hashes = json_object_get(report, "hashes");
    const char *path = get_text(json_object_get(report, "file"), "path");
    return get_text(hashes, "sha256") && path
               ? json_pack("{ss sO sO*}", "path", path, "hashes", hashes, "similarity",
                           json_object_get(report, "similarity"))
               : NULL;
}

static unsigned keys_of(const Member *member, int64_t keys[MOST_KEYS]) {
    unsigned count = 0;
    keys[count++] = (int64_t)hash_text(hash_of(member, "sha256"));
    for (unsigned band = 0; band < CONTENT_BANDS + CODE_BANDS; band++) {
        const Sketch *sketch = band < CONTENT_BANDS ? &member->content : &member->code;
        uint64_t values = 0;
        for (unsigned i = 0; i < BAND_SIZE; i++)
            values = values << 16 | sketch->values[band * BAND_SIZE + i];
        if (sketch->count)
            keys[count++] = (int64_t)hash_pair(band, values);
    }
    return count;
}

// It takes the entry.
static Member *remember(Cluster *cluster, int64_t number, json_t *entry) {
    Member *member = g_new(Member, 1);
    *member = member_of(entry);
    member->number = number;
    g_hash_table_add(cluster->members, member);
    return member;
}

static Member *member_numbered(Cluster *cluster, int64_t number) {
    Member *member = g_hash_table_lookup(cluster->members, &number);
    if (member)
        return member;
    g_autofree char *text = cluster->module->index_entry(cluster->index, number);
    json_auto_t *entry = json_loads(text ? text : "", 0, NULL);
    return get_text(entry, "path") && get_text(json_object_get(entry, "hashes"), "sha256")
               ? remember(cluster, number, json_incref(entry))
               : NULL;
}

typedef struct {
    int64_t number;
    double weight; // first the bands that it shares, and then its score
} Candidate;

static int by_number(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int by_weight(const void *a, const void *b) {
    double first = ((const Candidate *)a)->weight, second = ((const Candidate *)b)->weight;
    return first != second ? (first < second ? 1 : -1) : by_number(a, b);
}

// The entries that share the most bands with it, best score first.
static GArray *candidates_for(Cluster *cluster, const Member *member) {
    int64_t keys[MOST_KEYS];
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    for (unsigned i = 0, count = keys_of(member, keys); i < count; i++)
        cluster->module->index_find(cluster->index, keys[i], MOST_IN_BAND, numbers);
    g_array_sort(numbers, by_number);
    GArray *list = g_array_new(false, false, sizeof(Candidate));
    for (unsigned i = 0, first = 0; i < numbers->len; i++) {
        Candidate candidate = {g_array_index(numbers, int64_t, i), i + 1 - first};
        if (i + 1 < numbers->len && g_array_index(numbers, int64_t, i + 1) == candidate.number)
            continue;
        if (candidate.number != member->number)
            g_array_append_val(list, candidate);
        first = i + 1;
    }
    g_array_sort(list, by_weight);
    g_array_set_size(list, MIN(list->len, MOST_COMPARED));
    for (unsigned i = 0; i < list->len; i++) {
        Candidate *candidate = &g_array_index(list, Candidate, i);
        const Member *other = member_numbered(cluster, candidate->number);
        candidate->weight = other ? score_of(member, other) : -1;
    }
    g_array_sort(list, by_weight);
    return list;
}

static Member *leader_of(Member *member) {
    for (; member->leader; member = member->leader)
        if (member->leader->leader)
            member->leader = member->leader->leader;
    return member;
}

static void enlist(Cluster *cluster, Member *member, Member *other, double score) {
    if (!member->is_listed)
        g_ptr_array_add(cluster->listed, member);
    member->is_listed = true;
    if (score > member->score) {
        member->score = score;
        member->nearest = other;
    }
}

void cluster_add(Cluster *cluster, json_t *entry) {
    Member fresh = member_of(entry);
    int64_t keys[MOST_KEYS];
    g_autofree char *name =
        g_strjoin(" ", hash_of(&fresh, "sha256"), get_text(entry, "path"), NULL);
    g_autofree char *text = json_dumps(entry, JSON_COMPACT);
    int64_t number =
        cluster->module->index_add(cluster->index, name, text, keys, keys_of(&fresh, keys));
    Member *member = g_hash_table_lookup(cluster->members, &number);
    member = member ? member : remember(cluster, number, json_incref(entry));
    enlist(cluster, member, NULL, 0);
    g_autoptr(GArray) list = candidates_for(cluster, member);
    for (unsigned i = 0; i < list->len; i++) {
        Candidate candidate = g_array_index(list, Candidate, i);
        if (candidate.weight < cluster->threshold)
            break;
        Member *other = member_numbered(cluster, candidate.number);
        enlist(cluster, member, other, candidate.weight);
        enlist(cluster, other, member, candidate.weight);
        if (leader_of(member) != leader_of(other))
            leader_of(member)->leader = leader_of(other);
    }
}

static json_t *mention(const Member *member) {
    return json_pack("{ss ss}", "path", get_text(member->entry, "path"), "sha256",
                     hash_of(member, "sha256"));
}

void cluster_groups(Cluster *cluster, json_t *result) {
    json_t *groups = get_or_make(result, "groups", json_array);
    json_t *ungrouped = get_or_make(result, "ungrouped", json_array);
    g_autoptr(GHashTable) by_leader = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < cluster->listed->len; i++) {
        Member *member = cluster->listed->pdata[i];
        json_t *line = mention(member),
               *members = g_hash_table_lookup(by_leader, leader_of(member));
        if (!member->nearest) {
            json_array_append_new(ungrouped, line);
            continue;
        }
        if (!members) {
            g_hash_table_insert(by_leader, leader_of(member), members = json_array());
            json_array_append_new(groups, json_pack("{so}", "members", members));
        }
        set_text(line, "nearest", get_text(member->nearest->entry, "path"));
        json_object_update_new(line, likeness(cluster->module, member, member->nearest));
        json_array_append_new(members, line);
    }
}

json_t *cluster_nearest(Cluster *cluster, json_t *entry, unsigned most) {
    Member member = member_of(entry);
    g_autoptr(GArray) list = candidates_for(cluster, &member);
    json_t *matches = json_array();
    for (unsigned i = 0; i < MIN(list->len, most); i++) {
        Candidate candidate = g_array_index(list, Candidate, i);
        if (candidate.weight < cluster->threshold)
            break;
        const Member *other = member_numbered(cluster, candidate.number);
        json_t *line = mention(other);
        json_object_update_new(line, likeness(cluster->module, &member, other));
        json_array_append_new(matches, line);
    }
    return matches;
}

Cluster *cluster_open(const char *path, bool writes, double threshold, GError **error) {
    const Module *module = inspect_load_module(error);
    g_autofree char *problem = NULL;
    IndexFile *index = module ? module->index_open(path, writes, &problem) : NULL;
    if (problem)
        error_set(error, "%s", problem);
    if (!index)
        return NULL;
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){module, index, threshold,
                         g_hash_table_new_full(g_int64_hash, g_int64_equal, member_free, NULL),
                         g_ptr_array_new()};
    return cluster;
}

bool cluster_close(Cluster *cluster, GError **error) {
    g_autofree char *problem = NULL;
    bool kept =
        cluster->module->index_close(cluster->index, &problem) || error_set(error, "%s", problem);
    g_hash_table_unref(cluster->members);
    g_ptr_array_unref(cluster->listed);
    g_free(cluster);
    return kept;
}
