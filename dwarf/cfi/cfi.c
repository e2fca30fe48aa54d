#include "dwarf/cfi/cfi.h"

#include <dwarf.h>

#include "dwarf/cfi/fde.h"

/* An entry of .eh_frame_hdr's binary search table (LSB, "The .eh_frame_hdr section"). */
enum table_field { TABLE_INITIAL_LOCATION, TABLE_FDE_ADDRESS, TABLE_FIELD_COUNT };
enum { TABLE_FIELD_SIZE = 4, TABLE_ENTRY_SIZE = TABLE_FIELD_COUNT * TABLE_FIELD_SIZE };

static void report(const struct cfi_section *table, uint64_t offset, const char *problem,
                   const char *action)
{
    diag_damage(table->elf->diag,
                (struct damage){table->elf->path, table->name, offset, problem, action, 0});
}

static void report_malformed(const struct cfi_section *table, uint64_t offset)
{
    report(table, offset, "an entry is malformed", "went on at the next sound one");
}

/* Returns the address of .eh_frame, or 0. */
static uint64_t read_eh_frame_hdr(struct cfi *cfi, const struct elf_file *elf)
{
    const struct segment *segment = segments_find(&elf->segments, PT_GNU_EH_FRAME);
    if (!segment || elf->is_debug_only)
        return 0;
    const struct cfi_section header = {
        elf, ".eh_frame_hdr",
        span_slice(elf_bytes_at(elf, segment->address), 0, segment->file_size),
        .address = segment->address};
    struct cursor in = cursor_over(header.bytes);
    const uint8_t version = cursor_u8(&in), eh_frame_ptr_enc = cursor_u8(&in);
    const uint8_t fde_count_enc = cursor_u8(&in), table_enc = cursor_u8(&in);
    const uint64_t start = read_encoded_pointer(&header, &in, eh_frame_ptr_enc);
    if (table_enc == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        const uint64_t count = read_encoded_pointer(&header, &in, fde_count_enc);
        cfi->search_table = cursor_bytes(&in, MIN(count, UINT32_MAX) * TABLE_ENTRY_SIZE);
        cfi->search_table_base = segment->address;
    }
    if (in.failed || version != 1)
        report(&header, 0, "the header is malformed", "searched .eh_frame itself");
    return start;
}

void cfi_init(struct cfi *cfi, struct binary *binary)
{
    const struct elf_file *elf = binary->elf;
    *cfi = (struct cfi){.binary = binary, .eh_frame = {elf, ".eh_frame", .is_eh_frame = true}};
    const uint64_t eh_frame_ptr = read_eh_frame_hdr(cfi, elf);
    struct section *section = elf_section(elf, ".eh_frame");
    cfi->eh_frame.has_no_end = !section;
    cfi->eh_frame.address = section ? section->address : eh_frame_ptr;
    if (section || eh_frame_ptr)
        cfi->eh_frame.bytes = section ? section_all(section) : elf_bytes_at(elf, eh_frame_ptr);
}

void cfi_deinit(struct cfi *cfi)
{
    array_deinit(&cfi->eh_frame.fdes);
    array_deinit(&cfi->debug_frame.fdes);
}

static void list_fdes(struct cfi_section *table)
{
    if (table->listed)
        return;
    table->listed = true;
    bool lost = false; /* since the last sound entry; a run of damage is reported once */
    for (uint64_t offset = 0, next; offset < table->bytes.size; offset = next) {
        struct fde fde;
        const enum entry_kind kind = cfi_entry_read(table, offset, &fde, &next);
        if (kind == ENTRY_TERMINATOR && table->has_no_end)
            break;
        if (kind == ENTRY_MALFORMED && !lost)
            report_malformed(table, offset);
        if (kind == ENTRY_MALFORMED)
            next = offset + 4;
        lost = kind == ENTRY_MALFORMED || (lost && kind == ENTRY_TERMINATOR);
        /* Code that the linker discarded is left at address 0. */
        if (kind == ENTRY_FDE && fde.range.start && fde.range.start < fde.range.end)
            array_push(&table->fdes, (struct fde_range){fde.range, offset});
    }
    array_sort_by_key(&table->fdes);
}

static bool fde_covers(const struct cfi_section *table, uint64_t offset, uint64_t address,
                       struct fde *out)
{
    uint64_t next;
    return cfi_entry_read(table, offset, out, &next) == ENTRY_FDE &&
           range_holds(out->range, address);
}

static bool row_from(const struct cfi_section *table, uint64_t offset, uint64_t address,
                     struct cfi_row *out)
{
    struct fde fde;
    if (!fde_covers(table, offset, address, &fde))
        return false;
    if (fde_row_at(table, &fde, address, out))
        return true;
    report(table, offset, "an entry's instructions are malformed, or remember over 1000 rows",
           "unwound without it");
    return false;
}

static uint64_t search_table_field(const struct cfi *cfi, size_t index, enum table_field field)
{
    const uint64_t value =
        span_element(cfi->search_table, index * TABLE_FIELD_COUNT + field, TABLE_FIELD_SIZE);
    return cfi->search_table_base + (uint64_t)sign_extend(value, TABLE_FIELD_SIZE);
}

