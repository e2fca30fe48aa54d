/* The system's libpython, loaded when a script first needs it. One build serves every version from
 * 3.9 on. Formats with a # cannot be used, since their ABI has changed. */
#pragma once

#include <stdbool.h>

#include "cmd/python/names.h"

#define Py_LIMITED_API 0x03090000
#define PyAPI_FUNC(type) extern type
#define PyAPI_DATA(type) extern type
#include <Python.h>

#if PY_VERSION_HEX < 0x030a0000 || Py_LIMITED_API < 0x030a0000
/* Every libpython3 has it, though it joined the stable ABI in 3.10. */
extern const char *PyUnicode_AsUTF8AndSize(PyObject *text, Py_ssize_t *size);
#endif

/* The headers of 3.12 and later leave out the reference that older libraries count. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#define Py_RETURN_NONE return python_hold(Py_None)
#define Py_RETURN_TRUE return python_hold(Py_True)
#define Py_RETURN_FALSE return python_hold(Py_False)
#define Py_RETURN_NOTIMPLEMENTED return python_hold(Py_NotImplemented)

/* Another reference to the object, which may be NULL. */
static inline PyObject *python_hold(PyObject *object)
{
    Py_XINCREF(object);
    return object;
}

/* The library's path, for the caller to free; NULL if none is installed. */
char *libpython_load(void);
