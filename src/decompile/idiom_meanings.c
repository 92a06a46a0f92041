// The tables behind idiom_meanings.h. Values come from the system's headers, apart from those that
// differ between Linux's processors. A name that is wrong for a file would change no
// behaviour, since the C defines each that it uses.
#include "decompile/idiom_meanings.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <langinfo.h>
#include <locale.h>
#include <netinet/in.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <syslog.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

// clang-format off
#define NAME(constant) {#constant, constant, 0, false}
#define OF(constant, field) {#constant, constant, field, false}

const Meaning idiom_characters = {.style = C_CHARACTER}, idiom_modes = {.style = C_OCTAL};
const Meaning idiom_errors = MEANING(false, C_ANY_BASE,
    NAME(EPERM), NAME(ENOENT), NAME(ESRCH), NAME(EINTR), NAME(EIO), NAME(ENXIO), NAME(E2BIG),
    NAME(ENOEXEC), NAME(EBADF), NAME(ECHILD), NAME(EAGAIN), NAME(ENOMEM), NAME(EACCES),
    NAME(EFAULT), NAME(ENOTBLK), NAME(EBUSY), NAME(EEXIST), NAME(EXDEV), NAME(ENODEV),
    NAME(ENOTDIR), NAME(EISDIR), NAME(EINVAL), NAME(ENFILE), NAME(EMFILE), NAME(ENOTTY),
    NAME(ETXTBSY), NAME(EFBIG), NAME(ENOSPC), NAME(ESPIPE), NAME(EROFS), NAME(EMLINK), NAME(EPIPE),
    NAME(EDOM), NAME(ERANGE), NAME(EDEADLK), NAME(ENAMETOOLONG), NAME(ENOLCK), NAME(ENOSYS),
    NAME(ENOTEMPTY), NAME(ELOOP), NAME(ENOMSG), NAME(ENODATA), NAME(ETIME), NAME(EPROTO),
    NAME(EBADMSG), NAME(EOVERFLOW), NAME(EILSEQ), NAME(ENOTSOCK), NAME(EMSGSIZE), NAME(EPROTOTYPE),
    NAME(ENOPROTOOPT), NAME(EPROTONOSUPPORT), NAME(ENOTSUP), NAME(EAFNOSUPPORT), NAME(EADDRINUSE),
    NAME(EADDRNOTAVAIL), NAME(ENETDOWN), NAME(ENETUNREACH), NAME(ECONNABORTED), NAME(ECONNRESET),
    NAME(ENOBUFS), NAME(EISCONN), NAME(ENOTCONN), NAME(ETIMEDOUT), NAME(ECONNREFUSED),
    NAME(EHOSTUNREACH), NAME(EALREADY), NAME(EINPROGRESS), NAME(ESTALE), NAME(EDQUOT),
    NAME(ECANCELED));
static const Meaning input = MEANING(false, C_CHARACTER, NAME(EOF));
static const Meaning signals = MEANING(false, C_ANY_BASE,
    NAME(SIGHUP), NAME(SIGINT), NAME(SIGQUIT), NAME(SIGILL), NAME(SIGTRAP), NAME(SIGABRT),
    NAME(SIGBUS), NAME(SIGFPE), NAME(SIGKILL), NAME(SIGUSR1), NAME(SIGSEGV), NAME(SIGUSR2),
    NAME(SIGPIPE), NAME(SIGALRM), NAME(SIGTERM), NAME(SIGCHLD), NAME(SIGCONT), NAME(SIGSTOP),
    NAME(SIGTSTP), NAME(SIGTTIN), NAME(SIGTTOU), NAME(SIGURG), NAME(SIGXCPU), NAME(SIGXFSZ),
    NAME(SIGVTALRM), NAME(SIGPROF), NAME(SIGWINCH), NAME(SIGIO), NAME(SIGPWR), NAME(SIGSYS));
static const Meaning signal_masks = MEANING(false, C_ANY_BASE,
    NAME(SIG_BLOCK), NAME(SIG_UNBLOCK), NAME(SIG_SETMASK));
