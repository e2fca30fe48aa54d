/* A frame's registers, with gdb's types. */
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/value/machine.h"
#include "core/arch/register_part.h"

static int find_slot(const struct arch *arch, const char *name)
{
    const int number = strcmp(name, "pc") == 0   ? arch->pc
                       : strcmp(name, "sp") == 0 ? arch->sp
                       : strcmp(name, "fp") == 0 ? arch->frame_pointer
                                                 : INT8_MIN;
    for (int slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number == number ||
            (*arch->slots[slot].name == *name && strcmp(arch->slots[slot].name, name) == 0) ||
            (arch->slots[slot].kind == SLOT_FLAGS && strcmp(name, "ps") == 0))
            return slot;
    return -1;
}

static int find_slot_or_part(const struct arch *arch, const char *name, struct register_part *part)
{
    const int slot = find_slot(arch, name);
    return slot < 0 && register_part_named(arch, name, part) ? find_slot(arch, part->whole) : slot;
}

static const struct type *sized_integer(const struct arch *arch, uint64_t size)
{
    return builtin_c_type(arch, size == 1   ? "int8_t"
                                : size == 2 ? "int16_t"
                                : size == 4 ? "int32_t"
                                            : "int64_t");
}

static const struct type *slot_type(struct program *program, const struct register_slot *slot)
{
    const struct arch *arch = program->process.arch;
    switch (slot->kind) {
    case SLOT_DATA_POINTER:
        return type_pointer_to(program, &builtin_void);
    case SLOT_CODE_POINTER:
        return type_pointer_to(program, type_make(program, (struct type){TYPE_FUNCTION, .size = 1,
                                                                         .target = &builtin_void}));
    case SLOT_FLAGS:
        return type_make(program, (struct type){TYPE_INTEGER, .size = 4, .name = "i386_eflags",
                                                .flag_names = arch->flag_names});
    case SLOT_SEGMENT:
        return sized_integer(arch, 4);
    default:
        return sized_integer(arch, arch->word_size);
    }
}

/* No call changes the segments and their bases, but any may change the flags. */
static bool read_slot(const struct evaluator *evaluator, int slot, unsigned __int128 *out)
{
    const struct arch *arch = arch_of(evaluator);
    const struct frame *frame = evaluator->scope.frame;
    const int number = (int)arch->slots[slot].number;
    if (number >= 0 && evaluator->changes &&
        register_is_known(evaluator->changes, (unsigned)number)) {
        *out = evaluator->changes->value[number];
        return true;
    }
    if (number >= 0 && number != arch->pc && number != arch->sp)
        return !(frame->machine->inherited & register_bit((uint64_t)number)) &&
               context_register(evaluator->scope.context, (uint64_t)number, out);
    if (number == arch->pc) {
        *out = frame->pc;
        return true;
    }
    if (number == arch->sp) {
        *out = frame->machine->registers[number];
        return frame->machine->known & register_bit(arch->sp);
    }
    const struct thread *thread = frame->stack->thread;
    *out = span_element(thread->registers, (uint64_t)slot, arch->word_size);
    return !thread->only_known && (!frame->logical || arch->slots[slot].kind != SLOT_FLAGS);
}

bool register_value(const struct evaluator *evaluator, const char *name, struct value *out)
{
    const struct arch *arch = arch_of(evaluator);
    struct register_part part = {0};
    const int slot = find_slot_or_part(arch, name, &part);
    unsigned __int128 bits;
    if (slot < 0)
        return value_find_float_register(evaluator->scope.context, name, out);
    const struct type *type =
        part.size ? sized_integer(arch, part.size)
                  : slot_type(evaluator->scope.context->program, &arch->slots[slot]);
    if (!evaluator->scope.frame)
        *out = failure(evaluator, "No registers.");
    else if (read_slot(evaluator, slot, &bits))
        *out = make_number(evaluator, type, bits >> 8 * part.offset);
    else
        *out = (struct value){type, .is_unsaved = true};
    return true;
}

struct value register_assign(const struct evaluator *evaluator, const char *name,
                             struct value value)
{
    const struct arch *arch = arch_of(evaluator);
    struct register_part part = {0};
    const int slot = find_slot_or_part(arch, name, &part);
    if (evaluator->wants_only_type)
        return register_value(evaluator, name, &value) ? value : void_value();
    if (!evaluator->changes)
        return failure(evaluator, "fastbt cannot change a register here.");
    if (slot < 0 || arch->slots[slot].number < 0)
        return failure(evaluator, "fastbt can change only the general registers.");
    if (evaluator->scope.frame->logical)
        return failure(evaluator, "fastbt can change a register only in the innermost frame.");
    value = value_fetch(evaluator->scope.context, expression_integer(evaluator, value));
    if (value.error)
        return value;
    unsigned __int128 old = 0;
    if (part.size && !read_slot(evaluator, slot, &old))
        return failure(evaluator, "The rest of that register was not saved.");
    const unsigned size = part.size ?: arch->word_size, shift = 8U * part.offset;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * size) << shift;
    register_set(evaluator->changes, (unsigned)arch->slots[slot].number,
                 ((uint64_t)old & ~mask) | ((uint64_t)value_bits(&value) << shift & mask));
    register_value(evaluator, name, &value);
    return value;
}
