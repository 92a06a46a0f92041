// What compilers call for the arithmetic that a processor lacks.
#include "emulate/model.h"

#include <complex.h>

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

static void from_real(Call *call) {
    unsigned variant = call->model->variant, size = variant & SINGLE ? 4 : 8;
    double value = value_to_double(call_integer(call, size), size);
    if (variant & SIGNED ? !(value >= -0x1p63 && value < 0x1p63) : !(value > -1 && value < 0x1p64))
        machine_stop(call->m, STOP_FAULT, "converts a float that is out of range");
    else
        call->results.ints[0] = (uint64_t)(Int128)value;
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

const Model helper_models[] = {
    DIVIDES("ti3", 16),
    DIVIDES("di3", 8),
    ARM("uidiv", divide, 4),
    ARM("idiv", divide, 4 | SIGNED),
    ARM("uidivmod", divide, 4 | BOTH),
    ARM("idivmod", divide, 4 | SIGNED | BOTH),
    ARM("uldivmod", divide, 8 | BOTH),
    ARM("ldivmod", divide, 8 | SIGNED | BOTH),
    ARM("ul2d", to_real, 8),
    ARM("l2d", to_real, 8 | SIGNED),
    ARM("ul2f", to_real, 8 | SINGLE),
    ARM("l2f", to_real, 8 | SIGNED | SINGLE),
    ARM("d2ulz", from_real, 0),
    ARM("d2lz", from_real, SIGNED),
    ARM("f2ulz", from_real, SINGLE),
    ARM("f2lz", from_real, SIGNED | SINGLE),
    MODEL("__popcountsi2", count_bits, .variant = 4),
    MODEL("__popcountdi2", count_bits, .variant = 8),
    MODEL("__muldc3", complex_arithmetic, .variant = 0),
    MODEL("__divdc3", complex_arithmetic, .variant = 1),
    {0},
};
