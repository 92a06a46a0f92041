// Literals, spelt as a person would, with exactly the value and type of their expressions.
#include "decompile/print.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void print_number(Printer *p, uint64_t value, unsigned base) {
    char digits[24], *end = digits + sizeof digits, *first = end;
    do
        *--first = "0123456789abcdef"[value % base];
    while (value /= base);
    if (base == 16)
        print_text(p, "0x");
    else if (base == 8 && *first != '0')
        print_text(p, "0");
    print_bytes(p, first, end - first);
}

// Digits other than the lowest and the highest of the base: round numbers and masks have few.
static unsigned odd_digits(uint64_t value, unsigned base) {
    unsigned count = 0;
    for (; value; value /= base)
        count += value % base != 0 && value % base != base - 1;
    return count;
}

static unsigned choose_base(uint64_t magnitude, CStyle style, unsigned context) {
    if (style == C_OCTAL)
        return 8;
    if (magnitude < 10)
        return 10;
    if (style == C_HEX || (context & LITERAL_BITS))
        return 16;
    if (magnitude <= 10000)
        return 10;
    unsigned decimal = odd_digits(magnitude, 10), hex = odd_digits(magnitude, 16);
    return decimal > 2 && (hex <= 1 || (magnitude >> 24 && hex <= decimal + 2)) ? 16 : 10;
}

static const char *simple_escape(unsigned char byte) {
    switch (byte) {
    case '\a': return "\\a";
    case '\b': return "\\b";
    case '\t': return "\\t";
    case '\n': return "\\n";
    case '\v': return "\\v";
    case '\f': return "\\f";
    case '\r': return "\\r";
    case '\\': return "\\\\";
    default: return NULL;
    }
}

// `next` is the byte after it, which an escape must not swallow.
static void print_character(Printer *p, unsigned char byte, char quote, char next) {
    const char *escape = simple_escape(byte);
    if (escape) {
        print_text(p, escape);
    } else if (g_ascii_isprint(byte)) {
        if (byte == (unsigned char)quote)
            print_text(p, "\\");
        print_bytes(p, (const char *)&byte, 1);
    } else if (byte >= 8 && !g_ascii_isxdigit(next)) {
        g_string_append_printf(p->out, "\\x%02x", byte);
    } else {
        g_string_append_printf(p->out, g_ascii_isdigit(next) ? "\\%03o" : "\\%o", byte);
    }
}

void print_string(Printer *p, const CExpr *expr) {
    print_text(p, "\"");
    for (uint32_t i = 0; i < expr->count; i++) {
        char next = i + 1 < expr->count ? expr->text[i + 1] : '\0';
        // Two question marks may open a trigraph.
        if (i && expr->text[i - 1] == '?' && expr->text[i] == '?' && next &&
            strchr("=/'()!<>-", next))
            print_text(p, "\\");
        print_character(p, expr->text[i], '"', next);
    }
    print_text(p, "\"");
}

static bool is_long_long(Printer *p, const Type *type) {
    size_t start = p->out->len;
    type_print(p->out, type->plain, NULL);
    bool found = strstr(p->out->str + start, "long long") != NULL;
    g_string_truncate(p->out, start);
    return found;
}

static void print_macro(Printer *p, const char *name, const Type *type, const char *header) {
    print_symbol(p, &(CSymbol){C_BUILTIN, name, type, .definition = header});
}

// The least value of a signed type has no literal, and the greatest reads better by name.
static bool print_limit(Printer *p, const CExpr *expr, unsigned context) {
    static const char *const names[][2] = {
        {"INT_MAX", "INT_MIN"}, {"LONG_MAX", "LONG_MIN"}, {"LLONG_MAX", "LLONG_MIN"}};
    const Type *type = expr->type;
    uint64_t sign = bits_sign(type->size);
    bool least = expr->value == sign;
    bool greatest = expr->value == sign - 1 && !(context & LITERAL_BITS) && expr->style != C_HEX;
    if (!type->is_signed || !(least || (greatest && p->text)))
        return false;
    if (p->text)
        print_macro(p, names[type->size == 4 ? 0 : 1 + is_long_long(p, type)][least], type,
                    "limits.h");
    else
        print_text(p, type->size == 4 ? "(-0x7fffffff - 1)" : "(-0x7fffffffffffffff - 1)");
    return true;
}

// Writes `magnitude` with the least suffix that gives it `type`, or with none if that is NULL.
static void print_magnitude(Printer *p, uint64_t magnitude, unsigned base, const Type *type) {
    print_number(p, magnitude, base);
    bool is_unsigned =
        base != 10 && (magnitude >> 63 || (magnitude > INT32_MAX && magnitude <= UINT32_MAX));
    bool is_long = magnitude > (base == 10 ? INT32_MAX : UINT32_MAX);
    if (!type) {
        if (base == 10 && magnitude >> 63)
            print_text(p, "U");
        return;
    }
    bool needs_u = !type->is_signed && !(is_unsigned && is_long == (type->size == 8));
    if (needs_u) {
        print_text(p, "U");
        is_long = magnitude > UINT32_MAX;
    }
    if (type->size == 8 && !is_long)
        print_text(p, is_long_long(p, type) ? "LL" : "L");
}

static void print_wide(Printer *p, const CExpr *expr, unsigned context) {
    Int128 value = (Int128)expr->value;
    bool is_small = value > INT64_MIN && value <= INT64_MAX;
    bool needs_cast =
        !is_small || !(context & LITERAL_CONVERTED) || (value < 0 && !expr->type->is_signed);
    print_text(p, is_small ? "" : "(");
    if (needs_cast) {
        print_text(p, "(");
        print_type(p, expr->type, NULL);
        print_text(p, ")");
    }
    if (is_small) {
        uint64_t magnitude = value < 0 ? -value : value;
        print_text(p, value < 0 ? "-" : "");
        print_number(p, magnitude, value < 0 ? 10 : choose_base(magnitude, expr->style, context));
        return;
    }
    print_number(p, expr->value >> 64, 16);
    print_text(p, " << 64 | ");
    print_number(p, expr->value, 16);
    print_text(p, ")");
}

