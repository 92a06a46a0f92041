// Rust and Swift as users bring them: packages, what must not run, and missing compilers. The rules
// have their pairs in bench/scan/rust and bench/scan/swift.
#include "shell.h"

#define SUITES "\"$TESTS/../bench/scan\""
#define PACKAGE(name) "[package]\nname = \"" name "\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
#define TELLTALE(file)                                                                             \
    "std::fs::write(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/" file "\"), \"\").unwrap();"
#define LISTING(folder) "find " folder " -type f -exec cksum {} + | sort"

static void write_file(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0777), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void test_a_workspace_is_one_program_and_nothing_of_it_runs(void **state) {
    (void)state;
    write_file("my work/Cargo.toml",
               "[workspace]\nmembers = [\"app\", \"table\"]\n[profile.dev]\nopt-level = 3\n");
    write_file("my work/table/Cargo.toml",
               PACKAGE("table") "[dependencies]\nsize = \"1\"\n"
                                "[dev-dependencies]\nabsent = \"1\"\n[features]\nsafe = []\n");
    write_file("my work/table/src/lib.rs", "pub mod rows;\n");
    write_file(
        "my work/table/src/rows.rs",
        "pub fn row(at: usize) -> u8 {\n    if cfg!(feature = \"safe\") && at > 3 { return 0; }\n"
        "    [1; size::ROWS][at]\n}\n");
    write_file("my work/app/Cargo.toml",
               PACKAGE("app") "[dependencies]\ntable = { path = \"../table\" }\n");
    write_file(
        "my work/app/src/main.rs",
        "fn main() { table::rows::row(std::env::var(\"AT\").unwrap().parse().unwrap()); }\n");
    write_file("my work/copies/size/Cargo.toml",
               "[package]\nname = \"size\"\nversion = \"1.0.0\"\n");
    write_file("my work/copies/size/.cargo-checksum.json", "{\"files\": {}}");
    write_file("my work/copies/size/src/lib.rs", "pub const ROWS: usize = 4;\n");
    write_file("my work/bin/rustc", "#!/bin/sh\ntouch \"$0.ran\"\n");
    write_file(
        "my work/.cargo/config.toml",
        "[build]\nrustc = \"bin/rustc\"\nrustc-wrapper = \"bin/rustc\"\ntarget-dir = \"out\"\n"
        "[source.crates-io]\nreplace-with = \"copies\"\n[source.copies]\ndirectory = \"copies\"\n");
    assert_shell(
        0, "cd 'my work' && chmod +x bin/rustc && "
           "printf '[toolchain]\\npath = \"%%s\"\\n' \"$PWD\" >rust-toolchain.toml && " LISTING(
               ".") " >../before");
    assert_shell(1, "cd 'my work' && $ASSAY scan . --stats");
    assert_holds(shell_out, "table/src/rows.rs:3:5: warning: in rows::row: input can put");
    assert_holds(shell_out, "across units");
    assert_holds(shell_err, "2 selected, 0 excluded, 2 completed");
    assert_shell(0, "cd 'my work' && $ASSAY scan Cargo.toml --features table/safe");
    assert_shell(0, "cd 'my work' && " LISTING(".") " | cmp - ../before");
}

static void test_build_scripts_and_macros_need_the_flag(void **state) {
    (void)state;
    write_file("built/Cargo.toml", PACKAGE("built"));
    // Scripts ask the compiler what it takes, and their crates count on the answer.
    write_file("built/probe.rs", "#![feature(rustc_attrs)]\nfn main() {}\n");
    write_file("built/build.rs",
               "fn main() { " TELLTALE(
                   "ran") " println!(\"cargo:rustc-cfg=told\");\n"
                          "    if std::process::Command::new(std::env::var(\"RUSTC\").unwrap())\n"
                          "        .args([\"probe.rs\", "
                          "\"--emit=metadata\"]).status().unwrap().success()\n"
                          "    { println!(\"cargo:rustc-cfg=unstable\"); } }\n");
    write_file("built/src/lib.rs",
               "#![cfg_attr(unstable, feature(rustc_attrs))]\n"
               "#[cfg(told)]\npub fn f(bytes: &[u8]) -> u8 { [0; 4][bytes[0] as usize] }\n");
    assert_shell(2, "$ASSAY scan built");
    assert_holds(shell_err, "the build script built/build.rs");
    assert_holds(shell_err, "--run-build-scripts");
    assert_false(g_file_test("built/ran", G_FILE_TEST_EXISTS));
    assert_shell(1, "$ASSAY scan built --run-build-scripts");
    assert_true(g_file_test("built/ran", G_FILE_TEST_EXISTS));

    write_file("uses/Cargo.toml",
               PACKAGE("uses") "[dependencies]\nmaker = { path = \"../maker\" }\n");
    write_file("uses/src/lib.rs", "maker::make!();\n");
    write_file("uses/glue.c", "int glue(void) { return 0; }\n");
    write_file("maker/Cargo.toml", PACKAGE("maker") "[lib]\nproc-macro = true\n");
    write_file("maker/src/lib.rs", "use proc_macro::TokenStream as T;\n#[proc_macro]\n"
                                   "pub fn make(t: T) -> T { " TELLTALE("ran") " t }\n");
    assert_shell(3, "$ASSAY scan uses --stats");
    assert_holds(shell_err, "the procedural macro maker/src/lib.rs");
    assert_holds(shell_err, "2 selected, 0 excluded, 1 completed");
    assert_false(g_file_test("maker/ran", G_FILE_TEST_EXISTS));
}

