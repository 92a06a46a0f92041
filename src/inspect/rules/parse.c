// From YAML to rules.
#include "inspect/rules/rules.h"

#include <yaml.h>

// An alias lets a small document stand for an endless one.
enum { DEEPEST = 64, MOST_TERMS = 100000, LONGEST_BYTES = 256 };

typedef struct {
    RuleSet *set;
    const char *path;
    yaml_document_t *document;
    bool is_users;
    unsigned depth, terms;
    GError **error;
} Parser;

G_GNUC_PRINTF(3, 4)
static bool refuse(Parser *p, const yaml_node_t *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(p->error, "%s:%zu: %s", p->path, node->start_mark.line + 1, cause);
}

static const char *scalar(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static size_t size_of(const yaml_node_t *node, yaml_node_type_t type) {
    if (!node || node->type != type)
        return 0;
    return type == YAML_MAPPING_NODE
               ? (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start)
               : (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

static const yaml_node_t *item(const Parser *p, const yaml_node_t *list, size_t index) {
    return yaml_document_get_node(p->document, list->data.sequence.items.start[index]);
}

static const char *key_at(const Parser *p, const yaml_node_t *map, size_t index) {
    return scalar(yaml_document_get_node(p->document, map->data.mapping.pairs.start[index].key));
}

static const yaml_node_t *field(const Parser *p, const yaml_node_t *map, const char *key) {
    for (size_t i = 0; i < size_of(map, YAML_MAPPING_NODE); i++)
        if (g_strcmp0(key_at(p, map, i), key) == 0)
            return yaml_document_get_node(p->document, map->data.mapping.pairs.start[i].value);
    return NULL;
}

// Returns what follows it, or NULL.
static const char *read_number(const char *text, uint64_t *value) {
    text += strspn(text, " ");
    bool negative = *text == '-';
    text += negative;
    char *end;
    *value = g_ascii_strtoull(text, &end, g_ascii_strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    *value = negative ? -*value : *value;
    return g_ascii_isdigit(*text) ? end + strspn(end, " ") : NULL;
}

static Term leaf(Feature *feature) {
    return (Term){feature, .least = 1, .most = UINT32_MAX};
}

static Term never(Parser *p) {
    return leaf(rules_intern(p->set, (FeatureKey){.kind = FEATURE_NEVER}));
}

static bool add_bytes(Parser *p, Feature *feature, const char *digits) {
    uint8_t bytes[LONGEST_BYTES];
    size_t size = 0;
    for (; *(digits += strspn(digits, " \n")); digits += 2) {
        if (!g_ascii_isxdigit(digits[0]) || !g_ascii_isxdigit(digits[1]) || size == LONGEST_BYTES)
            return false;
        bytes[size++] = g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1]);
    }
    feature->bytes = reader_over(arena_copy(&p->set->arena, bytes, size), size);
    if (size)
        VEC_PUSH(&p->set->arena, p->set->by_first_byte[bytes[0]], feature);
    return size;
}

static bool is_regex(const char *text) {
    size_t length = strlen(text);
    return *text == '/' && ((length > 2 && text[length - 1] == '/') ||
                            (length > 3 && g_str_has_suffix(text, "/i")));
}

// Does what a feature needs the first time that a rule names it.
static bool prepare(Parser *p, const yaml_node_t *node, Feature *feature) {
    const char *text = feature->key.text;
    if (feature->key.kind == FEATURE_BYTES && !add_bytes(p, feature, text))
        return refuse(p, node, "bytes takes 1 to %d pairs of hexadecimal digits", LONGEST_BYTES);
    if (feature->key.kind == FEATURE_REGEX) {
        bool caseless = g_str_has_suffix(text, "i");
        g_autofree char *pattern = g_strndup(text + 1, strlen(text) - 2 - caseless);
        g_autoptr(GError) cause = NULL;
        feature->regex = g_regex_new(
            pattern, G_REGEX_RAW | G_REGEX_DOTALL | (caseless ? G_REGEX_CASELESS : 0), 0, &cause);
        if (!feature->regex)
            return refuse(p, node, "%s", cause->message);
    }
    if (feature->key.kind == FEATURE_REGEX || feature->key.kind == FEATURE_SUBSTRING)
        rules_add_clues(p->set, feature);
    return true;
}

static bool read_feature(Parser *p, const yaml_node_t *node, const char *name, const char *value,
                         RuleScope scope, Term *term);

// A class or interface of COM is met as the text or the bytes of its GUID.
static bool read_com(Parser *p, const yaml_node_t *node, const char *name, RuleScope scope,
                     Term *term) {
    static const char *const guids[][2] = {
        {"WbemLocator", "4590F811-1D3A-11D0-891F-00AA004B2E24"},
        {"IWbemLocator", "DC12A687-737F-11CF-884D-00AA004B2E24"},
        {"SystemDeviceEnum", "62BE5D10-60EB-11D0-BD3B-00A0C911CE86"},
        {"ICreateDevEnum", "29840822-5B84-11D0-BD3B-00A0C911CE86"},
        {"CVidCapClassManager", "860BB310-5D01-11D0-BD3B-00A0C911CE86"},
        {"CWaveinClassManager", "33D9A762-90C8-11D0-BD43-00A0C911CE86"},
        {"ShellLink", "00021401-0000-0000-C000-000000000046"},
        {"InternetExplorer", "0002DF01-0000-0000-C000-000000000046"},
        {"TaskScheduler", "0F87369F-A4E5-4CFC-BD3E-73E6154572DD"}};
    static const uint8_t stored[16] = {6, 4, 2, 0, 11, 9, 16, 14, 19, 21, 24, 26, 28, 30, 32, 34};
    *term = never(p);
    for (size_t i = 0; i < G_N_ELEMENTS(guids); i++) {
        if (strcmp(guids[i][0], name) != 0)
            continue;
        char digits[33] = "";
        for (size_t j = 0; j < 16; j++)
            memcpy(digits + j * 2, guids[i][1] + stored[j], 2);
        *term = (Term){
            .children = {ARENA_NEW(&p->set->arena, Term, 2), 2, 2}, .least = 1, .most = UINT32_MAX};
        return read_feature(p, node, "string", guids[i][1], scope, &term->children.at[0]) &&
               read_feature(p, node, "bytes", digits, scope, &term->children.at[1]);
    }
    return true;
}

static bool read_kind(const char *name, FeatureKey *key) {
    static const struct {
        const char *name;
        FeatureKind kind;
    } kinds[] = {{"api", FEATURE_API},
                 {"string", FEATURE_STRING},
                 {"number", FEATURE_NUMBER},
                 {"match", FEATURE_MATCH},
                 {"mnemonic", FEATURE_MNEMONIC},
                 {"substring", FEATURE_SUBSTRING},
                 {"bytes", FEATURE_BYTES},
                 {"offset", FEATURE_OFFSET},
                 {"os", FEATURE_OS},
                 {"arch", FEATURE_ARCH},
                 {"format", FEATURE_FORMAT},
                 {"characteristic", FEATURE_CHARACTERISTIC},
                 {"export", FEATURE_EXPORT},
                 {"basic blocks", FEATURE_BLOCKS},
                 {"import", FEATURE_IMPORT},
                 {"function-name", FEATURE_FUNCTION_NAME},
                 {"section", FEATURE_SECTION},
                 {"class", FEATURE_NEVER},
                 {"namespace", FEATURE_NEVER},
                 {"property", FEATURE_NEVER},
                 {"property/read", FEATURE_NEVER},
                 {"property/write", FEATURE_NEVER}};
    if (g_str_has_prefix(name, "operand[") && g_ascii_isdigit(name[8]) &&
        g_str_has_prefix(name + 9, "].")) {
        key->operand = name[8] - '0' + 1;
        name += strlen("operand[0].");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        key->kind = kinds[i].kind;
        if (strcmp(name, kinds[i].name) == 0)
            return !key->operand || key->kind == FEATURE_NUMBER || key->kind == FEATURE_OFFSET;
    }
    return false;
}

// .NET's features, and any characteristic that is misspelt or newer than these.
static bool is_unsupported(FeatureKey key) {
    static const char *const traits[] = {"call $+5",       "calls from",
                                         "calls to",       "cross section flow",
                                         "embedded pe",    "forwarded export",
                                         "fs access",      "gs access",
                                         "indirect call",  "loop",
                                         "nzxor",          "peb access",
                                         "recursive call", "stack string",
                                         "tight loop",     NULL};
    return key.kind == FEATURE_NEVER || (key.kind == FEATURE_API && strstr(key.text, "::")) ||
           (key.kind == FEATURE_FORMAT && g_str_equal(key.text, "dotnet")) ||
           (key.kind == FEATURE_CHARACTERISTIC && !g_strv_contains(traits, key.text));
}

static bool read_feature(Parser *p, const yaml_node_t *node, const char *name, const char *value,
                         RuleScope scope, Term *term) {
    const char *remark = strcmp(name, "string") == 0 ? NULL : strstr(value, " = ");
    g_autofree char *text = g_strndup(value, remark ? (size_t)(remark - value) : strlen(value));
    if (g_str_has_prefix(name, "com/"))
        return read_com(p, node, text, scope, term);
    FeatureKey key = {.text = text};
    if (!read_kind(name, &key))
        return refuse(p, node, "'%s' is no feature or statement of capa's rules", name);
    if (is_unsupported(key)) {
        *term = never(p);
        return true;
    }
    const char *dot = strchr(text, '.');
    if (key.kind == FEATURE_API && dot && dot[1] != '#' && !strchr(dot + 1, '.'))
        key.text = dot + 1;
    if (key.kind == FEATURE_STRING && is_regex(text))
        key.kind = FEATURE_REGEX;
    if (key.kind == FEATURE_MATCH)
        key.number = p->is_users;
    if (key.kind == FEATURE_BLOCKS)
        key.text = NULL;
    if (key.kind == FEATURE_NUMBER || key.kind == FEATURE_OFFSET) {
        const char *rest = read_number(text, &key.number);
        if (!rest || *rest)
            return refuse(p, node, "'%s' is not a number", text);
        key.text = NULL;
    }
    Feature *feature = rules_intern(p->set, key);
    feature->in_file_scope |= scope == SCOPE_FILE;
    *term = leaf(feature);
    if (feature->label)
        return true;
    feature->label =
        arena_printf(&p->set->arena, *text ? "%s: %s" : "%s%s", name, key.text ? key.text : text);
    return prepare(p, node, feature);
}

// "2", "2 or more", "2 or fewer" or "(2, 4)", where either end may be left out.
static bool read_bounds(const char *text, Term *term) {
    uint64_t least = 0, most = UINT32_MAX, number = 0;
    const char *rest = read_number(text + (*text == '('), &number);
    if (*text == '(') {
        least = rest ? number : 0;
        rest = strchr(text, ',');
        most = rest && read_number(rest + 1, &number) ? number : most;
    } else if (rest && (!*rest || g_str_equal(rest, "or more") || g_str_equal(rest, "or fewer"))) {
        least = g_str_equal(rest, "or fewer") ? 0 : number;
        most = g_str_equal(rest, "or more") ? most : number;
    } else {
        return false;
    }
    term->least = MIN(least, UINT32_MAX);
    term->most = MIN(most, UINT32_MAX);
    return rest && least <= most;
}

// count(api(Sleep)) or count(basic blocks)
static bool read_count(Parser *p, const yaml_node_t *node, const char *key, const char *bounds,
                       RuleScope scope, Term *term) {
    g_autofree char *name = g_strndup(key + strlen("count("), strlen(key) - strlen("count()"));
    char *value = name + strcspn(name, "(");
    if (*value) {
        name[strlen(name) - 1] = 0;
        if (*value)
            *value++ = 0;
    }
    return read_feature(p, node, name, value, scope, term) &&
           (read_bounds(bounds, term) ||
            refuse(p, node, "a count is N, N or more, N or fewer, or (N, M); not '%s'", bounds));
}

static bool read_term(Parser *p, const yaml_node_t *node, RuleScope scope, Term *term);

// Makes the term that holds when all of the list's do.
static bool read_all(Parser *p, const yaml_node_t *list, RuleScope scope, Term *term) {
    *term = (Term){.most = UINT32_MAX};
    for (size_t i = 0; i < size_of(list, YAML_SEQUENCE_NODE); i++) {
        const yaml_node_t *node = item(p, list, i);
        Term child;
        if (size_of(node, YAML_MAPPING_NODE) == 1 && field(p, node, "description"))
            continue;
        if (++p->depth > DEEPEST || ++p->terms > MOST_TERMS)
            return refuse(p, node, "the rule is too large, or nested over %d deep", DEEPEST);
        if (!read_term(p, node, scope, &child))
            return false;
        p->depth--;
        VEC_PUSH(&p->set->arena, term->children, child);
    }
    term->least = term->children.count;
    return term->least || refuse(p, list, "expected a list of features");
}

static RuleScope scope_named(const char *name) {
    static const char *const names[SCOPE_COUNT] = {"instruction", "basic block", "function",
                                                   "file"};
    RuleScope scope = 0;
    while (scope < SCOPE_COUNT && g_strcmp0(name, names[scope]) != 0)
        scope++;
    return scope;
}

static bool read_part(Parser *p, const yaml_node_t *list, RuleScope scope, Term *term) {
    Rule *part = ARENA_NEW(&p->set->arena, Rule, 1);
    *part = (Rule){.scope = scope, .is_users = p->is_users, .is_hidden = true};
    Feature *feature =
        rules_intern(p->set, (FeatureKey){FEATURE_PART, .number = p->set->rules.count});
    VEC_PUSH(&p->set->arena, p->set->rules, part);
    VEC_PUSH(&p->set->arena, feature->providers, part);
    VEC_PUSH(&p->set->arena, part->announces, feature);
    *term = leaf(feature);
    return read_all(p, list, scope, &part->term);
}

static bool read_term(Parser *p, const yaml_node_t *node, RuleScope scope, Term *term) {
    static const char *const dynamic[] = {"process", "thread", "span of calls", "call", NULL};
    size_t size = size_of(node, YAML_MAPPING_NODE);
    bool has_remark = size == 2 && field(p, node, "description");
    const char *key = size == 1 || has_remark ? key_at(p, node, 0) : NULL;
    if (has_remark && g_strcmp0(key, "description") == 0)
        key = key_at(p, node, 1);
    if (!key)
        return refuse(p, node, "expected one feature or statement, as in `- api: Sleep`");
    const yaml_node_t *value = field(p, node, key);
    if (scalar(value))
        return g_str_has_prefix(key, "count(") && g_str_has_suffix(key, ")")
                   ? read_count(p, node, key, scalar(value), scope, term)
                   : read_feature(p, node, key, scalar(value), scope, term);
    if (g_strv_contains(dynamic, key)) {
        *term = never(p);
        return true;
    }
    if (scope_named(key) < SCOPE_FILE)
        return scope_named(key) <= scope ? read_part(p, value, scope_named(key), term)
                                         : refuse(p, node, "%s is larger than its scope", key);
    if (!read_all(p, value, scope, term))
        return false;
    if (g_str_equal(key, "or"))
        term->least = 1;
    else if (g_str_equal(key, "optional"))
        term->least = 0;
    else if (g_str_equal(key, "not"))
        term->least = term->most = 0;
    else if (!g_str_equal(key, "and") &&
             !(g_str_has_suffix(key, " or more") && read_bounds(key, term)))
        return refuse(p, node, "'%s' is no statement of capa's rules", key);
    return true;
}

// The ids in brackets, as in "Execution::Native API [T1106]".
static const char *read_techniques(Parser *p, const yaml_node_t *list) {
    const char *ids = NULL;
    for (size_t i = 0; i < size_of(list, YAML_SEQUENCE_NODE); i++) {
        const char *text = scalar(item(p, list, i)), *id = text ? strstr(text, "[T") : NULL;
        if (id)
            ids = arena_printf(&p->set->arena, "%s%s%.*s", ids ? ids : "", ids ? " " : "",
                               (int)strcspn(id + 1, "] "), id + 1);
    }
    return ids;
}

static void name_finding(Parser *p, Rule *rule) {
    const char *space = rule->namespace ? rule->namespace : "capability";
    FindingRule *finding = &rule->finding;
    finding->category = arena_printf(&p->set->arena, "%.*s", (int)strcspn(space, "/"), space);
    g_autofree char *title = g_utf8_normalize(finding->title, -1, G_NORMALIZE_NFKC);
    g_autoptr(GString) id = g_string_new(NULL);
    g_string_printf(id, "%s%s/", p->is_users ? "rules/" : "", finding->category);
    for (const char *c = title; c && *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        g_string_append_unichar(id, g_unichar_isalnum(letter) ? g_unichar_tolower(letter) : '-');
    }
    finding->id = arena_text(&p->set->arena, id->str);
}

static bool read_rule(Parser *p, const yaml_node_t *root) {
    const yaml_node_t *body = field(p, root, "rule"), *meta = field(p, body, "meta");
    const yaml_node_t *features = field(p, body, "features");
    const char *name = scalar(field(p, meta, "name")),
               *severity = scalar(field(p, meta, "severity"));
    const char *scope = scalar(field(p, field(p, meta, "scopes"), "static"));
    if (!name || !*name || !features || !scope)
        return refuse(p, root, "a rule needs meta.name, meta.scopes.static and features");
    Rule *rule = ARENA_NEW(&p->set->arena, Rule, 1);
    const char *library = scalar(field(p, meta, "lib"));
    *rule = (Rule){{.title = arena_text(&p->set->arena, name),
                    .help = arena_text(&p->set->arena, scalar(field(p, meta, "description"))),
                    .attack = read_techniques(p, field(p, meta, "att&ck")),
                    .confidence = CONFIDENCE_MEDIUM},
                   arena_text(&p->set->arena, scalar(field(p, meta, "namespace"))),
                   MIN(scope_named(scope), SCOPE_FILE),
                   p->is_users,
                   .is_hidden = library && g_ascii_strcasecmp(library, "true") == 0};
    name_finding(p, rule);
    if (severity && !severity_parse(severity, &rule->finding.severity))
        return refuse(p, meta, "a severity is info, low, medium, high or critical");
    Feature *own = rules_intern(p->set, (FeatureKey){FEATURE_MATCH, 0, p->is_users, name});
    if (own->providers.count)
        return refuse(p, meta, "another rule is named '%s'", name);
    VEC_PUSH(&p->set->arena, own->providers, rule);
    VEC_PUSH(&p->set->arena, rule->announces, own);
    VEC_PUSH(&p->set->arena, p->set->rules, rule);
    rule->term = never(p);
    p->terms = 0;
    if (scope_named(scope) < SCOPE_COUNT)
        return read_all(p, features, rule->scope, &rule->term);
    return g_str_equal(scope, "unsupported") || refuse(p, meta, "'%s' is no static scope", scope);
}

typedef struct {
    const yaml_parser_t *yaml;
    Reader text;
} Feed;

// LibYAML's time grows with the square of the brackets' depth, and it has no limit of its own.
static int feed(void *context, unsigned char *buffer, size_t size, size_t *given) {
    Feed *source = context;
    *given = MIN(size, reader_left(&source->text));
    if (*given)
        memcpy(buffer, reader_bytes(&source->text, *given), *given);
    return source->yaml->flow_level <= 4 * DEEPEST;
}

bool rules_parse(RuleSet *set, const char *path, Reader text, bool is_users, GError **error) {
    yaml_parser_t yaml;
    yaml_document_t document;
    Parser p = {set, path, &document, is_users, .error = error};
    yaml_parser_initialize(&yaml);
    Feed source = {&yaml, text};
    yaml_parser_set_input(&yaml, feed, &source);
    bool sound = true;
    for (bool more = true; more && sound;) {
        if (!yaml_parser_load(&yaml, &document)) {
            sound = yaml.flow_level > 4 * DEEPEST
                        ? error_set(error, "%s: a rule is nested over %d deep", path, DEEPEST)
                        : error_set(error, "%s:%zu: is not YAML: %s", path,
                                    yaml.problem_mark.line + 1, yaml.problem);
            break;
        }
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        more = root;
        if (root && g_strcmp0(scalar(root), "") != 0)
            sound = read_rule(&p, root);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&yaml);
    return sound;
}
