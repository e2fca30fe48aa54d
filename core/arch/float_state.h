/* The floating-point and vector registers in a thread's note, by gdb's names. */
#pragma once

#include "core/arch/arch.h"

struct float_register {
    char name[8];
    enum {
        FLOAT_STACK,
        FLOAT_CONTROL,
        FLOAT_VECTOR_CONTROL,
        FLOAT_XMM,
        FLOAT_NEON,
        FLOAT_SINGLE,
        FLOAT_DOUBLE
    } kind;
    uint32_t number; /* of a control register, in place of bytes */
    struct span bytes;
    const char *const *flag_names; /* of its 32 bits, or NULL */
};
typedef ARRAY(struct float_register) float_register_array;

/* In gdb's order. None if the note is too short. */
void list_float_registers(const struct arch *arch, struct span note, float_register_array *out);
bool find_float_register(const struct arch *arch, struct span note, const char *name,
                         struct float_register *out);
