/* What the processor refused to do, from the fault's address and the instruction. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/analysis.h"
#include "core/arch/foreign.h"

struct suspect instruction_at(struct crash_analysis *analysis, const struct machine_frame *frame)
{
    const struct arch *arch = analysis->process->arch;
    uint8_t code[16];
    struct suspect suspect = {0};
    if (process_read(analysis->process, frame->pc, code, sizeof code) == READ_OK)
        suspect = arch->read_suspect((struct span){code, sizeof code}, frame->pc, frame->registers);
    if (suspect.is_in_memory &&
        !process_read_uint(analysis->process, suspect.operand, suspect.size, &suspect.operand))
        return (struct suspect){0};
    return suspect;
}

static bool explain_jump(struct crash_analysis *analysis, uint64_t target)
{
    if (!target)
        return conclude(analysis, CAUSE_BAD_JUMP,
                        "jump to a bad address, 0x0: a call through a null pointer, or a smashed "
                        "return address");
    if (analysis->hides_numbers)
        return conclude(analysis, CAUSE_BAD_JUMP, "jump to a bad address, where there is no code");
    return conclude(analysis, CAUSE_BAD_JUMP,
                    "jump to a bad address, 0x%" PRIx64 ", where there is no code", target);
}

/* Code and constants have no region in a core from gcore. */
static bool is_read_only(struct crash_analysis *analysis, uint64_t address)
{
    const struct region *region = target_region_at(analysis->process->target, address);
    return region ? (region->flags & (PF_R | PF_W)) == PF_R
                  : process_module_at(analysis->process, address) != NULL;
}

static bool explain_access(struct crash_analysis *analysis)
{
    const uint64_t address = analysis->signal.address;
    const struct mapping *mapping = target_mapping_at(analysis->process->target, address);
    const struct foreign_layout *foreign = analysis->process->arch->foreign;
    if (address < NULL_REGION)
        return analysis->hides_numbers || (foreign && foreign->faults_name_page)
                   ? conclude(analysis, CAUSE_NULL_POINTER, "null pointer dereference")
                   : conclude(analysis, CAUSE_NULL_POINTER,
                              "null pointer dereference, at offset 0x%" PRIx64, address);
    if (analysis->signal.code == SEGV_MAPERR)
        return conclude(analysis, CAUSE_BAD_ADDRESS, "access to unmapped memory");
    if (analysis->signal.code != SEGV_ACCERR || !is_read_only(analysis, address))
        return conclude(analysis, CAUSE_BAD_ADDRESS, "access to protected memory");
    conclude(analysis, CAUSE_READ_ONLY, "write to read-only memory");
    if (analysis->hides_numbers)
        return true;
    append_address_name(analysis->program, address, &analysis->text);
    if (mapping)
        buffer_format(&analysis->text, " of %s", mapping->path);
    return true;
}

/* The kernel gives no address for these. */
static bool explain_protection_fault(struct crash_analysis *analysis)
{
    /* Then no instruction failed: the kernel could not write a signal frame, or read one back. */
    if (!analysis->was_trapped && (!analysis->process->arch->decode_trap ||
                                   is_at_system_call(analysis->process, analysis->interrupted->pc)))
        return false;
    const struct suspect suspect = instruction_at(analysis, analysis->interrupted);
    if (suspect.kind == SUSPECT_JUMP && !process_is_code(analysis->process, suspect.operand))
        return explain_jump(analysis, suspect.operand);
    return conclude(analysis, CAUSE_BAD_ADDRESS,
                    "general protection fault, as from a wild pointer or a misaligned vector");
}

static bool explain_bus_error(struct crash_analysis *analysis)
{
    const uint64_t address = analysis->signal.address;
    const struct mapping *mapping = target_mapping_at(analysis->process->target, address);
    if (analysis->signal.code != BUS_ADRERR || !mapping)
        return false;
    conclude(analysis, CAUSE_FILE_CUT_SHORT,
             "mapped file cut short, or its disk is full or failing");
    if (!analysis->hides_numbers)
        buffer_format(&analysis->text, ": %s has no page at offset %" PRIu64, mapping->path,
                      mapping->offset + address - mapping->range.start);
    return true;
}

/* x86 raises the same fault for INT_MIN / -1. */
static bool explain_arithmetic(struct crash_analysis *analysis)
{
    if (analysis->signal.code == FPE_FLTDIV)
        return conclude(analysis, CAUSE_DIVISION_BY_ZERO, "floating-point division by zero");
    const struct suspect suspect = instruction_at(analysis, analysis->interrupted);
    if (analysis->signal.code != FPE_INTDIV || suspect.kind != SUSPECT_DIVISION)
        return false;
    return suspect.operand ? conclude(analysis, CAUSE_DIVISION_OVERFLOW,
                                      "the quotient of an integer division does not fit")
                           : conclude(analysis, CAUSE_DIVISION_BY_ZERO, "integer division by zero");
}

static bool explain_hardware_check(struct crash_analysis *analysis)
{
    switch (analysis->signal.code) {
    case SEGV_TAG_ASYNC:
        return conclude(analysis, CAUSE_BAD_ADDRESS,
                        "memory tag mismatch, at some access before this place");
    case SEGV_TAG_SYNC:
        return conclude(analysis, CAUSE_BAD_ADDRESS,
                        "memory tag mismatch, as from a use after free or an overrun");
    case SEGV_CONTROL_PROTECTION:
        return conclude(analysis, CAUSE_BAD_JUMP,
                        "control protection fault, as from a return address that is not the "
                        "shadow stack's");
    default:
        return false;
    }
}

static bool explain_particular_fault(struct crash_analysis *analysis)
{
    const struct signal_info *signal = &analysis->signal;
    if (signal->number == SIGILL || signal->number == SIGTRAP)
        return instruction_at(analysis, analysis->interrupted).kind == SUSPECT_TRAP &&
               conclude(analysis, CAUSE_TRAP, "trap instruction, as from __builtin_trap");
    if (signal->number == SIGFPE)
        return explain_arithmetic(analysis);
    if (signal->number == SIGSEGV && explain_hardware_check(analysis))
        return true;
    if (signal->code == SI_KERNEL)
        return explain_overflow(analysis) || explain_protection_fault(analysis);
    if (signal->address == analysis->interrupted->pc &&
        !process_is_code(analysis->process, signal->address))
        return explain_jump(analysis, signal->address);
    if (signal->number == SIGBUS)
        return explain_bus_error(analysis);
    return explain_overflow(analysis) || explain_access(analysis);
}

/* On ARM a helper divides, and calls a handler that raises the signal ("Run-time ABI for the Arm
 * Architecture", "Division by zero"). */
static bool explain_raised_division(struct crash_analysis *analysis)
{
    return analysis->signal.number == SIGFPE &&
           trail_find(&analysis->crashed,
                      (const char *[]){"__aeabi_idiv0", "__aeabi_ldiv0", NULL}) &&
           conclude(analysis, CAUSE_DIVISION_BY_ZERO, "integer division by zero");
}

bool explain_fault(struct crash_analysis *analysis)
{
    if (explain_raised_division(analysis))
        return true;
    if (!signal_is_fault(&analysis->signal))
        return false;
    return explain_particular_fault(analysis) || explain_signal(analysis);
}
