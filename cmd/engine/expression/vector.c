/* GNU vectors: arrays that are values, whose operators work lane by lane. */
#include "cmd/engine/expression/operations.h"

static const struct type *lane_type(const struct type *vector)
{
    return type_strip(type_strip(vector)->target);
}

/* A scalar is the same in every lane. */
static struct value lane_of(struct value value, uint64_t number)
{
    if (!is_vector(value.type))
        return value;
    const struct type *lane = lane_type(value.type);
    return value_part(value, lane, number * lane->size);
}

/* With no `right`, the operator is unary. */
static struct value apply_by_lane(const struct evaluator *evaluator, const struct type *type,
                                  int operation, struct value left, const struct value *right)
{
    AUTO_BUFFER bytes = {0};
    if (!is_arithmetic(lane_type(type)) || !lane_type(type)->size)
        return failure(evaluator, "The lanes of the vector are not numbers.");
    if (evaluator->wants_only_type)
        return make_number(evaluator, type_strip(type), 0);
    for (uint64_t i = 0; i < type_strip(type)->number; i++) {
        struct value lane =
            right ? apply_binary(evaluator, operation, lane_of(left, i), lane_of(*right, i))
                  : apply_unary(evaluator, operation, lane_of(left, i));
        lane = cast(evaluator, NODE_CAST, lane_type(type), lane);
        if (lane.error)
            return lane;
        buffer_append(&bytes, lane.bytes);
    }
    return value_of_copy(evaluator->scope.context, type_strip(type), buffer_span(&bytes));
}

struct value apply_to_vector(const struct evaluator *evaluator, int operation, struct value vector)
{
    return apply_by_lane(evaluator, vector.type, operation, vector, NULL);
}

/* A wider scalar must lose nothing in a lane. */
static struct value as_lane(const struct evaluator *evaluator, const struct type *lane,
                            struct value scalar)
{
    if (!is_arithmetic(scalar.type))
        return failure(evaluator, "Argument to operation not a number or boolean.");
    const struct value narrowed = cast(evaluator, NODE_CAST, lane, scalar);
    if (type_size(scalar.type) <= lane->size)
        return narrowed;
    const struct value is_same = apply_binary(evaluator, OP_EQUAL, narrowed, scalar);
    if (is_same.error)
        return is_same;
    return value_bits(&is_same)
               ? narrowed
               : failure(evaluator, "conversion of scalar to vector involves truncation");
}

static bool have_same_lanes(const struct type *left, const struct type *right)
{
    const struct type *a = lane_type(left), *b = lane_type(right);
    return (a->kind == TYPE_FLOAT) == (b->kind == TYPE_FLOAT) && a->size == b->size &&
           is_signed(a) == is_signed(b) && type_strip(left)->number == type_strip(right)->number;
}

struct value apply_to_vectors(const struct evaluator *evaluator, int operation, struct value left,
                              struct value right)
{
    if (!is_vector(left.type))
        left = as_lane(evaluator, lane_type(right.type), left);
    else if (!is_vector(right.type))
        right = as_lane(evaluator, lane_type(left.type), right);
    else if (!have_same_lanes(left.type, right.type))
        return failure(evaluator, "Cannot perform operation on vectors with different types");
    if (left.error || right.error)
        return left.error ? left : right;
    return apply_by_lane(evaluator, is_vector(left.type) ? left.type : right.type, operation, left,
                         &right);
}

/* As in GNU C, the bits stay as they are. */
struct value cast_vector(const struct evaluator *evaluator, const struct type *type,
                         struct value value)
{
    if (value.error)
        return value;
    if (type_size(type) == type_size(value.type))
        return value_of_bytes(type, value.bytes);
    if (!is_vector(value.type))
        return failure(evaluator, "can only cast scalar to vector of same size");
    if (is_vector(type))
        return failure(evaluator, "Cannot convert between vector values of different sizes");
    /* gdb reads a scalar from where the vector starts. */
    return value.in_memory ? value_at(type, value.address) : failure(evaluator, "Invalid cast.");
}
