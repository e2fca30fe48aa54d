#include "core/base/library.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "core/base/array.h"

/* dlsym also searches the libraries that this one needs. */
static void **find_functions(const struct library *library)
{
    void *handle = dlopen(library->soname, RTLD_NOW);
    ARRAY(void *) found = {0};
    for (const char *const *name = library->names; handle && *name; name++) {
        void *function = dlsym(handle, *name);
        if (!function) {
            array_deinit(&found);
            return NULL;
        }
        array_push(&found, function);
    }
    return found.items;
}

/* There is no lock, because another thread may fork meanwhile, and its child would wait for ever.
 */
const void *library_functions(struct library *library)
{
    void **published = library->functions;
    void **found = published ? NULL : find_functions(library);
    if (found && !atomic_compare_exchange_strong(&library->functions, &published, found))
        free(found);
    return library->functions;
}
