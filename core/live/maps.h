/* A process's address space, as /proc/PID/maps lists it (proc(5)). */
#pragma once

#include "core/locate/maps_line.h"
#include "core/process/target.h"

/* A region's `offset` is its file's inode, or this for memory that begins as zeros. */
#define ZERO_FILLED UINT64_MAX

struct maps {
    region_array regions;
    mapping_array mappings; /* their paths point into the text */
    maps_line_array code;
    uint64_t code_digest; /* changes when a file's code is mapped or unmapped */
    uint64_t end;         /* of the last region */
    struct buffer text;
};

/* Lists what `maps->text` says, and changes that text. Lines that are malformed are passed over. */
void maps_parse(struct maps *maps);
/* Replaces the contents. False if the task has no memory, or is gone. */
bool maps_read(struct maps *maps, uint32_t tid);
void maps_deinit(struct maps *maps);
