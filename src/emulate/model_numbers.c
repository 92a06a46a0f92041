// Arithmetic: <math.h> and the reading of numbers.
#include "emulate/model.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

// For a function of floats, the variant is their size.
static double next_real(Call *call) {
    return call_real(call, call->model->variant);
}

static void give_real(Call *call, double value) {
    call_give_real(call, call->model->variant, value);
}

// Floats are computed as doubles, so `(float)sqrt(x)` and `sqrtf(x)` are one.
static void unary(Call *call) {
    give_real(call, ((double (*)(double))call->model->host)(next_real(call)));
}

// Compilers do these in line too, to the last bit, so a double will not do.
static void extended(Call *call) {
    uint64_t words[2];
    long double value = 0;
    long double (*function)(long double) = (long double (*)(long double))call->model->host;
    unsigned size = call->m->plan->model.long_double_size, counted = call->m->cpu->extended_size;
    if (size == 8) {
        call_give_real(call, size, (double)function(call_real(call, size)));
        return;
    }
    if (LDBL_MANT_DIG != call->m->cpu->extended_digits) {
        machine_stop(call->m, STOP_UNSUPPORTED, "long double functions on this machine");
        return;
    }
    call_bytes(call, TYPE_FLOAT, size, words);
    memcpy(&value, words, counted);
    value = function(value);
    Place place = call_real_result(call, size);
    frame_put(call->m, &call->results, &place, &value, counted);
}

static void binary(Call *call) {
    double a = next_real(call), b = next_real(call);
    give_real(call, ((double (*)(double, double))call->model->host)(a, b));
}

static void fused(Call *call) {
    double a = next_real(call), b = next_real(call), c = next_real(call);
    give_real(call, call->model->variant == 4 ? fmaf(a, b, c) : fma(a, b, c));
}

static void to_long(Call *call) {
    call->results.ints[0] = ((long (*)(double))call->model->host)(next_real(call));
}

static void scale(Call *call) {
    give_real(call, ldexp(next_real(call), (int)call_int(call)));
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
    give_real(call, modf(next_real(call), &whole));
    store_real(call, whole);
}

static void split_exponent(Call *call) {
    int exponent;
    give_real(call, frexp(next_real(call), &exponent));
    call_store(call, call_int(call), 4, exponent);
}

static void absolute(Call *call) {
    unsigned size =
        call->model->variant == LONG_SIZE ? call->m->plan->model.long_size : call->model->variant;
    int64_t value = bits_signed(call_integer(call, size), size);
    call->m->side->undefined |= value < 0 && !((uint64_t)value & (bits_sign(size) - 1));
    call->results.ints[0] = value < 0 ? -(uint64_t)value : (uint64_t)value;
}

enum { PLAIN = 1, UNSIGNED = 2, REAL = 4, SINGLE = 8, LONG = 16 }; // PLAIN takes only the text

// A number that a long of 4 bytes cannot hold becomes the nearest that it can.
static uint64_t fit_long(uint64_t value, bool is_unsigned) {
    int64_t number = (int64_t)value;
    if (is_unsigned ? number >= -(int64_t)UINT32_MAX && number <= UINT32_MAX
                    : number == (int32_t)number)
        return value;
    errno = ERANGE;
    return is_unsigned ? UINT32_MAX : number < 0 ? (uint64_t)INT32_MIN : INT32_MAX;
}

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
        call_give_real(call, 4, strtof(text, &end));
    else if (variant & REAL)
        call_give_real(call, 8, strtod(text, &end));
    else
        call->results.ints[0] =
            variant & UNSIGNED ? strtoull(text, &end, base) : (uint64_t)strtoll(text, &end, base);
    if (variant & LONG && call->m->plan->model.long_size == 4)
        call->results.ints[0] = fit_long(call->results.ints[0], variant & UNSIGNED);
    if (errno)
        call_store(call, call->m->plan->error_number, 4, errno);
    if (end_place)
        call_store(call, end_place, layout.word, address + (end - text));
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
    MODEL("abs", absolute, .variant = 4), MODEL("labs", absolute, .variant = LONG_SIZE),
    MODEL("llabs", absolute, .variant = 8),
    PARSES("strtol", LONG), PARSES("strtoll", 0), PARSES("strtoul", UNSIGNED | LONG),
    PARSES("strtoull", UNSIGNED),
    MODEL("atoi", parse, .variant = PLAIN | LONG), MODEL("atol", parse, .variant = PLAIN | LONG),
    MODEL("atoll", parse, .variant = PLAIN), MODEL("atof", parse, .variant = PLAIN | REAL),
    MODEL("strtod", parse, .variant = REAL), MODEL("strtof", parse, .variant = REAL | SINGLE),
    {0},
};
// clang-format on
