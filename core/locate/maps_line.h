/* One line of /proc/PID/maps (proc(5)): START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH */
#pragma once

#include <elf.h>

#include "core/base/array.h"

struct maps_line {
    struct range range;
    uint32_t flags; /* PF_R, PF_W and PF_X */
    uint64_t offset, device, inode;
    const char *path; /* points into the line; "" for anonymous memory */
};
typedef ARRAY(struct maps_line) maps_line_array;

static inline bool maps_line_is_code(const struct maps_line *line)
{
    return line->inode && line->flags & PF_X;
}

/* Cuts the line up. False if it is malformed. */
bool maps_line_parse(char *line, struct maps_line *out);
