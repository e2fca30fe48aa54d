/* gdb.Symbol, and the functions that look one up. */
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"

struct symbol_object {
    PyObject ob_base;
    struct symbol_id id;
    char *name; /* the id's */
};

/* The numbers are gdb's. */
enum { UNDEF_DOMAIN, VAR_DOMAIN, STRUCT_DOMAIN, MODULE_DOMAIN, LABEL_DOMAIN, COMMON_BLOCK_DOMAIN };
enum {
    LOC_CONST = 1,
    LOC_STATIC,
    LOC_TYPEDEF = 8,
    LOC_LABEL,
    LOC_BLOCK,
    LOC_OPTIMIZED_OUT = 13,
    LOC_COMPUTED
};

static PyTypeObject *symbol_type;

PyObject *python_symbol_new(const struct symbol_id *id)
{
    struct symbol_object *symbol = python_new(symbol_type);
    if (!symbol)
        return NULL;
    symbol->id = *id;
    symbol->name = id->name ? string_format("%s", id->name) : NULL;
    symbol->id.name = symbol->name;
    return (PyObject *)symbol;
}

static void symbol_free(PyObject *self)
{
    free(((struct symbol_object *)self)->name);
    python_free(self);
}

const struct symbol_id *python_symbol_id(PyObject *object)
{
    return Py_TYPE(object) == symbol_type ? &((struct symbol_object *)object)->id : NULL;
}

PyObject *python_symbol_list(const symbol_id_array *ids)
{
    PyObject *list = PyList_New(0);
    array_each (id, ids)
        python_list_add(&list, python_symbol_new(id));
    return list;
}

static void *refuse(const struct error *error)
{
    return error->code == ERROR_STALE ? PyErr_Format(PyExc_RuntimeError, "Symbol is invalid.")
                                      : python_raise(error);
}

static bool describe(const struct symbol_id *id, struct symbol_meaning *out)
{
    AUTO_ERROR error = {0};
    return symbol_describe(python_program(), id, out, &error) || refuse(&error);
}

static PyObject *name_of(PyObject *self, bool is_linkage_name)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct symbol_names names;
    AUTO_ERROR error = {0};
    if (!symbol_find_names(python_program(), python_symbol_id(self), &arena, &names, &error))
        return refuse(&error);
    return python_string(is_linkage_name ? names.linkage_name : names.name);
}

static PyObject *symbol_text(PyObject *self)
{
    return name_of(self, false);
}

static PyObject *symbol_name(PyObject *self, NO_CLOSURE)
{
    return name_of(self, false);
}

static PyObject *symbol_linkage_name(PyObject *self, NO_CLOSURE)
{
    return name_of(self, true);
}

static PyObject *source_of(PyObject *self, bool is_line)
{
    const struct symbol_id *id = python_symbol_id(self);
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct source_location source;
    AUTO_ERROR error = {0};
    if (!symbol_find_source(python_program(), id, &arena, &source, &error))
        return refuse(&error);
    if (is_line)
        return PyLong_FromUnsignedLong(source.line);
    if (!source.file)
        Py_RETURN_NONE;
    return python_call("gdb._lines", "Symtab", "(NNNN)", python_string(source.file),
                       python_string(source.full_path), python_module_new(id->block.module),
                       python_block_new(&id->block));
}

static PyObject *symbol_line(PyObject *self, NO_CLOSURE)
{
    return source_of(self, true);
}

static PyObject *symbol_symtab(PyObject *self, NO_CLOSURE)
{
    return source_of(self, false);
}

/* The attributes that follow from what a symbol is. */
enum aspect { TYPE, ADDR_CLASS, IS_ARGUMENT, IS_CONSTANT, IS_FUNCTION, IS_VARIABLE, NEEDS_FRAME };
#define ASPECT(aspect) .get = symbol_aspect, .closure = (void *)&aspects[aspect]
static const enum aspect aspects[] = {TYPE,        ADDR_CLASS,  IS_ARGUMENT, IS_CONSTANT,
                                      IS_FUNCTION, IS_VARIABLE, NEEDS_FRAME};

