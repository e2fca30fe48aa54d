/* print, output and call; and the values that they have kept. */
#include <stddef.h>

#include "cmd/engine/format/type_name.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/setting.h"
#include "core/base/text.h"

/* A string speaks for itself. */
static bool shows_type(const struct type *type)
{
    while (type->kind == TYPE_QUALIFIED)
        type = type->target;
    const struct type *target = type->target;
    while (target->kind == TYPE_QUALIFIED)
        target = target->target;
    static const char *const characters[] = {"char", "wchar_t", "char16_t", "char32_t"};
    for (size_t i = 0; type->kind == TYPE_POINTER && !type->name && i < COUNT_OF(characters); i++)
        if (target->name && strcmp(target->name, characters[i]) == 0)
            return false;
    return type_strip(type)->kind == TYPE_POINTER || type_strip(type)->kind == TYPE_REFERENCE;
}

static void append_in_parentheses(const struct formatter *formatter, const struct type *type)
{
    buffer_byte(formatter->out, '(');
    append_type_name(type, formatter->language, formatter->out);
    buffer_string(formatter->out, ") ");
}

/* Appends the type where gdb shows one. Returns the value to show after it. */
static struct value append_prefix(const struct formatter *formatter, struct value value)
{
    struct value whole;
    const bool is_dynamic = formatter->options->dynamic_types;
    if (shows_type(value.type)) {
        if (is_dynamic && value_dynamic_pointer(formatter->context, value, &whole))
            value = whole;
        append_in_parentheses(formatter, value.type);
    } else if (is_dynamic && value_dynamic(formatter->context, value, &whole)) {
        append_in_parentheses(formatter, (value = whole).type);
    }
    return value;
}

void debugger_append_value(struct debugger *debugger, const struct format_options *options,
                           struct value value, struct buffer *out)
{
    const struct evaluator evaluator = debugger_evaluator(debugger);
    AUTO_BUFFER text = {0};
    struct format_options heeded = *options;
    heeded.raw |= debugger->settings->report.no_printers;
    struct formatter formatter = {evaluator.scope.context, &heeded, &text,
                                  .language = evaluator.language};
    if (value.is_unsaved)
        buffer_string(&text, "<not saved>");
    else if (type_strip(value.type)->kind == TYPE_VOID)
        buffer_string(&text, "void");
    else if ((has_letter(&formatter) && !type_is_aggregate(value.type) &&
              type_strip(value.type)->kind != TYPE_REFERENCE) ||
             value_is_absent(&value))
        format_value(&formatter, value);
    else if (value.type == &flags_register_type)
        append_flags(formatter.context->program->process.arch->flag_names,
                     (uint64_t)value_bits(&value), &text);
    else if (!format_view(&formatter, value, true))
        format_value(&formatter, append_prefix(&formatter, value));
    append_printable_lines(buffer_text(&text), out);
}

/* The options are the settings of `set print`, for one command. */
static bool take_option(struct debugger *debugger, const char **text,
                        struct format_options *options)
{
    const char *start = (*text)++;
    const struct setting *setting = take_setting(print_settings, text);
    if (*start != '-' || !setting || setting->set || setting->is_in_settings)
        return debugger_error(debugger, "Unrecognized option at: %s", start);
    const size_t length =
        **text == '-' && !strchr("0123456789", (*text)[1]) ? 0 : strcspn(*text, SPACES);
    AUTO_FREE char *value = string_trimmed(*text, length);
    *text += length + strspn(*text + length, SPACES);
    const size_t offset = setting->offset ? setting->offset - offsetof(struct debugger, print) : 0;
    return store_setting(debugger, setting, value, (char *)options + offset);
}

static bool is_delimiter(const char *text)
{
    return strncmp(text, "--", 2) == 0 && strchr(SPACES, text[2]);
}

/* Without a "--", what starts with a minus is an expression. */
static bool take_options(struct debugger *debugger, const char **text,
                         struct format_options *options)
{
    const char *end = **text == '-' ? *text : "";
    while (*end && !(is_delimiter(end) && (end == *text || strchr(SPACES, end[-1]))))
        end++;
    if (!*end)
        return true;
    while (*text < end)
        if (!take_option(debugger, text, options))
            return false;
    *text = end + 2 + strspn(end + 2, SPACES);
    return true;
}

