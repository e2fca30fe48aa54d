/* Creating sessions, and opening programs in them. */
#include <unistd.h>

#include "cmd/engine/files.h"
#include "cmd/engine/libdw/stacks.h"
#include "cmd/engine/program/opened_target.h"
#include "cmd/engine/program/soundness.h"
#include "cmd/engine/runtime/runtimes.h"
#include "cmd/engine/stack/attach.h"
#include "core/dump/dump.h"
#include "core/elf/object_file.h"
#include "core/live/live.h"
#include "core/process/listed.h"
#include "core/process/unstarted.h"

struct session *session_create(const struct session_options *options)
{
    return session_create_with(options, &known_runtimes, &libdw_source);
}

static struct binary *open_linked_or_object(struct finder *finder, const char *path,
                                            struct error *error)
{
    struct binary *binary = finder_open(finder, path, NULL);
    if (binary)
        return binary;
    struct elf_file *elf = elf_open(finder_resolver(finder), path, finder->diag, NULL);
    const bool is_object = elf && elf->header.type == ET_REL;
    struct elf_file *linked = is_object ? object_file_link(elf, error) : NULL;
    elf_close(elf);
    if (!is_object)
        return finder_open(finder, path, error);
    return linked ? finder_adopt(finder, linked) : NULL;
}

bool session_check_unstarted(struct session *session, const char *path, struct error *error)
{
    return open_linked_or_object(&session->finder, path, error) != NULL;
}

bool session_check_executable(struct session *session, const char *path, struct error *error)
{
    return finder_open(&session->finder, path, error) != NULL;
}

/* A script stands for its interpreter, and coredumpctl names the executable even when it is gone or
 * unreadable. */
static bool go_on_without(const struct program *program, const char *path, const char *failure)
{
    const struct module *executable = program->process.executable;
    AUTO_BUFFER head = {0};
    file_read(NULL, path, strlen("#!"), &head, NULL);
    if (head_is_script(buffer_span(&head)))
        return true;
    if (!executable || strcmp(executable->path, path) != 0)
        return false;
    if (access(path, F_OK) == 0)
        diag_warn(&program->session->diag, "%s cannot be used: %s", path, failure);
    return true;
}

static struct program *open_core(struct session *session, struct opened_target *opened,
                                 const struct program_request *request, struct error *error)
{
    opened->path = string_format("%s", request->core);
    opened->target =
        dump_open(finder_resolver(&session->finder), opened->path, &opened->diag, error);
    if (!opened->target) {
        error_prefix(error, "%s", request->core);
        return NULL;
    }
    const char *path = request->executable;
    AUTO_ERROR refusal = {0};
    struct binary *executable = path ? finder_open(&session->finder, path, &refusal) : NULL;
    struct program *program = program_create(session, opened, executable);
    program_set_options(program, request->options);
    if (!path || executable || go_on_without(program, path, refusal.message))
        return program;
    error_copy(error, &refusal);
    error_prefix(error, "%s", path);
    program_close(program);
    return NULL;
}

static struct program *open_process(struct session *session, struct opened_target *opened,
                                    const struct program_request *request, struct error *error)
{
    const char *path = request->executable;
    struct binary *executable = path ? finder_open(&session->finder, path, error) : NULL;
    if (path && !executable) {
        error_prefix(error, "%s", path);
        return NULL;
    }
    opened_target_hold_session(opened, session);
    const struct halt *halt = request->halt;
    const bool holds = request->holds || halt;
    opened->target = live_open(halt ? halt->pid : request->pid, holds, halt, &session->paths,
                               &opened->diag, error);
    if (!opened->target)
        return NULL;
    struct program *program = program_create(session, opened, executable);
    program_set_options(program, request->options);
    if (holds || program_attach(program, error))
        return program;
    program_close(program);
    return NULL;
}

struct program *program_open(struct session *session, const struct program_request *request,
                             struct error *error)
{
    struct opened_target *opened = opened_target_create(session->diag.observer);
    struct program *program = request->pid || request->halt
                                  ? open_process(session, opened, request, error)
                                  : open_core(session, opened, request, error);
    if (diag_is_cancelled(&session->diag)) {
        program_close(program);
        program = NULL;
        error_cancelled(error);
    } else if (!program) {
        diag_merge(&session->diag, &opened->diag);
    }
    opened_target_release(opened);
    return program;
}

struct program *program_of_core(struct session *session, struct opened_target *core,
                                pthread_mutex_t *session_lock)
{
    struct program *program = program_create(session, core, NULL);
    program->session_lock = session_lock;
    return program;
}

struct program *program_open_empty(struct session *session)
{
    struct opened_target *opened = opened_target_create(session->diag.observer);
    opened->target = listed_target(&arch_x86_64, &opened->diag);
    struct program *program = program_create(session, opened, NULL);
    opened_target_release(opened);
    return program;
}

struct program *program_open_unstarted(struct session *session, const char *path,
                                       struct error *error)
{
    struct binary *binary = open_linked_or_object(&session->finder, path, error);
    if (!binary)
        return NULL;
    struct opened_target *opened = opened_target_create(session->diag.observer);
    opened_target_hold_session(opened, session);
    opened->target = unstarted_target(binary->elf, &opened->diag, error);
    struct program *program = opened->target ? program_create(session, opened, binary) : NULL;
    opened_target_release(opened);
    return program;
}

struct program *program_reopen(struct program *old, struct session *session, const char *executable)
{
    if (target_is_running(old->target) && session != old->session) {
        old->session->paths.sysroot =
            arena_string(&old->session->arena, old->session->paths.sysroot);
        live_use_paths(old->target, &session->paths);
        opened_target_hold_session(old->opened, session);
    }
    struct binary *binary = executable ? finder_open(&session->finder, executable, NULL) : NULL;
    struct program *program = program_create(session, old->opened, binary);
    program_set_options(program, old->options);
    program->max_value_size = old->max_value_size;
    program_retire(old);
    return program;
}

void program_detach(struct program *program)
{
    if (target_is_running(program->target))
        live_release(program->target);
}

void program_close(struct program *program)
{
    if (!program)
        return;
    program_detach(program);
    program_retire(program);
}

void session_ask(struct session *session, void (*ask)(void *context), void *context)
{
    AUTO_PROGRAM *program = program_open_empty(session);
    until_sound (program)
        ask(context);
}
