/* Units as landmarks, by which a compressed .debug_info is entered in the middle.
 *
 * The address table lists each CU's offset and an address of its code. A unit that is met at an
 * unknown offset is one of those if its length is the distance to the next listed offset, its own
 * ranges have that address, and no other listed unit could be it. */
#pragma once

#include "dwarf/info/dwarf.h"

/* The DWARF guides its .debug_info from the one call to the other. */
void landmarks_offer(struct dwarf *dwarf);
void landmarks_withdraw(struct dwarf *dwarf);
