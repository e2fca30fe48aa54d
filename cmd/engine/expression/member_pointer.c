/* Pointers to members. One to a field is its offset, or -1. One to a method is two words: its
 * address or its place in the virtual table, and how far `this` moves (Itanium C++ ABI, 2.3). */
#include "cmd/engine/expression/classes.h"
#include "cmd/engine/value/virtual_table.h"
#include "index/names/key.h"

const struct type *member_pointer_type(struct program *program, const struct type *owner,
                                       const struct type *target)
{
    const bool is_method = kind_of(target) == TYPE_FUNCTION;
    return type_make(program,
                     (struct type){is_method ? TYPE_METHOD_POINTER : TYPE_MEMBER_POINTER,
                                   .size = (uint64_t)program->process.arch->word_size << is_method,
                                   .target = target, .owner = owner});
}

/* The class that declares an inherited field. */
static const struct type *declaring_class(struct frame_context *context, const struct type *class,
                                          const char *name)
{
    struct value found;
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        const struct type *heir = class;
        array_each (member, type_members(heir)) {
            if (!member_is_base(member) && member->name && strcmp(member->name, name) == 0)
                return heir;
            if (member_is_base(member) &&
                value_find_member(context, (struct value){.type = member->type}, name, &found))
                class = member->type;
        }
        if (class == heir)
            break;
    }
    return class;
}

struct value member_pointer(const struct evaluator *evaluator, const struct type *owner,
                            const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    struct value member;
    owner = declaring_class(context, owner, name);
    if (!value_find_member(context, value_at(owner, 0), name, &member) || !member.in_memory)
        return failure(evaluator, "A pointer to a member cannot point at %s.", name);
    return make_number(evaluator, member_pointer_type(context->program, owner, member.type),
                       member.address);
}

static struct value encode_method(const struct evaluator *evaluator, const struct type *type,
                                  struct method_target target)
{
    const struct arch *arch = arch_of(evaluator);
    const bool marks_second = arch->marks_method_adjustment;
    const uint64_t first = target.function | (target.is_virtual && !marks_second);
    const uint64_t second =
        (uint64_t)target.adjustment << marks_second | (target.is_virtual && marks_second);
    return make_number(evaluator, type, (unsigned __int128)second << 8 * arch->word_size | first);
}

struct value method_pointer(const struct evaluator *evaluator, struct value method,
                            const char *name)
{
    const struct type *class = method.error ? NULL : class_of_method(method.type);
    if (!class)
        return address_of(evaluator, method);
    const struct type *type =
        member_pointer_type(evaluator->scope.context->program, type_strip(class), method.type);
    const uint64_t hash = name_part_hash(name_last_part(name));
    array_each (member, type_declarations(class))
        if (member->kind == MEMBER_METHOD && member->number >= 0 && member->name &&
            name_part_hash(span_of_string(member->name)) == hash &&
            is_same_type(member->type, method.type))
            return encode_method(
                evaluator, type,
                (struct method_target){(uint64_t)member->number * arch_of(evaluator)->word_size,
                                       .is_virtual = true});
    return method.in_memory
               ? encode_method(evaluator, type, (struct method_target){.function = method.address})
               : address_of(evaluator, method);
}

struct value cast_member_pointer(const struct evaluator *evaluator, const struct type *type,
                                 struct value pointer)
{
    const struct type *to = type_strip(type), *from = type_strip(pointer.type);
    struct value base;
    const bool is_downward = find_base(evaluator, value_at(to->owner, 0), from->owner, &base);
    if (!is_downward && !find_base(evaluator, value_at(from->owner, 0), to->owner, &base))
        base = value_at(to->owner, 0);
    if (base.error || !base.in_memory)
        return failure(evaluator, "Invalid cast.");
    const uint64_t shift = is_downward ? base.address : -base.address;
    if (to->kind == TYPE_MEMBER_POINTER) {
        const int64_t offset = sign_extend((uint64_t)value_bits(&pointer), pointer.bytes.size);
        return make_number(evaluator, type, (uint64_t)offset + (offset == -1 ? 0 : shift));
    }
    struct method_target target = method_target_of(arch_of(evaluator), pointer.bytes);
    target.adjustment = (int64_t)((uint64_t)target.adjustment + shift);
    return encode_method(evaluator, type, target);
}

static struct value method_pointed_to(const struct evaluator *evaluator, struct value object,
                                      struct value pointer)
{
    const struct type *type = type_strip(pointer.type);
    const struct type *function =
        type_as_method(evaluator->scope.context->program, type->target, type->owner);
    const struct type *word = make_word(evaluator, 0, false).type;
    const struct method_target target = method_target_of(arch_of(evaluator), pointer.bytes);
    if (evaluator->wants_only_type || (!target.is_virtual && target.function))
        return value_at(function, target.function);
    if (!target.is_virtual)
        return failure(evaluator, "Attempted dereference of null pointer-to-member.");
    struct value entry = operand(evaluator, value_part(object, word, (uint64_t)target.adjustment));
    if (!entry.error)
        entry = operand(evaluator, value_at(word, (uint64_t)value_bits(&entry) + target.function));
    return entry.error ? entry : value_at(function, (uint64_t)value_bits(&entry));
}

struct value member_pointed_to(const struct evaluator *evaluator, struct value object,
                               struct value pointer)
{
    object = object_of(evaluator, object);
    pointer = operand(evaluator, pointer);
    const struct type *type = type_strip(pointer.type);
    if (object.error || pointer.error)
        return object.error ? object : pointer;
    if (type->kind != TYPE_MEMBER_POINTER && type->kind != TYPE_METHOD_POINTER)
        return failure(evaluator,
                       "non-pointer-to-member value used in pointer-to-member construct");
    if (!find_base(evaluator, object, type->owner, &object))
        return failure(evaluator, "Invalid cast.");
    if (type->kind == TYPE_METHOD_POINTER)
        return method_pointed_to(evaluator, object, pointer);
    if (sign_extend((uint64_t)value_bits(&pointer), pointer.bytes.size) == -1)
        return failure(evaluator, "Attempted dereference of null pointer-to-member.");
    return value_part(object, type->target, (uint64_t)integer_of(&pointer));
}
