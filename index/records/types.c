/* From DWARF's types to the pool's whole ones. */
#include "dwarf/info/bookmark.h"
#include "index/records/builder.h"

enum { MAX_DIMENSIONS = 32, CUT_SHIFT = 40 };

/* A DIE takes over a kilobyte, which should not be in each frame of the recursion. */
#define OWN_FRAME __attribute__((noinline))

static pool_id qualified_name(struct builder *builder, const struct die *die)
{
    struct buffer *name = &builder->name;
    name->size = 0;
    const uint16_t language = builder->unit->language;
    if (!language_is_cxx(language) && language != DW_LANG_Rust && die->tag != DW_TAG_base_type)
        return builder_string(builder, die, AT_NAME);
    return append_qualified_name(&builder->parents, die, name)
               ? pool_add_string(builder->pool, buffer_text(name))
               : 0;
}

static pool_id add_base(struct builder *builder, const struct die *die, char prefix)
{
    struct type_record type = {.size = die_number(die, AT_BYTE_SIZE),
                               .name = qualified_name(builder, die)};
    describe_base(builder, die, type.size == 2 || type.size == 4 ? prefix : 0, &type);
    describe_storage(die, &type);
    return type_record_add(builder->pool, &type);
}

OWN_FRAME static void describe_typedef(struct builder *builder, const struct die *die,
                                       struct type_record *out)
{
    const char prefix = character_prefix(die_string(die, AT_NAME));
    struct die base;
    out->kind = TYPE_TYPEDEF;
    out->flags = go_flags(die);
    out->name = qualified_name(builder, die);
    out->target = prefix && follow_type(die, &base, NULL) && base.tag == DW_TAG_base_type
                      ? add_base(builder, &base, prefix)
                      : builder_type(builder, die);
}

OWN_FRAME static void describe_member_pointer(struct builder *builder, const struct die *die,
                                              struct type_record *out)
{
    struct die part;
    const bool is_method = follow_type(die, &part, NULL) && part.tag == DW_TAG_subroutine_type;
    out->kind = is_method ? TYPE_METHOD_POINTER : TYPE_MEMBER_POINTER;
    out->size = (uint64_t)die->unit->address_size * (is_method ? 2 : 1);
    out->target = builder_type(builder, die);
    if (die_follow(die, AT_CONTAINING_TYPE, &part))
        out->owner = builder_whole_type(builder, &part);
}

/* gcc describes all variants of a constructor or a destructor by one origin, whose hidden
 * parameters only some of them have. */
static bool is_left_out(const struct die *parameter, const struct die *copy)
{
    const char *name = die_has(parameter, AT_ARTIFICIAL) ? die_string(parameter, AT_NAME) : NULL;
    struct die child;
    if (!copy || !name || (strcmp(name, "__in_chrg") != 0 && strcmp(name, "__vtt_parm") != 0))
        return false;
    die_each_child (&child, copy)
        if (die_reference_key(&child, AT_ORIGIN) == die_key(parameter))
            return false;
    return true;
}

static void write_parameters(struct builder *builder, const struct die *function,
                             const struct die *copy, int depth, struct buffer *members,
                             struct type_record *out)
{
    struct die child, storage;
    die_each_child (&child, function) {
        if (child.tag == DW_TAG_GNU_formal_parameter_pack && !depth)
            write_parameters(builder, &child, NULL, 1, members, out);
        if (child.tag == DW_TAG_unspecified_parameters)
            out->flags |= TYPE_IS_VARIADIC;
        if (child.tag != DW_TAG_formal_parameter || is_left_out(&child, copy))
            continue;
        struct member_record parameter = {
            MEMBER_PARAMETER,
            .flags = die_inherit(&child, AT_ARTIFICIAL, &storage) ? MEMBER_IS_ARTIFICIAL : 0};
        parameter.type = builder_type(builder, die_inherit(&child, AT_TYPE, &storage) ?: &child);
        member_record_write(&parameter, members);
    }
}

