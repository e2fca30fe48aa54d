/* The waits that only stacks show, and their holders.
 *
 * A static's guard and a once-flag record no thread, but the one that runs the initialiser still
 * has the frame that took them. An interpreter says who has its locks. Rust's locks, and most
 * others, have no holder to find. */
#pragma once

#include "cmd/engine/cause/facts.h"

/* The facts must have their activities. */
void add_waits_from_stacks(struct crash_facts *facts);
