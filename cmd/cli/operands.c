/* Telling a core or a process from its executable, in either order, and opening them. */
#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"

static bool is_program(const char *path)
{
    AUTO_BUFFER bytes = {0};
    file_read(NULL, path, ELF_HEADER_SIZE, &bytes, NULL);
    const struct span head = buffer_span(&bytes);
    struct elf_header header;
    return head_is_script(head) ||
           (elf_parse_header(head, &header, NULL) && header.type != ET_CORE);
}

bool operand_names_program(const char *name)
{
    AUTO_FREE char *path = path_of_program(name);
    return path && is_program(path);
}

bool operand_is_absent(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status);
}

bool sort_operands(const char *const *operands, size_t count, struct crash_files *files)
{
    if (count + !!files->core + !!files->pid + !!files->executable > 2 ||
        (files->core && files->pid))
        return false;
    if (count == 2) {
        const bool is_swapped = is_program(operands[0])
                                    ? !is_program(operands[1])
                                    : operand_is_absent(operands[0]) && !is_program(operands[1]);
        *files = (struct crash_files){operands[is_swapped], .executable = operands[!is_swapped]};
    } else if (count && has_target(files)) {
        files->executable = operands[0];
    } else if (count) {
        files->core = operands[0];
    }
    return true;
}

bool take_pid(const char *text, uint32_t *out)
{
    /* `ps -o pid=` pads its output. */
    AUTO_FREE char *digits = string_format("%s", text + strspn(text, " \t"));
    char *end = digits + strcspn(digits, " \t\r\n");
    const bool is_one_word = !end[strspn(end, " \t\r\n")];
    uint64_t pid;
    *end = '\0';
    if (!is_one_word || !parse_count(digits, &pid) || !pid || pid > INT32_MAX) {
        say("'%s' is not the id of one process", text);
        return false;
    }
    *out = (uint32_t)pid;
    return true;
}

struct program *open_program(const struct settings *settings, struct session *session,
                             struct crash_files files)
{
    if (files.pid && settings->prefers_libdw) {
        say("--engine=libdw reads cores, not running processes");
        return NULL;
    }
    const struct program_request request = {
        files.core, files.pid, files.executable, settings->holds,
        .options = {settings->report.unwind, settings->report.past_main}};
    AUTO_ERROR error = {0};
    struct program *program = program_open(session, &request, &error);
    if (!program)
        say("%s", error.message);
    return program;
}

enum status answer_about_program(struct settings *settings, struct crash_files files,
                                 program_answer *answer, const void *request)
{
    struct session *session = settings_start_session(settings);
    allow_suspension(!settings->holds);
    struct program *program = open_program(settings, session, files);
    enum status status = STATUS_NO_ANSWER;
    if (program) {
        status = answer(settings, program, request);
        sink_say_program(console(), program);
    } else {
        sink_say_diagnostics(console(), session_diag(session));
    }
    program_close(program);
    finish_last_session(session);
    return status;
}
