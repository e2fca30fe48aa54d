#include "core/arch/code.h"
#include "core/arch/respell.h"
#include "core/base/library.h"

#define CAPSTONE_FUNCTIONS(each)                                                                   \
    each(cs_open) each(cs_close) each(cs_option) each(cs_disasm) each(cs_free) each(cs_insn_name)

struct capstone {
    CAPSTONE_FUNCTIONS(LIBRARY_MEMBER)
};

static const struct capstone *load_capstone(void)
{
    static const char *const names[] = {CAPSTONE_FUNCTIONS(LIBRARY_NAME) NULL};
    static struct library library = {SONAME_capstone, .names = names};
    return library_functions(&library);
}

bool disassembler_open(struct disassembler *disassembler, struct error *error)
{
    const struct capstone *capstone = load_capstone();
    const bool is_x86 = calls_push_return_address(disassembler->arch);
    const cs_mode mode = !is_x86                              ? CS_MODE_LITTLE_ENDIAN
                         : disassembler->arch->word_size == 8 ? CS_MODE_64
                                                              : CS_MODE_32;
    if (!capstone)
        return error_set(error, ERROR_NOT_FOUND,
                         "Disassembly needs " SONAME_capstone ", which is not installed.");
    if (capstone->cs_open(is_x86                      ? CS_ARCH_X86
                          : disassembler->arch->thumb ? CS_ARCH_ARM
                                                      : CS_ARCH_AARCH64,
                          mode, &disassembler->handle))
        return error_set(error, ERROR_UNSUPPORTED,
                         SONAME_capstone " was built without this architecture.");
    disassembler->capstone = capstone;
    capstone->cs_option(disassembler->handle, CS_OPT_DETAIL, CS_OPT_ON);
    if (is_x86 && !disassembler->is_intel)
        capstone->cs_option(disassembler->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    return true;
}

void disassembler_close(struct disassembler *disassembler)
{
    if (disassembler->capstone)
        disassembler->capstone->cs_close(&disassembler->handle);
    disassembler->capstone = NULL;
}

/* Capstone knows of an IT block only if it decodes the block from its start. */
static size_t disassemble_arm(const struct disassembler *disassembler, struct span code,
                              uint64_t address, struct buffer *out)
{
    const struct capstone *capstone = disassembler->capstone;
    const struct arch *arch = disassembler->arch;
    const size_t length = arch->run_instruction(code, &(struct prologue){0}).length;
    if (!length)
        return 0;
    AUTO_BUFFER block = {0};
    buffer_append(&block, disassembler->condition);
    buffer_append(&block, span_slice(code, 0, length));
    /* Whatever is left of the block must not reach the next instruction that is asked for. */
    for (int i = 0; arch == arch->thumb && i < 4; i++)
        buffer_uint(&block, 0xbf00, 2); /* NOP */
    cs_insn *all;
    capstone->cs_option(disassembler->handle, CS_OPT_MODE,
                        arch == arch->thumb ? CS_MODE_THUMB : CS_MODE_ARM);
    const size_t count =
        capstone->cs_disasm(disassembler->handle, buffer_span(&block).data, block.size,
                            address - disassembler->condition.size, 0, &all);
    size_t i = 0;
    while (i < count && all[i].address != address)
        i++;
    if (i < count && all[i].size == length)
        arm_respell(disassembler, &all[i], out);
    else
        buffer_string(out, "(unknown)");
    if (count)
        capstone->cs_free(all, count);
    return length;
}

size_t disassemble(const struct disassembler *disassembler, struct span code, uint64_t address,
                   struct buffer *out)
{
    const struct capstone *capstone = disassembler->capstone;
    const struct arch *arch = disassembler->arch;
    if (arch->thumb)
        return disassemble_arm(disassembler, code, address, out);
    cs_insn *instruction;
    const size_t known_length = arch->run_instruction(code, &(struct prologue){0}).length;
    const size_t count =
        capstone->cs_disasm(disassembler->handle, code.data, code.size, address, 1, &instruction);
    /* Capstone 4 gives some AVX-512 instructions the wrong length. */
    const size_t length = known_length ?: count ? instruction->size : 0;
    if (!count || instruction->size != length)
        buffer_string(out, "(unknown)");
    else if (arch == &arch_aarch64)
        aarch64_respell(disassembler, instruction, out);
    else
        x86_respell(disassembler, instruction,
                    capstone->cs_insn_name(disassembler->handle, instruction->id) ?: "", out);
    if (count)
        capstone->cs_free(instruction, count);
    return length;
}
