/* The script that was running. An interpreter fails in the same few functions for every script, so
 * there the script's own line is the place, and its function tells bugs apart. */
#pragma once

#include "cmd/engine/cause/facts.h"
#include "cmd/engine/stack/script.h"

/* The innermost frame of the user's script or package, or NULL. */
const struct script_frame *own_script_frame(const struct crash_facts *facts,
                                            struct script_frames frames);
/* As in "load in app.py". */
const char *script_function_name(const struct script_frame *frame, struct arena *arena);
/* Whether it has a name, and lies outside the standard library. */
bool script_may_be_own(const struct script_frame *frame);
/* Whether it is in an installed package or a vendored tree. */
bool script_is_installed(const struct script_frame *frame);
/* `stored` is kept unless the stack has scripts. */
struct script_origin find_script(const struct crash_facts *facts, struct script_origin stored);
