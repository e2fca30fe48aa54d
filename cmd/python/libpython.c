#include "cmd/python/libpython.h"

#include <dlfcn.h>

#include "cmd/python/generated.h"

enum { OLDEST_MINOR = 9, NEWEST_MINOR = 30 };

/* Globally, since Python's own extension modules expect to find its names. */
static void *open_version(int minor)
{
    char name[32];
    snprintf(name, sizeof name, "libpython3.%d.so.1.0", minor);
    return dlopen(name, RTLD_LAZY | RTLD_GLOBAL);
}

char *libpython_load(void)
{
    /* The version that was built with is likeliest to be the one with the system's packages. */
    void *handle = open_version(PY_MINOR_VERSION);
    for (int minor = NEWEST_MINOR; !handle && minor >= OLDEST_MINOR; minor--)
        handle = open_version(minor);
    if (!handle)
        return NULL;
    for (const struct libpython_name *row = libpython_names; row->name; row++) {
        *row->address = dlsym(handle, row->name);
        if (!*row->address)
            return NULL;
    }
    Dl_info library;
    return dladdr(*libpython_names[0].address, &library) ? realpath(library.dli_fname, NULL) : NULL;
}
