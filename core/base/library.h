/* A shared library that is loaded on first use, so that other runs neither need it nor wait for it.
 *
 * Its functions are listed once, in a macro that applies its argument to each name. With
 * LIBRARY_MEMBER that list declares a structure of pointers, and with LIBRARY_NAME it names them.
 */
#pragma once

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here. */
#define LIBRARY_MEMBER(name) __typeof__(name) *name;
#define LIBRARY_NAME(name) #name,

struct library {
    const char *soname;
    const char *const *names; /* ends with NULL */
    void **_Atomic functions;
};

/* The structure of its functions, or NULL if one is not installed. Any thread may ask. */
const void *library_functions(struct library *library);
