// Library functions, carried out on the machine's memory. Input comes from the witness, in order.
#include "scan/replay/replay.h"

enum { MOST_BYTES = 1 << 20, MOST_REPEATS = 5000 };

typedef struct {
    Replay *r;
    const Behaviour *row;
    const char *name;
    unsigned width;
} Callee;

static bool takes(const Callee *c, char role) {
    return strchr(c->row->roles, role);
}

static uint64_t given(const Callee *c, char role) {
    return takes(c, role)
               ? replay_argument(c->r, (unsigned)(strchr(c->row->roles, role) - c->row->roles))
               : 0;
}

// In characters or bytes; unlimited if it takes no count.
static uint64_t count_of(const Callee *c) {
    return !takes(c, 'n') ? UINT64_MAX : given(c, 'n') * (takes(c, 'z') ? given(c, 'z') : 1);
}

// Wide characters are cut to their low bytes, or to `?`.
static GString *text_at(const Callee *c, uint64_t address, uint64_t most, unsigned width) {
    GString *text = g_string_new(NULL);
    for (uint64_t each; text->len < MIN(most, MOST_BYTES) &&
                        (each = replay_load(c->r, address + text->len * width, width));)
        g_string_append_c(text, (uint8_t)each ? (char)each : '?');
    return text;
}

static void put(const Callee *c, uint64_t address, const char *bytes, uint64_t count) {
    for (uint64_t i = 0; i < count && !c->r->is_over; i++)
        replay_store(c->r, address + i * c->width, (uint8_t)bytes[i], c->width);
}

GString *input_text(const json_t *input) {
    GString *text = g_string_new(NULL);
    const char *digits = get_text(input, "bytes");
    JSON_EACH (number, json_object_get(input, "numbers"))
        g_string_append_printf(text, number_index ? " %s" : "%s", json_string_value(number));
    for (size_t i = 0,
                length = text->len ? 0 : (size_t)MIN(get_number(input, "length"), MOST_BYTES);
         i < length; i++)
        g_string_append_c(text, 2 * i < strlen(digits)
                                    ? (char)(g_ascii_xdigit_value(digits[2 * i]) * 16 +
                                             g_ascii_xdigit_value(digits[2 * i + 1]))
                                    : WITNESS_FILLER);
    return text;
}

static const json_t *next_input(const Callee *c) {
    const json_t *inputs = json_object_get(json_object_get(c->r->request, "witness"), "inputs"),
                 *input;
    while ((input = json_array_get(inputs, c->r->next_input++)) && !get_text(input, "function"))
        continue;
    // The witness shows only a few rounds of a loop, and the last stands for the rest.
    const json_t *last = json_array_get(inputs, json_array_size(inputs) - 1);
    return input || c->r->next_input > MOST_REPEATS || !get_text(last, "function") ? input : last;
}

static int64_t result_of(const json_t *input, int64_t otherwise) {
    return get_text(input, "result") ? g_ascii_strtoll(get_text(input, "result"), NULL, 10)
                                     : otherwise;
}

static uint64_t allocate(const Callee *c, uint64_t size) {
    Replay *r = c->r;
    bool may_fail = !(c->row->flags & NEVER_FAILS) && c->row->run != allocates_stack;
    JSON_EACH (number,
               json_object_get(json_object_get(r->request, "witness"), "failed_allocations"))
        if (may_fail && json_integer_value(number) == r->allocations)
            return r->allocations++, 0;
    r->allocations += may_fail;
    return replay_allocate(r, size, c->row->detail, c->row->run != allocates_stack);
}

static uint64_t use_heap(const Callee *c) {
    Replay *r = c->r;
    Behave *run = c->row->run;
    uint64_t old = given(c, 'x');
    g_autoptr(GString) text =
        run == duplicates ? text_at(c, given(c, 's'), count_of(c), c->width) : NULL;
    uint64_t size = text ? (text->len + 1) * c->width : run == opens ? 1 : count_of(c);
    uint64_t block = run == releases ? 0 : allocate(c, size);
    const Block *before = old ? replay_block(r, old) : NULL;
    for (uint64_t i = 0; block &&
                         i < MIN(size, c->row->flags & CLEARS ? size
                                       : before               ? before->size
                                                              : 0) &&
                         !r->is_over;
         i++)
        replay_store(r, block + i, before ? replay_load(r, old + i, 1) : 0, 1);
    if (block && text)
        put(c, block, text->str, text->len + 1);
    if (block || run == releases)
        replay_release(r, old, c->row->detail);
    return block;
}

