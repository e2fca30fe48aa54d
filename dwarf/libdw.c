#include "dwarf/libdw.h"

const struct libdw *libdw(void)
{
    static const char *const names[] = {LIBDW_FUNCTIONS(LIBRARY_NAME) NULL};
    static struct library library = {SONAME_dw, .names = names};
    const struct libdw *functions = library_functions(&library);
    return functions && functions->elf_version(EV_CURRENT) != EV_NONE ? functions : NULL;
}
