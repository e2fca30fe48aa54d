/* How much of the code can be unwound by CFI, and how much by frame pointers. */
#include "cmd/inspect/survey.h"
#include "core/arch/code.h"

/* Late is after a branch: some of the function's work is then done without one. */
static bool branches_within(const struct elf_file *elf, const struct arch *arch, struct range range)
{
    u64_array targets = {0};
    code_list_jumps(arch, span_slice(elf_bytes_at(elf, range.start), 0, range.end - range.start),
                    range.start, &targets);
    const bool branches = targets.count;
    array_deinit(&targets);
    return branches;
}

static void survey_frame_pointer(struct survey *survey, struct cfi *cfi, const struct arch *arch,
                                 struct range function)
{
    struct cfi_row row;
    survey->frame_pointers.whole++;
    for (uint64_t at = function.start; at < function.end && cfi_row_at(cfi, at, &row);
         at = row.end) {
        if (cfi_row_has_frame_record(&row, arch)) {
            survey->frame_pointers.part++;
            survey->late_frame_pointers +=
                branches_within(cfi->binary->elf, arch, (struct range){function.start, at});
            return;
        }
    }
}

/* With a full symbol table, the padding between functions can be left out. */
static void add_code(struct binary *binary, range_array *out)
{
    const struct symbol_table *table = &binary_symbols(binary)->tables[0];
    if (table->entries.data == binary->exported.entries.data) {
        out->count = 0;
        elf_code_ranges(binary->elf, out);
        return;
    }
    for (uint32_t i = 0; i < table->count; i++) {
        const struct symbol symbol = symbol_table_get(table, i);
        if (symbol.type == STT_FUNC && symbol.section != SHN_UNDEF && symbol.size)
            array_push(out,
                       (struct range){symbol.address, saturating_add(symbol.address, symbol.size)});
    }
}

void survey_cfi(struct survey *survey)
{
    const struct elf_file *elf = survey->binary->elf;
    const struct arch *arch = arch_find(elf->header.machine, elf->header.word_size);
    range_array described = {0}, in_eh_frame = {0}, hinted = {0}, code = {0};
    struct cfi cfi;
    cfi_init(&cfi, survey->binary);
    cfi_list_fdes(&cfi);
    array_each (entry, &cfi.eh_frame.fdes) {
        array_push(&in_eh_frame, entry->range);
        array_push(&described, entry->range);
        if (cfi_is_hinted(&cfi, entry->range.start))
            array_push(&hinted, entry->range);
    }
    survey->eh_frame_hdr = (struct table_survey){
        segments_find(&elf->segments, PT_GNU_EH_FRAME) != NULL, share_of(&hinted, &in_eh_frame)};
    array_each (entry, &cfi.debug_frame.fdes)
        if (!sorted_ranges_find(&in_eh_frame, entry->range.start))
            array_push(&described, entry->range);
    array_each (function, &described) {
        array_push(&code, *function);
        if (arch && !binary_plt_at(survey->binary, function->start))
            survey_frame_pointer(survey, &cfi, arch, *function);
    }
    add_code(survey->binary, &code);
    survey->cfi = share_of(&described, &code);
    array_deinit(&described);
    array_deinit(&in_eh_frame);
    array_deinit(&hinted);
    array_deinit(&code);
    cfi_deinit(&cfi);
}
