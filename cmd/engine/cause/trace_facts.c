#include "cmd/engine/cause/trace_facts.h"

#include <signal.h>

#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/linked.h"
#include "cmd/engine/cause/told.h"
#include "core/arch/fault.h"

/* The runtime's frames on top, up to the program's or to the next handler's. */
static struct thread_frames runtime_on_top(const struct crash_facts *facts)
{
    struct thread_frames runtime = facts->crashed;
    for (runtime.frames.count = runtime.first; runtime.frames.count < facts->crashed.frames.count;
         runtime.frames.count++) {
        const struct frame *frame = &runtime.frames.items[runtime.frames.count];
        if (frame->machine->is_trampoline || frame_is_own(facts, frame))
            break;
    }
    return runtime;
}

static bool calls_abort(const struct crash_facts *facts)
{
    const struct thread_frames runtime = runtime_on_top(facts);
    return FRAME_NAMED(&runtime, "abort");
}

static bool raises_signal(const struct crash_facts *facts)
{
    const struct thread_frames runtime = runtime_on_top(facts);
    return FRAME_NAMED(&runtime, "abort", "raise", "gsignal", "pthread_kill", "__pthread_kill_");
}

static void start_at(struct crash_facts *facts, const struct frame *frame)
{
    facts->crashed.first = frame->level;
    facts->interrupted = frame->machine;
    facts->was_handled = true;
}

/* After the last frame, nothing is left for a place. */
static void start_after(struct crash_facts *facts, const struct frame *frame)
{
    start_at(facts, frame == array_last(&facts->crashed.frames) ? frame : frame + 1);
    facts->crashed.first = frame->level + 1;
}

/* A handler that wrote the trace is on top of it, and so is one that passed its signal on. One that
 * was itself interrupted is where the failure is. */
static void pass_handlers(struct trace_facts *trace)
{
    struct crash_facts *facts = &trace->facts;
    const frame_array *frames = &facts->crashed.frames;
    array_each (frame, frames) {
        if (!frame->machine->is_trampoline)
            continue;
        if (facts->interrupted->was_running && facts->interrupted != frame->machine &&
            !raises_signal(facts))
            return;
        if (calls_abort(facts) && trace->told.signal == SIGABRT)
            trace->told.signal = 0;
        start_after(facts, frame);
    }
}

/* A check that was survived may have written its message before a trace of something else. */
static bool may_be_in_told_file(const struct crash_facts *facts)
{
    const struct frame *own = next_own(facts, NULL);
    if (!facts->told->file || !own || !own->location->file)
        return true;
    array_each (frame, &facts->crashed.frames)
        if (strcmp(path_basename(frame->location->file ?: ""), path_basename(facts->told->file)) ==
            0)
            return true;
    return false;
}

/* Whether the process is on its way to abort, as where a handler of std::terminate or a failed
 * check writes the trace itself. */
static bool is_about_to_abort(const struct crash_facts *facts)
{
    if (FRAME_NAMED(&facts->crashed, "std::terminate", "__cxxabiv1::__terminate"))
        return true;
    if (told_by(facts, SPEAKER_SANITIZER) || told_by(facts, SPEAKER_GLOG) ||
        told_by(facts, SPEAKER_CHECK))
        return !facts->was_handled && may_be_in_told_file(facts);
    if (facts->was_handled)
        return false;
    array_each (frame, &facts->crashed.frames)
        if (frame_roles(facts, frame) & ROLE_ASSERTION)
            return true;
    return false;
}

/* Without the C library's file, a trampoline is only a nameless frame of that library which follows
 * the handler's. The library's frames at the bottom of a stack have no frame of the program after
 * them but `_start`. NULL if there is none. */
static const struct frame *guess_trampoline(const struct crash_facts *facts)
{
    const struct frame *last = array_last(&facts->crashed.frames);
    for (const struct frame *frame = facts->crashed.frames.items + 1; frame < last; frame++) {
        const struct module *module = frame->info->module;
        if (!module || module->binary || !(module_roles(facts, module) & ROLE_RUNTIME))
            continue;
        const struct frame *own = next_own(facts, frame);
        return own && own != last && !frame->location->function ? frame : NULL;
    }
    return NULL;
}

static const struct frame *first_running(const struct crash_facts *facts)
{
    array_each (frame, &facts->crashed.frames)
        if (frame->machine->was_running)
            return frame;
    return NULL;
}

static bool lacks_some_file(const struct crash_facts *facts)
{
    array_each (frame, &facts->crashed.frames)
        if (!frame->info->module || !frame->info->module->binary)
            return true;
    return false;
}

/* False if the trace was written in the ordinary course, whatever the text before it says. */
static bool find_interrupted(struct trace_facts *trace)
{
    struct crash_facts *facts = &trace->facts;
    facts->interrupted = facts->crashed.frames.items[0].machine;
    pass_handlers(trace);
    if (facts->was_handled || facts->interrupted->was_running || raises_signal(facts) ||
        is_about_to_abort(facts))
        return true;
    if (!trace->told.signal || facts->crashed.frames.count == 1 || !lacks_some_file(facts))
        return false;
    const struct frame *trampoline = guess_trampoline(facts);
    if (first_running(facts)) {
        start_at(facts, first_running(facts));
    } else if (trampoline) {
        start_after(facts, trampoline);
        trace->doubts |= 1U << UNSURE_GUESSED_FRAME;
    } else {
        /* Any frame may be the handler's, so none is the place. */
        start_after(facts, array_last(&facts->crashed.frames));
    }
    return true;
}

