// Compares two reports. Functions are paired by name, then by the hash of their IR, and what is
// left by the likeness of their operations.
#include "inspect/cluster.h"

#include "inspect/summary.h"

// Of the functions that are left, each is compared with this many on either side of its place.
enum { REACH = 500, LEAST_PERCENT = 40 };

typedef struct Item {
    json_t *json;
    const char *symbol, *hash, *shape;
    struct Item *partner;
} Item;
typedef VEC(Item) Items;
typedef VEC(Item *) ItemList;

static Items items_of(const json_t *report, Arena *arena) {
    Items items = {0};
    JSON_EACH (function, json_object_get(json_object_get(report, "functions"), "all"))
        VEC_PUSH(arena, items,
                 (Item){function, get_text(function, "symbol"), get_text(function, "hash"),
                        get_text(function, "shape"), NULL});
    return items;
}

static void pair(Item *a, Item *b) {
    a->partner = b;
    b->partner = a;
}

static const char *key_of(const Item *item, bool by_symbol, bool by_hash, Arena *arena) {
    if (item->partner || (by_symbol && !item->symbol))
        return NULL;
    return arena_printf(arena, "%s %s", by_hash ? item->hash : "", by_symbol ? item->symbol : "");
}

// Those with one key are paired in order.
static void pair_equal(Items before, Items after, bool by_symbol, bool by_hash, Arena *arena) {
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_queue_free);
    VEC_EACH (item, before) {
        const char *key = key_of(item, by_symbol, by_hash, arena);
        if (key && !g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, (char *)key, g_queue_new());
        if (key)
            g_queue_push_tail(g_hash_table_lookup(waiting, key), item);
    }
    VEC_EACH (item, after) {
        const char *key = key_of(item, by_symbol, by_hash, arena);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        if (queue && queue->length)
            pair(g_queue_pop_head(queue), item);
    }
}

// A slot that no operation fell in is all ones.
static unsigned percent_alike(const Item *a, const Item *b) {
    unsigned same = 0, used = 0;
    for (unsigned i = 0; i < SHAPE_SIZE * 4; i += 4) {
        bool equal = memcmp(a->shape + i, b->shape + i, 4) == 0;
        bool empty =
            equal && (memcmp(a->shape + i, "ffff", 4) == 0 || memcmp(a->shape + i, "0000", 4) == 0);
        used += !empty;
        same += equal && !empty;
    }
    return used && !(a->symbol && b->symbol) ? same * 100 / used : 0;
}

typedef struct {
    Item *before, *after;
    unsigned percent;
} Offer;

static int by_percent(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    return (int)((const Offer *)b)->percent - (int)((const Offer *)a)->percent;
}

static ItemList unpaired(Items items, Arena *arena) {
    ItemList list = {0};
    VEC_EACH (item, items)
        if (!item->partner)
            VEC_PUSH(arena, list, item);
    return list;
}

static void pair_alike(ItemList before, ItemList after, Arena *arena) {
    VEC(Offer) offers = {0};
    for (uint32_t i = 0; i < before.count; i++) {
        uint32_t middle = (uint64_t)i * after.count / before.count;
        for (uint32_t j = middle - MIN(middle, REACH); j < MIN(middle + REACH, after.count); j++) {
            Offer offer = {before.at[i], after.at[j], percent_alike(before.at[i], after.at[j])};
            if (offer.percent >= LEAST_PERCENT)
                VEC_PUSH(arena, offers, offer);
        }
    }
    g_qsort_with_data(offers.at, (int)offers.count, sizeof(Offer), by_percent, NULL);
    VEC_EACH (offer, offers)
        if (!offer->before->partner && !offer->after->partner)
            pair(offer->before, offer->after);
}

// One function that is left between the same two neighbours on both sides was rewritten.
static void pair_between(Items before, Items after) {
    for (uint32_t i = 1; i + 1 < before.count; i++) {
        Item *item = &before.at[i], *left = item[-1].partner, *right = item[1].partner;
        if (!item->partner && left && right && right - after.at == left - after.at + 2 &&
            !left[1].partner && !(item->symbol && left[1].symbol))
            pair(item, &left[1]);
    }
}

