/* Call sites: where a call goes, and what the caller passed. */
#include "index/records/builder.h"

struct callee {
    uint32_t flags;
    pool_id name;
    uint64_t address;
};

/* gdb does not follow a call from C++ to a function that is declared without a linkage name, and
 * so neither do we: the frames and values that result would not be in its text. */
static bool is_found_by_name(const struct builder *builder, const struct die *function)
{
    struct die storage;
    if (language_is_cxx(builder->unit->language) &&
        !die_inherit(function, AT_LINKAGE_NAME, &storage))
        return false;
    return die_inherit(function, AT_DECLARATION, &storage) &&
           !die_inherit(function, AT_SPECIFICATION, &storage);
}

static struct callee callee_of(struct builder *builder, const struct die *site)
{
    const uint64_t key = die_reference_key(site, AT_ORIGIN);
    struct callee *callee = map_get(&builder->callees, key).pointer;
    struct die function;
    if (callee || !die_follow(site, AT_ORIGIN, &function))
        return callee ? *callee : (struct callee){0};

    callee = arena_new(&builder->arena, struct callee);
    callee->name = builder_symbol(builder, &function);
    die_ranges(&function, &builder->ranges);
    if (builder->ranges.count) {
        callee->flags = CALL_TO_ADDRESS | (builder->ranges.count > 1 ? CALL_TO_SPLIT : 0);
        callee->address = builder->ranges.items[0].start;
    } else if (is_found_by_name(builder, &function)) {
        callee->flags = CALL_BY_NAME;
    }
    map_put_pointer(&builder->callees, key, callee);
    return *callee;
}

static bool argument_key(struct builder *builder, const struct die *argument, uint64_t *out)
{
    if (!die_has(argument, AT_LOCATION)) {
        const uint64_t offset =
            die_reference_key(argument, AT_ORIGIN) - argument->unit->home->key_base;
        *out = offset << ARGUMENT_KIND_BITS | ARGUMENT_FOR_PARAMETER;
        return die_has(argument, AT_ORIGIN);
    }
    if (!decode_expression(builder, argument, AT_LOCATION) || builder->operations.count != 1)
        return false;
    const struct operation *op = &builder->operations.items[0];
    *out = op->code == DW_OP_regx ? op->number << ARGUMENT_KIND_BITS | ARGUMENT_IN_REGISTER
                                  : (uint64_t)op->offset << ARGUMENT_KIND_BITS | ARGUMENT_ON_STACK;
    return op->code == DW_OP_regx || op->code == DW_OP_bregx;
}

static void write_expression_block(struct builder *builder, const struct die *die, enum slot slot)
{
    const size_t block = buffer_open_block(&builder->call_sites);
    write_expression(builder, die, slot, &builder->call_sites);
    buffer_close_block(&builder->call_sites, block);
}

static uint64_t write_arguments(struct builder *builder, const struct die *site)
{
    struct die argument;
    if (!site->has_children)
        return site->next;
    die_each_child (&argument, site) {
        uint64_t key;
        if (!argument_key(builder, &argument, &key))
            continue;
        buffer_uleb(&builder->call_sites, key);
        write_expression_block(builder, &argument, AT_CALL_VALUE);
        write_expression_block(builder, &argument, AT_CALL_DATA_VALUE);
    }
    return argument.next;
}

uint64_t write_call_site(struct builder *builder, const struct die *site)
{
    uint64_t return_address;
    if (builder->detail == RECORD_LINES || !die_address(site, AT_LOW_PC, &return_address))
        return die_skip(site->unit, site->offset);
    /* A search for lost frames reads all tail calls of a function. */
    if (!die_number(site, AT_TAIL_CALL) &&
        !focus_meets(builder, (struct range){return_address - 1, return_address}))
        return die_skip(site->unit, site->offset);
    const struct callee callee =
        die_has(site, AT_CALL_TARGET) ? (struct callee){0} : callee_of(builder, site);
    struct buffer *out = &builder->call_sites;
    buffer_sleb(out, (int64_t)(return_address - builder->entry));
    const size_t block = buffer_open_block(out);
    buffer_uleb(out, callee.flags | (die_number(site, AT_TAIL_CALL) ? CALL_IS_TAIL : 0));
    buffer_uleb(out, callee.name);
    if (callee.flags & CALL_TO_ADDRESS)
        buffer_uleb(out, callee.address);
    write_expression_block(builder, site, AT_CALL_TARGET);
    const uint64_t end = write_arguments(builder, site);
    buffer_close_block(out, block);
    return end;
}
