/* A target is where a process's state comes from: its memory, its threads and their registers, its
 * mapped files and its signal. Everything above reads a process through this alone. */
#pragma once

#include "core/arch/arch.h"
#include "core/base/buffer.h"
#include "core/base/diag.h"
#include "core/process/excerpts.h"

enum read_status {
    READ_OK,
    READ_ABSENT,
    READ_NOT_KEPT, /* the target had it, but cannot go back for it, or was told to defer that */
};

/* Addresses that were mapped, whether or not the target has their contents. */
struct region {
    uint64_t address, size;
    uint64_t held_size; /* how much of its start can be read */
    uint64_t offset;    /* where the target keeps that; of no use to anyone else */
    uint32_t flags;     /* PF_R, PF_W and PF_X */
};
typedef ARRAY(struct region) region_array;

struct thread {
    uint32_t lwp;       /* as the process knew it, in its own pid namespace */
    uint32_t outer_lwp; /* in ours, if the process is running; else 0 */
    const char *name;   /* NULL if unknown */
    /* Of a thread that was not stopped, the bits of the few registers that are known; else 0. */
    uint64_t only_known;
    struct span registers;            /* one word for each of the architecture's slots */
    struct span vectors;              /* 16 bytes for each vector register */
    struct span upper_vectors;        /* the next 16 of each, in x86's ymm; empty if not saved */
    struct span float_state, siginfo; /* whole notes; empty if it has none */
    uint64_t thread_pointer;
    uint64_t pthread;         /* its pthread_t, if that was found along with the thread pointer */
    uint64_t blocked_signals; /* bit N - 1 for signal N; 0 if unknown */
    uint8_t vector_granules;  /* as in struct registers */
};

/* A note of our own that follows such a thread's status in a slim core: `only_known`, in 8 bytes.
 */
enum { NT_KNOWN_REGISTERS = 0x46425500 };

struct signal_info {
    int32_t number;
    bool has_code;
    int32_t code;
    uint64_t address;                /* of a fault */
    uint32_t sender_pid, sender_uid; /* of a signal that a process sent */
    int32_t system_call;             /* of a SIGSYS: the number of the call */
    uint32_t audit_arch;             /* and the AUDIT_ARCH value that it is numbered for */
};

/* Addresses at which a file was mapped. */
struct mapping {
    struct range range;
    uint64_t offset; /* in the file */
    const char *path;
};
typedef ARRAY(struct mapping) mapping_array;

/* A module that a target can name, although it has none of its memory. */
struct listed_module {
    struct range range;
    const char *path;
    const char *build_id; /* in hex; NULL if it has none */
    bool is_executable;
};

struct target;

struct target_operations {
    enum read_status (*read)(struct target *target, uint64_t address, void *into, size_t size);
    /* Both are NULL where no read is slow. */
    void (*defer_misses)(struct target *target);
    bool (*fetch_missed)(struct target *target);
    /* Warns if the target lacks what it promised, as a truncated core does. */
    void (*warn_of_losses)(const struct target *target);
    /* The notes that a core of it has. */
    void (*append_notes)(const struct target *target, struct buffer *out);
    void (*close)(struct target *target);
    /* As bulk_read, if threads can read it at once; else false. May be NULL. */
    bool (*read_shared)(const struct target *target, uint64_t address, void *into, size_t size,
                        size_t *done);
};

struct target {
    const struct target_operations *operations;
    const struct arch *arch;
    struct diag *diag;
    const char *name;       /* for messages: the path that the user gave */
    bool is_file;           /* that path can be opened again */
    bool is_slim;           /* it has only the memory that a backtrace needs */
    bool is_unstarted;      /* it is a program's file alone */
    bool is_corrupt;        /* any of its bytes may be wrong */
    int64_t time;           /* of the state that it holds, in seconds since 1970; 0 if unknown */
    int64_t proved_time;    /* the same, from a source that copying does not change */
    bool is_from_elsewhere; /* known to come from another machine or a container */

