/* What the processor refused to do, from the fault's address and the instruction. */
#include <inttypes.h>
#include <signal.h>

#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/format/address_name.h"
#include "core/arch/foreign.h"

static bool conclude_jump(uint64_t target, struct finding *out)
{
    conclude(out, CAUSE_BAD_JUMP, "jump to a bad address");
    if (!target) {
        add_constant(out, ", 0x0: a call through a null pointer, or a smashed return address");
        return true;
    }
    add_number(out, NULL, ", 0x%" PRIx64, target);
    add_constant(out, ", where there is no code");
    return true;
}

/* Code and constants have no region in a core from gcore. */
static bool is_read_only(const struct crash_facts *facts, uint64_t address)
{
    const struct region region = target_whole_region_at(facts->process->target, address);
    return region.size ? (region.flags & (PF_R | PF_W)) == PF_R
                       : process_module_at(facts->process, address) != NULL;
}

static bool explain_access(const struct crash_facts *facts, struct finding *out)
{
    const uint64_t address = facts->signal.address;
    const struct mapping *mapping = target_mapping_at(facts->process->target, address);
    const struct foreign_layout *foreign = facts->process->arch->foreign;
    if (address < NULL_REGION) {
        conclude(out, CAUSE_NULL_POINTER, "null pointer dereference");
        if (!foreign || !foreign->faults_name_page)
            add_number(out, NULL, ", at offset 0x%" PRIx64, address);
        return true;
    }
    if (facts->signal.code == SEGV_MAPERR)
        return conclude(out, CAUSE_BAD_ADDRESS, "access to unmapped memory");
    if (facts->signal.code != SEGV_ACCERR || !is_read_only(facts, address))
        return conclude(out, CAUSE_BAD_ADDRESS, "access to protected memory");
    conclude(out, CAUSE_READ_ONLY, "write to read-only memory");
    AUTO_BUFFER name = {0};
    append_address_name(facts->program, address, &name);
    if (mapping)
        buffer_format(&name, " of %s", mapping->path);
    add_number(out, NULL, "%s", buffer_text(&name));
    return true;
}

/* The kernel gives no address for these. */
static bool explain_protection_fault(const struct crash_facts *facts, struct finding *out)
{
    /* Then no instruction failed: the kernel could not write a signal frame, or read one back. */
    if (!facts->was_trapped && (!facts->process->arch->decode_trap ||
                                is_at_system_call(facts->process, facts->interrupted->pc)))
        return false;
    const struct suspect suspect = instruction_at(facts, facts->interrupted);
    if (suspect.kind == SUSPECT_JUMP && !process_is_code(facts->process, suspect.operand))
        return conclude_jump(suspect.operand, out);
    return conclude(out, CAUSE_BAD_ADDRESS,
                    "general protection fault, as from a wild pointer or a misaligned vector");
}

static bool explain_bus_error(const struct crash_facts *facts, struct finding *out)
{
    const uint64_t address = facts->signal.address;
    const struct mapping *mapping = target_mapping_at(facts->process->target, address);
    if (facts->signal.code != BUS_ADRERR || !mapping)
        return false;
    conclude(out, CAUSE_FILE_CUT_SHORT, "mapped file cut short, or its disk is full or failing");
    add_number(out, NULL, ": %s has no page at offset %" PRIu64, mapping->path,
               mapping->offset + address - mapping->range.start);
    return true;
}

/* x86 raises the same fault for INT_MIN / -1. */
static bool explain_arithmetic(const struct crash_facts *facts, struct finding *out)
{
    if (facts->signal.code == FPE_FLTDIV)
        return conclude(out, CAUSE_DIVISION_BY_ZERO, "floating-point division by zero");
    const struct suspect suspect = instruction_at(facts, facts->interrupted);
    if (facts->signal.code != FPE_INTDIV || suspect.kind != SUSPECT_DIVISION)
        return false;
    return suspect.operand ? conclude(out, CAUSE_DIVISION_OVERFLOW,
                                      "the quotient of an integer division does not fit")
                           : conclude(out, CAUSE_DIVISION_BY_ZERO, "integer division by zero");
}

static bool explain_hardware_check(int32_t code, struct finding *out)
{
    switch (code) {
    case SEGV_TAG_ASYNC:
        return conclude(out, CAUSE_BAD_ADDRESS,
                        "memory tag mismatch, at some access before this place");
    case SEGV_TAG_SYNC:
        return conclude(out, CAUSE_BAD_ADDRESS,
                        "memory tag mismatch, as from a use after free or an overrun");
    case SEGV_CONTROL_PROTECTION:
        return conclude(out, CAUSE_BAD_JUMP,
                        "control protection fault, as from a return address that is not the "
                        "shadow stack's");
    default:
        return false;
    }
}

bool recognise_division(const struct crash_facts *facts, struct finding *out)
{
    if (facts->signal.number != SIGFPE)
        return false;
    /* On ARM a helper divides, and calls a handler that raises the signal ("Run-time ABI for the
     * Arm Architecture", "Division by zero"). */
    if (FRAME_NAMED(&facts->crashed, "__aeabi_idiv0", "__aeabi_ldiv0"))
        return conclude(out, CAUSE_DIVISION_BY_ZERO, "integer division by zero");
    return signal_is_fault(&facts->signal) && explain_arithmetic(facts, out);
}

bool recognise_trap(const struct crash_facts *facts, struct finding *out)
{
    const struct signal_info *signal = &facts->signal;
    return signal_is_fault(signal) && (signal->number == SIGILL || signal->number == SIGTRAP) &&
           instruction_at(facts, facts->interrupted).kind == SUSPECT_TRAP &&
           conclude(out, CAUSE_TRAP, "trap instruction, as from __builtin_trap");
}

static bool is_hardware_check(const struct signal_info *signal)
{
    return signal_is_fault(signal) && signal->number == SIGSEGV && signal->code >= SEGV_TAG_ASYNC &&
           signal->code <= SEGV_CONTROL_PROTECTION;
}

bool is_plain_memory_fault(const struct signal_info *signal)
{
    return signal_is_fault(signal) && (signal->number == SIGSEGV || signal->number == SIGBUS) &&
           !is_hardware_check(signal);
}

bool recognise_bad_jump(const struct crash_facts *facts, struct finding *out)
{
    const struct signal_info *signal = &facts->signal;
    return is_plain_memory_fault(signal) && signal->code != SI_KERNEL &&
           signal->address == facts->interrupted->pc &&
           !process_is_code(facts->process, signal->address) && conclude_jump(signal->address, out);
}

bool recognise_bad_access(const struct crash_facts *facts, struct finding *out)
{
    const struct signal_info *signal = &facts->signal;
    if (is_hardware_check(signal))
        return explain_hardware_check(signal->code, out);
    if (!is_plain_memory_fault(signal))
        return false;
    if (signal->code == SI_KERNEL)
        return explain_protection_fault(facts, out);
    return signal->number == SIGBUS ? explain_bus_error(facts, out) : explain_access(facts, out);
}
