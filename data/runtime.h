// What compilers and the C runtime call by themselves, and the ways to report errors.

// A complex number is returned as a struct of its parts would be.
struct complex_float {
    float real, imaginary;
};

struct complex_double {
    double real, imaginary;
};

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
_Noreturn void __stack_chk_fail(void);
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

__int128 __divti3(__int128 a, __int128 b);
__int128 __modti3(__int128 a, __int128 b);
__int128 __multi3(__int128 a, __int128 b);
__int128 __divmodti4(__int128 a, __int128 b, __int128 *remainder);
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b);
unsigned __int128 __umodti3(unsigned __int128 a, unsigned __int128 b);
unsigned __int128 __udivmodti4(unsigned __int128 a, unsigned __int128 b,
                               unsigned __int128 *remainder);
__int128 __fixsfti(float a);
__int128 __fixdfti(double a);
__int128 __fixxfti(long double a);
unsigned __int128 __fixunssfti(float a);
unsigned __int128 __fixunsdfti(double a);
unsigned __int128 __fixunsxfti(long double a);
float __floattisf(__int128 a);
double __floattidf(__int128 a);
long double __floattixf(__int128 a);
float __floatuntisf(unsigned __int128 a);
double __floatuntidf(unsigned __int128 a);
long double __floatuntixf(unsigned __int128 a);
int __popcountdi2(unsigned long a);
int __paritydi2(unsigned long a);
int __clrsbdi2(long a);
int __addvsi3(int a, int b);
int __subvsi3(int a, int b);
int __mulvsi3(int a, int b);
int __negvsi2(int a);
long __addvdi3(long a, long b);
long __subvdi3(long a, long b);
long __mulvdi3(long a, long b);
long __negvdi2(long a);
float __powisf2(float x, int n);
double __powidf2(double x, int n);
long double __powixf2(long double x, int n);
struct complex_float __mulsc3(float a, float b, float c, float d);
struct complex_float __divsc3(float a, float b, float c, float d);
struct complex_double __muldc3(double a, double b, double c, double d);
struct complex_double __divdc3(double a, double b, double c, double d);

_Noreturn void _Unwind_Resume(void *exception);
void *__cxa_allocate_exception(size_t size);
void __cxa_free_exception(void *exception);
_Noreturn void __cxa_throw(void *exception, void *type, void (*destroy)(void *));
_Noreturn void __cxa_rethrow(void);
_Noreturn void __cxa_bad_cast(void);
_Noreturn void __cxa_bad_typeid(void);
_Noreturn void __cxa_pure_virtual(void);
_Noreturn void __cxa_throw_bad_array_new_length(void);
void *__cxa_begin_catch(void *exception);
void __cxa_end_catch(void);
int __cxa_guard_acquire(long *guard);
void __cxa_guard_release(long *guard);
void __cxa_guard_abort(long *guard);
void *_Znwm(size_t size);
void *_Znam(size_t size);
void _ZdlPv(void *block);
void _ZdaPv(void *block);
void _ZdlPvm(void *block, size_t size);
void _ZdaPvm(void *block, size_t size);
_Noreturn void _ZSt9terminatev(void);
_Noreturn void _ZSt17__throw_bad_allocv(void);
_Noreturn void _ZSt16__throw_bad_castv(void);
_Noreturn void _ZSt25__throw_bad_function_callv(void);
_Noreturn void _ZSt28__throw_bad_array_new_lengthv(void);
_Noreturn void _ZSt19__throw_logic_errorPKc(const char *message);
_Noreturn void _ZSt20__throw_length_errorPKc(const char *message);
_Noreturn void _ZSt20__throw_out_of_rangePKc(const char *message);
_Noreturn void _ZSt24__throw_invalid_argumentPKc(const char *message);
_Noreturn void _ZSt24__throw_out_of_range_fmtPKcz(const char *format PRINTF, ...);
_Noreturn void _ZSt20__throw_system_errori(int error);
