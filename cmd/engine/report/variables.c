/* A frame's arguments and locals, as text. */
#include "cmd/engine/format/format.h"
#include "cmd/engine/report/builder.h"
#include "cmd/engine/stack/context.h"
#include "cmd/engine/view/go/go.h"
#include "core/base/text.h"

/* gdb counts the indentation of locals against its limit on depth. */
enum { LOCALS_DEPTH = 4 };
/* Values are needed only until they are text. */
enum { MOST_KEPT_FOR_VALUES = 64 << 10 };

static const char *keep_text(struct report_builder *builder, struct formatter *formatter)
{
    AUTO_BUFFER lines = {0};
    const struct format_options *options = formatter->options;
    const bool has_lines = options->pretty || options->pretty_arrays || options->printers;
    if (has_lines)
        append_printable_lines(buffer_text(formatter->out), &lines);
    const char *text = has_lines
                           ? arena_string(&builder->report->arena, buffer_text(&lines))
                           : arena_printable(&builder->report->arena, buffer_span(formatter->out));
    formatter->out->size = 0;
    return text;
}

static const char *name_of(struct report_builder *builder, const struct local *variable)
{
    char *name = map_get(&builder->shown_names, (uintptr_t)variable->name).pointer;
    if (!name) {
        name = arena_printable_string(&builder->report->arena, variable->name);
        map_put_pointer(&builder->shown_names, (uintptr_t)variable->name, name);
    }
    return name;
}

/* gdb has no value on entry for a reference unless it also has the one referred to. */
static void add_entry_reference(struct report_builder *builder, struct formatter *formatter,
                                const struct local *variable, const struct value *now,
                                struct shown_variable *out)
{
    struct frame_context *context = formatter->context;
    const struct type *target = type_strip(type_strip(now->type)->target);
    unsigned __int128 address, number;
    if (type_is_aggregate(target) || target->kind == TYPE_REFERENCE ||
        target->kind == TYPE_FUNCTION || !target->size || target->size > sizeof number ||
        !context_value_on_entry(context, variable->location, false, &address) ||
        !context_value_on_entry(context, variable->location, true, &number))
        return;
    buffer_format(formatter->out, "@0x%jx: ", (uintmax_t)address);
    format_value(formatter, value_of_number(context, target, number));
    const char *text = keep_text(builder, formatter);
    out->entry_value = strcmp(text, out->value) == 0 ? out->value : text;
}

static void add_entry_value(struct report_builder *builder, struct formatter *formatter,
                            const struct local *variable, const struct value *now,
                            struct shown_variable *out)
{
    unsigned __int128 number;
    const uint64_t size = type_strip(now->type)->size;
    if (!size || size > sizeof number)
        return;
    bool is_known = context_value_on_entry(formatter->context, variable->location, false, &number);
    const struct language *language = formatter->context->program->runtimes.language;
    if (!is_known && !type_is_aggregate(now->type))
        is_known = language->value_on_entry(formatter->context, variable->location, size, &number);
    if (!is_known)
        return;
    const struct value entry = value_of_number(formatter->context, now->type, number);
    if (value_is_known(now) && span_equal(now->bytes, entry.bytes)) {
        out->entry_value = out->value;
        return;
    }
    /* A map or a channel that is no longer in use may have been freed. */
    struct format_options options = *formatter->options;
    options.no_builtin_views |= go_printer(now->type) != NULL;
    struct formatter plain = *formatter;
    plain.options = &options;
    format_value(&plain, entry);
    out->entry_value = keep_text(builder, formatter);
}

static struct shown_variable show(struct report_builder *builder, struct formatter *formatter,
                                  const struct local *variable)
{
    struct frame_context *context = formatter->context;
    struct shown_variable shown = {name_of(builder, variable), .value = "...",
                                   .type = variable->type};
    if (variable->is_parameter && builder->options->arguments == ARGUMENTS_NAMES)
        return shown;
    const struct value value =
        value_fetch(context, value_located(context, variable->location, variable->type));
    shown.is_elided = formatter->is_summary && type_is_aggregate(variable->type);
    shown.is_absent = !value.error && value_is_absent(&value);
    if (!value.error)
        format_value(formatter, value);
    else if (shown.is_elided)
        return shown;
    else if (variable->is_parameter)
        buffer_format(formatter->out, "<error reading variable: %s>", value.error->message);
    else
        buffer_format(formatter->out, "<error reading variable %s (%s)>", variable->name,
                      value.error->message);
    shown.value = keep_text(builder, formatter);
    if (!value.error && variable->is_parameter && type_strip(value.type)->kind == TYPE_REFERENCE)
        add_entry_reference(builder, formatter, variable, &value, &shown);
    else if (!value.error && variable->is_parameter)
        add_entry_value(builder, formatter, variable, &value, &shown);
    return shown;
}

static bool may_have_printer(const struct type *type)
{
    return type_is_aggregate(type) || type_strip(type)->kind == TYPE_REFERENCE ||
           type_strip(type)->kind == TYPE_POINTER;
}

static void add_raw(struct report_builder *builder, struct formatter formatter,
                    const struct local *variable, struct shown_variable *out)
{
    struct format_options options = *formatter.options;
    options.raw = true;
    formatter.options = &options;
    const struct shown_variable raw = show(builder, &formatter, variable);
    if (strcmp(raw.value, out->value) != 0)
        out->raw = arena_copy(&builder->report->arena, &raw, sizeof raw);
}

static void mark_as_later(struct report_builder *builder, struct shown_variable *shown)
{
    struct arena *arena = &builder->report->arena;
    const bool is_as_on_entry = shown->entry_value == shown->value;
    shown->value = arena_format(arena, "%s " LATER_MARK, shown->value);
    if (is_as_on_entry)
        shown->entry_value = shown->value;
    if (!shown->raw)
        return;
    struct shown_variable *raw = arena_copy(arena, shown->raw, sizeof *raw);
    mark_as_later(builder, raw);
    shown->raw = raw;
}

