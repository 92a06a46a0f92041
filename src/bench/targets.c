#include "bench/targets.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const struct {
    const char *name, *triple, *flag;
} common[] = {
    {"native", NULL, NULL},
    {"x86-64-v3", NULL, "-march=x86-64-v3"},
    {"aarch64", "aarch64-linux-gnu", NULL},
    {"i686", "i686-linux-gnu", NULL},
    {"thumb", "arm-linux-gnueabihf", "-mthumb"},
    {"arm", "arm-linux-gnueabihf", "-marm"},
    {"mingw64", "x86_64-w64-mingw32", NULL},
};

// The host's cache of libraries may name ones for the same processor that do not suit the loader.
static void add_qemu(Arena *arena, Words *runner, const char *triple) {
    const char *processor = g_str_has_prefix(triple, "i686") ? "i386" : triple;
    words_add(arena, runner,
              LIST(arena_printf(arena, "qemu-%.*s", (int)strcspn(processor, "-"), processor), "-L",
                   arena_printf(arena, "/usr/%s", triple), "-E",
                   arena_printf(arena, "LD_LIBRARY_PATH=/usr/%s/lib", triple)));
}

const BenchTarget *bench_target(Arena *arena, const json_t *described, const char *name) {
    const json_t *spec = json_object_get(described, name);
    BenchTarget *target = ARENA_NEW(arena, BenchTarget, 1);
    *target = (BenchTarget){.name = name, .triple = spec ? get_text(spec, "triple") : name};
    for (size_t i = 0; !spec && i < G_N_ELEMENTS(common); i++) {
        if (strcmp(common[i].name, name) != 0)
            continue;
        target->triple = common[i].triple;
        words_add(arena, &target->flags, LIST(common[i].flag));
    }
    target->is_windows = target->triple && strstr(target->triple, "mingw");
    words_add_array(arena, &target->flags, json_object_get(spec, "flags"));
    // Decompiled C says where the x87 kept more precision, so the compiler must not add its own.
    if (target->triple && g_str_has_prefix(target->triple, "i686"))
        words_add(arena, &target->rebuild, LIST("-msse2", "-mfpmath=sse"));
    words_add_array(arena, &target->runner, json_object_get(spec, "runner"));
    if (!target->runner.count && target->is_windows)
        words_add(arena, &target->runner, LIST("wine"));
    else if (!target->runner.count && target->triple)
        add_qemu(arena, &target->runner, target->triple);
    return target;
}

// Not through the launcher, whose limits the server would inherit.
static void wine_command(const Wine *wine, Arena *arena, const char *const *arguments) {
    Words command = {0};
    words_add(arena, &command, wine->settings.at);
    words_add(arena, &command, arguments);
    g_spawn_sync(NULL, (char **)command.at, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
}

void wine_start(Wine *wine, Arena *arena, const char *folder) {
    if (wine->prefix)
        return;
    wine->prefix = arena_printf(arena, "%s/wine", folder);
    // A crash must not start a debugger, nor a new prefix fetch anything or add menus. The
    // launcher's PWD would name the server's folder, and its TMPDIR hide the server's socket.
    words_add(arena, &wine->settings,
              LIST("env", "-u", "PWD", "-u", "TMPDIR",
                   arena_printf(arena, "WINEPREFIX=%s", wine->prefix), "WINEDEBUG=-all",
                   "WINEDLLOVERRIDES=winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d",
                   "DISPLAY=", "LC_ALL=C"));
    g_mkdir_with_parents(wine->prefix, 0700);
    wine->lock = open(wine->prefix, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(wine->lock, LOCK_SH);
    // If the run is killed, the server ends after this many idle seconds.
    wine_command(wine, arena, LIST("wineserver", "-p300"));
    wine_command(wine, arena, LIST("wine", "cmd", "/c", "exit"));
}

void wine_stop(Wine *wine, Arena *arena) {
    if (!wine->prefix)
        return;
    if (flock(wine->lock, LOCK_EX | LOCK_NB) == 0) {
        wine_command(wine, arena, LIST("wineserver", "-k"));
        wine_command(wine, arena, LIST("wineserver", "-w"));
    }
    close(wine->lock);
    *wine = (Wine){0};
}
