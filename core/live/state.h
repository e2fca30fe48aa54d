/* What the files of this folder share about one running process. */
#pragma once

#include "core/live/halt.h"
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

/* What is remembered of a thread from one snapshot to the next. */
struct identity {
    const char *name;
    uint32_t own_id;
    bool transfers;       /* it was seen in a call that a stop would cut short */
    bool needs_registers; /* its frames cannot be found without them */
    bool is_in_old_wait;  /* a timed one, which a restart would draw out */
    double woke_at;       /* when it was last seen to have run; 0 if never */
    size_t sleeper;       /* its place among a snapshot's, from 1, when it last was one */
    uint64_t digest;      /* of its registers and the top of its stack */
};

/* A thread that is read without being stopped. */
struct sleeper {
    uint32_t tid;
    enum { SLEEPER_STUCK, SLEEPER_IN_TRANSFER, SLEEPER_IN_WAIT } reason;
    /* What it did while the process was read: it woke but is in the same call, or is elsewhere. */
    enum rest { SLEPT, WOKE, LEFT } rest;
    struct task_call call;
    uint64_t switches;
    uint8_t *registers; /* NULL if it is left out */
    bool lacks_frames;
};

/* The process at one moment. While it is the current one, the target has its threads, and the
 * regions and mappings of its maps. */
struct snapshot {
    int memory; /* /proc/PID/mem */
    const struct arch *arch;
    const char *name;
    struct buffer auxiliary_vector, command;
    struct maps maps;
    struct pages pages;
    __typeof__(((struct target *)NULL)->threads) threads;
    ARRAY(struct register_set) register_sets;
    ARRAY(struct sleeper) sleepers;
    enum rest rest; /* the worst of theirs */
    bool lacks_threads;
    struct arena arena;
};

/* Where a page that is not in the process's page tables is read from. */
struct backing {
    int pagemap, file;
    uint64_t file_start; /* of the region that maps `file` */
};

struct live {
    struct target target; /* first, so that the operations can find the rest */
    struct tracer tracer;
    struct halt halt; /* zeroed unless the process is followed */
    struct snapshot now;
    int failure;        /* an errno value, if the last stop gave no snapshot */
    struct pages later; /* what was read on demand */
    struct backing backing;
    bool stops_all; /* the user has asked for the process to be held */
    bool follows_pointers;

    uint32_t lead; /* a thread that lives; the first may have ended */
    bool is_in_namespace;
    struct map identities; /* by thread id */
    struct map call_files; /* likewise: descriptors, plus 1, that were opened for the next stop */
    struct arena arena;

    struct live_files files;
    struct error files_error;
    struct search_paths *paths;
    const char *given_sysroot;
    uint64_t files_digest; /* the code digest of the maps when the files were opened */
    bool files_are_outdated;
};

/* snapshot.c */
/* Reads all that can be without a stop. */
bool meet_process(struct live *live, struct error *error);
bool take_snapshot(struct live *live, bool holds, struct error *error);
void snapshot_deinit(struct snapshot *snapshot);

/* stopped.c */
struct identity *identity_of(struct live *live, uint32_t tid);
/* Fills in the target's threads, and copies their stacks and the wanted pages. */
void copy_stopped_threads(struct live *live);

/* sleepers.c */
/* They stay open until leave_threads. */
void open_call_files(struct live *live, const tid_array *tids);
/* Learns what it can of the threads without stopping them. */
void meet_threads(struct live *live, const tid_array *tids);
/* Closes what that opened. */
void leave_threads(struct live *live);
/* The tracer's `spares`. */
bool spare_thread(void *context, uint32_t tid);
/* Has a stopped thread repeat a call that the stop made fail. */
void restart_failed_call(struct live *live, const struct thread *thread);
/* The little that is known of a thread that was not stopped. False if it is not asleep. */
bool read_sleeper(struct live *live, uint32_t tid, struct thread *out);
/* The worst that any has done so far. */
enum rest check_sleepers(struct live *live);
void warn_of_sleepers(const struct live *live);

/* memory.c */
enum read_status read_live_memory(struct target *target, uint64_t address, void *into, size_t size);
void backing_close(struct backing *backing);

/* The notes that a core of the snapshot would have. */
void append_live_notes(const struct target *target, struct buffer *out);

/* refusal.c. Each says why, and returns false. */
bool explain_refusal(uint32_t pid, uint32_t tid, int system_code, struct error *error);
bool explain_absence(uint32_t pid, struct error *error);
/* Unless /proc knows processes by the ids that ptrace does. */
bool check_procfs(struct error *error);
