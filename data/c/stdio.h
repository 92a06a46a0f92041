// <stdio.h>.

typedef struct _G_fpos_t fpos_t;

FILE *fopen(const char *path, const char *mode);
FILE *freopen(const char *path, const char *mode, FILE *stream);
FILE *fdopen(int fd, const char *mode);
FILE *tmpfile(void);
int fclose(FILE *stream);
int fflush(FILE *stream);
void setbuf(FILE *stream, char *buffer);
int setvbuf(FILE *stream, char *buffer, int mode, size_t size);
int remove(const char *path);
int rename(const char *from, const char *to);
char *tmpnam(char *buffer);
char *tempnam(const char *directory, const char *prefix);
void perror(const char *message);

int printf(const char *format PRINTF, ...);
int fprintf(FILE *stream, const char *format PRINTF, ...);
int sprintf(char *buffer, const char *format PRINTF, ...);
int snprintf(char *buffer SPAN(size), size_t size, const char *format PRINTF, ...);
int vprintf(const char *format, va_list args);
int vfprintf(FILE *stream, const char *format, va_list args);
int vsprintf(char *buffer, const char *format, va_list args);
int vsnprintf(char *buffer SPAN(size), size_t size, const char *format, va_list args);

int scanf(const char *format SCANF, ...);
int fscanf(FILE *stream, const char *format SCANF, ...);
int sscanf(const char *s, const char *format SCANF, ...);
int vscanf(const char *format, va_list args);
int vfscanf(FILE *stream, const char *format, va_list args);
int vsscanf(const char *s, const char *format, va_list args);

int getc(FILE *stream);
int fgetc(FILE *stream);
int getchar(void);
int ungetc(int c, FILE *stream);
int putc(int c, FILE *stream);
int fputc(int c, FILE *stream);
int putchar(int c);
int puts(const char *s);
int fputs(const char *s, FILE *stream);
char *gets(char *buffer);
char *fgets(char *buffer SPAN(size), int size, FILE *stream);
size_t fread(void *data SPAN(size, count), size_t size, size_t count, FILE *stream);
size_t fwrite(const void *data SPAN(size, count), size_t size, size_t count, FILE *stream);

int fseek(FILE *stream, long offset, int whence);
long ftell(FILE *stream);
void rewind(FILE *stream);
int fgetpos(FILE *stream, fpos_t *position);
int fsetpos(FILE *stream, const fpos_t *position);
void clearerr(FILE *stream);
int feof(FILE *stream);
int ferror(FILE *stream);
int fileno(FILE *stream);
