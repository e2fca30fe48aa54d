/* Making the `Why:` lines: the bad value's name, and what the heap shows of it. */
#pragma once

#include "cmd/engine/cause/facts.h"
#include "cmd/engine/why.h"

/* Of the crash that `summary` was made from. They last as long as the program's answers. */
struct why_lines explain(const struct crash_facts *facts, const struct summary *summary,
                         enum disclosure disclosure);

typedef ARRAY(struct why_line) why_array;
/* explain_asan.c: adds the stacks of the block that AddressSanitizer reported. */
void explain_asan_report(const struct crash_facts *facts, why_array *out);
