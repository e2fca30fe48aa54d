/* Preloaded into a real program, crashes it in the middle of its own work: ABORT_AT_SYNC=N aborts
 * in its Nth fdatasync, and FAULT_AT_MALLOC=N faults in its Nth malloc. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "marks.h"

void *__libc_malloc(size_t size);

static atomic_long syncs_to_go, mallocs_to_go;

static long number_from_environment(const char *name)
{
    const char *value = getenv(name);

    return value ? strtol(value, NULL, 10) : 0;
}

__attribute__((constructor)) static void start_counting(void)
{
    syncs_to_go = number_from_environment("ABORT_AT_SYNC");
    mallocs_to_go = number_from_environment("FAULT_AT_MALLOC");
}

int fdatasync(int fildes)
{
    if (--syncs_to_go == 0)
        abort();
    return (int)syscall(SYS_fdatasync, fildes);
}

void *malloc(size_t size)
{
    if (--mallocs_to_go == 0)
        FAULT(1);
    return __libc_malloc(size);
}
