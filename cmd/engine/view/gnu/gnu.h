/* The printers for libstdc++, GCC's C++ library. */
#pragma once

#include "cmd/engine/view/printer.h"

/* string.c */
printer_function gnu_string, gnu_string_view;
/* sequence.c */
printer_function gnu_vector;
