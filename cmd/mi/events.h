/* The asynchronous records that tell clients what has changed. */
#pragma once

#include "cmd/mi/server.h"

void mi_announce_event(struct mi_server *server, enum debugger_event event);
/* Tells of the selected thread and frame, if they are not those that were last noted. */
void mi_announce_selection(struct mi_server *server);
/* For a selection that the client knows of already. */
void mi_note_selection(struct mi_server *server);
/* Tells that a process has been stopped, if it has since the last call. */
void mi_announce_stop(struct mi_server *server);
/* The results that name a library, which `=library-loaded` and the list of libraries share. */
void mi_write_library(struct debugger *debugger, const struct module_facts *library,
                      struct mi_record *out);
