#include "cmd/cli/console.h"

#include <signal.h>
#include <unistd.h>

#include "cmd/status.h"

static struct cancel cancel;
static struct sink sink;

/* Nobody is left to read an answer, and the system frees everything faster than we could. */
static void end_program(void)
{
    _exit(STATUS_NO_ANSWER);
}

static void open_console(void)
{
    sink = (struct sink)SINK_OF(stdout, stderr);
    sink.cancel = &cancel;
    sink.on_failure = end_program;
}

struct sink *console(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_console);
    return &sink;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sink_vsay(console(), format, arguments);
    va_end(arguments);
}

void allow_suspension(bool allows)
{
    sigset_t suspension;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    sigprocmask(allows ? SIG_UNBLOCK : SIG_BLOCK, &suspension, NULL);
}
