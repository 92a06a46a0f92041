// Arithmetic: <math.h>, the reading of numbers, and what compilers call for wide integers.
#include "emulate/model.h"

#include <complex.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

// For a function of floats, the variant is their size.
static double next_real(Call *call) {
    return value_to_double(call_float(call), call->model->variant);
}

static void give_real(Call *call, unsigned index, double value) {
    call->results.floats[index] = value_from_double(value, call->model->variant);
}

// Floats are computed as doubles, so `(float)sqrt(x)` and `sqrtf(x)` are one.
static void unary(Call *call) {
    give_real(call, 0, ((double (*)(double))call->model->host)(next_real(call)));
}

// Compilers do these in line too, to the last bit, so a double will not do.
static void extended(Call *call) {
    uint64_t words[2];
    long double value = 0;
    size_t size = call->m->cpu->extended_size;
    if (LDBL_MANT_DIG != call->m->cpu->extended_digits) {
        machine_stop(call->m, STOP_UNSUPPORTED, "long double functions on this machine");
        return;
    }
    call_extended(call, words);
    memcpy(&value, words, size);
    value = ((long double (*)(long double))call->model->host)(value);
    memcpy(call->results.extended, &value, size);
    call->gives_extended = true;
}

static void binary(Call *call) {
    double a = next_real(call), b = next_real(call);
    give_real(call, 0, ((double (*)(double, double))call->model->host)(a, b));
}

static void fused(Call *call) {
    double a = next_real(call), b = next_real(call), c = next_real(call);
    give_real(call, 0, call->model->variant == 4 ? fmaf(a, b, c) : fma(a, b, c));
}

static void to_long(Call *call) {
    call->results.ints[0] = ((long (*)(double))call->model->host)(next_real(call));
}

static void scale(Call *call) {
    give_real(call, 0, ldexp(next_real(call), (int)call_int(call)));
}

static void store_real(Call *call, double value) {
    unsigned size = call->model->variant;
    call_store(call, call_int(call), size, value_from_double(value, size));
}

static void sine_and_cosine(Call *call) {
    double angle = next_real(call);
    store_real(call, sin(angle));
    store_real(call, cos(angle));
}

static void split_whole(Call *call) {
    double whole;
    give_real(call, 0, modf(next_real(call), &whole));
    store_real(call, whole);
}

static void split_exponent(Call *call) {
    int exponent;
    give_real(call, 0, frexp(next_real(call), &exponent));
    call_store(call, call_int(call), 4, exponent);
}

static void absolute(Call *call) {
    int64_t value = bits_signed(call_int(call), call->model->variant);
    call->m->side->undefined |=
        value < 0 && !((uint64_t)value & (bits_sign(call->model->variant) - 1));
    call->results.ints[0] = value < 0 ? -(uint64_t)value : (uint64_t)value;
}

enum { PLAIN = 1, UNSIGNED = 2, REAL = 4, SINGLE = 8 }; // PLAIN takes only the text

static void parse(Call *call) {
    unsigned variant = call->model->variant;
    uint64_t address = call_int(call), end_place = variant & PLAIN ? 0 : call_int(call);
    int base = variant & (PLAIN | REAL) ? 10 : (int)call_int(call);
    const char *text = call_string(call, address, UNLIMITED);
    char *end = (char *)text;
    for (const char *c = variant & REAL ? "-.1259" : "-1259"; *c; c++)
        machine_compare(call->m, 0, *c, 1);
    errno = 0;
    if (variant & SINGLE)
        call->results.floats[0] = value_from_double(strtof(text, &end), 4);
    else if (variant & REAL)
        call->results.floats[0] = value_from_double(strtod(text, &end), 8);
    else
        call->results.ints[0] =
            variant & UNSIGNED ? strtoull(text, &end, base) : (uint64_t)strtoll(text, &end, base);
    if (errno)
        call_store(call, call->m->plan->error_number, 4, errno);
    if (end_place)
        call_store(call, end_place, 8, address + (end - text));
}

static Uint128 next_wide(Call *call) {
    uint64_t low = call_int(call);
    return (Uint128)call_int(call) << 64 | low;
}

enum { SIGNED = 1, REMAINDER = 2 };

