/* Allocation that cannot fail, and the small helpers every layer shares.
 *
 * No caller checks for NULL: when memory runs out, the handler that the program installed is
 * called and does not return. Sizes taken from input are checked against the bytes that are
 * really there before they come here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define AUTO_FREE CLEANUP(free_pointee)

void memory_set_failure_handler(void (*handler)(void));
_Noreturn void memory_failed(void);

void *allocate_zeroed(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);
char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);
void free_pointee(void *pointer_to_block);

/* Address space that costs memory only where it is written. NULL if there is no room for it. */
uint8_t *reserve_pages(size_t size);

/* -1, 0 or 1, for qsort. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* The low `size` bytes of `value`. */
static inline uint64_t truncate_to(uint64_t value, uint64_t size)
{
    return size >= 8 ? value : value & ((UINT64_C(1) << size * 8) - 1);
}

static inline int64_t sign_extend(uint64_t value, uint64_t size)
{
    const unsigned spare = size == 0 || size >= 8 ? 0 : 64 - (unsigned)size * 8;
    return (int64_t)(value << spare) >> spare;
}

/* The low `count` bits of a number of 128. */
static inline unsigned __int128 low_bits(unsigned __int128 bits, int count)
{
    return count < 128 ? bits & (((unsigned __int128)1 << count) - 1) : bits;
}

/* As sign_extend, for up to 16 bytes. */
static inline __int128 sign_extend_wide(unsigned __int128 bits, uint64_t size)
{
    const unsigned spare = size == 0 || size >= 16 ? 0 : 128 - (unsigned)size * 8;
    return (__int128)(bits << spare) >> spare;
}
