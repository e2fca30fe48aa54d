/* What recognisers take from a trace's text, `facts->told`, where a core has memory. */
#pragma once

#include "cmd/engine/cause/finding.h"
#include "cmd/engine/trace_failure.h"

/* NULL unless it is a trace, and that speaker's message stands before it. */
static inline const struct trace_failure *told_by(const struct crash_facts *facts,
                                                  enum trace_speaker speaker)
{
    return facts->told && facts->told->speaker == speaker ? facts->told : NULL;
}

/* Adds the exception's type, and makes the type the detail. */
void add_told_exception(const struct crash_facts *facts, struct finding *out);
/* Adds the message, and the check's file and line. */
void quote_told_check(const struct crash_facts *facts, struct finding *out);

/* A set of `enum cause_kind`: what a core may show of the fault. Empty if it is only a signal. */
uint32_t kinds_of_told_fault(const struct crash_facts *facts);
/* Says as much of the fault as is true of all the kinds. */
void conclude_told_fault(const struct crash_facts *facts, uint32_t kinds, struct finding *out);

/* sanitizer.c */
bool conclude_told_error(const struct crash_facts *facts, struct finding *out);
