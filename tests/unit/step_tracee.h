/* A program under ptrace, run one instruction at a time. Its shadow call stack comes from watching
 * calls and returns, and so owes nothing to the unwinder. Failures fail the running test. */
#pragma once

#include <sched.h>
#include <sys/types.h>
#include <sys/user.h>

#include "core/base/buffer.h"
#include "core/locate/binary.h"

struct activation {
    uint64_t return_address;
    uint64_t slot; /* where the call pushed it */
    bool has_called;
    bool has_branched; /* for the test to set */
};

struct tracee {
    pid_t pid;
    int memory;
    cpu_set_t old_affinity; /* the tracer's */
    uint64_t bias;
    struct buffer auxiliary_vector;
    struct user_regs_struct registers;
    ARRAY(struct activation) calls; /* main's comes first; empty once main has returned */
};

/* Starts the program and stops it at the first instruction of main. */
void tracee_start(struct tracee *tracee, const char *path, struct binary *binary);
void tracee_step(struct tracee *tracee);
/* Kills the program. A zeroed tracee has none. */
void tracee_deinit(struct tracee *tracee);

void tracee_read(const struct tracee *tracee, struct range range, struct buffer *out);
uint64_t tracee_word(const struct tracee *tracee, uint64_t address);
void tracee_read_proc(const struct tracee *tracee, const char *name, struct buffer *out);