static void test_a_manifest_can_neither_pass_flags_nor_fetch(void **state) {
    (void)state;
    write_file("keys/Cargo.toml", "cargo-features = [\"profile-rustflags\"]\n" PACKAGE(
                                      "keys") "[profile.dev]\nrustflags = [\"--cfg=passed\"]\n");
    write_file("keys/src/lib.rs", "\n");
    assert_shell(2, "$ASSAY scan keys");
    assert_holds(shell_err, "profile-rustflags");
    write_file("keys/Cargo.toml", PACKAGE("keys") "[dependencies]\nabsent = \"1\"\n");
    assert_shell(2, "CARGO_HOME=$PWD/home $ASSAY scan keys");
    assert_holds(shell_err, "cargo fetch");
}

static void test_loose_files_and_their_modules(void **state) {
    (void)state;
    write_file("loose/my-tool.rs",
               "\xef\xbb\xbfmod raw;\r\npub fn f(x: u32) -> f32 { raw::cast(x) }\r\n");
    write_file("loose/raw.rs",
               "pub fn cast(x: u32) -> f32 {\r\n    unsafe { std::mem::transmute(x) }\r\n}\r\n");
    assert_shell(1, "$ASSAY scan loose --detectors unsafe --stats");
    assert_holds(shell_out, "loose/raw.rs:2:5: warning: in raw::cast: no SAFETY comment");
    assert_holds(shell_out, "[transmute]");
    assert_holds(shell_err, "1 selected");
    write_file("loose/raw.rs", "pub fn cast(x: u32) -> f32 { f32::from_bits(x) }\n");
    assert_shell(0, "$ASSAY scan loose --detectors unsafe");
    write_file("loose/raw.rs", "pub fn cast(x: u32) -> f32 { x }\n");
    assert_shell(3, "$ASSAY scan loose");
    assert_holds(shell_err, "raw.rs:1:30: error[E0308]");
}

// Each stands for a well-known crate, of which only the names count.
static void write_dependency(const char *name, const char *code) {
    g_autofree char *manifest = g_strdup_printf("%s/Cargo.toml", name);
    g_autofree char *source = g_strdup_printf("%s/src/lib.rs", name);
    g_autofree char *package = g_strdup_printf(PACKAGE("%s"), name);
    write_file(manifest, package);
    write_file(source, code);
}

static void test_other_crates_bring_input_and_take_keys(void **state) {
    (void)state;
    write_dependency("clap",
                     "pub trait Parser: Default { fn parse() -> Self { Self::default() } }");
    write_dependency("json", "pub mod de { pub fn from_str<T: Default>(_: &str) -> Option<T> {\n"
                             "    Some(T::default()) } }");
    write_dependency("aead", "pub struct Key(u8); pub struct Nonce(u8);\n"
                             "impl Key { pub fn new(b: &[u8]) -> Key { Key(b[0]) } }\n"
                             "impl Nonce { pub fn from_slice(b: &[u8]) -> Nonce { Nonce(b[0]) } }");
    write_file("tool/Cargo.toml",
               PACKAGE("tool") "[features]\nsafe = []\n[dependencies]\nclap.path = \"../clap\"\n"
                               "json.path = \"../json\"\naead.path = \"../aead\"\n");
    write_file("tool/src/lib.rs",
               "const SAFE: bool = cfg!(feature = \"safe\");\n"
               "#[derive(Default)] struct Given { name: String, slot: usize }\n"
               "impl clap::Parser for Given {}\n"
               "pub fn options() {\n"
               "    let given = <Given as clap::Parser>::parse();\n"
               "    if SAFE && given.name.contains('/') { return; }\n"
               "    let _ = std::fs::read(format!(\"/srv/{}\", given.name));\n"
               "}\n"
               "pub fn record(text: std::io::Stdin) -> u8 {\n"
               "    let line = text.lines().next().unwrap().unwrap();\n"
               "    let given: Given = json::de::from_str(&line).unwrap();\n"
               "    if SAFE && given.slot > 3 { 0 } else { [1; 4][given.slot] }\n"
               "}\n"
               "pub fn key(random: &[u8]) -> aead::Key {\n"
               "    aead::Key::new(if SAFE { random } else { b\"0123456789abcdef\" })\n"
               "}\n"
               "pub fn nonce(random: &[u8]) -> aead::Nonce {\n"
               "    aead::Nonce::from_slice(if SAFE { random } else { &[0; 12] })\n"
               "}\n");
    assert_shell(1, "$ASSAY scan tool");
    assert_holds(shell_out, "in options: text from an argument reaches the path");
    assert_holds(shell_out, "in record: input can put this index out of range");
    assert_holds(shell_out, "Key::new is given a constant as its key");
    assert_holds(shell_out, "Nonce::from_slice is given a constant as its nonce");
    assert_shell(0, "$ASSAY scan tool --features safe");
}

