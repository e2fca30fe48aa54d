/* Instructions as text. */
#include "cmd/engine/query/arm_instructions.h"
#include "cmd/engine/query/functions.h"
#include "cmd/engine/query/question.h"
#include "core/base/text.h"

struct decoding {
    struct program *program;
    const struct instruction_options *options;
    struct disassembler disassembler;
};

static void append_name(void *context, uint64_t address, struct buffer *out)
{
    const struct decoding *decoding = context;
    AUTO_BUFFER name = {0};
    append_label(decoding->program, address, decoding->options->labels, &name);
    append_printable(buffer_span(&name), out);
}

static bool start_decoding(struct decoding *decoding, struct program *program,
                           const struct instruction_options *options, struct error *error)
{
    struct disassembler *kept = &program->disassemblers[options->is_intel];
    if (!kept->arch) {
        struct disassembler fresh = {program->process.arch, .is_intel = options->is_intel};
        if (!disassembler_open(&fresh, error))
            return false;
        *kept = fresh;
    }
    *decoding = (struct decoding){program, options, *kept};
    decoding->disassembler.append_name = append_name;
    decoding->disassembler.context = decoding;
    return !options->frame.epoch || frame_is_current(program, options->frame, error);
}

bool code_can_disassemble(struct program *program, const struct instruction_options *options,
                          struct error *error)
{
    struct decoding decoding;
    return start_decoding(&decoding, program, options, error);
}

static struct span read_code(struct program *program, uint64_t address,
                             uint8_t bytes[LONGEST_INSTRUCTION])
{
    size_t size = LONGEST_INSTRUCTION;
    while (size && process_read(&program->process, address, bytes, size) != READ_OK)
        size--;
    return (struct span){bytes, size};
}

/* Instructions of one length are shown as a word, and others as bytes. */
static void append_bytes(const struct arch *arch, struct span code, struct buffer *out)
{
    enum { COLUMN = 19 };
    const size_t start = out->size;
    for (size_t i = 0; arch == arch->thumb && i < 2; i++)
        if (2 * i < code.size)
            buffer_format(out, "%s%04jx", i ? " " : "", span_element(code, i, 2));
        else
            buffer_string(out, "    ");
    if (arch->instruction_size)
        buffer_format(out, "%08jx", span_element(code, 0, arch->instruction_size));
    for (size_t i = 0; i < code.size && !arch->instruction_size && !arch->thumb; i++)
        buffer_format(out, "%s%02x", i ? " " : "", code.data[i]);
    while (!arch->instruction_size && !arch->thumb && out->size - start < COLUMN)
        buffer_byte(out, ' ');
    buffer_byte(out, '\t');
}

/* On ARM, this leaves in `here` the instruction set that it found. */
static size_t decode(const struct decoding *decoding, struct disassembler *here, struct span code,
                     uint64_t address, struct buffer *out)
{
    *here = decoding->disassembler;
    if (!here->arch->thumb)
        return disassemble(here, code, address, out);
    struct frame frame;
    const struct frame_id id = decoding->options->frame;
    const bool guesses_thumb =
        id.epoch && frame_of_id(decoding->program, id, &frame) && frame.machine->is_thumb;
    return arm_append_instruction(&decoding->program->process, guesses_thumb, here, code, address,
                                  out);
}

size_t code_append_instruction(struct program *program, const struct instruction_options *options,
                               uint64_t address, struct buffer *out, struct error *error)
{
    struct decoding decoding;
    if (!start_decoding(&decoding, program, options, error))
        return 0;
    uint8_t bytes[LONGEST_INSTRUCTION];
    const struct span code =
        read_code(program, without_thumb_bit(program->process.arch, address), bytes);
    AUTO_BUFFER text = {0};
    struct disassembler here;
    size_t length;
    until_sound (program) {
        text.size = 0;
        length = decode(&decoding, &here, code, address, &text);
    }
    if (!question_succeeded(program, NULL, error))
        return 0;
    if (!length && code.size < LONGEST_INSTRUCTION) {
        error_fault(error, address + code.size);
        return 0;
    }
    if (options->shows_bytes)
        append_bytes(here.arch, span_slice(code, 0, length ?: 1), out);
    buffer_string(out, length ? buffer_text(&text) : "(bad)");
    return length ?: 1;
}

/* The start of the function's part with the byte before `end`. Padding belongs to the one before.
 */
static uint64_t start_before(struct program *program, uint64_t end)
{
    enum { LONGEST_PADDING = 64 };
    uint64_t start = 0;
    for (uint64_t at = end - 1; !start && end - at <= LONGEST_PADDING; at--) {
        range_array ranges = {0};
        function_ranges(program, at, &ranges);
        array_each (range, &ranges)
            if (range_holds(*range, at))
                start = range->start;
        array_deinit(&ranges);
    }
    return start;
}

/* Returns how many of the steps could not be taken. */
static uint64_t step_back(const struct decoding *decoding, uint64_t count, uint64_t *address)
{
    struct program *program = decoding->program;
    for (uint64_t start;
         count && !program_is_cancelled(program) && (start = start_before(program, *address));) {
        u64_array starts = {0};
        for (uint64_t at = start; at < *address && !program_is_cancelled(program);) {
            uint8_t bytes[LONGEST_INSTRUCTION];
            AUTO_BUFFER text = {0};
            struct disassembler here;
            array_push(&starts, at);
            at += decode(decoding, &here, read_code(program, at, bytes), at, &text) ?: 1;
        }
        const uint64_t steps = MIN(count, starts.count);
        if (steps)
            *address = starts.items[starts.count - steps];
        count -= steps;
        array_deinit(&starts);
    }
    return count;
}

bool code_step_back(struct program *program, const struct instruction_options *options,
                    uint64_t count, uint64_t *address, struct error *error)
{
    const struct arch *arch = program->process.arch;
    if (arch->instruction_size && !arch->thumb) {
        *address -= count * arch->instruction_size;
        return true;
    }
    struct decoding decoding;
    if (!start_decoding(&decoding, program, options, error))
        return false;
    const uint64_t from = *address;
    uint64_t left;
    until_sound (program) {
        *address = from;
        left = step_back(&decoding, count, address);
    }
    return question_succeeded(program, NULL, error) &&
           (!left || error_format(error, ERROR_NOT_FOUND,
                                  "No function ends at 0x%jx, so the instructions before it "
                                  "cannot be told apart.",
                                  *address));
}
