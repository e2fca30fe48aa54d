#include "cmd/engine/cause/watchdog.h"

#include <signal.h>

#include "cmd/engine/cause/blocking.h"
#include "cmd/engine/cause/delivery.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/stack/script.h"
#include "core/base/file.h"
#include "core/base/text.h"

static bool has_raised(const struct crash_facts *facts)
{
    return facts->was_raised || FRAME_NAMED(&facts->crashed, "abort", "raise", "gsignal", "kill",
                                            "tgkill", "pthread_kill");
}

/* As a timer's handler that aborts, or a thread that another has signalled. */
static bool was_interrupted(const struct crash_facts *facts)
{
    if (facts->was_handled && facts->signal.number == SIGALRM)
        return true;
    if (facts->signal.number != SIGABRT || has_raised(facts))
        return false;
    /* A handler may lose the sender, but the stack shows that the thread did not raise it. */
    if (facts->was_handled && !facts->signal.has_code)
        return !facts->is_signal_unknown ||
               is_at_system_call(facts->process, facts->interrupted->pc);
    return signal_was_sent(&facts->signal) && facts->has_memory &&
           (was_woken_at(facts->process, facts->interrupted) ||
            !is_at_system_call(facts->process, facts->interrupted->pc));
}

bool is_seen_from_outside(const struct crash_facts *facts)
{
    const int number = facts->signal.number;
    return !number || number == SIGSTOP || number == SIGQUIT ||
           (number == SIGABRT && signal_is_from_outside(facts)) || was_interrupted(facts);
}

static bool names_watchdog(const char *text)
{
    return strcasestr(text, "watchdog") || name_has_word(text, NAMES("wdt"));
}

static bool speaks_of_hang(const char *text)
{
    return name_has_word(text,
                         NAMES("hang", "hangs", "hung", "stall", "stalled", "stuck", "deadlock",
                               "deadlocked", "unresponsive", "heartbeat", "liveness", "progress",
                               "timeout", "timed out", "deadline", "monitor"));
}

/* What a function's code does, with whatever was inlined into it. */
struct calls_made {
    bool sleeps, works;
    bool ends_process;
    bool writes_of_hang;
};

static const char *callee_name(const struct crash_facts *facts, const struct instruction *call)
{
    AUTO_BUFFER name = {0};
    AUTO_BUFFER plain = {0};
    append_target_name(facts, call, &name);
    append_plain_function(buffer_text(&name), &plain);
    return public_call_name(buffer_text(&plain), &facts->program->arena);
}

static bool is_ending(const char *callee)
{
    return name_has_word(callee, NAMES("abort", "raise", "kill", "tgkill"));
}

static void note_call(const char *callee, struct calls_made *calls)
{
    static const char *const waits[] = {"timedwait",    "clockwait",    "wait_for", "wait_until",
                                        "wait_timeout", "recv_timeout", NULL};
    static const char *const trifles[] = {"errno",         "clock",    "time",   "now",   "chrono",
                                          "atomic",        "chk",      "eprint", "pause", "getpid",
                                          "native_handle", "duration", "fmt",    "print", NULL};
    if (strstr(callee, "sleep") || name_has_word(callee, waits))
        calls->sleeps = true;
    else if (is_ending(callee))
        calls->ends_process = true;
    else if (!name_has_word(callee, trifles))
        calls->works = true;
}

static bool writes_of_hang(const struct crash_facts *facts, const struct frame *frame,
                           const struct function_code *code, const struct instruction *call)
{
    AUTO_CONSTANTS constants = {facts->process, .caller = frame->location};
    add_loaded(&constants, code, call);
    array_each (text, &constants.strings)
        if (speaks_of_hang(*text) || names_watchdog(*text))
            return true;
    return false;
}

/* Only what is written on `lines` counts as a message. */
static void note_part(const struct crash_facts *facts, const struct frame *frame,
                      const struct function_code *code, struct range lines,
                      struct calls_made *calls)
{
    array_each (at, &code->instructions) {
        const struct source_location *location =
            at->is_call ? location_in_function(frame, at->address) : NULL;
        if (!location)
            continue;
        const struct instruction call = resolve_call(facts, at);
        if (!(roles_of_target(facts, &call) & ROLE_OUTPUT))
            note_call(callee_name(facts, &call), calls);
        if (location->file && range_holds(lines, location->line))
            calls->writes_of_hang |= writes_of_hang(facts, frame, code, at);
    }
}

/* Without names, a cold part is known by starting with its frame made. */
static uint64_t hot_address_of(const struct crash_facts *facts, const struct frame *frame)
{
    const struct pc_info *info = frame->info;
    if (frame->location->function ||
        !has_frame_at(facts, info->module, function_start_of(facts, frame)))
        return hot_part_of(info) ?: info->address;
    return cfi_code_listed_before(cfi_of(&facts->program->session->cfi, info->module->binary),
                                  info->address);
}

