#include "reports.h"

#include "inspect/tlsh.h"

static int set_up(void **state) {
    if (shell_enter(state))
        return -1;
    put_file("a.rc",
             "1 VERSIONINFO BEGIN BLOCK \"StringFileInfo\" BEGIN BLOCK \"040904b0\" BEGIN\n"
             "VALUE \"CompanyName\", \"Example\" VALUE \"FileVersion\", \"1.2\" END END END\n");
    put_file(
        "a.def",
        "LIBRARY WS2_32.dll\nEXPORTS\nfirst @115 NONAME\nsecond @120 NONAME\nthird @999 NONAME\n");
    put_file("a.c", "void first(), second(), third(); int start() { first(); second(); third(); }");
    put_file("m.c", "int puts(const char *); int main() { return puts(\"hello\"); }");
    return shell("x86_64-w64-mingw32-dlltool -d a.def -l a.a && "
                 "x86_64-w64-mingw32-windres a.rc rc.o && "
                 "x86_64-w64-mingw32-gcc -s -nostdlib -e start a.c rc.o a.a -o a.exe && "
                 "clang -target arm64-apple-macos11 -c m.c && "
                 "\"$(clang -print-prog-name=ld64.lld)\" -arch arm64 -platform_version macos 11 11 "
                 "-undefined dynamic_lookup m.o -o mac");
}

static void flip_byte(const char *path, size_t offset) {
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    bytes[offset < size ? offset : size + offset] ^= 1;
    assert_true(g_file_set_contents("flipped", bytes, (gssize)size, NULL));
}

static void assert_md5(const json_t *report, const char *name, const char *text) {
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    assert_string_equal(get_text(json_object_get(report, "hashes"), name), digest);
}

// The expected values are those of py-tlsh and of the ssdeep command.
static void fuzzy_hashes_are_the_reference_tools(void **state) {
    (void)state;
    assert_shell(0, "seq 3000 >long; seq 3100 >longer; seq 30 >short; seq 9 >tiny");
    json_auto_t *a = report_of("long", PROFILE_STANDARD, NULL),
                *b = report_of("longer", PROFILE_STANDARD, NULL);
    json_auto_t *c = report_of("short", PROFILE_STANDARD, NULL),
                *d = report_of("tiny", PROFILE_STANDARD, NULL);
    assert_value(a, "hashes/tlsh",
                 "'T18A52324BB4A925D29B06F47BF007903F422A6A26F7D73021772D72458B3B52F5EE8913'");
    assert_value(a, "hashes/ssdeep",
                 "'384:+YWv11iDCQIZYkmt6ptaG+7gbVzCI720BglDFl2ZeH8Ou8fieYtYFk:"
                 "FhmbZzmt6ptaG7bVzN72sCuYJu8qh'");
    assert_value(c, "hashes/tlsh",
                 "'T148A02288E802C0FB0200830A000AC3800C200308F28AC022C8200AC80F2F00082BA822'");
    assert_value(d, "hashes/tlsh", "null");
    assert_int_equal(tlsh_distance(get_text(json_object_get(a, "hashes"), "tlsh"),
                                   get_text(json_object_get(b, "hashes"), "tlsh")),
                     13);
    assert_string_equal(status_of(a, "format"), "unsupported");
}

static void windows_files_give_their_facts(void **state) {
    (void)state;
    json_auto_t *report = report_of("a.exe", PROFILE_FAST, NULL);
    assert_md5(report, "imphash", "ws2_32.wsastartup,ws2_32.wsasocketa,ws2_32.ord999");
    assert_value(report, "version_info", "{'CompanyName':'Example','FileVersion':'1.2'}");
    assert_value(report, "resources/0/type", "'version'");
    assert_value(report, "headers/subsystem", "'console'");
    assert_value(report, "findings", "[]");
    assert_string_equal(status_of(report, "overlay"), "not_detected");
    assert_string_equal(status_of(report, "signature"), "skipped_by_profile");
}

static void hardening_follows_the_flags(void **state) {
    (void)state;
    assert_shell(0,
                 "gcc -DVERSION=1 " TOOL " -no-pie -zexecstack -znorelro -fno-stack-protector "
                 "-fcf-protection=none -o soft && gcc -DVERSION=1 " TOOL " -O1 -D_FORTIFY_SOURCE=2 "
                 "-fstack-protector-all -znow -fcf-protection -Wl,-zibt,-zshstk -o hard");
    json_auto_t *soft = report_of("soft", PROFILE_FAST, NULL),
                *hard = report_of("hard", PROFILE_FAST, NULL);
    assert_value(
        soft, "hardening",
        "{'aslr':'no','nx':'no','canary':'no','relro':'no','fortify':'no','control_flow':'no'}");
    assert_value(hard, "hardening",
                 "{'aslr':'yes','nx':'yes','canary':'yes','relro':'yes','fortify':'yes','control_"
                 "flow':'yes'}");
}