static size_t search_table_count_up_to(const struct cfi *cfi, uint64_t address)
{
    size_t low = 0, high = cfi->search_table.size / TABLE_ENTRY_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (search_table_field(cfi, middle, TABLE_INITIAL_LOCATION) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t hinted_offset(const struct cfi *cfi, size_t index)
{
    return search_table_field(cfi, index, TABLE_FDE_ADDRESS) - cfi->eh_frame.address;
}

static bool hinted_row(const struct cfi *cfi, uint64_t address, struct cfi_row *out)
{
    const size_t below = search_table_count_up_to(cfi, address);
    if (!below)
        return false;
    const uint64_t offset = hinted_offset(cfi, below - 1);
    if (row_from(&cfi->eh_frame, offset, address, out))
        return true;
    /* A zeroed FDE must be reported here: list_fdes would take it for a terminator. */
    if (!span_element(span_slice(cfi->eh_frame.bytes, offset, 4), 0, 4))
        report_malformed(&cfi->eh_frame, offset);
    return false;
}

/* Reports a search table that lacks a function. A miss alone is no proof of damage: an empty
 * function has the same address as the next one, so a sound table can lead to the wrong FDE. */
static void check_search_table_has(const struct cfi *cfi, uint64_t function_start)
{
    const size_t below = search_table_count_up_to(cfi, function_start);
    if (cfi->search_table.size &&
        (!below || search_table_field(cfi, below - 1, TABLE_INITIAL_LOCATION) != function_start))
        report(&(struct cfi_section){cfi->eh_frame.elf, .name = ".eh_frame_hdr"}, 0,
               "the table is unsorted or lacks an entry", "searched .eh_frame itself");
}

static bool listed_row(struct cfi_section *table, uint64_t address, struct cfi_row *out)
{
    list_fdes(table);
    const size_t below = array_count_up_to(&table->fdes, address);
    return below && row_from(table, table->fdes.items[below - 1].offset, address, out);
}

/* Opened late, because it may take a search for the debug file. */
static struct cfi_section *debug_frame(struct cfi *cfi)
{
    if (!cfi->debug_frame.elf) {
        struct section *section =
            elf_section(cfi->binary->elf, ".debug_frame")
                ?: elf_section(binary_dwarf_file(cfi->binary), ".debug_frame");
        cfi->debug_frame = (struct cfi_section){section ? section->elf : cfi->binary->elf,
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
    check_search_table_has(cfi, out->function.start);
    return true;
}

bool cfi_fde_at(struct cfi *cfi, uint64_t address, struct fde *out)
{
    struct cfi_section *table = &cfi->eh_frame;
    size_t below = search_table_count_up_to(cfi, address);
    if (below && fde_covers(table, hinted_offset(cfi, below - 1), address, out))
        return true;
    list_fdes(table);
    below = array_count_up_to(&table->fdes, address);
    return below && fde_covers(table, table->fdes.items[below - 1].offset, address, out);
}

void cfi_list_fdes(struct cfi *cfi)
{
    list_fdes(&cfi->eh_frame);
    list_fdes(debug_frame(cfi));
}

bool cfi_is_hinted(struct cfi *cfi, uint64_t address)
{
    struct cfi_row row;
    return hinted_row(cfi, address, &row);
}

uint64_t cfi_code_listed_before(const struct cfi *cfi, uint64_t address)
{
    const size_t below = search_table_count_up_to(cfi, address);
    const uint64_t own = below ? search_table_field(cfi, below - 1, TABLE_FDE_ADDRESS) : 0;
    uint64_t nearest = 0, start = 0;
    for (size_t i = 0; i < cfi->search_table.size / TABLE_ENTRY_SIZE; i++) {
        const uint64_t fde = search_table_field(cfi, i, TABLE_FDE_ADDRESS);
        if (fde < own && fde > nearest) {
            nearest = fde;
            start = search_table_field(cfi, i, TABLE_INITIAL_LOCATION);
        }
    }
    return start;
}

bool cfi_row_has_frame_pointer(const struct cfi_row *row, const struct arch *arch)
{
    const struct rule *saved = &row->registers[arch->frame_pointer];
    const struct rule *returns = &row->registers[row->return_column];
    return row->cfa.kind == RULE_REGISTER && row->cfa.regno == arch->frame_pointer &&
           saved->kind == RULE_OFFSET && (uint64_t)saved->offset == -(uint64_t)row->cfa.offset &&
           returns->kind == RULE_OFFSET &&
           (uint64_t)returns->offset == (uint64_t)saved->offset + arch->word_size;
}

bool cfi_row_has_frame_record(const struct cfi_row *row, const struct arch *arch)
{
    /* AArch64's CFI goes on using sp. On x86, a function that realigns its stack uses an
     * expression. */
    const struct rule *saved = &row->registers[arch->frame_pointer];
    if (cfi_row_has_frame_pointer(row, arch))
        return true;
    if (!calls_push_return_address(arch))
        return saved->kind == RULE_OFFSET;
    return saved->kind == RULE_EXPRESSION && !row->is_signal_frame;
}
