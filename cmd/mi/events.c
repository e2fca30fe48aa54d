#include "cmd/mi/events.h"

void mi_announce_event(struct mi_server *server, enum debugger_event event)
{
    (void)server, (void)event;
}

void mi_announce_selection(struct mi_server *server)
{
    (void)server;
}

void mi_note_selection(struct mi_server *server)
{
    (void)server;
}
