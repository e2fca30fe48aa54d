/* Which of x86's extensions this processor has.
 *
 * gcc's own test makes every run ask the processor as it starts, which takes a tenth of a
 * millisecond in a virtual machine. glibc has asked already, and tells from 2.33 on. */
#pragma once

#if defined __x86_64__ && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define HAS_AVX2 CPU_FEATURE_ACTIVE(AVX2)
#define HAS_AVX512_VBMI CPU_FEATURE_ACTIVE(AVX512_VBMI)
#elif defined __x86_64__
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#define HAS_AVX512_VBMI __builtin_cpu_supports("avx512vbmi")
#endif
