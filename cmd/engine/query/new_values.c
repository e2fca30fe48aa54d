/* Values that a front end makes from its own numbers and bytes. */
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/held.h"
#include "cmd/engine/value_parts.h"

static struct held_value *hold_number(const struct type *type, uint64_t bits)
{
    const uint64_t bytes = htole64(bits);
    return held_create(NULL, (struct frame_id){0},
                       value_of_bytes(type, (struct span){(const uint8_t *)&bytes, type->size}));
}

struct held_value *value_of_long(const struct expression_scope *scope, uint64_t bits,
                                 bool is_signed)
{
    const char *name = is_signed ? "long long" : "unsigned long long";
    return hold_number(builtin_c_type(scope->program->process.arch, name), bits);
}

struct held_value *value_of_truth(const struct expression_scope *scope, bool truth)
{
    const struct evaluator evaluator = {.language = scope->language};
    return hold_number(speaks_c(&evaluator) ? &builtin_int : &builtin_bool, truth);
}

struct held_value *value_of_double(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return hold_number(&builtin_double, bits);
}

struct held_value *value_of_characters(const struct expression_scope *scope, struct span text)
{
    return value_of_contents(scope, type_array_of(scope->program, &builtin_char, text.size), text);
}

struct held_value *value_of_contents(const struct expression_scope *scope, const struct type *type,
                                     struct span bytes)
{
    return held_create(scope->program, (struct frame_id){0}, value_of_bytes(type, bytes));
}

struct held_value *value_of_absent(const struct expression_scope *scope, const struct type *type)
{
    return held_create(scope->program, (struct frame_id){0}, (struct value){.type = type});
}

struct held_value *value_beside(const struct expression_scope *scope, const struct held_value *near,
                                const struct type *type, uint64_t address)
{
    return held_create(program_of_value(scope->program, near), (struct frame_id){0},
                       value_at(type, address));
}

struct held_value *value_of_int(int32_t number)
{
    return hold_number(&builtin_int, (uint32_t)number);
}

struct held_value *value_of_void(void)
{
    return held_create(NULL, (struct frame_id){0}, void_value());
}

struct held_value *value_of_address(struct program *program, const struct type *target,
                                    uint64_t address)
{
    const struct type *pointer = type_pointer_to(program, target ?: &builtin_void);
    const uint64_t bytes = htole64(address);
    return held_create(
        program, (struct frame_id){0},
        value_of_bytes(pointer, (struct span){(const uint8_t *)&bytes, pointer->size}));
}
