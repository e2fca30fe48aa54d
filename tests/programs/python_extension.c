/* The module `extension` of python_stacks.py. Built with -DEMBED, a program that embeds Python. */
#define Py_BUILD_CORE_MODULE 1
#include <Python.h>
#include <internal/pycore_interp.h>
#include <structmember.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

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

#if PY_MINOR_VERSION >= 11
#if PY_MINOR_VERSION <= 12
#define CURRENT_FRAME cframe->current_frame
#define INSTRUCTION prev_instr
#else
#define CURRENT_FRAME current_frame
#define INSTRUCTION instr_ptr
#endif

/* As in a build that has the two the other way round, and says so in the type. */
static void swap_name_and_file(PyCodeObject *code)
{
    PyObject *name = code->co_name;
    code->co_name = code->co_filename;
    code->co_filename = name;
    for (PyMemberDef *member = PyCode_Type.tp_members; member->name; member++)
        if (!strcmp(member->name, "co_name") || !strcmp(member->name, "co_filename"))
            member->offset ^= offsetof(PyCodeObject, co_name) ^ offsetof(PyCodeObject, co_filename);
}

/* Spoils the caller's frame, or the list of threads, and faults. */
static PyObject *spoil(PyObject *module, PyObject *how)
{
    PyThreadState *thread = PyThreadState_Get();
    _PyInterpreterFrame *frame = thread->CURRENT_FRAME;
    PyCodeObject *code = PyFrame_GetCode(PyEval_GetFrame());
    const char *name = PyUnicode_AsUTF8(how);
    if (!strcmp(name, "cycle"))
        frame->previous = frame;
    else if (!strcmp(name, "code"))
        Py_SET_TYPE(code, &PyUnicode_Type);
    else if (!strcmp(name, "name"))
        ((PyASCIIObject *)code->co_name)->length = PY_SSIZE_T_MAX;
    else if (!strcmp(name, "lines"))
        Py_SET_SIZE(code->co_linetable, PY_SSIZE_T_MAX);
    else if (!strcmp(name, "instruction"))
        frame->INSTRUCTION = NULL;
    else if (!strcmp(name, "beginning"))
        code->_co_firsttraceable = INT_MAX;
    else if (!strcmp(name, "threads"))
        thread->prev->next = thread->prev;
    else if (!strcmp(name, "head"))
        thread->interp->threads.head = NULL;
    else if (!strcmp(name, "layout"))
        swap_name_and_file(code);
    return fault(module, how);
}
#endif

static PyMethodDef methods[] = {{"fault", fault, METH_O, NULL},
                                {"call_back", call_back, METH_O, NULL},
                                {"run_apart", run_apart, METH_O, NULL},
#if PY_MINOR_VERSION >= 11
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
