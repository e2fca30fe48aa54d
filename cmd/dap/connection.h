/* The connection to a client. A thread of its own reads requests ahead, so that it can cancel the
 * one that is being answered, and tell the client when that takes long. Any thread may send. */
#pragma once

#include "cmd/dap/framer.h"
#include "cmd/gdb/client_streams.h"
#include "cmd/gdb/debugger.h"

struct dap_connection;

/* Borrows the descriptors. */
struct dap_connection *dap_connection_open(struct client_descriptors descriptors,
                                           const struct debugger *debugger);
void dap_connection_close(struct dap_connection *connection);

/* Waits for the next request; false if there will be none. Until it is finished, the debugger's
 * cancel token says whether the client has cancelled it. */
bool dap_next_request(struct dap_connection *connection, struct dap_message *out);
/* Whether it was cancelled. */
bool dap_finish_request(struct dap_connection *connection);

/* These take the body, which may be NULL. A response with a `failure` is an error. */
void dap_respond(struct dap_connection *connection, const struct dap_message *request,
                 const char *failure, json_t *body);
void dap_send_event(struct dap_connection *connection, const char *name, json_t *body);

/* For a client that has said that it can show progress. */
void dap_allow_progress(struct dap_connection *connection);
/* How far the present request has come. */
void dap_note_progress(struct dap_connection *connection, const char *text);

/* Any bytes as a string that is safe to show. Newlines and tabs stay. */
json_t *dap_text(struct span bytes);
