/* Those who are served: the client on standard input and output, if there is one, and those on the
 * terminals of `new-ui`. One request is answered at a time. */
#pragma once

#include "cmd/mi/channel.h"
#include "cmd/mi/server.h"

struct mi_clients {
    ARRAY(struct mi_channel *) all;
    struct mi_channel *main;        /* NULL where the prompt has standard input */
    struct mi_channel *current;     /* whose request is running; between requests, `main` */
    FILE *console, *log;            /* what is written to these goes to it in stream records */
    FILE *plain_out, *plain_errors; /* the sink's own */
    int stray_output; /* what children have written to standard output; -1 without `main` */
    struct {
        uint32_t thread;
        size_t level;
    } selection;                /* as the clients last heard of it, like the following */
    u64_array threads;          /* their numbers */
    string_array libraries;     /* from debugger_keep */
    struct map register_hashes; /* of their values, by their numbers from 1 */
    bool has_new_stop;          /* of a process, which they are yet to hear of */
};

/* Sends what the debugger and its children have printed. */
void mi_flush_streams(struct mi_server *server);
/* Sends every client an asynchronous record. `kind` is '=' or '*'. */
void mi_announce(struct mi_server *server, char kind, const char *class,
                 const struct mi_record *results);
