// Where Apple's libSystem differs from glibc, and what it adds. Its processors are all 64-bit.

typedef struct __sFILE FILE;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long off_t;
typedef long long fpos_t;
typedef unsigned long long ino_t;
typedef int dev_t;
typedef unsigned short mode_t;
typedef unsigned long clock_t;
typedef int wint_t;
typedef unsigned wctype_t;
typedef unsigned sigset_t;
typedef struct _opaque_pthread_t *pthread_t;
typedef unsigned long pthread_key_t;
typedef struct _opaque_pthread_once_t pthread_once_t;
typedef void *posix_spawnattr_t;
typedef void *posix_spawn_file_actions_t;
typedef struct _malloc_zone_t malloc_zone_t;
typedef const void *CFTypeRef;

struct mbstate_t {
    long long __opaque[16];
};

struct __jmp_buf_tag {
    int state[49];
};

struct timeval {
    time_t tv_sec;
    int tv_usec;
};

struct stat {
    dev_t st_dev;
    mode_t st_mode;
    unsigned short st_nlink;
    ino_t st_ino;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    struct timespec st_atimespec, st_mtimespec, st_ctimespec, st_birthtimespec;
    off_t st_size;
    long long st_blocks;
    int st_blksize;
    unsigned st_flags, st_gen;
    int st_lspare;
    long long st_qspare[2];
};

struct dirent {
    ino_t d_ino;
    unsigned long long d_seekoff;
    unsigned short d_reclen, d_namlen;
    unsigned char d_type;
    char d_name[1024];
};

struct sigaction {
    sighandler_t sa_handler;
    sigset_t sa_mask;
    int sa_flags;
};

struct stack_t {
    void *ss_sp;
    size_t ss_size;
    int ss_flags;
};

struct sched_param {
    int sched_priority;
    char __opaque[4];
};

struct utsname {
    char sysname[256], nodename[256], release[256], version[256], machine[256];
};

struct passwd {
    char *pw_name, *pw_passwd;
    uid_t pw_uid;
    gid_t pw_gid;
    time_t pw_change;
    char *pw_class, *pw_gecos, *pw_dir, *pw_shell;
    time_t pw_expire;
};

struct termios {
    unsigned long c_iflag, c_oflag, c_cflag, c_lflag;
    unsigned char c_cc[20];
    unsigned long c_ispeed, c_ospeed;
};

struct msghdr {
    void *msg_name;
    socklen_t msg_namelen;
    struct iovec *msg_iov;
    int msg_iovlen;
    void *msg_control;
    socklen_t msg_controllen;
    int msg_flags;
};

struct addrinfo {
    int ai_flags, ai_family, ai_socktype, ai_protocol;
    socklen_t ai_addrlen;
    char *ai_canonname;
    struct sockaddr *ai_addr;
    struct addrinfo *ai_next;
};

struct regmatch_t {
    long long rm_so, rm_eo;
};

struct mach_timebase_info {
    unsigned numer, denom;
};

struct __float2 {
    float __sinval, __cosval;
};

struct __double2 {
    double __sinval, __cosval;
};

extern FILE *__stdinp;
extern FILE *__stdoutp;
extern FILE *__stderrp;
extern size_t __stack_chk_guard;
extern unsigned mach_task_self_;
extern size_t vm_page_size;
extern int __mb_cur_max;
extern int optreset;

int *__error(void) __attribute__((const));
void *_tlv_bootstrap(void *descriptor);
void _tlv_atexit(void (*handler)(void *), void *argument);
_Noreturn void __assert_rtn(const char *function, const char *file, int line,
                            const char *assertion);
int sigsetjmp(struct __jmp_buf_tag *env, int save_mask) __attribute__((returns_twice));
_Noreturn void errc(int status, int error, const char *format PRINTF, ...);
void warnc(int error, const char *format PRINTF, ...);
const char *getprogname(void);
void setprogname(const char *name ANY);
char ***_NSGetEnviron(void);
char ***_NSGetArgv(void);
int *_NSGetArgc(void);
int _NSGetExecutablePath(char *buffer, uint32_t *size);
uint32_t _dyld_image_count(void);
const char *_dyld_get_image_name(uint32_t index);
const void *_dyld_get_image_header(uint32_t index);
intptr_t _dyld_get_image_vmaddr_slide(uint32_t index);

