// <string.h> and <ctype.h>.
#include "emulate/model.h"

#include <ctype.h>

enum {
    COUNTED = 1, // a last argument limits the length
    GIVES_END = 2,
    APPENDS = 4,
    RAW = 8, // a NUL ends nothing
    FOLDED = 16,
    LAST = 32,
    OUTSIDE = 64, // the span is of characters outside the set
};

static uint64_t count_of(Call *call) {
    return call->model->variant & COUNTED ? call_int(call) : (uint64_t)UNLIMITED;
}

static void fill(Call *call, uint64_t to, uint8_t byte, uint64_t size) {
    const Side *side = call->m->side;
    machine_compare(call->m, size, 0, 8);
    if (size / 64 > side->limit - side->steps)
        machine_stop(call->m, STOP_TOO_LONG, NULL);
    for (uint64_t done = 0, part; done < size && call_running(call); done += part) {
        part = size - done >= 8 ? 8 : 1;
        call_store(call, to + done, part, repeated(byte));
    }
}

static void set_memory(Call *call) {
    uint64_t to = call->results.ints[0] = call_int(call);
    uint8_t byte = call->model->variant & RAW ? call_int(call) : 0;
    fill(call, to, byte, call_int(call));
}

static void set_pattern(Call *call) {
    uint64_t to = call_int(call), pattern = call_int(call), size = call_int(call);
    for (uint64_t at = 0; at < size && call_running(call); at += call->model->variant)
        call_copy(call, to + at, pattern, MIN(size - at, call->model->variant));
}

static void copy_memory(Call *call) {
    uint64_t to = call_int(call), from = call_int(call), size = call_int(call);
    call_copy(call, to, from, size);
    call->results.ints[0] = call->model->variant & GIVES_END ? to + size : to;
}

static void measure(Call *call) {
    uint64_t text = call_int(call);
    call->results.ints[0] = strlen(call_string(call, text, count_of(call)));
}

static void copy_string(Call *call) {
    unsigned variant = call->model->variant;
    uint64_t start = call_int(call), from = call_int(call), limit = count_of(call);
    uint64_t to = start + (variant & APPENDS ? strlen(call_string(call, start, UNLIMITED)) : 0);
    const char *text = call_string(call, from, limit);
    size_t length = strlen(text);
    call_write(call, to, text, length);
    fill(call, to + length, 0, (variant & (COUNTED | APPENDS)) == COUNTED ? limit - length : 1);
    call->results.ints[0] = variant & GIVES_END ? to + length : start;
}

static void duplicate(Call *call) {
    uint64_t from = call_int(call);
    const char *text = call_string(call, from, count_of(call));
    call->results.ints[0] = call_allocate(call, strlen(text) + 1, false);
    call_write(call, call->results.ints[0], text, strlen(text) + 1);
}

static void compare(Call *call) {
    unsigned variant = call->model->variant;
    uint64_t a = call_int(call), b = call_int(call), limit = count_of(call), same = 0;
    int difference = 0;
    for (; same < limit && call_running(call); same++) {
        int x = call_byte(call, a + same), y = call_byte(call, b + same);
        difference = variant & FOLDED ? tolower(x) - tolower(y) : x - y;
        if (difference || (!x && !(variant & RAW)))
            break;
    }
    machine_compare(call->m, a, b, 0);
    machine_feature(call->m, call->m->side->block * 7 + !difference);
    call->results.ints[0] = (uint32_t)difference;
}

static void find_character(Call *call) {
    unsigned variant = call->model->variant;
    uint64_t text = call_int(call), found = 0;
    uint8_t wanted = call_int(call);
    uint64_t limit = count_of(call);
    for (uint64_t i = 0; i < limit && call_running(call) && (!found || variant & LAST); i++) {
        uint8_t c = call_byte(call, text + i);
        machine_compare(call->m, c, wanted, 1);
        if (c == wanted || (!c && variant & GIVES_END))
            found = text + i;
        if (!c && !(variant & RAW))
            break;
    }
    call->results.ints[0] = found;
}

static void find_string(Call *call) {
    uint64_t text = call_int(call), part = call_int(call);
    const char *copy = call_string(call, text, UNLIMITED);
    const char *found = strstr(copy, call_string(call, part, UNLIMITED));
    machine_compare(call->m, text, part, 0);
    call->results.ints[0] = found ? text + (found - copy) : 0;
}

static const char *read_set(Call *call) {
    const char *set = call_string(call, call_int(call), UNLIMITED);
    for (const char *c = set; *c; c++)
        machine_compare(call->m, 0, (uint8_t)*c, 1);
    return set;
}

static void span(Call *call) {
    unsigned variant = call->model->variant;
    uint64_t address = call_int(call);
    const char *text = call_string(call, address, UNLIMITED), *set = read_set(call);
    size_t length = variant & OUTSIDE ? strcspn(text, set) : strspn(text, set);
    call->results.ints[0] = !(variant & GIVES_END) ? length : text[length] ? address + length : 0;
}

