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
    if (!module || !module->binary ||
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
    if (callee->kind != FRAME_INLINE) {
        listing = listing_of(analysis, caller);
        before = listing.call ? add_loaded(&constants, &listing, listing.call) : NULL;
    }
    if (!constants.strings.count)
        constants_add_arguments(&constants, callee);
    const char *message = constants_message(&constants);
    if (before && (!message || is_identifier(message)) &&
        (frame_roles(analysis, callee) & (ROLE_REPORTER | ROLE_ASSERTION)) == ROLE_REPORTER)
        message = message_composed_before(analysis, &listing, caller, before) ?: message;
    return (struct call_text){message, constants.names_source || constants.names_function};
}

/* Where the call lies in the caller's function: its line, or without lines its address. 0 if it
 * lies in another function, which was inlined beside it. */
static uint64_t position_of(struct crash_analysis *analysis, const struct frame *caller,
                            const struct instruction *call)
{
    if (!caller->location->file)
        return call->end;
    const struct pc_info *info = pc_info_at(analysis->program, call->end, true);
    for (size_t i = 0; i < info->level_count; i++)
        if (info->levels[i].scope_count &&
            info->levels[i].scopes[0].origin == caller->function->scopes[0].origin)
            return info->levels[i].location.line;
    return 0;
}

struct call_siblings call_siblings_of(struct crash_analysis *analysis, const struct frame *caller)
{
    AUTO_LISTING listing = listing_of(analysis, caller);
    struct call_siblings siblings = {0};
    if (!listing.call || !listing.call->target)
        return siblings;
    const uint64_t own = position_of(analysis, caller, listing.call);
    struct map seen = {0};
    array_each (call, &listing.instructions) {
        const uint64_t position =
            call->target == listing.call->target ? position_of(analysis, caller, call) : 0;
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
    u64_array like = {0};
    AUTO_CONSTANTS constants = {analysis->process, caller->location, .all = &strings};
    add_loaded(&constants, listing, listing->call);
    array_each (call, &listing->instructions)
        if (call->target && call->target == listing->call->target)
            array_push(&like, call->end);
    array_push(&strings, NULL);
    array_push(&like, 0);
    const struct call_facts facts = {
        caller->pc, arena_copy(arena, strings.items, strings.count * sizeof *strings.items),
        arena_copy(arena, like.items, like.count * sizeof *like.items),
        frame_writes_output(analysis, caller)};
    array_deinit(&strings);
    array_deinit(&like);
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
