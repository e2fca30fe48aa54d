#include "dwarf/cfi/lsda.h"

#include <dwarf.h>

#include "dwarf/cfi/fde.h"

/* 0 if it has none. */
static uint64_t lsda_address(const struct cfi_section *table, const struct fde *fde)
{
    struct cursor in = cursor_over(fde->augmentation_data);
    if (!cursor_left(&in) || fde->cie.lsda_encoding == DW_EH_PE_omit)
        return 0;
    const uint64_t address = read_encoded_pointer(table, &in, fde->cie.lsda_encoding);
    return in.failed ? 0 : address;
}

bool lsda_forbids_exception(struct cfi *cfi, uint64_t address)
{
    struct fde fde;
    if (!cfi_fde_at(cfi, address, &fde))
        return false;
    struct cfi_section lsda = {cfi->binary->elf, .address = lsda_address(&cfi->eh_frame, &fde)};
    if (!lsda.address)
        return false;
    lsda.bytes = elf_bytes_at(lsda.elf, lsda.address);

    struct cursor in = cursor_over(lsda.bytes);
    const uint8_t landing_base_encoding = cursor_u8(&in);
    if (landing_base_encoding != DW_EH_PE_omit)
        read_encoded_pointer(&lsda, &in, landing_base_encoding);
    if (cursor_u8(&in) != DW_EH_PE_omit)
        cursor_uleb(&in); /* the offset of the table of types */
    const uint8_t encoding = cursor_u8(&in);
    struct cursor sites = cursor_over(cursor_block(&in));
    while (cursor_left(&sites)) {
        const uint64_t start = fde.range.start + read_encoded_pointer(&lsda, &sites, encoding);
        const uint64_t size = read_encoded_pointer(&lsda, &sites, encoding);
        read_encoded_pointer(&lsda, &sites, encoding); /* the landing pad */
        cursor_uleb(&sites);                           /* the action */
        if (address - start < size)
            return false;
    }
    return !in.failed && !sites.failed;
}