static void authenticode_is_verified(void **state) {
    (void)state;
    assert_shell(0,
                 "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
                 "-out cert -addext crlDistributionPoints=URI:http://issuer.example.com/list.crl "
                 "-subj /CN=Example && osslsigncode sign -certs cert -key key -in a.exe "
                 "-out signed");
    json_auto_t *report = report_of("signed", PROFILE_STANDARD, NULL);
    assert_value(report, "signature/valid", "true");
    assert_value(report, "signature/signer", "'CN=Example'");
    assert_true(has_finding(report, "signature/self-signed"));
    assert_value(report, "overlay", "none");
    g_autofree char *indicators = json_dumps(json_object_get(report, "indicators"), 0);
    assert_false(indicators && strstr(indicators, "issuer"));
    flip_byte("signed", 0x410);
    json_auto_t *changed = report_of("flipped", PROFILE_STANDARD, NULL);
    assert_value(changed, "signature/digest_matches", "false");
    assert_value(changed, "findings/0/rule_id", "'signature/invalid'");
    flip_byte("signed", (size_t)-20);
    json_auto_t *forged = report_of("flipped", PROFILE_STANDARD, NULL);
    assert_value(forged, "signature/digest_matches", "true");
    assert_value(forged, "signature/valid", "false");
}

static void a_program_inside_the_signature_is_found(void **state) {
    (void)state;
    assert_shell(0, "cat signed a.exe >stuffed");
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents("stuffed", &bytes, &size, NULL));
    enum { CERTIFICATES_ENTRY = 168 };
    uint32_t *table = (uint32_t *)(bytes + *(uint32_t *)(bytes + 0x3c) + CERTIFICATES_ENTRY);
    table[1] = (uint32_t)size - table[0];
    assert_true(g_file_set_contents("stuffed", bytes, (gssize)size, NULL));
    json_auto_t *report = report_of("stuffed", PROFILE_STANDARD, NULL);
    assert_value(report, "signature/valid", "true");
    assert_true(has_finding(report, "structure/program-in-overlay"));
}

static void every_slice_of_a_universal_file_counts(void **state) {
    (void)state;
    assert_shell(
        0, "clang -target x86_64-apple-macos11 -c m.c -o intel.o && "
           "\"$(clang -print-prog-name=ld64.lld)\" -arch x86_64 -platform_version macos 11 11 "
           "-undefined dynamic_lookup -adhoc_codesign intel.o -o intel");
    flip_byte("intel", 3000);
    assert_shell(
        0, "lipo=$(clang -print-prog-name=llvm-lipo); $lipo -create mac intel -output both && "
           "$lipo -create mac flipped -output mixed && cat a.exe >>mixed");
    json_auto_t *both = report_of("both", PROFILE_STANDARD, NULL),
                *mixed = report_of("mixed", PROFILE_STANDARD, NULL);
    assert_value(both, "findings", "[]");
    assert_value(both, "signature/valid", "true");
    assert_value(mixed, "signature/valid", "false");
    assert_value(mixed, "findings/0/rule_id", "'structure/program-in-overlay'");
    assert_value(mixed, "findings/1/rule_id", "'signature/stale-ad-hoc'");
    assert_holds(get_text(json_array_get(json_object_get(mixed, "findings"), 1), "message"),
                 "in the x86_64 slice");
}

static void apple_pages_are_verified(void **state) {
    (void)state;
    json_auto_t *report = report_of("mac", PROFILE_STANDARD, NULL);
    assert_value(report, "signature/kind", "'ad_hoc'");
    assert_value(report, "signature/valid", "true");
    assert_md5(report, "symhash", "_puts,dyld_stub_binder");
    flip_byte("mac", 9000);
    json_auto_t *changed = report_of("flipped", PROFILE_STANDARD, NULL);
    assert_value(changed, "findings/0/evidence", "['the page at offset 8192 has changed']");
}

