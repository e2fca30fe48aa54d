#include "cmd/engine/value/frame_context.h"

#include "cmd/engine/stack/suspended.h"
#include "cmd/engine/stack/tail_calls.h"
#include "core/process/linking.h"

enum { MOST_NESTED_QUESTIONS = 64, MOST_RECENT_ANSWERS = 8192 };

/* What a caller passed to a logical frame. */
struct entry_question {
    size_t logical;
    uint64_t number;
    enum argument_kind kind;
    bool wants_pointee;
};

/* A value on entry may be the caller's value on entry, and so on through a whole recursion. A
 * question that is nested too deeply is put off: it is answered first, and then the others again.
 */
struct entry_search {
    ARRAY(struct entry_question) put_off;
    int nesting;
    bool has_put_off;
};

static const unsigned __int128 unknown_answer;

struct frame_context context_in_module(const struct frame_context *context, struct module *module)
{
    struct pc_info *info = arena_new(context->arena, struct pc_info);
    info->module = module;
    return (struct frame_context){context->program, context->stack, .arena = context->arena,
                                  .outside = info};
}

/* Go's lists keep a spilled variable in its register until the call has returned, and only then
 * name the slot. The code after a call that never returns belongs to another path. */
uint64_t context_location_address(const struct frame_context *context)
{
    const struct pc_info *info = context_pc_info(context);
    if (context->outside || info->record.language != DW_LANG_Go || !context->logical ||
        context_logical(context)->machine->was_running)
        return info->address;
    const struct pc_info *callee = stack_logical_frame(context->stack, context->logical - 1)->info;
    const char *name =
        callee->level_count ? callee->levels[callee->level_count - 1].location.function : NULL;
    const bool returns =
        name &&
        !(starts_with(name, "runtime.") &&
          (strcasestr(name, "panic") || strstr(name, "throw") || strstr(name, "morestack")));
    return info->address + returns;
}

/* gcc names a vector register at a call only if it knows that the callee leaves it alone. */
static bool has_vectors(const struct frame_context *context)
{
    const struct pc_info *info = context_pc_info(context);
    return !context->logical ||
           (context->logical == 1 && !context_logical(context)->is_tail_call && info->has_call &&
            (info->record.flags & RECORD_ENDS_RANGES_AT_CALLS));
}

static bool read_vector(struct frame_context *context, uint64_t number, unsigned __int128 *out)
{
    const struct program *program = context->program;
    const struct arch *arch = program->process.arch;
    const bool is_double = arch->first_double && number >= arch->first_double;
    const uint64_t index = number - (is_double ? arch->first_double : arch->first_vector);
    const struct span vectors = context->stack->thread->vectors;
    context->lacks_register |= has_vectors(context) && !vectors.size;
    if (arch->first_double) {
        *out = span_element(vectors, index, is_double ? 8 : 4);
        return has_vectors(context) && vectors.size / 8 > index;
    }
    if (!has_vectors(context) || index >= vectors.size / 16)
        return false;
    *out = (unsigned __int128)span_element(vectors, index * 2 + 1, 8) << 64 |
           span_element(vectors, index * 2, 8);
    return true;
}

bool context_register(struct frame_context *context, uint64_t number, unsigned __int128 *out)
{
    if (context->outside)
        return false;
    const struct arch *arch = context->program->process.arch;
    const struct logical_frame *logical = context_logical(context);
    const struct machine_frame *frame = logical->machine;
    if (is_vector_length(arch, number)) {
        *out = frame->vector_granules;
        return *out != 0;
    }
    if (number >= arch->register_count)
        return read_vector(context, number, out);
    uint64_t usable = frame->known;
    if (logical->is_tail_call)
        usable &= arch->callee_saved;
    else if (!(logical->info->record.flags & RECORD_ENDS_RANGES_AT_CALLS))
        usable &= ~frame->inherited;
    *out = frame->registers[number];
    return usable & register_bit(number);
}

bool context_read(struct frame_context *context, uint64_t address, void *into, size_t size)
{
    context->failure = process_read(&context->program->process, address, into, size);
    if (context->blocks_read && context->failure == READ_OK)
        for (size_t done = 0; done < size; done += READ_BLOCK_SIZE)
            map_put_number(context->blocks_read, (address + done) / READ_BLOCK_SIZE, 1);
    context->failed_address = address;
    return context->failure == READ_OK;
}

static bool read_register(void *context, uint64_t number, unsigned __int128 *out)
{
    return context_register(context, number, out);
}

static bool read_memory(void *context, uint64_t address, void *into, size_t size)
{
    const struct span object = ((struct frame_context *)context)->object_bytes;
    if (size && span_slice(object, address, size).size == size) {
        memcpy(into, object.data + address, size);
        return true;
    }
    return context_read(context, address, into, size);
}

