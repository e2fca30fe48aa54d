/* What a name stands for, as the pool holds it. */
#include "index/names/names.h"
#include "index/records/builder.h"

static void describe_variable(struct builder *builder, const struct die *die, bool is_external,
                              struct buffer *location, struct entity *out)
{
    struct die storage;
    out->type = builder_type(builder, die_inherit(die, AT_TYPE, &storage) ?: die);
    out->symbol = is_external ? pool_add_string(builder->pool, symbol_of(die)) : 0;
    write_value(builder, die, false, location);
}

static pool_id add_namespace(struct builder *builder, const struct die *die)
{
    AUTO_BUFFER name = {0};
    struct die namespace;
    if (!follow_alias(die, &namespace) ||
        !append_qualified_name(&builder->parents, &namespace, &name))
        return 0;
    return type_record_add(
        builder->pool,
        &(struct type_record){TYPE_UNKNOWN, TYPE_IS_NAMESPACE,
                              .name = pool_add_string(builder->pool, buffer_text(&name))});
}

pool_id entity_add(struct builder *builder, const struct unit_name *name)
{
    struct die die;
    struct entity entity = {0};
    AUTO_BUFFER location = {0};
    AUTO_BUFFER blob = {0};
    if ((name->kind == NAME_NAMESPACE && !language_is_cxx(name->unit->language)) ||
        !die_read(name->unit, name->offset, &die))
        return 0;
    builder->entry = 0;
    if (name->kind == NAME_VARIABLE)
        describe_variable(builder, &die, name->flags & NAME_IS_EXTERNAL, &location, &entity);
    else if (name->kind == NAME_NAMESPACE)
        entity.type = add_namespace(builder, &die);
    else if (die.tag == DW_TAG_template_type_parameter)
        entity.type = builder_type(builder, &die);
    else
        entity.type = builder_whole_type(builder, &die);
    if (name->kind == NAME_FUNCTION) {
        die_ranges(&die, &builder->ranges);
        entity.address = builder->ranges.count ? builder->ranges.items[0].start : 0;
    }
    if (name->kind == NAME_ENUMERATOR && unit_name_die(name, &die))
        write_value(builder, &die, false, &location);
    if (name->kind == NAME_VARIABLE && !(name->flags & NAME_IS_DEFINED))
        location.size = 0;
    buffer_uleb(&blob, entity.type);
    buffer_uleb(&blob, entity.symbol);
    buffer_uleb(&blob, entity.address);
    buffer_append(&blob, buffer_span(&location));
    return pool_add(builder->pool, buffer_span(&blob));
}

struct entity entity_get(const struct pool *pool, pool_id id)
{
    struct cursor in = cursor_over(pool_get(pool, id));
    struct entity entity = {.type = (pool_id)cursor_uleb(&in)};
    entity.symbol = (pool_id)cursor_uleb(&in);
    entity.address = cursor_uleb(&in);
    entity.location = cursor_rest(&in);
    return entity;
}
