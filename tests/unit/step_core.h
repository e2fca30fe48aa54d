/* A tiny core of a stopped tracee: its registers, auxiliary vector and mapped files, the first page
 * of each file, and the live stack. It is kept in memory, and rewritten for each instruction. */
#pragma once

#include "tests/unit/step_tracee.h"

struct step_mapping {
    struct range range;
    uint64_t offset;
    uint32_t flags;
    const char *path; /* NULL if no file is mapped */
};

struct step_core {
    int file;
    struct buffer path;
    struct buffer maps; /* the text that the mappings' paths point into */
    ARRAY(struct step_mapping) mappings;
};

/* Reads the mappings once: the tracee must load nothing later. */
void step_core_init(struct step_core *core, const struct tracee *tracee);
/* Returns a path at which the core can be opened. */
const char *step_core_write(struct step_core *core, const struct tracee *tracee);
void step_core_deinit(struct step_core *core);
