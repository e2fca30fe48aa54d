/* The lines of a text, as any system saves them: each ends in LF, CRLF or a lone CR. A byte order
 * mark is no part of a line; files that were joined have one in the middle. */
#pragma once

#include "core/base/cursor.h"

/* A place in a text, which may still grow. A zeroed one is at the start. */
struct line_reader {
    size_t offset;   /* of the next line; whoever drops what was read lowers it */
    size_t searched; /* how much of that line is known to have no ending */
    uint64_t number; /* of the last line given, from 1 */
    bool is_after_return;
};

/* The next line, without its ending. One that has none waits for it, unless the text `is_complete`.
 */
bool line_next(struct line_reader *reader, struct span text, bool is_complete, struct span *out);
/* For a text that is parsed by other means: counts a byte. True if a line starts after it. */
bool line_pass_byte(struct line_reader *reader, uint8_t byte);
