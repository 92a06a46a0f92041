// Goes before the output of a peer that includes no headers: the C library, and the names that
// Ghidra, angr and IDA use without defining them.
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int8_t int1, sbyte;
typedef int16_t int2;
typedef int32_t int3, int4;
typedef int64_t int5, int6, int7, int8, longlong;
typedef __int128_t int16, int128_t;
typedef uint8_t uint1, undefined, undefined1, xunknown1, byte, uchar, _BYTE;
typedef uint16_t uint2, undefined2, xunknown2, word, ushort, _WORD;
typedef uint32_t uint3, uint4, undefined3, undefined4, xunknown3, xunknown4, dword, uint, _DWORD;
typedef uint64_t uint5, uint6, uint7, undefined5, undefined6, undefined7, xunknown5, xunknown6,
    xunknown7;
typedef uint64_t uint8, undefined8, xunknown8, qword, ulonglong, _QWORD;
typedef int32_t unkint3;
typedef uint32_t unkuint3, unkbyte3;
typedef uint64_t unkuint7, unkbyte7;
typedef unsigned long ulong;
typedef __uint128_t uint16, undefined16, xunknown16, uint128_t, _OWORD;
typedef float float4;
typedef double float8;
typedef long double float10, longdouble;
typedef long code();

#define __fastcall
#define __cdecl
#define __stdcall
#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long

// Ghidra's operations on pieces. The digits are sizes in bytes.
#define PEER_LOW(value, bytes) ((uint64_t)(value) & (~0ULL >> (64 - 8 * (bytes))))
#define PEER_JOIN(high, low, bytes) ((uint64_t)(high) << 8 * (bytes) | PEER_LOW(low, bytes))
#define CONCAT11(high, low) ((uint16_t)PEER_JOIN(high, low, 1))
#define CONCAT12(high, low) ((uint32_t)PEER_JOIN((uint8_t)(high), low, 2))
#define CONCAT13(high, low) ((uint32_t)PEER_JOIN(high, low, 3))
#define CONCAT14(high, low) PEER_JOIN((uint8_t)(high), low, 4)
#define CONCAT21(high, low) ((uint32_t)PEER_JOIN((uint16_t)(high), low, 1))
#define CONCAT22(high, low) ((uint32_t)PEER_JOIN(high, low, 2))
#define CONCAT31(high, low) ((uint32_t)PEER_JOIN(high, low, 1))
#define CONCAT44(high, low) PEER_JOIN(high, low, 4)
#define CONCAT62(high, low) PEER_JOIN(high, low, 2)
#define CONCAT71(high, low) PEER_JOIN(high, low, 1)
#define CONCAT88(high, low) ((__uint128_t)(high) << 64 | (uint64_t)(low))
#define SUB41(value, bytes) ((uint8_t)((uint32_t)(value) >> 8 * (bytes)))
#define SUB42(value, bytes) ((uint16_t)((uint32_t)(value) >> 8 * (bytes)))
#define SUB81(value, bytes) ((uint8_t)((uint64_t)(value) >> 8 * (bytes)))
#define SUB84(value, bytes) ((uint32_t)((uint64_t)(value) >> 8 * (bytes)))
#define SUB164(value, bytes) ((uint32_t)((__uint128_t)(value) >> 8 * (bytes)))
#define SUB168(value, bytes) ((uint64_t)((__uint128_t)(value) >> 8 * (bytes)))
#define ZEXT14(value) ((uint32_t)(uint8_t)(value))
#define ZEXT18(value) ((uint64_t)(uint8_t)(value))
#define ZEXT48(value) ((uint64_t)(uint32_t)(value))
#define ZEXT416(value) ((__uint128_t)(uint32_t)(value))
#define ZEXT816(value) ((__uint128_t)(uint64_t)(value))
#define SEXT14(value) ((int32_t)(int8_t)(value))
#define SEXT48(value) ((int64_t)(int32_t)(value))
#define SEXT816(value) ((__int128_t)(int64_t)(value))
#define CARRY4(a, b) __builtin_add_overflow((uint32_t)(a), (uint32_t)(b), &(uint32_t){0})
#define CARRY8(a, b) __builtin_add_overflow((uint64_t)(a), (uint64_t)(b), &(uint64_t){0})
#define SCARRY4(a, b) __builtin_add_overflow((int32_t)(a), (int32_t)(b), &(int32_t){0})
#define SBORROW4(a, b) __builtin_sub_overflow((int32_t)(a), (int32_t)(b), &(int32_t){0})
#define SBORROW8(a, b) __builtin_sub_overflow((int64_t)(a), (int64_t)(b), &(int64_t){0})
#define ABS(value) fabs(value)
#define SQRT(value) sqrt(value)
#define POPCOUNT(value) __builtin_popcountll(value)
#undef NAN
#define NAN(value) isnan(value)

// angr's.
#define CONCAT(high, low) ((__uint128_t)(high) << 8 * sizeof(low) | PEER_LOW(low, sizeof(low)))
#define _INSERT(whole, bytes, part)                                                                \
    (((whole) & ~(PEER_LOW(~0ULL, sizeof(part)) << 8 * (bytes))) | PEER_LOW(part, sizeof(part))    \
                                                                       << 8 * (bytes))
#define PEER_BITS(from, to, value)                                                                 \
    (((union {                                                                                     \
         from given;                                                                               \
         to taken;                                                                                 \
     }){value})                                                                                    \
         .taken)
#define __int_as_float(value) PEER_BITS(int32_t, float, value)
#define __float_as_int(value) PEER_BITS(float, int32_t, value)
#define __longlong_as_double(value) PEER_BITS(int64_t, double, value)
#define __double_as_longlong(value) PEER_BITS(double, int64_t, value)
typedef uint32_t uint24_t;
