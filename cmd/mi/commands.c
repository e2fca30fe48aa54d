#include "cmd/mi/server.h"

static const struct mi_command *const tables[] = {
    mi_session_commands,  mi_variable_commands, mi_frame_variable_commands, mi_frame_commands,
    mi_register_commands, mi_memory_commands,   mi_disassembly_commands,    mi_file_commands,
    mi_symbol_commands,   mi_refused_commands,
};

static bool is_named(const struct mi_command *command, const char *name)
{
    const size_t length = strcspn(command->name, "*");
    return strncmp(command->name, name, command->name[length] ? length : length + 1) == 0;
}

const struct mi_command *mi_command_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct mi_command *command = tables[i]; command->name; command++)
            if (is_named(command, name))
                return command;
    return NULL;
}

bool mi_usage(struct mi_server *server, const char *arguments)
{
    return debugger_error(server->debugger, "-%s: Usage: %s", server->request.command, arguments);
}
