#include "core/elf/adler.h"

#include <isa-l/igzip_lib.h>

#ifdef __x86_64__
#include <immintrin.h>

#include "core/base/x86_features.h"

/* A batch is short enough that no lane of 32 bits overflows. */
enum { VECTOR = 32, ROW = 2 * VECTOR, BATCH = 128 * ROW };

__attribute__((target("avx2"))) static uint64_t sum_of_lanes(__m256i vector)
{
    uint32_t lanes[VECTOR / sizeof(uint32_t)];
    memcpy(lanes, &vector, sizeof lanes);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        sum += lanes[i];
    return sum;
}

/* Several times as fast as ISA-L's, which widens each byte before it adds. A byte counts in the
 * high half once for each byte from it to the end of its row, and ROW times for each later row. */
__attribute__((target("avx2"))) static uint32_t add_batch(uint32_t adler, const uint8_t *bytes)
{
    const __m256i zero = _mm256_setzero_si256(), ones = _mm256_set1_epi16(1);
    const __m256i weights =
        _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
    /* Weights are lowered by VECTOR, so that two products of a row's halves add up in 16 bits. */
    const __m256i lowered = _mm256_sub_epi8(weights, _mm256_set1_epi8(VECTOR));
    __m256i sums = zero, earlier_sums = zero, weighted = zero;
    for (size_t at = 0; at < BATCH; at += ROW) {
        const __m256i first = _mm256_loadu_si256((const void *)(bytes + at));
        const __m256i second = _mm256_loadu_si256((const void *)(bytes + at + VECTOR));
        const __m256i products = _mm256_add_epi16(_mm256_maddubs_epi16(first, weights),
                                                  _mm256_maddubs_epi16(second, lowered));
        weighted = _mm256_add_epi32(weighted, _mm256_madd_epi16(products, ones));
        earlier_sums = _mm256_add_epi32(earlier_sums, sums);
        sums = _mm256_add_epi32(
            sums, _mm256_add_epi32(_mm256_sad_epu8(first, zero), _mm256_sad_epu8(second, zero)));
    }
    const uint64_t low = adler & UINT16_MAX, sum = sum_of_lanes(sums);
    /* `weighted` may be negative; the sum that restores the weights fits in 32 bits. */
    const uint32_t within_rows = (uint32_t)(sum_of_lanes(weighted) + VECTOR * sum);
    const uint64_t high =
        (adler >> 16) + BATCH * low + ROW * sum_of_lanes(earlier_sums) + within_rows;
    return (uint32_t)(high % ADLER_MODULUS << 16 | (low + sum) % ADLER_MODULUS);
}
#endif

uint32_t adler_of(struct span bytes)
{
    uint32_t adler = ADLER_OF_NOTHING;
    size_t done = 0;
#ifdef __x86_64__
    if (HAS_AVX2)
        for (; bytes.size - done >= BATCH; done += BATCH)
            adler = add_batch(adler, bytes.data + done);
#endif
    return done < bytes.size ? isal_adler32(adler, bytes.data + done, bytes.size - done) : adler;
}
