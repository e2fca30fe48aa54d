/* The radixes in which numbers are read and written. */
#include "cmd/gdb/setting.h"
#include "cmd/gdb/values.h"

#define IN_THREE_RADIXES "decimal %jd, hex %jx, octal %jo."

static int64_t input_radix(const struct debugger *debugger)
{
    return debugger->input_radix ?: 10;
}

static int64_t output_radix(const struct debugger *debugger)
{
    const char letter = debugger->print.integer_letter;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : 10;
}

static bool read_radix(struct debugger *debugger, const char *text, int64_t *out)
{
    if (!*text)
        return debugger_error(debugger, "Argument required (integer to set it to).");
    if (!debugger_evaluate_integer(debugger, text, out))
        return false;
    return (*out >= 0 && *out <= UINT32_MAX) ||
           debugger_error(debugger, "integer %jd out of range", *out);
}

static bool store_output_radix(struct debugger *debugger, int64_t radix)
{
    if (radix != 8 && radix != 10 && radix != 16)
        return debugger_error(
            debugger, "Unsupported output radix ``decimal %jd''; output radix unchanged.", radix);
    debugger->print.integer_letter = radix == 16 ? 'x' : radix == 8 ? 'o' : '\0';
    return true;
}

/* Only to someone who typed the command. */
static bool announce(struct debugger *debugger, const char *subject, int64_t radix)
{
    if (debugger->control.is_typed)
        debugger_print(debugger, "%s set to " IN_THREE_RADIXES, subject, radix, radix, radix);
    return true;
}

bool set_input_radix(struct debugger *debugger, const char *value)
{
    int64_t radix = 0;
    if (!read_radix(debugger, value, &radix))
        return false;
    if (radix < 2)
        return debugger_error(
            debugger, "Nonsense input radix ``decimal %jd''; input radix unchanged.", radix);
    debugger->input_radix = (uint32_t)radix;
    return announce(debugger, "Input radix now", radix);
}

bool set_output_radix(struct debugger *debugger, const char *value)
{
    int64_t radix = 0;
    return read_radix(debugger, value, &radix) && store_output_radix(debugger, radix) &&
           announce(debugger, "Output radix now", radix);
}

bool set_radix(struct debugger *debugger, const char *value)
{
    int64_t radix = 10;
    if ((*value && !read_radix(debugger, value, &radix)) || !store_output_radix(debugger, radix))
        return false;
    debugger->input_radix = (uint32_t)radix;
    return announce(debugger, "Input and output radices now", radix);
}

void get_input_radix(struct debugger *debugger, struct buffer *out)
{
    buffer_decimal(out, (uint64_t)input_radix(debugger));
}

void get_output_radix(struct debugger *debugger, struct buffer *out)
{
    buffer_decimal(out, (uint64_t)output_radix(debugger));
}

bool show_radix_command(struct debugger *debugger)
{
    if (input_radix(debugger) == output_radix(debugger))
        return announce(debugger, "Input and output radices", input_radix(debugger));
    announce(debugger, "Input radix", input_radix(debugger));
    return announce(debugger, "Output radix", output_radix(debugger));
}
