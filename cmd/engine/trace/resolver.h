/* The inside of resolving a trace.
 *
 *   frames -> modules -> each candidate file: place the frames, check them -> a program -> a report
 */
#pragma once

#include "cmd/engine/program/session.h"
#include "cmd/engine/report/recall.h"
#include "cmd/engine/trace.h"

typedef ARRAY(struct binary *) binary_array;

/* Its maps are only caches, and are emptied when they grow large. */
struct trace_resolver {
    struct session *session;
    struct binary *executable; /* that the user named, or NULL */
    struct map candidates;     /* a binary_array, by the hash of a module's name and build id */
    struct map sites;          /* what code_site_at has found */
    struct map links;          /* what check_links has found */
    struct map bases;          /* what find_load_base has found */
    struct map refusals;       /* of files, for the rest of a process's traces */
    struct map warned;         /* by the hash of the words */
    bool past_main;
};

/* A frame of the trace, and where it lies in a file. */
struct placed_frame {
    const struct trace_frame *text;
    size_t number;
    struct trace_module *module;
    bool is_placed;   /* then the rest is known */
    uint64_t address; /* in the file, as the text has it */
    uint8_t step;     /* from there to the pc, where the producer had stepped back */
    bool is_trampoline;
    bool was_running;  /* its pc is no return address */
    bool is_ambiguous; /* it may or may not be one */
};

/* The frames that name one file; or those that name none. */
struct trace_module {
    const char *name; /* NULL for the latter */
    struct span build_id;
    ARRAY(struct placed_frame *) frames;
    bool is_guessed; /* the text does not name it, so it has only the frames that fall in it */
    enum trace_file state;
    struct binary *binary; /* NULL unless it is used */
    uint64_t bias;
    bool has_bias;
    uint64_t base_in_text; /* of one without a file; `bias` may become a stand-in */
    uint64_t start;        /* in the program that is made of the trace */
    const struct binary *rejected;
    const char *objection; /* to that one, or why its frames have no place */
};

struct trace_state {
    const struct trace *trace; /* only while it is being resolved */
    struct placed_frame *frames;
    ARRAY(struct trace_module *) modules;
    bool is_damaged;      /* its innermost frame cannot be one, though the file is right */
    bool may_be_mixed;    /* as may_be_several_traces says */
    bool has_gap;         /* a call leads to the frame above only through other calls */
    size_t sound_count;   /* if the frames are not one stack, the innermost that are; else 0 */
    struct report listed; /* the modules and physical frames, as a stored report would have them */
    struct recall recall;
    struct program *program;
    struct arena arena;
};

/* Addresses from here on stand in for those that the text does not give, and are never shown. */
#define FIRST_STAND_IN (UINT64_C(1) << 62)

static inline uint64_t module_key(const char *name, struct span build_id)
{
    return hash_mix(hash_bytes(span_of_string(name ?: "")), hash_bytes(build_id));
}

static inline bool is_same_place(const struct trace_frame *a, const struct trace_frame *b)
{
    if (a->pc || b->pc)
        return a->pc == b->pc;
    return a->base == ADDRESS_IN_MODULE && b->base == a->base && a->offset == b->offset &&
           strcmp(a->module ?: "", b->module ?: "") == 0;
}

/* files.c. The files that may be the module's, likeliest first; valid until the next call. */
const binary_array *candidate_files(struct trace_resolver *resolver,
                                    const struct trace_module *module);
/* False for what looks like the name of a library. */
bool may_name_executable(const char *name);
void forget_candidates(struct trace_resolver *resolver);

/* placement.c. Settles the module's file and its frames' places. It may be called again. */
void place_module(struct trace_resolver *resolver, struct trace_state *state,
                  struct trace_module *module);
/* Checks the files again, now that it is known which frames lie beneath a trampoline. */
void check_modules_together(struct trace_resolver *resolver, struct trace_state *state);

/* roles.c. Whether the frame may be one that was running, though the text does not say so. */
bool may_be_running(const struct trace_state *state, const struct placed_frame *frame);
void mark_named_trampolines(struct trace_state *state);
/* Says of each frame whether it was running, once the files are settled. */
void settle_roles(struct trace_resolver *resolver, struct trace_state *state);
/* Nonzero if no failure is told, and the trace's writer is a handler that only returns. It tells
 * that handler from those of other processes. */
uint64_t key_of_returning_handler(struct trace_resolver *resolver, const struct trace_state *state);

/* links.c. By the text alone: its first frame comes again, and so does another. */
bool may_be_several_traces(const struct trace *trace);
/* Holds each call against the frame above it, once the roles are settled. */
void check_links(struct trace_resolver *resolver, struct trace_state *state);

/* load_base.c. For frames that have only their pcs: the one bias that they leave for the file. */
bool find_load_base(struct trace_resolver *resolver, const struct trace_module *module,
                    struct binary *binary, uint64_t *bias);

/* libraries.c. Moves the frames that the executable has left to the libraries that they fit. */
void place_in_libraries(struct trace_resolver *resolver, struct trace_state *state,
                        struct trace_module *nameless);

/* listing.c. Fills in `state->listed`, and gives each frame the number of its physical frame. */
void list_trace(struct trace_state *state, u64_array *physical);

/* Empties a cache that has grown past its bound. */
static inline struct map *with_room(struct map *cache)
{
    enum { MOST_ENTRIES = 1 << 17 };
    if (cache->count >= MOST_ENTRIES)
        map_deinit(cache);
    return cache;
}
