#include "dwarf/cfi/cfi.h"

#include <dwarf.h>

#include "dwarf/cfi/entry.h"

enum { HINT_SIZE = 8 };

static void report(const struct frame_table *table, uint64_t offset, const char *problem,
                   const char *action)
{
    diag_damage(table->elf->diag,
                (struct damage){table->elf->path, table->name, offset, problem, action, 0});
}

static void report_malformed(const struct frame_table *table, uint64_t offset)
{
    report(table, offset, "an entry is malformed", "went on at the next sound one");
}

/* Returns the address of .eh_frame, or 0. */
static uint64_t read_hints(struct cfi *cfi, const struct elf_file *elf)
{
    const struct segment *segment = segments_find(&elf->segments, PT_GNU_EH_FRAME);
    if (!segment || elf->is_debug_only)
        return 0;
    const struct frame_table header = {
        elf, ".eh_frame_hdr",
        span_slice(elf_bytes_at(elf, segment->address), 0, segment->file_size),
        .address = segment->address};
    struct cursor in = cursor_over(header.bytes);
    const uint8_t version = cursor_u8(&in), start_encoding = cursor_u8(&in);
    const uint8_t count_encoding = cursor_u8(&in), table_encoding = cursor_u8(&in);
    const uint64_t start = frame_pointer_read(&header, &in, start_encoding);
    if (table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        const uint64_t count = frame_pointer_read(&header, &in, count_encoding);
        cfi->hints = cursor_bytes(&in, MIN(count, UINT32_MAX) * HINT_SIZE);
        cfi->hints_base = segment->address;
    }
    if (in.failed || version != 1)
        report(&header, 0, "the header is malformed", "searched .eh_frame itself");
    return start;
}

void cfi_init(struct cfi *cfi, struct binary *binary)
{
    const struct elf_file *elf = binary->elf;
    *cfi = (struct cfi){.binary = binary, .eh_frame = {elf, ".eh_frame", .is_eh_frame = true}};
    const uint64_t hinted_start = read_hints(cfi, elf);
    struct section *section = elf_section(elf, ".eh_frame");
    cfi->eh_frame.has_no_end = !section;
    cfi->eh_frame.address = section ? section->address : hinted_start;
    if (section || hinted_start)
        cfi->eh_frame.bytes = section ? section_all(section) : elf_bytes_at(elf, hinted_start);
}

void cfi_deinit(struct cfi *cfi)
{
    array_deinit(&cfi->eh_frame.entries);
    array_deinit(&cfi->debug_frame.entries);
}

static void list_entries(struct frame_table *table)
{
    if (table->listed)
        return;
    table->listed = true;
    bool lost = false;
    for (uint64_t offset = 0, next; offset < table->bytes.size; offset = next) {
        struct description description;
        const enum entry_kind kind = frame_entry_read(table, offset, &description, &next);
        if (kind == ENTRY_TERMINATOR && table->has_no_end)
            break;
        if (kind == ENTRY_MALFORMED && !lost)
            report_malformed(table, offset);
        if (kind == ENTRY_MALFORMED)
            next = offset + 4;
        lost = kind == ENTRY_MALFORMED || (lost && kind == ENTRY_TERMINATOR);
        /* Code that the linker discarded is left at address 0. */
        if (kind == ENTRY_DESCRIPTION && description.range.start &&
            description.range.start < description.range.end)
            array_push(&table->entries, (struct frame_entry){description.range, offset});
    }
    array_sort_by_key(&table->entries);
}

static bool row_from(const struct frame_table *table, uint64_t offset, uint64_t address,
                     struct cfi_row *out)
{
    struct description description;
    uint64_t next;
    if (frame_entry_read(table, offset, &description, &next) != ENTRY_DESCRIPTION ||
        !range_holds(description.range, address))
        return false;
    if (description_row(table, &description, address, out))
        return true;
    report(table, offset, "an entry's instructions are malformed, or remember over 1000 rows",
           "unwound without it");
    return false;
}

