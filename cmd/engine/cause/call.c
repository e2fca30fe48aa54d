#include "cmd/engine/cause/call.h"

#include "cmd/engine/cause/function_code.h"

static bool is_replayed(const struct crash_facts *facts, const struct frame *frame)
{
    const struct module *module = frame->info->module;
    return module && module->binary ? module->binary->elf->is_debug_only : facts->is_stored;
}

bool frame_has_code(const struct crash_facts *facts, const struct frame *frame)
{
    return !is_replayed(facts, frame) && program_gives(facts->program, GIVES_MEMORY);
}

static const struct call_facts *recorded_call(const struct crash_facts *facts, uint64_t pc)
{
    array_each (call, &facts->replay->calls)
        if (call->pc == pc)
            return call;
    return NULL;
}

/* For a frame that is replayed without its code. */
static const struct call_facts *replayed_call(const struct crash_facts *facts,
                                              const struct frame *frame)
{
    static const char *const no_strings[] = {NULL};
    static const uint64_t no_calls[] = {0};
    static const struct call_facts none = {.strings = no_strings, .like_calls = no_calls};
    const struct call_facts *call = recorded_call(facts, frame->pc);
    facts->replay->lacks_evidence |= !call && !frame->machine->was_running;
    return call ?: &none;
}

static bool part_writes_output(const struct crash_facts *facts, const struct module *module,
                               uint64_t address)
{
    AUTO_FUNCTION_CODE code = function_code_at(facts, module, address);
    array_each (call, &code.instructions)
        if (call->target && (roles_of_target(facts, call) & ROLE_OUTPUT))
            return true;
    return false;
}

bool frame_writes_output(const struct crash_facts *facts, const struct frame *frame)
{
    const struct pc_info *info = frame->info;
    if (is_replayed(facts, frame)) {
        /* Without symbols, only a call of a function led from its cold part to the rest. */
        bool writes = replayed_call(facts, frame)->writes_output;
        array_each (call, &facts->replay->calls)
            writes |= info->entry && call->writing_callee == info->entry;
        facts->replay->lacks_evidence |= !writes;
        return writes;
    }
    return info->module && info->module->binary &&
           (part_writes_output(facts, info->module, info->address) ||
            part_writes_output(facts, info->module, hot_part_of(info)));
}

/* As in `errmsg("..."), errfinish(...)`, or a stream that its destructor ends. A call that does not
 * return may precede code that only a jump from afar leads to, so the search stops at any such. */
static const char *message_composed_before(const struct crash_facts *facts,
                                           const struct function_code *code,
                                           const struct frame *caller,
                                           const struct instruction *call)
{
    const char *message = NULL;
    while (call && call->target != code->call->target) {
        const unsigned roles = roles_of_target(facts, call);
        AUTO_CONSTANTS constants = {facts->process, .caller = caller->location};
        call = add_loaded(&constants, code, call);
        if (constants.names_source || (roles && !(roles & ROLE_OUTPUT)))
            break;
        if (roles & ROLE_OUTPUT)
            message = constants_message(&constants) ?: message;
    }
    return message;
}

struct call_text call_text_of(const struct crash_facts *facts, const struct frame *callee)
{
    /* A trace may end anywhere, and the kernel's has one frame. */
    if (callee == array_last(&facts->crashed.frames))
        return (struct call_text){0};
    const struct frame *caller = callee + 1;
    AUTO_CONSTANTS constants = {facts->process, .caller = caller->location};
    AUTO_FUNCTION_CODE code = {0};
    const struct instruction *before = NULL;
    if (callee->kind != FRAME_INLINE && is_replayed(facts, caller)) {
        for (const char *const *text = replayed_call(facts, caller)->strings; *text; text++)
            constants_add_string(&constants, *text);
    } else if (callee->kind != FRAME_INLINE) {
        code = function_code_of(facts, caller);
        before = code.call ? add_loaded(&constants, &code, code.call) : NULL;
    }
    if (!constants.strings.count)
        constants_add_arguments(&constants, callee);
    const char *message = constants_message(&constants);
    const bool may_be_composed =
        (!message || is_identifier(message)) &&
        (frame_roles(facts, callee) & (ROLE_REPORTER | ROLE_ASSERTION)) == ROLE_REPORTER;
    if (is_replayed(facts, caller))
        facts->replay->lacks_evidence |= may_be_composed || (constants.has_unread && !message);
    if (before && may_be_composed)
        message = message_composed_before(facts, &code, caller, before) ?: message;
    return (struct call_text){message, constants.names_source || constants.names_function};
}

