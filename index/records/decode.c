#include "index/records/decode.h"

/* In one expression, at any depth. */
enum { MAX_REFERENCES = 32, MAX_TYPE_HOPS = 16 };

static bool indexed_address(void *unit, uint64_t index, uint64_t *out)
{
    return unit_indexed_address(unit, index, out);
}

static uint16_t base_type(void *context, uint64_t offset)
{
    struct unit *unit = context;
    struct die type;
    return die_read(unit, unit->offset + offset, &type) && type.tag == DW_TAG_base_type
               ? base_type_code(die_number(&type, AT_ENCODING), die_number(&type, AT_BYTE_SIZE))
               : 0;
}

static bool decode(struct unit *unit, struct span bytes, int *budget, operation_array *out);

/* Of an integer or a pointer; otherwise 0. */
static uint64_t scalar_size(struct die die, bool *is_signed)
{
    struct die storage, next;
    for (int hops = 0; hops < MAX_TYPE_HOPS; hops++) {
        const struct die *holder = die_inherit(&die, AT_TYPE, &storage);
        if (!holder || !die_follow(holder, AT_TYPE, &next))
            return 0;
        die = next;
        const uint64_t encoding = die_number(&die, AT_ENCODING);
        *is_signed = encoding == DW_ATE_signed;
        if (die.tag == DW_TAG_pointer_type)
            return die.unit->address_size;
        if (die.tag == DW_TAG_base_type && (*is_signed || encoding == DW_ATE_unsigned))
            return die_number(&die, AT_BYTE_SIZE);
        if (die.tag != DW_TAG_typedef && die.tag != DW_TAG_const_type &&
            die.tag != DW_TAG_volatile_type)
            return 0;
    }
    return 0;
}

/* Only of a constant or a static variable: any other may belong to another frame. */
static bool decode_variable_value(const struct die *variable, int *budget, operation_array *out)
{
    bool is_signed = false;
    const uint64_t size = scalar_size(*variable, &is_signed);
    if (!size || size > variable->unit->address_size)
        return false;
    if (die_is_constant(variable, AT_CONST_VALUE)) {
        array_push(out, (struct operation){
                            DW_OP_consts, .offset = (int64_t)die_number(variable, AT_CONST_VALUE)});
        return true;
    }
    if (!die_is_block(variable, AT_LOCATION) ||
        !decode(variable->unit, die_block(variable, AT_LOCATION), budget, out) || out->count != 1 ||
        out->items[0].code != DW_OP_addr)
        return false;
    const uint16_t type = base_type_code(is_signed ? DW_ATE_signed : DW_ATE_unsigned, size);
    array_push(out, (struct operation){DW_OP_deref_type, type, .number = size});
    array_push(out, (struct operation){.code = DW_OP_convert});
    return true;
}

static bool is_reference(const struct operation *op)
{
    return op->code == DW_OP_call_ref || op->code == DW_OP_GNU_variable_value;
}

/* `out` is empty. A DIE without a location is called to no effect (DWARF 5, section 2.5.1.5). */
static bool decode_referent(struct unit *unit, const struct operation *op, int *budget,
                            operation_array *out)
{
    struct unit *home = --*budget < 0 ? NULL : unit_containing(unit->home, op->number);
    struct die die;
    if (!home || !die_read(home, op->number, &die))
        return false;
    if (op->code == DW_OP_GNU_variable_value)
        return decode_variable_value(&die, budget, out);
    return !die_has(&die, AT_LOCATION) || (die_is_block(&die, AT_LOCATION) &&
                                           decode(home, die_block(&die, AT_LOCATION), budget, out));
}

/* Puts `part` in the place of the operation at `index`. */
static void splice(operation_array *whole, size_t index, const operation_array *part)
{
    operation_array result = {0};
    for (size_t i = 0; i < whole->count; i++) {
        struct operation op = whole->items[i];
        if (operation_is_branch(&op) && op.number > index)
            op.number = op.number - 1 + part->count;
        if (i != index)
            array_push(&result, op);
        for (size_t j = 0; i == index && j < part->count; j++) {
            op = part->items[j];
            op.number += operation_is_branch(&op) ? index : 0;
            array_push(&result, op);
        }
    }
    array_deinit(whole);
    *whole = result;
}

static bool decode(struct unit *unit, struct span bytes, int *budget, operation_array *out)
{
    const struct expression_format format = {unit->address_size,
                                             unit->version == 2 ? unit->address_size
                                                                : unit->offset_size,
                                             unit->offset,
                                             unit,
                                             indexed_address,
                                             base_type,
                                             .keeps_references = true};
    bool is_sound = expression_decode(bytes, &format, out);
    for (size_t i = out->count; is_sound && i--;) {
        if (!is_reference(&out->items[i]))
            continue;
        operation_array part = {0};
        is_sound = decode_referent(unit, &out->items[i], budget, &part);
        splice(out, i, &part);
        array_deinit(&part);
    }
    return is_sound;
}

bool decode_in_unit(struct unit *unit, struct span bytes, operation_array *out)
{
    int budget = MAX_REFERENCES;
    return decode(unit, bytes, &budget, out);
}
