/* A relocatable object whose sections were given addresses, made to read like a linked one. */
#pragma once

#include "core/arch/arch.h"
#include "core/elf/elf.h"

enum relocation_purpose {
    RELOCATE_LOADED, /* a process has its data, and a section at address 0 was left out */
    RELOCATE_FILE,   /* all sections have addresses, and pointers in data are filled in too */
};

/* Writes the addresses into the symbols, DWARF and unwind table of `copy`, which has the object's
 * bytes. Returns NULL, or what is wrong; only the symbols can then be trusted. */
const char *relocate_object(const struct elf_file *object, const struct arch *arch,
                            enum relocation_purpose purpose, uint8_t *copy);
/* The address that .eh_frame is relocated for. One that was not loaded is put near the code, which
 * it refers to by short distances. */
uint64_t eh_frame_address(const struct elf_file *object);
