/* Expressions as commands take them, in the selected frame and in its language; and the commands
 * about values, types and names. */
#pragma once

#include "cmd/gdb/debugger.h"

struct expression_scope debugger_scope(struct debugger *debugger);
/* The caller releases it. The value may not have been read yet. NULL after an error. */
struct held_value *debugger_evaluate(struct debugger *debugger, const char *text);
/* The same with its bytes. */
struct held_value *debugger_read(struct debugger *debugger, const char *text);
/* As in gdb, a void value is false, and a structure is true unless it is all zeros. */
bool debugger_evaluate_condition(struct debugger *debugger, const char *text, bool *out);
/* The value of a count or an address. */
bool debugger_evaluate_integer(struct debugger *debugger, const char *text, int64_t *out);
/* The same, cut to the size of a pointer. */
bool debugger_evaluate_address(struct debugger *debugger, const char *text, uint64_t *out);
/* Prints a value that has been read, as `print` shows it, without a newline. */
bool debugger_show_value(struct debugger *debugger, const struct format_options *options,
                         struct held_value *value);
/* gdb's name for a DW_LANG_ value. */
const char *language_name(uint16_t language);
/* Why no expression is read in it; or NULL. */
const char *language_refusal(struct debugger *debugger, uint16_t number);

/* Of a convenience variable, named without its $. */
void debugger_set_number(struct debugger *debugger, const char *name, int32_t number);

bool print_command(struct debugger *debugger, const char *arguments);
bool call_command(struct debugger *debugger, const char *arguments);
bool output_command(struct debugger *debugger, const char *arguments);
bool printf_command(struct debugger *debugger, const char *arguments);
bool eval_command(struct debugger *debugger, const char *arguments);
bool assignment_command(struct debugger *debugger, const char *arguments);
bool init_if_undefined_command(struct debugger *debugger, const char *arguments);
bool show_convenience_command(struct debugger *debugger);
bool show_values_command(struct debugger *debugger, const char *arguments);

/* Where `x` without an address goes on. */
void examine_next_at(struct debugger *debugger, uint64_t address);
bool examine_command(struct debugger *debugger, const char *arguments);
bool find_command(struct debugger *debugger, const char *arguments);
bool dump_command(struct debugger *debugger, const char *arguments);
bool append_command(struct debugger *debugger, const char *arguments);
bool info_heap_command(struct debugger *debugger, const char *arguments);
bool info_refs_command(struct debugger *debugger, const char *arguments);
bool info_all_registers_command(struct debugger *debugger, const char *arguments);
bool info_float_command(struct debugger *debugger, const char *arguments);
bool info_registers_command(struct debugger *debugger, const char *arguments);

bool ptype_command(struct debugger *debugger, const char *arguments);
bool whatis_command(struct debugger *debugger, const char *arguments);
bool info_vtbl_command(struct debugger *debugger, const char *arguments);
bool demangle_command(struct debugger *debugger, const char *arguments);
bool info_address_command(struct debugger *debugger, const char *arguments);
bool info_functions_command(struct debugger *debugger, const char *arguments);
bool info_variables_command(struct debugger *debugger, const char *arguments);
bool info_types_command(struct debugger *debugger, const char *arguments);

bool enable_command(struct debugger *debugger, const char *arguments);
bool disable_command(struct debugger *debugger, const char *arguments);
bool info_printers_command(struct debugger *debugger, const char *arguments);
bool info_type_printers_command(struct debugger *debugger, const char *arguments);
/* Those of scripts; NULL if there are none to ask. */
const struct user_printers *debugger_printers(const struct debugger *debugger);
/* The options, with the printers that are in use. */
struct format_options debugger_with_printers(const struct debugger *debugger,
                                             struct format_options options);
/* Whether a script's printer may run the command. If not, prints an error. */
bool may_run_in_printer(struct debugger *debugger, const char *text);
