#include "cmd/engine/format/location_text.h"

#include <elfutils/known-dwarf.h>

#include "core/base/text.h"
#include "dwarf/info/lists.h"

enum { MAX_DEPTH = 8, REGISTERS_IN_CODES = 32 };

struct writer {
    const struct location_context *context;
    struct unit *unit;
    struct buffer *out;
};

static const char *operation_name(uint8_t code)
{
    switch (code) {
#define DWARF_ONE_KNOWN_DW_OP(name, value)                                                         \
    case value:                                                                                    \
        return #value;
        DWARF_ALL_KNOWN_DW_OP
#undef DWARF_ONE_KNOWN_DW_OP
    default:
        return NULL;
    }
}

static void append_register(const struct writer *writer, uint64_t number)
{
    const struct arch *arch = writer->context->arch;
    for (size_t i = 0; i < arch->slot_count; i++)
        if (arch->slots[i].number >= 0 && (uint64_t)arch->slots[i].number == number) {
            buffer_format(writer->out, "$%s", arch->slots[i].name);
            return;
        }
    if (arch->vector_name && number - arch->first_vector < arch->vector_count)
        buffer_format(writer->out, "$%s%ju", arch->vector_name, number - arch->first_vector);
    else
        buffer_format(writer->out, "DWARF register %ju", number);
}

static void append_bracketed_register(const struct writer *writer, uint64_t number)
{
    buffer_string(writer->out, " [");
    append_register(writer, number);
    buffer_string(writer->out, "]");
}

static void append_type(const struct writer *writer, const char *before, const char *after,
                        uint64_t offset)
{
    struct die type;
    if (!offset) {
        buffer_string(writer->out, "<0>");
        return;
    }
    buffer_string(writer->out, before);
    if (die_read(writer->unit, writer->unit->offset + offset, &type))
        append_printable(span_of_string(die_string(&type, AT_NAME) ?: ""), writer->out);
    buffer_format(writer->out, " [0x%jx]%s", offset, after);
}

static void append_bytes(struct span bytes, struct buffer *out)
{
    buffer_format(out, " %zu byte block:", bytes.size);
    for (size_t i = 0; i < bytes.size; i++)
        buffer_format(out, " %x", bytes.data[i]);
}

static bool append_register_operands(const struct writer *writer, uint8_t code, struct cursor *in)
{
    struct buffer *out = writer->out;
    uint64_t number;
    switch (code) {
    case DW_OP_reg0 ... DW_OP_reg31:
        append_bracketed_register(writer, code - DW_OP_reg0);
        return true;
    case DW_OP_breg0 ... DW_OP_breg31:
        buffer_format(out, " %jd", cursor_sleb(in));
        append_bracketed_register(writer, code - DW_OP_breg0);
        return true;
    case DW_OP_regx:
    case DW_OP_bregx:
        number = cursor_uleb(in);
        buffer_format(out, code == DW_OP_regx ? " %ju" : " register %ju", number);
        append_bracketed_register(writer, number);
        if (code == DW_OP_bregx)
            buffer_format(out, " offset %jd", cursor_sleb(in));
        return true;
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
        number = cursor_uleb(in);
        append_type(writer, "<", ">", cursor_uleb(in));
        append_bracketed_register(writer, number);
        return true;
    default:
        return false;
    }
}

static bool append_typed_operands(const struct writer *writer, uint8_t code, struct cursor *in)
{
    uint8_t size;
    switch (code) {
    case DW_OP_convert:
    case DW_OP_GNU_convert:
    case DW_OP_reinterpret:
    case DW_OP_GNU_reinterpret:
        append_type(writer, "<", ">", cursor_uleb(in));
        return true;
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        size = cursor_u8(in);
        append_type(writer, "<", ">", cursor_uleb(in));
        buffer_format(writer->out, " %u", size);
        return true;
    case DW_OP_const_type:
    case DW_OP_GNU_const_type:
        append_type(writer, "<", ">", cursor_uleb(in));
        append_bytes(cursor_bytes(in, cursor_u8(in)), writer->out);
        return true;
    default:
        return false;
    }
}

