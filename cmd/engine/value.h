/* Values and types, as their holders see them.
 *
 * A value stays good for as long as someone holds it, whatever is closed or reopened meanwhile: it
 * holds its type and the program that it was read from. Each function that returns a value gives
 * the caller one hold on it, or NULL with an error. A type lasts as long as a value of it does, or
 * a hold of its own. */
#pragma once

#include "cmd/engine/frame.h"
#include "index/records/type_kind.h"

struct held_value;
struct kept_values;
struct type;
struct user_printers;

/* One of the asker's settings, for $_gdb_setting. */
struct setting_facts {
    const char *text;
    bool is_number, is_signed;
    int64_t number;
};

/* False if there is none of that name. */
typedef bool setting_reader(void *context, const char *name, struct setting_facts *out);

/* A line of a file, and some code of a compilation unit that has it. */
struct source_line {
    const char *path; /* the full one; NULL for no line */
    uint32_t number;
    uint64_t address;
};

/* What the asker's settings change in how an expression is read. */
struct expression_options {
    const char *refusal;          /* the error for every expression; or NULL */
    uint32_t radix;               /* of an integer without a prefix; 0 for ten */
    const char *charset;          /* of narrow strings; NULL for UTF-8 */
    bool finds_dynamic_members;   /* `set print object`: `->` also sees the complete object */
    bool ignores_case;            /* in the names of variables and functions */
    setting_reader *read_setting; /* or NULL */
    void *context;
    const string_array *user_macros; /* for macro.h; or NULL */
    struct source_line listed; /* without a frame, its macros and its unit's statics are seen */
};

enum charset_kind {
    CHARSET_UNKNOWN,
    CHARSET_NARROW, /* the only kind in which strings are read and written */
    CHARSET_OTHER,
};

/* By a name of iconv's. */
enum charset_kind charset_kind_of(const char *name);

/* Where an expression is seen from. */
struct expression_scope {
    struct program *program;
    struct frame_id frame;    /* or none, which leaves only global names */
    struct kept_values *kept; /* `$1` and `$name` */
    uint16_t language;        /* DWARF's number */
    struct expression_options options;
};

/* Both take NULL. */
struct held_value *value_hold(struct held_value *value);
void value_release(struct held_value *value);

static inline void value_cleanup(struct held_value *const *value)
{
    value_release(*value);
}
#define AUTO_VALUE CLEANUP(value_cleanup) struct held_value

/* An expression of C, C++ or Rust, with gdb's additions. An object in memory is not read yet. Its
 * assignments happen once, and only those to convenience variables are allowed. */
struct held_value *value_evaluate(const struct expression_scope *scope, const char *text,
                                  struct error *error);
/* The same with only the type right; nothing is read or assigned. The text may also name a type. */
struct held_value *value_evaluate_type(const struct expression_scope *scope, const char *text,
                                       bool *is_type_name, struct error *error);
/* The same value with its bytes. */
struct held_value *value_read(const struct expression_scope *asked, struct held_value *held,
                              struct error *error);
/* By its virtual table, the complete object that it is part of, or a pointer to that. */
struct held_value *value_complete_object(const struct expression_scope *asked,
                                         struct held_value *held, struct error *error);

/* Appends the entries of each virtual table of the object that the text gives or points at; if
 * `is_dynamic`, of the complete object. */
bool value_append_virtual_tables(const struct expression_scope *scope, const char *text,
                                 bool is_dynamic, struct buffer *out, struct error *error);

/* An `int`. */
struct held_value *value_of_int(int32_t number);
/* What a convenience variable has before it is set. */
struct held_value *value_of_void(void);
/* A pointer to `target`, or to void for NULL. */
struct held_value *value_of_address(struct program *program, const struct type *target,
                                    uint64_t address);
/* The signed integer of 1, 2, 4 or 8 bytes at an address, with its bytes. */
struct held_value *value_in_memory(const struct expression_scope *scope, uint64_t address,
                                   uint8_t size, struct error *error);

struct value_facts {
    const struct type *type;
    enum type_kind kind; /* beneath typedefs and qualifiers */
    struct span bytes;   /* empty until it is read; they last as long as the value */
    bool is_known;       /* it has been read, and no bit of it is lost */
    bool in_memory;
    uint64_t address;
};

struct value_facts value_describe(const struct held_value *held);

/* A number, a truth or an address. An array or a function gives its address. */
bool value_to_integer(const struct expression_scope *scope, struct held_value *value, int64_t *out,
                      struct error *error);