/* gcc moves the end to a cold part, among the code that cleans up after exceptions. */
static struct calls_made calls_made_by(const struct crash_facts *facts, const struct frame *frame,
                                       struct range lines)
{
    enum { LONGEST_WATCHDOG = 2000 }; /* in instructions */
    struct calls_made calls = {0}, cold_calls = {0};
    const struct pc_info *info = frame->info;
    if (!info->module || !info->module->binary)
        return calls;
    AUTO_FUNCTION_CODE hot = function_code_at(facts, info->module, hot_address_of(facts, frame));
    if (hot.instructions.count > LONGEST_WATCHDOG)
        return calls;
    note_part(facts, frame, &hot, lines, &calls);
    array_each (jump, &hot.instructions) {
        if (!calls.sleeps || jump->is_call || !jump->may_leave || !jump->target ||
            !has_frame_at(facts, info->module, jump->address))
            continue;
        AUTO_FUNCTION_CODE cold =
            function_code_at(facts, info->module, jump->target - info->module->bias);
        if (cold.instructions.count <= LONGEST_WATCHDOG)
            note_part(facts, frame, &cold, lines, &cold_calls);
        break;
    }
    calls.ends_process |= cold_calls.ends_process;
    calls.writes_of_hang |= cold_calls.writes_of_hang;
    return calls;
}

bool frame_is_of_watchdog(const struct crash_facts *facts, const struct frame *frame)
{
    const char *name = frame->location->function ?: "";
    const struct calls_made calls = calls_made_by(facts, frame, (struct range){0, UINT64_MAX});
    if (names_watchdog(name))
        return calls.sleeps || calls.ends_process;
    return calls.sleeps && calls.ends_process &&
           (!calls.works || calls.writes_of_hang || speaks_of_hang(name));
}

/* What the first own frame wrote before it aborted. */
static const char *last_words_of(const struct crash_facts *facts, const struct frame *own)
{
    struct finding words = finding_for(facts, NULL);
    conclude(&words, CAUSE_ABORT, "abort");
    quote_last_words(facts, own, &words);
    return cause_message(&words.cause, words.arena);
}

static const char *watchdog_script(const struct crash_facts *facts)
{
    const struct script_frames frames = stack_scripts(facts->crashed.stack).frames;
    bool has_own = false;
    array_each (frame, &frames) {
        if (!frame->function || frame->is_of_library)
            continue;
        if (names_watchdog(frame->function))
            return frame->function;
        has_own = true;
    }
    /* As with threading.Timer(seconds, os.abort). */
    const bool is_timer = frames.count && !has_own && frames.items->function &&
                          strcmp(path_basename(frames.items->file), "threading.py") == 0 &&
                          strcmp(frames.items->function, "run") == 0;
    return is_timer ? "Timer.run" : NULL;
}

/* It is named so, or says so. Or it sleeps, and either speaks of a hang or has a thread to itself
 * in which it does no work. */
static const struct frame *watchdog_frame(const struct crash_facts *facts)
{
    enum { FARTHEST_WATCHDOG = 4, MESSAGE_LINES = 5 };
    const struct thread_frames *stack = &facts->crashed;
    const struct frame *first = next_own_frame(facts, stack, NULL), *frame = first;
    if (!first)
        return NULL;
    const char *words = last_words_of(facts, first);
    const bool is_main_thread = stack->stack->thread->lwp == facts->process->target->pid;
    bool is_suggested = speaks_of_hang(words);
    for (size_t i = 0; frame && i < FARTHEST_WATCHDOG; i++) {
        const char *name = frame->location->function ?: "";
        const struct frame *caller = next_own_frame(facts, stack, frame);
        if (names_watchdog(name) || names_watchdog(words))
            return frame;
        is_suggested |= speaks_of_hang(name);
        const bool is_whole_thread =
            frame == first && !is_main_thread &&
            (!caller || strstr(caller->location->function ?: "", "operator()"));
        const uint64_t line = frame->location->line;
        const struct range lines = {line - MIN(line, MESSAGE_LINES), line + 1};
        if (is_suggested || frame == first) {
            const struct calls_made calls = calls_made_by(facts, frame, lines);
            is_suggested |= calls.writes_of_hang;
            if (calls.sleeps && (is_suggested || (is_whole_thread && !calls.works)))
                return frame;
        }
        frame = caller;
    }
    return NULL;
}

const char *watchdog_function(const struct crash_facts *facts)
{
    if (facts->signal.number != SIGABRT || signal_is_from_outside(facts) || !facts->has_memory ||
        facts->program->target->threads.count < 2 || !has_raised(facts))
        return NULL;
    const char *script = watchdog_script(facts);
    const struct frame *frame = script ? NULL : watchdog_frame(facts);
    return frame ? arena_printable_string(&facts->program->arena, stable_name_of(frame)) : script;
}
