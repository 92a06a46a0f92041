// Where glibc on other processors differs from glibc on x86-64.

#if WIDE_ARM
struct stat {
    dev_t st_dev;
    ino_t st_ino;
    mode_t st_mode;
    unsigned st_nlink;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    dev_t __pad1;
    off_t st_size;
    int st_blksize;
    long st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    int __glibc_reserved[2];
};

struct stat64 {
    dev_t st_dev;
    ino_t st_ino;
    mode_t st_mode;
    unsigned st_nlink;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    dev_t __pad1;
    off_t st_size;
    int st_blksize;
    long st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    int __glibc_reserved[2];
};

struct __jmp_buf_tag {
    long state[39];
};

extern size_t __stack_chk_guard;

// long double has 16 bytes of its own, and every operation on it is a call.
long double __addtf3(long double a, long double b);
long double __subtf3(long double a, long double b);
long double __multf3(long double a, long double b);
long double __divtf3(long double a, long double b);
int __eqtf2(long double a, long double b);
int __netf2(long double a, long double b);
int __lttf2(long double a, long double b);
int __letf2(long double a, long double b);
int __gttf2(long double a, long double b);
int __getf2(long double a, long double b);
int __unordtf2(long double a, long double b);
long double __extendsftf2(float a);
long double __extenddftf2(double a);
float __trunctfsf2(long double a);
double __trunctfdf2(long double a);
int __fixtfsi(long double a);
long __fixtfdi(long double a);
unsigned __fixunstfsi(long double a);
unsigned long __fixunstfdi(long double a);
long double __floatsitf(int a);
long double __floatditf(long a);
long double __floatunsitf(unsigned a);
long double __floatunditf(unsigned long a);
#endif

#if NARROW
struct stat {
    dev_t st_dev;
    unsigned short __pad1;
    ino_t st_ino;
    mode_t st_mode;
    unsigned st_nlink;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    unsigned short __pad2;
    off_t st_size;
    long st_blksize, st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    unsigned long __glibc_reserved4, __glibc_reserved5;
};

struct stat64 {
    dev_t st_dev;
    unsigned __pad1;
    ino_t __st_ino;
    mode_t st_mode;
    unsigned st_nlink;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    unsigned __pad2;
    off64_t st_size;
    long st_blksize;
    int64_t st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    uint64_t st_ino;
};

// A program that is built for a 64-bit time_t calls these. Its structs are larger too.
int64_t __time64(int64_t *result);
double __difftime64(int64_t end, int64_t start);
struct tm *__gmtime64(const int64_t *time);
struct tm *__gmtime64_r(const int64_t *time, struct tm *result);
struct tm *__localtime64(const int64_t *time);
struct tm *__localtime64_r(const int64_t *time, struct tm *result);
char *__ctime64(const int64_t *time);
int64_t __mktime64(struct tm *time);
int64_t __timegm64(struct tm *time);
int __gettimeofday64(void *now SPAN(16), void *zone SPAN(8));
int __clock_gettime64(clockid_t clock, void *now SPAN(16));
int __nanosleep64(const void *duration SPAN(16), void *left SPAN(16));
int __stat64_time64(const char *path, void *info SPAN(112));
int __lstat64_time64(const char *path, void *info SPAN(112));
int __fstat64_time64(int fd, void *info SPAN(112));
int __fstatat64_time64(int dir, const char *path, void *info SPAN(112), int flags);
int __fcntl_time64(int fd, int command, ...);
int __ioctl_time64(int fd, unsigned long request, ...);
#endif

#if NARROW_X86
struct __jmp_buf_tag {
    long state[39];
};
#endif

#if NARROW_ARM
struct __jmp_buf_tag {
    long long state[49];
};

extern size_t __stack_chk_guard;

int __aeabi_atexit(void *argument, void (*handler)(void *), void *module);
_Noreturn void __cxa_end_cleanup(void);
void __aeabi_memcpy(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void __aeabi_memcpy4(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void __aeabi_memcpy8(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void __aeabi_memmove(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void __aeabi_memmove4(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void __aeabi_memmove8(void *dest SPAN(n), const void *src SPAN(n), size_t n);
void __aeabi_memset(void *s SPAN(n), size_t n, int c);
void __aeabi_memset4(void *s SPAN(n), size_t n, int c);
void __aeabi_memset8(void *s SPAN(n), size_t n, int c);
void __aeabi_memclr(void *s SPAN(n), size_t n);
void __aeabi_memclr4(void *s SPAN(n), size_t n);
void __aeabi_memclr8(void *s SPAN(n), size_t n);
int __aeabi_idiv(int a, int b);
unsigned __aeabi_uidiv(unsigned a, unsigned b);
// The quotient is the low half, and the remainder the high one.
uint64_t __aeabi_idivmod(int a, int b);
uint64_t __aeabi_uidivmod(unsigned a, unsigned b);
int64_t __aeabi_lmul(int64_t a, int64_t b);
int64_t __aeabi_llsl(int64_t a, int count);
int64_t __aeabi_lasr(int64_t a, int count);
uint64_t __aeabi_llsr(uint64_t a, int count);

// These pass floats in integer registers whatever the program does, so their bits are declared.
uint64_t __aeabi_dadd(uint64_t a, uint64_t b);
uint64_t __aeabi_dsub(uint64_t a, uint64_t b);
uint64_t __aeabi_dmul(uint64_t a, uint64_t b);
uint64_t __aeabi_ddiv(uint64_t a, uint64_t b);
uint32_t __aeabi_fadd(uint32_t a, uint32_t b);
uint32_t __aeabi_fsub(uint32_t a, uint32_t b);
uint32_t __aeabi_fmul(uint32_t a, uint32_t b);
uint32_t __aeabi_fdiv(uint32_t a, uint32_t b);
int __aeabi_dcmpeq(uint64_t a, uint64_t b);
int __aeabi_dcmplt(uint64_t a, uint64_t b);
int __aeabi_dcmple(uint64_t a, uint64_t b);
int __aeabi_dcmpge(uint64_t a, uint64_t b);
int __aeabi_dcmpgt(uint64_t a, uint64_t b);
int __aeabi_dcmpun(uint64_t a, uint64_t b);
int __aeabi_fcmpeq(uint32_t a, uint32_t b);
int __aeabi_fcmplt(uint32_t a, uint32_t b);
int __aeabi_fcmple(uint32_t a, uint32_t b);
int __aeabi_fcmpge(uint32_t a, uint32_t b);
int __aeabi_fcmpgt(uint32_t a, uint32_t b);
int __aeabi_fcmpun(uint32_t a, uint32_t b);
int __aeabi_d2iz(uint64_t bits);
uint64_t __aeabi_i2d(int a);
unsigned __aeabi_d2uiz(uint64_t bits);
uint64_t __aeabi_ui2d(unsigned a);
int64_t __aeabi_d2lz(uint64_t bits);
uint64_t __aeabi_l2d(int64_t a);
uint64_t __aeabi_d2ulz(uint64_t bits);
uint64_t __aeabi_ul2d(uint64_t a);
int __aeabi_f2iz(uint32_t bits);
uint32_t __aeabi_i2f(int a);
unsigned __aeabi_f2uiz(uint32_t bits);
uint32_t __aeabi_ui2f(unsigned a);
int64_t __aeabi_f2lz(uint32_t bits);
uint32_t __aeabi_l2f(int64_t a);
uint64_t __aeabi_f2ulz(uint32_t bits);
uint32_t __aeabi_ul2f(uint64_t a);
uint32_t __aeabi_d2f(uint64_t bits);
uint64_t __aeabi_f2d(uint32_t bits);
#endif
