/* The module `extension` of python_stacks.py. Built with -DEMBED, a program that embeds Python. */
#include <Python.h>

static PyObject *fault(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    return *(PyObject *volatile *)8;
}

static PyObject *call_back(PyObject *Py_UNUSED(module), PyObject *function)
{
    PyObject *volatile result = PyObject_CallNoArgs(function);
    return result;
}

/* Runs a script in a new interpreter. */
static PyObject *run_apart(PyObject *Py_UNUSED(module), PyObject *script)
{
    const char *text = PyUnicode_AsUTF8(script);
    Py_NewInterpreter();
    PyRun_SimpleString(text);
    abort();
}

#if PY_MINOR_VERSION == 11
#define Py_BUILD_CORE 1
#include <internal/pycore_frame.h>

/* Spoils the caller's frame, or the list of threads, and faults. */
static PyObject *spoil(PyObject *module, PyObject *how)
{
    PyThreadState *thread = PyThreadState_Get();
    _PyInterpreterFrame *frame = thread->cframe->current_frame;
    const char *name = PyUnicode_AsUTF8(how);
    if (!strcmp(name, "cycle"))
        frame->previous = frame;
    else if (!strcmp(name, "code"))
        frame->f_code = (PyCodeObject *)how;
    else if (!strcmp(name, "name"))
        ((PyASCIIObject *)frame->f_code->co_name)->length = PY_SSIZE_T_MAX;
    else if (!strcmp(name, "lines"))
        Py_SET_SIZE(frame->f_code->co_linetable, PY_SSIZE_T_MAX);
    else if (!strcmp(name, "instruction"))
        frame->prev_instr = NULL;
    else if (!strcmp(name, "threads"))
        thread->prev->next = thread->prev;
    return fault(module, how);
}
#endif

static PyMethodDef methods[] = {{"fault", fault, METH_O, NULL},
                                {"call_back", call_back, METH_O, NULL},
                                {"run_apart", run_apart, METH_O, NULL},
#if PY_MINOR_VERSION == 11
                                {"spoil", spoil, METH_O, NULL},
#endif
                                {0}};

PyMODINIT_FUNC PyInit_extension(void);

PyMODINIT_FUNC PyInit_extension(void)
{
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "extension", .m_methods = methods};
    return PyModule_Create(&module);
}

#ifdef EMBED
int main(int count, char **words)
{
    PyImport_AppendInittab("extension", PyInit_extension);
    return Py_BytesMain(count, words);
}
#endif
