#include "core/locate/maps_line.h"

#include <string.h>

static uint64_t take_number(char **line, const char *separator, int base)
{
    return strtoull(strsep(line, separator) ?: "", NULL, base);
}

bool maps_line_parse(char *line, struct maps_line *out)
{
    out->range.start = take_number(&line, "-", 16);
    out->range.end = take_number(&line, " ", 16);
    const char *permissions = strsep(&line, " ") ?: "";
    out->flags = (strchr(permissions, 'r') ? PF_R : 0) | (strchr(permissions, 'w') ? PF_W : 0) |
                 (strchr(permissions, 'x') ? PF_X : 0);
    out->offset = take_number(&line, " ", 16);
    out->device = take_number(&line, ":", 16) << 32;
    out->device |= take_number(&line, " ", 16);
    out->inode = take_number(&line, " ", 10);
    out->path = line ? line + strspn(line, " ") : "";
    return line && out->range.start < out->range.end;
}
