/* A foreign processor is one whose stacks libdw unwinds. All that we know of it is where a core
 * keeps a thread's registers. Its `struct arch` has two of them, the pc and sp, and no functions.
 */
#pragma once

#include "core/arch/arch.h"

/* Slots of a thread's register note that hold consecutive DWARF registers. */
struct register_run {
    uint8_t slot, regno, count;
};

struct foreign_layout {
    uint8_t slot_size, slot_count;
    uint8_t pc_slot, sp_slot;
    uint8_t sp_regno;
    uint8_t link_regno; /* where a call leaves the return address; 0 if that is not so simple */
    struct register_run runs[8]; /* ends at a count of 0 */
    /* The word of a caller's frame that has the return address, where sp points at that frame. */
    uint8_t back_chain_link_word;
    bool is_packed;        /* nothing is aligned to more than 2 bytes */
    bool faults_name_page; /* si_addr lacks the offset in the page */
    enum { SIGNALS_GENERIC, SIGNALS_SUNOS, SIGNALS_MIPS } signals;
};

/* SIGEMT, which the generic numbering lacks. */
enum { SIGNAL_EMULATOR_TRAP = 256 };

const struct arch *foreign_arch_find(uint16_t machine, uint8_t word_size, bool is_big_endian);
const struct arch *foreign_arch_named(const char *name);
/* One slot of a thread's registers. */
uint64_t foreign_slot(const struct arch *arch, struct span registers, unsigned slot);
/* The number that x86 and most others have for a signal that dumps core. */
int32_t generic_signal(const struct arch *arch, int32_t number);
