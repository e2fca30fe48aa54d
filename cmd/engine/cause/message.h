/* The message that a runtime made for this failure.
 *
 * A runtime's last message outlives a failure that was survived. So it counts only if that runtime
 * is the one that is ending the process, or if it is found through a frame that is still live. */
#pragma once

#include "cmd/engine/cause/finding.h"

/* The frame that called abort or raise, or that ran a breakpoint. NULL if there is none. */
const struct frame *ending_frame(const struct crash_facts *facts);
/* The next frame that has stack of its own and was not guessed, or NULL. NULL stays NULL. */
const struct frame *physical_caller(const struct crash_facts *facts, const struct frame *frame);
/* NULL without a module, its file or a soname. */
const char *module_soname(const struct module *module);
/* The address of a module's variable, or 0. */
uint64_t variable_address(struct module *module, const char *name);

/* Gives the address of the text that the stack's word at `slot` leads to, or 0. */
typedef uint64_t text_finder(const struct crash_facts *facts, uint64_t slot);
/* For a frame that is known to hold a text. Its unused words may lead to an older one, so the
 * result is 0 unless all that are found agree. */
uint64_t only_text_in_frame(const struct crash_facts *facts, const struct frame *frame,
                            text_finder *find);

/* trap.c: the instruction, if the signal may be that of a trap. */
struct suspect marked_trap(const struct crash_facts *facts);

/* Of libc++'s "FILE:LINE: assertion ...", the part after the line. Any other text stays whole. */
const char *without_source_line(const char *message);

/* logging.c: for a frame of g_assertion_message or its like. */
void quote_glib_assertion(const struct crash_facts *facts, const struct frame *assertion,
                          struct finding *out);
/* fatal_error.c: the text that Py_FatalError was given, if that is ending the process. */
void quote_python_message(const struct crash_facts *facts, struct finding *out);
/* last_words.c: what a place that aborts by itself wrote just before. `place` may be NULL. */
void quote_last_words(const struct crash_facts *facts, const struct frame *place,
                      struct finding *out);
