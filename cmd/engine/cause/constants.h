/* The string constants that one call was given, sorted into source file, function and message. */
#pragma once

#include "cmd/engine/stack/frame.h"

struct constants {
    struct process *process;
    const struct source_location *caller;
    string_array strings; /* all but the source file and the caller's name */
    string_array *all;    /* if set, gathers those two as well */
    bool names_source, names_function;
    bool has_unread; /* one lies in a module of which there is only the debug file */
};

#define AUTO_CONSTANTS CLEANUP(constants_deinit) struct constants

void constants_deinit(struct constants *constants);
/* `text` may be NULL. */
void constants_add_string(struct constants *constants, const char *text);
/* Takes the address of a string, or of a structure that points at a check's file and strings.
 * Ignores any other number. */
void constants_add(struct constants *constants, uint64_t address);
/* Adds what DWARF knows of the frame's arguments, from its parameters or its caller's call site. */
void constants_add_arguments(struct constants *constants, const struct frame *callee);
/* The one that says most, or NULL. It lasts as long as its module's file. */
const char *constants_message(const struct constants *constants);

bool is_identifier(const char *text);
/* Whether it has characters, all of the locale's, and no controls but white space. */
bool is_plain_text(const char *text);
/* Whether one of the frame's parameters is a pointer or a reference. */
bool frame_takes_pointer(const struct frame *frame);