static void add_all(struct report_builder *builder, struct formatter formatter,
                    const local_array *variables, bool parameters)
{
    const struct report_options *options = builder->options;
    struct format_options format = options->format;
    format.raw = parameters ? options->raw_arguments : format.raw;
    format.no_builtin_views = options->no_printers;
    format.raw |= format.no_builtin_views && !format.printers;
    if (parameters && !options->lists_arguments)
        format.pretty = format.pretty_arrays = false;
    formatter.options = &format;
    /* A backtrace does not wait for a search of the whole program. */
    builder->program->leaves_declarations = formatter.is_summary && !format.printers;
    array_each (local, variables) {
        if (local->is_parameter != parameters)
            continue;
        const uint64_t later_reads = builder->program->target->later_reads;
        struct shown_variable shown = show(builder, &formatter, local);
        if (options->keeps_raw && !format.raw && (format.printers || may_have_printer(local->type)))
            add_raw(builder, formatter, local, &shown);
        if (builder->program->target->later_reads != later_reads)
            mark_as_later(builder, &shown);
        array_push(&builder->shown, shown);
    }
    builder->program->leaves_declarations = false;
}

static bool has_printer(const struct type *type)
{
    type = type->kind == TYPE_REFERENCE ? type->target : type;
    return (type->flags & TYPE_IS_GO_BUILT_IN) ||
           (type->kind == TYPE_STRUCTURE && class_may_have_printer(type->name));
}

static bool prints_arguments(const struct report_options *options)
{
    return options->arguments && options->arguments != ARGUMENTS_NAMES && !options->no_printers &&
           !options->raw_arguments;
}

/* Summaries are enough, unless a printer wants a parameter's members. */
static void list_parameters(struct report_builder *builder, const struct frame *frame)
{
    frame_parameters(frame, &builder->locals);
    if (prints_arguments(builder->options) && !use_whole_types(&builder->locals, has_printer))
        frame_whole_parameters(frame, &builder->locals);
}

void prefetch_for_printers(struct report_builder *builder, struct range threads)
{
    struct program *program = builder->program;
    const size_t depth = MIN(builder->options->frame_limit ?: SIZE_MAX, FIRST_PART_FRAMES);
    index_request_array requests = {0};
    struct map seen = {0};
    for (uint64_t i = threads.start; prints_arguments(builder->options) && i < threads.end; i++) {
        struct call_stack *stack = program_stack(program, i);
        struct frame frame;
        for (size_t level = 0; level < depth && stack_frame(stack, level, &frame); level++) {
            if (!frame.location->has_debug_information ||
                map_get(&seen, (uintptr_t)frame.function).number)
                continue;
            map_put_number(&seen, (uintptr_t)frame.function, 1);
            frame_parameters(&frame, &builder->locals);
            struct index *index = use_whole_types(&builder->locals, has_printer)
                                      ? NULL
                                      : program_detailed_index(program, frame.info->module);
            if (index)
                array_push(&requests, (struct index_request){frame.info->address, index});
        }
    }
    index_prefetch(&requests);
    array_deinit(&requests);
    map_deinit(&seen);
}

/* Many threads, and the frames of a recursion, are at the same few places. */
static const local_array *variables_of(struct report_builder *builder, const struct frame *frame)
{
    local_array *list = map_get(&builder->listed, (uintptr_t)frame->function).pointer;
    if (list)
        return list;
    local_array *found = &builder->locals;
    found->count = 0;
    if (needs_whole_types(builder->options))
        (builder->is_for_one_frame ? frame_locals_as_gdb : frame_locals)(frame, found);
    else if (builder->options->arguments)
        list_parameters(builder, frame);
    list = arena_new(&builder->lists, local_array);
    list->items = arena_copy(&builder->lists, found->items, found->count * sizeof *found->items);
    list->count = found->count;
    map_put_pointer(&builder->listed, (uintptr_t)frame->function, list);
    return list;
}

void add_variables(struct report_builder *builder, const struct frame *frame,
                   struct report_frame *out)
{
    const struct report_options *options = builder->options;
    if (options->format.printers)
        program_lend_types(builder->program);
    const local_array *variables = variables_of(builder, frame);
    if (!variables->count)
        return;
    if (builder->values.total > MOST_KEPT_FOR_VALUES)
        arena_deinit(&builder->values);
    struct frame_context context = context_of(frame, &builder->values);
    struct part_cache *parts = &builder->program->parts;
    if (options->format.printers) {
        context_logical(&context); /* so that the frame's part is the latest */
        parts->printed = parts->latest;
        options->format.printers->enter_frame(stack_thread_number(frame->stack), frame->level);
    }
    struct formatter formatter = {&context, &options->format, &builder->text,
                                  frame->info->record.language,
                                  .is_summary = options->arguments != ARGUMENTS_ALL};
    shown_array *shown = &builder->shown;
    shown->count = 0;
    if (options->arguments)
        add_all(builder, formatter, variables, true);
    out->argument_count = (uint32_t)shown->count;
    formatter.is_summary = false;
    formatter.depth = builder->is_for_one_frame ? 0 : LOCALS_DEPTH;
    if (options->locals)
        add_all(builder, formatter, variables, false);
    if (options->format.printers)
        options->format.printers->leave_frame();
    parts->printed = NULL;
    out->local_count = (uint32_t)shown->count - out->argument_count;
    if (shown->count)
        out->variables =
            arena_copy(&builder->report->arena, shown->items, shown->count * sizeof *shown->items);
}