static json_t *mention(const Item *item) {
    return json_pack("{sO sO sO}", "name", json_object_get(item->json, "name"), "address",
                     json_object_get(item->json, "address"), "size",
                     json_object_get(item->json, "size"));
}

static json_t *diff_functions(const json_t *old, const json_t *new) {
    Arena arena = {0};
    Items before = items_of(old, &arena), after = items_of(new, &arena);
    pair_equal(before, after, true, true, &arena);
    pair_equal(before, after, true, false, &arena);
    pair_equal(before, after, false, true, &arena);
    pair_alike(unpaired(before, &arena), unpaired(after, &arena), &arena);
    pair_between(before, after);
    json_t *added = json_array(), *removed = json_array(), *changed = json_array();
    int same = 0;
    VEC_EACH (item, before) {
        const Item *other = item->partner;
        if (!other)
            json_array_append_new(removed, mention(item));
        else if (strcmp(item->hash, other->hash) != 0 ||
                 (item->symbol && other->symbol && strcmp(item->symbol, other->symbol) != 0))
            json_array_append_new(
                changed, json_pack("{so so}", "before", mention(item), "after", mention(other)));
        else
            same++;
    }
    VEC_EACH (item, after)
        if (!item->partner)
            json_array_append_new(added, mention(item));
    arena_free(&arena);
    return json_pack("{so so so si}", "added", added, "removed", removed, "changed", changed,
                     "same", same);
}

// From each entry's name to the entry.
static json_t *by_name(const json_t *list) {
    json_t *set = json_object();
    JSON_EACH (entry, list) {
        const char *name = get_text(entry, get_text(entry, "rule_id") ? "rule_id" : "name");
        const char *library = get_text(entry, "library");
        g_autofree char *lower = g_ascii_strdown(library ? library : "", -1);
        g_autofree char *key =
            name ? g_strconcat(lower, " ", name, NULL)
                 : g_strdup_printf("%s #%.0f", lower, get_number(entry, "ordinal"));
        json_object_set(set, key, entry);
    }
    return set;
}

static json_t *diff_lists(const json_t *old, const json_t *new, const char *key) {
    json_auto_t *before = by_name(json_object_get(old, key)),
                *after = by_name(json_object_get(new, key));
    json_t *added = json_array(), *removed = json_array(), *changed = json_array();
    JSON_FIELDS (name, entry, before) {
        json_t *other = json_object_get(after, name);
        if (!other)
            json_array_append(removed, entry);
        else if (get_text(entry, "rule_id") &&
                 !field_is(other, "message", get_text(entry, "message")))
            json_array_append_new(changed, json_pack("{sO sO}", "before", entry, "after", other));
    }
    JSON_FIELDS (name, entry, after)
        if (!json_object_get(before, name))
            json_array_append(added, entry);
    return json_pack("{so so so}", "added", added, "removed", removed, "changed", changed);
}

static json_t *side_of(const json_t *report) {
    json_t *incomplete = json_array();
    JSON_EACH (analyzer, json_object_get(report, "analyzers"))
        if (inspect_fell_short(analyzer) || (field_is(analyzer, "name", "functions") &&
                                             field_is(analyzer, "status", "unsupported")))
            json_array_append(incomplete, json_object_get(analyzer, "name"));
    return json_pack(
        "{sO sO? so}", "path", json_object_get(json_object_get(report, "file"), "path"), "sha256",
        json_object_get(json_object_get(report, "hashes"), "sha256"), "incomplete", incomplete);
}

json_t *diff_reports(const Module *module, json_t *before, json_t *after) {
    bool has_code = json_object_get(before, "functions") && json_object_get(after, "functions");
    return json_pack("{si so so so so* so so so}", "schema_version", 1, "before", side_of(before),
                     "after", side_of(after), "similarity", cluster_compare(module, before, after),
                     "functions", has_code ? diff_functions(before, after) : NULL, "imports",
                     diff_lists(before, after, "imports"), "exports",
                     diff_lists(before, after, "exports"), "findings",
                     diff_lists(before, after, "findings"));
}
