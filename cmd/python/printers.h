/* Scripts' pretty-printers and type printers, as the engine and gdb's commands call them. */
#pragma once

#include "cmd/engine/printers.h"
#include "cmd/gdb/extension.h"
#include "cmd/python/module.h"

/* The rows of struct extension. */
const struct user_printers *python_printers(void);
bool python_run_for_module(struct debugger *debugger, const struct module_script *script);
bool python_printers_command(struct debugger *debugger, const char *command, const char *arguments);

/* What the value is being printed with whose printer is running; NULL outside any. */
const struct format_options *python_printing_options(void);

bool python_add_printers(PyObject *module);
/* Before Python ends. They can then only be closed. */
void python_drop_paused_printers(void);