    uint32_t pid, outer_pid; /* like a thread's lwp and outer_lwp */
    struct span program_name, command;
    struct signal_info signal;
    ARRAY(struct thread) threads; /* the one that took the signal comes first */
    region_array regions;         /* by address */
    mapping_array mappings;       /* by address */
    ARRAY(struct listed_module) listed;
    excerpt_array excerpts[EXCERPT_KIND_COUNT];
    struct span auxiliary_vector;
    uint64_t code_address_mask; /* clears what pointer authentication adds */

    range_array *pages_read;     /* if set, gathers the pages that are read */
    range_array *constants_read; /* if set, gathers what the files supply instead */
    /* Of a running process: the reads since its snapshot that were not of that moment, and the
     * pages that the next snapshot should copy on their account. */
    uint64_t later_reads;
    range_array wanted;
    bool has_missed;    /* target_fetch_missed has something to fetch */
    size_t last_region; /* found by target_region_at */
};

/* `target` may be NULL. */
void target_close(struct target *target);

/* Reads only what the target itself holds; process_read also looks in the mapped files. */
enum read_status target_read(struct target *target, uint64_t address, void *into, size_t size);
/* Counts a read that was not of the snapshot's moment. */
void target_note_later(struct target *target, uint64_t address, size_t size);
/* The reads of a search that mostly finds nothing. They are forgotten at its end, so a slim core
 * does not keep them and a snapshot is not taken again for them. What was found is then read anew.
 */
struct probe {
    range_array *pages_read;
    uint64_t later_reads;
    size_t wanted_count;
};
struct probe target_start_probe(struct target *target);
void target_end_probe(struct target *target, struct probe probe);
/* Appends as much of the range as can be read. */
void target_read_prefix(struct target *target, uint64_t address, uint64_t size, struct buffer *out);
/* An economy for a reader that can start over. Between these two calls, a read that would be slow
 * may give READ_NOT_KEPT. The second fetches all of those together, and is true if there were any.
 * At other times, a read is served if it can be. */
void target_defer_misses(struct target *target);
bool target_fetch_missed(struct target *target);
void target_warn_of_losses(const struct target *target);
void target_damage(const struct target *target, const char *part, uint64_t offset,
                   const char *problem, const char *action);

/* Both are NULL where there is none. */
const struct region *target_region_at(struct target *target, uint64_t address);
const struct mapping *target_mapping_at(const struct target *target, uint64_t address);
/* The bounds and flags that the region had in the process, even if a slim core holds a part of it
 * or nothing. The size is 0 where there was none. */
struct region target_whole_region_at(struct target *target, uint64_t address);
/* Those of all regions, as excerpts for a slim core. */
void target_write_whole_regions(const struct target *target, struct buffer *out);
/* An AT_ value of the auxiliary vector; 0 if absent. */
uint64_t target_auxiliary(const struct target *target, uint64_t type);

static inline bool target_is_running(const struct target *target)
{
    return target->outer_pid;
}

/* Running, and not halted at a signal. */
static inline bool target_goes_on(const struct target *target)
{
    return target_is_running(target) && !target->signal.number;
}

/* The id by which the user knows the thread. */
static inline uint32_t thread_shown_lwp(const struct thread *thread)
{
    return thread->outer_lwp ?: thread->lwp;
}

/* `registers` are the general ones, as a core's note and ptrace give them. */
struct thread thread_with_registers(const struct arch *arch, uint32_t lwp, struct span registers);
/* Any other set of the last thread's, by its NT_ number. */
void target_take_register_set(struct target *target, uint32_t type, struct span data);
struct registers thread_registers(const struct thread *thread, const struct arch *arch);
/* The kernel's siginfo_t, as in a core's note and in signal frames. */
bool signal_info_parse(struct span bytes, const struct arch *arch, struct signal_info *out);
