// The library's constants, macros and inline functions.
#define _GNU_SOURCE
#include "sample.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libintl.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

// shows: open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644)
// shows: lseek(fd, 0, SEEK_END)
// shows: = EINVAL;
// hides: __errno_location
SAMPLE long file_size(const char *path) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (fd < 0) {
        if (errno == ENOENT)
            errno = EINVAL;
        return -1;
    }
    long size = lseek(fd, 0, SEEK_END);
    close(fd);
    return size;
}

// A bit with no name leaves the whole a number.
// shows: O_RDONLY)
// shows: 0100000100
SAMPLE int odd_flags(const char *path) {
    return (open(path, O_RDONLY) >= 0) + (open(path, 0100000100, 0600) >= 0);
}

// shows at gcc: S_ISDIR(
// shows: signal(SIGINT, SIG_IGN)
SAMPLE int is_folder(const char *path) {
    struct stat info;
    signal(SIGINT, SIG_IGN);
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

// errno is read before the call that changes it.
// shows: saved_errno = errno;
SAMPLE int keeps_error(int fd) {
    int before = errno;
    close(fd);
    return before * 100 + errno;
}

// shows: isspace(
// shows: isupper(
// shows: isgraph(
// shows: ispunct(
// shows: tolower(
// hides: __ctype
SAMPLE int classify(const char *s) {
    int total = 0;
    for (; *s; s++) {
        unsigned char c = *s;
        if (isspace(c))
            total += putchar('_');
        else if (isupper(c))
            total += tolower(c);
        else if (ispunct(c))
            total *= 3;
        else if (!isgraph(c))
            total -= puts("?");
    }
    return total;
}

// glibc gives the class's bit, and not 1.
// shows: isdigit(
SAMPLE int class_bit(int c) {
    return isdigit(c);
}

// shows: return toupper(
SAMPLE int upper(int c) {
    return toupper(c);
}

// Two classes at once have no function.
// shows: __ctype_b_loc
SAMPLE int two_classes(int c) {
    return (*__ctype_b_loc())[c] & (_ISdigit | _ISblank);
}

// shows: assert(
// shows: "n != 7"
SAMPLE int checked(int n) {
    assert(n != 7);
    int m = printf("%d\n", n);
    assert(m > 1);
    return m + printf("%d\n", m);
}

// shows: va_list args,
// shows: va_start(args,
// shows at -O0: va_copy(
// shows at -O0: vprintf(
SAMPLE int twice(const char *format, ...) {
    va_list first, second;
    va_start(first, format);
    va_copy(second, first);
    int total = vprintf(format, first);
    total += vprintf(format, second);
    va_end(second);
    va_end(first);
    return total;
}

// shows: , int)
// shows: , double)
// shows: , char *)
SAMPLE double take(const char *kinds, va_list list) {
    double total = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'i')
            total += printf("%d ", va_arg(list, int));
        else if (*kinds == 'd')
            total += va_arg(list, double);
        else
            puts(va_arg(list, char *));
    }
    return total;
}

// shows: va_arg(args, long)
// hides: *(va_list *)
SAMPLE long add_all(int count, ...) {
    va_list list;
    va_start(list, count);
    long total = 0;
    while (count--)
        total = total * 3 + va_arg(list, long);
    va_end(list);
    return total;
}

// shows: va_arg(args, double)
// hides: *(va_list *)
SAMPLE int configure(int option, ...) {
    va_list list;
    va_start(list, option);
    int result = 0;
    if (option == 1)
        result = (int)va_arg(list, double);
    else if (va_arg(list, int), option == 2)
        result = puts(va_arg(list, char *));
    va_end(list);
    return result;
}

// shows: va_arg(args, double)
// hides: *(va_list *)
SAMPLE double mean(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    for (int i = 0; i < count; i++)
        total += va_arg(list, double);
    va_end(list);
    return total / count;
}

// shows: va_arg(args,
// hides: *(va_list *)
SAMPLE void put_all(const char *first, ...) {
    va_list list;
    size_t length = 0;
    va_start(list, first);
    for (const char *s = first; s; s = va_arg(list, const char *))
        length += strlen(s);
    va_end(list);
    printf("%zu\n", length);
    va_start(list, first);
    for (const char *s = first; s; s = va_arg(list, const char *))
        puts(s);
    va_end(list);
}

