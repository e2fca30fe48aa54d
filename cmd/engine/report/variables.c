/* A frame's arguments and locals, as text. */
#include "cmd/engine/value/value.h"
#include "core/base/text.h"

/* gdb counts the indentation of locals against its limit on depth. */
enum { LOCALS_DEPTH = 4 };

typedef ARRAY(struct shown_variable) shown_array;

static const char *keep_text(struct printer *printer)
{
    const char *text =
        arena_printable(&printer->view->reporter->report->arena, buffer_span(printer->out));
    printer->out->size = 0;
    return text;
}

static const char *name_of(struct reporter *reporter, const struct variable *variable)
{
    char *name = map_get(&reporter->shown_names, (uintptr_t)variable->name).pointer;
    if (!name) {
        name = arena_printable_string(&reporter->report->arena, variable->name);
        map_put_pointer(&reporter->shown_names, (uintptr_t)variable->name, name);
    }
    return name;
}

/* gdb has no value on entry for a reference unless it also has the one referred to. */
static void add_entry_reference(struct printer *printer, const struct variable *variable,
                                const struct value *now, struct shown_variable *out)
{
    struct viewpoint *view = printer->view;
    const struct type target = type_get(viewpoint_pool(view), now->type.target);
    unsigned __int128 address, number;
    if (type_is_aggregate(&target) || target.kind == TYPE_REFERENCE || !target.size ||
        target.size > sizeof number ||
        !viewpoint_value_on_entry(view, variable->location, false, &address) ||
        !viewpoint_value_on_entry(view, variable->location, true, &number))
        return;
    AUTO_CONTENTS referent = {0};
    contents_of_number(number, target, &referent);
    buffer_format(printer->out, "@0x%jx: ", (uintmax_t)address);
    print_value(printer, &referent.value);
    const char *text = keep_text(printer);
    out->entry_value = strcmp(text, out->value) == 0 ? out->value : text;
}

static void add_entry_value(struct printer *printer, const struct variable *variable,
                            const struct value *now, struct shown_variable *out)
{
    unsigned __int128 number;
    if (!now->type.size || now->type.size > sizeof number ||
        !viewpoint_value_on_entry(printer->view, variable->location, false, &number))
        return;
    AUTO_CONTENTS entry = {0};
    contents_of_number(number, now->type, &entry);
    if (value_is_known(now) && span_equal(now->bytes, entry.value.bytes)) {
        out->entry_value = out->value;
        return;
    }
    print_value(printer, &entry.value);
    out->entry_value = keep_text(printer);
}

static struct shown_variable show(struct printer *printer, const struct variable *variable)
{
    struct viewpoint *view = printer->view;
    struct shown_variable shown = {name_of(view->reporter, variable), .value = "..."};
    if (variable->is_parameter && view->reporter->options->arguments == ARGUMENTS_NAMES)
        return shown;
    const struct type type = type_get(viewpoint_pool(view), variable->type);
    AUTO_CONTENTS contents = {0};
    view->lacks_register = false;
    const enum fetch_status status = fetch_located(view, variable->location, type, &contents);
    if (status == FETCH_OK) {
        print_value(printer, &contents.value);
    } else if (printer->is_summary && type_is_aggregate(&type)) {
        return shown;
    } else {
        buffer_format(printer->out,
                      variable->is_parameter ? "<error reading variable: "
                                             : "<error reading variable %s (",
                      variable->name);
        print_failure(printer, status, size_of_type(view, &type));
        buffer_string(printer->out, variable->is_parameter ? ">" : ")>");
    }
    shown.value = keep_text(printer);
    if (status == FETCH_OK && variable->is_parameter && type.kind == TYPE_REFERENCE)
        add_entry_reference(printer, variable, &contents.value, &shown);
    else if (status == FETCH_OK && variable->is_parameter)
        add_entry_value(printer, variable, &contents.value, &shown);
    return shown;
}

static void add_scope(struct printer *printer, const struct scope *scope, bool parameters,
                      shown_array *out)
{
    const struct record *record = &viewpoint_site(printer->view)->record;
    struct cursor in = cursor_over(scope->variables);
    for (struct variable variable; cursor_left(&in) && scope_next_variable(record, &in, &variable);)
        if (variable.is_parameter == parameters)
            array_push(out, show(printer, &variable));
}

void add_variables(struct reporter *reporter, size_t activation, const struct level *level,
                   struct frame *out)
{
    const struct report_options *options = reporter->options;
    struct viewpoint view = {reporter, .activation = activation};
    AUTO_BUFFER text = {0};
    struct printer printer = {&view, &text, options->arguments != ARGUMENTS_ALL,
                              .is_rust = viewpoint_site(&view)->record.language == DW_LANG_Rust};
    shown_array shown = {0};
    if (options->arguments)
        add_scope(&printer, &level->scopes[0], true, &shown);
    out->argument_count = (uint32_t)shown.count;
    printer.is_summary = false;
    printer.depth = LOCALS_DEPTH;
    for (size_t i = level->scope_count; options->locals && i--;)
        add_scope(&printer, &level->scopes[i], false, &shown);
    out->local_count = (uint32_t)shown.count - out->argument_count;
    if (shown.count)
        out->variables =
            arena_copy(&reporter->report->arena, shown.items, shown.count * sizeof *shown.items);
    array_deinit(&shown);
}
