// What POSIX and glibc add to <stdlib.h>, with <malloc.h> and <search.h>.

void *reallocarray(void *block, size_t count, size_t size);
void *aligned_alloc(size_t alignment, size_t size);
void *memalign(size_t alignment, size_t size);
void *valloc(size_t size);
int posix_memalign(void **block, size_t alignment, size_t size);
size_t malloc_usable_size(void *block);
int malloc_trim(size_t pad);
int mallopt(int option, int value);

int on_exit(void (*handler)(int, void *), void *argument);
char *secure_getenv(const char *name);
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
int clearenv(void);

long long strtoq(const char *s, char **end, int base);
long __isoc23_strtol(const char *s, char **end, int base);
long long __isoc23_strtoll(const char *s, char **end, int base);
unsigned long __isoc23_strtoul(const char *s, char **end, int base);
unsigned long long __isoc23_strtoull(const char *s, char **end, int base);
intmax_t __isoc23_strtoimax(const char *s, char **end, int base);
uintmax_t __isoc23_strtoumax(const char *s, char **end, int base);
long __strtol_internal(const char *s, char **end, int base, int group);
unsigned long __strtoul_internal(const char *s, char **end, int base, int group);
long long strtoll_l(const char *s, char **end, int base, locale_t locale);
unsigned long long strtoull_l(const char *s, char **end, int base, locale_t locale);
float strtof_l(const char *s, char **end, locale_t locale);
double strtod_l(const char *s, char **end, locale_t locale);
long double strtold_l(const char *s, char **end, locale_t locale);
long a64l(const char *s);
char *l64a(long value);

int rand_r(unsigned *seed);
long random(void);
void srandom(unsigned seed);
char *initstate(unsigned seed, char *state, size_t size);
char *setstate(char *state);
double drand48(void);
double erand48(unsigned short state[3]);
long lrand48(void);
long nrand48(unsigned short state[3]);
long mrand48(void);
long jrand48(unsigned short state[3]);
void srand48(long seed);
uint32_t arc4random(void);
void arc4random_buf(void *buffer SPAN(size), size_t size);
uint32_t arc4random_uniform(uint32_t limit);

void qsort_r(void *base, size_t count, size_t size,
             int (*compare)(const void *, const void *, void *), void *context);
void *lfind(const void *key, const void *base, size_t *count, size_t size,
            int (*compare)(const void *, const void *));
void *tsearch(const void *key, void **root, int (*compare)(const void *, const void *));
void *tfind(const void *key, void *const *root, int (*compare)(const void *, const void *));
void *tdelete(const void *key, void **root, int (*compare)(const void *, const void *));
void twalk(const void *root, void (*visit)(const void *, unsigned, int));
void tdestroy(void *root, void (*release)(void *));

char *mkdtemp(char *pattern);
int mkstemp(char *pattern);
int mkstemp64(char *pattern);
int mkstemps(char *pattern, int suffix_length);
int mkostemp(char *pattern, int flags);
int mkostemp64(char *pattern, int flags);
int mkostemps(char *pattern, int suffix_length, int flags);
char *realpath(const char *path, char *resolved);
char *__realpath_chk(const char *path, char *resolved SPAN(room), size_t room);
char *canonicalize_file_name(const char *path);
int getloadavg(double *loads SPAN(count), int count);
int getsubopt(char **option, char *const tokens[], char **value);
int rpmatch(const char *response);
int posix_openpt(int flags);
int grantpt(int fd);
int unlockpt(int fd);
char *ptsname(int fd);
int ptsname_r(int fd, char *buffer SPAN(size), size_t size);
