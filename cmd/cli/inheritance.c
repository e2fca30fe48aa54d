#include "cmd/cli/commands.h"

static struct inheritance remembered;

void remember_inheritance(void)
{
    remembered = inheritance_now();
}

const struct inheritance *inheritance(void)
{
    return &remembered;
}
