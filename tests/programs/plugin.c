/* A library that calls back through two frames: plugin_relay, plugin_entry. */
#include "marks.h"

static NOT_INLINED void plugin_relay(void (*next)(void))
{
    volatile char room[200];
    room[0] = 1;
    next();
    room[1] = room[0];
}

void plugin_entry(void (*next)(void));
void plugin_entry(void (*next)(void))
{
    plugin_relay(next);
    KEEP_FRAME();
}
