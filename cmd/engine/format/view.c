/* A view, as gdb lays out what a pretty-printer gives it. */
#include <inttypes.h>

#include "cmd/engine/format/format.h"
#include "cmd/engine/view/view.h"

/* A key does not count as a level. */
static void format_key(struct formatter formatter, struct value key)
{
    struct format_options options = *formatter.options;
    options.max_depth += options.max_depth < UINT64_MAX;
    formatter.options = &options;
    buffer_byte(formatter.out, '[');
    format_part(&formatter, key);
    buffer_string(formatter.out, "] = ");
}

static void format_label(struct formatter *formatter, const struct view *view,
                         const struct view_child *child)
{
    if (view->kind == VIEW_MAP)
        format_key(*formatter, child->key);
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
                (is_part ? format_part : format_value)(formatter, child.value);
            allowed--;
        }
        is_cut = !allowed || formatter_is_full(formatter);
        has_child = !is_cut && view_next(view, &child);
    }
    if (is_cut || view->problem)
        separate(formatter, is_pretty, !is_cut && view->at);
    if (view->problem)
        buffer_format(formatter->out, "<invalid: %s>", view->problem);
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
static void format_inner(struct formatter formatter, struct value inner)
{
    if (formatter_is_too_deep(&formatter, formatter.inner_depth++))
        buffer_string(formatter.out, "...");
    else
        format_part(&formatter, inner);
}

/* In C++, gdb takes a last NUL for the terminator. */
static void format_text(struct formatter *formatter, const struct view *view)
{
    const struct type *unit = type_strip(view->inner.type);
    const uint64_t address = view->inner.address, length = view->length;
    __int128 last;
    const bool ends_in_nul =
        length && length <= (formatter->options->elements ?: UINT64_MAX) &&
        !formats_rust(formatter) && formatter->language != DW_LANG_Go &&
        value_number(formatter->context, value_at(unit, address + (length - 1) * unit->size),
                     &last) &&
        !last;
    format_string_at(formatter, address, length - ends_in_nul, unit);
}

bool format_view(struct formatter *formatter, struct value value, bool is_part)
{
    struct view view;
    if (formatter->options->raw)
        return false;
    if (!view_of(formatter->context, value, &view) &&
        (formatter->is_summary || !view_describing(formatter->context, value, &view)))
        return false;
    if (view.kind == VIEW_INVALID) {
        buffer_format(formatter->out, "<invalid %s: %s>", view.heading, view.problem);
        return true;
    }
    buffer_string(formatter->out, view.heading ?: "");
    if (view.kind == VIEW_STRING)
        format_text(formatter, &view);
    else if (view.kind == VIEW_VALUE || view.shows_inner)
        format_inner(*formatter, view.inner);
    buffer_string(formatter->out, view.trailer ?: "");
    format_container(formatter, &view, is_part);
    return true;
}
