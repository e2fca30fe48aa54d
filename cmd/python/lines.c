/* Lines and instructions, for lib/gdb/_lines.py and _architecture.py. */
#include "cmd/gdb/code.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"

PyObject *python_line_new(const struct source_location *location, uint64_t address,
                          enum line_extent extent)
{
    struct module_id module = {0};
    module_id_at(python_program(), address, &module, NULL);
    return python_call("gdb._lines", "Symtab_and_line", "(NNINKii)", python_string(location->file),
                       python_string(location->full_path), location->line,
                       python_module_new(module), (unsigned long long)address,
                       extent != EXTENT_NONE, extent == EXTENT_ROW);
}

static PyObject *line_at(uint64_t address)
{
    struct code_facts code;
    AUTO_ERROR error = {0};
    return code_describe(python_program(), address, &code, &error)
               ? python_line_new(&code.location, address, EXTENT_ROW)
               : python_raise(&error);
}

static PyObject *find_pc_line(NO_SELF, PyObject *pc)
{
    uint64_t address;
    return python_to_address(pc, &address) ? line_at(address) : NULL;
}

/* The start and the end of the row that holds an address; None if there is none. */
static PyObject *row_at(NO_SELF, PyObject *pc)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t address;
    struct line_code row;
    AUTO_ERROR error = {0};
    if (!python_to_address(pc, &address))
        return NULL;
    if (!code_line_at(python_program(), address, &arena, &row, &error))
        return python_raise(&error);
    if (!row.line)
        Py_RETURN_NONE;
    return Py_BuildValue("(KK)", (unsigned long long)row.range.start,
                         (unsigned long long)row.range.end);
}

static PyObject *producer_at(NO_SELF, PyObject *pc)
{
    uint64_t address;
    struct unit_facts unit = {0};
    if (!python_to_address(pc, &address))
        return NULL;
    code_unit_at(python_program(), address, &unit, NULL);
    return python_string(unit.producer);
}

static PyObject *list_sites(const site_array *sites, const line_code_array *code, bool needs_code)
{
    PyObject *list = PyList_New(0);
    array_each (row, code) {
        struct source_location location = sites->items[0].location;
        location.line = row->line;
        if (row->line)
            python_list_add(&list, python_line_new(&location, row->range.start, EXTENT_ADDRESS));
    }
    if (!list || PyList_Size(list))
        return list;
    if (needs_code) {
        Py_DECREF(list);
        return python_fail("No line %u in file \"%s\".", sites->items[0].location.line,
                           sites->items[0].location.file);
    }
    array_each (site, sites) {
        const enum line_extent extent = site->kind == SITE_LINE    ? EXTENT_NONE
                                        : site->kind >= SITE_LABEL ? EXTENT_ADDRESS
                                                                   : EXTENT_ROW;
        python_list_add(&list, python_line_new(&site->location, site->address, extent));
    }
    return list;
}

/* The lines of a linespec; or for None, the current one. */
static PyObject *find_linespec(NO_SELF, PyObject *arguments)
{
    const char *text;
    if (!PyArg_ParseTuple(arguments, "z", &text))
        return NULL;
    AUTO_SITES sites = {0};
    line_code_array code = {0};
    struct error_trap trap;
    struct debugger *debugger = python_trap_errors(&trap);
    bool is_found;
    if (text) {
        is_found =
            linespec_find(debugger, text, LINESPEC_FOR_CODE, NULL, &sites) &&
            (sites.items[0].kind != SITE_LINE || find_code_of_lines(debugger, &sites, &code));
    } else {
        array_push(&sites, (struct site){0});
        is_found = linespec_current(debugger, sites.items);
    }
    PyObject *list = python_end_trap(&trap, is_found)
                         ? list_sites(&sites, &code, text && sites.items[0].kind == SITE_LINE)
                         : NULL;
    array_deinit(&code);
    return list;
}

static PyObject *linespec_length(NO_SELF, PyObject *arguments)
{
    const char *text;
    return PyArg_ParseTuple(arguments, "s", &text)
               ? PyLong_FromSize_t(linespec_length_until(text, ','))
               : NULL;
}

/* Its text and its length. */
static PyObject *instruction_at(NO_SELF, PyObject *pc)
{
    uint64_t address;
    if (!python_to_address(pc, &address))
        return NULL;
    struct error_trap trap;
    struct instruction_options options;
    struct debugger *debugger = python_trap_errors(&trap);
    if (!python_end_trap(&trap, code_options(debugger, &options)))
        return NULL;
    AUTO_BUFFER text = {0};
    AUTO_ERROR error = {0};
    const size_t length =
        code_append_instruction(python_program(), &options, address, &text, &error);
    return length ? Py_BuildValue("(Nn)", python_string_of(buffer_span(&text)), (Py_ssize_t)length)
                  : python_raise(&error);
}

static PyObject *format_address(NO_SELF, PyObject *arguments, PyObject *keywords)
{
    uint64_t address;
    PyObject *progspace, *architecture; /* there is only one of each */
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|OO",
                                     KEYWORDS("address", "progspace", "architecture"),
                                     python_to_address, &address, &progspace, &architecture))
        return NULL;
    AUTO_BUFFER text = {0};
    buffer_format(&text, "0x%jx", address);
    append_code_label(python_debugger(), address, &text);
    return python_string_of(buffer_span(&text));
}

static PyObject *register_names(NO_SELF, PyObject *groups)
{
    const long bits = PyLong_AsLong(groups);
    if (PyErr_Occurred())
        return NULL;
    const struct expression_scope scope = debugger_scope(python_debugger());
    CLEANUP(arena_deinit) struct arena arena = {0};
    string_array names = {0};
    registers_list(&scope, (unsigned)bits, &arena, &names);
    PyObject *list = PyList_New(0);
    array_each (name, &names)
        python_list_add(&list, python_string(*name));
    array_deinit(&names);
    return list;
}

static PyObject *architecture_name(NO_SELF, NO_ARGUMENTS)
{
    return python_string(debugger_architecture(python_debugger()));
}

bool python_add_lines(PyObject *module)
{
    static PyMethodDef functions[] = {{"find_pc_line", find_pc_line, METH_O, NULL},
                                      {"format_address", WITH_KEYWORDS(format_address), NULL},
                                      {"_architecture_name", architecture_name, METH_NOARGS, NULL},
                                      {"_find_linespec", find_linespec, METH_VARARGS, NULL},
                                      {"_instruction_at", instruction_at, METH_O, NULL},
                                      {"_linespec_length", linespec_length, METH_VARARGS, NULL},
                                      {"_producer_at", producer_at, METH_O, NULL},
                                      {"_register_names", register_names, METH_O, NULL},
                                      {"_row_at", row_at, METH_O, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
