/* One frame description entry, together with the common entry that it refers to. */
#pragma once

#include "dwarf/cfi/cfi.h"

struct description {
    struct range range;
    struct span initial_instructions, instructions;
    uint64_t code_alignment, return_column;
    int64_t data_alignment;
    uint8_t pointer_encoding;
    bool has_augmentation_data, is_signal_frame;
};

enum entry_kind { ENTRY_MALFORMED, ENTRY_TERMINATOR, ENTRY_COMMON, ENTRY_DESCRIPTION };

/* `next` is where the following entry starts, unless this one is malformed. */
enum entry_kind frame_entry_read(const struct frame_table *table, uint64_t offset,
                                 struct description *out, uint64_t *next);
/* A DW_EH_PE_ pointer at `in`, which lies in the table's bytes. */
uint64_t frame_pointer_read(const struct frame_table *table, struct cursor *in, uint8_t encoding);
/* Runs the instructions as far as `address`. */
bool description_row(const struct frame_table *table, const struct description *description,
                     uint64_t address, struct cfi_row *out);
