// Tells what each input is, and walks folders.
#include "scan/inputs.h"

#include "base/text.h"
#include "scan/language.h"
#include "scan/managed/compiler.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

enum { MOST_HEADER_FOLDERS = 200 };

static bool ends_with_any(const char *path, const char *const *suffixes) {
    for (; *suffixes; suffixes++)
        if (g_str_has_suffix(path, *suffixes))
            return true;
    return false;
}

static bool is_cpp(const char *path) {
    return ends_with_any(path, (const char *[]){".cc", ".cpp", ".cxx", ".c++", ".C", NULL});
}

bool path_is_source(const char *path) {
    return g_str_has_suffix(path, ".c") || is_cpp(path);
}

bool path_is_database(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && g_ascii_strcasecmp(ending, ".json") == 0;
}

bool path_is_header(const char *path) {
    return ends_with_any(path, (const char *[]){".h", ".hh", ".hpp", ".hxx", NULL});
}

bool path_matches(const char *const *globs, const char *path) {
    for (const char *const *each = globs; each && *each; each++) {
        const char *start = *each;
        while (g_str_has_prefix(start, "**/") || g_str_has_prefix(start, "./"))
            start = strchr(start, '/') + 1;
        g_autofree char *glob =
            g_strndup(start, strlen(start) - (*start && g_str_has_suffix(start, "/")));
        g_autofree char *whole =
            *glob == '/' ? g_canonicalize_filename(path, NULL) : g_strconcat("/", path, NULL);
        for (const char *rest = whole; rest; rest = strchr(rest + 1, '/'))
            if (fnmatch(glob, rest, FNM_LEADING_DIR) == 0 ||
                fnmatch(glob, rest + 1, FNM_LEADING_DIR) == 0)
                return true;
    }
    return false;
}

static bool is_excluded(const Inputs *inputs, const char *path) {
    return path_matches(inputs->exclude, path);
}

void inputs_add_unit(Inputs *inputs, SourceFile source) {
    source.path = path_for_people(inputs->arena, source.file, NULL);
    bool is_left_out = is_excluded(inputs, source.path);
    inputs->excluded += is_left_out;
    if (is_left_out)
        VEC_PUSH(inputs->arena, inputs->left_out, source.file);
    else
        VEC_PUSH(inputs->arena, inputs->sources, source);
}

void inputs_add_source(Inputs *inputs, const char *file, const char *folder, Words command) {
    Arena *arena = inputs->arena;
    const char *home = path_absolute(arena, folder, NULL);
    for (const char *const *flag = inputs->flags; command.count && flag && *flag; flag++)
        VEC_PUSH(arena, command, *flag);
    inputs_add_unit(
        inputs,
        (SourceFile){.file = path_absolute(arena, file, home), .folder = home, .command = command});
}

static void add_plain_source(Inputs *inputs, const char *path, Words header_folders) {
    const char *chosen = g_getenv(is_cpp(path) ? "CXX" : "CC");
    g_auto(GStrv) words = NULL;
    Words command = {0};
    if (!chosen || !g_shell_parse_argv(chosen, NULL, &words, NULL))
        VEC_PUSH(inputs->arena, command, is_cpp(path) ? "c++" : "cc");
    for (char **word = words; word && *word; word++)
        VEC_PUSH(inputs->arena, command, arena_printf(inputs->arena, "%s", *word));
    VEC_EACH (folder, header_folders) {
        VEC_PUSH(inputs->arena, command, "-idirafter");
        VEC_PUSH(inputs->arena, command, *folder);
    }
    inputs_add_source(inputs, path, ".", command);
}

static void add_binary(Inputs *inputs, const char *path) {
    if (is_excluded(inputs, path))
        inputs->excluded++;
    else if (inputs->mode == MODE_SOURCE)
        inputs_add_source(inputs, path, ".", (Words){0});
    else
        VEC_PUSH(inputs->arena, inputs->binaries, path_for_people(inputs->arena, path, NULL));
}

static bool is_linked_code(const char *path) {
    Image *image = image_open(path, NULL);
    bool is_linked = image && image->kind != IMAGE_OBJECT;
    image_close(image);
    return is_linked;
}

