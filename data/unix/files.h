// Opening, describing, listing, matching and watching files.

typedef struct __dirstream DIR;
typedef struct FTS FTS;
typedef struct _ftsent FTSENT;
typedef struct glob_t glob_t;
typedef struct fd_set fd_set;

struct stat {
    dev_t st_dev;
    ino_t st_ino;
    unsigned long st_nlink;
    mode_t st_mode;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    off_t st_size;
    long st_blksize, st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    long __glibc_reserved[3];
};

struct stat64 {
    dev_t st_dev;
    ino_t st_ino;
    unsigned long st_nlink;
    mode_t st_mode;
    uid_t st_uid;
    gid_t st_gid;
    dev_t st_rdev;
    off_t st_size;
    long st_blksize, st_blocks;
    struct timespec st_atim, st_mtim, st_ctim;
    long __glibc_reserved[3];
};

struct dirent {
    ino_t d_ino;
    off_t d_off;
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[256];
};

struct dirent64 {
    uint64_t d_ino;
    off64_t d_off;
    unsigned short d_reclen;
    unsigned char d_type;
    char d_name[256];
};

struct utimbuf {
    time_t actime, modtime;
};

struct mntent {
    char *mnt_fsname, *mnt_dir, *mnt_type, *mnt_opts;
    int mnt_freq, mnt_passno;
};

struct pollfd {
    int fd;
    short events, revents;
};

int open(const char *path, int flags, ...);
int open64(const char *path, int flags, ...);
int openat(int dir, const char *path, int flags, ...);
int openat64(int dir, const char *path, int flags, ...);
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int dir, const char *path, int flags);
int __openat64_2(int dir, const char *path, int flags);
int creat(const char *path, mode_t mode);
int creat64(const char *path, mode_t mode);
int fcntl(int fd, int command, ...);
int fcntl64(int fd, int command, ...);
int ioctl(int fd, unsigned long request, ...);
int flock(int fd, int operation);
int fallocate(int fd, int mode, off_t offset, off_t size);
int fallocate64(int fd, int mode, off64_t offset, off64_t size);
int posix_fallocate(int fd, off_t offset, off_t size);
int posix_fallocate64(int fd, off64_t offset, off64_t size);
int posix_fadvise(int fd, off_t offset, off_t size, int advice);
int posix_fadvise64(int fd, off64_t offset, off64_t size, int advice);
int name_to_handle_at(int dir, const char *path, struct file_handle *handle, int *mount, int flags);
int open_by_handle_at(int mount, struct file_handle *handle, int flags);

int stat(const char *path, struct stat *info);
int lstat(const char *path, struct stat *info);
int fstat(int fd, struct stat *info);
int fstatat(int dir, const char *path, struct stat *info, int flags);
int stat64(const char *path, struct stat64 *info);
int lstat64(const char *path, struct stat64 *info);
int fstat64(int fd, struct stat64 *info);
int fstatat64(int dir, const char *path, struct stat64 *info, int flags);
int __xstat(int version, const char *path, struct stat *info);
int __lxstat(int version, const char *path, struct stat *info);
int __fxstat(int version, int fd, struct stat *info);
int __fxstatat(int version, int dir, const char *path, struct stat *info, int flags);
int __xstat64(int version, const char *path, struct stat64 *info);
int __lxstat64(int version, const char *path, struct stat64 *info);
int __fxstat64(int version, int fd, struct stat64 *info);
int __fxstatat64(int version, int dir, const char *path, struct stat64 *info, int flags);
int statx(int dir, const char *path, int flags, unsigned mask, struct statx *info SPAN(256));
int statfs(const char *path, struct statfs *info SPAN(120));
int fstatfs(int fd, struct statfs *info SPAN(120));
int statfs64(const char *path, struct statfs64 *info SPAN(120));
int fstatfs64(int fd, struct statfs64 *info SPAN(120));
int statvfs(const char *path, struct statvfs *info SPAN(112));
int fstatvfs(int fd, struct statvfs *info SPAN(112));
int statvfs64(const char *path, struct statvfs64 *info SPAN(112));
int fstatvfs64(int fd, struct statvfs64 *info SPAN(112));
unsigned gnu_dev_major(dev_t device);
unsigned gnu_dev_minor(dev_t device);
dev_t gnu_dev_makedev(unsigned major, unsigned minor);

