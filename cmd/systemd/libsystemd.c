#include "cmd/systemd/libsystemd.h"

#define NAME(name) LIBRARY_NAME(sd_journal_##name)

const struct libsystemd *libsystemd(void)
{
    static const char *const names[] = {LIBSYSTEMD_FUNCTIONS(NAME) NULL};
    static struct library library = {SONAME_systemd, .names = names};
    return library_functions(&library);
}
