#include "cmd/libdw/libdw.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

static struct libdw functions;
static bool is_loaded;

static void load(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW);
    if (!library)
        return;
    is_loaded = true;
    /* dlsym also searches the libraries that this one needs, which is where libelf's are. */
#define LOAD(name) is_loaded &= (functions.name = dlsym(library, #name)) != NULL;
    LIBDW_FUNCTIONS(LOAD)
#undef LOAD
    is_loaded = is_loaded && functions.elf_version(EV_CURRENT) != EV_NONE;
}

const struct libdw *libdw(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded ? &functions : NULL;
}
