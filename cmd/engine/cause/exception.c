/* Why C++'s runtime called std::terminate, by the frames between that and the program's own. */
#include <signal.h>

#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/thrown.h"
#include "dwarf/cfi/lsda.h"

#define FRAME_NAMED(stack, ...) find_frame(stack, (const char *[]){__VA_ARGS__, NULL})
#define IN_CXXABI(name) name, "__cxxabiv1::" name

/* The runtime's frames that led to the end. A throw further down has nothing to do with it. */
struct termination {
    struct thread_frames stack;
    const struct module *runtime;
    const struct frame *first_throw, *rethrow;
    const struct frame *personality; /* it met a call that may not throw */
    const struct frame *landing;     /* a noexcept function caught the exception, and called this */
};

static bool find_termination(const struct crash_facts *facts, struct termination *out)
{
    struct thread_frames *stack = &out->stack;
    *stack = facts->crashed;
    const struct frame *end =
        FRAME_NAMED(stack, "std::terminate", "__cxxabiv1::__terminate")
            ?: FRAME_NAMED(stack, IN_CXXABI("__cxa_throw"), IN_CXXABI("__cxa_rethrow"),
                           "std::rethrow_exception", IN_CXXABI("__gxx_personality_"),
                           IN_CXXABI("__cxa_call_"), "__clang_call_terminate");
    if (!end)
        return false;
    stack->first = end->level;
    const struct frame *own = next_own_frame(facts, stack, NULL);
    if (own)
        stack->frames.count = own->level;
    out->runtime = end->info->module;
    out->first_throw = FRAME_NAMED(stack, IN_CXXABI("__cxa_throw"));
    out->rethrow = FRAME_NAMED(stack, IN_CXXABI("__cxa_rethrow"), "std::rethrow_exception");
    out->personality = FRAME_NAMED(stack, IN_CXXABI("__gxx_personality_"));
    out->landing = FRAME_NAMED(stack, IN_CXXABI("__cxa_call_"), "__clang_call_terminate");
    return true;
}

static bool forbids_exception(const struct crash_facts *facts, const struct frame *frame)
{
    const struct module *module = frame->info->module;
    return module && module->binary &&
           lsda_forbids_exception(cfi_of(&facts->program->session->cfi, module->binary),
                                  frame->info->address);
}

/* The innermost frame of the code that the exception could not leave; NULL if unknown. */
static const struct frame *find_noexcept_code(const struct crash_facts *facts,
                                              const struct termination *end)
{
    if (!end->personality)
        return physical_caller(facts, end->landing);
    const struct frame *frame = physical_caller(facts, end->personality);
    while (frame && !forbids_exception(facts, frame))
        frame = physical_caller(facts, frame);
    return frame;
}

/* DWARF does not say which of the functions that were inlined there is the noexcept one. */
static void add_noexcept_function(const struct crash_facts *facts, const struct termination *end,
                                  struct finding *out)
{
    enum { MOST_NAMES = 4 };
    const struct frame *code = find_noexcept_code(facts, end), *last = code;
    if (!code || !code->location->function) {
        add_constant(out, " reached a noexcept function");
        return;
    }
    while (last->kind == FRAME_INLINE && last < array_last(&facts->crashed.frames))
        last++;
    add_constant(out, last == code ? " reached noexcept function "
                                   : " reached a noexcept function, one of ");
    for (const struct frame *frame = last - MIN(last - code, MOST_NAMES - 1); frame <= last;
         frame++) {
        AUTO_BUFFER name = {0};
        append_plain_function(location_in_full(frame, frame->location)->function ?: "??", &name);
        add_constant(out, "%s%s", buffer_text(&name), frame < last ? ", " : "");
    }
    if (last - code >= MOST_NAMES)
        add_constant(out, " or one inlined there");
}

