/* The operand that the processor refused, as a form. */
#pragma once

#include "cmd/engine/why/forms.h"

struct refused_operand {
    enum { REFUSED_ADDRESS, REFUSED_TARGET, REFUSED_DIVISOR } kind;
    struct form form;
    uint64_t value;
};

/* False unless the instruction and its registers account for the signal. */
bool find_refused_operand(struct activation *failed, struct refused_operand *out);
bool is_mapped(const struct value_trace *trace, uint64_t address);
