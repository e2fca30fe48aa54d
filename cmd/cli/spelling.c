#include "cmd/cli/spelling.h"

#include <string.h>
#include <strings.h>

#include "core/base/memory.h"

enum { MOST_SLIPS = 2, LETTERS_PER_SLIP = 3 };

/* Whether `slips` wrong, missing, added or swapped letters explain the difference. */
static bool is_within(const char *typed, size_t length, const char *word, size_t slips)
{
    for (; length && strncasecmp(typed, word, 1) == 0; length--)
        typed++, word++;
    if (!length || !*word)
        return length + strlen(word) <= slips;
    if (!slips--)
        return false;
    const bool is_swap = length > 1 && typed[0] == word[1] && typed[1] == word[0];
    return (is_swap && is_within(typed + 2, length - 2, word + 2, slips)) ||
           is_within(typed + 1, length - 1, word + 1, slips) ||
           is_within(typed + 1, length - 1, word, slips) ||
           is_within(typed, length, word + 1, slips);
}

void spelling_consider(struct spelling *spelling, const char *candidate)
{
    const size_t allowed = MIN((size_t)MOST_SLIPS, strlen(candidate) / LETTERS_PER_SLIP);
    for (size_t slips = 0; slips <= allowed; slips++) {
        const bool is_nearer = !spelling->nearest || slips < spelling->distance;
        if (is_nearer && is_within(spelling->typed, spelling->length, candidate, slips)) {
            spelling->nearest = candidate;
            spelling->distance = slips;
        }
    }
}
