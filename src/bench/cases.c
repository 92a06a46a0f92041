#include "bench/cases.h"

enum { GENERATED = 24, DEFAULT_BOUND = 100 };

typedef struct {
    Arena *arena;
    GString *out, *owners; // `owners` lists the function of each case
    Words *globals;
    int count, functions;
    // The function in hand.
    int index;
    json_t *function;
    const json_t *setting;
} Writer;

static bool is_scalar(const char *shape) {
    return strchr("iuf", *shape) && !strpbrk(shape, "*[");
}

static void write_value(GString *out, const json_t *value) {
    if (json_is_array(value)) {
        g_string_append_c(out, '{');
        JSON_EACH (item, value) {
            write_value(out, item);
            g_string_append(out, ", ");
        }
        g_string_append(out, json_array_size(value) ? "}" : "0}");
    } else if (json_is_string(value)) {
        g_autofree char *escaped = g_strescape(json_string_value(value), NULL);
        g_string_append_printf(out, "\"%s\"", escaped);
    } else if (json_is_real(value)) {
        g_string_append_printf(out, "%a", json_real_value(value));
    } else {
        g_string_append_printf(out, "%lld", json_integer_value(value) + json_is_true(value));
    }
}

static void write_main(Writer *writer, const json_t *arguments) {
    g_string_append(writer->out, "        char *words[] = {\"program\", ");
    JSON_EACH (word, arguments) {
        write_value(writer->out, word);
        g_string_append(writer->out, ", ");
    }
    g_string_append_printf(writer->out,
                           "0}, *none[] = {0};\n"
                           "        show(((int (*)(int, char **, char **))f)(%zu, words, none));\n",
                           json_array_size(arguments) + 1);
}

// Arrays and strings are passed in buffers, which are shown after the call.
static void write_call(Writer *writer, const json_t *arguments) {
    GString *out = writer->out;
    g_autoptr(GString) call = g_string_new("f("), after = g_string_new(NULL);
    const json_t *parameters = json_object_get(writer->function, "parameters");
    JSON_EACH (value, arguments) {
        const json_t *parameter = json_array_get(parameters, value_index);
        g_string_append(call, value_index ? ", " : "");
        if (!parameter || (!json_is_array(value) && !json_is_string(value))) {
            write_value(call, value);
            continue;
        }
        const char *shape = get_text(parameter, "shape");
        bool pointer = g_str_has_suffix(shape, "*");
        g_string_append_printf(out, "        static __typeof__(%s) a%zu%s = ",
                               strcmp(shape, "void*") == 0 ? "char" : get_text(parameter, "type"),
                               value_index, pointer ? "[]" : "");
        write_value(out, value);
        g_string_append(out, ";\n");
        g_string_append_printf(call, "a%zu", value_index);
        if (pointer && !g_str_has_suffix(shape, "**"))
            g_string_append_printf(after, "        show_bytes(a%zu, sizeof a%zu);\n", value_index,
                                   value_index);
    }
    const char *result = get_text(writer->function, "result");
    bool opaque = g_str_has_suffix(result, "*") && !field_is(writer->function, "result", "i8*");
    g_string_append_printf(out, "        %s(%s)%s);\n%s", strcmp(result, "void") == 0 ? "" : "show",
                           call->str, opaque ? " != 0" : "", after->str);
}

static void write_case(Writer *writer, const json_t *arguments) {
    bool main = field_is(writer->function, "name", "main");
    g_string_append_printf(writer->owners, "%d, ", writer->index);
    g_string_append_printf(
        writer->out, "    case %d: {\n        __typeof__(%s) *f = entries[%d];\n", writer->count++,
        main ? "bench_main" : get_text(writer->function, "name"), writer->index);
    if (json_is_string(arguments))
        g_string_append_printf(writer->out, "        %s;\n", json_string_value(arguments));
    else if (main)
        write_main(writer, arguments);
    else
        write_call(writer, arguments);
    JSON_EACH (global, json_object_get(writer->setting, "globals")) {
        uint32_t index = 0;
        while (index < writer->globals->count &&
               strcmp(writer->globals->at[index], json_string_value(global)) != 0)
            index++;
        if (index == writer->globals->count)
            words_add(writer->arena, writer->globals, LIST(json_string_value(global)));
        g_string_append_printf(writer->out, "        show_bytes(entries[%u], sizeof %s);\n",
                               writer->functions + index, json_string_value(global));
    }
    g_string_append(writer->out, "        break;\n    }\n");
}

// The first rounds take the edges of the range; later ones mix those with values of every size.
static json_t *pick_value(GRand *random, const char *shape, json_int_t low, json_int_t high,
                          int round) {
    low = *shape == 'u' ? CLAMP(0, low, high) : low;
    const json_int_t edges[] = {0, 1, low, high, -1, 2};
    int count = G_N_ELEMENTS(edges);
    int edge = round < count ? round : g_rand_int_range(random, 0, 4 * count);
    if (edge < count)
        return json_integer(CLAMP(edges[edge], low, high));
    guint64 bits = (guint64)g_rand_int(random) << 32, span = (guint64)high - (guint64)low;
    bits |= g_rand_int(random);
    bits = (guint64)low + (span == G_MAXUINT64 ? bits : bits % (span + 1));
    json_int_t value = (json_int_t)bits;
    if (g_rand_boolean(random))
        value >>= g_rand_int_range(random, 0, (int)g_bit_storage(span));
    value = CLAMP(value, low, high);
    return *shape == 'f' && value < high ? json_real((double)value + g_rand_double(random))
                                         : json_integer(value);
}

static void generate(Writer *writer) {
    const json_t *parameters = json_object_get(writer->function, "parameters");
    bool main = field_is(writer->function, "name", "main");
    bool possible = is_scalar(get_text(writer->function, "result")) ||
                    field_is(writer->function, "result", "i8*") ||
                    json_object_get(writer->setting, "globals");
    JSON_EACH (parameter, parameters)
        possible = possible && is_scalar(get_text(parameter, "shape"));
    if (!possible && !main) {
        set_text(writer->function, "problem", "its signature needs cases in the manifest");
        return;
    }
    json_int_t low = -DEFAULT_BOUND, high = DEFAULT_BOUND;
    json_unpack(json_object_get(writer->setting, "range"), "[II]", &low, &high);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(get_text(writer->function, "name")));
    for (int round = 0; round < (main || !json_array_size(parameters) ? 1 : GENERATED); round++) {
        json_auto_t *arguments = json_array();
        JSON_EACH (parameter, main ? NULL : parameters)
            json_array_append_new(
                arguments, pick_value(random, get_text(parameter, "shape"), low, high, round));
        write_case(writer, arguments);
    }
}

char *cases_write(Arena *arena, json_t *functions, const json_t *settings, Words *globals) {
    g_autoptr(GString) owners = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new("#define main bench_main\n"
                                          "#include \"source.c\"\n"
                                          "#include \"driver.h\"\n\n"
                                          "void bench_case(int index, void *const *entries) {\n"
                                          "    switch (index) {\n");
    Writer writer = {arena, out, owners, globals, .functions = (int)json_array_size(functions)};
    JSON_EACH (function, functions) {
        writer.index = (int)function_index;
        writer.function = function;
        writer.setting = json_object_get(settings, get_text(function, "name"));
        const json_t *given = json_object_get(writer.setting, "cases");
        JSON_EACH (arguments, given)
            write_case(&writer, arguments);
        if (!given)
            generate(&writer);
    }
    return arena_printf(arena, "%s    }\n}\n\nconst int bench_owners[] = {%s-1};\n", out->str,
                        owners->str);
}
