/* The message that a runtime made for this failure.
 *
 * A runtime's last message outlives a failure that was survived. So it counts only if that runtime
 * is the one that is ending the process, or if it is found through a frame that is still live. */
#pragma once

#include "cmd/engine/cause/analysis.h"

/* The frame that called abort or raise, or that ran a breakpoint. NULL if there is none. */
const struct frame *ending_frame(const struct crash_analysis *analysis);
/* The next frame that has stack of its own and was not guessed, or NULL. NULL stays NULL. */
const struct frame *physical_caller(const struct crash_analysis *analysis,
                                    const struct frame *frame);
/* The address of a module's variable, or 0. */
uint64_t variable_address(struct module *module, const char *name);

/* Gives the address of the text that the stack's word at `slot` leads to, or 0. */
typedef uint64_t text_finder(struct crash_analysis *analysis, uint64_t slot);
/* For a frame that is known to hold a text. Its unused words may lead to an older one, so the
 * result is 0 unless all that are found agree. */
uint64_t only_text_in_frame(struct crash_analysis *analysis, const struct frame *frame,
                            text_finder *find);

/* Of libc++'s "FILE:LINE: assertion ...", the part after the line. Any other text stays whole. */
const char *without_source_line(const char *message);

/* logging.c: for a frame of g_assertion_message or its like. */
void append_glib_assertion(struct crash_analysis *analysis, const struct frame *assertion);
/* sanitizer.c: for the number that clang puts in a trap instruction. */
bool explain_trapped_check(struct crash_analysis *analysis, uint64_t number);

/* qt.c: for the frame that was given `format`. False unless it is Qt's and the message is found. */
bool append_qt_message(struct crash_analysis *analysis, const struct frame *logger,
                       const char *format);

/* fatal_error.c: the text that Py_FatalError was given, if that is ending the process. */
void append_python_message(struct crash_analysis *analysis);

/* How the one heap corruption begins that is signed as an abort. */
#define TCMALLOC_CORRUPTION "heap corruption, found by tcmalloc"

bool explain_fatal_log(struct crash_analysis *analysis);
bool explain_refused_call(struct crash_analysis *analysis);
bool explain_sanitizer(struct crash_analysis *analysis);
bool explain_marked_trap(struct crash_analysis *analysis);
