/* The tree of a function's scopes, each with its variables.
 *
 * A scope's variables are stored before its children, but met in any order. So they gather on a
 * stack, and are put in place when the scope ends. */
#include "core/base/leb.h"
#include "index/records/builder.h"

struct open_scope {
    const struct abstract *abstract;
    size_t first_variable, first_key;
    int depth;
};

void write_ranges(const struct builder *builder, const range_array *ranges, struct buffer *out)
{
    const size_t block = buffer_open_block(out);
    array_each (range, ranges) {
        buffer_uneven_sleb(out, (int64_t)(range->start - builder->entry));
        buffer_uneven_uleb(out, range->end - range->start);
    }
    buffer_close_block(out, block);
}

/* `concrete` is NULL for a variable that this copy of the function does not mention. */
static void write_variable(struct builder *builder, const struct declaration *declaration,
                           const struct die *concrete)
{
    struct buffer *out = &builder->variables;
    struct die abstract;
    if (!declaration->id)
        return;
    buffer_uneven_uleb(out, declaration->id);
    const size_t block = buffer_open_block(out);
    if (concrete && concrete->tag == DW_TAG_label && die_has(concrete, AT_LOW_PC))
        buffer_byte(out, LOCATION_EXPRESSION);
    else if (concrete && (die_has(concrete, AT_LOCATION) || die_has(concrete, AT_CONST_VALUE)))
        write_variable_value(builder, concrete, declaration->keeps_referent, out);
    else if (declaration->has_value && die_read(declaration->unit, declaration->offset, &abstract))
        write_value(builder, &abstract, declaration->keeps_referent, out);
    buffer_close_block(out, block);
}

static void add_variable(struct builder *builder, const struct open_scope *scope,
                         const struct die *variable)
{
    const uint64_t key = die_reference_key(variable, AT_ORIGIN);
    array_push(&builder->keys_seen, key);
    const struct declaration *known = scope->abstract->declarations;
    const size_t below = count_up_to(known, scope->abstract->declaration_count, sizeof *known, key);
    if (below && known[below - 1].key == key && !known[below - 1].is_of_block &&
        !die_has(variable, AT_TYPE)) {
        write_variable(builder, &known[below - 1], variable);
        return;
    }
    const struct declaration declaration = builder_declaration(builder, variable, false);
    write_variable(builder, &declaration, variable);
}

static void add_unmentioned_variables(struct builder *builder, const struct open_scope *scope)
{
    if (!scope->abstract->declaration_count)
        return;
    const size_t count = builder->keys_seen.count - scope->first_key;
    uint64_t *seen = count ? builder->keys_seen.items + scope->first_key : NULL;
    /* Mostly, a copy mentions them all, in their order or in the reverse. */
    const struct declaration *known = scope->abstract->declarations;
    size_t forward = 0, backward = 0;
    for (size_t i = 0; count == scope->abstract->declaration_count && i < count; i++) {
        forward += seen[i] == known[i].key;
        backward += seen[count - 1 - i] == known[i].key;
    }
    if (MAX(forward, backward) == scope->abstract->declaration_count)
        return;
    sort_by_key(seen, count, sizeof *seen);
    for (size_t i = 0; i < scope->abstract->declaration_count; i++) {
        const struct declaration *declaration = &scope->abstract->declarations[i];
        const size_t below = count_up_to(seen, count, sizeof *seen, declaration->key);
        if (!seen || !below || seen[below - 1] != declaration->key)
            write_variable(builder, declaration, NULL);
    }
}

static void write_child_directory(const struct builder *builder, struct span children,
                                  struct buffer *out)
{
    directory_entry_array entries = {0};
    for (struct cursor in = cursor_over(children);
         children.size >= DIRECTORY_MIN_LIST_SIZE && cursor_left(&in);) {
        const uint64_t offset = children.size - cursor_left(&in);
        struct cursor child = cursor_over(cursor_block(&in));
        for (struct cursor ranges = cursor_over(cursor_block(&child)); cursor_left(&ranges);) {
            const uint64_t start = builder->entry + (uint64_t)cursor_sleb(&ranges);
            array_push(&entries,
                       (struct directory_entry){{start, start + cursor_uleb(&ranges)}, offset});
        }
    }
    directory_write(&entries, out);
}

/* Puts the variables and the directory before the children, which start at `place`. */
static void insert_head(struct builder *builder, const struct open_scope *scope, size_t place,
                        struct buffer *out)
{
    /* With no children yet, the head is made in place. */
    struct buffer *head = out->size == place ? out : &builder->scope_head;
    const struct span children = span_slice(buffer_span(out), place, UINT64_MAX);
    builder->scope_head.size = 0;
    buffer_block(head,
                 span_slice(buffer_span(&builder->variables), scope->first_variable, UINT64_MAX));
    write_child_directory(builder, children, head);
    if (head != out) {
        buffer_room(out, head->size);
        memmove(out->data + place + head->size, out->data + place, out->size - place);
        memcpy(out->data + place, head->data, head->size);
        out->size += head->size;
    }
    builder->variables.size = scope->first_variable;
    builder->keys_seen.count = scope->first_key;
}

static uint64_t write_scope(struct builder *builder, const struct die *die, int depth,
                            struct buffer *out);

static bool is_call_site(uint16_t tag)
{
    return tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site;
}

