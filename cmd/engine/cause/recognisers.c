#include "cmd/engine/cause/recognisers.h"

#include <signal.h>

static bool recognise_by_runtime(const struct crash_facts *facts, struct finding *out)
{
    return facts->runtime_failure && facts->program->runtimes.language->recognise(facts, out);
}

static bool recognise_abort(const struct crash_facts *facts, struct finding *out)
{
    const struct thread_frames *stack = &facts->crashed;
    if (facts->signal.number != SIGABRT || !FRAME_NAMED(stack, "abort"))
        return false;
    if (FRAME_NAMED(stack, "alloc::alloc::handle_alloc_error"))
        return conclude(out, CAUSE_ABORT, "Rust could not allocate memory");
    return conclude(out, CAUSE_ABORT, "abort() was called");
}

bool recognise_signal(const struct crash_facts *facts, struct finding *out)
{
    if (!facts->signal.number)
        return false;
    AUTO_BUFFER name = {0};
    AUTO_BUFFER description = {0};
    append_signal_name(facts->signal.number, &name);
    append_signal_description(facts->signal.number, &description);
    set_detail(out, buffer_span(&name));
    return conclude(out, CAUSE_SIGNAL, "signal: %s",
                    facts->is_signal_unknown ? "one that the core does not name"
                                             : buffer_text(&description));
}

static bool recognise_other_fault(const struct crash_facts *facts, struct finding *out)
{
    return signal_is_fault(&facts->signal) && recognise_signal(facts, out);
}

enum { FAULT = OF_FAILURE | OF_OWN_DOING, NAMED = FAULT | GOES_BY_NAMES };

/* The more specific come first. Rust, for one, ends some panics with a trap instruction, which is
 * not the fault to report. tests/cli/signatures.txt pins a signature for each row. */
static const struct recogniser {
    const char *name;
    recogniser_function *function;
    unsigned traits;
} recognisers[] = {
    {"language-runtime", recognise_by_runtime, OF_FAILURE},
    {"rust-panic", recognise_rust_panic, NAMED},
    {"seccomp", recognise_refused_call, FAULT},
    {"trapped-check", recognise_trapped_check, NAMED},
    {"verbose-trap", recognise_verbose_trap, NAMED},
    {"sanitizer", recognise_sanitizer, NAMED},
    {"glib-log", recognise_glib_log, NAMED},
    {"glog", recognise_glog, NAMED},
    {"abseil-raw-log", recognise_abseil_raw_log, NAMED},
    {"tcmalloc", recognise_tcmalloc, NAMED},
    {"reported-fault", recognise_reported_fault, FAULT},
    {"division", recognise_division, FAULT},
    {"trap", recognise_trap, FAULT},
    {"bad-jump", recognise_bad_jump, FAULT},
    {HUGE_FRAME, recognise_huge_frame, FAULT},
    {"stack-overflow", recognise_overflow, FAULT},
    {"bad-access", recognise_bad_access, FAULT},
    {"other-fault", recognise_other_fault, FAULT},
    {"exception", recognise_exception, NAMED},
    {"hardened-libc++", recognise_hardened_libcxx, NAMED},
    {"failed-check", recognise_failed_check, NAMED},
    {"lock-cycle", recognise_lock_cycle, OF_LAST_RESORT},
    {"stranded-lock", recognise_stranded_lock, OF_LAST_RESORT},
    {"lock-wait", recognise_lock_wait, OF_LAST_RESORT},
    {"hang", recognise_hang, OF_LAST_RESORT},
    {"abort", recognise_abort, OF_LAST_RESORT | OF_OWN_DOING | GOES_BY_NAMES},
    {"signal", recognise_signal, OF_LAST_RESORT},
    {"nothing", recognise_nothing, OF_LAST_RESORT},
};

bool recognise(const struct crash_facts *facts, enum recogniser_trait trait, struct finding *out)
{
    const bool is_own_doing = facts->signal.number && !signal_is_from_outside(facts);
    for (const struct recogniser *row = recognisers; row < recognisers + COUNT_OF(recognisers);
         row++) {
        if (!(row->traits & trait) || ((row->traits & OF_OWN_DOING) && !is_own_doing))
            continue;
        *out = finding_for(facts, row->name);
        if (!row->function(facts, out))
            continue;
        if (row->traits & OF_OWN_DOING)
            note_allocator(facts, out);
        return true;
    }
    return false;
}
