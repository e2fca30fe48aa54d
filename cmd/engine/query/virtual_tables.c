/* An object's virtual tables, as `info vtbl` shows them. */
#include "cmd/engine/expression/operations.h"
#include "cmd/engine/format/address_name.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/virtual_table.h"
#include "core/base/text.h"

enum { MAX_SLOTS = 100000 };

static struct value read_word(const struct evaluator *evaluator, uint64_t address)
{
    return operand(evaluator, value_at(make_word(evaluator, 0, false).type, address));
}

static struct value append_table(const struct evaluator *evaluator, const struct subobject *part,
                                 struct buffer *out)
{
    const struct value table = read_word(evaluator, part->address);
    if (table.error)
        return table;
    if (part->slot_count > MAX_SLOTS)
        return failure(evaluator, "The virtual table passes the limit of %d entries.", MAX_SLOTS);
    const uint64_t start = (uint64_t)value_bits(&table);
    buffer_format(out, "%svtable for '%s' @ 0x%jx (subobject @ 0x%jx):\n", out->size ? "\n" : "",
                  part->class->name ?: "?", (uintmax_t)start, (uintmax_t)part->address);
    for (uint64_t slot = 0; slot < part->slot_count; slot++) {
        const struct value entry = read_word(evaluator, start + slot * table.bytes.size);
        buffer_format(out, "[%ju]: ", (uintmax_t)slot);
        if (entry.error) {
            buffer_format(out, "<error: %s>", entry.error->message);
        } else {
            buffer_address(out, (uint64_t)value_bits(&entry));
            append_address_name(evaluator->scope.context->program, (uint64_t)value_bits(&entry),
                                out);
        }
        buffer_byte(out, '\n');
    }
    return table;
}

static struct value append_tables(const struct evaluator *evaluator, const char *text,
                                  bool is_dynamic, struct buffer *out)
{
    struct frame_context *context = evaluator->scope.context;
    struct value object = without_reference(evaluator, expression_value(evaluator, text));
    if (!object.error && kind_of(object.type) == TYPE_POINTER)
        object = value_dereference(context, object);
    if (is_dynamic)
        value_dynamic(context, object, &object);
    subobject_array parts = {0};
    object = list_subobjects(context, object, &parts);
    if (!object.error && !parts.count)
        buffer_string(out, "This object does not have a virtual function table\n");
    array_each (part, &parts)
        if (!object.error && part->slot_count)
            object = append_table(evaluator, part, out);
    array_deinit(&parts);
    return object;
}

bool value_append_virtual_tables(const struct expression_scope *scope, const char *text,
                                 bool is_dynamic, struct buffer *out, struct error *error)
{
    if (!scope_is_current(scope, error))
        return false;
    AUTO_QUESTION question = {0};
    AUTO_BUFFER tables = {0};
    struct value object;
    until_sound (scope->program) {
        tables.size = 0;
        object = append_tables(question_start(&question, scope), text, is_dynamic, &tables);
    }
    append_printable_lines(buffer_text(&tables), out);
    return question_succeeded(scope->program, object.error, error);
}
