// Where Microsoft's C library (msvcrt, UCRT and vcruntime) differs from others, and what it adds.

typedef struct _iobuf FILE;
typedef unsigned short wint_t;
typedef unsigned short wctype_t;
typedef long long fpos_t;
typedef struct _Mbstatet mbstate_t;
typedef int errno_t;
typedef struct localeinfo_struct *_locale_t;

#if WIDE
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
typedef long long time_t;
#endif

#if NARROW
typedef int intptr_t;
typedef unsigned uintptr_t;
#endif

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
};

struct lconv {
    char *decimal_point, *thousands_sep, *grouping, *int_curr_symbol, *currency_symbol;
    char *mon_decimal_point, *mon_thousands_sep, *mon_grouping, *positive_sign, *negative_sign;
    char int_frac_digits, frac_digits, p_cs_precedes, p_sep_by_space, n_cs_precedes, n_sep_by_space;
    char p_sign_posn, n_sign_posn;
    wchar_t *_W_decimal_point, *_W_thousands_sep, *_W_int_curr_symbol, *_W_currency_symbol;
    wchar_t *_W_mon_decimal_point, *_W_mon_thousands_sep, *_W_positive_sign, *_W_negative_sign;
};

struct _stat64 {
    unsigned st_dev;
    unsigned short st_ino, st_mode;
    short st_nlink, st_uid, st_gid;
    unsigned st_rdev;
    long long st_size, st_atime, st_mtime, st_ctime;
};

extern char **_environ;
extern char **__initenv;
extern wchar_t **__winitenv;
extern char *_acmdln;
extern wchar_t *_wcmdln;
extern int _fmode;
extern int _commode;
extern int __mb_cur_max;

int __getmainargs(int *argc, char ***argv, char ***envp, int expand, void *start);
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***envp, int expand, void *start);
void __set_app_type(int type);
void _set_app_type(int type);
void __setusermatherr(int (*handler)(struct _exception *));
void _initterm(void (**first)(void) ANY, void (**end)(void) ANY);
int _initterm_e(int (**first)(void) ANY, int (**end)(void) ANY);
int _configure_narrow_argv(int mode);
int _configure_wide_argv(int mode);
int _initialize_narrow_environment(void);
int _initialize_wide_environment(void);
char **_get_initial_narrow_environment(void);
wchar_t **_get_initial_wide_environment(void);
char *_get_narrow_winmain_command_line(void);
wchar_t *_get_wide_winmain_command_line(void);
int *__p___argc(void);
char ***__p___argv(void);
wchar_t ***__p___wargv(void);
char ***__p__environ(void);
wchar_t ***__p__wenviron(void);
char **__p__acmdln(void);
int *__p__commode(void);
int *__p__fmode(void);
errno_t _set_fmode(int mode);
int _set_new_mode(int mode);
int _configthreadlocale(int mode);
int _initialize_onexit_table(struct _onexit_table_t *table);
int _register_onexit_function(struct _onexit_table_t *table, int (*handler)(void));
int _execute_onexit_table(struct _onexit_table_t *table);
int _crt_atexit(void (*handler)(void));
int _crt_at_quick_exit(void (*handler)(void));
void _register_thread_local_exe_atexit_callback(void *callback);
void *_onexit(int (*handler)(void));
void *__dllonexit(int (*handler)(void), void *first, void *end);
void _cexit(void);
void _c_exit(void);
_Noreturn void _exit(int status);
_Noreturn void _amsg_exit(int message);
void _lock(int number);
void _unlock(int number);
void _fpreset(void);
unsigned _controlfp(unsigned value, unsigned mask);
errno_t _controlfp_s(unsigned *old, unsigned value, unsigned mask);
unsigned ___lc_codepage_func(void);
int ___mb_cur_max_func(void);
const unsigned short *__pctype_func(void);
int _isctype(int c, int mask);
int *_errno(void) __attribute__((const));
unsigned long *__doserrno(void);
char **__sys_errlist(void);
int *__sys_nerr(void);
// A debugger may go on after these.
void _assert(const char *assertion, const char *file, unsigned line);
void _wassert(const wchar_t *assertion, const wchar_t *file, unsigned line);
void _invalid_parameter_noinfo(void);
_Noreturn void _invalid_parameter_noinfo_noreturn(void);
_Noreturn void _invoke_watson(const wchar_t *assertion, const wchar_t *function,
                              const wchar_t *file, unsigned line, uintptr_t reserved);
