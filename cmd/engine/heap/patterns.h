/* A value that is no address may still show where it came from, by its own bytes. */
#pragma once

#include "cmd/engine/heap.h"

/* Makes the facts of an unmapped address those of poison or text, if it is either. */
void recognise_pattern(uint8_t word_size, struct address_facts *facts);