int __srget(FILE *stream);
int __swbuf(int c, FILE *stream);
int fpurge(FILE *stream);
char *fgetln(FILE *stream, size_t *length);
int __maskrune(int c, unsigned long mask) __attribute__((pure));
int __tolower(int c) __attribute__((pure));
int __toupper(int c) __attribute__((pure));
int ___mb_cur_max(void);
void __bzero(void *s SPAN(n), size_t n);
void memset_pattern4(void *s SPAN(n), const void *pattern SPAN(4), size_t n);
void memset_pattern8(void *s SPAN(n), const void *pattern SPAN(8), size_t n);
void memset_pattern16(void *s SPAN(n), const void *pattern SPAN(16), size_t n);
int memset_s(void *s SPAN(room), size_t room, int c, size_t n);
size_t __strlcpy_chk(char *dest SPAN(n), const char *src, size_t n, size_t room);
size_t __strlcat_chk(char *dest SPAN(n), const char *src, size_t n, size_t room);
char *strnstr(const char *s ANY, const char *needle, size_t n);
int strerror_r(int error, char *buffer SPAN(size), size_t size);
char *basename(char *path);
long long strtonum(const char *s, long long least, long long most, const char **error);
void qsort_r(void *base, size_t count, size_t size, void *context,
             int (*compare)(void *, const void *, const void *));
void srandomdev(void);
int CCRandomGenerateBytes(void *buffer SPAN(size), size_t size);
struct __double2 __sincos_stret(double x);
struct __float2 __sincosf_stret(float x);
double __exp10(double x);
float __exp10f(float x);
int __fpclassifyd(double x);

void *reallocf(void *block, size_t size);
size_t malloc_size(const void *block);
size_t malloc_good_size(size_t size);
malloc_zone_t *malloc_default_zone(void);
malloc_zone_t *malloc_create_zone(size_t size, unsigned flags);
void malloc_set_zone_name(malloc_zone_t *zone, const char *name);
void *malloc_zone_malloc(malloc_zone_t *zone, size_t size);
void *malloc_zone_calloc(malloc_zone_t *zone, size_t count, size_t size);
void *malloc_zone_realloc(malloc_zone_t *zone, void *block, size_t size);
void malloc_zone_free(malloc_zone_t *zone, void *block);
void *malloc_type_malloc(size_t size, uint64_t type);
void *malloc_type_calloc(size_t count, size_t size, uint64_t type);
void *malloc_type_realloc(void *block, size_t size, uint64_t type);

int stat64(const char *path, struct stat *info);
int lstat64(const char *path, struct stat *info);
int fstat64(int fd, struct stat *info);
int statfs(const char *path, struct statfs *info SPAN(2168));
int fstatfs(int fd, struct statfs *info SPAN(2168));
int statfs64(const char *path, struct statfs *info SPAN(2168));
int fstatfs64(int fd, struct statfs *info SPAN(2168));
int glob(const char *pattern, int flags, int (*on_error)(const char *, int),
         glob_t *matches SPAN(88));
void globfree(glob_t *matches SPAN(88));
int chflags(const char *path, unsigned flags);
int lchflags(const char *path, unsigned flags);
int fchflags(int fd, unsigned flags);
int copyfile(const char *from, const char *to, void *state, uint32_t flags);
int fcopyfile(int from, int to, void *state, uint32_t flags);
int fsctl(const char *path, unsigned long request, void *data, unsigned options);
int mount(const char *type, const char *target, int flags, void *data);
int sendfile(int from, int to, off_t offset, off_t *size, struct sf_hdtr *extra, int flags);
int shm_open(const char *name, int flags, ...);
int poll(struct pollfd *fds SPAN(count), unsigned count, int timeout);
int __darwin_check_fd_set_overflow(int fd, const void *set SPAN(1), int unlimited);
ssize_t getxattr(const char *path, const char *name, void *value SPAN(size), size_t size,
                 uint32_t position, int options);
ssize_t fgetxattr(int fd, const char *name, void *value SPAN(size), size_t size, uint32_t position,
                  int options);
int setxattr(const char *path, const char *name, const void *value SPAN(size), size_t size,
             uint32_t position, int options);
int fsetxattr(int fd, const char *name, const void *value SPAN(size), size_t size,
              uint32_t position, int options);
ssize_t listxattr(const char *path, char *names SPAN(size), size_t size, int options);
ssize_t flistxattr(int fd, char *names SPAN(size), size_t size, int options);
int removexattr(const char *path, const char *name, int options);
int fremovexattr(int fd, const char *name, int options);
int kqueue(void);
int kevent(int queue, const struct kevent *changes, int change_count, struct kevent *events,
           int event_count, const struct timespec *timeout);
