#include "cmd/mi/server.h"

static const struct mi_command *const tables[] = {
    mi_session_commands,
    mi_variable_commands,
    mi_frame_variable_commands,
};

const struct mi_command *mi_command_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct mi_command *command = tables[i]; command->name; command++)
            if (strcmp(command->name, name) == 0)
                return command;
    return NULL;
}

bool mi_usage(struct mi_server *server, const char *arguments)
{
    return debugger_error(server->debugger, "-%s: Usage: %s", server->request.command, arguments);
}