/* Returns the offset after the children. */
static uint64_t write_children(struct builder *builder, const struct open_scope *scope,
                               const struct die *parent, struct buffer *out)
{
    struct unit *unit = parent->unit;
    struct die child;
    uint64_t next = parent->next;
    /* Blocks that make no scope of their own are entered in this same loop. */
    size_t levels = parent->has_children;
    while (levels && die_read(unit, next, &child)) {
        const bool is_block = child.tag == DW_TAG_lexical_block || child.tag == DW_TAG_common_block;
        const bool has_code = die_has(&child, AT_LOW_PC) || die_has(&child, AT_RANGES);
        if (is_block && builder->detail == RECORD_LOCALS)
            array_push(&builder->keys_seen, die_reference_key(&child, AT_ORIGIN));
        if (!child.tag || (is_block && !(builder->detail == RECORD_LOCALS && has_code))) {
            if (!child.tag)
                levels--;
            if (child.has_children)
                levels++;
            next = child.next;
        } else if (is_block || child.tag == DW_TAG_inlined_subroutine) {
            next = write_scope(builder, &child, scope->depth + 1, out);
        } else if (builder->detail != RECORD_LOCALS && is_call_site(child.tag)) {
            next = write_call_site(builder, &child);
        } else {
            builder->hides_names |= hides_names(&child) ||
                                    (child.tag == DW_TAG_template_value_parameter && !scope->depth);
            if (builder_wants_variable(builder, child.tag) &&
                (levels == 1 || child.tag != DW_TAG_formal_parameter))
                add_variable(builder, scope, &child);
            next = child.has_children ? die_skip(unit, child.offset) : child.next;
        }
    }
    builder->lacks_scopes |= levels > 0;
    return next;
}

/* Of a scope that is out of focus, the record has only the calls and where its functions are
 * defined. Returns the offset after its children. */
static uint64_t skim_scope(struct builder *builder, const struct die *scope)
{
    struct unit *unit = scope->unit;
    struct die_outline outline;
    struct die die;
    uint64_t offset = scope->offset;
    int64_t depth = 0;
    do {
        if (!die_outline(unit, offset, &outline))
            return unit->end;
        bool is_entered = outline.tag == DW_TAG_lexical_block;
        const bool is_inlined = outline.tag == DW_TAG_inlined_subroutine;
        if (is_inlined && die_read(unit, offset, &die)) {
            die_ranges(&die, &builder->ranges);
            is_entered = builder->ranges.count;
            if (is_entered && builder->needs_definitions)
                array_push(&builder->definitions, builder_definition(builder, &die));
        }
        depth += (is_entered && outline.has_children) - !outline.tag;
        if (is_call_site(outline.tag) && die_read(unit, offset, &die))
            offset = write_call_site(builder, &die);
        else
            offset = outline.has_children && !is_entered ? die_skip(unit, offset) : outline.next;
    } while (depth > 0);
    return offset;
}

static bool is_in_focus(const struct builder *builder, const range_array *ranges)
{
    array_each (range, ranges)
        if (focus_meets(builder, *range))
            return true;
    return false;
}

/* A nameless function stands for all the inlined calls that are too deep, so that their lines are
 * not taken for those of the one around them. */
static const struct abstract *stand_in(struct builder *builder, const struct die *die)
{
    static const uint8_t nameless[4] = {0}; /* the fields of an origin */
    unit_damage(die->unit, die->offset, "scopes are nested deeper than the limit of 400",
                "left out the inner ones");
    struct abstract *abstract = arena_new(&builder->arena, struct abstract);
    if (die->tag != DW_TAG_lexical_block)
        abstract->origin = pool_add(builder->pool, (struct span){nameless, sizeof nameless});
    return abstract;
}

static uint64_t write_scope(struct builder *builder, const struct die *die, int depth,
                            struct buffer *out)
{
    const bool is_too_deep = depth > MAX_NESTING;
    builder_expect_abstract(builder, die);
    const size_t start = out->size, block = buffer_open_block(out);
    if (!builder_copy_packed(builder, die->offset, out)) {
        const bool is_whole = die_ranges(die, &builder->ranges);
        builder->lacks_scopes |= !is_whole;
        if (!builder->ranges.count || (depth && !is_in_focus(builder, &builder->ranges))) {
            out->size = start;
            return builder->ranges.count && builder->detail == RECORD_ARGUMENTS
                       ? skim_scope(builder, die)
                       : die_skip(die->unit, die->offset);
        }
        write_ranges(builder, &builder->ranges, out);
        if (is_whole)
            builder_offer_packed(builder, die->offset, out, block);
    }
    const struct open_scope scope = {is_too_deep ? stand_in(builder, die)
                                                 : builder_abstract(builder, die),
                                     builder->variables.size, builder->keys_seen.count, depth};
    array_push(&builder->definitions, scope.abstract->definition);
    builder->hides_names |= scope.abstract->hides_names;
    buffer_uneven_uleb(out, scope.abstract->origin);
    const bool has_file = builder->detail != RECORD_LOCALS && die_has(die, AT_CALL_FILE);
    buffer_uneven_uleb(out, has_file ? builder_file(builder, die_number(die, AT_CALL_FILE)) : 0);
    const uint64_t column = builder->in_llvm_terms ? die_number(die, AT_CALL_COLUMN) : 0;
    buffer_uneven_uleb(out, column << 32 | (uint32_t)die_number(die, AT_CALL_LINE));
    const size_t place = out->size;
    const uint64_t end =
        is_too_deep ? die_skip(die->unit, die->offset) : write_children(builder, &scope, die, out);
    add_unmentioned_variables(builder, &scope);
    insert_head(builder, &scope, place, out);
    buffer_close_block(out, block);
    return end;
}

void write_function_scope(struct builder *builder, const struct die *function, struct buffer *out)
{
    write_scope(builder, function, 0, out);
}
