/* A gdb.Value as a number: its operators, and its conversions to Python's numbers. */
#include "cmd/python/value_internal.h"

static PyObject *compute(enum value_operator operation, PyObject *left, PyObject *right)
{
    AUTO_VALUE *first = python_to_value(left);
    AUTO_VALUE *second = first && right ? python_to_value(right) : NULL;
    if (!first || (right && !second))
        return NULL;
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    return python_value_new(value_compute(&scope, operation, first, second, &error), &error);
}

#define BINARY(name, operation)                                                                    \
    static PyObject *name(PyObject *left, PyObject *right)                                         \
    {                                                                                              \
        return compute(operation, left, right);                                                    \
    }

BINARY(add, OPERATOR_ADD)
BINARY(subtract, OPERATOR_SUBTRACT)
BINARY(multiply, OPERATOR_MULTIPLY)
BINARY(divide, OPERATOR_DIVIDE)
BINARY(take_remainder, OPERATOR_REMAINDER)
BINARY(shift_left, OPERATOR_SHIFT_LEFT)
BINARY(shift_right, OPERATOR_SHIFT_RIGHT)
BINARY(bitwise_and, OPERATOR_AND)
BINARY(bitwise_or, OPERATOR_OR)
BINARY(bitwise_xor, OPERATOR_XOR)

static PyObject *power(PyObject *base, PyObject *exponent, PyObject *modulus)
{
    if (modulus != Py_None)
        return PyErr_Format(PyExc_TypeError, "Invalid operation on gdb.Value.");
    return compute(OPERATOR_POWER, base, exponent);
}

static PyObject *negate(PyObject *self)
{
    return compute(OPERATOR_NEGATE, self, NULL);
}

static PyObject *complement(PyObject *self)
{
    return compute(OPERATOR_COMPLEMENT, self, NULL);
}

static PyObject *copy(PyObject *self)
{
    return python_value_new(value_hold(held_of(self)), NULL);
}

static PyObject *compare(PyObject *self, PyObject *other, int comparison)
{
    static const enum value_operator operations[] = {
        [Py_LT] = OPERATOR_LESS,    [Py_LE] = OPERATOR_AT_MOST, [Py_EQ] = OPERATOR_EQUAL,
        [Py_NE] = OPERATOR_UNEQUAL, [Py_GT] = OPERATOR_GREATER, [Py_GE] = OPERATOR_AT_LEAST};
    if (other == Py_None) /* which is less than every value */
        return PyBool_FromLong(comparison == Py_NE || comparison == Py_GT || comparison == Py_GE);
    AUTO_VALUE *right = python_to_value(other);
    if (!right)
        return NULL;
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    bool holds;
    if (!value_compare(&scope, operations[comparison], held_of(self), right, &holds, &error))
        return python_raise(&error);
    return PyBool_FromLong(holds);
}

static PyObject *absolute(PyObject *self)
{
    AUTO_OBJECT *zero = PyLong_FromLong(0);
    AUTO_OBJECT *is_negative = zero ? compare(self, zero, Py_LT) : NULL;
    if (!is_negative)
        return NULL;
    return is_negative == Py_True ? negate(self) : copy(self);
}

static bool is_integral(enum type_kind kind)
{
    return kind == TYPE_INTEGER || kind == TYPE_CHARACTER || kind == TYPE_BOOLEAN ||
           kind == TYPE_ENUMERATION;
}

static PyObject *integer_of_bits(unsigned __int128 bits, bool is_negative)
{
    if (is_negative && (__int128)bits >= INT64_MIN)
        return PyLong_FromLongLong((long long)bits);
    if (bits <= UINT64_MAX)
        return PyLong_FromUnsignedLongLong((uint64_t)bits);
    const unsigned __int128 size = is_negative ? -bits : bits;
    AUTO_FREE char *digits = string_format("%s%jx%016jx", is_negative ? "-" : "",
                                           (uintmax_t)(size >> 64), (uintmax_t)size);
    return PyLong_FromString(digits, NULL, 16);
}

static PyObject *to_integer(PyObject *self)
{
    const enum type_kind kind = value_describe(held_of(self)).kind;
    if (!is_integral(kind) && kind != TYPE_POINTER && kind != TYPE_FLOAT)
        return python_fail("Cannot convert value to long.");
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    unsigned __int128 bits;
    bool is_negative;
    if (!value_to_bits(&scope, held_of(self), &bits, &is_negative, &error))
        return python_raise(&error);
    return integer_of_bits(bits, is_negative);
}

static PyObject *to_float(PyObject *self)
{
    const enum type_kind kind = value_describe(held_of(self)).kind;
    if (kind == TYPE_INTEGER || kind == TYPE_CHARACTER) {
        AUTO_OBJECT *integer = to_integer(self);
        return integer ? PyFloat_FromDouble(PyFloat_AsDouble(integer)) : NULL;
    }
    if (kind != TYPE_FLOAT)
        return python_fail("Cannot convert value to float.");
    const struct expression_scope scope = python_operand_scope();
    AUTO_ERROR error = {0};
    long double number;
    if (!value_to_real(&scope, held_of(self), &number, &error))
        return python_raise(&error);
    return PyFloat_FromDouble((double)number);
}

/* Whatever is no number and no pointer is true. */
static int to_truth(PyObject *self)
{
    const enum type_kind kind = value_describe(held_of(self)).kind;
    if (!is_integral(kind) && kind != TYPE_POINTER && kind != TYPE_FLOAT)
        return 1;
    AUTO_OBJECT *number = kind == TYPE_FLOAT ? to_float(self) : to_integer(self);
    return number ? PyObject_IsTrue(number) : -1;
}

const PyType_Slot python_number_slots[] = {
    {Py_nb_add, add},
    {Py_nb_subtract, subtract},
    {Py_nb_multiply, multiply},
    {Py_nb_true_divide, divide},
    {Py_nb_remainder, take_remainder},
    {Py_nb_power, power},
    {Py_nb_lshift, shift_left},
    {Py_nb_rshift, shift_right},
    {Py_nb_and, bitwise_and},
    {Py_nb_or, bitwise_or},
    {Py_nb_xor, bitwise_xor},
    {Py_nb_negative, negate},
    {Py_nb_invert, complement},
    {Py_nb_positive, copy},
    {Py_nb_absolute, absolute},
    {Py_nb_int, to_integer},
    {Py_nb_index, to_integer},
    {Py_nb_float, to_float},
    {Py_nb_bool, to_truth},
    {Py_tp_richcompare, compare},
    {0},
};
