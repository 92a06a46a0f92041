// Vectors that are passed whole, and vector code that should come back as plain lanes.
#include "sample.h"

#include <tmmintrin.h>

#define SSSE3 __attribute__((target("ssse3")))

typedef int Ints __attribute__((vector_size(16)));
typedef short Shorts __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));

// shows: int32x4 add(
// shows: return a1 + a2;
SAMPLE Ints add(Ints a, Ints b) {
    return a + b;
}

// shows: float32x4 scaled(float32x4 a1, float32x4 a2, float a3)
// shows:  + a2;
// hides: [0]
SAMPLE Floats scaled(Floats a, Floats b, float k) {
    return a * k + b;
}

// shows: int16x8 eighths(int16x8 a1)
// shows: return a1 >> 3;
SAMPLE Shorts eighths(Shorts a) {
    return a >> 3;
}

// shows: a1[3]
// hides: >> 32
SAMPLE int ends(Ints a) {
    return a[0] * a[3];
}

// shows: = add(
// shows: int32x4 *)
// hides: << 32
// hides: << 64
SAMPLE Ints total(const Ints *all, int n) {
    Ints sum = {1, 2, 3, 4};
    for (int i = 0; i < n; i++)
        sum = add(sum, all[i]);
    return sum;
}

// shows: [7] =
// hides: << 16
SAMPLE void widen(short *to, const unsigned char *from) {
    __m128i bytes = _mm_loadl_epi64((const __m128i *)from);
    _mm_storeu_si128((__m128i *)to, _mm_unpacklo_epi8(bytes, _mm_setzero_si128()));
}

// hides: >> 16;
SAMPLE void products(int *to, const short *a, const short *b) {
    __m128i x = _mm_loadu_si128((const __m128i *)a), y = _mm_loadu_si128((const __m128i *)b);
    _mm_storeu_si128((__m128i *)to,
                     _mm_unpacklo_epi16(_mm_mullo_epi16(x, y), _mm_mulhi_epi16(x, y)));
}

// The order is loaded before the loop, so it is not known where the shuffle is lifted.
// hides: pshufb
// hides: >> 8
SAMPLE SSSE3 void swap_bytes(char *bytes, int n) {
    __m128i order = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    for (__m128i *at = (__m128i *)bytes; *(char *)at != n; at++)
        _mm_storeu_si128(at, _mm_shuffle_epi8(_mm_loadu_si128(at), order));
}

// hides: >> 8
// hides: << 8
SAMPLE void mix(unsigned char *to, const unsigned char *a, const unsigned char *b) {
    __m128i x = _mm_loadu_si128((const __m128i *)a), y = _mm_loadu_si128((const __m128i *)b);
    __m128i odd = (x ^ y) & _mm_set1_epi8(1), mean = _mm_sub_epi8(_mm_avg_epu8(x, y), odd);
    _mm_storeu_si128((__m128i *)to, _mm_add_epi8(mean, (x | odd) ^ (y & mean)));
}

// shows: 255)
// hides: 0x7fff
SAMPLE void saturate(unsigned char *to, const int *from) {
    __m128i ints = _mm_loadu_si128((const __m128i *)from), shorts = _mm_packs_epi32(ints, ints);
    _mm_storeu_si32(to, _mm_packus_epi16(shorts, shorts));
}

// shows: = 3;
// shows: = 5;
SAMPLE void start(int *counts) {
    counts[0] = 3;
    counts[1] = 5;
}

// A number that is only taken apart is no vector.
// shows: >> 24;
// hides: char v
// hides: uint8x
SAMPLE void put_bytes(unsigned char *page, unsigned start, unsigned size) {
    unsigned end = start + size;
    if (page[0])
        end = printf("%u\n", size) * size;
    if (page[1])
        puts("");
    page[2] = end >> 24;
    page[4] = end >> 16;
    page[6] = end >> 8;
    page[8] = end;
}

static void show(const void *vector) {
    for (int i = 0; i < 4; i++)
        SHOW(((const int *)vector)[i]);
}

int main(int argc, char **argv) {
    (void)argv;
    Ints all[4], made;
    for (int i = 0; i < 64; i++)
        ((volatile char *)all)[i] = (char)(i == 32 ? 7 : i * 37 + argc);
    made = total(all, argc + 2);
    show(&made);
    SHOW(ends(made));
    made = (Ints)eighths((Shorts)all[1]);
    show(&made);
    made = (Ints)scaled(__builtin_convertvector(all[0], Floats),
                        __builtin_convertvector(all[1], Floats), argc * 0.5f);
    show(&made);
    widen((short *)&made, (unsigned char *)all);
    show(&made);
    products((int *)&made, (short *)all, (short *)&all[1]);
    show(&made);
    swap_bytes((char *)all, 7);
    mix((unsigned char *)&made, (unsigned char *)all, (unsigned char *)&all[1]);
    show(&made);
    saturate((unsigned char *)&made, (int[]){-70000 * argc, 77, 256, 40000});
    show(&made);
    start((int *)&made);
    put_bytes((unsigned char *)&made, argc * 77777, argc * 999999);
    show(&made);
}