/* A copy of a function may lack parameters that its abstract origin has, or reorder them. */
OWN_FRAME static void describe_function(struct builder *builder, const struct die *die,
                                        struct buffer *members, struct type_record *out)
{
    struct die origin, storage;
    const struct die *copy = die_follow(die, AT_ORIGIN, &origin) ? die : NULL;
    die = copy ? &origin : die;
    *out = (struct type_record){TYPE_FUNCTION, .size = 1};
    out->target = builder_type(builder, die_inherit(die, AT_TYPE, &storage) ?: die);
    if (language_is_cxx(builder->unit->language) || builder->unit->language == DW_LANG_Rust ||
        die_inherit(die, AT_PROTOTYPED, &storage))
        out->flags = TYPE_IS_PROTOTYPED;
    write_parameters(builder, die, copy, 0, members, out);
    out->members = buffer_span(members);
}

static void read_bound(struct builder *builder, const struct die *subrange, struct buffer *bound,
                       struct type_record *out)
{
    const enum slot slot = die_has(subrange, AT_COUNT) ? AT_COUNT : AT_UPPER_BOUND;
    struct die holder;
    bound->size = 0;
    out->number = die_number(subrange, slot);
    if (slot == AT_UPPER_BOUND && die_has(subrange, slot))
        out->number++; /* the bound is inclusive */
    if (die_is_block(subrange, slot) && decode_expression(builder, subrange, slot)) {
        array_push(&builder->operations, (struct operation){.code = DW_OP_stack_value});
        buffer_byte(bound, LOCATION_EXPRESSION);
        expression_pack(&builder->operations, bound);
    } else if (die_has(subrange, slot) && !die_is_constant(subrange, slot)) {
        const uint64_t entry = builder->entry;
        builder->entry = 0;
        if (die_follow(subrange, slot, &holder) && die_has(&holder, AT_LOCATION))
            write_location(builder, &holder, AT_LOCATION, bound);
        else
            buffer_byte(bound, LOCATION_EXPRESSION);
        builder->entry = entry;
    }
    out->flags |= die_has(subrange, slot) ? 0 : TYPE_IS_INCOMPLETE;
    out->bound = buffer_span(bound);
}

/* The last dimension is the innermost array. */
OWN_FRAME static pool_id add_array(struct builder *builder, const struct die *die)
{
    uint64_t subranges[MAX_DIMENSIONS];
    size_t count = 0;
    struct die child;
    die_each_child (&child, die) {
        if (count == MAX_DIMENSIONS) {
            unit_damage(die->unit, die->offset, "an array passes the limit of 32 dimensions",
                        "took its type as unknown");
            return 0;
        }
        if (child.tag == DW_TAG_subrange_type)
            subranges[count++] = child.offset;
    }
    AUTO_BUFFER bound = {0};
    pool_id id = count ? builder_type(builder, die) : 0;
    while (count-- && die_read(die->unit, subranges[count], &child)) {
        struct type_record array = {TYPE_ARRAY, die_has(die, AT_VECTOR) ? TYPE_IS_VECTOR : 0,
                                    .target = id};
        read_bound(builder, &child, &bound, &array);
        describe_storage(die, &array);
        id = type_record_add(builder->pool, &array);
    }
    return id;
}

/* strstr, but faster for a word with a character that names seldom have, at index `rare`. */
static bool contains(const char *name, const char *word, size_t rare)
{
    for (const char *at = name; (at = strchr(at, word[rare])); at++)
        if ((size_t)(at - name) >= rare && *(at - rare) == *word &&
            strncmp(at - rare, word, strlen(word)) == 0)
            return true;
    return false;
}

/* gcc names the function of a template's argument that is local to one. clang does not. */
static bool has_linkage(struct builder *builder, const struct die *die, const char *name)
{
    return language_is_cxx(builder->unit->language) && *name && !contains(name, "(anonymous", 0) &&
           !contains(name, "lambda", 3) && !contains(name, "unnamed", 0) &&
           !contains(name, builder->is_from_gcc ? ")::" : "<", 0) &&
           !die_is_local(&builder->parents, die);
}