static bool take_letter(struct debugger *debugger, const char **text, const char *command,
                        struct format_options *options)
{
    if (**text != '/')
        return true;
    char *at;
    const long count = strtol(*text + 1, &at, 10);
    if (at > *text + 1 && count != 1)
        return debugger_error(debugger, "Item count other than 1 is meaningless in \"%s\" command.",
                              command);
    for (; *at >= 'a' && *at <= 'z'; at++) {
        if (strchr("bhwg", *at))
            return debugger_error(debugger, "Size letters are meaningless in \"%s\" command.",
                                  command);
        if (*at == 'i')
            return debugger_error(debugger, "Format letter \"i\" is meaningless in \"%s\" command.",
                                  command);
        if (!strchr("xzotducafsr", *at))
            return debugger_error(debugger, "Undefined output format \"%c\".", *at);
        if (*at == 'r')
            options->raw = true;
        else
            options->letter = *at;
    }
    *text = at + strspn(at, SPACES);
    return true;
}

static bool evaluate_whole(struct debugger *debugger, const char *text, struct value *out)
{
    if (!debugger_evaluate(debugger, text, out))
        return false;
    if (out->type->kind == TYPE_UNKNOWN && out->in_memory)
        return debugger_error(debugger, "'%s' has unknown type; cast it to its declared type",
                              text);
    *out = value_fetch(debugger_evaluator(debugger).scope.context, *out);
    return !out->error || debugger_error(debugger, "%s", out->error);
}

static void print_numbered(struct debugger *debugger, const struct format_options *options,
                           size_t number, struct value value)
{
    buffer_format(&debugger->out, "$%zu = ", number);
    debugger_append_value(debugger, options, value, &debugger->out);
    buffer_byte(&debugger->out, '\n');
}

static bool print_and_keep(struct debugger *debugger, const char *text, bool shows_void)
{
    struct format_options options = debugger->print;
    struct value value;
    if (!take_options(debugger, &text, &options) ||
        !take_letter(debugger, &text, "print", &options) ||
        !evaluate_whole(debugger, *text ? text : "$", &value))
        return false;
    if (shows_void || type_strip(value.type)->kind != TYPE_VOID)
        print_numbered(debugger, &options, history_add(&debugger->kept, value), value);
    return true;
}

bool print_command(struct debugger *debugger, const char *arguments)
{
    return print_and_keep(debugger, arguments, true);
}

bool call_command(struct debugger *debugger, const char *arguments)
{
    return print_and_keep(debugger, arguments, false);
}

bool output_command(struct debugger *debugger, const char *arguments)
{
    struct format_options options = debugger->print;
    struct value value;
    if (!take_letter(debugger, &arguments, "output", &options) ||
        !evaluate_whole(debugger, arguments, &value))
        return false;
    debugger_append_value(debugger, &options, value, &debugger->out);
    return true;
}

bool show_convenience_command(struct debugger *debugger)
{
    for (size_t i = debugger->kept.variables.count; i-- > 0;) {
        const struct convenience_variable *variable = &debugger->kept.variables.items[i];
        buffer_format(&debugger->out, "$%s = ", variable->name);
        debugger_append_value(debugger, &debugger->print, variable->value, &debugger->out);
        buffer_byte(&debugger->out, '\n');
    }
    return true;
}

/* The last ten, or the ten around a number. */
bool show_values_command(struct debugger *debugger, const char *arguments)
{
    enum { SHOWN = 10 };
    const size_t count = debugger->kept.history.count;
    int64_t middle = (int64_t)count - SHOWN / 2 + 1;
    if (*arguments && !debugger_evaluate_integer(debugger, arguments, &middle))
        return false;
    const size_t first = middle > SHOWN / 2 ? (size_t)middle - SHOWN / 2 : 1;
    for (size_t number = first; number < first + SHOWN && number <= count; number++)
        print_numbered(debugger, &debugger->print, number,
                       debugger->kept.history.items[number - 1]);
    return true;
}
