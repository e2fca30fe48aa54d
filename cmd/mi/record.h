/* The results of a GDB/MI record: strings, tuples and lists, written in order.
 *
 * The writer places the commas. A name is NULL for an item of a list that has none. Every string is
 * escaped, so that no byte of a core can end it, or the record's line. A zeroed record is empty. */
#pragma once

#include "core/base/buffer.h"

struct mi_record {
    struct buffer text; /* each result of the top level follows a comma */
    bool is_at_opening; /* of a tuple or a list */
};

#define AUTO_RECORD CLEANUP(mi_record_deinit) struct mi_record

void mi_record_deinit(struct mi_record *record);

/* A NULL text leaves the result out. */
void mi_string(struct mi_record *record, const char *name, const char *text);
void mi_bytes(struct mi_record *record, const char *name, struct span text);
void mi_format(struct mi_record *record, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);
void mi_number(struct mi_record *record, const char *name, uint64_t number);
/* With two digits for each byte of a word. */
void mi_address(struct mi_record *record, const char *name, uint64_t address, uint8_t word_size);

void mi_open_tuple(struct mi_record *record, const char *name);
void mi_close_tuple(struct mi_record *record);
void mi_open_list(struct mi_record *record, const char *name);
void mi_close_list(struct mi_record *record);
void mi_close_list_and_tuple(struct mi_record *record);

/* Appends the bytes in double quotes, as a string of C. */
void mi_append_quoted(struct span text, struct buffer *out);
