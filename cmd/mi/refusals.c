/* What would run or change a process. Each gets an error that says why, and no "undefined". */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/inferior.h"
#include "cmd/mi/server.h"

static bool refuse_breakpoint(struct mi_server *server)
{
    return break_command(server->debugger, "");
}

static bool refuse_change(struct mi_server *server)
{
    return live_command(server->debugger, "");
}

static bool refuse_running(struct mi_server *server)
{
    const struct debugger *debugger = server->debugger;
    return debugger->program && target_is_running(debugger_target(debugger))
               ? refuse_change(server)
               : debugger_error(server->debugger, "The program is not being run.");
}

/* Whatever is loaded is stopped already. */
static bool interrupt(struct mi_server *server)
{
    (void)server;
    return true;
}

static bool delete_breakpoints(struct mi_server *server)
{
    return delete_command(server->debugger, "");
}

static bool show_tracing(struct mi_server *server)
{
    mi_number(&server->reply, "supported", 0);
    return true;
}

/* Clients lay out their table by the headings, though it has no rows. */
static bool list_breakpoints(struct mi_server *server)
{
    static const struct {
        const char *width, *alignment, *name, *heading;
    } columns[] = {{"7", "-1", "number", "Num"},    {"14", "-1", "type", "Type"},
                   {"4", "-1", "disp", "Disp"},     {"3", "-1", "enabled", "Enb"},
                   {"10", "-1", "addr", "Address"}, {"40", "2", "what", "What"}};
    struct mi_record *out = &server->reply;
    mi_open_tuple(out, "BreakpointTable");
    mi_number(out, "nr_rows", 0);
    mi_number(out, "nr_cols", COUNT_OF(columns));
    mi_open_list(out, "hdr");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        mi_open_tuple(out, NULL);
        mi_string(out, "width", columns[i].width);
        mi_string(out, "alignment", columns[i].alignment);
        mi_string(out, "col_name", columns[i].name);
        mi_string(out, "colhdr", columns[i].heading);
        mi_close_tuple(out);
    }
    mi_close_list(out);
    mi_open_list(out, "body");
    mi_close_list(out);
    mi_close_tuple(out);
    return true;
}

const struct mi_command mi_refused_commands[] = {
    {"break-delete", .run = delete_breakpoints},
    {"break-info", .run = list_breakpoints},
    {"break-list", .run = list_breakpoints},
    {"break-*", refuse_breakpoint, .takes_raw_text = true},
    {"catch-*", refuse_breakpoint, .takes_raw_text = true},
    {"dprintf-insert", refuse_breakpoint, .takes_raw_text = true},
    {"exec-interrupt", .run = interrupt},
    {"exec-run", .run = refuse_change},
    {"exec-*", refuse_running, .takes_raw_text = true},
    {"data-write-*", refuse_change, .takes_raw_text = true},
    {"target-download", .run = refuse_change},
    {"target-flash-erase", .run = refuse_change},
    {"trace-status", .run = show_tracing},
    {"trace-*", refuse_change, .takes_raw_text = true},
    {0},
};
