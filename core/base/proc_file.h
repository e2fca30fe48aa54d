/* A file in /proc, which has text but no size. */
#pragma once

/* "" if it cannot be read. The caller frees it. */
char *proc_file_read(const char *path);
