#include "cmd/cli/llvm/answers.h"

#include <inttypes.h>

#include "cmd/print/json.h"
#include "core/base/text.h"

static const char *path_of(const struct answer_writer *writer, struct source_file file)
{
    if (!file.full || writer->paths == PATHS_FULL)
        return file.full;
    return writer->paths == PATHS_BASE ? path_basename(file.full) : file.shown;
}

static const char *readable(struct answer_writer *writer, const char *name)
{
    return name && writer->demangles ? llvm_demangle(&writer->names, name) : name;
}

static const char *function_of(struct answer_writer *writer, const struct code_frame *frame)
{
    if (writer->functions == FUNCTIONS_LINKAGE)
        return readable(writer, frame->function);
    return writer->functions == FUNCTIONS_SHORT ? frame->plain_name : NULL;
}

/* JSON */

static json_t *json_text(const char *text)
{
    return json_printable(text ?: "");
}

static json_t *json_hex(bool is_known, uint64_t number)
{
    return is_known ? json_sprintf("0x%" PRIx64, number) : json_string("");
}

/* Takes over `value`. */
static void write_json(struct answer_writer *writer, const struct request *request, const char *key,
                       json_t *value)
{
    json_t *answer = json_pack("{s:o, s:o}", "ModuleName", json_text(request->path), key, value);
    if (request->symbol)
        json_object_set_new(answer, "SymName", json_text(request->symbol));
    else
        json_object_set_new(answer, "Address", json_hex(true, request->address));
    AUTO_FREE char *text =
        json_dumps(answer, JSON_SORT_KEYS | (writer->is_pretty ? JSON_INDENT(2) : JSON_COMPACT));
    if (!text)
        memory_failed();
    json_decref(answer);
    buffer_string(&writer->out, text);
    buffer_byte(&writer->out, '\n');
}

void write_json_problem(struct answer_writer *writer, const struct request *request)
{
    write_json(writer, request, "Error",
               json_pack("{s:o}", "Message", json_text(request->problem)));
}

static json_t *json_frames(struct answer_writer *writer, const code_frame_array *frames)
{
    json_t *array = json_array();
    array_each (frame, frames)
        json_array_append_new(
            array, json_pack("{s:o, s:o, s:I, s:I, s:I, s:o, s:o, s:I}", "FunctionName",
                             json_text(function_of(writer, frame)), "FileName",
                             json_text(path_of(writer, frame->file)), "Line",
                             (json_int_t)frame->line, "Column", (json_int_t)frame->column,
                             "Discriminator", (json_int_t)frame->discriminator, "StartAddress",
                             json_hex(frame->start_address, frame->start_address), "StartFileName",
                             json_text(path_of(writer, frame->start_file)), "StartLine",
                             (json_int_t)frame->start_line));
    return array;
}

static json_t *json_local(const struct local *local)
{
    json_t *object = json_pack(
        "{s:o, s:o, s:o, s:I, s:o, s:o}", "FunctionName", json_text(local->function), "Name",
        json_text(local->name), "DeclFile", json_text(local->declared.file.full), "DeclLine",
        (json_int_t)local->declared.line, "Size", json_hex(local->has_size, local->size),
        "TagOffset", json_hex(local->has_tag_offset, local->tag_offset));
    if (local->has_offset)
        json_object_set_new(object, "FrameOffset", json_integer(local->offset));
    return object;
}

/* Text */

static void write_text(struct answer_writer *writer, const char *text, const char *ending)
{
    append_printable(span_of_string(text && *text ? text : "??"), &writer->out);
    buffer_string(&writer->out, ending);
}

static void begin_answer(struct answer_writer *writer, const struct request *request)
{
    if (!writer->has_addresses || request->symbol)
        return;
    buffer_address(&writer->out, request->address);
    buffer_string(&writer->out, writer->is_pretty ? ": " : "\n");
}

static void end_answer(struct answer_writer *writer)
{
    if (writer->style == STYLE_LLVM)
        buffer_byte(&writer->out, '\n');
}

