/* Subscripts: an element, a section or a substring. A section of an array in memory is not copied,
 * but is the same elements with other strides. */
#include "cmd/engine/expression/fortran/fortran.h"

/* What one subscript selects, counted from its dimension's first element. */
struct selection {
    uint64_t first, count;
    int64_t step;
    bool is_range;
};

size_t fortran_dimensions(const struct type *array, const struct type *out[MAX_RANK])
{
    array = type_strip(array);
    out[0] = array;
    if (!type_is_dimension(array))
        return array->kind == TYPE_ARRAY;
    size_t rank = 0;
    for (; type_is_dimension(array) && rank < MAX_RANK; array = type_strip(array->target), rank++) {
        memmove(out + 1, out, rank * sizeof(const struct type *));
        out[0] = array;
    }
    return rank;
}

/* Leaves `out` as it is for a missing node. Only the result's error counts. */
static struct value read_index(const struct evaluator *evaluator, const struct node *node,
                               __int128 *out)
{
    if (!node)
        return void_value();
    struct evaluator reading = *evaluator;
    reading.wants_only_type = false;
    const struct value index = expression_integer(&reading, evaluate(&reading, node));
    if (!index.error)
        *out = integer_of(&index);
    return index;
}

static bool is_range(const struct node *node)
{
    return node->kind == NODE_FORTRAN && node->operation == FORTRAN_RANGE;
}

static struct value select_in(const struct evaluator *evaluator, const struct type *dimension,
                              const struct node *subscript, struct selection *out)
{
    const bool is_open = dimension->flags & TYPE_IS_INCOMPLETE;
    const __int128 lower = dimension->dimension.lower;
    const __int128 upper = is_open ? INT64_MAX : lower + dimension->number - 1;
    __int128 first = lower, last = upper, step = 1;
    struct value read =
        read_index(evaluator, is_range(subscript) ? subscript->left : subscript, &first);
    if (!is_range(subscript)) {
        *out = (struct selection){(uint64_t)(first - lower), .count = 1};
        return read.error || (first >= lower && first <= upper)
                   ? read
                   : failure(evaluator, "no such vector element");
    }
    read = read.error ? read : read_index(evaluator, subscript->right, &last);
    read = read.error ? read : read_index(evaluator, subscript->condition, &step);
    if (read.error)
        return read;
    if (is_open && !subscript->right)
        return failure(evaluator,
                       "The last dimension of an assumed-size array has no upper bound.");
    if (!step)
        return failure(evaluator, "stride must not be 0");
    if (step > 0 ? first > last : first < last)
        return failure(evaluator, "incorrect stride and boundary combination");
    const __int128 steps = (last - first) / step;
    last = first + steps * step;
    if (MIN(first, last) < lower || MAX(first, last) > upper)
        return failure(evaluator, "array subscript out of bounds");
    *out = (struct selection){(uint64_t)(first - lower), (uint64_t)steps + 1, (int64_t)step, true};
    return read;
}

/* Of an array that has bytes and no address. False if an element is not known. */
static bool copy_selected(struct value array, const struct selection *selections, size_t rank,
                          struct buffer *out)
{
    if (!rank) {
        buffer_append(out, array.bytes);
        return value_is_known(&array);
    }
    const struct selection *last = &selections[rank - 1];
    for (uint64_t i = 0; i < last->count; i++)
        if (!copy_selected(value_element(array, last->first + i * (uint64_t)last->step), selections,
                           rank - 1, out))
            return false;
    return true;
}

static struct value refuse_absent(const struct evaluator *evaluator, enum presence presence,
                                  const struct node *subscripts)
{
    const char *word = presence == NOT_ALLOCATED ? "allocated" : "associated";
    return subscripts && is_range(subscripts)
               ? failure(evaluator, "array not %s", word)
               : failure(evaluator, "no such vector element (vector not %s)", word);
}

struct value fortran_section(const struct evaluator *evaluator, struct value array,
                             const struct node *subscripts)
{
    const struct type *dimensions[MAX_RANK];
    struct selection selections[MAX_RANK] = {0};
    const size_t rank = fortran_dimensions(array.type, dimensions);
    if (type_strip(array.type)->dimension.presence)
        return refuse_absent(evaluator, type_strip(array.type)->dimension.presence, subscripts);
    if (type_has_shape(array.type) || (dimensions[0]->flags & TYPE_HAS_LOST_BOUND))
        return value_not_known(&array);
    size_t count = 0;
    for (const struct node *node = subscripts; node; node = node->next)
        count++;
    if (count != rank)
        return failure(evaluator, "Wrong number of subscripts");

    const struct type *type = dimensions[0]->target;
    uint64_t address = array.address;
    for (size_t i = 0; i < rank; i++, subscripts = subscripts->next) {
        struct selection *selection = &selections[i];
        const struct value selected = select_in(evaluator, dimensions[i], subscripts, selection);
        if (selected.error)
            return selected;
        const uint64_t stride = type_stride(dimensions[i]);
        address += selection->first * stride;
        const struct type model = {
            .number = selection->count,
            .target = type,
            .dimension = {.lower = 1, .is_string = dimensions[i]->dimension.is_string}};
        if (selection->is_range)
            type = type_dimension_of(program_of(evaluator), model,
                                     array.in_memory ? stride * (uint64_t)selection->step
                                                     : type_size(type));
    }
    if (array.in_memory) {
        struct value section = value_at(type, address);
        section.origin = array.origin;
        return section;
    }
    if (!type_is_dimension(type_strip(type)) && !selections[0].is_range) {
        for (size_t i = rank; i--;)
            array = value_element(array, selections[i].first);
        return array;
    }
    AUTO_BUFFER bytes = {0};
    return !type_size(type) || copy_selected(array, selections, rank, &bytes)
               ? value_of_copy(evaluator->scope.context, type, buffer_span(&bytes))
               : (struct value){.type = type};
}