mode_t umask(mode_t mask);
int chmod(const char *path, mode_t mode);
int lchmod(const char *path, mode_t mode);
int fchmod(int fd, mode_t mode);
int fchmodat(int dir, const char *path, mode_t mode, int flags);
int mkdir(const char *path, mode_t mode);
int mkdirat(int dir, const char *path, mode_t mode);
int mkfifo(const char *path, mode_t mode);
int mkfifoat(int dir, const char *path, mode_t mode);
int mknod(const char *path, mode_t mode, dev_t device);
int mknodat(int dir, const char *path, mode_t mode, dev_t device);
int utime(const char *path, const struct utimbuf *times);
int utimes(const char *path, const struct timeval times[2]);
int lutimes(const char *path, const struct timeval times[2]);
int futimes(int fd, const struct timeval times[2]);
int futimesat(int dir, const char *path, const struct timeval times[2]);
int futimens(int fd, const struct timespec times[2]);
int utimensat(int dir, const char *path, const struct timespec times[2], int flags);

ssize_t getxattr(const char *path, const char *name, void *value SPAN(size), size_t size);
ssize_t lgetxattr(const char *path, const char *name, void *value SPAN(size), size_t size);
ssize_t fgetxattr(int fd, const char *name, void *value SPAN(size), size_t size);
int setxattr(const char *path, const char *name, const void *value SPAN(size), size_t size,
             int flags);
int lsetxattr(const char *path, const char *name, const void *value SPAN(size), size_t size,
              int flags);
int fsetxattr(int fd, const char *name, const void *value SPAN(size), size_t size, int flags);
ssize_t listxattr(const char *path, char *names SPAN(size), size_t size);
ssize_t llistxattr(const char *path, char *names SPAN(size), size_t size);
ssize_t flistxattr(int fd, char *names SPAN(size), size_t size);
int removexattr(const char *path, const char *name);
int lremovexattr(const char *path, const char *name);
int fremovexattr(int fd, const char *name);

DIR *opendir(const char *path);
DIR *fdopendir(int fd);
int closedir(DIR *dir);
struct dirent *readdir(DIR *dir);
struct dirent64 *readdir64(DIR *dir);
void rewinddir(DIR *dir);
void seekdir(DIR *dir, long position);
long telldir(DIR *dir);
int dirfd(DIR *dir);
ssize_t getdents64(int fd, void *buffer SPAN(size), size_t size);
int scandir(const char *path, struct dirent ***entries, int (*keep)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **));
int scandir64(const char *path, struct dirent64 ***entries, int (*keep)(const struct dirent64 *),
              int (*compare)(const struct dirent64 **, const struct dirent64 **));
int alphasort(const struct dirent **a, const struct dirent **b);
int alphasort64(const struct dirent64 **a, const struct dirent64 **b);
int versionsort(const struct dirent **a, const struct dirent **b);
int versionsort64(const struct dirent64 **a, const struct dirent64 **b);
int ftw(const char *path, int (*visit)(const char *, const struct stat *, int), int depth);
int nftw(const char *path, int (*visit)(const char *, const struct stat *, int, struct FTW *),
         int depth, int flags);
int nftw64(const char *path, int (*visit)(const char *, const struct stat64 *, int, struct FTW *),
           int depth, int flags);
FTS *fts_open(char *const paths[], int options, int (*compare)(const FTSENT **, const FTSENT **));
FTSENT *fts_read(FTS *walk);
int fts_set(FTS *walk, FTSENT *entry, int instruction);
int fts_close(FTS *walk);
int fnmatch(const char *pattern, const char *name, int flags);
int glob(const char *pattern, int flags, int (*on_error)(const char *, int),
         glob_t *matches SPAN(72));
void globfree(glob_t *matches SPAN(72));

FILE *setmntent(const char *path, const char *mode);
struct mntent *getmntent(FILE *stream);
struct mntent *getmntent_r(FILE *stream, struct mntent *entry, char *buffer, int size);
char *hasmntopt(const struct mntent *entry, const char *option);
int endmntent(FILE *stream);
int mount(const char *source, const char *target, const char *type, unsigned long flags,
          const void *data);
int umount(const char *target);
int umount2(const char *target, int flags);

int poll(struct pollfd *fds SPAN(count), unsigned long count, int timeout);
int __poll_chk(struct pollfd *fds SPAN(count), unsigned long count, int timeout, size_t room);
int ppoll(struct pollfd *fds SPAN(count), unsigned long count, const struct timespec *timeout,
          const sigset_t *mask);
int select(int count, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout);
int pselect(int count, fd_set *readable, fd_set *writable, fd_set *failed,
            const struct timespec *timeout, const sigset_t *mask);
long __fdelt_chk(long fd);
int epoll_create(int size);
int epoll_create1(int flags);
int epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event);
int epoll_wait(int epoll, struct epoll_event *events, int count, int timeout);
int epoll_pwait(int epoll, struct epoll_event *events, int count, int timeout,
                const sigset_t *mask);
int eventfd(unsigned value, int flags);
int inotify_init(void);
int inotify_init1(int flags);
int inotify_add_watch(int fd, const char *path, uint32_t mask);
int inotify_rm_watch(int fd, int watch);
