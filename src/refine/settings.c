#include "refine/settings.h"

#include <math.h>
#include <yaml.h>

typedef enum {
    KIND_TEXT,
    KIND_VARIABLE,
    KIND_NUMBER,
    KIND_REAL,
    KIND_CHOICE,
    KIND_URLS,
    KIND_ARM,
    KIND_FEATURES
} Kind;

typedef struct {
    SettingHelp help; // a choice's placeholder lists its values in order
    Kind kind;
    size_t offset;
    uint32_t least, most;
} Setting;

#define AT(member) offsetof(Settings, member)

// clang-format off
static const Setting table[] = {
    {{"model", "NAME", "The model, as the server names it"}, KIND_TEXT, AT(model), 0, 0},
    {{"endpoint", "URL", "The server; several work in parallel (default: Ollama's on this machine)"},
     KIND_URLS, AT(endpoints), 0, 0},
    {{"api", "ollama|openai", "What the server speaks (default: ollama)"}, KIND_CHOICE, AT(api), 0, 0},
    {{"key-variable", "NAME", "The environment variable with the key (default: ASSAY_API_KEY)"},
     KIND_VARIABLE, AT(key_variable), 0, 0},
    {{"rounds", "N", "Ask at most N times for each function (default: 5)"},
     KIND_NUMBER, AT(rounds), 1, 100},
    {{"temperature", "T", "From 0 to 2 (default: 0.2)"}, KIND_REAL, AT(temperature), 0, 2},
    {{"context", "N", "The model's context, in tokens (default: 16384)"},
     KIND_NUMBER, AT(context), 256, 1 << 24},
    {{"output-length", "N", "The longest answer, in tokens (default: 4096)"},
     KIND_NUMBER, AT(output_length), 1, 1 << 24},
    {{"timeout", "SECONDS", "For one answer (default: 600)"}, KIND_NUMBER, AT(timeout), 1, 86400},
    {{"retries", "N", "Of a request that fails for the moment (default: 2)"},
     KIND_NUMBER, AT(retries), 0, 10},
    {{"prompt", "detailed|simple", "How much the model is told (default: detailed)"},
     KIND_CHOICE, AT(prompt), 0, 0},
    {{"inputs", "N", "Try N inputs on each answer (default: by its size)"},
     KIND_NUMBER, AT(inputs), 1, UINT32_MAX},
    {{"steps", "N", "Drop an input that runs more than N blocks (default: 200000)"},
     KIND_NUMBER, AT(steps), 1, UINT32_MAX},
    {{"seed", "N", "Choose other inputs and answers (default: 0)"}, KIND_NUMBER, AT(seed), 0, INT32_MAX},
    {{"fallback", "false|true", "Print Assay's own C if no answer is accepted (default: true)"},
     KIND_CHOICE, AT(fallback), 0, 0},
    {{"callees", "false|true", "Tell the model its answers for callees, so ask those first (default: true)"},
     KIND_CHOICE, AT(callees), 0, 0},
    {{"arm", "NAME", "For studies: compiler, fuzzer, observe, memory or retain_best (the default)"},
     KIND_ARM, AT(features), 0, 0},
    {{"features", "LIST", "For studies: only these oracles and features"},
     KIND_FEATURES, AT(features), 0, 0},
};
// clang-format on

typedef struct {
    const char *name;
    uint32_t bits; // of a feature, those that it needs; of an arm, all of its own
} Named;

// In the order of their bits. Each needs only earlier ones.
static const Named features[] = {
    {"compiler", 0},
    {"fuzzer", FEATURE_COMPILER},
    {"typed_decode", FEATURE_FUZZER},
    {"typed_seeds", FEATURE_FUZZER},
    {"rich_observables", FEATURE_FUZZER},
    {"address_free", FEATURE_RICH_OBSERVABLES},
    {"contract_gate", FEATURE_FUZZER},
    {"memory", FEATURE_FUZZER},
    {"keep_best", FEATURE_MEMORY},
    {NULL, 0},
};

