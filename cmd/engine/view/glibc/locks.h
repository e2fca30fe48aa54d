/* The printers for glibc's locks, and for the classes of libstdc++ that wrap its mutex. */
#pragma once

#include "cmd/engine/view/printer.h"

/* By the name of one of the typedefs, since the unions themselves have none; or NULL. */
printer_function *glibc_printer(const struct type *type, const char **name);

/* "std::mutex [held by thread 2 (LWP 1234)]" */
printer_function glibc_wrapped_mutex;
