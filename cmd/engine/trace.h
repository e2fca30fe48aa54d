/* A trace: a stack that a crash left only as text. It is one more source of stacks.
 *
 * Whoever reads the text says what each frame's address counts from. The engine finds the files,
 * checks that they are the ones that ran, and names the frames as it does a core's. A build id is
 * proof. Without one, a file that any frame of the trace contradicts is used for none. */
#pragma once

#include "cmd/engine/report.h"
#include "cmd/engine/session.h"
#include "cmd/engine/trace_failure.h"

/* What a frame's `offset` counts from. */
enum trace_address {
    ADDRESS_IN_MODULE,  /* its load base */
    ADDRESS_IN_FILE,    /* the start of its file */
    ADDRESS_IN_MAPPING, /* the start of a mapping of `mapping_size` bytes */
    ADDRESS_IN_SYMBOL,  /* `symbol`, which may be demangled if `pc` is known */
    ADDRESS_IN_PROCESS, /* nothing: only `pc` is known */
};

/* Whatever this says, the frame beneath a signal's trampoline was interrupted. */
enum trace_pc {
    PC_RETURNED_TO,
    PC_INTERRUPTED,
    PC_IN_CALL, /* a return address that the producer has moved back into its call */
    PC_UNTOLD,  /* a return address, unless the code shows that it is not */
};

/* Its strings are untrusted, and each may be NULL. Without `module`, it may be the executable's. */
struct trace_frame {
    const char *module, *symbol;
    struct span build_id; /* as bytes */
    enum trace_address base;
    enum trace_pc role;
    uint64_t offset;
    uint64_t pc, mapping_size; /* 0 if unknown */
    struct span code;          /* that was in memory, from `code_before` bytes before the address */
    uint8_t code_before;
    bool is_after_interrupted; /* which was listed out of turn, so no trampoline leads to it */
    /* Where the text has named it already. Named frames in a row with one `pc` are inlined. */
    const char *function, *file;
    uint32_t line;
    bool may_be_inlined; /* `function` may be from debug information, though it has no line */
};

struct trace {
    ARRAY(struct trace_frame) frames; /* innermost first */
    struct trace_failure failure;
    uint32_t pid;        /* 0 if unknown */
    const char *program; /* or NULL */
    bool is_of_failure;  /* and not of another thread, or of where a block was freed */
    bool is_unbroken;    /* its writer unwinds by CFI, and so misses no frame */
};

/* What became of a frame's file. Only the first two are used. */
enum trace_file {
    TRACE_FILE_PROVED,   /* by its build id */
    TRACE_FILE_UNPROVED, /* nothing contradicts it */
    TRACE_FILE_REFUSED,  /* it is of another build */
    TRACE_FILE_MISSING,  /* or nothing shows where in it the frame is */
};

struct resolved_frame {
    enum trace_file file;
    /* Its frames in the report's thread, the inlined calls first. There may be none beyond
     * main. Frames that the text shows as inlined in each other share theirs. */
    size_t first, count;
    size_t tail_call_count; /* of the frames just before `first`, which no text has */
};

enum { MOST_CORE_SIGNATURES = 5 };

/* The recogniser of a vague summary: the text cannot tell which of several causes a core would
 * show. Its signature has the line in it, so that two bugs do not share one, and is provisional. */
#define VAGUE_TRACE "vague-trace"

static inline bool summary_is_vague(const struct summary *summary)
{
    return strcmp(summary->cause.recogniser ?: "", VAGUE_TRACE) == 0;
}

/* Those that the core of a vague trace may have. */
struct core_signatures {
    const char *items[MOST_CORE_SIGNATURES];
    size_t count;
};

struct resolved_trace {
    /* It has one thread, and a summary if something is seen to have failed. Its warnings are about
     * files, and a resolver gives each only once. */
    struct report report;
    struct core_signatures core_signatures;
    ARRAY(struct resolved_frame) frames; /* one for each of the trace's */
    /* Nonzero for a silent handler that only returns. If a trace with no summary has the same, an
     * earlier one that may not have been fatal was not. */
    uint64_t handler;
    struct trace_state *state;
};

enum { MAX_TRACE_FRAMES = 1 << 16 };

/* Remembers files from trace to trace, in bounded memory, and holds the session. `executable` may
 * be NULL. Fails if it cannot be read. */
struct trace_resolver *trace_resolver_create(struct session *session, const char *executable,
                                             struct error *error);
/* From now on, reports have the frames beyond main too, or not. Their summaries are the same. */
void trace_resolver_pass_main(struct trace_resolver *resolver, bool passes);
/* NULL is ignored. */
void trace_resolver_destroy(struct trace_resolver *resolver);

/* Fails if it is cancelled, or has too many frames. Deinitialise the result either way. */
bool trace_resolve(struct trace_resolver *resolver, const struct trace *trace,
                   struct resolved_trace *out, struct error *error);
void resolved_trace_deinit(struct resolved_trace *resolved);
