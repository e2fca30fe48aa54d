/* The tables that generate.awk makes of names.h and of the files in lib/. Each ends in a zeroed
 * row. */
#pragma once

struct libpython_name {
    const char *name;
    void **address;
};
extern const struct libpython_name libpython_names[];

struct embedded_file {
    const char *path; /* below lib/ */
    const char *text;
};
extern const struct embedded_file embedded_files[];
