/* A site is what a linespec leads to: a function, a label, a variable or a line, with its place in
 * the source. One name may have many. Their texts lie in the caller's arena. */
#pragma once

#include "cmd/engine/frame.h"

enum site_kind { SITE_LINE, SITE_ADDRESS, SITE_FUNCTION, SITE_LABEL, SITE_DECLARATION };

struct site {
    /* Without a file if there is no line. Its function is the site's name, with any parameters. */
    struct source_location location;
    uint64_t address; /* its own; for a line, some code of the same unit; 0 if there is none */
    enum site_kind kind;
};
typedef ARRAY(struct site) site_array;

static inline void sites_cleanup(site_array *sites)
{
    array_deinit(sites);
}
#define AUTO_SITES CLEANUP(sites_cleanup) site_array

struct site_query {
    const char *name;  /* `f` also means `a::f`, `f(int)` and `f<char>` */
    const char *file;  /* the end of its path; or NULL */
    const char *label; /* in the function; or NULL */
    bool is_qualified; /* the name leaves out no scope */
};

/* Replaces `out`, in the order of files and lines. Only if no ELF symbol of a function matches are
 * all units read; otherwise inlined copies are found in the units of those symbols. */
bool sites_of_name(struct program *program, const struct site_query *query, struct arena *arena,
                   site_array *out, struct error *error);
/* Replaces `out` with the source files whose paths end in `name`, each once for every unit that has
 * it. For NULL, with all files, each once for every module and without an address. */
bool sites_of_file(struct program *program, const char *name, struct arena *arena, site_array *out,
                   struct error *error);
/* Whether `name` is the path of the location's file, or the last parts of that. */
bool location_is_in_file(const struct source_location *location, const char *name);

struct scoped_name {
    const char *name;     /* not yet safe to print */
    const char *location; /* in words, perhaps on several lines; NULL if it is optimized out */
    uint64_t size;        /* 0 if it is not constant */
};
typedef ARRAY(struct scoped_name) scoped_name_array;

/* Replaces `out` with the variables and labels of the blocks around an address, innermost first. */
bool code_list_scope(struct program *program, uint64_t address, struct arena *arena,
                     scoped_name_array *out, struct error *error);

/* Where the main function starts, and its language. False if no debug information describes it. */
bool program_find_main(struct program *program, uint64_t *address, uint16_t *language);
