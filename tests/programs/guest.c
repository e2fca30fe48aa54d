/* A library for host.c, with the stack plugin_step, plugin_run. */
#include "marks.h"

static NOT_INLINED void plugin_step(void (*callback)(void))
{
    callback();
    KEEP_FRAME();
}

void plugin_run(void (*callback)(void));
void plugin_run(void (*callback)(void))
{
    plugin_step(callback);
    KEEP_FRAME();
}