#define UP_TO(feature) (2 * (feature)-1)
static const Named arms[] = {
    {"compiler", UP_TO(FEATURE_COMPILER)},     {"fuzzer", UP_TO(FEATURE_FUZZER)},
    {"observe", UP_TO(FEATURE_CONTRACT_GATE)}, {"memory", UP_TO(FEATURE_MEMORY)},
    {"retain_best", UP_TO(FEATURE_KEEP_BEST)}, {NULL, 0},
};

Settings settings_new(void) {
    return (Settings){.key_variable = "ASSAY_API_KEY",
                      .temperature = 0.2,
                      .rounds = 5,
                      .context = 16384,
                      .output_length = 4096,
                      .timeout = 600,
                      .retries = 2,
                      .features = UP_TO(FEATURE_KEEP_BEST),
                      .fallback = true,
                      .callees = true};
}

const SettingHelp *settings_help(unsigned index) {
    return index < G_N_ELEMENTS(table) ? &table[index].help : NULL;
}

static bool same_name(const char *known, const char *given) {
    for (; *known && (*known == *given || (strchr("-_", *known) && *given && strchr("-_", *given)));
         given++)
        known++;
    return !*known && !*given;
}

static const Named *find_named(const Named *list, const char *name, GError **error) {
    g_autoptr(GString) all = g_string_new(NULL);
    for (const Named *item = list; item->name; item++) {
        if (same_name(item->name, name))
            return item;
        g_string_append_printf(all, "%s%s", all->len ? ", " : "", item->name);
    }
    error_set(error, "takes %s, not '%s'", all->str, name);
    return NULL;
}

static bool set_features(uint32_t *set, const char *value, GError **error) {
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    *set = 0;
    for (char **name = names; *name; name++) {
        const Named *feature = find_named(features, g_strstrip(*name), error);
        if (!feature)
            return false;
        *set |= 1U << (feature - features);
    }
    return *set || error_set(error, "needs at least one name");
}

static bool set_urls(Settings *settings, Texts *urls, const char *value, GError **error) {
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    urls->count = 0;
    for (char **item = items; *item; item++) {
        g_autoptr(GUri) uri = g_uri_parse(g_strstrip(*item), G_URI_FLAGS_ENCODED, NULL);
        if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri) ||
            !g_strv_contains((const char *[]){"http", "https", NULL}, g_uri_get_scheme(uri)))
            return error_set(error, "takes an address that starts with http:// or https://");
        VEC_PUSH(&settings->arena, *urls, arena_printf(&settings->arena, "%s", *item));
    }
    return urls->count || error_set(error, "needs an address");
}

static bool set_choice(const Setting *setting, uint32_t *choice, const char *value,
                       GError **error) {
    g_auto(GStrv) choices = g_strsplit(setting->help.value, "|", -1);
    for (uint32_t i = 0; choices[i]; i++)
        if (!g_ascii_strcasecmp(choices[i], value)) {
            *choice = i;
            return true;
        }
    return error_set(error, "takes %s or %s, not '%s'", choices[0], choices[1], value);
}

static bool set_value(Settings *settings, const Setting *setting, const char *value,
                      GError **error) {
    void *member = (char *)settings + setting->offset;
    const Named *arm;
    guint64 number;
    char *end;
    switch (setting->kind) {
    case KIND_TEXT:
        *(const char **)member = arena_printf(&settings->arena, "%s", value);
        return (*value && g_utf8_validate(value, -1, NULL)) ||
               error_set(error, "needs a name, in UTF-8");
    case KIND_VARIABLE:
        // The key itself may have been given here, and messages repeat the name.
        *(const char **)member = arena_printf(&settings->arena, "%s", value);
        return (*value && !value[strspn(value, G_CSET_A_2_Z G_CSET_DIGITS "_")]) ||
               error_set(error,
                         "takes the name of an environment variable, in capitals, and not the key");
    case KIND_NUMBER:
        if (!g_ascii_string_to_unsigned(value, 10, setting->least, setting->most, &number, NULL))
            return error_set(error, "takes a number from %u to %u, not '%s'", setting->least,
                             setting->most, value);
        *(uint32_t *)member = number;
        return true;
    case KIND_REAL:
        *(double *)member = g_ascii_strtod(value, &end);
        if (end != value && !*end && *(double *)member >= setting->least &&
            *(double *)member <= setting->most)
            return true;
        return error_set(error,
                         "takes a number from %u to %u, with a point for any fraction, not '%s'",
                         setting->least, setting->most, value);
    case KIND_CHOICE: return set_choice(setting, member, value, error);
    case KIND_URLS: return set_urls(settings, member, value, error);
    case KIND_ARM:
        arm = find_named(arms, value, error);
        settings->features = arm ? arm->bits : settings->features;
        return arm;
    case KIND_FEATURES: return set_features(member, value, error);
    }
    return false;
}

