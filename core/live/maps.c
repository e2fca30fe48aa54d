#include "core/live/maps.h"

#include <elf.h>

#include "core/live/procfs.h"

/* Reading a device's memory can have effects. The kernel's cores leave it out too. */
static bool is_device(const char *path)
{
    const struct span name = span_of_string(path);
    if (span_starts_with(name, "/dev/"))
        return !span_starts_with(name, "/dev/shm/") && !span_starts_with(name, "/dev/zero") &&
               !span_starts_with(name, "/dev/hugepages/");
    return span_starts_with(name, "/sys/") || span_starts_with(name, "anon_inode:");
}

/* Unlike the kernel's own regions, such as [vdso]. */
static bool is_zero_filled(const struct maps_line *line)
{
    const struct span name = span_of_string(line->path);
    return !line->inode && (!name.size || span_starts_with(name, "[heap]") ||
                            span_starts_with(name, "[stack]") || span_starts_with(name, "[anon:"));
}

static void add_line(struct maps *maps, const struct maps_line *line)
{
    const struct range range = line->range;
    /* The list is read in parts, and one that changes meanwhile may repeat addresses. */
    if (range.start < maps->end)
        return;
    maps->end = range.end;
    const uint64_t size = range.end - range.start;
    const bool is_readable = line->flags && !is_device(line->path);
    array_push(&maps->regions,
               (struct region){range.start, size, is_readable ? size : 0,
                               is_zero_filled(line) ? ZERO_FILLED : line->inode, line->flags});
    if (maps_line_is_code(line))
        array_push(&maps->code, *line);
    if (*line->path != '/')
        return;
    array_push(&maps->mappings, (struct mapping){range, line->offset, line->path});
    if (line->flags & PF_X)
        maps->code_digest = hash_mix(hash_mix(maps->code_digest, range.start - line->offset),
                                     hash_mix(line->device, line->inode));
}

void maps_parse(struct maps *maps)
{
    maps->regions.count = maps->code.count = maps->mappings.count = maps->code_digest = maps->end =
        0;
    struct maps_line line;
    for (char *rest = (char *)buffer_text(&maps->text); rest;)
        if (maps_line_parse(strsep(&rest, "\n"), &line))
            add_line(maps, &line);
}

bool maps_read(struct maps *maps, uint32_t tid)
{
    maps->text.size = 0;
    task_read(tid, "maps", &maps->text);
    maps_parse(maps);
    return maps->regions.count;
}

void maps_deinit(struct maps *maps)
{
    array_deinit(&maps->regions);
    array_deinit(&maps->mappings);
    array_deinit(&maps->code);
    buffer_deinit(&maps->text);
}
