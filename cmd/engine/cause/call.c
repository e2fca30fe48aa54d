#include "cmd/engine/cause/call.h"

#include "cmd/engine/cause/constants.h"
#include "core/arch/code.h"
#include "core/elf/demangle.h"

/* The instructions around a frame's pc, at the addresses of the process. */
struct listing {
    instruction_array instructions;
    const struct instruction *call; /* that returns to the frame's pc, or NULL */
    struct span code;
};

static void listing_deinit(struct listing *listing)
{
    array_deinit(&listing->instructions);
}

#define AUTO_LISTING CLEANUP(listing_deinit) struct listing

/* The part of a function that holds an address of the module's file. */
static struct listing listing_at(struct crash_analysis *analysis, const struct module *module,
                                 uint64_t address)
{
    struct listing listing = {0};
    struct cfi_row row;
    if (!module || !module->binary || !analysis->process->arch->loaded_address ||
        analysis->program->uses_libdw ||
        !cfi_row_at(cfi_of(&analysis->program->session->cfi, module->binary), address, &row))
        return listing;
    listing.code = span_slice(elf_bytes_at(module->binary->elf, row.function.start), 0,
                              row.function.end - row.function.start);
    if (!code_list_instructions(analysis->process->arch, listing.code,
                                row.function.start + module->bias, &listing.instructions))
        listing.instructions.count = 0;
    return listing;
}

static struct listing listing_of(struct crash_analysis *analysis, const struct frame *frame)
{
    struct listing listing = listing_at(analysis, frame->info->module, frame->info->address);
    const size_t below = array_count_up_to(&listing.instructions, frame->pc - 1);
    if (below && listing.instructions.items &&
        listing.instructions.items[below - 1].end == frame->pc && !frame->machine->was_running)
        listing.call = &listing.instructions.items[below - 1];
    return listing;
}

static bool is_replayed(const struct crash_analysis *analysis, const struct frame *frame)
{
    const struct module *module = frame->info->module;
    return analysis->stored && (!module || !module->binary || module->binary->elf->is_debug_only);
}

/* For a frame that is replayed without its code. */
static const struct call_facts *stored_facts(struct crash_analysis *analysis,
                                             const struct frame *frame)
{
    static const char *const no_strings[] = {NULL};
    static const uint64_t no_calls[] = {0};
    static const struct call_facts none = {.strings = no_strings, .like_calls = no_calls};
    for (size_t i = 0; i < analysis->stored->call_count; i++)
        if (analysis->stored->calls[i].pc == frame->pc)
            return &analysis->stored->calls[i];
    analysis->lacks_evidence |= !frame->machine->was_running;
    return &none;
}

/* By its symbol alone, since a record of the function could cost a read of its DWARF. */
static unsigned roles_of_target(struct crash_analysis *analysis, const struct instruction *call)
{
    const struct module *module = process_module_at(analysis->process, call->target);
    struct symbol symbol;
    if (!module || !module->binary)
        return 0;
    const uint64_t address = call->target - module->bias;
    if (!binary_plt_stub(module->binary, address, &symbol) &&
        !(symbols_at(binary_symbols(module->binary), address, &symbol) &&
          symbol.address == address))
        return 0;
    AUTO_BUFFER name = {0};
    append_symbol_name(symbol.name, &name);
    return roles_of(analysis, (struct frame_names){.function = buffer_text(&name)});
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

/* gcc moves a call of abort out of its function, into a part with the symbol NAME.cold. */
static uint64_t hot_part_of(const struct pc_info *info)
{
    struct symbols *symbols = binary_symbols(info->module->binary);
    struct symbol symbol;
    if (info->has_record && info->levels[0].location.has_debug_information)
        return info->record.entry;
    const char *suffix =
        symbols_at(symbols, info->address, &symbol) ? strstr(symbol.name, ".cold") : NULL;
    if (!suffix)
        return 0;
    AUTO_FREE char *name = string_format("%.*s", (int)(suffix - symbol.name), symbol.name);
    return symbols_named(symbols, name, &symbol) ? symbol.address : 0;
}

bool frame_writes_output(struct crash_analysis *analysis, const struct frame *frame)
{
    const struct pc_info *info = frame->info;
    if (is_replayed(analysis, frame)) {
        /* Without symbols, only a call of a function led from its cold part to the rest. */
        bool writes = stored_facts(analysis, frame)->writes_output;
        for (size_t i = 0; i < analysis->stored->call_count; i++)
            writes |= info->entry && analysis->stored->calls[i].writing_callee == info->entry;
        analysis->lacks_evidence |= !writes;
        return writes;
    }
    return info->module && info->module->binary &&
           (part_writes_output(analysis, info->module, info->address) ||
            part_writes_output(analysis, info->module, hot_part_of(info)));
}

/* Adds what the code loads between the call before and `call`. Returns the call before, if control
 * can only have come from there. */
static const struct instruction *add_loaded(struct constants *constants,
                                            const struct listing *listing,
                                            const struct instruction *call)
{
    const struct instruction *first = call;
    while (!first->starts_block && !first[-1].is_call)
        first--;
    const uint64_t offset = first->address - listing->instructions.items[0].address;
    for (const struct instruction *at = first; at < call; at++)
        constants_add(constants, constants->process->arch->loaded_address(
                                     span_slice(listing->code, offset, at->end - first->address),
                                     at->address - first->address, first->address));
    return first->starts_block ? NULL : first - 1;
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
        caller->pc, arena_copy(arena, strings.items, strings.count * sizeof *strings.items),
        like_calls(analysis, listing), frame_writes_output(analysis, caller),
        callee && part_writes_output(analysis, callee, target - callee->bias) ? target : 0};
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
        if (listing.call)
            calls[basis->call_count++] = facts_of(analysis, frame, &listing);
    }
}
