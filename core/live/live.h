/* A running process as a target.
 *
 * A snapshot stops every thread, copies the registers, the live stacks and the locks that threads
 * wait for, and lets go. Other memory is read when it is asked for, and so is from a later moment,
 * unless the process is held. */
#pragma once

#include "core/locate/binary.h"
#include "core/process/target.h"

/* Takes the first snapshot, and until the target is closed has `paths` lead to the process's own
 * files. `pid` may be any of its threads. An error's message names the process. */
struct target *live_open(uint32_t pid, bool holds, struct search_paths *paths, struct diag *diag,
                         struct error *error);
/* Has other search paths lead to the process's files too, and follow them from now on. The caller
 * ends the earlier ones' use of them, with live_files_leave. */
void live_use_paths(struct target *target, struct search_paths *paths);
/* Replaces the target's threads and memory. */
bool live_snapshot(struct target *target, bool holds, struct error *error);
/* Lets a held process go on. */
void live_release(struct target *target);
/* Whether what the target gives for this address is from the snapshot's moment. */
bool live_saw_stopped(const struct target *target, uint64_t address);
/* Whether the snapshot has other code mapped than the files that were opened. */
bool live_code_has_changed(const struct target *target);
/* Whether the process still has the snapshot's code mapped, or has ended. */
bool live_code_is_current(const struct target *target);
/* Has the search paths lead to the files that are mapped now. */
void live_open_files(struct target *target);
