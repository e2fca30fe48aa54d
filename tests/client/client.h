/* A client of the engine that includes only its front door. It prints nothing: what it finds goes
 * to a file, and a failed check ends it with status 1. */
#pragma once

#include <stdio.h>

#include "cmd/engine/report.h"

extern FILE *findings;

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
_Noreturn void check_failed(const char *file, int line, const char *condition);

struct session *start_session(const char *debug_folder, struct cancel *cancel);
struct program *open_core(struct session *session, const char *core, const char *executable);
/* The innermost frame of the first thread in a function of that name. */
struct expression_scope scope_in(struct program *program, const char *function,
                                 struct kept_values *kept);
/* What `print` shows of it, for the caller to free. */
char *text_of(const struct expression_scope *scope, struct held_value *value);
void check_prints(const struct expression_scope *scope, const char *expression, const char *text);

/* Each takes the words that follow its name on the command line. */
void check_threads(char *const *words);
void check_groups(char *const *words);
void check_handles(char *const *words);
void check_flat_memory(char *const *words);
void list_owners(char *const *words);
void check_cancelling(char *const *words);
