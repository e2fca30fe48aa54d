#include "core/dump/origin.h"

#include <sys/utsname.h>
#include <sys/xattr.h>

enum { MICROSECONDS = 1000000 };

void read_origin(int descriptor, struct target *target)
{
    struct utsname machine;
    char stamp[24] = "", host[sizeof machine.nodename] = "";
    if (fgetxattr(descriptor, "user.coredump.timestamp", stamp, sizeof stamp - 1) <= 0)
        return;
    /* systemd 239 counts seconds. As microseconds, these would be the first days of 1970. */
    const int64_t time = strtoll(stamp, NULL, 10);
    target->proved_time = time < (int64_t)MICROSECONDS * MICROSECONDS ? time : time / MICROSECONDS;
    target->is_from_elsewhere =
        fgetxattr(descriptor, "user.coredump.hostname", host, sizeof host - 1) > 0 &&
        uname(&machine) == 0 && strcmp(host, machine.nodename) != 0;
}