static uint64_t hint_field(const struct cfi *cfi, size_t field)
{
    return cfi->hints_base + (uint64_t)sign_extend(span_element(cfi->hints, field, 4), 4);
}

static size_t count_hints_up_to(const struct cfi *cfi, uint64_t address)
{
    size_t low = 0, high = cfi->hints.size / HINT_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (hint_field(cfi, middle * 2) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool hinted_row(const struct cfi *cfi, uint64_t address, struct cfi_row *out)
{
    const size_t below = count_hints_up_to(cfi, address);
    if (!below)
        return false;
    const uint64_t offset = hint_field(cfi, below * 2 - 1) - cfi->eh_frame.address;
    if (row_from(&cfi->eh_frame, offset, address, out))
        return true;
    /* Listing the entries would take these zeros for a terminator, and say nothing. */
    if (!span_element(span_slice(cfi->eh_frame.bytes, offset, 4), 0, 4))
        report_malformed(&cfi->eh_frame, offset);
    return false;
}

/* An empty function shares its start with the next, so a sound table can lead to the wrong one. */
static void check_hints_have(const struct cfi *cfi, uint64_t function_start)
{
    const size_t below = count_hints_up_to(cfi, function_start);
    if (cfi->hints.size && (!below || hint_field(cfi, below * 2 - 2) != function_start))
        report(&(struct frame_table){cfi->eh_frame.elf, .name = ".eh_frame_hdr"}, 0,
               "the table is unsorted or lacks an entry", "searched .eh_frame itself");
}

static bool listed_row(struct frame_table *table, uint64_t address, struct cfi_row *out)
{
    list_entries(table);
    const size_t below = array_count_up_to(&table->entries, address);
    return below && row_from(table, table->entries.items[below - 1].offset, address, out);
}

/* Opened late, because it may take a search for the debug file. */
static struct frame_table *debug_frame(struct cfi *cfi)
{
    if (!cfi->debug_frame.elf) {
        struct section *section =
            elf_section(cfi->binary->elf, ".debug_frame")
                ?: elf_section(binary_dwarf_file(cfi->binary), ".debug_frame");
        cfi->debug_frame = (struct frame_table){section ? section->elf : cfi->binary->elf,
                                                ".debug_frame", .bytes = section_all(section)};
    }
    return &cfi->debug_frame;
}

bool cfi_row_at(struct cfi *cfi, uint64_t address, struct cfi_row *out)
{
    if (hinted_row(cfi, address, out))
        return true;
    if (!listed_row(&cfi->eh_frame, address, out))
        return listed_row(debug_frame(cfi), address, out);
    check_hints_have(cfi, out->function.start);
    return true;
}

void cfi_list_entries(struct cfi *cfi)
{
    list_entries(&cfi->eh_frame);
    list_entries(debug_frame(cfi));
}

bool cfi_is_hinted(struct cfi *cfi, uint64_t address)
{
    struct cfi_row row;
    return hinted_row(cfi, address, &row);
}

bool cfi_row_has_frame_pointer(const struct cfi_row *row, const struct arch *arch)
{
    const struct rule *saved = &row->registers[arch->frame_pointer];
    const struct rule *returns = &row->registers[row->return_column];
    return row->cfa.kind == RULE_REGISTER && row->cfa.number == arch->frame_pointer &&
           saved->kind == RULE_SAVED && (uint64_t)saved->offset == -(uint64_t)row->cfa.offset &&
           returns->kind == RULE_SAVED &&
           (uint64_t)returns->offset == (uint64_t)saved->offset + arch->word_size;
}

bool cfi_row_has_frame_record(const struct cfi_row *row, const struct arch *arch)
{
    /* AArch64's CFI goes on using sp. On x86, a function that realigns its stack uses an
     * expression. */
    const struct rule *saved = &row->registers[arch->frame_pointer];
    return cfi_row_has_frame_pointer(row, arch) ||
           (!calls_push_return_address(arch)
                ? saved->kind == RULE_SAVED
                : saved->kind == RULE_SAVED_BY_EXPRESSION && !row->is_signal_frame);
}
