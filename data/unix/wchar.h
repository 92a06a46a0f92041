// What POSIX and glibc add to <wchar.h>, with <uchar.h>.

int __wctomb_chk(char *s SPAN(room), wchar_t c, size_t room);
size_t __mbstowcs_chk(wchar_t *dest SPAN(n), const char *src, size_t n, size_t room);
size_t __wcstombs_chk(char *dest SPAN(n), const wchar_t *src, size_t n, size_t room);
size_t __mbrlen(const char *s SPAN(n), size_t n, mbstate_t *state);
size_t __wcrtomb_chk(char *s SPAN(room), wchar_t c, mbstate_t *state, size_t room);
size_t __mbsrtowcs_chk(wchar_t *dest SPAN(n), const char **src, size_t n, mbstate_t *state,
                       size_t room);
size_t mbsnrtowcs(wchar_t *dest SPAN(n), const char **src, size_t limit, size_t n,
                  mbstate_t *state);
size_t wcsnrtombs(char *dest SPAN(n), const wchar_t **src, size_t limit, size_t n,
                  mbstate_t *state);
int wcwidth(wchar_t c);
int wcswidth(const wchar_t *s SPAN(n), size_t n);

wchar_t *wmempcpy(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n);
size_t wcsnlen(const wchar_t *s SPAN(n), size_t n);
wchar_t *__wmemcpy_chk(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n, size_t room);
wchar_t *__wmemmove_chk(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n, size_t room);
wchar_t *__wmemset_chk(wchar_t *s SPAN(n), wchar_t c, size_t n, size_t room);
wchar_t *__wcscpy_chk(wchar_t *dest SPAN(room), const wchar_t *src, size_t room);
wchar_t *__wcsncpy_chk(wchar_t *dest SPAN(n), const wchar_t *src SPAN(n), size_t n, size_t room);
wchar_t *__wcscat_chk(wchar_t *dest SPAN(room), const wchar_t *src, size_t room);
wchar_t *__wcsncat_chk(wchar_t *dest SPAN(room), const wchar_t *src, size_t n, size_t room);
int wcscasecmp(const wchar_t *a, const wchar_t *b);
int wcsncasecmp(const wchar_t *a, const wchar_t *b, size_t n);

int __wprintf_chk(int flag, const wchar_t *format, ...);
int __fwprintf_chk(FILE *stream, int flag, const wchar_t *format, ...);
int __swprintf_chk(wchar_t *buffer SPAN(size), size_t size, int flag, size_t room,
                   const wchar_t *format, ...);
int __isoc99_wscanf(const wchar_t *format, ...);
int __isoc99_fwscanf(FILE *stream, const wchar_t *format, ...);
int __isoc99_swscanf(const wchar_t *s, const wchar_t *format, ...);
