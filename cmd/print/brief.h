/* A report for reading at a glance: like stacks once, and recursion folded. */
#pragma once

#include "cmd/print/text.h"

/* The commonest stacks come first, so that the rare and the crashing ones end up by the prompt. */
void text_brief_threads(const struct text_writer *writer);
