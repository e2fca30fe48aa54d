/* Where libraries save the registers of a stack that they will return to. */
#pragma once

#include "core/arch/arch.h"

enum saved_kind { SAVED_UCONTEXT, SAVED_JMP_BUF, SAVED_BOOST };

struct saved_layout {
    uint16_t machine;
    uint16_t offset; /* of the first word */
    enum saved_kind kind;
    const int8_t *registers; /* the DWARF number of each word, or -1 */
    uint64_t mangled;        /* the registers that glibc hides with its pointer guard */
    uint8_t count;
    uint8_t rotation;     /* by which it then turns them left */
    uint8_t guard_offset; /* from the thread pointer; 0 if the guard is not kept there */
    /* If not 0: swapcontext resumes in itself, with its return address in this register. */
    uint8_t return_register;
    uint8_t frame_size; /* if not 0, the record lies on the stack, and sp is this far above it */
};

/* The layouts that a kind may have on a processor, one for each `index`; then false. */
bool saved_layout_at(const struct arch *arch, enum saved_kind kind, size_t index,
                     struct saved_layout *out);