bool value_to_real(const struct expression_scope *scope, struct held_value *value, long double *out,
                   struct error *error);

struct text_request {
    bool is_wide;   /* the characters are of four bytes, and become the locale's */
    uint64_t limit; /* of characters that a pointer leads to */
};

/* Appends the text of a string, an array of characters, or what an address points at. It is not yet
 * safe to print. A null pointer is "(null)". */
bool value_to_text(const struct expression_scope *scope, struct held_value *value,
                   struct text_request request, struct buffer *out, struct error *error);

/* gdb's `set print` settings. */
struct format_options {
    uint64_t elements;           /* of a string or an array; 0 for all */
    uint64_t repeats;            /* a longer run of equal elements is shown once; 0 for never */
    uint64_t max_depth;          /* UINT64_MAX for no limit */
    struct label_options labels; /* the program is told of these */
    char letter;                 /* of `print/x`: one of xzotducafs, or 0 */
    char integer_letter;         /* of `set output-radix`: x, o or 0 */
    bool pads_digits;            /* to the size of the value, as `x` does */
    bool raw;                    /* members rather than views */
    bool no_builtin_views;
    const struct user_printers *printers; /* or NULL */
    bool hide_strings;
    const char *charset; /* of narrow strings; NULL for the locale's */
    bool writes_ascii;   /* any other character is escaped */
    bool demangles_code; /* `set print asm-demangle`, which /a heeds too */
    bool dynamic_types;  /* `set print object` */
    bool pretty, pretty_arrays, array_indexes, null_stop, nibbles;
    bool hide_static_members, hide_unions, hide_symbols, hide_addresses;
};

#define FORMAT_DEFAULTS                                                                            \
    {                                                                                              \
        .elements = 200, .repeats = 10, .max_depth = 20                                            \
    }

/* Follows a value that rests on memory from after a running process went on. */
#define LATER_MARK "<read later>"

enum value_style {
    STYLE_PRINT, /* as `print` shows it, with a pointer's type before it */
    STYLE_BARE,  /* as an argument, a register or a unit of memory is shown */
};

/* Appends gdb's text for it, safe to print. Pointers in it are followed in the core or process that
 * it was read from. */
bool value_append(const struct expression_scope *scope, struct held_value *value,
                  const struct format_options *options, enum value_style style, struct buffer *out,
                  struct error *error);
/* Whether a limit of ours has cut the text of any of its values or types. A warning says which. */
bool program_has_cut_text(const struct program *program);
/* As value_append, for the string at an address, whose characters are of 1, 2 or 4 bytes. */
bool memory_append_string(const struct expression_scope *scope, uint64_t address, uint8_t unit_size,
                          const struct format_options *options, struct buffer *out,
                          struct error *error);

enum register_group {
    REGISTERS_GENERAL = 1,
    REGISTERS_FLOAT = 2,
    REGISTERS_VECTOR = 4,
    REGISTERS_ALL = 7
};

/* Appends the names of the scope's thread's registers in those groups, in gdb's order. */
void registers_list(const struct expression_scope *scope, unsigned groups, struct arena *arena,
                    string_array *out);
/* A register of the scope's frame. Fails with ERROR_NOT_FOUND if none has that name. */
struct held_value *register_read(const struct expression_scope *scope, const char *name,
                                 struct error *error);
/* Appends "[ ZF IF ]", if it is a register whose bits have names. */
bool register_append_flags(const struct held_value *value, struct buffer *out);

/* The values that a user has kept: the history, and convenience variables. */
struct kept_values *kept_values_create(void);
void kept_values_destroy(struct kept_values *kept);
/* These two take values that have been read, and hold them. The first returns the number. */
size_t history_add(struct kept_values *kept, struct held_value *value);
void convenience_set(struct kept_values *kept, const char *name, struct held_value *value);
void convenience_forget(struct kept_values *kept, const char *name);

struct kept_value {
    const char *name; /* without the $; NULL in the history */
    struct held_value *value;
};

/* Oldest first. The list lasts until a value is next kept. */
struct kept_list {
    const struct kept_value *items;
    size_t count;
};

struct kept_list history_list(const struct kept_values *kept);
struct kept_list convenience_list(const struct kept_values *kept);
/* Whether a path leads to a core or another file that one of them may still read. */
bool kept_values_use_file(const struct kept_values *kept, const char *path);
/* Void if it was never set. */
struct held_value *convenience_read(const struct expression_scope *scope, const char *name,
                                    struct error *error);
