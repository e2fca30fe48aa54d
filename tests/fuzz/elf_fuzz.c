/* An ELF file: sections, symbols, PLTs, CFI and instructions. */
#include "core/arch/code.h"
#include "core/elf/demangle.h"
#include "core/elf/linker.h"
#include "dwarf/cfi/lsda.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_VISITED = 40 };

static void read_symbols(struct binary *binary)
{
    const struct arch *arch = arch_find(binary->elf->header.machine, binary->elf->header.word_size);
    struct symbols *symbols = binary_symbols(binary);
    for (uint32_t i = 0; i < MIN(symbols->tables[0].count, MOST_VISITED); i++) {
        const struct symbol symbol =
            symbol_table_get(&symbols->tables[0], symbols->tables[0].count - 1 - i);
        const struct span code =
            span_slice(elf_bytes_at(binary->elf, symbol.address), 0, symbol.size);
        struct symbol found;
        struct prologue prologue;
        AUTO_BUFFER name = {0};
        append_symbol_name(symbol.name, &name);
        symbols_at(symbols, symbol.address, &found);
        symbols_named(symbols, *symbol.name ? symbol.name : "main", &found);
        symbol_find_exported(&binary->exported, symbol.name, &found);
        if (arch)
            code_read_prologue(arch, code, code.size, &prologue);
    }
}

static void read_cfi(struct binary *binary)
{
    struct cfi cfi;
    struct cfi_row row;
    struct symbol stub;
    cfi_init(&cfi, binary);
    cfi_list_fdes(&cfi);
    for (size_t i = 0; i < MIN(cfi.eh_frame.fdes.count, MOST_VISITED); i++) {
        cfi_row_at(&cfi, cfi.eh_frame.fdes.items[i].range.end - 1, &row);
        lsda_forbids_exception(&cfi, cfi.eh_frame.fdes.items[i].range.end - 1);
        binary_plt_stub(binary, cfi.eh_frame.fdes.items[i].range.end - 1, &stub);
    }
    cfi_deinit(&cfi);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct session *session = fuzz_start_session(NULL);
    struct binary *binary = fuzz_binary(session, (struct span){data, size});
    if (binary) {
        array_each (section, &binary->elf->sections)
            section_all(section);
        binary_linker(binary);
        read_symbols(binary);
        read_cfi(binary);
    }
    session_release(session);
    return 0;
}
