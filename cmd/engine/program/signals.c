/* The numbers are the generic ones, to which those of other architectures are translated. */
#include <signal.h>

#include "cmd/engine/signals.h"
#include "core/arch/foreign.h"

enum { FIRST_REAL_TIME_SIGNAL = 32 };

void append_signal_name(int32_t number, struct buffer *out)
{
    const char *name = number == SIGIO                  ? "IO"
                       : number == SIGNAL_EMULATOR_TRAP ? "EMT"
                                                        : sigabbrev_np(number);
    if (name)
        buffer_format(out, "SIG%s", name);
    else
        buffer_format(out, "SIG%d", number);
}

void append_signal_description(int32_t number, struct buffer *out)
{
    if (number == SIGFPE)
        buffer_string(out, "Arithmetic exception");
    else if (number == SIGNAL_EMULATOR_TRAP)
        buffer_string(out, "Emulation trap");
    else if (number >= FIRST_REAL_TIME_SIGNAL)
        buffer_format(out, "Real-time event %d", number);
    else
        buffer_string(out, sigdescr_np(number) ?: "Unknown signal");
}

bool signal_is_fault(const struct signal_info *signal)
{
    if (!signal->has_code || signal->code <= 0)
        return false;
    return signal->number == SIGSEGV || signal->number == SIGBUS || signal->number == SIGTRAP ||
           ((signal->number == SIGILL || signal->number == SIGFPE) && signal->code != SI_KERNEL);
}

bool signal_has_address(const struct signal_info *signal)
{
    const bool may_lack_it = signal->number == SIGSEGV && signal->code >= SEGV_TAG_ASYNC &&
                             signal->code <= SEGV_CONTROL_PROTECTION;
    return signal_is_fault(signal) && signal->code != SI_KERNEL &&
           (signal->address || !may_lack_it);
}

bool signal_was_sent(const struct signal_info *signal)
{
    return signal->has_code &&
           (signal->code == SI_USER || signal->code == SI_QUEUE || signal->code == SI_TKILL);
}

const char *signal_code_name(const struct signal_info *signal)
{
    enum { MOST_CODES = 11 };
    static const char *const names[][MOST_CODES] = {
        [SIGILL] = {NULL, "ILL_ILLOPC", "ILL_ILLOPN", "ILL_ILLADR", "ILL_ILLTRP", "ILL_PRVOPC"},
        [SIGTRAP] = {NULL, "TRAP_BRKPT", "TRAP_TRACE"},
        [SIGBUS] = {NULL, "BUS_ADRALN", "BUS_ADRERR", "BUS_OBJERR", "BUS_MCEERR_AR",
                    "BUS_MCEERR_AO"},
        [SIGFPE] = {NULL, "FPE_INTDIV", "FPE_INTOVF", "FPE_FLTDIV", "FPE_FLTOVF", "FPE_FLTUND",
                    "FPE_FLTRES", "FPE_FLTINV", "FPE_FLTSUB"},
        [SIGSEGV] = {NULL, "SEGV_MAPERR", "SEGV_ACCERR", "SEGV_BNDERR",
                     "SEGV_PKUERR", [SEGV_TAG_ASYNC] = "SEGV_MTEAERR", "SEGV_MTESERR",
                     "SEGV_CPERR"},
        [SIGSYS] = {NULL, "SYS_SECCOMP"},
    };
    if (signal->has_code && signal->code == SI_KERNEL)
        return "SI_KERNEL";
    return signal->has_code && (uint32_t)signal->number < COUNT_OF(names) &&
                   (uint32_t)signal->code < MOST_CODES
               ? names[signal->number][signal->code]
               : NULL;
}