static void write_verbose_place(struct answer_writer *writer, const struct code_frame *frame)
{
    struct buffer *out = &writer->out;
    buffer_string(out, "  Filename: ");
    write_text(writer, path_of(writer, frame->file), "\n");
    if (frame->start_line) {
        buffer_string(out, "  Function start filename: ");
        write_text(writer, path_of(writer, frame->start_file), "\n");
        buffer_format(out, "  Function start line: %" PRIu32 "\n", frame->start_line);
    }
    if (frame->start_address)
        buffer_format(out, "  Function start address: 0x%" PRIx64 "\n", frame->start_address);
    buffer_format(out, "  Line: %" PRIu32 "\n  Column: %" PRIu32 "\n", frame->line, frame->column);
    if (frame->discriminator)
        buffer_format(out, "  Discriminator: %" PRIu32 "\n", frame->discriminator);
}

static void write_frame(struct answer_writer *writer, const struct code_frame *frame,
                        bool is_caller)
{
    struct buffer *out = &writer->out;
    if (writer->functions != FUNCTIONS_NONE) {
        if (is_caller && writer->is_pretty)
            buffer_string(out, " (inlined by) ");
        write_text(writer, function_of(writer, frame), writer->is_pretty ? " at " : "\n");
    }
    if (writer->is_verbose) {
        write_verbose_place(writer, frame);
        return;
    }
    write_text(writer, path_of(writer, frame->file), ":");
    buffer_decimal(out, frame->line);
    if (writer->style == STYLE_LLVM) {
        buffer_byte(out, ':');
        buffer_decimal(out, frame->column);
    } else if (frame->discriminator) {
        buffer_format(out, " (discriminator %" PRIu32 ")", frame->discriminator);
    }
    buffer_byte(out, '\n');
}

void write_code(struct answer_writer *writer, const struct request *request,
                const code_frame_array *frames)
{
    if (writer->style == STYLE_JSON) {
        write_json(writer, request, request->symbol ? "Loc" : "Symbol",
                   json_frames(writer, frames));
        return;
    }
    begin_answer(writer, request);
    if (!frames->count)
        write_frame(writer, &(struct code_frame){0}, false);
    array_each (frame, frames)
        write_frame(writer, frame, frame != frames->items);
    end_answer(writer);
}

void write_data(struct answer_writer *writer, const struct request *request,
                const struct data_answer *data)
{
    const char *name = readable(writer, data->name);
    if (writer->style == STYLE_JSON) {
        write_json(writer, request, "Data",
                   json_pack("{s:o, s:o, s:o}", "Name", json_text(name), "Start",
                             json_hex(true, data->start), "Size", json_hex(true, data->size)));
        return;
    }
    begin_answer(writer, request);
    write_text(writer, name, "\n");
    buffer_format(&writer->out, "%" PRIu64 " %" PRIu64 "\n", data->start, data->size);
    write_text(writer, data->declared.file.full, ":");
    if (data->declared.file.full)
        buffer_format(&writer->out, "%" PRIu32 "\n", data->declared.line);
    else
        buffer_string(&writer->out, "?\n");
    end_answer(writer);
}

static void write_number(struct buffer *out, bool is_known, uint64_t number, char ending)
{
    if (is_known)
        buffer_format(out, "%" PRId64 "%c", (int64_t)number, ending);
    else
        buffer_format(out, "??%c", ending);
}

void write_locals(struct answer_writer *writer, const struct request *request,
                  const local_array *locals)
{
    if (writer->style == STYLE_JSON) {
        json_t *array = json_array();
        array_each (local, locals)
            json_array_append_new(array, json_local(local));
        write_json(writer, request, "Frame", array);
        return;
    }
    struct buffer *out = &writer->out;
    begin_answer(writer, request);
    if (!locals->count)
        write_text(writer, NULL, "\n");
    array_each (local, locals) {
        write_text(writer, local->function, "\n");
        write_text(writer, local->name, "\n");
        write_text(writer, local->declared.file.full, ":");
        write_number(out, true, local->declared.line, '\n');
        write_number(out, local->has_offset, (uint64_t)local->offset, ' ');
        write_number(out, local->has_size, local->size, ' ');
        write_number(out, local->has_tag_offset, local->tag_offset, '\n');
    }
    end_answer(writer);
}
