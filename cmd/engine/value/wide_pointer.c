#include "cmd/engine/value/wide_pointer.h"

#include "index/names/vtables.h"

static bool is_named(const struct member *member, const char *name)
{
    return member->kind == MEMBER_FIELD && member->name && strcmp(member->name, name) == 0;
}

static bool is_slice_name(const char *name)
{
    static const char *const openings[] = {"&[", "&mut [", "*const [", "*mut [",
                                           "alloc::boxed::Box<["};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (starts_with(name, openings[i]))
            return true;
    return false;
}

enum wide_kind wide_kind_of(const struct type *type)
{
    type = type_strip(type);
    const char *name = type->name ?: "";
    if (type->kind != TYPE_STRUCTURE ||
        (*name != '&' && *name != '*' && !starts_with(name, "alloc::boxed::Box<")))
        return NOT_WIDE;
    const struct member *fields = type_members(type)->items;
    if (type_members(type)->count != 2 || type_strip(fields[0].type)->kind != TYPE_POINTER)
        return NOT_WIDE;
    if (is_named(&fields[0], "pointer") && is_named(&fields[1], "vtable"))
        return WIDE_TRAIT_OBJECT;
    if (!is_named(&fields[0], "data_ptr") || !is_named(&fields[1], "length"))
        return NOT_WIDE;
    return is_slice_name(name) || !type_is_aggregate(type_strip(fields[0].type)->target)
               ? WIDE_SLICE
               : WIDE_ENDING_IN_SLICE;
}

static void vtables_destroy(void *pointer)
{
    vtable_array *vtables = pointer;
    array_deinit(vtables);
    free(vtables);
}

/* NULL if it was cancelled. */
static const vtable_array *vtables_of(struct program *program, struct index *index)
{
    vtable_array *vtables = map_get(&program->vtables.map, (uintptr_t)index).pointer;
    if (vtables)
        return vtables;
    vtables = allocate_zeroed(1, sizeof *vtables);
    index_list_vtables(index, vtables);
    if (program_is_cancelled(program)) {
        vtables_destroy(vtables);
        return NULL;
    }
    program->vtables.destroy = vtables_destroy;
    map_put_pointer(&program->vtables.map, (uintptr_t)index, vtables);
    return vtables;
}

/* Only its type counts. Tables with the same contents may be merged, and then tell no one type. */
static struct value concrete_type(struct frame_context *context, uint64_t address)
{
    struct program *program = context->program;
    struct module *module = process_module_at(&program->process, address);
    struct index *index = program_detailed_index(program, module);
    const vtable_array *vtables = index ? vtables_of(program, index) : NULL;
    const struct type *found = &unknown_type;
    for (size_t i = vtables ? array_count_up_to(vtables, address - module->bias) : 0;
         i && vtables->items[i - 1].address == address - module->bias; i--) {
        const struct type *type = type_from(type_source_of(program, module, index),
                                            index_vtable_type(index, &vtables->items[i - 1]));
        if (found != &unknown_type && found != type &&
            (!found->name || !type->name || strcmp(found->name, type->name) != 0))
            return value_error(context, "Several types share the trait object's virtual table.");
        found = type;
    }
    return found == &unknown_type
               ? value_error(context, "No debug information describes a virtual table at 0x%jx.",
                             (uintmax_t)address)
               : (struct value){.type = found};
}

static const struct member *last_field(const struct type *type)
{
    const struct members *members = type_members(type);
    return type_strip(type)->kind == TYPE_STRUCTURE && members->count &&
                   array_last(members)->kind == MEMBER_FIELD
               ? array_last(members)
               : NULL;
}

/* The structure, with another type for its last field. That moves up to its alignment. */
static const struct type *with_tail(struct program *program, const struct type *type,
                                    const struct type *tail, uint64_t alignment)
{
    ARRAY(struct member) fields = {0};
    array_each (field, type_members(type))
        array_push(&fields, *field);
    if (!fields.count)
        return &unknown_type;
    struct member *last = array_last(&fields);
    const uint64_t offset = ((uint64_t)last->number / 8 + alignment - 1) & -alignment;
    last->type = tail;
    last->number = (int64_t)(offset * 8);
    const uint64_t unit = MAX(MAX(type_alignment(program->process.arch, type), alignment), 1),
                   end = offset + MIN(type_size(tail), INT64_MAX);
    const struct type *whole = type_make_with(
        program,
        (struct type){TYPE_STRUCTURE, .size = (end + unit - 1) / unit * unit,
                      .name = type_strip(type)->name, .owner = type /* holds the fields' names */},
        (struct members){fields.items, fields.count});
    array_deinit(&fields);
    return whole;
}

static bool is_trait(const struct type *type)
{
    const char *name = type_strip(type)->name ?: "";
    return strncmp(name + (*name == '('), "dyn ", 4) == 0;
}

/* A virtual table opens with the destructor, the size and the alignment. */
static struct value trait_object(struct frame_context *context, struct value object,
                                 uint64_t vtable)
{
    struct process *process = &context->program->process;
    const struct value concrete = concrete_type(context, vtable);
    if (concrete.error || is_trait(object.type))
        return concrete.error ? concrete : value_at(concrete.type, object.address);
    const struct member *tail = last_field(object.type);
    uint64_t alignment;
    if (!tail || !is_trait(tail->type) ||
        !process_read_word(process, vtable + 2 * (uint64_t)process->arch->word_size, &alignment) ||
        __builtin_popcountll(alignment) != 1)
        return value_error(context, "The layout of the unsized structure is not known.");
    return value_at(with_tail(context->program, object.type, concrete.type, alignment),
                    object.address);
}

/* DWARF gives the slice the type of one element. So a last field that is a structure may be an
 * element, or may itself end in the slice; only a `[T]` in the name tells. */
static struct value ending_in_slice(struct frame_context *context, struct value object,
                                    uint64_t length)
{
    const struct member *tail = last_field(object.type);
    if (!tail || (last_field(tail->type) &&
                  !strstr(type_strip(object.type)->name ?: "",
                          arena_format(context->arena, "[%s]", tail->type->name ?: "?"))))
        return value_error(context, "The debug information does not say which part of the unsized "
                                    "structure has the length.");
    struct program *program = context->program;
    return value_at(with_tail(program, object.type, type_array_of(program, tail->type, length), 1),
                    object.address);
}

struct value wide_pointer_target(struct frame_context *context, struct value pointer)
{
    const struct member *fields = type_members(pointer.type)->items;
    const struct value object = value_dereference(context, value_member(context, pointer, fields)),
                       extra = value_fetch(context, value_member(context, pointer, fields + 1));
    if (object.error || extra.error)
        return object.error ? object : extra;
    if (!object.in_memory || !value_is_known(&extra))
        return value_not_known(&extra);
    const uint64_t number = (uint64_t)value_bits(&extra);
    switch (wide_kind_of(pointer.type)) {
    case WIDE_TRAIT_OBJECT:
        return trait_object(context, object, number);
    case WIDE_ENDING_IN_SLICE:
        return ending_in_slice(context, object, number);
    default:
        return value_at(type_array_of(context->program, object.type, number), object.address);
    }
}