/* False if the operands are of a form that is not known. `next` is the offset after the code. */
static bool append_operands(const struct writer *writer, uint8_t code, struct cursor *in,
                            size_t next)
{
    const struct unit *unit = writer->unit;
    struct buffer *out = writer->out;
    uint64_t number = 0;
    switch (code) {
    case DW_OP_addr:
        buffer_format(out, " 0x%jx", cursor_uint(in, unit->address_size));
        return true;
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
    case DW_OP_constx:
    case DW_OP_GNU_const_index:
        if (!unit_indexed_address(unit, cursor_uleb(in), &number))
            return false;
        buffer_format(out, " 0x%jx", number);
        return true;
    case DW_OP_const1u ... DW_OP_const8s: {
        const unsigned index = code - DW_OP_const1u, size = 1U << index / 2;
        number = cursor_uint(in, size);
        if (index % 2)
            buffer_format(out, " %jd", (intmax_t)sign_extend(number, size));
        else
            buffer_format(out, " %ju", number);
        return true;
    }
    case DW_OP_constu:
    case DW_OP_plus_uconst:
        buffer_format(out, " %ju", cursor_uleb(in));
        return true;
    case DW_OP_consts:
    case DW_OP_fbreg:
        buffer_format(out, " %jd", cursor_sleb(in));
        return true;
    case DW_OP_deref_size:
    case DW_OP_xderef_size:
    case DW_OP_pick:
        buffer_format(out, " %u", cursor_u8(in));
        return true;
    case DW_OP_skip:
    case DW_OP_bra:
        buffer_format(out, " to %jd", (intmax_t)next + 2 + (int16_t)cursor_u16(in));
        return true;
    case DW_OP_implicit_value:
        append_bytes(cursor_block(in), out);
        return true;
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
        number = cursor_uint(in, unit->version == 2 ? unit->address_size : unit->offset_size);
        buffer_format(out, " DIE <0x%jx> offset %jd", number, cursor_sleb(in));
        return true;
    case DW_OP_GNU_parameter_ref:
        buffer_format(out, " offset <0x%x>", cursor_u32(in));
        return true;
    case DW_OP_deref:
    case DW_OP_dup ... DW_OP_over:
    case DW_OP_swap ... DW_OP_plus:
    case DW_OP_shl ... DW_OP_xor:
    case DW_OP_eq ... DW_OP_ne:
    case DW_OP_lit0 ... DW_OP_lit31:
    case DW_OP_nop:
    case DW_OP_push_object_address:
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address:
    case DW_OP_call_frame_cfa:
    case DW_OP_stack_value:
    case DW_OP_GNU_uninit:
        return true;
    default:
        return append_register_operands(writer, code, in) ||
               append_typed_operands(writer, code, in);
    }
}

static bool ends_piece(const struct cursor *in)
{
    return !in->failed &&
           (!cursor_left(in) || *in->at == DW_OP_piece || *in->at == DW_OP_bit_piece);
}

/* One line for each operation, up to the end of the piece. */
static void append_operations(const struct writer *writer, const uint8_t *start, struct cursor *in,
                              int depth)
{
    while (!in->failed && !ends_piece(in)) {
        const size_t offset = (size_t)(in->at - start);
        const uint8_t code = cursor_u8(in);
        buffer_format(writer->out, "  %*zu: %s", 4 + 2 * depth, offset, operation_name(code) ?: "");
        if ((code == DW_OP_entry_value || code == DW_OP_GNU_entry_value) && depth < MAX_DEPTH) {
            struct cursor inner = cursor_over(cursor_block(in));
            buffer_byte(writer->out, '\n');
            append_operations(writer, start, &inner, depth + 1);
            continue;
        }
        if (!append_operands(writer, code, in, offset + 1) || in->failed) {
            buffer_string(writer->out, " <error: cannot read this operation>");
            cursor_fail(in);
        }
        buffer_byte(writer->out, '\n');
    }
}

static bool append_frame_offset(const struct writer *writer, int64_t offset)
{
    struct cursor base = cursor_over(die_block(writer->context->function, AT_FRAME_BASE));
    const uint8_t code = cursor_u8(&base);
    if (code < DW_OP_reg0 || code > DW_OP_breg31)
        return false;
    const int64_t base_offset = code >= DW_OP_breg0 ? cursor_sleb(&base) : 0;
    if (cursor_left(&base))
        return false;
    buffer_string(writer->out, "a variable at frame base reg ");
    append_register(writer, (code - DW_OP_reg0) % REGISTERS_IN_CODES);
    buffer_format(writer->out, " offset %jd+%jd", base_offset, offset);
    return true;
}

static bool takes_operation(struct cursor *in, uint8_t code, uint8_t other)
{
    const uint8_t found = cursor_u8(in);
    return (found == code || found == other) && ends_piece(in);
}

