/* Whether an instruction can have caused a fault, judged without the registers. It tells the file
 * that crashed from another build of it. */
#pragma once

#include "core/arch/arch.h"

struct reported_fault {
    enum { REPORTED_READ, REPORTED_WRITE, REPORTED_PROTECTION, REPORTED_DIVISION } kind;
    uint64_t address; /* that was read or written */
    uint64_t pc, sp;
};

/* Of the first instruction of `code`. True wherever it is not sure, and on all but x86. */
bool instruction_may_fault(const struct arch *arch, struct span code,
                           const struct reported_fault *fault);
/* Whether it raises no signal, whatever the registers hold. False wherever that is not sure. */
bool instruction_never_faults(const struct arch *arch, struct span code);