static PyObject *symbol_aspect(PyObject *self, void *aspect)
{
    static const long classes[] = {[CLASS_TYPE] = LOC_TYPEDEF,
                                   [CLASS_FUNCTION] = LOC_BLOCK,
                                   [CLASS_LABEL] = LOC_LABEL,
                                   [CLASS_CONSTANT] = LOC_CONST,
                                   [CLASS_STATIC] = LOC_STATIC,
                                   [CLASS_COMPUTED] = LOC_COMPUTED,
                                   [CLASS_OPTIMIZED_OUT] = LOC_OPTIMIZED_OUT};
    struct symbol_meaning meaning;
    if (!describe(python_symbol_id(self), &meaning))
        return NULL;
    switch (*(const enum aspect *)aspect) {
    case TYPE:
        return python_type_new(meaning.type);
    case ADDR_CLASS:
        return PyLong_FromLong(classes[meaning.class]);
    case IS_ARGUMENT:
        return PyBool_FromLong(meaning.is_parameter);
    case IS_CONSTANT:
        return PyBool_FromLong(meaning.class == CLASS_CONSTANT);
    case IS_FUNCTION:
        return PyBool_FromLong(meaning.class == CLASS_FUNCTION);
    case NEEDS_FRAME:
        return PyBool_FromLong(meaning.needs_frame);
    default:
        return PyBool_FromLong(!meaning.is_parameter &&
                               (meaning.class == CLASS_STATIC || meaning.class == CLASS_COMPUTED ||
                                meaning.class == CLASS_OPTIMIZED_OUT));
    }
}

static PyObject *symbol_is_valid(PyObject *self, NO_ARGUMENTS)
{
    struct symbol_meaning meaning;
    return PyBool_FromLong(
        symbol_describe(python_program(), python_symbol_id(self), &meaning, NULL));
}

PyObject *python_read_symbol(const struct symbol_id *id, struct frame_id frame)
{
    struct expression_scope scope = debugger_scope(python_debugger());
    if (frame.epoch)
        scope.frame = frame;
    AUTO_ERROR error = {0};
    struct held_value *value = symbol_read(&scope, id, &error);
    return value ? python_value_new(value, NULL) : refuse(&error);
}

static PyObject *symbol_value(PyObject *self, PyObject *arguments)
{
    PyObject *given = NULL;
    struct symbol_meaning meaning;
    struct frame_facts frame = {0};
    const struct symbol_id *id = python_symbol_id(self);
    if (!PyArg_ParseTuple(arguments, "|O", &given))
        return NULL;
    if (!given && python_is_known_frameless(id))
        return python_read_symbol(id, frame.id);
    if (!describe(id, &meaning))
        return NULL;
    if (meaning.class == CLASS_TYPE)
        return PyErr_Format(PyExc_TypeError, "cannot get the value of a typedef");
    if (given && !python_to_frame(given, &frame))
        return NULL;
    if (!given && meaning.needs_frame)
        return python_fail("symbol requires a frame to compute its value");
    if (!meaning.needs_frame)
        python_note_frameless(id);
    return python_read_symbol(id, frame.id);
}

/* No name is looked for in the domains of labels, modules and common blocks. */
static PyObject *find_in_domain(struct symbol_query query, int domain, bool *is_field)
{
    query.is_tag = domain == STRUCT_DOMAIN;
    if (domain == VAR_DOMAIN || domain == STRUCT_DOMAIN)
        return python_find_symbol(&query, is_field);
    return python_fail(
        "fastbt looks up symbols only in SYMBOL_VAR_DOMAIN and SYMBOL_STRUCT_DOMAIN.");
}

static PyObject *lookup_symbol(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    struct symbol_query query = {.search = SEARCH_VISIBLE};
    PyObject *given = NULL;
    int domain = VAR_DOMAIN;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|Oi",
                                     KEYWORDS("name", "block", "domain"), &query.name, &given,
                                     &domain))
        return NULL;
    if (given && !python_block_id(given))
        return PyErr_Format(PyExc_TypeError, "argument 2 must be gdb.Block");
    struct block_id selected;
    if (given)
        query.block = python_block_id(given);
    else if (python_selected_block(&selected))
        query.block = &selected;
    bool is_field = false;
    PyObject *symbol = find_in_domain(query, domain, &is_field);
    return symbol ? Py_BuildValue("(NN)", symbol, PyBool_FromLong(is_field)) : NULL;
}

/* gdb.Objfile gives its module too. */
static PyObject *lookup_outside(PyObject *arguments, PyObject *keywords, enum symbol_search search)
{
    struct symbol_query query = {.search = search};
    int domain = VAR_DOMAIN;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s|i$O&",
                                     KEYWORDS("name", "domain", "_module"), &query.name, &domain,
                                     python_to_module, &query.module))
        return NULL;
    return find_in_domain(query, domain, NULL);
}

