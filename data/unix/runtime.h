// What the C runtime calls by itself, and the ways to report errors.

struct __jmp_buf_tag {
    long state[25];
};

extern char **environ;
extern char **__environ;
extern char **_environ;
extern char *program_invocation_name;
extern char *program_invocation_short_name;
extern char *__progname;
extern char *__progname_full;
extern char __libc_single_threaded;
extern void *__libc_stack_end;

_Noreturn int __libc_start_main(int (*main)(int, char **, char **), int argc, char *argv[],
                                void (*init)(void), void (*fini)(void), void (*loader_fini)(void),
                                void *stack_end);
int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
int __cxa_at_quick_exit(void (*handler)(void *), void *module);
int __cxa_thread_atexit_impl(void (*handler)(void *), void *argument, void *module);
void __cxa_finalize(void *module);
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *module);
void __gmon_start__(void);
int *__errno_location(void) __attribute__((const));
int *__h_errno_location(void);
void *__tls_get_addr(void *descriptor);
unsigned long getauxval(unsigned long type);
const char *gnu_get_libc_version(void);
_Noreturn void __stack_chk_fail_local(void);
_Noreturn void __chk_fail(void);
_Noreturn void __assert_fail(const char *assertion, const char *file, unsigned line,
                             const char *function);
_Noreturn void __assert_perror_fail(int error, const char *file, unsigned line,
                                    const char *function);
_Noreturn void __assert(const char *assertion, const char *file, int line);

int setjmp(struct __jmp_buf_tag *env) __attribute__((returns_twice));
int _setjmp(struct __jmp_buf_tag *env) __attribute__((returns_twice));
int __sigsetjmp(struct __jmp_buf_tag *env, int save_mask) __attribute__((returns_twice));
_Noreturn void longjmp(struct __jmp_buf_tag *env, int value);
_Noreturn void _longjmp(struct __jmp_buf_tag *env, int value);
_Noreturn void siglongjmp(struct __jmp_buf_tag *env, int value);
_Noreturn void __longjmp_chk(struct __jmp_buf_tag *env, int value);

extern unsigned error_message_count;
extern int error_one_per_line;
extern void (*error_print_progname)(void);
void error(int status, int error, const char *format PRINTF, ...);
void error_at_line(int status, int error, const char *file ANY, unsigned line,
                   const char *format PRINTF, ...);
_Noreturn void err(int status, const char *format PRINTF, ...);
_Noreturn void errx(int status, const char *format PRINTF, ...);
_Noreturn void verr(int status, const char *format, va_list args);
_Noreturn void verrx(int status, const char *format, va_list args);
void warn(const char *format PRINTF, ...);
void warnx(const char *format PRINTF, ...);
void vwarn(const char *format, va_list args);
void vwarnx(const char *format, va_list args);
void openlog(const char *name ANY, int options, int facility);
void closelog(void);
int setlogmask(int mask);
void syslog(int priority, const char *format PRINTF, ...);
void vsyslog(int priority, const char *format, va_list args);
void __syslog_chk(int priority, int flag, const char *format PRINTF, ...);
void __vsyslog_chk(int priority, int flag, const char *format, va_list args);
int backtrace(void **frames SPAN(count), int count);
char **backtrace_symbols(void *const *frames SPAN(count), int count);
void backtrace_symbols_fd(void *const *frames SPAN(count), int count, int fd);
