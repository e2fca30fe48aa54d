/* Call frame information (CFI): for an address in a file, the rules that give the canonical frame
 * address (CFA) and the caller's registers.
 *
 * .eh_frame is searched first, then .debug_frame. The search table in .eh_frame_hdr is only a
 * hint: a hit is checked against the FDE itself, and after a miss we list the FDEs ourselves. */
#pragma once

#include "core/arch/arch.h"
#include "core/locate/binary.h"

/* The register rules of DWARF 5, section 6.4.1. The CFA's rule is RULE_REGISTER or
 * RULE_VAL_EXPRESSION. */
enum rule_kind {
    RULE_UNSPECIFIED,
    RULE_UNDEFINED,
    RULE_SAME_VALUE,
    RULE_OFFSET,         /* is saved at CFA + offset */
    RULE_VAL_OFFSET,     /* is CFA + offset */
    RULE_REGISTER,       /* is register `regno` + offset */
    RULE_EXPRESSION,     /* is saved at the address that the expression gives */
    RULE_VAL_EXPRESSION, /* is the value that the expression gives */
};

struct rule {
    enum rule_kind kind;
    uint32_t regno;
    int64_t offset;
    struct span expression;
};

struct cfi_row {
    struct range function; /* what the FDE covers */
    uint64_t end;          /* the first address after this row */
    struct rule cfa;
    struct rule registers[MAX_REGISTERS];
    uint8_t return_column;
    bool is_signal_frame;
    bool return_is_signed; /* by pointer authentication */
};

struct fde_range {
    struct range range;
    uint64_t offset; /* of the FDE in its section */
};

/* .eh_frame or .debug_frame. */
struct cfi_section {
    const struct elf_file *elf;
    const char *name;
    struct span bytes;
    uint64_t address;
    bool is_eh_frame;
    bool has_no_end;              /* no section header gives its size, so a terminator ends it */
    bool listed;                  /* `fdes` has been filled */
    ARRAY(struct fde_range) fdes; /* by address */
};

struct cfi {
    struct binary *binary;
    struct cfi_section eh_frame, debug_frame;
    struct span
        search_table; /* .eh_frame_hdr's: sorted pairs of initial location and FDE address */
    uint64_t search_table_base; /* what both are relative to */
};

void cfi_init(struct cfi *cfi, struct binary *binary);
void cfi_deinit(struct cfi *cfi);
bool cfi_row_at(struct cfi *cfi, uint64_t address, struct cfi_row *out);
/* Lists the FDEs of both sections. */
void cfi_list_fdes(struct cfi *cfi);
/* Whether .eh_frame_hdr leads to the FDE for an address. */
bool cfi_is_hinted(struct cfi *cfi, uint64_t address);
/* The start of the code whose FDE precedes that of an address, by .eh_frame_hdr; or 0. gcc writes
 * the FDE of a cold part after its function's. */
uint64_t cfi_code_listed_before(const struct cfi *cfi, uint64_t address);
/* Whether the function has saved the caller's frame pointer, even if the CFA does not use it. */
bool cfi_row_has_frame_record(const struct cfi_row *row, const struct arch *arch);
/* Whether the frame pointer points at the saved frame pointer and return address. */
bool cfi_row_has_frame_pointer(const struct cfi_row *row, const struct arch *arch);