static const Meaning signal_flags = MEANING(true, C_ANY_BASE,
    NAME(SA_NOCLDSTOP), NAME(SA_NOCLDWAIT), NAME(SA_SIGINFO), NAME(SA_ONSTACK), NAME(SA_RESTART),
    NAME(SA_NODEFER));
static const Meaning open_flags = MEANING(true, C_OCTAL,
    OF(O_RDONLY, O_ACCMODE), OF(O_WRONLY, O_ACCMODE), OF(O_RDWR, O_ACCMODE), NAME(O_CREAT),
    NAME(O_EXCL), NAME(O_NOCTTY), NAME(O_TRUNC), NAME(O_APPEND), NAME(O_NONBLOCK), NAME(O_SYNC),
    NAME(O_DSYNC), {"O_DIRECT", 040000, 0, false}, {"O_DIRECTORY", 0200000, 0, false},
    {"O_NOFOLLOW", 0400000, 0, false},
    NAME(O_NOATIME), NAME(O_CLOEXEC), NAME(O_PATH));
static const Meaning descriptor_flags = MEANING(true, C_OCTAL,
    NAME(O_NONBLOCK), NAME(O_CLOEXEC));
static const Meaning access_modes = MEANING(true, C_ANY_BASE,
    OF(F_OK, 7), NAME(R_OK), NAME(W_OK), NAME(X_OK));
static const Meaning directories = MEANING(false, C_ANY_BASE,
    NAME(AT_FDCWD));
static const Meaning at_flags = MEANING(true, C_HEX,
    NAME(AT_SYMLINK_NOFOLLOW), NAME(AT_SYMLINK_FOLLOW), NAME(AT_NO_AUTOMOUNT), NAME(AT_EMPTY_PATH));
static const Meaning unlink_flags = MEANING(true, C_HEX,
    NAME(AT_REMOVEDIR));
static const Meaning descriptors = MEANING(false, C_ANY_BASE,
    NAME(STDIN_FILENO), NAME(STDOUT_FILENO), NAME(STDERR_FILENO));
static const Meaning origins = MEANING(false, C_ANY_BASE,
    NAME(SEEK_SET), NAME(SEEK_CUR), NAME(SEEK_END), NAME(SEEK_DATA), NAME(SEEK_HOLE));
static const Meaning controls = MEANING(false, C_ANY_BASE,
    NAME(F_DUPFD), NAME(F_GETFD), NAME(F_SETFD), NAME(F_GETFL), NAME(F_SETFL), NAME(F_GETLK),
    NAME(F_SETLK), NAME(F_SETLKW), NAME(F_DUPFD_CLOEXEC));
static const Meaning requests = MEANING(false, C_HEX,
    NAME(TCGETS), NAME(TCSETS), NAME(TIOCSCTTY), NAME(TIOCGPGRP), NAME(TIOCSPGRP), NAME(TIOCGWINSZ),
    NAME(TIOCSWINSZ), NAME(FIONREAD), NAME(FIONBIO), NAME(TIOCNOTTY));
static const Meaning locks = MEANING(true, C_ANY_BASE,
    NAME(LOCK_SH), NAME(LOCK_EX), NAME(LOCK_NB), NAME(LOCK_UN));
const Meaning idiom_file_types = MEANING(false, C_OCTAL,
    NAME(S_IFMT), NAME(S_IFSOCK), NAME(S_IFLNK), NAME(S_IFREG), NAME(S_IFBLK), NAME(S_IFDIR),
    NAME(S_IFCHR), NAME(S_IFIFO), NAME(S_ISUID), NAME(S_ISGID), NAME(S_ISVTX));
static const Meaning entry_types = MEANING(false, C_ANY_BASE,
    NAME(DT_FIFO), NAME(DT_CHR), NAME(DT_DIR), NAME(DT_BLK), NAME(DT_REG), NAME(DT_LNK),
    NAME(DT_SOCK));
