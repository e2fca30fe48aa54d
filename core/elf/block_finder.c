#include "core/elf/block_finder.h"

/* All from RFC 1951, section 3.2.7. The "precode" is its code for the code lengths. */
enum {
    NOT_LAST_AND_DYNAMIC = 4, /* BFINAL and BTYPE */
    COUNTS_SIZE = 3 + 5 + 5 + 4,
    FEWEST_LITERALS = 257,
    MOST_LITERALS = 286,
    MOST_DISTANCES = 30,
    END_OF_BLOCK = 256,
    LONGEST_CODE = 15,
    PRECODE_SYMBOLS = 19,
    LONGEST_PRECODE = 7,
    REPEAT_LAST = 16,
};

struct counts {
    size_t literals, distances, precodes;
};

/* At least 57 bits, or none near the stream's end. */
static inline uint64_t bits_at(struct span stream, uint64_t bit)
{
    struct cursor in = cursor_at(stream, bit / 8);
    return cursor_u64(&in) >> bit % 8;
}

static inline struct counts counts_in(uint64_t bits)
{
    return (struct counts){(bits >> 3 & 31) + FEWEST_LITERALS, (bits >> 8 & 31) + 1,
                           (bits >> 13 & 15) + 4};
}

/* A code of length n takes 2^-n of all bit strings, and a complete code takes them all. */
static inline uint32_t share_of(uint64_t length)
{
    return (UINT32_C(1) << LONGEST_CODE >> length) % (1 << LONGEST_CODE);
}

static uint32_t sum_of_shares(const uint8_t *lengths, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += share_of(lengths[i]);
    return sum;
}

static inline bool is_complete_precode(uint64_t lengths, size_t count)
{
    uint32_t sum = 0;
    for (lengths &= (UINT64_C(1) << 3 * count) - 1; lengths && sum <= 1 << LONGEST_CODE;
         lengths >>= 3)
        sum += share_of(lengths & 7);
    return sum == 1 << LONGEST_CODE;
}

struct precode_entry {
    uint8_t symbol, length;
};

/* Fills a table by the next seven bits. Codes are in order of length and then of symbol, and are
 * packed from their top bit (sections 3.1.1 and 3.2.2). */
static void make_precode(uint64_t packed, size_t count, struct precode_entry *table)
{
    static const uint8_t order[PRECODE_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                   11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[PRECODE_SYMBOLS] = {0};
    for (size_t i = 0; i < count; i++)
        lengths[order[i]] = packed >> 3 * i & 7;
    size_t code = 0;
    for (size_t length = 1; length <= LONGEST_PRECODE; length++, code *= 2) {
        for (size_t symbol = 0; symbol < PRECODE_SYMBOLS; symbol++) {
            if (lengths[symbol] != length)
                continue;
            size_t reversed = 0;
            for (size_t i = 0; i < length; i++)
                reversed = reversed * 2 + (code >> i & 1);
            for (size_t at = reversed; at < 1 << LONGEST_PRECODE; at += (size_t)1 << length)
                table[at] = (struct precode_entry){(uint8_t)symbol, (uint8_t)length};
            code++;
        }
    }
}

static bool has_complete_codes(struct span stream, uint64_t bit, struct counts counts)
{
    static const struct {
        uint8_t extra_bits, least;
    } repeats[] = {{2, 3}, {3, 3}, {7, 11}};
    struct precode_entry table[1 << LONGEST_PRECODE] = {0};
    make_precode(bits_at(stream, bit), counts.precodes, table);
    bit += 3 * counts.precodes;

    uint8_t lengths[MOST_LITERALS + MOST_DISTANCES] = {0};
    const size_t total = counts.literals + counts.distances;
    for (size_t done = 0; done < total;) {
        const uint64_t bits = bits_at(stream, bit);
        const struct precode_entry entry = table[bits % COUNT_OF(table)];
        bit += entry.length;
        if (entry.symbol < REPEAT_LAST) {
            lengths[done++] = entry.symbol;
            continue;
        }
        const size_t kind = entry.symbol - REPEAT_LAST;
        const size_t count =
            repeats[kind].least + (bits >> entry.length) % (1U << repeats[kind].extra_bits);
        if (count > total - done || (entry.symbol == REPEAT_LAST && !done))
            return false;
        memset(lengths + done, entry.symbol == REPEAT_LAST ? lengths[done - 1] : 0, count);
        done += count;
        bit += repeats[kind].extra_bits;
    }
    /* A block may have one distance code, of one bit, or none. */
    const uint32_t distances = sum_of_shares(lengths + counts.literals, counts.distances);
    return bit / 8 < stream.size && lengths[END_OF_BLOCK] &&
           sum_of_shares(lengths, counts.literals) == 1 << LONGEST_CODE &&
           distances <= 1 << LONGEST_CODE && distances % share_of(1) == 0;
}

bool is_block_header(struct span stream, uint64_t bit)
{
    const uint64_t bits = bits_at(stream, bit);
    const struct counts counts = counts_in(bits);
    return (bits & 7) == NOT_LAST_AND_DYNAMIC && counts.literals <= MOST_LITERALS &&
           counts.distances <= MOST_DISTANCES &&
           is_complete_precode(bits_at(stream, bit + COUNTS_SIZE), counts.precodes) &&
           has_complete_codes(stream, bit + COUNTS_SIZE, counts);
}

bool find_block_header(struct span stream, struct range bits, uint64_t *out)
{
    enum { AT_ONCE = 48 };
    const uint64_t end = MIN(bits.end, stream.size * UINT64_C(8));
    for (uint64_t first = bits.start; first < end; first += AT_ONCE) {
        /* A bit for each place where NOT_LAST_AND_DYNAMIC stands. */
        const uint64_t word = bits_at(stream, first);
        uint64_t places = ~word & ~word >> 1 & word >> 2 & ((UINT64_C(1) << AT_ONCE) - 1);
        for (; places; places &= places - 1) {
            *out = first + (uint64_t)__builtin_ctzll(places);
            if (*out < end && is_block_header(stream, *out))
                return true;
        }
    }
    return false;
}
