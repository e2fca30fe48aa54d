/* What the files of this folder share about one running process. */
#pragma once

#include "core/live/maps.h"
#include "core/live/pages.h"
#include "core/live/tracer.h"
#include "core/locate/live_files.h"

/* One of a thread's register sets, other than the general one. */
struct register_set {
    size_t thread;
    uint32_t type;
    struct span data;
};

struct live {
    struct target target; /* first, so that the operations can find the rest */
    struct tracer tracer;
    struct pages pages;
    struct maps maps;
    bool reads_maps_stopped;
    ARRAY(struct register_set) register_sets;
    struct arena registers; /* lasts for one snapshot */

    uint32_t lead; /* a thread that lives; the first may have ended */
    bool is_in_namespace;
    struct map identities; /* by thread id */
    struct buffer auxiliary_vector, command;
    struct arena arena;

    struct live_files files;
    struct search_paths *paths;
    const char *given_sysroot;
    uint64_t files_digest; /* the code digest of the maps when the files were opened */
    bool files_are_outdated;
};

/* Learns what it can of the threads without stopping them. Returns how many there are. */
size_t meet_threads(struct live *live);
/* The tracer's on_stop: fills in the target's threads, and copies their stacks. */
void copy_stopped_threads(void *context);
/* Reads the maps, and gives them to the target. */
bool adopt_maps(struct live *live);

/* The notes that a core of the snapshot would have. */
void append_live_notes(const struct target *target, struct buffer *out);
/* Says why a thread may not be traced, and returns false. */
bool explain_refusal(uint32_t tid, int system_code, struct error *error);
