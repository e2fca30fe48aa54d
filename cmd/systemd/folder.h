/* systemd-coredump's folder. Only root writes there, so its names and xattrs can be believed. */
#pragma once

#include "cmd/systemd/stored.h"

#define COREDUMP_FOLDER "/var/lib/systemd/coredump"

/* Refuses all but a regular file directly inside the folder, without opening it. */
enum core_state folder_file_state(const char *path);
/* Overwrites the fields that the crash's file gives too. False if it is not named like a core. */
bool folder_describe(struct stored_crash *crash, struct arena *arena);
/* Adds the cores that fit the FIELD=value matches, by the journal's rules. */
void folder_list(const string_array *matches, struct stored_crashes *out);
