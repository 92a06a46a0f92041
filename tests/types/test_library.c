// The declarations of data/, checked by a compiler against the system's headers.
#include "shell.h"
#include "types/library.h"

#include <inttypes.h>

static const char headers[] =
    "argp.h arpa/inet.h assert.h complex.h ctype.h dirent.h dlfcn.h err.h errno.h error.h "
    "execinfo.h fcntl.h fenv.h fnmatch.h fts.h ftw.h getopt.h glob.h gnu/libc-version.h grp.h "
    "iconv.h ifaddrs.h inttypes.h langinfo.h libintl.h link.h locale.h malloc.h math.h mntent.h "
    "net/if.h netdb.h obstack.h poll.h pthread.h pty.h pwd.h regex.h sched.h search.h semaphore.h "
    "setjmp.h shadow.h signal.h spawn.h stddef.h stdio.h stdio_ext.h stdlib.h string.h strings.h "
    "sys/auxv.h sys/epoll.h sys/eventfd.h sys/file.h sys/inotify.h sys/ioctl.h sys/klog.h "
    "sys/mman.h sys/mount.h sys/msg.h sys/personality.h sys/prctl.h sys/ptrace.h sys/random.h "
    "sys/resource.h sys/sem.h sys/sendfile.h sys/shm.h sys/signalfd.h sys/single_threaded.h "
    "sys/socket.h sys/stat.h sys/statfs.h sys/statvfs.h sys/sysinfo.h sys/sysmacros.h sys/time.h "
    "sys/timerfd.h sys/times.h sys/uio.h sys/utsname.h sys/wait.h sys/xattr.h syslog.h termios.h "
    "threads.h time.h uchar.h ucontext.h unistd.h utime.h utmp.h utmpx.h wchar.h wctype.h libgen.h";

// These differ from the headers in ways that a call does not show, or are missing from some.
static const char *const unchecked[] = {
    "lldiv", "imaxdiv", "fegetenv", "feholdexcept",          "fesetenv", "feupdateenv",
    "gets",  "strlcpy", "strlcat",  "__pthread_unwind_next", NULL};

static TypeTable *table;

static const LibraryEntry *find(const char *name) {
    const LibraryEntry *entry = library_find(table, name);
    if (!entry)
        fail_msg("%s is missing", name);
    return entry;
}

static bool takes_complex(const Type *type) {
    const char *tag = type->kind == TYPE_FUNCTION && type->count ? type->fields[0].type->tag : NULL;
    return tag && g_str_has_prefix(tag, "complex_");
}

static void check_layout(GString *out, GHashTable *seen, const Type *type);

static void check_struct(GString *out, GHashTable *seen, const Type *type) {
    g_autoptr(GString) spelling = g_string_new(NULL);
    type_print(spelling, type, NULL);
    const char *name = spelling->str;
    g_string_append_printf(
        out, "_Static_assert(sizeof(%s) == %" PRIu64 " && _Alignof(%s) == %u, \"%s\");\n", name,
        type->size, name, type->align, name);
    for (const TypeField *field = type->fields; field != type->fields + type->count; field++) {
        if (strcmp(type->tag, "__jmp_buf_tag") != 0)
            g_string_append_printf(out,
                                   "_Static_assert(offsetof(%s, %s) == %" PRIu64
                                   " && sizeof ((%s *)0)->%s == %" PRIu64 ", \"%s\");\n",
                                   name, field->name, field->offset, name, field->name,
                                   field->type->size, field->name);
        check_layout(out, seen, field->type);
    }
}

static void check_layout(GString *out, GHashTable *seen, const Type *type) {
    if (type->header || !g_hash_table_add(seen, (void *)type))
        return;
    if (type->kind == TYPE_STRUCT && type->fields) {
        check_struct(out, seen, type);
    } else if (type->named && type->kind != TYPE_STRUCT) {
        g_string_append_printf(out, "_Static_assert(__builtin_types_compatible_p(%s, ",
                               type->alias);
        type_print(out, type->named, NULL);
        g_string_append_printf(out, "), \"%s\");\n", type->alias);
    } else if (type->target) {
        check_layout(out, seen, type->target);
        for (uint64_t i = 0; type->kind == TYPE_FUNCTION && i < type->count; i++)
            check_layout(out, seen, type->fields[i].type);
    }
}

