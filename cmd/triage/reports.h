/* Reports that --json wrote, one to a line or spread over many by a pretty-printer. */
#pragma once

#include <stdio.h>

#include "cmd/triage/pile.h"

/* Whether it is a regular file that starts like JSON. */
bool holds_reports(const char *path);
/* Reads to the end. What is no report counts as unreadable, by its line. */
void pile_add_reports(struct pile *pile, FILE *stream, const char *name);
