// Any bytes as Rust, as Swift and as the name of a function. No compiler is run.
#include "scan/managed/text.h"
#include "scan/managed/weak.h"
#include "scan/rust/library.h"
#include "scan/swift/library.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    g_autofree char *text = g_strndup((const char *)bytes, size);
    for (Language language = LANGUAGE_RUST; language <= LANGUAGE_SWIFT; language++)
        text_find_in(tokens_parse(text, language, &arena),
                     language == LANGUAGE_RUST ? "a.rs" : "a.swift", (Words){0}, &(Warnings){0},
                     &arena);
    RustName name = rust_name(text, &arena);
    rust_title(&name, &arena);
    rust_model_for(&name);
    rust_integer_size(text);
    weak_algorithm(text);
    swift_title(text, &arena);
    arena_free(&arena);
    return 0;
}
