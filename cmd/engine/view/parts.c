/* Reading the parts of an object for a printer. */
#include "cmd/engine/value/spelling.h"
#include "cmd/engine/view/standard.h"
#include "core/base/text.h"

static const struct error unknown_layout = {ERROR_UNSUPPORTED,
                                            .message = "the layout is not known"};
static const struct value missing = {&unknown_type, .error = &unknown_layout};

bool view_check(struct view *view, bool holds, const char *problem)
{
    if (!holds && !view_failed(view))
        view->problem = problem;
    return !view_failed(view);
}

bool view_expect(struct view *view, bool holds)
{
    if (!holds && !view_failed(view))
        view->is_unknown = true;
    return !view_failed(view);
}

bool view_find(struct view *view, struct value object, const char *path, struct value *out)
{
    AUTO_BUFFER name = {0};
    for (; *path; path += *path == '.') {
        const size_t length = strcspn(path, ".");
        name.size = 0;
        buffer_append(&name, (struct span){(const uint8_t *)path, length});
        if (!value_find_member(view->context, object, buffer_text(&name), &object) || object.error)
            return false;
        path += length;
    }
    *out = object;
    return true;
}

struct value view_member(struct view *view, struct value object, const char *path)
{
    struct value member = missing;
    view_expect(view, view_find(view, object, path, &member));
    return member;
}

struct value view_base(struct view *view, struct value object, size_t index)
{
    const struct members *members = type_members(object.error ? &unknown_type : object.type);
    if (!view_expect(view, index < members->count && member_is_base(&members->items[index])))
        return missing;
    return value_member(view->context, object, &members->items[index]);
}

uint64_t view_number(struct view *view, struct value value)
{
    value = value_fetch(view->context, value);
    if (!view_check(view, !value.error, value.error ? value.error->message : NULL) ||
        !view_expect(view, !type_is_aggregate(value.type) && value_is_known(&value) &&
                               !value_is_synthetic(&value)))
        return 0;
    return (uint64_t)value_bits(&value);
}

uint64_t view_number_at(struct view *view, struct value object, const char *path)
{
    return view_number(view, view_member(view, object, path));
}

uint64_t view_word(struct view *view, uint64_t address)
{
    uint64_t word = 0;
    struct frame_context *context = view->context;
    if (view_failed(view))
        return 0;
    if (context_read(context, address, &word, context->program->process.arch->word_size))
        return le64toh(word);
    view->problem = value_unreadable(context).error->message;
    return 0;
}

uint64_t view_offset(struct view *view, const struct type *type, const char *path)
{
    return view_member(view, value_at(type, 0), path).address;
}

const struct type *view_target(struct view *view, struct value pointer)
{
    const struct type *type = pointer.error ? &unknown_type : type_strip(pointer.type);
    return view_expect(view, type->kind == TYPE_POINTER) ? type->target : &unknown_type;
}

static const struct member *argument_at(struct view *view, const struct type *type, size_t index,
                                        enum member_kind kind)
{
    const struct members *arguments = type_arguments(type ?: &unknown_type);
    return view_expect(view, index < arguments->count && arguments->items[index].kind == kind)
               ? &arguments->items[index]
               : NULL;
}

const struct type *view_type_argument(struct view *view, const struct type *type, size_t index)
{
    const struct member *argument = argument_at(view, type, index, MEMBER_TYPE_ARGUMENT);
    return argument ? argument->type : &unknown_type;
}

uint64_t view_value_argument(struct view *view, const struct type *type, size_t index)
{
    const struct member *argument = argument_at(view, type, index, MEMBER_VALUE_ARGUMENT);
    return argument ? (uint64_t)argument->number : 0;
}

const char *view_type_name(struct view *view, const struct type *type)
{
    AUTO_BUFFER name = {0};
    append_declaration(&(struct type_speller){.language = DW_LANG_C_plus_plus}, type, "", &name);
    AUTO_BUFFER plain = {0};
    for (const char *at = buffer_text(&name); *at;) {
        const char *rest = llvm_unqualified(at);
        buffer_append(&plain, (struct span){(const uint8_t *)at, rest ? strlen("std::") : 1});
        at = rest ?: at + 1;
    }
    return arena_printable(view->context->arena, buffer_span(&plain));
}
