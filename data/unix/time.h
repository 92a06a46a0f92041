// What POSIX adds to <time.h>, with <sys/time.h> and <sys/times.h>.

typedef void *timer_t;

struct itimerspec {
    struct timespec it_interval, it_value;
};

struct itimerval {
    struct timeval it_interval, it_value;
};

struct tms {
    clock_t tms_utime, tms_stime, tms_cutime, tms_cstime;
};

extern char *tzname[2];
extern long timezone;
extern int daylight;

clock_t times(struct tms *result);
int gettimeofday(struct timeval *now, void *zone SPAN(8));
int settimeofday(const struct timeval *now, const struct timezone *zone SPAN(8));
int clock_gettime(clockid_t clock, struct timespec *now);
int clock_settime(clockid_t clock, const struct timespec *now);
int clock_getres(clockid_t clock, struct timespec *resolution);
int nanosleep(const struct timespec *duration, struct timespec *left);
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *duration,
                    struct timespec *left);

struct tm *gmtime_r(const time_t *time, struct tm *result);
struct tm *localtime_r(const time_t *time, struct tm *result);
time_t timegm(struct tm *time);
time_t timelocal(struct tm *time);
char *asctime_r(const struct tm *time, char *buffer);
char *ctime_r(const time_t *time, char *buffer);
size_t strftime_l(char *buffer SPAN(size), size_t size, const char *format, const struct tm *time,
                  locale_t locale);
char *strptime(const char *s, const char *format, struct tm *time);

int getitimer(unsigned which, struct itimerval *value);
int setitimer(unsigned which, const struct itimerval *value, struct itimerval *old);
int timer_create(clockid_t clock, struct sigevent *event SPAN(64), timer_t *timer);
int timer_delete(timer_t timer);
int timer_gettime(timer_t timer, struct itimerspec *value);
int timer_settime(timer_t timer, int flags, const struct itimerspec *value, struct itimerspec *old);
int timerfd_create(clockid_t clock, int flags);
int timerfd_settime(int fd, int flags, const struct itimerspec *value, struct itimerspec *old);