static uint64_t move_bytes(const Callee *c) {
    Replay *r = c->r;
    uint64_t to = given(c, 'd'), from = given(c, 's'), count = count_of(c), filler = given(c, 'h');
    bool is_backward = c->row->run == copies_bytes && to > from && to - from < count * c->width &&
                       count < MOST_BYTES;
    for (uint64_t i = 0; i < MIN(count, MOST_BYTES) && !r->is_over; i++) {
        uint64_t at = (is_backward ? count - 1 - i : i) * c->width;
        uint64_t value = c->row->run == fills ? filler : replay_load(r, from + at, c->width);
        if (takes(c, 'd'))
            replay_store(r, to + at, value, c->width);
    }
    return !takes(c, 'd') ? given(c, 'n') : c->row->flags & GIVES_END ? to + count : to;
}

static uint64_t move_text(const Callee *c) {
    Behave *run = c->row->run;
    uint64_t to = given(c, 'd'), count = count_of(c);
    g_autoptr(GString) old =
        run == appends ? text_at(c, to, UINT64_MAX, c->width) : g_string_new(NULL);
    g_autoptr(GString) text = text_at(c, given(c, 's'), count - (run == copies_bounded), c->width);
    size_t length = text->len;
    while (run == copies_padded && text->len < MIN(count, MOST_BYTES))
        g_string_append_c(text, 0);
    if (run != measures)
        put(c, to + old->len * c->width, text->str, text->len + (run != copies_padded));
    return run == measures || run == copies_bounded ? length
                                                    : to + (c->row->flags & GIVES_END ? length : 0);
}

static uint64_t search(const Callee *c) {
    Replay *r = c->r;
    Behave *run = c->row->run;
    uint64_t start = run == splits && !given(c, 's') ? r->next_token : given(c, 's'),
             count = count_of(c);
    if (run == compares_bytes || run == searches_bytes) {
        for (uint64_t i = 0; i < count && !r->is_over; i++) {
            uint64_t own = replay_load(r, start + i, 1),
                     other = run == searches_bytes ? (uint8_t)given(c, 'h')
                                                   : replay_load(r, given(c, 't') + i, 1);
            if ((own == other) == (run == searches_bytes))
                return run == searches_bytes ? start + i : own - other;
        }
        return 0;
    }
    g_autoptr(GString) text = text_at(c, start, count, c->width);
    g_autoptr(GString) other =
        takes(c, 'h') ? g_string_append_c(g_string_new(NULL), (char)given(c, 'h'))
                      : text_at(c, given(c, run == splits ? 'r' : 't'), count, c->width);
    if (run == compares)
        return (uint64_t)(strstr(c->name, "case") ? g_ascii_strcasecmp : strcmp)(text->str,
                                                                                 other->str);
    if (run == spans)
        return (c->row->flags & IS_REVERSED ? strcspn : strspn)(text->str, other->str);
    if (run == splits) {
        size_t first = strspn(text->str, other->str),
               end = first + strcspn(text->str + first, other->str);
        replay_store(r, start + end, 0, 1);
        r->next_token = start + end + (end < text->len);
        return end > first ? start + first : 0;
    }
    const char *found =
        c->row->flags & IS_SET ? strpbrk(text->str, other->str)
        : !takes(c, 'h')       ? strstr(text->str, other->str)
                         : (c->row->flags & IS_REVERSED ? strrchr : strchr)(text->str, *other->str);
    return found ? start + (uint64_t)(found - text->str) * c->width : 0;
}

static uint64_t read_input(const Callee *c) {
    Behave *run = c->row->run;
    const json_t *input = next_input(c);
    g_autoptr(GString) text = input_text(input);
    if (run == reads_character || run == draws)
        return (uint64_t)result_of(input, input ? WITNESS_FILLER : -1);
    if (run == reads_environment)
        return input && result_of(input, 1) ? replay_text(c->r, text) : 0;
    if (run == reads_new_line) {
        replay_store(c->r, given(c, 'e'), replay_text(c->r, text), c->r->word);
        return (uint64_t)(input ? result_of(input, (int64_t)text->len) : -1);
    }
    if (run == reads_line) {
        uint64_t count = MIN(text->len, (uint64_t)(int)count_of(c) - 1);
        g_string_truncate(text, count);
        put(c, given(c, 'd'), text->str, input && result_of(input, 1) ? count + 1 : 0);
        return input && result_of(input, 1) ? given(c, 'd') : 0;
    }
    // The engine takes all of the buffer to be filled. A number in it is ended by the program.
    int64_t result = json_array_size(json_object_get(input, "numbers"))
                         ? (int64_t)text->len
                         : result_of(input, input ? (int64_t)given(c, 'n') : 0);
    while (input && text->len < MIN(count_of(c), MOST_BYTES))
        g_string_append_c(text, WITNESS_FILLER);
    put(c, given(c, 'd'), text->str, MIN(text->len, count_of(c)));
    return (uint64_t)result;
}

