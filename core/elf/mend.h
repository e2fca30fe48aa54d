/* The mender: what to give libelf in place of a file that it refuses, and how to find the section
 * names when the ELF header does not lead to them. The file's own bytes are never changed. */
#pragma once

#include "core/base/buffer.h"
#include "core/elf/elf.h"

/* Makes `image` a small ELF file of two parts: a corrected copy of the ELF header, and those
 * section headers that the file has. Reports any that are cut off. */
void mend_headers(const struct elf_file *elf, struct buffer *image);

/* The section name table of a file whose e_shstrndx is wrong, or nothing. Reports which. */
struct span mend_section_names(const struct elf_file *elf);
