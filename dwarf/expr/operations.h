/* DWARF expressions (DWARF 5, section 2.5), decoded into self-contained operations.
 *
 * Each family of opcodes becomes its most general member (DW_OP_lit3 is DW_OP_consts 3), indexes
 * and type offsets are resolved, and a branch names an operation rather than a byte. The packed
 * form is these operations as varints; function records hold that. */
#pragma once

#include <dwarf.h>

#include "core/base/array.h"
#include "core/base/buffer.h"

struct operation {
    uint8_t code;
    uint16_t type; /* for typed operations, from base_type_code(); 0 is the generic type */
    uint64_t number;
    int64_t offset;
    struct span block;
};
typedef ARRAY(struct operation) operation_array;

/* What the operands' meaning depends on. Without the callbacks, their operations are refused. */
struct expression_format {
    uint8_t address_size, reference_size;
    uint64_t unit_offset;
    void *unit;
    bool (*indexed_address)(void *unit, uint64_t index, uint64_t *out);
    uint16_t (*base_type)(void *unit, uint64_t offset);
    /* The caller will replace DW_OP_call_ref, which stands for all calls, and
     * DW_OP_GNU_variable_value. Their `number` is a DIE's offset in its section. */
    bool keeps_references;
};

/* A base type as one number: its DW_ATE_ encoding above its size in bytes. */
enum { BASE_TYPE_SIZE_BITS = 5, BASE_TYPE_SIZE_MASK = (1 << BASE_TYPE_SIZE_BITS) - 1 };

static inline uint16_t base_type_code(uint64_t encoding, uint64_t size)
{
    return encoding < 0x100 && size <= 16 ? (uint16_t)(encoding << BASE_TYPE_SIZE_BITS | size) : 0;
}

static inline bool operation_is_branch(const struct operation *op)
{
    return op->code == DW_OP_bra || op->code == DW_OP_skip;
}

/* Each replaces the contents of `out`. False for a malformed or unknown operation. */
bool expression_decode(struct span bytes, const struct expression_format *format,
                       operation_array *out);
bool expression_unpack(struct span packed, operation_array *out);
void expression_pack(const operation_array *operations, struct buffer *out);
