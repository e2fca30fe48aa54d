#include "core/base/hex.h"

#include <ctype.h>
#include <stdlib.h>

struct span bytes_of_hex(const char *hex, struct arena *arena)
{
    uint8_t *bytes = arena_allocate(arena, strlen(hex) / 2);
    size_t size = 0;
    for (; isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1]); hex += 2)
        bytes[size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    return (struct span){bytes, *hex ? 0 : size};
}
