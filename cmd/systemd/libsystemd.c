#include "cmd/systemd/libsystemd.h"

#include <dlfcn.h>
#include <stdbool.h>

const struct libsystemd *libsystemd(void)
{
    static struct libsystemd functions;
    static bool is_loaded;
    void *library = is_loaded ? NULL : dlopen("libsystemd.so.0", RTLD_NOW);
    if (library) {
        is_loaded = true;
#define LOAD(name) is_loaded &= (functions.name = dlsym(library, "sd_journal_" #name)) != NULL;
        LIBSYSTEMD_FUNCTIONS(LOAD)
#undef LOAD
    }
    return is_loaded ? &functions : NULL;
}
