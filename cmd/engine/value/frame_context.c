/* What an expression sees of one call: its registers, its frame, and what its caller passed. */
#include "cmd/engine/value/value.h"
#include "core/process/linking.h"

enum { MAX_ENTRY_VALUE_DEPTH = 64 };

static const struct activation *activation_of(const struct viewpoint *view)
{
    return &view->reporter->activations.items[view->activation];
}

/* gcc names a vector register at a call only if it knows that the callee leaves it alone. */
static bool has_vectors(const struct viewpoint *view)
{
    const struct site *site = viewpoint_site(view);
    return !view->activation ||
           (view->activation == 1 && !activation_of(view)->is_tail_call && site->has_call &&
            (site->record.flags & RECORD_ENDS_RANGES_AT_CALLS));
}

static bool read_vector(struct viewpoint *view, uint64_t number, unsigned __int128 *out)
{
    const struct reporter *reporter = view->reporter;
    const uint64_t index = number - reporter->process->arch->first_vector;
    const struct span vectors = reporter->thread->vectors;
    view->lacks_register |= has_vectors(view) && !vectors.size;
    if (!has_vectors(view) || index >= vectors.size / 16)
        return false;
    *out = (unsigned __int128)span_element(vectors, index * 2 + 1, 8) << 64 |
           span_element(vectors, index * 2, 8);
    return true;
}

bool viewpoint_register(struct viewpoint *view, uint64_t number, unsigned __int128 *out)
{
    const struct arch *arch = view->reporter->process->arch;
    const struct activation *activation = activation_of(view);
    const struct machine_frame *frame = activation->machine;
    if (number >= arch->register_count)
        return read_vector(view, number, out);
    uint64_t usable = frame->known;
    if (activation->is_tail_call)
        usable &= arch->callee_saved;
    else if (!(activation->site->record.flags & RECORD_ENDS_RANGES_AT_CALLS))
        usable &= ~frame->inherited;
    *out = frame->registers[number];
    return usable & register_bit(number);
}

bool viewpoint_read(struct viewpoint *view, uint64_t address, void *into, size_t size)
{
    view->failure = process_read(view->reporter->process, address, into, size);
    view->failed_address = address;
    return view->failure == READ_OK;
}

static bool read_register(void *view, uint64_t number, unsigned __int128 *out)
{
    return viewpoint_register(view, number, out);
}

static bool read_memory(void *view, uint64_t address, void *into, size_t size)
{
    return viewpoint_read(view, address, into, size);
}

/* A tail call gave up its frame, which the callee has since reused. */
static bool call_frame_address(void *view, uint64_t *out)
{
    *out = activation_of(view)->machine->cfa;
    return *out && !activation_of(view)->is_tail_call;
}

static bool frame_base(void *context, uint64_t *out)
{
    struct viewpoint *view = context;
    const struct site *site = viewpoint_site(view);
    const struct span base =
        record_location_at(&site->record, site->record.frame_base, site->address);
    if (base.size == 1 && base.data[0] == DW_OP_call_frame_cfa)
        return call_frame_address(view, out);
    if (view->in_frame_base || activation_of(view)->is_tail_call)
        return false;
    unsigned __int128 value = 0;
    view->in_frame_base = true;
    const bool computed = viewpoint_compute(view, base, NULL, &value);
    view->in_frame_base = false;
    *out = (uint64_t)value;
    return computed;
}

static bool thread_local_address(void *context, uint64_t offset, uint64_t *out)
{
    const struct viewpoint *view = context;
    return process_thread_local(view->reporter->process, view->reporter->thread,
                                viewpoint_site(view)->module, offset, out);
}

/* The call site describes this very call only if it targets this function, and the function cannot
 * have been entered again by a jump. */
static bool was_called_by(struct viewpoint *view, struct viewpoint *caller)
{
    const struct site *callee = viewpoint_site(view), *site = viewpoint_site(caller);
    unsigned __int128 target = site_call_target(view->reporter, site, callee);
    return (target || viewpoint_compute(caller, site->call.target_expression, NULL, &target)) &&
           target == callee->entry && !may_tail_call_itself(view->reporter, callee);
}