static void divide_wide(Call *call) {
    unsigned variant = call->model->variant;
    Uint128 a = next_wide(call), b = next_wide(call);
    if (!b) {
        machine_stop(call->m, STOP_FAULT, "divides by zero");
        return;
    }
    bool negative_a = variant & SIGNED && a >> 127, negative_b = variant & SIGNED && b >> 127;
    a = negative_a ? -a : a;
    b = negative_b ? -b : b;
    Uint128 result = variant & REMAINDER ? a % b : a / b;
    if (negative_a != (negative_b && !(variant & REMAINDER)))
        result = -result;
    call->results.ints[0] = (uint64_t)result;
    call->results.ints[1] = (uint64_t)(result >> 64);
}

static void count_bits(Call *call) {
    call->results.ints[0] = __builtin_popcountll(call_int(call));
}

static void complex_arithmetic(Call *call) {
    double parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = value_to_double(call_float(call), 8);
    double complex a = __builtin_complex(parts[0], parts[1]);
    double complex b = __builtin_complex(parts[2], parts[3]);
    double complex result = call->model->variant ? a / b : a * b;
    call->results.floats[0] = value_from_double(creal(result), 8);
    call->results.floats[1] = value_from_double(cimag(result), 8);
}

#define BOTH(function, how, ...)                                                                   \
    MODEL(#function, how, .variant = 8, __VA_ARGS__),                                              \
        MODEL(#function "f", how, .variant = 4, __VA_ARGS__)
#define HOSTED(function, how) BOTH(function, how, .host = (void (*)(void))function)
#define UNARY(function) HOSTED(function, unary)
#define BINARY(function) HOSTED(function, binary)
#define EXTENDED(function) MODEL(#function, extended, .host = (void (*)(void))function)
#define PARSES(function, kind)                                                                     \
    MODEL(function, parse, .variant = (kind)), MODEL("__isoc23_" function, parse, .variant = (kind))

// clang-format off
const Model number_models[] = {
    UNARY(acos), UNARY(acosh), UNARY(asin), UNARY(asinh), UNARY(atan), UNARY(atanh), UNARY(cbrt),
    UNARY(ceil), UNARY(cos), UNARY(cosh), UNARY(erf), UNARY(erfc), UNARY(exp), UNARY(exp2),
    UNARY(expm1), UNARY(fabs), UNARY(floor), UNARY(log), UNARY(log10), UNARY(log1p), UNARY(log2),
    UNARY(nearbyint), UNARY(rint), UNARY(round), UNARY(sin), UNARY(sinh), UNARY(sqrt), UNARY(tan),
    UNARY(tanh), UNARY(tgamma), UNARY(trunc),
    BINARY(atan2), BINARY(copysign), BINARY(fdim), BINARY(fmax), BINARY(fmin), BINARY(fmod),
    BINARY(hypot), BINARY(pow), BINARY(remainder),
    EXTENDED(sqrtl), EXTENDED(fabsl), EXTENDED(floorl), EXTENDED(ceill), EXTENDED(truncl),
    EXTENDED(rintl),
    HOSTED(lround, to_long), HOSTED(llround, to_long), HOSTED(lrint, to_long),
    HOSTED(llrint, to_long),
    BOTH(fma, fused, ), BOTH(ldexp, scale, ), BOTH(scalbn, scale, ), BOTH(modf, split_whole, ),
    BOTH(frexp, split_exponent, ), BOTH(sincos, sine_and_cosine, ),
    MODEL("abs", absolute, .variant = 4), MODEL("labs", absolute, .variant = 8),
    MODEL("llabs", absolute, .variant = 8),
    PARSES("strtol", 0), PARSES("strtoll", 0), PARSES("strtoul", UNSIGNED),
    PARSES("strtoull", UNSIGNED),
    MODEL("atoi", parse, .variant = PLAIN), MODEL("atol", parse, .variant = PLAIN),
    MODEL("atoll", parse, .variant = PLAIN), MODEL("atof", parse, .variant = PLAIN | REAL),
    MODEL("strtod", parse, .variant = REAL), MODEL("strtof", parse, .variant = REAL | SINGLE),
    MODEL("__udivti3", divide_wide, .variant = 0),
    MODEL("__umodti3", divide_wide, .variant = REMAINDER),
    MODEL("__divti3", divide_wide, .variant = SIGNED),
    MODEL("__modti3", divide_wide, .variant = SIGNED | REMAINDER),
    MODEL("__popcountdi2", count_bits, .variant = 0),
    MODEL("__muldc3", complex_arithmetic, .variant = 0),
    MODEL("__divdc3", complex_arithmetic, .variant = 1),
    {0},
};
// clang-format on
