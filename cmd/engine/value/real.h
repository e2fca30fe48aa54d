/* The floating-point type in which we compute: IEEE's widest, which holds every number of a core's
 * binary formats. */
#pragma once

#include <stddef.h>

#if __LDBL_MANT_DIG__ == 113
typedef long double real;
#else
typedef __float128 real;
#endif

/* glibc has these for every compiler, but declares them only to gcc. */
real real_from_text(const char *text, char **end) __asm__("strtof128");
int real_to_text(char *text, size_t size, const char *format, real number) __asm__("strfromf128");
