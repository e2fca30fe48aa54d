/* What the comparisons with libdw share. */
#pragma once

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <inttypes.h>
#include <link.h>

#include "tests/unit/unit_test.h"

/* Fails with the offset or address at which the readers differ. */
#define assert_at(where, condition)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("at %#" PRIx64 ": %s", (uint64_t)(where), #condition);                        \
    } while (0)

static inline void assert_many(const char *what, uint64_t count, uint64_t least)
{
    print_message("# %" PRIu64 " %s\n", count, what);
    assert_in_range(count, least, UINT64_MAX);
}

static inline const char *libc_path(void)
{
    struct link_map *loaded;
    void *handle = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : LIBC_SO;
}
