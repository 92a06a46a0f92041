// Formatting and output.
#include "emulate/model.h"

#include <inttypes.h>

enum { TO_STREAM = 1, TO_BUFFER = 2, COUNTED = 4, LISTED = 8, LINE = 16, UNIVERSAL = 32 };
enum { MAX_WIDTH = 4096 };

// A width or a precision, at `*format` or among the arguments.
static int read_number(Call *call, const char **format) {
    int64_t number = 0;
    if (**format == '*')
        number = (int)call_int(call), ++*format;
    else
        for (; g_ascii_isdigit(**format) && number <= MAX_WIDTH; ++*format)
            number = number * 10 + **format - '0';
    if (ABS(number) <= MAX_WIDTH)
        return (int)number;
    machine_stop(call->m, STOP_TOO_LONG, NULL);
    return 0;
}

// The size of the integer that the modifier at `*format` means, which it passes over.
static unsigned read_size(const Call *call, const char **format) {
    static const struct {
        char text[4];
        uint8_t size; // 0 for a word
    } modifiers[] = {{"hh", 1}, {"h", 2},   {"ll", 8},  {"l", LONG_SIZE}, {"L", 8}, {"q", 8},
                     {"j", 8},  {"I64", 8}, {"I32", 4}, {"I", 0},         {"z", 0}, {"t", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(modifiers); i++) {
        if (!g_str_has_prefix(*format, modifiers[i].text))
            continue;
        *format += strlen(modifiers[i].text);
        unsigned size = modifiers[i].size;
        return size == LONG_SIZE ? call->m->plan->model.long_size : size ? size : layout.word;
    }
    return 4;
}

// Appends the conversion that follows a percent sign, and returns its end.
static const char *convert(Call *call, GString *out, const char *format) {
    int flags = (int)MIN(strspn(format, "-+ #0'"), 8);
    const char *at = format + flags;
    int width = read_number(call, &at), precision = -1;
    if (*at == '.')
        at++, precision = read_number(call, &at);
    const char *modifier = at;
    unsigned size = read_size(call, &at);
    bool is_integer = *at && strchr("diouxX", *at);
    char host[24];
    g_snprintf(host, sizeof host, "%%%.*s*.*%s%c", flags, format, is_integer ? "j" : "", *at);
    if (is_integer) {
        uint64_t value = call_integer(call, MAX(size, 4)) & bits_mask(size);
        g_string_append_printf(out, host, width, precision,
                               strchr("di", *at) ? (uint64_t)bits_signed(value, size) : value);
    } else if (*at && strchr("aAeEfFgG", *at)) {
        double value =
            call_real(call, *modifier == 'L' ? call->m->plan->model.long_double_size : 8);
        g_string_append_printf(out, host, width, precision, value);
    } else if (*at == 's' && at == modifier) {
        uint64_t text = call_int(call);
        g_string_append_printf(out, "%*s", width,
                               call_string(call, text, precision < 0 ? UNLIMITED : precision));
    } else if (*at == 'c') {
        g_string_append_printf(out, "%*c", width, (char)call_int(call));
    } else if (*at == 'p') {
        // Only an input's address is the same on both sides.
        uint64_t pointer = call_int(call);
        g_string_append_printf(out, "0x%" PRIx64, in_objects(pointer) ? pointer : !!pointer);
    } else if (*at == '%' || *at == 'm') {
        g_string_append_c(out, *at);
    } else {
        machine_stop(call->m, STOP_FAULT, "uses a format that has no model");
    }
    return at + (*at != 0);
}

static uint64_t standard_output(Call *call) {
    return machine_load(call->m, call->m->plan->standard_output, layout.word);
}

static void standard_stream(Call *call) {
    uint32_t index = call_int(call);
    call->results.ints[0] = index == 1 ? standard_output(call) : value_pointer(index);
}

static void print(Call *call) {
    unsigned variant = call->model->variant;
    if (variant & UNIVERSAL)
        call_integer(call, 8); // the options of Windows's C library
    uint64_t to = variant & (TO_STREAM | TO_BUFFER) ? call_int(call) : standard_output(call);
    uint64_t limit = variant & COUNTED ? call_int(call) : (uint64_t)UNLIMITED;
    call_skip(call, call->model->extra);
    uint64_t address = call_int(call);
    const char *format = call_string(call, address, UNLIMITED);
    if (in_objects(address) && !(variant & LISTED) && strchr(format, '%'))
        machine_stop(call->m, STOP_FAULT, "is given a format that need not suit its arguments");
    if (variant & UNIVERSAL)
        call_skip(call, 1); // the locale
    if (variant & LISTED)
        call_open_list(call);
    call->arguments.unnamed = call->arguments.passer.variadic = true;
    g_autoptr(GString) out = g_string_new(NULL);
    while (*format && call_running(call))
        if (*format++ == '%')
            format = convert(call, out, format);
        else
            g_string_append_c(out, format[-1]);
    call->results.ints[0] = out->len;
    machine_charge(call->m, out->len / 8);
    if (!(variant & TO_BUFFER))
        call_output(call, to, out->str, out->len);
    else if (limit)
        call_write(call, to, g_string_truncate(out, limit - 1)->str,
                   MIN(call->results.ints[0], limit - 1) + 1);
}

static uint64_t stream_of(Call *call) {
    return call->model->variant & TO_STREAM ? call_int(call) : standard_output(call);
}

// An exact candidate's handling of errors is reached too, since output may fail for it.
static void give_status(Call *call, uint64_t success, uint64_t failure) {
    Machine *m = call->m;
    uint64_t key = space_address(SPACE_CALLS, call_key(0, m->side->output->len));
    bool fails = m->plan->exact && supply_read(&m->supply, key, 1, ANY_SHAPE, 0) == 1;
    call->results.ints[0] = fails ? failure : success;
}

static void put_string(Call *call) {
    const char *text = call_string(call, call_int(call), UNLIMITED);
    uint64_t stream = stream_of(call);
    call_output(call, stream, text, strlen(text));
    call_output(call, stream, "\n", call->model->variant == LINE);
    give_status(call, call->model->variant == LINE ? strlen(text) + 1 : 1, UINT32_MAX);
}

static void put_character(Call *call) {
    char c = (char)call_int(call);
    call_output(call, stream_of(call), &c, 1);
    give_status(call, (uint8_t)c, UINT32_MAX);
}

static void put_items(Call *call) {
    uint64_t from = call_int(call), size = call_int(call), count = call_int(call);
    uint64_t stream = call_int(call);
    for (uint64_t i = 0; i < size * count && call_running(call); i++)
        call_output(call, stream, &(char){(char)call_byte(call, from + i)}, 1);
    give_status(call, size ? count : 0, 0);
}

// A message stays as it is, so that it still suits the arguments that it formats. The variant is
// the number of arguments before it, plus PLURAL.
enum { PLURAL = 4 };

static void translate(Call *call) {
    call_skip(call, call->model->variant % PLURAL);
    uint64_t message = call_int(call);
    if (call->model->variant & PLURAL) {
        uint64_t plural = call_int(call);
        message = call_int(call) == 1 ? message : plural;
    }
    call->results.ints[0] = message;
    g_string_append(call->m->side->output, "<translates>");
}

#define PRINTS(function, kind, more, size)                                                         \
    MODEL(function, print, .variant = (kind)),                                                     \
        MODEL("__mingw_" function, print, .variant = (kind)),                                      \
        MODEL("__mingw_v" function, print, .variant = (kind) | LISTED),                            \
        MODEL("v" function, print, .variant = (kind) | LISTED),                                    \
        MODEL("__" function "_chk", print, .variant = (kind), .extra = (more), .room = (size)),    \
        MODEL("__v" function "_chk", print, .variant = (kind) | LISTED, .extra = (more),           \
              .room = (size))
#define PUTS(function, how, kind)                                                                  \
    MODEL(function, how, .variant = (kind)), MODEL(function "_unlocked", how, .variant = (kind))

const Model format_models[] = {
    PRINTS("printf", 0, 1, 0),
    PRINTS("fprintf", TO_STREAM, 1, 0),
    PRINTS("sprintf", TO_BUFFER, 2, 2),
    PRINTS("snprintf", TO_BUFFER | COUNTED, 2, 3),
    MODEL("__stdio_common_vfprintf", print, .variant = TO_STREAM | LISTED | UNIVERSAL,
          .loose = true),
    MODEL("__stdio_common_vsprintf", print, .variant = TO_BUFFER | COUNTED | LISTED | UNIVERSAL,
          .loose = true),
    MODEL("__acrt_iob_func", standard_stream, .loose = true),
    PUTS("puts", put_string, LINE),
    PUTS("fputs", put_string, TO_STREAM),
    PUTS("putchar", put_character, 0),
    PUTS("putc", put_character, TO_STREAM),
    PUTS("fputc", put_character, TO_STREAM),
    PUTS("fwrite", put_items, 0),
    MODEL("gettext", translate, .variant = 0),
    MODEL("dgettext", translate, .variant = 1),
    MODEL("dcgettext", translate, .variant = 1),
    MODEL("ngettext", translate, .variant = PLURAL),
    MODEL("dngettext", translate, .variant = PLURAL + 1),
    MODEL("dcngettext", translate, .variant = PLURAL + 1),
    {0},
};
