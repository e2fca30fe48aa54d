/* In front of libsystemd, it makes every entry come from the unit in $UNIT. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int sd_journal_get_data(void *journal, const char *name, const void **data, size_t *size)
{
    static char field[300];
    __typeof__(sd_journal_get_data) *real = dlsym(RTLD_NEXT, "sd_journal_get_data");
    if (strcmp(name, "_SYSTEMD_UNIT") != 0)
        return real(journal, name, data, size);
    *size = (size_t)snprintf(field, sizeof field, "%s=%s", name, getenv("UNIT"));
    *data = field;
    return 0;
}