bool inputs_list_files(Arena *arena, const char *folder, Words *files, Words *header_folders,
                       GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    Words names = {0};
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (*name != '.')
            VEC_PUSH(arena, names, arena_printf(arena, "%s/%s", folder, name));
    words_sort(&names);
    bool has_headers = g_str_has_suffix(folder, "/include");
    VEC_EACH (path, names)
        has_headers |= path_is_header(*path);
    if (has_headers && header_folders->count < MOST_HEADER_FOLDERS)
        VEC_PUSH(arena, *header_folders, folder);
    VEC_EACH (path, names) {
        if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            VEC_PUSH(arena, *files, *path);
        else if (g_file_test(*path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(*path, G_FILE_TEST_IS_SYMLINK) &&
                 !inputs_list_files(arena, *path, files, header_folders, error))
            return false;
    }
    return listing;
}

static bool add_database(Inputs *inputs, const char *path, GError **error) {
    g_autofree char *text = text_read(path, TEXT_LARGEST_DATA, error);
    VEC_PUSH(inputs->arena, inputs->databases, arena_printf(inputs->arena, "%s", path));
    return text && inputs_read_database(inputs, path, text, strlen(text), error);
}

static bool is_managed(const Inputs *inputs, const char *path) {
    return inputs->takes_any_language && (path_language(path) || path_is_package(path));
}

static void add_managed(Inputs *inputs, const char *path) {
    if (inputs->mode == MODE_BINARY)
        return;
    if (!path_is_package(path))
        VEC_PUSH(inputs->arena, inputs->loose, path);
    else if (is_excluded(inputs, path_for_people(inputs->arena, path, NULL)))
        inputs->excluded++;
    else
        language_add_package(inputs, path);
}

// A package accounts for all the files of its language below it, and for the C of its dependencies.
static bool is_in_package(Words manifests, const char *path, Arena *arena) {
    VEC_EACH (manifest, manifests) {
        const char *root = path_folder(arena, *manifest);
        bool is_swift = path_language(*manifest);
        if (*manifest == path || !path_is_within(path, root))
            continue;
        if (path_is_source(path)
                ? !is_swift && (g_str_has_prefix(path + strlen(root), "/target/") ||
                                g_str_has_prefix(path + strlen(root), "/vendor/"))
                : is_swift == (path_language(path) == LANGUAGE_SWIFT))
            return true;
    }
    return false;
}

static bool add_folder(Inputs *inputs, const char *folder, GError **error) {
    const char *database = arena_printf(inputs->arena, "%s/compile_commands.json", folder);
    bool wants_sources = inputs->mode != MODE_BINARY,
         has_database = g_file_test(database, G_FILE_TEST_IS_REGULAR);
    bool has_sources = has_database;
    Words files = {0}, header_folders = {0}, manifests = {0};
    if (!inputs_list_files(inputs->arena, folder, &files, &header_folders, error) ||
        (wants_sources && has_database && !add_database(inputs, database, error)))
        return false;
    VEC_EACH (path, files)
        if (inputs->takes_any_language && path_is_package(*path))
            VEC_PUSH(inputs->arena, manifests, *path);
    VEC_EACH (path, files) {
        bool is_code = path_is_source(*path) || is_managed(inputs, *path);
        has_sources |= is_code;
        if (!is_code || !wants_sources || has_database ||
            is_in_package(manifests, *path, inputs->arena))
            continue;
        if (path_is_source(*path))
            add_plain_source(inputs, *path, header_folders);
        else
            add_managed(inputs, *path);
    }
    bool wants_binaries = inputs->mode == MODE_ANY ? !has_sources : inputs->mode != MODE_SOURCE;
    VEC_EACH (path, files)
        if (wants_binaries && !path_is_source(*path) && !path_is_header(*path) &&
            is_linked_code(*path))
            add_binary(inputs, *path);
    return true;
}

static bool add_input(Inputs *inputs, const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "%s: %s", path, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return add_folder(inputs, path, error);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: is a pipe or a device; give a file or a folder", path);
    if (path_is_header(path))
        return error_set(error, "%s: is a header; give the source files that include it", path);
    bool is_database = path_is_database(path);
    if (is_managed(inputs, path)) {
        add_managed(inputs, path);
    } else if (!is_database && !path_is_source(path)) {
        // With --mode source, an object stands for the unit that it was compiled from.
        if (inputs->mode != MODE_SOURCE || !is_linked_code(path))
            add_binary(inputs, path);
    } else if (inputs->mode != MODE_BINARY && is_database) {
        return add_database(inputs, path, error);
    } else if (inputs->mode != MODE_BINARY) {
        add_plain_source(inputs, path, (Words){0});
    }
    return true;
}

static int by_path(const void *left, const void *right) {
    const SourceFile *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    for (uint32_t i = 0; !order && i < MIN(a->command.count, b->command.count); i++)
        order = strcmp(a->command.at[i], b->command.at[i]);
    return order ? order : (int)a->command.count - (int)b->command.count;
}

static bool lacks_a_macro(const SourceFile *source, const SourceFile *other) {
    VEC_EACH (word, other->command) {
        bool is_macro = g_str_has_prefix(*word, "-D") || g_str_has_prefix(*word, "-U") ||
                        (word != other->command.at && g_str_equal(word[-1], "-D"));
        VEC_EACH (own, source->command)
            is_macro = is_macro && !g_str_equal(*own, *word);
        if (is_macro)
            return true;
    }
    return false;
}

// A file that is listed twice, as for a static and a shared library, is scanned once.
static void put_in_order(Inputs *inputs) {
    uint32_t sources = 0, binaries = 0;
    VEC_SORT(inputs->sources, by_path);
    words_sort(&inputs->binaries);
    VEC_EACH (source, inputs->sources) {
        const SourceFile *kept = &inputs->sources.at[sources - (sources > 0)];
        if (!sources || !g_str_equal(source->path, kept->path))
            inputs->sources.at[sources++] = *source;
        else if (!inputs->repeated && (lacks_a_macro(kept, source) || lacks_a_macro(source, kept)))
            inputs->repeated = source->path;
    }
    VEC_EACH (binary, inputs->binaries)
        if (!binaries || !g_str_equal(*binary, inputs->binaries.at[binaries - 1]))
            inputs->binaries.at[binaries++] = *binary;
    inputs->sources.count = sources;
    inputs->binaries.count = binaries;
}

bool inputs_list(Inputs *inputs, const char *const *paths, GError **error) {
    for (const char *const *path = paths; *path; path++)
        if (!add_input(inputs, *path, error))
            return false;
    language_add_files(inputs, inputs->loose);
    put_in_order(inputs);
    return true;
}

bool inputs_gather(Inputs *inputs, const char *const *paths, GError **error) {
    inputs->takes_any_language = true;
    if (!inputs_list(inputs, paths, error))
        return false;
    uint32_t refused = 0;
    VEC_EACH (source, inputs->sources)
        refused += source->refusal != NULL;
    if (refused && refused == inputs->sources.count + inputs->binaries.count)
        return error_set(error, "%s: %s", inputs->sources.at->path, inputs->sources.at->refusal);
    bool has_sources = inputs->sources.count, has_binaries = inputs->binaries.count;
    if (inputs->mode == MODE_HYBRID && has_sources != has_binaries)
        return error_set(error, "--mode hybrid needs both source and a binary, and there is no %s",
                         has_sources ? "binary" : "source");
    if (!has_sources && !has_binaries)
        return error_set(
            error, "%s: %s", *paths ? *paths : "the input",
            inputs->excluded && inputs->exclude && *inputs->exclude
                ? "--exclude-glob leaves nothing to scan"
            : inputs->excluded            ? "lists no C or C++ unit"
            : inputs->mode == MODE_BINARY ? "has no binary; leave out --mode to scan source"
            : inputs->mode == MODE_SOURCE ? "has no source; leave out --mode to scan a binary"
                                          : "has no C, C++, Rust or Swift source and no binary");
    inputs->mode = !has_sources ? MODE_BINARY : has_binaries ? MODE_HYBRID : MODE_SOURCE;
    return true;
}
