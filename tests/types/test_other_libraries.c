// The declarations of data/ for the targets that this machine does not run, checked against each
// target's headers. Our types do not keep long apart from int, so the check is that clang lowers
// both declarations of a function to the same signature, and gives structs the same layout.
#include "shell.h"
#include "types/library.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *triple, *flags, *headers;
    TypeModel model;
} Target;

static const char glibc[] =
    "argp.h arpa/inet.h assert.h ctype.h dirent.h dlfcn.h err.h errno.h error.h execinfo.h fcntl.h "
    "fenv.h fnmatch.h fts.h ftw.h getopt.h glob.h grp.h iconv.h ifaddrs.h inttypes.h langinfo.h "
    "libintl.h link.h locale.h malloc.h math.h mntent.h net/if.h netdb.h obstack.h poll.h "
    "pthread.h pty.h pwd.h regex.h sched.h search.h semaphore.h setjmp.h shadow.h signal.h spawn.h "
    "stdio.h stdlib.h string.h sys/epoll.h sys/file.h sys/ioctl.h sys/mman.h sys/mount.h sys/msg.h "
    "sys/resource.h sys/sem.h sys/sendfile.h sys/shm.h sys/socket.h sys/stat.h sys/statfs.h "
    "sys/statvfs.h sys/sysinfo.h sys/sysmacros.h sys/time.h sys/times.h sys/uio.h sys/utsname.h "
    "sys/wait.h sys/xattr.h syslog.h termios.h time.h uchar.h ucontext.h unistd.h utime.h utmp.h "
    "utmpx.h wchar.h wctype.h";

static const char mingw[] =
    "winsock2.h ws2tcpip.h windows.h winternl.h tlhelp32.h shellapi.h shlobj.h shlwapi.h sddl.h "
    "ole2.h wininet.h wincrypt.h bcrypt.h psapi.h iphlpapi.h mmsystem.h assert.h conio.h ctype.h "
    "direct.h errno.h fenv.h float.h inttypes.h io.h locale.h malloc.h math.h process.h signal.h "
    "stdio.h stdlib.h string.h sys/stat.h sys/utime.h time.h wchar.h wctype.h";

#define GLIBC(triple, ...)                                                                         \
    { triple, "-D_GNU_SOURCE -isystem /usr/" triple "/include", glibc, __VA_ARGS__ }
// Without its intrinsics, windows.h is read in half the time.
#define MINGW(triple, ...)                                                                         \
    {                                                                                              \
        triple,                                                                                    \
            "-DNO_STRICT -DWIN32_LEAN_AND_MEAN -D__X86INTRIN_H -D__USE_MINGW_ANSI_STDIO=0 "        \
            "-D_WIN32_WINNT=0xa00",                                                                \
            mingw, __VA_ARGS__                                                                     \
    }

static const Target targets[] = {
    GLIBC("i686-linux-gnu", {4, 4, 12, 4, 4, true, .va_list_size = 4}),
    GLIBC("arm-linux-gnueabihf", {4, 4, 8, 4, 8, false, .va_list_size = 4}),
    GLIBC("aarch64-linux-gnu", {8, 8, 16, 4, 8, false, 32, .has_quad = true}),
    MINGW("i686-w64-mingw32", {4, 4, 12, 2, 8, true, 4, .is_windows = true}),
    MINGW("x86_64-w64-mingw32", {8, 4, 16, 2, 8, true, 8, .is_windows = true}),
    {"arm64-apple-macos11", NULL, NULL, {8, 8, 8, 4, 8, true, 8, .is_apple = true}},
};

// These differ on purpose: the headers wrap msvcrt's function or know only its form, pass a struct
// of one word, or lose a callback's type with NO_STRICT.
static const char *const unchecked[] = {
    "wcstok",          "swprintf", "vswprintf",         "inet_ntoa",         "CallWindowProcA",
    "CallWindowProcW", "SetTimer", "SetWindowsHookExA", "SetWindowsHookExW", NULL};

static const char *const unchecked_types[] = {"__jmp_buf_tag", NULL};

static void check_layout(GString *out, GHashTable *seen, const Type *type) {
    if (!g_hash_table_add(seen, (void *)type) || type->header ||
        (type->tag && g_strv_contains(unchecked_types, type->tag)))
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    type_print(name, type, NULL);
    if (type->size && (type->named || type->kind == TYPE_STRUCT))
        g_string_append_printf(out, "_Static_assert(sizeof(%s) == %" PRIu64 ", \"\");\n", name->str,
                               type->size);
    for (uint64_t i = 0; type->fields && i < type->count; i++) {
        const TypeField *field = &type->fields[i];
        if (type->kind == TYPE_STRUCT)
            g_string_append_printf(
                out, "_Static_assert(__builtin_offsetof(%s, %s) == %" PRIu64 ", \"\");\n",
                name->str, field->name, field->offset);
        check_layout(out, seen, field->type);
    }
    if (type->target)
        check_layout(out, seen, type->target);
}

