/* A bug's signature: a hash of its kind and of names, which no address, line or wording enters.
 *
 * Reports are stored and compared. So whatever changes a signature raises SIGNATURE_VERSION. */
#pragma once

#include "cmd/engine/cause/place.h"

/* Sets the signature of a summary that has its cause and its script, and may make it provisional.
 */
void sign(const struct crash_facts *facts, const struct crash_place *place,
          struct summary *summary);
/* Without a core, only the program and the signal tell crashes apart. */
const char *signature_without_core(int32_t signal, const char *program, struct arena *arena);
