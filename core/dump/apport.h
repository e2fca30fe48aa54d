/* The core in a crash report of Ubuntu's apport.
 *
 * By its problem_report.py, a report is lines of "Key: value", ProblemType first, and a line that
 * starts with a space continues a value. "CoreDump: base64" is continued by a gzip or zstd stream,
 * in lines that are each encoded and padded on their own. */
#pragma once

#include "core/base/cursor.h"

/* A zeroed one is at the start of a report. */
struct apport {
    enum { APPORT_BEFORE_CORE, APPORT_IN_CORE, APPORT_AFTER_CORE, APPORT_CORRUPT } place;
    size_t column;
    bool is_other_key;
    uint32_t bits, bit_count;
};

bool is_apport_report(struct span first_bytes);
/* Takes text from `in`, and returns how many bytes of the compressed core it gave. */
size_t apport_extract(struct apport *apport, struct cursor *in, uint8_t *into, size_t room);

static inline bool apport_is_finished(const struct apport *apport)
{
    return apport->place >= APPORT_AFTER_CORE;
}
