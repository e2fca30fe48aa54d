#include "dwarf/cfi/kept_row.h"

static void write_rule(const struct rule *rule, struct buffer *out)
{
    buffer_byte(out, (uint8_t)rule->kind);
    buffer_uleb(out, rule->regno);
    buffer_sleb(out, rule->offset);
    buffer_block(out, rule->expression);
}

void kept_row_write(const struct cfi_row *row, struct buffer *out)
{
    buffer_uleb(out, row->function.start);
    buffer_uleb(out, row->function.end);
    buffer_uleb(out, row->end);
    buffer_byte(out, row->return_column);
    buffer_byte(out, row->is_signal_frame);
    buffer_byte(out, row->return_is_signed);
    write_rule(&row->cfa, out);
    for (size_t regno = 0; regno < MAX_REGISTERS; regno++) {
        if (row->registers[regno].kind == RULE_UNSPECIFIED)
            continue;
        buffer_byte(out, (uint8_t)regno);
        write_rule(&row->registers[regno], out);
    }
}

static struct rule read_rule(struct cursor *in)
{
    struct rule rule = {.kind = cursor_u8(in)};
    rule.regno = (uint32_t)cursor_uleb(in);
    rule.offset = cursor_sleb(in);
    rule.expression = cursor_block(in);
    if (rule.kind > RULE_VAL_EXPRESSION || rule.regno >= MAX_REGISTERS)
        cursor_fail(in);
    return rule;
}

bool kept_row_read(struct span bytes, struct cfi_row *out)
{
    struct cursor in = cursor_over(bytes);
    *out = (struct cfi_row){.function.start = cursor_uleb(&in)};
    out->function.end = cursor_uleb(&in);
    out->end = cursor_uleb(&in);
    out->return_column = cursor_u8(&in);
    out->is_signal_frame = cursor_u8(&in);
    out->return_is_signed = cursor_u8(&in);
    out->cfa = read_rule(&in);
    while (cursor_left(&in) && !in.failed) {
        const uint8_t regno = cursor_u8(&in);
        if (regno >= MAX_REGISTERS)
            return false;
        out->registers[regno] = read_rule(&in);
    }
    return !in.failed && out->return_column < MAX_REGISTERS &&
           (out->cfa.kind == RULE_REGISTER || out->cfa.kind == RULE_VAL_EXPRESSION);
}
