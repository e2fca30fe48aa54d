#include "cmd/triage/cells.h"

#include <time.h>

const char *time_cell(struct arena *arena, time_t seconds)
{
    struct tm local;
    char text[32] = "-";
    if (seconds && localtime_r(&seconds, &local))
        strftime(text, sizeof text, "%F %R", &local);
    return arena_string(arena, text);
}

const char *programs_cell(struct arena *arena, const struct bug *bug, size_t most)
{
    string_array names = {0};
    array_each (program, &bug->programs)
        array_push(&names, path_basename(*program));
    array_sort(&names, compare_strings);
    AUTO_BUFFER cell = {0};
    size_t count = 0;
    array_each (name, &names)
        if ((name == names.items || strcmp(name[-1], *name) != 0) && ++count <= most)
            buffer_format(&cell, "%s%s", cell.size ? "," : "", *name);
    if (count > most)
        buffer_format(&cell, ",+%zu", count - most);
    array_deinit(&names);
    return cell.size ? arena_text(arena, buffer_span(&cell)) : "-";
}

const char *sample_cell(struct arena *arena, const struct crash_record *sample)
{
    const char *core = sample->core ?: "-";
    return sample->host ? arena_format(arena, "%s:%s", sample->host, core) : core;
}
