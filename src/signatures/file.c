// The signature file: one JSON document, with a function on each line.
#include "report/fields.h"
#include "signatures/signatures.h"

#include <inttypes.h>

enum { SCHEMA_VERSION = 1 };

static const char *const link_keys[LINK_KINDS] = {"functions", "next", "objects", "texts"};

static json_t *signature_json(const Signature *signature) {
    g_autoptr(GString) head = g_string_new(NULL);
    for (uint32_t i = 0; i < MIN(signature->size, SIGNATURE_HEAD); i++)
        g_string_append_printf(head, "%02x", signature->head[i]);
    g_autofree char *hash = g_strdup_printf("%016" PRIx64, signature->hash);
    json_t *object =
        json_pack("{s:[],s:b,s:I,s:s,s:s}", "names", "global", signature->is_global, "size",
                  (json_int_t)signature->size, "head", head->str, "hash", hash);
    VEC_EACH (name, signature->names)
        json_array_append_new(json_object_get(object, "names"), json_string(*name));
    if (signature->is_resolver)
        json_object_set_new(object, "resolver", json_true());
    VEC_EACH (hole, signature->holes)
        json_array_append_new(get_or_make(object, "holes", json_array),
                              json_pack("[I,I]", (json_int_t)hole->offset, (json_int_t)hole->size));
    VEC_EACH (link, signature->links) {
        json_t *item = json_pack("[I,s*]", (json_int_t)link->offset, link->name);
        if (link->kind >= LINK_OBJECT)
            json_array_append_new(item, json_integer(link->number));
        json_array_append_new(get_or_make(object, link_keys[link->kind], json_array), item);
    }
    return object;
}

char *signatures_write(const Signatures *signatures) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "{\"schema_version\":%d,\"machine\":\"%s\",\"signatures\":[",
                           SCHEMA_VERSION, signatures->machine_name);
    VEC_EACH (signature, signatures->all) {
        json_auto_t *object = signature_json(signature);
        g_autofree char *line = json_dumps(object, JSON_COMPACT);
        g_string_append(g_string_append(out, signature == signatures->all.at ? "\n" : ",\n"), line);
    }
    return g_string_free(g_string_append(out, "\n]}\n"), false);
}

static bool read_number(const json_t *value, uint32_t *number) {
    *number = (uint32_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) == *number;
}

static bool read_name(Signatures *signatures, const json_t *value, const char **name) {
    size_t length = json_string_length(value);
    *name = length ? arena_copy(&signatures->arena, json_string_value(value), length + 1) : NULL;
    return length;
}

static bool read_bytes(const json_t *object, Signature *signature) {
    const char *head = get_text(object, "head"), *hash = get_text(object, "hash");
    if (!read_number(json_object_get(object, "size"), &signature->size) || !signature->size ||
        !head || strlen(head) != 2 * (size_t)MIN(signature->size, SIGNATURE_HEAD) || !hash ||
        !g_ascii_string_to_unsigned(hash, 16, 0, UINT64_MAX, &signature->hash, NULL))
        return false;
    for (size_t i = 0; head[i]; i++) {
        if (!g_ascii_isxdigit(head[i]))
            return false;
        signature->head[i / 2] = signature->head[i / 2] << 4 | g_ascii_xdigit_value(head[i]);
    }
    return true;
}

static bool read_links(Signatures *signatures, const json_t *object, Signature *signature) {
    for (LinkKind kind = 0; kind < LINK_KINDS; kind++) {
        const json_t *links = json_object_get(object, link_keys[kind]);
        JSON_EACH (item, links) {
            Link link = {.kind = kind};
            if (!read_number(json_array_get(item, 0), &link.offset) ||
                (kind != LINK_TEXT &&
                 !read_name(signatures, json_array_get(item, 1), &link.name)) ||
                (kind >= LINK_OBJECT &&
                 !read_number(json_array_get(item, kind == LINK_TEXT ? 1 : 2), &link.number)))
                return false;
            VEC_PUSH(&signatures->arena, signature->links, link);
        }
    }
    return true;
}

static bool read_signature(Signatures *signatures, const json_t *object) {
    Signature signature = {.is_global = get_flag(object, "global"),
                           .is_resolver = get_flag(object, "resolver")};
    if (!read_bytes(object, &signature) || !read_links(signatures, object, &signature))
        return false;
    JSON_EACH (item, json_object_get(object, "names")) {
        const char *name;
        if (!read_name(signatures, item, &name))
            return false;
        VEC_PUSH(&signatures->arena, signature.names, name);
    }
    uint64_t end = 0;
    const json_t *holes = json_object_get(object, "holes");
    JSON_EACH (item, holes) {
        Hole hole;
        if (!read_number(json_array_get(item, 0), &hole.offset) ||
            !read_number(json_array_get(item, 1), &hole.size) || hole.offset < end ||
            (end = (uint64_t)hole.offset + hole.size) > signature.size)
            return false;
        VEC_PUSH(&signatures->arena, signature.holes, hole);
    }
    if (signature.names.count)
        VEC_PUSH(&signatures->arena, signatures->all, signature);
    return signature.names.count;
}

bool signatures_parse(Signatures *signatures, const char *path, const char *bytes, size_t size,
                      GError **error) {
    json_error_t fault;
    json_auto_t *root = json_loadb(bytes, size, 0, &fault);
    const json_t *all = json_object_get(root, "signatures");
    if (!root && size && *bytes == '{')
        return error_set(error,
                         "%s:%d: is damaged or cut short; make it again with `assay signatures`",
                         path, fault.line);
    if (get_number(root, "schema_version") > SCHEMA_VERSION)
        return error_set(error, "%s: is from a later version of Assay; make it again with this one",
                         path);
    if (!json_is_array(all) || !get_text(root, "machine") ||
        get_number(root, "schema_version") != SCHEMA_VERSION)
        return error_set(error, "%s: is not a signature file; `assay signatures` makes one", path);
    if (!field_is(root, "machine", signatures->machine_name))
        return error_set(error, "%s: is for %s, not %s; make one from that processor's library",
                         path, get_text(root, "machine"), signatures->machine_name);
    JSON_EACH (object, all)
        if (!read_signature(signatures, object))
            return error_set(error,
                             "%s: signature %zu is damaged; make it again with `assay signatures`",
                             path, object_index + 1);
    return true;
}
