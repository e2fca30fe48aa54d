/* What the readers' system-call filter lets through. Each try is in a child of its own. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/systemd/call_filter.h"
#include "tests/unit/unit_test.h"

enum {
    FORKS = 1,
    OPENS_LOCAL_SOCKET = 2,
    OPENS_NETWORK_SOCKET = 4,
    DOES_HARM = 8,
    HAS_NO_FILTER = 16,
    CANNOT_TELL_TERMINALS = 32
};

static bool passes(int result)
{
    return result >= 0 || errno != ENOSYS;
}

static int try_calls(void)
{
    const pid_t child = fork();
    if (!child)
        _exit(0);
    const bool does_harm = passes(kill(getpid(), 0)) || passes(setuid(getuid())) ||
                           passes(unshare(0)) || passes(execl("/", "/", (char *)NULL));
    const bool tells_terminals = isatty(STDIN_FILENO) || errno != ENOSYS;
    return (child > 0 && waitpid(child, NULL, 0) == child ? FORKS : 0) |
           (passes(socket(AF_UNIX, SOCK_DGRAM, 0)) ? OPENS_LOCAL_SOCKET : 0) |
           (passes(socket(AF_INET, SOCK_STREAM, 0)) ? OPENS_NETWORK_SOCKET : 0) |
           (does_harm ? DOES_HARM : 0) | (tells_terminals ? 0 : CANNOT_TELL_TERMINALS);
}

static int abilities_with(enum reach reach)
{
    const pid_t child = fork();
    if (!child)
        _exit(call_filter_install(reach, NULL) ? try_calls() : HAS_NO_FILTER);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void each_reach_adds_only_its_sockets(UNUSED void **state)
{
    assert_int_equal(abilities_with(REACH_FILES), FORKS);
    assert_int_equal(abilities_with(REACH_JOURNAL), FORKS | OPENS_LOCAL_SOCKET);
    assert_int_equal(abilities_with(REACH_NETWORK),
                     FORKS | OPENS_LOCAL_SOCKET | OPENS_NETWORK_SOCKET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_reach_adds_only_its_sockets)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