static const Meaning buffering = MEANING(false, C_ANY_BASE,
    NAME(_IOFBF), NAME(_IOLBF), NAME(_IONBF));
static const Meaning protections = MEANING(true, C_ANY_BASE,
    OF(PROT_NONE, 7), NAME(PROT_READ), NAME(PROT_WRITE), NAME(PROT_EXEC));
static const Meaning mappings = MEANING(true, C_HEX,
    NAME(MAP_SHARED), NAME(MAP_PRIVATE), NAME(MAP_FIXED), NAME(MAP_ANONYMOUS), NAME(MAP_NORESERVE),
    NAME(MAP_POPULATE), NAME(MAP_STACK));
static const Meaning waits = MEANING(true, C_ANY_BASE,
    NAME(WNOHANG), NAME(WUNTRACED), NAME(WCONTINUED));
static const Meaning clocks = MEANING(false, C_ANY_BASE,
    NAME(CLOCK_REALTIME), NAME(CLOCK_MONOTONIC), NAME(CLOCK_PROCESS_CPUTIME_ID),
    NAME(CLOCK_THREAD_CPUTIME_ID), NAME(CLOCK_MONOTONIC_RAW), NAME(CLOCK_BOOTTIME));
static const Meaning settings = MEANING(false, C_ANY_BASE,
    NAME(_SC_ARG_MAX), NAME(_SC_CLK_TCK), NAME(_SC_NGROUPS_MAX), NAME(_SC_OPEN_MAX),
    NAME(_SC_PAGESIZE), NAME(_SC_NPROCESSORS_CONF), NAME(_SC_NPROCESSORS_ONLN),
    NAME(_SC_PHYS_PAGES), NAME(_SC_AVPHYS_PAGES));
static const Meaning resources = MEANING(false, C_ANY_BASE,
    NAME(RLIMIT_CPU), NAME(RLIMIT_FSIZE), NAME(RLIMIT_DATA), NAME(RLIMIT_STACK), NAME(RLIMIT_CORE),
    NAME(RLIMIT_RSS), NAME(RLIMIT_NPROC), NAME(RLIMIT_NOFILE), NAME(RLIMIT_AS));
static const Meaning categories = MEANING(false, C_ANY_BASE,
    NAME(LC_CTYPE), NAME(LC_NUMERIC), NAME(LC_TIME), NAME(LC_COLLATE), NAME(LC_MONETARY),
    NAME(LC_MESSAGES), NAME(LC_ALL));
static const Meaning locale_items = MEANING(false, C_HEX,
    NAME(CODESET), NAME(RADIXCHAR), NAME(THOUSEP), NAME(YESEXPR), NAME(NOEXPR));
static const Meaning loading = MEANING(true, C_HEX,
    NAME(RTLD_LAZY), NAME(RTLD_NOW), NAME(RTLD_NOLOAD), NAME(RTLD_GLOBAL));
static const Meaning families = MEANING(false, C_ANY_BASE,
    NAME(AF_UNIX), NAME(AF_INET), NAME(AF_INET6), NAME(AF_NETLINK), NAME(AF_PACKET));
static const Meaning socket_types = MEANING(true, C_OCTAL,
    OF(SOCK_STREAM, 0xf), OF(SOCK_DGRAM, 0xf), OF(SOCK_RAW, 0xf), OF(SOCK_SEQPACKET, 0xf),
    NAME(SOCK_NONBLOCK), NAME(SOCK_CLOEXEC));
static const Meaning protocols = MEANING(false, C_ANY_BASE,
    NAME(IPPROTO_ICMP), NAME(IPPROTO_TCP), NAME(IPPROTO_UDP));
static const Meaning levels = MEANING(false, C_ANY_BASE,
    NAME(SOL_SOCKET), NAME(IPPROTO_IP), NAME(IPPROTO_TCP), NAME(IPPROTO_IPV6));
static const Meaning directions = MEANING(false, C_ANY_BASE,
    NAME(SHUT_RD), NAME(SHUT_WR), NAME(SHUT_RDWR));
