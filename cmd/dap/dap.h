/* The front end that speaks the Debug Adapter Protocol. */
#pragma once

#include "cmd/gdb/client_streams.h"
#include "cmd/gdb/front_end.h"

/* Takes the descriptors. */
struct front_end *dap_create(struct client_descriptors descriptors);
void dap_destroy(struct front_end *front_end);
