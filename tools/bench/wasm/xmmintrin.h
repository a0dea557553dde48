// The SSE intrinsics that PFFFT uses, each as one SIMD128 instruction.

#pragma once

typedef float __m128 __attribute__((vector_size(16)));

#define _mm_setzero_ps() ((__m128){0})
#define _mm_set1_ps(x) ((__m128){x, x, x, x})
#define _mm_add_ps(a, b) ((a) + (b))
#define _mm_sub_ps(a, b) ((a) - (b))
#define _mm_mul_ps(a, b) ((a) * (b))
#define _mm_unpacklo_ps(a, b) __builtin_shufflevector(a, b, 0, 4, 1, 5)
#define _mm_unpackhi_ps(a, b) __builtin_shufflevector(a, b, 2, 6, 3, 7)
#define _MM_SHUFFLE(z, y, x, w) w, x, y + 4, z + 4
#define _mm_shuffle_ps(a, b, lanes) __builtin_shufflevector(a, b, lanes)
#define _MM_TRANSPOSE4_PS(a, b, c, d)                                          \
  do {                                                                         \
    __m128 lowEven = _mm_unpacklo_ps(a, c), lowOdd = _mm_unpacklo_ps(b, d);    \
    __m128 highEven = _mm_unpackhi_ps(a, c), highOdd = _mm_unpackhi_ps(b, d);  \
    a = _mm_unpacklo_ps(lowEven, lowOdd);                                      \
    b = _mm_unpackhi_ps(lowEven, lowOdd);                                      \
    c = _mm_unpacklo_ps(highEven, highOdd);                                    \
    d = _mm_unpackhi_ps(highEven, highOdd);                                    \
  } while (0)
