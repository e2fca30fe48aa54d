/* What x86 records of a trap, and its flags. The numbers are from Intel's manual, volume 3. */
#include <elf.h>

#include "core/arch/x86_code.h"

enum { VECTOR_DE = 0, VECTOR_UD = 6, VECTOR_SS = 12, VECTOR_GP = 13, VECTOR_PF = 14 };
enum { EFLAGS_RF = 1 << 16, PAGE_FAULT_WRITE = 2, PAGE_FAULT_FETCH = 16 };

/* Bit 1 is always set. gdb lists it in the type, without a name. */
const char *const x86_flag_names[32] = {"CF", "",   "PF", NULL,  "AF",  NULL, "ZF", "SF",
                                        "TF", "IF", "DF", "OF",  NULL,  NULL, "NT", NULL,
                                        "RF", "VM", "AC", "VIF", "VIP", "ID"};

struct trap x86_decode_trap(uint64_t address, uint64_t number, uint64_t error, uint64_t flags)
{
    /* The number is that of the thread's last trap, however old. Only a fault sets this flag. */
    if (!(flags & EFLAGS_RF))
        return (struct trap){.kind = TRAP_NONE};
    return (struct trap){number == VECTOR_PF                          ? TRAP_PAGE_FAULT
                         : number == VECTOR_DE                        ? TRAP_DIVISION
                         : number == VECTOR_UD                        ? TRAP_OPCODE
                         : number == VECTOR_SS || number == VECTOR_GP ? TRAP_PROTECTION
                                                                      : TRAP_OTHER,
                         address,
                         .access = error & PAGE_FAULT_FETCH   ? PF_X
                                   : error & PAGE_FAULT_WRITE ? PF_W
                                                              : PF_R};
}
