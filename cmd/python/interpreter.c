/* Starting and ending Python, and running scripts in it. */
#include "cmd/python/module.h"
#include "cmd/python/printers.h"

#include <sanitizer/lsan_interface.h>
#include <signal.h>

#include "cmd/python/generated.h"

/* A process has one Python, so this is the process's too. */
static struct debugger *owner;
static bool is_only_prepared;
static volatile sig_atomic_t takes_interrupts;

struct debugger *python_debugger(void)
{
    return owner;
}

bool python_is_running(void)
{
    return owner && !is_only_prepared;
}

static const char *embedded_text(const char *path)
{
    const struct embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->text;
}

static PyObject *embedded(NO_SELF, PyObject *path)
{
    const char *text = PyUnicode_AsUTF8AndSize(path, NULL);
    return text ? python_string(embedded_text(text)) : NULL;
}

/* An interruption that came while no script ran has been dealt with. */
static PyObject *on_interrupt(NO_SELF, PyObject *arguments)
{
    (void)arguments;
    if (!debugger_goes_on(owner))
        return python_raise(&(struct error){.code = ERROR_CANCELLED});
    Py_RETURN_NONE;
}

/* lib/_fastbt.py is run by hand, since it is what imports the others. */
static bool load_modules(void)
{
    static PyMethodDef functions[] = {{"_embedded", embedded, METH_O, NULL},
                                      {"_on_interrupt", on_interrupt, METH_VARARGS, NULL},
                                      {0}};
    PyObject *module = PyImport_AddModule("_gdb");
    if (!module || PyModule_AddFunctions(module, functions) < 0 || !python_fill_module(module))
        return false;
    PyObject *first = PyImport_AddModule("_fastbt");
    AUTO_OBJECT *code =
        first ? Py_CompileString(embedded_text("_fastbt.py"), "<fastbt>/_fastbt.py", Py_file_input)
              : NULL;
    AUTO_OBJECT *result =
        code ? python_call("builtins", "exec", "(OO)", code, PyModule_GetDict(first)) : NULL;
    return result != NULL;
}

/* Python is told of a handler, but the signal stays ours. */
static bool route_interrupts(const struct sigaction *ours)
{
    AUTO_OBJECT *handler = PyObject_GetAttrString(PyImport_AddModule("_gdb"), "_on_interrupt");
    AUTO_OBJECT *before =
        handler ? python_call("_signal", "signal", "(iO)", SIGINT, handler) : NULL;
    sigaction(SIGINT, ours, NULL);
    takes_interrupts = before != NULL;
    return takes_interrupts;
}

void python_interrupt(void)
{
    if (takes_interrupts)
        PyErr_SetInterrupt();
}

/* Python ends the process if it finds no modules, as under the PYTHONHOME of another version. */
static bool has_modules(const char *home, const char *library)
{
    const char *name = strstr(path_basename(library), "python");
    const char *end = name ? strstr(name, ".so") : NULL;
    static const char *const folders[] = {"lib", "lib64"};
    for (size_t i = 0; end && i < COUNT_OF(folders); i++) {
        AUTO_FREE char *path = string_format("%.*s/%s/%.*s/encodings", (int)strcspn(home, ":"),
                                             home, folders[i], (int)(end - name), name);
        if (access(path, R_OK) == 0)
            return true;
    }
    return false;
}

#pragma weak __lsan_ignore_object

static void initialize(const char *library)
{
    /* Python looks for its modules around this path, and else around any python3 on PATH. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    static wchar_t *volatile name; /* kept, since Python may refer to it */
    name = Py_DecodeLocale(library, NULL);
    Py_SetProgramName(name);
#pragma GCC diagnostic pop
    /* A sanitizer cannot see into Python's own pools, and would take what they hold for lost. */
    const bool avoids_pools = __lsan_ignore_object && !getenv("PYTHONMALLOC");
    if (avoids_pools)
        setenv("PYTHONMALLOC", "malloc", true);
    Py_InitializeEx(0);
    if (avoids_pools)
        unsetenv("PYTHONMALLOC");
}

bool python_start(struct debugger *debugger)
{
    is_only_prepared = false;
    if (owner)
        return true;
    AUTO_FREE char *library = libpython_load();
    if (!library)
        return debugger_error(debugger, "Python scripts need the package libpython3.%d.",
                              PY_MINOR_VERSION);
    const char *home = getenv("PYTHONHOME");
    if (home && *home && !has_modules(home, library))
        return debugger_error(debugger, "PYTHONHOME has no modules for %s.", library);
    struct sigaction ours;
    sigaction(SIGINT, NULL, &ours);
    initialize(library);
    owner = debugger;
    if (load_modules() && route_interrupts(&ours))
        return true;
    AUTO_ERROR error = {0};
    python_take_error(&error);
    python_stop();
    return debugger_error(debugger, "Cannot start Python: %s", error.message);
}

void python_prepare(struct debugger *debugger, const char *path)
{
    is_only_prepared = python_start(debugger);
    /* A pipe can be read only once. */
    struct stat file;
    if (!is_only_prepared || !path || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    AUTO_OBJECT *result = python_call("_fastbt", "compile_ahead", "(N)", python_string(path));
    if (!result)
        PyErr_Clear(); /* running the script will meet the error again */
}

void python_stop(void)
{
    takes_interrupts = false;
    python_drop_paused_printers();
    if (owner)
        Py_FinalizeEx();
    owner = NULL;
}

bool python_finish(PyObject *result)
{
    if (!result)
        python_print_traceback();
    Py_XDECREF(result);
    return result || owner->control.has_quit;
}

bool python_run_text(struct debugger *debugger, const char *text, const char *name)
{
    return python_start(debugger) &&
           python_finish(python_call("_fastbt", "run", "(yN)", text, python_string(name)));
}

bool python_run_file(struct debugger *debugger, const char *path)
{
    return python_start(debugger) &&
           python_finish(python_call("_fastbt", "run_file", "(N)", python_string(path)));
}