// Steps over a conversion, and gives its letter, its first number and the size of its integer.
static char conversion(const char **at, uint64_t *amount, unsigned *size, unsigned word) {
    size_t length = strspn(++*at, "-+ #'0123456789.*hlLqjzt");
    g_autofree char *flags = g_strndup(*at, length);
    *amount = g_ascii_strtoull(flags + strcspn(flags, "123456789"), NULL, 10);
    *size = strstr(flags, "hh")     ? 1
            : strchr(flags, 'h')    ? 2
            : strstr(flags, "ll")   ? 8
            : strpbrk(flags, "lzt") ? word
                                    : 4;
    char letter = *(*at += length);
    *at += letter == '[' && strchr(*at + 2, ']') ? strchr(*at + 2, ']') - *at : -(letter == 0);
    return letter;
}

static bool holds_input(const Callee *c, const GString *text) {
    JSON_EACH (input, json_object_get(json_object_get(c->r->request, "witness"), "inputs")) {
        g_autoptr(GString) own = input_text(input);
        own->str[MIN(own->len, 2)] = 0;
        if (strstr(text->str, *own->str ? own->str : "AA"))
            return true;
    }
    return false;
}

static uint64_t print(const Callee *c) {
    Replay *r = c->r;
    g_autoptr(GString) format = text_at(c, given(c, 'f'), UINT64_MAX, c->width);
    g_autoptr(GString) out = g_string_new(NULL);
    if (holds_input(c, format))
        replay_fault(r, RULE_FORMAT, false, "the input became part of the format");
    unsigned next = (unsigned)strlen(c->row->roles), size;
    uint64_t amount;
    for (const char *at = format->str; *at && !takes(c, 'v'); at++) {
        char letter = *at == '%' ? conversion(&at, &amount, &size, r->word) : 0;
        uint64_t value = letter && strchr("diouxXcspn", letter) ? replay_argument(r, next++) : 0;
        g_autoptr(GString) text =
            letter == 's' && value ? text_at(c, value, UINT64_MAX, size == 4 ? 1 : 4) : NULL;
        if (text)
            g_string_append(out, text->str);
        else if (letter && strchr("diouxX", letter))
            g_string_append_printf(out,
                                   g_ascii_tolower(letter) == 'x' ? "%0*" G_GINT64_MODIFIER "x"
                                                                  : "%0*" G_GINT64_FORMAT,
                                   (int)MIN(amount, MOST_BYTES),
                                   strchr("di", letter) ? (uint64_t)bits_signed(value, size)
                                                        : value & bits_mask(size));
        else
            g_string_append_c(out, letter == 'c' ? (char)value : *at);
    }
    size_t length = out->len;
    g_string_truncate(out, MIN(length, count_of(c) - 1));
    if (takes(c, 'd') && count_of(c))
        put(c, given(c, 'd'), out->str, out->len + 1);
    return length;
}

static uint64_t scan_text(const Callee *c) {
    Replay *r = c->r;
    const json_t *input = takes(c, 's') ? NULL : next_input(c);
    g_autoptr(GString) format = text_at(c, given(c, 'f'), UINT64_MAX, c->width);
    g_autoptr(GString) text =
        takes(c, 's') ? text_at(c, given(c, 's'), UINT64_MAX, c->width) : input_text(input);
    unsigned next = (unsigned)strlen(c->row->roles), size;
    uint64_t amount, count = 0;
    char *rest = text->str;
    for (const char *at = format->str; *at && (input || takes(c, 's')); at++) {
        char letter = *at == '%' ? conversion(&at, &amount, &size, r->word) : 0;
        if (!letter || letter == '%')
            continue;
        uint64_t target = replay_argument(r, next++);
        count++;
        if (letter == 's' || letter == '[') {
            g_autofree char *word =
                g_strndup(rest, MIN(strcspn(rest, " "), amount ? amount : MOST_BYTES));
            put(c, target, word, strlen(word) + 1);
            rest += strlen(word);
        } else {
            replay_store(r, target, (uint64_t)g_ascii_strtoll(rest, &rest, 10),
                         letter == 'c' ? 1 : size);
        }
    }
    return input ? (uint64_t)result_of(input, (int64_t)count) : count ? count : UINT64_MAX;
}

