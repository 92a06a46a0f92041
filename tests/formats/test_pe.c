#include "formats.h"

#include "image/pe.h"

static const struct {
    const char *name, *triple;
    ImageMachine machine;
} targets[] = {{"x64", "x86_64", MACHINE_X86_64},
               {"x86", "i686", MACHINE_X86},
               {"arm64", "aarch64", MACHINE_ARM64}};

// Each folder gets other.dll, and sample.exe with its PDB, as Microsoft's tools would make them.
static const char build[] =
    "mkdir FOLDER && cd FOLDER && P=" PROGRAMS " && "
    "clang --target=TRIPLE-pc-windows-msvc -w -g -gcodeview -c $P/sample.c $P/other.c $P/runtime.c "
    "&& "
    "L='lld-link /nologo /nodefaultlib /safeseh:no /machine:FOLDER' && "
    "$L /dll /noentry other.o /export:other_function /export:other_number,DATA "
    "/export:unnamed_function,@9,NONAME /export:Pause=kernel32.Sleep && "
    "printf 'LIBRARY ws2_32\\nEXPORTS\\nORDINAL @111 NONAME' >ws2.def && "
    "printf 'LIBRARY late\\nEXPORTS\\nlate_function' >late.def && "
    "$L /def:ws2.def /out:ws2.lib && $L /def:late.def /out:late.lib && "
    "$L /entry:main /subsystem:console /debug /guard:cf,nolongjmp /delayload:late.dll "
    "/delayload:ws2_32.dll sample.o runtime.o other.lib ws2.lib late.lib && cp sample.exe "
    "../FOLDER.exe";

static int set_up(void **state) {
    int failed = shell_enter(state);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(GString) command = g_string_new(build);
        g_string_replace(command, "FOLDER", targets[i].name, 0);
        g_string_replace(command, "TRIPLE", targets[i].triple, 0);
        g_string_replace(
            command, "ORDINAL",
            targets[i].machine == MACHINE_X86 ? "_WSAGetLastError@0" : "WSAGetLastError", 0);
        assert_shell(0, "%s", command->str);
    }
    // Without dllimport, MinGW reaches the library's data by a pseudo-relocation.
    assert_shell(0,
                 "for w in x86_64 i686; do CC=$w-w64-mingw32-gcc; "
                 "$CC -shared " PROGRAMS "/other.c -o $w.dll && "
                 "$CC -g -U_WIN32 -c " PROGRAMS "/sample.c -o $w.o && $CC $w.o $w.dll -o $w.exe && "
                 "$w-w64-mingw32-strip $w.exe -o $w-stripped.exe || exit; done");
    return failed;
}

static Image *load_in(size_t target, const char *name) {
    g_autofree char *path = g_build_filename(targets[target].name, name, NULL);
    return load(path);
}

static void programs_and_objects_give_the_same_picture(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(Image) program = load_in(i, "sample.exe"), object = load_in(i, "sample.o");
        assert_int_equal(program->machine, targets[i].machine);
        assert_int_equal(program->kind, IMAGE_EXECUTABLE);
        assert_int_equal(program->entry, at(program, "main"));
        assert_int_equal(program->anchor, pe_file(program)->base);
        assert_false(program->fixed);
        check_sample(program);
        check_sample(object);
        check_thread_data(object);
        assert_true(is_constructor(object, at(object, "prepare")));
        check_code(program->path);
        check_code(object->path);
    }
}

static void imports_come_by_name_by_ordinal_and_late(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(Image) image = load_in(i, "sample.exe");
        assert_string_equal(symbol(image, "other_function")->library, "other.dll");
        assert_int_equal(symbol(image, "other_ordinal_9")->ordinal, 9);
        assert_true(has_slot(image, "WSAGetLastError") && has_slot(image, "late_function"));
        const PeFile *pe = pe_file(image);
        assert_int_equal(pe->imports.count, 5);
        assert_true(!pe->imports.at[2].delayed && pe->imports.at[3].delayed);
        assert_int_equal(image->libraries.count, 3);
        assert_int_equal(image_section(image, pe->base + pe->directories[PE_IMPORTS].rva)->kind,
                         SECTION_LOADER);
    }
}

static void exports_may_have_no_name_or_no_code(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autoptr(Image) image = load_in(i, "other.dll");
        assert_int_equal(image->kind, IMAGE_LIBRARY);
        assert_string_equal(image->soname, "other.dll");
        assert_int_equal(symbol(image, "ordinal_9")->kind, SYMBOL_FUNCTION);
        assert_int_equal(word(image, at(image, "other_number"), 4), 3);
        VEC_EACH (export, pe_file(image)->exports)
            assert_true(!export->forward == !(export->name && strstr(export->name, "Pause")));
        assert_shell(0, "$ASSAY decompile %s", image->path);
        assert_holds(shell_out, "int other_number = 3;");
    }
}

