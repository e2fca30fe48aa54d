/* A check's own record of where it is: the file and the line that its message or its data carry.
 *
 * A file's name counts only if it is a constant of the program, so a record holds no secret. */
#pragma once

#include "cmd/engine/cause/finding.h"

enum origin_of_text { IS_CONSTANT, WAS_FORMATTED, MAY_BE_EITHER };

/* By the constants of the files that have frames on the stack. A debug file has none. */
enum origin_of_text origin_of_text(const struct crash_facts *facts, const char *text);

/* For a file's name that is known to be a constant. */
void set_record(struct finding *finding, struct span file, uint64_t line);
/* From the first "FILE" SEPARATOR "LINE" in a message. The name follows a colon, a space or '['. */
void record_from_message(const struct crash_facts *facts, const char *message,
                         const char *separator, struct finding *out);
