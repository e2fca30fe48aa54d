/* The streams between the debugger and an editor, whatever their protocol. */
#pragma once

#include <stdio.h>

struct client_descriptors {
    int input, output;
    int stray_output; /* a file of what children write to standard output; or -1 */
};

/* Takes standard input and output for the client alone. A shell command or a script can then
 * neither eat requests nor write what is no message. */
struct client_descriptors client_take_standard_streams(void);
void client_descriptors_close(struct client_descriptors descriptors);
/* Moves what has gathered in that file to a stream. Takes -1. */
void client_take_stray_output(int stray_output, FILE *into);

/* A stream for a sink, which hands each write straight to a function. */
FILE *client_stream_open(void *context, cookie_write_function_t *write);
