#include "cmd/engine/cause/call.h"

#include "cmd/engine/cause/listing.h"

static bool is_replayed(const struct crash_analysis *analysis, const struct frame *frame)
{
    const struct module *module = frame->info->module;
    return module && module->binary ? module->binary->elf->is_debug_only : analysis->stored != NULL;
}

static const struct signature_basis *recorded(const struct crash_analysis *analysis)
{
    return analysis->stored ?: &analysis->kept;
}

static const struct call_facts *recorded_call(const struct crash_analysis *analysis, uint64_t pc)
{
    const struct signature_basis *basis = recorded(analysis);
    for (size_t i = 0; i < basis->call_count; i++)
        if (basis->calls[i].pc == pc)
            return &basis->calls[i];
    return NULL;
}

/* For a frame that is replayed without its code. */
static const struct call_facts *stored_facts(struct crash_analysis *analysis,
                                             const struct frame *frame)
{
    static const char *const no_strings[] = {NULL};
    static const uint64_t no_calls[] = {0};
    static const struct call_facts none = {.strings = no_strings, .like_calls = no_calls};
    const struct call_facts *facts = recorded_call(analysis, frame->pc);
    analysis->lacks_evidence |= !facts && !frame->machine->was_running;
    return facts ?: &none;
}

static bool part_writes_output(struct crash_analysis *analysis, const struct module *module,
                               uint64_t address)
{
    AUTO_LISTING listing = listing_at(analysis, module, address);
    array_each (call, &listing.instructions)
        if (call->target && (roles_of_target(analysis, call) & ROLE_OUTPUT))
            return true;
    return false;
}

bool frame_writes_output(struct crash_analysis *analysis, const struct frame *frame)
{
    const struct pc_info *info = frame->info;
    if (is_replayed(analysis, frame)) {
        /* Without symbols, only a call of a function led from its cold part to the rest. */
        bool writes = stored_facts(analysis, frame)->writes_output;
        for (size_t i = 0; i < recorded(analysis)->call_count; i++)
            writes |= info->entry && recorded(analysis)->calls[i].writing_callee == info->entry;
        analysis->lacks_evidence |= !writes;
        return writes;
    }
    return info->module && info->module->binary &&
           (part_writes_output(analysis, info->module, info->address) ||
            part_writes_output(analysis, info->module, hot_part_of(info)));
}

/* As in `errmsg("..."), errfinish(...)`, or a stream that its destructor ends. A call that does not
 * return may precede code that only a jump from afar leads to, so the search stops at any such. */
static const char *message_composed_before(struct crash_analysis *analysis,
                                           const struct listing *listing,
                                           const struct frame *caller,
                                           const struct instruction *call)
{
    const char *message = NULL;
    while (call && call->target != listing->call->target) {
        const unsigned roles = roles_of_target(analysis, call);
        AUTO_CONSTANTS constants = {analysis->process, .caller = caller->location};
        call = add_loaded(&constants, listing, call);
        if (constants.names_source || (roles && !(roles & ROLE_OUTPUT)))
            break;
        if (roles & ROLE_OUTPUT)
            message = constants_message(&constants) ?: message;
    }
    return message;
}

struct call_text call_text_of(struct crash_analysis *analysis, const struct frame *callee)
{
    const struct frame *caller = callee + 1;
    AUTO_CONSTANTS constants = {analysis->process, .caller = caller->location};
    AUTO_LISTING listing = {0};
    const struct instruction *before = NULL;
    if (callee->kind != FRAME_INLINE && is_replayed(analysis, caller)) {
        for (const char *const *text = stored_facts(analysis, caller)->strings; *text; text++)
            constants_add_string(&constants, *text);
    } else if (callee->kind != FRAME_INLINE) {
        listing = listing_of(analysis, caller);
        before = listing.call ? add_loaded(&constants, &listing, listing.call) : NULL;
    }
    if (!constants.strings.count)
        constants_add_arguments(&constants, callee);
    const char *message = constants_message(&constants);
    const bool may_be_composed =
        (!message || is_identifier(message)) &&
        (frame_roles(analysis, callee) & (ROLE_REPORTER | ROLE_ASSERTION)) == ROLE_REPORTER;
    if (is_replayed(analysis, caller))
        analysis->lacks_evidence |= may_be_composed || (constants.has_unread && !message);
    if (before && may_be_composed)
        message = message_composed_before(analysis, &listing, caller, before) ?: message;
    return (struct call_text){message, constants.names_source || constants.names_function};
}

