#include "dwarf/cfi/fde.h"

#include <dwarf.h>

/* The parts of a DW_EH_PE_ encoding (LSB, "DWARF Exception Header Encoding"). */
enum {
    EH_PE_SIZE_MASK = 0x07,
    EH_PE_FORMAT_MASK = 0x0f,      /* the size, and DW_EH_PE_signed */
    EH_PE_APPLICATION_MASK = 0x70, /* what the value is relative to */
};

uint64_t read_encoded_pointer(const struct cfi_section *table, struct cursor *in, uint8_t encoding)
{
    const uint8_t word = table->elf->header.word_size, format = encoding & EH_PE_SIZE_MASK;
    const uint64_t field_address = table->address + (uint64_t)(in->at - table->bytes.data);
    const bool is_signed = encoding & DW_EH_PE_signed;
    uint64_t value;
    if (format == DW_EH_PE_uleb128) {
        value = is_signed ? (uint64_t)cursor_sleb(in) : cursor_uleb(in);
    } else {
        /* DW_EH_PE_udata2, udata4 and udata8 are 2, 3 and 4. */
        const uint64_t size = format == DW_EH_PE_absptr ? word : UINT64_C(1) << (format - 1);
        value = cursor_uint(in, size);
        value = is_signed ? (uint64_t)sign_extend(value, size) : value;
    }
    if ((encoding & EH_PE_APPLICATION_MASK) == DW_EH_PE_pcrel)
        value += field_address;
    else if (encoding & EH_PE_APPLICATION_MASK)
        cursor_fail(in);
    return truncate_to(value, word);
}

struct entry_header {
    struct cursor body;
    uint64_t next;
    uint64_t cie_offset; /* of an FDE's CIE, in the section */
};

static enum entry_kind read_header(const struct cfi_section *table, uint64_t offset,
                                   struct entry_header *out)
{
    struct cursor in = cursor_at(table->bytes, offset);
    uint8_t offset_size;
    const uint64_t length = cursor_initial_length(&in, &offset_size);
    const uint64_t id_offset = table->bytes.size - cursor_left(&in);
    out->body = cursor_over(cursor_bytes(&in, length));
    out->next = id_offset + length;
    if (!in.failed && !length)
        return ENTRY_TERMINATOR;
    /* This field is the CIE_id of a CIE and the CIE_pointer of an FDE. In .eh_frame the id is 0,
     * and the pointer counts backwards from the field itself. */
    const uint64_t cie_id = table->is_eh_frame ? 0 : truncate_to(UINT64_MAX, offset_size);
    const uint64_t id = cursor_uint(&out->body, table->is_eh_frame ? 4 : offset_size);
    out->cie_offset = table->is_eh_frame ? id_offset - id : id;
    if (out->body.failed)
        return ENTRY_MALFORMED;
    return id == cie_id ? ENTRY_CIE : ENTRY_FDE;
}

static bool read_augmentation(const struct cfi_section *table, const char *letters,
                              struct cursor *entry, struct cie *out)
{
    out->has_augmentation_data = letters[0] == 'z';
    if (!out->has_augmentation_data) {
        out->is_signal_frame = letters[0] == 'S';
        /* Without 'z' to give its length, the data of any other letter cannot be skipped. */
        return letters[0] == '\0' || strcmp(letters, "S") == 0;
    }
    struct cursor in = cursor_over(cursor_block(entry));
    for (const char *letter = letters + 1; *letter && !in.failed; letter++) {
        if (*letter == 'R')
            out->pointer_encoding = cursor_u8(&in);
        else if (*letter == 'P') /* the personality routine */
            read_encoded_pointer(table, &in, cursor_u8(&in) & EH_PE_FORMAT_MASK);
        else if (*letter == 'L')
            out->lsda_encoding = cursor_u8(&in);
        else if (*letter == 'S')
            out->is_signal_frame = true;
    }
    return !in.failed;
}

static bool read_cie(const struct cfi_section *table, struct cursor *in, struct cie *out)
{
    const uint8_t version = cursor_u8(in);
    const char *augmentation = cursor_string(in);
    if (version >= 4)
        cursor_skip(in, 2); /* address_size and segment_selector_size */
    *out = (struct cie){.code_alignment_factor = cursor_uleb(in), .lsda_encoding = DW_EH_PE_omit};
    out->data_alignment_factor = cursor_sleb(in);
    out->return_address_register = version == 1 ? cursor_u8(in) : cursor_uleb(in);
    const bool understood = read_augmentation(table, augmentation, in, out);
    out->initial_instructions = cursor_rest(in);
    return understood && !in->failed && version >= 1 && version <= 4 &&
           out->return_address_register < MAX_REGISTERS;
}

enum entry_kind cfi_entry_read(const struct cfi_section *table, uint64_t offset, struct fde *out,
                               uint64_t *next)
{
    struct entry_header header, cie_header;
    const enum entry_kind kind = read_header(table, offset, &header);
    *next = header.next;
    if (kind == ENTRY_CIE)
        return read_cie(table, &header.body, &out->cie) ? kind : ENTRY_MALFORMED;
    if (kind != ENTRY_FDE)
        return kind;
    if (read_header(table, header.cie_offset, &cie_header) != ENTRY_CIE ||
        !read_cie(table, &cie_header.body, &out->cie))
        return ENTRY_MALFORMED;
    struct cursor *in = &header.body;
    const uint8_t encoding = out->cie.pointer_encoding;
    out->range.start = read_encoded_pointer(table, in, encoding);
    const uint64_t address_range = read_encoded_pointer(table, in, encoding & EH_PE_FORMAT_MASK);
    out->range.end = saturating_add(out->range.start, address_range);
    out->augmentation_data = out->cie.has_augmentation_data ? cursor_block(in) : (struct span){0};
    out->instructions = cursor_rest(in);
    return in->failed ? ENTRY_MALFORMED : kind;
}
