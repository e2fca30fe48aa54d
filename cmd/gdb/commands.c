#include "cmd/gdb/commands.h"

static bool info_command(struct debugger *debugger, const char *arguments)
{
    return run_from_table(debugger, info_commands, "info ", arguments);
}

const struct command gdb_commands[] = {
    /* Stacks, frames and source. */
    {"ba|cktrace bt whe|re", backtrace_command, .help = "Print the stack: [full] [N | -N]."},
    {"thr|ead t", thread_command, "Select thread N, or: thread apply all|N... COMMAND.",
     .completion = COMPLETE_COMMAND},

    /* Values and types. */

    /* Machine code. */

    /* The interpreter. */
    {"inf|o i", info_command, .help = "Describe the program; see \"help info\"."},
    {"set", set_command, "Change a setting; see \"help set\".", .repeat = REPEAT_NEVER},
    {"ec|ho", echo_command, .help = "Print text, with C's escapes."},
    {"qui|t q qu exi|t", quit_command, .help = "Leave, with an exit status if one is given."},
    {0},
};

const struct command info_commands[] = {
    /* Stacks, frames and source. */
    {"st|ack s", backtrace_command, .help = "Print the stack."},
    {"th|reads", info_threads_command, .help = "List the threads: [N M-K...]."},

    /* The process and its files. */
    {"sh|aredlibrary dll", info_libraries_command, .help = "List the shared libraries."},

    /* Machine code. */
    {"r|egisters", info_registers_command, .help = "Print the general registers, or those named."},
    {0},
};