/* The signal as a core would have it, as far as the frames bear out the text. */
static struct signal_info signal_of(const struct crash_facts *facts)
{
    const struct trace_failure *told = facts->told;
    struct signal_info own = {told->signal, true, SI_TKILL,
                              .sender_pid = facts->process->target->pid};
    if (raises_signal(facts)) {
        if (calls_abort(facts))
            own.number = SIGABRT;
        return own.number ? own : (struct signal_info){0};
    }
    const bool is_told_abort = told->signal == SIGABRT && told->speaker;
    own.number = SIGABRT;
    if (is_told_abort || ((!told->signal || told->signal == SIGABRT) && is_about_to_abort(facts)))
        return own;
    const bool may_be_fault = told->signal != SIGABRT &&
                              (is_crash_signal(told->signal) || told->signal == SIGTRAP) &&
                              !(told->has_code && told->code <= 0) &&
                              (facts->interrupted->is_trampoline ||
                               !is_at_system_call(facts->process, facts->interrupted->pc));
    if (!may_be_fault)
        return (struct signal_info){.number = told->signal};
    /* Each signal's first code is that of a plain fault. */
    return (struct signal_info){told->signal, true, told->has_code ? told->code : 1,
                                .address = told->address};
}

/* A sanitizer that was linked in has plain names, as `strcpy`, which only the file's symbols tell
 * from the program's. Without the file, it is what has no line where its caller has one. */
static bool pass_lineless_frames(struct crash_facts *facts)
{
    const struct frame *first = next_own(facts, NULL), *frame = first;
    for (; frame && !frame->location->file; frame = next_own(facts, frame)) {
        const struct module *module = frame->info->module;
        if (module->binary || !frame->location->function ||
            (module != facts->process->executable && !module_is_unknown(module)))
            return false;
    }
    if (!frame || frame == first || !module_is_unknown(frame->info->module))
        return false;
    facts->crashed.first = frame->level;
    return true;
}

/* As a core's stack does, which the signature must agree with. */
static void end_at_main(frame_array *frames)
{
    for (size_t i = 1; i < frames->count; i++) {
        const struct frame *callee = &frames->items[i - 1];
        if (callee->kind == FRAME_NORMAL && callee->info->is_main && !is_hidden_main(callee->info))
            frames->count = i;
    }
}

bool is_by_handler(const struct crash_facts *facts)
{
    return facts->was_handled && !facts->crashed.frames.items[0].machine->was_running;
}

static bool cannot_have_faulted(const struct crash_facts *facts)
{
    enum { INT3 = 0xcc }; /* it stops with the pc after it */
    const uint64_t pc = facts->interrupted->pc;
    uint8_t code[17];
    return process_read(facts->process, pc - 1, code, sizeof code) == READ_OK && code[0] != INT3 &&
           instruction_never_faults(facts->process->arch, (struct span){code + 1, sizeof code - 1});
}

/* A signal that no fault explains was sent. Unless something says that it was fatal, it is taken
 * for a request for the stack, or a profiler's tick. A watchdog's SIGABRT also interrupts
 * any instruction, but its handler ends the process. */
static bool is_harmless_signal(const struct crash_facts *facts, struct trace_checks checks)
{
    if (!is_by_handler(facts) || trace_failure_is_told(facts->told) || calls_abort(facts) ||
        is_about_to_abort(facts))
        return false;
    if (facts->told->names_harmless_signal)
        return true;
    return !facts->interrupted->is_trampoline &&
           (is_at_system_call(facts->process, facts->interrupted->pc) ||
            (checks.handler_returns && cannot_have_faulted(facts)));
}

/* The other frames may be another thread's. One frame alone is borne out by nothing. */
static void keep_sound_frames(struct trace_facts *trace, size_t sound_count)
{
    struct crash_facts *facts = &trace->facts;
    frame_array *frames = &facts->crashed.frames;
    while (frames->count > 1 && array_last(frames)->physical >= sound_count)
        frames->count--;
    const bool was_handled = facts->was_handled;
    facts->crashed.first = 0;
    facts->was_handled = false;
    if (sound_count == 1 || was_handled || !find_interrupted(trace))
        start_after(facts, array_last(frames));
}

bool trace_facts_gather(struct program *program, const struct trace *trace,
                        struct trace_checks checks, struct trace_facts *out)
{
    *out = (struct trace_facts){{program, &program->process, .is_stored = true, .told = &out->told,
                                 .replay = &out->replay, .crashed = thread_frames_of(program, 0)},
                                .told = trace->failure};
    struct crash_facts *facts = &out->facts;
    end_at_main(&facts->crashed.frames);
    if (!facts->crashed.frames.count || !find_interrupted(out) || is_harmless_signal(facts, checks))
        return false;
    if (checks.sound_count)
        keep_sound_frames(out, checks.sound_count);
    if (checks.has_gap)
        out->doubts |= 1U << UNSURE_GAP;
    facts->signal = signal_of(facts);
    /* A signal without a code is taken to have only interrupted the thread. */
    facts->was_handled |= !facts->signal.has_code;
    if (!raises_signal(facts) && pass_lineless_frames(facts))
        out->doubts |= 1U << UNSURE_OWNER;
    return true;
}

struct cause_signal told_signal(const struct crash_facts *facts)
{
    const struct trace_failure *told = facts->told;
    if (told->signal != facts->signal.number)
        return (struct cause_signal){0};
    if (!signal_is_fault(&facts->signal))
        return (struct cause_signal){.number = told->signal};
    const bool has_address = told->has_address && signal_has_address(&facts->signal);
    return (struct cause_signal){told->signal, told->has_code, has_address, .code = told->code,
                                 .address = has_address ? told->address : 0};
}
