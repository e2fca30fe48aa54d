/* Marks that give a program the same frames under every compiler and optimisation level. */
#pragma once

#define INLINED static inline __attribute__((always_inline))
#define NOT_INLINED __attribute__((noinline))

/* Placed after a call, keeps it from becoming a jump that would drop the caller's frame. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

/* Writes to address 0 in a way that no compiler may remove or turn into a trap. */
#define FAULT(value)                                                                               \
    do {                                                                                           \
        static volatile int *volatile nowhere;                                                     \
        *nowhere = (value); /* NOLINT(clang-analyzer-core.NullDereference) */                      \
    } while (0)
