/* A view, as gdb lays out what a pretty-printer gives it. */
#include <inttypes.h>
#include <limits.h>

#include "cmd/engine/format/format.h"
#include "cmd/engine/view/view.h"

/* In C++, gdb takes a last NUL for the terminator. */
static void format_text(struct formatter *formatter, struct value first, uint64_t length)
{
    const struct type *unit = type_strip(first.type);
    __int128 last;
    const bool ends_in_nul =
        length && length < UINT64_MAX && length <= (formatter->options->elements ?: UINT64_MAX) &&
        !formats_rust(formatter) && formatter->language != DW_LANG_Go &&
        value_number(formatter->context, value_at(unit, first.address + (length - 1) * unit->size),
                     &last) &&
        !last;
    format_string_at(formatter, first.address, length - ends_in_nul, unit);
}

static void format_in_form(struct formatter *formatter, struct value value, struct view_form form,
                           bool is_part)
{
    static const struct type unit = {TYPE_CHARACTER, .size = 1, .name = "char"};
    if (form.is_string)
        format_text(formatter, value, form.length);
    else if (form.is_text && form.is_quoted)
        format_string(formatter, value.bytes, &unit);
    else if (form.is_text)
        buffer_format(formatter->out, "%.*s", (int)MIN(value.bytes.size, INT_MAX),
                      (const char *)value.bytes.data ?: "");
    else
        (is_part ? format_part : format_value)(formatter, value);
}

static void format_problem(struct formatter *formatter, const struct view *view)
{
    buffer_format(formatter->out, "<%s: %s>", view->is_users ? "error reading variable" : "invalid",
                  view->problem);
}

/* A key does not count as a level. */
static void format_key(struct formatter formatter, const struct view_child *child)
{
    struct format_options options = *formatter.options;
    options.max_depth += options.max_depth < UINT64_MAX;
    formatter.options = &options;
    buffer_byte(formatter.out, '[');
    format_in_form(&formatter, child->key, child->key_form, true);
    buffer_string(formatter.out, "] = ");
}

static void format_label(struct formatter *formatter, const struct view *view,
                         const struct view_child *child)
{
    if (view->kind == VIEW_MAP)
        format_key(*formatter, child);
    else if (view->kind == VIEW_FIELDS)
        buffer_format(formatter->out, "%s = ", child->label);
    else if (view->kind == VIEW_NUMBERED || formatter->options->array_indexes)
        buffer_format(formatter->out, "[%" PRIu64 "] = ", view->at - 1);
}

static void separate(const struct formatter *formatter, bool is_pretty, bool has_comma)
{
    buffer_string(formatter->out, !has_comma ? "" : is_pretty ? "," : ", ");
    if (is_pretty)
        format_new_line(formatter, formatter->depth);
}

/* As in gdb, a key counts as an element, and "..." follows the last one that the limit allows even
 * if there are no more. */
static void format_children(struct formatter *formatter, struct view *view, struct view_child child,
                            bool is_part)
{
    const struct format_options *options = formatter->options;
    const bool is_pretty = view->kind == VIEW_SEQUENCE ? options->pretty_arrays : options->pretty;
    uint64_t allowed = options->elements ?: UINT64_MAX;
    bool is_cut = false;
    formatter->depth++;
    for (bool has_child = !view->problem; has_child;) {
        separate(formatter, is_pretty, view->at > 1);
        format_label(formatter, view, &child);
        allowed -= view->kind == VIEW_MAP;
        if (allowed) {
            if (child.text)
                buffer_string(formatter->out, child.text);
            else
                format_in_form(formatter, child.value, child.form, is_part);
            allowed--;
        }
        is_cut = !allowed || formatter_is_full(formatter);
        has_child = !is_cut && view_next(view, &child);
    }
    if (is_cut || view->problem)
        separate(formatter, is_pretty, !is_cut && view->at);
    if (view->problem)
        format_problem(formatter, view);
    buffer_string(formatter->out, is_cut ? "..." : "");
    formatter->depth--;
    separate(formatter, is_pretty, false);
}

static void format_container(struct formatter *formatter, struct view *view, bool is_part)
{
    struct view_child first;
    if (!view_next(view, &first) && !view->problem)
        return;
    buffer_string(formatter->out, view->heading ? " = {" : "{");
    if (formatter->is_summary || formatter_is_full(formatter) ||
        formatter->depth >= formatter->options->max_depth ||
        formatter_is_too_deep(formatter, formatter->depth))
        buffer_string(formatter->out, "...");
    else
        format_children(formatter, view, first, is_part);
    buffer_byte(formatter->out, '}');
}

/* It is no level of depth, so a damaged iterator that leads to itself needs a limit of its own. */
static void format_inner(struct formatter formatter, const struct view *view)
{
    /* gdb shows no address in a value that a script gives for a heading. */
    struct format_options options = *formatter.options;
    options.hide_addresses |= view->is_users;
    formatter.options = &options;
    if (formatter_is_too_deep(&formatter, formatter.inner_depth++))
        buffer_string(formatter.out, "...");
    else
        format_in_form(&formatter, view->inner, view->inner_form, !view->is_users);
}

static void format_open_view(struct formatter *formatter, struct view *view, bool is_part)
{
    buffer_string(formatter->out, view->heading ?: "");
    if (view->kind == VIEW_STRING)
        format_text(formatter, view->inner, view->length);
    else if (view->kind == VIEW_VALUE || view->shows_inner)
        format_inner(*formatter, view);
    buffer_string(formatter->out, view->trailer ?: "");
    format_container(formatter, view, is_part);
}

static bool format_user_view(struct formatter *formatter, struct value value, bool is_part)
{
    struct view view;
    if (!user_view_open(formatter->context, formatter->options, value, &view))
        return false;
    if (view.problem)
        format_problem(formatter, &view);
    else
        format_open_view(formatter, &view, is_part);
    user_view_close(&view);
    return true;
}

/* A built-in printer follows a reference, and must not get ahead of the user's that way. Only
 * libstdc++'s do, as they do in gdb. */
static bool refers_to_user_view(const struct formatter *formatter, struct value value)
{
    const struct type *type = type_strip(value.type);
    return formatter->options->printers && type->kind == TYPE_REFERENCE &&
           !class_has_gnu_printer(type_strip(type->target)->name) &&
           user_has_view(formatter->context, formatter->options,
                         value_dereference(formatter->context, value));
}

bool format_view(struct formatter *formatter, struct value value, bool is_part)
{
    const struct format_options *options = formatter->options;
    if (options->raw)
        return false;
    if (options->printers && format_user_view(formatter, value, is_part))
        return true;
    struct view view;
    /* With a letter, a map or a channel of Go is the address that it holds. */
    if (options->no_builtin_views ||
        (has_letter(formatter) && type_strip(value.type)->kind == TYPE_POINTER))
        return false;
    if (!view_of(formatter->context, value, &view) &&
        (formatter->is_summary || !view_describing(formatter->context, value, &view)))
        return false;
    if (refers_to_user_view(formatter, value))
        return false;
    if (view.kind == VIEW_INVALID)
        buffer_format(formatter->out, "<invalid %s: %s>", view.heading, view.problem);
    else
        format_open_view(formatter, &view, is_part);
    return true;
}