// strtok keeps its place in the plan's spare word; the others are given one.
static void split(Call *call) {
    uint64_t address = call_int(call);
    const char *set = read_set(call);
    uint64_t place = call->model->variant ? call_int(call) : call->m->plan->spare;
    if (!address)
        address = machine_load(call->m, place, layout.word);
    const char *text = call_string(call, address, UNLIMITED);
    size_t start = strspn(text, set), end = start + strcspn(text + start, set);
    if (text[end])
        call_store(call, address + end, 1, 0);
    call_store(call, place, layout.word, address + end + (text[end] != 0));
    call->results.ints[0] = text[start] ? address + start : 0;
}

static void character_table(Call *call) {
    call->results.ints[0] = call->m->plan->tables + 8 * call->model->variant;
}

// It reads the table as the macro does, so that the two are alike even on what is no character.
static void classify(Call *call) {
    uint64_t table = machine_load(call->m, call->m->plan->tables, layout.word);
    uint64_t classes = machine_load(call->m, table + 2 * bits_signed(call_int(call), 4), 2);
    call->results.ints[0] = classes & call->model->variant;
}

static void change_case(Call *call) {
    int c = (int)call_int(call);
    if (c >= -128 && c < 256)
        c = call->model->variant ? toupper(c) : tolower(c);
    call->results.ints[0] = (uint32_t)c;
}

#define FORTIFIED(function, how, kind, size)                                                       \
    MODEL(function, how, .variant = (kind)),                                                       \
        MODEL("__" function "_chk", how, .variant = (kind), .room = (size))
#define CLASS(class) MODEL("is" #class, classify, .variant = _IS##class)

const Model string_models[] = {
    FORTIFIED("memset", set_memory, RAW, 3),
    FORTIFIED("explicit_bzero", set_memory, 0, 2),
    MODEL("bzero", set_memory, .variant = 0),
    MODEL("__bzero", set_memory, .variant = 0),
    MODEL("memset_pattern16", set_pattern, .variant = 16),
    MODEL("__aeabi_memclr", set_memory, .variant = 0),
    MODEL("__aeabi_memcpy", copy_memory, .variant = 0),
    MODEL("__aeabi_memmove", copy_memory, .variant = 0),
    FORTIFIED("memcpy", copy_memory, 0, 3),
    FORTIFIED("memmove", copy_memory, 0, 3),
    FORTIFIED("mempcpy", copy_memory, GIVES_END, 3),
    FORTIFIED("strcpy", copy_string, 0, 2),
    FORTIFIED("stpcpy", copy_string, GIVES_END, 2),
    FORTIFIED("strncpy", copy_string, COUNTED, 3),
    FORTIFIED("stpncpy", copy_string, COUNTED | GIVES_END, 3),
    FORTIFIED("strcat", copy_string, APPENDS, 2),
    FORTIFIED("strncat", copy_string, APPENDS | COUNTED, 3),
    MODEL("strlen", measure, .variant = 0),
    MODEL("strnlen", measure, .variant = COUNTED),
    MODEL("strdup", duplicate, .loose = true),
    MODEL("_strdup", duplicate, .loose = true),
    MODEL("strndup", duplicate, .variant = COUNTED, .loose = true),
    MODEL("strcmp", compare, .variant = 0),
    MODEL("strncmp", compare, .variant = COUNTED),
    MODEL("strcasecmp", compare, .variant = FOLDED),
    MODEL("strncasecmp", compare, .variant = FOLDED | COUNTED),
    MODEL("memcmp", compare, .variant = RAW | COUNTED),
    MODEL("bcmp", compare, .variant = RAW | COUNTED),
    MODEL("strchr", find_character, .variant = 0),
    MODEL("strchrnul", find_character, .variant = GIVES_END),
    MODEL("strrchr", find_character, .variant = LAST),
    MODEL("memchr", find_character, .variant = RAW | COUNTED),
    MODEL("memrchr", find_character, .variant = RAW | COUNTED | LAST),
    MODEL("strstr", find_string, .variant = 0),
    MODEL("strspn", span, .variant = 0),
    MODEL("strcspn", span, .variant = OUTSIDE),
    MODEL("strpbrk", span, .variant = OUTSIDE | GIVES_END),
    MODEL("strtok", split, .loose = true),
    MODEL("strtok_r", split, .variant = 1, .loose = true),
    MODEL("__ctype_b_loc", character_table, .variant = 0),
    MODEL("__ctype_tolower_loc", character_table, .variant = 1),
    MODEL("__ctype_toupper_loc", character_table, .variant = 2),
    MODEL("tolower", change_case, .variant = 0),
    MODEL("toupper", change_case, .variant = 1),
    MODEL("__tolower", change_case, .loose = true),
    MODEL("__toupper", change_case, .variant = 1, .loose = true),
    CLASS(alnum),
    CLASS(alpha),
    CLASS(blank),
    CLASS(cntrl),
    CLASS(digit),
    CLASS(graph),
    CLASS(lower),
    CLASS(print),
    CLASS(punct),
    CLASS(space),
    CLASS(upper),
    CLASS(xdigit),
    {0},
};
