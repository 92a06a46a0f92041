// Types that several headers share.

typedef long intptr_t;
typedef long ssize_t;
typedef long off_t;
typedef int clockid_t;
typedef int pid_t;
typedef unsigned uid_t;
typedef unsigned gid_t;
typedef unsigned id_t;
typedef unsigned mode_t;
typedef unsigned long ino_t;
typedef struct __locale_struct *locale_t;

#if WIDE
typedef long int64_t;
typedef unsigned long uint64_t;
typedef long intmax_t;
typedef unsigned long uintmax_t;
typedef long off64_t;
typedef unsigned long dev_t;
#endif

#if NARROW
typedef long long off64_t;
typedef unsigned long long dev_t;
#endif

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

struct iovec {
    void *iov_base;
    size_t iov_len;
};
