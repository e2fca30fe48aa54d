#include "cmd/engine/heap/patterns.h"

#include <ctype.h>

/* From JEMALLOC_FREE_JUNK, Firefox's kAllocPoison, MI_DEBUG_FREED, ASan's malloc_fill_byte,
 * CPython's PYMEM_DEADBYTE and their neighbours; PostgreSQL's wipe_mem; -ftrivial-auto-var-init. */
static const struct poison {
    uint32_t pattern; /* repeated to fill a word */
    const char *meaning;
} poisons[] = {
    {0x5a5a5a5a, "jemalloc's filling of freed memory"},
    {0xa5a5a5a5, "jemalloc's filling of new memory"},
    {0xe5e5e5e5, "Firefox's filling of freed memory"},
    {0xdfdfdfdf, "mimalloc's filling of freed memory"},
    {0xd0d0d0d0, "mimalloc's filling of new memory"},
    {0xbebebebe, "AddressSanitizer's filling of new memory"},
    {0xdddddddd, "a debug allocator's filling of freed memory"},
    {0xcdcdcdcd, "a debug allocator's filling of new or freed memory"},
    {0xabababab, "a debug allocator's filling of new memory"},
    {0xfdfdfdfd, "a debug allocator's guard around a block"},
    {0x7f7f7f7f, "PostgreSQL's filling of freed memory"},
    {0xaaaaaaaa, "clang's filling of uninitialised variables"},
    {0xfefefefe, "gcc's filling of uninitialised variables"},
    {0xdeadbeef, "a common mark of invalid memory"},
};

static bool recognise_poison(uint8_t word_size, struct address_facts *facts)
{
    enum { FARTHEST_MEMBER = 4096 };
    for (size_t i = 0; i < COUNT_OF(poisons); i++) {
        const uint64_t half = poisons[i].pattern, whole = truncate_to(half << 32 | half, word_size);
        const bool is_one_byte = (uint8_t)half == half >> 24;
        const uint64_t offset =
            MIN(facts->address - whole, is_one_byte ? UINT64_MAX : facts->address - half);
        if (offset < FARTHEST_MEMBER) {
            facts->kind = ADDRESS_POISON;
            facts->poison = poisons[i].meaning;
            facts->offset = (int64_t)offset;
            return true;
        }
    }
    return false;
}

/* One in fifty of a program's or its heap's addresses is six printable bytes that end in U or V.
 * So text that does not fill the word must be plainer. */
static bool is_text(const char *text, size_t length, uint8_t word_size)
{
    enum { SHORTEST = 4, ADDRESS_BYTES = 6 };
    const bool is_long = length > ADDRESS_BYTES;
    for (size_t i = 0; i < length; i++) {
        const uint8_t byte = (uint8_t)text[i];
        if (byte >= 0x7f || !(is_long ? byte >= ' ' || (byte && strchr("\t\r\n", byte))
                                      : isalnum(byte) || (byte && strchr(" ./_-", byte))))
            return false;
    }
    return length >= MIN(SHORTEST, word_size) &&
           (length != ADDRESS_BYTES || !strchr("UV", text[length - 1]));
}

void recognise_pattern(uint8_t word_size, struct address_facts *facts)
{
    char text[sizeof facts->text] = {0};
    size_t length = 0;
    for (uint64_t rest = facts->address; rest; rest >>= 8)
        text[length++] = (char)rest;
    if (!recognise_poison(word_size, facts) && is_text(text, length, word_size)) {
        facts->kind = ADDRESS_TEXT;
        memcpy(facts->text, text, sizeof text);
    }
}
