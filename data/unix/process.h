// Signals, child processes, limits, scheduling, shared memory and dynamic linking.

typedef struct sigset_t sigset_t;
typedef struct siginfo_t siginfo_t;
typedef struct stack_t stack_t;
typedef struct cpu_set_t cpu_set_t;
typedef struct posix_spawnattr_t posix_spawnattr_t;
typedef struct posix_spawn_file_actions_t posix_spawn_file_actions_t;
typedef struct Dl_info Dl_info;
typedef struct ucontext_t ucontext_t;
typedef void (*sighandler_t)(int);

#if WIDE
struct sigset_t {
    unsigned long __val[16];
};
#endif

#if NARROW
struct sigset_t {
    unsigned long __val[32];
};
#endif

struct sigaction {
    sighandler_t sa_handler;
    sigset_t sa_mask;
    int sa_flags;
    void (*sa_restorer)(void);
};

struct stack_t {
    void *ss_sp;
    int ss_flags;
    size_t ss_size;
};

struct rlimit {
    unsigned long rlim_cur, rlim_max;
};

struct rlimit64 {
    uint64_t rlim_cur, rlim_max;
};

struct rusage {
    struct timeval ru_utime, ru_stime;
    long ru_maxrss, ru_ixrss, ru_idrss, ru_isrss, ru_minflt, ru_majflt, ru_nswap, ru_inblock;
    long ru_oublock, ru_msgsnd, ru_msgrcv, ru_nsignals, ru_nvcsw, ru_nivcsw;
};

struct utsname {
    char sysname[65], nodename[65], release[65], version[65], machine[65], domainname[65];
};

struct sched_param {
    int sched_priority;
};

struct Dl_info {
    const char *dli_fname;
    void *dli_fbase;
    const char *dli_sname;
    void *dli_saddr;
};

sighandler_t signal(int number, sighandler_t handler);
sighandler_t __sysv_signal(int number, sighandler_t handler);
int sigaction(int number, const struct sigaction *action, struct sigaction *old);
int siginterrupt(int number, int interrupts);
int sigaltstack(const stack_t *stack, stack_t *old);
int raise(int number);
int kill(pid_t pid, int number);
int killpg(pid_t group, int number);
void psignal(int number, const char *message);
const char *sigdescr_np(int number);
int __libc_current_sigrtmin(void);
int __libc_current_sigrtmax(void);
int sigemptyset(sigset_t *set);
int sigfillset(sigset_t *set);
int sigaddset(sigset_t *set, int number);
int sigdelset(sigset_t *set, int number);
int sigismember(const sigset_t *set, int number);
int sigisemptyset(const sigset_t *set);
int sigprocmask(int how, const sigset_t *set, sigset_t *old);
int sigsetmask(int mask);
int sigpending(sigset_t *set);
int sigsuspend(const sigset_t *mask);
int sigwait(const sigset_t *set, int *number);
int sigwaitinfo(const sigset_t *set, siginfo_t *info SPAN(128));
int sigtimedwait(const sigset_t *set, siginfo_t *info SPAN(128), const struct timespec *timeout);
int signalfd(int fd, const sigset_t *mask, int flags);
int getcontext(ucontext_t *context) __attribute__((returns_twice));
int setcontext(const ucontext_t *context);
int swapcontext(ucontext_t *saved, const ucontext_t *context) __attribute__((returns_twice));
void makecontext(ucontext_t *context, void (*start)(void), int count, ...);

pid_t wait(int *status);
pid_t waitpid(pid_t pid, int *status, int options);
pid_t wait3(int *status, int options, struct rusage *usage);
pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage);
int waitid(unsigned type, id_t id, siginfo_t *info SPAN(128), int options);
int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions SPAN(80),
                const posix_spawnattr_t *attributes SPAN(336), char *const argv[],
                char *const envp[]);
int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions SPAN(80),
                 const posix_spawnattr_t *attributes SPAN(336), char *const argv[],
                 char *const envp[]);
int posix_spawn_file_actions_init(posix_spawn_file_actions_t *actions SPAN(80));
int posix_spawn_file_actions_destroy(posix_spawn_file_actions_t *actions SPAN(80));
int posix_spawn_file_actions_addclose(posix_spawn_file_actions_t *actions SPAN(80), int fd);
int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions SPAN(80), int fd,
                                     int new_fd);
int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *actions SPAN(80), int fd,
                                     const char *path, int flags, mode_t mode);
int posix_spawnattr_init(posix_spawnattr_t *attributes SPAN(336));
int posix_spawnattr_destroy(posix_spawnattr_t *attributes SPAN(336));
int posix_spawnattr_setflags(posix_spawnattr_t *attributes SPAN(336), short flags);
int posix_spawnattr_setsigmask(posix_spawnattr_t *attributes SPAN(336), const sigset_t *mask);
int posix_spawnattr_setsigdefault(posix_spawnattr_t *attributes SPAN(336), const sigset_t *set);

int getrlimit(unsigned resource, struct rlimit *limit);
int setrlimit(unsigned resource, const struct rlimit *limit);
int getrlimit64(unsigned resource, struct rlimit64 *limit);
int setrlimit64(unsigned resource, const struct rlimit64 *limit);
int prlimit(pid_t pid, unsigned resource, const struct rlimit *limit, struct rlimit *old);
int getrusage(int who, struct rusage *usage);
int getpriority(unsigned which, id_t who);
int setpriority(unsigned which, id_t who, int priority);
int uname(struct utsname *names);
int sysinfo(struct sysinfo *info SPAN(112));
int get_nprocs(void);
int get_nprocs_conf(void);
int prctl(int option, ...);
long ptrace(unsigned request, ...);
int personality(unsigned long persona);
int klogctl(int type, char *buffer, int size);

int sched_yield(void);
int sched_getcpu(void);
int sched_get_priority_min(int policy);
int sched_get_priority_max(int policy);
int sched_getscheduler(pid_t pid);
int sched_setscheduler(pid_t pid, int policy, const struct sched_param *parameter);
int sched_getparam(pid_t pid, struct sched_param *parameter);
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set SPAN(size));
int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *set SPAN(size));
int __sched_cpucount(size_t size, const cpu_set_t *set SPAN(size));
cpu_set_t *__sched_cpualloc(size_t count);
void __sched_cpufree(cpu_set_t *set);
int unshare(int flags);
int setns(int fd, int type);

int ftok(const char *path, int id);
int shmget(int key, size_t size, int flags);
void *shmat(int id, const void *address, int flags);
int shmdt(const void *address);
int shmctl(int id, int command, struct shmid_ds *info);
int semget(int key, int count, int flags);
int semop(int id, struct sembuf *operations, size_t count);
int semctl(int id, int number, int command, ...);
int msgget(int key, int flags);
int msgctl(int id, int command, struct msqid_ds *info);
int msgsnd(int id, const void *message, size_t size, int flags);
ssize_t msgrcv(int id, void *message, size_t size, long type, int flags);

void *dlopen(const char *path, int flags);
int dlclose(void *library);
void *dlsym(void *library, const char *name);
void *dlvsym(void *library, const char *name, const char *version);
char *dlerror(void);
int dladdr(const void *address, Dl_info *info);
int dlinfo(void *library, int request, void *result);
int dl_iterate_phdr(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context);
