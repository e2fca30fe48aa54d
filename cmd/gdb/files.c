/* file, core-file, attach, detach, cd and pwd. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/inferior.h"
#include "core/base/text.h"

const char *take_path(struct debugger *debugger, const char **text)
{
    AUTO_BUFFER word = {0};
    take_quoted_word(text, &word);
    const char *path = buffer_text(&word), *home = getenv("HOME");
    const bool is_in_home = home && path[0] == '~' && (!path[1] || path[1] == '/');
    AUTO_FREE char *whole = string_format("%s%s", is_in_home ? home : "", path + is_in_home);
    return debugger_keep(debugger, whole);
}

const char *debugger_path(struct debugger *debugger, const char *text)
{
    const char *rest = text, *path = take_path(debugger, &rest);
    if (!*rest)
        return path;
    const char *home = strncmp(text, "~/", 2) == 0 ? getenv("HOME") : NULL;
    AUTO_FREE char *whole = string_format("%s%s", home ?: "", text + (home != NULL));
    return debugger_keep(debugger, whole);
}

bool file_command(struct debugger *debugger, const char *arguments)
{
    while (take_keyword(&arguments, "-readnow"))
        continue;
    const char *path = *arguments ? debugger_path(debugger, arguments) : NULL;
    AUTO_FREE char *found = path ? path_of_program(path) : NULL;
    path = debugger_keep(debugger, found) ?: path;
    AUTO_ERROR error = {0};
    if (path && !(debugger->program ? session_check_executable
                                    : session_check_unstarted)(debugger->session, path, &error))
        return debugger_error(debugger, "%s: %s.", path, error.message);
    debugger->files.executable = path;
    if (!debugger->program) {
        debugger->listing.place.file = NULL;
        debugger->frame_language = 0;
    }
    debugger_reload(debugger);
    return true;
}

bool core_file_command(struct debugger *debugger, const char *arguments)
{
    debugger_unload(debugger);
    debugger->files.pid = 0;
    debugger->files.core = *arguments ? debugger_path(debugger, arguments) : NULL;
    if (*arguments)
        return debugger_open(debugger);
    buffer_string(&debugger->out, debugger->control.is_typed ? "No core file now.\n" : "");
    return true;
}

bool attach_command(struct debugger *debugger, const char *arguments)
{
    const char *rest = arguments;
    int64_t pid;
    if (!*arguments)
        return debugger_error(debugger, "Argument required (process-id to attach).");
    if (!take_number(&rest, &pid) || *rest || pid < 1 || pid > INT32_MAX)
        return debugger_error(debugger, "Illegal process-id: %s.", arguments);
    debugger_unload(debugger);
    debugger->files.core = NULL;
    debugger->files.pid = (uint32_t)pid;
    return debugger_open(debugger);
}

bool detach_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (debugger->inferior) {
        debugger_close(debugger);
        debugger_print(debugger, "[Inferior %u (process %u) detached]", debugger->inferior->number,
                       debugger->inferior->pid);
        debugger_detach_inferior(debugger);
        return true;
    }
    if (!debugger->program)
        return debugger_error(debugger, "The program is not being run.");
    if (!target_is_running(debugger_target(debugger)))
        return core_file_command(debugger, "");
    debugger_unload(debugger);
    debugger->files.pid = 0;
    return true;
}

bool target_command(struct debugger *debugger, const char *arguments)
{
    return take_keyword(&arguments, "cor|e") ? core_file_command(debugger, arguments)
                                             : live_command(debugger, arguments);
}

const char *debugger_absolute_path(struct debugger *debugger, const char *path)
{
    if (!path || path[0] == '/' || strcmp(path, "-") == 0)
        return path;
    AUTO_FREE char *folder = path_real(NULL, ".");
    path += strncmp(path, "./", 2) == 0 ? 2 : 0;
    AUTO_FREE char *whole = string_format("%s/%s", folder, path);
    return debugger_keep(debugger, whole);
}

/* A file of ours that was already there loses its other readers too. A device stays as it is. */
static int open_private(const char *path, bool appends)
{
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (appends ? O_APPEND : O_TRUNC);
    const int descriptor = open(path, flags, S_IRUSR | S_IWUSR);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_uid == geteuid())
        fchmod(descriptor, status.st_mode & S_IRWXU);
    return descriptor;
}

bool debugger_may_write(struct debugger *debugger, const char *path, struct error *error)
{
    if (is_crash_file(&debugger->files, path) || kept_values_use_file(debugger->kept, path) ||
        program_uses_file(debugger_program(debugger), path))
        return error_set(error, ERROR_REFUSED, "fastbt is reading that file");
    return true;
}

FILE *debugger_open_output(struct debugger *debugger, const char *path, const char *mode,
                           struct error *error)
{
    if (!debugger_may_write(debugger, path, error))
        return NULL;
    const int descriptor = open_private(path, *mode == 'a');
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!file)
        error_from_errno(error, errno);
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool pwd_command(struct debugger *debugger, const char *arguments)
{
    if (*arguments)
        return debugger_error(debugger, "The \"pwd\" command does not take an argument: %s",
                              arguments);
    AUTO_FREE char *folder = path_real(NULL, ".");
    debugger_print(debugger, "Working directory %s.", folder);
    return true;
}

bool cd_command(struct debugger *debugger, const char *arguments)
{
    struct settings *settings = debugger->settings;
    const char *folder = debugger_path(debugger, *arguments ? arguments : "~");
    /* These are opened again later. */
    debugger->files.core = debugger_absolute_path(debugger, debugger->files.core);
    debugger->files.executable = debugger_absolute_path(debugger, debugger->files.executable);
    settings->cache.path = debugger_absolute_path(debugger, settings->cache.path);
    session_rename_cache(debugger->session, settings->cache.path);
    if (chdir(folder))
        return debugger_error(debugger, "%s: %s.", folder, strerror(errno));
    return !debugger->control.is_typed || pwd_command(debugger, "");
}
