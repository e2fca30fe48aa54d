/* Where a crash happened, in terms that do not depend on which files a host had.
 *
 * A signature is made of names, so one bug can have several: with debug files, with symbols only,
 * and with neither. A site is an instruction of a build, or a line of a function. A crash belongs
 * to a bug that is known better if it passed through the site of that bug's place. */
#pragma once

#include "cmd/engine/trace.h"

/* Higher the more a place can be trusted. */
enum place_rank { RANK_VAGUE_TRACE, RANK_NO_NAMES, RANK_SYMBOLS, RANK_LINES };

struct sites {
    enum place_rank rank;

    uint64_t request;     /* its place and the text with which that asked to abort, or 0 */
    u64_array place;      /* its place's sites */
    u64_array candidates; /* where the place may be with more names, the likeliest first */
    u64_array signatures; /* of a vague trace: digests of those that its core may have */
};

/* `of_core` may be NULL. */
struct sites sites_of(const struct report *report, const struct core_signatures *of_core);
uint64_t sites_hash(const struct sites *sites);
void sites_deinit(struct sites *sites);
