#include "core/dump/container.h"

#include <elf.h>

#include "core/dump/codec.h"

enum { TAR };

static const struct container {
    size_t offset;
    const char *magic, *name, *command;
} containers[] = {
    [TAR] = {257, "ustar", "a tar archive", "tar -xf FILE"},
    {0, "PK\x03\x04", "a zip archive", "unzip FILE"},
    {0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "7z x FILE"},
    {0, "Rar!\x1a\x07", "a rar archive", "unrar x FILE"},
    {0, "07070", "a cpio archive", "cpio -id <FILE"},
    {0, "\xc7\x71", "a cpio archive", "cpio -id <FILE"},
    {0, "LZIP", "an lzip file", "lzip -d FILE"},
    {0, "\x89LZO", "an lzop file", "lzop -d FILE"},
    {0, "\x1f\x9d", "a .Z file", "uncompress FILE"},
};

static const struct container *container_of(struct span head)
{
    for (size_t i = 0; i < sizeof containers / sizeof *containers; i++)
        if (span_starts_with(span_slice(head, containers[i].offset, UINT64_MAX),
                             containers[i].magic))
            return &containers[i];
    return NULL;
}

bool container_check(struct span head, const struct decoder *decoder, struct error *error)
{
    if (decoder && decoder->refusal.code)
        return error_copy(error, &decoder->refusal);
    if (span_starts_with(head, ELFMAG))
        return true;
    const struct container *container = container_of(head);
    const char *outer = decoder ? decoder->codec->name : NULL;
    const char *inner = is_apport_report(head) ? "an apport report" : codec_for(head)->name;
    if (container == &containers[TAR] && outer)
        return error_format(error, ERROR_FORMAT,
                            "%s inside %s; unpack it with '%s -dc <FILE | tar -xf -'",
                            container->name, outer, outer);
    if (container && outer)
        return error_format(error, ERROR_FORMAT,
                            "%s inside %s; unpack it with '%s -dc <PACKED >FILE; %s'",
                            container->name, outer, outer, container->command);
    if (container)
        return error_format(error, ERROR_FORMAT, "%s; unpack it with '%s'", container->name,
                            container->command);
    if (inner && outer)
        return error_format(error, ERROR_FORMAT,
                            "%s inside %s; read it with '%s -dc <FILE | fastbt -'", inner, outer,
                            outer);
    if (outer && span_starts_with(head, "{"))
        return error_format(error, ERROR_FORMAT,
                            "JSON inside %s; read reports with '%s -dc <FILE | fastbt triage -'",
                            outer, outer);
    return true;
}