void *_set_invalid_parameter_handler(void *handler);
void *_set_thread_local_invalid_parameter_handler(void *handler);
unsigned _set_abort_behavior(unsigned flags, unsigned mask);
void (*signal(int number, void (*handler)(int)))(int);
int raise(int number);

int _setjmp(void *env SPAN(256), void *frame) __attribute__((returns_twice));
int _setjmpex(void *env SPAN(256), void *frame) __attribute__((returns_twice));
int __intrinsic_setjmp(void *env SPAN(256), void *frame) __attribute__((returns_twice));
int __intrinsic_setjmpex(void *env SPAN(256), void *frame) __attribute__((returns_twice));
int _setjmp3(void *env SPAN(64), int count, ...) __attribute__((returns_twice));
_Noreturn void longjmp(void *env SPAN(256), int value);
#if NARROW
int _setjmp(void *env SPAN(64)) __attribute__((returns_twice));
_Noreturn void longjmp(void *env SPAN(64), int value);
int _except_handler3(void *record, void *frame, void *context, void *dispatcher);
int _except_handler4_common(uintptr_t *cookie, void *check, void *record, void *frame,
                            void *context, void *dispatcher);
#endif
int __C_specific_handler(void *record, void *frame, void *context, void *dispatcher);
int __CxxFrameHandler3(void *record, void *frame, void *context, void *dispatcher);
int __CxxFrameHandler4(void *record, void *frame, void *context, void *dispatcher);
int _XcptFilter(unsigned long code, EXCEPTION_POINTERS *pointers);
int _seh_filter_exe(unsigned long code, EXCEPTION_POINTERS *pointers);
int _seh_filter_dll(unsigned long code, EXCEPTION_POINTERS *pointers);
_Noreturn void WINAPI _CxxThrowException(void *exception, const void *type);
_Noreturn void terminate(void);
_Noreturn void __std_terminate(void);
_Noreturn void __report_gsfailure(uintptr_t cookie);
_Noreturn void __report_rangecheckfailure(void);
_Noreturn void std__Xbad_alloc(void);
_Noreturn void std__Xbad_function_call(void);
_Noreturn void std__Xinvalid_argument(const char *message);
_Noreturn void std__Xlength_error(const char *message);
_Noreturn void std__Xout_of_range(const char *message);
_Noreturn void std__Xoverflow_error(const char *message);
_Noreturn void std__Xruntime_error(const char *message);
_Noreturn void std__Throw_C_error(int error);
_Noreturn void std__Throw_Cpp_error(int error);
int _purecall(void);
int _callnewh(size_t size);
void **__current_exception(void);
void **__current_exception_context(void);
void __std_exception_copy(const void *from, void *to);
void __std_exception_destroy(void *data);
void __std_type_info_destroy_list(void *list);
int __std_type_info_compare(const void *a, const void *b);
void *__RTDynamicCast(void *object, long offset, void *from, void *to, int is_reference);
#if WIDE
void *_Znwy(size_t size);
void *_Znay(size_t size);
void _ZdlPvy(void *block, size_t size);
void _ZdaPvy(void *block, size_t size);
#endif

FILE *__iob_func(void) __attribute__((const));
FILE *__acrt_iob_func(unsigned index) __attribute__((const));
int __stdio_common_vfprintf(uint64_t options, FILE *stream, const char *format, _locale_t locale,
                            va_list args);
int __stdio_common_vfprintf_s(uint64_t options, FILE *stream, const char *format, _locale_t locale,
                              va_list args);
int __stdio_common_vfwprintf(uint64_t options, FILE *stream, const wchar_t *format,
                             _locale_t locale, va_list args);
int __stdio_common_vfwprintf_s(uint64_t options, FILE *stream, const wchar_t *format,
                               _locale_t locale, va_list args);
// With no limit, the size is -1.
int __stdio_common_vsprintf(uint64_t options, char *buffer, size_t size, const char *format,
                            _locale_t locale, va_list args);
int __stdio_common_vswprintf(uint64_t options, wchar_t *buffer, size_t size, const wchar_t *format,
                             _locale_t locale, va_list args);
