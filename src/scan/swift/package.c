// Finds a package's modules. Package.swift is a program, so it is read as text and never run, and
// neither are its plug-ins, macros or flags.
#include "scan/digest.h"
#include "scan/language.h"
#include "scan/managed/tokens.h"
#include "scan/swift/swift.h"

typedef struct {
    Inputs *inputs;
    const char *interfaces;
    VEC(Module *) modules;
    Words includes; // of the targets in C that have a module map
} Package;

// The value of one of a call's own labelled arguments, or an end.
static const Token *labelled(const Token *open, const char *label) {
    const Token *at = open + 1;
    while (at < open + open->span && !(tokens_are(at, label) && tokens_are(at + 1, ":")))
        at = token_after(at);
    static const Token none[2] = {{.text = ""}, {.text = ""}};
    return at < open + open->span ? at + 2 : none;
}

// Whether one of the paths in a list is the file, or holds it.
static bool lists(const Token *list, const char *folder, const char *file, Arena *arena) {
    for (const Token *at = list; at < list + list->span; at++) {
        const char *path = at->kind == TOKEN_STRING ? path_absolute(arena, at->text, folder) : NULL;
        if (path && (g_str_equal(path, file) || path_is_within(file, path)))
            return true;
    }
    return false;
}

// `call` opens the arguments of its declaration.
static void add_module(Package *p, const char *root, const char *name, const char *folder,
                       const Token *call) {
    Arena *arena = p->inputs->arena;
    Module *module = ARENA_NEW(arena, Module, 1);
    *module = (Module){path_stem(arena, arena_printf(arena, "%s.", name)), folder,
                       .interfaces = p->interfaces};
    VEC_EACH (other, p->modules)
        if (g_str_equal((*other)->name, module->name))
            return;
    Words files = {0};
    inputs_list_files(arena, folder, &files, &(Words){0}, NULL);
    const Token *only = labelled(call, "sources"), *settings = labelled(call, "swiftSettings");
    VEC_EACH (file, files)
        if (g_str_has_suffix(*file, ".swift") && !path_is_package(*file) &&
            !strstr(*file, ".docc/") && !lists(labelled(call, "exclude"), folder, *file, arena) &&
            (!only->span || lists(only, folder, *file, arena)))
            VEC_PUSH(arena, module->files, *file);
        else if (g_str_has_suffix(*file, "/module.modulemap"))
            VEC_PUSH(arena, p->includes, arena_printf(arena, "-I%s", path_folder(arena, *file)));
    for (const Token *at = settings; at < settings + settings->span; at++)
        if (tokens_are(at, "define ( \" )"))
            VEC_PUSH(arena, module->defined, path_stem(arena, at[2].text));
    VEC_PUSH(arena, module->defined, "SWIFT_PACKAGE");
    WORDS_ADD(arena, module->flags, "-package-name",
              arena_printf(arena, "package_%s", path_stem(arena, root)));
    swift_survey(module, p->inputs);
    // A library of one file would be taken for a script.
    if (module->files.count == 1 && !module->has_entry &&
        !tokens_are(call - 1, "executableTarget") &&
        !g_str_has_suffix(*module->files.at, "/main.swift"))
        VEC_PUSH(arena, module->flags, "-parse-as-library");
    if (module->files.count)
        VEC_PUSH(arena, p->modules, module);
}

static const char *sources_folder(const char *root, Arena *arena) {
    static const char *const names[] = {"Sources", "Source", "src", "srcs"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_file_test(path_absolute(arena, names[i], root), G_FILE_TEST_IS_DIR))
            return path_absolute(arena, names[i], root);
    return path_absolute(arena, *names, root);
}

static Words folders_in(const char *folder, Arena *arena) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    Words paths = {0};
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (*name != '.' && g_file_test(path_absolute(arena, name, folder), G_FILE_TEST_IS_DIR))
            VEC_PUSH(arena, paths, path_absolute(arena, name, folder));
    words_sort(&paths);
    return paths;
}

static void read_manifest(Package *p, const char *root) {
    Arena *arena = p->inputs->arena;
    const char *sources = sources_folder(root, arena);
    const Token *first = tokens_of_file(path_absolute(arena, "Package.swift", root), arena);
    bool is_computed = true;
    for (const Token *at = first; at->kind; at++) {
        bool is_built = tokens_are(at, ". target (") || tokens_are(at, ". executableTarget (") ||
                        tokens_are(at, ". systemLibrary (");
        if (!is_built && !tokens_are(at, ". testTarget (") && !tokens_are(at, ". macro (") &&
            !tokens_are(at, ". plugin ("))
            continue;
        const Token *call = at + 2, *name = labelled(call, "name"), *path = labelled(call, "path");
        at = call + call->span;
        if (!is_built || name->kind != TOKEN_STRING)
            continue;
        const char *folder = path->kind == TOKEN_STRING ? path_absolute(arena, path->text, root)
                                                        : path_absolute(arena, name->text, sources);
        // A package's only target may lie in Sources itself.
        add_module(p, root, name->text, g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : sources,
                   call);
        is_computed = false;
    }
    Words folders = is_computed ? folders_in(sources, arena) : (Words){0};
    VEC_EACH (folder, folders)
        add_module(p, root, strrchr(*folder, '/') + 1, *folder, first - 1);
}

void swift_add_package(Inputs *inputs, const char *manifest) {
    Arena *arena = inputs->arena;
    const char *root = path_folder(arena, manifest);
    Package p = {inputs, .interfaces = arena_printf(arena, "swift-%" G_GINT64_MODIFIER "x",
                                                    digest_text(0, root))};
    read_manifest(&p, root);
    uint32_t own = p.modules.count;
    Words others = folders_in(path_absolute(arena, ".build/checkouts", root), arena);
    for (const Token *at = tokens_of_file(manifest, arena); at->kind; at++)
        if (tokens_are(at, ". package (") && labelled(at + 2, "path")->kind == TOKEN_STRING)
            VEC_PUSH(arena, others, path_absolute(arena, labelled(at + 2, "path")->text, root));
    VEC_EACH (other, others)
        read_manifest(&p, *other);
    VEC_EACH (module, p.modules) {
        words_append(arena, &(*module)->flags, p.includes.at, p.includes.count);
        VEC_EACH (other, p.modules)
            if (other != module && words_hold((*module)->imports, (*other)->name))
                VEC_PUSH(arena, (*module)->needs, *other);
    }
    for (uint32_t i = 0; i < own; i++)
        swift_add_module(inputs, p.modules.at[i]);
    if (!own)
        inputs_add_unit(inputs,
                        (SourceFile){.file = manifest,
                                     .folder = root,
                                     .language = LANGUAGE_SWIFT,
                                     .refusal = "names no target with Swift files that Assay can "
                                                "find without running it; give the files instead"});
}
