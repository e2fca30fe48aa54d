#include "dwarf/expr/operations.h"

enum { NUMBER = 1, OFFSET = 2, TYPE = 4, BLOCK = 8 };

/* The fields that each decoded operation uses. */
static const uint8_t fields_of[256] = {
    [DW_OP_addr] = NUMBER,
    [DW_OP_consts] = OFFSET,
    [DW_OP_pick] = NUMBER,
    [DW_OP_plus_uconst] = NUMBER,
    [DW_OP_bra] = NUMBER,
    [DW_OP_skip] = NUMBER,
    [DW_OP_regx] = NUMBER,
    [DW_OP_fbreg] = OFFSET,
    [DW_OP_bregx] = NUMBER | OFFSET,
    [DW_OP_bit_piece] = NUMBER | OFFSET,
    [DW_OP_implicit_value] = BLOCK,
    [DW_OP_implicit_pointer] = OFFSET | BLOCK,
    [DW_OP_entry_value] = NUMBER | OFFSET | TYPE,
    [DW_OP_GNU_parameter_ref] = NUMBER,
    [DW_OP_const_type] = TYPE | BLOCK,
    [DW_OP_regval_type] = NUMBER | TYPE,
    [DW_OP_deref_type] = NUMBER | TYPE,
    [DW_OP_convert] = TYPE,
    [DW_OP_reinterpret] = TYPE,
};

static uint8_t standard_code(uint8_t code)
{
    static const uint8_t standard[256] = {
        [DW_OP_GNU_push_tls_address] = DW_OP_form_tls_address,
        [DW_OP_GNU_uninit] = DW_OP_nop,
        [DW_OP_GNU_implicit_pointer] = DW_OP_implicit_pointer,
        [DW_OP_GNU_entry_value] = DW_OP_entry_value,
        [DW_OP_GNU_const_type] = DW_OP_const_type,
        [DW_OP_GNU_regval_type] = DW_OP_regval_type,
        [DW_OP_GNU_deref_type] = DW_OP_deref_type,
        [DW_OP_GNU_convert] = DW_OP_convert,
        [DW_OP_GNU_reinterpret] = DW_OP_reinterpret,
        [DW_OP_GNU_addr_index] = DW_OP_addrx,
        [DW_OP_GNU_const_index] = DW_OP_constx,
    };
    return standard[code] ?: code;
}

static struct operation constant(uint64_t value)
{
    return (struct operation){.code = DW_OP_consts, .offset = (int64_t)value};
}

static uint64_t read_indexed(struct cursor *in, const struct expression_format *format)
{
    uint64_t value = 0;
    if (!format->indexed_address || !format->indexed_address(format->unit, cursor_uleb(in), &value))
        cursor_fail(in);
    return value;
}

static uint16_t read_type(struct cursor *in, const struct expression_format *format)
{
    const uint64_t offset = cursor_uleb(in);
    const uint16_t type = offset && format->base_type ? format->base_type(format->unit, offset) : 0;
    if (offset && !type)
        cursor_fail(in);
    return type;
}

static struct operation read_operation(struct cursor *in, const struct expression_format *format);

/* A call site can supply two kinds of entry value: a register, or the memory that a register
 * pointed at. For the second, the operation's `offset` is the size to read. */
static struct operation read_entry_value(struct cursor *in, const struct expression_format *format)
{
    struct cursor inner = cursor_over(cursor_block(in));
    struct operation parts[2] = {0};
    for (size_t i = 0; i < COUNT_OF(parts) && cursor_left(&inner); i++)
        if (standard_code(*inner.at) != DW_OP_entry_value)
            parts[i] = read_operation(&inner, format);
    const bool is_register =
        (parts[0].code == DW_OP_regx || parts[0].code == DW_OP_regval_type) && !parts[1].code;
    const bool is_pointee =
        parts[0].code == DW_OP_bregx && !parts[0].offset && parts[1].code == DW_OP_deref_type;
    if (inner.failed || cursor_left(&inner) || (!is_register && !is_pointee))
        cursor_fail(in);
    return (struct operation){.code = DW_OP_entry_value,
                              .type = parts[0].type | parts[1].type,
                              .number = parts[0].number,
                              .offset = (int64_t)parts[1].number};
}