// The copies have no PDB beside them, so these names are the ones that the tables imply.
static void the_loader_s_tables_are_read(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_autofree char *path = g_strconcat(targets[i].name, ".exe", NULL);
        g_autoptr(Image) image = load(path), named = load_in(i, "sample.exe");
        assert_false(image->has_debug_data);
        assert_int_equal(word(image, at(image, "__security_cookie"), 4), 0x2b992ddf);
        assert_int_equal(target(image, at(image, "__guard_check_icall_fptr")),
                         at(named, "check_nothing"));
        assert_int_equal(at(image, "tls_callback_0"), at(named, "on_thread"));
        unsigned starts = 0;
        VEC_EACH (range, image->unwind)
            starts += range->address == at(named, "withdraw");
        assert_int_equal(starts, image->machine == MACHINE_X86 ? 1 : 2);
        uint64_t data =
            target(image, target(image, image->thread_pointer + 11 * image->pointer_size));
        assert_int_equal(image_section(image, data)->kind, SECTION_THREAD);
        assert_true(image_section(image, at(image, "_tls_index"))->constant);
    }
}

static void mingw_s_own_tables_are_found_without_symbols(void **state) {
    (void)state;
    for (const char *const *w = (const char *[]){"x86_64", "i686", NULL}; *w; w++) {
        g_autofree char *path = g_strconcat(*w, ".exe", NULL);
        g_autofree char *bare = g_strconcat(*w, "-stripped.exe", NULL);
        g_autoptr(Image) image = load(path), stripped = load(bare);
        check_sample(image);
        assert_true(is_constructor(stripped, at(image, "prepare")));
        assert_shell(0, "$ASSAY decompile %s -f 0x%zx", bare, at(image, "prepare"));
        assert_holds(shell_out, "other_number");
        check_debug_data(path);
    }
}

static void a_pdb_must_match(void **state) {
    (void)state;
    check_debug_data("x64/sample.exe");
    check_debug_data("x86/sample.exe");
    check_debug_data("arm64/sample.exe");
    assert_shell(3, "mkdir mixed && cp x64/sample.exe x86/sample.pdb mixed && "
                    "$ASSAY functions mixed/sample.exe");
    assert_holds(shell_err, "of another build");
    assert_null(strstr(shell_out, "withdraw"));
}

static void win32_constants_are_named(void **state) {
    (void)state;
    assert_shell(
        0, "printf '#include <windows.h>\\nvoid *f(void) { return GetLastError() == 5 ? 0 : "
           "VirtualAlloc(0, 99, 0x3000, 0x40); }' >api.c && "
           "i686-w64-mingw32-gcc -DWIN32_LEAN_AND_MEAN -O1 -c api.c && $ASSAY decompile api.o");
    assert_holds(shell_out,
                 "VirtualAlloc(NULL, 99, MEM_COMMIT | MEM_RESERVE, PAGE_EXECUTE_READWRITE)");
    assert_holds(shell_out, "ERROR_ACCESS_DENIED");
    assert_holds(shell_out, "__attribute__((stdcall))");
}

static void put(char *bytes, size_t offset, uint32_t value, size_t size) {
    memcpy(bytes + offset, &value, size);
}

static void a_damaged_table_costs_only_itself(void **state) {
    (void)state;
    static const struct {
        PeDirectoryKind kind;
        const char *problem;
    } cases[] = {{PE_IMPORTS, "of imports"},      {PE_DELAY_IMPORTS, "delayed imports"},
                 {PE_RELOCATIONS, "relocations"}, {PE_TLS, "thread-local"},
                 {PE_EXCEPTIONS, ".pdata"},       {PE_LOAD_CONFIG, "load configuration"},
                 {PE_DEBUG, "debug directory"},   {PE_EXPORTS, "exports"}};
    g_autoptr(Image) sound = load("x64.exe");
    size_t size;
    const void *bytes = g_bytes_get_data(image_file(sound), &size);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *copy = g_memdup2(bytes, size);
        put(copy, pe_file(sound)->directories_offset + 8 * cases[i].kind, 0x7fff0000, 4);
        g_autoptr(Image) image = image_parse("damaged", copy, size, NULL);
        assert_int_equal(image->problems.count, 1);
        assert_holds(image->problems.at[0], cases[i].problem);
        assert_int_equal(image->entry, sound->entry);
        assert_true(has_slot(image, i ? "other_function" : "late_function"));
    }
    damage_often("x64.exe", 300);
    damage_often("x86/other.dll", 300);
    damage_often("arm64/sample.o", 300);
}

