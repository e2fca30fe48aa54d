#include "core/live/procfs.h"

#include "core/base/file.h"
#include "core/elf/elf.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

int task_open(uint32_t tid, const char *name)
{
    /* /proc/TID/stat and its like add up the whole process, where task/TID/ is one thread's. */
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/task/%" PRIu32 "/%s", tid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

int task_read(uint32_t tid, const char *name, struct buffer *out)
{
    enum { STEP = 16 << 10 };
    const int descriptor = task_open(tid, name);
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
    const char *ids = strstr(text, "\nNSpid:\t");
    return (struct task_status){
        .state = *last_field(text, "\nState:"),
        .process = number_field(text, "\nTgid:"),
        .parent = number_field(text, "\nPPid:"),
        .caught = strtoull(last_field(text, "\nSigCgt:"), NULL, 16),
        .ignored = strtoull(last_field(text, "\nSigIgn:"), NULL, 16),
        .tracer = number_field(text, "\nTracerPid:"),
        .own_id = number_field(text, "\nNSpid:") ?: number_field(text, "\nPid:"),
        .owner = number_field(text, "\nUid:"),
        .thread_count = number_field(text, "\nThreads:"),
        .switches = (uint64_t)number_field(text, "\nvoluntary_ctxt_switches:") +
                    number_field(text, "\nnonvoluntary_ctxt_switches:"),
        .has_memory = strstr(text, "\nVmSize:"),
        .is_nested = ids && last_field(ids, "\nNSpid:") != ids + strlen("\nNSpid:\t")};
}

bool task_status(uint32_t tid, struct task_status *out)
{
    AUTO_BUFFER text = {0};
    if (task_read(tid, "status", &text))
        return false;
    *out = task_status_parse(buffer_text(&text));
    return out->process;
}

/* "running", or else NUMBER, six arguments unless that is -1, SP and PC. */
bool task_call_parse(const char *text, struct task_call *out)
{
    enum { SHORT_LINE = 3, LONG_LINE = 9 };
    *out = (struct task_call){.is_running = *text == 'r'};
    uint64_t fields[LONG_LINE];
    size_t count = 0;
    for (char *end; count < LONG_LINE; count++, text = end) {
        fields[count] = strtoull(text, &end, 0);
        if (end == text)
            break;
    }
    if (count != SHORT_LINE && count != LONG_LINE)
        return false;
    out->number = count == LONG_LINE ? fields[0] : NO_CALL;
    if (count == LONG_LINE)
        memcpy(out->arguments, &fields[1], sizeof out->arguments);
    out->sp = fields[count - 2];
    out->pc = fields[count - 1];
    return true;
}

bool task_call_from(int descriptor, struct task_call *out)
{
    char text[256];
    const ssize_t size = pread(descriptor, text, sizeof text - 1, 0);
    text[MAX(size, 0)] = 0;
    return task_call_parse(text, out);
}

bool task_call(uint32_t tid, struct task_call *out)
{
    const int descriptor = task_open(tid, "syscall");
    const bool sleeps = task_call_from(descriptor, out);
    if (descriptor >= 0)
        close(descriptor);
    return sleeps;
}

bool task_calls_are_alike(const struct task_call *a, const struct task_call *b)
{
    return a->number == b->number && a->sp == b->sp && a->pc == b->pc &&
           memcmp(a->arguments, b->arguments, sizeof a->arguments) == 0;
}

/* Reading this file takes the same rights (proc(5)). */
bool task_may_be_traced(uint32_t tid)
{
    AUTO_BUFFER unused = {0};
    const int failure = task_read(tid, "syscall", &unused);
    return failure != EPERM && failure != EACCES;
}

bool task_runs_in_kernel(uint32_t tid)
{
    enum { FIELDS_BEFORE_UTIME = 12 }; /* from the name on */
    AUTO_BUFFER text = {0};
    task_read(tid, "stat", &text);
    const char *at = strrchr(buffer_text(&text), ')');
    for (int i = 0; at && i < FIELDS_BEFORE_UTIME; i++)
        at = strchr(at + 1, ' ');
    if (!at)
        return false;
    char *rest;
    const uint64_t user_time = strtoull(at, &rest, 10);
    return strtoull(rest, NULL, 10) >= user_time;
}

bool process_lives(uint32_t pid)
{
    struct task_status status;
    return task_status(pid, &status) && (status.has_memory || status.thread_count > 1);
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

int task_arch(uint32_t tid, const struct arch **out)
{
    uint8_t head[ELF_HEADER_SIZE];
    struct elf_header header;
    const int descriptor = task_open(tid, "exe");
    if (descriptor < 0)
        return errno;
    const struct span bytes = {head, file_read_at(descriptor, head, sizeof head, 0)};
    close(descriptor);
    *out =
        elf_parse_header(bytes, &header, NULL) ? arch_find(header.machine, header.word_size) : NULL;
    return *out ? 0 : ENOEXEC;
}