static const Meaning message_flags = MEANING(true, C_HEX,
    NAME(MSG_OOB), NAME(MSG_PEEK), NAME(MSG_DONTWAIT), NAME(MSG_WAITALL), NAME(MSG_NOSIGNAL));
static const Meaning events = MEANING(true, C_HEX,
    NAME(POLLIN), NAME(POLLPRI), NAME(POLLOUT), NAME(POLLERR), NAME(POLLHUP), NAME(POLLNVAL));
static const Meaning priorities = MEANING(false, C_ANY_BASE,
    NAME(LOG_EMERG), NAME(LOG_ALERT), NAME(LOG_CRIT), NAME(LOG_ERR), NAME(LOG_WARNING),
    NAME(LOG_NOTICE), NAME(LOG_INFO), NAME(LOG_DEBUG));
static const Meaning timings = MEANING(false, C_ANY_BASE,
    NAME(TCSANOW), NAME(TCSADRAIN), NAME(TCSAFLUSH));
static const Meaning name_patterns = MEANING(true, C_HEX,
    NAME(FNM_PATHNAME), NAME(FNM_NOESCAPE), NAME(FNM_PERIOD), NAME(FNM_LEADING_DIR),
    NAME(FNM_CASEFOLD));
static const Meaning regex_flags = MEANING(true, C_ANY_BASE,
    NAME(REG_EXTENDED), NAME(REG_ICASE), NAME(REG_NEWLINE), NAME(REG_NOSUB));
// clang-format on

