// The user's YARA rules.
#include "inspect/module/module.h"

#include <errno.h>
#include <yara.h>

enum { MOST_STRINGS = 20 };

static void note_error(int level, const char *file, int line, const YR_RULE *rule G_GNUC_UNUSED,
                       const char *message, void *context) {
    char **problem = context;
    if (level == YARA_ERROR_LEVEL_ERROR && !*problem)
        *problem = g_strdup_printf("%s:%d: %s", file, line, message);
}

// Each file has a namespace of its own, so that two may define one name.
static void add_file(YR_COMPILER *compiler, const char *path, const char *text, char **problem) {
    FILE *file = fmemopen((char *)text, strlen(text), "r");
    if (!file) {
        *problem = g_strdup_printf("%s: %s", path, g_strerror(errno));
        return;
    }
    if (yr_compiler_add_file(compiler, file, path, path) && !*problem)
        *problem = g_strdup_printf("%s: is not YARA source", path);
    fclose(file);
}

static size_t add_to_sum(const void *bytes, size_t size, size_t count, void *sum) {
    g_checksum_update(sum, bytes, (gssize)(size * count));
    return count;
}

YaraRules *module_yara_compile(const char *const *files, GChecksum *sum, char **problem) {
    const char *first = *files;
    YR_COMPILER *compiler;
    YR_RULES *rules = NULL;
    if (yr_initialize() != ERROR_SUCCESS || yr_compiler_create(&compiler) != ERROR_SUCCESS) {
        *problem = g_strdup("YARA could not start");
        return NULL;
    }
    yr_compiler_set_callback(compiler, note_error, problem);
    for (; *files && !*problem; files += 2)
        add_file(compiler, files[0], files[1], problem);
    if (!*problem && yr_compiler_get_rules(compiler, &rules) != ERROR_SUCCESS)
        *problem = g_strdup("the YARA rules are too large");
    yr_compiler_destroy(compiler);
    if (rules && !rules->num_rules) {
        *problem = g_strdup_printf("%s: holds no rule", first);
        yr_rules_destroy(g_steal_pointer(&rules));
    }
    // The compiled form covers the files that these include, too.
    if (rules)
        yr_rules_save_stream(rules, &(YR_STREAM){sum, .write = add_to_sum});
    else
        yr_finalize();
    return (YaraRules *)rules;
}

static json_t *describe(YR_SCAN_CONTEXT *context, YR_RULE *rule) {
    json_t *tags = json_array(), *metas = json_object(), *strings = json_array();
    const char *tag;
    YR_META *meta;
    YR_STRING *string;
    YR_MATCH *match;
    // clang-format off
    yr_rule_tags_foreach(rule, tag)
        json_array_append_new(tags, module_text(tag));
    yr_rule_metas_foreach(rule, meta)
        json_object_set_new(metas, meta->identifier,
                            meta->type == META_TYPE_STRING    ? module_text(meta->string)
                            : meta->type == META_TYPE_BOOLEAN ? json_boolean(meta->integer)
                                                              : json_integer(meta->integer));
    yr_rule_strings_foreach(rule, string)
        yr_string_matches_foreach(context, string, match)
            if (json_array_size(strings) < MOST_STRINGS)
                json_array_append_new(strings, json_pack("{so sI si}",
                    "name", module_text(string->identifier),
                    "offset", (json_int_t)match->base + match->offset,
                    "size", match->match_length));
    // clang-format on
    return json_pack("{so so so so so}", "rule", module_text(rule->identifier), "namespace",
                     module_text(rule->ns->name), "tags", tags, "meta", metas, "strings", strings);
}

static int on_message(YR_SCAN_CONTEXT *context, int message, void *data, void *matches) {
    if (message == CALLBACK_MSG_RULE_MATCHING)
        json_array_append_new(matches, describe(context, data));
    return CALLBACK_CONTINUE;
}

json_t *module_yara_scan(YaraRules *rules, Reader bytes, char **problem) {
    json_auto_t *matches = json_array();
    int status = yr_rules_scan_mem((YR_RULES *)rules, bytes.at, reader_left(&bytes), 0, on_message,
                                   matches, 0);
    if (status == ERROR_SUCCESS)
        return json_incref(matches);
    *problem = g_strdup_printf("YARA stopped with its error %d", status);
    return NULL;
}

void module_yara_free(YaraRules *rules) {
    yr_rules_destroy((YR_RULES *)rules);
    yr_finalize();
}