unsigned callee_roles(struct crash_analysis *analysis, const struct frame *callee)
{
    if (callee->location->function || is_replayed(analysis, callee + 1))
        return frame_roles(analysis, callee);
    AUTO_LISTING listing = listing_of(analysis, callee + 1);
    return frame_roles(analysis, callee) |
           (listing.call ? roles_of_target(analysis, listing.call) : 0);
}

bool callee_never_returns(struct crash_analysis *analysis, const struct frame *callee)
{
    if (is_replayed(analysis, callee + 1))
        return stored_facts(analysis, callee + 1)->callee_never_returns;
    AUTO_LISTING listing = listing_of(analysis, callee + 1);
    if (!listing.call)
        return false;
    const struct instruction call = resolve_call(analysis, listing.call);
    return call.target && has_no_way_back(analysis, callee->info->module, entry_of(callee, &call));
}

/* Where the call lies in the caller's function: its line, or without lines its address. 0 if it
 * lies in another function, which was inlined beside it. */
static uint64_t position_of(struct crash_analysis *analysis, const struct frame *caller,
                            uint64_t return_address)
{
    if (!caller->location->file || !caller->function->scope_count)
        return return_address;
    const struct pc_info *info = pc_info_at(analysis->program, return_address, true);
    for (size_t i = 0; i < info->level_count; i++)
        if (info->levels[i].scope_count &&
            info->levels[i].scopes[0].origin == caller->function->scopes[0].origin)
            return info->levels[i].location.line;
    return 0;
}

/* Where the calls of the same callee return, the caller's own among them. Ends in 0. */
static const uint64_t *like_calls(struct crash_analysis *analysis, const struct listing *listing)
{
    u64_array like = {0};
    array_each (call, &listing->instructions)
        if (listing->call && call->target && call->target == listing->call->target)
            array_push(&like, call->end);
    array_push(&like, 0);
    const uint64_t *copy =
        arena_copy(&analysis->program->arena, like.items, like.count * sizeof *like.items);
    array_deinit(&like);
    return copy;
}

struct call_siblings call_siblings_of(struct crash_analysis *analysis, const struct frame *caller)
{
    AUTO_LISTING listing = listing_of(analysis, caller);
    const uint64_t *like = is_replayed(analysis, caller)
                               ? stored_facts(analysis, caller)->like_calls
                               : like_calls(analysis, &listing);
    struct call_siblings siblings = {0};
    const uint64_t own = *like ? position_of(analysis, caller, caller->pc) : 0;
    struct map seen = {0};
    for (; *like; like++) {
        const uint64_t position = position_of(analysis, caller, *like);
        if (!position || position == own || map_get(&seen, position).number)
            continue;
        map_put_number(&seen, position, 1);
        siblings.count++;
        siblings.earlier += position < own;
    }
    map_deinit(&seen);
    return siblings;
}

static struct call_facts facts_of(struct crash_analysis *analysis, const struct frame *caller,
                                  const struct listing *listing)
{
    struct arena *arena = &analysis->program->arena;
    string_array strings = {0};
    AUTO_CONSTANTS constants = {analysis->process, caller->location, .all = &strings};
    add_loaded(&constants, listing, listing->call);
    const uint64_t target = listing->call->target;
    const struct module *callee = process_module_at(analysis->process, target);
    array_push(&strings, NULL);
    const struct call_facts facts = {
        caller->pc,
        arena_copy(arena, strings.items, strings.count * sizeof *strings.items),
        like_calls(analysis, listing),
        frame_writes_output(analysis, caller),
        callee && part_writes_output(analysis, callee, target - callee->bias) ? target : 0,
        caller->level && callee_never_returns(analysis, caller - 1)};
    array_deinit(&strings);
    return facts;
}

void record_calls(struct crash_analysis *analysis, struct signature_basis *basis)
{
    /* Further out, a signature that needs the code stays provisional. */
    enum { MOST_CALLS = 8 };
    struct call_facts *calls =
        arena_allocate(&analysis->program->arena, MOST_CALLS * sizeof *calls);
    basis->calls = calls;
    const struct frame *frame = NULL;
    for (size_t i = 0;
         i < MOST_CALLS && (frame = trail_next_own(analysis, &analysis->crashed, frame)); i++) {
        AUTO_LISTING listing = listing_of(analysis, frame);
        const struct call_facts *kept = recorded_call(analysis, frame->pc);
        if (listing.call)
            calls[basis->call_count++] = facts_of(analysis, frame, &listing);
        else if (kept)
            calls[basis->call_count++] = *kept;
    }
}