static const FunctionMeanings functions[] = {
    {"__open_2", .result_name = "fd", .parameters = {[1] = &open_flags}},
    {"__overflow", .parameters = {[1] = &idiom_characters}},
    {"__syslog_chk", .parameters = {[0] = &priorities}},
    {"__sysv_signal", .parameters = {[0] = &signals}},
    {"accept", .result_name = "fd"},
    {"access", .parameters = {[1] = &access_modes}},
    {"atof", .result_name = "value"},
    {"atoi", .result_name = "value"},
    {"atol", .result_name = "value"},
    {"chmod", .parameters = {[1] = &idiom_modes}},
    {"clock_getres", .parameters = {[0] = &clocks}},
    {"clock_gettime", .parameters = {[0] = &clocks}},
    {"clock_nanosleep", .parameters = {[0] = &clocks}},
    {"close", .parameters = {[0] = &descriptors}},
    {"creat", .result_name = "fd", .parameters = {[1] = &idiom_modes}},
    {"dcgettext", .result_name = "message", .parameters = {[2] = &categories}},
    {"dcngettext", .parameters = {[4] = &categories}},
    {"dirfd", .result_name = "fd"},
    {"dlopen", .result_name = "library", .parameters = {[1] = &loading}},
    {"dup", .result_name = "fd"},
    {"dup2", .parameters = {[1] = &descriptors}},
    {"error", .parameters = {[1] = &idiom_errors}},
    {"euidaccess", .parameters = {[1] = &access_modes}},
    {"faccessat", .parameters = {[0] = &directories, [2] = &access_modes, [3] = &at_flags}},
    {"fchmod", .parameters = {[1] = &idiom_modes}},
    {"fchmodat", .parameters = {[0] = &directories, [2] = &idiom_modes}},
    {"fchownat", .parameters = {[0] = &directories}},
    {"fcntl", .parameters = {[1] = &controls}},
    {"fdopen", .result_name = "file"},
    {"fdopendir", .result_name = "dir"},
    {"fgetc", .result_name = "c", .result = &input},
    {"fgets", .result_name = "line"},
    {"fileno", .result_name = "fd"},
    {"flock", .parameters = {[1] = &locks}},
    {"fnmatch", .parameters = {[2] = &name_patterns}},
    {"fopen", .result_name = "file"},
    {"fork", .result_name = "pid"},
    {"fputc", .parameters = {[0] = &idiom_characters}},
    {"fread", .result_name = "count"},
    {"freopen", .result_name = "file"},
    {"fseek", .parameters = {[2] = &origins}},
    {"fseeko", .parameters = {[2] = &origins}},
    {"fstat", .parameters = {[0] = &descriptors}},
    {"fstatat", .parameters = {[0] = &directories, [3] = &at_flags}},
    {"ftell", .result_name = "offset"},
    {"ftello", .result_name = "offset"},
    {"fwrite", .result_name = "count"},
    {"getc", .result_name = "c", .result = &input},
    {"getchar", .result_name = "c", .result = &input},
    {"getegid", .result_name = "gid"},
    {"getenv", .result_name = "value"},
    {"geteuid", .result_name = "uid"},
    {"getgid", .result_name = "gid"},
    {"getgrgid", .result_name = "group"},
    {"getgrnam", .result_name = "group"},
    {"getline", .result_name = "len"},
    {"getopt", .result_name = "option", .result = &idiom_characters},
    {"getopt_long", .result_name = "option", .result = &idiom_characters},
    {"getopt_long_only", .result_name = "option", .result = &idiom_characters},
    {"getpid", .result_name = "pid"},
    {"getpwnam", .result_name = "user"},
    {"getpwuid", .result_name = "user"},
    {"getrlimit", .parameters = {[0] = &resources}},
    {"getsockopt", .parameters = {[1] = &levels}},
    {"gettext", .result_name = "message"},
    {"getuid", .result_name = "uid"},
    {"inet_ntop", .parameters = {[0] = &families}},
    {"inet_pton", .parameters = {[0] = &families}},
    {"ioctl", .parameters = {[0] = &descriptors, [1] = &requests}},
    {"isatty", .parameters = {[0] = &descriptors}},
    {"kill", .parameters = {[1] = &signals}},
    {"killpg", .parameters = {[1] = &signals}},
    {"linkat", .parameters = {[0] = &directories, [2] = &directories}},
    {"lseek", .result_name = "offset", .parameters = {[2] = &origins}},
    {"memchr", .result_name = "found", .parameters = {[1] = &idiom_characters}},
    {"memcmp", .result_name = "order"},
    {"memrchr", .parameters = {[1] = &idiom_characters}},
    {"mkdir", .parameters = {[1] = &idiom_modes}},
    {"mkdirat", .parameters = {[0] = &directories, [2] = &idiom_modes}},
    {"mkfifo", .parameters = {[1] = &idiom_modes}},
    {"mkstemp", .result_name = "fd"},
    {"mmap", .result_name = "mapping", .parameters = {[2] = &protections, [3] = &mappings}},
    {"mprotect", .parameters = {[2] = &protections}},
    {"nl_langinfo", .parameters = {[0] = &locale_items}},
    {"open", .result_name = "fd", .parameters = {[1] = &open_flags, [2] = &idiom_modes}},
    {"openat", .result_name = "fd",
     .parameters = {[0] = &directories, [2] = &open_flags, [3] = &idiom_modes}},
    {"opendir", .result_name = "dir"},
    {"pipe2", .parameters = {[1] = &descriptor_flags}},
    {"popen", .result_name = "file"},
    {"pread", .result_name = "count"},
    {"pthread_kill", .parameters = {[1] = &signals}},
    {"pthread_sigmask", .parameters = {[0] = &signal_masks}},
    {"putc", .parameters = {[0] = &idiom_characters}},
    {"putchar", .parameters = {[0] = &idiom_characters}},
    {"pwrite", .result_name = "count"},
    {"raise", .parameters = {[0] = &signals}},
    {"rawmemchr", .parameters = {[1] = &idiom_characters}},
    {"read", .result_name = "count", .parameters = {[0] = &descriptors}},
    {"readdir", .result_name = "entry"},
    {"readlink", .result_name = "len"},
    {"readlinkat", .parameters = {[0] = &directories}},
    {"recv", .result_name = "count", .parameters = {[3] = &message_flags}},
    {"recvfrom", .parameters = {[3] = &message_flags}},
    {"regcomp", .parameters = {[2] = &regex_flags}},
    {"renameat", .parameters = {[0] = &directories, [2] = &directories}},
    {"send", .result_name = "count", .parameters = {[3] = &message_flags}},
    {"sendto", .parameters = {[3] = &message_flags}},
    {"setlocale", .parameters = {[0] = &categories}},
    {"setrlimit", .parameters = {[0] = &resources}},
    {"setsockopt", .parameters = {[1] = &levels}},
    {"setvbuf", .parameters = {[2] = &buffering}},
    {"shutdown", .parameters = {[1] = &directions}},
    {"sigaction", .parameters = {[0] = &signals}},
    {"sigaddset", .parameters = {[1] = &signals}},
    {"sigdelset", .parameters = {[1] = &signals}},
    {"siginterrupt", .parameters = {[0] = &signals}},
    {"sigismember", .parameters = {[1] = &signals}},
    {"signal", .parameters = {[0] = &signals}},
    {"sigprocmask", .parameters = {[0] = &signal_masks}},
    {"snprintf", .result_name = "len"},
    {"socket", .result_name = "fd",
     .parameters = {[0] = &families, [1] = &socket_types, [2] = &protocols}},
    {"socketpair", .parameters = {[0] = &families, [1] = &socket_types, [2] = &protocols}},
    {"sprintf", .result_name = "len"},
    {"statx", .parameters = {[0] = &directories, [2] = &at_flags}},
    {"strcasecmp", .result_name = "order"},
    {"strchr", .result_name = "found", .parameters = {[1] = &idiom_characters}},
    {"strchrnul", .parameters = {[1] = &idiom_characters}},
    {"strcmp", .result_name = "order"},
    {"strcoll", .result_name = "order"},
    {"strcspn", .result_name = "len"},
    {"strdup", .result_name = "copy"},
    {"strerror", .result_name = "message", .parameters = {[0] = &idiom_errors}},
    {"strerror_r", .parameters = {[0] = &idiom_errors}},
    {"strftime", .result_name = "len"},
    {"strlen", .result_name = "len"},
    {"strncmp", .result_name = "order"},
    {"strndup", .result_name = "copy"},
    {"strnlen", .result_name = "len"},
    {"strpbrk", .result_name = "found"},
    {"strrchr", .result_name = "found", .parameters = {[1] = &idiom_characters}},
    {"strsep", .result_name = "token"},
    {"strsignal", .parameters = {[0] = &signals}},
    {"strspn", .result_name = "len"},
    {"strstr", .result_name = "found"},
    {"strtod", .result_name = "value"},
    {"strtok", .result_name = "token"},
    {"strtok_r", .result_name = "token"},
    {"strtol", .result_name = "value"},
    {"strtoul", .result_name = "value"},
    {"sysconf", .parameters = {[0] = &settings}},
    {"syslog", .parameters = {[0] = &priorities}},
    {"tcgetattr", .parameters = {[0] = &descriptors}},
    {"tcgetpgrp", .parameters = {[0] = &descriptors}},
    {"tcsetattr", .parameters = {[0] = &descriptors, [1] = &timings}},
    {"time", .result_name = "now"},
    {"tmpfile", .result_name = "file"},
    {"tolower", .result_name = "c", .result = &idiom_characters},
    {"toupper", .result_name = "c", .result = &idiom_characters},
    {"umask", .parameters = {[0] = &idiom_modes}},
    {"ungetc", .parameters = {[0] = &idiom_characters}},
    {"unlinkat", .parameters = {[0] = &directories, [2] = &unlink_flags}},
    {"utimensat", .parameters = {[0] = &directories, [3] = &at_flags}},
    {"vsnprintf", .result_name = "len"},
    {"wait", .result_name = "pid"},
    {"waitpid", .result_name = "pid", .parameters = {[2] = &waits}},
    {"wcslen", .result_name = "len"},
    {"write", .result_name = "count", .parameters = {[0] = &descriptors}},
};

