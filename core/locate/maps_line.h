/* One line of /proc/PID/maps (proc(5)): START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH */
#pragma once

#include "core/base/array.h"

struct maps_line {
    struct range range;
    uint32_t flags; /* PF_R, PF_W and PF_X */
    uint64_t offset, device, inode;
    const char *path; /* points into the line; "" for anonymous memory */
};

/* Cuts the line up. False if it is malformed. */
bool maps_line_parse(char *line, struct maps_line *out);
