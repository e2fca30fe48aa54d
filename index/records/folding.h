/* Whether the linker folded several functions into the code at an address.
 *
 * Several symbols there may only be aliases. But each folded function also leaves a line sequence
 * of its own at that address, whichever linker did it. mold 2 leaves nothing else: it drops the
 * symbols of the functions that it folds away. */
#pragma once

#include "dwarf/info/dwarf.h"

/* At most this many of the CUs that cover one address are searched for folded functions. */
enum { MAX_FOLDED_UNITS = 16 };

struct folding {
    struct dwarf *dwarf; /* NULL if the linker cannot fold */
    bool may_lack_symbols;
    pthread_mutex_t lock;
    bool starts_listed;
    u64_array sequence_starts;
};

void folding_init(struct folding *folding, struct dwarf *dwarf);
void folding_deinit(struct folding *folding);
/* How many functions share the code there; 0 if none were folded. Any thread may ask, once the
 * symbols have been sorted. */
size_t folding_count_at(struct folding *folding, uint64_t address);
/* For code without DWARF: whether its names seem to be several functions', rather than aliases. */
bool symbols_look_folded(struct binary *binary, uint64_t address);