bool settings_set(Settings *settings, const char *name, const char *value, GError **error) {
    for (const Setting *setting = table; setting < table + G_N_ELEMENTS(table); setting++) {
        if (!same_name(setting->help.name, name))
            continue;
        if (set_value(settings, setting, value, error))
            return true;
        g_prefix_error(error, "%s ", setting->help.name);
        return false;
    }
    return error_set(error, "'%s' is not a setting; `assay refine --help` lists them", name);
}

static const char *scalar_of(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool set_pair(Settings *settings, yaml_document_t *document, const yaml_node_pair_t *pair,
                     GError **error) {
    const char *name = scalar_of(yaml_document_get_node(document, pair->key));
    const yaml_node_t *node = yaml_document_get_node(document, pair->value);
    g_autoptr(GString) value = g_string_new(scalar_of(node));
    bool is_plain = name && node->type != YAML_MAPPING_NODE;
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         node->type == YAML_SEQUENCE_NODE && item < node->data.sequence.items.top; item++) {
        const char *text = scalar_of(yaml_document_get_node(document, *item));
        is_plain &= text != NULL;
        g_string_append_printf(value, "%s%s", value->len ? "," : "", text ? text : "");
    }
    return is_plain ? settings_set(settings, name, value->str, error)
                    : error_set(error, "a setting is a name with a value or a list of them");
}

static bool set_all(Settings *settings, const char *path, yaml_document_t *document,
                    GError **error) {
    const yaml_node_t *root = yaml_document_get_root_node(document);
    if (!root || !g_strcmp0(scalar_of(root), ""))
        return true;
    if (root->type != YAML_MAPPING_NODE)
        return error_set(error, "%s: needs lines such as `model: NAME`", path);
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        if (set_pair(settings, document, pair, error))
            continue;
        g_prefix_error(error, "%s:%zu: ", path,
                       yaml_document_get_node(document, pair->key)->start_mark.line + 1);
        return false;
    }
    return true;
}

bool settings_parse(Settings *settings, const char *path, const char *text, size_t size,
                    GError **error) {
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    // Pasted text has hard spaces, which YAML takes for letters.
    g_autoptr(GString) plain = g_string_new_len(text, (gssize)size);
    g_string_replace(plain, "\xc2\xa0", " ", 0);
    yaml_parser_set_input_string(&parser, (const unsigned char *)plain->str, plain->len);
    bool read = true;
    for (bool more = true; read && more;) {
        if (!yaml_parser_load(&parser, &document)) {
            read = error_set(error, "%s:%zu: is not YAML: %s", path, parser.problem_mark.line + 1,
                             parser.problem);
            break;
        }
        more = yaml_document_get_root_node(&document);
        read = set_all(settings, path, &document, error);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return read;
}

void settings_complete(Settings *settings, Texts *notices) {
    for (unsigned i = G_N_ELEMENTS(features) - 1; i-- > 0;) {
        uint32_t missing = settings->features >> i & 1 ? features[i].bits & ~settings->features : 0;
        settings->features |= missing;
        if (missing)
            VEC_PUSH(&settings->arena, *notices,
                     arena_printf(&settings->arena, "%s is on, since %s needs it",
                                  features[__builtin_ctz(missing)].name, features[i].name));
    }
    if (!settings->endpoints.count)
        VEC_PUSH(&settings->arena, settings->endpoints, "http://127.0.0.1:11434");
}

Texts settings_feature_names(Arena *arena, uint32_t set) {
    Texts names = {0};
    for (unsigned i = 0; features[i].name; i++)
        if (set >> i & 1)
            VEC_PUSH(arena, names, features[i].name);
    return names;
}