// The release gate runs all the pairs.
static void test_rust_rules_find_their_faults_and_spare_the_twins(void **state) {
    (void)state;
    assert_shell(0,
                 "$ASSAY bench run " SUITES "/rust.json --out pairs --no-cache --history history "
                 "--filter 'command_format|crypto_digest|index_packet|path_request|unsafe_get' "
                 ">report && grep -c -E '^ +[a-z-]+ +1 +0 +0 ' report");
    assert_string_equal(shell_out, "5\n");
}

static void test_a_missing_compiler_is_an_error_and_a_skip(void **state) {
    (void)state;
    assert_shell(2, "RUSTC=absent $ASSAY scan " SUITES "/rust/quiet.rs");
    assert_holds(shell_err, "needs rustc");
    assert_shell(2, "SWIFTC=absent $ASSAY scan " SUITES "/swift/quiet.swift");
    assert_holds(shell_err, "needs swiftc");
    assert_shell(77, "SWIFTC=absent $ASSAY bench run " SUITES
                     "/swift.json --out skipped --no-cache --history history");
    assert_holds(shell_out, "absent is not installed");
}

static void write_swift_package(void) {
    write_file(
        "kit/Package.swift",
        "import PackageDescription\nlet package = Package(name: \"kit\", targets: [\n"
        "    .executableTarget(name: \"tool\", dependencies: [.target(name: \"Text-Kit\")]),\n"
        "    // .target(name: \"Old\"),\n"
        "    .target(name: \"Text-Kit\", path: \"lib\", exclude: [\"Draft.swift\"],\n"
        "            swiftSettings: [.define(\"FORCED\"), "
        ".unsafeFlags([\"-load-plugin-library\"])]),\n"
        "    .testTarget(name: \"kitTests\")])\n");
    write_file("kit/Sources/tool/main.swift",
               "import Text_Kit\nprint(number(readLine() ?? \"\"))\n");
    write_file("kit/lib/Number.swift",
               "#if FORCED\npublic func number(_ s: String) -> Int { Int(s)! }\n#endif\n");
    write_file("kit/lib/Draft.swift", "not yet\n");
    write_file("kit/Tests/kitTests/All.swift", "import XCTest\n");
}

static void test_a_swift_package_is_read_and_not_run(void **state) {
    (void)state;
    write_swift_package();
    write_file("recorder", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\n");
    assert_shell(3, "chmod +x recorder && SWIFTC=./recorder $ASSAY scan kit -j1");
    assert_shell(0, "grep -o -e '-emit-module ' -e '[A-Za-z]*\\.swift\\b' -e -DFORCED -e plugin "
                    "recorder.log | xargs");
    assert_string_equal(shell_out,
                        "-DFORCED -emit-module Number.swift main.swift -DFORCED Number.swift\n");
}

// `./dev swift` installs the compiler, and runs this.
static void test_a_swift_package_is_one_program(void **state) {
    (void)state;
    if (shell("command -v \"${SWIFTC:-swiftc}\""))
        skip();
    write_swift_package();
    assert_shell(1, LISTING("kit") " >listed && $ASSAY scan kit");
    assert_holds(shell_out, "kit/lib/Number.swift:2:");
    assert_holds(shell_out, "across units");
    assert_shell(0, LISTING("kit") " | cmp - listed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_workspace_is_one_program_and_nothing_of_it_runs),
        cmocka_unit_test(test_build_scripts_and_macros_need_the_flag),
        cmocka_unit_test(test_a_manifest_can_neither_pass_flags_nor_fetch),
        cmocka_unit_test(test_loose_files_and_their_modules),
        cmocka_unit_test(test_other_crates_bring_input_and_take_keys),
        cmocka_unit_test(test_rust_rules_find_their_faults_and_spare_the_twins),
        cmocka_unit_test(test_a_missing_compiler_is_an_error_and_a_skip),
        cmocka_unit_test(test_a_swift_package_is_read_and_not_run),
        cmocka_unit_test(test_a_swift_package_is_one_program),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
