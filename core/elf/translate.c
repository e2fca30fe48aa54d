#include "core/elf/translate.h"

/* libelf must be told the version before any other call. */
__attribute__((constructor)) static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

static inline void translate(struct cursor *in, uint8_t word_size, bool is_big_endian,
                             Elf_Type type, void *out, size_t size)
{
    const struct span bytes = cursor_bytes(in, size);
    if (in->failed)
        return;
    const Elf_Data stored = {
        .d_buf = (void *)bytes.data, .d_type = type, .d_version = EV_CURRENT, .d_size = size};
    Elf_Data translated = {.d_buf = out, .d_version = EV_CURRENT, .d_size = size};
    const unsigned order = is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    if (!(word_size == 8 ? elf64_xlatetom(&translated, &stored, order)
                         : elf32_xlatetom(&translated, &stored, order)))
        in->failed = true;
}

GElf_Ehdr translate_ehdr(struct cursor *in, uint8_t word_size, bool is_big_endian)
{
    GElf_Ehdr wide = {0};
    if (word_size == 8) {
        translate(in, word_size, is_big_endian, ELF_T_EHDR, &wide, sizeof wide);
        return wide;
    }
    Elf32_Ehdr narrow = {0};
    translate(in, word_size, is_big_endian, ELF_T_EHDR, &narrow, sizeof narrow);
    wide = (GElf_Ehdr){.e_type = narrow.e_type,
                       .e_machine = narrow.e_machine,
                       .e_version = narrow.e_version,
                       .e_entry = narrow.e_entry,
                       .e_phoff = narrow.e_phoff,
                       .e_shoff = narrow.e_shoff,
                       .e_flags = narrow.e_flags,
                       .e_ehsize = narrow.e_ehsize,
                       .e_phentsize = narrow.e_phentsize,
                       .e_phnum = narrow.e_phnum,
                       .e_shentsize = narrow.e_shentsize,
                       .e_shnum = narrow.e_shnum,
                       .e_shstrndx = narrow.e_shstrndx};
    memcpy(wide.e_ident, narrow.e_ident, EI_NIDENT);
    return wide;
}

GElf_Phdr translate_phdr(struct cursor *in, uint8_t word_size, bool is_big_endian)
{
    if (word_size == 8) {
        GElf_Phdr wide = {0};
        translate(in, word_size, is_big_endian, ELF_T_PHDR, &wide, sizeof wide);
        return wide;
    }
    Elf32_Phdr narrow = {0};
    translate(in, word_size, is_big_endian, ELF_T_PHDR, &narrow, sizeof narrow);
    return (GElf_Phdr){.p_type = narrow.p_type,
                       .p_flags = narrow.p_flags,
                       .p_offset = narrow.p_offset,
                       .p_vaddr = narrow.p_vaddr,
                       .p_paddr = narrow.p_paddr,
                       .p_filesz = narrow.p_filesz,
                       .p_memsz = narrow.p_memsz,
                       .p_align = narrow.p_align};
}

GElf_Chdr translate_chdr(struct cursor *in, uint8_t word_size, bool is_big_endian)
{
    if (word_size == 8) {
        GElf_Chdr wide = {0};
        translate(in, word_size, is_big_endian, ELF_T_CHDR, &wide, sizeof wide);
        return wide;
    }
    Elf32_Chdr narrow = {0};
    translate(in, word_size, is_big_endian, ELF_T_CHDR, &narrow, sizeof narrow);
    return (GElf_Chdr){
        .ch_type = narrow.ch_type, .ch_size = narrow.ch_size, .ch_addralign = narrow.ch_addralign};
}

GElf_Sym translate_sym(struct cursor *in, uint8_t word_size)
{
    if (word_size == 8) {
        GElf_Sym wide = {0};
        translate(in, word_size, false, ELF_T_SYM, &wide, sizeof wide);
        return wide;
    }
    Elf32_Sym narrow = {0};
    translate(in, word_size, false, ELF_T_SYM, &narrow, sizeof narrow);
    return (GElf_Sym){.st_name = narrow.st_name,
                      .st_info = narrow.st_info,
                      .st_other = narrow.st_other,
                      .st_shndx = narrow.st_shndx,
                      .st_value = narrow.st_value,
                      .st_size = narrow.st_size};
}

GElf_Nhdr translate_nhdr(struct cursor *in, bool is_big_endian)
{
    /* A note's header is the same in both classes. */
    GElf_Nhdr header = {0};
    translate(in, 8, is_big_endian, ELF_T_NHDR, &header, sizeof header);
    return header;
}
