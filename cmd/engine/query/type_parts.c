/* The structure of types, and types that are made from others. */
#include "cmd/engine/type_parts.h"

#include "cmd/engine/expression/classes.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/virtual_table.h"

static bool is_unicode(const struct type *type)
{
    if (type->kind != TYPE_CHARACTER || type->size == 1)
        return false;
    return type->number != 'L';
}

static bool is_dynamic(const struct type *type)
{
    type = type_strip(type);
    if (type->kind == TYPE_ARRAY)
        return !type_has_known_size(type);
    return type->storage.flags & STORAGE_HAS_VARIABLE_SIZE;
}

static const struct type *target_of(const struct type *type)
{
    if (type->kind == TYPE_COMPLEX && type->details)
        return complex_part_type(type->details->home, type);
    if (type->kind == TYPE_METHOD_POINTER && type->details)
        return type_as_method(type->details->home, type->target, type->owner);
    if (type->target != &unknown_type)
        return type->target;
    /* A pointer, a typedef or a function has a target even if nothing is known of that. */
    const bool needs_one = type->kind == TYPE_POINTER || type->kind == TYPE_TYPEDEF ||
                           type->kind == TYPE_REFERENCE || type->kind == TYPE_ARRAY ||
                           type->kind == TYPE_FUNCTION;
    return needs_one ? type->target : NULL;
}

struct type_facts type_describe(const struct type *type)
{
    uint32_t qualifiers = 0;
    for (; type->kind == TYPE_QUALIFIED; type = type->target)
        qualifiers |= type->flags;
    const uint64_t last = (uint64_t)type->dimension.lower + type->number - 1;
    return (struct type_facts){
        .kind = type->kind,
        .name = type->kind == TYPE_VOID ? type->name ?: "void" : type->name,
        .target = target_of(type),
        .is_const = qualifiers & TYPE_IS_CONST,
        .is_volatile = qualifiers & TYPE_IS_VOLATILE,
        .is_signed = is_signed(type),
        .is_rvalue = type->flags & TYPE_IS_RVALUE,
        .is_vector = type->flags & TYPE_IS_VECTOR,
        .is_decimal = type->flags & TYPE_IS_DECIMAL,
        .is_namespace = type->flags & TYPE_IS_NAMESPACE,
        .is_flags = type->flag_names != NULL,
        .is_method = type->kind == TYPE_FUNCTION && type->owner != &unknown_type,
        .is_unicode = is_unicode(type),
        .is_dynamic = is_dynamic(type),
        .has_bounds = type->kind == TYPE_ARRAY && !type->bound.size &&
                      !(type->flags & (TYPE_IS_INCOMPLETE | TYPE_HAS_LOST_BOUND)),
        .low = type->dimension.lower,
        .high = (int64_t)last,
    };
}

/* In C, each unit may give a name to a structure of its own. */
bool types_are_same(const struct type *a, const struct type *b)
{
    const struct type *first = type_strip(a), *second = type_strip(b);
    const bool are_complete = !((first->flags | second->flags) & TYPE_IS_INCOMPLETE);
    if (type_is_class(first) && are_complete && first->size != second->size)
        return false;
    return is_same_type(a, b);
}

bool type_module_address(struct program *program, const struct type *type, uint64_t *out)
{
    const struct module *module = NULL;
    while (!type->source && type->target != &unknown_type)
        type = type->target;
    until_sound (program)
        module = type_module(program, type);
    if (module)
        *out = module->range.start;
    return module;
}

bool type_measure(struct program *program, const struct type *type, uint64_t *size,
                  struct error *error)
{
    until_sound (program)
        *size = size_of(type);
    return question_succeeded(program, NULL, error);
}

bool type_measure_alignment(struct program *program, const struct type *type, uint64_t *alignment,
                            struct error *error)
{
    until_sound (program)
        *alignment = type_alignment(program->process.arch, type);
    return question_succeeded(program, NULL, error);
}

bool type_count_fields(struct program *program, const struct type *type, size_t *count,
                       struct error *error)
{
    until_sound (program)
        *count = type_members(type)->count;
    return question_succeeded(program, NULL, error);
}

static enum field_kind field_kind_of(enum member_kind kind)
{
    switch (kind) {
    case MEMBER_BASE:
    case MEMBER_VIRTUAL_BASE:
        return FIELD_BASE;
    case MEMBER_STATIC:
        return FIELD_STATIC;
    case MEMBER_ENUMERATOR:
        return FIELD_ENUMERATOR;
    case MEMBER_PARAMETER:
        return FIELD_PARAMETER;
    case MEMBER_VARIANT:
    case MEMBER_DEFAULT_VARIANT:
        return FIELD_VARIANT;
    default:
        return FIELD_DATA;
    }
}

struct field_facts type_field(const struct type *type, size_t index)
{
    const struct members *members = type_members(type);
    if (index >= members->count) /* the search for its definition has been cancelled since */
        return (struct field_facts){FIELD_DATA, .type = &unknown_type};
    const struct member *member = &members->items[index];
    struct field_facts field = {field_kind_of(member->kind), member->name, .type = member->type,
                                .is_artificial = (member->flags & MEMBER_IS_ARTIFICIAL) ||
                                                 member->kind == MEMBER_DISCRIMINANT};
    if (field.kind == FIELD_ENUMERATOR) {
        field.prefix = type_resolve(type)->prefix;
        field.type = NULL;
        field.number = member->number;
    } else if (field.kind == FIELD_PARAMETER || field.kind == FIELD_VARIANT) {
        field.has_offset = true;
    } else if (field.kind != FIELD_STATIC) {
        field.has_offset = member->kind != MEMBER_VIRTUAL_BASE && member->number != COMPUTED_OFFSET;
        field.bit_offset = field.has_offset ? (uint64_t)member->number : 0;
        field.bit_size = member->bit_size;
    }
    if (field.kind == FIELD_BASE)
        field.name = type_unqualified(member->type)->name;
    if (field.kind == FIELD_PARAMETER)
        field.name = NULL;
    return field;
}

const struct type *type_derive_pointer(struct program *program, const struct type *target)
{
    return type_pointer_to(program, target);
}

const struct type *type_derive_reference(struct program *program, const struct type *target)
{
    return kind_of(target) == TYPE_REFERENCE ? target : type_reference_to(program, target, false);
}

const struct type *type_derive_array(struct program *program, const struct type *element,
                                     int64_t low, uint64_t length, bool is_vector)
{
    return type_make(program,
                     (struct type){TYPE_ARRAY, is_vector ? TYPE_IS_VECTOR : 0, .number = length,
                                   .target = element, .dimension.lower = low});
}

const struct type *type_requalify(struct program *program, const struct type *type, bool is_const,
                                  bool is_volatile)
{
    return type_qualified(program, type_unqualified(type),
                          (is_const ? TYPE_IS_CONST : 0) | (is_volatile ? TYPE_IS_VOLATILE : 0));
}
