/* The printers of Go's built-in types. A program can give these any name, so they are known by
 * TYPE_IS_GO_BUILT_IN and by the structures that Go's linker describes them with. */
#pragma once

#include "cmd/engine/view/printer.h"

/* Unlike other printers', the object keeps its typedefs, which hold its name. */
printer_function go_string, go_slice, go_bucket_map, go_swiss_map, go_channel, go_interface;

/* interface.c. False if it is nil or cannot be read, or if DWARF lacks the type. */
bool go_interface_value(struct view *view, struct value object, struct value *out);

/* go_printers.c. NULL for any other type. */
printer_function *go_printer(const struct type *type);
/* The structure that a map or a channel points at. False if it is nil, which finishes the view. */
bool go_header(struct view *view, struct value pointer, struct value *out);
