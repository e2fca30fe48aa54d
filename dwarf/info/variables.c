#include "dwarf/info/variables.h"

#include "dwarf/info/lists.h"

enum { MOST_TYPE_HOPS = 64 };

void static_variables_deinit(struct static_variables *variables)
{
    map_deinit(&variables->numbers);
    array_deinit(&variables->found);
}

static void add_static_variables(struct static_variables *variables, struct unit *unit)
{
    struct die die;
    uint64_t address;
    for (uint64_t offset = unit->root_offset;
         die_seek(unit, &offset, DW_TAG_variable, UINT64_C(1) << AT_LOCATION) &&
         die_read(unit, offset, &die);
         offset = die.next) {
        if (!die_static_address(&die, &address) || map_get(&variables->numbers, address).number)
            continue;
        array_push(&variables->found, (struct variable_die){unit, offset});
        map_put_number(&variables->numbers, address, variables->found.count);
    }
}

bool static_variable_at(struct static_variables *variables, struct dwarf *dwarf, uint64_t address,
                        struct die *out)
{
    while (!map_get(&variables->numbers, address).number) {
        struct unit *unit = unit_from(&dwarf->main.info, variables->next_unit);
        variables->next_unit = unit ? unit->end : UINT64_MAX;
        if (!unit)
            return false;
        add_static_variables(variables, unit_contents(unit));
    }
    const struct variable_die found =
        variables->found.items[map_get(&variables->numbers, address).number - 1];
    return die_read(found.unit, found.offset, out);
}

/* Multiplies `count` by the array's elements. False unless all its bounds are constant. */
static bool count_elements(const struct die *array, uint64_t *count)
{
    struct die range;
    die_each_child (&range, array) {
        if (range.tag != DW_TAG_subrange_type)
            continue;
        if (die_is_constant(&range, AT_COUNT))
            *count *= die_number(&range, AT_COUNT);
        else if (die_is_constant(&range, AT_UPPER_BOUND))
            *count *= die_number(&range, AT_UPPER_BOUND) - die_number(&range, AT_LOWER_BOUND) + 1;
        else
            return false;
    }
    return true;
}

/* For the types whose size producers leave out; otherwise 0. */
static uint64_t words_in(const struct die *type)
{
    struct die target;
    if (type->tag == DW_TAG_ptr_to_member_type)
        return die_follow(type, AT_TYPE, &target) && target.tag == DW_TAG_subroutine_type ? 2 : 1;
    return type->tag == DW_TAG_pointer_type || type->tag == DW_TAG_reference_type ||
           type->tag == DW_TAG_rvalue_reference_type;
}

static bool size_of(const struct die *variable, uint64_t *out)
{
    struct die type;
    const struct die *typed = die_inherit(variable, AT_TYPE, &type);
    uint64_t count = 1;
    for (int hops = 0; typed && hops < MOST_TYPE_HOPS; hops++, typed = &type) {
        if (!die_follow(typed, die_has(typed, AT_TYPE) ? AT_TYPE : AT_SIGNATURE, &type))
            return false;
        const bool has_size = die_is_constant(&type, AT_BYTE_SIZE);
        const uint64_t words = words_in(&type);
        if (has_size || words) {
            *out = count *
                   (has_size ? die_number(&type, AT_BYTE_SIZE) : words * type.unit->address_size);
            return true;
        }
        if (type.tag == DW_TAG_array_type && !count_elements(&type, &count))
            return false;
    }
    return false;
}

struct visit {
    void (*take)(void *context, const struct frame_variable *variable);
    void *context;
    uint8_t base_operation; /* the DW_OP_bregN that means DW_OP_fbreg, or that itself */
};

/* A slot that only holds the variable's address counts too. */
static bool offset_in(const struct visit *visit, struct span expression, int64_t *out)
{
    struct cursor in = cursor_over(expression);
    const uint8_t operation = cursor_u8(&in);
    *out = cursor_sleb(&in);
    return (operation == DW_OP_fbreg || operation == visit->base_operation) && !in.failed &&
           (!cursor_left(&in) || (cursor_left(&in) == 1 && cursor_u8(&in) == DW_OP_deref));
}

static bool offset_of(const struct visit *visit, const struct die *variable, int64_t *out)
{
    if (die_is_block(variable, AT_LOCATION))
        return offset_in(visit, die_block(variable, AT_LOCATION), out);
    list_entry_array list = {0};
    bool found = false;
    die_location_list(variable, AT_LOCATION, &list);
    array_each (entry, &list)
        found = found || offset_in(visit, entry->expression, out);
    array_deinit(&list);
    return found;
}

static bool is_scope(const struct die *die)
{
    return die->tag == DW_TAG_lexical_block || die->tag == DW_TAG_inlined_subroutine;
}

static void visit_scope(const struct visit *visit, const struct die *scope, const char *function,
                        int depth)
{
    if (scope->tag != DW_TAG_lexical_block)
        function = die_inherited_string(scope, AT_NAME);
    struct die child;
    die_each_child (&child, scope) {
        if (is_scope(&child) && depth < MAX_NESTING)
            visit_scope(visit, &child, function, depth + 1);
        if (child.tag != DW_TAG_variable && child.tag != DW_TAG_formal_parameter)
            continue;
        struct frame_variable variable = {function, .die = &child};
        variable.has_offset = offset_of(visit, &child, &variable.offset);
        variable.has_size = size_of(&child, &variable.size);
        visit->take(visit->context, &variable);
    }
}

void frame_variables_visit(const struct die *function, uint64_t address,
                           void (*take)(void *context, const struct frame_variable *variable),
                           void *context)
{
    struct die innermost = *function, scope = *function;
    for (int depth = 0; depth < MAX_NESTING && die_inner_scope(&scope, address, &scope); depth++)
        if (scope.tag == DW_TAG_inlined_subroutine)
            innermost = scope;
    const uint64_t base = span_element(die_block(function, AT_FRAME_BASE), 0, 1);
    const bool is_register = base >= DW_OP_reg0 && base <= DW_OP_reg31;
    const struct visit visit = {
        take, context, is_register ? (uint8_t)(base - DW_OP_reg0 + DW_OP_breg0) : DW_OP_fbreg};
    visit_scope(&visit, &innermost, NULL, 0);
}
