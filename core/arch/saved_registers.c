#include "core/arch/saved_registers.h"

#include <elf.h>

/* glibc's and musl's setjmp. The pc is the return address. */
static const int8_t x86_64_jmp_buf[] = {3, 6, 12, 13, 14, 15, 7, 16};
static const int8_t i386_jmp_buf[] = {3, 6, 7, 5, 4, 8};
static const int8_t aarch64_jmp_buf[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 32, -1, 31};
/* Boost.Context's jump_fcontext. On x86-64, later releases leave a word for the stack protector,
 * and may leave another for the shadow stack. */
static const int8_t x86_64_boost[] = {12, 13, 14, 15, 3, 6, 16};
static const int8_t aarch64_boost[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, -1, 32};

#define WORDS(list) .registers = (list), .count = COUNT_OF(list)

/* A ucontext_t has the registers in the order of a signal's frame. */
static const struct saved_layout layouts[] = {
    {EM_X86_64, 40, .kind = SAVED_UCONTEXT},
    {EM_386, 20, .kind = SAVED_UCONTEXT},
    {EM_AARCH64, 184, SAVED_UCONTEXT, .return_register = 1},
    {EM_X86_64, 0, SAVED_JMP_BUF, WORDS(x86_64_jmp_buf), .mangled = 1 << 6 | 1 << 7 | 1 << 16,
     .rotation = 17, .guard_offset = 0x30},
    {EM_X86_64, 0, SAVED_JMP_BUF, WORDS(x86_64_jmp_buf)},
    {EM_386, 0, SAVED_JMP_BUF, WORDS(i386_jmp_buf), .mangled = 1 << 4 | 1 << 8, .rotation = 9,
     .guard_offset = 0x18},
    {EM_386, 0, SAVED_JMP_BUF, WORDS(i386_jmp_buf)},
    {EM_AARCH64, 0, SAVED_JMP_BUF, WORDS(aarch64_jmp_buf), .mangled = UINT64_C(3) << 31},
    {EM_AARCH64, 0, SAVED_JMP_BUF, WORDS(aarch64_jmp_buf)},
    {EM_X86_64, 8, SAVED_BOOST, WORDS(x86_64_boost), .frame_size = 0x40},
    {EM_X86_64, 16, SAVED_BOOST, WORDS(x86_64_boost), .frame_size = 0x48},
    {EM_X86_64, 24, SAVED_BOOST, WORDS(x86_64_boost), .frame_size = 0x50},
    {EM_AARCH64, 0x40, SAVED_BOOST, WORDS(aarch64_boost), .frame_size = 0xb0},
};

bool saved_layout_at(const struct arch *arch, enum saved_kind kind, size_t index,
                     struct saved_layout *out)
{
    for (size_t i = 0; i < COUNT_OF(layouts) && !arch->foreign; i++) {
        if (layouts[i].machine != arch->machine || layouts[i].kind != kind || index--)
            continue;
        *out = layouts[i];
        if (kind == SAVED_UCONTEXT) {
            out->registers = arch->context_registers;
            out->count = arch->context_word_count;
        }
        return true;
    }
    return false;
}
