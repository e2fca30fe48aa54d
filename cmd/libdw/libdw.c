#include "cmd/libdw/libdw.h"

#include <dlfcn.h>
#include <stdbool.h>

const struct libdw *libdw(void)
{
    static struct libdw functions;
    static bool is_loaded;
    void *library = is_loaded ? NULL : dlopen("libdw.so.1", RTLD_NOW);
    if (library) {
        is_loaded = true;
        /* dlsym also searches the libraries that this one needs, which is where libelf's are. */
#define LOAD(name) is_loaded &= (functions.name = dlsym(library, #name)) != NULL;
        LIBDW_FUNCTIONS(LOAD)
#undef LOAD
        is_loaded = is_loaded && functions.elf_version(EV_CURRENT) != EV_NONE;
    }
    return is_loaded ? &functions : NULL;
}
