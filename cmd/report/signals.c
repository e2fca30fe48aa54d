/* Linux's signals. The numbers are the same on every architecture that we read. */
#include <signal.h>

#include "cmd/report/report.h"

enum { FIRST_REAL_TIME_SIGNAL = 32 };

void append_signal_name(int32_t number, struct buffer *out)
{
    const char *name = number == SIGIO ? "IO" : sigabbrev_np(number);
    if (name)
        buffer_format(out, "SIG%s", name);
    else
        buffer_format(out, "SIG%d", number);
}

void append_signal_description(int32_t number, struct buffer *out)
{
    if (number == SIGFPE)
        buffer_string(out, "Arithmetic exception");
    else if (number >= FIRST_REAL_TIME_SIGNAL)
        buffer_format(out, "Real-time event %d", number);
    else
        buffer_string(out, sigdescr_np(number) ?: "Unknown signal");
}

bool signal_has_address(const struct signal_info *signal)
{
    const bool is_fault = signal->number == SIGSEGV || signal->number == SIGBUS ||
                          signal->number == SIGILL || signal->number == SIGFPE ||
                          signal->number == SIGTRAP;
    return is_fault && signal->has_code && signal->code > 0 && signal->code != SI_KERNEL;
}
