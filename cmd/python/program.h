/* What a script sees of the program: frames, blocks, symbols, lines, modules, threads and memory.
 *
 * None of these objects holds anything of the engine's. Each keeps an id, and finds what it stands
 * for again in whichever program is loaded; it is invalid while that has no such thing. */
#pragma once

#include "cmd/engine/symbol.h"
#include "cmd/gdb/files.h"
#include "cmd/python/value.h"

static inline struct program *python_program(void)
{
    return debugger_program(python_debugger());
}

/* process.c. The two with a `void *` are converters, for the format "O&". */
/* An int or a gdb.Value, as a uint64_t. */
int python_to_address(PyObject *object, void *out);
/* A struct module_id is a pair of ints. */
int python_to_module(PyObject *object, void *out);
PyObject *python_module_new(struct module_id id);

/* frame.c */
bool python_to_frame(PyObject *object, struct frame_facts *out);

/* block.c */
PyObject *python_block_new(const struct block_id *id);
/* It lasts as long as the object. NULL, without an exception, for any other object. */
const struct block_id *python_block_id(PyObject *object);

/* symbol.c */
PyObject *python_symbol_new(const struct symbol_id *id);
/* As python_block_id. */
const struct symbol_id *python_symbol_id(PyObject *object);
PyObject *python_symbol_list(const symbol_id_array *ids);
PyObject *python_read_symbol(const struct symbol_id *id, struct frame_id frame);

/* symbol_lookup.c */
/* The first symbol or None; for SEARCH_EVERY_STATIC, a list. `is_field` may be NULL. */
PyObject *python_find_symbol(const struct symbol_query *query, bool *is_field);
/* The innermost block of the selected frame. False, without an exception, if there is none. */
bool python_selected_block(struct block_id *out);
/* Whether a symbol has been seen to have a value that needs no frame; and notes that. */
bool python_is_known_frameless(const struct symbol_id *id);
void python_note_frameless(const struct symbol_id *id);

/* lines.c. A gdb.Symtab_and_line, of a place with some code at `address`. */
enum line_extent {
    EXTENT_NONE,
    EXTENT_ADDRESS, /* its pc is the address */
    EXTENT_ROW,     /* the row of the line table that holds the address */
};
PyObject *python_line_new(const struct source_location *location, uint64_t address,
                          enum line_extent extent);