static void hidden_text_is_recovered_on_each_processor(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc -O2", "aarch64-linux-gnu-gcc -O1",
                                            "arm-linux-gnueabihf-gcc -O2",
                                            "i686-linux-gnu-gcc -O0"};
    put_file("hides.c",
             "#include \"fixture.h\"\nint main(int argc, char **argv) { decoded_string(*argv); "
             "stack_string(*argv); xor_string(*argv); }");
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        assert_shell(0, "%s -s -I " FIXTURES " hides.c -o hides", compilers[i]);
        json_auto_t *report = report_of("hides", PROFILE_DEEP, NULL);
        const json_t *strings = json_object_get(report, "recovered_strings");
        assert_value(find_by(strings, "method", "stack"), "text", "'open sesame'");
        assert_value(find_by(strings, "method", "xor"), "text", "'http://a.example/up'");
        assert_value(find_by(strings, "method", "decoded"), "text", "'meet at dawn'");
        assert_value(find_by(json_object_get(report, "indicators"), "kind", "url"), "value",
                     "'http://a.example/up'");
    }
}

static void strings_with_lengths_are_cut_apart(void **state) {
    (void)state;
    put_file("cut.c",
             "static const char all[] = \"/rustc/0/library/core/src/a.rsfirst wordsecond one\";\n"
             "struct { const char *at; long size; } parts[] = {{all + 30, 10}, {all + 40, 10}};\n"
             "int main() {}");
    assert_shell(0, "gcc cut.c -o cut");
    json_auto_t *report = report_of("cut", PROFILE_DEEP, NULL);
    assert_value(report, "toolchain/language", "'Rust'");
    assert_value(report, "recovered_strings/0/text", "'first word'");
    assert_value(report, "recovered_strings/1/text", "'second one'");
}

static void damage_is_never_taken_for_absence(void **state) {
    (void)state;
    assert_shell(0, "head -c 150 a.exe >stump");
    json_auto_t *report = report_of("stump", PROFILE_DEEP, NULL);
    assert_string_equal(status_of(report, "hashes"), "completed");
    assert_string_equal(status_of(report, "format"), "failed");
    static const char *const needy[] = {"packer",  "signature", "capabilities",
                                        "evasion", "crypto",    "decoded_strings"};
    for (size_t i = 0; i < G_N_ELEMENTS(needy); i++)
        assert_string_equal(status_of(report, needy[i]), "dependency_unavailable");
    // These have whole headers, and lack what the headers describe.
    assert_shell(0, "head -c 1100 a.exe >cut0; head -c 5000 soft >cut1; head -c 17000 mac >cut2");
    for (char name[] = "cut0"; name[3] < '3'; name[3]++) {
        json_auto_t *cut = report_of(name, PROFILE_DEEP, NULL);
        assert_string_equal(status_of(cut, "format"), "completed");
        assert_null(find_by(json_object_get(cut, "analyzers"), "status", "not_detected"));
    }
}

static void changed_headers_always_give_a_report(void **state) {
    (void)state;
    static const char *const paths[] = {"a.exe", "mac", "soft"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(Inspector) inspector = inspector_new(PROFILE_STANDARD, NULL, NULL, NULL);
    for (unsigned round = 0; round < 150; round++) {
        g_autofree char *bytes = NULL;
        size_t size;
        assert_true(g_file_get_contents(paths[round % 3], &bytes, &size, NULL));
        for (unsigned i = 0; i < 6; i++)
            bytes[g_rand_int_range(random, 4, 1000)] = (char)g_rand_int(random);
        assert_true(g_file_set_contents_full("changed", bytes, (gssize)size,
                                             G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        json_auto_t *report = inspect_path(inspector, "changed", NULL);
        assert_int_equal(json_array_size(json_object_get(report, "analyzers")), ANALYZER_COUNT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fuzzy_hashes_are_the_reference_tools),
        cmocka_unit_test(windows_files_give_their_facts),
        cmocka_unit_test(hardening_follows_the_flags),
        cmocka_unit_test(authenticode_is_verified),
        cmocka_unit_test(a_program_inside_the_signature_is_found),
        cmocka_unit_test(every_slice_of_a_universal_file_counts),
        cmocka_unit_test(apple_pages_are_verified),
        cmocka_unit_test(hidden_text_is_recovered_on_each_processor),
        cmocka_unit_test(strings_with_lengths_are_cut_apart),
        cmocka_unit_test(damage_is_never_taken_for_absence),
        cmocka_unit_test(changed_headers_always_give_a_report),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