// A SPAN of bytes on an opaque struct must cover it.
static void check_spans(GString *out, const LibraryEntry *entry) {
    for (uint64_t i = 0; i < entry->type->count; i++) {
        const Type *target = entry->type->fields[i].type->target;
        const LibraryReach *reach = &entry->reaches[i];
        if (reach->kind != REACH_BYTES || reach->factor_count || target->kind != TYPE_STRUCT ||
            target->fields)
            continue;
        g_string_append(out, "_Static_assert(sizeof(");
        type_print(out, target, NULL);
        g_string_append_printf(out, ") <= %u, \"\");\n", reach->bytes);
    }
}

// The words that stand before a parenthesis.
static GHashTable *declared_names(const char *text) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *at = text; (at = strchr(at + 1, '('));) {
        const char *end = at - (at[-1] == ' '), *start = end;
        while (g_ascii_isalnum(start[-1]) || start[-1] == '_')
            start--;
        g_hash_table_add(names, g_strndup(start, end - start));
    }
    return names;
}

// Splits `declare RESULT @NAME(PARAMETER, ...)` into the result and the parameters.
static GPtrArray *split_signature(const char *module, const char *side, const char *name) {
    g_autofree char *label = g_strdup_printf("@%s_%s(", side, name);
    const char *at = strstr(module, label), *start = at;
    assert_non_null(at);
    while (start[-1] != '\n')
        start--;
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(parts, g_strndup(start, at - start - 1));
    start = at += strlen(label);
    for (int depth = 1; depth; at++) {
        depth += (*at == '(') - (*at == ')');
        if (!depth || (depth == 1 && *at == ',')) {
            g_ptr_array_add(parts, g_strndup(start, at - start));
            start = at + 1;
        }
    }
    return parts;
}

// Our `void *` may stand for any pointer, and for Arm's va_list, which is a struct of one.
static bool agree(const char *ours, const char *theirs) {
    size_t before = strlen(ours) - strlen("i8*");
    return g_str_equal(ours, theirs) ||
           (g_str_equal(ours, " i8*") && g_str_equal(theirs, " [1 x i32]")) ||
           (g_str_has_suffix(ours, "i8*") && g_str_has_suffix(theirs, "*") &&
            strncmp(ours, theirs, before) == 0 && !strstr(theirs + before, "stdcall"));
}

static void compare_signatures(const Target *target, const GPtrArray *names) {
    g_autoptr(GString) faults = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GPtrArray) ours = split_signature(shell_out, "ours", names->pdata[i]);
        g_autoptr(GPtrArray) theirs = split_signature(shell_out, "theirs", names->pdata[i]);
        for (guint j = 0; j < MIN(ours->len, theirs->len); j++)
            if (ours->len != theirs->len || !agree(ours->pdata[j], theirs->pdata[j]))
                g_string_append_printf(faults, "%s: %s is %s\n", (char *)names->pdata[i],
                                       (char *)ours->pdata[j], (char *)theirs->pdata[j]);
    }
    if (faults->len) {
        fputs(faults->str, stderr);
        fail_msg("declarations for %s differ from its headers", target->triple);
    }
}

static bool is_complex(const Type *function) {
    const char *tag = function->count ? function->fields[0].type->tag : NULL;
    tag = tag ? tag : function->target->tag;
    return tag && g_str_has_prefix(tag, "complex_");
}

