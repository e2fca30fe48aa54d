#include "dwarf/expr/evaluate.h"

struct machine {
    const struct expression_host *host;
    size_t depth;
    struct piece piece; /* the location described since the last DW_OP_piece */
    struct stack_value stack[MAX_EXPRESSION_STACK];
};

static bool fail_at_limit(const struct machine *machine, const char *limit)
{
    if (machine->host->past_limit)
        machine->host->past_limit(machine->host->context, limit);
    return false;
}

static bool push_typed(struct machine *machine, unsigned __int128 bits, uint16_t type)
{
    if (machine->depth == MAX_EXPRESSION_STACK)
        return fail_at_limit(machine, "64 values on its stack");
    machine->stack[machine->depth++] = stack_value_of(bits, type, machine->host->word_size);
    return true;
}

static bool push(struct machine *machine, uint64_t value)
{
    return push_typed(machine, value, 0);
}

static unsigned __int128 wide_of(struct span bytes)
{
    unsigned __int128 bits = 0;
    for (size_t i = MIN(bytes.size, sizeof bits); i--;)
        bits = bits << 8 | bytes.data[i];
    return bits;
}

static bool dereference(struct machine *machine, const struct operation *op)
{
    const struct expression_host *host = machine->host;
    uint8_t bytes[16];
    const uint64_t address = (uint64_t)machine->stack[--machine->depth].bits;
    return op->number <= sizeof bytes && host->read_memory &&
           host->read_memory(host->context, address, bytes, op->number) &&
           push_typed(machine, wide_of((struct span){bytes, op->number}), op->type);
}

/* Operations that take nothing from the stack. */
static bool produce(struct machine *machine, const struct operation *op)
{
    const struct expression_host *host = machine->host;
    unsigned __int128 bits;
    uint64_t base;
    switch (op->code) {
    case DW_OP_addr:
        return push(machine, op->number + host->bias);
    case DW_OP_consts:
        return push(machine, (uint64_t)op->offset);
    case DW_OP_const_type:
        return push_typed(machine, wide_of(op->block), op->type);
    case DW_OP_bregx:
    case DW_OP_regval_type:
        return host->read_register && host->read_register(host->context, op->number, &bits) &&
               push_typed(machine, bits + (unsigned __int128)op->offset, op->type);
    case DW_OP_fbreg:
        return host->frame_base && host->frame_base(host->context, &base) &&
               push(machine, base + (uint64_t)op->offset);
    case DW_OP_push_object_address:
        return host->object_address && push(machine, *host->object_address);
    case DW_OP_call_frame_cfa:
        return host->call_frame_address && host->call_frame_address(host->context, &base) &&
               push(machine, base);
    case DW_OP_entry_value:
    case DW_OP_GNU_parameter_ref:
        return host->entry_value && host->entry_value(host->context, op, &bits) &&
               push_typed(machine, bits, op->type);
    case DW_OP_regx:
        machine->piece = (struct piece){.kind = PIECE_REGISTER, .number = op->number};
        return true;
    case DW_OP_implicit_value:
    case DW_OP_implicit_pointer:
        machine->piece =
            (struct piece){.kind = op->code == DW_OP_implicit_value ? PIECE_BYTES : PIECE_SYNTHETIC,
                           .number = (uint64_t)op->offset,
                           .bytes = op->block};
        return true;
    default:
        return op->code == DW_OP_nop;
    }
}

static bool rotate(struct machine *machine, size_t count)
{
    if (machine->depth < count)
        return false;
    struct stack_value *first = &machine->stack[machine->depth - count];
    const struct stack_value top = first[count - 1];
    memmove(first + 1, first, (count - 1) * sizeof *first);
    *first = top;
    return true;
}

