/* Types as text. */
#include "cmd/engine/format/type_body.h"
#include "cmd/engine/query/question.h"
#include "core/base/text.h"

bool type_append_name(struct program *program, const struct type *type,
                      const struct type_options *options, struct buffer *out, struct error *error)
{
    AUTO_BUFFER name = {0};
    until_sound (program) {
        name.size = 0;
        append_shown_type_name(type, *options, &name);
    }
    append_printable(buffer_span(&name), out);
    return question_succeeded(program, NULL, error);
}

bool type_append_body(struct program *program, const struct type *type,
                      const struct type_options *options, struct buffer *out, struct error *error)
{
    const size_t start = out->size;
    bool is_whole;
    until_sound (program) {
        out->size = start;
        is_whole = append_type_body(program, options, type, out);
    }
    return question_succeeded(program, NULL, error) &&
           (is_whole || error_format(error, ERROR_LIMIT, "The type was cut short at %d MiB.",
                                     MAX_BODY_TEXT >> 20));
}
