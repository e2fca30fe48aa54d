/* The commands for Python's frames. */
#pragma once

#include "cmd/gdb/debugger.h"

bool py_bt_command(struct debugger *debugger, const char *arguments);
bool py_up_command(struct debugger *debugger, const char *arguments);
bool py_down_command(struct debugger *debugger, const char *arguments);
bool py_locals_command(struct debugger *debugger, const char *arguments);
bool py_print_command(struct debugger *debugger, const char *arguments);
bool py_list_command(struct debugger *debugger, const char *arguments);
