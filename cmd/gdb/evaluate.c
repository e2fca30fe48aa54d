/* Expressions, as commands take them: in the selected frame, and in its language. */
#include "cmd/gdb/setting.h"

static enum read_status read_nothing(struct target *target, uint64_t address, void *into,
                                     size_t size)
{
    (void)target, (void)address, (void)into, (void)size;
    return READ_ABSENT;
}

static void close_nothing(struct target *target)
{
    (void)target;
}

static struct program *bare_program(struct debugger *debugger)
{
    static const struct target_operations operations = {read_nothing, .close = close_nothing};
    if (!debugger->bare.target) {
        struct target *target = arena_new(&debugger->settings->arena, struct target);
        *target = (struct target){&operations, &arch_x86_64, &debugger->session->diag, .name = ""};
        debugger->bare =
            (struct program){debugger->session, target, .max_value_size = DEFAULT_MAX_VALUE_SIZE};
        debugger->bare.process = (struct process){.target = target, .arch = target->arch};
    }
    return &debugger->bare;
}

/* Like gdb, a frame without a language leaves the last one in force. */
static uint16_t language_at(struct debugger *debugger, const struct frame *selected)
{
    struct frame frame;
    if (selected && selected->info->record.language)
        debugger->frame_language = selected->info->record.language;
    for (size_t level = 0;
         selected && !debugger->frame_language && stack_frame(selected->stack, level, &frame);
         level++)
        debugger->frame_language = frame.info->record.language;
    return debugger->language ?: debugger->frame_language ?: DW_LANG_C;
}

struct evaluator debugger_evaluator(struct debugger *debugger)
{
    struct arena *arena = &debugger->values;
    struct frame_context *context = arena_new(arena, struct frame_context);
    struct frame *frame = arena_new(arena, struct frame);
    if (debugger->is_loaded && debugger_frame(debugger, frame)) {
        *context = context_of(frame, arena);
    } else {
        *context = (struct frame_context){
            debugger->is_loaded ? &debugger->program : bare_program(debugger), .arena = arena};
        *context = context_in_module(context, NULL);
        frame = NULL;
    }
    return (struct evaluator){
        {context, frame}, &debugger->kept, .language = language_at(debugger, frame)};
}

static bool succeeded(struct debugger *debugger, const struct value *value)
{
    return debugger_goes_on(debugger) &&
           (!value->error || debugger_error(debugger, "%s", value->error));
}

bool debugger_evaluate(struct debugger *debugger, const char *text, struct value *out)
{
    const struct evaluator evaluator = debugger_evaluator(debugger);
    *out = *text
               ? expression_value(&evaluator, text)
               : value_error(evaluator.scope.context, "Argument required (expression to compute).");
    return succeeded(debugger, out);
}

bool debugger_evaluate_type(struct debugger *debugger, const char *text, const struct type **out,
                            bool *is_type_name)
{
    const struct evaluator evaluator = debugger_evaluator(debugger);
    const struct value value = expression_type(&evaluator, text, is_type_name);
    *out = value.type;
    return succeeded(debugger, &value);
}

bool debugger_evaluate_integer(struct debugger *debugger, const char *text, int64_t *out)
{
    struct value value;
    if (!debugger_evaluate(debugger, text, &value))
        return false;
    const struct evaluator evaluator = debugger_evaluator(debugger);
    value = expression_integer(&evaluator, value);
    *out = (int64_t)value_bits(&value);
    return succeeded(debugger, &value);
}

bool debugger_evaluate_address(struct debugger *debugger, const char *text, uint64_t *out)
{
    int64_t number;
    if (!debugger_evaluate_integer(debugger, text, &number))
        return false;
    *out = truncate_to((uint64_t)number, debugger->program.process.arch->word_size);
    return true;
}

bool assignment_command(struct debugger *debugger, const char *text)
{
    struct value value;
    return debugger_evaluate(debugger, text, &value);
}

bool init_if_undefined_command(struct debugger *debugger, const char *text)
{
    const char *equals = strchr(text, '=');
    if (*text != '$' || !equals)
        return debugger_error(debugger, "Init-if-undefined requires an assignment expression.");
    AUTO_FREE char *name = string_trimmed(text + 1, (size_t)(equals - text - 1));
    const struct evaluator evaluator = debugger_evaluator(debugger);
    return convenience_get(&evaluator, name).type->kind != TYPE_VOID ||
           assignment_command(debugger, text);
}

bool set_language(struct debugger *debugger, const char *value)
{
    static const uint16_t languages[] = {DW_LANG_C, DW_LANG_C_plus_plus, DW_LANG_Rust,
                                         DW_LANG_Mips_Assembler};
    if (strncmp(value, "auto", 4) == 0 || strcmp(value, "local") == 0) {
        debugger->language = 0;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strcmp(value, language_name(languages[i])) == 0) {
            debugger->language = languages[i];
            if (debugger_evaluator(debugger).scope.frame && debugger->frame_language &&
                strcmp(value, language_name(debugger->frame_language)) != 0)
                debugger_print(debugger,
                               "Warning: the current language does not match this frame.");
            return true;
        }
    return debugger_error(debugger,
                          "Undefined item: \"%s\". fastbt has auto, c, c++, rust and asm.", value);
}

void get_language(struct debugger *debugger, struct buffer *out)
{
    buffer_format(out, "%s%s", debugger->language ? "" : "auto; currently ",
                  language_name(debugger_evaluator(debugger).language));
}
