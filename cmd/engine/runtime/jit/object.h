/* An ELF object in a process's memory, which describes code that was generated there.
 *
 * Its addresses are final. It may be linked, or relocatable with an address in each section. */
#pragma once

#include "core/elf/elf.h"
#include "core/process/target.h"

struct jit_object {
    uint64_t entry; /* the address of its node in the list */
    uint64_t address, size;
};

/* Appends where its code lies, and returns how many bytes of headers told that. */
uint64_t jit_object_code(struct target *target, const struct jit_object *object, range_array *out);
/* A copy that reads like a linked file, with the code as the process has it. NULL if unusable. */
struct elf_file *jit_object_open(struct target *target, const struct jit_object *object);
/* Changes with the object's bytes. */
uint64_t jit_object_digest(struct target *target, const struct jit_object *object);

/* Appends the bytes. If some are absent, and not merely put off, that is reported as damage. */
bool jit_read(struct target *target, uint64_t address, uint64_t size, struct buffer *out);
void jit_damage(const struct target *target, uint64_t address, const char *problem,
                const char *action);
