#include "core/base/unread_formats.h"

#include <elf.h>

#define MAGIC(bytes) .magic = (bytes), .magic_size = sizeof(bytes) - 1
#define UNPACK "unpack it"
#define READ "read it"

struct unread_format {
    const char *name; /* with its article */
    const char *verb, *command;
    const char *magic;
    size_t magic_size, offset;
};

enum { TAR };

/* The first row that matches is taken. */
static const struct unread_format formats[] = {
    [TAR] = {"a tar archive", UNPACK, "tar -xf FILE", MAGIC("ustar"), .offset = 257},
    {"a zip archive", UNPACK, "unzip FILE", MAGIC("PK\x03\x04")},
    {"a 7z archive", UNPACK, "7z x FILE", MAGIC("7z\xbc\xaf\x27\x1c")},
    {"a rar archive", UNPACK, "unrar x FILE", MAGIC("Rar!\x1a\x07")},
    {"a cpio archive", UNPACK, "cpio -id <FILE", MAGIC("07070")},
    {"a cpio archive", UNPACK, "cpio -id <FILE", MAGIC("\xc7\x71")},
    {"a Debian package", UNPACK, "dpkg-deb -x FILE DIR", MAGIC("!<arch>\ndebian-binary")},
    {"an ar archive", UNPACK, "ar x FILE", MAGIC("!<arch>\n")},
    {"an RPM package", UNPACK, "rpm2cpio FILE | cpio -id", MAGIC("\xed\xab\xee\xdb")},
    {"an lzip file", UNPACK, "lzip -d FILE", MAGIC("LZIP")},
    {"an lzop file", UNPACK, "lzop -d FILE", MAGIC("\x89LZO")},
    {"a .Z file", UNPACK, "uncompress FILE", MAGIC("\x1f\x9d")},

    {"a minidump", READ, "lldb --core FILE", MAGIC("MDMP")},
    {"a kernel's dump", READ, "crash VMLINUX FILE", MAGIC("KDUMP   ")},
    {"a kernel's dump", READ, "crash VMLINUX FILE", MAGIC("DISKDUMP")},
    {"a kernel's dump in flattened form", READ, "crash VMLINUX FILE", MAGIC("makedumpfile\0")},
    {"a dump of Windows' kernel", READ, "windbg -z FILE", MAGIC("PAGEDU")},
    {"perf's data", READ, "perf report -i FILE", MAGIC("PERFILE2")},
    {"perf's data", READ, "perf report -i FILE", MAGIC("2ELIFREP")},
    {"a JVM's heap dump", READ, "visualvm --openfile FILE", MAGIC("JAVA PROFILE 1.0.")},
    {"a JVM's flight recording", READ, "jfr print FILE", MAGIC("FLR\0")},
    {"a file of systemd's journal", READ, "journalctl --all --file FILE | fastbt symbolize",
     MAGIC("LPKSHHRH")},
    {"text in UTF-16", "convert it", "iconv -f UTF-16 -t UTF-8 FILE", MAGIC("\xff\xfe")},
    {"text in UTF-16", "convert it", "iconv -f UTF-16 -t UTF-8 FILE", MAGIC("\xfe\xff")},

    {"a Mach-O program or core", READ, "lldb [--core] FILE", MAGIC("\xcf\xfa\xed\xfe")},
    {"a Mach-O program or core", READ, "lldb [--core] FILE", MAGIC("\xce\xfa\xed\xfe")},
    /* A Java class starts alike, but has its version where this has a count of 2. */
    {"a universal Mach-O file", READ, "lldb FILE", MAGIC("\xca\xfe\xba\xbe\0\0\0\x02")},
    {"a Windows program (PE)", READ, "lldb FILE", MAGIC("MZ")},
    {"a Windows program's symbols (PDB)", READ, "llvm-pdbutil dump --summary FILE",
     MAGIC("Microsoft C/C++ MSF 7.00")},
    {"a WebAssembly module", READ, "llvm-objdump -d FILE", MAGIC("\0asm")},
};

bool head_is_text(struct span head)
{
    for (size_t i = 0; i < MIN(head.size, FORMAT_HEAD_SIZE); i++)
        if (!head.data[i] ||
            (head.data[i] < ' ' && !strchr("\a\b\t\n\v\f\r\x1b\x1e", head.data[i])))
            return false;
    return head.size > 0;
}

static const struct unread_format *unread_format_of(struct span head)
{
    /* A log's first line may begin like a magic number: 070701 is also a date. */
    if (span_starts_with(head, ELFMAG) || head_is_text(head))
        return NULL;
    for (const struct unread_format *format = formats; format < formats + COUNT_OF(formats);
         format++)
        if (span_equal(span_slice(head, format->offset, format->magic_size),
                       (struct span){(const uint8_t *)format->magic, format->magic_size}))
            return format;
    return NULL;
}

bool unread_format_check(struct span head, const char *compressor, struct error *error)
{
    const struct unread_format *format = unread_format_of(head);
    if (!format)
        return true;
    if (!compressor)
        return error_format(error, ERROR_FORMAT, "%s; %s with '%s'", format->name, format->verb,
                            format->command);
    if (format == &formats[TAR])
        return error_format(error, ERROR_FORMAT, "%s inside %s; %s with '%s -dc <FILE | tar -xf -'",
                            format->name, compressor, format->verb, compressor);
    return error_format(error, ERROR_FORMAT, "%s inside %s; %s with '%s -dc <PACKED >FILE; %s'",
                        format->name, compressor, format->verb, compressor, format->command);
}
