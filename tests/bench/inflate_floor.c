/* inflate_floor FILE BYTES: inflates the first BYTES of FILE's zlib-compressed .debug_info with
 * ISA-L, and throws them away. No reader of those bytes can be faster. */
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <isa-l/igzip_lib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Both buffers stay in the processor's cache. */
enum { BUFFER_SIZE = 256 * 1024, ZLIB_HEADER_SIZE = 2 };

/* Returns the file offset of the section's raw deflate stream, which has no checksum to compute. */
static off_t find_stream(int file)
{
    size_t names;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        errx(EXIT_FAILURE, "%s", elf_errmsg(-1));

    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        GElf_Chdr compression;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

        if (name && strcmp(name, ".debug_info") == 0 && gelf_getchdr(section, &compression) &&
            compression.ch_type == ELFCOMPRESS_ZLIB) {
            elf_end(elf);
            return (off_t)(header.sh_offset + sizeof(Elf64_Chdr) + ZLIB_HEADER_SIZE);
        }
    }
    errx(EXIT_FAILURE, "no zlib-compressed .debug_info");
}

static void inflate_prefix(int file, off_t offset, uint64_t wanted)
{
    static uint8_t input[BUFFER_SIZE], output[BUFFER_SIZE];
    static struct inflate_state state;

    isal_inflate_init(&state);
    for (uint64_t done = 0; done < wanted; done += sizeof output - state.avail_out) {
        if (state.avail_in == 0) {
            ssize_t size = pread(file, input, sizeof input, offset);
            if (size <= 0)
                errx(EXIT_FAILURE, "cannot read the section");
            offset += size;
            state.next_in = input;
            state.avail_in = (uint32_t)size;
        }
        state.next_out = output;
        state.avail_out = sizeof output;
        if (state.block_state == ISAL_BLOCK_FINISH || isal_inflate(&state) != ISAL_DECOMP_OK)
            errx(EXIT_FAILURE, "the section is damaged, or shorter than that");
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(EXIT_FAILURE, "usage: inflate_floor FILE BYTES");

    int file = open(argv[1], O_RDONLY);
    if (file < 0)
        err(EXIT_FAILURE, "%s", argv[1]);
    inflate_prefix(file, find_stream(file), strtoull(argv[2], NULL, 10));
    close(file);
    return EXIT_SUCCESS;
}
