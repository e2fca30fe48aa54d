/* The names that a form has in one frame: its variables that hold it, and the paths from them or
 * from a global to the memory that it was loaded from. */
#pragma once

#include "cmd/engine/why/bindings.h"
#include "cmd/engine/why/path.h"

struct name {
    struct path path;
    struct form form;           /* its value */
    uint64_t address;           /* where that lies, or 0 */
    const struct name *pointer; /* the last that the path follows; NULL if it follows none */
    const struct scoped_variable *variable; /* that the path starts from; NULL for a global */
};

enum { MOST_NAMES = 6 };

/* The nearest first: a variable comes before the member that it was copied from. */
struct names {
    const struct name *items[MOST_NAMES];
    size_t count;
};

struct naming {
    struct activation *activation;
    size_t level; /* of the calls that are inlined there */
    struct frame frame;
    scoped_variable_array variables;
    struct map known; /* names, by atom and by what is wanted */
};

struct naming naming_in(struct activation *activation, size_t level);
void naming_deinit(struct naming *naming);

struct names names_of(struct naming *naming, const struct form *form, enum wanted wanted);
/* Those of what lies at an address. Their forms are left empty. */
struct names names_at(struct naming *naming, const struct form *address, enum wanted wanted,
                      uint8_t size);
/* Replaces one of the form's addends with its source. False if none has one that is of use here. */
bool naming_expand(const struct naming *naming, struct form *form);
