/* Displays: expressions that are shown at each stop, and at once if they are typed. */
#pragma once

#include "cmd/gdb/debugger.h"

/* Shows those that are enabled and in scope. */
void show_displays(struct debugger *debugger);

bool display_command(struct debugger *debugger, const char *arguments);
bool undisplay_command(struct debugger *debugger, const char *arguments);
/* `enable display` and `disable display`, after those words. */
bool switch_displays(struct debugger *debugger, const char *arguments, bool is_on);
bool info_display_command(struct debugger *debugger, const char *arguments);
