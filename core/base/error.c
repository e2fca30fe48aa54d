#include "core/base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"

void error_clear(struct error *error)
{
    free(error->owned);
    *error = (struct error){0};
}

bool error_set(struct error *error, enum error_code code, const char *message)
{
    if (error) {
        error_clear(error);
        *error = (struct error){.code = code, .message = message};
    }
    return false;
}

bool error_vformat(struct error *error, enum error_code code, const char *format, va_list arguments)
{
    if (!error)
        return false;
    char *message;
    if (vasprintf(&message, format, arguments) < 0)
        memory_failed();
    error_set(error, code, message);
    error->owned = message;
    return false;
}

bool error_format(struct error *error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vformat(error, code, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    if (!error)
        return false;
    AUTO_BUFFER prefix = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&prefix, format, arguments);
    va_end(arguments);
    char *message = string_format("%s: %s", buffer_text(&prefix), error->message);
    free(error->owned);
    error->message = message;
    error->owned = message;
    return false;
}

static enum error_code code_of_errno(int system_code)
{
    switch (system_code) {
    case ENOENT:
    case ENOTDIR:
    case ESRCH:
        return ERROR_NOT_FOUND;
    case EACCES:
    case EPERM:
        return ERROR_REFUSED;
    default:
        return ERROR_SYSTEM;
    }
}

bool error_from_errno(struct error *error, int system_code)
{
    /* glibc's words for a known errno are constant. */
    error_set(error, code_of_errno(system_code), strerror(system_code));
    if (error)
        error->system_code = system_code;
    return false;
}

bool error_fault(struct error *error, uint64_t address)
{
    error_format(error, ERROR_FAULT, "Cannot access memory at address 0x%" PRIx64, address);
    if (error)
        error->address = address;
    return false;
}

bool error_cancelled(struct error *error)
{
    return error_set(error, ERROR_CANCELLED, "cancelled");
}

bool error_copy(struct error *error, const struct error *from)
{
    if (!error || error == from)
        return false;
    error_clear(error);
    *error = *from;
    if (from->message) {
        error->owned = string_format("%s", from->message);
        error->message = error->owned;
    }
    return false;
}

const struct error *error_in_arena(struct arena *arena, const struct error *error)
{
    struct error *copy = arena_new(arena, struct error);
    *copy = *error;
    copy->owned = NULL;
    if (error->message)
        copy->message = arena_string(arena, error->message);
    return copy;
}
