/* The heap's answers to the questions of the `Why:` lines.
 *
 * A proof walks over many of the program's blocks. A slim core keeps the answers instead, as
 * excerpts, so that it holds none of that data. */
#pragma once

#include "cmd/engine/heap/malloc.h"

struct address_facts ask_about_address(struct heap *heap, uint64_t address);
bool ask_for_damage(struct heap *heap, struct heap_damage *out);
