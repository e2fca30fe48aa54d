/* Standard input as a stream of questions, whose asker may wait for each answer. */
#pragma once

#include "core/base/array.h"

/* Gives `take` together all the lines that have arrived, until the input ends. False, with errno,
 * if it cannot be read. */
bool read_input_lines(void (*take)(void *context, const string_array *lines), void *context);
