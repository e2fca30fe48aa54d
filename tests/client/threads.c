/* threads PROGRAM CORE CORE: reads two cores and two running copies of tests/programs/ledger.c,
 * each on a thread and in a session of its own. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/client/client.h"

enum { ROUNDS = 10 };

struct reader {
    struct program_request request;
    const char *number; /* that the program was started with */
    pthread_t thread;
};

static uint32_t start_ledger(char *executable, const char *number)
{
    AUTO_FREE char *argument = string_format("%s", number);
    char mode[] = "wait", ready;
    int ends[2];
    pid_t pid;
    posix_spawn_file_actions_t actions;
    CHECK(pipe2(ends, O_CLOEXEC) == 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    CHECK(!posix_spawn(&pid, executable, &actions, NULL,
                       (char *[]){executable, argument, mode, NULL}, environ));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    CHECK(read(ends[0], &ready, 1) == 1);
    close(ends[0]);
    return (uint32_t)pid;
}

static void *read_again_and_again(void *context)
{
    const struct reader *reader = context;
    const struct report_options options = {
        .arguments = ARGUMENTS_SCALARS, .summary = true, .format = FORMAT_DEFAULTS};
    for (int round = 0; round < ROUNDS; round++) {
        struct session *session = start_session(NULL, NULL);
        struct program *program = program_open(session, &reader->request, NULL);
        CHECK(program);
        struct report report;
        CHECK(report_build(program, &options, &report, NULL));
        CHECK(verdict_is_clean(report.verdict));
        CHECK(report.is_of_running_process == (reader->request.pid != 0));
        report_deinit(&report);
        struct kept_values *kept = kept_values_create();
        const struct expression_scope scope = scope_in(program, "settle", kept);
        check_prints(&scope, "account->number", reader->number);
        kept_values_destroy(kept);
        program_close(program);
        session_release(session);
    }
    return NULL;
}

void check_threads(char *const *words)
{
    struct reader readers[] = {
        {{words[1], .executable = words[0]}, .number = "1"},
        {{words[2], .executable = words[0]}, .number = "2"},
        {{.pid = start_ledger(words[0], "3")}, .number = "3"},
        {{.pid = start_ledger(words[0], "4"), .holds = true}, .number = "4"},
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        CHECK(!pthread_create(&readers[i].thread, NULL, read_again_and_again, &readers[i]));
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        pthread_join(readers[i].thread, NULL);
        const pid_t pid = (pid_t)readers[i].request.pid;
        if (pid)
            CHECK(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
    }
    fprintf(findings, "read %zu programs %d times\n", COUNT_OF(readers), ROUNDS);
}
