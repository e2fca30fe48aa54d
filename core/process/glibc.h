/* What glibc says of itself: its version, and the layout of its private structures.
 *
 * Since 2.34 it exports both for libthread_db (nptl_db/structs.def). An older one says nothing, nor
 * does a static program that is stripped or starts no thread. Then the answer is `usual`. */
#pragma once

#include "core/process/process.h"

enum glibc_age { GLIBC_UNKNOWN, GLIBC_TESTED, GLIBC_NEWER };

/* NULL in a static program, or with another C library. */
struct module *glibc_module(const struct process *process);
/* Whether it is newer than any version that the tests have run with. */
enum glibc_age glibc_age(struct process *process);
/* Of a field such as "pthread_tid". */
uint64_t glibc_offset(struct process *process, const char *field, uint64_t usual);
/* Of one element of a field that is an array. */
uint64_t glibc_element_size(struct process *process, const char *field, uint64_t usual);
/* Of a structure such as "pthread". */
uint64_t glibc_size(struct process *process, const char *structure, uint64_t usual);
