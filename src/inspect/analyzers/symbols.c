// Imports and exports, and imphash.
#include "inspect/inspect.h"
#include "inspect/ordinals.h"
#include "report/escape.h"

static json_t *describe(const Linkage *linkage, const char *library_key, bool with_address) {
    json_t *object = json_object();
    if (linkage->name)
        set_text(object, "name", linkage->name);
    if (linkage->library)
        set_text(object, library_key, linkage->library);
    if (linkage->ordinal)
        set_number(object, "ordinal", linkage->ordinal);
    if (with_address)
        json_object_set_new(object, "address", escape_json_address(linkage->address));
    if (linkage->delayed)
        json_object_set_new(object, "delayed", json_true());
    return object;
}

// "kernel32.createfilea,ws2_32.socket,other.ord7", as pefile spells it.
static const char *import_list(Inspection *in) {
    g_autoptr(GString) list = g_string_new(NULL);
    VEC_EACH (import, in->layout.imports) {
        if (import->delayed)
            continue;
        const char *library = import->library, *ending = strrchr(library, '.');
        bool drops =
            ending && (!g_ascii_strcasecmp(ending, ".dll") || !g_ascii_strcasecmp(ending, ".sys") ||
                       !g_ascii_strcasecmp(ending, ".ocx"));
        g_string_append(list, list->len ? "," : "");
        g_string_append_len(list, library, drops ? ending - library : -1);
        g_string_append_c(list, '.');
        g_string_append(list, import->name
                                  ? import->name
                                  : imphash_ordinal_name(&in->arena, library, import->ordinal));
    }
    return list->len ? arena_printf(&in->arena, "%s", g_string_ascii_down(list)->str) : NULL;
}

AnalyzerStatus inspect_symbols(Inspection *in) {
    const Layout *layout = &in->layout;
    json_t *imports = inspect_array(in, "imports"), *exports = inspect_array(in, "exports");
    VEC_EACH (import, layout->imports)
        json_array_append_new(imports, describe(import, "library", false));
    VEC_EACH (export, layout->exports)
        json_array_append_new(exports, describe(export, "forward", !export->library));
    if (layout->pe && (in->import_list = import_list(in)))
        set_text(inspect_object(in, "hashes"), "imphash",
                 inspect_digest(in, "md5", reader_over(in->import_list, strlen(in->import_list))));
    return layout->imports.count || layout->exports.count ? ANALYZER_COMPLETED
                                                          : ANALYZER_NOT_DETECTED;
}