// lld lists no parts, so the list takes the place of the PDB's name.
static void constants_may_share_the_code_s_section(void **state) {
    (void)state;
    assert_shell(0, "lld-link /nodefaultlib /dll /noentry /debug /merge:.rdata=.text "
                    "/merge:.data=.text x64/other.o /export:other_function "
                    "/export:other_number,DATA /out:merged.dll");
    g_autoptr(Image) merged = load("merged.dll");
    const PeFile *pe = pe_file(merged);
    uint64_t number = at(merged, "other_number");
    assert_int_equal(image_section(merged, number)->kind, SECTION_CODE);

    size_t size;
    const void *bytes = g_bytes_get_data(image_file(merged), &size);
    g_autofree char *copy = g_memdup2(bytes, size);
    size_t shift = pe->sections.at[0].rva - pe->sections.at[0].offset;
    size_t entry = pe->directories[PE_DEBUG].rva - shift;
    uint32_t list;
    memcpy(&list, copy + entry + 24, sizeof list);
    put(copy, entry + 12, 13, 4);
    put(copy, entry + 16, 20, 4);
    put(copy, list + 4, number - pe->base, 4);
    put(copy, list + 8, 4, 4);
    memcpy(copy + list + 12, ".rdata", sizeof ".rdata");
    g_autoptr(Image) listed = image_parse("listed", copy, size, NULL);
    assert_int_equal(image_section(listed, number)->kind, SECTION_DATA);
    assert_int_equal(image_section(listed, at(listed, "other_function"))->kind, SECTION_CODE);
}

static void oddities_load(void **state) {
    (void)state;
    assert_shell(0, "cat x64.exe x86.exe >overlay.exe && { echo EXPORTS; seq -f "
                    "'name_%%g=other_function' 30000; } >many.def && "
                    "lld-link /nodefaultlib /dll /noentry /def:many.def x64/other.o /out:many.dll");
    g_autoptr(Image) overlay = load("overlay.exe"), many = load("many.dll");
    assert_true(has_slot(overlay, "other_function"));
    assert_int_equal(at(many, "name_30000"), at(many, "name_1"));

    size_t size;
    const void *bytes = g_bytes_get_data(image_file(overlay), &size);
    g_autofree char *copy = g_memdup2(bytes, size);
    put(copy, pe_file(overlay)->signature_offset + 4, 0x5064, 2);
    g_autoptr(Image) other = image_parse("other", copy, size, NULL);
    assert_int_equal(other->machine, MACHINE_OTHER);
    assert_string_equal(other->machine_name, "RISC-V");
    assert_true(has_slot(other, "other_function"));
    put(copy, pe_file(overlay)->signature_offset + 6, 0, 2);
    g_autoptr(Image) flat = image_parse("flat", copy, size, NULL);
    assert_int_equal(image_section(flat, flat->entry)->kind, SECTION_CODE);
}

static void microsoft_s_handlers_and_vtables_are_found(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        assert_shell(
            0,
            "clang --target=%s-pc-windows-msvc -O1 -fexceptions -c " PROGRAMS
            "/handlers.cpp && lld-link /nodefaultlib /dll /noentry /force /safeseh:no /opt:noref "
            "handlers.o; $ASSAY disasm handlers.dll | grep '^  ;'",
            targets[i].triple);
        assert_holds(shell_out, "catch (Fault) at ");
        assert_holds(shell_out, "catch (int) at ");
        assert_holds(shell_out, "__except (fn_");
        assert_shell(0,
                     "$ASSAY decompile handlers.o -f catching -o out.c && clang "
                     "--target=%s-w64-windows-gnu -c out.c && llvm-nm out.o",
                     targets[i].triple);
        assert_holds(shell_out, "T ?catching@@YAHXZ");
        assert_holds(shell_out, "U ?risky@@YAXXZ");
        if (targets[i].machine != MACHINE_ARM64)
            assert_shell(0,
                         "%s-w64-mingw32-gcc -c out.c && llvm-nm out.o | grep -F 'U ?risky@@YAXXZ'",
                         targets[i].triple);
        g_autoptr(Image) image = load("handlers.dll");
        assert_int_equal(symbol(image, "??_7Fault@@6B@")->size, 2 * image->pointer_size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_and_objects_give_the_same_picture),
        cmocka_unit_test(imports_come_by_name_by_ordinal_and_late),
        cmocka_unit_test(exports_may_have_no_name_or_no_code),
        cmocka_unit_test(the_loader_s_tables_are_read),
        cmocka_unit_test(mingw_s_own_tables_are_found_without_symbols),
        cmocka_unit_test(a_pdb_must_match),
        cmocka_unit_test(win32_constants_are_named),
        cmocka_unit_test(a_damaged_table_costs_only_itself),
        cmocka_unit_test(constants_may_share_the_code_s_section),
        cmocka_unit_test(oddities_load),
        cmocka_unit_test(microsoft_s_handlers_and_vtables_are_found),
    };
    return cmocka_run_group_tests(tests, set_up, shell_leave);
}
