/* The one expression evaluator, for CFI and for variables. It says where a value is; everything
 * about the process comes through callbacks, any of which may be NULL. */
#pragma once

#include "dwarf/expr/arithmetic.h"

enum piece_kind {
    PIECE_MISSING,
    PIECE_MEMORY,    /* at address `number` */
    PIECE_REGISTER,  /* in register `number` */
    PIECE_VALUE,     /* is `value` */
    PIECE_BYTES,     /* is `bytes` */
    PIECE_SYNTHETIC, /* points `number` bytes into something whose location list is `bytes` */
};

struct piece {
    enum piece_kind kind;
    uint64_t bit_size; /* 0 for the whole value */
    uint64_t bit_offset;
    uint64_t number;
    struct stack_value value;
    struct span bytes;
};
typedef ARRAY(struct piece) piece_array;

struct expression_host {
    void *context;
    uint8_t word_size;
    uint64_t bias;
    const uint64_t *object_address; /* of the descriptor that is being read, or NULL */
    bool (*read_register)(void *context, uint64_t number, unsigned __int128 *out);
    bool (*read_memory)(void *context, uint64_t address, void *into, size_t size);
    bool (*frame_base)(void *context, uint64_t *out);
    bool (*call_frame_address)(void *context, uint64_t *out);
    bool (*thread_local_address)(void *context, uint64_t offset, uint64_t *out);
    /* Answers a DW_OP_entry_value or DW_OP_GNU_parameter_ref. */
    bool (*entry_value)(void *context, const struct operation *question, unsigned __int128 *out);
    /* Told which limit an expression passed, such as "10,000 steps". */
    void (*past_limit)(void *context, const char *limit);
};

enum { MAX_EXPRESSION_STEPS = 10000, MAX_EXPRESSION_STACK = 64 };

/* Replaces `out` with the pieces of a location. False if any of it cannot be known. */
bool expression_locate(const operation_array *operations, const struct expression_host *host,
                       piece_array *out);
/* The number that an expression yields. `initial`, unless NULL, is pushed first. */
bool expression_compute(const operation_array *operations, const struct expression_host *host,
                        const uint64_t *initial, unsigned __int128 *out);
