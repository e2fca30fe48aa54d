/* cmocka, with the headers that it needs before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka 2 deprecates the names that cmocka 1 has. */
#ifdef assert_uint_in_range
#undef assert_in_range
#undef assert_not_in_range
#define assert_in_range assert_uint_in_range
#define assert_not_in_range assert_uint_not_in_range
#endif

#define UNUSED __attribute__((unused))
