// Reads compile_commands.json.
#include "report/fields.h"
#include "scan/inputs.h"

// Returns what is wrong with the entry's command, or NULL.
static const char *read_command(const json_t *entry, Words *command, Arena *arena) {
    json_t *list = json_object_get(entry, "arguments");
    g_auto(GStrv) words = NULL;
    JSON_EACH (word, list) {
        if (!json_is_string(word))
            return "has an argument that is not a string";
        VEC_PUSH(arena, *command, arena_printf(arena, "%s", json_string_value(word)));
    }
    if (!command->count && !get_text(entry, "command"))
        return "has no \"arguments\" or \"command\"";
    if (!command->count && !g_shell_parse_argv(get_text(entry, "command"), NULL, &words, NULL))
        return "has a command that is empty or has an open quote";
    for (char **word = words; word && *word; word++)
        VEC_PUSH(arena, *command, arena_printf(arena, "%s", *word));
    return NULL;
}

// CMake lists a precompiled header as a source file.
static bool makes_header(Words command) {
    for (uint32_t i = 1; i < command.count; i++)
        if (g_str_has_suffix(command.at[i], "-header") &&
            (g_str_has_prefix(command.at[i], "-x") || g_str_equal(command.at[i - 1], "-x")))
            return true;
    return false;
}

bool inputs_read_database(Inputs *inputs, const char *path, const char *text, size_t size,
                          GError **error) {
    json_error_t problem;
    json_auto_t *entries = json_loadb(text, size, 0, &problem);
    if (!entries)
        return error_set(error, "%s:%d: is not JSON: %s", path, problem.line, problem.text);
    if (!json_is_array(entries))
        return error_set(error, "%s: is not a compilation database, which is a list of commands",
                         path);
    g_autofree char *relative = g_path_get_dirname(path);
    g_autofree char *home = g_canonicalize_filename(relative, NULL);
    JSON_EACH (entry, entries) {
        const char *file = get_text(entry, "file"), *folder = get_text(entry, "directory");
        Words command = {0};
        const char *fault = file ? read_command(entry, &command, inputs->arena) : "has no \"file\"";
        if (fault)
            return error_set(error, "%s: entry %zu %s", path, entry_index + 1, fault);
        g_autofree char *whole = g_canonicalize_filename(folder ? folder : ".", home);
        // Assembly and other languages are listed too.
        if (path_is_source(file) && !makes_header(command))
            inputs_add_source(inputs, file, whole, command);
        else
            inputs->excluded++;
    }
    return true;
}
