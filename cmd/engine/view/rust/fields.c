/* What Rust's printers share. */
#include <inttypes.h>

#include "cmd/engine/view/rust/rust.h"

static const struct member *first_with_size(const struct type *type)
{
    array_each (member, type_members(type))
        if (member->kind == MEMBER_FIELD && type_size(member->type))
            return member;
    return NULL;
}

struct value rust_unwrap(struct view *view, struct value wrapper)
{
    for (int depth = 0; depth < MAX_TYPE_DEPTH && !wrapper.error && type_is_aggregate(wrapper.type);
         depth++) {
        const struct member *inside = first_with_size(wrapper.type);
        if (!inside)
            break;
        wrapper = value_member(view->context, wrapper, inside);
    }
    return wrapper;
}

uint64_t rust_number(struct view *view, struct value object, const char *path)
{
    return view_number(view, rust_unwrap(view, view_member(view, object, path)));
}

uint64_t rust_number_or(struct view *view, struct value object, const char *path,
                        uint64_t otherwise)
{
    struct view trial = {.context = view->context};
    const uint64_t number = rust_number(&trial, object, path);
    return view_failed(&trial) ? otherwise : number;
}

const struct type *rust_field_type(const struct type *type, const char *name)
{
    array_each (member, type_members(type))
        if (member->name && strcmp(member->name, name) == 0)
            return type_strip(member->type);
    return &unknown_type;
}

void rust_heading(struct view *view, const char *name, uint64_t length)
{
    view_heading(view, "%s(size=%" PRIu64 ")", name, length);
    view->length = length;
}

struct value rust_make_slice(struct frame_context *context, const char *name, struct value first,
                             uint64_t length)
{
    struct program *program = context->program;
    const uint8_t size = program->process.arch->word_size;
    const struct type *word =
        type_make(program, (struct type){TYPE_INTEGER, .size = size, .name = "usize"});
    const struct member fields[] = {
        {MEMBER_FIELD, .name = "data_ptr", .type = type_pointer_to(program, first.type)},
        {MEMBER_FIELD, .name = "length", .type = word, .number = (int64_t)size * 8},
    };
    const struct type *type =
        type_make_with(program, (struct type){TYPE_STRUCTURE, .size = 2 * word->size, .name = name},
                       (struct members){fields, COUNT_OF(fields)});
    return value_of_number(
        context, type, (unsigned __int128)length << 8 * size | truncate_to(first.address, size));
}
