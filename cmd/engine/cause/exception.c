/* Why C++'s runtime called std::terminate, by the frames between that and the program's own. */
#include <signal.h>

#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/message.h"
#include "cmd/engine/cause/names.h"
#include "cmd/engine/cause/recognisers.h"
#include "cmd/engine/cause/thrown.h"
#include "cmd/engine/cause/told.h"
#include "dwarf/cfi/lsda.h"

#define IN_CXXABI(name) name, "__cxxabiv1::" name

/* The runtime's frames that led to the end. A throw further down has nothing to do with it. */
struct termination {
    struct thread_frames stack;
    const struct module *runtime;
    struct exception_state state;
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
    out->state = exception_state_of(facts, out->runtime);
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

/* DWARF does not say which of the functions that were inlined there is the noexcept one. The
 * runtime's own wrappers are seldom that, so they are only named for want of others. */
static void add_noexcept_function(const struct crash_facts *facts, const struct termination *end,
                                  struct finding *out)
{
    enum { MOST_NAMES = 4 };
    const struct frame *code = find_noexcept_code(facts, end);
    if (!code || !code->location->function) {
        add_constant(out, " reached a noexcept function");
        return;
    }
    AUTO_BUFFER names = {0};
    size_t levels = 0, count = 0;
    for (const struct frame *frame = code;
         frame <= array_last(&facts->crashed.frames) && frame->logical == code->logical; frame++) {
        levels++;
        if ((!frame_is_own(facts, frame) && (count || frame->kind == FRAME_INLINE)) ||
            count == MOST_NAMES)
            continue;
        buffer_string(&names, count++ ? ", " : "");
        append_plain_function(location_in_full(frame, frame->location)->function ?: "??", &names);
    }
    if (levels == 1)
        add_constant(out, " reached noexcept function %s", buffer_text(&names));
    else
        add_constant(out, " reached a noexcept function %s %s", count < levels ? "within" : "among",
                     buffer_text(&names));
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

static bool is_exception_told(const struct crash_facts *facts)
{
    return told_by(facts, SPEAKER_TERMINATE) && facts->told->type;
}

/* `thrown` is NULL if it cannot be read. */
static void explain_exception(const struct crash_facts *facts, const struct termination *end,
                              const struct thrown *thrown, struct finding *out)
{
    const bool told = is_exception_told(facts);
    const bool was_stopped = end->personality || end->landing;
    conclude(out, CAUSE_EXCEPTION, was_stopped ? "exception" : "uncaught exception");
    if (thrown)
        set_detail(out, span_of_string(add_thrown_type(facts, *thrown, out)));
    else if (told)
        add_told_exception(facts, out);
    if (was_stopped)
        add_noexcept_function(facts, end, out);
    if (told)
        quote_told_check(facts, out);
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
    if (end->state.is_unwinding)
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

/* Whether an instruction lies on the frame's line, perhaps in what was inlined there. */
static bool is_on_line(const struct crash_facts *facts, uint64_t address, const struct frame *frame)
{
    const struct pc_info *info = pc_info_at(facts->program, address, false);
    for (size_t i = 0; i < info->level_count; i++)
        if (info->levels[i].location.line == frame->location->line)
            return true;
    return false;
}

static bool jumps_from_other_line(const struct crash_facts *facts, const struct function_code *code,
                                  uint64_t target, const struct frame *own)
{
    array_each (jump, &code->instructions)
        if (!jump->is_call && jump->target == target && !is_on_line(facts, jump->address, own))
            return true;
    return false;
}

/* Whether a branch on another line, when it is not taken, leads straight to the call. */
static bool falls_from_other_line(const struct crash_facts *facts, const struct function_code *code,
                                  const struct frame *own)
{
    const struct instruction *first = code->instructions.items;
    if (code->call == first)
        return false;
    const uint64_t before = code->call[-1].address;
    const struct flow flow = facts->process->arch->run_instruction(
        span_slice(code->bytes, before - first->address, UINT64_MAX), &(struct prologue){0});
    return flow.kind == FLOW_BRANCH && !is_on_line(facts, before, own);
}

/* A compiler lets all of a function's calls of std::terminate share one instruction, which then has
 * the line and the inlined functions of any of them. */
static bool is_shared_call(const struct crash_facts *facts, const struct termination *end)
{
    const struct frame *own = next_own(facts, &end->stack.frames.items[end->stack.first]);
    const struct frame *caller = physical_caller(facts, &end->stack.frames.items[end->stack.first]);
    if (!own || !caller || own->machine != caller->machine || !own->location->line)
        return false;
    AUTO_FUNCTION_CODE code = function_code_of(facts, own);
    if (!code.call)
        return false;
    AUTO_FUNCTION_CODE hot = function_code_at(facts, own->info->module, hot_part_of(own->info));
    return falls_from_other_line(facts, &code, own) ||
           jumps_from_other_line(facts, &code, code.call->address, own) ||
           jumps_from_other_line(facts, &hot, code.call->address, own);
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
    } else if (is_exception_told(facts)) {
        add_constant(out, " while handling");
        add_told_exception(facts, out);
        quote_told_check(facts, out);
    }
    if (is_shared_call(facts, end))
        out->gap = GAP_SHARED_CALL;
    if (!end->state.is_unwinding)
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
    const bool has_header = !facts->told && find_current_exception(facts, end.runtime, &thrown);
    const struct thrown *found = has_header && is_type_info(facts, thrown.type) ? &thrown : NULL;
    if (end.personality && FRAME_NAMED(&end.stack, "_Unwind_ForcedUnwind")) {
        conclude(out, CAUSE_TERMINATE, "a thread's cancellation or pthread_exit");
        add_noexcept_function(facts, &end, out);
        return true;
    }
    if (end.rethrow && end.state.has_caught_none && !end.personality)
        return conclude(out, CAUSE_TERMINATE, "`throw;` was run with no exception to rethrow");
    if (end.first_throw || end.rethrow || end.personality || end.landing)
        explain_exception(facts, &end, found, out);
    else
        explain_terminate(facts, &end, found, out);
    if (!found && (has_header || (out->cause.kind == CAUSE_EXCEPTION && facts->has_memory)))
        out->withheld = "the exception's type";
    return true;
}