// The table has 384 entries, since a char may be negative.
static uint64_t character_table(const Callee *c) {
    Replay *r = c->r;
    bool is_classes = strstr(c->name, "_b_");
    unsigned size = is_classes ? 2 : 4;
    uint64_t holder = replay_allocate(r, 8 + 384 * size, FAMILY_MALLOC, false),
             table = holder + 8 + 128 * size;
    replay_store(r, holder, table, r->word);
    for (int i = -128; i < 256; i++) {
        char k = i > 0 && i < 128 ? (char)i : 0;
        unsigned classes = g_ascii_isupper(k) << 8 | g_ascii_islower(k) << 9 |
                           g_ascii_isalpha(k) << 10 | g_ascii_isdigit(k) << 11 |
                           g_ascii_isxdigit(k) << 12 | g_ascii_isspace(k) << 13 |
                           g_ascii_isprint(k) << 14 | g_ascii_isgraph(k) << 15 |
                           g_ascii_ispunct(k) << 2 | g_ascii_isalnum(k) << 3;
        unsigned changed =
            !k ? (unsigned)i
               : (unsigned)(strstr(c->name, "lower") ? g_ascii_tolower(k) : g_ascii_toupper(k));
        replay_store(r, table + (uint64_t)(int64_t)i * size, is_classes ? classes : changed, size);
    }
    return holder;
}

static void check_roles(const Callee *c) {
    for (unsigned i = 0; c->row->roles[i] && !c->r->is_over; i++) {
        char role = c->row->roles[i];
        uint64_t value = replay_argument(c->r, i);
        bool is_sink = strchr("pcq", role) || c->row->run == runs_program;
        g_autoptr(GString) text =
            role == 'r' || (is_sink && value) ? text_at(c, value, UINT64_MAX, c->width) : NULL;
        if (role == 'F')
            replay_load(c->r, value, 1);
        if (text && is_sink && holds_input(c, text))
            replay_fault(c->r, RULE_COMMAND, false, "the input became part of the string");
    }
}

static uint64_t compute(const Callee *c) {
    uint64_t value = given(c, 'h');
    if (c->row->detail == IR_BSWAP)
        return g_str_has_suffix(c->name, "s") ? GUINT16_SWAP_LE_BE((uint16_t)value)
                                              : GUINT32_SWAP_LE_BE((uint32_t)value);
    int64_t number = g_str_equal(c->name, "abs") ? (int32_t)value : (int64_t)value;
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static uint64_t convert(const Callee *c) {
    g_autoptr(GString) text = text_at(c, given(c, 's'), UINT64_MAX, c->width);
    char *end;
    uint64_t number = *text->str == '-' ? (uint64_t)g_ascii_strtoll(text->str, &end, 10)
                                        : g_ascii_strtoull(text->str, &end, 10);
    if (given(c, 'e'))
        replay_store(c->r, given(c, 'e'), given(c, 's') + (uint64_t)(end - text->str) * c->width,
                     c->r->word);
    return number;
}

static uint64_t sanitize(const Callee *c) {
    // An index is checked a little before the access that the finding names.
    if (g_str_has_prefix(c->name, "__ubsan_handle_out_of_bounds"))
        c->r->has_bad_index = true;
    else
        replay_fault(c->r, RULE_OVERFLOW, true, "the sanitizer's check failed");
    return 0;
}

static uint64_t pass_on(const Callee *c) {
    return given(c, 's');
}

uint64_t replay_call(Replay *r, const char *name) {
    static const struct {
        Behave *model;
        uint64_t (*run)(const Callee *c);
    } ways[] = {
        {allocates, use_heap},
        {allocates_stack, use_heap},
        {reallocates, use_heap},
        {releases, use_heap},
        {duplicates, use_heap},
        {opens, use_heap},
        {copies_bytes, move_bytes},
        {fills, move_bytes},
        {measures, move_text},
        {copies_text, move_text},
        {copies_padded, move_text},
        {copies_bounded, move_text},
        {appends, move_text},
        {compares, search},
        {compares_bytes, search},
        {searches, search},
        {searches_bytes, search},
        {spans, search},
        {splits, search},
        {reads_bytes, read_input},
        {reads_line, read_input},
        {reads_new_line, read_input},
        {reads_character, read_input},
        {reads_environment, read_input},
        {draws, read_input},
        {converts, convert},
        {prints, print},
        {scans, scan_text},
        {classifies, character_table},
        {computes, compute},
        {reports_check, sanitize},
        {passes_on, pass_on},
    };
    Callee c = {r, behaviour_find(name), name, 1};
    if (g_strv_contains((const char *[]){"exit", "_exit", "abort", "__assert_fail",
                                         "__stack_chk_fail", "__cxa_throw", NULL},
                        name))
        replay_stop(r, "the program ended on the way");
    if (!c.row)
        return 0;
    c.width = !(c.row->flags & IS_WIDE) ? 1 : r->image->system == SYSTEM_WINDOWS ? 2 : 4;
    check_roles(&c);
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        if (ways[i].model == c.row->run)
            return ways[i].run(&c);
    return takes(&c, 'n')                          ? move_bytes(&c)
           : strstr(name, "err") && !*c.row->roles ? HEAP_START - 16
                                                   : 0;
}
