// <time.h>.

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

extern char *__tzname[2];
extern long __timezone;
extern int __daylight;

time_t time(time_t *result);
clock_t clock(void);
double difftime(time_t end, time_t start);
int timespec_get(struct timespec *now, int base);

void tzset(void);
struct tm *gmtime(const time_t *time);
struct tm *localtime(const time_t *time);
time_t mktime(struct tm *time);
char *asctime(const struct tm *time);
char *ctime(const time_t *time);
size_t strftime(char *buffer SPAN(size), size_t size, const char *format, const struct tm *time);
