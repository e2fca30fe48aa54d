/* Two crashes, thread by thread, without their addresses and values. */
#pragma once

#include "cmd/settings.h"

/* Clean if the signals and the crashing threads' stacks are the same. */
enum status compare_crashes(const struct settings *settings, const struct crash_files files[2]);
