// Locales, translation, conversion between encodings, regular expressions and obstacks.

typedef void *iconv_t;
typedef struct re_pattern_buffer regex_t;
typedef struct regmatch_t regmatch_t;

struct regmatch_t {
    int rm_so, rm_eo;
};

locale_t newlocale(int categories, const char *name, locale_t base);
locale_t duplocale(locale_t locale);
locale_t uselocale(locale_t locale);
void freelocale(locale_t locale);
char *nl_langinfo(int item);
char *nl_langinfo_l(int item, locale_t locale);

char *textdomain(const char *domain);
char *bindtextdomain(const char *domain, const char *directory);
char *bind_textdomain_codeset(const char *domain, const char *codeset);
char *gettext(const char *message MESSAGE);
char *dgettext(const char *domain, const char *message MESSAGE);
char *dcgettext(const char *domain, const char *message MESSAGE, int category);
char *__dcgettext(const char *domain, const char *message MESSAGE, int category);
char *ngettext(const char *singular, const char *plural MESSAGE, unsigned long count);
char *dngettext(const char *domain, const char *singular, const char *plural MESSAGE,
                unsigned long count);
char *dcngettext(const char *domain, const char *singular, const char *plural MESSAGE,
                 unsigned long count, int category);

iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t converter, char **in, size_t *in_left, char **out, size_t *out_left);
int iconv_close(iconv_t converter);

extern unsigned long re_syntax_options;
int regcomp(regex_t *regex SPAN(64), const char *pattern, int flags);
// REG_STARTEND reads the first match, and takes the text's end from it.
int regexec(const regex_t *regex SPAN(64), const char *s ANY, size_t count, regmatch_t matches[],
            int flags);
size_t regerror(int error, const regex_t *regex SPAN(64), char *buffer SPAN(size), size_t size);
void regfree(regex_t *regex SPAN(64));
unsigned long re_set_syntax(unsigned long syntax);
const char *re_compile_pattern(const char *pattern SPAN(length), size_t length,
                               regex_t *regex SPAN(64));
int re_compile_fastmap(regex_t *regex SPAN(64));
int re_match(regex_t *regex SPAN(64), const char *s SPAN(length), int length, int start,
             struct re_registers *registers);
int re_search(regex_t *regex SPAN(64), const char *s SPAN(length), int length, int start, int range,
              struct re_registers *registers);

extern void (*obstack_alloc_failed_handler)(void);
extern int obstack_exit_failure;
int _obstack_begin(struct obstack *stack, int size, int alignment, void *(*allocate)(long),
                   void (*release)(void *));
void _obstack_newchunk(struct obstack *stack, int size);
int _obstack_memory_used(struct obstack *stack);
void obstack_free(struct obstack *stack, void *object);
int obstack_printf(struct obstack *stack, const char *format PRINTF, ...);
int __obstack_printf_chk(struct obstack *stack, int flag, const char *format PRINTF, ...);

extern const char *argp_program_version;
extern const char *argp_program_bug_address;
extern int argp_err_exit_status;
int argp_parse(const struct argp *parser, int argc, char *argv[], unsigned flags, int *index,
               void *input);
void argp_help(const struct argp *parser, FILE *stream, unsigned flags, char *name);
void argp_state_help(const struct argp_state *state, FILE *stream, unsigned flags);
void argp_error(const struct argp_state *state, const char *format PRINTF, ...);
void argp_failure(const struct argp_state *state, int status, int error, const char *format PRINTF,
                  ...);
