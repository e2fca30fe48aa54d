/* A function that ends in a jump leaves no frame. DWARF often restores it. Where it does not, the
 * call before the return address gives it away: that does not lead to the frame below. */
#include "cmd/engine/cause/call.h"
#include "cmd/engine/cause/function_code.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/cause/place.h"

/* Through the GOT or the PLT too. 0 if the call is through any other pointer. */
static uint64_t target_of(const struct crash_facts *facts, const struct instruction *call)
{
    const uint64_t target = resolve_call(facts, call).target;
    const struct module *module = process_module_at(facts->process, target);
    struct symbol stub;
    if (!module || !module->binary ||
        !binary_plt_stub(module->binary, target - module->bias, &stub))
        return target;
    const uint64_t slot = binary_plt_slot(module->binary, stub.address);
    return (slot ? word_at(facts, slot + module->bias, 0) : 0) ?: target;
}

static bool is_programs_function(const struct crash_facts *facts, const struct frame *caller,
                                 uint64_t entry)
{
    /* Most calls lead to the runtime, whose DWARF is not worth reading for this. */
    const struct module *module = process_module_at(facts->process, entry);
    if (!module || !module->binary || binary_plt_at(module->binary, entry - module->bias) ||
        (module_roles(facts, module) & ROLE_RUNTIME))
        return false;
    const struct pc_info *info = pc_info_at(facts->program, entry, false);
    if (!info->level_count)
        return false;
    struct frame called = *caller;
    called.info = info;
    called.function = &info->levels[info->level_count - 1];
    called.location = &called.function->location;
    return frame_ownership(facts, &called).owner == OWNER_PROGRAM;
}

/* No compiler jumps to a function that never returns, such as abort or __cxa_throw. And a library's
 * other functions are often called through pointers, but not the C library's. */
static bool is_seldom_called_through_pointer(const struct crash_facts *facts,
                                             const struct finding *finding,
                                             const struct frame *callee)
{
    const enum cause_kind kind = finding->cause.kind;
    if (frame_ownership(facts, callee).owner != OWNER_RUNTIME || !callee->info->module ||
        !callee->info->module->binary)
        return false;
    return kind == CAUSE_HEAP_CORRUPTION ||
           (callee->info->module != callee[1].info->module &&
            (signal_is_fault(&facts->signal) || kind == CAUSE_BUFFER_OVERFLOW ||
             kind == CAUSE_SANITIZER) &&
            kind != CAUSE_BAD_JUMP);
}

/* `callee` is the outermost function of its physical frame. */
static bool was_jumped_to(const struct crash_facts *facts, const struct finding *finding,
                          const struct frame *callee)
{
    const struct frame *caller = callee + 1;
    if (!frame_has_code(facts, caller) || frame_ownership(facts, callee).owner == OWNER_PROGRAM)
        return false;
    AUTO_FUNCTION_CODE code = function_code_of(facts, caller);
    if (!code.call)
        return false;
    const uint64_t target = target_of(facts, code.call);
    if (!target)
        return is_seldom_called_through_pointer(facts, finding, callee) &&
               !loads_from_got(facts, &code, function_start_of(facts, callee));
    return target != callee->info->entry && is_programs_function(facts, caller, target);
}

/* The C library calls the program's functions here, and its own through pointers only for streams
 * and for the loader. */
static bool lacks_callback(const struct crash_facts *facts, const struct frame *first,
                           const struct frame *place)
{
    const struct frame *outer = FRAME_NAMED(&facts->crashed, "exit", "qsort", "qsort_r",
                                            "__qsort_r", "bsearch", "tsearch", "tfind");
    if (!outer || outer > place)
        return false;
    for (const struct frame *caller = outer; caller > first; caller--) {
        const struct frame *callee = caller - 1;
        if (callee->info->module != outer->info->module ||
            starts_with(callee->location->function ?: "", "_IO_"))
            return false;
        AUTO_FUNCTION_CODE code = function_code_of(facts, caller);
        if (callee->kind == FRAME_NORMAL && code.call && !target_of(facts, code.call))
            return true;
    }
    return false;
}

bool lacks_frame_below(const struct crash_facts *facts, const struct finding *finding,
                       const struct frame *place)
{
    if (was_only_stopped(facts, finding) || finding->cause.kind == CAUSE_STACK_OVERFLOW)
        return false;
    if (!frame_has_code(facts, place))
        return was_recorded_without_callee(facts, place);
    const struct frame *first = facts->crashed.frames.items + facts->crashed.first;
    if (lacks_callback(facts, first, place))
        return true;
    /* Headers' templates between the place and the end may call the program's code too. */
    for (const struct frame *caller = place; caller > first; caller--) {
        const struct frame *callee = caller - 1;
        if (caller->info->module != place->info->module || caller->kind == FRAME_TAIL_CALL ||
            (caller != place && frame_ownership(facts, caller).owner == OWNER_PROGRAM))
            return false;
        if (callee->kind == FRAME_NORMAL && was_jumped_to(facts, finding, callee))
            return true;
    }
    return false;
}
