/* Expressions, location lists and constants, rewritten to refer to nothing in DWARF. */
#include "core/base/leb.h"
#include "index/records/builder.h"
#include "index/records/decode.h"

bool decode_expression(struct builder *builder, const struct die *die, enum slot slot)
{
    return die_is_block(die, slot) &&
           decode_in_unit(die->unit, die_block(die, slot), &builder->operations);
}

void write_expression(struct builder *builder, const struct die *die, enum slot slot,
                      struct buffer *out)
{
    if (decode_expression(builder, die, slot))
        expression_pack(&builder->operations, out);
}

/* gdb shows what a synthetic reference refers to, so its location goes into the operation. */
static void pack_with_referent(struct builder *builder, struct unit *unit, struct operation pointer,
                               struct buffer *out)
{
    struct unit *home = unit_containing(unit->home, pointer.number);
    const list_entry_array outer_list = builder->list;
    AUTO_BUFFER location = {0};
    struct die referent;
    builder->list = (list_entry_array){0};
    if (home && die_read(home, pointer.number, &referent))
        write_value(builder, &referent, false, &location);
    array_deinit(&builder->list);
    builder->list = outer_list;
    pointer.block = buffer_span(&location);
    expression_pack(&(operation_array){.items = &pointer, .count = 1}, out);
}

/* 0 if it is empty, or too long. */
static uint64_t expression_key(struct span bytes)
{
    if (bytes.size >= sizeof(uint64_t))
        return 0;
    uint64_t key = bytes.size;
    for (size_t i = 0; i < bytes.size; i++)
        key = key << 8 | bytes.data[i];
    return key;
}

static void pack(struct builder *builder, struct unit *unit, struct span bytes, bool keeps_referent,
                 struct buffer *out)
{
    const operation_array *operations = &builder->operations;
    const uint64_t key = unit == builder->unit ? expression_key(bytes) : 0;
    struct packed_expression *known = &builder->expressions[hash_mix(0, key) % PACKED_EXPRESSIONS];
    if (key && known->key == key) {
        memcpy(buffer_room(out, sizeof known->bytes), known->bytes, sizeof known->bytes);
        out->size += known->size;
        return;
    }
    const size_t start = out->size;
    if (!decode_in_unit(unit, bytes, &builder->operations))
        return;
    const bool is_implicit_pointer =
        operations->count == 1 && operations->items[0].code == DW_OP_implicit_pointer;
    builder->implicit_pointers += is_implicit_pointer;
    if (keeps_referent && is_implicit_pointer)
        pack_with_referent(builder, unit, operations->items[0], out);
    else
        expression_pack(operations, out);
    if (!key || is_implicit_pointer || out->size - start > sizeof known->bytes)
        return;
    *known = (struct packed_expression){key, .size = (uint8_t)(out->size - start)};
    memcpy(known->bytes, out->data + start, known->size);
}

static void write_attribute(struct builder *builder, const struct die *die, enum slot slot,
                            bool keeps_referent, struct buffer *out)
{
    if (die_is_block(die, slot)) {
        buffer_byte(out, LOCATION_EXPRESSION);
        pack(builder, die->unit, die_block(die, slot), keeps_referent, out);
        return;
    }
    if (!die_location_list(die, slot, &builder->list))
        return;
    buffer_byte(out, LOCATION_LIST);
    uint64_t previous = builder->entry;
    for (size_t i = 0; i < builder->list.count; i++) {
        const struct list_entry entry = builder->list.items[i];
        if (entry.range.start == entry.range.end && entry.range.start != builder->entry)
            continue;
        buffer_uneven_sleb(out, (int64_t)(entry.range.start - previous));
        buffer_uneven_uleb(out, entry.range.end - entry.range.start);
        const size_t block = buffer_open_block(out);
        pack(builder, die->unit, entry.expression, keeps_referent, out);
        buffer_close_block(out, block);
        previous = entry.range.start;
    }
}

void write_location(struct builder *builder, const struct die *die, enum slot slot,
                    struct buffer *out)
{
    write_attribute(builder, die, slot, false, out);
}

static void write_constant(const struct die *die, struct buffer *out)
{
    struct operation operations[] = {{.code = DW_OP_implicit_value}, {.code = DW_OP_stack_value}};
    const char *text = die_string(die, AT_CONST_VALUE);
    const uint64_t number = die_number(die, AT_CONST_VALUE);
    const bool is_negative = die->at[AT_CONST_VALUE].form == DW_FORM_sdata && (int64_t)number < 0;
    const uint64_t wide[] = {htole64(number), is_negative ? UINT64_MAX : 0};
    if (die_address(die, AT_CONST_VALUE, &operations[0].number))
        operations[0].code = DW_OP_addr;
    else if (die_is_constant(die, AT_CONST_VALUE) && number <= INT32_MAX)
        operations[0] = (struct operation){.code = DW_OP_consts, .offset = (int64_t)number};
    else if (die_is_constant(die, AT_CONST_VALUE))
        operations[0].block = (struct span){(const uint8_t *)wide, sizeof wide};
    else if (text)
        operations[0].block = (struct span){(const uint8_t *)text, strlen(text) + 1};
    else
        operations[0].block = die_block(die, AT_CONST_VALUE);
    const size_t count = operations[0].code == DW_OP_implicit_value ? 1 : 2;
    buffer_byte(out, LOCATION_EXPRESSION);
    expression_pack(&(operation_array){.items = operations, .count = count}, out);
}

void write_value(struct builder *builder, const struct die *die, bool keeps_referent,
                 struct buffer *out)
{
    if (die_has(die, AT_CONST_VALUE))
        write_constant(die, out);
    else if (!die_has(die, AT_UNSUPPORTED))
        write_attribute(builder, die, AT_LOCATION, keeps_referent, out);
}

bool builder_copy_packed(struct builder *builder, uint64_t die_offset, struct buffer *out)
{
    struct packed_lists *lists = builder->packed_lists;
    if (!lists || builder->detail != RECORD_LOCALS)
        return false;
    for (; lists->next < lists->items.count; lists->next++) {
        const struct packed_list *list = &lists->items.items[lists->next];
        if (list->die_offset > die_offset)
            break;
        if (list->die_offset == die_offset) {
            buffer_append(out, span_slice(buffer_span(&lists->bytes), list->start, list->size));
            return true;
        }
    }
    return false;
}

void builder_offer_packed(struct builder *builder, uint64_t die_offset, const struct buffer *out,
                          size_t start)
{
    struct packed_lists *lists = builder->packed_lists;
    if (!lists || builder->detail == RECORD_LOCALS)
        return;
    const struct span packed = span_slice(buffer_span(out), start, UINT64_MAX);
    array_push(&lists->items, (struct packed_list){die_offset, lists->bytes.size, packed.size});
    buffer_append(&lists->bytes, packed);
}

void write_variable_value(struct builder *builder, const struct die *die, bool keeps_referent,
                          struct buffer *out)
{
    if (builder_copy_packed(builder, die->offset, out))
        return;
    const size_t start = out->size;
    const uint64_t implicit_pointers = builder->implicit_pointers;
    write_value(builder, die, keeps_referent, out);
    if (builder->implicit_pointers == implicit_pointers)
        builder_offer_packed(builder, die->offset, out, start);
}