static void print_plain_integer(Printer *p, const CExpr *expr, unsigned context) {
    const Type *type = expr->type;
    uint64_t value = expr->value, mask = bits_mask(type->size), negated = -value & mask;
    bool is_converted = context & LITERAL_CONVERTED;
    if (expr->style == C_CHARACTER && value < 128 &&
        (is_converted || (type->size == 4 && type->is_signed))) {
        print_text(p, "'");
        print_character(p, value, '\'', '\0');
        print_text(p, "'");
        return;
    }
    bool is_negative = type->is_signed ? value >= bits_sign(type->size)
                                       : value && negated <= 4096 && type->size == 8;
    if (!is_negative) {
        unsigned base = choose_base(value, expr->style, context);
        // With no suffix, a hexadecimal literal of 32 bits is unsigned.
        bool is_free = is_converted && (value <= INT32_MAX || !type->is_signed);
        print_magnitude(p, value, base, is_free ? NULL : type);
        return;
    }
    bool is_mask = negated > 1 && ((context & LITERAL_BITS) || expr->style == C_HEX);
    uint64_t magnitude = negated - is_mask;
    print_text(p, is_mask ? "~" : "-");
    print_magnitude(p, magnitude, choose_base(magnitude, expr->style, context),
                    is_converted && type->is_signed && magnitude <= INT32_MAX ? NULL : type);
}

void print_integer(Printer *p, const CExpr *expr, unsigned context) {
    if (expr->type->kind == TYPE_POINTER && (context & LITERAL_CONVERTED)) {
        if (p->text)
            print_macro(p, "NULL", expr->type, "stddef.h");
        else
            print_text(p, "0");
    } else if (expr->type->kind == TYPE_POINTER) {
        print_text(p, "(");
        print_type(p, expr->type, NULL);
        print_text(p, ")0");
    } else if (expr->type->size == 16) {
        print_wide(p, expr, context);
    } else if (!print_limit(p, expr, context)) {
        print_plain_integer(p, expr, context);
    }
}

typedef struct {
    unsigned fraction_bits, exponent_bits;
    bool has_unit_bit; // stored, between the exponent and the fraction
    const char *suffix, *builtin_suffix;
} FloatFormat;

static bool reads_back(const char *text, long double value, unsigned size) {
    if (size == 4)
        return strtof(text, NULL) == value;
    return size == 8 ? strtod(text, NULL) == value : strtold(text, NULL) == value;
}

// The fewest digits that give `value` again, with an exponent only if it is very large or small.
static void print_decimal(Printer *p, long double value, unsigned size) {
    char text[64];
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    int places = 0;
    do
        g_snprintf(text, sizeof text, "%.*Le", places, value);
    while (!reads_back(text, value, size) && ++places < LDBL_DECIMAL_DIG);
    uselocale(previous);
    freelocale(plain);

    char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10), count = places + 1;
    if (exponent < -4 || exponent > places + 6) {
        print_bytes(p, text, mark - text);
        g_string_append_printf(p->out, "e%d", exponent);
        return;
    }
    // Zeros would stand for the last digits of a large integer such as 2^63.
    if (exponent >= count && value < 0x1p64L) {
        print_number(p, (uint64_t)value, 10);
        print_text(p, ".0");
        return;
    }
    for (int i = MIN(exponent, 0); i < MAX(count, exponent + 2); i++) {
        print_bytes(p, i < 0 || i >= count ? "0" : &text[i + (i > 0)], 1);
        if (i == exponent)
            print_text(p, ".");
    }
}

void print_float(Printer *p, const CExpr *expr) {
    static const FloatFormat formats[] = {
        {23, 8, false, "f", "f"}, {52, 11, false, "", ""}, {63, 15, true, "L", "l"}};
    const FloatFormat *format = &formats[MIN(expr->type->size / 4 - 1, 2)];
    uint64_t unit = (uint64_t)1 << format->fraction_bits, fraction = expr->value & (unit - 1);
    uint32_t top = expr->value >> (format->fraction_bits + format->has_unit_bit);
    uint32_t highest = (1U << format->exponent_bits) - 1, exponent = top & highest;

    // The x87 has encodings that no literal gives.
    if (format->has_unit_bit && (expr->value & unit ? !exponent : exponent)) {
        g_string_append_printf(p->out,
                               "(union { unsigned long long bits[2]; long double value; })"
                               "{{%#llx, %#x}}.value",
                               (unsigned long long)expr->value, top & UINT16_MAX);
        return;
    }
    if (top >> format->exponent_bits & 1)
        print_text(p, "-");
    if (exponent < highest) {
        int scale = (int)(MAX(exponent, 1) - highest / 2 - format->fraction_bits);
        print_decimal(p, ldexpl(fraction | (exponent ? unit : 0), scale), expr->type->size);
        print_text(p, format->suffix);
    } else if (!fraction) {
        g_string_append_printf(p->out, "__builtin_inf%s()", format->builtin_suffix);
    } else {
        uint64_t payload = fraction & (unit / 2 - 1);
        g_string_append_printf(p->out, "__builtin_nan%s%s(\"", payload == fraction ? "s" : "",
                               format->builtin_suffix);
        if (payload)
            print_number(p, payload, 16);
        print_text(p, "\")");
    }
}