static PyObject *lookup_global_symbol(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    return lookup_outside(arguments, keywords, SEARCH_GLOBALS);
}

static PyObject *lookup_static_symbol(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    return lookup_outside(arguments, keywords, SEARCH_STATICS);
}

static PyObject *lookup_static_symbols(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    return lookup_outside(arguments, keywords, SEARCH_EVERY_STATIC);
}

bool python_add_symbols(PyObject *module)
{
    static PyGetSetDef attributes[] = {{"addr_class", ASPECT(ADDR_CLASS)},
                                       {"is_argument", ASPECT(IS_ARGUMENT)},
                                       {"is_constant", ASPECT(IS_CONSTANT)},
                                       {"is_function", ASPECT(IS_FUNCTION)},
                                       {"is_variable", ASPECT(IS_VARIABLE)},
                                       {"line", .get = symbol_line},
                                       {"linkage_name", .get = symbol_linkage_name},
                                       {"name", .get = symbol_name},
                                       {"needs_frame", ASPECT(NEEDS_FRAME)},
                                       {"print_name", .get = symbol_name},
                                       {"symtab", .get = symbol_symtab},
                                       {"type", ASPECT(TYPE)},
                                       {0}};
    static PyMethodDef methods[] = {{"is_valid", symbol_is_valid, METH_NOARGS, NULL},
                                    {"value", symbol_value, METH_VARARGS, NULL},
                                    {0}};
    static PyMethodDef functions[] = {
        {"lookup_global_symbol", WITH_KEYWORDS(lookup_global_symbol), NULL},
        {"lookup_static_symbol", WITH_KEYWORDS(lookup_static_symbol), NULL},
        {"lookup_static_symbols", WITH_KEYWORDS(lookup_static_symbols), NULL},
        {"lookup_symbol", WITH_KEYWORDS(lookup_symbol), NULL},
        {0}};
    static PyType_Slot slots[] = {{Py_tp_getset, attributes},
                                  {Py_tp_methods, methods},
                                  {Py_tp_str, symbol_text},
                                  {Py_tp_dealloc, symbol_free},
                                  {0}};
    static PyType_Spec spec = {"gdb.Symbol", sizeof(struct symbol_object), 0, Py_TPFLAGS_DEFAULT,
                               slots};
    static const struct named_constant constants[] = {
        {"SYMBOL_UNDEF_DOMAIN", UNDEF_DOMAIN},
        {"SYMBOL_VAR_DOMAIN", VAR_DOMAIN},
        {"SYMBOL_VARIABLES_DOMAIN", VAR_DOMAIN},
        {"SYMBOL_FUNCTIONS_DOMAIN", VAR_DOMAIN},
        {"SYMBOL_TYPES_DOMAIN", VAR_DOMAIN},
        {"SYMBOL_STRUCT_DOMAIN", STRUCT_DOMAIN},
        {"SYMBOL_MODULE_DOMAIN", MODULE_DOMAIN},
        {"SYMBOL_LABEL_DOMAIN", LABEL_DOMAIN},
        {"SYMBOL_COMMON_BLOCK_DOMAIN", COMMON_BLOCK_DOMAIN},
        {"SYMBOL_LOC_UNDEF", 0},
        {"SYMBOL_LOC_CONST", LOC_CONST},
        {"SYMBOL_LOC_STATIC", LOC_STATIC},
        {"SYMBOL_LOC_REGISTER", 3},
        {"SYMBOL_LOC_ARG", 4},
        {"SYMBOL_LOC_REF_ARG", 5},
        {"SYMBOL_LOC_REGPARM_ADDR", 6},
        {"SYMBOL_LOC_LOCAL", 7},
        {"SYMBOL_LOC_TYPEDEF", LOC_TYPEDEF},
        {"SYMBOL_LOC_LABEL", LOC_LABEL},
        {"SYMBOL_LOC_BLOCK", LOC_BLOCK},
        {"SYMBOL_LOC_CONST_BYTES", 11},
        {"SYMBOL_LOC_UNRESOLVED", 12},
        {"SYMBOL_LOC_OPTIMIZED_OUT", LOC_OPTIMIZED_OUT},
        {"SYMBOL_LOC_COMPUTED", LOC_COMPUTED},
        {"SYMBOL_LOC_COMMON_BLOCK", 15}};
    symbol_type = python_add_type(module, &spec);
    return symbol_type && PyModule_AddFunctions(module, functions) == 0 &&
           python_add_constants(module, constants, COUNT_OF(constants));
}