/* By C++'s rule of one definition, a name with linkage means one class in all units. The size, the
 * line and the kinds of members tell apart those that break the rule, and those in which one unit
 * has instances of member templates, or static members, that another leaves out. */
static uint64_t identity_of(struct builder *builder, const struct die *die, const char *name)
{
    if (!has_linkage(builder, die, name))
        return hash_mix(0, die_key(die));
    uint64_t shape = 0;
    struct die_outline child;
    for (uint64_t at = die->next;
         die->has_children && die_outline(die->unit, at, &child) && child.tag;
         at = child.sibling
                  ?: child.has_children ? die_skip(die->unit, at)
                                        : child.next)
        shape = hash_mix(hash_mix(hash_mix(shape, child.tag), (uint64_t)child.slots),
                         (uint64_t)(child.slots >> 64));
    const uint64_t identity = hash_mix(hash_bytes(span_of_string(name)), shape);
    return hash_mix(hash_mix(identity, die_number(die, AT_BYTE_SIZE)),
                    die_number(die, AT_DECL_LINE));
}

/* In a backtrace, printers read the members of the library's own classes, and of no others. */
static bool may_be_read_by_printer(const struct builder *builder, const char *name)
{
    static const char *const libraries[] = {"std::", "__gnu_", "core::", "alloc::", "hashbrown::"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0)
            return true;
    return !*name || builder->has_printer(name);
}

OWN_FRAME static pool_id add_aggregate(struct builder *builder, const struct die *die)
{
    struct buffer *name = &builder->name;
    name->size = 0;
    AUTO_BUFFER bookmark = {0};
    const bool has_name = append_qualified_name(&builder->parents, die, name);
    const bool is_declared = die_has(die, AT_DECLARATION);
    const uint64_t identity = is_declared ? 0 : identity_of(builder, die, buffer_text(name));
    pool_id id = is_declared ? 0 : pool_find_identity(builder->pool, identity);
    if (id)
        return id;
    if (!is_declared)
        bookmark_write(builder->unit, die, &bookmark);
    struct type_record type = {die->tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCTURE,
                               (is_declared ? TYPE_IS_INCOMPLETE : 0) | go_flags(die) |
                                   (die->tag == DW_TAG_class_type ? TYPE_IS_CLASS : 0),
                               die_number(die, AT_BYTE_SIZE),
                               .name =
                                   has_name ? pool_add_string(builder->pool, buffer_text(name)) : 0,
                               .bookmark = buffer_span(&bookmark)};
    describe_storage(die, &type);
    id = type_record_add(builder->pool, &type);
    if (!is_declared && pool_claim_identity(builder->pool, identity, &id) &&
        (!builder->has_printer || go_flags(die) ||
         may_be_read_by_printer(builder, buffer_text(name))))
        array_push(&builder->new_aggregates, (struct new_aggregate){id, die->unit, die->offset});
    return id;
}

static uint32_t qualifier_of(uint16_t tag)
{
    return tag == DW_TAG_const_type      ? TYPE_IS_CONST
           : tag == DW_TAG_volatile_type ? TYPE_IS_VOLATILE
           : tag == DW_TAG_restrict_type ? TYPE_IS_RESTRICT
                                         : TYPE_IS_ATOMIC;
}

