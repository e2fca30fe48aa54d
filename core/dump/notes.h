/* What a core's notes say: the process, its signal, its threads and its mapped files.
 * Spans and strings point into the core's notes. */
#pragma once

#include "core/dump/core_file.h"

struct thread {
    uint32_t lwp;
    struct span registers; /* one word for each of the architecture's slots */
    struct span vectors;   /* 16 bytes for each vector register */
    uint64_t thread_pointer;
};

struct signal_info {
    int32_t number;
    bool has_code;
    int32_t code;
    uint64_t address;                /* of a fault */
    uint32_t sender_pid, sender_uid; /* of a signal that a process sent */
};

struct mapping {
    struct range range;
    uint64_t offset;
    const char *path;
};

struct notes {
    uint32_t pid;
    struct span name, command;
    struct signal_info signal;
    ARRAY(struct thread) threads;   /* the one that crashed comes first */
    ARRAY(struct mapping) mappings; /* by address */
    struct span auxiliary_vector;
    uint64_t code_address_mask;
};

void notes_read(struct notes *notes, const struct core_file *core);
void notes_deinit(struct notes *notes);

/* An AT_ value of the auxiliary vector; 0 if absent. */
uint64_t notes_auxiliary(const struct notes *notes, uint8_t word_size, uint64_t type);
const struct mapping *notes_mapping_at(const struct notes *notes, uint64_t address);
struct registers thread_registers(const struct thread *thread, const struct arch *arch);
/* The kernel's siginfo_t, which is also in signal frames. */
bool signal_info_parse(struct span bytes, uint8_t word_size, struct signal_info *out);
