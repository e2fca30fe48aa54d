/* Crashes with a pointer to one of Python's objects, and one to an object that is no more. */
#include <Python.h>

int main(void)
{
    Py_Initialize();
    PyObject *row = Py_BuildValue("{s[id]}", "id", 7, 2.5);
    PyObject *freed = Py_BuildValue("[i]", 1);
    Py_DECREF(freed);
    return PyObject_IsTrue(NULL) + !row;
}