/* A tail call gave up its frame, which the callee has since reused. */
static bool call_frame_address(void *host, uint64_t *out)
{
    const struct frame_context *context = host;
    if (context->outside)
        return false;
    *out = context_logical(context)->machine->cfa;
    return *out && !context_logical(context)->is_tail_call;
}

bool context_frame_base(struct frame_context *context, uint64_t *out)
{
    const struct pc_info *info = context_pc_info(context);
    const struct span base =
        record_location_at(&info->record, info->record.frame_base, info->address);
    if (base.size == 1 && base.data[0] == DW_OP_call_frame_cfa)
        return call_frame_address(context, out);
    if (context->outside || context->in_frame_base || context_logical(context)->is_tail_call)
        return false;
    unsigned __int128 value = 0;
    context->in_frame_base = true;
    const bool computed = context_compute(context, base, NULL, &value);
    context->in_frame_base = false;
    *out = (uint64_t)value;
    return computed;
}

static bool frame_base(void *context, uint64_t *out)
{
    return context_frame_base(context, out);
}

static bool thread_local_address(void *host, uint64_t offset, uint64_t *out)
{
    const struct frame_context *context = host;
    return context->stack && context_pc_info(context)->module &&
           process_thread_local(&context->program->process, context->stack->thread,
                                context_pc_info(context)->module, offset, out);
}

/* The call site describes this very call only if it targets this function, and the function cannot
 * have been entered again by a jump. */
static bool was_called_by(struct frame_context *context, struct frame_context *caller)
{
    const struct pc_info *callee = context_pc_info(context), *info = context_pc_info(caller);
    unsigned __int128 target = call_target_of(context->program, info, callee);
    return (target || context_compute(caller, info->call.target_expression, NULL, &target)) &&
           target == callee->entry && !may_tail_call_itself(context->program, callee);
}

static void past_limit(void *host, const char *limit)
{
    struct frame_context *context = host;
    const struct module *module = context_pc_info(context)->module;
    diag_warn(context->program->target->diag,
              "%s: an expression passed the limit of %s; its value is shown as optimized out",
              module ? module->path : "the program", limit);
}

/* NULL if a question has been put off. The answer lasts until the next search begins. */
static const void *answer_in(struct entry_values *kept, struct frame_context *context,
                             struct entry_question question)
{
    struct call_stack *stack = context->stack;
    struct entry_search *search = context->search;
    struct frame_context caller = {context->program, stack, question.logical + 1, context->arena,
                                   .search = search};
    const struct logical_frame *calling = stack_logical_frame(stack, caller.logical);
    struct call_argument argument;
    if (!calling || !calling->info->has_call || calling->machine->found_by == FOUND_BY_SCAN ||
        !call_site_argument(&calling->info->call, question.kind, question.number, &argument))
        return &unknown_answer;

    const uint64_t key =
        hash_mix(hash_mix(0, question.logical),
                 question.number << 3 | question.kind << 1 | question.wants_pointee);
    const void *known = map_get(&stack->recent_values.answers, key).pointer
                            ?: map_get(&stack->lasting_values.answers, key).pointer;
    if (known || search->has_put_off)
        return known;
    if (search->nesting == MOST_NESTED_QUESTIONS) {
        array_push(&search->put_off, question);
        search->has_put_off = true;
        return NULL;
    }
    unsigned __int128 value;
    search->nesting++;
    const bool found =
        context_compute(&caller, question.wants_pointee ? argument.pointee : argument.value, NULL,
                        &value) &&
        was_called_by(context, &caller);
    search->nesting--;
    if (search->has_put_off)
        return NULL;
    known = found ? arena_copy(&kept->arena, &value, sizeof value) : &unknown_answer;
    map_put_pointer(&kept->answers, key, (void *)known);
    return known;
}

/* The answers to questions that were put off last, so that no later search has far to go. */
static const void *search_for(const struct frame_context *context, struct entry_question first)
{
    struct call_stack *stack = context->stack;
    struct entry_search search = {0};
    const void *known = NULL;
    while (!known && !program_is_cancelled(context->program)) {
        if (stack->recent_values.answers.count > MOST_RECENT_ANSWERS)
            entry_values_deinit(&stack->recent_values);
        context_logical(context); /* so that its part of the stack stays */
        const bool is_first = !search.put_off.count;
        const struct entry_question question = is_first ? first : *array_last(&search.put_off);
        struct frame_context callee = {context->program, stack, question.logical, context->arena,
                                       .search = &search};
        search.has_put_off = false;
        if (is_first)
            known = answer_in(&stack->recent_values, &callee, question);
        else if (answer_in(&stack->lasting_values, &callee, question))
            search.put_off.count--;
    }
    array_deinit(&search.put_off);
    return known;
}