unsigned callee_roles(const struct crash_facts *facts, const struct frame *callee)
{
    if (callee->location->function || is_replayed(facts, callee + 1))
        return frame_roles(facts, callee);
    AUTO_FUNCTION_CODE code = function_code_of(facts, callee + 1);
    return frame_roles(facts, callee) | (code.call ? roles_of_target(facts, code.call) : 0);
}

bool callee_never_returns(const struct crash_facts *facts, const struct frame *callee)
{
    if (is_replayed(facts, callee + 1))
        return replayed_call(facts, callee + 1)->callee_never_returns;
    AUTO_FUNCTION_CODE code = function_code_of(facts, callee + 1);
    if (!code.call)
        return false;
    const struct instruction call = resolve_call(facts, code.call);
    return call.target && has_no_way_back(facts, callee->info->module, entry_of(callee, &call));
}

/* Where the call lies in the caller's function: its line, or without lines its address. 0 if it
 * lies in another function, which was inlined beside it. */
static uint64_t position_of(const struct crash_facts *facts, const struct frame *caller,
                            uint64_t return_address)
{
    if (!caller->location->file || !caller->function->scope_count)
        return return_address;
    const struct pc_info *info = pc_info_at(facts->program, return_address, true);
    for (size_t i = 0; i < info->level_count; i++)
        if (info->levels[i].scope_count &&
            info->levels[i].scopes[0].origin == caller->function->scopes[0].origin)
            return info->levels[i].location.line;
    return 0;
}

/* Where the calls of the same callee return, the caller's own among them. Ends in 0. */
static const uint64_t *like_calls(const struct crash_facts *facts, const struct function_code *code)
{
    u64_array like = {0};
    array_each (call, &code->instructions)
        if (code->call && call->target && call->target == code->call->target)
            array_push(&like, call->end);
    array_push(&like, 0);
    const uint64_t *copy =
        arena_copy(&facts->program->arena, like.items, like.count * sizeof *like.items);
    array_deinit(&like);
    return copy;
}

struct call_siblings call_siblings_of(const struct crash_facts *facts, const struct frame *caller)
{
    AUTO_FUNCTION_CODE code = function_code_of(facts, caller);
    const uint64_t *like = is_replayed(facts, caller) ? replayed_call(facts, caller)->like_calls
                                                      : like_calls(facts, &code);
    struct call_siblings siblings = {0};
    const uint64_t own = *like ? position_of(facts, caller, caller->pc) : 0;
    struct map seen = {0};
    for (; *like; like++) {
        const uint64_t position = position_of(facts, caller, *like);
        if (!position || position == own || map_get(&seen, position).number)
            continue;
        map_put_number(&seen, position, 1);
        siblings.count++;
        siblings.earlier += position < own;
    }
    map_deinit(&seen);
    return siblings;
}

static struct call_facts read_call(const struct crash_facts *facts, const struct frame *caller,
                                   const struct function_code *code)
{
    struct arena *arena = &facts->program->arena;
    string_array strings = {0};
    AUTO_CONSTANTS constants = {facts->process, caller->location, .all = &strings};
    add_loaded(&constants, code, code->call);
    const uint64_t target = code->call->target;
    const struct module *callee = process_module_at(facts->process, target);
    array_push(&strings, NULL);
    const struct call_facts call = {
        caller->pc,
        arena_copy(arena, strings.items, strings.count * sizeof *strings.items),
        like_calls(facts, code),
        frame_writes_output(facts, caller),
        callee && part_writes_output(facts, callee, target - callee->bias) ? target : 0,
        .callee_never_returns = caller->level && callee_never_returns(facts, caller - 1)};
    array_deinit(&strings);
    return call;
}

bool was_recorded_without_callee(const struct crash_facts *facts, const struct frame *frame)
{
    const struct call_facts *call = recorded_call(facts, frame->pc);
    return call && call->callee_left_no_frame;
}

struct recorded_calls record_calls(const struct crash_facts *facts,
                                   const struct frame *lacks_callee)
{
    /* Further out, a signature that needs the code stays provisional. */
    enum { MOST_CALLS = 8 };
    struct call_facts *calls = arena_allocate(&facts->program->arena, MOST_CALLS * sizeof *calls);
    size_t count = 0;
    const struct frame *frame = NULL;
    for (size_t i = 0; i < MOST_CALLS && (frame = next_own(facts, frame)); i++) {
        AUTO_FUNCTION_CODE code = function_code_of(facts, frame);
        const struct call_facts *kept = recorded_call(facts, frame->pc);
        if (code.call)
            calls[count++] = read_call(facts, frame, &code);
        else if (kept)
            calls[count++] = *kept;
        if ((code.call || kept) && lacks_callee && frame->pc == lacks_callee->pc)
            calls[count - 1].callee_left_no_frame = true;
    }
    return (struct recorded_calls){calls, count};
}
