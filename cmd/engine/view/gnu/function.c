/* std::function. It does not record what it holds, but its invoker is a member of a class that has
 * that type as an argument. The class is found from the code, because lambdas share their names. */
#include "cmd/engine/view/gnu/gnu.h"
#include "core/base/brackets.h"
#include "core/base/text.h"
#include "index/names/names.h"

/* F, from "std::_Function_handler<int (int), F>::_M_invoke(...)"; or NULL. */
static const char *held_name(struct view *view, uint64_t invoker)
{
    static const char handler[] = "std::_Function_handler<";
    const char *name = view_function_name(view, invoker);
    if (!name || !starts_with(name, handler))
        return NULL;
    name += strlen(handler);
    name += name_length_until(name, SIZE_MAX, ",");
    name += strspn(name, ", ");
    size_t length = name_length_until(name, SIZE_MAX, ">");
    length -= length && name[length - 1] == ' ';
    return length
               ? arena_printable(view->context->arena, (struct span){(const uint8_t *)name, length})
               : NULL;
}

/* NULL if the code has no DWARF. */
static const struct type *handler_class(struct program *program, uint64_t invoker)
{
    struct module *module = process_module_of_code(&program->process, invoker);
    struct index *index = program_detailed_index(program, module);
    const pool_id id = index ? names_class_of_function(index, invoker - module->bias) : 0;
    return id ? type_from(type_source_of(program, module, index), id) : NULL;
}

/* What is small and trivially copied lies in the object, and anything else on the heap. DWARF does
 * not tell which classes are, but mostly has the library's own verdict. */
static bool find_held(struct view *view, const struct type *handler, struct value storage,
                      struct value *out)
{
    const struct members *arguments = type_arguments(handler);
    if (arguments->count != 2 || arguments->items[1].kind != MEMBER_TYPE_ARGUMENT)
        return false;
    const struct type *type = arguments->items[1].type;
    bool is_local = type_size(type) <= type_size(storage.type);
    if (is_local && type_is_aggregate(type)) {
        struct value verdict;
        __int128 number;
        if (!view_find(view, value_at(handler, 0), "__stored_locally", &verdict) ||
            !value_number(view->context, verdict, &number))
            return false;
        is_local = number;
    }
    *out = is_local ? value_part(storage, type, 0)
                    : value_at(type, view_number_at(view, storage, "_M_unused._M_object"));
    return true;
}

void gnu_function(struct view *view, struct value object)
{
    if (!view_number_at(view, object, "_M_manager")) {
        view_heading(view, "std::function [no contained value]");
        return;
    }
    const uint64_t invoker = view_number_at(view, object, "_M_invoker");
    const struct value storage = view_member(view, object, "_M_functor");
    view_check(view, process_module_at(&view->context->program->process, invoker),
               "its code is in no module");
    const char *name = held_name(view, invoker);
    if (!view_expect(view, name))
        return;
    view_heading(view, "std::function containing %s", name);
    const struct type *handler = handler_class(view->context->program, invoker);
    struct value held;
    if (handler && find_held(view, handler, storage, &held))
        view_children(view, VIEW_FIELDS, &(struct view_child){"[contained value]", .value = held},
                      1);
}
