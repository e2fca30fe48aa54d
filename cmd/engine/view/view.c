/* From a class's name to its printer. */
#include "cmd/engine/view/glibc/locks.h"
#include "cmd/engine/view/go/go.h"
#include "core/base/brackets.h"

static printer_function *(*const libraries[])(const char *name) = {
    gnu_printer,
    rust_printer,
    llvm_printer,
};

printer_function *printer_find(const struct printer *table, const char *name)
{
    /* Nothing may follow the arguments: `vector<int>::iterator` is another class. */
    const size_t length = strcspn(name, "<");
    for (; table->name; table++)
        if (strncmp(table->name, name, length) == 0 && !table->name[length])
            return name[length + name_bracketed_length(name + length)] ? NULL : table->open;
    return NULL;
}

static printer_function *printer_for(const char *name)
{
    printer_function *open = NULL;
    for (size_t i = 0; name && !open && i < COUNT_OF(libraries); i++)
        open = libraries[i](name);
    return open;
}

bool class_has_gnu_printer(const char *name)
{
    return name && gnu_printer(name);
}

bool class_may_have_printer(const char *name)
{
    return printer_for(name);
}

/* With its typedefs. */
static const struct type *object_type(struct value value)
{
    return value.error ? &unknown_type : type_referent(value.type);
}

static bool open_view(struct frame_context *context, struct value value, printer_function *open,
                      const char *name, struct view *out)
{
    const bool is_reference = type_strip(value.type)->kind == TYPE_REFERENCE;
    value = value_fetch(context, is_reference ? value_dereference(context, value) : value);
    if (value.error || value_is_absent(&value))
        return false;
    if (!go_printer(value.type))
        value.type = type_resolve(value.type);
    *out = (struct view){VIEW_TEXT, .context = context, .length = UINT64_MAX,
                         .inner = {.type = &unknown_type}};
    open(out, value);
    if (out->problem) {
        *out = (struct view){VIEW_INVALID, .context = context, .problem = out->problem,
                             .inner = {.type = &unknown_type}};
        view_heading(out, "%.*s", (int)strcspn(name, *name == '&' ? "" : "<"), name);
    }
    return !out->is_unknown;
}

bool view_of(struct frame_context *context, struct value value, struct view *out)
{
    printer_function *built_in = value.error ? NULL : go_printer(value.type);
    if (built_in)
        return open_view(context, value, built_in, value.type->name, out);
    const struct type *type = type_strip(object_type(value));
    printer_function *open =
        type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION ? printer_for(type->name) : NULL;
    return open && open_view(context, value, open, type->name, out);
}

bool view_describing(struct frame_context *context, struct value value, struct view *out)
{
    const struct type *type = type_strip(object_type(value));
    const char *name = type->name;
    printer_function *open = NULL;
    if (type->kind == TYPE_UNION)
        open = glibc_printer(object_type(value), &name);
    else if (type->kind == TYPE_STRUCTURE && name)
        open = gnu_describing_printer(name);
    return open && open_view(context, value, open, name, out);
}

bool view_next(struct view *view, struct view_child *out)
{
    *out = (struct view_child){.key = {.type = &unknown_type}, .value = {.type = &unknown_type}};
    if (!view->next || view->at >= view->length || view_failed(view) ||
        program_is_cancelled(view->context->program))
        return false;
    const bool has_child = view->next(view, out);
    if (view->is_unknown)
        view->problem = "the layout of its elements is not known";
    if (!has_child || view->problem)
        return false;
    view->at++;
    return true;
}

bool view_seek(struct view *view, uint64_t index, struct view_child *out)
{
    if (view->is_indexed)
        view->at = index;
    while (view_next(view, out))
        if (view->at > index)
            return true;
    return false;
}
