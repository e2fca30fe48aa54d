/* info registers and info all-registers, in the selected frame. */
#include "cmd/engine/value/machine.h"
#include "cmd/gdb/debugger.h"
#include "core/base/text.h"

void append_flags(const char *const *names, uint64_t flags, struct buffer *out)
{
    buffer_string(out, "[ ");
    for (size_t bit = 0; bit < 32; bit++)
        if (names[bit] && flags >> bit & 1)
            buffer_format(out, "%s ", names[bit]);
    buffer_byte(out, ']');
}

enum register_group { GROUP_GENERAL = 1, GROUP_FLOAT = 2, GROUP_VECTOR = 4, GROUP_ALL = 7 };

static void append_as(const struct evaluator *evaluator, struct value value, char letter,
                      struct buffer *out)
{
    struct format_options options = FORMAT_DEFAULTS;
    options.letter = letter;
    format_value(
        &(struct formatter){evaluator->scope.context, &options, out, .language = DW_LANG_C}, value);
}

/* A number is shown in hexadecimal and then as its type has it; a float the other way round. */
static void print_register(struct debugger *debugger, const struct evaluator *evaluator,
                           const char *name, struct value value, const char *const *flag_names)
{
    AUTO_BUFFER first = {0};
    AUTO_BUFFER second = {0};
    const bool is_real = value.type->kind == TYPE_FLOAT;
    if (!value_is_known(&value)) {
        debugger_print(debugger, "%-14s <not saved>", name);
        return;
    }
    append_as(evaluator, value, is_real ? 0 : 'x', &first);
    if (type_is_aggregate(value.type)) {
        debugger_print(debugger, "%-14s %s", name, buffer_text(&first));
        return;
    }
    if (is_real && type_size(value.type) <= 8)
        buffer_format(&second, "(raw 0x%0*jx)", 2 * (int)type_size(value.type),
                      (uint64_t)value_bits(&value));
    else if (is_real)
        buffer_format(&second, "(raw 0x%04jx%016jx)", (uint64_t)(value_bits(&value) >> 64),
                      (uint64_t)value_bits(&value));
    else if (flag_names)
        append_flags(flag_names, (uint64_t)value_bits(&value), &second);
    else if (value.type->kind == TYPE_POINTER && value.type->target->kind == TYPE_VOID)
        buffer_append(&second, buffer_span(&first));
    else
        append_as(evaluator, value, 0, &second);
    debugger_print(debugger, "%-14s %-19s %s", name, buffer_text(&first), buffer_text(&second));
}

/* Those of the groups, and the one with the name. False if there is none. */
static bool print_float_registers(struct debugger *debugger, const struct evaluator *evaluator,
                                  unsigned groups, const char *name)
{
    struct frame_context *context = evaluator->scope.context;
    float_register_array all = {0};
    bool has_any = false;
    list_float_registers(context->program->process.arch, context->stack->thread->float_state, &all);
    array_each (saved, &all) {
        const bool is_float = saved->kind == FLOAT_STACK || saved->kind == FLOAT_CONTROL ||
                              saved->kind == FLOAT_SINGLE || saved->kind == FLOAT_DOUBLE;
        if (!(groups & (is_float ? GROUP_FLOAT : GROUP_VECTOR)) && strcmp(saved->name, name) != 0)
            continue;
        print_register(debugger, evaluator, saved->name, value_of_float_register(context, saved),
                       saved->flag_names);
        has_any = true;
    }
    array_deinit(&all);
    return has_any;
}

static unsigned groups_named(const char *name)
{
    return strcmp(name, "all") == 0       ? GROUP_ALL
           : strcmp(name, "general") == 0 ? GROUP_GENERAL
           : strcmp(name, "float") == 0   ? GROUP_FLOAT
           : strcmp(name, "vector") == 0  ? GROUP_VECTOR
                                          : 0;
}

static bool print_named(struct debugger *debugger, const struct evaluator *evaluator,
                        const char *text)
{
    const struct arch *arch = debugger->program.process.arch;
    AUTO_FREE char *names = string_format("%s", text);
    char *rest;
    for (const char *name = strtok_r(names, " \t$", &rest); name;
         name = strtok_r(NULL, " \t$", &rest)) {
        const unsigned groups = groups_named(name);
        struct value value;
        if (groups & GROUP_GENERAL)
            print_named(debugger, evaluator, arch->general_registers);
        if (print_float_registers(debugger, evaluator, groups, name) || groups)
            continue;
        if (!register_value(evaluator, name, &value))
            return debugger_error(debugger, "Invalid register `%s'", name);
        if (value.error)
            return debugger_error(debugger, "%s", value.error);
        print_register(debugger, evaluator, name, value,
                       value.type == &flags_register_type ? arch->flag_names : NULL);
    }
    return true;
}

bool info_registers_command(struct debugger *debugger, const char *arguments)
{
    const struct evaluator evaluator = debugger_evaluator(debugger);
    return evaluator.scope.frame
               ? print_named(debugger, &evaluator, *arguments ? arguments : "general")
               : debugger_error(debugger, "The program has no registers now.");
}

bool info_all_registers_command(struct debugger *debugger, const char *arguments)
{
    return info_registers_command(debugger, *arguments ? arguments : "all");
}
