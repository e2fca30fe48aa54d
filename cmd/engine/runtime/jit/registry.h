/* The objects that a process has registered with debuggers (gdb's manual, "JIT Compilation
 * Interface"). Each compiler has a descriptor, which heads a doubly linked list of entries.
 *
 * The lists are read only as far as a question needs, and of each object only the headers. */
#pragma once

#include "cmd/engine/runtime/jit/object.h"

struct jit_code {
    struct range range;
    struct jit_object object;
};

struct jit_registry {
    struct target *target;
    u64_array descriptors;

    /* The walk so far. */
    size_t started_count; /* of the descriptors */
    uint64_t next_entry;
    struct map lists_by_entry;
    uint64_t header_bytes;
    ARRAY(struct jit_code) code;
};

void jit_registry_deinit(struct jit_registry *registry);
/* Does nothing if it has that one. */
void jit_registry_add(struct jit_registry *registry, uint64_t descriptor);
/* The first object with code at the address. */
bool jit_registry_find(struct jit_registry *registry, uint64_t address, struct jit_object *out);
/* Forgets the walk, for a process that has gone on. */
void jit_registry_rewind(struct jit_registry *registry);
/* Whether the object's entry is still in its list. */
bool jit_registry_has(const struct jit_registry *registry, const struct jit_object *object);
