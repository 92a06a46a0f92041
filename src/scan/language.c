#include "scan/language.h"

#include "scan/managed/compiler.h"
#include "scan/rust/rust.h"
#include "scan/swift/swift.h"

bool path_is_package(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(name, "Cargo.toml") || g_str_equal(name, "Package.swift");
}

void language_add_package(Inputs *inputs, const char *manifest) {
    const char *whole = path_absolute(inputs->arena, manifest, NULL);
    (path_language(manifest) ? swift_add_package : rust_add_package)(inputs, whole);
}

void language_add_files(Inputs *inputs, Words files) {
    Words rust = {0}, swift = {0};
    VEC_EACH (file, files) {
        const char *whole = path_absolute(inputs->arena, *file, NULL);
        Words *own = path_language(whole) == LANGUAGE_RUST ? &rust : &swift;
        if (!words_hold(*own, whole))
            VEC_PUSH(inputs->arena, *own, whole);
    }
    rust_add_files(inputs, rust);
    swift_add_files(inputs, swift);
}

Compiled language_compile(const SourceFile *source, const char *scratch, uint32_t number,
                          unsigned seconds, Arena *arena) {
    if (source->refusal)
        return (Compiled){.failure = source->refusal};
    Compilation job = {source, scratch, arena_printf(arena, "%s/%u", scratch, number), seconds,
                       .arena = arena};
    const char *object =
        source->language == LANGUAGE_RUST ? rust_compile(&job) : swift_compile(&job);
    g_autoptr(GError) error = NULL;
    job.result.image = object ? image_open(object, &error) : NULL;
    if (error)
        job.result.failure = arena_printf(arena, "%s", error->message);
    if (job.result.image && job.result.image->machine != MACHINE_X86_64) {
        image_close(g_steal_pointer(&job.result.image));
        job.result.failure =
            "Rust and Swift are scanned only where their compilers make x86-64 code";
    }
    return job.result;
}
