/* An index's sources: the files that it is made from, and the stamps that it keeps of them. */
#pragma once

#include "dwarf/info/dwarf.h"
#include "index/cache/proof.h"

/* A .dwp or .dwo file, which a run from the cache does not open. */
struct split_source {
    char *path;
    struct stat status;
};

struct sources {
    struct binary *binary;
    const struct cache_folder *folder; /* where proofs are remembered; may be NULL */
    struct buffer dwo_searches;        /* as PART_DWO_SEARCHES has them */
    ARRAY(struct split_source) split;  /* the package first */
    bool is_listed;
};

void sources_deinit(struct sources *sources);
/* Lists the files that the cache file would be made from now, if it was made from the same. */
bool sources_match(struct sources *sources, struct cache_file *file);
/* Whether its arrays of symbols are those of the binary. */
bool sources_match_symbols(const struct sources *sources, const struct cache_file *file);
/* Adds the files that were read, and stamps all. Only a complete index is worth reading them whole,
 * so that it can serve a copy. False if one changed meanwhile. */
bool sources_stamp(struct sources *sources, const struct dwarf *dwarf, bool is_complete,
                   struct cache_stamps *out);
