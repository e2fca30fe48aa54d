#include "cmd/trace/form.h"

/* A form comes before those that would take its lines for their own. */
const struct trace_form *const trace_forms[] = {
    &kernel_form,    &systemd_form, &markup_form,  &glog_form,    &ceph_form,
    &sanitizer_form, &glibc_form,   &seastar_form, &hotspot_form, &bare_form,
};

const size_t trace_form_count = COUNT_OF(trace_forms);

_Static_assert(COUNT_OF(trace_forms) <= 32, "a set of forms is a uint32_t");

void start_at_signal(struct trace *trace)
{
    if (trace->failure.signal && trace->frames.items[0].role == PC_IN_CALL)
        trace->frames.items[0].role = PC_INTERRUPTED;
}