static const struct {
    const char *name;
    const Meaning *meaning;
} fields[] = {
    {"st_mode", &idiom_modes},      {"d_type", &entry_types},  {"sa_flags", &signal_flags},
    {"sa_family", &families},       {"sin_family", &families}, {"ai_family", &families},
    {"ai_socktype", &socket_types}, {"events", &events},       {"revents", &events},
};

static GHashTable *index_functions(void) {
    static const char *const endings[] = {"", "64", "_unlocked"};
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < G_N_ELEMENTS(functions); i++)
        for (unsigned j = 0; j < G_N_ELEMENTS(endings); j++)
            g_hash_table_insert(index, g_strconcat(functions[i].name, endings[j], NULL),
                                (void *)&functions[i]);
    static const char *const forms[] = {"", "A", "W"};
    for (unsigned i = 0; i < idiom_windows_function_count; i++)
        for (unsigned j = 0; j < G_N_ELEMENTS(forms); j++)
            g_hash_table_insert(index, g_strconcat(idiom_windows_functions[i].name, forms[j], NULL),
                                (void *)&idiom_windows_functions[i]);
    return index;
}

const FunctionMeanings *idiom_function_meanings(const char *name) {
    static GHashTable *index;
    if (!*name)
        return NULL;
    if (g_once_init_enter(&index))
        g_once_init_leave(&index, index_functions());
    return g_hash_table_lookup(index, name);
}

