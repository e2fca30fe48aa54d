/* Go's location lists name a spill slot until the function ends, whatever happens to the slot or to
 * the variable (processValue in cmd/compile/internal/ssa/debug.go). So each is checked against the
 * code. */
#include "cmd/engine/runtime/go/slots.h"

enum slot_flags {
    SLOT_IS_JUDGED = 1,
    SLOT_IS_HOME = 2, /* the variable is never anywhere else */
    SLOT_IS_CURRENT = 4,
    SLOT_IS_AS_PASSED = 8,
};

struct go_variable {
    struct frame_context *context;
    const struct machine_frame *frame;
    const struct go_code *code;
    struct span location;
};

static bool find_variable(struct frame_context *context, struct span location,
                          struct go_variable *out)
{
    const struct pc_info *info = context_pc_info(context);
    if (context->outside || info->record.language != DW_LANG_Go || !info->module)
        return false;
    *out = (struct go_variable){context, context_logical(context)->machine,
                                go_code_at(context->program, info->address + info->module->bias),
                                location};
    return out->code && out->code->module->table.function_data.size;
}

/* Without the collector's maps, nothing tells which of a frame's values are out of date. */
static bool cannot_be_checked(struct frame_context *context)
{
    const struct pc_info *info = context_pc_info(context);
    if (context->outside || info->record.language != DW_LANG_Go || !info->module)
        return false;
    const struct go_module *module = go_module_of(context->program, info->module);
    return module ? !module->table.function_data.size
                  : go_state_of(context->program)->has_unknown_layout;
}

static bool has_list(const struct go_variable *variable)
{
    return span_element(variable->location, 0, 1) == LOCATION_LIST;
}

static bool locate_at(const struct go_variable *variable, uint64_t pc, piece_array *out)
{
    const struct pc_info *info = context_pc_info(variable->context);
    const struct span expression =
        record_location_at(&info->record, variable->location, pc - info->module->bias);
    return expression.size && context_locate(variable->context, expression, out);
}

static bool names_slot_at(const struct go_variable *variable, uint64_t pc, uint64_t slot)
{
    piece_array pieces = {0};
    bool names = false;
    if (locate_at(variable, pc, &pieces))
        array_each (piece, &pieces)
            names |= piece->kind == PIECE_MEMORY && piece->number == slot;
    array_deinit(&pieces);
    return names;
}

/* An argument's slot is its own. A local slot is shared: a store that finds the variable there
 * already may be of something else. A slot that is never read again misses later assignments. */
static unsigned flags_of_use(const struct go_variable *variable, uint64_t slot,
                             const struct go_slot_use *use)
{
    const bool is_argument = slot >= variable->frame->cfa;
    const bool came_on_stack = names_slot_at(variable, variable->code->entry, slot);
    if (use->is_addressed ||
        (is_argument && !came_on_stack && !variable->code->function.spills_lazily))
        return SLOT_IS_HOME;
    if (use->may_be_unwritten ? !came_on_stack : !use->stores.count)
        return 0;
    bool is_as_passed = true;
    array_each (store, &use->stores) {
        const bool overwrites = names_slot_at(variable, store->address, slot);
        if (overwrites && !is_argument)
            return 0;
        is_as_passed &= store->is_on_entry && !overwrites;
    }
    const enum go_pointer pointer =
        go_pointer_at(variable->context->program, variable->frame, slot, false);
    const bool is_live = pointer == GO_NO_POINTER ? use->is_read_later : pointer == GO_LIVE_POINTER;
    return (is_live ? SLOT_IS_CURRENT : 0) | (is_as_passed ? SLOT_IS_AS_PASSED : 0);
}

static unsigned judge(const struct go_variable *variable, uint64_t slot)
{
    if (!has_list(variable))
        return SLOT_IS_HOME;
    struct program *program = variable->context->program;
    struct map *known = &go_state_of(program)->slots;
    const int64_t offset = (int64_t)(slot - variable->frame->cfa);
    const uint64_t key = hash_mix(hash_mix(hash_bytes(variable->location), variable->frame->pc),
                                  (uint64_t)offset << 1 | variable->frame->was_running);
    uint64_t flags = map_get(known, key).number;
    if (!flags) {
        struct go_slot_use use;
        if (go_slot_use(program, variable->code, offset, &use))
            flags = flags_of_use(variable, slot, &use);
        array_deinit(&use.stores);
        flags |= SLOT_IS_JUDGED;
        map_put_number(known, key, flags);
    }
    return (unsigned)flags;
}

static bool is_dangling(const struct go_variable *variable, uint64_t slot, bool is_pointer)
{
    return go_pointer_at(variable->context->program, variable->frame, slot, is_pointer) ==
               GO_DEAD_POINTER &&
           !go_pointer_is_safe(variable->context, slot);
}