static void past_limit(void *context, const char *limit)
{
    struct viewpoint *view = context;
    diag_warn(view->reporter->process->target->diag,
              "%s: an expression passed the limit of %s; its value is shown as optimized out",
              viewpoint_site(view)->module->path, limit);
}

static bool passed_value(struct viewpoint *view, enum argument_kind kind, uint64_t number,
                         bool wants_pointee, unsigned __int128 *out)
{
    static const unsigned __int128 unknown;
    struct reporter *reporter = view->reporter;
    struct viewpoint caller = {reporter, .activation = view->activation + 1};
    struct call_argument argument;
    if (caller.activation >= reporter->activations.count || !viewpoint_site(&caller)->has_call ||
        activation_of(&caller)->machine->found_by == FOUND_BY_SCAN ||
        !call_site_argument(&viewpoint_site(&caller)->call, kind, number, &argument))
        return false;

    const uint64_t key =
        hash_mix(hash_mix(0, view->activation), number << 3 | kind << 1 | wants_pointee);
    const void *known = map_get(&reporter->entry_values, key).pointer;
    if (!known && reporter->entry_depth == MAX_ENTRY_VALUE_DEPTH) {
        past_limit(view, "64 callers' values on entry");
    } else if (!known) {
        reporter->entry_depth++;
        const bool found =
            viewpoint_compute(&caller, wants_pointee ? argument.pointee : argument.value, NULL,
                              out) &&
            was_called_by(view, &caller);
        reporter->entry_depth--;
        known = found ? arena_copy(&reporter->arena, out, sizeof *out) : &unknown;
        map_put_pointer(&reporter->entry_values, key, (void *)known);
    }
    if (known)
        memcpy(out, known, sizeof *out);
    return known && known != &unknown;
}

static bool entry_value(void *view, const struct operation *question, unsigned __int128 *out)
{
    const bool is_register = question->code == DW_OP_entry_value;
    return passed_value(view, is_register ? ARGUMENT_IN_REGISTER : ARGUMENT_FOR_PARAMETER,
                        question->number, question->offset, out);
}

bool viewpoint_value_on_entry(struct viewpoint *view, struct span location, bool wants_pointee,
                              unsigned __int128 *out)
{
    const struct record *record = &viewpoint_site(view)->record;
    struct cursor in = cursor_over(record_location_at(record, location, record->entry));
    const uint8_t code = cursor_u8(&in);
    const uint64_t number = code == DW_OP_fbreg ? (uint64_t)cursor_sleb(&in) : cursor_uleb(&in);
    return (code == DW_OP_regx || code == DW_OP_fbreg) && !cursor_left(&in) &&
           passed_value(view, code == DW_OP_regx ? ARGUMENT_IN_REGISTER : ARGUMENT_ON_STACK, number,
                        wants_pointee, out);
}

static struct expression_host host_of(struct viewpoint *view)
{
    return (struct expression_host){.context = view,
                                    .word_size = view->reporter->process->arch->word_size,
                                    .bias = viewpoint_site(view)->module->bias,
                                    .read_register = read_register,
                                    .read_memory = read_memory,
                                    .frame_base = frame_base,
                                    .call_frame_address = call_frame_address,
                                    .thread_local_address = thread_local_address,
                                    .entry_value = entry_value,
                                    .past_limit = past_limit};
}

bool viewpoint_locate(struct viewpoint *view, struct span expression, piece_array *out)
{
    const struct expression_host host = host_of(view);
    operation_array operations = {0};
    const bool found =
        expression_unpack(expression, &operations) && expression_locate(&operations, &host, out);
    array_deinit(&operations);
    return found;
}

bool viewpoint_compute(struct viewpoint *view, struct span expression, const uint64_t *initial,
                       unsigned __int128 *out)
{
    const struct expression_host host = host_of(view);
    operation_array operations = {0};
    const bool found = expression_unpack(expression, &operations) &&
                       expression_compute(&operations, &host, initial, out);
    array_deinit(&operations);
    return found;
}