static bool read_constant(struct cursor *in, uint8_t code, const struct expression_format *format,
                          struct operation *out)
{
    if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
        /* The codes run const1u, const1s, const2u, const2s, and so on. */
        const unsigned index = code - DW_OP_const1u;
        const uint64_t size = UINT64_C(1) << index / 2;
        const bool is_signed = index % 2;
        const uint64_t value = cursor_uint(in, size);
        *out = constant(is_signed ? (uint64_t)sign_extend(value, size) : value);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        *out = constant(code - DW_OP_lit0);
    } else if (code == DW_OP_constu || code == DW_OP_consts) {
        *out = constant(code == DW_OP_constu ? cursor_uleb(in) : (uint64_t)cursor_sleb(in));
    } else if (code == DW_OP_constx) {
        *out = constant(read_indexed(in, format));
    } else {
        return false;
    }
    return true;
}

static void read_reference(struct cursor *in, const struct expression_format *format,
                           struct operation *op)
{
    if (op->code == DW_OP_call2 || op->code == DW_OP_call4) {
        op->number = format->unit_offset + cursor_uint(in, op->code == DW_OP_call2 ? 2 : 4);
        op->code = DW_OP_call_ref;
    } else {
        op->number = cursor_uint(in, format->reference_size);
    }
    if (!format->keeps_references)
        cursor_fail(in);
}

static void read_operands(struct cursor *in, const struct expression_format *format,
                          struct operation *op)
{
    switch (op->code) {
    case DW_OP_addr:
        op->number = cursor_uint(in, format->address_size);
        break;
    case DW_OP_pick:
        op->number = cursor_u8(in);
        break;
    case DW_OP_plus_uconst:
    case DW_OP_regx:
        op->number = cursor_uleb(in);
        break;
    case DW_OP_bra:
    case DW_OP_skip:
        op->offset = (int16_t)cursor_u16(in);
        break;
    case DW_OP_bregx:
        op->number = cursor_uleb(in);
        op->offset = cursor_sleb(in);
        break;
    case DW_OP_fbreg:
        op->offset = cursor_sleb(in);
        break;
    case DW_OP_bit_piece:
        op->number = cursor_uleb(in);
        op->offset = (int64_t)cursor_uleb(in);
        break;
    case DW_OP_implicit_value:
        op->block = cursor_block(in);
        break;
    case DW_OP_implicit_pointer:
        op->number = cursor_uint(in, format->reference_size);
        op->offset = cursor_sleb(in);
        break;
    case DW_OP_GNU_parameter_ref:
        op->number = format->unit_offset + cursor_u32(in);
        break;
    case DW_OP_call2 ... DW_OP_call_ref:
    case DW_OP_GNU_variable_value:
        read_reference(in, format, op);
        break;
    case DW_OP_const_type:
        op->type = read_type(in, format);
        op->block = cursor_bytes(in, cursor_u8(in));
        break;
    case DW_OP_regval_type:
    case DW_OP_deref_type:
        op->number = op->code == DW_OP_deref_type ? cursor_u8(in) : cursor_uleb(in);
        op->type = read_type(in, format);
        break;
    case DW_OP_convert:
    case DW_OP_reinterpret:
        op->type = read_type(in, format);
        break;
    case DW_OP_swap ... DW_OP_rot:
    case DW_OP_drop:
    case DW_OP_abs ... DW_OP_plus:
    case DW_OP_shl ... DW_OP_xor:
    case DW_OP_eq ... DW_OP_ne:
    case DW_OP_nop:
    case DW_OP_form_tls_address:
    case DW_OP_call_frame_cfa:
    case DW_OP_push_object_address:
    case DW_OP_stack_value:
        break;
    default:
        cursor_fail(in);
    }
}

