#include "cmd/engine/why/bad_value.h"

bool trace_bad_value(const struct crash_facts *facts, struct bad_value *out)
{
    (void)facts;
    *out = (struct bad_value){0};
    return false;
}
