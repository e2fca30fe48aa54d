/* Call frame information: for an address in a file, the rules that lead to the caller's registers.
 *
 * .eh_frame is asked first, then .debug_frame. .eh_frame_hdr is only a hint: a hit is checked
 * against the entry itself, and a miss makes us list the entries ourselves. */
#pragma once

#include "core/arch/arch.h"
#include "core/locate/binary.h"

enum rule_kind {
    RULE_UNSPECIFIED,
    RULE_UNDEFINED,
    RULE_SAME,
    RULE_SAVED,    /* at CFA + offset */
    RULE_ADDRESS,  /* is CFA + offset */
    RULE_REGISTER, /* is register `number` + offset */
    RULE_SAVED_BY_EXPRESSION,
    RULE_EXPRESSION,
};

struct rule {
    enum rule_kind kind;
    uint32_t number;
    int64_t offset;
    struct span expression;
};

struct cfi_row {
    struct range function; /* what the entry covers */
    uint64_t end;          /* of the addresses that the row holds for */
    struct rule cfa;
    struct rule registers[MAX_REGISTERS];
    uint8_t return_column;
    bool is_signal_frame;
    bool return_is_signed; /* by pointer authentication */
};

struct frame_entry {
    struct range range;
    uint64_t offset;
};

struct frame_table {
    const struct elf_file *elf;
    const char *name;
    struct span bytes;
    uint64_t address;
    bool is_eh_frame;
    bool has_no_end; /* no section gives its size */
    bool listed;
    ARRAY(struct frame_entry) entries; /* by address */
};

struct cfi {
    struct binary *binary;
    struct frame_table eh_frame, debug_frame;
    struct span hints; /* .eh_frame_hdr's table */
    uint64_t hints_base;
};

void cfi_init(struct cfi *cfi, struct binary *binary);
void cfi_deinit(struct cfi *cfi);
bool cfi_row_at(struct cfi *cfi, uint64_t address, struct cfi_row *out);
/* Lists the entries of both tables. */
void cfi_list_entries(struct cfi *cfi);
/* Whether .eh_frame_hdr leads to the entry for an address. */
bool cfi_is_hinted(struct cfi *cfi, uint64_t address);
/* Whether a frame record has been made, even if the row does not find the caller through it. */
bool cfi_row_has_frame_record(const struct cfi_row *row, const struct arch *arch);
/* Whether the row is that of a complete frame record which the frame pointer points at. */
bool cfi_row_has_frame_pointer(const struct cfi_row *row, const struct arch *arch);