// Two words that no longer fit in registers both come from the stack.
SAMPLE long add_pairs(int count, ...) {
    va_list list;
    va_start(list, count);
    long total = 0;
    while (count--) {
        ldiv_t pair = va_arg(list, ldiv_t);
        total = total * 7 + pair.quot - pair.rem;
    }
    va_end(list);
    return total;
}

// shows: va_list args;
// shows: va_start(args,
SAMPLE double take_all(const char *kinds, ...) {
    va_list list;
    va_start(list, kinds);
    double total = take(kinds, list);
    va_end(list);
    return total;
}

// shows: snprintf(
// hides: _chk
SAMPLE int safe_checks(int n) {
    char buffer[32];
    snprintf(buffer, sizeof buffer, "%d", n);
    return printf("%s|\n", buffer);
}

// These checks can fail, so they stay.
// shows at -O2: __strcpy_chk(
// shows at gcc -O2: __printf_chk(1, format
SAMPLE int needed_checks(const char *format, const char *s) {
    char buffer[8];
    strcpy(buffer, s);
    return printf(format, buffer);
}

// shows: gettext("hello
// hides: dcgettext
SAMPLE int wrappers(const char *s) {
    return printf(gettext("hello %d\n"), atoi(s));
}

// atoi is not known to set errno.
// shows: strtol(
// shows at gcc -O2: case ENOENT:
SAMPLE int parse(const char *s, int error) {
    errno = error;
    long value = strtol(s, NULL, 10);
    switch (errno) {
    case EPERM: return puts("a");
    case ENOENT: return putchar('b');
    case ESRCH: return (int)value * 3;
    case EINTR:
    case EIO: return 9;
    case ENXIO: return printf("%ld", value);
    case ERANGE: return -1;
    default: return (int)value;
    }
}

// shows: fabs(
// hides: __builtin
SAMPLE double magnitude(double x) {
    return fabs(x) + 1;
}

// shows: ) * strlen(s
SAMPLE size_t lengths(const char *a, const char *b) {
    return strlen(a) * strlen(b);
}

// The length is taken before the store that changes it.
// shows: len = strlen(s);
SAMPLE size_t length_before(char *s) {
    size_t length = strlen(s);
    s[1] = 0;
    return length + strlen(s);
}

// shows: getc_unlocked(
// shows: putc_unlocked('[',
// shows: MB_CUR_MAX
// shows at -O0: EOF
// hides: flow(
SAMPLE int echo(FILE *in) {
    int count = MB_CUR_MAX;
    putc_unlocked('[', stdout);
    putc_unlocked(' ', stdout);
    for (int c; (c = getc_unlocked(in)) != EOF; count++)
        putc_unlocked(c, stdout);
    return count;
}

int main(void) {
    printf("%ld %d %d\n", add_all(8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L), configure(1, 2.5),
           configure(2, 0, "two") > 0);
    printf("%ld\n", add_pairs(4, (ldiv_t){1, 2}, (ldiv_t){9, 4}, (ldiv_t){5, 7}, (ldiv_t){70, 8}));
    printf("%g\n", mean(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.5));
    put_all("a", "b", "c", "d", "e", "f", "g", "h", NULL);
    char word[] = "word";
    SHOW(file_size("no/such/file"));
    SHOW(errno);
    SHOW(file_size("made"));
    SHOW(odd_flags("made"));
    SHOW(is_folder(".") * 2 + is_folder("made"));
    errno = 3;
    SHOW(keeps_error(-1));
    SHOW(classify("A b,\t\x01Z\xe9"));
    for (int c = -128; c < 256; c++)
        SHOW(class_bit(c) + upper(c) * 3 + two_classes(c));
    SHOW(upper(1000));
    for (int error = 0; error < 8; error++)
        SHOW(parse("12", error) + parse("99999999999999999999", 0));
    SHOW(echo(fmemopen("ech\xff", 4, "r")));
    SHOW(checked(3));
    SHOW(twice("%d %s %g\n", 1, "two", 3.5));
    SHOW(take_all("idsiiiiiddddddddds", 1, 2.5, "x", 2, 3, 4, 5, 6, 1., 2., 3., 4., 5., 6., 7., 8.,
                  9., "y"));
    SHOW(safe_checks(-5) + needed_checks("%s\n", "short") + wrappers("42"));
    SHOW(magnitude(-2.5));
    SHOW(lengths("ab", "cde"));
    SHOW(length_before(word));
}
