/* A running process as a target.
 *
 * A snapshot stops the threads, copies the maps, the registers, the live stacks, the locks that
 * threads wait for and the target's `wanted` pages, and lets go. Other memory is read when it is
 * asked for. Unless the process is held, such a read counts among the target's `later_reads`, and
 * its page is wanted of the next snapshot. */
#pragma once

#include "core/live/halt.h"
#include "core/locate/binary.h"
#include "core/process/target.h"

/* Until the target is closed, has `paths` lead to the process's own files. `pid` may be any of its
 * threads. With `holds`, every thread is stopped until live_release; without, the target has no
 * threads before its first snapshot. An error's message names the process. `halt` is NULL unless
 * the process is followed; it then needs `holds`. */
struct target *live_open(uint32_t pid, bool holds, const struct halt *halt,
                         struct search_paths *paths, struct diag *diag, struct error *error);
/* Has other search paths lead to the process's files too, and follow them from now on. The caller
 * ends the earlier ones' use of them, with live_files_leave. */
void live_use_paths(struct target *target, struct search_paths *paths);
/* Replaces the target's threads and memory, or fails and leaves them. With `holds`, all that is
 * read until live_release joins the snapshot. */
bool live_snapshot(struct target *target, bool holds, struct error *error);
/* Lets a held process go on. False if a thread that was not stopped has run meanwhile. */
bool live_release(struct target *target);
/* Has later snapshots also copy some of what the busy threads point at. */
void live_follow_pointers(struct target *target);
/* Whether what the target gives for this address is from the snapshot's moment. */
bool live_saw_stopped(const struct target *target, uint64_t address);
/* Whether the snapshot has other code mapped than the files that were opened. */
bool live_code_has_changed(const struct target *target);
/* Has the search paths lead to the files that are mapped now. */
void live_open_files(struct target *target);

/* These two are for a thread that was not stopped. */
/* Its stack has proved short of frames. True if the next snapshot will stop it. */
bool live_miss_frames(struct target *target, const struct thread *thread);
/* Gives its notes a frame pointer from which another debugger can unwind it. */
void live_note_frame_pointer(struct target *target, const struct thread *thread, uint64_t value);
