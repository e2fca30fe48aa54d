#include "dwarf/cfi/entry.h"

#include <dwarf.h>

uint64_t frame_pointer_read(const struct frame_table *table, struct cursor *in, uint8_t encoding)
{
    const uint8_t word = table->elf->header.word_size, format = encoding & 7;
    const uint64_t place = table->address + (uint64_t)(in->at - table->bytes.data);
    const bool is_signed = encoding & DW_EH_PE_signed;
    uint64_t value;
    if (format == DW_EH_PE_uleb128) {
        value = is_signed ? (uint64_t)cursor_sleb(in) : cursor_uleb(in);
    } else {
        const uint64_t size = format == DW_EH_PE_absptr ? word : UINT64_C(1) << (format - 1);
        value = cursor_uint(in, size);
        value = is_signed ? (uint64_t)sign_extend(value, size) : value;
    }
    if ((encoding & 0x70) == DW_EH_PE_pcrel)
        value += place;
    else if (encoding & 0x70)
        cursor_fail(in);
    return truncate_to(value, word);
}

struct entry_header {
    struct cursor body;
    uint64_t next;
    uint64_t common_offset; /* of a description's common entry */
};

static enum entry_kind read_header(const struct frame_table *table, uint64_t offset,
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
    const uint64_t id = cursor_uint(&out->body, table->is_eh_frame ? 4 : offset_size);
    out->common_offset = table->is_eh_frame ? id_offset - id : id;
    if (out->body.failed)
        return ENTRY_MALFORMED;
    return id == (table->is_eh_frame ? 0 : truncate_to(UINT64_MAX, offset_size))
               ? ENTRY_COMMON
               : ENTRY_DESCRIPTION;
}

static bool read_augmentation(const struct frame_table *table, const char *letters,
                              struct cursor *entry, struct description *out)
{
    out->has_augmentation_data = letters[0] == 'z';
    if (!out->has_augmentation_data) {
        out->is_signal_frame = letters[0] == 'S';
        return !letters[out->is_signal_frame];
    }
    struct cursor in = cursor_over(cursor_block(entry));
    for (const char *letter = letters + 1; *letter && !in.failed; letter++) {
        if (*letter == 'R')
            out->pointer_encoding = cursor_u8(&in);
        else if (*letter == 'P')
            frame_pointer_read(table, &in, cursor_u8(&in) & 0x0f);
        else if (*letter == 'L')
            cursor_skip(&in, 1);
        else if (*letter == 'S')
            out->is_signal_frame = true;
    }
    return !in.failed;
}

static bool read_common(const struct frame_table *table, struct cursor *in, struct description *out)
{
    const uint8_t version = cursor_u8(in);
    const char *augmentation = cursor_string(in);
    cursor_skip(in, version >= 4 ? 2 : 0);
    *out = (struct description){.code_alignment = cursor_uleb(in)};
    out->data_alignment = cursor_sleb(in);
    out->return_column = version == 1 ? cursor_u8(in) : cursor_uleb(in);
    const bool understood = read_augmentation(table, augmentation, in, out);
    out->initial_instructions = cursor_rest(in);
    return understood && !in->failed && version >= 1 && version <= 4 &&
           out->return_column < MAX_REGISTERS;
}

enum entry_kind frame_entry_read(const struct frame_table *table, uint64_t offset,
                                 struct description *out, uint64_t *next)
{
    struct entry_header header, common;
    const enum entry_kind kind = read_header(table, offset, &header);
    *next = header.next;
    if (kind == ENTRY_COMMON)
        return read_common(table, &header.body, out) ? kind : ENTRY_MALFORMED;
    if (kind != ENTRY_DESCRIPTION)
        return kind;
    if (read_header(table, header.common_offset, &common) != ENTRY_COMMON ||
        !read_common(table, &common.body, out))
        return ENTRY_MALFORMED;
    struct cursor *in = &header.body;
    out->range.start = frame_pointer_read(table, in, out->pointer_encoding);
    out->range.end = saturating_add(out->range.start,
                                    frame_pointer_read(table, in, out->pointer_encoding & 0x0f));
    if (out->has_augmentation_data)
        cursor_block(in);
    out->instructions = cursor_rest(in);
    return in->failed ? ENTRY_MALFORMED : kind;
}
