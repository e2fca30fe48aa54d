/* A function's language-specific data area (LSDA) tells C++'s runtime what to do with an exception
 * that comes out of each of its calls. gcc leaves out a call that may not throw, as any in a
 * noexcept function, and the runtime then calls std::terminate (libsupc++/eh_personality.cc). */
#pragma once

#include "dwarf/cfi/cfi.h"

/* Whether the function at an address has an LSDA whose table of call sites lacks that address. */
bool lsda_forbids_exception(struct cfi *cfi, uint64_t address);
