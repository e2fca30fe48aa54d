#include "core/dump/container.h"

#include <elf.h>

#include "core/dump/codec.h"
#include "core/elf/elf.h"

bool container_check(struct span head, const struct decoder *decoder, struct error *error)
{
    if (decoder && decoder->refusal.code)
        return error_copy(error, &decoder->refusal);
    if (span_starts_with(head, ELFMAG))
        return true;
    const char *outer = decoder ? decoder->codec->name : NULL;
    if (!unread_format_check(head, outer, error))
        return false;
    const char *inner = is_apport_report(head) ? "an apport report" : codec_for(head)->name;
    if (inner && outer)
        return error_format(error, ERROR_FORMAT,
                            "%s inside %s; read it with '%s -dc <FILE | fastbt -'", inner, outer,
                            outer);
    if (outer && span_starts_with(head, "{"))
        return error_format(error, ERROR_FORMAT,
                            "JSON inside %s; read reports with '%s -dc <FILE | fastbt triage -'",
                            outer, outer);
    if (!head_is_text(head))
        return true;
    if (outer)
        return error_format(error, ERROR_FORMAT,
                            "not a core dump, but text inside %s; read a log with '%s -dc <FILE | "
                            "fastbt symbolize'",
                            outer, outer);
    return error_set(error, ERROR_FORMAT,
                     "not a core dump, but text; read a log with 'fastbt symbolize FILE'");
}

bool container_check_text(struct span head, struct error *error)
{
    struct elf_header header;
    if (elf_parse_header(head, &header, NULL))
        return error_set(error, ERROR_FORMAT,
                         header.type == ET_CORE
                             ? "a core dump, not a log; read it with 'fastbt FILE'"
                             : "a program, not a log; name it with --exe FILE");
    if (is_apport_report(head))
        return error_set(error, ERROR_FORMAT,
                         "an apport report, not a log; read it with 'fastbt FILE'");
    const char *compressor = head_is_text(head) ? NULL : codec_for(head)->name;
    if (compressor)
        return error_format(error, ERROR_FORMAT,
                            "compressed with %s; read a log with '%s -dc <FILE | fastbt symbolize',"
                            " and a core with 'fastbt FILE'",
                            compressor, compressor);
    return unread_format_check(head, NULL, error);
}
