/* Modules, threads and memory, for lib/gdb/_objfiles.py and _inferior.py. */
#include "cmd/gdb/context.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"

static bool value_to_address(PyObject *object, uint64_t *out)
{
    const struct expression_scope scope = debugger_scope(python_debugger());
    AUTO_VALUE *value = python_to_value(object);
    AUTO_ERROR error = {0};
    int64_t number;
    if (!value)
        return false;
    if (!value_to_integer(&scope, value, &number, &error)) {
        python_raise(&error);
        return false;
    }
    *out = (uint64_t)number;
    return true;
}

int python_to_address(PyObject *object, void *out)
{
    if (python_is_value(object))
        return value_to_address(object, out);
    AUTO_OBJECT *number = PyNumber_Long(object);
    *(uint64_t *)out = number ? PyLong_AsUnsignedLongLong(number) : 0;
    return !PyErr_Occurred();
}

static PyObject *address_of(NO_SELF, PyObject *object)
{
    uint64_t address;
    return python_to_address(object, &address) ? PyLong_FromUnsignedLongLong(address) : NULL;
}

int python_to_module(PyObject *object, void *out)
{
    unsigned long long file, start;
    if (!PyArg_ParseTuple(object, "KK", &file, &start))
        return false;
    *(struct module_id *)out = (struct module_id){file, start};
    return true;
}

PyObject *python_module_new(struct module_id id)
{
    return Py_BuildValue("(KK)", (unsigned long long)id.file, (unsigned long long)id.start);
}

static PyObject *list_modules(NO_SELF, NO_ARGUMENTS)
{
    module_id_array ids = {0};
    program_list_modules(python_program(), &ids);
    PyObject *list = PyList_New(0);
    array_each (id, &ids)
        python_list_add(&list, python_module_new(*id));
    array_deinit(&ids);
    return list;
}

static PyObject *module_at(NO_SELF, PyObject *pc)
{
    uint64_t address;
    struct module_id id;
    if (!python_to_address(pc, &address))
        return NULL;
    return module_id_at(python_program(), address, &id, NULL) ? python_module_new(id)
                                                              : python_hold(Py_None);
}

/* As gdb names it: a library by the link map, unless its file was found elsewhere. */
static const char *name_of_module(const struct module_files *module, struct arena *arena)
{
    const struct module_facts *facts = &module->facts;
    if (facts->is_vdso)
        return arena_format(arena, "system-supplied DSO at 0x%jx", facts->start);
    if (module->is_executable)
        return facts->real_file;
    return strcmp(facts->file, facts->path) == 0 ? facts->name : facts->file;
}

/* A dict; None if it is not loaded. */
static PyObject *describe_module(NO_SELF, PyObject *pair)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct module_id id;
    struct module_files module;
    if (!python_to_module(pair, &id))
        return NULL;
    if (!module_describe(python_program(), id, &arena, &module, NULL))
        Py_RETURN_NONE;
    return Py_BuildValue("{sN sN sN sK si si}", "name",
                         python_string(name_of_module(&module, &arena)), "debug_file",
                         python_string(module.debug_file), "build_id",
                         PyBytes_FromStringAndSize((const char *)module.build_id.data,
                                                   (Py_ssize_t)module.build_id.size),
                         "start", (unsigned long long)module.id.start, "is_executable",
                         module.is_executable, "is_vdso", module.facts.is_vdso);
}

/* The pid, the number of threads, the selected one's place, and whether it runs and was started. */
static PyObject *describe_process(NO_SELF, NO_ARGUMENTS)
{
    const struct debugger *debugger = python_debugger();
    const struct target *target = debugger->program ? debugger_target(debugger) : NULL;
    return Py_BuildValue("(InIii)", target ? target->outer_pid ?: target->pid : 0,
                         (Py_ssize_t)debugger_thread_count(debugger), debugger->thread,
                         target && target_is_running(target), debugger->inferior != NULL);
}

static int to_place(PyObject *object, uint32_t *out)
{
    const long place = PyLong_AsLong(object);
    if (place < 1 || (size_t)place > debugger_thread_count(python_debugger()))
        return PyErr_Occurred() ? false : python_fail("There is no such thread.") != NULL;
    *out = (uint32_t)place;
    return true;
}

/* By its place, from 1: its lwp, its number, its pthread_t and its name. */
static PyObject *describe_thread(NO_SELF, PyObject *given)
{
    struct debugger *debugger = python_debugger();
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint32_t place = 0;
    if (!to_place(given, &place))
        return NULL;
    const struct report_thread thread = report_thread_of(debugger->program, place - 1, &arena);
    return Py_BuildValue("(IIKN)", thread.lwp, debugger_thread_number(debugger, place),
                         (unsigned long long)thread.pthread, python_string(thread.name));
}

static PyObject *select_thread(NO_SELF, PyObject *given)
{
    struct debugger *debugger = python_debugger();
    uint32_t place = 0;
    if (!to_place(given, &place))
        return NULL;
    debugger_leave_context(debugger);
    if (place != debugger->thread)
        debugger->level = 0;
    debugger->thread = place;
    Py_RETURN_NONE;
}

/* In pieces, so that a wild length costs only as much as the memory that is there. */
static PyObject *read_memory(NO_SELF, PyObject *arguments)
{
    enum { PIECE_SIZE = 1 << 20 };
    uint64_t address, length;
    if (!PyArg_ParseTuple(arguments, "O&O&", python_to_address, &address, python_to_address,
                          &length))
        return NULL;
    AUTO_BUFFER bytes = {0};
    AUTO_ERROR error = {0};
    while (bytes.size < length) {
        const size_t size = MIN(length - bytes.size, PIECE_SIZE);
        if (bytes.size >= LARGEST_VALUE_SIZE)
            return python_fail("fastbt reads at most %d bytes at once.", LARGEST_VALUE_SIZE);
        buffer_room(&bytes, size);
        if (!program_read(python_program(), address + bytes.size, bytes.data + bytes.size, size,
                          &error))
            return python_raise(&error);
        bytes.size += size;
    }
    return PyBytes_FromStringAndSize((const char *)bytes.data, (Py_ssize_t)bytes.size);
}

static PyObject *word_size(NO_SELF, NO_ARGUMENTS)
{
    return PyLong_FromLong(debugger_word_size(python_debugger()));
}

bool python_add_process(PyObject *module)
{
    static PyMethodDef functions[] = {{"_address_of", address_of, METH_O, NULL},
                                      {"_describe_module", describe_module, METH_O, NULL},
                                      {"_describe_process", describe_process, METH_NOARGS, NULL},
                                      {"_describe_thread", describe_thread, METH_O, NULL},
                                      {"_list_modules", list_modules, METH_NOARGS, NULL},
                                      {"_module_at", module_at, METH_O, NULL},
                                      {"_read_memory", read_memory, METH_VARARGS, NULL},
                                      {"_select_thread", select_thread, METH_O, NULL},
                                      {"_word_size", word_size, METH_NOARGS, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions) == 0;
}
