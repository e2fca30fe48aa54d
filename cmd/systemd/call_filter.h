/* A seccomp filter for the child that reads a stranger's core. It lets through what reading files,
 * a cache, threads and a child of its own need. Others, such as execve, setuid,
 * ptrace and kill, fail. */
#pragma once

#include "core/base/error.h"

/* What else it may reach. Each includes the one before. */
enum reach { REACH_FILES, REACH_JOURNAL, REACH_NETWORK };

/* It lasts, and is inherited. Call it before any thread starts. */
bool call_filter_install(enum reach reach, struct error *error);
