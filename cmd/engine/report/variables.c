/* A frame's arguments and locals, as text. */
#include "cmd/engine/report/builder.h"
#include "core/base/text.h"

/* gdb counts the indentation of locals against its limit on depth. */
enum { LOCALS_DEPTH = 4 };

typedef ARRAY(struct shown_variable) shown_array;

static const char *keep_text(struct report_builder *builder, struct formatter *formatter)
{
    const char *text = arena_printable(&builder->report->arena, buffer_span(formatter->out));
    formatter->out->size = 0;
    return text;
}

static const char *name_of(struct report_builder *builder, const struct variable *variable)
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
                                const struct variable *variable, const struct value *now,
                                struct shown_variable *out)
{
    struct frame_context *context = formatter->context;
    const struct type target = type_get(context_pool(context), now->type.target);
    unsigned __int128 address, number;
    if (type_is_aggregate(&target) || target.kind == TYPE_REFERENCE || !target.size ||
        target.size > sizeof number ||
        !context_value_on_entry(context, variable->location, false, &address) ||
        !context_value_on_entry(context, variable->location, true, &number))
        return;
    AUTO_CONTENTS referent = {0};
    contents_of_number(number, target, &referent);
    buffer_format(formatter->out, "@0x%jx: ", (uintmax_t)address);
    format_value(formatter, &referent.value);
    const char *text = keep_text(builder, formatter);
    out->entry_value = strcmp(text, out->value) == 0 ? out->value : text;
}

static void add_entry_value(struct report_builder *builder, struct formatter *formatter,
                            const struct variable *variable, const struct value *now,
                            struct shown_variable *out)
{
    unsigned __int128 number;
    if (!now->type.size || now->type.size > sizeof number ||
        !context_value_on_entry(formatter->context, variable->location, false, &number))
        return;
    AUTO_CONTENTS entry = {0};
    contents_of_number(number, now->type, &entry);
    if (value_is_known(now) && span_equal(now->bytes, entry.value.bytes)) {
        out->entry_value = out->value;
        return;
    }
    format_value(formatter, &entry.value);
    out->entry_value = keep_text(builder, formatter);
}

static struct shown_variable show(struct report_builder *builder, struct formatter *formatter,
                                  const struct variable *variable)
{
    struct frame_context *context = formatter->context;
    struct shown_variable shown = {name_of(builder, variable), .value = "..."};
    if (variable->is_parameter && builder->options->arguments == ARGUMENTS_NAMES)
        return shown;
    const struct type type = type_get(context_pool(context), variable->type);
    AUTO_CONTENTS contents = {0};
    context->lacks_register = false;
    const enum fetch_status status = fetch_located(context, variable->location, type, &contents);
    if (status == FETCH_OK) {
        format_value(formatter, &contents.value);
    } else if (formatter->is_summary && type_is_aggregate(&type)) {
        return shown;
    } else {
        buffer_format(formatter->out,
                      variable->is_parameter ? "<error reading variable: "
                                             : "<error reading variable %s (",
                      variable->name);
        format_failure(formatter, status, size_of_type(context, &type));
        buffer_string(formatter->out, variable->is_parameter ? ">" : ")>");
    }
    shown.value = keep_text(builder, formatter);
    if (status == FETCH_OK && variable->is_parameter && type.kind == TYPE_REFERENCE)
        add_entry_reference(builder, formatter, variable, &contents.value, &shown);
    else if (status == FETCH_OK && variable->is_parameter)
        add_entry_value(builder, formatter, variable, &contents.value, &shown);
    return shown;
}

static void add_scope(struct report_builder *builder, struct formatter *formatter,
                      const struct scope *scope, bool parameters, shown_array *out)
{
    const struct record *record = &context_pc_info(formatter->context)->record;
    struct cursor in = cursor_over(scope->variables);
    for (struct variable variable; cursor_left(&in) && scope_next_variable(record, &in, &variable);)
        if (variable.is_parameter == parameters)
            array_push(out, show(builder, formatter, &variable));
}

void add_variables(struct report_builder *builder, const struct frame *frame,
                   struct report_frame *out)
{
    const struct report_options *options = builder->options;
    struct frame_context context = context_of(frame);
    AUTO_BUFFER text = {0};
    struct formatter formatter = {
        &context, &options->format, &text, options->arguments != ARGUMENTS_ALL,
        .is_rust = context_pc_info(&context)->record.language == DW_LANG_Rust};
    shown_array shown = {0};
    if (options->arguments)
        add_scope(builder, &formatter, &frame->function->scopes[0], true, &shown);
    out->argument_count = (uint32_t)shown.count;
    formatter.is_summary = false;
    formatter.depth = LOCALS_DEPTH;
    for (size_t i = frame->function->scope_count; options->locals && i--;)
        add_scope(builder, &formatter, &frame->function->scopes[i], false, &shown);
    out->local_count = (uint32_t)shown.count - out->argument_count;
    if (shown.count)
        out->variables =
            arena_copy(&builder->report->arena, shown.items, shown.count * sizeof *shown.items);
    array_deinit(&shown);
}
