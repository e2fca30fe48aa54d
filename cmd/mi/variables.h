/* What the commands about variables share. */
#pragma once

#include "cmd/mi/server.h"
#include "cmd/mi/variable_objects.h"

enum print_values { NO_VALUES, ALL_VALUES, SIMPLE_VALUES };

/* Consumes the next word if it is one of these, as a digit or as an option. */
bool mi_take_print_values(struct mi_request *request, enum print_values *out);
/* The `set print` settings, for a value on one line. */
struct tree_options mi_tree_options(const struct mi_server *server);
/* Those for one object: its format, and whether printers are used. */
struct tree_options mi_object_options(const struct mi_server *server,
                                      const struct variable_object *object);
/* Consumes a name. NULL after an error. */
struct variable_object *mi_take_object(struct mi_server *server, const char *usage);
/* Each is false after an error. */
bool mi_write_value(struct mi_server *server, struct variable_node *node,
                    const struct tree_options *options, enum node_text manner);
bool mi_write_type(struct mi_server *server, const char *field, const struct variable_node *node);
/* The fields that mark an object with a printer. */
void mi_write_printer(struct mi_record *reply, const struct node_shape *shape);

bool mi_var_update(struct mi_server *server);
