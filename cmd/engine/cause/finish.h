/* From a finding to a summary: the steps that a core and a stored report share. */
#pragma once

#include "cmd/engine/cause/place.h"

/* Finds the place, in the thread that the finding names, and adds to the finding what it said. */
struct crash_place settle_place(struct crash_facts *facts, struct finding *finding);
/* The finding's cause must have its signals by now. */
struct summary finish_summary(const struct crash_facts *facts, const struct finding *finding,
                              const struct crash_place *place, struct script_origin stored_script,
                              enum disclosure disclosure);