static bool passed_value(struct frame_context *context, enum argument_kind kind, uint64_t number,
                         bool wants_pointee, unsigned __int128 *out)
{
    if (context->outside)
        return false;
    const struct entry_question question = {context->logical, number, kind, wants_pointee};
    const void *known = context->search
                            ? answer_in(&context->stack->recent_values, context, question)
                            : search_for(context, question);
    if (known)
        memcpy(out, known, sizeof *out);
    return known && known != &unknown_answer;
}

static bool entry_value(void *context, const struct operation *question, unsigned __int128 *out)
{
    const bool is_register = question->code == DW_OP_entry_value;
    return passed_value(context, is_register ? ARGUMENT_IN_REGISTER : ARGUMENT_FOR_PARAMETER,
                        question->number, question->offset, out);
}

/* A recursion asks the same of every frame, so the answer from a long list is kept. */
struct span context_choose_location(struct frame_context *context, const struct record *record,
                                    struct span location)
{
    enum { LONG_LIST = 1024 };
    struct choice {
        const uint8_t *list;
        uint64_t address;
        struct span expression;
    };
    const uint64_t address = context_location_address(context);
    if (location.size < LONG_LIST || record != &context_pc_info(context)->record)
        return record_location_at(record, location, address);
    struct program *program = context->program;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)location.data), address);
    const struct choice *known = map_get(&program->chosen_locations, key).pointer;
    if (known && known->list == location.data && known->address == address)
        return known->expression;
    const struct choice choice = {location.data, address,
                                  record_location_at(record, location, address)};
    map_put_pointer(&program->chosen_locations, key,
                    arena_copy(&program->arena, &choice, sizeof choice));
    return choice.expression;
}

bool context_value_on_entry(struct frame_context *context, struct span location, bool wants_pointee,
                            unsigned __int128 *out)
{
    const struct record *record = &context_pc_info(context)->record;
    struct cursor in = cursor_over(record_location_at(record, location, record->entry));
    const uint8_t code = cursor_u8(&in);
    const uint64_t number = code == DW_OP_fbreg ? (uint64_t)cursor_sleb(&in) : cursor_uleb(&in);
    return (code == DW_OP_regx || code == DW_OP_fbreg) && !cursor_left(&in) &&
           passed_value(context, code == DW_OP_regx ? ARGUMENT_IN_REGISTER : ARGUMENT_ON_STACK,
                        number, wants_pointee, out);
}

static struct expression_host host_of(struct frame_context *context)
{
    const struct module *module = context_pc_info(context)->module;
    return (struct expression_host){.context = context,
                                    .word_size = context->program->process.arch->word_size,
                                    .bias = module ? module->bias : 0,
                                    .object_address =
                                        context->has_object ? &context->object_address : NULL,
                                    .read_register = read_register,
                                    .read_memory = read_memory,
                                    .frame_base = frame_base,
                                    .call_frame_address = call_frame_address,
                                    .thread_local_address = thread_local_address,
                                    .entry_value = entry_value,
                                    .past_limit = past_limit};
}

/* Nearly every expression is short, and needs no allocation. */
struct unpacked {
    operation_array operations;
    struct operation few[24];
};

static bool unpack(struct span expression, struct unpacked *out)
{
    /* An operation takes at least a byte. */
    out->operations = expression.size <= COUNT_OF(out->few)
                          ? (operation_array){out->few, .capacity = COUNT_OF(out->few)}
                          : (operation_array){0};
    return expression_unpack(expression, &out->operations);
}

static void unpacked_deinit(struct unpacked *unpacked)
{
    if (unpacked->operations.items != unpacked->few)
        array_deinit(&unpacked->operations);
}

bool context_locate(struct frame_context *context, struct span expression, piece_array *out)
{
    const struct expression_host host = host_of(context);
    CLEANUP(unpacked_deinit) struct unpacked code;
    if (!unpack(expression, &code))
        return false;
    if (!context->outside)
        suspended_frame_rebase(context->stack, context->logical, &code.operations);
    return expression_locate(&code.operations, &host, out);
}

bool context_compute(struct frame_context *context, struct span expression, const uint64_t *initial,
                     unsigned __int128 *out)
{
    const struct expression_host host = host_of(context);
    CLEANUP(unpacked_deinit) struct unpacked code;
    return unpack(expression, &code) && expression_compute(&code.operations, &host, initial, out);
}
