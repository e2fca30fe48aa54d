/* Adler-32, the checksum of a zlib stream (RFC 1950, section 2.2). Its low half is one plus the sum
 * of the bytes, and its high half the sum of the low half after each byte. */
#pragma once

#include "core/base/cursor.h"

enum { ADLER_OF_NOTHING = 1, ADLER_MODULUS = 65521 };

uint32_t adler_of(struct span bytes);
