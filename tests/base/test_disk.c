// Text as editors save it, files that are whole or absent, and temporary folders.
#include "base/disk.h"
#include "base/scratch.h"
#include "base/text.h"
#include "shell.h"

static void assert_reads(const char *saved, const char *expected) {
    assert_true(disk_write("text", saved, strlen(saved), 0666, NULL));
    g_autofree char *text = text_read("text", TEXT_LARGEST, NULL);
    assert_string_equal(text, expected);
}

static void assert_unread(const char *path, size_t most, const char *reason) {
    g_autoptr(GError) error = NULL;
    assert_null(text_read(path, most, &error));
    assert_holds(error->message, reason);
}

static void text_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    assert_reads("", "");
    assert_reads("\xef\xbb\xbf", "");
    assert_reads("\xef\xbb\xbfone\r\n\r\ntwo\r\n", "one\n\ntwo\n");
    assert_reads("one\r\rtwo\r", "one\n\ntwo\n");
    assert_reads("one\ntwo\r\nthree", "one\ntwo\nthree");
    assert_shell(0, "echo one | iconv -t UTF-16 >wide && truncate -s 3G huge");
    assert_unread("wide", TEXT_LARGEST, "wide: is binary or UTF-16");
    assert_unread("/dev/zero", TEXT_LARGEST, "is binary");
    assert_unread("huge", TEXT_LARGEST, "huge: is larger than 256 MiB");
    assert_unread("huge", TEXT_LARGEST_DATA, "is larger than 2048 MiB");
    assert_unread("/proc/self/smaps", 1024, "is larger than 1 KiB");
    assert_unread(".", TEXT_LARGEST, ".: Is a directory");
}

static void added_lines_follow_the_file(void **state) {
    (void)state;
    assert_shell(0, "printf '\\357\\273\\277one\\r\\ntwo' >notes");
    assert_true(text_add("notes", "last\n", false, NULL) &&
                text_add("notes", "first\n", true, NULL));
    assert_shell(0, "cat notes");
    assert_string_equal(shell_out, "\xef\xbb\xbf"
                                   "first\r\n\r\none\r\ntwo\r\nlast\r\n");
    assert_shell(0, "printf 'whole\\nhal' >journal");
    assert_true(disk_append("journal", "next\n", NULL));
    assert_shell(0, "cat journal");
    assert_string_equal(shell_out, "whole\nhal\nnext\n");
}

static void a_link_and_a_mode_stay(void **state) {
    (void)state;
    assert_shell(0, "mkdir own && echo old >own/real && chmod 660 own/real && ln -s real own/link");
    assert_true(disk_write("own/link", "new", 3, 0666, NULL));
    assert_shell(0, "ls -A own; stat -c %%a own/real; cat own/real; test -L own/link");
    assert_string_equal(shell_out, "link\nreal\n660\nnew");
    assert_false(disk_write("/dev/full", "new", 3, 0666, NULL));
}

static void only_abandoned_folders_are_reclaimed(void **state) {
    (void)state;
    g_auto(Scratch) used = {0}, next = {0};
    assert_shell(0, "mkdir place precious && touch precious/file");
    assert_true(scratch_open(&used, "place", NULL));
    int stem = (int)strlen(used.path) - 6;
    assert_shell(
        0, "p='%.*s'; mkdir -p \"$p\"killed/deep \"$p\"other && ln -s ../precious \"$p\"linked",
        stem, used.path);
    assert_true(scratch_open(&next, "place", NULL));
    assert_shell(0, "test -d '%s' && test -e precious/file", used.path);
    scratch_close(&used);
    scratch_close(&next);
    assert_shell(0, "ls place | cut -d- -f4");
    assert_string_equal(shell_out, "linked\nother\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_the_same_however_it_was_saved),
        cmocka_unit_test(added_lines_follow_the_file),
        cmocka_unit_test(a_link_and_a_mode_stay),
        cmocka_unit_test(only_abandoned_folders_are_reclaimed),
    };
    return cmocka_run_group_tests(tests, shell_enter, shell_leave);
}
