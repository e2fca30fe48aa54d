/* The entries of a CFI section. A frame description entry (FDE) covers one function, and refers to
 * a common information entry (CIE) for what it shares with others.
 *
 * DWARF 5, section 6.4.1, specifies .debug_frame. The Linux Standard Base (LSB), under "Exception
 * Frames", specifies how .eh_frame differs. */
#pragma once

#include "dwarf/cfi/cfi.h"

struct cie {
    uint64_t code_alignment_factor;
    int64_t data_alignment_factor;
    uint64_t return_address_register;
    bool has_augmentation_data; /* augmentation 'z' */
    uint8_t pointer_encoding;   /* augmentation 'R': a DW_EH_PE_ value, for its FDEs' addresses */
    uint8_t lsda_encoding;      /* augmentation 'L'; DW_EH_PE_omit without it */
    bool is_signal_frame;       /* augmentation 'S' */
    struct span initial_instructions;
};

struct fde {
    struct cie cie;
    struct range range; /* from initial_location and address_range */
    struct span augmentation_data, instructions;
};

enum entry_kind { ENTRY_MALFORMED, ENTRY_TERMINATOR, ENTRY_CIE, ENTRY_FDE };

/* Reads the entry at `offset`; a CIE sets only `out->cie`. `next` is where the following entry
 * starts, unless this one is malformed. */
enum entry_kind cfi_entry_read(const struct cfi_section *table, uint64_t offset, struct fde *out,
                               uint64_t *next);
/* cfi.c: the FDE of .eh_frame that covers an address. */
bool cfi_fde_at(struct cfi *cfi, uint64_t address, struct fde *out);
/* Reads a pointer in a DW_EH_PE_ encoding. `in` must lie within the section's bytes. */
uint64_t read_encoded_pointer(const struct cfi_section *table, struct cursor *in, uint8_t encoding);
/* Runs the CIE's instructions and then the FDE's, up to the row for `address`. */
bool fde_row_at(const struct cfi_section *table, const struct fde *fde, uint64_t address,
                struct cfi_row *out);