static struct operation read_operation(struct cursor *in, const struct expression_format *format)
{
    const uint8_t code = standard_code(cursor_u8(in));
    struct operation op = {.code = code};
    switch (code) {
    case DW_OP_reg0 ... DW_OP_reg31:
        return (struct operation){.code = DW_OP_regx, .number = code - DW_OP_reg0};
    case DW_OP_breg0 ... DW_OP_breg31:
        return (struct operation){
            .code = DW_OP_bregx, .number = code - DW_OP_breg0, .offset = cursor_sleb(in)};
    case DW_OP_addrx:
        return (struct operation){.code = DW_OP_addr, .number = read_indexed(in, format)};
    case DW_OP_dup:
    case DW_OP_over:
        return (struct operation){.code = DW_OP_pick, .number = code == DW_OP_over ? 1 : 0};
    case DW_OP_deref:
        return (struct operation){.code = DW_OP_deref_type, .number = format->address_size};
    case DW_OP_deref_size:
        return (struct operation){.code = DW_OP_deref_type, .number = cursor_u8(in)};
    case DW_OP_piece:
        return (struct operation){.code = DW_OP_bit_piece, .number = cursor_uleb(in) * 8};
    case DW_OP_entry_value:
        return read_entry_value(in, format);
    default:
        if (!read_constant(in, code, format, &op))
            read_operands(in, format, &op);
        return op;
    }
}

/* Each branch's `number` holds the byte that it goes to; this makes that an operation's index. */
static bool resolve_branches(struct span bytes, const struct expression_format *format,
                             operation_array *operations)
{
    u64_array starts = {0};
    struct cursor in = cursor_over(bytes);
    for (; cursor_left(&in); read_operation(&in, format))
        array_push(&starts, bytes.size - cursor_left(&in));
    array_push(&starts, bytes.size);
    bool valid = true;
    array_each (op, operations) {
        if (!operation_is_branch(op))
            continue;
        const size_t index = array_count_up_to(&starts, op->number) - 1;
        valid &= starts.items[index] == op->number;
        op->number = index;
    }
    array_deinit(&starts);
    return valid;
}

bool expression_decode(struct span bytes, const struct expression_format *format,
                       operation_array *out)
{
    bool has_branch = false;
    struct cursor in = cursor_over(bytes);
    for (out->count = 0; cursor_left(&in);) {
        struct operation op = read_operation(&in, format);
        if (operation_is_branch(&op)) {
            op.number = bytes.size - cursor_left(&in) + (uint64_t)op.offset;
            has_branch = true;
        }
        array_push(out, op);
    }
    return !in.failed && (!has_branch || resolve_branches(bytes, format, out));
}

void expression_pack(const operation_array *operations, struct buffer *out)
{
    array_each (op, operations) {
        const uint8_t fields = fields_of[op->code];
        buffer_byte(out, op->code);
        if (fields & NUMBER)
            buffer_uleb(out, op->number);
        if (fields & OFFSET)
            buffer_sleb(out, op->offset);
        if (fields & TYPE)
            buffer_uleb(out, op->type);
        if (fields & BLOCK)
            buffer_block(out, op->block);
    }
}

bool expression_unpack(struct span packed, operation_array *out)
{
    struct cursor in = cursor_over(packed);
    for (out->count = 0; cursor_left(&in);) {
        struct operation op = {.code = cursor_u8(&in)};
        const uint8_t fields = fields_of[op.code];
        op.number = fields & NUMBER ? cursor_uleb(&in) : 0;
        op.offset = fields & OFFSET ? cursor_sleb(&in) : 0;
        op.type = fields & TYPE ? (uint16_t)cursor_uleb(&in) : 0;
        op.block = fields & BLOCK ? cursor_block(&in) : (struct span){0};
        array_push(out, op);
    }
    return !in.failed;
}
