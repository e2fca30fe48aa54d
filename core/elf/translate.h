/* One ELF structure of either class, translated by libelf into its class-independent (GElf) form.
 *
 * These take bytes rather than an `Elf`, so they also serve tables that were copied out of a stream
 * or a process's memory. They keep no state, so any thread may call them. And unlike elf_getdata,
 * they do not copy a whole section because it is misaligned.
 *
 * Each reads one structure. If it is not all there, the cursor fails and the result is zeros. */
#pragma once

#include <gelf.h>

#include "core/base/cursor.h"

#define ELF_SIZEOF(word_size, type) ((word_size) == 8 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define ELF_OFFSETOF(word_size, type, field)                                                       \
    ((word_size) == 8 ? offsetof(Elf64_##type, field) : offsetof(Elf32_##type, field))

GElf_Ehdr translate_ehdr(struct cursor *in, uint8_t word_size, bool is_big_endian);
GElf_Phdr translate_phdr(struct cursor *in, uint8_t word_size, bool is_big_endian);
GElf_Chdr translate_chdr(struct cursor *in, uint8_t word_size, bool is_big_endian);
GElf_Sym translate_sym(struct cursor *in, uint8_t word_size);
GElf_Nhdr translate_nhdr(struct cursor *in, bool is_big_endian);
