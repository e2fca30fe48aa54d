/* The asynchronous records that tell clients what has changed. */
#pragma once

#include "cmd/mi/server.h"

void mi_announce_event(struct mi_server *server, enum debugger_event event);
/* Tells of the selected thread and frame, if they are not those that were last noted. */
void mi_announce_selection(struct mi_server *server);
/* For a selection that the client knows of already. */
void mi_note_selection(struct mi_server *server);