// A SPAN of bytes on an opaque struct must be its size.
static void check_spans(GString *out, const LibraryEntry *entry) {
    for (uint64_t i = 0; entry->type->kind == TYPE_FUNCTION && i < entry->type->count; i++) {
        const Type *target = entry->type->fields[i].type->target;
        const LibraryReach *reach = &entry->reaches[i];
        if (reach->kind != REACH_BYTES || reach->factor_count || target->kind != TYPE_STRUCT ||
            target->fields)
            continue;
        g_string_append(out, "_Static_assert(sizeof(");
        type_print(out, target, NULL);
        g_string_append_printf(out, ") == %u, \"%s\");\n", reach->bytes, entry->name);
    }
}

// A second declaration must agree with the first. Names with no leading underscore must have one.
static void matches_the_system_headers(void **state) {
    (void)state;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) names = g_strsplit(headers, " ", -1);
    for (char **name = names; *name; name++)
        type_print_include(out, *name);
    for (uint32_t i = 0; i < library_count(table); i++) {
        const LibraryEntry *entry = find(library_name(table, i));
        const char *name = entry->name;
        if (g_strv_contains(unchecked, name) || takes_complex(entry->type) ||
            (entry->type->target && entry->type->target->tag && *name == '_'))
            continue;
        g_string_append_printf(out, "#undef %s\n", name);
        if (*name != '_')
            g_string_append_printf(out, "typedef __typeof__(%s) *declared_%u;\n", name, i);
        g_string_append(out, "extern ");
        type_print_import(out, entry->type, name);
        g_string_append(out, ";\n");
        check_layout(out, seen, entry->type);
        check_spans(out, entry);
    }
    assert_true(g_file_set_contents("system.c", out->str, -1, NULL));
    assert_shell(0, "gcc -D_GNU_SOURCE -O1 -D_FORTIFY_SOURCE=2 -w -fsyntax-only system.c");
}

// As a decompiled file declares them: with our own types, and no system header.
static void declarations_compile_alone(void **state) {
    (void)state;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (uint32_t i = 0; i < library_count(table); i++)
        g_ptr_array_add(types, (void *)find(library_name(table, i))->type);
    type_print_definitions(out, (const Type *const *)types->pdata, types->len);
    for (uint32_t i = 0; i < library_count(table); i++) {
        g_string_append(out, "extern ");
        type_print_import(out, find(library_name(table, i))->type, library_name(table, i));
        g_string_append(out, ";\n");
    }
    assert_true(g_file_set_contents("alone.c", out->str, -1, NULL));
    assert_shell(0, "gcc -fsyntax-only alone.c && clang -Werror=visibility -fsyntax-only alone.c");
}

static void each_name_is_declared_once(void **state) {
    (void)state;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < library_count(table); i++) {
        assert_string_equal(find(library_name(table, i))->name, library_name(table, i));
        if (!g_hash_table_add(names, (void *)library_name(table, i)))
            fail_msg("%s is declared twice", library_name(table, i));
    }
    assert_true(library_count(table) >= 1200);
    assert_null(library_find(table, "no_such_function"));
}

static void marks_give_reach_and_format(void **state) {
    (void)state;
    const LibraryEntry *entry = find("fread");
    assert_int_equal(entry->reaches[0].kind, REACH_BYTES);
    assert_int_equal(entry->reaches[0].factor_count, 2);
    assert_int_equal(entry->reaches[3].kind, REACH_UNKNOWN);
    assert_int_equal(find("stat")->reaches[1].bytes, 144);
    assert_int_equal(find("vprintf")->reaches[1].bytes, 24);
    assert_int_equal(find("pipe")->reaches[0].bytes, 8);
    assert_int_equal(find("getopt_long")->reaches[3].kind, REACH_UNKNOWN);
    assert_true(find("strtol")->reaches[0].returned);
    assert_false(find("strlen")->reaches[0].returned);
    assert_int_equal(find("__fprintf_chk")->format_index, 2);
    assert_int_equal(find("__isoc99_sscanf")->format, FORMAT_SCANF);
    assert_true(find("exit")->no_return);
    assert_true(find("_setjmp")->returns_twice);
}

int main(void) {
    table = type_table_new((TypeModel){8, 8, 16, 4, 8, true, .va_list_size = 24});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_name_is_declared_once),
        cmocka_unit_test(matches_the_system_headers),
        cmocka_unit_test(declarations_compile_alone),
        cmocka_unit_test(marks_give_reach_and_format),
    };
    int failed = cmocka_run_group_tests(tests, shell_enter, shell_leave);
    type_table_free(table);
    return failed;
}