int __stdio_common_vsprintf_s(uint64_t options, char *buffer SPAN(size), size_t size,
                              const char *format, _locale_t locale, va_list args);
int __stdio_common_vswprintf_s(uint64_t options, wchar_t *buffer SPAN(size), size_t size,
                               const wchar_t *format, _locale_t locale, va_list args);
int __stdio_common_vsnprintf_s(uint64_t options, char *buffer SPAN(size), size_t size, size_t count,
                               const char *format, _locale_t locale, va_list args);
int __stdio_common_vsnwprintf_s(uint64_t options, wchar_t *buffer SPAN(size), size_t size,
                                size_t count, const wchar_t *format, _locale_t locale,
                                va_list args);
int __stdio_common_vfscanf(uint64_t options, FILE *stream, const char *format, _locale_t locale,
                           va_list args);
int __stdio_common_vsscanf(uint64_t options, const char *s ANY, size_t size, const char *format,
                           _locale_t locale, va_list args);
int __stdio_common_vswscanf(uint64_t options, const wchar_t *s ANY, size_t size,
                            const wchar_t *format, _locale_t locale, va_list args);
int __mingw_printf(const char *format PRINTF, ...);
int __mingw_fprintf(FILE *stream, const char *format PRINTF, ...);
int __mingw_sprintf(char *buffer, const char *format PRINTF, ...);
int __mingw_snprintf(char *buffer SPAN(size), size_t size, const char *format PRINTF, ...);
int __mingw_sscanf(const char *s, const char *format SCANF, ...);
int __mingw_vprintf(const char *format, va_list args);
int __mingw_vfprintf(FILE *stream, const char *format, va_list args);
int __mingw_vsprintf(char *buffer, const char *format, va_list args);
int __mingw_vsnprintf(char *buffer SPAN(size), size_t size, const char *format, va_list args);
int __mingw_vsscanf(const char *s, const char *format, va_list args);
int __mingw_vfscanf(FILE *stream, const char *format, va_list args);
double __mingw_strtod(const char *s, char **end);
float __mingw_strtof(const char *s, char **end);
double __strtod(const char *s, char **end);
int _snprintf(char *buffer SPAN(size), size_t size, const char *format PRINTF, ...);
int _scprintf(const char *format PRINTF, ...);
int printf_s(const char *format PRINTF, ...);
int fprintf_s(FILE *stream, const char *format PRINTF, ...);
int sprintf_s(char *buffer SPAN(size), size_t size, const char *format PRINTF, ...);
int _snprintf_s(char *buffer SPAN(size), size_t size, size_t count, const char *format PRINTF, ...);
int _vsnprintf(char *buffer SPAN(size), size_t size, const char *format, va_list args);
int _vscprintf(const char *format, va_list args);
int vsprintf_s(char *buffer SPAN(size), size_t size, const char *format, va_list args);
int _snwprintf(wchar_t *buffer SPAN(size), size_t size, const wchar_t *format, ...);
int _vsnwprintf(wchar_t *buffer SPAN(size), size_t size, const wchar_t *format, va_list args);
int swprintf_s(wchar_t *buffer SPAN(size), size_t size, const wchar_t *format, ...);
// msvcrt's are older than the standard, and take no size.
int swprintf(wchar_t *buffer, const wchar_t *format, ...);
int vswprintf(wchar_t *buffer, const wchar_t *format, va_list args);

