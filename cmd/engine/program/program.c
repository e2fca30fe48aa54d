#include "cmd/engine/program/program.h"

#include "core/dump/dump.h"

/* coredumpctl names the executable even when it is gone. */
static bool core_names(const struct crash *crash, const char *path)
{
    return crash->process.executable && strcmp(crash->process.executable->path, path) == 0;
}

char *crash_open(struct crash *crash, struct session *session, const char *core,
                 const char *executable)
{
    *crash = (struct crash){.session = session};
    const char *failure, *unusable = NULL;
    crash->target = dump_open(core, &session->diag, &failure);
    if (failure)
        return string_format("%s: %s", core, failure);
    if (executable)
        crash->executable = finder_open(&session->finder, executable, &unusable);
    crash_reload(crash);
    char head[2];
    if (executable && !crash->executable &&
        !head_is_script(file_head(executable, head, sizeof head)) && !core_names(crash, executable))
        return string_format("%s: %s", executable, unusable);
    return NULL;
}

void crash_reload(struct crash *crash)
{
    process_deinit(&crash->process);
    process_init(&crash->process, crash->target, &crash->session->finder, crash->executable);
}

bool crash_fetch_missed(struct crash *crash)
{
    if (!target_fetch_missed(crash->target))
        return false;
    crash_reload(crash);
    return true;
}

void crash_close(struct crash *crash)
{
    process_deinit(&crash->process);
    target_close(crash->target);
}