/* These only add to the picture, so nothing is withheld on their account. */
static void add_related(const struct crash_facts *facts, struct thrown thrown, struct finding *out)
{
    enum { MOST_SHOWN = 4 };
    const char *withheld = out->withheld;
    struct thrown next;
    for (size_t i = 0; i < MOST_SHOWN; i++, thrown = next) {
        if (find_nested_exception(facts, thrown, &next))
            add_constant(out, "; nested in it is");
        else if (find_earlier_exception(facts, thrown, &next))
            add_constant(out, "; thrown while handling");
        else
            break;
        add_thrown_type(facts, next, out);
        quote_thrown(facts, next, out);
    }
    out->withheld = withheld;
}

/* `thrown` is NULL if it cannot be read. */
static void explain_exception(const struct crash_facts *facts, const struct termination *end,
                              const struct thrown *thrown, struct finding *out)
{
    const bool was_stopped = end->personality || end->landing;
    conclude(out, CAUSE_EXCEPTION, was_stopped ? "exception" : "uncaught exception");
    if (thrown)
        set_detail(out, span_of_string(add_thrown_type(facts, *thrown, out)));
    if (was_stopped)
        add_noexcept_function(facts, end, out);
    if (thrown) {
        quote_thrown(facts, *thrown, out);
        add_related(facts, *thrown, out);
    }
    if (!end->first_throw)
        out->gap = end->rethrow ? GAP_RETHROWN : GAP_UNWOUND;
    /* Whichever function ran its destructors last has no more to do with it than any other. */
    const struct frame *stop =
        end->first_throw || end->rethrow ? NULL : find_noexcept_code(facts, end);
    if (stop)
        out->first_frame = stop->level;
    if (is_exception_unwinding(facts, end->runtime))
        add_constant(out, "; another exception was unwinding the stack");
}

/* std::thread's destructor and its assignment end the process if the thread may be running. */
static const char *misuse_in(const struct thread_frames *stack)
{
    if (FRAME_NAMED(stack, IN_CXXABI("__cxa_pure_virtual")))
        return "a pure virtual method was called";
    if (FRAME_NAMED(stack, "std::thread::~thread", "std::__1::thread::~thread"))
        return "a std::thread was destroyed before it was joined or detached";
    if (FRAME_NAMED(stack, "std::thread::operator=", "std::__1::thread::operator="))
        return "a std::thread was assigned to before it was joined or detached";
    return NULL;
}

static void explain_terminate(const struct crash_facts *facts, const struct termination *end,
                              const struct thrown *thrown, struct finding *out)
{
    const char *misuse = misuse_in(&end->stack);
    conclude(out, CAUSE_TERMINATE, "%s", misuse ?: "std::terminate was called");
    if (thrown) {
        add_constant(out, " while handling");
        set_detail(out, span_of_string(add_thrown_type(facts, *thrown, out)));
        quote_thrown(facts, *thrown, out);
        add_related(facts, *thrown, out);
    }
    if (!is_exception_unwinding(facts, end->runtime))
        return;
    add_constant(out, "; an exception was unwinding the stack");
    /* Before version 14, gcc's code calls it like this when it has run a destructor first. */
    if (misuse)
        return;
    add_constant(out, ", and may have reached a noexcept function");
    out->gap = GAP_UNWOUND;
}

bool recognise_exception(const struct crash_facts *facts, struct finding *out)
{
    struct termination end;
    if (facts->signal.number != SIGABRT || !find_termination(facts, &end))
        return false;
    out->first_frame = end.stack.first;
    struct thrown thrown;
    const bool has_header = find_current_exception(facts, end.runtime, &thrown);
    const struct thrown *found = has_header && is_type_info(facts, thrown.type) ? &thrown : NULL;
    if (end.personality && FRAME_NAMED(&end.stack, "_Unwind_ForcedUnwind")) {
        conclude(out, CAUSE_TERMINATE, "a thread's cancellation or pthread_exit");
        add_noexcept_function(facts, &end, out);
        return true;
    }
    if (end.first_throw || end.rethrow || end.personality || end.landing)
        explain_exception(facts, &end, found, out);
    else
        explain_terminate(facts, &end, found, out);
    if (!found && (has_header || (out->cause.kind == CAUSE_EXCEPTION && facts->has_memory)))
        out->withheld = "the exception's type";
    return true;
}