FILE *_wfopen(const wchar_t *path, const wchar_t *mode);
FILE *_fsopen(const char *path, const char *mode, int sharing);
FILE *_wfsopen(const wchar_t *path, const wchar_t *mode, int sharing);
errno_t fopen_s(FILE **stream, const char *path, const char *mode);
errno_t _wfopen_s(FILE **stream, const wchar_t *path, const wchar_t *mode);
FILE *_fdopen(int fd, const char *mode);
FILE *_popen(const char *command, const char *mode);
int _pclose(FILE *stream);
int _fileno(FILE *stream);
int _filbuf(FILE *stream);
int _flsbuf(int c, FILE *stream);
void _lock_file(FILE *stream);
void _unlock_file(FILE *stream);
int _fseeki64(FILE *stream, long long offset, int whence);
long long _ftelli64(FILE *stream);
int _open(const char *path, int flags, ...);
int _wopen(const wchar_t *path, int flags, ...);
errno_t _sopen_s(int *fd, const char *path, int flags, int sharing, int mode);
errno_t _wsopen_s(int *fd, const wchar_t *path, int flags, int sharing, int mode);
int _read(int fd, void *buffer SPAN(size), unsigned size);
int _write(int fd, const void *buffer SPAN(size), unsigned size);
int _close(int fd);
long _lseek(int fd, long offset, int whence);
long long _lseeki64(int fd, long long offset, int whence);
long long _telli64(int fd);
long long _filelengthi64(int fd);
errno_t _chsize_s(int fd, long long size);
int _commit(int fd);
int _dup(int fd);
int _dup2(int fd, int new_fd);
int _pipe(int fds[2], unsigned size, int mode);
int _isatty(int fd);
int _setmode(int fd, int mode);
int _locking(int fd, int mode, long size);
intptr_t _get_osfhandle(int fd);
int _open_osfhandle(intptr_t handle, int flags);
int _stat64(const char *path, struct _stat64 *info);
int _wstat64(const wchar_t *path, struct _stat64 *info);
int _fstat64(int fd, struct _stat64 *info);
int _stat64i32(const char *path, struct _stat64i32 *info SPAN(48));
int _wstat64i32(const wchar_t *path, struct _stat64i32 *info SPAN(48));
int _fstat64i32(int fd, struct _stat64i32 *info SPAN(48));
int _stat(const char *path, void *info SPAN(48));
int _fstat(int fd, void *info SPAN(48));
int _stati64(const char *path, void *info SPAN(56));
int _fstati64(int fd, void *info SPAN(56));
int _utime64(const char *path, struct __utimbuf64 *times SPAN(16));
int _access(const char *path, int mode);
int _waccess(const wchar_t *path, int mode);
int _chmod(const char *path, int mode);
int _wchmod(const wchar_t *path, int mode);
int _umask(int mask);
int _unlink(const char *path);
int _wunlink(const wchar_t *path);
int _wremove(const wchar_t *path);
int _wrename(const wchar_t *from, const wchar_t *to);
int _mkdir(const char *path);
int _wmkdir(const wchar_t *path);
int _rmdir(const char *path);
int _wrmdir(const wchar_t *path);
int _chdir(const char *path);
int _wchdir(const wchar_t *path);
char *_getcwd(char *buffer SPAN(size), int size);
wchar_t *_wgetcwd(wchar_t *buffer SPAN(size), int size);
char *_fullpath(char *buffer SPAN(size), const char *path, size_t size);
wchar_t *_wfullpath(wchar_t *buffer SPAN(size), const wchar_t *path, size_t size);
int _findclose(intptr_t search);
int _getch(void);
int _getche(void);
int _putch(int c);
int _ungetch(int c);
wint_t _getwch(void);
wint_t _getwche(void);
wint_t _putwch(wchar_t c);
wint_t _ungetwch(wint_t c);
int _kbhit(void);

