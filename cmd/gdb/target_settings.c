/* Settings that say how the program's bytes are to be taken: its character sets, its byte order and
 * its processor. One that fastbt cannot heed is kept, and refuses every expression meanwhile. */
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/values.h"

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static bool is_utf8(const char *name)
{
    return !name || is_one_of(name, (const char *const[]){"UTF-8", "UTF8", NULL});
}

static bool store_charset(struct debugger *debugger, const char *name, const char **out)
{
    const bool is_automatic = strncmp(name, "auto", strlen("auto")) == 0;
    if (!*name)
        return debugger_error(debugger, "Requires an argument. \"iconv -l\" lists the valid ones.");
    if (!is_automatic && charset_kind_of(name) == CHARSET_UNKNOWN)
        return debugger_error(debugger, "Undefined item: \"%s\".", name);
    struct target_settings *settings = &debugger->target_settings;
    *out = is_automatic ? NULL : debugger_keep(debugger, name);
    debugger->print.charset = is_utf8(settings->charset) ? NULL : settings->charset;
    debugger->print.writes_ascii = !is_utf8(settings->host_charset);
    settings->has_unread_charset =
        debugger->print.charset && charset_kind_of(settings->charset) != CHARSET_NARROW;
    return true;
}

bool set_host_charset(struct debugger *debugger, const char *name)
{
    return store_charset(debugger, name, &debugger->target_settings.host_charset);
}

bool set_target_charset(struct debugger *debugger, const char *name)
{
    return store_charset(debugger, name, &debugger->target_settings.charset);
}

bool set_wide_charset(struct debugger *debugger, const char *name)
{
    return store_charset(debugger, name, &debugger->target_settings.wide_charset);
}

bool set_charsets(struct debugger *debugger, const char *name)
{
    return set_host_charset(debugger, name) && set_target_charset(debugger, name);
}

void get_host_charset(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->target_settings.host_charset ?: "auto; currently UTF-8");
}

void get_target_charset(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->target_settings.charset ?: "auto; currently UTF-8");
}

void get_wide_charset(struct debugger *debugger, struct buffer *out)
{
    buffer_string(out, debugger->target_settings.wide_charset ?: "auto; currently UTF-32");
}

bool set_endian(struct debugger *debugger, const char *value)
{
    const bool is_big = take_keyword(&value, "b|ig");
    if (!is_big && !take_spellings(&value, "l|ittle a|uto"))
        return debugger_error(debugger, "Undefined item: \"%s\".", value);
    debugger->target_settings.is_big_endian = is_big;
    return true;
}

bool set_architecture(struct debugger *debugger, const char *name)
{
    static const char *const usual[] = {"auto", "i386:x86-64", "i386:x86-64:intel", NULL};
    debugger->target_settings.has_other_architecture = !is_one_of(name, usual);
    return true;
}

const char *debugger_architecture(struct debugger *debugger)
{
    const char *name = program_target(debugger_program(debugger))->arch->name;
    return strcmp(name, "x86-64") == 0 ? "i386:x86-64" : name;
}

const char *settings_refusal(const struct debugger *debugger, enum spoiled what)
{
    static const char *const wide[] = {"UTF-32", "UTF-32LE", "UCS-4LE", "WCHAR_T", NULL};
    const struct target_settings *settings = &debugger->target_settings;
    if (settings->keeps_mangled_names)
        return "fastbt cannot answer under \"set print demangle off\".";
    if (settings->keeps_opaque_types)
        return "fastbt cannot answer under \"set opaque-type-resolution off\".";
    if (what == SPOILS_ALL_ANSWERS)
        return NULL;
    if (settings->has_unread_charset)
        return "fastbt cannot answer under that \"set target-charset\".";
    if (settings->wide_charset && !is_one_of(settings->wide_charset, wide))
        return "fastbt cannot answer under that \"set target-wide-charset\".";
    if (settings->is_big_endian)
        return "fastbt cannot answer under \"set endian big\".";
    /* A program says what its processor is. Without one, types are those of x86-64. */
    if (settings->has_other_architecture && !debugger->program)
        return "fastbt cannot answer under that \"set architecture\" without a program.";
    return NULL;
}
