#include "core/live/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

int task_read(uint32_t tid, const char *name, struct buffer *out)
{
    enum { STEP = 16 << 10 };
    /* /proc/TID/stat and its like add up the whole process, where task/TID/ is one thread's. */
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/task/%" PRIu32 "/%s", tid, tid, name);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    ssize_t size;
    while ((size = read(descriptor, buffer_room(out, STEP), STEP)) > 0)
        out->size += (size_t)size;
    const int error = size < 0 ? errno : 0;
    close(descriptor);
    return error;
}

const char *task_name(uint32_t tid, struct arena *arena)
{
    AUTO_BUFFER name = {0};
    task_read(tid, "comm", &name);
    name.size -= name.size > 0; /* a newline */
    return arena_text(arena, buffer_span(&name));
}

/* What follows the last tab of a line. The task's name, on the first line, has its newlines
 * escaped. */
static const char *last_field(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    const char *tab = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;
    return tab ? tab + 1 : "";
}

static uint32_t number_field(const char *text, const char *key)
{
    return (uint32_t)strtoul(last_field(text, key), NULL, 10);
}

struct task_status task_status_parse(const char *text)
{
    return (struct task_status){.state = *last_field(text, "\nState:"),
                                .process = number_field(text, "\nTgid:"),
                                .tracer = number_field(text, "\nTracerPid:"),
                                .own_id =
                                    number_field(text, "\nNSpid:") ?: number_field(text, "\nPid:"),
                                .owner = number_field(text, "\nUid:"),
                                .has_memory = strstr(text, "\nVmSize:")};
}

bool task_status(uint32_t tid, struct task_status *out)
{
    AUTO_BUFFER text = {0};
    if (task_read(tid, "status", &text))
        return false;
    *out = task_status_parse(buffer_text(&text));
    return out->process;
}

void task_list(uint32_t pid, tid_array *out)
{
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/task", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            array_push(out, (uint32_t)strtoul(entry->d_name, NULL, 10));
    closedir(folder);
}