static void add_memory(piece_array *pieces, uint64_t start, uint64_t end)
{
    if (start < end)
        array_push(pieces, (struct piece){PIECE_MEMORY, 8 * (end - start), .number = start});
}

/* Whether the type alone tells that there is a pointer at that offset. */
static bool has_pointer_at(const struct type *type, uint64_t offset, uint64_t word)
{
    type = type_strip(type);
    const char *name = type->name ?: "";
    if (strcmp(name, "runtime.iface") == 0 || strcmp(name, "runtime.eface") == 0)
        return offset == word;
    return !offset && (type->kind == TYPE_POINTER || (type->flags & TYPE_IS_GO_BUILT_IN));
}

/* Of a variable that lies whole in the frame. */
static void drop_dangling(const struct go_variable *variable, const struct type *type,
                          piece_array *pieces)
{
    const uint64_t size = type_size(type);
    const uint64_t word = variable->context->program->process.arch->word_size;
    const uint64_t start = pieces->items[0].number;
    const uint64_t checked = MIN(size, variable->context->program->max_value_size);
    uint64_t rest = start;
    pieces->count = 0;
    for (uint64_t at = start; at - start + word <= checked; at += word) {
        if (!is_dangling(variable, at, has_pointer_at(type, at - start, word)))
            continue;
        add_memory(pieces, rest, at);
        array_push(pieces, (struct piece){PIECE_MISSING, .bit_size = 8 * word});
        rest = at + word;
    }
    add_memory(pieces, rest, start + size);
}

/* The pieces are a variable's scalars, mostly without the padding between them. False if they do
 * not add up, as when Go 1.19 lists one twice. */
static bool add_padding(piece_array *pieces, uint64_t size, uint64_t word)
{
    piece_array padded = {0};
    uint64_t at = 0, widest = 8;
    array_each (piece, pieces) {
        const uint64_t bits = piece->bit_size ?: 8 * size;
        const uint64_t alignment = MIN(bits & -bits, 8 * word) ?: 8;
        const uint64_t gap = -at % alignment;
        if (gap)
            array_push(&padded, (struct piece){PIECE_MISSING, .bit_size = gap});
        array_push(&padded, *piece);
        at += gap + bits;
        widest = MAX(widest, alignment);
    }
    array_deinit(pieces);
    *pieces = padded;
    return at + -at % widest == 8 * size;
}

/* CanSSA in cmd/compile/internal/ssa/value.go. */
static bool stays_in_memory(const struct type *type, uint64_t word)
{
    return type_size(type) > 4 * word || type_strip(type)->kind == TYPE_ARRAY;
}

void go_check_location(struct frame_context *context, struct span location, const struct type *type,
                       piece_array *pieces)
{
    struct go_variable variable;
    if (cannot_be_checked(context))
        pieces->count = 0;
    if (!pieces->count || !find_variable(context, location, &variable))
        return;
    const struct piece first = pieces->items[0];
    const uint64_t word = context->program->process.arch->word_size;
    const bool is_whole = pieces->count == 1 && !first.bit_size;
    if (is_whole && first.kind == PIECE_MEMORY &&
        (stays_in_memory(type, word) || judge(&variable, first.number) & SLOT_IS_HOME)) {
        drop_dangling(&variable, type, pieces);
        return;
    }
    /* Where the compiler kept track of one field, it gives that as the place of the structure. */
    if (is_whole && type_is_aggregate(type)) {
        pieces->count = 0;
        return;
    }
    array_each (piece, pieces) {
        if (piece->kind != PIECE_MEMORY)
            continue;
        const unsigned flags = judge(&variable, piece->number);
        if (flags & SLOT_IS_HOME ? is_dangling(&variable, piece->number, false)
                                 : !(flags & SLOT_IS_CURRENT))
            piece->kind = PIECE_MISSING;
    }
    if (!add_padding(pieces, type_size(type), word))
        pieces->count = 0;
}

/* Only an argument of one piece: a string's contents might not be those that were passed. */
bool go_value_on_entry(struct frame_context *context, struct span location, uint64_t size,
                       unsigned __int128 *out)
{
    struct go_variable variable;
    piece_array pieces = {0};
    uint8_t bytes[sizeof(double)];
    const bool is_found =
        size <= sizeof bytes && find_variable(context, location, &variable) &&
        locate_at(&variable,
                  context_location_address(context) + context_pc_info(context)->module->bias,
                  &pieces) &&
        pieces.count == 1 && pieces.items[0].kind == PIECE_MEMORY;
    const uint64_t slot = is_found ? pieces.items[0].number : 0;
    array_deinit(&pieces);
    /* A live one is shown as it is. */
    if (!is_found ||
        (judge(&variable, slot) & (SLOT_IS_AS_PASSED | SLOT_IS_CURRENT)) != SLOT_IS_AS_PASSED ||
        !context_read(context, slot, bytes, size))
        return false;
    *out = span_element((struct span){bytes, size}, 0, (uint8_t)size);
    return true;
}
