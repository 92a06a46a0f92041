// What a run loads once: the module and the rules.
#include "base/home.h"
#include "base/text.h"
#include "inspect/rules/rules.h"
#include "inspect/walk.h"

#include <dlfcn.h>

const char *const profile_names[PROFILE_COUNT] = {"fast", "standard", "deep"};

const Module *inspect_load_module(GError **error) {
    g_autofree char *path = home_path("libassay-triage.so");
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const Module *module = library ? dlsym(library, "assay_triage_module") : NULL;
    if (!module)
        error_set(error, "%s; build Assay again with ./dev build", dlerror());
    return module;
}

// The path and the text, in turn, of each rule file that `places` name. The texts join the sum.
static GPtrArray *rule_files(const char *const *places, const char *ending,
                             const char *other_ending, GChecksum *sum, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_null_terminated(1, g_free, true);
    for (; places && *places; places++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
        bool is_folder = walk_add(found, *places, false);
        unsigned before = files->len;
        for (unsigned i = 0; i < found->len; i++) {
            g_autofree char *lower = g_ascii_strdown(found->pdata[i], -1);
            if (is_folder && !g_str_has_suffix(lower, ending) &&
                !g_str_has_suffix(lower, other_ending))
                continue;
            char *text = text_read(found->pdata[i], TEXT_LARGEST, error);
            if (!text)
                return NULL;
            g_checksum_update(sum, (const guchar *)text, -1);
            g_ptr_array_add(files, g_strdup(found->pdata[i]));
            g_ptr_array_add(files, text);
        }
        if (files->len == before) {
            error_set(error, "%s: has no %s or %s files; give the folder that holds the rules",
                      *places, ending, other_ending);
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}

static bool load_rules(Inspector *inspector, const char *const *rules, const char *const *yara,
                       GChecksum *sum, GError **error) {
    if (inspector->profile == PROFILE_FAST)
        return (!(rules && *rules) && !(yara && *yara)) ||
               error_set(error, "the fast profile runs no rules; use --profile standard");
    g_autoptr(GPtrArray) capa_files = rule_files(rules, ".yml", ".yaml", sum, error);
    g_autoptr(GPtrArray) yara_files =
        capa_files ? rule_files(yara, ".yar", ".yara", sum, error) : NULL;
    if (!yara_files)
        return false;
    if (!(inspector->rules = rules_load((const char *const *)capa_files->pdata, error)))
        return false;
    g_autofree char *problem = NULL;
    if (yara_files->len)
        inspector->yara =
            inspector->module->yara_compile((const char *const *)yara_files->pdata, sum, &problem);
    return !problem || error_set(error, "%s", problem);
}

Inspector *inspector_new(Profile profile, const char *const *rules, const char *const *yara,
                         GError **error) {
    g_autoptr(Inspector) inspector = g_new0(Inspector, 1);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    *inspector = (Inspector){profile, 1, .module = inspect_load_module(error)};
    if (!inspector->module || !load_rules(inspector, rules, yara, sum, error))
        return NULL;
    inspector->digest =
        g_strjoin(" ", ASSAY_VERSION, profile_names[profile], g_checksum_get_string(sum), NULL);
    return g_steal_pointer(&inspector);
}

void inspector_free(Inspector *inspector) {
    if (inspector->yara)
        inspector->module->yara_free(inspector->yara);
    rules_free(inspector->rules);
    g_free(inspector->digest);
    g_free(inspector);
}
