#include "cmd/trace/clues.h"

#include "cmd/trace/scan.h"
#include "core/base/x86_features.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* 0 stands for any byte, past the end of a short clue. */
static bool allows(uint8_t wanted, uint8_t byte)
{
    if (wanted >= ' ')
        return wanted == byte;
    if (wanted == CLUE_DIGIT[0])
        return is_decimal_digit(byte);
    /* Without a branch, which could not foresee the digits of an address. */
    if (wanted == CLUE_HEX[0])
        return ((uint8_t)(byte - '0') < 10) | ((uint8_t)(byte - 'a') < 6);
    if (wanted == CLUE_END[0])
        return byte && strchr("\n\r\\\"#\033", byte);
    return !wanted || wanted == byte;
}

static uint8_t wanted_at(struct span text, size_t at)
{
    return at < text.size ? text.data[at] : 0;
}

/* Roughly how much of a log it is. Where there are addresses, "0x" rules nothing out. */
static double share_of(struct span text, size_t at)
{
    const uint8_t wanted = wanted_at(text, at);
    if (!wanted || (wanted == 'x' && at && text.data[at - 1] == '0'))
        return 1;
    if (wanted == CLUE_DIGIT[0] || wanted == CLUE_HEX[0])
        return 0.3;
    if (wanted == ' ' || wanted == '0')
        return 0.12;
    if (is_decimal_digit(wanted) || strchr("abcdefinorst:", wanted))
        return 0.04;
    return strchr("#@{()", wanted) || (wanted >= 'A' && wanted <= 'Z') ? 0.004 : 0.015;
}

static double share_with(const struct clue_place *place, size_t bucket, struct span text, size_t at)
{
    const uint8_t wanted = wanted_at(text, at);
    const bool is_allowed = place->by_byte[wanted] >> bucket & 1;
    return MIN(1, place->shares[bucket] + (is_allowed ? 0 : share_of(text, at)));
}

/* How many more of a log's places would pass the bucket's tables with this window in it. */
static double cost_of(const struct clue_finder *finder, size_t bucket, struct span text,
                      size_t window)
{
    double before = 1, after = 1;
    for (size_t i = 0; i < CLUE_WINDOW_SIZE; i++) {
        before *= finder->places[i].shares[bucket];
        after *= share_with(&finder->places[i], bucket, text, window + i);
    }
    return after - before;
}

static void allow(struct clue_place *place, size_t bucket, struct span text, size_t at)
{
    const uint8_t wanted = wanted_at(text, at), bit = (uint8_t)(1U << bucket);
    place->shares[bucket] = share_with(place, bucket, text, at);
    if (wanted && place->by_byte[wanted] & bit)
        return;
    const bool is_literal = wanted >= ' ';
    for (unsigned byte = is_literal ? wanted : 0; byte <= (is_literal ? wanted : UINT8_MAX);
         byte++) {
        if (allows(wanted, (uint8_t)byte)) {
            place->by_byte[byte] |= bit;
            place->by_low_half[byte & 15] |= bit;
            place->by_high_half[byte >> 4] |= bit;
        }
    }
    /* No log has the byte that stands for a class, so its entry can say that the class is in. */
    place->by_byte[wanted] |= bit;
}

void clue_finder_add(struct clue_finder *finder, const char *text, uint32_t owners)
{
    struct clue clue = {span_of_string(text), .owners = owners};
    size_t best = 0;
    double least = 2;
    for (size_t window = 0; !window || window + CLUE_WINDOW_SIZE <= clue.text.size; window++) {
        for (size_t bucket = 0; bucket < CLUE_BUCKETS; bucket++) {
            const double cost = cost_of(finder, bucket, clue.text, window);
            if (cost < least) {
                least = cost;
                best = bucket;
                clue.window = window;
            }
        }
    }
    array_push(&finder->buckets[best], clue);
    for (size_t i = 0; i < CLUE_WINDOW_SIZE; i++)
        allow(&finder->places[i], best, clue.text, clue.window + i);
}

enum { PAST_END = '\n' }; /* a text is read as if these followed it */

static uint8_t byte_at(struct span text, size_t at)
{
    return at < text.size ? text.data[at] : PAST_END;
}

static bool is_at(const struct clue *clue, struct span text, size_t window)
{
    if (window < clue->window)
        return false;
    for (size_t i = 0; i < clue->text.size; i++)
        if (!allows(clue->text.data[i], byte_at(text, window - clue->window + i)))
            return false;
    return true;
}

static uint32_t owners_at(const struct clue_finder *finder, struct span text, size_t at)
{
    uint32_t buckets = UINT8_MAX, owners = 0;
    for (size_t i = 0; i < CLUE_WINDOW_SIZE; i++)
        buckets &= finder->places[i].by_byte[byte_at(text, at + i)];
    for (; buckets; buckets &= buckets - 1)
        array_each (clue, &finder->buckets[__builtin_ctz(buckets)])
            if (is_at(clue, text, at))
                owners |= clue->owners;
    return owners;
}

