/* The user's printers: code outside the engine, such as a script, that says how to show a value or
 * a type. They are asked before the built-in ones, about every value and each of its parts.
 *
 * They are called in the middle of a question, and may ask others, but must not close, reopen or
 * sample the program. They may be asked twice about one value, if the engine has to ask again. */
#pragma once

#include "cmd/engine/value.h"

enum view_piece_kind {
    SHOWS_NOTHING,
    SHOWS_TEXT,   /* `text`, as it is */
    SHOWS_VALUE,  /* `value` */
    SHOWS_STRING, /* `length` characters in memory, at which `value` points */
    SHOWS_ERROR,  /* the printer failed, and `text` says why */
};

/* A printer's heading, or one of its children. The engine frees the texts and the hold. */
struct view_piece {
    enum view_piece_kind kind;
    struct buffer label, text;
    struct held_value *value;
    uint64_t length; /* UINT64_MAX for a string that ends in a NUL */
};

enum view_hint {
    HINT_NONE,
    HINT_ARRAY,  /* the labels are not shown */
    HINT_MAP,    /* the children are keys and values in turn */
    HINT_STRING, /* a heading that is text is quoted */
};

struct user_printers {
    /* The printer for a value, or NULL. The options last until it is closed. */
    void *(*open)(struct held_value *value, const struct format_options *options);
    enum view_hint (*hint)(void *printer);
    void (*heading)(void *printer, struct view_piece *out);
    /* Whether it could give children, even if it has none now. */
    bool (*is_container)(void *printer);
    /* Leaves SHOWS_NOTHING after the last. */
    void (*next_child)(void *printer, struct view_piece *out);
    void (*close)(void *printer);
    /* Printers are closed in the reverse of the order in which they were opened. To outlast the
     * question, one is paused instead; it is then resumed, as if opened, or closed at any time. */
    void (*pause)(void *printer);
    void (*resume)(void *printer, const struct format_options *options);
    /* Appends the name to show for a type; false to leave it its own. */
    bool (*name_type)(const struct type *type, struct buffer *out);
    /* The values between these two are the variables of that frame. They do not nest. */
    void (*enter_frame)(size_t thread, size_t level);
    void (*leave_frame)(void);
};

/* Whether the engine is going to ask again, so that a printer's failure is not worth a message. */
bool program_will_ask_again(const struct program *program);
