/* libsystemd, loaded on first use. */
#pragma once

#include <systemd/sd-journal.h>

#include "core/base/library.h"

#define LIBSYSTEMD_FUNCTIONS(each)                                                                 \
    each(open) each(close) each(add_match) each(next) each(previous) each(seek_head)               \
        each(seek_tail) each(seek_cursor) each(test_cursor) each(get_cursor) each(get_data)        \
            each(get_realtime_usec) each(set_data_threshold) each(get_fd) each(wait) each(sendv)

/* Each member is the sd_journal_ function of that name. */
struct libsystemd {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here. */
#define DECLARE(name) __typeof__(sd_journal_##name) *name;
    LIBSYSTEMD_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* NULL if it is not installed. */
const struct libsystemd *libsystemd(void);
