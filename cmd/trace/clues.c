#include "cmd/trace/clues.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Clues that start alike share a bucket, which then allows little that neither has. */
static size_t bucket_for(struct clue_finder *finder, struct span text)
{
    for (size_t bucket = 0; bucket < CLUE_BUCKETS; bucket++)
        array_each (clue, &finder->buckets[bucket])
            if (span_equal(span_slice(clue->text, 0, 3), span_slice(text, 0, 3)))
                return bucket;
    return finder->count++ % CLUE_BUCKETS;
}

void clue_finder_add(struct clue_finder *finder, const char *text, uint32_t owners)
{
    const struct clue clue = {span_of_string(text), owners};
    const size_t bucket = bucket_for(finder, clue.text);
    array_push(&finder->buckets[bucket], clue);
    for (size_t i = 0; i < CLUE_HEAD_SIZE; i++) {
        for (uint8_t half = 0; half < 16; half++) {
            if (i >= clue.text.size || (clue.text.data[i] & 15) == half)
                finder->by_low_half[i][half] |= (uint8_t)(1U << bucket);
            if (i >= clue.text.size || clue.text.data[i] >> 4 == half)
                finder->by_high_half[i][half] |= (uint8_t)(1U << bucket);
        }
    }
}

static uint32_t owners_at(const struct clue_finder *finder, struct span text, size_t at)
{
    uint32_t buckets = UINT8_MAX, owners = 0;
    for (size_t i = 0; buckets && i < CLUE_HEAD_SIZE && at + i < text.size; i++) {
        const uint8_t byte = text.data[at + i];
        buckets &= finder->by_low_half[i][byte & 15] & finder->by_high_half[i][byte >> 4];
    }
    for (; buckets; buckets &= buckets - 1)
        array_each (clue, &finder->buckets[__builtin_ctz(buckets)])
            if (span_equal(span_slice(text, at, clue->text.size), clue->text))
                owners |= clue->owners;
    return owners;
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))

WITH_AVX2 static inline __m256i look_up(const uint8_t table[16], __m256i halves)
{
    const __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return _mm256_shuffle_epi8(twice, _mm256_and_si256(halves, _mm256_set1_epi8(15)));
}

/* Passes 32 bytes at a time. Stops at a clue, or near the end. */
WITH_AVX2 static size_t pass_blocks(const struct clue_finder *finder, struct span text)
{
    size_t at = 0;
    for (; at + sizeof(__m256i) + CLUE_HEAD_SIZE <= text.size; at += sizeof(__m256i)) {
        __m256i buckets = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
        for (size_t i = 0; i < CLUE_HEAD_SIZE; i++) {
            const __m256i bytes = _mm256_loadu_si256((const void *)(text.data + at + i));
            buckets &= look_up(finder->by_low_half[i], bytes) &
                       look_up(finder->by_high_half[i], _mm256_srli_epi16(bytes, 4));
        }
        const __m256i is_empty = _mm256_cmpeq_epi8(buckets, _mm256_setzero_si256());
        for (uint32_t hits = ~(uint32_t)_mm256_movemask_epi8(is_empty); hits; hits &= hits - 1)
            if (owners_at(finder, text, at + (size_t)__builtin_ctz(hits)))
                return at + (size_t)__builtin_ctz(hits);
    }
    return at;
}
#endif

size_t clue_find(const struct clue_finder *finder, struct span text, uint32_t *owners)
{
    size_t at = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        at = pass_blocks(finder, text);
#endif
    *owners = 0;
    while (at < text.size && !(*owners = owners_at(finder, text, at)))
        at++;
    return at;
}

void clue_finder_deinit(struct clue_finder *finder)
{
    for (size_t bucket = 0; bucket < CLUE_BUCKETS; bucket++)
        array_deinit(&finder->buckets[bucket]);
}
