/* Random access to a core that can only be read forward, in bounded memory.
 *
 * Pages of zeros cost nothing. Pages that are wanted are kept, and others while a budget lasts. A
 * read of any other is a miss. A file is decoded once more, into a spill that serves this miss and
 * all later ones. A pipe cannot serve it, so it spills at once what is wanted past the budget.
 *
 * Once cancelled, it decodes no more, and what is not kept is a miss. A later pass can go on after
 * that; a stream whose first pass was cancelled can only be destroyed. */
#pragma once

#include "core/dump/decoder.h"
#include "core/process/target.h"

/* `file_size` is 0 for a pipe. */
struct stream *stream_create(int descriptor, uint64_t file_size, const char *name,
                             struct diag *diag);
void stream_destroy(struct stream *stream);
/* NULL for NULL. */
const struct decoder *stream_decoder(const struct stream *stream);

enum read_status stream_read(struct stream *stream, uint64_t offset, void *into, size_t size);
/* UINT64_MAX until the end has been reached. */
uint64_t stream_size(const struct stream *stream);
/* Unlike a cut, corruption puts the bytes before it in doubt. */
bool stream_is_corrupt(const struct stream *stream);
void stream_want(struct stream *stream, struct range range);
/* For a pipe: also wants whatever points into the target's code, as a stack does. */
void stream_want_any_stack(struct stream *stream, const struct target *target);
/* Reads to the end, but decodes little past `expected_size`. */
void stream_finish(struct stream *stream, uint64_t expected_size);
/* Spilling costs several times what decoding does. So, once, a reader that can start over may have
 * its misses fail, and then fetch them all in one pass. That is false if there were none. */
void stream_defer_misses(struct stream *stream);
bool stream_has_deferred(const struct stream *stream);
bool stream_fetch_missed(struct stream *stream);