static void match_the_headers(void **state) {
    const Target *target = *state;
    TypeTable *table = type_table_new(target->model);
    g_autoptr(GString) out = g_string_new(NULL), uses = g_string_new(NULL);
    g_auto(GStrv) headers = g_strsplit(target->headers, " ", -1);
    for (char **header = headers; *header; header++)
        type_print_include(out, *header);
    assert_true(g_file_set_contents("headers.c", out->str, -1, NULL));
    assert_shell(0, "clang --target=%s %s -w -E -P headers.c", target->triple, target->flags);
    g_autoptr(GHashTable) declared = declared_names(shell_out), seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < library_count(table); i++) {
        const LibraryEntry *entry = library_find(table, library_name(table, i));
        const char *name = entry->name;
        if (entry->type->kind != TYPE_FUNCTION || !g_hash_table_contains(declared, name) ||
            g_strv_contains(unchecked, name) || is_complex(entry->type))
            continue;
        g_ptr_array_add(names, (char *)name);
        g_string_append_printf(out, "#undef %s\n__typeof__(%s) theirs_%s;\n", name, name, name);
        g_autofree char *ours = g_strconcat("ours_", name, NULL);
        type_print_import(out, entry->type, ours);
        g_string_append(out, ";\n");
        g_string_append_printf(uses, "theirs_%s, %s,\n", name, ours);
        check_layout(out, seen, entry->type);
        check_spans(out, entry);
    }
    g_string_append_printf(out, "void *uses[] = {%s};\n", uses->str);
    assert_true(g_file_set_contents("both.c", out->str, -1, NULL));
    assert_shell(
        0,
        "clang --target=%s %s -w -ferror-limit=0 -fno-caret-diagnostics -S -emit-llvm both.c && "
        "sed -nE "
        "'s/ (noundef|signext|zeroext|dso_local|dllimport)//g; s/\"\\\\01_([^@]*)@[0-9]+\"/"
        "\\1/; /^declare/p' both.ll | sed '1i\\\\'",
        target->triple, target->flags);
    assert_true(names->len > 1000);
    compare_signatures(target, names);
    type_table_free(table);
}

// As a decompiled file declares them: with our own types, and no system header.
static void compile_alone(void **state) {
    (void)state;
    for (const Target *target = targets; target < targets + G_N_ELEMENTS(targets); target++) {
        TypeTable *table = type_table_new(target->model);
        g_autoptr(GString) out = g_string_new(NULL), declarations = g_string_new(NULL);
        g_autoptr(GPtrArray) types = g_ptr_array_new();
        for (uint32_t i = 0; i < library_count(table); i++) {
            const LibraryEntry *entry = library_find(table, library_name(table, i));
            assert_string_equal(entry->name, library_name(table, i));
            g_ptr_array_add(types, (void *)entry->type);
            g_string_append(declarations, "extern ");
            type_print_import(declarations, entry->type, entry->name);
            g_string_append(declarations, ";\n");
        }
        type_print_definitions(out, (const Type *const *)types->pdata, types->len);
        g_string_append(out, declarations->str);
        assert_true(g_file_set_contents("alone.c", out->str, -1, NULL));
        assert_shell(0,
                     "clang --target=%s -ffreestanding -nostdlibinc -Werror=visibility "
                     "-fsyntax-only alone.c",
                     target->triple);
        type_table_free(table);
    }
}

static void each_target_has_its_own(void **state) {
    (void)state;
    TypeTable *windows = type_table_new(targets[3].model),
              *apple = type_table_new(targets[5].model);
    assert_true(library_find(windows, "CreateFileW")->type->call.pops);
    assert_false(library_find(windows, "wsprintfA")->type->call.pops);
    assert_int_equal(library_find(windows, "FindNextFileA")->reaches[1].bytes, 320);
    assert_int_equal(library_find(windows, "FindNextFileW")->reaches[1].bytes, 592);
    assert_true(library_find(windows, "?_Xlength_error@std@@YAXPBD@Z")->no_return);
    assert_null(library_find(windows, "?free@@YAXH@Z"));
    assert_null(library_find(windows, "fork"));
    assert_null(library_find(apple, "CreateFileW"));
    assert_int_equal(library_find(apple, "stat$INODE64")->reaches[1].bytes, 144);
    assert_int_equal(library_find(apple, "sigaction")->reaches[1].bytes, 16);
    const Type *types[4];
    assert_int_equal(format_arguments(windows, FORMAT_PRINTF, "%I64d %Iu %ws %hS", types, 4), 4);
    assert_true(types[0]->size == 8 && types[1]->size == 4);
    assert_true(types[2]->target->size == 2 && types[3]->target->size == 1);
    type_table_free(windows);
    type_table_free(apple);
}

#define HEADERS(index)                                                                             \
    { targets[index].triple, match_the_headers, NULL, NULL, (void *)&targets[index] }

static void *folder;

static int enter(void **state) {
    (void)state;
    return shell_enter(&folder);
}

static int leave(void **state) {
    (void)state;
    return shell_leave(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        HEADERS(0),
        HEADERS(1),
        HEADERS(2),
        HEADERS(3),
        HEADERS(4),
        cmocka_unit_test(compile_alone),
        cmocka_unit_test(each_target_has_its_own),
    };
    return cmocka_run_group_tests(tests, enter, leave);
}
