/* Reports that --json wrote, in any layout. One that is cut costs only itself. */
#pragma once

#include <stdio.h>

#include "cmd/triage/pile.h"

/* Whether it is a regular file that starts like JSON, or like the middle of it. */
bool holds_reports(const char *path);
/* Reads to the end. What is no report counts as unreadable, by its line. */
void pile_add_reports(struct pile *pile, FILE *stream, const char *name);
