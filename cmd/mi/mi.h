/* The front end that speaks GDB/MI: on standard input and output, and on terminals of `new-ui`. */
#pragma once

#include "cmd/gdb/front_end.h"

/* The version that a name such as "mi2" asks for; 0 if it names none that is served. */
int mi_version_named(const char *interpreter);
/* With a version of 0, standard input and output are left to the prompt. */
struct front_end *mi_create(int version);
void mi_destroy(struct front_end *front_end);
