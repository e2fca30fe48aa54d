/* The members of a stored JSON object. One that is missing, or of another type, is 0 or NULL. */
#pragma once

#include <jansson.h>

#include "core/base/text.h"

static inline const char *string_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline const char *text_in(const json_t *object, const char *key, struct arena *arena)
{
    return arena_printable_string(arena, string_in(object, key));
}

static inline uint32_t number_in(const json_t *object, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

static inline bool flag_in(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline uint64_t address_of(const json_t *value)
{
    return strtoull(json_string_value(value) ?: "", NULL, 16);
}

static inline uint64_t address_in(const json_t *object, const char *key)
{
    return address_of(json_object_get(object, key));
}

/* The place of a name among `count`, or `otherwise`. */
static inline unsigned choice_of(const char *name, const char *const *names, size_t count,
                                 unsigned otherwise)
{
    for (unsigned i = 0; name && i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return otherwise;
}

#define CHOICE_IN(object, key, names, otherwise)                                                   \
    choice_of(string_in(object, key), names, COUNT_OF(names), otherwise)