static pool_id add_whole_type(struct builder *builder, const struct die *die)
{
    struct die definition;
    if (die_follow(die, AT_SIGNATURE, &definition))
        return builder_whole_type(builder, &definition);
    if (needs_shape(builder, die))
        return add_shaped(builder, die);
    AUTO_BUFFER members = {0};
    struct type_record type = {.size = die_number(die, AT_BYTE_SIZE)};
    switch (die->tag) {
    case DW_TAG_base_type:
        return add_base(builder, die, character_prefix(die_string(die, AT_NAME)));
    case DW_TAG_array_type:
        return add_array(builder, die);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return add_aggregate(builder, die);
    case DW_TAG_typedef:
        describe_typedef(builder, die, &type);
        break;
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        type = (struct type_record){TYPE_QUALIFIED, qualifier_of(die->tag),
                                    .target = builder_type(builder, die)};
        break;
    case DW_TAG_enumeration_type:
        describe_enumeration(builder, die, &members, &type);
        type.flags |= die_has(die, AT_ENUM_CLASS) ? TYPE_IS_CLASS : 0;
        type.name = qualified_name(builder, die);
        type.target = die_has(die, AT_TYPE) ? builder_type(builder, die) : 0;
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        type.kind = die->tag == DW_TAG_pointer_type ? TYPE_POINTER : TYPE_REFERENCE;
        type.flags = die->tag == DW_TAG_rvalue_reference_type ? TYPE_IS_RVALUE : 0;
        type.size = type.size ?: die->unit->address_size;
        type.name = builder_string(builder, die, AT_NAME);
        type.target = builder_type(builder, die);
        break;
    case DW_TAG_unspecified_type:
        type = (struct type_record){TYPE_INTEGER, .size = die->unit->address_size,
                                    .name = qualified_name(builder, die)};
        break;
    case DW_TAG_ptr_to_member_type:
        describe_member_pointer(builder, die, &type);
        break;
    case DW_TAG_subroutine_type:
    case DW_TAG_subprogram:
        describe_function(builder, die, &members, &type);
        break;
    default:
        if (!type.size)
            return 0;
    }
    describe_storage(die, &type);
    return type_record_add(builder->pool, &type);
}

/* What was cut short at some depth may be whole when it is reached by a shorter way. */
static bool recall(struct builder *builder, uint64_t key, pool_id *out)
{
    const uint64_t known = map_get(&builder->types, key).number, cut_at = known >> CUT_SHIFT;
    if (!known || cut_at > (uint64_t)builder->type_depth + 1)
        return false;
    builder->cut_types += cut_at != 0;
    *out = (pool_id)(known - 1);
    return true;
}

/* Makes the type with that key once. */
static pool_id remember(struct builder *builder, uint64_t key, const struct die *die,
                        pool_id (*add)(struct builder *, const struct die *))
{
    pool_id id;
    if (recall(builder, key, &id))
        return id;
    if (builder->type_depth >= MAX_TYPE_DEPTH) {
        report_deep_type(die);
        builder->cut_types++;
        return 0;
    }
    /* Until it is made, a type that contains itself finds the unknown type there. */
    map_put_number(&builder->types, key, 1);
    const uint64_t cut_before = builder->cut_types, depth = (uint64_t)++builder->type_depth;
    id = add(builder, die);
    builder->type_depth--;
    map_put_number(&builder->types, key,
                   ((uint64_t)id + 1) | (builder->cut_types > cut_before ? depth << CUT_SHIFT : 0));
    return id;
}

pool_id builder_whole_type(struct builder *builder, const struct die *type)
{
    return remember(builder, die_key(type), type, add_whole_type);
}

pool_id builder_type(struct builder *builder, const struct die *typed)
{
    const uint64_t key = die_reference_key(typed, AT_TYPE);
    struct die type;
    pool_id id;
    if (recall(builder, key, &id))
        return id;
    if (builder->detail == RECORD_LOCALS && !die_has(typed, AT_TYPE))
        return type_record_add(builder->pool, &(struct type_record){TYPE_VOID, .size = 1});
    if (builder->detail == RECORD_LOCALS)
        return die_follow(typed, AT_TYPE, &type) ? builder_whole_type(builder, &type) : 0;
    /* All typedefs of an enumeration share one reading of its enumerators. */
    const bool is_shared = follow_type(typed, &type, NULL) && type.tag == DW_TAG_enumeration_type;
    id = remember(builder, is_shared ? die_key(&type) : key, typed, add_summary);
    map_put_number(&builder->types, key, (uint64_t)id + 1);
    return id;
}
