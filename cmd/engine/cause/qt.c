/* The message of qFatal. Qt composes it in a QString that it has no more use for, so only a spent
 * word of the stack may lead there. A text counts if it is still allocated and fits the format. */
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <uchar.h>

#include "cmd/engine/cause/message.h"

enum { LONGEST_TEXT = 4096, LARGEST_FRAME = 4096 };

/* A shell pattern for what the format can give. False if it has no words of its own. */
static bool pattern_of(const char *format, struct buffer *out)
{
    bool has_words = false;
    for (const char *at = format; *at; at++) {
        if (*at == '%') {
            at += 1 + strspn(at + 1, "-+ #0123456789.*hlLzjt");
            if (!*at)
                return false;
            buffer_byte(out, '*');
        } else {
            has_words |= isalpha((unsigned char)*at) != 0;
            buffer_format(out, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
        }
    }
    return has_words;
}

static bool read_utf16(struct process *process, uint64_t address, struct buffer *out)
{
    mbstate_t state = {0};
    for (uint64_t unit; out->size < LONGEST_TEXT && process_read_uint(process, address, 2, &unit);
         address += 2) {
        char bytes[MB_LEN_MAX];
        const size_t size = c16rtomb(bytes, (char16_t)unit, &state);
        if (!unit || size == (size_t)-1)
            return !unit;
        buffer_append(out, (struct span){(const uint8_t *)bytes, size});
    }
    return false;
}

/* A QArrayData begins with its count of references. In Qt 5 its third word is the offset of the
 * text, and in Qt 6 the text is there (qarraydata.h, for 64 bits). */
static bool read_string_data(const struct crash_facts *facts, uint64_t data, struct buffer *out)
{
    enum { QT5_HEADER = 24, QT6_HEADER = 16 };
    uint64_t references;
    return process_read_uint(facts->process, data, 4, &references) && references == 1 &&
           read_utf16(facts->process,
                      data + (word_at(facts, data, 2) == QT5_HEADER ? QT5_HEADER : QT6_HEADER),
                      out);
}

bool quote_qt_message(const struct crash_facts *facts, const struct frame *logger,
                      const char *format, struct finding *out)
{
    const struct arch *arch = facts->process->arch;
    const struct frame *caller = physical_caller(facts, logger);
    AUTO_BUFFER pattern = {0};
    AUTO_BUFFER found = {0};
    if (!caller || facts->is_stored || arch->word_size != 8 ||
        fnmatch("QMessageLogger::fatal*", logger->location->function ?: "", 0) != 0 ||
        !pattern_of(format, &pattern))
        return false;
    const uint64_t start = logger->machine->registers[arch->sp];
    const uint64_t size = MIN(caller->machine->registers[arch->sp] - start, LARGEST_FRAME);
    for (uint64_t offset = 0; offset < size; offset += arch->word_size) {
        AUTO_BUFFER text = {0};
        if (!read_string_data(facts, word_at(facts, start + offset, 0), &text) ||
            fnmatch(buffer_text(&pattern), buffer_text(&text), 0) != 0)
            continue;
        if (found.size && strcmp(buffer_text(&found), buffer_text(&text)) != 0)
            return false;
        found.size = 0;
        buffer_append(&found, buffer_span(&text));
    }
    return found.size && quote(out, PART_TEXT, buffer_span(&found), format);
}
