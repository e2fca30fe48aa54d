/* A view: a standard library's object as its users think of it, such as a string or a map.
 *
 * A printer finds members by their names in DWARF, and checks what it can of them. Formatting
 * writes a view, and expressions see through it. Elements are read one at a time, so a view costs
 * only what is shown of it. */
#pragma once

#include "cmd/engine/files.h"
#include "cmd/engine/printers.h"
#include "cmd/engine/value/value.h"

enum view_kind {
    VIEW_TEXT,     /* the heading alone */
    VIEW_VALUE,    /* the heading, `inner` and the trailer */
    VIEW_STRING,   /* `length` units, of which `inner` is the first */
    VIEW_SEQUENCE, /* {a, b} */
    VIEW_NUMBERED, /* {[0] = a, [1] = b} */
    VIEW_MAP,      /* {[key] = value} */
    VIEW_FIELDS,   /* {label = value} */
    VIEW_INVALID,  /* the heading names the class; see `problem` */
};

/* What `inner` means to an expression, outside a string. */
enum view_role {
    ROLE_NONE,
    ROLE_POINTER,  /* a smart pointer's plain pointer */
    ROLE_HOLDER,   /* what an optional, an atomic or an iterator stands for */
    ROLE_ELEMENTS, /* the first of elements that lie side by side */
};

/* A user's printer can give text or a string where a value would be. */
struct view_form {
    bool is_text;    /* the value's bytes */
    bool is_string;  /* the value is its first unit */
    uint64_t length; /* of that string; UINT64_MAX if it ends in a NUL */
    bool is_quoted;  /* the text */
};

struct view_child {
    const char *label; /* in VIEW_FIELDS */
    struct value key;  /* in VIEW_MAP */
    struct value value;
    const char *text; /* if not NULL, it is shown in place of the value */
    struct view_form key_form, form;
};

struct view {
    enum view_kind kind;
    enum view_role role;
    struct frame_context *context; /* whose arena holds its texts and state */
    const char *heading;           /* "std::vector of length 3, capacity 4"; may be NULL */
    const char *trailer;           /* may be NULL */
    const char *problem;           /* why it is invalid; `next` may find one too */
    uint64_t length;               /* of units or children; UINT64_MAX if only a walk can tell */
    struct value inner;            /* also what a smart pointer or an optional holds */
    uint64_t capacity;             /* if `has_capacity` */
    uint64_t use_count;            /* of a shared or a weak pointer */
    uint64_t at;                   /* how many children have been given */
    struct view_form inner_form;
    bool is_users; /* so `problem` is its printer's failure */
    bool has_capacity;
    bool shows_inner; /* after the heading, though it has children */
    bool is_indexed;  /* `next` goes by `at` alone, so it can skip */
    bool is_unknown;  /* a member is missing or optimized out */
    bool (*next)(struct view *view, struct view_child *out);
    void *state; /* for `next` */
};

/* Follows a reference. False if no printer knows the type or its layout, or if the object cannot be
 * read; the members are shown then. */
bool view_of(struct frame_context *context, struct value value, struct view *out);
/* The same for locks and std::function, whose views only describe them. Expressions do not see
 * through those, and a backtrace's arguments leave them out. */
bool view_describing(struct frame_context *context, struct value value, struct view *out);
/* Whether libstdc++ has a printer for it. Takes NULL. */
bool class_has_gnu_printer(const char *name);
/* False at the end, and when the container proves damaged, which sets `problem`. */
bool view_next(struct view *view, struct view_child *out);
/* The same for the child at an index, which is not below `at`. */
bool view_seek(struct view *view, uint64_t index, struct view_child *out);

/* user.c. These take options that have printers. An open view must be closed, and each of its
 * children lasts until the next is asked for. */
bool user_has_view(struct frame_context *context, const struct format_options *options,
                   struct value value);
bool user_view_open(struct frame_context *context, const struct format_options *options,
                    struct value value, struct view *out);
void user_view_close(struct view *view);
bool user_view_is_container(const struct view *view);
/* Between questions; see `struct user_printers`. */
void user_view_pause(struct view *view);
void user_view_resume(struct view *view, const struct format_options *options);
