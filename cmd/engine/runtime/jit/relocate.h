/* A relocatable object whose sections were given addresses, made to read like a linked one. */
#pragma once

#include "core/arch/arch.h"
#include "core/elf/elf.h"

/* Writes the addresses into the symbols, DWARF and unwind table of `copy`, which has the object's
 * bytes. Returns NULL, or what is wrong; only the symbols can then be trusted. */
const char *relocate_object(const struct elf_file *object, const struct arch *arch, uint8_t *copy);
/* The address that .eh_frame is relocated for. One that was not loaded is put near the code, which
 * it refers to by short distances. */
uint64_t eh_frame_address(const struct elf_file *object);
