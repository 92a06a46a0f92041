// What POSIX and glibc add to <stdio.h>.

extern FILE *stdin;
extern FILE *stdout;
extern FILE *stderr;

FILE *fopen64(const char *path, const char *mode);
FILE *freopen64(const char *path, const char *mode, FILE *stream);
FILE *fmemopen(void *buffer, size_t size, const char *mode);
FILE *open_memstream(char **buffer ANY, size_t *size ANY);
FILE *tmpfile64(void);
FILE *popen(const char *command, const char *mode);
int pclose(FILE *stream);
int fcloseall(void);
int fflush_unlocked(FILE *stream);
void setbuffer(FILE *stream, char *buffer, size_t size);
void setlinebuf(FILE *stream);
int renameat(int from_dir, const char *from, int to_dir, const char *to);
int renameat2(int from_dir, const char *from, int to_dir, const char *to, unsigned flags);
char *ctermid(char *buffer);

int dprintf(int fd, const char *format PRINTF, ...);
int asprintf(char **result, const char *format PRINTF, ...);
int __asprintf(char **result, const char *format PRINTF, ...);
int vdprintf(int fd, const char *format, va_list args);
int vasprintf(char **result, const char *format, va_list args);
int __printf_chk(int flag, const char *format PRINTF, ...);
int __fprintf_chk(FILE *stream, int flag, const char *format PRINTF, ...);
int __dprintf_chk(int fd, int flag, const char *format PRINTF, ...);
int __sprintf_chk(char *buffer SPAN(room), int flag, size_t room, const char *format PRINTF, ...);
int __snprintf_chk(char *buffer SPAN(size), size_t size, int flag, size_t room,
                   const char *format PRINTF, ...);
int __asprintf_chk(char **result, int flag, const char *format PRINTF, ...);
int __vprintf_chk(int flag, const char *format, va_list args);
int __vfprintf_chk(FILE *stream, int flag, const char *format, va_list args);
int __vdprintf_chk(int fd, int flag, const char *format, va_list args);
int __vsprintf_chk(char *buffer SPAN(room), int flag, size_t room, const char *format,
                   va_list args);
int __vsnprintf_chk(char *buffer SPAN(size), size_t size, int flag, size_t room, const char *format,
                    va_list args);
int __vasprintf_chk(char **result, int flag, const char *format, va_list args);

int __isoc99_scanf(const char *format SCANF, ...);
int __isoc99_fscanf(FILE *stream, const char *format SCANF, ...);
int __isoc99_sscanf(const char *s, const char *format SCANF, ...);
int __isoc99_vscanf(const char *format, va_list args);
int __isoc99_vfscanf(FILE *stream, const char *format, va_list args);
int __isoc99_vsscanf(const char *s, const char *format, va_list args);
int __isoc23_scanf(const char *format SCANF, ...);
int __isoc23_fscanf(FILE *stream, const char *format SCANF, ...);
int __isoc23_sscanf(const char *s, const char *format SCANF, ...);
int __isoc23_vfscanf(FILE *stream, const char *format, va_list args);
int __isoc23_vsscanf(const char *s, const char *format, va_list args);

ssize_t getline(char **line, size_t *size, FILE *stream);
ssize_t getdelim(char **line, size_t *size, int delimiter, FILE *stream);
ssize_t __getdelim(char **line, size_t *size, int delimiter, FILE *stream);
int getc_unlocked(FILE *stream);
int fgetc_unlocked(FILE *stream);
int getchar_unlocked(void);
int putc_unlocked(int c, FILE *stream);
int fputc_unlocked(int c, FILE *stream);
int putchar_unlocked(int c);
int fputs_unlocked(const char *s, FILE *stream);
char *fgets_unlocked(char *buffer SPAN(size), int size, FILE *stream);
size_t fread_unlocked(void *data SPAN(size, count), size_t size, size_t count, FILE *stream);
size_t fwrite_unlocked(const void *data SPAN(size, count), size_t size, size_t count, FILE *stream);
char *__fgets_chk(char *buffer SPAN(size), size_t room, int size, FILE *stream);
char *__fgets_unlocked_chk(char *buffer SPAN(size), size_t room, int size, FILE *stream);
size_t __fread_chk(void *data SPAN(size, count), size_t room, size_t size, size_t count,
                   FILE *stream);
size_t __fread_unlocked_chk(void *data SPAN(size, count), size_t room, size_t size, size_t count,
                            FILE *stream);
int _IO_getc(FILE *stream);
int _IO_putc(int c, FILE *stream);
int __uflow(FILE *stream);
int __overflow(FILE *stream, int c);

int fseeko(FILE *stream, off_t offset, int whence);
int fseeko64(FILE *stream, off64_t offset, int whence);
off_t ftello(FILE *stream);
off64_t ftello64(FILE *stream);
void clearerr_unlocked(FILE *stream);
int feof_unlocked(FILE *stream);
int ferror_unlocked(FILE *stream);
int fileno_unlocked(FILE *stream);
void flockfile(FILE *stream);
int ftrylockfile(FILE *stream);
void funlockfile(FILE *stream);
size_t __fpending(FILE *stream);
size_t __fbufsize(FILE *stream);
void __fpurge(FILE *stream);
int __freading(FILE *stream);
int __fwriting(FILE *stream);
int __freadable(FILE *stream);
int __fwritable(FILE *stream);
int __flbf(FILE *stream);
int __fsetlocking(FILE *stream, int type);
