/* gdb.Block. */
#include "cmd/python/program.h"

struct block_object {
    PyObject ob_base;
    struct block_id id;
};

static PyTypeObject *block_type;

PyObject *python_block_new(const struct block_id *id)
{
    struct block_object *block = python_new(block_type);
    if (block)
        block->id = *id;
    return (PyObject *)block;
}

const struct block_id *python_block_id(PyObject *object)
{
    return Py_TYPE(object) == block_type ? &((struct block_object *)object)->id : NULL;
}

static void *refuse(const struct error *error)
{
    return error->code == ERROR_STALE ? PyErr_Format(PyExc_RuntimeError, "Block is invalid.")
                                      : python_raise(error);
}

static bool describe(PyObject *self, struct block_facts *out)
{
    AUTO_ERROR error = {0};
    return block_describe(python_program(), python_block_id(self), out, &error) || refuse(&error);
}

static PyObject *block_start(PyObject *self, NO_CLOSURE)
{
    struct block_facts facts;
    return describe(self, &facts) ? PyLong_FromUnsignedLongLong(facts.range.start) : NULL;
}

static PyObject *block_end(PyObject *self, NO_CLOSURE)
{
    struct block_facts facts;
    return describe(self, &facts) ? PyLong_FromUnsignedLongLong(facts.range.end) : NULL;
}

static PyObject *block_function(PyObject *self, NO_CLOSURE)
{
    struct block_facts facts;
    if (!describe(self, &facts))
        return NULL;
    const struct symbol_id function = {*python_block_id(self), .route = SYMBOL_OF_BLOCK};
    return facts.is_function ? python_symbol_new(&function) : python_hold(Py_None);
}

static PyObject *block_superblock(PyObject *self, NO_CLOSURE)
{
    struct block_facts facts;
    if (!describe(self, &facts))
        return NULL;
    return facts.outer.module.file ? python_block_new(&facts.outer) : python_hold(Py_None);
}

static PyObject *block_around(PyObject *self, enum block_kind kind)
{
    struct block_facts facts;
    if (!describe(self, &facts))
        return NULL;
    const struct block_id outer = block_of_unit(python_block_id(self), kind);
    return python_block_id(self)->kind <= kind ? python_block_new(&outer) : python_hold(Py_None);
}

static PyObject *block_static_block(PyObject *self, NO_CLOSURE)
{
    return block_around(self, BLOCK_STATIC);
}

static PyObject *block_global_block(PyObject *self, NO_CLOSURE)
{
    return block_around(self, BLOCK_GLOBAL);
}

static PyObject *block_is_static(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(python_block_id(self)->kind == BLOCK_STATIC);
}

static PyObject *block_is_global(PyObject *self, NO_CLOSURE)
{
    return PyBool_FromLong(python_block_id(self)->kind == BLOCK_GLOBAL);
}

static PyObject *block_is_valid(PyObject *self, NO_ARGUMENTS)
{
    struct block_facts facts;
    return PyBool_FromLong(block_describe(python_program(), python_block_id(self), &facts, NULL));
}

static PyObject *block_iterate(PyObject *self)
{
    symbol_id_array ids = {0};
    AUTO_ERROR error = {0};
    AUTO_OBJECT *list = block_list_symbols(python_program(), python_block_id(self), &ids, &error)
                            ? python_symbol_list(&ids)
                            : refuse(&error);
    array_deinit(&ids);
    return list ? PyObject_GetIter(list) : NULL;
}

static PyObject *block_subscript(PyObject *self, PyObject *key)
{
    struct symbol_query query = {PyUnicode_AsUTF8AndSize(key, NULL), SEARCH_BLOCK,
                                 .block = python_block_id(self)};
    PyObject *symbol = query.name ? python_find_symbol(&query, NULL) : NULL;
    if (symbol != Py_None)
        return symbol;
    Py_XDECREF(symbol);
    query.is_tag = true;
    symbol = python_find_symbol(&query, NULL);
    if (symbol != Py_None)
        return symbol;
    Py_XDECREF(symbol);
    PyErr_SetObject(PyExc_KeyError, key);
    return NULL;
}

/* For gdb.LineTable: pairs of a line and an address. */
static PyObject *block_statements(PyObject *self, PyObject *path)
{
    AUTO_BUFFER full_path = {0};
    if (!python_append_text(path, &full_path))
        return NULL;
    statement_array statements = {0};
    AUTO_ERROR error = {0};
    PyObject *list = block_list_statements(python_program(), python_block_id(self),
                                           buffer_text(&full_path), &statements, &error)
                         ? PyList_New(0)
                         : refuse(&error);
    array_each (each, &statements)
        python_list_add(&list,
                        Py_BuildValue("(IK)", each->line, (unsigned long long)each->address));
    array_deinit(&statements);
    return list;
}

static PyObject *block_for_pc(NO_SELF, PyObject *pc)
{
    uint64_t address;
    struct block_id block;
    AUTO_ERROR error = {0};
    if (!python_to_address(pc, &address))
        return NULL;
    if (block_at(python_program(), address, &block, &error))
        return python_block_new(&block);
    return error.code == ERROR_NOT_FOUND ? python_hold(Py_None) : python_raise(&error);
}

bool python_add_blocks(PyObject *module)
{
    static PyGetSetDef attributes[] = {{"end", .get = block_end},
                                       {"function", .get = block_function},
                                       {"global_block", .get = block_global_block},
                                       {"is_global", .get = block_is_global},
                                       {"is_static", .get = block_is_static},
                                       {"start", .get = block_start},
                                       {"static_block", .get = block_static_block},
                                       {"superblock", .get = block_superblock},
                                       {0}};
    static PyMethodDef methods[] = {{"is_valid", block_is_valid, METH_NOARGS, NULL},
                                    {"_statements", block_statements, METH_O, NULL},
                                    {0}};
    static PyMethodDef functions[] = {{"block_for_pc", block_for_pc, METH_O, NULL}, {0}};
    static PyType_Slot slots[] = {{Py_tp_getset, attributes},   {Py_tp_methods, methods},
                                  {Py_tp_iter, block_iterate},  {Py_mp_subscript, block_subscript},
                                  {Py_tp_dealloc, python_free}, {0}};
    static PyType_Spec spec = {"gdb.Block", sizeof(struct block_object), 0, Py_TPFLAGS_DEFAULT,
                               slots};
    block_type = python_add_type(module, &spec);
    return block_type && PyModule_AddFunctions(module, functions) == 0;
}