const Meaning *idiom_field_meaning(const char *name) {
    for (unsigned i = 0; name[0] != 'f' && i < G_N_ELEMENTS(fields); i++)
        if (strcmp(name, fields[i].name) == 0)
            return fields[i].meaning;
    return NULL;
}

// Each pattern is a whole name, or the start of some.
static bool is_among(const char *patterns, const char *name) {
    for (size_t length; (length = strcspn(patterns += strspn(patterns, " "), " "));
         patterns += length)
        if (patterns[length - 1] == '*' ? strncmp(patterns, name, length - 1) == 0
                                        : strncmp(patterns, name, length) == 0 && !name[length])
            return true;
    return false;
}

bool idiom_constant_holds(TypeModel model, const Constant *constant) {
    static const char everywhere[] =
        "SIGINT SIGILL SIGFPE SIGSEGV SIGTERM O_RDONLY O_WRONLY O_RDWR F_OK R_OK W_OK STD* "
        "SEEK_SET "
        "SEEK_CUR SEEK_END S_IFMT S_IFREG S_IFDIR S_IFCHR _IOFBF AF_UNIX AF_INET SOCK_STREAM "
        "SOCK_DGRAM SOCK_RAW SOCK_SEQPACKET IPPROTO_* MSG_OOB MSG_PEEK";
    static const char apple[] =
        "SIGHUP SIGQUIT SIGTRAP SIGABRT SIGKILL SIGPIPE SIGALRM SIGTT* SIGX* SIGVTALRM SIGPROF "
        "SIGWINCH X_OK F_DUPFD F_GETF* F_SETF* LOCK_* S_I* DT_* _IO* PROT_* MAP_SHARED MAP_PRIVATE "
        "MAP_FIXED WNOHANG WUNTRACED CLOCK_REALTIME RLIMIT_C* RLIMIT_FSIZE RLIMIT_DATA "
        "RLIMIT_STACK RTLD_LAZY RTLD_NOW SHUT_* POLL* LOG_* TCSA* REG_EXTENDED REG_ICASE";
    const char *name = constant->name;
    if (constant->is_windows)
        return model.is_windows;
    // Arm is the Linux whose char is unsigned.
    if (!model.is_apple && !model.is_windows)
        return model.char_is_signed || !is_among("O_DIRECT* O_NOFOLLOW", name);
    // The first errors, and EOF, go back to early Unix.
    if (name[0] == 'E')
        return constant->value <= ERANGE &&
               !is_among(model.is_apple ? "EAGAIN" : "ENOTBLK ETXTBSY", name);
    return is_among(everywhere, name) || (model.is_apple && is_among(apple, name));
}
