/* Which of libstdc++'s classes have printers. */
#include "cmd/engine/view/gnu/gnu.h"

static const struct printer in_std[] = {
    {"__cxx11::basic_string", gnu_string},
    {"basic_string_view", gnu_string_view},
    {"vector", gnu_vector},
    {0},
};

printer_function *gnu_printer(const char *name)
{
    return strncmp(name, "std::", 5) == 0 ? printer_find(in_std, name + 5) : NULL;
}
