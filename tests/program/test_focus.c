// Discovery near a few functions, judged by discovery of the whole file.
#include "base/sorted.h"
#include "program/program.h"
#include "shell.h"

static bool is_open(const Program *program, const Function *function) {
    bool is_open = function->address_taken || function->exported;
    VEC_EACH (caller, function->callers)
        is_open |= program->functions.at[*caller].is_skipped;
    return is_open;
}

static void compare(const Program *whole, const Program *near, const Function *function) {
    const Function *twin = program_function_at(near, function->address);
    assert_non_null(twin);
    assert_false(twin->is_skipped);
    assert_int_equal(twin->size, function->size);
    assert_int_equal(twin->blocks.count, function->blocks.count);
    assert_int_equal(twin->no_return, function->no_return);
    assert_true(twin->callers.count == function->callers.count || is_open(near, twin));
    assert_true(twin->address_taken || !function->address_taken);
    VEC_EACH (index, function->callees) {
        const Function *callee = &whole->functions.at[*index];
        assert_int_equal(program_function_at(near, callee->address)->clobbers, callee->clobbers);
    }
    // Each string that it uses ends where it did.
    const Named *all = program_named(whole), *some = program_named(near);
    VEC_EACH (taken, all->taken[function - whole->functions.at]) {
        const char *text = image_string(whole->image, *taken);
        uint64_t end = text ? *taken + strlen(text) + 1 : 0;
        if (text && image_section(whole->image, *taken)->kind == SECTION_DATA &&
            SORTED_FIND(all->all, end))
            assert_non_null(SORTED_FIND(some->all, end));
    }
}

static void near_functions_are_found_as_in_the_whole(void **state) {
    (void)state;
    enum { SAMPLES = 6 };
    assert_shell(0, "printf %%s \"$(gcc -print-file-name=libcrypto.so)\"");
    Image *image = image_open(shell_out, NULL);
    assert_non_null(image);
    Program *whole = program_discover(image, 1);
    for (uint32_t i = 1; i <= SAMPLES; i++) {
        const Function *function = &whole->functions.at[whole->functions.count / (SAMPLES + 1) * i];
        uint64_t address = function->address;
        Program *near = program_discover_near(image, 1, &(Addresses){&address, 1, 1});
        compare(whole, near, function);
        uint32_t skipped = 0;
        VEC_EACH (other, near->functions)
            skipped += other->is_skipped;
        assert_true(skipped > near->functions.count / 3);
        program_free(near);
    }
    program_free(whole);
    image_close(image);
}

static void one_function_of_a_very_large_file(void **state) {
    (void)state;
    // A note within `huge` would be refused if that had been traced.
    static const char *const ways[] = {"-pie -fpie", "-no-pie -fno-pie"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        assert_shell(
            0,
            "gcc -O2 %s \"$TESTS/program/programs/focus.c\" -o large && "
            "printf '%%x comment Far.\\n' $((0x$(nm large | sed -n 's/ T huge//p') + 9)) >notes && "
            "nm large | sed -n 's/T wanted/name triple/p' >>notes && "
            "\"$ASSAY\" decompile large -f wanted --notes notes --verify",
            ways[i]);
        assert_holds(shell_out, "int triple(int a1)");
        assert_holds(shell_out, "\"the first words\"");
        assert_holds(shell_out, "agrees");
        // Only all of discovery can tell what a name from the notes means.
        assert_shell(0, "sed -i 1d notes && \"$ASSAY\" disasm large -f triple --notes notes");
        assert_holds(shell_out, "; stop");
        assert_shell(2, "\"$ASSAY\" decompile large -f want");
        assert_holds(shell_err, "did you mean 'wanted'");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_functions_are_found_as_in_the_whole),
        cmocka_unit_test(one_function_of_a_very_large_file),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
