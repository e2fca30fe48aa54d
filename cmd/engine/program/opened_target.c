#include "cmd/engine/program/opened_target.h"

#include "cmd/engine/program.h"
#include "core/dump/decoder.h"
#include "core/dump/dump.h"

struct opened_target *opened_target_create(struct observer observer)
{
    struct opened_target *opened = allocate_zeroed(1, sizeof *opened);
    opened->holders = 1;
    diag_init(&opened->diag);
    opened->diag.observer = observer;
    return opened;
}

void opened_target_hold_session(struct opened_target *opened, struct session *session)
{
    session_hold(session);
    session_release(opened->session);
    opened->session = session;
}

void opened_target_release(struct opened_target *opened)
{
    if (--opened->holders)
        return;
    target_close(opened->target);
    session_release(opened->session);
    diag_deinit(&opened->diag);
    free(opened->path);
    free(opened);
}

bool core_head_is_compressed(struct span head)
{
    return is_compressed(head);
}

struct opened_target *core_open(const char *path, struct observer observer, struct error *error)
{
    struct opened_target *core = opened_target_create(observer);
    core->path = string_format("%s", path);
    core->target = dump_open(NULL, core->path, &core->diag, error);
    if (core->target)
        return core;
    opened_target_release(core);
    return NULL;
}

uint64_t core_program_key(const struct opened_target *core)
{
    const struct target *target = core->target;
    const uint64_t entry = target_auxiliary(target, AT_ENTRY);
    const struct mapping *code = target_mapping_at(target, entry);
    if (!code)
        return hash_bytes(target->program_name);
    return hash_mix(hash_mix(hash_bytes(span_of_string(code->path)), entry - code->range.start),
                    code->range.end - entry);
}

struct diag *core_diag(struct opened_target *core)
{
    return &core->diag;
}

bool core_is_file(const struct opened_target *core)
{
    return core->target->is_file;
}

void core_set_time(struct opened_target *core, int64_t seconds)
{
    core->target->time = seconds;
}
