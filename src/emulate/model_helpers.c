// What compilers call for the arithmetic that a processor lacks.
#include "emulate/model.h"

#include <complex.h>
#include <math.h>

// A variant has the size of the integers, and these.
enum { SIZE = 31, SIGNED = 32, REMAINDER = 64, BOTH = 128, SINGLE = 256 };

static Uint128 next_integer(Call *call) {
    unsigned size = call->model->variant & SIZE, spare = 128 - 8 * size;
    Uint128 value = 0;
    call_bytes(call, TYPE_INT, size, &value);
    return call->model->variant & SIGNED ? (Uint128)((Int128)(value << spare) >> spare) : value;
}

// Arm's helpers give the remainder too, in the registers after the quotient. For a long long those
// are no result registers.
static void divide(Call *call) {
    unsigned variant = call->model->variant, size = variant & SIZE;
    Uint128 a = next_integer(call), b = next_integer(call);
    if (!b) {
        machine_stop(call->m, STOP_FAULT, "divides by zero");
        return;
    }
    bool negative_a = variant & SIGNED && a >> 127, negative_b = variant & SIGNED && b >> 127;
    Uint128 quotient = (negative_a ? -a : a) / (negative_b ? -b : b);
    quotient = negative_a != negative_b ? -quotient : quotient;
    Uint128 remainder = a - quotient * b;
    memcpy(call->results.ints, variant & REMAINDER ? &remainder : &quotient, size);
    if (size == 16 && call->m->plan->model.is_windows)
        memcpy(call->results.floats, call->results.ints, size);
    if (!(variant & BOTH))
        return;
    Uint128 both = (quotient & bits_mask(size)) | remainder << 8 * size;
    for (unsigned i = 0; i < size / 2; i++)
        machine_set(call->m, call->m->plan->arguments[BANK_INT].at[i], (uint32_t)(both >> 32 * i));
    call->keeps_registers = true;
}

// Arm's helpers keep floats in general registers, whatever the convention.
static void to_real(Call *call) {
    unsigned variant = call->model->variant;
    Int128 value = (Int128)next_integer(call);
    call->results.ints[0] =
        variant & SINGLE ? value_from_double((float)value, 4) : value_from_double((double)value, 8);
}

static double next_soft(Call *call) {
    unsigned size = call->model->variant & SINGLE ? 4 : 8;
    return value_to_double(call_integer(call, size), size);
}

static void from_real(Call *call) {
    unsigned variant = call->model->variant;
    double value = trunc(next_soft(call)), limit = ldexp(1, 8 * (int)(variant & SIZE));
    if (variant & SIGNED ? !(value >= -limit / 2 && value < limit / 2)
                         : !(value >= 0 && value < limit))
        machine_stop(call->m, STOP_FAULT, "converts a float that is out of range");
    else
        call->results.ints[0] = (uint64_t)(Int128)value;
}

static void resize_real(Call *call) {
    call->results.ints[0] =
        value_from_double(next_soft(call), call->model->variant & SINGLE ? 8 : 4);
}

enum { ADD, SUBTRACT, MULTIPLY, DIVIDE };

static void soft_arithmetic(Call *call) {
    unsigned operation = call->model->variant & SIZE;
    double a = next_soft(call), b = next_soft(call);
    double result = operation == ADD        ? a + b
                    : operation == SUBTRACT ? a - b
                    : operation == MULTIPLY ? a * b
                                            : a / b;
    call->results.ints[0] = value_from_double(result, call->model->variant & SINGLE ? 4 : 8);
}

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static void soft_compare(Call *call) {
    double a = next_soft(call), b = next_soft(call);
    call->results.ints[0] = !!(call->model->variant & (a < b    ? LESS
                                                       : a > b  ? GREATER
                                                       : a == b ? EQUAL
                                                                : UNORDERED));
}

static void count_bits(Call *call) {
    call->results.ints[0] = __builtin_popcountll(call_integer(call, call->model->variant));
}

static void complex_arithmetic(Call *call) {
    const Plan *plan = call->m->plan;
    double parts[4];
    if (plan->results[BANK_FLOAT].count < 2) {
        machine_stop(call->m, STOP_UNSUPPORTED, "complex arithmetic on this target");
        return;
    }
    for (int i = 0; i < 4; i++)
        parts[i] = call_real(call, 8);
    double complex a = __builtin_complex(parts[0], parts[1]);
    double complex b = __builtin_complex(parts[2], parts[3]);
    double complex result = call->model->variant ? a / b : a * b;
    call->results.floats[0] = value_from_double(creal(result), 8);
    call->results.floats[MAX(plan->strides[BANK_FLOAT] / 8, 1)] =
        value_from_double(cimag(result), 8);
}

#define DIVIDES(suffix, size)                                                                      \
    MODEL("__udiv" suffix, divide, .variant = (size)),                                             \
        MODEL("__umod" suffix, divide, .variant = (size) | REMAINDER),                             \
        MODEL("__div" suffix, divide, .variant = (size) | SIGNED),                                 \
        MODEL("__mod" suffix, divide, .variant = (size) | SIGNED | REMAINDER)
#define ARM(function, how, kind) MODEL("__aeabi_" function, how, .variant = (kind))
#define SOFT(operation, how, kind)                                                                 \
    ARM("d" operation, how, kind), ARM("f" operation, how, (kind) | SINGLE)
#define CONVERTS(integer, kind)                                                                    \
    ARM(integer "2d", to_real, kind), ARM(integer "2f", to_real, (kind) | SINGLE),                 \
        SOFT("2" integer "z", from_real, kind)

const Model helper_models[] = {
    DIVIDES("ti3", 16),
    DIVIDES("di3", 8),
    ARM("uidiv", divide, 4),
    ARM("idiv", divide, 4 | SIGNED),
    ARM("uidivmod", divide, 4 | BOTH),
    ARM("idivmod", divide, 4 | SIGNED | BOTH),
    ARM("uldivmod", divide, 8 | BOTH),
    ARM("ldivmod", divide, 8 | SIGNED | BOTH),
    CONVERTS("ui", 4),
    CONVERTS("i", 4 | SIGNED),
    CONVERTS("ul", 8),
    CONVERTS("l", 8 | SIGNED),
    ARM("d2f", resize_real, 0),
    ARM("f2d", resize_real, SINGLE),
    SOFT("add", soft_arithmetic, ADD),
    SOFT("sub", soft_arithmetic, SUBTRACT),
    SOFT("mul", soft_arithmetic, MULTIPLY),
    SOFT("div", soft_arithmetic, DIVIDE),
    SOFT("cmpeq", soft_compare, EQUAL),
    SOFT("cmplt", soft_compare, LESS),
    SOFT("cmple", soft_compare, LESS | EQUAL),
    SOFT("cmpge", soft_compare, GREATER | EQUAL),
    SOFT("cmpgt", soft_compare, GREATER),
    SOFT("cmpun", soft_compare, UNORDERED),
    MODEL("_aulldiv", divide, .variant = 8, .pops = 16),
    MODEL("_aullrem", divide, .variant = 8 | REMAINDER, .pops = 16),
    MODEL("_alldiv", divide, .variant = 8 | SIGNED, .pops = 16),
    MODEL("_allrem", divide, .variant = 8 | SIGNED | REMAINDER, .pops = 16),
    MODEL("__popcountsi2", count_bits, .variant = 4),
    MODEL("__popcountdi2", count_bits, .variant = 8),
    MODEL("__muldc3", complex_arithmetic, .variant = 0),
    MODEL("__divdc3", complex_arithmetic, .variant = 1),
    {0},
};
