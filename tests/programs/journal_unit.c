/* In front of libsystemd, it makes every entry come from the unit in $UNIT. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-journal.h>

int sd_journal_get_data(sd_journal *j, const char *field, const void **data, size_t *l)
{
    static char entry[300];
    __typeof__(sd_journal_get_data) *real = dlsym(RTLD_NEXT, "sd_journal_get_data");
    if (strcmp(field, "_SYSTEMD_UNIT") != 0)
        return real(j, field, data, l);
    *l = (size_t)snprintf(entry, sizeof entry, "%s=%s", field, getenv("UNIT"));
    *data = entry;
    return 0;
}
