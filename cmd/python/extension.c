#include "cmd/python/module.h"

#include "cmd/python/python.h"

static bool run_text(struct debugger *debugger, const char *text)
{
    if (!python_start(debugger))
        return false;
    return python_run_text(debugger, text, "<string>") ||
           (debugger_goes_on(debugger) &&
            debugger_error(debugger, "Error while executing Python code."));
}

const struct extension python_extension = {
    .run_text = run_text,
    .run_file = python_run_file,
    .stop = python_stop,
};
