/* The debugger itself, its settings and its files. */
#include "cmd/mi/server.h"

static bool run_with(struct mi_server *server, const char *command)
{
    return mi_run_console(
        server, arena_format(&server->request.arena, "%s %s", command, server->request.rest));
}

static bool set(struct mi_server *server)
{
    return run_with(server, "set");
}

static bool file(struct mi_server *server)
{
    return run_with(server, "file");
}

static bool target(struct mi_server *server)
{
    server->reply_class = "connected";
    return run_with(server, "target");
}

static bool quit(struct mi_server *server)
{
    return run_with(server, "quit");
}

const struct mi_command mi_session_commands[] = {
    {"gdb-exit", .run = quit},
    {"gdb-set", set, .takes_raw_text = true},
    {"file-exec-and-symbols", file, .takes_raw_text = true},
    {"target-select", target, .takes_raw_text = true},
    {0},
};