unsigned long cfgetispeed(const struct termios *settings);
unsigned long cfgetospeed(const struct termios *settings);
int cfsetispeed(struct termios *settings, unsigned long speed);
int cfsetospeed(struct termios *settings, unsigned long speed);
int cfsetspeed(struct termios *settings, unsigned long speed);
int login_tty(int fd);
char *ctermid_r(char *buffer);

int setgroups(int count, const gid_t *groups SPAN(count));
int issetugid(void);
int syscall(int number, ...);
int ptrace(int request, pid_t pid, char *address, int data);
int sysctl(int *name SPAN(count), unsigned count, void *old, size_t *old_size,
           void *value SPAN(size), size_t size);
int sysctlbyname(const char *name, void *old, size_t *old_size, void *value SPAN(size),
                 size_t size);
int gethostuuid(unsigned char id[16], const struct timespec *timeout);
int proc_pidpath(int pid, void *buffer SPAN(size), uint32_t size);
int proc_regionfilename(int pid, uint64_t address, void *buffer SPAN(size), uint32_t size);
int pthread_setname_np(const char *name);
int pthread_main_np(void);
int pthread_threadid_np(pthread_t thread, uint64_t *id);
void *pthread_get_stackaddr_np(pthread_t thread);
size_t pthread_get_stacksize_np(pthread_t thread);
int pthread_attr_setscope(pthread_attr_t *attributes, int scope);
int pthread_cond_timedwait_relative_np(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                       const struct timespec *duration);
void os_unfair_lock_lock(void *lock);
void os_unfair_lock_unlock(void *lock);
_Bool os_log_type_enabled(void *log, uint8_t type);
void _os_log_impl(void *module, void *log, uint8_t type, const char *format,
                  uint8_t *arguments SPAN(size), uint32_t size);
void dispatch_once(intptr_t *once ANY, void *block);
void dispatch_once_f(intptr_t *once ANY, void *context, void (*start)(void *));
void dispatch_async(void *queue, void *block);
void dispatch_sync(void *queue, void *block);
void *dispatch_get_global_queue(intptr_t priority, size_t flags);
void *dispatch_semaphore_create(intptr_t value);
intptr_t dispatch_semaphore_wait(void *semaphore, uint64_t deadline);
intptr_t dispatch_semaphore_signal(void *semaphore);
void dispatch_release(void *object);

uint64_t mach_absolute_time(void);
uint64_t mach_continuous_time(void);
uint64_t clock_gettime_nsec_np(clockid_t clock);
int mach_timebase_info(struct mach_timebase_info *info);
unsigned mach_host_self(void);
unsigned mach_thread_self(void);
int mach_port_deallocate(unsigned task, unsigned port);
int task_for_pid(unsigned task, int pid, unsigned *result);
int task_info(unsigned task, unsigned flavor, int *info ANY, unsigned *count);
int task_threads(unsigned task, unsigned **threads, unsigned *count);
int vm_allocate(unsigned task, size_t *address, size_t size, int flags);
int vm_deallocate(unsigned task, size_t address, size_t size);
int vm_protect(unsigned task, size_t address, size_t size, int is_limit, int protection);
int mach_vm_read_overwrite(unsigned task, uint64_t address, uint64_t size, uint64_t buffer,
                           uint64_t *copied);
int mach_vm_write(unsigned task, uint64_t address, size_t data, unsigned size);
int mach_vm_region(unsigned task, uint64_t *address, uint64_t *size, int flavor, int *info ANY,
                   unsigned *count, unsigned *object);

CFTypeRef CFRetain(CFTypeRef object);
void CFRelease(CFTypeRef object);
CFTypeRef CFStringCreateWithCString(CFTypeRef allocator, const char *s, uint32_t encoding);
unsigned char CFStringGetCString(CFTypeRef string, char *buffer SPAN(size), long size,
                                 uint32_t encoding);
long CFStringGetLength(CFTypeRef string);
long CFArrayGetCount(CFTypeRef array);
const void *CFArrayGetValueAtIndex(CFTypeRef array, long index);
const void *CFDictionaryGetValue(CFTypeRef dictionary, const void *key);
void *objc_getClass(const char *name);
void *sel_registerName(const char *name);
void *objc_alloc(void *type);
void *objc_retain(void *object);
void objc_release(void *object);
void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *pool);
_Noreturn void objc_exception_throw(void *exception);
_Noreturn void _ZNSt3__122__libcpp_verbose_abortEPKcz(const char *format PRINTF, ...);
