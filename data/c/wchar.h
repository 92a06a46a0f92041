// <wchar.h> and <wctype.h>.

typedef struct mbstate_t mbstate_t;
typedef unsigned long wctype_t;

struct mbstate_t {
    int __count;
    unsigned __value;
};

int mblen(const char *s SPAN(n), size_t n);
int mbtowc(wchar_t *c SPAN(1), const char *s SPAN(n), size_t n);
int wctomb(char *s, wchar_t c);
size_t mbstowcs(wchar_t *dest SPAN(n), const char *src, size_t n);
size_t wcstombs(char *dest SPAN(n), const wchar_t *src, size_t n);
wint_t btowc(int c);
int wctob(wint_t c);
int mbsinit(const mbstate_t *state);
size_t mbrlen(const char *s SPAN(n), size_t n, mbstate_t *state);
size_t mbrtowc(wchar_t *c SPAN(1), const char *s SPAN(n), size_t n, mbstate_t *state);
size_t mbrtoc32(unsigned *c, const char *s SPAN(n), size_t n, mbstate_t *state);
size_t wcrtomb(char *s, wchar_t c, mbstate_t *state);
size_t c32rtomb(char *s, unsigned c, mbstate_t *state);
size_t mbsrtowcs(wchar_t *dest SPAN(n), const char **src, size_t n, mbstate_t *state);
size_t wcsrtombs(char *dest SPAN(n), const wchar_t **src, size_t n, mbstate_t *state);

wchar_t *wmemcpy(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n);
wchar_t *wmemmove(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n);
wchar_t *wmemset(wchar_t *s SPAN(n), wchar_t c, size_t n);
wchar_t *wmemchr(const wchar_t *s SPAN(n), wchar_t c, size_t n);
int wmemcmp(const wchar_t *a SPAN(n), const wchar_t *b SPAN(n), size_t n);
size_t wcslen(const wchar_t *s);
wchar_t *wcscpy(wchar_t *dest, const wchar_t *src);
wchar_t *wcsncpy(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n);
wchar_t *wcscat(wchar_t *dest, const wchar_t *src);
wchar_t *wcsncat(wchar_t *dest, const wchar_t *src, size_t n);
wchar_t *wcsdup(const wchar_t *s);
int wcscmp(const wchar_t *a, const wchar_t *b);
int wcsncmp(const wchar_t *a, const wchar_t *b, size_t n);
int wcscoll(const wchar_t *a, const wchar_t *b);
size_t wcsxfrm(wchar_t *dest SPAN(n), const wchar_t *src, size_t n);
wchar_t *wcschr(const wchar_t *s, wchar_t c);
wchar_t *wcsrchr(const wchar_t *s, wchar_t c);
wchar_t *wcsstr(const wchar_t *s, const wchar_t *needle);
wchar_t *wcspbrk(const wchar_t *s, const wchar_t *accept);
size_t wcsspn(const wchar_t *s, const wchar_t *accept);
size_t wcscspn(const wchar_t *s, const wchar_t *reject);
wchar_t *wcstok(wchar_t *s, const wchar_t *delimiters, wchar_t **state);
long wcstol(const wchar_t *s, wchar_t **end, int base);
long long wcstoll(const wchar_t *s, wchar_t **end, int base);
unsigned long wcstoul(const wchar_t *s, wchar_t **end, int base);
unsigned long long wcstoull(const wchar_t *s, wchar_t **end, int base);
float wcstof(const wchar_t *s, wchar_t **end);
double wcstod(const wchar_t *s, wchar_t **end);
long double wcstold(const wchar_t *s, wchar_t **end);
size_t wcsftime(wchar_t *buffer SPAN(size), size_t size, const wchar_t *format,
                const struct tm *time);

int wprintf(const wchar_t *format, ...);
int fwprintf(FILE *stream, const wchar_t *format, ...);
int swprintf(wchar_t *buffer SPAN(size), size_t size, const wchar_t *format, ...);
int vwprintf(const wchar_t *format, va_list args);
int vfwprintf(FILE *stream, const wchar_t *format, va_list args);
int vswprintf(wchar_t *buffer SPAN(size), size_t size, const wchar_t *format, va_list args);
int wscanf(const wchar_t *format, ...);
int fwscanf(FILE *stream, const wchar_t *format, ...);
int swscanf(const wchar_t *s, const wchar_t *format, ...);
wint_t getwc(FILE *stream);
wint_t fgetwc(FILE *stream);
wint_t getwchar(void);
wint_t ungetwc(wint_t c, FILE *stream);
wint_t putwc(wchar_t c, FILE *stream);
wint_t fputwc(wchar_t c, FILE *stream);
wint_t putwchar(wchar_t c);
wchar_t *fgetws(wchar_t *buffer SPAN(size), int size, FILE *stream);
int fputws(const wchar_t *s, FILE *stream);
int fwide(FILE *stream, int mode);

int iswalnum(wint_t c);
int iswalpha(wint_t c);
int iswblank(wint_t c);
int iswcntrl(wint_t c);
int iswdigit(wint_t c);
int iswgraph(wint_t c);
int iswlower(wint_t c);
int iswprint(wint_t c);
int iswpunct(wint_t c);
int iswspace(wint_t c);
int iswupper(wint_t c);
int iswxdigit(wint_t c);
int iswctype(wint_t c, wctype_t class);
wctype_t wctype(const char *name);
wint_t towlower(wint_t c);
wint_t towupper(wint_t c);