static bool execute(struct machine *machine, const struct operation *op)
{
    if (!machine->depth)
        return produce(machine, op);
    const struct expression_host *host = machine->host;
    struct stack_value *top = &machine->stack[machine->depth - 1];
    uint64_t address;
    switch (op->code) {
    case DW_OP_drop:
        machine->depth--;
        return true;
    case DW_OP_pick:
        if (op->number >= machine->depth || !push(machine, 0))
            return false;
        top[1] = *(top - op->number);
        return true;
    case DW_OP_swap:
    case DW_OP_rot:
        return rotate(machine, op->code == DW_OP_swap ? 2 : 3);
    case DW_OP_deref_type:
        return dereference(machine, op);
    case DW_OP_abs:
    case DW_OP_neg:
    case DW_OP_not:
        return stack_value_unary(op->code, top);
    case DW_OP_plus_uconst:
        return stack_value_binary(DW_OP_plus, top, stack_value_of(op->number, 0, 8),
                                  host->word_size);
    case DW_OP_and ... DW_OP_mul:
    case DW_OP_or ... DW_OP_plus:
    case DW_OP_shl ... DW_OP_xor:
    case DW_OP_eq ... DW_OP_ne:
        machine->depth--;
        return machine->depth > 0 && stack_value_binary(op->code, top - 1, *top, host->word_size);
    case DW_OP_convert:
        return stack_value_convert(top, op->type, host->word_size);
    case DW_OP_reinterpret:
        *top = stack_value_of(top->bits, op->type, host->word_size);
        return true;
    case DW_OP_form_tls_address:
        machine->depth--;
        return host->thread_local_address &&
               host->thread_local_address(host->context, (uint64_t)top->bits, &address) &&
               push(machine, address);
    case DW_OP_stack_value:
        machine->piece = (struct piece){.kind = PIECE_VALUE, .value = *top};
        machine->depth--;
        return true;
    default:
        return produce(machine, op);
    }
}

static struct piece take_piece(struct machine *machine)
{
    struct piece piece = machine->piece;
    if (piece.kind == PIECE_MISSING && machine->depth) {
        piece.kind = PIECE_MEMORY;
        piece.value = machine->stack[--machine->depth];
        piece.number = (uint64_t)piece.value.bits;
    }
    machine->piece = (struct piece){0};
    return piece;
}

static bool run(struct machine *machine, const operation_array *operations, piece_array *pieces)
{
    size_t next = 0;
    for (size_t steps = 0; next < operations->count; steps++) {
        if (steps == MAX_EXPRESSION_STEPS)
            return fail_at_limit(machine, "10,000 steps");
        const struct operation *op = &operations->items[next++];
        if (op->code == DW_OP_bit_piece && pieces) {
            array_push(pieces, take_piece(machine));
            array_last(pieces)->bit_size = op->number;
            array_last(pieces)->bit_offset = (uint64_t)op->offset;
        } else if (op->code == DW_OP_bra && machine->depth) {
            next = machine->stack[--machine->depth].bits ? op->number : next;
        } else if (op->code == DW_OP_skip) {
            next = op->number;
        } else if (!execute(machine, op)) {
            return false;
        }
    }
    return next == operations->count;
}

static void start(struct machine *machine, const struct expression_host *host)
{
    machine->host = host;
    machine->depth = 0;
    machine->piece = (struct piece){0};
}

bool expression_locate(const operation_array *operations, const struct expression_host *host,
                       piece_array *out)
{
    struct machine machine;
    start(&machine, host);
    out->count = 0;
    if (!run(&machine, operations, out))
        return false;
    if (!out->count)
        array_push(out, take_piece(&machine));
    return true;
}

bool expression_compute(const operation_array *operations, const struct expression_host *host,
                        const uint64_t *initial, unsigned __int128 *out)
{
    struct machine machine;
    start(&machine, host);
    if (initial)
        push(&machine, *initial);
    if (!run(&machine, operations, NULL))
        return false;
    const struct piece piece = take_piece(&machine);
    if (piece.kind == PIECE_REGISTER)
        return host->read_register && host->read_register(host->context, piece.number, out);
    *out = piece.kind == PIECE_BYTES ? wide_of(piece.bytes) : piece.value.bits;
    return piece.kind != PIECE_MISSING && piece.kind != PIECE_SYNTHETIC;
}