void *_aligned_malloc(size_t size, size_t alignment);
void *_aligned_realloc(void *block, size_t size, size_t alignment);
void _aligned_free(void *block);
void *_recalloc(void *block, size_t count, size_t size);
size_t _msize(void *block);
int _heapmin(void);
errno_t memcpy_s(void *dest SPAN(size), size_t size, const void *src SPAN(n), size_t n);
errno_t memmove_s(void *dest SPAN(size), size_t size, const void *src SPAN(n), size_t n);
errno_t strcpy_s(char *dest SPAN(size), size_t size, const char *src);
errno_t strcat_s(char *dest SPAN(size), size_t size, const char *src);
errno_t strncpy_s(char *dest SPAN(size), size_t size, const char *src ANY, size_t n);
errno_t strncat_s(char *dest SPAN(size), size_t size, const char *src ANY, size_t n);
errno_t wcscpy_s(wchar_t *dest SPAN(size), size_t size, const wchar_t *src);
errno_t wcscat_s(wchar_t *dest SPAN(size), size_t size, const wchar_t *src);
errno_t wcsncpy_s(wchar_t *dest SPAN(size), size_t size, const wchar_t *src ANY, size_t n);
errno_t wcsncat_s(wchar_t *dest SPAN(size), size_t size, const wchar_t *src ANY, size_t n);
errno_t strerror_s(char *buffer SPAN(size), size_t size, int error);
char *strtok_s(char *s, const char *delimiters, char **state);
wchar_t *wcstok_s(wchar_t *s, const wchar_t *delimiters, wchar_t **state);
errno_t mbstowcs_s(size_t *count, wchar_t *dest SPAN(size), size_t size, const char *src, size_t n);
errno_t wcstombs_s(size_t *count, char *dest SPAN(size), size_t size, const wchar_t *src, size_t n);
char *_strdup(const char *s);
wchar_t *_wcsdup(const wchar_t *s);
int _stricmp(const char *a, const char *b) __attribute__((pure));
int _strnicmp(const char *a, const char *b, size_t n) __attribute__((pure));
int _wcsicmp(const wchar_t *a, const wchar_t *b);
int _wcsnicmp(const wchar_t *a, const wchar_t *b, size_t n);
int _memicmp(const void *a SPAN(n), const void *b SPAN(n), size_t n);
char *_strlwr(char *s);
char *_strupr(char *s);
char *_strrev(char *s);
wchar_t *_wcslwr(wchar_t *s);
wchar_t *_wcsupr(wchar_t *s);
char *_itoa(int value, char *buffer, int base);
char *_ltoa(long value, char *buffer, int base);
char *_ultoa(unsigned long value, char *buffer, int base);
char *_i64toa(long long value, char *buffer, int base);
wchar_t *_itow(int value, wchar_t *buffer, int base);
errno_t _itoa_s(int value, char *buffer SPAN(size), size_t size, int base);
int _wtoi(const wchar_t *s);
long _wtol(const wchar_t *s);
long long _atoi64(const char *s);
long long _strtoi64(const char *s, char **end, int base);
unsigned long long _strtoui64(const char *s, char **end, int base);
errno_t rand_s(unsigned *value);
void qsort_s(void *base, size_t count, size_t size,
             int (*compare)(void *, const void *, const void *), void *context);
short _dclass(double x);
short _fdclass(float x);
int _dsign(double x);
int _finite(double x);
int _isnan(double x);
double _hypot(double x, double y);
double _copysign(double x, double y);
int __fpe_flt_rounds(void);

wchar_t *_wgetenv(const wchar_t *name);
int _putenv(const char *setting);
int _wputenv(const wchar_t *setting);
errno_t _putenv_s(const char *name, const char *value);
errno_t _wputenv_s(const wchar_t *name, const wchar_t *value);
errno_t _dupenv_s(char **value, size_t *size, const char *name);
int _wsystem(const wchar_t *command);
int _getpid(void);
intptr_t _cwait(int *status, intptr_t process, int action);
intptr_t _spawnv(int mode, const char *path, const char *const argv[]);
intptr_t _spawnvp(int mode, const char *file, const char *const argv[]);
intptr_t _wspawnv(int mode, const wchar_t *path, const wchar_t *const argv[]);
intptr_t _wspawnve(int mode, const wchar_t *path, const wchar_t *const argv[],
                   const wchar_t *const envp[]);
intptr_t _wexecv(const wchar_t *path, const wchar_t *const argv[]);
intptr_t _wexecve(const wchar_t *path, const wchar_t *const argv[], const wchar_t *const envp[]);
uintptr_t _beginthread(void (*start)(void *), unsigned stack_size, void *argument);
uintptr_t _beginthreadex(void *security, unsigned stack_size, unsigned(WINAPI *start)(void *),
                         void *argument, unsigned flags, unsigned *id);
_Noreturn void _endthread(void);
_Noreturn void _endthreadex(unsigned status);

long long _time64(long long *result);
double _difftime64(long long end, long long start);
long long _mktime64(struct tm *time);
long long _mkgmtime64(struct tm *time);
struct tm *_gmtime64(const long long *time);
struct tm *_localtime64(const long long *time);
errno_t _gmtime64_s(struct tm *result, const long long *time);
errno_t _localtime64_s(struct tm *result, const long long *time);
char *_ctime64(const long long *time);
void _tzset(void);
int *__daylight(void);
long *__timezone(void);
char **__tzname(void);
