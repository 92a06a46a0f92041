// <stdlib.h> and <inttypes.h>.

struct div_t {
    int quot, rem;
};

struct ldiv_t {
    long quot, rem;
};

struct lldiv_t {
    long long quot, rem;
};

typedef struct div_t div_t;
typedef struct ldiv_t ldiv_t;
typedef struct lldiv_t lldiv_t;
typedef struct lldiv_t imaxdiv_t;

void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *block, size_t size);
void free(void *block);

_Noreturn void abort(void);
_Noreturn void exit(int status);
_Noreturn void _Exit(int status);
_Noreturn void quick_exit(int status);
int atexit(void (*handler)(void));
int at_quick_exit(void (*handler)(void));
int system(const char *command);
char *getenv(const char *name);
int putenv(char *setting);

int atoi(const char *s);
long atol(const char *s);
long long atoll(const char *s);
double atof(const char *s);
long strtol(const char *s, char **end, int base);
long long strtoll(const char *s, char **end, int base);
unsigned long strtoul(const char *s, char **end, int base);
unsigned long long strtoull(const char *s, char **end, int base);
intmax_t strtoimax(const char *s, char **end, int base);
uintmax_t strtoumax(const char *s, char **end, int base);
float strtof(const char *s, char **end);
double strtod(const char *s, char **end);
long double strtold(const char *s, char **end);
char *gcvt(double value, int digits, char *buffer);
char *ecvt(double value, int digits, int *point, int *sign);
char *fcvt(double value, int digits, int *point, int *sign);

int abs(int value) __attribute__((const));
long labs(long value) __attribute__((const));
long long llabs(long long value) __attribute__((const));
intmax_t imaxabs(intmax_t value);
div_t div(int dividend, int divisor);
ldiv_t ldiv(long dividend, long divisor);
lldiv_t lldiv(long long dividend, long long divisor);
imaxdiv_t imaxdiv(intmax_t dividend, intmax_t divisor);

int rand(void);
void srand(unsigned seed);

// The callbacks are given pointers into these arrays, and may keep them.
void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));
void *bsearch(const void *key, const void *base, size_t count, size_t size,
              int (*compare)(const void *, const void *));

char *mktemp(char *pattern);
