/* The crashes that a log tells of, into groups. */
#pragma once

#include "cmd/triage/cores.h"
#include "cmd/triage/text_input.h"

/* Whether it is text, and neither reports nor a core in apport's wrapping. */
bool head_is_of_log(struct span head);
/* Reads to the end. False if it tells of no crash. `time` is 0 if unknown. */
bool groups_add_log(struct core_reader *reader, const struct text_input *input, const char *name,
                    int64_t time);
