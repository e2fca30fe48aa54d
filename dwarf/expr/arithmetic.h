/* The values on an expression's stack, and arithmetic in their types. */
#pragma once

#include "dwarf/expr/operations.h"

struct stack_value {
    unsigned __int128 bits; /* zero above `size` */
    uint8_t encoding;       /* a DW_ATE_ value, or 0 for the generic type */
    uint8_t size;
};

/* `type` is from base_type_code(), or 0 for an integer of `word_size` bytes. */
struct stack_value stack_value_of(unsigned __int128 bits, uint16_t type, uint8_t word_size);
/* Each is false where the result is not defined, or needs floats wider than double. */
bool stack_value_convert(struct stack_value *value, uint16_t type, uint8_t word_size);
bool stack_value_unary(uint8_t code, struct stack_value *value);
bool stack_value_binary(uint8_t code, struct stack_value *left, struct stack_value right,
                        uint8_t word_size);
