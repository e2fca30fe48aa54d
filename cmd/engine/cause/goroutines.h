/* A Go program's deadlock or hang, which its threads do not show: they only run the scheduler. */
#pragma once

#include "cmd/engine/cause/place.h"

/* Where the goroutines say more than the threads' finding and place, it rewrites both, and gives
 * the group that has the place. Otherwise NULL. */
const struct goroutine_group *blame_goroutines(const struct crash_facts *facts,
                                               struct finding *finding, struct crash_place *place);
void place_at_goroutine(const struct goroutine_group *group, struct summary *summary);