enum { BLOCK_SIZE = 64 };

/* These pass whole blocks from `*at`, which is at most `last`. They stop at one where a window may
 * start, and give a bit for each such place in it; or past `last`, with none. */
typedef uint64_t block_search(const struct clue_place *places, const uint8_t *text, size_t *at,
                              size_t last);

static uint64_t search_bytes(const struct clue_place *places, const uint8_t *text, size_t *at,
                             size_t last)
{
    for (; *at <= last; *at += BLOCK_SIZE) {
        uint64_t hits = 0;
        for (size_t i = 0; i < BLOCK_SIZE; i++) {
            uint8_t buckets = UINT8_MAX;
#pragma GCC unroll 6
            for (size_t place = 0; place < CLUE_WINDOW_SIZE; place++)
                buckets &= places[place].by_byte[text[*at + i + place]];
            if (buckets)
                hits |= UINT64_C(1) << i;
        }
        if (hits)
            return hits;
    }
    return 0;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static inline __m256i look_up(const uint8_t table[16],
                                                              __m256i halves)
{
    const __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return _mm256_shuffle_epi8(twice, halves);
}

__attribute__((target("avx2"))) static inline uint32_t
hits_by_halves(const struct clue_place *places, const uint8_t *text)
{
    __m256i buckets = _mm256_set1_epi8(-1);
#pragma GCC unroll 6
    for (size_t i = 0; i < CLUE_WINDOW_SIZE; i++) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(text + i));
        const __m256i half = _mm256_set1_epi8(15);
        buckets &= look_up(places[i].by_low_half, bytes & half) &
                   look_up(places[i].by_high_half, _mm256_srli_epi16(bytes, 4) & half);
    }
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, _mm256_setzero_si256()));
}

__attribute__((target("avx2"))) static uint64_t
search_avx2(const struct clue_place *places, const uint8_t *text, size_t *at, size_t last)
{
    size_t block = *at;
    uint64_t hits = 0;
    while (block <= last && !(hits = hits_by_halves(places, text + block) |
                                     (uint64_t)hits_by_halves(places, text + block + 32) << 32))
        block += BLOCK_SIZE;
    *at = block;
    return hits;
}

/* It ignores a byte's top bit, which only lets more through. */
__attribute__((target("avx512bw,avx512vbmi"))) static uint64_t
search_avx512(const struct clue_place *places, const uint8_t *text, size_t *at, size_t last)
{
    size_t block = *at;
    uint64_t hits = 0;
    for (; block <= last; block += BLOCK_SIZE) {
        __m512i buckets = _mm512_set1_epi8(-1);
#pragma GCC unroll 6
        for (size_t i = 0; i < CLUE_WINDOW_SIZE; i++)
            buckets &= _mm512_permutex2var_epi8(_mm512_loadu_si512(places[i].by_byte),
                                                _mm512_loadu_si512(text + block + i),
                                                _mm512_loadu_si512(places[i].by_byte + 64));
        if ((hits = _mm512_test_epi8_mask(buckets, buckets)))
            break;
    }
    *at = block;
    return hits;
}
#endif

static block_search *fastest_search(void)
{
#ifdef __x86_64__
    if (HAS_AVX512_VBMI)
        return search_avx512;
    if (HAS_AVX2)
        return search_avx2;
#endif
    return search_bytes;
}

size_t clue_find(const struct clue_finder *finder, struct span text, size_t from, uint32_t *owners)
{
    enum { BLOCK_REACH = BLOCK_SIZE + CLUE_WINDOW_SIZE };
    block_search *const search = fastest_search();
    for (size_t at = from; at < text.size; at += BLOCK_SIZE) {
        uint64_t hits = 0;
        if (at + BLOCK_REACH <= text.size)
            hits = search(finder->places, text.data, &at, text.size - BLOCK_REACH);
        if (!hits) {
            uint8_t end[BLOCK_REACH];
            memset(end, PAST_END, sizeof end);
            memcpy(end, text.data + at, text.size - at);
            hits = search(finder->places, end, &(size_t){0}, 0);
        }
        for (; hits; hits &= hits - 1) {
            const size_t window = at + (size_t)__builtin_ctzll(hits);
            if (window < text.size && (*owners = owners_at(finder, text, window)))
                return window;
        }
    }
    *owners = 0;
    return text.size;
}

void clue_finder_deinit(struct clue_finder *finder)
{
    for (size_t bucket = 0; bucket < CLUE_BUCKETS; bucket++)
        array_deinit(&finder->buckets[bucket]);
}
