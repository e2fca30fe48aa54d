#include "cmd/mi/events.h"

#include "cmd/engine/module.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/stack.h"
#include "cmd/mi/clients.h"
#include "cmd/mi/frames.h"

static void write_library_names(const char *name, const char *file, struct mi_record *out)
{
    mi_string(out, "id", name);
    mi_string(out, "target-name", name);
    mi_string(out, "host-name", file ?: name);
}

void mi_write_library(struct debugger *debugger, const struct module_facts *library,
                      struct mi_record *out)
{
    write_library_names(library->name, library->file, out);
    mi_number(out, "symbols-loaded", library->file != NULL);
    mi_string(out, "thread-group", "i1");
    mi_open_list(out, "ranges");
    mi_open_tuple(out, NULL);
    if (library->text.start) {
        mi_address(out, "from", library->text.start, debugger_word_size(debugger));
        mi_address(out, "to", library->text.end, debugger_word_size(debugger));
    }
    mi_close_tuple(out);
    mi_close_list(out);
}

static void announce_threads(struct mi_server *server, const char *class)
{
    array_each (number, &server->clients->threads) {
        AUTO_RECORD thread = {0};
        mi_number(&thread, "id", *number);
        mi_string(&thread, "group-id", "i1");
        mi_announce(server, '=', class, &thread);
    }
}

static void announce_unload(struct mi_server *server)
{
    struct mi_clients *clients = server->clients;
    if (!clients->threads.count)
        return;
    announce_threads(server, "thread-exited");
    AUTO_RECORD group = {0};
    mi_string(&group, "id", "i1");
    mi_announce(server, '=', "thread-group-exited", &group);
    array_each (name, &clients->libraries) {
        AUTO_RECORD library = {0};
        write_library_names(*name, NULL, &library);
        mi_string(&library, "thread-group", "i1");
        mi_announce(server, '=', "library-unloaded", &library);
    }
    clients->threads.count = clients->libraries.count = 0;
}

/* Their files are not looked for until a frame needs them, so they have no ranges yet. */
static void announce_libraries(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    program_list_library_names(debugger->program, &server->clients->libraries);
    array_each (name, &server->clients->libraries) {
        *name = debugger_keep(debugger, *name);
        AUTO_RECORD library = {0};
        mi_write_library(debugger, &(struct module_facts){.name = *name}, &library);
        mi_announce(server, '=', "library-loaded", &library);
    }
}

static void announce_load(struct mi_server *server)
{
    const struct debugger *debugger = server->debugger;
    const struct target *target = debugger_target(debugger);
    struct mi_clients *clients = server->clients;
    announce_unload(server);
    AUTO_RECORD group = {0};
    mi_string(&group, "id", "i1");
    mi_number(&group, "pid", target->outer_pid ?: target->pid);
    mi_announce(server, '=', "thread-group-started", &group);
    debugger_list_threads(debugger, &clients->threads);
    array_each (place, &clients->threads)
        *place = debugger_thread_number(debugger, *place);
    announce_threads(server, "thread-created");
    announce_libraries(server);
    mi_note_selection(server);
    clients->has_new_stop = target_is_running(target);
}

void mi_announce_event(struct mi_server *server, enum debugger_event event)
{
    if (event == EVENT_LOAD)
        announce_load(server);
    else if (event == EVENT_EXIT || (event == EVENT_UNLOAD && !server->debugger->control.has_quit))
        announce_unload(server);
}

void mi_announce_stop(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    const bool is_due = server->clients->has_new_stop && debugger->program;
    server->clients->has_new_stop = false;
    AUTO_RECORD stop = {0};
    if (!is_due || !mi_write_selected_frame(debugger, true, &stop))
        return;
    mi_number(&stop, "thread-id", debugger_thread_number(debugger, debugger->thread));
    mi_string(&stop, "stopped-threads", "all");
    mi_announce(server, '*', "stopped", &stop);
}

void mi_announce_selection(struct mi_server *server)
{
    struct debugger *debugger = server->debugger;
    const struct mi_clients *clients = server->clients;
    const bool has_changed = clients->selection.thread != debugger->thread ||
                             clients->selection.level != debugger->level;
    mi_note_selection(server);
    if (!has_changed || !debugger->program)
        return;
    AUTO_RECORD selection = {0};
    mi_number(&selection, "id", debugger_thread_number(debugger, debugger->thread));
    if (mi_write_selected_frame(debugger, true, &selection))
        mi_announce(server, '=', "thread-selected", &selection);
}

void mi_note_selection(struct mi_server *server)
{
    server->clients->selection.thread = server->debugger->thread;
    server->clients->selection.level = server->debugger->level;
}