/* The forms that have words of their own. Appends nothing if it is false. */
static bool append_simple_piece(const struct writer *writer, struct cursor *in)
{
    struct buffer *out = writer->out;
    const uint8_t code = cursor_u8(in);
    if ((code >= DW_OP_reg0 && code <= DW_OP_reg31) || code == DW_OP_regx) {
        const uint64_t number = code == DW_OP_regx ? cursor_uleb(in) : (uint64_t)code - DW_OP_reg0;
        if (!ends_piece(in))
            return false;
        buffer_string(out, "a variable in ");
        append_register(writer, number);
    } else if (code == DW_OP_fbreg || (code >= DW_OP_breg0 && code <= DW_OP_breg31)) {
        const int64_t offset = cursor_sleb(in);
        if (!ends_piece(in) || code == DW_OP_fbreg)
            return ends_piece(in) && append_frame_offset(writer, offset);
        buffer_format(out, "a variable at offset %jd from base reg ", offset);
        append_register(writer, code - DW_OP_breg0);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        if (!takes_operation(in, DW_OP_stack_value, DW_OP_stack_value))
            return false;
        buffer_format(out, "the constant %d", code - DW_OP_lit0);
    } else if (code == DW_OP_const4u || code == DW_OP_const8u) {
        const uint64_t offset = cursor_uint(in, code == DW_OP_const4u ? 4 : 8);
        if (!takes_operation(in, DW_OP_form_tls_address, DW_OP_GNU_push_tls_address))
            return false;
        buffer_format(out, "a thread-local variable at offset 0x%jx in the thread-local storage ",
                      offset);
        buffer_string(out, "for `");
        append_printable(span_of_string(elf_real_path(writer->context->module->binary->elf)), out);
        buffer_string(out, "'");
    } else {
        return false;
    }
    return true;
}

static void append_piece_size(struct cursor *in, bool is_empty, struct buffer *out)
{
    const bool is_of_bits = cursor_u8(in) == DW_OP_bit_piece;
    const uint64_t size = cursor_uleb(in), offset = is_of_bits ? cursor_uleb(in) : 0;
    if (is_empty)
        buffer_format(out, "an empty %ju-%s piece", size, is_of_bits ? "bit" : "byte");
    else if (is_of_bits)
        buffer_format(out, " [%ju-bit piece, offset %ju bits]", size, offset);
    else
        buffer_format(out, " [%ju-byte piece]", size);
}

static void append_expression(const struct writer *writer, struct span bytes)
{
    for (struct cursor in = cursor_over(bytes); cursor_left(&in);) {
        buffer_string(writer->out, in.at == bytes.data ? "" : ", and ");
        const bool is_empty = ends_piece(&in);
        struct cursor simple = in;
        if (!is_empty && append_simple_piece(writer, &simple)) {
            in = simple;
        } else if (!is_empty) {
            buffer_string(writer->out, "a complex DWARF expression:\n");
            append_operations(writer, bytes.data, &in, 0);
            buffer_string(writer->out, cursor_left(&in) ? "   " : "");
        }
        if (cursor_left(&in))
            append_piece_size(&in, is_empty, writer->out);
    }
}

void append_location_text(const struct location_context *context, const struct die *variable,
                          struct buffer *out)
{
    const struct writer writer = {context, variable->unit, out};
    const uint64_t bias = context->module->bias;
    list_entry_array list = {0};
    uint64_t address;
    if (die_is_constant(variable, AT_CONST_VALUE)) {
        address = die_number(variable, AT_CONST_VALUE);
        buffer_format(out, "a constant with value %jd (0x%jx)", (intmax_t)address, address);
    } else if (die_has(variable, AT_CONST_VALUE)) {
        buffer_string(out, "a constant");
    } else if (die_static_address(variable, &address)) {
        buffer_format(out, "in static storage at address 0x%jx", address + bias);
    } else if (die_location_list(variable, AT_LOCATION, &list)) {
        buffer_string(out, "multi-location:\n");
        array_each (entry, &list) {
            buffer_format(out, "  Range 0x%jx-0x%jx: ", entry->range.start + bias,
                          entry->range.end + bias);
            append_expression(&writer, entry->expression);
            buffer_byte(out, '\n');
        }
    } else {
        append_expression(&writer, die_block(variable, AT_LOCATION));
    }
    array_deinit(&list);
}
