/* Expressions, as commands take them: in the selected frame, and in its language. */
#include <dwarf.h>

#include "cmd/engine/type.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

/* Like gdb, a frame without a language leaves the last one in force. */
static void take_frame_language(struct debugger *debugger, const struct frame_facts *selected)
{
    struct frame_facts frame;
    if (selected->language)
        debugger->frame_language = selected->language;
    for (size_t level = 0; !debugger->frame_language && debugger_frame_at(debugger, level, &frame);
         level++)
        debugger->frame_language = frame.language;
}

void debugger_set_number(struct debugger *debugger, const char *name, int32_t number)
{
    AUTO_VALUE *value = value_of_int(number);
    convenience_set(debugger->kept, name, value);
}

struct expression_scope debugger_scope(struct debugger *debugger)
{
    struct expression_scope scope = {debugger_program(debugger), .kept = debugger->kept};
    struct frame_facts frame;
    if (debugger->program && debugger_frame(debugger, &frame)) {
        scope.frame = frame.id;
        take_frame_language(debugger, &frame);
    }
    /* The engine numbers threads by their places. */
    if (debugger->inferior && debugger->program)
        debugger_set_number(debugger, "_thread",
                            (int32_t)debugger_thread_number(debugger, debugger->thread));
    scope.language = debugger->language ?: debugger->frame_language ?: DW_LANG_C;
    return scope;
}

struct held_value *debugger_evaluate(struct debugger *debugger, const char *text)
{
    if (!*text) {
        debugger_error(debugger, "Argument required (expression to compute).");
        return NULL;
    }
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    struct held_value *value = value_evaluate(&scope, text, &error);
    if (!value)
        debugger_fail(debugger, &error);
    return value;
}

struct held_value *debugger_read(struct debugger *debugger, const char *text)
{
    AUTO_VALUE *unread = debugger_evaluate(debugger, text);
    if (!unread)
        return NULL;
    const struct value_facts facts = value_describe(unread);
    if (type_kind_of(facts.type) == TYPE_UNKNOWN && facts.in_memory) {
        debugger_error(debugger, "'%s' has unknown type; cast it to its declared type", text);
        return NULL;
    }
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    struct held_value *value = value_read(&scope, unread, &error);
    if (!value)
        debugger_fail(debugger, &error);
    return value;
}

bool debugger_evaluate_integer(struct debugger *debugger, const char *text, int64_t *out)
{
    AUTO_VALUE *value = debugger_evaluate(debugger, text);
    if (!value)
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_ERROR error = {0};
    return value_to_integer(&scope, value, out, &error) || debugger_fail(debugger, &error);
}

bool debugger_evaluate_condition(struct debugger *debugger, const char *text, bool *out)
{
    AUTO_VALUE *value = debugger_evaluate(debugger, text);
    if (!value)
        return false;
    const struct expression_scope scope = debugger_scope(debugger);
    const struct value_facts facts = value_describe(value);
    AUTO_ERROR error = {0};
    int64_t number = 0;
    if (facts.kind == TYPE_STRUCTURE && facts.is_known) {
        for (size_t i = 0; i < facts.bytes.size; i++)
            number |= facts.bytes.data[i];
    } else if (facts.kind != TYPE_VOID && !value_to_integer(&scope, value, &number, &error)) {
        return debugger_fail(debugger, &error);
    }
    *out = number != 0;
    return true;
}

bool debugger_evaluate_address(struct debugger *debugger, const char *text, uint64_t *out)
{
    int64_t number;
    if (!debugger_evaluate_integer(debugger, text, &number))
        return false;
    *out = truncate_to((uint64_t)number, debugger_word_size(debugger));
    return true;
}

bool assignment_command(struct debugger *debugger, const char *text)
{
    AUTO_VALUE *value = debugger_evaluate(debugger, text);
    return value != NULL;
}

bool init_if_undefined_command(struct debugger *debugger, const char *text)
{
    const char *equals = strchr(text, '=');
    if (*text != '$' || !equals)
        return debugger_error(debugger, "Init-if-undefined requires an assignment expression.");
    AUTO_FREE char *name = string_trimmed(text + 1, (size_t)(equals - text - 1));
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_VALUE *value = convenience_read(&scope, name, NULL);
    return !value || value_describe(value).kind != TYPE_VOID || assignment_command(debugger, text);
}

const char *language_name(uint16_t language)
{
    switch (language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
        return "c";
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
        return "c++";
    case DW_LANG_Rust:
        return "rust";
    case DW_LANG_Go:
        return "go";
    case DW_LANG_Mips_Assembler:
        return "asm";
    default:
        return "unknown";
    }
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
            if (debugger_scope(debugger).frame.epoch && debugger->frame_language &&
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
                  language_name(debugger_scope(debugger).language));
}
